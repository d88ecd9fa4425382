//! RoboMaster as a reinforcement-learning task: its actions and reward terms.
//!
//! `docs/reference/learning.md` describes them for users.

use botfield_core::{Game, Learnable, ObservationEncoder, ObservationKind, Sensed};

use super::observation::RoboMasterEncoder;
use super::roster::{team_of, unit_name};
use super::{Action, RoboMaster, UnitAction};

impl Learnable for RoboMaster {
    /// The values are the velocity, the rotation, and one that attacks if it is positive.
    const ACTIONS: usize = 3;
    const REWARDS: &'static [(&'static str, f64)] = &[
        ("score", 0.05),
        ("conceded", -0.05),
        ("health", 0.5),
        ("damage", 0.5),
        ("centre", 0.2),
        ("approach", 1.5),
    ];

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

    fn reward_total(&self, term: usize, id: usize, sensed: &Sensed) -> f64 {
        let unit = &self.units[id];
        // The terms are in the order of `REWARDS`.
        match term {
            0 => self.score(team_of(id)) as f64,
            1 => self.score(1 - team_of(id)) as f64,
            2 => f64::from(unit.health) / f64::from(unit.class.health),
            // Damage is measured in units of an infantry's full health.
            3 => unit.shooting.damage as f64 / f64::from(self.units[0].class.health),
            4 => f64::from(unit.ticks_in_centre) * self.settings.tick,
            _ => {
                let position = self.shown_pose(id, sensed.bodies[id].pose).position();
                -self.field.metres_to_centre(position) / self.settings.robot_vision
            }
        }
    }
}
