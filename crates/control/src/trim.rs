//! Trim: feedforward compensation that makes a measured robot drive like the nominal one, whatever
//! its motors and its battery. The arena's [`Profile`] describes the nominal robot.

use botfield_core::DifferentialDrive;

use super::{Estimate, MeasuredRobot, MotorProfile, Profile};

/// The fraction of full speed over which the dead band's compensation ramps in, so that noise
/// around a stop doesn't make a motor buzz.
const DEAD_BAND_RAMP: f64 = 0.004;
/// The least that a change of speed is scaled by, to hold back a quick motor.
const MIN_LAG_RATIO: f64 = 0.3;
/// The most that a change of speed is scaled by, to hurry a slow motor.
const MAX_LAG_RATIO: f64 = 2.0;
/// A voltage that differs by more than this factor from the one at calibration is taken for a
/// broken sensor, and ignored.
const MAX_VOLTAGE_RATIO: f64 = 1.4;
/// The shortest time constant that is used, in seconds, so that nothing is divided by zero.
const MIN_LAG: f64 = 1e-3;
/// A wheel that reaches this fraction of the nominal top speed is fast enough.
const MIN_TOP_SPEED_FRACTION: f64 = 0.97;

/// Converts commands for the nominal robot into motor powers for one real robot.
#[derive(Debug, Clone)]
pub struct Trim {
    /// The nominal robot's wheels.
    wheels: DifferentialDrive,
    /// The nominal robot's motors.
    motor: MotorProfile,
    /// The real robot's distance between the wheels, in metres.
    measured_wheelbase: f64,
    /// The battery's voltage when the real robot was measured.
    measured_volts: Option<f64>,
    motor_trims: [MotorTrim; 2],
}

/// The compensation for one real motor.
#[derive(Debug, Clone, Copy)]
struct MotorTrim {
    /// The wheel's speed at full power, in metres a second.
    gain: f64,
    dead_band: f64,
    /// The motor's measured lag divided by `target_lag`.
    lag_ratio: f64,
    /// The time constant that the motor should appear to have, in seconds.
    target_lag: f64,
    /// The speed that the wheel should have reached by now, in metres a second.
    speed: f64,
}

impl Trim {
    /// Creates the trim that makes `robot` drive like `wheels` with the profile's motors. Returns
    /// `None` unless the gains of both its motors were measured.
    pub fn new(
        robot: &MeasuredRobot,
        wheels: DifferentialDrive,
        profile: &Profile,
    ) -> Option<Self> {
        let value_or =
            |estimate: Option<Estimate>, other: f64| estimate.map_or(other, |known| known.value);
        // A robot with a quicker link gets slower motors, so that delay plus lag is the same for
        // every robot.
        let delay_advantage = profile.command.delay - value_or(robot.delay, profile.command.delay);
        let [left, right] = robot.motors().map(|motor| {
            let lag = value_or(motor.lag, profile.motor.lag).max(MIN_LAG);
            let lag_ratio = lag / (profile.motor.lag + delay_advantage).max(MIN_LAG);
            let lag_ratio = lag_ratio.clamp(MIN_LAG_RATIO, MAX_LAG_RATIO);
            Some(MotorTrim {
                gain: motor.gain?.value,
                dead_band: value_or(motor.dead_band, 0.0),
                lag_ratio,
                target_lag: lag / lag_ratio,
                speed: 0.0,
            })
        });
        Some(Self {
            wheels,
            motor: profile.motor,
            measured_wheelbase: value_or(robot.wheelbase, wheels.wheelbase),
            measured_volts: robot.volts,
            motor_trims: [left?, right?],
        })
    }

    /// Returns whether both wheels can nearly reach the nominal top speed, at the voltage at which
    /// they were measured.
    pub fn reaches_top_speed(&self) -> bool {
        self.motor_trims
            .iter()
            .all(|motor| motor.gain > MIN_TOP_SPEED_FRACTION * self.wheels.top_speed)
    }

    /// Returns the motor powers that carry out `controls` for the next `seconds`, on a battery at
    /// `volts`. A control of zero always gives a power of zero.
    pub fn powers(&mut self, controls: [f64; 2], volts: Option<f64>, seconds: f64) -> [f64; 2] {
        let (speed, spin) = self.wheels.motion(controls.map(|c| self.motor.response(c)));
        let turn_speed = spin * self.measured_wheelbase / 2.0;
        let voltage_ratio = self.measured_volts.zip(volts).map(|(then, now)| then / now);
        let voltage_ratio = voltage_ratio.filter(|voltage_ratio| {
            (1.0 / MAX_VOLTAGE_RATIO..MAX_VOLTAGE_RATIO).contains(voltage_ratio)
        });
        let target = [speed - turn_speed, speed + turn_speed];
        [0, 1].map(|side| {
            let motor = &mut self.motor_trims[side];
            let before = motor.speed;
            let error = target[side] - motor.speed;
            motor.speed += error * (1.0 - (-seconds / motor.target_lag).exp());
            if controls[side] == 0.0 {
                return 0.0;
            }
            let mean_speed = (before + motor.speed) / 2.0;
            // Scaling the speed error by the ratio of the lags makes the motor show the target lag.
            let fraction =
                (mean_speed + (target[side] - mean_speed) * motor.lag_ratio) / motor.gain;
            let power = motor.dead_band * (fraction / DEAD_BAND_RAMP).clamp(-1.0, 1.0)
                + (1.0 - motor.dead_band) * fraction;
            (power * voltage_ratio.unwrap_or(1.0)).clamp(-1.0, 1.0)
        })
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::{TICK, WHEELS, assert_near};

    use super::*;
    use crate::MeasuredMotor;

    /// Returns the trim of a robot with unequal motors, which was measured at 8 V.
    fn trim(left_lag: f64) -> Trim {
        let exact = |value| Some(Estimate::new(value, 0.0));
        let motor = |gain, dead_band, lag| MeasuredMotor {
            gain: exact(gain),
            dead_band: exact(dead_band),
            lag: exact(lag),
        };
        let robot = MeasuredRobot {
            volts: Some(8.0),
            wheelbase: exact(0.143),
            left: motor(0.625, 0.1, left_lag),
            right: motor(1.0, 0.2, 0.08),
            ..MeasuredRobot::default()
        };
        Trim::new(&robot, WHEELS, &Profile::typical().unwrap()).unwrap()
    }

    #[test]
    fn each_motor_gets_the_power_for_the_common_speed_and_more_from_a_sagging_battery() {
        let powers = |controls, volts| trim(0.08).powers(controls, volts, TICK);
        // Beyond the typical dead band of 0.1, a control of 0.55 is half the top speed. Each case
        // has the controls, the battery's voltage and the expected powers. 0.3 V is a broken
        // sensor.
        let cases = [
            ([0.55, 0.55], Some(8.0), [0.46, 0.4]),
            ([0.55, 0.55], Some(6.4), [0.575, 0.5]),
            ([0.55, 0.55], Some(0.3), [0.46, 0.4]),
            ([-0.55, 0.55], None, [-0.496, 0.42]),
        ];
        for (controls, volts, [left, right]) in cases {
            assert_near(powers(controls, volts)[0], left, 1e-9);
            assert_near(powers(controls, volts)[1], right, 1e-9);
        }
    }

    #[test]
    fn a_quick_motor_is_held_back_at_first_and_a_stop_is_never_trimmed() {
        let mut trim = trim(0.04);
        let powers: Vec<f64> = (0..50).map(|_| trim.powers([0.55; 2], None, TICK)[0]).collect();
        assert_near(powers[0], 0.3, 0.005);
        assert_near(powers[49], 0.46, 1e-4);
        assert_eq!(trim.powers([0.0; 2], Some(7.0), TICK), [0.0; 2]);
    }
}
