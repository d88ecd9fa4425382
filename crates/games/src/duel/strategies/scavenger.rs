//! Steps out of the way of flying shots, and gathers pickups while its gun charges.

use botfield_core::{Random, Vec2};

use super::dodger::Dodger;
use super::{Pilot, Tactic, UnitAction};

/// The charge at which it leaves a pickup alone, and fights.
const FIGHT_AT: f64 = 0.7;
/// In its own radii: how near a shot may pass, and a pickup that is worth a late shot.
const BERTH: f64 = 1.35;
const AT_HAND: f64 = 3.0;

#[derive(Default)]
pub(super) struct Scavenger {
    dodger: Dodger,
}

/// The move that takes it out of the line of the first shot that would hit.
fn sidestep(pilot: &Pilot<'_>) -> Option<UnitAction> {
    let body = &pilot.me.body;
    let threats =
        pilot.view.shots.iter().filter(|shot| shot.team != pilot.me.team).filter_map(|shot| {
            let (velocity, offset) =
                (Vec2::new(shot.vx, shot.vy), pilot.position - Vec2::new(shot.x, shot.y));
            let (seconds, across) =
                (offset.dot(velocity) / velocity.length_squared(), velocity.normalize().perp());
            // It is carried on a little by the speed that it has.
            let aside = across.dot(offset + body.velocity() * 0.1);
            (seconds > 0.0 && aside.abs() < BERTH * body.radius)
                .then(|| (seconds, across * aside.signum()))
        });
    let (_, nearer_side) = threats.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let has_room = pilot.has_room_at(pilot.position + nearer_side * body.radius);
    let (way, heading) = (if has_room { nearer_side } else { -nearer_side }, body.pose.heading());
    // Forward or back, whichever needs less of a turn.
    let sign = heading.dot(way).signum();
    let turn = body.pose.turn_toward(pilot.position + way * sign);
    Some(pilot.drive(sign, 0.6 * pilot.turn_by(turn).clamp(-1.0, 1.0)))
}

/// The nearest pickup that the enemy isn't much nearer to.
fn prize(pilot: &Pilot<'_>) -> Option<Vec2> {
    let distance = |place: &Vec2| place.distance(pilot.position);
    let places = pilot.view.pickups.iter().map(|pickup| Vec2::new(pickup.x, pickup.y));
    let within_reach =
        places.filter(|place| distance(place) < 1.2 * place.distance(pilot.enemy.body.position()));
    within_reach.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

impl Tactic for Scavenger {
    fn play(&mut self, pilot: &Pilot<'_>, random: &mut Random) -> UnitAction {
        let is_worth_it = |place: &Vec2| {
            pilot.charge_of(pilot.me) < FIGHT_AT
                || place.distance(pilot.position) < AT_HAND * pilot.me.body.radius
        };
        match sidestep(pilot)
            .or_else(|| prize(pilot).filter(is_worth_it).map(|place| pilot.travel_to(place)))
        {
            Some(action) => pilot.shoot(action, 0.5),
            None => self.dodger.play(pilot, random),
        }
    }
}
