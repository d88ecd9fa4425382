//! Quick driving and fine aiming for one unit (robot), which the stronger tactics add to the basic
//! moves of the [`UnitController`].

use botfield_core::{Vec2, bearing_of};

use super::unit_controller::{AIM_LAG_SECONDS, UnitController};
use crate::duel::UnitAction;

/// Forward power falls with the heading error, and is zero from this many radians.
const MAX_MOVING_ERROR: f64 = 1.5;
/// The unit slows down within this many of its radii from its goal.
const BRAKING_DISTANCE: f64 = 0.4;
/// While the unit aims, forward power is zero from this many radians of error.
const MAX_AIMING_ERROR: f64 = 0.4;
/// The least wheel speed while aiming, as a fraction of the usual one.
const AIMING_MIN_SPEED: f64 = 0.5;
/// How many times as hard as usual the unit turns toward its target.
const AIMING_GAIN: f64 = 1.6;
/// The seconds by which the aim leads a moving enemy, as a multiple of the heading's lag.
const AIMING_LEAD: f64 = 0.85;

impl UnitController<'_> {
    /// Drives to `goal` by the shortest way, forward or backward.
    pub fn move_to(&self, goal: Vec2) -> UnitAction {
        let power = self.position.distance(goal) / (BRAKING_DISTANCE * self.me.body.radius);
        self.move_along(self.next_waypoint(goal) - self.position, power.min(1.0))
    }

    /// Drives along `way` with `power`, forward or backward, whichever needs the smaller turn.
    pub fn move_along(&self, way: Vec2, power: f64) -> UnitAction {
        let sign = way.dot(self.heading).signum();
        let angle = bearing_of(Vec2::new(self.heading.dot(way), self.heading.perp_dot(way)) * sign);
        let forward = sign * power * (1.0 - angle.abs() / MAX_MOVING_ERROR).max(0.0);
        self.drive(forward, self.turn_power_for(angle))
    }

    /// Turns to a point on the enemy, and follows it as the enemy moves. Once that is roughly
    /// ahead, it also drives with the power `forward`.
    pub fn aim_at(&self, target: Vec2, forward: f64) -> UnitAction {
        let drift = self.enemy.body.velocity() - self.me.body.velocity();
        let lead = self.enemy_travel_during_shot() + drift * AIM_LAG_SECONDS * AIMING_LEAD;
        let angle = self.me.body.pose.turn_toward(target + lead);
        let forward = forward.clamp(-1.0, 1.0) * (1.0 - angle.abs() / MAX_AIMING_ERROR).max(0.0);
        self.drive_finely(forward, AIMING_GAIN * self.turn_power_for(angle), AIMING_MIN_SPEED)
    }
}
