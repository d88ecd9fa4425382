//! Makes the fish game a reinforcement-learning task, by defining the actions and rewards of one
//! unit (fish). `docs/reference/learning.md` describes them for users.
//!
//! A gear is one of 15 levels of speed or of turn, as on real robot fish. A team's target is the
//! area that it should bring balls to.

use botfield_core::{Game, Gears, Learnable, ObservationEncoder, ObservationKind, Sensed};

use super::Fish;
use super::action::{Action, UnitAction};
use super::layout::is_parked;
use super::observation::FishEncoder;
use crate::observation_helpers::agent_name;

// These are indices into `REWARDS`. The remaining term is `approach`.
const SCORE_TERM: usize = 0;
const CONCEDED_TERM: usize = 1;
const PROGRESS_TERM: usize = 2;

impl Learnable for Fish {
    /// Each term's name and default weight. `progress` rewards moving balls toward the target, and
    /// `approach` rewards nearing the closest ball.
    const REWARDS: &'static [(&'static str, f64)] =
        &[("score", 1.0), ("conceded", -1.0), ("progress", 1.0), ("approach", 0.3)];

    fn action_length(&self) -> usize {
        2
    }

    fn agent_name(&self, unit: usize) -> String {
        agent_name(unit, self.layout.fish.len())
    }

    fn encoder(&self, kind: ObservationKind) -> Box<dyn ObservationEncoder<Self>> {
        Box::new(FishEncoder::new(self, kind))
    }

    fn clear(action: &mut Action) {
        action.units.clear();
    }

    /// The speed runs from a stop at -1 to the top gear at 1, and a positive turn is to the left.
    fn command(unit: usize, values: &[f32], action: &mut Action) {
        let [speed, turn] = [values[0], values[1]].map(f64::from);
        let controls = [(speed + 1.0) / 2.0, if turn.is_nan() { 0.0 } else { turn }];
        action.units.push(UnitAction::new(unit, Gears::nearest(controls)));
    }

    /// Returns a term's running total for fish `id`. A step's reward is the change in that total.
    fn reward_total(&self, term: usize, id: usize, sensed: &Sensed) -> f64 {
        let team = self.team_of(id);
        let position_of = |body: usize| sensed.bodies[body].pose.position();
        let balls = (0..self.layout.balls.len()).map(|ball| position_of(self.fish.len() + ball));
        match term {
            SCORE_TERM => self.score(team) as f64,
            CONCEDED_TERM => self.score(1 - team) as f64,
            // Distances mean nothing for a fish that waits outside the pool during the other team's
            // turn.
            _ if self.fish[id].side.is_none() || is_parked(sensed.bodies[id].pose) => 0.0,
            PROGRESS_TERM => {
                -balls.map(|ball| ball.distance(self.target_of(team).centre())).sum::<f64>()
            }
            _ => -balls.map(|ball| ball.distance(position_of(id))).fold(f64::INFINITY, f64::min),
        }
    }
}
