//! `calibrate dynamics` on drawn rigs, through their pixels, against what only the rigs know.
//! `./dev bench dynamics` takes 20 rigs.

mod contests;
mod tour;
mod truth;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use botfield_arena::dynamics::{DrivePlan, DynamicsSummary, measure_site};
use botfield_control::{Profile, Quantity};
use botfield_core::ShotStatistics;
use botfield_games::duel::roomy_setup;
use contests::{SHOOTERS, Venue};

use crate::devices::{self, ConnectedSite};

/// A figure's name, and the most that it may be.
const TARGETS: [(&str, f64); 14] = [
    ("seconds that a robot drives", 120.0),
    ("delay plus lag, ms off", 10.0),
    ("top speed, % off", 3.0),
    ("a motor's gain, % off", 3.0),
    ("wheelbase, % off", 3.0),
    ("traction where found, % off", 25.0),
    ("one-second predictions, mm RMS", 15.0),
    ("the same, % of the ideal model's", 100.0 / 3.0),
    ("the simulator's of trimmed robots, mm RMS", 15.0),
    ("a pushed obstacle, mm", 20.0),
    ("naive's amplitude, % off", 20.0),
    ("naive's period, % off", 20.0),
    ("on predicted poses, degrees from its aim", 2.0),
    ("on predicted poses, degrees of overshoot", 5.0),
];
const VENUES: [Venue; 3] = [Venue::Rig, Venue::Fitted, Venue::Ideal];
/// Shots for each strategy, over all rigs, and points by which its hit rates may differ.
const POOL: (u64, f64) = (450, 10.0);

struct Tried {
    figures: [f64; TARGETS.len()],
    /// Degrees and seconds, in each venue.
    swings: [[f64; 2]; 3],
    shooting: Vec<[ShotStatistics; 3]>,
}

fn percent_off(value: f64, truth: f64) -> f64 {
    (value / truth - 1.0).abs() * 100.0
}

fn worst(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().max_by(f64::total_cmp).unwrap()
}

fn try_rig(seed: u64, shots: u64) -> Tried {
    let plan = DrivePlan {
        robots: &[],
        seed,
        wait_limit: 60.0,
        stop: &AtomicBool::new(false),
        attend: &|_| {},
        template: roomy_setup,
    };
    let ConnectedSite { site, devices: hardware, .. } =
        devices::unpaced(virtual_rig(seed).unwrap()).unwrap();
    let earlier = Profile { rig: Some(seed), ..Profile::typical().unwrap() };
    let hardware = hardware.open(&site);
    let (measurement, profile, seconds) = measure_site(site, hardware, earlier, &plan).unwrap();
    let summary = DynamicsSummary::new(&measurement, &profile);
    // Tyres that grip well never slip.
    let is_whole = summary.undetermined.iter().all(|quantity| *quantity == Quantity::Traction);
    assert!(is_whole && summary.warnings.is_empty(), "rig {seed}: {summary}");

    let robots = [0, 1].map(|robot| truth::Robot::measure(&profile, robot));
    let mean = |value: fn(&truth::Robot) -> f64| robots.iter().map(value).sum::<f64>() / 2.0;
    let gains = robots.iter().zip(&profile.robots).flat_map(|(truth, fitted)| {
        [0, 1].map(|side| percent_off(fitted.motors()[side].gain.unwrap().value, truth.gains[side]))
    });
    let swings = VENUES.map(|venue| contests::swing(venue, &profile));
    let [left, overshoot] = contests::settling(&profile);
    let figures = [
        seconds,
        (summary.delay_s.unwrap() + summary.lag_s.unwrap() - mean(|robot| robot.lateness)).abs()
            * 1000.0,
        worst(
            robots
                .iter()
                .flat_map(|robot| robot.trimmed_top_speeds)
                .map(|truth| percent_off(summary.top_speed.unwrap(), truth)),
        ),
        worst(gains),
        worst(robots.iter().map(|robot| percent_off(summary.wheelbase.unwrap(), robot.wheelbase))),
        profile.robot.traction.map_or(0.0, |found| percent_off(found, robots[0].traction)),
        summary.error_mm.unwrap(),
        summary.error_mm.unwrap() / summary.ideal_error_mm.unwrap() * 100.0,
        worst(robots.iter().map(|robot| robot.simulator_error * 1000.0)),
        summary.push_error_mm.unwrap_or(f64::INFINITY),
        percent_off(swings[1][0], swings[0][0]),
        percent_off(swings[1][1], swings[0][1]),
        left,
        overshoot,
    ];
    println!("rig {seed:2}: {figures:5.1?}");
    // The simulator is cheap, so its own chance is kept out of the comparison.
    let shoot = |name| {
        VENUES.map(|venue| {
            contests::shoot(
                venue,
                &profile,
                name,
                if venue == Venue::Rig { shots } else { 20 * shots },
            )
        })
    };
    Tried { figures, swings, shooting: SHOOTERS.map(shoot).into() }
}

fn try_rigs(seeds: std::ops::Range<u64>, shots: u64) -> Vec<Tried> {
    let next = AtomicU64::new(seeds.start);
    let work = || {
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|seed| seeds.contains(seed));
        seeds.map(|seed| try_rig(seed, shots)).collect::<Vec<_>>()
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
fn the_fitted_simulator_agrees_with_drawn_rigs() {
    let (seeds, shots) =
        match std::env::var("BOTFIELD_RIGS").map(|rigs| rigs.parse::<u64>().unwrap()) {
            Ok(rigs) => (101..101 + rigs, POOL.0.div_ceil(rigs)),
            Err(_) => (1..3, 10),
        };
    let (rigs, mut missed) = (try_rigs(seeds, shots), Vec::new());
    println!(
        "\n{:46}{:>8}{:>8}{:>8}",
        format!("over {} rigs", rigs.len()),
        "mean",
        "worst",
        "target"
    );
    let mean =
        |value: &dyn Fn(&Tried) -> f64| rigs.iter().map(value).sum::<f64>() / rigs.len() as f64;
    for (index, (name, most)) in TARGETS.into_iter().enumerate() {
        let worst = worst(rigs.iter().map(|rig| rig.figures[index]));
        println!("{name:46}{:8.2}{worst:8.2}{most:8.1}", mean(&|rig| rig.figures[index]));
        missed.extend((worst.is_nan() || worst >= most).then_some(name));
    }
    println!("\n{:46}{:>8}{:>8}{:>8}", "", "rig", "fitted", "ideal");
    for (index, name) in
        ["naive's mean amplitude, degrees", "naive's mean period, seconds"].iter().enumerate()
    {
        let [rig, fitted, ideal] = [0, 1, 2].map(|venue| mean(&|rig| rig.swings[venue][index]));
        println!("{name:46}{rig:8.2}{fitted:8.2}{ideal:8.2}");
    }
    for (index, name) in SHOOTERS.into_iter().enumerate() {
        let pooled = [0, 1, 2]
            .map(|venue| rigs.iter().map(|rig| rig.shooting[index][venue]).sum::<ShotStatistics>());
        let [rig, fitted, ideal] = pooled.map(|pool| pool.hits as f64 / pool.shots as f64 * 100.0);
        println!(
            "{:46}{rig:8.1}{fitted:8.1}{ideal:8.1}",
            format!("% that {name} hits, of {} on the rig", pooled[0].shots)
        );
        // The few shots of two rigs are allowed their own chance as well.
        let chance = 2.0 * (fitted * (100.0 - fitted) / pooled[0].shots as f64).sqrt();
        let allowed = if pooled[0].shots < POOL.0 { POOL.1 + chance } else { POOL.1 };
        missed.extend(((rig - fitted).abs() > allowed).then_some(name));
    }
    assert!(missed.is_empty(), "missed: {missed:?}");
}

fn virtual_rig(seed: u64) -> botfield_core::Result<crate::Rig> {
    crate::Rig::new(&botfield_games::duel::measuring_layout(seed)?, seed)
}
