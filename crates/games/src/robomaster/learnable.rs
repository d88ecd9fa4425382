//! RoboMaster as numbers. `docs/reference/learning.md` lists them.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use botfield_core::{
    Game, Learnable, ObservationEncoder, ObservationKind, Sensed, Vec2, quick_direction,
};

use super::field::Field;
use super::grid::ZONES;
use super::picture::Camera;
use super::settings::Class;
use super::view::is_in_sight;
use super::{
    Action, Kind, RoboMaster, Settings, UNITS, UnitAction, UnitView, View, team_of, unit_name,
};
use crate::observing::{ahead_and_left, clamped};

/// The numbers that go with a picture, and those of a vector.
const OWN: usize = 14;
const RAYS: usize = 8;
const VECTOR: usize = OWN + 8 + RAYS + 5 * (UNITS - 1);

struct Eyes {
    field: Arc<Field>,
    rules: Settings,
    /// By class: what turns its gauges, the time and the scores into shares.
    scales: [[f64; 6]; 3],
    /// One over the map's sides, over its longer side, and over the distance to a corner of the square.
    lengths: (Vec2, f64, f64),
    camera: Option<Camera>,
    /// For each node of the ways, how far the walls are to the east, the north-east and so on, in 255ths of the vision.
    rays: Vec<[u8; RAYS]>,
}

impl Learnable for RoboMaster {
    const ACTIONS: usize = 3;
    const REWARDS: &'static [(&'static str, f64)] = &[
        ("score", 0.05),
        ("conceded", -0.05),
        ("health", 0.5),
        ("damage", 0.5),
        ("centre", 0.2),
        ("approach", 1.5),
    ];

    fn agent_name(&self, unit: usize) -> String {
        unit_name(unit)
    }

    fn senses(&self, sight: ObservationKind) -> Box<dyn ObservationEncoder<Self>> {
        let (rules, field) = (&self.settings, self.field.clone());
        let (camera, rays) = match sight {
            ObservationKind::Picture(side) => {
                (Some(Camera::new(rules, field.clone(), side)), Vec::new())
            }
            ObservationKind::Vector => (None, field.ways.rays(rules.robot_vision)),
        };
        let scales = Kind::ALL.map(|kind| {
            let Class { health, bullets, cooldown, rebirth, .. } = rules.class(kind);
            let [cooldown, rebirth, time] = [cooldown, rebirth.into(), self.last_tick.into()]
                .map(|ticks: f64| ticks * rules.tick);
            [health.into(), bullets.max(1).into(), cooldown, rebirth, time, rules.victory_reward]
                .map(f64::recip)
        });
        let extent = Vec2::new(field.size.width, field.size.height);
        let lengths =
            (extent.recip(), extent.max_element().recip(), FRAC_1_SQRT_2 / self.sight_range());
        Box::new(Eyes { rules: rules.clone(), scales, lengths, field, camera, rays })
    }

    fn clear(action: &mut Action) {
        action.units.clear();
    }

    fn command(unit: usize, values: &[f32], action: &mut Action) {
        action.units.push(UnitAction::new(
            unit,
            [values[0], values[1]].map(f64::from),
            values[2] > 0.0,
        ));
    }

    fn tally(&self, term: usize, id: usize, sensed: &Sensed) -> f64 {
        let unit = &self.units[id];
        match term {
            0 => self.score(team_of(id)) as f64,
            1 => self.score(1 - team_of(id)) as f64,
            2 => f64::from(unit.health) / f64::from(unit.class.health),
            3 => unit.shooting.damage as f64 / f64::from(self.units[0].class.health),
            4 => f64::from(unit.ticks_in_centre) * self.settings.tick,
            _ => {
                let place = self.shown_pose(id, sensed.bodies[id].pose).position();
                -self.field.metres_to_centre(place) / self.settings.robot_vision
            }
        }
    }
}

impl Field {
    /// Around the walls. Where no way leads there it is the straight line.
    fn metres_to_centre(&self, place: Vec2) -> f64 {
        let (ways, goal) = (&self.ways, self.to_zones[0].goal);
        let distances = self.to_centre.get_or_init(|| {
            let inside = ways.nodes().filter(|node| self.plan.at(ways.point(*node)) == ZONES[0]);
            ways.distances(inside.chain([ways.node(goal)]), ways.least_clearance())
        });
        Some(distances[ways.node(place)])
            .filter(|metres| metres.is_finite())
            .unwrap_or_else(|| place.distance(goal))
    }
}

impl Eyes {
    #[inline]
    fn own_state(&self, view: &View, me: &UnitView, heading: Vec2) -> [f32; OWN] {
        let (gauges, scales) = (me.gauges.unwrap_or_default(), &self.scales[me.kind as usize]);
        let share = |scale: usize, part: f64| ((part * scales[scale]) as f32).clamp(0.0, 1.0);
        [
            share(0, gauges.health.into()),
            share(1, gauges.bullets.into()),
            share(2, gauges.cooldown),
            share(3, gauges.rebirth),
            me.is_alive.into(),
            heading.x as f32,
            heading.y as f32,
            (me.kind == Kind::Infantry).into(),
            (me.kind == Kind::Hero).into(),
            (me.kind == Kind::Sentry).into(),
            [1.0, -1.0][me.team],
            share(4, view.time_left),
            share(5, view.scores[me.team] as f64),
            share(5, view.scores[1 - me.team] as f64),
        ]
    }
}

impl ObservationEncoder<RoboMaster> for Eyes {
    fn shape(&self) -> (usize, usize) {
        self.camera.as_ref().map_or((VECTOR, 0), |camera| (OWN, camera.side))
    }

    fn observe(&self, view: &View, id: usize, numbers: &mut [f32], picture: &mut [u8]) {
        let (Some(me), rules, field) = (view.unit(id), &self.rules, &self.field) else { return };
        let (place, range) = (me.pose.position(), rules.robot_vision + field.ways.reach);
        // Asked for first, since it is seldom in the processor's cache.
        let walls = self.rays.get(field.ways.node(place)).copied().unwrap_or_default();
        let (heading, (own, rest)) = (quick_direction(me.pose.angle), numbers.split_at_mut(OWN));
        own.copy_from_slice(&self.own_state(view, me, heading));
        // The dead see nothing. One of its own seat that has left the field is in the view, at its spawn.
        let is_there = |unit: &&UnitView| me.is_alive && (unit.is_alive || rules.wheels.is_some());
        let seen = view
            .units
            .iter()
            .filter(is_there)
            .filter(|unit| is_in_sight(place, unit.pose.position(), range));
        if let Some(camera) = &self.camera {
            return camera.photograph(place, seen, picture);
        }
        let relative = |vector: Vec2| ahead_and_left(heading, vector).map(clamped);
        let (by_sides, by_longer, by_corner) = self.lengths;
        let toward = |zone: usize| relative((field.to_zones[zone].goal - place) * by_longer);
        let on_the_map = (place * by_sides * 2.0 - 1.0).to_array().map(clamped);
        let (whereabouts, rest) = rest.split_at_mut(8);
        whereabouts.copy_from_slice(
            [
                on_the_map,
                [me.in_centre.into(), me.in_reload.into()],
                toward(0),
                toward(1 + me.team),
            ]
            .as_flattened(),
        );
        let (rays, others) = rest.split_at_mut(RAYS);
        others[..5 * (UNITS - 1)].fill(0.0);
        for other in seen.filter(|other| other.id != id && other.is_alive) {
            // Its two teammates first, and then the enemy's infantry, hero and sentry.
            let slot = if other.team == me.team {
                other.id % 3 - usize::from(other.id > id)
            } else {
                2 + other.id % 3
            };
            let [ahead, left] = relative((other.pose.position() - place) * by_corner);
            let [cos, sin] = relative(quick_direction(other.pose.angle));
            others[5 * slot..][..5].copy_from_slice(&[1.0, ahead, left, cos, sin]);
        }
        rays.copy_from_slice(&walls.map(|ray| f32::from(ray) * (1.0 / 255.0)));
    }
}
