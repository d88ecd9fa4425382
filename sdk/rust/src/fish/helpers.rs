//! Line of sight, ways round obstacles, and steering to a place.

use super::{Fish, World};
use crate::navigation::{Mover, PathFollower, Shape, Surroundings};
use crate::Located;

/// The radius of the disc that stands for a fish, in metres. Its tail follows where its body went.
const RADIUS: f64 = 0.11;
/// A fish has arrived within this many metres. Its position's noise allows no less.
const ARRIVAL: f64 = 0.07;
/// The rate of turn for each radian of error, a second.
const TURN_GAIN: f64 = 1.5;
/// The speed for each metre left, a second.
const APPROACH_GAIN: f64 = 0.6;
/// From this error in radians, a fish turns on the spot.
const MAX_SWIMMING_ERROR: f64 = 0.6;

impl World {
    /// Whether no wall or bar lies within `margin` metres of the line between two places.
    pub fn line_of_sight(&self, from: impl Located, to: impl Located, margin: f64) -> bool {
        self.scenery().line_of_sight(from.place(), to.place(), margin)
    }

    /// The corners of the shortest way to `goal` that `fish` fits through, and then its end. If it
    /// doesn't fit at `goal`, the way ends beside it. With no way, the list is empty.
    pub fn path(&self, fish: Fish, goal: impl Located) -> Vec<(f64, f64)> {
        self.scenery().path(Mover::still(fish.id, fish.place(), RADIUS), goal.place())
    }

    /// Swims to `goal` round walls and bars, and stops there. Call it in every tick.
    /// It returns whether the fish has arrived.
    #[track_caller]
    pub fn swim_to(&mut self, fish: Fish, goal: impl Located) -> bool {
        let around = self.scenery();
        let me = Mover::still(fish.id, fish.place(), RADIUS);
        let follower = self.followers.entry(fish.id).or_insert_with(|| PathFollower::new(ARRIVAL));
        let Some(leg) = follower.follow(&around, me, fish.angle, goal.place(), self.time) else {
            let has_arrived = follower.has_arrived;
            self.swim(fish, 0, self.turn_gear(0.0));
            return has_arrived;
        };
        let speeds = self.rules.speeds;
        let speed = speeds.into_iter().fold(0.0, f64::max).min(APPROACH_GAIN * leg.remaining)
            * (1.0 - leg.error.abs() / MAX_SWIMMING_ERROR);
        // A fish can't turn in speed gear 0.
        let error = |gear: &usize| (speeds[*gear] - speed).abs();
        let gear = (1..speeds.len()).min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(1);
        self.swim(fish, gear as i32, self.turn_gear(TURN_GAIN * leg.error));
        false
    }

    /// Balls and other fish give way, so only walls and bars are avoided.
    fn scenery(&self) -> Surroundings {
        let mut around = Surroundings::new(self.width, self.height, &self.rules.walls, &[]);
        let bars = self.moving.iter().map(|bar| Shape::rectangle(bar.pose, bar.length, bar.width));
        around.walls.extend(bars);
        around
    }
}
