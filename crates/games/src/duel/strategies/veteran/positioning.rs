//! Chooses where `veteran` should be. Each candidate spot is valued in health: the shot that the
//! unit could fire from it, less the shot that it would take there and the time lost for the zone.

use std::f64::consts::TAU;

use botfield_core::{Vec2, fast_direction};

use super::gunnery::{opening, seconds_to_aim, seconds_to_full, seconds_to_turn, threat};
use crate::duel::strategies::unit_controller::UnitController;
use crate::duel::strategies::zone_plan::{ZonePlan, trip_seconds};

/// The distances of the candidate spots around the unit, in its radii.
const NEAR_RINGS: [f64; 3] = [1.0, 2.0, 3.5];
/// The distances of the candidate spots around the plan's centre, in the plan's radii.
const ZONE_RINGS: [f64; 2] = [0.5, 0.98];
/// The number of spots on each ring.
const RING_SPOTS: u32 = 10;
/// The seconds that starting and stopping add to a trip.
const START_SECONDS: f64 = 0.03;
/// The way round a body adds about this fraction of the cost of pushing through it.
const DETOUR_FRACTION: f64 = 0.4;
/// The longest that a detour is assumed to be, in the unit's radii.
const MAX_DETOUR: f64 = 10.0;
/// The seconds that the unit needs after its shot to get back into cover.
const ESCAPE_SECONDS: f64 = 0.5;
/// A shot that is due this many seconds after the enemy's can be planned once that one is past.
const REPLAN_SECONDS: f64 = 0.5;
/// The weight of such a later shot.
const LATER_SHOT_WEIGHT: f64 = 0.05;
/// The weight of the enemy's shot against the unit's own. The enemy doesn't always hit.
const THREAT_WEIGHT: f64 = 1.0;
/// The chance that the enemy fires early at a unit that is on its way to cover.
const EARLY_SHOT_CHANCE: f64 = 0.3;
/// The fraction of a hit's damage that driving across the line of fire avoids.
const DODGE_FRACTION: f64 = 0.25;
/// The seconds over which a shot's chance falls from 1 to 0, as the time to get ready runs out.
const TIMING_SPREAD: f64 = 0.25;
/// The cost of a second of driving, as a fraction of a full shot.
const DRIVING_COST: f64 = 0.02;
/// The cost of each second between a spot and the plan's disc, as a fraction of a full shot.
const DISTANCE_COST: f64 = 0.1;
/// The bonus of the spot that was chosen before, as a fraction of a full shot.
const COMMITMENT: f64 = 0.04;
/// The worth of a pickup, as a fraction of a full shot.
const PICKUP_WORTH: f64 = 1.5;

/// What the value of a spot depends on in this tick.
pub(super) struct Positioning<'a> {
    controller: &'a UnitController<'a>,
    plan: ZonePlan,
    /// The seconds until the unit's gun is full.
    until_mine: f64,
    /// The seconds until the enemy is expected to fire.
    until_theirs: f64,
    /// How squarely the enemy could hit the unit where it stands.
    threat_here: f64,
}

impl<'a> Positioning<'a> {
    pub fn new(controller: &'a UnitController<'a>, plan: ZonePlan, until_theirs: f64) -> Self {
        Self {
            controller,
            plan,
            until_mine: seconds_to_full(controller, controller.me),
            until_theirs,
            threat_here: threat(controller, controller.position),
        }
    }

    /// Returns the spot of the highest value. `previous` is the one that was chosen last.
    pub fn best_spot(&self, previous: Option<Vec2>) -> Vec2 {
        let Self { controller, plan, .. } = *self;
        let ring = |centre: Vec2, radius: f64, first: Vec2| {
            let turn = fast_direction(TAU / f64::from(RING_SPOTS));
            (0..RING_SPOTS).scan(first * radius, move |offset, _| {
                Some(centre + std::mem::replace(offset, turn.rotate(*offset)))
            })
        };
        // Rings that turn with the unit, and not with the field, play alike from either end.
        let near = NEAR_RINGS.into_iter().flat_map(|radii| {
            ring(controller.position, radii * controller.me.body.radius, controller.heading)
        });
        let in_zone = ZONE_RINGS
            .into_iter()
            .flat_map(|radii| ring(plan.centre, radii * plan.radius, controller.heading));
        let pickups = controller.view.pickups.iter().map(|pickup| {
            let position = Vec2::new(pickup.x, pickup.y);
            (position, PICKUP_WORTH)
        });
        let spots = near.chain(in_zone).chain([plan.centre]).map(|spot| (spot, 0.0));
        let spots = spots.chain(previous.map(|spot| (spot, COMMITMENT))).chain(pickups);
        let mut best = (controller.position, self.value(controller.position));
        for (spot, bonus) in spots.filter(|(spot, _)| controller.fits_on_field_at(*spot)) {
            let value = self.value(spot) + bonus;
            if value > best.1 {
                best = (spot, value);
            }
        }
        best.0
    }

    /// Estimates the metres that what lies between two points adds to the way.
    fn detour(&self, from: Vec2, to: Vec2) -> f64 {
        let most = MAX_DETOUR * self.controller.me.body.radius;
        (self.controller.blockage(from, to) * DETOUR_FRACTION).min(most)
    }

    /// Returns the seconds of the trip to `spot`, and the heading on arrival.
    fn trip(&self, spot: Vec2) -> (f64, Vec2) {
        let controller = self.controller;
        let leg = spot - controller.position;
        let distance = leg.length();
        if distance < super::ARRIVAL_DISTANCE * controller.me.body.radius {
            return (0.0, controller.heading);
        }
        let heading = leg / distance * leg.dot(controller.heading).signum();
        let detour = self.detour(controller.position, spot);
        let seconds = START_SECONDS * controller.pace()
            + seconds_to_turn(controller, controller.heading, heading)
            + trip_seconds(controller, distance + detour);
        (seconds, heading)
    }

    /// Returns how squarely the enemy's full shot hits, if it comes during the trip to `spot`.
    fn threat_on_the_way(&self, spot: Vec2, heading: Vec2, trip: f64) -> f64 {
        let controller = self.controller;
        let turn = seconds_to_turn(controller, controller.heading, heading);
        if self.until_theirs <= turn {
            return self.threat_here;
        }
        let point = controller.position.lerp(spot, (self.until_theirs - turn) / (trip - turn));
        let line = (point - controller.enemy.body.position()).normalize_or_zero();
        threat(controller, point) * (1.0 - DODGE_FRACTION * line.perp_dot(heading).abs())
    }

    /// Returns the value of going to `spot` and staying until the next shot, in full shots.
    fn value(&self, spot: Vec2) -> f64 {
        let Self { controller, plan, until_mine, until_theirs, .. } = *self;
        let gun = &controller.rules.gun;
        let pace = controller.pace();
        let (trip, heading) = self.trip(spot);

        let is_mine_later = until_mine > until_theirs + REPLAN_SECONDS * pace;
        let spare = until_mine - trip - seconds_to_aim(controller, spot, heading);
        let chance =
            if trip == 0.0 { 1.0 } else { (0.5 + spare / (TIMING_SPREAD * pace)).clamp(0.0, 1.0) };
        let weight = if is_mine_later { LATER_SHOT_WEIGHT } else { 1.0 };
        let dealt = if chance > 0.0 { weight * chance * opening(controller, spot) } else { 0.0 };

        // The enemy may fire at the unit before it gets away, or while it stays at the spot.
        let their_shot = |seconds: f64| {
            let charge = 1.0 - (until_theirs - seconds) / gun.full_charge;
            gun.strength(charge.clamp(0.0, 1.0))
        };
        let there = if trip < until_theirs {
            threat(controller, spot)
        } else {
            self.threat_on_the_way(spot, heading, trip)
        };
        let taken = (self.threat_here * their_shot(trip) * EARLY_SHOT_CHANCE)
            .max(there * their_shot(until_mine + ESCAPE_SECONDS * pace));

        let beyond = spot.distance(plan.centre) - plan.radius;
        let remaining = if beyond > 0.0 {
            let entry = spot.move_towards(plan.centre, beyond);
            trip_seconds(controller, beyond + self.detour(spot, entry))
        } else {
            0.0
        };
        let stay = if is_mine_later { until_theirs } else { until_mine };
        let is_inside_now = controller.position.distance(plan.centre) <= plan.radius;
        let arrival = match (beyond > 0.0, is_inside_now) {
            (true, _) => trip.max(stay) + remaining + START_SECONDS * pace,
            (false, true) => 0.0,
            (false, false) => trip,
        };
        let lost = plan.urgency * (arrival - plan.slack).max(0.0) / gun.damage.max(1.0);

        dealt
            - THREAT_WEIGHT * taken
            - lost
            - (DRIVING_COST * trip + DISTANCE_COST * remaining) / pace
    }
}
