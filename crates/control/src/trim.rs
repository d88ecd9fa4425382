//! Makes a measured robot behave as the profile's common one, whatever its motors and its battery.

use botfield_core::DifferentialDrive;

use super::{Estimate, MeasuredRobot, MotorProfile, Profile};

/// The share of the top speed over which the dead band's worth is added, so that noise around a
/// stop doesn't make a motor buzz.
const EASING: f64 = 0.004;
/// The least and the most that a change of speed is scaled by, to even out lags.
const HASTE: (f64, f64) = (0.3, 2.0);
/// A battery that reads further than this factor from when it was measured has a broken sensor.
const VOLTS_FACTOR: f64 = 1.4;

#[derive(Debug, Clone)]
pub struct Trim {
    wheels: DifferentialDrive,
    motor: MotorProfile,
    own_wheelbase: f64,
    own_volts: Option<f64>,
    own_motors: [OwnMotor; 2],
}

#[derive(Debug, Clone, Copy)]
struct OwnMotor {
    gain: f64,
    dead_band: f64,
    /// Its own lag, over the one that it should seem to have.
    haste: f64,
    wanted_lag: f64,
    /// Metres a second that its wheel should have by now.
    speed: f64,
}

impl Trim {
    /// None unless both of the robot's gains are known.
    pub fn new(
        robot: &MeasuredRobot,
        wheels: DifferentialDrive,
        profile: &Profile,
    ) -> Option<Self> {
        let or =
            |estimate: Option<Estimate>, other: f64| estimate.map_or(other, |known| known.value);
        // A quicker link is made up for by slower motors, so that the sum is the same for all.
        let head_start = profile.command.delay - or(robot.delay, profile.command.delay);
        let [left, right] = robot.motors().map(|motor| {
            let lag = or(motor.lag, profile.motor.lag).max(1e-3);
            let haste = lag / (profile.motor.lag + head_start).max(1e-3);
            let haste = haste.clamp(HASTE.0, HASTE.1);
            Some(OwnMotor {
                gain: motor.gain?.value,
                dead_band: or(motor.dead_band, 0.0),
                haste,
                wanted_lag: lag / haste,
                speed: 0.0,
            })
        });
        Some(Self {
            wheels,
            motor: profile.motor,
            own_wheelbase: or(robot.wheelbase, wheels.wheelbase),
            own_volts: robot.volts,
            own_motors: [left?, right?],
        })
    }

    /// Whether full power gives about the common speed, on the battery that it was measured with.
    pub fn keeps_up(&self) -> bool {
        self.own_motors.iter().all(|motor| motor.gain > 0.97 * self.wheels.top_speed)
    }

    /// The powers that carry out `controls` for the next `seconds`. A stop stays a stop.
    pub fn powers(&mut self, controls: [f64; 2], volts: Option<f64>, seconds: f64) -> [f64; 2] {
        let (speed, spin) = self.wheels.motion(controls.map(|c| self.motor.response(c)));
        let sideways = spin * self.own_wheelbase / 2.0;
        let boost = self.own_volts.zip(volts).map(|(then, now)| then / now);
        let boost = boost.filter(|boost| (1.0 / VOLTS_FACTOR..VOLTS_FACTOR).contains(boost));
        let wanted = [speed - sideways, speed + sideways];
        [0, 1].map(|side| {
            let motor = &mut self.own_motors[side];
            let (before, lack) = (motor.speed, wanted[side] - motor.speed);
            motor.speed += lack * (1.0 - (-seconds / motor.wanted_lag).exp());
            if controls[side] == 0.0 {
                return 0.0;
            }
            let meanwhile = (before + motor.speed) / 2.0;
            let share = (meanwhile + (wanted[side] - meanwhile) * motor.haste) / motor.gain;
            let power = motor.dead_band * (share / EASING).clamp(-1.0, 1.0)
                + (1.0 - motor.dead_band) * share;
            (power * boost.unwrap_or(1.0)).clamp(-1.0, 1.0)
        })
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::{TICK, WHEELS, assert_near};

    use super::*;
    use crate::MeasuredMotor;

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
        // Beyond the typical dead band, 0.55 is half the top speed.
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
