//! Decides which units the learners control, and which built-in strategies play the rest.
//!
//! A unit is a robot or a fish, and a learner is an agent in reinforcement learning. A seat is one
//! strategy's slot in a match, and commands one or more units.

use botfield_core::{BuiltIn, Learnable, Playable, Result};

use super::options::{BatchOptions, find_named};

/// A unit that a learning agent controls.
pub(super) struct Learner {
    pub unit: usize,
    pub seat: usize,
}

/// Who controls each unit in a match.
pub(super) struct SeatAssignment<G> {
    pub learners: Vec<Learner>,
    /// For each seat, the strategy for the units that no learner controls, if there are any.
    pub built_ins: Vec<Option<BuiltIn<G>>>,
}

impl<G: Playable + Learnable> SeatAssignment<G> {
    /// Assigns the units as `options` ask. With `is_swapped`, each learner moves to the next seat.
    pub fn new(options: &BatchOptions, game: &G, is_swapped: bool) -> Result<Self> {
        let seats = game.seats();
        let all_units = seats.iter().enumerate().flat_map(|(index, seat)| {
            (0..seat.units.len()).map(move |position_in_seat| (index, position_in_seat))
        });
        let names: Vec<String> = all_units
            .clone()
            .map(|(seat, position_in_seat)| game.agent_name(seats[seat].units[position_in_seat]))
            .collect();
        let chosen: Vec<_> = match (&options.agent, &options.opponent) {
            // An empty name means the first unit of the first seat.
            (Some(name), _) if name.is_empty() => vec![(0, 0)],
            (Some(name), _) => {
                vec![find_named("agent", name, names.iter().map(String::as_str).zip(all_units))?]
            }
            // Against a built-in opponent, only the first seat learns.
            (None, Some(_)) => all_units.filter(|(seat, _)| *seat == 0).collect(),
            (None, None) => all_units.collect(),
        };
        let after_swap = chosen.into_iter().map(|(seat, position_in_seat)| {
            ((seat + usize::from(is_swapped)) % seats.len(), position_in_seat)
        });
        let learners: Vec<_> = after_swap
            .map(|(seat, position_in_seat)| Learner {
                unit: seats[seat].units[position_in_seat],
                seat,
            })
            .collect();
        let built_in = |name: &str| {
            find_named(
                "built-in strategy",
                name,
                G::built_ins().iter().map(|&(name, create)| (name, (name, create))),
            )
        };
        let built_ins = seats.iter().enumerate().map(|(index, seat)| {
            match learners.iter().filter(|learner| learner.seat == index).count() {
                0 => built_in(options.opponent.as_deref().unwrap_or("random")).map(Some),
                count if count < seat.units.len() => built_in(&options.teammates).map(Some),
                _ => Ok(None),
            }
        });
        Ok(Self { built_ins: built_ins.collect::<Result<_>>()?, learners })
    }
}
