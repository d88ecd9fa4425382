//! The state estimator, which predicts from late, noisy measurements where each body will be when
//! the next command takes effect.
//!
//! A prediction is the Kalman-filtered pose at the last measurement, plus the odometry of the
//! commands since then, plus a drift velocity for all that commands don't explain: pushes, slip and
//! walls. Once a later measurement arrives, a past pose can be smoothed by interpolating between
//! the two. A ball is predicted by its roll and its bounces instead.
//!
//! A [`Profile`] holds the arena's delays, noise and motor response.

mod balls;

use botfield_core::{
    Actuation, BodyState, MotorResponse, Pose, Setup, Shape, Vec2, Wall, direction, wrap_angle,
};

use super::ball_filter::BallFilter;
use super::kalman::KalmanCovariance;
use super::odometry::{Odometry, OdometryPose};
use super::smoother::Smoother;
use super::speed_gain::SpeedGain;
use super::{MotionFeedback, MotorProfile, Profile};

/// How fast the variance of the drift velocity grows, in m²/s³.
const POSITION_PROCESS_NOISE: f64 = 0.01;
/// How fast the variance of the drift's rate of turn grows, in rad²/s³.
const ANGLE_PROCESS_NOISE: f64 = 0.2;
/// How long a drift is extrapolated without a new measurement, in seconds.
const DRIFT_LIFETIME: f64 = 0.3;
/// A body that is measured further than this from its prediction, in metres, was lifted, so its
/// track restarts.
const MAX_INNOVATION: f64 = 0.3;
/// How long smoothing waits for an overdue measurement, in seconds.
const MEASUREMENT_TIMEOUT: f64 = 0.5;

/// One measurement of one body's pose.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PoseMeasurement {
    /// The body's index in the setup.
    pub body: usize,
    /// The measured pose.
    pub pose: Pose,
    /// The time of capture, not of arrival, in seconds.
    pub time: f64,
}

/// Estimates the pose and velocity of every body in a match. All times are in seconds on one clock.
#[derive(Debug, Clone, Default)]
pub struct Estimator {
    tracks: Vec<BodyTrack>,
    /// The filter of each ball. Its track only keeps its measurements.
    balls: Vec<BallFilter>,
    /// The index and the shape of each body that a ball is predicted to bounce off.
    ball_obstacles: Vec<(usize, Shape)>,
    walls: Vec<Wall>,
    command_delay: f64,
    camera_delay: f64,
    /// The time constant of a robot's rate of turn.
    turn_lag: f64,
    motors: MotorResponse,
    /// The time at which the next command takes effect.
    horizon: f64,
    smoother: Smoother,
}

impl Estimator {
    /// Creates an estimator that takes each body to stand at its start until it is measured.
    pub fn new(setup: &Setup, profile: &Profile, now: f64) -> Self {
        let tracks = setup.bodies.iter().map(|body| {
            let odometry = body
                .is_driven()
                .then(|| Odometry::new(body, profile, setup.tick, now, Profile::MAX_DELAY));
            BodyTrack { odometry, ..BodyTrack::new(body.start, profile, now) }
        });
        let bodies = || setup.bodies.iter().enumerate();
        let noise = profile.camera.ball_noise();
        let balls = bodies().filter_map(|(index, body)| BallFilter::new(index, body, noise, now));
        let others = bodies().filter(|(_, body)| !body.is_ball());
        Self {
            tracks: tracks.collect(),
            balls: balls.collect(),
            ball_obstacles: others.map(|(index, body)| (index, body.shape)).collect(),
            walls: setup.walls.clone(),
            command_delay: profile.command.delay,
            camera_delay: profile.camera.delay,
            turn_lag: MotorProfile::with_lag(profile.motor.lag * profile.handling.turn_lag_ratio)
                .discretised_lag(setup.tick),
            motors: profile.motor.into(),
            horizon: now + profile.command.delay,
            smoother: Smoother::new(setup.bodies.len()),
        }
    }

    /// Creates an estimator for this many bodies whose commands aren't known.
    pub fn for_undriven(bodies: usize, profile: &Profile) -> Self {
        Self {
            tracks: vec![BodyTrack::new(Pose::default(), profile, 0.0); bodies],
            ..Self::default()
        }
    }

    /// Advances the odometry to `now`. `commands` are those that were sent at the previous call, or
    /// at the start.
    pub fn advance(&mut self, commands: &[Actuation], now: f64) {
        self.horizon = now + self.command_delay;
        for (track, command) in self.tracks.iter_mut().zip(commands) {
            if let Some(odometry) = &mut track.odometry {
                odometry.extend(command.controls, self.horizon);
            }
        }
        self.coast_balls(now);
    }

    /// Corrects a body's estimate with a measurement. One that is older than the last is ignored.
    pub fn observe(&mut self, PoseMeasurement { body, pose, time }: PoseMeasurement) {
        self.observe_ball(PoseMeasurement { body, pose, time });
        let track = &mut self.tracks[body];
        if self.smoother.oldest().is_some_and(|instant| instant <= time)
            && time > track.state.odometry.time
        {
            self.smoother.fill(body, time - MEASUREMENT_TIMEOUT..=time, |instant| {
                track.interpolate(instant, pose, time)
            });
        }
        track.observe(pose, time);
    }

    /// Asks for the smoothed poses at the time for which [`report`](Self::report) last predicted.
    pub fn request_smoothed(&mut self) {
        self.smoother.request(self.horizon);
    }

    /// Appends one pose for every body, for each request that can now be answered.
    ///
    /// A request is answered once every robot has been measured after its time, or is long overdue
    /// and gets `None`. An obstacle or a ball may stay hidden for long, so it gets a prediction and
    /// is never waited for.
    pub fn take_smoothed(&mut self, poses: &mut Vec<Option<Pose>>) {
        let overdue = self.horizon - self.command_delay - self.camera_delay - MEASUREMENT_TIMEOUT;
        while let Some(instant) = self.smoother.oldest() {
            let is_awaited = |(body, track): (usize, &BodyTrack)| {
                track.odometry.is_some() && !self.smoother.has(body)
            };
            if instant > overdue && self.tracks.iter().enumerate().any(is_awaited) {
                return;
            }
            let first = poses.len();
            poses.extend(self.smoother.pop());
            for (body, slot) in poses[first..].iter_mut().enumerate() {
                if slot.is_none() && self.tracks[body].odometry.is_none() {
                    *slot = Some(self.predict(body, instant));
                }
            }
        }
    }

    /// Takes a body to be at rest at this pose, and ignores older measurements of it.
    pub fn restart(&mut self, PoseMeasurement { body, pose, time }: PoseMeasurement) {
        let balls = self.balls.iter_mut().filter(|ball| ball.body == body);
        balls.for_each(|ball| ball.restart(pose.position(), time));
        let track = &mut self.tracks[body];
        self.smoother.fill(body, f64::MIN..=f64::MAX, |instant| track.predict(instant));
        track.odometry.iter_mut().for_each(Odometry::halt);
        track.restart(pose, OdometryPose { time, ..track.odometry_at(time + self.command_delay) });
    }

    /// Predicts a body's pose at a time since its last measurement. Returns `None` if it has never
    /// been measured.
    pub fn pose_at(&self, body: usize, time: f64) -> Option<Pose> {
        self.tracks[body].was_seen.then(|| self.predict(body, time))
    }

    /// Returns how a robot moves beside what its commands explain, or `None` if its last
    /// measurement is stale.
    pub fn motion_feedback(&self, body: usize) -> Option<MotionFeedback> {
        let FilterState { pose, odometry, drift, spin_drift, .. } = self.tracks[body].state;
        let age = self.horizon - self.command_delay - self.camera_delay - odometry.time;
        (age <= DRIFT_LIFETIME).then(|| MotionFeedback {
            measured: pose,
            commanded: Pose::at(odometry.position, odometry.angle),
            drift: [drift.dot(pose.heading()), spin_drift],
        })
    }

    /// Overwrites `states` with every body as it will be when a command sent now takes effect.
    ///
    /// A robot's heading includes the turn that its lagging motors have yet to deliver, so it
    /// follows a command as it would with no lag. That extra angle is the state's `lead`. The
    /// position isn't advanced in this way, since that could put it inside a wall.
    pub fn report(&self, now: f64, states: &mut Vec<BodyState>) {
        let horizon = now + self.command_delay;
        let lifetime = DRIFT_LIFETIME + self.camera_delay + self.command_delay;
        states.clear();
        states.extend(self.tracks.iter().map(|track| {
            let BodyTrack { state, odometry, .. } = track;
            // The drift counts in full until its lifetime is over, and then not at all.
            let drift_weight = f64::from(horizon - state.odometry.time <= lifetime);
            let (velocity, spin) =
                odometry.as_ref().map_or((Vec2::ZERO, 0.0), |o| (o.velocity, o.spin));
            let spin = spin + state.spin_drift * drift_weight;
            let mut pose = state.propagate(track.odometry_at(horizon), lifetime);
            let mut lead = 0.0;
            let mut motors = MotorResponse::default();
            if odometry.is_some() {
                lead = spin * self.turn_lag;
                motors = MotorResponse { gain: track.speed_gain.get(), ..self.motors };
                pose.angle = wrap_angle(pose.angle + lead);
            }
            BodyState {
                pose,
                lead,
                motors,
                velocity: (state.field_from_odometry.rotate(velocity) + state.drift * drift_weight)
                    .to_array(),
                spin,
                raw: track.last_measured,
                raw_age: now - state.odometry.time,
            }
        }));
        for ball in &self.balls {
            let motion = self.predict_ball(ball, horizon);
            let state = &mut states[ball.body];
            state.pose = Pose::at(motion.position, 0.0);
            state.velocity = motion.velocity.to_array();
            state.spin = 0.0;
        }
    }
}

/// A body's filtered state at the time of its last measurement.
#[derive(Debug, Clone, Copy)]
struct FilterState {
    pose: Pose,
    /// The odometry's pose at that time.
    odometry: OdometryPose,
    /// The rotation from the odometry's frame to the field's, as a unit vector.
    field_from_odometry: Vec2,
    /// The velocity that commands don't explain, in metres a second.
    drift: Vec2,
    /// The rate of turn that commands don't explain, in radians a second.
    spin_drift: f64,
}

impl FilterState {
    fn new(pose: Pose, at: OdometryPose) -> Self {
        let field_from_odometry = direction(pose.angle - at.angle);
        Self { pose, odometry: at, field_from_odometry, drift: Vec2::ZERO, spin_drift: 0.0 }
    }

    /// Predicts the pose at another point of the odometry. The drift acts for at most
    /// `drift_lifetime` seconds.
    fn propagate(&self, to: OdometryPose, drift_lifetime: f64) -> Pose {
        let drift_seconds = (to.time - self.odometry.time).min(drift_lifetime);
        let driven = self.field_from_odometry.rotate(to.position - self.odometry.position);
        let angle =
            self.pose.angle + to.angle - self.odometry.angle + self.spin_drift * drift_seconds;
        Pose::at(self.pose.position() + driven + self.drift * drift_seconds, wrap_angle(angle))
    }
}

/// The covariances of the two filters that estimate a pose.
#[derive(Debug, Clone, Copy)]
struct PoseCovariance {
    position: KalmanCovariance,
    angle: KalmanCovariance,
}

/// The estimate of one body.
#[derive(Debug, Clone)]
struct BodyTrack {
    /// The odometry, or `None` for a body that takes no commands.
    odometry: Option<Odometry>,
    state: FilterState,
    /// The last measured pose, unfiltered.
    last_measured: Pose,
    was_seen: bool,
    covariance: PoseCovariance,
    initial_covariance: PoseCovariance,
    /// How much faster the robot drives than the profile says.
    speed_gain: SpeedGain,
}

impl BodyTrack {
    fn new(pose: Pose, profile: &Profile, time: f64) -> Self {
        let initial_covariance = PoseCovariance {
            position: KalmanCovariance::new(profile.camera.position_noise, POSITION_PROCESS_NOISE),
            angle: KalmanCovariance::new(profile.camera.angle_noise, ANGLE_PROCESS_NOISE),
        };
        let state = FilterState::new(pose, OdometryPose { time, ..OdometryPose::default() });
        Self {
            odometry: None,
            state,
            last_measured: pose,
            was_seen: false,
            covariance: initial_covariance,
            initial_covariance,
            speed_gain: SpeedGain::default(),
        }
    }

    fn odometry_at(&self, time: f64) -> OdometryPose {
        let still = OdometryPose { time, ..OdometryPose::default() };
        self.odometry.as_ref().map_or(still, |odometry| odometry.at(time))
    }

    fn predict(&self, instant: f64) -> Pose {
        self.state.propagate(self.odometry_at(instant), DRIFT_LIFETIME)
    }

    /// Returns the pose at an instant between the last measurement and a new one, `measured` at
    /// `time`.
    ///
    /// Odometry gives the path's shape, and the two measurements give its ends. The filter is left
    /// out, since it trails a robot that doesn't move as the profile says.
    fn interpolate(&self, instant: f64, measured: Pose, time: f64) -> Pose {
        let at = self.odometry_at(instant);
        let last = self.state.odometry;
        let drift_lifetime = 0.0;
        let forward = FilterState::new(self.last_measured, last).propagate(at, drift_lifetime);
        let backward =
            FilterState::new(measured, self.odometry_at(time)).propagate(at, drift_lifetime);
        forward.interpolate(backward, ((instant - last.time) / (time - last.time)).max(0.0))
    }

    fn restart(&mut self, pose: Pose, at: OdometryPose) {
        self.state = FilterState::new(pose, at);
        self.last_measured = pose;
        self.covariance = self.initial_covariance;
        self.was_seen = true;
    }

    fn observe(&mut self, measured: Pose, time: f64) {
        let seconds = time - self.state.odometry.time;
        if self.was_seen && seconds < 0.0 {
            return;
        }
        let at = self.odometry_at(time);
        let predicted = self.state.propagate(at, f64::INFINITY);
        let innovation = measured.position() - predicted.position();
        if !self.was_seen || innovation.length_squared() > MAX_INNOVATION * MAX_INNOVATION {
            return self.restart(measured, at);
        }
        if self.odometry.is_some() {
            let commanded =
                self.state.field_from_odometry.rotate(at.position - self.state.odometry.position);
            self.speed_gain.measure(commanded, measured.position() - self.last_measured.position());
        }
        let angle_innovation = wrap_angle(measured.angle - predicted.angle);
        let position_gain = self.covariance.position.update(seconds);
        let angle_gain = self.covariance.angle.update(seconds);
        let position = predicted.position() + innovation * position_gain.value;
        self.state = FilterState {
            drift: self.state.drift + innovation * position_gain.rate,
            spin_drift: self.state.spin_drift + angle_innovation * angle_gain.rate,
            ..FilterState::new(
                Pose::at(
                    position,
                    wrap_angle(predicted.angle + angle_innovation * angle_gain.value),
                ),
                at,
            )
        };
        self.last_measured = measured;
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::{assert_near, field, obstacle, robot};

    use super::*;

    /// Returns an estimator that has watched an obstacle slide at 0.2 m/s for one second.
    fn tracking_a_sliding_obstacle() -> Estimator {
        let setup = field(&[obstacle(0.5, 0.5)]);
        let mut estimator = Estimator::new(&setup, &Profile::typical().unwrap(), 0.0);
        for frame in 0..=30 {
            let time = f64::from(frame) / 30.0;
            estimator.observe(PoseMeasurement {
                body: 0,
                pose: Pose::new(0.5 + 0.2 * time, 0.5, 0.0),
                time,
            });
        }
        estimator
    }

    fn state(estimator: &Estimator, now: f64) -> BodyState {
        let mut states = Vec::new();
        estimator.report(now, &mut states);
        states[0]
    }

    #[test]
    fn a_pushed_body_is_predicted_from_its_capture_times() {
        let state = state(&tracking_a_sliding_obstacle(), 1.07);
        // The typical profile delays a command by 0.03 s.
        assert_near(state.pose.x, 0.5 + 0.2 * (1.07 + 0.03), 1e-5);
        assert_near(state.velocity[0], 0.2, 1e-4);
        // `raw` is the last measurement, which was captured at 1 s.
        assert_near(state.raw.x, 0.7, 1e-12);
        assert_near(state.raw_age, 0.07, 1e-12);
    }

    #[test]
    fn a_past_pose_is_known_once_a_later_picture_has_come_and_never_if_that_is_long_overdue() {
        let setup = field(&[robot(0.5, 0.5, 0.0)]);
        let mut estimator = Estimator::new(&setup, &Profile::typical().unwrap(), 0.0);
        let mut poses = Vec::new();
        // The robot is turned by hand, so no command predicts the turn.
        for (now, angle) in [(0.1, 0.0), (0.15, 0.0), (0.2, 0.5)] {
            assert!(poses.is_empty());
            estimator.advance(&[Actuation::default()], now);
            let pose = Pose::new(0.5, 0.5, angle);
            let time = now - 0.05;
            estimator.observe(PoseMeasurement { body: 0, pose, time });
            estimator.take_smoothed(&mut poses);
            estimator.request_smoothed();
        }
        assert_eq!(poses.len(), 1);
        // The first request is for 0.13 s, which is 60% of the way between two measurements.
        assert_near(poses[0].unwrap().angle, 0.3, 1e-9);
        // The other two requests time out, after the camera's delay and `MEASUREMENT_TIMEOUT`.
        for (now, count) in [(0.72, 1), (0.74, 2), (0.79, 3)] {
            estimator.advance(&[Actuation::default()], now);
            estimator.take_smoothed(&mut poses);
            assert_eq!(poses.len(), count);
        }
        assert_eq!(poses[1..], [None; 2]);
    }

    #[test]
    fn a_body_that_is_lost_from_view_comes_to_rest() {
        let estimator = tracking_a_sliding_obstacle();
        assert_eq!(state(&estimator, 2.0).pose, state(&estimator, 60.0).pose);
        assert_eq!(state(&estimator, 2.0).velocity, [0.0; 2]);
    }

    #[test]
    fn a_lifted_body_gets_no_speed_from_its_jump_and_older_pictures_are_ignored() {
        let mut estimator = tracking_a_sliding_obstacle();
        let pose = Pose::new(1.5, 0.2, 1.0);
        estimator.observe(PoseMeasurement { body: 0, pose, time: 1.03 });
        estimator.observe(PoseMeasurement { body: 0, pose: Pose::default(), time: 1.02 });
        let state = state(&estimator, 1.1);
        assert_eq!((state.pose, state.velocity), (pose, [0.0; 2]));
    }
}
