//! Tests `calibrate dynamics` on random rigs (sets of virtual hardware), through rendered images,
//! against their ground truth. `./dev bench dynamics` runs 20 rigs. A rig shares the simulator's
//! physics, so whether those are right, and who wins, is left to `tests/witness`.
//!
//! Calibration fits a profile of delays and motor response. A trimmed robot has its commands
//! corrected to match that profile. `naive` is a built-in strategy that oscillates under delay.

mod comparison;
mod experiment;
mod ground_truth;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use botfield_arena::dynamics::{DynamicsSummary, MeasurementOptions, measure_site};
use botfield_control::{Profile, Quantity};
use botfield_games::duel::large_field_setup;
use comparison::TestEnvironment;

use crate::devices::{self, ConnectedSite};

/// Each figure's name, and its upper limit.
const LIMITS: [(&str, f64); 14] = [
    ("seconds that a robot drives", 120.0),
    ("delay plus lag, ms off", 10.0),
    ("top speed, % off", 3.0),
    ("a motor's gain, % off", 3.0),
    ("wheelbase, % off", 3.0),
    ("traction where found, % off", 25.0),
    ("one-second predictions, mm RMS", 15.0),
    ("prediction error, % of the ideal model's", 100.0 / 3.0),
    ("simulator's error on trimmed robots, mm RMS", 15.0),
    ("a pushed obstacle's prediction error, mm", 20.0),
    ("naive's amplitude, % off", 20.0),
    ("naive's period, % off", 20.0),
    ("naive's aim error on predicted poses, degrees", 2.0),
    ("naive's overshoot on predicted poses, degrees", 5.0),
];
const ENVIRONMENTS: [TestEnvironment; 3] =
    [TestEnvironment::Rig, TestEnvironment::Fitted, TestEnvironment::Ideal];

/// What was measured on one rig.
struct RigResults {
    /// The value of each of [`LIMITS`].
    figures: [f64; LIMITS.len()],
    /// The amplitude in degrees and the period in seconds of `naive`, in each environment.
    oscillations: [[f64; 2]; 3],
}

fn percent_off(value: f64, truth: f64) -> f64 {
    (value / truth - 1.0).abs() * 100.0
}

fn worst(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().max_by(f64::total_cmp).unwrap()
}

/// Identifies the rig sampled from `seed`, and compares the result with its ground truth.
fn evaluate_rig(seed: u64) -> RigResults {
    let options = MeasurementOptions {
        robots: &[],
        seed,
        wait_limit: 60.0,
        stop: &AtomicBool::new(false),
        on_controls: &|_| {},
        default_setup: large_field_setup,
    };
    let ConnectedSite { site, devices: hardware, .. } =
        devices::unpaced(virtual_rig(seed).unwrap()).unwrap();
    let starting_profile = Profile { rig_seed: Some(seed), ..Profile::typical().unwrap() };
    let hardware = hardware.open(&site);
    let (measurement, profile, seconds) =
        measure_site(site, hardware, starting_profile, &options).unwrap();
    let summary = DynamicsSummary::new(&measurement, &profile);
    // Traction may stay undetermined, since tyres that grip well never slip.
    let is_fully_determined =
        summary.undetermined.iter().all(|quantity| *quantity == Quantity::Traction);
    assert!(is_fully_determined && summary.warnings.is_empty(), "rig {seed}: {summary}");

    let robots = [0, 1].map(|robot| ground_truth::TrueDynamics::measure(&profile, robot));
    let mean =
        |value: fn(&ground_truth::TrueDynamics) -> f64| robots.iter().map(value).sum::<f64>() / 2.0;
    let gains = robots.iter().zip(&profile.robots).flat_map(|(truth, fitted)| {
        [0, 1].map(|side| percent_off(fitted.motors()[side].gain.unwrap().value, truth.gains[side]))
    });
    let oscillations = ENVIRONMENTS
        .map(|environment_kind| comparison::measure_oscillation(environment_kind, &profile));
    let [aim_error, overshoot] = comparison::measure_settling(&profile);
    let [[rig_amplitude, rig_period], [fitted_amplitude, fitted_period], _] = oscillations;
    let figures = [
        seconds,
        (summary.delay_s.unwrap() + summary.lag_s.unwrap() - mean(|robot| robot.latency)).abs()
            * 1000.0,
        worst(
            robots
                .iter()
                .flat_map(|robot| robot.trimmed_top_speeds)
                .map(|truth| percent_off(summary.top_speed.unwrap(), truth)),
        ),
        worst(gains),
        worst(robots.iter().map(|robot| percent_off(summary.wheelbase.unwrap(), robot.wheelbase))),
        profile.robots[0]
            .traction
            .map_or(0.0, |found| percent_off(found.value, robots[0].traction)),
        summary.error_mm.unwrap(),
        summary.error_mm.unwrap() / summary.ideal_error_mm.unwrap() * 100.0,
        worst(robots.iter().map(|robot| robot.simulator_error * 1000.0)),
        summary.push_error_mm.unwrap_or(f64::INFINITY),
        percent_off(fitted_amplitude, rig_amplitude),
        percent_off(fitted_period, rig_period),
        aim_error,
        overshoot,
    ];
    println!("rig {seed:2}: {figures:5.1?}");
    RigResults { figures, oscillations }
}

/// Evaluates one rig for each seed, on two threads.
fn evaluate_rigs(seeds: std::ops::Range<u64>) -> Vec<RigResults> {
    let next = AtomicU64::new(seeds.start);
    let work = || {
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|seed| seeds.contains(seed));
        seeds.map(evaluate_rig).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(work))
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    })
}

#[test]
fn the_fitted_simulator_agrees_with_sampled_rigs() {
    // The benchmark uses other seeds than the quick test, which has one rig.
    let count = std::env::var("BOTFIELD_RIGS").map(|rigs| rigs.parse::<u64>().unwrap());
    let rigs = evaluate_rigs(count.map_or(1..2, |count| 101..101 + count));
    let mut missed = Vec::new();
    println!(
        "\n{:46}{:>8}{:>8}{:>8}",
        format!("over {} rigs", rigs.len()),
        "mean",
        "worst",
        "target"
    );
    let mean = |value: &dyn Fn(&RigResults) -> f64| {
        rigs.iter().map(value).sum::<f64>() / rigs.len() as f64
    };
    for (index, (name, limit)) in LIMITS.into_iter().enumerate() {
        let worst = worst(rigs.iter().map(|rig| rig.figures[index]));
        println!("{name:46}{:8.2}{worst:8.2}{limit:8.1}", mean(&|rig| rig.figures[index]));
        missed.extend((worst.is_nan() || worst >= limit).then_some(name));
    }
    println!("\n{:46}{:>8}{:>8}{:>8}", "", "rig", "fitted", "ideal");
    for (index, name) in
        ["naive's mean amplitude, degrees", "naive's mean period, seconds"].iter().enumerate()
    {
        let [rig, fitted, ideal] = [0, 1, 2]
            .map(|environment_index| mean(&|rig| rig.oscillations[environment_index][index]));
        println!("{name:46}{rig:8.2}{fitted:8.2}{ideal:8.2}");
    }
    assert!(missed.is_empty(), "missed: {missed:?}");
}

fn virtual_rig(seed: u64) -> botfield_core::Result<crate::Rig> {
    crate::Rig::new(&botfield_games::duel::calibration_setup(seed)?, seed)
}
