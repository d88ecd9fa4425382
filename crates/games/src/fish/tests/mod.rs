//! Each rule, with values that were worked out by hand.

mod collisions;
mod obstacles;
mod polo;
mod scoring;
mod scripted;
mod settings;
mod swimming;

use std::f64::consts::{FRAC_PI_2, PI};

use botfield_control::Profile;
use botfield_core::samples::assert_near;
use botfield_core::{BodyState, IEnvironment, Match, Random, Shape, Vec2, wrap_angle};
use botfield_sim::Simulator;

use super::*;

fn game(mission: &str, seats: usize, settings: &str) -> Result<Fish> {
    definition(mission).unwrap().with_settings(seats, settings)
}

struct Bout(Match<Fish, Simulator>);

impl Bout {
    /// With no noise.
    fn new(mission: &str, seats: usize, settings: &str) -> Self {
        let game = game(mission, seats, &format!("noise: {{ position: 0, angle: 0 }}\n{settings}"));
        Self(Match::new(game.unwrap(), Simulator::new(Profile::ideal()), 1).unwrap())
    }

    fn put(&mut self, body: usize, [x, y, angle]: [f64; 3]) -> &mut Self {
        self.0.environment_mut().place(&[Placement { body, pose: Pose::new(x, y, angle) }]);
        self
    }

    fn swim(&mut self, ticks: u32, gears: &[(usize, [u8; 2])]) -> &mut Self {
        let units = gears.iter().map(|(id, gears)| UnitAction::new(*id, *gears)).collect();
        let actions = vec![Action { units }; self.0.game().seats.len()];
        (0..ticks).for_each(|_| self.0.step(&actions).unwrap());
        self
    }

    fn wait(&mut self, ticks: u32) -> &mut Self {
        self.swim(ticks, &[])
    }

    fn state(&self, body: usize) -> BodyState {
        self.0.sensed().bodies[body]
    }

    fn is_at(&self, body: usize, [x, y]: [f64; 2]) -> bool {
        self.state(body).pose.position().distance(Vec2::new(x, y)) < 1e-6
    }

    fn view(&self) -> &View {
        self.0.view(0)
    }

    fn ended(&self) -> Option<(Option<usize>, &'static str)> {
        self.0.outcome().map(|outcome| (outcome.winner, outcome.reason))
    }
}
