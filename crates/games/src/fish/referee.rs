//! The [`Referee`], through which a mission (one of the fish game's sets of rules, such as water
//! polo) acts after each tick. It reads positions and touches, awards points, moves bodies and
//! sends fish off.

use std::f64::consts::TAU;

use botfield_core::{Contact, Placement, Pose, Sensed, Setup, Touched, Vec2, direction};
use botfield_sim::physics::Occupancy;

use super::fish_state::FishState;
use super::layout::PoolLayout;
use super::settings::Settings;

/// A mission's access to the match after a tick.
///
/// Missions deal in sides, not teams, because teams swap ends. Side 0 is the team that began this
/// period (a half, a turn or sudden death) on the left, or the team whose turn it is.
pub(super) struct Referee<'a> {
    pub layout: &'a PoolLayout,
    pub settings: &'a Settings,
    /// Each side's points in this period.
    pub points: &'a mut [i64; 2],
    /// A mission sets this to put every body back at its start.
    pub needs_kick_off: bool,
    /// A mission sets this when the team has completed its task, which ends its turn.
    pub is_turn_finished: bool,
    // Missions use the remaining fields only through the methods below.
    pub setup: &'a Setup,
    pub sensed: &'a Sensed,
    pub fish: &'a mut [FishState],
    /// The moves of bodies that the simulator will make before the next tick.
    pub placements: &'a mut Vec<Placement>,
}

impl Referee<'_> {
    /// Returns the body indices of one side's fish.
    pub fn fish_of(&self, side: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.fish.len()).filter(move |fish| self.fish[*fish].side == Some(side))
    }

    /// Returns the body indices of the balls, in the order of the layout.
    pub fn balls(&self) -> std::ops::Range<usize> {
        self.fish.len()..self.fish.len() + self.layout.balls.len()
    }

    /// Returns the position of a body's centre, without the noise that strategies get.
    pub fn position_of(&self, body: usize) -> Vec2 {
        self.sensed.bodies[body].pose.position()
    }

    /// Returns whether the fish touched the ball in this tick.
    pub fn has_touched(&self, fish: usize, ball: usize) -> bool {
        self.sensed.contacts.contains(&Contact { body: fish, with: Touched::Body(ball) })
    }

    /// Moves a body to `pose`, or to the nearest free spot on rings around it. If no spot is free,
    /// the body stays where it is.
    pub fn move_body(&mut self, body: usize, pose: Pose) {
        /// The distance between rings, in metres.
        const RING_SPACING: f64 = 0.05;
        const RINGS: i32 = 39;
        const SPOTS_PER_RING: i32 = 16;
        let pose_of = |body: usize| {
            let pending = self.placements.iter().rfind(|placement| placement.body == body);
            Some(pending.map_or(self.sensed.bodies[body].pose, |placement| placement.pose))
        };
        let occupancy = Occupancy { setup: self.setup, pose_of, joint_angles: &self.sensed.joints };
        let offsets = (1..=RINGS).flat_map(|ring| {
            (0..SPOTS_PER_RING).map(move |spot| {
                let angle = TAU * f64::from(spot) / f64::from(SPOTS_PER_RING);
                direction(angle) * RING_SPACING * f64::from(ring)
            })
        });
        let mut candidates = [Vec2::ZERO]
            .into_iter()
            .chain(offsets)
            .map(|offset| Pose::at(pose.position() + offset, pose.angle));
        let free = candidates.find(|pose| occupancy.can_place(body, *pose));
        self.placements.extend(free.map(|pose| Placement { body, pose }));
    }

    /// Moves a fish to `pose`, and ignores its commands for `seconds`.
    pub fn send_off(&mut self, fish: usize, pose: Pose, seconds: f64) {
        self.fish[fish].penalty_ticks = self.settings.ticks(seconds);
        self.move_body(fish, pose);
    }
}
