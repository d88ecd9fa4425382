//! What a training run stores of its game, so that it resumes the same with no other file, on
//! another computer, and under a later botfield.

use botfield_control::Profile;
use botfield_core::files::read_text;
use botfield_core::{Error, GameDefinition, Learnable, Physical, Playable, Result};
use botfield_games::{
    GameVisitor, StoredGame, check_referee_sandbox, first_release_profile, with_game_or_file,
};
use botfield_runtime::learning::{BatchOptions, StandaloneOptions};
use botfield_runtime::strategy::UNCONFINED;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::parse_options;

/// A training run's game, settings, profiles and reward.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredRun {
    pub game: StoredGame,
    #[serde(flatten)]
    pub options: StandaloneOptions,
    /// The weight of each term of the shaped reward.
    shaping: Map<String, Value>,
    /// A settings file with which `sim` plays by the run's rules.
    complete_config: String,
}

impl StoredRun {
    /// Returns whether the referee runs in the sandbox. It does wherever it can, since a run's
    /// folder may have come from someone else.
    pub fn is_confined(&self) -> bool {
        self.game.custom_referee().is_some()
            && std::env::var_os(UNCONFINED).is_none_or(|value| value != "1")
            && check_referee_sandbox().is_ok()
    }
}

/// Returns, as JSON, what a run with these options stores. `options` are as [`open`](super::open)
/// takes them. A run `of_first_release` stored only its game's name, and keeps that release's rules.
pub fn store_run(options: &str, of_first_release: bool) -> Result<String> {
    let (options, _) = parse_options(options)?;
    let game = options.game.clone();
    let store = StoreRun { options, of_first_release };
    let stored = if of_first_release {
        let is_confined = false;
        StoredGame::of_first_release(&game)?.visit(is_confined, store)
    } else {
        with_game_or_file(&game, store)
    };
    serde_json::to_string(&stored?).map_err(|error| Error::failure(error.to_string()))
}

struct StoreRun {
    options: BatchOptions,
    of_first_release: bool,
}

impl GameVisitor for StoreRun {
    type Output = StoredRun;

    fn run<G: Playable + Learnable>(self, definition: GameDefinition<G>) -> Result<StoredRun> {
        let Self { mut options, of_first_release } = self;
        if of_first_release {
            if options.profiles.is_empty() {
                options.profiles.push(definition.profile.into());
            }
            for profile in &mut options.profiles {
                let is_file = Profile::built_in(profile).is_none();
                let text = if is_file { read_text(profile.as_ref())? } else { profile.clone() };
                *profile = first_release_profile(&text)?;
            }
        }
        let first_profile = &options.load_profiles(&definition)?[0];
        let game = options.game_with(&definition, first_profile, &Physical::default())?;
        let options = options.to_standalone(&definition)?;
        let weights = G::REWARDS.iter().map(|(name, weight)| ((*name).into(), (*weight).into()));
        Ok(StoredRun {
            game: StoredGame::of(&definition)?,
            shaping: weights.collect(),
            complete_config: StoredGame::complete_config(
                &definition,
                &options.config,
                game.settings(),
            )?,
            options,
        })
    }
}
