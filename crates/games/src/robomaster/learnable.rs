//! RoboMaster as a reinforcement-learning task: its actions and reward terms.
//!
//! `docs/reference/learning.md` describes them for users.
//!
//! Each agent is one unit (robot). Teams score by holding the central zone of the map, and by
//! kills.

use botfield_core::{Game, Learnable, ObservationEncoder, ObservationKind, Sensed};

use super::observation::RoboMasterEncoder;
use super::roster::{team_of, unit_name};
use super::{Action, RoboMaster, UnitAction};

// These are indices into `REWARDS`. The remaining term is `approach`.
const SCORE_TERM: usize = 0;
const CONCEDED_TERM: usize = 1;
const HEALTH_TERM: usize = 2;
const DAMAGE_TERM: usize = 3;
const CENTRE_TERM: usize = 4;

impl Learnable for RoboMaster {
    /// Each term's name and default weight.
    const REWARDS: &'static [(&'static str, f64)] = &[
        ("score", 0.05),
        ("conceded", -0.05),
        ("health", 0.5),
        ("damage", 0.5),
        ("centre", 0.2),
        ("approach", 1.5),
    ];

    /// The values are the velocity, the rotation, and one that attacks if it is positive.
    fn action_length(&self) -> usize {
        3
    }

    fn agent_name(&self, unit: usize) -> String {
        unit_name(unit)
    }

    fn encoder(&self, kind: ObservationKind) -> Box<dyn ObservationEncoder<Self>> {
        Box::new(RoboMasterEncoder::new(self, kind))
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

    /// Returns a term's running total for robot `id`. A step's reward is the change in that total.
    fn reward_total(&self, term: usize, id: usize, sensed: &Sensed) -> f64 {
        let unit = &self.units[id];
        match term {
            SCORE_TERM => self.score(team_of(id)) as f64,
            CONCEDED_TERM => self.score(1 - team_of(id)) as f64,
            HEALTH_TERM => f64::from(unit.health) / f64::from(unit.class.health),
            // Damage is a multiple of the full health of robot 0, which is of the standard class.
            DAMAGE_TERM => unit.shooting.damage as f64 / f64::from(self.units[0].class.health),
            CENTRE_TERM => f64::from(unit.ticks_in_centre) * self.settings.tick,
            _ => {
                // A dead robot that has left the map counts as being at its starting position.
                let position = self.shown_pose(id, sensed.bodies[id].pose).position();
                -self.field.metres_to_centre(position) / self.settings.robot_vision
            }
        }
    }
}
