//! Trim: compensation that makes a measured robot drive like the nominal one, whatever its motors
//! and its battery. The arena's [`Profile`] describes the nominal robot.
//!
//! It is model following. Each tick steps the nominal robot's equations of motion, and searches for
//! the powers with which the real robot's equations reach the same speeds. A little feedback from the
//! measured poses corrects what no model can foresee.

#[cfg(test)]
mod tests;

use botfield_core::{Body, MotorResponse};

use super::trajectory_tracker::TrajectoryTracker;
use super::{DriveDynamics, DriveState, MeasuredRobot, MotionFeedback, NO_SLIP_TRACTION, Profile};

/// The fraction of full speed over which the power fades in, so that noise around a stop doesn't
/// make a motor buzz.
const DEAD_BAND_RAMP: f64 = 0.004;
/// The nominal lag is at least this share of the real one. Hurrying a motor more would saturate it.
const MIN_LAG_RATIO: f64 = 0.5;
/// A voltage that differs by more than this factor from the one at calibration is taken for a
/// broken sensor, and ignored.
const MAX_VOLTAGE_RATIO: f64 = 1.4;
/// A wheel that reaches this fraction of the nominal top speed is fast enough.
const MIN_TOP_SPEED_FRACTION: f64 = 0.97;
/// A driver that lacks this much more of its braking than the nominal one, between its pulses or at
/// a stop, is said to coast.
const MIN_COASTING: f64 = 0.5;
/// A coasting wheel is braked until it is slower than this fraction of the top speed.
const MIN_BRAKED_SPEED: f64 = 0.02;
/// The share of its measured speed error that a coasting robot corrects in a second. More holds the
/// speed better under load, but would oscillate with the camera's delay.
const FEEDBACK_RATE: f64 = 3.0;
/// That feedback changes a free wheel's speed by at most this share of the faster wheel's, even if the
/// poses are wrong.
const MAX_FEEDBACK_SPEED: f64 = 0.2;
/// The feedback's rate times the delay from a command to its pose stays under this.
const MAX_FEEDBACK_PHASE: f64 = 0.35;
/// The most that tracking the commanded path changes a wheel's speed, as a share of the faster
/// wheel's. Wrong poses thus can't make a slow robot fast.
const MAX_CORRECTION: f64 = 0.08;
/// The bisections in the search for one power, which leave an error of 0.00003.
const BISECTIONS: usize = 16;
/// How often the two wheels' powers are searched in turn, since each also moves the other wheel.
const SWEEPS: usize = 3;

/// Converts commands for the nominal robot into motor powers for one real robot.
#[derive(Debug, Clone)]
pub struct Trim {
    nominal: DriveDynamics,
    nominal_state: DriveState,
    real: DriveDynamics,
    real_state: DriveState,
    /// The battery's voltage when the real robot was measured.
    measured_volts: Option<f64>,
    /// The share of the measured speed error that is corrected in a second.
    feedback_rate: f64,
    tracker: TrajectoryTracker,
}

/// What is known of a robot in one tick, apart from its command.
#[derive(Debug, Clone, Copy, Default)]
pub struct TrimInputs {
    /// The battery's voltage.
    pub volts: Option<f64>,
    /// What the poses say about its motion, if they are fresh.
    pub feedback: Option<MotionFeedback>,
    /// Whether it touches a wall or a body.
    pub is_touching: bool,
    /// Whether a control of zero may brake a coasting wheel with reverse power. Without this, it
    /// always gives a power of zero.
    pub may_brake: bool,
}

impl Trim {
    /// Creates the trim that makes `robot` drive like `body` with the profile's motors. Returns
    /// `None` unless the body has two wheels, and the gains of both motors were measured.
    pub fn new(robot: &MeasuredRobot, body: &Body, profile: &Profile) -> Option<Self> {
        let mut nominal = profile.dynamics_of(body)?;
        // The nominal robot's tyres already limit the acceleration that is asked for.
        let real = DriveDynamics { traction: NO_SLIP_TRACTION, ..robot.dynamics(&nominal)? };
        // A robot with a quicker link gets slower motors, so that delay plus lag is the same for
        // every robot.
        let delay_advantage = robot.delay.map_or(0.0, |own| profile.command.delay - own.value);
        for (nominal, real) in nominal.motors.iter_mut().zip(real.motors) {
            nominal.lag = (nominal.lag + delay_advantage).max(MIN_LAG_RATIO * real.lag);
        }
        // A motor that coasts between pulses doesn't hold its speed by its own back EMF.
        let needs_feedback = real.motors[0].curve - profile.motor.curve > MIN_COASTING;
        let feedback_rate = FEEDBACK_RATE.min(MAX_FEEDBACK_PHASE / profile.delay());
        Some(Self {
            nominal,
            nominal_state: DriveState::default(),
            real,
            real_state: DriveState::default(),
            measured_volts: robot.volts,
            tracker: TrajectoryTracker::new(profile.delay() + profile.motor.lag),
            feedback_rate: if needs_feedback { feedback_rate } else { 0.0 },
        })
    }

    /// Returns whether both wheels can nearly reach the nominal top speed, at the voltage at which
    /// they were measured.
    pub fn reaches_top_speed(&self) -> bool {
        self.real.gains.iter().all(|gain| *gain > MIN_TOP_SPEED_FRACTION * self.nominal.gains[0])
    }

    /// Returns the motor powers that carry out `controls` for the next `seconds`.
    pub fn powers(&mut self, controls: [f64; 2], inputs: TrimInputs, seconds: f64) -> [f64; 2] {
        let supply = inputs.volts.zip(self.measured_volts).map(|(now, then)| now / then);
        let supply = supply
            .filter(|supply| (1.0 / MAX_VOLTAGE_RATIO..MAX_VOLTAGE_RATIO).contains(supply))
            .unwrap_or(1.0);
        let nominal_supply = 1.0;
        self.nominal.advance(&mut self.nominal_state, controls, nominal_supply, seconds);
        let target = self.target_speeds(inputs, seconds);
        let responses = [0, 1].map(|side| self.nominal.motors[side].response(controls[side]));
        let drift = self.bounded_drift(inputs, target);
        for side in (0..2).filter(|side| responses[*side] != 0.0) {
            self.real_state.speeds[side] += drift[side] * self.feedback_rate * seconds;
        }
        let ranges = [0, 1].map(|side| self.power_range(side, responses[side], inputs, seconds));
        let mut powers = [0.0; 2];
        for side in (0..2).cycle().take(2 * SWEEPS) {
            let [mut low, mut high] = ranges[side];
            for _ in 0..BISECTIONS {
                powers[side] = (low + high) / 2.0;
                let mut reached = self.real_state;
                self.real.advance(&mut reached, powers, supply, seconds);
                *(if reached.speeds[side] < target[side] { &mut low } else { &mut high }) =
                    powers[side];
            }
        }
        for side in 0..2 {
            let is_braking = powers[side] * self.real_state.speeds[side] < 0.0;
            if !is_braking {
                powers[side] *= (responses[side].abs() / DEAD_BAND_RAMP).min(1.0);
            }
        }
        self.real.advance(&mut self.real_state, powers, supply, seconds);
        powers
    }

    /// Returns the part of each wheel's measured speed error that the feedback may correct, if it
    /// should reach `target`.
    fn bounded_drift(&self, inputs: TrimInputs, target: [f64; 2]) -> [f64; 2] {
        let drift = self.real.wheel_speeds(inputs.feedback.unwrap_or_default().drift);
        let speed = target[0].abs().max(target[1].abs());
        [0, 1].map(|side| {
            let motor = self.real.motors[side];
            let power = MotorResponse::from(motor).command_for(speed / self.real.gains[side]);
            // A wheel keeps an extra push for its lag over its damping, which is long at low power.
            let damping = 1.0 - motor.curve * (1.0 - power);
            let share = MAX_FEEDBACK_SPEED * damping / (self.feedback_rate * motor.lag);
            // Against a load it needs more, as a motor that brakes would give.
            let limit = speed * if inputs.is_touching { 1.0 } else { share.min(1.0) };
            drift[side].clamp(-limit, limit)
        })
    }

    /// Returns the speeds that the real wheels should have after this step.
    fn target_speeds(&mut self, inputs: TrimInputs, seconds: f64) -> [f64; 2] {
        let motion = self.nominal.body_motion(self.nominal_state.speeds);
        let speeds = self.real.wheel_speeds(motion);
        let feedback = inputs.feedback.filter(|_| !inputs.is_touching);
        let correction =
            self.real.wheel_speeds(self.tracker.correction(feedback, motion[0], seconds));
        let limit = MAX_CORRECTION * speeds[0].abs().max(speeds[1].abs());
        [0, 1].map(|side| speeds[side] + correction[side].clamp(-limit, limit))
    }

    /// Returns the lowest and the highest power that one motor may get, if the nominal one's steady
    /// speed is `response`.
    fn power_range(
        &self,
        side: usize,
        response: f64,
        inputs: TrimInputs,
        seconds: f64,
    ) -> [f64; 2] {
        let motor = self.real.motors[side];
        // A power beyond what the ramp reaches adds nothing, and would be harmful if it were held.
        let [low, high] = [-1.0, 1.0].map(|sign: f64| {
            let from = (self.real_state.powers[side] * sign).max(0.0);
            sign * (from + seconds / motor.ramp).min(1.0)
        });
        if response != 0.0 {
            return [low, high];
        }
        let speed = self.real_state.speeds[side];
        // A robot that touches something may not be moving at all, whatever its model says.
        let brakes = inputs.may_brake
            && !inputs.is_touching
            && self.nominal_state.speeds[side].abs() > DEAD_BAND_RAMP * self.nominal.gains[side]
            && motor.coasting - self.nominal.motors[side].coasting > MIN_COASTING
            && speed.abs() > MIN_BRAKED_SPEED * self.real.gains[side];
        match (brakes, speed > 0.0) {
            (false, _) => [0.0; 2],
            (true, true) => [low, 0.0],
            (true, false) => [0.0, high],
        }
    }
}
