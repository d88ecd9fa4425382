//! Plays the same matches on a rig (virtual hardware), in a simulator that was fitted to it, and in
//! one with no delays or noise.
//!
//! A profile holds the fitted delays and motor response, and in `rig` the seed of the rig that it
//! was measured on. `naive` is the built-in strategy that steers by the camera's delayed, raw
//! poses.

use std::time::Duration;

use botfield_control::Profile;
use botfield_core::samples::TICK;
use botfield_core::{
    Briefing, Fault, Game, IEnvironment, MatchSnapshot, Observer, SettingsSources, Strategy,
    wrap_angle,
};
use botfield_games::duel::{Action, CLASSIC, Duel, UnitAction, View};
use botfield_runtime::MatchRunner;
use botfield_runtime::replay::{EnvironmentKind, ReplayHeader};
use botfield_runtime::strategy::{Entrant, StrategySpec};
use botfield_sim::Simulator;

use super::worst;
use crate::Rig;
use crate::devices::{self, ConnectedSite};
use crate::plant::SharedPlant;
use crate::tests::arena_on;

/// Where a match is played.
#[derive(Clone, Copy, PartialEq)]
pub enum TestEnvironment {
    Rig,
    Fitted,
    Ideal,
}

/// Records the first robot's heading at each tick: the rig's ground truth if there is a rig, and
/// else the measured one.
struct Headings {
    /// The rig's true state, if the match is on a rig.
    plant: Option<SharedPlant>,
    angles: Vec<f64>,
}

impl Observer<Duel> for Headings {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, Duel>) {
        let pose = self
            .plant
            .as_ref()
            .map_or(snapshot.sensed.bodies[0].raw, |plant| plant.lock().pose_at(0, f64::INFINITY));
        self.angles.extend(snapshot.actions.map(|_| pose.angle));
    }
}

fn built_in(name: &str) -> Entrant<Duel> {
    let debug = false;
    StrategySpec::find(name.as_ref(), debug).unwrap().entrant("duel").unwrap()
}

/// Plays one match. Returns the first robot's heading at each tick.
fn play_in(
    environment_kind: TestEnvironment,
    profile: &Profile,
    settings: &str,
    seed: u64,
    entrants: [Entrant<Duel>; 2],
) -> Vec<f64> {
    fn run(
        game: Duel,
        environment: impl IEnvironment,
        seed: u64,
        entrants: [Entrant<Duel>; 2],
        plant: Option<SharedPlant>,
    ) -> Vec<f64> {
        let header =
            ReplayHeader::new("duel", &game, EnvironmentKind::Sim, seed, Profile::ideal()).unwrap();
        let mut runner = MatchRunner::new(game, environment, header).unwrap().wait_limit(60.0);
        let mut headings = Headings { plant, angles: Vec::new() };
        runner.run(entrants.into(), &mut [&mut headings]).unwrap();
        headings.angles
    }
    let profile =
        if environment_kind == TestEnvironment::Ideal { Profile::ideal() } else { profile.clone() };
    let game = CLASSIC
        .create(
            2,
            SettingsSources {
                forced: settings,
                measured: &[profile.physical()],
                ..SettingsSources::default()
            },
        )
        .unwrap();
    if environment_kind != TestEnvironment::Rig {
        return run(game, Simulator::new(profile), seed, entrants, None);
    }
    let rig = Rig::new(
        &CLASSIC.with_settings(2, settings).unwrap().reset(seed).unwrap(),
        profile.rig_seed.unwrap(),
    )
    .unwrap();
    let plant = rig.plant();
    let ConnectedSite { site, devices: hardware, .. } = devices::unpaced(rig).unwrap();
    run(game, arena_on(site, profile, hardware), seed, entrants, Some(plant))
}

/// Returns settings in which the first robot begins `angle` radians off its target, along +x.
fn aiming_settings(seconds: f64, angle: f64) -> String {
    format!(
        "duration: {seconds}\nobstacles: {{ count: 0 }}\nstarts: {{ units: [{{ x: 0.5, y: 0.5, angle: {angle} }}, {{ x: 1.5, y: 0.5 }}] }}"
    )
}

/// Measures how `naive` oscillates after a quarter turn. Returns the mean of its first six peaks in
/// degrees, and its period in seconds. Both are 0 if it doesn't oscillate.
pub fn measure_oscillation(environment_kind: TestEnvironment, profile: &Profile) -> [f64; 2] {
    const PEAKS: usize = 6;
    let headings = play_in(
        environment_kind,
        profile,
        &aiming_settings(5.0, 1.57),
        1,
        ["naive", "idle"].map(built_in),
    );
    // The target is at heading 0, so each run of one sign is half a cycle. The first run is the
    // turn itself, and the last may be cut short.
    let half_cycles: Vec<&[f64]> =
        headings.chunk_by(|a, b| a.signum() == b.signum()).skip(1).collect();
    let Some(swings) = half_cycles.get(..=PEAKS).map(|half_cycles| &half_cycles[..PEAKS]) else {
        return [0.0; 2];
    };
    let peaks = swings.iter().map(|half| worst(half.iter().map(|angle| angle.abs())));
    let ticks: usize = swings.iter().map(|half| half.len()).sum();
    [peaks.sum::<f64>().to_degrees() / PEAKS as f64, ticks as f64 * TICK * 2.0 / PEAKS as f64]
}

/// Wraps a strategy, and shows it the predicted poses as if they were the raw ones.
struct OnPredictedPoses(Box<dyn Strategy<Duel>>);

impl Strategy<Duel> for OnPredictedPoses {
    fn start(&mut self, briefing: &Briefing<'_, Duel>) -> Result<(), Fault> {
        self.0.start(briefing)
    }

    fn decide(
        &mut self,
        view: &View,
        action: &mut Action,
        timeout: Duration,
    ) -> Result<bool, Fault> {
        let mut view = view.clone();
        view.units.iter_mut().for_each(|unit| unit.body.raw = unit.body.pose);
        self.0.decide(&view, action, timeout)?;
        // Only the driving is kept, so that no shot is fired.
        action
            .units
            .iter_mut()
            .for_each(|unit| *unit = UnitAction::drive(unit.id, [unit.left, unit.right]));
        Ok(true)
    }
}

/// Lets `naive` make three turns on the rig, steering by predicted poses. Returns the worst aiming
/// error in the third second, and the worst overshoot, both in degrees.
pub fn measure_settling(profile: &Profile) -> [f64; 2] {
    /// The first two seconds are allowed for the turn.
    const SETTLING_TICKS: usize = 100;
    let turns = [0.5, -1.57, 3.0].map(|angle: f64| {
        let naive = Entrant {
            name: "naive".into(),
            strategy: Box::new(OnPredictedPoses(built_in("naive").strategy)),
        };
        let headings = play_in(
            TestEnvironment::Rig,
            profile,
            &aiming_settings(3.0, angle),
            1,
            [naive, built_in("idle")],
        );
        let errors: Vec<f64> = headings
            .iter()
            .map(|heading| wrap_angle(heading * angle.signum()).to_degrees())
            .collect();
        [
            worst(errors[SETTLING_TICKS..].iter().map(|error| error.abs())),
            worst(errors.iter().map(|error| -error)).max(0.0),
        ]
    });
    [0, 1].map(|index| worst(turns.map(|turn| turn[index])))
}
