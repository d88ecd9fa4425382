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
    /// Each motor's current, expressed as the back-EMF speed in m/s that would cancel it. All
    /// forces here are in that unit, so that a force over a time constant is an acceleration.
    currents: [f64; 2],
    /// The speed of each tyre's tread, in m/s.
    tread_speeds: [f64; 2],
}

impl Chassis {
    pub fn new(parameters: RobotParameters) -> Self {
        Self {
            parameters,
            open_circuit_volts: parameters.volts,
            volts: parameters.volts,
            currents: [0.0; 2],
            tread_speeds: [0.0; 2],
        }
    }

    pub fn recharge(&mut self) {
        self.open_circuit_volts = self.parameters.volts;
    }

    /// Sets each motor's speed at full power with the battery as it is, in m/s.
    #[cfg(test)]
    pub fn set_top_speeds(&mut self, top_speeds: [f64; 2]) {
        for (motor, speed) in self.parameters.motors.iter_mut().zip(top_speeds) {
            motor.gain = (speed + motor.friction) / self.open_circuit_volts;
        }
    }

    /// Advances by one physics step. Takes the motors' powers and the body's speed and turn rate,
    /// and returns the treads' speeds.
    pub fn step(&mut self, powers: [f64; 2], (speed, turn_rate): (f64, f64)) -> [f64; 2] {
        let RobotParameters { wheels, motors, stall_sag, stall_drain, .. } = self.parameters;
        // The load on the battery, where 1 is one motor stalled at full power.
        let mut load = 0.0;
        for (side, motor) in motors.iter().enumerate() {
            let current = &mut self.currents[side];
            let tread_speed = &mut self.tread_speeds[side];
            let target_current = powers[side] * self.volts * motor.gain - *tread_speed;
            *current += (target_current - *current) * PHYSICS_STEP / motor.electrical_lag;
            load += (*current * powers[side]).max(0.0) / (motor.gain * self.parameters.volts);
            // Side 0 is the left wheel and side 1 the right, each half a wheelbase from the centre.
            let ground_speed = speed + turn_rate * wheels.wheelbase * (side as f64 - 0.5);
            let tyre_acceleration = ((*tread_speed - ground_speed) / (TYRE_LAG + PHYSICS_STEP))
                .clamp(-wheels.max_acceleration(), wheels.max_acceleration());
            let force = *current - tyre_acceleration * motor.mechanical_lag;
            if *tread_speed != 0.0 || force.abs() > motor.static_friction {
                let frictionless_speed = *tread_speed + force * PHYSICS_STEP / motor.rotor_lag;
                *tread_speed = (frictionless_speed.abs()
                    - motor.friction * PHYSICS_STEP / motor.rotor_lag)
                    .max(0.0)
                    .copysign(frictionless_speed);
            }
        }
        self.open_circuit_volts =
            (self.open_circuit_volts - stall_drain * load * PHYSICS_STEP).max(0.0);
        self.volts = (self.open_circuit_volts - stall_sag * load).max(0.0);
        self.tread_speeds
    }
}
