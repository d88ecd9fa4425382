//! A [`RobotDriver`] for the fake robots. A real one writes to a socket or a serial port instead.

use botfield::{Actuation, DriverStatus, MotorInput, RobotDriver, RobotSpec};

use crate::fake_world::{COMMAND_TIMEOUT, FakeWorld};

/// The link to one fake robot.
pub struct FakeDriver {
    /// The robot's name, which must match the one that the arena is given for it.
    pub name: String,
    /// The fake world that the robot is in.
    pub world: FakeWorld,
    /// The robot's index in that world.
    pub robot: usize,
}

impl RobotDriver for FakeDriver {
    fn name(&self) -> &str {
        &self.name
    }

    fn spec(&self) -> RobotSpec {
        RobotSpec::new(MotorInput::Speed, COMMAND_TIMEOUT)
    }

    fn send(&mut self, command: Actuation, now: f64) {
        let robot = &mut self.world.robots.borrow_mut()[self.robot];
        if robot.is_switched_on {
            robot.wheels = command.controls;
            robot.commanded_at = now;
        }
    }

    fn status(&self, _now: f64) -> DriverStatus {
        let is_off = !self.world.robots.borrow()[self.robot].is_switched_on;
        let fault = is_off.then(|| format!("robot \"{}\" doesn't answer: switch it on", self.name));
        DriverStatus { fault, ..DriverStatus::default() }
    }
}
