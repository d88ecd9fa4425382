//! Stands in for hardware, so that the examples run anywhere: two-wheeled robots that move exactly
//! as they are told. Time passes only when the arena waits, so a match takes no real time.

use std::cell::RefCell;
use std::rc::Rc;

use botfield::{Clock, Pose};

/// A fake robot stops by itself this many seconds after its last command.
pub const COMMAND_TIMEOUT: f64 = 0.2;
/// A wheel's speed at full power, in metres per second.
const TOP_SPEED: f64 = 0.5;
/// The distance between the wheels, in metres.
const WHEELBASE: f64 = 0.13;

/// One fake robot.
pub struct FakeRobot {
    /// The robot's true pose.
    pub pose: Pose,
    /// The last command for the left and right wheels, as fractions of the top speed.
    pub wheels: [f64; 2],
    /// The time of the last command, in seconds.
    pub commanded_at: f64,
    /// Whether the robot receives commands.
    pub is_switched_on: bool,
    /// Whether the pose source can see the robot.
    pub is_visible: bool,
}

/// The fake robots and their clock. All clones share the same state.
#[derive(Clone)]
pub struct FakeWorld {
    /// The robots, in the order in which their poses were given.
    pub robots: Rc<RefCell<Vec<FakeRobot>>>,
    time: Rc<RefCell<f64>>,
}

impl FakeWorld {
    /// Puts a robot at each pose.
    pub fn new(poses: &[Pose]) -> Self {
        let robot = |&pose| FakeRobot {
            pose,
            wheels: [0.0; 2],
            commanded_at: 0.0,
            is_switched_on: true,
            is_visible: true,
        };
        Self {
            robots: Rc::new(RefCell::new(poses.iter().map(robot).collect())),
            time: Rc::default(),
        }
    }
}

impl Clock for FakeWorld {
    fn now(&self) -> f64 {
        *self.time.borrow()
    }

    fn wait_until(&mut self, time: f64) {
        let seconds = (time - self.now()).max(0.0);
        *self.time.borrow_mut() += seconds;
        for FakeRobot { pose, wheels, commanded_at, .. } in self.robots.borrow_mut().iter_mut() {
            if time - *commanded_at <= COMMAND_TIMEOUT {
                let [left, right] = wheels.map(|fraction| fraction * TOP_SPEED * seconds);
                pose.x += (left + right) / 2.0 * pose.angle.cos();
                pose.y += (left + right) / 2.0 * pose.angle.sin();
                pose.angle += (right - left) / WHEELBASE;
            }
        }
    }
}
