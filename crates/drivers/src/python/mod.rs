//! Drives robots through a user's Python file, which may also report their poses.
//!
//! Each file runs in a process of its own, under `runner.py`, so a file that hangs or crashes can't
//! take the match with it.

mod process;
mod state;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use botfield_arena::site::PythonAddress;
use botfield_core::{
    Actuation, DriverStatus, Error, PoseSource, Result, RobotDriver, RobotSpec, SourceHealth,
    TrackedPose, WallClock,
};
use process::DriverProcess;

/// A pose that arrived within this many seconds would count, unless its own age rules it out.
const RECENT: f64 = 0.2;

type SharedProcess = Rc<RefCell<DriverProcess>>;

/// The running Python drivers, by their files.
pub(crate) struct PythonDrivers {
    clock: WallClock,
    find_python: fn() -> Result<PathBuf>,
    processes: BTreeMap<PathBuf, SharedProcess>,
}

impl PythonDrivers {
    pub fn new(clock: WallClock, find_python: fn() -> Result<PathBuf>) -> Self {
        Self { clock, find_python, processes: BTreeMap::new() }
    }

    /// Opens the driver of the robot called `name`.
    pub fn driver(&mut self, name: &str, address: &PythonAddress) -> Result<Box<dyn RobotDriver>> {
        let process = self.open(name, address, "drive", "def drive(self, left, right)")?;
        Ok(Box::new(PythonRobot { name: name.into(), process }))
    }

    /// Returns what the file states about its robots, and connects to none.
    pub fn spec(&mut self, address: &PythonAddress) -> Result<RobotSpec> {
        Ok(self.process_of(address)?.borrow().description.spec())
    }

    /// Opens the source of the poses of the body called `name`, which are reported under `id`.
    pub fn pose_source(
        &mut self,
        id: u32,
        name: &str,
        address: &PythonAddress,
    ) -> Result<Box<dyn PoseSource>> {
        let process = self.open(name, address, "pose", "def pose(self)")?;
        Ok(Box::new(PythonPoses { id, name: name.into(), process, arrived_at: f64::NEG_INFINITY }))
    }

    /// Has the file connect to `name`. Fails unless its class has `method`.
    fn open(
        &mut self,
        name: &str,
        address: &PythonAddress,
        method: &'static str,
        signature: &str,
    ) -> Result<SharedProcess> {
        let PythonAddress { file, options, .. } = address;
        let process = self.process_of(address)?;
        if !process.borrow().description.methods.iter().any(|known| known == method) {
            let cause = format!("\"{name}\" needs a `{method}` method, and class Robot has none");
            let other_way =
                if method == "pose" { ", or give it a `marker` that a camera sees" } else { "" };
            let error = Error::input(cause).with_subject(file.display());
            return Err(error.hint(format!("add `{signature}`{other_way}")));
        }
        process.borrow_mut().add_robot(name, options, method);
        Ok(process)
    }

    /// Returns the process that runs the file, and starts it unless it runs already.
    fn process_of(&mut self, PythonAddress { file, .. }: &PythonAddress) -> Result<SharedProcess> {
        let key = file.canonicalize().map_err(|error| {
            botfield_core::files::unreadable(file, &error).hint("`botfield new driver` writes one")
        })?;
        if let Some(process) = self.processes.get(&key) {
            return Ok(process.clone());
        }
        let process = DriverProcess::start((self.find_python)()?, file, self.clock)?;
        Ok(self.processes.entry(key).or_insert(Rc::new(RefCell::new(process))).clone())
    }
}

/// The [`RobotDriver`] for one robot of a Python file.
struct PythonRobot {
    name: String,
    process: SharedProcess,
}

impl RobotDriver for PythonRobot {
    fn name(&self) -> &str {
        &self.name
    }

    fn spec(&self) -> RobotSpec {
        self.process.borrow().description.spec()
    }

    fn send(&mut self, command: Actuation, _: f64) {
        self.process.borrow_mut().send(&self.name, command);
    }

    fn receive(&mut self, now: f64) {
        self.process.borrow_mut().update(now);
    }

    fn status(&self, now: f64) -> DriverStatus {
        self.process.borrow().state.status(&self.name, now)
    }
}

/// The [`PoseSource`] for one body of a Python file.
struct PythonPoses {
    id: u32,
    name: String,
    process: SharedProcess,
    /// When the last pose arrived.
    arrived_at: f64,
}

impl PoseSource for PythonPoses {
    fn poll(&mut self, now: f64) -> Vec<TrackedPose> {
        let mut process = self.process.borrow_mut();
        process.update(now);
        let poses = process.state.take_poses(&self.name);
        if !poses.is_empty() {
            self.arrived_at = now;
        }
        poses.into_iter().map(|(pose, time)| TrackedPose { id: self.id, pose, time }).collect()
    }

    fn health(&self, now: f64) -> SourceHealth {
        let state = &self.process.borrow().state;
        // A driven robot's fault is reported by its driver, and only if that robot plays.
        let faults = state.status(&self.name, now).fault.filter(|_| !state.is_driven(&self.name));
        SourceHealth { notices: Vec::from_iter(faults), ..SourceHealth::default() }
    }

    fn explain_missing(&self, id: u32, now: f64) -> Option<&'static str> {
        (id == self.id).then_some(if now - self.arrived_at < RECENT {
            "has poses of the wrong age: a fourth number from `pose` is the seconds since it was measured"
        } else {
            "has no pose: its Python driver's `pose` must return new ones"
        })
    }
}
