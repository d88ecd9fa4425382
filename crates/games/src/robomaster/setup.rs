//! Describes a match to the physics: its walls, and its robots as kinematic boxes or wheeled discs.

use botfield_core::{Body, Drive, Edge, Setup};

use super::Settings;
use super::battlefield::Battlefield;

impl Battlefield {
    /// Returns the walls and bodies with which a match starts.
    pub fn setup(&self, settings: &Settings, seed: u64) -> Setup {
        let kinematic = Drive::Kinematic {
            top_speed: settings.max_speed,
            top_spin: settings.max_turn_rate,
            collision: settings.collision,
        };
        let wheels = settings.wheels.as_ref();
        let (mass, drive) = wheels
            .map_or((1.0, kinematic), |wheels| (wheels.mass, Drive::Differential(wheels.drive())));
        let open_edges = wheels.map(|wheels| wheels.open_edges.clone()).unwrap_or_default();
        // The outer walls are so thick that no robot's corner can pass through them in one tick.
        let thickness = 2.0 * self.nav_grid.robot_radius + settings.max_speed * settings.tick;
        let outer = match wheels {
            Some(_) => self.size.walls(&open_edges),
            None => Edge::ALL.map(|edge| edge.thick_wall(self.size, thickness)).into(),
        };
        Setup {
            seed,
            tick: settings.tick,
            size: self.size,
            walls: [&outer[..], &self.walls].concat(),
            open_edges,
            speed_cap: wheels.map_or(settings.max_speed, |wheels| wheels.speed_cap),
            bump_speed: wheels.map_or(settings.max_speed, |wheels| wheels.bump_speed),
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
