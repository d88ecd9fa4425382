//! Reads a drive log: CSV rows of a time, a pose and a command.

use std::path::Path;

use super::log::{LONGEST_INTERVAL, Log, Near, SETTLING, Sample};
use crate::calibrate::median;
use crate::files::{Row, Table};
use crate::world::{Error, Pose, Result, wrap_angle};

const COLUMNS: [&str; 6] = ["time", "x", "y", "angle", "left", "right"];
/// With no row for this many seconds, and for several times the usual, commands may be missing too.
const GAP: f64 = 0.12;
/// A pose that stays exactly the same for fewer seconds than this is one picture, logged again.
const STALE: f64 = 0.25;
/// Metres, and radians, between the first two poses of a robot that was already moving.
const STIR: (f64, f64) = (0.004, 0.03);

struct Entry {
    time: f64,
    pose: Option<Pose>,
    powers: Option<[f64; 2]>,
}

pub(super) fn read(path: &Path) -> Result<Log> {
    let table = Table::read(path, &COLUMNS)?;
    let mut entries: Vec<Entry> = table.rows().map(|row| entry(&row?)).collect::<Result<_>>()?;
    // The sort is stable, so of two rows with one time the later holds.
    entries.sort_by(|a, b| a.time.total_cmp(&b.time));
    let log = assemble(entries);
    let refuse =
        |cause: String, fix: &str| Err(Error::input(cause).about(path.display()).hint(fix));
    if log.samples.len() < 10 || log.commands.is_empty() {
        let cause =
            format!("it holds {} poses and {} commands", log.samples.len(), log.commands.len());
        return refuse(cause, "log at least ten seconds of driving, with both");
    } else if log.usual_interval() > LONGEST_INTERVAL {
        let cause = format!("its poses are {} s apart", log.usual_interval());
        return refuse(cause, "give times in seconds, and log at least three poses a second");
    }
    Ok(log)
}

fn entry(row: &Row<'_>) -> Result<Entry> {
    let time = row
        .number("time")?
        .ok_or_else(|| row.mistake("it has no time").hint("give every row one, in seconds"))?;
    let pose =
        together(row, ["x", "y", "angle"])?.map(|[x, y, angle]| Pose::new(x, y, wrap_angle(angle)));
    let powers = together(row, ["left", "right"])?;
    if let Some(power) = powers.iter().flatten().find(|power| power.abs() > 1.0 + 1e-6) {
        return Err(row
            .mistake(format!("the command {power} is out of range"))
            .hint("scale commands to run from -1 to 1"));
    } else if time.abs() > 1e11 {
        return Err(row
            .mistake(format!("the time {time} is out of range"))
            .hint("give times in seconds"));
    } else if pose.is_some_and(|pose| pose.position().abs().max_element() > 1e7) {
        return Err(row.mistake("its place is out of range").hint("give places in metres"));
    }
    Ok(Entry { time, pose, powers })
}

/// Columns that are all filled in, or all empty.
fn together<const N: usize>(row: &Row<'_>, columns: [&str; N]) -> Result<Option<[f64; N]>> {
    let numbers = columns.iter().filter_map(|column| row.number(column).transpose());
    match <[f64; N]>::try_from(numbers.collect::<Result<Vec<_>>>()?) {
        Ok(all) => Ok(Some(all)),
        Err(some) if some.is_empty() => Ok(None),
        Err(_) => Err(row
            .mistake(format!("it has only some of {}", columns.join(", ")))
            .hint("fill in all of them, or none")),
    }
}

fn assemble(mut entries: Vec<Entry>) -> Log {
    let (mut log, start) = (Log::default(), entries.first().map_or(0.0, |first| first.time));
    for Entry { time, pose, powers } in &mut entries {
        // A Unix time is good to a microsecond at best.
        *time = ((*time - start) * 1e6).round() / 1e6;
        if let Some(pose) = *pose {
            log.samples.pop_if(|last| last.time == *time);
            log.samples.push(Sample { time: *time, pose, near: Near::Nothing });
        }
        log.commands.extend(powers.map(|powers| (*time, powers)));
    }
    let pictures = log.samples.chunk_by(|a, b| a.pose == b.pose).flat_map(|same| {
        if same[same.len() - 1].time - same[0].time < STALE { &same[..1] } else { same }
    });
    log.samples = pictures.copied().collect();
    let intervals = || {
        entries.windows(2).map(|pair| pair[0].time..pair[1].time).filter(|span| !span.is_empty())
    };
    let longest = GAP
        .max(3.5 * median(intervals().map(|span| span.end - span.start)))
        .max(1.5 * log.usual_interval());
    let gaps = intervals().filter(|span| span.end - span.start > longest);
    log.breaks = gaps.map(|gap| gap.start..gap.end + SETTLING).collect();
    let was_moving = log.samples.first_chunk().is_some_and(|[a, b]| {
        a.pose.position().distance(b.pose.position()) > STIR.0
            || wrap_angle(a.pose.angle - b.pose.angle).abs() > STIR.1
    });
    let first_command = log.commands.first().map_or(0.0, |(time, _)| *time);
    log.breaks.push(-1.0..first_command + if was_moving { SETTLING } else { 0.0 });
    log
}
