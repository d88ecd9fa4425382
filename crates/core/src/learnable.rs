//! The traits that present a game to reinforcement learning as arrays of numbers.
//!
//! A unit is a robot that a strategy commands, and a view is what a strategy may know in one tick.

use super::{Game, Sensed};

/// A game whose observations, actions and rewards can be given as numbers. Each unit is one agent.
pub trait Learnable: Game {
    /// The name and the default weight of each term of the reward. The first term is the score.
    const REWARDS: &'static [(&'static str, f64)];

    /// Returns the length of a unit's action vector. Each element is from -1 to 1.
    fn action_length(&self) -> usize;

    /// Returns the name of the agent that commands `unit`.
    fn agent_name(&self, unit: usize) -> String;

    /// Returns an encoder that turns views into observations of this kind.
    fn encoder(&self, kind: ObservationKind) -> Box<dyn ObservationEncoder<Self>>;

    /// Resets `action` to do nothing, and keeps its allocated memory.
    fn clear(action: &mut Self::Action);

    /// Sets one unit's part of `action` from its action vector, replacing any earlier part.
    fn command(unit: usize, values: &[f32], action: &mut Self::Action);

    /// Returns a unit's total so far of the term `REWARDS[term]`. A step's reward is the change in
    /// that total.
    fn reward_total(&self, term: usize, unit: usize, sensed: &Sensed) -> f64;
}

/// The form of a learner's observations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ObservationKind {
    /// A vector of numbers.
    Vector,
    /// A square picture with this many pixels a side, or at full size for `None`. It comes with a
    /// vector of the numbers that no picture shows.
    Picture(Option<usize>),
}

impl ObservationKind {
    /// Parses `"vector"`, `"picture"`, or the length of a picture's side in pixels.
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

/// Turns a strategy's view into one unit's observation.
///
/// An encoder has only the settings and the view, so a learner can't know more than a strategy.
pub trait ObservationEncoder<G: Game>: Send + Sync {
    /// Returns the vector's length, and the picture's side in pixels, which is 0 without a picture.
    fn shape(&self) -> (usize, usize);

    /// Overwrites `numbers` with values from -1 to 1, and `picture` with RGB rows from the top
    /// down.
    fn observe(&self, view: &G::View, unit: usize, numbers: &mut [f32], picture: &mut [u8]);
}
