//! A [`RobotDriver`] for the pretend robots. A real one writes to a socket or a serial port instead.

use botfield::{Actuation, DriverStatus, MotorInput, RobotDriver, RobotSpec};

use crate::pretend_floor::{COMMAND_TIMEOUT, PretendFloor};

/// The link to one pretend robot.
pub struct PretendDriver {
    /// The robot's name in the site.
    pub name: String,
    /// The floor that it is on.
    pub floor: PretendFloor,
    /// Its index there.
    pub robot: usize,
}

impl RobotDriver for PretendDriver {
    fn name(&self) -> &str {
        &self.name
    }

    fn spec(&self) -> RobotSpec {
        RobotSpec::new(MotorInput::Speed, COMMAND_TIMEOUT)
    }

    fn send(&mut self, command: Actuation, now: f64) {
        let robot = &mut self.floor.robots.borrow_mut()[self.robot];
        if robot.is_switched_on {
            robot.wheels = command.controls;
            robot.commanded_at = now;
        }
    }

    fn status(&self, _now: f64) -> DriverStatus {
        let is_off = !self.floor.robots.borrow()[self.robot].is_switched_on;
        let fault = is_off.then(|| format!("robot \"{}\" doesn't answer: switch it on", self.name));
        DriverStatus { fault, ..DriverStatus::default() }
    }
}
