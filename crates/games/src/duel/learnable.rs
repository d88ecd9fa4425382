//! Makes the duel a reinforcement-learning task: defines the action vector and the reward terms of
//! one unit (robot). `docs/reference/learning.md` lists them.

use botfield_core::{Game, Learnable, ObservationEncoder, ObservationKind, Sensed};

use super::observation::DuelEncoder;
use super::{Action, Duel, UnitAction};
use crate::observation_helpers::agent_name;

// The indices of the terms in `REWARDS`. The remaining one is the aim.
const SCORE_TERM: usize = 0;
const DAMAGE_TERM: usize = 1;

impl Learnable for Duel {
    /// Each term's name and default weight.
    const REWARDS: &'static [(&'static str, f64)] =
        &[("score", 0.02), ("damage", 1.0), ("aim", 0.3)];

    fn action_length(&self) -> usize {
        3
    }

    fn agent_name(&self, unit: usize) -> String {
        agent_name(unit, self.settings.units_per_team as usize)
    }

    fn encoder(&self, kind: ObservationKind) -> Box<dyn ObservationEncoder<Self>> {
        let units = self.settings.unit_count();
        let obstacles = self.setup.bodies.len() - units;
        Box::new(DuelEncoder::new(self.settings.clone(), units, obstacles, kind))
    }

    fn clear(action: &mut Action) {
        action.units.clear();
    }

    /// The values are the left motor, the right motor and a trigger. The trigger charges the gun
    /// while it is above 0, and otherwise fires.
    fn command(unit: usize, values: &[f32], action: &mut Action) {
        let motors = [values[0], values[1]].map(f64::from);
        let is_held = values[2] > 0.0;
        action.units.push(UnitAction {
            start_charging: is_held,
            fire: !is_held,
            ..UnitAction::drive(unit, motors)
        });
    }

    /// Returns a term's running total for unit `id`. A step's reward is the change in that total.
    fn reward_total(&self, term: usize, id: usize, sensed: &Sensed) -> f64 {
        let unit = &self.units[id];
        // This pose has the heading that the gun really has, and not the one predicted for
        // steering.
        let pose = sensed.bodies[id].pose_without_lead();
        match term {
            SCORE_TERM => {
                let team_count = self.seats.len();
                let rivals = (0..team_count).filter(|team| *team != unit.team);
                (self.score(unit.team) - rivals.map(|team| self.score(team)).max().unwrap_or(0))
                    as f64
            }
            DAMAGE_TERM => unit.shooting.damage as f64 / f64::from(self.settings.robot.health),
            _ => {
                // The aim is minus the smallest turn that would point the gun at an enemy.
                let enemies = self
                    .units
                    .iter()
                    .zip(&sensed.bodies)
                    .filter(|(other, _)| other.team != unit.team);
                -enemies
                    .map(|(_, body)| pose.turn_toward(body.pose.position()).abs())
                    .fold(std::f64::consts::PI, f64::min)
            }
        }
    }
}
