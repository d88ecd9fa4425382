//! A game as plain numbers, for a learner. Each unit is an agent.

use super::{Game, Sensed};

pub trait Learnable: Game {
    /// How many numbers, each from -1 to 1, make a unit's action.
    const ACTIONS: usize;
    /// The terms of a reward, with the weights that training gives them. The first is the score.
    const REWARDS: &'static [(&'static str, f64)];

    fn agent_name(&self, unit: usize) -> String;

    fn senses(&self, sight: ObservationKind) -> Box<dyn ObservationEncoder<Self>>;

    /// Makes an action do nothing, and keeps its memory.
    fn clear(action: &mut Self::Action);

    /// Adds one unit's move to an action, in place of any that it had.
    fn command(unit: usize, values: &[f32], action: &mut Self::Action);

    /// How much of a term a unit has gathered so far. A reward is the change.
    fn tally(&self, term: usize, unit: usize, sensed: &Sensed) -> f64;
}

/// What a learner observes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ObservationKind {
    Vector,
    /// A picture with this many pixels a side, or at full size, and the numbers that no picture shows.
    Picture(Option<usize>),
}

impl ObservationKind {
    /// From `vector`, `picture` or a picture's side.
    pub fn named(name: &serde_json::Value) -> Result<Self, String> {
        match (name.as_str(), name.as_u64()) {
            (Some("vector"), _) => Ok(Self::Vector),
            (Some("picture"), _) => Ok(Self::Picture(None)),
            (_, Some(side @ 8..=1024)) => Ok(Self::Picture(Some(side as usize))),
            _ => Err(format!(
                r#"{:.40} can't be observed: give "vector", "picture", or a picture's side from 8 to 1024"#,
                name.to_string()
            )),
        }
    }
}

/// It knows only the rules and a view, so a learner can't know more than a strategy.
pub trait ObservationEncoder<G: Game>: Send + Sync {
    /// How many numbers there are, and the picture's side, which is 0 for a vector.
    fn shape(&self) -> (usize, usize);

    /// Overwrites the numbers, each from -1 to 1, and the picture: RGB, from its top row.
    fn observe(&self, view: &G::View, unit: usize, numbers: &mut [f32], picture: &mut [u8]);
}
