//! Reads a drive log: a CSV file whose rows hold a time, a pose and a motor command.

use std::f64::consts::PI;
use std::path::Path;

use botfield_core::files::{Column, Row, Table};
use botfield_core::statistics::median;
use botfield_core::{Error, Pose, Result, Vec2, direction, wrap_angle};

use super::motion_log::{MAX_SAMPLE_INTERVAL, MotionLog, PoseSample, Proximity, SETTLING_TIME};

/// The units that a header may name, each with its factor to the SI unit.
const TIME_UNITS: &[(&str, f64)] = &[
    ("s", 1.0),
    ("sec", 1.0),
    ("seconds", 1.0),
    ("ms", 1e-3),
    ("us", 1e-6),
    ("µs", 1e-6),
    ("ns", 1e-9),
];
const LENGTH_UNITS: &[(&str, f64)] =
    &[("m", 1.0), ("metres", 1.0), ("meters", 1.0), ("cm", 0.01), ("mm", 0.001)];
const DEGREE: f64 = PI / 180.0;
const ANGLE_UNITS: &[(&str, f64)] =
    &[("rad", 1.0), ("radians", 1.0), ("deg", DEGREE), ("degrees", DEGREE), ("°", DEGREE)];
const COMMAND_UNITS: &[(&str, f64)] = &[("-1..1", 1.0), ("-", 1.0), ("%", 0.01)];
const COLUMNS: [Column; 6] = [
    Column {
        name: "time",
        aliases: &["t", "timestamp", "stamp", "seconds", "elapsed"],
        units: TIME_UNITS,
    },
    Column { name: "x", aliases: &["posx", "xpos", "posex", "positionx"], units: LENGTH_UNITS },
    Column { name: "y", aliases: &["posy", "ypos", "posey", "positiony"], units: LENGTH_UNITS },
    Column {
        // `heading` is no alias, since it may be a compass heading, which runs clockwise.
        name: "angle",
        aliases: &["theta", "θ", "yaw", "phi", "posetheta", "poseyaw"],
        units: ANGLE_UNITS,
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
        units: COMMAND_UNITS,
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
        units: COMMAND_UNITS,
    },
];
/// The travel, in metres, whose direction can be told from camera noise.
const MIN_TRAVEL: f64 = 0.02;
/// Rows that are further apart than this many seconds may have lost commands between them.
const MIN_GAP: f64 = 0.12;
/// A pose that repeats exactly for fewer seconds than this is one frame that was logged again.
const MAX_REPEAT_TIME: f64 = 0.25;
/// A robot was already moving if its first two poses are further apart than this, in metres.
const MOVING_DISTANCE: f64 = 0.004;
/// A robot was already moving if it turns by more radians than this between its first two poses.
const MOVING_ANGLE: f64 = 0.03;
/// In a slow log, a gap must also exceed this many of the median interval between rows.
const GAP_IN_ROW_INTERVALS: f64 = 3.5;
/// A gap must also exceed this many of the median interval between poses.
const GAP_IN_POSE_INTERVALS: f64 = 1.5;
/// A log with fewer poses is refused.
const MIN_POSES: usize = 10;
/// The largest time, in seconds. A larger one is probably a Unix time in milliseconds.
const MAX_TIME: f64 = 1e11;
/// The largest x or y, in metres.
const MAX_COORDINATE: f64 = 1e7;

/// One parsed row, which may hold a pose, a command or both.
struct LogRow {
    time: f64,
    /// The pose as written, with its angle not yet wrapped.
    pose: Option<Pose>,
    powers: Option<[f64; 2]>,
}

/// Reads and checks the log at `path`. `custom_headers` holds the user's (column name, header)
/// pairs.
pub(super) fn read(path: &Path, custom_headers: &[(String, String)]) -> Result<MotionLog> {
    let table = Table::read(path, &COLUMNS, custom_headers)?;
    let mut rows: Vec<LogRow> = table.rows().map(|row| parse_row(&row?)).collect::<Result<_>>()?;
    // The sort is stable, so of two rows with one time the later holds.
    rows.sort_by(|a, b| a.time.total_cmp(&b.time));
    let refuse =
        |cause: String, fix: &str| Err(Error::input(cause).with_subject(path.display()).hint(fix));
    let poses: Vec<(f64, Pose)> =
        rows.iter().filter_map(|row| Some((row.time, row.pose?))).collect();
    let clashes = poses.array_windows().filter(|[(time, pose), (next_time, next_pose)]| {
        time == next_time && pose.position() != next_pose.position()
    });
    // Refuse a log in which over a quarter of the poses share their time with a different one.
    if clashes.count() * 4 > poses.len() {
        let fix = "log one robot to a file, with times that aren't rounded. Of a match, give the replay itself";
        return refuse("many of its times have several poses".into(), fix);
    } else if !table.has_unit("angle") && is_in_degrees(&poses) {
        return refuse(
            "its angles look like degrees, and are read as radians".into(),
            "if they are degrees, head that column `angle (deg)`",
        );
    }
    let log = assemble(rows);
    if log.samples.len() < MIN_POSES || log.commands.is_empty() {
        let cause =
            format!("it holds {} poses and {} commands", log.samples.len(), log.commands.len());
        return refuse(cause, "log at least ten seconds of driving, with both");
    } else if log.median_interval() > MAX_SAMPLE_INTERVAL {
        let cause = format!("its poses are {} s apart", log.median_interval());
        return refuse(cause, "give times in seconds, and log at least three poses a second");
    }
    Ok(log)
}

/// Whether the headings match the direction of travel better when they are read as degrees.
fn is_in_degrees(poses: &[(f64, Pose)]) -> bool {
    /// The fewest stretches of `MIN_TRAVEL` from which the unit is judged.
    const MIN_STRIDES: f64 = 20.0;
    /// How much better degrees must match, on a scale from 0 (at random) to 1 (always).
    const MIN_ADVANTAGE: f64 = 0.3;
    let Some(&(_, mut from)) = poses.first() else { return false };
    let mut sums = [Vec2::ZERO; 2];
    let mut strides = 0.0;
    for &(_, to) in poses {
        let travel = to.position() - from.position();
        if travel.length() >= MIN_TRAVEL {
            for (sum, unit) in sums.iter_mut().zip([1.0, DEGREE]) {
                // Sum the heading errors as unit vectors. Doubling each error makes driving
                // backward count the same as driving forward.
                *sum += direction(2.0 * (libm::atan2(travel.y, travel.x) - to.angle * unit));
            }
            from = to;
            strides += 1.0;
        }
    }
    let [as_radians, as_degrees] = sums.map(|sum| sum.length() / strides);
    let exceeds_two_pi = poses.iter().any(|(_, pose)| pose.angle.abs() > 2.0 * PI);
    exceeds_two_pi && strides >= MIN_STRIDES && as_degrees > as_radians + MIN_ADVANTAGE
}

fn parse_row(row: &Row<'_>) -> Result<LogRow> {
    let time = row
        .number("time")?
        .ok_or_else(|| row.error("it has no time").hint("give every row one, in seconds"))?;
    let pose = all_or_none(row, ["x", "y", "angle"])?.map(|[x, y, angle]| Pose::new(x, y, angle));
    let powers = all_or_none(row, ["left", "right"])?;
    if let Some(power) = powers.iter().flatten().find(|power| power.abs() > 1.0 + 1e-6) {
        return Err(row
            .error(format!("the command {power} is out of range"))
            .hint("scale commands to run from -1 to 1"));
    } else if time.abs() > MAX_TIME {
        return Err(row
            .error(format!("the time {time} is out of range"))
            .hint("give times in seconds"));
    } else if pose.is_some_and(|pose| pose.position().abs().max_element() > MAX_COORDINATE) {
        return Err(row.error("its place is out of range").hint("give places in metres"));
    }
    Ok(LogRow { time, pose, powers })
}

/// Reads columns that must be either all filled in or all empty.
fn all_or_none<const N: usize>(row: &Row<'_>, columns: [&str; N]) -> Result<Option<[f64; N]>> {
    let numbers = columns.iter().filter_map(|column| row.number(column).transpose());
    match <[f64; N]>::try_from(numbers.collect::<Result<Vec<_>>>()?) {
        Ok(all) => Ok(Some(all)),
        Err(some) if some.is_empty() => Ok(None),
        Err(_) => Err(row
            .error(format!("it has only some of {}", columns.join(", ")))
            .hint("fill in all of them, or none")),
    }
}

/// Builds a log from rows in time order. Drops repeated frames, and marks gaps as invalid.
fn assemble(mut rows: Vec<LogRow>) -> MotionLog {
    let mut log = MotionLog::default();
    let start = rows.first().map_or(0.0, |first| first.time);
    for LogRow { time, pose, powers } in &mut rows {
        // Round to microseconds, since an `f64` holds a Unix time no more exactly.
        *time = ((*time - start) * 1e6).round() / 1e6;
        if let Some(pose) = pose.map(|pose| Pose { angle: wrap_angle(pose.angle), ..pose }) {
            log.samples.pop_if(|last| last.time == *time);
            log.samples.push(PoseSample { time: *time, pose, proximity: Proximity::Nothing });
        }
        log.commands.extend(powers.map(|powers| (*time, powers)));
    }
    let frames = log.samples.chunk_by(|a, b| a.pose == b.pose).flat_map(|same| {
        if same[same.len() - 1].time - same[0].time < MAX_REPEAT_TIME { &same[..1] } else { same }
    });
    log.samples = frames.copied().collect();
    let intervals =
        || rows.windows(2).map(|pair| pair[0].time..pair[1].time).filter(|span| !span.is_empty());
    let max_interval = MIN_GAP
        .max(GAP_IN_ROW_INTERVALS * median(intervals().map(|span| span.end - span.start)))
        .max(GAP_IN_POSE_INTERVALS * log.median_interval());
    let gaps = intervals().filter(|span| span.end - span.start > max_interval);
    log.invalid_spans = gaps.map(|gap| gap.start..gap.end + SETTLING_TIME).collect();
    let was_moving = log.samples.first_chunk().is_some_and(|[a, b]| {
        a.pose.position().distance(b.pose.position()) > MOVING_DISTANCE
            || wrap_angle(a.pose.angle - b.pose.angle).abs() > MOVING_ANGLE
    });
    let first_command = log.commands.first().map_or(0.0, |(time, _)| *time);
    // The motion is unexplained until the first command, and for longer if the robot was already
    // moving. The span starts at -1 s, before any row.
    log.invalid_spans.push(-1.0..first_command + if was_moving { SETTLING_TIME } else { 0.0 });
    log
}
