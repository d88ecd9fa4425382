//! Gives an arena the witness's clock, robot ports and camera. Waiting on the clock runs the
//! witness up to that time, in one round trip.

use std::cell::RefCell;
use std::mem::take;
use std::rc::Rc;

use botfield_arena::Hardware;
use botfield_arena::site::{LinkAddress, Site};
use botfield_core::{Clock, PoseSource, Result, SourceHealth, TrackedPose};
use botfield_drivers::Fleet;
use botfield_drivers::firmware::Port;
use botfield_firmware_core::LinkFrame;
use serde::Deserialize;
use serde_json::json;

use crate::process::{Floor, Process, pose_of};

/// A running witness, and the site file that describes it.
pub struct Witness {
    pub process: Process,
    pub site: Site,
    /// A hash of the witness's code.
    pub hash: String,
    devices: Devices,
}

impl Witness {
    /// Starts the arena that is drawn from the seed `arena`.
    pub fn start(arena: u64, floor: Floor) -> Result<Self> {
        let process = Process::start(arena, floor)?;
        let (site, hash) = process.describe()?;
        let robots = site.robots.iter().map(|robot| robot.marker.id);
        let obstacles = site.obstacles.iter().map(|obstacle| obstacle.marker.id);
        let exchange = Exchange {
            process: process.clone(),
            ids: robots.chain(obstacles).chain(site.balls.iter().map(|ball| ball.id)).collect(),
            now: 0.0,
            sent: Vec::new(),
            received: vec![Vec::new(); site.robots.len()],
            poses: Vec::new(),
            failure: None,
        };
        Ok(Self { process, site, hash, devices: Devices(Rc::new(RefCell::new(exchange))) })
    }

    /// Opens new links to the robots, as each of botfield's commands does.
    pub fn hardware(&self) -> Hardware {
        let mut exchange = self.devices.0.borrow_mut();
        exchange.poses.clear();
        exchange.received.iter_mut().for_each(Vec::clear);
        drop(exchange);
        // The fleet opens the ports in the site's order.
        let (devices, mut opened) = (self.devices.clone(), 0);
        let mut open_port = move |_: &LinkAddress, _: &str| -> Box<dyn Port> {
            opened += 1;
            Box::new(RobotPort { devices: devices.clone(), robot: opened - 1 })
        };
        let signing_key = None;
        Hardware {
            clock: Box::new(self.devices.clone()),
            drivers: Fleet::open(&self.site, signing_key, &mut open_port).into_drivers(),
            poses: Box::new(self.devices.clone()),
        }
    }
}

/// What waits to go to the witness, and what has come from it.
struct Exchange {
    process: Process,
    /// The id of each body's marker, in the witness's order.
    ids: Vec<u32>,
    now: f64,
    /// Each frame's time, robot and bytes.
    sent: Vec<(f64, usize, Vec<u8>)>,
    /// Each robot's unread bytes.
    received: Vec<Vec<u8>>,
    poses: Vec<TrackedPose>,
    /// Why the witness no longer answers.
    failure: Option<String>,
}

/// What has reached the host while it waited.
#[derive(Deserialize)]
struct Arrivals {
    answers: Vec<(usize, Vec<u8>)>,
    pictures: Vec<Picture>,
}

/// A picture's time of capture, and the pose of each body that it shows.
#[derive(Deserialize)]
struct Picture(f64, Vec<Option<[f64; 3]>>);

impl Exchange {
    fn advance(&mut self) -> Result<()> {
        let request = json!({ "until": self.now, "sent": take(&mut self.sent) });
        let Arrivals { answers, pictures } = self.process.request("advance", request)?;
        answers.into_iter().for_each(|(robot, bytes)| self.received[robot].extend(bytes));
        for Picture(time, poses) in pictures {
            let tracked = |(&id, pose): (&u32, Option<_>)| {
                Some(TrackedPose { id, pose: pose_of(pose?), time })
            };
            self.poses.extend(self.ids.iter().zip(poses).filter_map(tracked));
        }
        Ok(())
    }
}

#[derive(Clone)]
struct Devices(Rc<RefCell<Exchange>>);

impl Clock for Devices {
    fn now(&self) -> f64 {
        self.0.borrow().now
    }

    fn wait_until(&mut self, time: f64) {
        let mut exchange = self.0.borrow_mut();
        if time > exchange.now {
            exchange.now = time;
            exchange.failure = exchange.advance().err().map(|error| error.to_string());
        }
    }
}

impl PoseSource for Devices {
    fn poll(&mut self, _now: f64) -> Vec<TrackedPose> {
        take(&mut self.0.borrow_mut().poses)
    }

    fn health(&self, _now: f64) -> SourceHealth {
        SourceHealth { ended: self.0.borrow().failure.clone(), ..SourceHealth::default() }
    }
}

struct RobotPort {
    devices: Devices,
    robot: usize,
}

impl Port for RobotPort {
    fn send(&mut self, frame: LinkFrame) {
        let exchange = &mut *self.devices.0.borrow_mut();
        exchange.sent.push((exchange.now, self.robot, frame.bytes().to_vec()));
    }

    fn receive(&mut self) -> Vec<u8> {
        take(&mut self.devices.0.borrow_mut().received[self.robot])
    }

    fn fault(&self) -> Option<String> {
        None
    }
}
