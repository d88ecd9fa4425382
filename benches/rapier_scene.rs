//! Builds a botfield [`Setup`] in rapier2d. The `play` benchmark uses it as a baseline for speed,
//! and the `physics` tests use it to check the simulator.

use botfield::{Setup, Shape};
use rapier2d::prelude::*;

/// Returns the world and the handle of each body. The caller must model drives and floor friction.
pub fn build(setup: &Setup, step_seconds: f32) -> (PhysicsWorld, Vec<RigidBodyHandle>) {
    let collider = |shape| {
        let builder = match shape {
            Shape::Rectangle { length, width } => {
                ColliderBuilder::cuboid(length as f32 / 2.0, width as f32 / 2.0)
            }
            round => ColliderBuilder::ball(round.bounding_radius() as f32),
        };
        builder.friction(0.2).restitution(0.0)
    };
    let mut world = PhysicsWorld::new();
    (world.gravity, world.integration_parameters.dt) = (Vector::ZERO, step_seconds);
    for wall in &setup.walls {
        let position = Vector::new(wall.pose.x as f32, wall.pose.y as f32);
        world.insert(RigidBodyBuilder::fixed().translation(position), collider(wall.shape));
    }
    let handles = setup.bodies.iter().map(|body| {
        let position = Vector::new(body.start.x as f32, body.start.y as f32);
        let builder =
            RigidBodyBuilder::dynamic().translation(position).rotation(body.start.angle as f32);
        world.insert(builder, collider(body.shape).mass(body.mass as f32)).0
    });
    let handles = handles.collect();
    (world, handles)
}
