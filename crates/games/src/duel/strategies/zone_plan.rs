//! Decides whether a unit (robot) goes for the zone as it lies or for its next place, and how
//! urgently. Times are in seconds for the standard robot, and are stretched for a slower one.

use botfield_core::Vec2;

use super::unit_controller::UnitController;
use crate::duel::UnitView;

/// How many times as long as the straight line a way across the field is.
const WINDING: f64 = 1.3;
/// The fraction of the zone's radius within which the unit stays, to allow for overshoot.
const SAFE_FRACTION: f64 = 0.6;
/// The unit gives up a race in which the enemy is this many seconds ahead, and on its way.
const LOST_RACE_SECONDS: f64 = 0.3;
/// The unit goes for a zone only if it would hold it for this many seconds.
const MIN_HOLD_SECONDS: f64 = 1.5;
/// The unit leaves for the next place this many seconds sooner than it must, if it can be first.
const HEAD_START: f64 = 0.35;
/// The seconds by which the unit must be nearer to the next place than the enemy, to leave early.
const STEAL_MARGIN: f64 = 0.0;
/// The seconds by which the unit wants to be at the next place before the zone or the enemy.
const ARRIVAL_MARGIN: f64 = 0.2;
/// The unit waits within this fraction of the enemy's distance from the next place's centre.
const GUARD_FRACTION: f64 = 0.25;
/// How many times as much a second's delay costs in a close race, which it may lose.
const RACE_URGENCY: f64 = 2.3;
/// A race is close if the unit leads by fewer seconds than this.
const CLOSE_RACE_SECONDS: f64 = 2.2;

/// The disc in which the unit should be, and the cost of being late.
#[derive(Clone, Copy)]
pub(super) struct ZonePlan {
    pub centre: Vec2,
    pub radius: f64,
    /// The seconds for which the unit may still be elsewhere.
    pub slack: f64,
    /// The health that each further second costs.
    pub urgency: f64,
}

/// Returns the seconds that so many metres take at top speed.
pub(super) fn trip_seconds(controller: &UnitController<'_>, metres: f64) -> f64 {
    metres.max(0.0) / controller.rules.robot.top_speed
}

impl ZonePlan {
    pub fn new(controller: &UnitController<'_>) -> Self {
        let UnitController { me, enemy, view, rules, .. } = *controller;
        let zone = view.zone;
        let (here, next) = (zone.position(), zone.next.position());
        if !rules.has_zone() {
            // With nothing to hold, the unit only keeps near enough to find a line of fire.
            let radius = 6.0 * me.body.radius;
            return Self { centre: enemy.body.position(), radius, slack: 0.0, urgency: 0.0 };
        }
        let pace = controller.pace();
        let seconds_to = |unit: &UnitView, centre: Vec2| {
            let metres = unit.body.position().distance(centre) - zone.radius;
            trip_seconds(controller, metres * WINDING)
        };
        let lead = |centre: Vec2| seconds_to(enemy, centre) - seconds_to(me, centre);
        let is_enemy_coming = enemy.body.velocity().dot(here - enemy.body.position())
            > 0.3 * rules.robot.top_speed * enemy.body.position().distance(here);
        let can_take_next = lead(next) > STEAL_MARGIN * pace
            && zone.time_left < seconds_to(me, next) + HEAD_START * pace;
        let wants_this = match zone.holder {
            Some(team) => team == me.team && !can_take_next,
            None => {
                seconds_to(me, here) + MIN_HOLD_SECONDS * pace < zone.time_left
                    && !(is_enemy_coming && lead(here) < -LOST_RACE_SECONDS * pace)
            }
        };
        let centre = if wants_this { here } else { next };
        let is_close = lead(centre) < CLOSE_RACE_SECONDS * pace;
        let urgency = rules.zone.drain * if is_close { RACE_URGENCY } else { 1.0 };
        let radius = zone.radius * SAFE_FRACTION;
        if wants_this {
            return Self { centre, radius, slack: 0.0, urgency };
        }
        // If both are inside when the zone arrives, it goes to the one nearer to the centre.
        let radius = radius.min(GUARD_FRACTION * enemy.body.position().distance(next));
        let slack = zone.time_left.min(seconds_to(enemy, next)) - ARRIVAL_MARGIN * pace;
        Self { centre, radius, slack: slack.max(0.0), urgency }
    }
}
