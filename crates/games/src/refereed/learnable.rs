//! Makes a game that has a referee a reinforcement-learning task.

use botfield_core::{Game, Learnable, ObservationEncoder, ObservationKind, Sensed};

use super::{Action, Refereed, UnitAction, View};

struct OwnPose;

impl ObservationEncoder<Refereed> for OwnPose {
    fn shape(&self) -> (usize, usize) {
        (2, 0)
    }

    fn observe(&self, view: &View, unit: usize, numbers: &mut [f32], _: &mut [u8]) {
        for robot in view.robots.iter().filter(|robot| robot.body.id == unit) {
            numbers[0] = (robot.body.pose.x / view.size.width) as f32;
            numbers[1] = (robot.body.pose.y / view.size.height) as f32;
        }
    }
}

impl Learnable for Refereed {
    const ACTIONS: usize = 2;
    const REWARDS: &'static [(&'static str, f64)] = &[("score", 1.0)];

    fn agent_name(&self, unit: usize) -> String {
        botfield_core::unit_label(&self.seats, unit).unwrap_or_default()
    }

    fn encoder(&self, _: ObservationKind) -> Box<dyn ObservationEncoder<Self>> {
        Box::new(OwnPose)
    }

    fn clear(action: &mut Action) {
        action.units.clear();
    }

    fn command(unit: usize, values: &[f32], action: &mut Action) {
        action.units.push(UnitAction::drive(unit, [values[0].into(), values[1].into()]));
    }

    fn reward_total(&self, _: usize, unit: usize, _: &Sensed) -> f64 {
        self.score(self.roster().robots[unit]) as f64
    }
}
