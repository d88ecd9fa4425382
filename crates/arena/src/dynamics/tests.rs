//! Tests system identification on synthetic drive logs (CSV files of commands and poses) whose true
//! parameters are known.
//!
//! A result is merged into a profile, the file of an arena's delays, noise and motor response.

mod model_terms;

use botfield_control::{Profile, Quantity};
use botfield_core::samples::assert_near;
use botfield_core::{Random, Result, wrap_angle};

use super::*;
use crate::least_squares::with_iteration_limit;

const DELAY: f64 = 0.09;
const LAG: f64 = 0.12;
const GAINS: [f64; 2] = [0.6, 0.66];
const DEAD_BAND: f64 = 0.1;
const WHEELBASE: f64 = 0.16;
/// A grip so high that the tyres never slip.
const NO_SLIP: f64 = 1e6;

// How `merged_into` treats a value that the profile already has.
const AVERAGE: bool = false;
const REPLACE: bool = true;

// The columns of a row.
const TIME: usize = 0;
const X: usize = 1;
const Y: usize = 2;
const ANGLE: usize = 3;
const LEFT: usize = 4;
const RIGHT: usize = 5;

/// The ground truth of a synthetic robot.
#[derive(Debug, Clone, Copy)]
struct TrueMotors {
    delay: f64,
    lag: f64,
    dead_band: f64,
    /// The speed is the command raised to this exponent. The model assumes 1, and a motor driver
    /// that coasts between its pulses has less.
    exponent: f64,
    /// The highest acceleration that a tyre transmits, in m/s².
    grip: f64,
}

/// Simulates the robot of the constants above for a minute.
fn simulate_drive(command: impl FnMut(&mut Random) -> [f64; 2]) -> Vec<[f64; 6]> {
    let motors =
        TrueMotors { delay: DELAY, lag: LAG, dead_band: DEAD_BAND, exponent: 1.0, grip: NO_SLIP };
    let seconds = 60;
    simulate_drive_with(motors, seconds, Random::new(3, "test"), command)
}

/// Simulates a drive in millisecond steps, independently of the model's code. Returns 50 rows a
/// second of time, x, y, angle, left and right.
fn simulate_drive_with(
    TrueMotors { delay, lag, dead_band, exponent, grip }: TrueMotors,
    seconds: usize,
    mut random: Random,
    mut command: impl FnMut(&mut Random) -> [f64; 2],
) -> Vec<[f64; 6]> {
    let mut rows = Vec::<[f64; 6]>::new();
    let mut pose = [1.0, 0.5, 0.3];
    let mut speeds = [0.0; 2];
    let mut powers = [0.0; 2];
    for step in 0..seconds * 1000 {
        // A new command comes every half second, and a row every 20 ms.
        if step % 500 == 100 {
            powers = command(&mut random);
        }
        if step % 20 == 0 {
            let [x, y, angle] =
                [0, 1, 2].map(|axis| pose[axis] + random.noise([0.001, 0.001, 0.005][axis]));
            rows.push([step as f64 / 1000.0, x, y, angle, powers[0], powers[1]]);
        }
        let obeyed =
            step.checked_sub((delay * 1000.0) as usize).map_or([0.0; 6], |sent| rows[sent / 20]);
        for side in 0..2 {
            let power = obeyed[LEFT + side];
            let wanted = GAINS[side]
                * ((power.abs() - dead_band).max(0.0) / (1.0 - dead_band))
                    .powf(exponent)
                    .copysign(power);
            speeds[side] += ((wanted - speeds[side]) / lag).clamp(-grip, grip) * 0.001;
        }
        // The mean of the two speeds, times a millisecond.
        let forward = (speeds[0] + speeds[1]) / 2000.0;
        pose = [
            pose[0] + forward * pose[2].cos(),
            pose[1] + forward * pose[2].sin(),
            pose[2] + (speeds[1] - speeds[0]) / WHEELBASE / 1000.0,
        ];
    }
    rows
}

fn random_powers(random: &mut Random) -> [f64; 2] {
    [random.between(-1.0, 1.0), random.between(-1.0, 1.0)]
}

fn csv_lines(rows: &[[f64; 6]]) -> Vec<String> {
    rows.iter().map(|row| row.map(|value| format!("{value:.6}")).join(",")).collect()
}

fn measure(csv_lines: &[String], robot: Option<&str>) -> Result<DynamicsMeasurement> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("time,x,y,angle,left,right\n{}\n", csv_lines.join("\n")))
        .unwrap();
    DynamicsMeasurement::from_drive_log(file.path(), robot, &[])
}

fn summary(csv_lines: &[String]) -> DynamicsSummary {
    let measurement = measure(csv_lines, None).unwrap();
    DynamicsSummary::new(
        &measurement,
        &measurement.merged_into(&Profile::typical().unwrap(), AVERAGE),
    )
}

fn main_values(summary: &DynamicsSummary) -> [Option<f64>; 4] {
    [summary.delay_s, summary.lag_s, summary.top_speed, summary.wheelbase]
}

#[track_caller]
fn assert_matches_ground_truth(summary: &DynamicsSummary) {
    let mean_gain = 0.63;
    let truths = [(DELAY, 0.003), (LAG, 0.003), (mean_gain, 0.005), (WHEELBASE, 0.001)];
    for (found, (truth, tolerance)) in main_values(summary).into_iter().zip(truths) {
        assert_near(found.unwrap(), truth, tolerance);
    }
}

fn csv_lines_after(rows: &[[f64; 6]], change: impl Fn(&mut [f64; 6])) -> Vec<String> {
    let mut rows = rows.to_vec();
    rows.iter_mut().for_each(change);
    csv_lines(&rows)
}

#[test]
fn a_log_gives_back_the_robot_that_made_it() {
    let summary = summary(&csv_lines(&simulate_drive(random_powers)));
    assert_matches_ground_truth(&summary);
    for (motor, gain) in summary.robots[0].motors().into_iter().zip(GAINS) {
        assert_near(motor.gain.unwrap().value, gain, 0.004);
        assert_near(motor.dead_band.unwrap().value, DEAD_BAND, 0.004);
    }
    for (quantity, truth) in [
        (Quantity::PositionNoise, 0.001),
        (Quantity::AngleNoise, 0.005),
        (Quantity::CameraRate, 50.0),
    ] {
        assert_near(summary.values[&quantity].value, truth, truth * 0.1);
    }
    assert!(summary.error_mm.unwrap() < 3.0 && summary.ideal_error_mm.unwrap() > 50.0, "{summary}");
    assert!(summary.undetermined.contains(&Quantity::Traction), "its tyres never slip");
}

#[test]
fn disorder_repeats_unix_times_and_wrapped_angles_give_the_very_same_fit() {
    let rows = simulate_drive(random_powers);
    let clean = csv_lines(&rows);
    let mut random = Random::new(1, "test");
    let mut shuffled = clean.clone();
    shuffled.sort_by_cached_key(|_| random.bits());
    let separate_rows = rows.iter().flat_map(|[time, x, y, angle, left, right]| {
        [
            format!("{time:.6},,,,{left:.6},{right:.6}"),
            format!("{time:.6},{x:.6},{y:.6},{angle:.6},,"),
        ]
    });
    let expected = main_values(&summary(&clean));
    for (index, variant) in [
        shuffled,
        [clean.clone(), clean[500..900].to_vec()].concat(),
        separate_rows.collect(),
        csv_lines_after(&rows, |row| row[TIME] += 1_798_194_000.123),
        csv_lines_after(&rows, |row| row[ANGLE] = wrap_angle(row[ANGLE])),
        csv_lines_after(&rows, |row| row[ANGLE] = row[ANGLE].rem_euclid(std::f64::consts::TAU)),
    ]
    .iter()
    .enumerate()
    {
        assert_eq!(main_values(&summary(variant)), expected, "variant {index}");
    }
}

#[test]
fn gaps_stale_poses_and_a_lifted_robot_leave_the_fit_true() {
    let rows = simulate_drive(random_powers);
    let mut random = Random::new(2, "test");
    let without = |is_lost: &mut dyn FnMut(f64) -> bool| {
        rows.iter().copied().filter(|row| !is_lost(row[TIME])).collect::<Vec<_>>()
    };
    // Each pose is logged three times, as if the camera were slower than the logger.
    let stale = rows.chunks(3).flat_map(|same| {
        same.iter()
            .map(|row| [row[TIME], same[0][X], same[0][Y], same[0][ANGLE], row[LEFT], row[RIGHT]])
    });
    for variant in [
        csv_lines(&without(&mut |time| time % 7.0 > 5.3)),
        csv_lines(&without(&mut |time| time % 3.1 > 2.8)),
        csv_lines(&without(&mut |_| random.chance(0.05))),
        csv_lines(&stale.collect::<Vec<_>>()),
        // The clock jumps by a day.
        csv_lines_after(&rows, |row| row[TIME] += if row[TIME] > 30.0 { 86_400.0 } else { 0.0 }),
        // The robot is lifted and put down 0.4 m away every 9.7 s.
        csv_lines_after(&rows, |row| row[X] += (row[TIME] / 9.7).floor() * 0.4),
    ] {
        assert_matches_ground_truth(&summary(&variant));
    }
}

#[test]
fn a_late_pose_is_not_taken_for_a_lost_one() {
    let rows = simulate_drive(random_powers);
    for loss in [0.0, 0.05] {
        let mut random = Random::new(4, "test");
        let lines = rows.iter().map(|[time, x, y, angle, left, right]| {
            let arrival = time + 0.02 + random.noise(0.004);
            let pose = format!("\n{arrival},{x},{y},{angle},,");
            format!("{time},,,,{left},{right}{}", if random.chance(loss) { "" } else { &pose })
        });
        let values = summary(&lines.collect::<Vec<_>>()).values;
        assert_near(values[&Quantity::CameraRate].value, 50.0, 0.1);
        assert_near(values[&Quantity::CameraLoss].value, loss, 0.01);
    }
}

#[test]
fn a_log_that_cannot_tell_a_value_names_it_and_leaves_it_out_of_the_profile() {
    type Command = fn(&mut Random) -> [f64; 2];
    // The robot only drives straight, only spins, or only follows one circle.
    let cases: [(Command, &[Quantity]); 3] = [
        (|random| [random.between(-1.0, 1.0); 2], &[Quantity::Wheelbase]),
        (
            |random| {
                [-1.0, 1.0].map({
                    let power = random.between(-1.0, 1.0);
                    move |side| side * power
                })
            },
            &[Quantity::TopSpeed, Quantity::Wheelbase],
        ),
        (
            |_| [0.3, 0.6],
            &[
                Quantity::CommandDelay,
                Quantity::Lag,
                Quantity::TopSpeed,
                Quantity::DeadBand,
                Quantity::Wheelbase,
            ],
        ),
    ];
    for (index, (command, undetermined)) in cases.into_iter().enumerate() {
        // Only unequal motors move a spinning robot off the spot, so that drift is removed. The
        // other logs lose their start, which is a step in the command.
        let is_spin = index == 1;
        let rows = simulate_drive(command);
        let rows = if is_spin {
            csv_lines_after(&rows, |row| (row[X], row[Y]) = (1.0, 0.5))
        } else {
            csv_lines(&rows[100..])
        };
        let measurement = measure(&rows, None).unwrap();
        let profile = measurement.merged_into(&Profile::typical().unwrap(), AVERAGE);
        let summary = DynamicsSummary::new(&measurement, &profile);
        for quantity in [
            Quantity::CommandDelay,
            Quantity::Lag,
            Quantity::TopSpeed,
            Quantity::DeadBand,
            Quantity::Wheelbase,
        ] {
            assert_eq!(
                summary.undetermined.contains(&quantity),
                undetermined.contains(&quantity),
                "{index}: {summary}"
            );
            assert_eq!(profile.estimate(quantity).is_none(), undetermined.contains(&quantity));
        }
        assert!(!profile.to_yaml().unwrap().contains("wheelbase") && summary.wheelbase.is_none());
    }
}

#[test]
fn a_fit_that_is_cut_short_is_refused() {
    let refusal =
        with_iteration_limit(0, || measure(&csv_lines(&simulate_drive(random_powers)), None))
            .err()
            .unwrap();
    assert!(refusal.to_string().contains("the fit of its motors didn't converge"), "{refusal}");
}

/// A dead band, slip and the bounds put kinks in the cost, and a minimum may lie on one.
#[test]
fn the_fit_converges_for_random_robots_even_if_the_model_only_roughly_suits_them() {
    let count = std::env::var("BOTFIELD_ROBOTS").map_or(24, |count| count.parse().unwrap());
    let refusals = (0..count).filter_map(|seed| {
        let mut random = Random::new(seed, "motors");
        let mut ideal_or = |ideal: f64, least: f64, most: f64| {
            if random.chance(0.4) { ideal } else { random.between(least, most) }
        };
        let motors = TrueMotors {
            delay: ideal_or(0.0, 0.02, 0.2),
            lag: ideal_or(0.001, 0.03, 0.3),
            dead_band: ideal_or(0.0, 0.05, 0.3),
            exponent: ideal_or(1.0, 0.5, 1.2),
            grip: ideal_or(NO_SLIP, 2.0, 8.0),
        };
        // Some logs have only a few power levels, as from a keyboard.
        let levels = [1000.0, 10.0, 4.0, 2.0][seed as usize % 4];
        let command = |random: &mut Random| {
            random_powers(random).map(|power| (power * levels).round() / levels)
        };
        let seconds = 20;
        let rows = csv_lines(&simulate_drive_with(motors, seconds, random, command));
        measure(&rows, None).err().map(|error| format!("{seed}, {motors:?}: {error}"))
    });
    assert_eq!(refusals.collect::<Vec<_>>(), Vec::<String>::new());
}

#[test]
fn wrong_units_and_wrong_sides_are_refused() {
    let rows = simulate_drive(random_powers);
    type Change = fn(&mut [f64; 6]);
    let cases: [(Change, &str); 8] = [
        (|row| row[ANGLE] = row[ANGLE].to_degrees(), "look like degrees"),
        (|row| row[TIME] = row[TIME].floor(), "several poses"),
        (|row| (row[X], row[Y]) = (row[X] * 1000.0, row[Y] * 1000.0), "top speed of 6"),
        (|row| row.swap(LEFT, RIGHT), "against its commands"),
        (|row| row[TIME] *= 1000.0, "give times in seconds"),
        (|row| row[LEFT] *= 255.0, "scale commands"),
        (|row| row[LEFT..].fill(0.0), "never driven"),
        (|row| row[X..=ANGLE].fill(0.0), "stands still"),
    ];
    for (change, expected) in cases {
        let error = measure(&csv_lines_after(&rows, change), None).err().unwrap();
        assert!(error.is_bad_input() && error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn a_named_robot_is_slowed_to_its_weaker_motor_and_a_second_log_makes_the_profile_surer() {
    let rows = csv_lines(&simulate_drive(random_powers));
    let add = |rows: &[String], earlier: &Profile| {
        measure(rows, Some("red")).unwrap().merged_into(earlier, AVERAGE)
    };
    let first = add(&rows[..1500], &Profile::typical().unwrap());
    let second = add(&rows[1500..], &first);
    let [before, after] =
        [&first, &second].map(|profile| profile.estimate(Quantity::TopSpeed).unwrap());
    assert_near(after.value, GAINS[0], 0.004);
    assert!(after.deviation < before.deviation * 0.9, "{before} and then {after}");
    assert_eq!((second.robots.len(), second.motor.dead_band), (1, 0.0));
    assert_near(second.delay(), DELAY, 0.003);
}

#[test]
fn a_robots_name_stays_text_on_the_page() {
    let measurement = measure(&csv_lines(&simulate_drive(random_powers)), Some("<b>&")).unwrap();
    let page = render_report(
        &measurement,
        &DynamicsSummary::new(&measurement, &measurement.merged_into(&Profile::ideal(), REPLACE)),
    );
    assert!(page.contains("&lt;b&gt;&amp;") && !page.contains("<b>"));
}

#[test]
fn a_short_log_counts_less_than_a_long_one_and_each_robot_keeps_its_own() {
    let rows = simulate_drive(random_powers);
    let typical = Profile::typical().unwrap();
    let with_late_poses = |rows: &[[f64; 6]]| {
        let separate_rows = rows.iter().map(|[time, x, y, angle, left, right]| {
            format!("{time},,,,{left},{right}\n{},{x},{y},{angle},,", time + 0.08)
        });
        separate_rows.collect::<Vec<_>>()
    };
    let from_long_log = measure(&csv_lines(&rows), None).unwrap().merged_into(&typical, AVERAGE);
    let both =
        measure(&with_late_poses(&rows[..400]), None).unwrap().merged_into(&from_long_log, AVERAGE);
    assert!((DELAY..DELAY + 0.03).contains(&both.delay()), "{}", both.delay());

    let red = measure(&csv_lines(&rows), Some("red")).unwrap().merged_into(&typical, AVERAGE);
    let both = measure(&with_late_poses(&rows), Some("blue")).unwrap().merged_into(&red, AVERAGE);
    for (robot, truth) in both.robots.iter().zip([DELAY, DELAY + 0.08]) {
        assert_near(robot.delay.unwrap().value + both.camera.delay, truth, 0.003);
    }
    let refusal = measure(&csv_lines(&rows), None).unwrap().profile(&both, AVERAGE).unwrap_err();
    assert!(refusal.to_string().contains("name that robot with --robot"));
}
