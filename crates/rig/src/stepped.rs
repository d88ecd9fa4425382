//! Gives an arena a clock, robot ports and a camera for the rig (the virtual hardware), all in
//! memory.
//!
//! The clock is stepped: waiting on it runs the plant (the simulated bodies) up to that time at
//! once. Such a run goes as fast as it can, and repeats exactly.

use botfield_arena::site::LinkAddress;
use botfield_core::Clock;
use botfield_drivers::firmware::Port;
use botfield_firmware_core::LinkFrame;
use botfield_vision::Frame;

use crate::Rig;
use crate::plant::SharedPlant;

impl Rig {
    /// Returns a clock that runs the plant when it is waited on.
    pub(crate) fn stepped_clock(&self) -> Box<dyn Clock> {
        Box::new(self.plant.clone())
    }

    /// Returns a function that opens an in-memory port, given a robot's address and name.
    pub(crate) fn memory_ports(&self) -> impl FnMut(&LinkAddress, &str) -> Box<dyn Port> + use<> {
        let plant = self.plant.clone();
        let robots = self.site.robots.clone();
        move |address, _name| {
            let robot = robots.iter().position(|robot| robot.link.as_ref() == Some(address));
            Box::new(MemoryPort { plant: plant.clone(), robot })
        }
    }

    /// Returns a function that gives the newest frame that is due on the stepped clock, if any.
    pub(crate) fn into_stepped_camera(self) -> impl FnMut() -> Option<Frame> {
        let Self { plant, mut camera, .. } = self;
        move || camera.frame_if_due(&plant, plant.now())
    }
}

/// A port that hands packets straight to a virtual robot's link.
struct MemoryPort {
    plant: SharedPlant,
    /// The robot's index, or `None` if there is no robot at the address.
    robot: Option<usize>,
}

impl Port for MemoryPort {
    fn send(&mut self, frame: LinkFrame) {
        if let Some(robot) = self.robot {
            self.plant.lock().transmit(robot, frame.bytes());
        }
    }

    fn receive(&mut self) -> Vec<u8> {
        self.robot.map(|robot| self.plant.lock().take_replies(robot)).unwrap_or_default()
    }

    fn fault(&self) -> Option<String> {
        None
    }
}
