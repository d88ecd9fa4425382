//! Finds the pushes in a log, and the floor friction with which the simulator's physics repeats them.

use std::ops::Range;

use botfield_control::{Estimate, MotorProfile};
use botfield_core::{Body, DifferentialDrive, Drive, Error, Result, Setup, Vec2};
use botfield_sim::physics::Physics;

use super::log::{Log, Near};
use super::model::Model;
use super::statistics::{average, mean};

/// Metres by which an obstacle has begun to move, and that it must go for the push to count.
const MOVED: (f64, f64) = (0.003, 0.03);
/// Seconds of a push that are used: at least, and at most.
const LENGTH: (f64, f64) = (0.4, 1.0);
const STEP: f64 = 0.005;
const LEAST_FRICTION: f64 = 0.01;
const MOST_FRICTION: f64 = 4.0;
/// Metres by which the end of one push is in doubt, whatever the friction.
const DOUBT: f64 = 0.004;

/// A robot meets an obstacle, and neither touches anything else.
pub(super) struct Push<'a> {
    log: &'a Log,
    model: &'a Model,
    samples: Range<usize>,
    bodies: [Body; 2],
    tick: f64,
    /// The robot's speed and spin at first.
    motion: [f64; 2],
    pub is_whole: bool,
    /// The obstacle at each sample.
    pub measured: Vec<Vec2>,
}

pub(super) fn find<'a>(
    log: &'a Log,
    model: &'a Model,
    setup: &Setup,
    robot: usize,
) -> Vec<Push<'a>> {
    let wheels = model.wheels(log);
    let starts =
        (1..log.samples.len()).filter(|index| log.samples[index - 1].near == Near::Nothing);
    let pushes = starts.filter_map(|start| {
        let Near::Obstacle { body: obstacle, pose: first } = log.samples[start].near else {
            return None;
        };
        let (mut measured, mut moved_at, mut pushed_for) = (Vec::new(), None, 0.0);
        for (sample, before) in log.samples[start..].iter().zip(&log.samples[start - 1..]) {
            let is_broken =
                log.breaks.iter().any(|span| span.start < sample.time && before.time < span.end);
            let is_overdue = sample.time - log.samples[start].time > 2.0 * LENGTH.1;
            match sample.near {
                Near::Obstacle { body, pose }
                    if body == obstacle && !is_broken && !is_overdue && pushed_for < LENGTH.1 =>
                {
                    measured.push(pose.position());
                    if pose.position().distance(first.position()) > MOVED.0 {
                        pushed_for = sample.time - *moved_at.get_or_insert(sample.time);
                    }
                }
                _ => break,
            }
        }
        let placed = |body: usize, start| Body { start, ..setup.bodies[body] };
        (pushed_for >= LENGTH.0 && measured.last()?.distance(first.position()) > MOVED.1).then(
            || Push {
                log,
                model,
                samples: start..start + measured.len(),
                bodies: [placed(robot, log.samples[start].pose), placed(obstacle, first)],
                motion: model.of_robot(wheels[start].map(|wheel| wheel.speed)),
                tick: setup.tick,
                is_whole: pushed_for >= LENGTH.1,
                measured,
            },
        )
    });
    pushes.collect()
}

/// None unless the pushes show it. It is an error if there are some, and the search converges for none.
pub(super) fn friction(pushes: &[Push<'_>]) -> Result<Option<Estimate>> {
    let each: Vec<Estimate> = pushes.iter().filter_map(Push::friction).collect();
    if each.is_empty() && !pushes.is_empty() {
        return Err(Error::input(format!(
            "their fit converges on no floor friction from {LEAST_FRICTION} to {MOST_FRICTION}: check the masses and the radii, or use heavier obstacles"
        )));
    }
    Ok(combined(&each))
}

fn combined(each: &[Estimate]) -> Option<Estimate> {
    let scatter = mean(&each.iter().map(|estimate| estimate.value).collect::<Vec<_>>());
    let least = average(each.iter().copied().map(Some))?.deviation / (each.len() as f64).sqrt();
    Some(Estimate::new(scatter.value, scatter.deviation.max(least)))
        .filter(|all| all.deviation < 0.3 * all.value)
}

impl Push<'_> {
    /// The obstacle at each sample, from the first poses and the commands alone.
    pub fn predicted(&self, floor_friction: f64) -> Vec<Vec2> {
        let (Model { wheelbase, traction, motors, delay, .. }, [mut robot, mut obstacle]) =
            (*self.model, self.bodies);
        // The controls are then the wheels' speeds.
        robot.drive =
            Drive::Differential(DifferentialDrive { wheelbase, top_speed: 1.0, traction });
        obstacle.drive = Drive::Passive { floor_friction };
        let setup = Setup { bodies: vec![robot, obstacle], ..Setup::default() };
        // A load slows a wheel in proportion to the lag, so that must be the one that the simulator steps with.
        let motor = MotorProfile { lag: (motors[0].lag + motors[1].lag) / 2.0, dead_band: 0.0 };
        let lag = motor.stepped_lag(self.tick);
        let (mut physics, delay) = (Physics::new(&setup, lag), delay + motor.lag - lag);
        physics.launch(0, robot.start, (robot.start.heading() * self.motion[0], self.motion[1]));
        let samples = &self.log.samples[self.samples.clone()];
        let mut now = samples[0].time;
        let places = samples.iter().map(|sample| {
            while now + STEP / 2.0 < sample.time {
                physics.control(
                    0,
                    self.model.steady_speeds(self.log.powers_at(now + STEP / 2.0 - delay)),
                );
                physics.step(STEP);
                now += STEP;
            }
            physics.pose(1).position()
        });
        places.collect()
    }

    /// Strong motors hardly feel a light obstacle, and then a push says little.
    fn friction(&self) -> Option<Estimate> {
        const CHANGE: f64 = 0.1;
        let best = self.best_friction()?;
        let [end, rougher] = [best, best + CHANGE].map(|friction| self.predicted(friction).pop());
        Some(Estimate::new(best, CHANGE * DOUBT / end?.distance(rougher?).max(1e-9)))
    }

    /// Contacts make the error jagged, so ever finer grids are searched and no slope is followed.
    /// None if the error still falls at an end of the range, since that is no minimum.
    fn best_friction(&self) -> Option<f64> {
        let error = |friction: f64| {
            let pairs = self.predicted(friction).into_iter().zip(&self.measured);
            pairs.map(|(predicted, measured)| predicted.distance_squared(*measured)).sum::<f64>()
        };
        let best = (0..4).fold(MOST_FRICTION / 2.0, |centre, round| {
            let step = MOST_FRICTION / 10.0 / 5f64.powi(round);
            let tries = (-5..=5).map(|index| (centre + step * f64::from(index)).max(0.0));
            tries
                .map(|friction| (error(friction), friction))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(centre, |best| best.1)
        });
        (LEAST_FRICTION..MOST_FRICTION).contains(&best).then_some(best)
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::Pose;
    use botfield_core::samples::{obstacle, robot};

    use super::super::log::Sample;
    use super::*;

    #[test]
    fn pushes_that_no_friction_explains_give_no_value_and_say_so() {
        let start = Pose::new(0.5, 0.5, 0.0);
        let sample =
            |index| Sample { time: 0.04 * f64::from(index), pose: start, near: Near::Other };
        let (commands, samples) = (vec![(-1.0, [0.6; 2])], (0..20).map(sample).collect());
        let log = Log { commands, samples, ..Log::default() };
        let model = Model {
            traction: 0.8,
            ..Model::from_values(&Model::plain_values(0.0, 0.15, 0.5, 0.1))
        };
        let push = |measured| Push {
            log: &log,
            model: &model,
            samples: 0..20,
            bodies: [robot(0.5, 0.5, 0.0), obstacle(0.66, 0.5)],
            tick: 0.02,
            motion: [0.3, 0.0],
            is_whole: true,
            measured,
        };
        let path = push(Vec::new()).predicted(0.5);
        let found = friction(&[push(path.clone())]).unwrap().unwrap();
        assert!((found.value - 0.5).abs() < 0.01, "{found}");
        let flung = path.iter().map(|place| *place + (*place - path[0]) * 3.0).collect();
        let refusal = friction(&[push(flung)]).unwrap_err().to_string();
        assert!(refusal.contains("converges on no floor friction"), "{refusal}");
    }
}
