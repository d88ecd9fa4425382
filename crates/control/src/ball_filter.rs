//! The Kalman filter of one ball. It trusts the ball's roll, until a measurement shows a kick.

use botfield_core::{Body, Rolling, Touched, Vec2, Wall};

use super::ball_path::{BallMotion, BallPath, MovingBody};
use super::kalman::KalmanCovariance;

/// How fast the variance of a freely rolling ball's velocity grows, in m²/s³. It allows for a floor
/// that isn't level, and for a rolling resistance that was never measured.
const ROLLING_PROCESS_NOISE: f64 = 0.003;
/// The same while the ball is predicted to hit something, whose effect is known only roughly.
const CONTACT_PROCESS_NOISE: f64 = 0.1;
/// The same for a kick that wasn't predicted. The velocity then comes from the newest measurements.
const KICK_PROCESS_NOISE: f64 = 3.0;
/// An innovation of more standard deviations than this is a kick. Fewer follows a soft touch sooner,
/// but takes more noise for kicks.
const KICK_DEVIATIONS: f64 = 4.0;
/// A ball that is measured further than this from its prediction, in metres, was lifted or had been
/// lost, so the jump says nothing about its velocity.
const MAX_INNOVATION: f64 = 0.12;
/// A ball that has been hidden for this many seconds is taken to stay in front of what pushes it.
/// If it had slipped off, it would have come into view.
const CARRIED_AFTER: f64 = 0.2;
/// The most bodies that one prediction allows for. No more fit around a ball.
const MAX_NEIGHBOURS: usize = 8;

/// The estimate of one ball.
#[derive(Debug, Clone)]
pub(super) struct BallFilter {
    /// The ball's index in the setup.
    pub body: usize,
    radius: f64,
    rolling: Rolling,
    /// The time of `motion`, in seconds. It is later than the last measurement if the ball is
    /// hidden.
    pub time: f64,
    motion: BallMotion,
    /// The time of the last measurement or restart, if there has been one.
    measured_at: Option<f64>,
    covariance: KalmanCovariance,
    initial_covariance: KalmanCovariance,
    /// What the ball is found to have bounced off, since this was last cleared.
    pub touched: Option<Touched>,
}

impl BallFilter {
    /// Creates the filter of a ball at rest at its start, or returns `None` if `body` is no ball.
    /// `noise` is a measurement's standard deviation, in metres.
    pub fn new(index: usize, body: &Body, noise: f64, now: f64) -> Option<Self> {
        let covariance = KalmanCovariance::new(noise, ROLLING_PROCESS_NOISE);
        Some(Self {
            body: index,
            radius: body.bounding_radius(),
            rolling: body.rolling()?,
            time: now,
            motion: BallMotion { position: body.start.position(), ..BallMotion::default() },
            measured_at: None,
            covariance,
            initial_covariance: covariance,
            touched: None,
        })
    }

    /// Takes the ball to be at rest at `position`, and ignores older measurements.
    pub fn restart(&mut self, position: Vec2, time: f64) {
        self.motion = BallMotion { position, ..BallMotion::default() };
        self.time = time;
        self.measured_at = Some(time);
        self.covariance = self.initial_covariance;
    }

    /// Predicts the ball's motion at `time`. `bodies` move from the filter's time until then.
    pub fn predict(
        &self,
        time: f64,
        walls: &[Wall],
        bodies: impl Iterator<Item = MovingBody>,
    ) -> BallMotion {
        let seconds = time - self.time;
        let is_near = |body: &MovingBody| {
            let reach = self.radius
                + body.shape.bounding_radius()
                + self.motion.velocity.length() * seconds
                + body.from.position().distance(body.to.position());
            body.from.position().distance(self.motion.position) < reach
        };
        let mut near = bodies.filter(is_near);
        let bodies = &[(); MAX_NEIGHBOURS].map(|()| near.next());
        let Self { radius, rolling, .. } = *self;
        let is_carried = self.measured_at.is_some_and(|at| self.time - at > CARRIED_AFTER);
        BallPath { radius, rolling, walls, bodies, is_carried }.predict(self.motion, seconds)
    }

    /// Moves the estimate on to the motion that was `predicted` for `time`, with no measurement.
    pub fn coast(&mut self, predicted: BallMotion, time: f64) {
        // A ball that was never seen may not be on the field at all.
        if self.measured_at.is_some() {
            self.motion = predicted;
            self.touched = predicted.touched.or(self.touched);
        }
        self.time = self.time.max(time);
    }

    /// Corrects the motion that was `predicted` for `time` with a measurement of that time.
    pub fn observe(&mut self, predicted: BallMotion, measured: Vec2, time: f64) {
        let Some(seconds) = self.measured_at.map(|measured_at| time - measured_at) else {
            return self.restart(measured, time);
        };
        let innovation = measured - predicted.position;
        if seconds < 0.0 {
            return;
        } else if innovation.length() > MAX_INNOVATION {
            self.restart(measured, time);
            return;
        }
        let has_touched = predicted.touched.or(self.motion.touched).is_some();
        let expected = if has_touched { CONTACT_PROCESS_NOISE } else { ROLLING_PROCESS_NOISE };
        let variance = self.covariance.with_process_noise(expected).innovation_variance(seconds);
        let is_kicked = innovation.length_squared() > KICK_DEVIATIONS * KICK_DEVIATIONS * variance;
        self.covariance = self.covariance.with_process_noise(if is_kicked {
            KICK_PROCESS_NOISE
        } else {
            expected
        });
        let gain = self.covariance.update(seconds);
        let corrected = BallMotion {
            position: predicted.position + innovation * gain.value,
            velocity: predicted.velocity + innovation * gain.rate,
            touched: predicted.touched,
        };
        self.coast(corrected, time);
        self.time = time;
        self.measured_at = Some(time);
    }
}
