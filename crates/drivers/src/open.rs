//! Opens the robots' drivers and the sources of poses that a site file names.

use std::path::{Path, PathBuf};

use botfield_arena::site::{LinkAddress, PoseAddress, Robot, Site};
use botfield_core::{PoseSource, Result, WallClock};

use crate::firmware::{FirmwareDriver, KeyFile, LinkState, OpenPort, Ports};
use crate::python::PythonDrivers;
use crate::ros2::Ros2;
use crate::thymio::Thymios;
use crate::{Fleet, LinkedRobot, PosePublisher, firmware, thymio, xrp};

/// Opens a site's links and sources of poses. Those that can share a port, a process or a ROS 2
/// node do so. Nothing is started until it is asked for.
pub struct Connector<'a> {
    site: &'a Site,
    site_file: &'a Path,
    clock: WallClock,
    open_port: Option<Box<OpenPort>>,
    thymios: Thymios,
    python: PythonDrivers,
    ros2: Option<Ros2>,
}

impl<'a> Connector<'a> {
    /// Prepares to open the devices of `site`, which was read from `site_file`. Poses are stamped
    /// by `clock`, and `find_python` returns the interpreter for Python drivers.
    pub fn new(
        site: &'a Site,
        site_file: &'a Path,
        clock: WallClock,
        find_python: fn() -> Result<PathBuf>,
    ) -> Self {
        let python = PythonDrivers::new(clock, find_python);
        Self {
            site,
            site_file,
            clock,
            open_port: None,
            thymios: Thymios::default(),
            python,
            ros2: None,
        }
    }

    /// Opens a driver for each robot that has a link, in the site's order.
    pub fn open_fleet(&mut self) -> Result<Fleet> {
        let site = self.site;
        let linked = site.robots.iter().filter_map(|robot| Some((robot, robot.link.as_ref()?)));
        linked.map(|(robot, link)| self.open_robot(robot, link)).collect::<Result<_>>().map(Fleet)
    }

    /// Returns the longest that any of the site's robots obeys its last command, in seconds. No robot
    /// is contacted, though a Python driver's file is loaded.
    pub fn longest_command_timeout(&mut self) -> Result<f64> {
        let mut longest: f64 = 0.0;
        for Robot { name, link, .. } in &self.site.robots {
            let stated = match link {
                None => continue,
                Some(LinkAddress::Udp { .. } | LinkAddress::Serial(_)) => firmware::COMMAND_TIMEOUT,
                Some(LinkAddress::Thymio(_)) => thymio::COMMAND_TIMEOUT,
                Some(LinkAddress::Xrp(_)) => xrp::WATCHDOG_TIMEOUT,
                Some(LinkAddress::Ros2(_)) => f64::INFINITY,
                Some(LinkAddress::Python(address)) => self.python.spec(address)?.command_timeout,
            };
            longest = longest.max(self.site.command_timeout_of(name, stated));
        }
        Ok(longest)
    }

    /// Opens the driver for `robot` at `link`. It doesn't wait for the robot to answer.
    pub fn open_robot(&mut self, robot: &Robot, link: &LinkAddress) -> Result<LinkedRobot> {
        let name = &robot.name;
        Ok(LinkedRobot::Other(match link {
            LinkAddress::Udp { .. } | LinkAddress::Serial(_) => {
                let key = KeyFile::beside(self.site_file).load()?;
                let state = LinkState::new(Some(name), link.is_networked(), key);
                let open_port = self.open_port.take().map_or_else(Ports::opener, Ok)?;
                let open_port = self.open_port.insert(open_port);
                return Ok(FirmwareDriver::open(name, link, state, open_port).into());
            }
            LinkAddress::Thymio(address) => self.thymios.open(name, address)?,
            LinkAddress::Xrp(address) => xrp::open(name, address)?,
            LinkAddress::Ros2(address) => self.ros2()?.driver(name, address)?,
            LinkAddress::Python(address) => self.python.driver(name, address)?,
        }))
    }

    /// Opens a source for each body that has a `pose`. They report the tracked point, which may be
    /// off the body's axle.
    pub fn open_poses(&mut self) -> Result<Vec<Box<dyn PoseSource>>> {
        let site = self.site;
        let mut sources = Vec::new();
        for body in site.bodies() {
            let id = body.marker.id;
            sources.push(match body.pose {
                Some(PoseAddress::Ros2(topic)) => {
                    self.ros2()?.pose_source(id, &body.name, topic)?
                }
                Some(PoseAddress::Python(address)) => {
                    self.python.pose_source(id, &body.name, address)?
                }
                None => continue,
            });
        }
        Ok(sources)
    }

    /// Returns the function that publishes the site's poses on ROS 2.
    pub fn open_publisher(&mut self) -> Result<PosePublisher> {
        self.ros2()?.publisher()
    }

    fn ros2(&mut self) -> Result<&mut Ros2> {
        let ros2 = self.ros2.take().map_or_else(|| Ros2::new(self.site, self.clock), Ok)?;
        Ok(self.ros2.insert(ros2))
    }
}
