//! A differential-drive model with a delay, tyre slip, and a gain, dead band and lag for each
//! motor.
//!
//! It matches the simulator as long as the robot touches nothing. It is integrated in closed form,
//! so that its output is smooth in the delay.

use std::ops::Range;

use botfield_control::MotorProfile;
use botfield_core::{GRAVITY, Pose, direction};

use super::motion_log::{MotionLog, chord_to_arc_ratio};

/// A traction so high that the tyres never slip.
pub(super) const NO_SLIP_TRACTION: f64 = 1e6;
/// Tyres that push opposite ways have the grip of a spin. That grip is blended in as the wheels'
/// opposite speed errors grow to this many m/s, since a sudden switch would put steps into the
/// fit's cost, on which the solver gets stuck.
const SPIN_ONSET: f64 = 0.02;
/// The largest dead band that the solver may try, as a share of full power.
const MAX_DEAD_BAND: f64 = 0.9;
/// The lowest traction that the solver may try, which keeps divisions by the grip finite.
const MIN_TRACTION: f64 = 1e-3;

/// The parameters of one robot. Pairs are ordered left, right.
#[derive(Debug, Clone, Copy)]
pub(super) struct DriveModel {
    /// The seconds from a command to the pose that shows it.
    pub delay: f64,
    /// The distance between the wheels, in metres.
    pub wheelbase: f64,
    /// The friction coefficient between the tyres and the floor.
    pub traction: f64,
    /// Each wheel's speed at full power, in m/s.
    pub gains: [f64; 2],
    pub motors: [MotorProfile; 2],
}

/// The metres that a wheel has rolled, and its speed in m/s.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct WheelState {
    pub distance: f64,
    pub speed: f64,
}

impl DriveModel {
    // The indices into the parameter vector that the solver works on.
    pub const DELAY: usize = 0;
    pub const WHEELBASE: usize = 1;
    pub const TRACTION: usize = 2;
    pub const GAINS: [usize; 2] = [3, 6];
    pub const DEAD_BANDS: [usize; 2] = [4, 7];
    pub const LAGS: [usize; 2] = [5, 8];

    pub fn from_parameters(values: &[f64]) -> Self {
        let motor = |side: usize| MotorProfile {
            lag: values[Self::LAGS[side]],
            dead_band: values[Self::DEAD_BANDS[side]].min(MAX_DEAD_BAND),
        };
        Self {
            delay: values[Self::DELAY],
            wheelbase: values[Self::WHEELBASE],
            traction: values[Self::TRACTION].max(MIN_TRACTION),
            gains: Self::GAINS.map(|index| values[index]),
            motors: [0, 1].map(motor),
        }
    }

    /// Returns the parameter vector for two equal motors with no dead band and no slip.
    pub fn symmetric_parameters(delay: f64, wheelbase: f64, gain: f64, lag: f64) -> Vec<f64> {
        vec![delay, wheelbase, NO_SLIP_TRACTION, gain, 0.0, lag, gain, 0.0, lag]
    }

    /// Returns the same geometry and gains with no delay, lag or dead band.
    pub fn ideal(self) -> Self {
        Self { delay: 0.0, motors: Default::default(), ..self }
    }

    /// Returns each wheel's steady-state speed at these powers, in m/s.
    pub fn steady_speeds(&self, powers: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|side| self.gains[side] * self.motors[side].response(powers[side]))
    }

    /// Converts the wheels' distances or speeds into the body's forward and angular ones.
    pub fn body_motion(&self, [left, right]: [f64; 2]) -> [f64; 2] {
        [(left + right) / 2.0, (right - left) / self.wheelbase]
    }

    /// Simulates the log's commands, and returns both wheels' states at each sample.
    pub fn wheels(&self, log: &MotionLog) -> Vec<[WheelState; 2]> {
        let mut commands =
            log.commands.iter().map(|(time, powers)| (time + self.delay, *powers)).peekable();
        let mut now = None;
        let mut wheels = [WheelState::default(); 2];
        let mut target = [0.0; 2];
        // In a spin, the tyres work against the moment of inertia of the robot, taken as a uniform
        // disc, and not against its mass. This factor scales a wheel's highest acceleration then.
        let spin_grip_factor =
            log.radius.map_or(1.0, |radius| (self.wheelbase / radius).powi(2) / 2.0);
        let mut run_until = |time: f64, target: [f64; 2]| {
            let seconds = (time - now.replace(time).unwrap_or(time)).max(0.0);
            let [left, right] = [0, 1].map(|side| target[side] - wheels[side].speed);
            // This is the smaller speed error if the two have opposite signs, or else at most 0.
            let opposed = left.min(-right).max(right.min(-left));
            let spinning = (opposed / SPIN_ONSET).clamp(0.0, 1.0);
            let grip = self.traction * GRAVITY * (1.0 + (spin_grip_factor - 1.0) * spinning);
            [0, 1].map(|side| {
                wheels[side].integrate(target[side], self.motors[side].lag, grip, seconds);
                wheels[side]
            })
        };
        let at_samples = log.samples.iter().map(|sample| {
            while let Some((time, powers)) = commands.next_if(|(time, _)| *time < sample.time) {
                run_until(time, target);
                target = self.steady_speeds(powers);
            }
            run_until(sample.time, target)
        });
        at_samples.collect()
    }

    /// Predicts, for each sample, the metres driven forward and the radians turned so far.
    /// [`MotionLog::odometry`] gives the measured ones.
    pub fn odometry(&self, log: &MotionLog) -> Vec<[f64; 2]> {
        self.wheels(log)
            .iter()
            .map(|wheels| self.body_motion(wheels.map(|wheel| wheel.distance)))
            .collect()
    }

    /// Returns the `measured` odometry less the predicted one.
    pub fn residuals(&self, log: &MotionLog, measured: &[[f64; 2]]) -> Vec<[f64; 2]> {
        measured.iter().zip(self.odometry(log)).map(|(a, b)| [a[0] - b[0], a[1] - b[1]]).collect()
    }
}

impl WheelState {
    /// Advances by `seconds` toward the speed `target`. The acceleration is limited to `grip` while
    /// the tyre slips, and then the speed follows a first-order lag.
    fn integrate(&mut self, target: f64, lag: f64, grip: f64, seconds: f64) {
        let speed_error = target - self.speed;
        let slipping_time = ((speed_error.abs() - grip * lag) / grip).clamp(0.0, seconds);
        let gained_slipping = (grip * slipping_time).copysign(speed_error);
        let gripping_time = seconds - slipping_time;
        let speed_error = speed_error - gained_slipping;
        let gained_gripping =
            if gripping_time > 0.0 { -speed_error * (-gripping_time / lag).exp_m1() } else { 0.0 };
        self.distance += (self.speed + gained_slipping / 2.0) * slipping_time
            + target * gripping_time
            - gained_gripping * lag;
        self.speed += gained_slipping + gained_gripping;
    }
}

/// Dead-reckons the poses that `odometry` gives, from the measured pose at the start of `samples`.
pub(super) fn integrate_path(
    log: &MotionLog,
    odometry: &[[f64; 2]],
    samples: Range<usize>,
) -> Vec<Pose> {
    let start = log.samples[samples.start].pose;
    let steps = odometry[samples].windows(2).scan(start, |pose, pair| {
        let [along, turn] = [0, 1].map(|index| pair[1][index] - pair[0][index]);
        let chord = direction(pose.angle + turn / 2.0) * along * chord_to_arc_ratio(turn);
        *pose = Pose::at(pose.position() + chord, pose.angle + turn);
        Some(*pose)
    });
    [start].into_iter().chain(steps).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dynamics::motion_log::{PoseSample, Proximity};

    #[test]
    fn a_slipping_robots_path_has_no_step_where_its_other_wheel_changes_sign() {
        let (delay, wheelbase, gain, lag) = (0.0, 0.14, 0.5, 0.03);
        let mut model = DriveModel::from_parameters(&DriveModel::symmetric_parameters(
            delay, wheelbase, gain, lag,
        ));
        model.traction = 0.3;
        let left_distance = |right: f64| {
            let sample =
                PoseSample { time: 0.5, pose: Pose::default(), proximity: Proximity::Nothing };
            let commands = vec![(0.0, [1.0, right])];
            let samples = vec![sample];
            let log = MotionLog { radius: Some(0.12), commands, samples, ..MotionLog::default() };
            let [left_wheel, _] = model.wheels(&log)[0];
            left_wheel.distance
        };
        assert!((left_distance(1e-6) - left_distance(-1e-6)).abs() < 1e-5);
        assert!(left_distance(1.0) - left_distance(-1.0) > 0.01, "a spin has a grip of its own");
    }
}
