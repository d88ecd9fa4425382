//! Robots and poses on ROS 2, with no ROS installed. `docs/organiser/robots/ros2.md` is the manual.

mod domain;
mod driver;
mod environment;
mod flow_control;
mod frame;
mod graph;
mod latency;
mod messages;
mod participant;
mod pose_source;
mod pose_stream;
mod publisher;
mod repeats;
mod twist_writer;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use botfield_arena::site::ros2::{Ros2Address, Ros2Topic};
use botfield_arena::site::{PoseAddress, Site};
use botfield_core::{Error, PoseSource, Result, RobotDriver, WallClock};

use self::domain::Domain;
use self::driver::{Kinematics, Ros2Driver};
use self::environment::Environment;
use self::pose_source::Ros2Poses;
use self::publisher::{BodyNames, Ros2Publisher};
use crate::PosePublisher;

/// Opens a site's ROS 2 robots, sources of poses and publisher.
pub(crate) struct Ros2 {
    site: Site,
    clock: WallClock,
    environment: Environment,
}

impl Ros2 {
    /// Reads ROS 2's environment variables. It opens no socket yet.
    pub fn new(site: &Site, clock: WallClock) -> Result<Self> {
        let environment = Environment::read(|name| std::env::var(name).ok())?;
        Ok(Self { site: site.clone(), clock, environment })
    }

    /// Opens the driver for the robot called `name`.
    pub fn driver(&mut self, name: &str, address: &Ros2Address) -> Result<Box<dyn RobotDriver>> {
        let chassis = self.site.chassis;
        let (Some(top_speed), Some(wheelbase)) = (chassis.top_speed, chassis.wheelbase) else {
            let cause = format!(
                "robot \"{name}\" takes a velocity, so the site needs its top speed and wheelbase"
            );
            let fix = "a TurtleBot3 Burger has `chassis: { top_speed: 0.21, wheelbase: 0.16 }`";
            return Err(Error::input(cause).hint(fix));
        };
        let kinematics = Kinematics { top_speed, wheelbase };
        let domain = self.domain(address.domain)?;
        Ok(Box::new(Ros2Driver::open(domain, name, address, kinematics)?))
    }

    /// Opens the source of the poses of the body called `name`, which are reported under `id`.
    pub fn pose_source(
        &mut self,
        id: u32,
        name: &str,
        topic: &Ros2Topic,
    ) -> Result<Box<dyn PoseSource>> {
        let domain = self.domain(topic.domain)?;
        let settings = &self.site.ros2;
        let poses = Ros2Poses::new(domain, (id, name), &topic.name, settings, self.clock);
        Ok(Box::new(poses.for_ball(self.site.balls.iter().any(|ball| ball.id == id))))
    }

    /// Opens the publisher of every body's poses.
    pub fn publisher(&mut self) -> Result<PosePublisher> {
        let bodies: Vec<_> = self.site.bodies().map(|body| (body.marker.id, body.name)).collect();
        let names = BodyNames::of(&bodies, &self.site.ros2.publish);
        for body in self.site.bodies() {
            if let Some(PoseAddress::Ros2(topic)) = body.pose
                && self.domain_id(topic.domain) == self.domain_id(None)
                && names.iter().any(|names| names.topic == topic.name)
            {
                let cause = format!("--ros2 would publish on {}, which the site reads", topic.name);
                return Err(Error::input(cause)
                    .hint("leave out --ros2, or set another `ros2.publish.namespace`"));
            }
        }
        let domain = self.domain(None)?;
        let mut publisher = Ros2Publisher::open(domain, names, &self.site.ros2.publish.frame)?;
        Ok(Box::new(move |poses, now| publisher.publish(poses, now)))
    }

    /// Returns the domain that an address names, or else the site's, or else the environment's.
    fn domain_id(&self, named: Option<u16>) -> u16 {
        named.or(self.site.ros2.domain).unwrap_or(self.environment.domain)
    }

    fn domain(&self, named: Option<u16>) -> Result<Arc<Domain>> {
        Domain::shared(self.domain_id(named), &self.environment)
    }
}

/// Locks a value that is only ever replaced or added to, and so stays valid after a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
