//! What a mission provides, and what it may see and do after each tick.

use std::f64::consts::TAU;

use botfield_core::{
    Contact, Invalid, Placement, Pose, Scene, Sensed, Setup, Touched, Vec2, direction,
};
use botfield_sim::physics::Occupancy;

use super::layout::{Format, Layout};
use super::{Athlete, Settings, Values};

/// A mission as the product lists it.
pub(super) struct Entry {
    /// The game's name, which begins with `fish-`.
    pub name: &'static str,
    /// YAML that is laid over `resources/games/fish.yaml`. `mission` repeats the name.
    pub settings: &'static str,
    pub format: Format,
    pub create: Create,
}

pub(super) type Create = fn(&Settings) -> Result<(Layout, Box<dyn Mission>), Invalid>;

/// The rules of one half or one turn. Each gets a fresh copy.
pub(super) trait Mission: Send + Sync {
    fn judge(&mut self, play: &mut Play<'_>);

    /// Names the values that strategies and the page get.
    fn publish(&self, _values: &mut Values) {}

    /// Marks on the pool's floor.
    fn draw(&self, _layout: &Layout, _scene: &mut Scene) {}

    /// Whether `scripted` must have this fish of its team touch the ball before it goes on.
    fn wants_a_touch(&self, _values: &Values, _fish: usize) -> bool {
        false
    }

    /// Begins a half or a turn.
    fn begin(&mut self);
}

/// The pool after a tick. Side 0 is the team that began this half on the left, or whose turn it is.
pub(super) struct Play<'a> {
    pub layout: &'a Layout,
    pub settings: &'a Settings,
    /// By side, in this half or turn.
    pub points: &'a mut [i64; 2],
    /// Set it to put everything back at its start.
    pub kicks_off: bool,
    /// Set it to end a team's turn.
    pub is_finished: bool,
    pub(super) setup: &'a Setup,
    pub(super) sensed: &'a Sensed,
    pub(super) athletes: &'a mut [Athlete],
    pub(super) placements: &'a mut Vec<Placement>,
}

impl Play<'_> {
    /// Their bodies.
    pub fn fish_of(&self, side: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.athletes.len()).filter(move |fish| self.athletes[*fish].side == Some(side))
    }

    /// Their bodies, in the order of the layout.
    pub fn balls(&self) -> std::ops::Range<usize> {
        self.athletes.len()..self.athletes.len() + self.layout.balls.len()
    }

    pub fn place_of(&self, body: usize) -> Vec2 {
        self.sensed.bodies[body].pose.position()
    }

    /// In this tick.
    pub fn has_touched(&self, fish: usize, ball: usize) -> bool {
        self.sensed.contacts.contains(&Contact { body: fish, with: Touched::Body(ball) })
    }

    /// Moves a body to `pose`, or as near to it as there is room.
    pub fn put(&mut self, body: usize, pose: Pose) {
        const STEP: f64 = 0.05;
        let pose_of = |body: usize| {
            let placed = self.placements.iter().rfind(|placement| placement.body == body);
            Some(placed.map_or(self.sensed.bodies[body].pose, |placement| placement.pose))
        };
        let standing = Occupancy { setup: self.setup, pose_of, tails: &self.sensed.joints };
        let around = (1..40).flat_map(|ring| {
            (0..16)
                .map(move |step| direction(TAU * f64::from(step) / 16.0) * STEP * f64::from(ring))
        });
        let mut poses = [Vec2::ZERO]
            .into_iter()
            .chain(around)
            .map(|offset| Pose::at(pose.position() + offset, pose.angle));
        let free = poses.find(|pose| standing.has_room(body, *pose));
        self.placements.extend(free.map(|pose| Placement { body, pose }));
    }

    /// Makes a fish wait at `pose`.
    pub fn send_off(&mut self, fish: usize, pose: Pose, seconds: f64) {
        self.athletes[fish].waiting = self.settings.ticks(seconds);
        self.put(fish, pose);
    }
}
