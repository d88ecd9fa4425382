//! A robot's battery, motors and wheels, with much that the simulator leaves out: static friction,
//! a battery that sags and runs down, a current that takes time to build, and tyres that slip.

use super::floor::STEP;
use super::traits::{RobotTraits, TYRE_LAG};

#[derive(Debug, Clone)]
pub struct Chassis {
    traits: RobotTraits,
    /// With no load, and with the present one.
    pub charge: f64,
    pub volts: f64,
    /// Each motor's pull, as the speed that it would take from the wheel.
    currents: [f64; 2],
    /// Of each tyre's tread, in metres a second.
    speeds: [f64; 2],
}

impl Chassis {
    pub fn new(traits: RobotTraits) -> Self {
        Self {
            traits,
            charge: traits.volts,
            volts: traits.volts,
            currents: [0.0; 2],
            speeds: [0.0; 2],
        }
    }

    pub fn recharge(&mut self) {
        self.charge = self.traits.volts;
    }

    /// Gives each motor these metres a second at full power, on the battery as it is.
    #[cfg(test)]
    pub fn set_top_speeds(&mut self, speeds: [f64; 2]) {
        for (motor, speed) in self.traits.motors.iter_mut().zip(speeds) {
            motor.gain = (speed + motor.friction) / self.charge;
        }
    }

    /// Takes the motors' powers and the robot's speed and spin, and returns the treads' speeds.
    pub fn step(&mut self, powers: [f64; 2], (speed, spin): (f64, f64)) -> [f64; 2] {
        let RobotTraits { wheels, motors, sag, drain, .. } = self.traits;
        let mut load = 0.0;
        for (side, motor) in motors.iter().enumerate() {
            let (current, tread) = (&mut self.currents[side], &mut self.speeds[side]);
            let pull = powers[side] * self.volts * motor.gain - *tread;
            *current += (pull - *current) * STEP / motor.electrical;
            load += (*current * powers[side]).max(0.0) / (motor.gain * self.traits.volts);
            let ground = speed + spin * wheels.wheelbase * (side as f64 - 0.5);
            let grip = ((*tread - ground) / (TYRE_LAG + STEP)).clamp(-wheels.grip(), wheels.grip());
            let force = *current - grip * motor.mechanical;
            if *tread != 0.0 || force.abs() > motor.static_friction {
                let free = *tread + force * STEP / motor.rotor;
                *tread = (free.abs() - motor.friction * STEP / motor.rotor).max(0.0).copysign(free);
            }
        }
        self.charge = (self.charge - drain * load * STEP).max(0.0);
        self.volts = (self.charge - sag * load).max(0.0);
        self.speeds
    }
}
