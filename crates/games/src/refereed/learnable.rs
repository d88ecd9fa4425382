//! Makes a game that has a referee a reinforcement-learning task: defines the action vector and the
//! reward terms of one unit (robot). `docs/reference/learning.md` lists them.

use botfield_core::{
    Game, Learnable, ObservationEncoder, ObservationKind, Pose, Sensed, Shape, Vec2, team_letter,
};

use super::observation::GeneralEncoder;
use super::ruling::Zone;
use super::{Action, Refereed, UnitAction};

/// The number of motors, whose commands begin the action vector.
const MOTORS: usize = 2;
// The indices of the terms in `REWARDS`. The remaining one is the nearness of a rival.
const SCORE_TERM: usize = 0;
const CONCEDED_TERM: usize = 1;
const RESULT_TERM: usize = 2;
const PROGRESS_TERM: usize = 3;
const APPROACH_TERM: usize = 4;

impl Learnable for Refereed {
    /// Each term's name and default weight.
    const REWARDS: &'static [(&'static str, f64)] = &[
        ("score", 1.0),
        ("conceded", -1.0),
        ("result", 1.0),
        ("progress", 1.0),
        ("approach", 1.0),
        ("rival", 0.2),
    ];

    fn action_length(&self) -> usize {
        MOTORS + self.settings.declaration.description.actions.len()
    }

    fn agent_name(&self, unit: usize) -> String {
        let team = self.roster().robots[unit];
        let number = self.seats[team].units.iter().filter(|other| **other < unit).count();
        format!("{}_{number}", team_letter(team).to_ascii_lowercase())
    }

    fn encoder(&self, kind: ObservationKind) -> Box<dyn ObservationEncoder<Self>> {
        Box::new(GeneralEncoder::new(&self.settings, kind))
    }

    fn clear(action: &mut Action) {
        action.units.clear();
    }

    /// The values are the left motor, the right motor, and each of the game's extra actions.
    fn command(unit: usize, values: &[f32], action: &mut Action) {
        let mut command = UnitAction::drive(unit, [0.0; MOTORS]);
        let slots = [&mut command.left, &mut command.right].into_iter().chain(&mut command.actions);
        for (slot, value) in slots.zip(values).filter(|(_, value)| !value.is_nan()) {
            *slot = value.clamp(-1.0, 1.0).into();
        }
        action.units.push(command);
    }

    /// Returns a term's running total for a unit. A step's reward is the change in that total.
    fn reward_total(&self, term: usize, unit: usize, sensed: &Sensed) -> f64 {
        let roster = self.roster();
        let team = roster.robots[unit];
        let position_of = |body: usize| sensed.bodies[body].pose.position();
        let distance_to = |body: usize| position_of(body).distance(position_of(unit));
        let balls = roster.bodies() - roster.balls..roster.bodies();
        let zones = self.state.zones.iter();
        let distance = match term {
            SCORE_TERM => return self.score(team) as f64,
            CONCEDED_TERM => {
                return (self.state.scores.iter().sum::<i64>() - self.score(team)) as f64;
            }
            RESULT_TERM => {
                let winner = self.outcome().and_then(|outcome| outcome.winner);
                return winner.map_or(0.0, |winner| if winner == team { 1.0 } else { -1.0 });
            }
            PROGRESS_TERM => {
                let goals = zones.filter(|zone| zone.team.is_some_and(|owner| owner != team));
                balls.map(|ball| gap_to_smallest(goals.clone(), position_of(ball))).sum()
            }
            APPROACH_TERM if balls.is_empty() => gap_to_smallest(zones, position_of(unit)),
            APPROACH_TERM => least(balls.map(distance_to)),
            _ => {
                let rivals = (0..roster.robots.len()).filter(|id| roster.robots[*id] != team);
                least(rivals.map(distance_to))
            }
        };
        // As a fraction of the diagonal, a distance suits the same weights on any field.
        -distance / Vec2::new(self.setup.size.width, self.setup.size.height).length()
    }
}

/// Returns the smallest distance, or 0 if there is none.
fn least(distances: impl Iterator<Item = f64>) -> f64 {
    distances.reduce(f64::min).unwrap_or_default()
}

/// Returns the distance from `point` to the nearest of the smallest zones. A game's target is
/// usually its smallest zone, as a goal is smaller than the area before it.
fn gap_to_smallest<'a>(zones: impl Iterator<Item = &'a Zone> + Clone, point: Vec2) -> f64 {
    let size = |zone: &Zone| zone.width * zone.height;
    let smallest = least(zones.clone().map(size));
    least(zones.filter(|zone| size(zone) <= smallest).map(|zone| gap(zone, point)))
}

/// Returns the distance from `point` to the zone, which is 0 inside it.
fn gap(zone: &Zone, point: Vec2) -> f64 {
    let shape = if zone.is_round {
        Shape::Circle { radius: zone.width / 2.0 }
    } else {
        Shape::Rectangle { length: zone.width, width: zone.height }
    };
    shape.offset_from(Pose::new(zone.x, zone.y, 0.0), point).length()
}
