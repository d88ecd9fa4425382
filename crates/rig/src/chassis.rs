//! A virtual robot's battery, motors and wheels. It models much that the simulator leaves out:
//! static friction, battery sag and drain, the rise time of the current, and tyre slip.

use crate::parameters::{PHYSICS_STEP, RobotParameters, TYRE_LAG};

/// The electrical and mechanical state of one robot.
#[derive(Debug, Clone)]
pub struct Chassis {
    parameters: RobotParameters,
    /// The battery's voltage with no load.
    pub open_circuit_volts: f64,
    /// The battery's voltage under the present load.
    pub volts: f64,
    /// Each motor's current, expressed as the wheel speed in m/s that its torque would cost.
    currents: [f64; 2],
    /// The speed of each tyre's tread, in m/s.
    speeds: [f64; 2],
}

impl Chassis {
    pub fn new(parameters: RobotParameters) -> Self {
        Self {
            parameters,
            open_circuit_volts: parameters.volts,
            volts: parameters.volts,
            currents: [0.0; 2],
            speeds: [0.0; 2],
        }
    }

    pub fn recharge(&mut self) {
        self.open_circuit_volts = self.parameters.volts;
    }

    /// Sets each motor's speed at full power with the battery as it is, in m/s.
    #[cfg(test)]
    pub fn set_top_speeds(&mut self, speeds: [f64; 2]) {
        for (motor, speed) in self.parameters.motors.iter_mut().zip(speeds) {
            motor.gain = (speed + motor.friction) / self.open_circuit_volts;
        }
    }

    /// Advances by one physics step. Takes the motors' powers and the body's speed and turn rate,
    /// and returns the treads' speeds.
    pub fn step(&mut self, powers: [f64; 2], (speed, spin): (f64, f64)) -> [f64; 2] {
        let RobotParameters { wheels, motors, sag, drain, .. } = self.parameters;
        let mut load = 0.0;
        for (side, motor) in motors.iter().enumerate() {
            let current = &mut self.currents[side];
            let tread = &mut self.speeds[side];
            let target_current = powers[side] * self.volts * motor.gain - *tread;
            *current += (target_current - *current) * PHYSICS_STEP / motor.electrical;
            load += (*current * powers[side]).max(0.0) / (motor.gain * self.parameters.volts);
            let ground_speed = speed + spin * wheels.wheelbase * (side as f64 - 0.5);
            let grip = ((*tread - ground_speed) / (TYRE_LAG + PHYSICS_STEP))
                .clamp(-wheels.max_acceleration(), wheels.max_acceleration());
            let force = *current - grip * motor.mechanical;
            if *tread != 0.0 || force.abs() > motor.static_friction {
                let free = *tread + force * PHYSICS_STEP / motor.rotor;
                *tread = (free.abs() - motor.friction * PHYSICS_STEP / motor.rotor)
                    .max(0.0)
                    .copysign(free);
            }
        }
        self.open_circuit_volts = (self.open_circuit_volts - drain * load * PHYSICS_STEP).max(0.0);
        self.volts = (self.open_circuit_volts - sag * load).max(0.0);
        self.speeds
    }
}
