//! Tests of the fish game's missions (sets of rules, such as water polo), against values worked out
//! by hand. This file holds their fixture.
//!
//! A gear is one of 15 levels of speed or of turn, as on real robot fish. A profile is the delays
//! and noise that the simulator adds.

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

const ONE_TEAM: usize = 1;
const TWO_TEAMS: usize = 2;
/// The seed of a match whose test needs no particular one.
const SEED: u64 = 1;

/// Creates a mission's game, with the YAML in `settings` laid over its defaults.
fn create_game(mission: &str, teams: usize, settings: &str) -> Result<Fish> {
    definition(mission).unwrap().with_settings(teams, settings)
}

/// A simulated match that a test drives step by step. Bodies are numbered with the fish first, then
/// the balls, and then the moving obstacles.
struct TestMatch {
    inner: Match<Fish, Simulator>,
}

impl TestMatch {
    /// Starts a match with no noise and no delays.
    fn new(mission: &str, teams: usize, settings: &str) -> Self {
        let game =
            create_game(mission, teams, &format!("noise: {{ position: 0, angle: 0 }}\n{settings}"));
        Self::with_profile(game.unwrap(), Profile::ideal(), SEED)
    }

    fn with_profile(game: Fish, profile: Profile, seed: u64) -> Self {
        Self { inner: Match::new(game, Simulator::new(profile), seed).unwrap() }
    }

    fn place(&mut self, body: usize, [x, y, angle]: [f64; 3]) -> &mut Self {
        self.inner.environment_mut().place(&[Placement { body, pose: Pose::new(x, y, angle) }]);
        self
    }

    /// Plays `ticks` ticks, in which each listed fish has its speed gear and turn gear.
    fn swim(&mut self, ticks: u32, gears: &[(usize, [u8; 2])]) -> &mut Self {
        let units = gears.iter().map(|(id, gears)| UnitAction::new(*id, *gears)).collect();
        let actions = vec![Action { units }; self.inner.game().team_count()];
        (0..ticks).for_each(|_| self.inner.step(&actions).unwrap());
        self
    }

    /// Plays `ticks` ticks with no commands.
    fn wait(&mut self, ticks: u32) -> &mut Self {
        self.swim(ticks, &[])
    }

    fn state(&self, body: usize) -> BodyState {
        self.inner.sensed().bodies[body]
    }

    fn is_at(&self, body: usize, [x, y]: [f64; 2]) -> bool {
        self.state(body).pose.position().distance(Vec2::new(x, y)) < 1e-6
    }

    /// Returns team 0's view.
    fn view(&self) -> &View {
        self.inner.view(0)
    }

    /// Returns the winner and the reason, or `None` while the match goes on.
    fn result(&self) -> Option<(Option<usize>, &'static str)> {
        self.inner.outcome().map(|outcome| (outcome.winner, outcome.reason))
    }
}
