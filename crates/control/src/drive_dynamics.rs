//! The equations of motion of a two-wheeled robot. The simulator, the estimator, the trim and the fit
//! all step this one model, so that what is fitted is what is simulated.
//!
//! Pairs are ordered left, right. A wheel's speed is that of the floor under it, in metres a second.

#[cfg(test)]
mod tests;

use botfield_core::{Body, DifferentialDrive, GRAVITY, Vec2};

use super::{HandlingProfile, MotorEffort, MotorProfile};

/// A traction so high that the tyres never slip.
pub const NO_SLIP_TRACTION: f64 = 1e6;
/// The shortest time constant that is used, in seconds, so that nothing is divided by zero.
const MIN_LAG: f64 = 1e-9;
/// How often the two wheels are solved in turn, if each one's inertia acts on the other.
const COUPLED_SWEEPS: usize = 3;
/// The speed below which the caster's drag fades, in metres a second, so that it can't chatter.
const CASTER_CREEP_SPEED: f64 = 0.015;
/// The square of the caster's distance from the axle over half the wheelbase, for a usual layout.
const CASTER_LEVER_SQUARED: f64 = 1.3;

/// The parameters of one robot's drive.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DriveDynamics {
    /// The distance between the wheels, in metres.
    pub wheelbase: f64,
    /// The coefficient of friction between tyre and floor.
    pub traction: f64,
    /// The body's moment of inertia over its mass, in square metres.
    pub inertia_per_kilogram: f64,
    /// Each wheel's speed at full power, in metres a second.
    pub gains: [f64; 2],
    /// The two motors.
    pub motors: [MotorProfile; 2],
    /// How the body changes what they do.
    pub handling: HandlingProfile,
}

/// The state of a robot that touches nothing.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct DriveState {
    /// The wheels' speeds.
    pub speeds: [f64; 2],
    /// The powers that the drivers have ramped to.
    pub powers: [f64; 2],
}

impl DriveDynamics {
    /// Describes a robot with two equal motors.
    pub fn new(
        body: &Body,
        wheels: DifferentialDrive,
        motor: MotorProfile,
        handling: HandlingProfile,
    ) -> Self {
        Self {
            wheelbase: wheels.wheelbase,
            traction: wheels.traction,
            inertia_per_kilogram: body.shape.inertia_per_kilogram(),
            gains: [wheels.top_speed; 2],
            motors: [motor; 2],
            handling,
        }
    }

    /// Converts the wheels' distances or speeds into the body's forward and angular ones.
    #[inline]
    pub fn body_motion(&self, [left, right]: [f64; 2]) -> [f64; 2] {
        [(left + right) / 2.0, (right - left) / self.wheelbase]
    }

    /// Converts the body's forward speed and rate of turn into the wheels' speeds.
    #[inline]
    pub fn wheel_speeds(&self, [speed, spin]: [f64; 2]) -> [f64; 2] {
        let turn = spin * self.wheelbase / 2.0;
        [speed - turn, speed + turn]
    }

    /// Drives freely at `powers` for `seconds`. `supply` is the battery's voltage over that at which
    /// the gains hold.
    #[inline]
    pub fn advance(&self, state: &mut DriveState, powers: [f64; 2], supply: f64, seconds: f64) {
        let efforts = [0, 1].map(|side| {
            self.motors[side].effort(&mut state.powers[side], powers[side], supply, seconds)
        });
        let [speed, spin] = self.body_motion(state.speeds);
        let [wanted_speed, wanted_spin] =
            self.body_motion(self.speeds_with_grip(state.speeds, efforts, seconds));
        // The tyres must also hold the robot on its curve.
        let wanted = Vec2::new(wanted_speed - speed, speed * spin * seconds);
        let (change, spin_change) = self.limit_to_grip(wanted, wanted_spin - spin, seconds);
        state.speeds = self.wheel_speeds([speed + change.x, spin + spin_change]);
    }

    /// Returns how far the robot rolls with no power beyond what motors that brake would, in seconds
    /// of driving at its top speed.
    pub fn extra_rolling_time(&self) -> f64 {
        const STEP_SECONDS: f64 = 0.02;
        /// A robot with no friction would roll for ever.
        const STEPS: usize = 150;
        let top_speed = self.gains[0].min(self.gains[1]);
        let [coasting, braking] = [self.motors[0].coasting, 0.0].map(|coasting| {
            let motors = self.motors.map(|motor| MotorProfile { coasting, ..motor });
            let mut state = DriveState { speeds: [top_speed; 2], ..DriveState::default() };
            let speeds = (0..STEPS).map(|_| {
                Self { motors, ..*self }.advance(&mut state, [0.0; 2], 1.0, STEP_SECONDS);
                self.body_motion(state.speeds)[0]
            });
            speeds.sum::<f64>() * STEP_SECONDS / top_speed
        });
        (coasting - braking).max(0.0)
    }

    /// Returns the wheels' speeds after `seconds`, if the tyres don't slip.
    ///
    /// The step is implicit, so it is stable at any length, and dry friction holds a wheel still.
    #[inline]
    pub fn speeds_with_grip(
        &self,
        speeds: [f64; 2],
        efforts: [MotorEffort; 2],
        seconds: f64,
    ) -> [f64; 2] {
        let ratio = self.handling.turn_lag_ratio;
        let forces = self.forces(speeds, efforts);
        let lags = self.motors.map(|motor| motor.lag.max(MIN_LAG) / (2.0 * seconds));
        let inertias =
            [0, 1].map(|side| implicit_lag(lags[side] * (1.0 + ratio), efforts[side].damping));
        let compliances = [0, 1].map(|side| 1.0 / (inertias[side] + efforts[side].damping));
        let frictions = [0, 1].map(|side| self.gains[side] * self.motors[side].friction_force());
        let mut next = speeds;
        for _ in 0..if ratio == 1.0 { 1 } else { COUPLED_SWEEPS } {
            for (side, other) in [(0, 1), (1, 0)] {
                let coupling = lags[side] * (1.0 - ratio) * (next[other] - speeds[other]);
                let push = forces[side] + inertias[side] * speeds[side] - coupling;
                let beyond_friction = (push.abs() - frictions[side]).max(0.0);
                next[side] = (beyond_friction * compliances[side]).copysign(push);
            }
        }
        next
    }

    /// Returns the force on each wheel apart from its own damping and friction, as the speed in
    /// metres a second whose back EMF would cancel it.
    #[inline]
    fn forces(&self, [left, right]: [f64; 2], efforts: [MotorEffort; 2]) -> [f64; 2] {
        let HandlingProfile { turn_loss, sharp_turn_loss, centre_of_mass, caster_drag, .. } =
            self.handling;
        let drives = [0, 1].map(|side| self.gains[side] * efforts[side].drive);
        let turning_power = ((efforts[1].drive - efforts[0].drive) / 2.0).abs();
        let lost_share = turning_power * (turn_loss + sharp_turn_loss * turning_power);
        let mut forward = -(drives[0] + drives[1]) / 2.0 * lost_share.min(1.0);
        let mut turning = 0.0;
        if centre_of_mass != 0.0 {
            // These are the centrifugal and the Coriolis force of a mass that is off the axle.
            let [speed, spin] = self.body_motion([left, right]);
            let moment = centre_of_mass * spin * (self.motors[0].lag + self.motors[1].lag) / 2.0;
            forward += moment * spin;
            turning -= moment * speed * 2.0 / self.wheelbase;
        }
        if caster_drag != 0.0 {
            // This much friction opposes the caster's motion, in place of each wheel's.
            let drag = caster_drag * (self.gains[0] + self.gains[1]) / 2.0;
            let (speed, turn) = ((left + right) / 2.0, (right - left) / 2.0);
            let creep = CASTER_CREEP_SPEED * CASTER_CREEP_SPEED;
            let caster = (speed * speed + CASTER_LEVER_SQUARED * turn * turn + creep).sqrt();
            let [left, right] = [left, right].map(|wheel| wheel / (wheel * wheel + creep).sqrt());
            forward -= drag * (speed / caster - (left + right) / 2.0);
            turning -= drag * (CASTER_LEVER_SQUARED * turn / caster - (right - left) / 2.0);
        }
        [drives[0] + forward - turning, drives[1] + forward + turning]
    }

    /// Returns what the tyres transmit in `seconds` of a wanted change of velocity and of spin. The
    /// velocity's x is forward, and its y is to the left.
    #[inline]
    pub fn limit_to_grip(&self, change: Vec2, spin_change: f64, seconds: f64) -> (Vec2, f64) {
        let HandlingProfile { traction_bias, spin_traction, .. } = self.handling;
        // This is the change of spin when the wheels push opposite ways, each as if to add 1 m/s.
        let spin_per_push = spin_traction * self.wheelbase / (2.0 * self.inertia_per_kilogram);
        let opposed = spin_change / spin_per_push;
        let level_grip = self.traction * GRAVITY * seconds;
        let grip = level_grip - traction_bias * change.x.clamp(-level_grip, level_grip);
        // A tyre slips when its push, along and across together, leaves the friction circle.
        let [left, right] = [-opposed, opposed]
            .map(|opposed| Vec2::new(change.x + opposed, change.y).clamp_length_max(grip));
        ((left + right) / 2.0, (right.x - left.x) / 2.0 * spin_per_push)
    }
}

/// Returns the lag, in steps, with which an implicit step decays as a lag of `steps` does under this
/// damping. It is `damping / (exp(damping / steps) − 1)` as a series, which holds with no damping too.
#[inline]
fn implicit_lag(steps: f64, damping: f64) -> f64 {
    let decay = damping / steps;
    steps / (1.0 + decay * (1.0 / 2.0 + decay * (1.0 / 6.0 + decay / 24.0)))
}
