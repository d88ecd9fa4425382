//! Notices that a fish is stuck, and frees it with a hard turn to a random side.
//!
//! A fish is commanded by two gears: a level of speed and a level of turn, each from 0 to 14.

use botfield_core::{Gears, Pose, Random, wrap_angle};

use crate::fish::action::GearPair;

/// A fish is stuck if it makes no progress for this many seconds.
const STUCK_SECONDS: f64 = 10.0;
/// Moving farther than this many metres counts as progress.
const PROGRESS_DISTANCE: f64 = 0.14;
/// Turning by more than this many radians counts as progress.
const PROGRESS_ANGLE: f64 = 0.24;
const ESCAPE_SPEED_GEAR: u8 = 6;
/// The mean duration of an escape, in seconds.
const ESCAPE_SECONDS: f64 = 2.7;

/// One fish's progress, and any escape that is under way. Times are seconds of the match.
#[derive(Default, Clone, Copy)]
pub(super) struct StuckRecovery {
    /// The pose at which the fish last made progress.
    progress_pose: Pose,
    /// The time at which it last made progress or began an escape.
    progress_time: f64,
    escape_turn_gear: u8,
    escape_until: f64,
}

impl StuckRecovery {
    /// Returns the gears of an escape while one lasts. A fish with no ball to push is meant to
    /// wait, so it never counts as stuck.
    pub fn update(
        &mut self,
        pose: Pose,
        has_ball: bool,
        now: f64,
        random: &mut Random,
    ) -> Option<GearPair> {
        let has_moved = pose.position().distance(self.progress_pose.position()) > PROGRESS_DISTANCE
            || wrap_angle(pose.angle - self.progress_pose.angle).abs() > PROGRESS_ANGLE;
        if !has_ball || has_moved {
            self.progress_pose = pose;
            self.progress_time = now;
        } else if now - self.progress_time > STUCK_SECONDS {
            self.progress_time = now;
            // Turn gear 0 is hard left, and the top gear is hard right.
            self.escape_turn_gear = Gears::TOP * u8::from(random.chance(0.5));
            self.escape_until = now + ESCAPE_SECONDS * random.between(0.5, 1.5);
        }
        (now < self.escape_until).then_some([ESCAPE_SPEED_GEAR, self.escape_turn_gear])
    }
}
