//! Stands in for hardware, so that the examples run anywhere: two-wheeled robots that move exactly as
//! they are told. Time passes only when the arena waits, so a match takes no real time.

use std::cell::RefCell;
use std::rc::Rc;

use botfield::{Clock, Pose};

/// Seconds after its last command at which a pretend robot stops by itself.
pub const COMMAND_TIMEOUT: f64 = 0.2;
const TOP_SPEED: f64 = 0.5;
const WHEELBASE: f64 = 0.13;

/// One pretend robot.
pub struct Robot {
    /// Where it really is.
    pub pose: Pose,
    /// The last command for its left and right wheel, as a share of the top speed.
    pub wheels: [f64; 2],
    /// When that command came.
    pub commanded_at: f64,
    /// Whether it hears commands.
    pub is_switched_on: bool,
    /// Whether the pose source can see it.
    pub is_visible: bool,
}

/// The robots and their clock. Clones share them.
#[derive(Clone)]
pub struct PretendFloor {
    /// The robots, in the order in which their poses were given.
    pub robots: Rc<RefCell<Vec<Robot>>>,
    time: Rc<RefCell<f64>>,
}

impl PretendFloor {
    /// Puts a robot at each pose.
    pub fn new(poses: &[Pose]) -> Self {
        let robot = |&pose| Robot {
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

impl Clock for PretendFloor {
    fn now(&self) -> f64 {
        *self.time.borrow()
    }

    fn wait_until(&mut self, time: f64) {
        let seconds = (time - self.now()).max(0.0);
        *self.time.borrow_mut() += seconds;
        for Robot { pose, wheels, commanded_at, .. } in self.robots.borrow_mut().iter_mut() {
            if time - *commanded_at <= COMMAND_TIMEOUT {
                let [left, right] = wheels.map(|share| share * TOP_SPEED * seconds);
                pose.x += (left + right) / 2.0 * pose.angle.cos();
                pose.y += (left + right) / 2.0 * pose.angle.sin();
                pose.angle += (right - left) / WHEELBASE;
            }
        }
    }
}
