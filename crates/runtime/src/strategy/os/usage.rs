//! Measures the resource use of a process tree, from Linux's `/proc`.

use std::fs::{read_dir, read_to_string};
use std::path::{Path, PathBuf};

use super::ResourceSample;

/// `/proc` counts CPU time in hundredths of a second on every architecture that Rust supports.
const CLOCK_TICKS_PER_SECOND: f64 = 100.0;
/// The most processes that one sample visits, which bounds the cost of sampling.
const MAX_PROCESSES: usize = 512;
const NANOSECONDS_PER_SECOND: f64 = 1e9;
const KIB_PER_MIB: f64 = 1024.0;

/// Sums the use of all descendants of the process `supervisor`, including those that have exited.
/// The supervisor is botfield's parent process for a strategy or a compiler, and isn't counted.
pub(super) fn of_descendants(supervisor: u32) -> Option<ResourceSample> {
    let mut sample =
        ResourceSample { cpu: cpu_times(supervisor)?.reaped_children, ..ResourceSample::default() };
    let mut pending = children(&threads(supervisor));
    let mut processes = Vec::new();
    while let Some(process) = pending.pop().filter(|_| processes.len() < MAX_PROCESSES) {
        let threads = threads(process);
        sample.cpu +=
            cpu_times(process).map_or(0.0, |times| times.this_process + times.reaped_children);
        // The second number in `schedstat` is the time that the thread has waited for a core.
        sample.run_queue_wait +=
            threads.iter().map(|thread| number_after(thread.join("schedstat"), " ")).sum::<f64>()
                / NANOSECONDS_PER_SECOND;
        // `VmHWM` is the peak resident memory.
        sample.memory = sample
            .memory
            .max(number_after(format!("/proc/{process}/status"), "\nVmHWM:") / KIB_PER_MIB);
        pending.extend(children(&threads));
        processes.push(process);
    }
    if processes.len() > 1 {
        // The proportional set size (PSS) counts a page that they share only once in the sum.
        let proportional_sizes = processes
            .iter()
            .map(|process| number_after(format!("/proc/{process}/smaps_rollup"), "\nPss:"));
        sample.memory = sample.memory.max(proportional_sizes.sum::<f64>() / KIB_PER_MIB);
    }
    Some(sample)
}

/// A process's user and system CPU time, in seconds.
struct CpuTimes {
    this_process: f64,
    /// The time of the children that have exited and been waited for.
    reaped_children: f64,
}

fn cpu_times(process: u32) -> Option<CpuTimes> {
    let stat = read_to_string(format!("/proc/{process}/stat")).ok()?;
    // The process's name, in brackets, may contain anything. `utime`, `stime`, `cutime` and
    // `cstime` begin at the twelfth field after it.
    let mut fields = stat.rsplit_once(')')?.1.split_whitespace().skip(11);
    let mut next = || fields.next()?.parse::<f64>().ok();
    let this_process = (next()? + next()?) / CLOCK_TICKS_PER_SECOND;
    let reaped_children = (next()? + next()?) / CLOCK_TICKS_PER_SECOND;
    Some(CpuTimes { this_process, reaped_children })
}

/// Returns the number that follows `label` in a file, or 0 if there is none.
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
