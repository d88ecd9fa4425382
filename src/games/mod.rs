//! The games, and the one place where a game's name becomes its type.

mod drawing;
pub(crate) mod duel;
pub(crate) mod fish;
mod listing;
mod observing;
pub(crate) mod robomaster;

pub(crate) use listing::{Choices, Floor, Listing};

use crate::world::{Error, Playable, Result};

/// Of every game.
pub fn names() -> Vec<&'static str> {
    ["duel", "duel-projected", "robomaster", "robomaster-table"]
        .into_iter()
        .chain(fish::names())
        .collect()
}

/// Work that can be done with any game.
pub(crate) trait ForAnyGame {
    type Output;

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<Self::Output>;
}

/// Does `work` with the game called `name`.
pub(crate) fn with_game<W: ForAnyGame>(name: &str, work: W) -> Result<W::Output> {
    match name.to_lowercase().as_str() {
        "duel" => work.run(duel::LISTING),
        "duel-projected" => work.run(duel::PROJECTED),
        "robomaster" => work.run(robomaster::LISTING),
        "robomaster-table" => work.run(robomaster::TABLE),
        other => work.run(fish::listing(other).ok_or_else(|| {
            Error::input(format!("there is no game called `{name}`"))
                .hint(format!("the games are: {}", names().join(", ")))
        })?),
    }
}
