//! An arena on the rig (the virtual hardware) that needs no game, with a camera that sees balls.
//!
//! Poses come straight from the rig's `plant`, which holds the bodies' true state.

use std::cell::Cell;
use std::rc::Rc;

use botfield_arena::{Arena, Hardware};
use botfield_control::{Profile, is_ball_hidden};
use botfield_core::samples::TICK;
use botfield_core::{
    Actuation, IEnvironment, Placement, Pose, PoseSource, Random, Sensed, Setup, Status,
    TrackedPose, Vec2, limit_commands,
};

use super::harness::SharedWorld;
use crate::Hand;

/// The camera's frame period and delay, in seconds.
const FRAME_PERIOD: f64 = 1.0 / 30.0;
const CAMERA_DELAY: f64 = 0.05;
/// The standard deviation of a position along each axis, in metres.
const NOISE: f64 = 0.0007;

/// Gives the true poses late and with noise, and no ball that is hidden or covered.
struct PoseCamera {
    world: SharedWorld,
    is_ball_covered: Rc<Cell<bool>>,
    frame: u32,
    random: Random,
}

impl PoseSource for PoseCamera {
    fn poll(&mut self, now: f64) -> Vec<TrackedPose> {
        let frame = ((now - CAMERA_DELAY) / FRAME_PERIOD) as u32;
        if std::mem::replace(&mut self.frame, frame) == frame {
            return Vec::new();
        }
        let time = f64::from(frame) * FRAME_PERIOD;
        let world = self.world.state.borrow();
        let pose_of = |body| world.plant.lock().pose_at(body, time);
        let in_view = world.site.bodies().enumerate().filter(|(body, listed)| {
            let is_hidden =
                || is_ball_hidden(&world.setup, *body, pose_of(*body).position(), pose_of);
            !(listed.is_ball && (self.is_ball_covered.get() || is_hidden()))
        });
        let measure = |(body, listed): (usize, botfield_arena::site::TrackedBody<'_>)| {
            let noise = Vec2::from([(); 2].map(|()| self.random.noise(NOISE)));
            let pose = Pose::at(pose_of(body).position() + noise, pose_of(body).angle);
            TrackedPose { id: listed.marker.id, pose, time }
        };
        in_view.map(measure).collect()
    }
}

pub fn hardware(world: &SharedWorld, is_ball_covered: Rc<Cell<bool>>) -> Hardware {
    let site = world.state.borrow().site.clone();
    let random = Random::new(world.state.borrow().setup.seed, "poses");
    let camera = PoseCamera { world: world.clone(), is_ball_covered, frame: 0, random };
    Hardware { poses: Box::new(camera), ..world.devices().open(&site) }
}

/// An arena that is stepped as a match would step it.
pub struct Floor {
    pub world: SharedWorld,
    pub arena: Arena,
    setup: Setup,
    pub sensed: Sensed,
    pub commands: Vec<Actuation>,
    hand: Option<Hand>,
    pub is_ball_covered: Rc<Cell<bool>>,
}

impl Floor {
    /// Begins the match `setup` on a rig that was built from `built`.
    pub fn on(built: &Setup, setup: &Setup) -> Self {
        let world = SharedWorld::new(built);
        let is_ball_covered = Rc::<Cell<bool>>::default();
        let site = world.state.borrow().site.clone();
        let hardware = hardware(&world, is_ball_covered.clone());
        let mut arena = Arena::new(site, Profile::typical().unwrap(), hardware);
        arena.initialize(setup).unwrap();
        let commands = vec![Actuation::default(); setup.bodies.len()];
        let (setup, sensed) = (setup.clone(), Sensed::default());
        Self { world, arena, setup, sensed, commands, hand: None, is_ball_covered }
    }

    /// Returns a match that has begun.
    pub fn playing(setup: &Setup) -> Self {
        let mut floor = Self::on(setup, setup);
        assert!(floor.run_until(5.0, Self::is_ready), "{:?}", floor.sensed.status);
        floor
    }

    pub fn bring_hand(&mut self) {
        self.hand = Some(Hand::new(self.world.state.borrow().plant.clone()));
    }

    /// Steps for up to `seconds`, and returns whether `is_awaited` came to hold.
    pub fn run_until(&mut self, seconds: f64, mut is_awaited: impl FnMut(&Self) -> bool) -> bool {
        (0..(seconds / TICK) as u32).any(|_| {
            let mut commands = self.commands.clone();
            if self.is_ready() {
                limit_commands(&self.setup, &self.sensed.bodies, &mut commands);
            }
            self.arena.step(&commands, &mut self.sensed).unwrap();
            self.hand.iter_mut().for_each(|hand| hand.watch(&self.sensed));
            is_awaited(self)
        })
    }

    pub fn is_ready(&self) -> bool {
        self.sensed.status == Status::Ready
    }

    pub fn says(&self, words: &str) -> bool {
        format!("{:?} {:?}", self.sensed.status, self.sensed.notices).contains(words)
    }

    pub fn position(&self, body: usize) -> Vec2 {
        self.world.state.borrow().pose(body).position()
    }

    pub fn put(&self, body: usize, x: f64, y: f64) {
        self.world.state.borrow().plant.lock().place(body, Pose::new(x, y, 0.0));
    }

    pub fn kick_off(&mut self) {
        let bodies = self.setup.bodies.iter().enumerate();
        let starts = bodies.map(|(body, placed)| Placement { body, pose: placed.start });
        self.arena.place(&starts.collect::<Vec<_>>());
    }
}
