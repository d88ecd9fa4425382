//! Simulates all of a match's bodies together, which predicts what happens when they touch.

use botfield_control::Profile;
use botfield_core::{Body, Setup, Touched, Vec2};
use botfield_sim::{Divergence, Ghost};

use super::paths::{PREDICTION_SECONDS, PartingCounts, PathPrediction};
use super::recording::{Recording, Run};

/// One second of one body, predicted among all the others.
pub(super) struct ScenePrediction {
    pub body: usize,
    /// Whether the body or its ghost touched anything.
    pub has_contact: bool,
    pub paths: PathPrediction,
}

/// Predicts each second of play from the poses that were measured at its start.
pub(super) fn predict_scenes(recording: &Recording, profile: &Profile) -> Vec<ScenePrediction> {
    recording.runs.iter().flat_map(|run| predict_run(recording, run, profile)).collect()
}

fn predict_run(recording: &Recording, run: &Run, profile: &Profile) -> Vec<ScenePrediction> {
    let setup = &recording.setup;
    let ticks_per_prediction = ((PREDICTION_SECONDS / setup.tick).round() as usize).max(1);
    let mut ghost = Ghost::new(setup, profile, &run.start);
    let mut start = &run.start;
    let mut predictions = Vec::new();
    for window in run.ticks.chunks_exact(ticks_per_prediction) {
        let mut measured: Vec<Vec<Vec2>> =
            start.bodies.iter().map(|it| vec![it.raw.position()]).collect();
        let mut predicted = measured.clone();
        let mut end = start;
        for tick in window {
            ghost.advance(&tick.commands, &tick.sensed);
            for body in (0..setup.bodies.len()).filter(|body| tick.is_fresh[*body]) {
                measured[body].push(tick.sensed.bodies[body].raw.position());
                predicted[body].push(ghost.poses[body].position());
            }
            end = &tick.sensed;
        }
        for (body, (measured, predicted)) in measured.into_iter().zip(predicted).enumerate() {
            let is_seen = [start, end].iter().all(|it| recording.is_in_view(&it.bodies[body]));
            let has_contact = ghost.recent_contact(body).is_some()
                || window.iter().any(|tick| tick.is_near(body));
            let paths = PathPrediction::if_moving(measured, predicted).filter(|_| is_seen);
            predictions.extend(paths.map(|paths| ScenePrediction { body, has_contact, paths }));
        }
        ghost.realign_all(end);
        start = end;
    }
    predictions
}

/// Counts the ticks in which a ghost parts from its body, as `replay --ghost` does.
pub(super) fn count_partings(recording: &Recording, profile: &Profile) -> PartingCounts {
    let mut counts = PartingCounts::default();
    for run in &recording.runs {
        let mut ghost = Ghost::new(&recording.setup, profile, &run.start);
        for tick in &run.ticks {
            if let Some(divergence) = ghost.step(&tick.commands, &tick.sensed).first() {
                *count_for(divergence, &recording.setup, &mut counts) += 1;
            }
        }
    }
    counts
}

fn count_for<'a>(
    parting: &Divergence,
    setup: &Setup,
    counts: &'a mut PartingCounts,
) -> &'a mut usize {
    let other = match parting.recent_contact {
        None => return &mut counts.nothing,
        Some(Touched::Body(other)) => setup.bodies.get(other),
        Some(Touched::Wall(_)) => None,
    };
    let involves = |is_kind: fn(&Body) -> bool| {
        is_kind(&setup.bodies[parting.body]) || other.is_some_and(is_kind)
    };
    if involves(Body::is_ball) {
        &mut counts.ball
    } else if involves(Body::is_obstacle) {
        &mut counts.obstacle
    } else if other.is_some() {
        &mut counts.robot
    } else {
        &mut counts.wall
    }
}
