//! What a tree of processes has used, from Linux's `/proc`.

use std::fs::{read_dir, read_to_string};
use std::path::{Path, PathBuf};

use super::Sample;

/// `/proc` counts CPU time in hundredths of a second on every architecture that Rust supports.
const CLOCK_TICKS: f64 = 100.0;
/// A strategy with more than this has been seen to use enough.
const MAX_PROCESSES: usize = 512;

/// The sum over all descendants of `warden`, those that have ended included.
pub(super) fn below(warden: u32) -> Option<Sample> {
    let mut sample = Sample { cpu: cpu_times(warden)?[1], ..Sample::default() };
    let (mut pending, mut processes) = (children(&threads(warden)), Vec::new());
    while let Some(process) = pending.pop().filter(|_| processes.len() < MAX_PROCESSES) {
        let threads = threads(process);
        sample.cpu += cpu_times(process).map_or(0.0, |times| times[0] + times[1]);
        sample.queued +=
            threads.iter().map(|thread| number_after(thread.join("schedstat"), " ")).sum::<f64>()
                / 1e9;
        sample.memory =
            sample.memory.max(number_after(format!("/proc/{process}/status"), "\nVmHWM:") / 1024.0);
        pending.extend(children(&threads));
        processes.push(process);
    }
    if processes.len() > 1 {
        // Each counts its share of the pages that they have in common.
        let shares = processes
            .iter()
            .map(|process| number_after(format!("/proc/{process}/smaps_rollup"), "\nPss:"));
        sample.memory = sample.memory.max(shares.sum::<f64>() / 1024.0);
    }
    Some(sample)
}

/// Its own seconds, and those of the children that it has waited for.
fn cpu_times(process: u32) -> Option<[f64; 2]> {
    let stat = read_to_string(format!("/proc/{process}/stat")).ok()?;
    // The name, in brackets, may hold anything.
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace().skip(11);
    let mut next = || fields.next()?.parse::<f64>().ok();
    Some([(next()? + next()?) / CLOCK_TICKS, (next()? + next()?) / CLOCK_TICKS])
}

fn number_after(file: impl AsRef<Path>, label: &str) -> f64 {
    let text = read_to_string(file).unwrap_or_default();
    text.split_once(label)
        .and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok())
        .unwrap_or(0.0)
}

fn threads(process: u32) -> Vec<PathBuf> {
    read_dir(format!("/proc/{process}/task"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|thread| thread.path())
        .collect()
}

fn children(threads: &[PathBuf]) -> Vec<u32> {
    let lists: String =
        threads.iter().filter_map(|thread| read_to_string(thread.join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}
