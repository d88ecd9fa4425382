//! A first football strategy. Every robot swings round behind the ball and pushes it at the goal.
//! The editor's Reference lists all that it can see and do, as does botfield_strategy/src/general.rs.
// GAME = "football"

use std::f64::consts::TAU;

use botfield_strategy::general::{Strategy, World};
use botfield_strategy::DEFAULT_COLOUR;

/// To remember something between ticks, add a field here.
#[derive(Default)]
pub struct Player {}

impl Strategy for Player {
    /// Called 50 times a second, for the whole team.
    fn play(&mut self, world: &mut World) {
        let goal = world.zone("goal", Some(1 - world.team));
        let (Some(ball), Some(goal)) = (world.ball(), goal) else { return };
        for me in world.mine() {
            // To send the ball to the left, aim to the right of it.
            let mut detour = me.angle_to(goal) - me.angle_to(ball);
            detour -= TAU * (detour / TAU).round();
            let mut turn = me.angle_to(ball) - detour.clamp(-0.8, 0.8);
            // A robot that noses into a wall sticks to it, so drive along the wall instead.
            let lane = ball.y.clamp(1.3 * me.radius, world.height - 1.3 * me.radius);
            if lane != ball.y {
                turn = me.angle_to((ball.x, lane));
            }
            let forward = if turn.abs() < 0.6 { 0.5 } else { 0.0 };
            world.drive(me, forward - 0.5 * turn, forward + 0.5 * turn);
            world.draw_line(ball, goal, DEFAULT_COLOUR);
        }
    }
}

// What to try next:
// - Aim at where the ball will be, with ball.vx and ball.vy.
// - Back off when a rival stops you. Get between the ball and your own goal first.
// - With `units_per_team: 2`, send only the nearer robot, and let the other guard the goal.
