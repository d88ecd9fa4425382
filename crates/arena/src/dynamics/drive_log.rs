//! Reads a drive log: CSV rows of a time, a pose and a command.

use std::f64::consts::PI;
use std::path::Path;

use botfield_core::files::{Column, Row, Table};
use botfield_core::statistics::median;
use botfield_core::{Error, Pose, Result, Vec2, direction, wrap_angle};

use super::log::{LONGEST_INTERVAL, Log, Near, SETTLING, Sample};

const SECONDS: &[(&str, f64)] = &[
    ("s", 1.0),
    ("sec", 1.0),
    ("seconds", 1.0),
    ("ms", 1e-3),
    ("us", 1e-6),
    ("µs", 1e-6),
    ("ns", 1e-9),
];
const METRES: &[(&str, f64)] =
    &[("m", 1.0), ("metres", 1.0), ("meters", 1.0), ("cm", 0.01), ("mm", 0.001)];
const DEGREE: f64 = PI / 180.0;
const RADIANS: &[(&str, f64)] =
    &[("rad", 1.0), ("radians", 1.0), ("deg", DEGREE), ("degrees", DEGREE), ("°", DEGREE)];
const COMMANDS: &[(&str, f64)] = &[("-1..1", 1.0), ("-", 1.0), ("%", 0.01)];
const COLUMNS: [Column; 6] = [
    Column {
        name: "time",
        aliases: &["t", "timestamp", "stamp", "seconds", "elapsed"],
        units: SECONDS,
    },
    Column { name: "x", aliases: &["posx", "xpos", "posex", "positionx"], units: METRES },
    Column { name: "y", aliases: &["posy", "ypos", "posey", "positiony"], units: METRES },
    // A `heading` may be a compass's, which runs the other way round.
    Column {
        name: "angle",
        aliases: &["theta", "θ", "yaw", "phi", "posetheta", "poseyaw"],
        units: RADIANS,
    },
    Column {
        name: "left",
        aliases: &[
            "leftcommand",
            "leftcmd",
            "cmdleft",
            "leftmotor",
            "motorleft",
            "leftpower",
            "leftspeed",
            "leftvel",
        ],
        units: COMMANDS,
    },
    Column {
        name: "right",
        aliases: &[
            "rightcommand",
            "rightcmd",
            "cmdright",
            "rightmotor",
            "motorright",
            "rightpower",
            "rightspeed",
            "rightvel",
        ],
        units: COMMANDS,
    },
];
/// Metres of travel that show its direction through a camera's noise.
const STRIDE: f64 = 0.02;
/// With no row for this many seconds, and for several times the usual, commands may be missing too.
const GAP: f64 = 0.12;
/// A pose that stays exactly the same for fewer seconds than this is one picture, logged again.
const STALE: f64 = 0.25;
/// Metres, and radians, between the first two poses of a robot that was already moving.
const STIR: (f64, f64) = (0.004, 0.03);

struct Entry {
    time: f64,
    /// Its angle isn't wrapped yet.
    pose: Option<Pose>,
    powers: Option<[f64; 2]>,
}

/// `chosen` holds the user's headers, each after its column's name.
pub(super) fn read(path: &Path, chosen: &[(String, String)]) -> Result<Log> {
    let table = Table::read(path, &COLUMNS, chosen)?;
    let mut entries: Vec<Entry> = table.rows().map(|row| entry(&row?)).collect::<Result<_>>()?;
    // The sort is stable, so of two rows with one time the later holds.
    entries.sort_by(|a, b| a.time.total_cmp(&b.time));
    let refuse =
        |cause: String, fix: &str| Err(Error::input(cause).about(path.display()).hint(fix));
    let poses: Vec<(f64, Pose)> =
        entries.iter().filter_map(|entry| Some((entry.time, entry.pose?))).collect();
    let clashes = poses
        .windows(2)
        .filter(|pair| pair[0].0 == pair[1].0 && pair[0].1.position() != pair[1].1.position());
    if clashes.count() * 4 > poses.len() {
        let fix = "log one robot to a file, with times that aren't rounded. Of a match, give the replay itself";
        return refuse("many of its times have several poses".into(), fix);
    } else if !table.has_unit("angle") && is_in_degrees(&poses) {
        return refuse(
            "its angles look like degrees, and are read as radians".into(),
            "if they are degrees, head that column `angle (deg)`",
        );
    }
    let log = assemble(entries);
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

/// A robot travels along its heading, forward or back, so the right unit keeps the two in step.
fn is_in_degrees(poses: &[(f64, Pose)]) -> bool {
    let Some(&(_, mut from)) = poses.first() else { return false };
    let (mut sums, mut strides) = ([Vec2::ZERO; 2], 0.0);
    for &(_, to) in poses {
        let travel = to.position() - from.position();
        if travel.length() >= STRIDE {
            for (sum, unit) in sums.iter_mut().zip([1.0, DEGREE]) {
                *sum += direction(2.0 * (libm::atan2(travel.y, travel.x) - to.angle * unit));
            }
            (from, strides) = (to, strides + 1.0);
        }
    }
    let [as_radians, as_degrees] = sums.map(|sum| sum.length() / strides);
    let passes_a_turn = poses.iter().any(|(_, pose)| pose.angle.abs() > 2.0 * PI);
    passes_a_turn && strides >= 20.0 && as_degrees > as_radians + 0.3
}

fn entry(row: &Row<'_>) -> Result<Entry> {
    let time = row
        .number("time")?
        .ok_or_else(|| row.mistake("it has no time").hint("give every row one, in seconds"))?;
    let pose = together(row, ["x", "y", "angle"])?.map(|[x, y, angle]| Pose::new(x, y, angle));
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
        if let Some(pose) = pose.map(|pose| Pose { angle: wrap_angle(pose.angle), ..pose }) {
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
