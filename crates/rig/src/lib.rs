//! The rig, which is virtual hardware for an arena: a camera, a projector, and robots that run the
//! firmware's core, on a floor with physics.
//!
//! The arena gets only pixels and bytes from it. Its timing, optics and mechanics are drawn from a
//! seed, independently of the profile (the arena's model of them). [`devices`] connects it to an
//! arena.

mod ball_painter;
mod camera;
mod chassis;
pub mod devices;
mod emulator;
mod fault_injection;
mod floor_tint;
mod ground_truth_monitor;
mod hand;
mod image_sensor;
mod installation;
mod paced;
mod parameters;
mod plant;
mod projector;
mod stepped;
#[cfg(test)]
mod tests;
mod texture;

use botfield_arena::site;
use botfield_arena::site::Site;
use botfield_control::PathPlanner;
use botfield_core::paint::ProjectorOutput;
use botfield_core::{Pose, Random, Result, Setup, Vec2};
use botfield_vision::{Frame, FrameSource, Lens};
use camera::VirtualCamera;
use fault_injection::FaultSchedule;
pub use ground_truth_monitor::{GroundTruthMonitor, Performance};
pub use hand::Hand;
use parameters::RigParameters;
use plant::{Plant, SharedPlant};
use projector::VirtualProjector;

/// The precision in metres with which an organiser would measure the projector's position.
const MEASURING_STEP: f64 = 0.05;
/// How many random poses are tried for a robot before it is left where it is.
const SCATTER_ATTEMPTS: u32 = 1000;

/// A virtual installation, with its robots, camera and projector.
pub struct Rig {
    /// The field, markers and links, as an organiser would have described them in a site file.
    site: Site,
    /// The camera's lens as a calibration would have found it, with small errors.
    lens: Lens,
    /// The true state of the robots and obstacles.
    plant: SharedPlant,
    camera: VirtualCamera,
    projector: VirtualProjector,
}

impl Rig {
    /// Builds the field that `setup` describes, with every body at its start. `seed` draws the
    /// hardware's parameters. Fails if the field or the bodies don't suit the rig.
    pub fn new(setup: &Setup, seed: u64) -> Result<Self> {
        Self::with_marker_offset(setup, seed, site::Offset::NONE)
    }

    /// Builds a rig as [`Self::new`] does, with each robot's marker at `offset` from its axle.
    fn with_marker_offset(setup: &Setup, seed: u64, offset: site::Offset) -> Result<Self> {
        let mut site = installation::site_for(setup)?;
        let optics = installation::random_optics(setup, seed);
        site.robots.iter_mut().for_each(|robot| robot.marker.offset = offset);
        let parameters = RigParameters::random(setup, seed);
        Ok(Self {
            lens: installation::with_calibration_error(optics.lens),
            plant: SharedPlant::new(&parameters, &site),
            camera: VirtualCamera::new(&site, setup, optics, parameters.camera)?,
            projector: VirtualProjector::random(setup.size, seed),
            site,
        })
    }

    /// Adds the projector to the site, and returns the function that sends it frames.
    pub fn switch_projector_on(&mut self) -> ProjectorOutput {
        let [x, y, height] =
            ((self.projector.optics.field_from_camera.position() / MEASURING_STEP).round()
                * MEASURING_STEP)
                .to_array();
        self.site.projector = Some(site::Projector { x, y, height });
        self.camera.add_projector(self.projector.clone());
        self.projector.frame_sink(self.plant.clone())
    }

    /// Turns on fault injection: the robots, links and camera then fail in turn.
    pub fn inject_faults(&self) {
        self.plant.lock().faults =
            FaultSchedule { is_enabled: true, robots: self.site.robots.len() };
    }

    /// Returns a function that puts every body back at its start and recharges the batteries, as
    /// people do before a match is played again.
    pub fn resetter(&self) -> impl Fn(&Setup) + use<> {
        let plant = self.plant.clone();
        move |setup| plant.lock().reset_bodies(setup)
    }

    /// Returns the hand that puts bodies where the arena asks a person to put them.
    pub fn hand(&self) -> Hand {
        Hand::new(self.plant.clone())
    }

    /// Moves the robots to random poses, as an earlier match would leave them.
    pub fn scatter(&self, setup: &Setup) {
        scatter(setup, &mut self.plant.lock());
    }

    /// Swaps or reverses each robot's motor leads at random.
    pub fn miswire(&self, seed: u64) {
        let mut random = Random::new(seed, "wiring");
        for robot in &mut self.plant.lock().robots {
            // Each of three bits is one fault. 0 is left out, and so is 7: with all three faults
            // the robot merely drives as if its back were its front.
            let fault_bits = 1 + random.bits() % 6;
            robot.wiring.swapped = fault_bits & 1 != 0;
            robot.wiring.reversed = [fault_bits & 2 != 0, fault_bits & 4 != 0];
        }
    }

    /// Returns the camera's view of the field without robots and obstacles.
    fn empty_field(&mut self) -> impl FrameSource {
        EmptyField(&mut self.camera)
    }

    #[cfg(test)]
    fn plant(&self) -> SharedPlant {
        self.plant.clone()
    }

    /// Returns an observer that measures the arena against this rig's ground truth. `tick` is the
    /// match's tick, in seconds.
    pub fn ground_truth_monitor(&self, tick: f64) -> GroundTruthMonitor {
        GroundTruthMonitor::new(self.plant.clone(), tick)
    }
}

/// Moves each robot to a random free pose from which it can drive back to its start.
fn scatter(setup: &Setup, plant: &mut Plant) {
    let mut random = Random::new(setup.seed, "scatter");
    for (body, robot) in setup.bodies.iter().enumerate().filter(|(_, body)| body.is_driven()) {
        let poses: Vec<Pose> =
            (0..setup.bodies.len()).map(|body| plant.pose_at(body, plant.time())).collect();
        let is_free = |pose: &Pose| {
            PathPlanner { setup, poses: &poses, body }.clearance(pose.position()) > 0.0
        };
        let mut random_pose = || {
            let place = Vec2::new(
                random.between(0.0, setup.size.width),
                random.between(0.0, setup.size.height),
            );
            Pose::at(place, random.between(-3.1, 3.1))
        };
        // No one can lift a virtual robot out if obstacles fence it in.
        let can_return = |pose: &Pose| {
            let mut poses: Vec<Pose> = setup.bodies.iter().map(|body| body.start).collect();
            poses[body] = *pose;
            PathPlanner { setup, poses: &poses, body }.drive_to(robot.start).is_some()
        };
        if let Some(pose) =
            (0..SCATTER_ATTEMPTS).map(|_| random_pose()).filter(is_free).find(can_return)
        {
            plant.place(body, pose);
        }
    }
}

/// Builds a rig's site and plant alone, for tests that need no pixels.
#[cfg(test)]
fn without_camera(setup: &Setup) -> (Site, SharedPlant) {
    let site = installation::site_for(setup).unwrap();
    (site.clone(), SharedPlant::new(&RigParameters::random(setup, setup.seed), &site))
}

/// A frame source that shows only the floor and the anchors (the calibration markers on it).
struct EmptyField<'a>(&'a mut VirtualCamera);

impl FrameSource for EmptyField<'_> {
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        Ok(Some(self.0.render(&[], 0.0)))
    }
}
