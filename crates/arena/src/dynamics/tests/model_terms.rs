//! Tests the fit on robots that aren't a straight line with a lag. Each is simulated here, in
//! millisecond steps and with none of the model's code.

use super::*;

/// Logs a minute of random driving with no delay. `accelerate` gives one wheel's acceleration from
/// its power and its speed, and the other wheel's power.
fn log_of(accelerate: impl Fn(f64, f64, f64) -> f64) -> Vec<String> {
    let mut random = Random::new(5, "test");
    let (mut pose, mut speeds, mut powers) = ([0.0f64; 3], [0.0; 2], [0.0; 2]);
    let mut rows = Vec::new();
    for step in 0..60_000 {
        if step % 700 == 0 {
            powers = if random.chance(0.15) { [0.0; 2] } else { random_powers(&mut random) };
        }
        if step % 20 == 0 {
            let [x, y, angle] =
                [0, 1, 2].map(|axis| pose[axis] + random.noise([0.001, 0.001, 0.005][axis]));
            rows.push([f64::from(step) / 1000.0, x, y, angle, powers[0], powers[1]]);
        }
        speeds = [0, 1].map(|side| {
            speeds[side] + 0.001 * accelerate(powers[side], speeds[side], powers[1 - side])
        });
        let forward = (speeds[0] + speeds[1]) / 2000.0;
        let turn = (speeds[1] - speeds[0]) / WHEELBASE / 1000.0;
        pose =
            [pose[0] + forward * pose[2].cos(), pose[1] + forward * pose[2].sin(), pose[2] + turn];
    }
    csv_lines(&rows)
}

/// The motor is connected only during the pulses. Its top speed is 0.6 − 0.07 = 0.53 m/s.
fn coasting(power: f64, speed: f64, _: f64) -> f64 {
    (0.6 * power - power.abs() * speed - 0.07 * (speed / 0.002).tanh()) / 0.08
}

fn braking(power: f64, speed: f64, _: f64) -> f64 {
    (0.53 * power - speed) / 0.08
}

#[test]
fn a_driver_that_coasts_is_recognised_and_gives_the_true_top_speed() {
    let summary = summary(&log_of(coasting));
    assert_near(summary.top_speed.unwrap(), 0.53, 0.005);
    assert_near(summary.values[&Quantity::Curve].value, 1.0, 0.02);
    assert_near(summary.values[&Quantity::Coasting].value, 1.0, 0.03);
    assert!(summary.error_mm.unwrap() < 5.0 && summary.warnings.is_empty(), "{summary}");
    assert!(summary.to_string().contains("drivers coast"));
}

#[test]
fn a_plain_robot_gets_none_of_the_typical_robots_flaws() {
    let measurement = measure(&log_of(braking), None).unwrap();
    let profile = measurement.merged_into(&Profile::typical().unwrap(), AVERAGE);
    assert_eq!((profile.motor.friction, profile.motor.ramp), (0.0, 0.0));
    assert_eq!((profile.handling.turn_lag_ratio, profile.handling.turn_loss), (1.0, 0.0));
}

#[test]
fn a_fit_that_the_model_cannot_explain_says_so_and_its_uncertainty_covers_the_truth() {
    // Each has a top speed of 0.5 m/s at full power, and a response that the model lacks.
    let responses: [fn(f64) -> f64; 3] = [
        |power| 0.5 * (power * 2.0).round() / 2.0,
        |power| 0.5 * (power + 0.25 * (power * std::f64::consts::TAU).sin()),
        |power| if power > 0.0 { 0.5 * power } else { 0.5 * power * 0.7 },
    ];
    for (index, response) in responses.into_iter().enumerate() {
        let summary = summary(&log_of(|power, speed, _| (response(power) - speed) / 0.08));
        assert!(summary.warnings.iter().any(|line| line.contains("can't explain")), "{summary}");
        if let Some(found) = summary.values.get(&Quantity::TopSpeed) {
            assert!((found.value - 0.5).abs() < 2.0 * found.deviation, "{index}: {found}");
        }
    }
}

#[test]
fn a_plain_fit_and_one_with_further_terms_are_never_averaged() {
    let [plain, full] = [log_of(braking), log_of(coasting)];
    for name in [None, Some("red")] {
        let [plain, full] = [&plain, &full].map(|rows| measure(rows, name).unwrap());
        let alone = full.merged_into(&Profile::ideal(), AVERAGE);
        for (first, second) in [(&plain, &full), (&full, &plain)] {
            let both = second.merged_into(&first.merged_into(&Profile::ideal(), AVERAGE), AVERAGE);
            assert_eq!(both.motor, alone.motor, "{name:?}");
            let motors = |profile: &Profile| profile.robots.first().map(|robot| robot.motors());
            assert_eq!(motors(&both), motors(&alone));
        }
    }
}
