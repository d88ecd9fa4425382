//! The rig joined in memory, on a clock that moves only when it is waited on. Such a run goes as
//! fast as it can, and repeats exactly.

use botfield_arena::site::LinkAddress;
use botfield_core::Clock;
use botfield_drivers::firmware::Port;
use botfield_firmware_core::Frame as LinkFrame;
use botfield_vision::Frame;

use super::{Rig, SharedFloor};

impl Rig {
    pub fn stepped_clock(&self) -> Box<dyn Clock> {
        Box::new(self.floor.clone())
    }

    /// Opens the links that the rig's site lists.
    pub fn memory_ports(&self) -> impl FnMut(&LinkAddress, &str) -> Box<dyn Port> + use<> {
        let (floor, robots) = (self.floor.clone(), self.site.robots.clone());
        move |address, _| {
            let robot = robots.iter().position(|robot| robot.link.as_ref() == Some(address));
            Box::new(MemoryPort { floor: floor.clone(), robot })
        }
    }

    /// Gives the newest frame that is due on the stepped clock, if any.
    pub fn into_stepped_camera(self) -> impl FnMut() -> Option<Frame> {
        let Self { floor, mut camera, .. } = self;
        move || camera.frame_if_due(&floor, floor.now())
    }
}

impl Clock for SharedFloor {
    fn now(&self) -> f64 {
        self.lock().time()
    }

    fn wait_until(&mut self, time: f64) {
        self.lock().run_until(time);
    }
}

struct MemoryPort {
    floor: SharedFloor,
    /// None at an address where there is no robot.
    robot: Option<usize>,
}

impl Port for MemoryPort {
    fn send(&mut self, frame: LinkFrame) {
        if let Some(robot) = self.robot {
            self.floor.lock().transmit(robot, frame.bytes());
        }
    }

    fn receive(&mut self) -> Vec<u8> {
        self.robot.map(|robot| self.floor.lock().take_answers(robot)).unwrap_or_default()
    }

    fn trouble(&self) -> Option<String> {
        None
    }
}
