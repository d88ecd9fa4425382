//! From late, noisy pictures to where each body will be when the next command takes effect.
//!
//! A track is the filtered pose at the last picture, plus what the commands since then do
//! (odometry), plus a drift for all that commands don't explain: pushes, slip and walls.
//! Once the next picture has come, a past pose is known better: it lies between the two.

use botfield_core::{
    Actuation, BodyState, MotorResponse, Pose, Setup, Vec2, direction, wrap_angle,
};

use super::filter::Uncertainty;
use super::odometry::{Odometry, Waypoint};
use super::speed_gain::SpeedGain;
use super::{Profile, Smoother};

/// m²/s³ and rad²/s³: see [`Uncertainty::new`].
const POSITION_WANDER: f64 = 0.01;
const ANGLE_WANDER: f64 = 0.2;
/// Seconds for which a drift is believed without a new picture.
const DRIFT_LIFETIME: f64 = 0.3;
/// A body seen this many metres from its prediction was lifted, so its track starts afresh.
const JUMP: f64 = 0.3;
/// Seconds by which a picture may be overdue, before it is given up.
const PATIENCE: f64 = 0.5;

/// One body in one picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PoseMeasurement {
    pub body: usize,
    pub pose: Pose,
    /// When the picture was taken, not when it arrived.
    pub time: f64,
}

#[derive(Debug, Clone, Default)]
pub struct Estimator {
    tracks: Vec<Track>,
    command_delay: f64,
    camera_delay: f64,
    motor_lag: f64,
    motors: MotorResponse,
    /// The moment at which the next command takes effect.
    horizon: f64,
    smoother: Smoother,
}

impl Estimator {
    /// Until a body is seen, it is taken to stand at its start.
    pub fn new(setup: &Setup, profile: &Profile, now: f64) -> Self {
        let tracks = setup.bodies.iter().map(|body| {
            let odometry = body
                .is_driven()
                .then(|| Odometry::new(body.drive, profile, setup.tick, now, Profile::MAX_DELAY));
            Track { odometry, ..Track::new(body.start, profile, now) }
        });
        Self {
            tracks: tracks.collect(),
            command_delay: profile.command.delay,
            camera_delay: profile.camera.delay,
            motor_lag: profile.motor.lag,
            motors: profile.motor.into(),
            horizon: now + profile.command.delay,
            smoother: Smoother::new(setup.bodies.len()),
        }
    }

    /// For bodies whose commands aren't known.
    pub fn for_undriven(bodies: usize, profile: &Profile) -> Self {
        Self { tracks: vec![Track::new(Pose::default(), profile, 0.0); bodies], ..Self::default() }
    }

    /// Takes the commands that were sent at the last call, or at the start.
    pub fn advance(&mut self, commands: &[Actuation], now: f64) {
        self.horizon = now + self.command_delay;
        for (track, command) in self.tracks.iter_mut().zip(commands) {
            if let Some(odometry) = &mut track.odometry {
                odometry.extend(command.controls, self.horizon);
            }
        }
    }

    pub fn observe(&mut self, PoseMeasurement { body, pose, time }: PoseMeasurement) {
        let track = &mut self.tracks[body];
        if self.smoother.oldest().is_some_and(|moment| moment <= time) && time > track.fix.at.time {
            self.smoother
                .fill(body, time - PATIENCE..=time, |moment| track.interpolate(moment, pose, time));
        }
        track.observe(pose, time);
    }

    /// Asks for the poses at the moment that the last report predicted for.
    pub fn request_smoothed(&mut self) {
        self.smoother.request(self.horizon);
    }

    /// Appends the poses of each requested moment after which every robot has been seen, or is long
    /// overdue. An obstacle may stay hidden for long, so none is waited for.
    pub fn take_smoothed(&mut self, poses: &mut Vec<Option<Pose>>) {
        let overdue = self.horizon - self.command_delay - self.camera_delay - PATIENCE;
        while let Some(moment) = self.smoother.oldest() {
            let is_awaited = |(body, track): (usize, &Track)| {
                track.odometry.is_some() && !self.smoother.has(body)
            };
            if moment > overdue && self.tracks.iter().enumerate().any(is_awaited) {
                return;
            }
            poses.extend(self.smoother.pop().zip(&self.tracks).map(|(slot, track)| {
                slot.or_else(|| track.odometry.is_none().then(|| track.predict(moment)))
            }));
        }
    }

    /// Takes a body to be at rest at this pose, and disregards older pictures of it.
    pub fn restart(&mut self, PoseMeasurement { body, pose, time }: PoseMeasurement) {
        let track = &mut self.tracks[body];
        self.smoother.fill(body, f64::MIN..=f64::MAX, |moment| track.predict(moment));
        track.odometry.iter_mut().for_each(Odometry::halt);
        track.restart(pose, Waypoint { time, ..track.waypoint(time + self.command_delay) });
    }

    /// A body's pose at a moment since its last picture, if it was ever seen.
    pub fn pose_at(&self, body: usize, time: f64) -> Option<Pose> {
        let track = &self.tracks[body];
        track.was_seen.then(|| track.predict(time))
    }

    /// Overwrites `states` with every body as it will be when a command sent now takes effect.
    ///
    /// A robot's heading includes the turn that its motors' lag has yet to deliver, so it follows a
    /// command as it would with no lag. Its position doesn't, which would put it inside walls.
    pub fn report(&self, now: f64, states: &mut Vec<BodyState>) {
        let horizon = now + self.command_delay;
        let lifetime = DRIFT_LIFETIME + self.camera_delay + self.command_delay;
        states.clear();
        states.extend(self.tracks.iter().map(|track| {
            let Track { fix, odometry, .. } = track;
            let believed = f64::from(horizon - fix.at.time <= lifetime);
            let (velocity, spin) =
                odometry.as_ref().map_or((Vec2::ZERO, 0.0), |o| (o.velocity, o.spin));
            let spin = spin + fix.spin_drift * believed;
            let mut pose = fix.carry_to(track.waypoint(horizon), lifetime);
            let (mut lead, mut motors) = (0.0, MotorResponse::default());
            if odometry.is_some() {
                lead = spin * self.motor_lag;
                motors = MotorResponse { gain: track.speed_gain.get(), ..self.motors };
                pose.angle = wrap_angle(pose.angle + lead);
            }
            BodyState {
                pose,
                lead,
                motors,
                velocity: (fix.field_from_path.rotate(velocity) + fix.drift * believed).to_array(),
                spin,
                raw: track.raw,
                raw_age: now - fix.at.time,
            }
        }));
    }
}

/// The filtered state at one moment.
#[derive(Debug, Clone, Copy)]
struct Fix {
    pose: Pose,
    at: Waypoint,
    /// Turns the odometry's directions into the field's.
    field_from_path: Vec2,
    drift: Vec2,
    spin_drift: f64,
}

impl Fix {
    fn new(pose: Pose, at: Waypoint) -> Self {
        let field_from_path = direction(pose.angle - at.angle);
        Self { pose, at, field_from_path, drift: Vec2::ZERO, spin_drift: 0.0 }
    }

    fn carry_to(&self, to: Waypoint, drift_lifetime: f64) -> Pose {
        let drifting = (to.time - self.at.time).min(drift_lifetime);
        let driven = self.field_from_path.rotate(to.position - self.at.position);
        let angle = self.pose.angle + to.angle - self.at.angle + self.spin_drift * drifting;
        Pose::at(self.pose.position() + driven + self.drift * drifting, wrap_angle(angle))
    }
}

#[derive(Debug, Clone)]
struct Track {
    odometry: Option<Odometry>,
    fix: Fix,
    raw: Pose,
    was_seen: bool,
    /// Of the position and of the angle.
    uncertainty: [Uncertainty; 2],
    fresh: [Uncertainty; 2],
    speed_gain: SpeedGain,
}

impl Track {
    fn new(pose: Pose, profile: &Profile, time: f64) -> Self {
        let fresh = [
            Uncertainty::new(profile.camera.position_noise, POSITION_WANDER),
            Uncertainty::new(profile.camera.angle_noise, ANGLE_WANDER),
        ];
        let fix = Fix::new(pose, Waypoint { time, ..Waypoint::default() });
        Self {
            odometry: None,
            fix,
            raw: pose,
            was_seen: false,
            uncertainty: fresh,
            fresh,
            speed_gain: SpeedGain::default(),
        }
    }

    fn waypoint(&self, time: f64) -> Waypoint {
        let still = Waypoint { time, ..Waypoint::default() };
        self.odometry.as_ref().map_or(still, |odometry| odometry.at(time))
    }

    fn predict(&self, moment: f64) -> Pose {
        self.fix.carry_to(self.waypoint(moment), DRIFT_LIFETIME)
    }

    /// The pose at a moment between the last picture and a new one, which shows `seen` at `time`.
    /// Odometry gives the path's shape, and the two pictures its ends. The filter is left out, since
    /// it trails a robot that doesn't move as the profile says.
    fn interpolate(&self, moment: f64, seen: Pose, time: f64) -> Pose {
        let (at, last) = (self.waypoint(moment), self.fix.at);
        let forward = Fix::new(self.raw, last).carry_to(at, 0.0);
        let backward = Fix::new(seen, self.waypoint(time)).carry_to(at, 0.0);
        forward.blend(backward, ((moment - last.time) / (time - last.time)).max(0.0))
    }

    fn restart(&mut self, pose: Pose, at: Waypoint) {
        (self.fix, self.raw) = (Fix::new(pose, at), pose);
        (self.uncertainty, self.was_seen) = (self.fresh, true);
    }

    fn observe(&mut self, seen: Pose, time: f64) {
        let seconds = time - self.fix.at.time;
        if self.was_seen && seconds < 0.0 {
            return;
        }
        let at = self.waypoint(time);
        let expected = self.fix.carry_to(at, f64::INFINITY);
        let surprise = seen.position() - expected.position();
        if !self.was_seen || surprise.length_squared() > JUMP * JUMP {
            return self.restart(seen, at);
        }
        if self.odometry.is_some() {
            let commanded = self.fix.field_from_path.rotate(at.position - self.fix.at.position);
            self.speed_gain.measure(commanded, seen.position() - self.raw.position());
        }
        let turn = wrap_angle(seen.angle - expected.angle);
        let (to_position, to_drift) = self.uncertainty[0].measure(seconds);
        let (to_angle, to_spin) = self.uncertainty[1].measure(seconds);
        let position = expected.position() + surprise * to_position;
        self.fix = Fix {
            drift: self.fix.drift + surprise * to_drift,
            spin_drift: self.fix.spin_drift + turn * to_spin,
            ..Fix::new(Pose::at(position, wrap_angle(expected.angle + turn * to_angle)), at)
        };
        self.raw = seen;
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::{assert_near, field, obstacle, robot};

    use super::*;

    fn watching_an_obstacle_slide() -> Estimator {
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
        let state = state(&watching_an_obstacle_slide(), 1.07);
        assert_near(state.pose.x, 0.5 + 0.2 * (1.07 + 0.03), 1e-5);
        assert_near(state.velocity[0], 0.2, 1e-4);
        assert_near(state.raw.x, 0.7, 1e-12);
        assert_near(state.raw_age, 0.07, 1e-12);
    }

    #[test]
    fn a_past_pose_is_known_once_a_later_picture_has_come_and_never_if_that_is_long_overdue() {
        let setup = field(&[robot(0.5, 0.5, 0.0)]);
        let mut estimator = Estimator::new(&setup, &Profile::typical().unwrap(), 0.0);
        let mut poses = Vec::new();
        // It is turned by hand, so no command foretells it.
        for (now, angle) in [(0.1, 0.0), (0.15, 0.0), (0.2, 0.5)] {
            assert!(poses.is_empty());
            estimator.advance(&[Actuation::default()], now);
            let (pose, time) = (Pose::new(0.5, 0.5, angle), now - 0.05);
            estimator.observe(PoseMeasurement { body: 0, pose, time });
            estimator.take_smoothed(&mut poses);
            estimator.request_smoothed();
        }
        assert_eq!(poses.len(), 1);
        assert_near(poses[0].unwrap().angle, 0.3, 1e-9);
        for (now, count) in [(0.72, 1), (0.74, 2), (0.79, 3)] {
            estimator.advance(&[Actuation::default()], now);
            estimator.take_smoothed(&mut poses);
            assert_eq!(poses.len(), count);
        }
        assert_eq!(poses[1..], [None; 2]);
    }

    #[test]
    fn a_body_that_is_lost_from_view_comes_to_rest() {
        let estimator = watching_an_obstacle_slide();
        assert_eq!(state(&estimator, 2.0).pose, state(&estimator, 60.0).pose);
        assert_eq!(state(&estimator, 2.0).velocity, [0.0; 2]);
    }

    #[test]
    fn a_lifted_body_gets_no_speed_from_its_jump_and_older_pictures_are_ignored() {
        let mut estimator = watching_an_obstacle_slide();
        let pose = Pose::new(1.5, 0.2, 1.0);
        estimator.observe(PoseMeasurement { body: 0, pose, time: 1.03 });
        estimator.observe(PoseMeasurement { body: 0, pose: Pose::default(), time: 1.02 });
        let state = state(&estimator, 1.1);
        assert_eq!((state.pose, state.velocity), (pose, [0.0; 2]));
    }
}
