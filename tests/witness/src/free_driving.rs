//! Drives the witness's trimmed robots on an open floor, and the fitted simulator's alike.

use std::path::Path;

use botfield_arena::Arena;
use botfield_core::statistics::rms;
use botfield_core::{
    Actuation, Error, IEnvironment, Physical, Pose, Random, Result, Sensed, Setup, Status,
    direction,
};
use botfield_games::duel::large_field_setup;
use botfield_sim::Simulator;

use crate::calibration::{Calibration, WAIT_LIMIT};
use crate::devices::Witness;
use crate::process::Floor;
use crate::shots::Track;

const DRIVING_SECONDS: f64 = 60.0;
const PREDICTION_SECONDS: f64 = 1.0;
/// The probability in each tick that a robot's random command changes.
const COMMAND_CHANGE_CHANCE: f64 = 0.04;
/// The share of the new commands that are stops.
const STOP_CHANCE: f64 = 0.1;
/// The seconds at full command, of which the last gives the top speed.
const FULL_COMMAND_SECONDS: f64 = 4.0;
/// The open-circuit volts of a full battery, and of one that may only just begin a match.
const FULL_AND_LOW_VOLTS: [f64; 2] = [8.3, 7.2];

/// A command for each robot.
type Controls = Vec<[f64; 2]>;

/// What the true poses say about one trimmed robot.
pub struct FreeDriving {
    /// The RMS error of the simulator's one-second predictions, in metres.
    pub prediction_error: f64,
    /// The speed at command 1 on a full and on a low battery, in metres a second.
    pub top_speeds: [f64; 2],
}

/// Measures each robot. The random drive is left in the folder `keep`.
pub fn measure(calibration: &Calibration, keep: Option<&Path>) -> Result<Vec<FreeDriving>> {
    let witness = Witness::start(calibration.arena, Floor::Open)?;
    let setup = open_setup(calibration)?;
    let ticks = |seconds: f64| (seconds / setup.tick).round() as usize;

    let commands = random_commands(&setup, ticks(DRIVING_SECONDS));
    let (began, track) = drive(&witness, calibration, &setup, &commands, None)?;
    if let Some(folder) = keep {
        let times = (0..).map(|tick| began + f64::from(tick) * setup.tick);
        let timed: Vec<_> = times.zip(commands.iter().cloned()).collect();
        witness.process.save(&folder.join(format!("{}-drive.csv", calibration.arena)), &timed)?;
    }
    let simulated = simulate(calibration, &setup, &commands)?;
    let true_pose = |robot: usize, tick: usize| track.at(began + tick as f64 * setup.tick)[robot];

    let full = vec![vec![[1.0; 2]; setup.bodies.len()]; ticks(FULL_COMMAND_SECONDS)];
    let [on_full, on_low] =
        FULL_AND_LOW_VOLTS.map(|volts| drive(&witness, calibration, &setup, &full, Some(volts)));
    let runs = [on_full?, on_low?];

    let horizon = ticks(PREDICTION_SECONDS);
    let of_robot = |robot: usize| FreeDriving {
        prediction_error: rms((0..simulated.len() - horizon).map(|start| {
            let [from, to] = [start, start + horizon].map(|tick| simulated[tick][robot]);
            let origin = true_pose(robot, start);
            let moved =
                direction(origin.angle - from.angle).rotate(to.position() - from.position());
            (origin.position() + moved).distance(true_pose(robot, start + horizon).position())
        })),
        top_speeds: runs.each_ref().map(|(began, track)| {
            // A robot may drive a curve, so its path is added up tick by tick.
            let last_second = began + FULL_COMMAND_SECONDS - 1.0;
            let at = |tick| track.at(last_second + tick as f64 * setup.tick)[robot].position();
            (0..ticks(1.0)).map(|tick| at(tick).distance(at(tick + 1))).sum()
        }),
    };
    Ok((0..setup.bodies.len()).map(of_robot).collect())
}

/// Returns the two robots, far from each other on a field too large to leave.
fn open_setup(calibration: &Calibration) -> Result<Setup> {
    let physical =
        Physical { size: None, obstacle_radii: Some(Vec::new()), ..calibration.profile.physical() };
    let mut setup = large_field_setup(&[physical], calibration.arena)?;
    for (body, share) in setup.bodies.iter_mut().zip([0.35, 0.65]) {
        body.start = Pose::new(share * setup.size.width, share * setup.size.height, 0.0);
    }
    Ok(setup)
}

/// Returns each tick's commands: all speeds, turns, reversals and stops.
fn random_commands(setup: &Setup, ticks: usize) -> Vec<Controls> {
    let mut random = Random::new(setup.seed, "free driving");
    let mut controls = vec![[0.0; 2]; setup.bodies.len()];
    let next = |_| {
        for pair in &mut controls {
            if random.chance(COMMAND_CHANGE_CHANCE) {
                let forward = random.between(-1.0, 1.0);
                let turn = random.between(-1.0, 1.0).powi(3);
                let driving = [forward - turn, forward + turn].map(|wheel| wheel.clamp(-1.0, 1.0));
                *pair = if random.chance(STOP_CHANCE) { [0.0; 2] } else { driving };
            }
        }
        controls.clone()
    };
    (0..ticks).map(next).collect()
}

fn actuations(controls: &Controls) -> Vec<Actuation> {
    controls.iter().map(|pair| Actuation::new(*pair, 0)).collect()
}

/// Sends the commands through the arena's trim. Returns the first one's time, and the true poses.
fn drive(
    witness: &Witness,
    calibration: &Calibration,
    setup: &Setup,
    commands: &[Controls],
    volts: Option<f64>,
) -> Result<(f64, Track)> {
    witness.process.place(setup, volts)?;
    let mut site = witness.site.clone();
    (site.field.width, site.field.height) = (setup.size.width, setup.size.height);
    let mut arena = Arena::new(site, calibration.profile.clone(), witness.hardware());
    // The arena would otherwise correct the errors that are to be measured.
    arena.is_being_measured = true;
    arena.initialize(setup)?;
    let mut sensed = Sensed::default();
    let stopped = vec![Actuation::default(); setup.bodies.len()];
    for _ in 0..(WAIT_LIMIT / setup.tick) as usize {
        if sensed.status != Status::Ready {
            arena.step(&stopped, &mut sensed)?;
        }
    }
    let began = sensed.time;
    for controls in commands {
        if sensed.status != Status::Ready {
            return Err(Error::failure(format!("the drive can't go on: {:?}", sensed.status)));
        }
        arena.step(&actuations(controls), &mut sensed)?;
    }
    Ok((began, witness.process.true_poses()?))
}

/// Returns the simulator's poses before the first command, and after each.
fn simulate(
    calibration: &Calibration,
    setup: &Setup,
    commands: &[Controls],
) -> Result<Vec<Vec<Pose>>> {
    let mut profile = calibration.profile.clone();
    // Which commands are lost or late can't be predicted.
    (profile.command.loss, profile.command.jitter) = (0.0, 0.0);
    let mut simulator = Simulator::new(profile);
    simulator.initialize(setup)?;
    let mut sensed = Sensed::default();
    let mut poses = vec![setup.bodies.iter().map(|body| body.start).collect()];
    for controls in commands {
        simulator.step(&actuations(controls), &mut sensed)?;
        poses.push((0..controls.len()).map(|body| simulator.true_pose(body)).collect());
    }
    Ok(poses)
}
