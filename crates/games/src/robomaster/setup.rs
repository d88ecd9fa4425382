//! Describes a RoboMaster match to the physics: its walls, and its robots as kinematic boxes or
//! wheeled discs.

use botfield_core::{Body, Drive, Edge, Setup};

use super::Settings;
use super::battlefield::Battlefield;

/// The mass of a kinematic robot, in kilograms. No force acts on it, so any value would do.
const KINEMATIC_MASS: f64 = 1.0;

impl Battlefield {
    /// Returns the walls and bodies with which a match starts.
    pub fn setup(&self, settings: &Settings, seed: u64) -> Setup {
        let kinematic = Drive::Kinematic {
            top_speed: settings.max_speed,
            top_spin: settings.max_turn_rate,
            collision: settings.collision,
        };
        let wheels = settings.wheels.as_ref();
        let (mass, drive) = wheels.map_or((KINEMATIC_MASS, kinematic), |wheels| {
            (wheels.mass, Drive::Differential(wheels.drive()))
        });
        // An open edge of the field has no wall.
        let open_edges = wheels.map(|wheels| wheels.open_edges.clone()).unwrap_or_default();
        // For kinematic robots, the outer walls are so thick that no robot's corner can pass
        // through them in one tick.
        let thickness = 2.0 * self.nav_grid.robot_radius + settings.max_speed * settings.tick;
        let outer = match wheels {
            Some(_) => self.size.walls(&open_edges),
            None => Edge::ALL.map(|edge| edge.thick_wall(self.size, thickness)).into(),
        };
        Setup {
            placements_stop_play: false,
            seed,
            tick: settings.tick,
            size: self.size,
            walls: [&outer[..], &self.walls].concat(),
            open_edges,
            // These limit how fast a robot may drive, and how fast it may run into anything.
            speed_cap: wheels.map_or(settings.max_speed, |wheels| wheels.speed_cap),
            bump_speed: wheels.map_or(settings.max_speed, |wheels| wheels.bump_speed),
            // Strategies get predicted poses, and not the camera's late measurements.
            uses_raw_poses: false,
            // Only the fish game has a pool of water.
            command_timeout: botfield_core::DEFAULT_COMMAND_TIMEOUT,
            pool: None,
            bodies: self
                .spawns
                .iter()
                .map(|spawn| Body::new(self.shape, mass, drive, *spawn))
                .collect(),
        }
    }
}
