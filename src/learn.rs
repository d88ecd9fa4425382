//! The entry points with which the Python package trains on the built-in games.
//!
//! They are not part of the public interface.

use std::path::Path;

use botfield_core::{Error, GameDefinition, Learnable, Playable, Result};
pub use botfield_games::names as games;
use botfield_games::{GameVisitor, with_game};
use botfield_runtime::learning::BatchOptions;
pub use botfield_runtime::learning::{Batch, BatchBuffers, profile_text};

/// Opens a batch of matches for reinforcement learning. `options` is a [`BatchOptions`] as JSON.
pub fn open(options: &str) -> Result<Box<dyn Batch>> {
    struct OpenBatch<'a>(&'a BatchOptions);

    impl GameVisitor for OpenBatch<'_> {
        type Output = Box<dyn Batch>;

        fn run<G: Playable + Learnable>(
            self,
            definition: GameDefinition<G>,
        ) -> Result<Self::Output> {
            self.0.open(definition)
        }
    }
    let options: BatchOptions =
        serde_json::from_str(options).map_err(|error| Error::input(error.to_string()))?;
    with_game(&options.game, OpenBatch(&options))
}

/// Returns a game's settings as text that refers to no other file, so that it can be sent to a
/// worker on another machine.
pub fn standalone_config(game: &str, config: Option<&Path>, map: Option<&Path>) -> Result<String> {
    crate::Games::built_in().find(game)?.standalone_config(config, map)
}
