//! The physics of a match: kinematic boxes, or round robots with wheels.

use botfield_core::{Body, Drive, Edge, Setup};

use super::Settings;
use super::field::Field;

impl Field {
    pub fn setup(&self, rules: &Settings, seed: u64) -> Setup {
        let kinematic = Drive::Kinematic {
            top_speed: rules.max_speed,
            top_spin: rules.max_turn_rate,
            collision: rules.collision,
        };
        let wheels = rules.wheels.as_ref();
        let (mass, drive) = wheels
            .map_or((1.0, kinematic), |wheels| (wheels.mass, Drive::Differential(wheels.drive())));
        let open_edges = wheels.map(|wheels| wheels.open_edges.clone()).unwrap_or_default();
        // No corner can leap over these within a tick.
        let thickness = 2.0 * self.ways.reach + rules.max_speed * rules.tick;
        let outer = match wheels {
            Some(_) => self.size.walls(&open_edges),
            None => Edge::ALL.map(|edge| edge.thick_wall(self.size, thickness)).into(),
        };
        Setup {
            seed,
            tick: rules.tick,
            size: self.size,
            walls: [&outer[..], &self.walls].concat(),
            open_edges,
            speed_cap: wheels.map_or(rules.max_speed, |wheels| wheels.speed_cap),
            bump_speed: wheels.map_or(rules.max_speed, |wheels| wheels.bump_speed),
            uses_raw_poses: false,
            pool: None,
            bodies: self
                .spawns
                .iter()
                .map(|spawn| Body::new(self.shape, mass, drive, *spawn))
                .collect(),
        }
    }
}
