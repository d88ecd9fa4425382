//! Estimates the friction between obstacles and the floor. It finds the episodes in a robot's log
//! in which it pushes an obstacle, and searches for the friction with which the simulator repeats
//! them.

use std::ops::Range;

use botfield_control::{DriveState, Estimate, HandlingProfile, Profile};
use botfield_core::{Body, Drive, Error, Result, Setup, Vec2};
use botfield_sim::physics::Physics;

use super::drive_model::DriveModel;
use super::motion_log::{MotionLog, Proximity};
use super::recorder::MotionRecorder;
use super::statistics::{average, mean};

/// An obstacle has begun to move once it is this many metres from where it stood.
const ONSET_DISTANCE: f64 = 0.003;
/// A push that moves the obstacle by fewer metres than this is ignored.
const MIN_PUSH_DISTANCE: f64 = 0.03;
/// A push that is shorter than this many seconds is ignored.
const MIN_PUSH_TIME: f64 = 0.4;
/// Only this many seconds of a longer push are used.
const MAX_PUSH_TIME: f64 = 1.0;
/// The time step of the simulated push, in seconds.
const PHYSICS_STEP: f64 = 0.005;
const MIN_FRICTION: f64 = 0.01;
const MAX_FRICTION: f64 = 4.0;
/// The uncertainty of a push's end position at any friction, in metres.
const END_POSITION_DEVIATION: f64 = 0.004;
/// An episode is cut off this many seconds after the robot first came near the obstacle.
const MAX_EPISODE_TIME: f64 = 2.0 * MAX_PUSH_TIME;
/// A friction whose deviation exceeds this share of its value is not reported.
const MAX_RELATIVE_DEVIATION: f64 = 0.3;

/// An episode in which a robot pushes an obstacle, and neither touches anything else.
pub(super) struct ObstaclePush<'a> {
    log: &'a MotionLog,
    model: &'a DriveModel,
    samples: Range<usize>,
    /// The robot and the obstacle, starting from their first measured poses.
    bodies: [Body; 2],
    /// The handling that the profile assumes, for its friction between bodies.
    handling: HandlingProfile,
    /// The state of the robot's drive at the start.
    initial: DriveState,
    /// Whether the push lasted for [`MAX_PUSH_TIME`].
    pub is_full_length: bool,
    /// The obstacle's measured position at each sample.
    pub measured: Vec<Vec2>,
}

/// Returns the usable pushes in the log of the body `robot`.
pub(super) fn find_pushes<'a>(
    log: &'a MotionLog,
    model: &'a DriveModel,
    MotionRecorder { setup, handling, .. }: &MotionRecorder,
    robot: usize,
) -> Vec<ObstaclePush<'a>> {
    let states = model.states(log);
    let starts = (1..log.samples.len())
        .filter(|index| log.samples[index - 1].proximity == Proximity::Nothing);
    let pushes = starts.filter_map(|start| {
        let Proximity::Obstacle { body: obstacle, pose: first_pose } = log.samples[start].proximity
        else {
            return None;
        };
        let mut measured = Vec::new();
        let mut moved_at = None;
        let mut pushed_for = 0.0;
        for (sample, before) in log.samples[start..].iter().zip(&log.samples[start - 1..]) {
            let is_invalid = log
                .invalid_spans
                .iter()
                .any(|span| span.start < sample.time && before.time < span.end);
            let is_overdue = sample.time - log.samples[start].time > MAX_EPISODE_TIME;
            match sample.proximity {
                Proximity::Obstacle { body, pose }
                    if body == obstacle
                        && !is_invalid
                        && !is_overdue
                        && pushed_for < MAX_PUSH_TIME =>
                {
                    measured.push(pose.position());
                    if pose.position().distance(first_pose.position()) > ONSET_DISTANCE {
                        pushed_for = sample.time - *moved_at.get_or_insert(sample.time);
                    }
                }
                _ => break,
            }
        }
        let placed = |body: usize, start| Body { start, ..setup.bodies[body] };
        (pushed_for >= MIN_PUSH_TIME
            && measured.last()?.distance(first_pose.position()) > MIN_PUSH_DISTANCE)
            .then(|| ObstaclePush {
                log,
                model,
                samples: start..start + measured.len(),
                bodies: [placed(robot, log.samples[start].pose), placed(obstacle, first_pose)],
                handling: *handling,
                initial: states[start].drive,
                is_full_length: pushed_for >= MAX_PUSH_TIME,
                measured,
            })
    });
    pushes.collect()
}

/// Estimates the floor friction, or returns `None` if the pushes don't determine it. Fails if there
/// are pushes, and the search converges for none of them.
pub(super) fn estimate_friction(pushes: &[ObstaclePush<'_>]) -> Result<Option<Estimate>> {
    let estimates: Vec<Estimate> = pushes.iter().filter_map(ObstaclePush::friction).collect();
    if estimates.is_empty() && !pushes.is_empty() {
        return Err(Error::input(format!(
            "their fit converges on no floor friction from {MIN_FRICTION} to {MAX_FRICTION}: check the masses and the radii, or use heavier obstacles"
        )));
    }
    Ok(pool_estimates(&estimates))
}

/// Pools the estimates of single pushes. Returns `None` if the result is too uncertain.
fn pool_estimates(estimates: &[Estimate]) -> Option<Estimate> {
    let sample_mean = mean(&estimates.iter().map(|estimate| estimate.value).collect::<Vec<_>>());
    let min_deviation =
        average(estimates.iter().copied().map(Some))?.deviation / (estimates.len() as f64).sqrt();
    Some(Estimate::new(sample_mean.value, sample_mean.deviation.max(min_deviation)))
        .filter(|pooled| pooled.deviation < MAX_RELATIVE_DEVIATION * pooled.value)
}

impl ObstaclePush<'_> {
    /// Simulates the obstacle's position at each sample, from the first poses and the commands.
    pub fn predicted(&self, floor_friction: f64) -> Vec<Vec2> {
        let DriveModel { delay, dynamics } = *self.model;
        // The indices of the two bodies in the simulation.
        const ROBOT: usize = 0;
        const OBSTACLE: usize = 1;
        let [robot, mut obstacle] = self.bodies;
        obstacle.drive = Drive::Passive { floor_friction };
        let setup = Setup { bodies: vec![robot, obstacle], ..Setup::default() };
        let mut physics =
            Physics::with_profile(&setup, &Profile { handling: self.handling, ..Profile::ideal() });
        physics.set_dynamics(ROBOT, dynamics);
        let mut applied = self.initial.powers;
        let [speed, turn_rate] = dynamics.body_motion(self.initial.speeds);
        physics.place_with_velocity(ROBOT, robot.start, (robot.start.heading() * speed, turn_rate));
        let samples = &self.log.samples[self.samples.clone()];
        let mut now = samples[0].time;
        let positions = samples.iter().map(|sample| {
            while now + PHYSICS_STEP / 2.0 < sample.time {
                let (powers, supply) = self.log.sent_at(now - delay);
                let efforts = [0, 1].map(|side| {
                    dynamics.motors[side].effort(
                        &mut applied[side],
                        powers[side],
                        supply,
                        PHYSICS_STEP,
                    )
                });
                physics.set_efforts(ROBOT, efforts);
                physics.step(PHYSICS_STEP);
                now += PHYSICS_STEP;
            }
            physics.pose(OBSTACLE).position()
        });
        positions.collect()
    }

    /// Estimates the friction from this push. Its deviation is the change in friction that moves
    /// the obstacle's end position by [`END_POSITION_DEVIATION`], which is large for strong motors.
    fn friction(&self) -> Option<Estimate> {
        const FRICTION_STEP: f64 = 0.1;
        let best = self.best_friction()?;
        let [end, end_if_rougher] =
            [best, best + FRICTION_STEP].map(|friction| self.predicted(friction).pop());
        Some(Estimate::new(
            best,
            FRICTION_STEP * END_POSITION_DEVIATION / end?.distance(end_if_rougher?).max(1e-9),
        ))
    }

    /// Finds the best friction by a coarse-to-fine grid search, since contacts make the error too
    /// jagged for gradients. Returns `None` if the best lies at an end of the range.
    fn best_friction(&self) -> Option<f64> {
        let error = |friction: f64| {
            let pairs = self.predicted(friction).into_iter().zip(&self.measured);
            pairs.map(|(predicted, measured)| predicted.distance_squared(*measured)).sum::<f64>()
        };
        // Each round tries the best friction so far and `SIDE_STEPS` to each side of it. The first
        // spans the whole range, and each later one spans one step of the last to each side.
        const ROUNDS: i32 = 4;
        const SIDE_STEPS: i32 = 5;
        let best = (0..ROUNDS).fold(MAX_FRICTION / 2.0, |centre, round| {
            let step = MAX_FRICTION / f64::from(2 * SIDE_STEPS) / f64::from(SIDE_STEPS).powi(round);
            let candidates =
                (-SIDE_STEPS..=SIDE_STEPS).map(|index| (centre + step * f64::from(index)).max(0.0));
            candidates
                .map(|friction| (error(friction), friction))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(centre, |(_, friction)| friction)
        });
        (MIN_FRICTION..MAX_FRICTION).contains(&best).then_some(best)
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::Pose;
    use botfield_core::samples::{obstacle, robot};

    use super::super::motion_log::PoseSample;
    use super::super::parameters;
    use super::*;

    #[test]
    fn pushes_that_no_friction_explains_give_no_value_and_say_so() {
        let start = Pose::new(0.5, 0.5, 0.0);
        let sample = |index| PoseSample {
            time: 0.04 * f64::from(index),
            pose: start,
            proximity: Proximity::Other,
        };
        let commands = vec![(-1.0, [0.6; 2])];
        let samples = (0..20).map(sample).collect();
        let log = MotionLog { commands, samples, ..MotionLog::default() };
        let (delay, wheelbase, gain, lag) = (0.0, 0.15, 0.5, 0.1);
        let mut model =
            parameters::model(&parameters::symmetric(&log, [delay, wheelbase, gain, lag]), &log);
        model.dynamics.traction = 0.8;
        let push = |measured| ObstaclePush {
            log: &log,
            model: &model,
            samples: 0..20,
            bodies: [robot(0.5, 0.5, 0.0), obstacle(0.66, 0.5)],
            handling: HandlingProfile::default(),
            initial: DriveState { speeds: [0.3; 2], powers: [0.6; 2] },
            is_full_length: true,
            measured,
        };
        let path = push(Vec::new()).predicted(0.5);
        let found = estimate_friction(&[push(path.clone())]).unwrap().unwrap();
        assert!((found.value - 0.5).abs() < 0.01, "{found}");
        let too_far = path.iter().map(|place| *place + (*place - path[0]) * 3.0).collect();
        let refusal = estimate_friction(&[push(too_far)]).unwrap_err().to_string();
        assert!(refusal.contains("converges on no floor friction"), "{refusal}");
    }
}
