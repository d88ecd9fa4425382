//! The strategies and the rules, as `sim`, `arena` and `league` take them.

use std::path::PathBuf;

use botfield_core::Result;
use botfield_runtime::MatchInputs;
use tracing::{info, warn};

use super::contest::{Joined, option_text};

pub(super) const DEFAULT_GAME: &str = "duel";

/// The game that was named, or else the joined contest's, or else the default.
pub(super) fn game_or_default(named: Option<String>) -> Result<String> {
    let joined = Joined::load()?.map(|joined| joined.rules.game);
    Ok(named.or(joined).unwrap_or_else(|| DEFAULT_GAME.into()))
}

#[derive(clap::Args, Clone)]
pub(crate) struct RulesArguments {
    /// A .py, .cpp, .rs or .bot file, an executable, `keyboard`, `remote`, or a built-in name: idle or random;
    /// in the duel naive, hunter, dodger, ambusher or scavenger; in the other games scripted
    #[arg(required = true, value_name = "STRATEGY")]
    pub strategies: Vec<PathBuf>,
    /// The game to play: duel, duel-projected, robomaster, robomaster-table, fish-polo, fish-grab or fish-holes [default: duel]
    #[arg(long)]
    game: Option<String>,
    /// A YAML file with the game's settings that differ from the defaults
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// RoboMaster's map: a PNG or BMP, a map.yaml, or a ROS map's YAML
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Decides the starting places and all chance
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// The longest that a match may last, in seconds
    #[arg(long, value_name = "S", value_parser = seconds, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// The arena's delays, noise and losses [default: typical, and for robomaster and the fish ideal]
    #[arg(long, value_name = "FILE|ideal")]
    profile: Option<PathBuf>,
}

impl RulesArguments {
    pub fn game(&self) -> &str {
        self.game.as_deref().unwrap_or(DEFAULT_GAME)
    }

    /// Takes what wasn't given from the contest that was joined, and warns of what differs from it.
    pub fn adopt_joined(&mut self) -> Result<()> {
        let Some(joined) = Joined::load()? else { return Ok(()) };
        let (name, rules) = (&joined.name, &joined.rules);
        if !self.game.get_or_insert_with(|| rules.game.clone()).eq_ignore_ascii_case(&rules.game) {
            warn!("the contest \"{name}\" plays `{}`, so its rules aren't used here", rules.game);
            return Ok(());
        }
        info!("The defaults are those of the contest \"{name}\", until `botfield contest leave`.");
        for (flag, given, its) in [
            ("config", &mut self.config, &rules.config),
            ("profile", &mut self.profile, &rules.profile),
        ] {
            match given {
                Some(given) if option_text(given).is_ok_and(|text| text.trim() != its.trim()) => {
                    warn!("--{flag} differs from the contest's, and takes its place")
                }
                Some(_) => {}
                None => *given = Joined::as_option(flag, its)?,
            }
        }
        for (flag, is_given) in [("duration", self.duration.is_some()), ("map", self.map.is_some())]
        {
            if is_given {
                warn!("--{flag} takes the place of the contest's");
            }
        }
        Ok(())
    }

    pub fn inputs(&self, debug: bool) -> MatchInputs {
        let Self { strategies, config, map, duration, profile, .. } = self.clone();
        MatchInputs { strategies, config, map, duration, profile, debug }
    }
}

pub(super) fn seconds(text: &str) -> Result<f64, String> {
    let seconds =
        text.replace(',', ".").parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.ok_or_else(|| "give a number of seconds, from 0.001 to 86400".into())
}
