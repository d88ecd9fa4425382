//! Virtual hardware: a camera, a projector, and robots that run the firmware's core, on a floor with physics.
//!
//! The arena gets only pixels and bytes from it. Its timing, optics and mechanics are drawn from a
//! seed, and owe nothing to the profile.

mod audit;
mod camera;
mod chassis;
pub mod devices;
mod emulator;
mod floor;
mod installation;
mod mishap;
mod paced;
mod projector;
mod sensor;
mod sprite;
mod stepped;
#[cfg(test)]
mod tests;
mod traits;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use audit::{Audit, Performance};
use botfield_arena::site;
use botfield_arena::site::Site;
use botfield_control::PathPlanner;
use botfield_core::paint::ProjectorOutput;
use botfield_core::{Pose, Random, Result, Setup, Vec2};
use botfield_vision::{Frame, FrameSource, Lens};
use camera::Camera;
use floor::Floor;
pub(crate) use floor::KEY;
use mishap::FaultSchedule;
#[cfg(test)]
pub(crate) use mishap::InjectedFault;
pub(crate) use paced::RunningRobots;
pub use projector::Projector;
pub(crate) use traits::Traits;

pub struct Rig {
    /// As an organiser would have written it.
    pub site: Site,
    /// As a lens calibration would have found it: nearly right.
    pub lens: Lens,
    floor: SharedFloor,
    camera: Camera,
    pub projector: Projector,
}

impl Rig {
    /// Builds the field that `setup` describes, with every body at its start, on the rig that `seed` draws.
    pub fn new(setup: &Setup, seed: u64) -> Result<Self> {
        Self::with_markers_at(setup, seed, site::Offset::NONE)
    }

    /// The same, with each robot's marker off its axle.
    pub fn with_markers_at(setup: &Setup, seed: u64, offset: site::Offset) -> Result<Self> {
        let (mut site, optics) = (installation::site(setup)?, installation::optics(setup, seed));
        site.robots.iter_mut().for_each(|robot| robot.marker.offset = offset);
        let traits = Traits::draw(setup, seed);
        Ok(Self {
            lens: installation::as_calibrated(optics.lens),
            floor: SharedFloor::new(&traits, &site),
            camera: Camera::new(&site, setup, optics, traits.camera)?,
            projector: Projector::draw(setup.size, seed),
            site,
        })
    }

    /// Enters it in the site as a tape measure would find it, and returns its input.
    pub fn switch_projector_on(&mut self) -> ProjectorOutput {
        let [x, y, height] =
            ((self.projector.optics.field_from_camera.position() / 0.05).round() * 0.05).to_array();
        self.site.projector = Some(site::Projector { x, y, height });
        self.camera.see_the_light_of(self.projector.clone());
        self.projector.screen(self.floor.clone())
    }

    /// Lets its robots, links and camera fail by turns.
    pub fn inject_faults(&self) {
        self.floor.lock().mishaps = FaultSchedule { are_on: true, robots: self.site.robots.len() };
    }

    /// Does what people do before a match is played again.
    pub fn hands(&self, setup: &Setup) -> impl Fn() + use<> {
        let (floor, setup) = (self.floor.clone(), setup.clone());
        move || floor.lock().make_ready(&setup)
    }

    /// Puts the robots anywhere, as an earlier match would leave them.
    pub fn scatter(&self, setup: &Setup) {
        scatter(setup, &mut self.floor.lock());
    }

    /// Mixes up the robots' motor leads, as people do.
    pub fn miswire(&self, seed: u64) {
        let mut random = Random::new(seed, "wiring");
        for robot in &mut self.floor.lock().robots {
            // All three faults at once only make the back the front.
            let faults = 1 + random.bits() % 6;
            (robot.wiring.swapped, robot.wiring.reversed) =
                (faults & 1 != 0, [faults & 2 != 0, faults & 4 != 0]);
        }
    }

    /// The camera before the robots and obstacles are put down.
    pub fn empty_field(&mut self) -> impl FrameSource {
        EmptyField(&mut self.camera)
    }

    #[cfg(test)]
    pub fn floor(&self) -> SharedFloor {
        self.floor.clone()
    }

    pub fn audit(&self, tick: f64) -> Audit {
        Audit::new(self.floor.clone(), tick)
    }
}

pub fn scatter(setup: &Setup, floor: &mut Floor) {
    let mut random = Random::new(setup.seed, "scatter");
    for (body, robot) in setup.bodies.iter().enumerate().filter(|(_, body)| body.is_driven()) {
        let poses: Vec<Pose> =
            (0..setup.bodies.len()).map(|body| floor.pose_at(body, floor.time())).collect();
        let is_free = |pose: &Pose| {
            PathPlanner { setup, poses: &poses, body }.clearance(pose.position()) > 0.0
        };
        let mut anywhere = || {
            let place = Vec2::new(
                random.between(0.0, setup.size.width),
                random.between(0.0, setup.size.height),
            );
            Pose::at(place, random.between(-3.1, 3.1))
        };
        // No hand can free a virtual robot that obstacles fence in.
        let can_return = |pose: &Pose| {
            let mut poses: Vec<Pose> = setup.bodies.iter().map(|body| body.start).collect();
            poses[body] = *pose;
            PathPlanner { setup, poses: &poses, body }.drive_to(robot.start).is_some()
        };
        if let Some(pose) = (0..1000).map(|_| anywhere()).filter(is_free).find(can_return) {
            floor.place(body, pose);
        }
    }
}

/// A rig without its camera, for tests that need no pixels.
#[cfg(test)]
pub fn bare(setup: &Setup) -> (Site, SharedFloor) {
    let site = installation::site(setup).unwrap();
    (site.clone(), SharedFloor::new(&Traits::draw(setup, setup.seed), &site))
}

struct EmptyField<'a>(&'a mut Camera);

impl FrameSource for EmptyField<'_> {
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        Ok(Some(self.0.photograph(&[], 0.0)))
    }
}

#[derive(Clone)]
pub struct SharedFloor(Arc<Mutex<Floor>>);

impl SharedFloor {
    fn new(traits: &Traits, site: &Site) -> Self {
        Self(Arc::new(Mutex::new(Floor::new(traits, site))))
    }

    pub fn lock(&self) -> MutexGuard<'_, Floor> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
