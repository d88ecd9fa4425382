//! The strategies and the rules, as `sim`, `arena` and `league` take them.

use std::path::{Path, PathBuf};

use super::output::note;
use crate::games::{Choices, Listing};
use crate::motion::Profile;
use crate::replay::{Header, Mode};
use crate::strategy::Recipe;
use crate::world::{Error, Physical, Playable, Result};

#[derive(clap::Args, Clone)]
pub(super) struct RulesArguments {
    /// A .py, .cpp or .rs file, an executable, `keyboard`, `remote`, or a built-in name: idle,
    /// random, naive, hunter, dodger, ambusher, scavenger
    #[arg(required = true, value_name = "STRATEGY")]
    pub strategies: Vec<PathBuf>,
    /// The game to play: duel or duel-projected
    #[arg(long, default_value = "duel")]
    pub game: String,
    /// A YAML file with the game's settings that differ from the defaults
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A map, for a game that has one
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Decides the starting places and all chance
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// The longest that a match may last, in seconds
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// The arena's delays, noise and losses [default: typical]
    #[arg(long, value_name = "FILE|ideal")]
    profile: Option<PathBuf>,
}

impl RulesArguments {
    /// The game with these settings, and each of `measured` laid over them.
    pub fn create<G: Playable>(
        &self,
        listing: &Listing<G>,
        seats: usize,
        measured: &[Physical],
    ) -> Result<G> {
        let (config, duration) = (self.config.as_deref(), self.duration);
        listing.create(seats, Choices { config, measured, duration, ..Choices::default() })
    }
}

/// A file's, or one of the two that have a name.
pub(super) fn named_profile(name: &Path) -> Result<Profile> {
    match name.to_string_lossy().to_lowercase().as_str() {
        "ideal" => Ok(Profile::ideal()),
        "typical" => Profile::typical(),
        _ => Profile::load(name),
    }
}

pub(super) fn seconds(text: &str) -> Result<f64, String> {
    let seconds =
        text.replace(',', ".").parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.ok_or_else(|| "give a number of seconds, from 0.001 to 86400".into())
}

/// Inputs that are all checked, and strategies that are all built.
pub(super) struct Lineup<G> {
    pub game_name: &'static str,
    pub game: G,
    pub profile: Profile,
    pub recipes: Vec<Recipe<G>>,
}

impl<G: Playable> Lineup<G> {
    pub fn prepare(
        arguments: &RulesArguments,
        listing: &Listing<G>,
        seats: usize,
        site: Physical,
        debug: bool,
    ) -> Result<Self> {
        if arguments.map.is_some() {
            let error = Error::input(format!("the game `{}` has no map", listing.name));
            return Err(
                error.hint("leave out --map; --config sets the field's size and the obstacles")
            );
        }
        let profile = arguments.profile.as_deref().map_or_else(Profile::typical, named_profile)?;
        let game = arguments.create(listing, seats, &[profile.physical(), site])?;
        let recipes =
            arguments.strategies.iter().map(|named| Recipe::find(named, debug, &|text| note(text)));
        Ok(Self {
            game_name: listing.name,
            game,
            profile,
            recipes: recipes.collect::<Result<_>>()?,
        })
    }

    pub fn header(&self, mode: Mode, seed: u64, seats: Vec<String>) -> Result<Header> {
        let settings = serde_json::to_value(self.game.settings())
            .map_err(|error| Error::failure(error.to_string()))?;
        Ok(Header {
            game: self.game_name.into(),
            mode,
            seed,
            seats,
            settings,
            profile: self.profile.clone(),
            video: None,
        })
    }
}
