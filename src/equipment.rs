//! Opens the robots and the tracking of a site (a real installation), or of the rig (the virtual
//! hardware). The commands and the Python package both get them here.

use std::any::Any;
use std::path::Path;

use botfield_arena::Hardware;
use botfield_arena::site::Site;
use botfield_control::Profile;
use botfield_core::paint::Mesh;
use botfield_core::{
    BallValues, Clock, Error, ObstacleValues, Result, RobotValues, Setup, Vec2, WallClock,
};
use botfield_drivers::{CombinedPoses, Connector, Fleet};
#[cfg(feature = "vision")]
use botfield_rig::{Rig, devices};
use botfield_runtime::strategy::python_interpreter;
#[cfg(feature = "vision")]
use botfield_vision::{CameraModel, CameraMonitor, SiteCameras, overlay_mesh};

/// A site whose robots and tracking are open.
pub(crate) struct Equipment {
    pub site: Site,
    pub clock: Box<dyn Clock>,
    pub fleet: Fleet,
    pub poses: CombinedPoses,
    /// The calibration of each of the site's cameras.
    #[cfg(feature = "vision")]
    pub cameras: Vec<CameraModel>,
    /// Whatever must live for as long as the robots are used, such as the rig's thread.
    background: Option<Box<dyn Any>>,
}

/// How the rig's time passes.
#[cfg(feature = "vision")]
#[derive(Clone, Copy)]
pub(crate) enum RigPacing<'a> {
    /// As fast as it goes, on a stepped clock.
    Unpaced,
    /// In real time. The first robot's board may run in the program `emulator`.
    RealTime { emulator: Option<&'a Path> },
}

/// What a virtual rig is built from.
#[cfg_attr(not(any(test, feature = "vision")), expect(dead_code, reason = "no rig is built"))]
pub(crate) struct RigPlan {
    /// The field and the bodies, as they were designed.
    pub setup: Setup,
    /// The seed that draws how the hardware differs from that design.
    pub seed: u64,
}

impl RigPlan {
    /// Plans the rig for a match with this profile and seed. `setup_with` lays the match out for a
    /// profile.
    ///
    /// A profile that was measured on a rig selects that rig, and its measurements must not change
    /// it. So `setup_with` then gets only the radii, with which the two layouts agree.
    pub fn new(
        profile: &Profile,
        seed: u64,
        setup_with: impl FnOnce(&Profile) -> Result<Setup>,
    ) -> Result<Self> {
        let mut design = profile.clone();
        if profile.rig_seed.is_some() {
            design.robot = RobotValues { radius: profile.robot.radius, ..Default::default() };
            design.obstacle = ObstacleValues::default();
            design.ball = BallValues { radius: profile.ball.radius, ..Default::default() };
        }
        Ok(Self { setup: setup_with(&design)?, seed: profile.rig_seed.unwrap_or(seed) })
    }

    /// Builds the rig. Each call gives an identical one.
    #[cfg(feature = "vision")]
    pub fn build(&self) -> Result<Rig> {
        Rig::new(&self.setup, self.seed)
    }
}

/// Returns a connector for the links and poses that `site` names.
pub(crate) fn connector<'a>(
    site: &'a Site,
    site_file: &'a Path,
    clock: WallClock,
) -> Connector<'a> {
    Connector::new(site, site_file, clock, python_interpreter)
}

/// Returns the error that explains how to get the `vision` feature.
#[cfg_attr(feature = "vision", expect(dead_code, reason = "nothing is missing in this build"))]
pub(crate) fn missing_vision() -> Error {
    Error::failure("this botfield was built without the `vision` feature, which cameras need")
        .hint("install the organisers' .deb, which has it")
        .hint("or build it: sudo apt install libopencv-dev libavformat-dev libswscale-dev clang libclang-dev pkg-config g++")
        .hint("then, in botfield's folder: cargo install --locked --path . --features vision")
}

impl Equipment {
    /// Opens a site's robots and tracking. A live frame without a driver's timestamp is taken to be
    /// `latency` seconds old when it arrives.
    pub fn of_site(site: Site, site_file: &Path, latency: f64) -> Result<Self> {
        Self::open(site, site_file, latency, |connector| connector.open_fleet())
    }

    /// Opens a site's tracking, and none of its robots.
    pub fn tracking_of(site: Site, site_file: &Path) -> Result<Self> {
        Self::open(site, site_file, 0.0, |_| Ok(Fleet::default()))
    }

    fn open(
        site: Site,
        site_file: &Path,
        #[cfg_attr(not(feature = "vision"), expect(unused, reason = "only cameras need it"))]
        latency: f64,
        open_fleet: fn(&mut Connector<'_>) -> Result<Fleet>,
    ) -> Result<Self> {
        let clock = WallClock::start();
        let mut sources: Vec<Box<dyn botfield_core::PoseSource>> = Vec::new();
        #[cfg(feature = "vision")]
        let mut cameras = Vec::new();
        #[cfg(feature = "vision")]
        if !site.cameras.is_empty() {
            let feeds;
            (feeds, cameras) = SiteCameras { site: &site, site_file, clock, latency }.feeds()?;
            sources.push(Box::new(CameraMonitor::new(&site, feeds)));
        }
        #[cfg(not(feature = "vision"))]
        if !site.cameras.is_empty() {
            return Err(missing_vision());
        }
        let mut connector = connector(&site, site_file, clock);
        let fleet = open_fleet(&mut connector)?;
        sources.extend(connector.open_poses()?);
        drop(connector);
        Ok(Self {
            poses: CombinedPoses::new(&site, sources),
            site,
            clock: Box::new(clock),
            fleet,
            #[cfg(feature = "vision")]
            cameras,
            background: None,
        })
    }

    /// Starts the virtual rig.
    #[cfg(feature = "vision")]
    pub fn of_rig(rig: Rig, pacing: RigPacing<'_>) -> Result<Self> {
        let devices::ConnectedSite { site, devices, cameras, robots } = match pacing {
            RigPacing::Unpaced => devices::unpaced(rig),
            RigPacing::RealTime { emulator } => devices::paced(rig, emulator),
        }?;
        let (clock, fleet, poses) = devices.connect(&site);
        let poses = CombinedPoses::new(&site, vec![poses]);
        Ok(Self { site, clock, fleet, poses, cameras, background: Some(Box::new(robots)) })
    }

    /// Publishes every pose on ROS 2 from now on.
    pub fn publish_on_ros2(&mut self) -> Result<()> {
        self.poses.publisher = Some(ros2_publisher(&self.site)?);
        Ok(())
    }

    /// Returns the mapping from the field into the first camera's picture, for drawing over its
    /// video. With no camera, the field fills the picture.
    pub fn overlay_mesh(
        &self,
        #[cfg_attr(not(feature = "vision"), expect(unused, reason = "only cameras need it"))]
        is_projected: bool,
    ) -> Mesh {
        #[cfg(feature = "vision")]
        if let Some(camera) = self.cameras.first() {
            return overlay_mesh(&self.site, camera, is_projected);
        }
        let size = self.site.size();
        Mesh::new(size, |at| Vec2::new(at.x / size.width, 1.0 - at.y / size.height))
    }

    /// Returns what an [`Arena`](botfield_arena::Arena) is made from.
    pub fn into_hardware(self) -> (Site, Hardware) {
        let clock = Box::new(OwningClock { clock: self.clock, _background: self.background });
        let drivers = self.fleet.into_drivers();
        (self.site, Hardware { clock, drivers, poses: Box::new(self.poses) })
    }
}

/// Returns the function that publishes the poses of a site's bodies on ROS 2.
pub(crate) fn ros2_publisher(site: &Site) -> Result<botfield_drivers::PosePublisher> {
    let no_file = Path::new("");
    connector(site, no_file, WallClock::start()).open_publisher()
}

/// A clock that keeps the rig running for as long as its arena exists.
struct OwningClock {
    clock: Box<dyn Clock>,
    _background: Option<Box<dyn Any>>,
}

impl Clock for OwningClock {
    fn is_real_time(&self) -> bool {
        self.clock.is_real_time()
    }

    fn now(&self) -> f64 {
        self.clock.now()
    }

    fn wait_until(&mut self, time: f64) {
        self.clock.wait_until(time);
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::{ball, field, obstacle, robot};

    use super::*;

    #[test]
    fn only_a_profile_that_was_not_measured_on_a_rig_shapes_the_rig() {
        let design = field(&[robot(0.5, 0.5, 0.0), obstacle(1.0, 0.5), ball(1.5, 0.5)]);
        let mut profile = Profile::ideal();
        profile.robot.top_speed = Some(0.3);
        profile.obstacle.floor_friction = Some(0.9);
        profile.ball.restitution = Some(0.1);
        let plan = |profile: &Profile| {
            RigPlan::new(profile, 1, |profile| Ok(profile.physical().applied_to(&design))).unwrap()
        };
        assert_eq!(plan(&profile).setup.bodies[0].wheels().unwrap().top_speed, 0.3);
        profile.rig_seed = Some(7);
        let RigPlan { setup, seed } = plan(&profile);
        assert_eq!((&setup, seed), (&design, 7));
    }
}
