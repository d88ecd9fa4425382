//! The built-in games: the laser duel, RoboMaster 3v3, and the robot fish with their missions (sets
//! of rules, such as water polo). Games that are written as a referee in Python, such as football and
//! sumo, are run from here too. So is the lab, though it has no rules to win by.

mod drawing;
pub mod duel;
pub mod fish;
mod floor_drawing;
pub mod lab;
mod observation_helpers;
mod rasteriser;
pub mod refereed;
pub mod robomaster;
mod steering;
mod stored;

use botfield_core::{Error, GameDefinition, Learnable, Playable, RefereeFile, Result};
pub use stored::{StoredGame, check_referee_sandbox, first_release_profile};

/// Returns the name of every built-in game.
pub fn names() -> Vec<&'static str> {
    ["duel", "duel-projected", "robomaster", "robomaster-table"]
        .into_iter()
        .chain(fish::names())
        .chain(refereed::stock_names())
        .collect()
}

/// An operation that is generic over the game, for a caller that only knows the game's name.
pub trait GameVisitor {
    /// What the operation returns.
    type Output;

    /// Runs the operation on one game.
    fn run<G: Playable + Learnable>(self, definition: GameDefinition<G>) -> Result<Self::Output>;
}

/// Runs `visitor` on the game called `name`, in any letter case. An unknown name is an error.
///
/// This never runs a file, so `name` may come from a replay or from another computer.
pub fn with_game<V: GameVisitor>(name: &str, visitor: V) -> Result<V::Output> {
    if let Some(referee) = refereed::stock(name) {
        return visitor.run(refereed::definition(referee)?);
    }
    match name.to_lowercase().as_str() {
        "duel" => visitor.run(duel::DEFINITION),
        "duel-projected" => visitor.run(duel::PROJECTED),
        "robomaster" => visitor.run(robomaster::DEFINITION),
        "robomaster-table" => visitor.run(robomaster::TABLE),
        other => visitor.run(fish::definition(other).ok_or_else(|| unknown_game(name, &names()))?),
    }
}

/// Runs `visitor` on the game that the user named: a built-in one, or a referee's file.
pub fn with_game_or_file<V: GameVisitor>(named: &str, visitor: V) -> Result<V::Output> {
    if RefereeFile::is_path(named) {
        visitor.run(refereed::definition(RefereeFile::read(named.as_ref())?)?)
    } else {
        with_game(named, visitor)
    }
}

/// Returns the error for a game that isn't among `names`.
pub fn unknown_game(name: &str, names: &[&str]) -> Error {
    let games = format!("the games are: {}", names.join(", "));
    if RefereeFile::is_path(name) {
        return Error::input(format!("a game's file, such as `{name}`, can't be used here"))
            .hint(games);
    }
    Error::input(format!("there is no game called `{name}`"))
        .hint(games)
        .hint("or give the path of a game of your own, which ends in .py")
}
