//! The built-in games: the laser duel, RoboMaster 3v3 and the fish missions.

mod drawing;
pub mod duel;
pub mod fish;
mod observing;
pub mod robomaster;
mod stamp;

use botfield_core::{Error, GameDefinition, Learnable, Playable, Result};

/// Of every game.
pub fn names() -> Vec<&'static str> {
    ["duel", "duel-projected", "robomaster", "robomaster-table"]
        .into_iter()
        .chain(fish::names())
        .collect()
}

/// Work that can be done with any game.
pub trait GameVisitor {
    type Output;

    fn run<G: Playable + Learnable>(self, definition: GameDefinition<G>) -> Result<Self::Output>;
}

/// Does `work` with the game called `name`.
pub fn with_game<W: GameVisitor>(name: &str, work: W) -> Result<W::Output> {
    match name.to_lowercase().as_str() {
        "duel" => work.run(duel::DEFINITION),
        "duel-projected" => work.run(duel::PROJECTED),
        "robomaster" => work.run(robomaster::DEFINITION),
        "robomaster-table" => work.run(robomaster::TABLE),
        other => work.run(fish::definition(other).ok_or_else(|| {
            Error::input(format!("there is no game called `{name}`"))
                .hint(format!("the games are: {}", names().join(", ")))
        })?),
    }
}
