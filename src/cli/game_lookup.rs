//! Lets a command find the game that the user named, without knowing that game's types.

use botfield_core::Result;

/// The game that is played when none is named.
pub(super) const DEFAULT_GAME: &str = "duel";

/// Finds a game by its name. `T` is the command's own trait, which every game implements.
pub(crate) type FindGame<'a, T> = &'a dyn Fn(&str) -> Result<&'a T>;
