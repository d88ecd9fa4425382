//! What the Python package needs of the built-in games. It is no part of the public interface.

use std::path::Path;

use botfield_core::{Error, GameDefinition, Learnable, Playable, Result};
pub use botfield_games::names as games;
use botfield_games::{GameVisitor, with_game};
use botfield_runtime::learning::BatchOptions;
pub use botfield_runtime::learning::{Batch, BatchBuffers, profile_text};

/// Opens a batch of matches, from [`BatchOptions`] in JSON.
pub fn open(options: &str) -> Result<Box<dyn Batch>> {
    struct Open<'a>(&'a BatchOptions);

    impl GameVisitor for Open<'_> {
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
    with_game(&options.game, Open(&options))
}

/// Settings that need no other file, for a worker that has none.
pub fn standalone_config(game: &str, config: Option<&Path>, map: Option<&Path>) -> Result<String> {
    crate::Games::built_in().find(game)?.standalone_config(config, map)
}
