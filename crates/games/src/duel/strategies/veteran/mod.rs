//! The `veteran` strategy races for the zone, is in cover or side-on when the enemy's gun is
//! full, and comes out to fire while that gun reloads.
//!
//! It is a tactic: the behaviour of one unit (robot) in the duel. Its times are in seconds for the
//! standard robot, and are stretched for a slower one.

mod gunnery;
mod positioning;
mod rhythm;

use botfield_core::{Random, Vec2};

use self::gunnery::{best_line, seconds_to_aim, seconds_to_full, threat, wants_to_fire};
use self::positioning::Positioning;
use self::rhythm::Rhythm;
use super::scavenger::sidestep;
use super::tactic::Tactic;
use super::unit_controller::UnitController;
use super::zone_plan::ZonePlan;
use crate::duel::UnitAction;

/// The seconds from one choice of a spot to the next.
const PLAN_PERIOD: f64 = 0.1;
/// A spot within this many of the unit's radii counts as reached.
const ARRIVAL_DISTANCE: f64 = 0.4;
/// The seconds by which the unit begins to aim sooner than it must.
const AIM_MARGIN: f64 = 0.1;
/// At its spot, the unit faces the enemy from this many seconds before its gun is full.
const FACING_SECONDS: f64 = 1.1;
/// The least fraction of the full damage for which the unit stops on its way, to shoot.
const WORTHWHILE_HIT: f64 = 0.6;
/// While it aims, the unit drives toward its spot with this power for each of its radii, so that it
/// isn't shoved away.
const HOLDING_GAIN: f64 = 0.6;
/// The unit turns its front away from this many seconds before the enemy's gun is full.
const GUARD_SECONDS: f64 = 0.45;
/// It does so only if it then has this many seconds left to aim its own shot.
const GUARD_MARGIN: f64 = 0.45;
/// It stops driving for that if the cosine of the angle from its heading to the enemy is over this.
const GUARD_FACING: f64 = 0.3;

#[derive(Default)]
pub(super) struct Veteran {
    /// Where the unit is going, or standing.
    spot: Option<Vec2>,
    next_plan_time: f64,
    rhythm: Rhythm,
}

impl Veteran {
    /// Chooses the motors' commands.
    fn steer(&mut self, controller: &UnitController<'_>) -> UnitAction {
        let now = controller.view.time;
        let pace = controller.pace();
        let until_theirs = self.rhythm.seconds_to_their_shot(controller);
        if now >= self.next_plan_time {
            self.next_plan_time = now + PLAN_PERIOD * pace;
            let plan = ZonePlan::new(controller);
            self.spot = Some(Positioning::new(controller, plan, until_theirs).best_spot(self.spot));
        }
        let spot = self.spot.unwrap_or(controller.position);
        let has_arrived =
            spot.distance(controller.position) < ARRIVAL_DISTANCE * controller.me.body.radius;
        let until_mine = seconds_to_full(controller, controller.me);
        let line = best_line(controller, controller.position);
        let aim_seconds = seconds_to_aim(controller, controller.position, controller.heading);
        let must_aim = until_mine < aim_seconds + AIM_MARGIN * pace && line.hit >= WORTHWHILE_HIT;
        let may_aim = has_arrived && until_mine < FACING_SECONDS * pace;
        let must_guard = until_theirs < GUARD_SECONDS * pace
            && until_mine > until_theirs + GUARD_MARGIN * pace
            && controller.rules.gun.side_damage < 1.0
            && threat(controller, controller.position) > 0.0;
        let can_kill = line.hit > 0.0 && controller.can_kill(line.hit);
        if can_kill || ((must_aim || may_aim) && !must_guard) {
            let ahead = (spot - controller.position).dot(controller.heading);
            return controller
                .aim_at(line.target, HOLDING_GAIN * ahead / controller.me.body.radius);
        }
        if let Some(action) = sidestep(controller) {
            return action;
        }
        let facing = controller.heading.dot(controller.to_enemy.normalize_or_zero());
        if has_arrived || (must_guard && facing > GUARD_FACING) {
            // Side-on, the unit shows its armour, and can leave the line of fire without turning.
            return controller.move_along(controller.to_enemy.perp(), 0.0);
        }
        controller.move_to(spot)
    }
}

impl Tactic for Veteran {
    fn play(&mut self, controller: &UnitController<'_>, random: &mut Random) -> UnitAction {
        UnitAction {
            start_charging: self.rhythm.wants_to_charge(controller, random),
            fire: wants_to_fire(controller),
            ..self.steer(controller)
        }
    }
}
