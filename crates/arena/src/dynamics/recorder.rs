//! Records a match or an experiment as one log of commands and measured poses for each robot, from
//! which its dynamics are identified.
//!
//! A body is one of a match's robots or obstacles, and is known by its index. Its `raw` pose is the
//! camera's last measurement, unfiltered, and `raw_age` is the seconds since that was captured.

use botfield_control::{Estimate, HandlingProfile, MeasuredRobot, PathPlanner, Profile, Quantity};
use botfield_core::statistics::median;
use botfield_core::{Actuation, Pose, RobotState, Sensed, Setup, Status, Vec2};

use super::ball_fit::BallLog;
use super::motion_log::{MotionLog, PoseSample, Proximity, SETTLING_TIME};
use super::statistics::{mean, standard_deviation};

/// Two bodies within this many metres may have touched between one frame and the next.
const CONTACT_DISTANCE: f64 = 0.012;
/// Two capture times within this many seconds belong to the same frame.
const SAME_FRAME_TOLERANCE: f64 = 1e-4;
/// The seconds between two samples of a robot link's statistics. Each covers the last few seconds,
/// so closer samples would count the same commands twice.
const LINK_PERIOD: f64 = 5.0;
/// The most seconds over which an obstacle's pose is extrapolated.
const MAX_EXTRAPOLATION: f64 = 0.1;
/// A pose that is this many seconds older than the median is of a marker that was lost from view.
const MAX_EXTRA_AGE: f64 = 0.25;
/// The least uncertainty of a jitter, in seconds, since a robot's clock counts whole milliseconds.
const MIN_JITTER_DEVIATION: f64 = 2e-4;
/// The least uncertainty of a link's loss, since a link that has lost no packet may yet do so.
const MIN_LOSS_DEVIATION: f64 = 0.002;
/// The fewest samples from which a link's jitter or loss is estimated.
const MIN_LINK_SAMPLES: usize = 3;

/// Collects commands and measured poses step by step, from which a
/// [`DynamicsMeasurement`](super::DynamicsMeasurement) can be made.
pub struct MotionRecorder {
    pub(super) setup: Setup,
    pub(super) handling: HandlingProfile,
    /// Each robot's body index and log. The samples are stamped with their capture times.
    logs: Vec<(usize, MotionLog)>,
    /// The log of each ball.
    pub(super) balls: Vec<BallLog>,
    /// The robots that were measured before.
    known: Vec<MeasuredRobot>,
    /// The time after the last step, if the environment was ready then.
    ready_at: Option<f64>,
    /// The age of each pose when it was first reported, in seconds.
    ages: Vec<f64>,
    /// The robots' link statistics, sampled every [`LINK_PERIOD`].
    link_samples: Vec<RobotState>,
    links_sampled_at: f64,
}

impl MotionRecorder {
    /// Starts an empty log for each robot. If the profile `earlier` holds a measurement of a robot,
    /// its powers are logged as those that have the same effect at that measurement's voltage.
    pub fn new(setup: &Setup, earlier: &Profile) -> Self {
        let driven = setup.bodies.iter().enumerate().filter(|(_, body)| body.is_driven());
        Self {
            setup: setup.clone(),
            handling: earlier.handling,
            logs: driven
                .map(|(index, body)| {
                    (
                        index,
                        MotionLog {
                            radius: Some(body.shape.bounding_radius()),
                            ..MotionLog::default()
                        },
                    )
                })
                .collect(),
            balls: (0..setup.bodies.len())
                .filter(|body| setup.bodies[*body].is_ball())
                .map(BallLog::new)
                .collect(),
            known: earlier.robots.clone(),
            ready_at: None,
            ages: Vec::new(),
            link_samples: Vec::new(),
            links_sampled_at: f64::NEG_INFINITY,
        }
    }

    /// Records a step's commands and what was sensed after them. Returns `false` if their number of
    /// bodies doesn't match the setup.
    pub fn record(&mut self, commands: &[Actuation], sensed: &Sensed) -> bool {
        let count = self.setup.bodies.len();
        if commands.len() != count || sensed.bodies.len() != count {
            return false;
        }
        let is_ready = sensed.status == Status::Ready;
        let previous_ready_at =
            std::mem::replace(&mut self.ready_at, is_ready.then_some(sensed.time));
        // The commands left when the last step ended. They count only if play ran without a break.
        let sent_at = previous_ready_at
            .filter(|time| is_ready && (0.0..SETTLING_TIME).contains(&(sensed.time - time)));
        for index in 0..self.logs.len() {
            match sent_at {
                Some(sent_at) => self.append_step(index, sent_at, commands, sensed),
                None => {
                    let (_, log) = &mut self.logs[index];
                    log.interrupt(sensed.time);
                }
            }
        }
        if sent_at.is_some() {
            self.balls.iter_mut().for_each(|ball| ball.record(&self.setup, sensed));
        }
        if sent_at.is_some() && sensed.time > self.links_sampled_at + LINK_PERIOD {
            self.link_samples.extend_from_slice(&sensed.robots);
            self.links_sampled_at = sensed.time;
        }
        true
    }

    /// Adds the step's command and pose to one log, if they are new.
    fn append_step(&mut self, index: usize, sent_at: f64, commands: &[Actuation], sensed: &Sensed) {
        let (body, _) = self.logs[index];
        let state = sensed.bodies[body];
        let proximity = self.proximity(body, sensed);
        let (_, log) = &mut self.logs[index];
        let mut powers = commands[body].controls;
        let mut supply = 1.0;
        if let Some(robot) = sensed.robots.iter().find(|robot| robot.body == body) {
            if log.name.is_none() {
                let known =
                    self.known.iter().find(|known| known.name.eq_ignore_ascii_case(&robot.name));
                log.name = Some(robot.name.clone());
                log.earlier = known.cloned();
                log.volts = robot
                    .motor_volts()
                    .map(|volts| known.and_then(|known| known.volts).unwrap_or(volts));
            }
            supply = robot.motor_volts().zip(log.volts).map_or(1.0, |(now, then)| now / then);
            powers = robot.powers.map(|power| power * supply);
        }
        if log.commands.last().is_none_or(|(time, last)| *last != powers && *time <= sent_at) {
            log.commands.push((sent_at, powers));
            log.supplies.push(supply);
        }
        let time = sensed.time - state.raw_age;
        if log.samples.last().is_none_or(|last| time > last.time + SAME_FRAME_TOLERANCE) {
            log.samples.push(PoseSample { time, pose: state.raw, proximity });
            self.ages.push(state.raw_age);
        }
    }

    /// Classifies what the robot may be touching.
    fn proximity(&self, robot: usize, sensed: &Sensed) -> Proximity {
        let poses: Vec<Pose> = sensed.bodies.iter().map(|state| state.raw).collect();
        let path_planner = |body| PathPlanner { setup: &self.setup, poses: &poses, body };
        let is_free = |body: usize, ignored| {
            path_planner(body).clearance_ignoring(ignored, poses[body].position())
                > CONTACT_DISTANCE
        };
        // Ignoring only itself, the robot is checked against everything else.
        if is_free(robot, robot) {
            return Proximity::Nothing;
        }
        let is_pushed_alone = |body: &usize| {
            self.setup.bodies[*body].is_obstacle() && is_free(robot, *body) && is_free(*body, robot)
        };
        (0..poses.len()).find(is_pushed_alone).map_or(Proximity::Other, |body| {
            // If this frame missed the obstacle, extrapolate its pose to the frame's time.
            let state = sensed.bodies[body];
            let age = sensed.bodies[robot].raw_age;
            let moved = Vec2::from(state.velocity)
                * (state.raw_age - age).clamp(-MAX_EXTRAPOLATION, MAX_EXTRAPOLATION);
            Proximity::Obstacle {
                body,
                pose: Pose::at(state.raw.position() + moved, state.raw.angle),
            }
        })
    }

    /// Returns each robot's body index and log, with the camera's delay added to the sample times.
    pub(super) fn logs(&self) -> impl Iterator<Item = (usize, MotionLog)> {
        let delay = self.camera_delay().value;
        self.logs.iter().cloned().map(move |(body, mut log)| {
            log.samples.iter_mut().for_each(|sample| sample.time += delay);
            (body, log)
        })
    }

    /// Estimates the camera's delay. A pose waits half a tick on average to be read, and that wait
    /// is subtracted.
    pub(super) fn camera_delay(&self) -> Estimate {
        let age = mean(&self.inlier_ages());
        let min_deviation = self.setup.tick / 20.0;
        Estimate::new(
            (age.value - self.setup.tick / 2.0).max(0.0),
            age.deviation.max(min_deviation),
        )
    }

    /// Returns the poses' ages, without those of markers that were lost from view.
    fn inlier_ages(&self) -> Vec<f64> {
        let median_age = median(self.ages.iter().copied());
        self.ages.iter().copied().filter(|age| *age < median_age + MAX_EXTRA_AGE).collect()
    }

    /// Returns the camera and link timing, which needs no model fit.
    pub(super) fn timings(&self) -> Vec<(Quantity, Estimate)> {
        // A pose waits from 0 to one tick to be read. The variance of that uniform wait isn't
        // jitter.
        let tick_variance = self.setup.tick.powi(2) / 12.0;
        let age_spread = standard_deviation(&self.inlier_ages());
        let jitter = (age_spread.value.powi(2) - tick_variance).max(0.0).sqrt();
        let jitter_deviation =
            (jitter.powi(2) + 2.0 * age_spread.value * age_spread.deviation).sqrt() - jitter;
        let mut estimates = vec![
            (Quantity::CameraDelay, self.camera_delay()),
            (
                Quantity::CameraJitter,
                Estimate::new(jitter, jitter_deviation.max(MIN_JITTER_DEVIATION)),
            ),
        ];
        let jitters: Vec<f64> = self.link_samples.iter().filter_map(|link| link.jitter).collect();
        // The measured loss is for a round trip, in which the reply can be lost too.
        let one_way = |round_trip_loss: f64| 1.0 - (1.0 - round_trip_loss.clamp(0.0, 1.0)).sqrt();
        let losses: Vec<f64> =
            self.link_samples.iter().filter_map(|link| link.loss.map(one_way)).collect();
        for (quantity, values, min_deviation) in [
            (Quantity::CommandJitter, jitters, MIN_JITTER_DEVIATION),
            (Quantity::CommandLoss, losses, MIN_LOSS_DEVIATION),
        ] {
            let Estimate { value, deviation } = mean(&values);
            estimates.extend(
                (values.len() >= MIN_LINK_SAMPLES)
                    .then(|| (quantity, Estimate::new(value, deviation.max(min_deviation)))),
            );
        }
        estimates
    }
}

impl MotionLog {
    /// Marks the time since the last sample as invalid, because a pause has stopped the robots.
    fn interrupt(&mut self, now: f64) {
        let Some(last) = self.samples.last().map(|sample| sample.time) else { return };
        let stopped_at = self.commands.last().map_or(now, |(time, _)| time.max(last));
        // A pause that is already marked is extended. A new one also logs a stop command.
        if self.invalid_spans.pop_if(|newest| newest.start == last).is_none() {
            self.commands.push((stopped_at, [0.0; 2]));
            self.supplies.push(1.0);
        }
        self.invalid_spans.push(last..now.max(last));
    }
}
