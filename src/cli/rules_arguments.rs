//! The arguments that choose a match's strategies, game, settings and seed.
//!
//! A profile holds an arena's delays, noise and motor response.

use std::path::PathBuf;

use botfield_core::Result;
use botfield_runtime::MatchInputs;
use botfield_runtime::parameters::{CONTEST_PLAYS_DEFAULTS, strategy_path};
use tracing::{info, warn};

use super::game_lookup::{DEFAULT_GAME, GAME_HELP, game_of};
use super::joined_contest::{JoinedContest, option_text};
use super::value_parsers::parse_seconds;

#[derive(clap::Args, Clone)]
pub(crate) struct RulesArguments {
    /// A .py, .cpp, .rs or .bot file, a folder of source files, an executable, `keyboard`, `remote`, or a built-in name: idle or random;
    /// in the duel naive and, from easy to hard, hunter, dodger, ambusher, scavenger or veteran;
    /// in football, sumo, RoboMaster and the fish games scripted.
    /// Set a source's parameters after it, as in mine.py:gain=0.5,range=0.3
    #[arg(required = true, value_name = "STRATEGY")]
    pub strategies: Vec<PathBuf>,
    #[arg(long, value_name = "NAME|FILE.py", help = GAME_HELP)]
    game: Option<String>,
    /// A YAML file with the game's settings that differ from the defaults
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// RoboMaster's map: a PNG or BMP, a map.yaml, or a ROS map's YAML
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// The seed for the starting places and everything else that is random
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// The longest that a match may last, in seconds
    #[arg(long, value_name = "S", value_parser = parse_seconds, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// The arena's delays, noise and losses: a file, ideal, typical, or the preset for a robot: thymio, xrp or ros2
    /// [default: a site's preset, or typical, and for robomaster and the fish ideal]
    #[arg(long, value_name = "FILE|NAME")]
    profile: Option<PathBuf>,
}

impl RulesArguments {
    /// Returns the name or the file of the game to play.
    pub fn game(&self) -> &str {
        self.game.as_deref().unwrap_or(DEFAULT_GAME)
    }

    /// Plays with the built-in profile `preset`, unless another has been named.
    pub fn default_profile(&mut self, preset: Option<&str>) {
        self.profile = self.profile.take().or(preset.map(PathBuf::from));
    }

    /// Fills in missing flags from the strategies and the joined contest, and warns about flags
    /// that override the contest.
    pub fn apply_contest_defaults(&mut self) -> Result<()> {
        self.game = Some(self.game.take().map_or_else(|| game_of(&self.strategies), Ok)?);
        let Some(joined) = JoinedContest::load()? else { return Ok(()) };
        let JoinedContest { name, rules, .. } = &joined;
        if !self.game().eq_ignore_ascii_case(&rules.game) {
            warn!("the contest \"{name}\" plays `{}`, so its rules aren't used here", rules.game);
            return Ok(());
        }
        info!("The defaults are those of the contest \"{name}\", until `botfield contest leave`.");
        if self.strategies.iter().any(|named| strategy_path(named) != named) {
            info!("{CONTEST_PLAYS_DEFAULTS}");
        }
        for (flag, given, contest_text) in [
            ("config", &mut self.config, &rules.config),
            ("profile", &mut self.profile, &rules.profile),
        ] {
            match given {
                Some(given)
                    if option_text(given).is_ok_and(|text| text.trim() != contest_text.trim()) =>
                {
                    warn!("--{flag} differs from the contest's, and takes its place")
                }
                Some(given) if option_text(given).is_err() => {}
                // The contest's own copy also has the site that its server has added.
                _ => *given = joined.option_value(flag)?,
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

    /// Returns what the runtime needs to prepare a match. `debug` lifts the strategies' limits.
    pub fn inputs(&self, debug: bool) -> MatchInputs {
        let Self { strategies, config, map, duration, profile, .. } = self.clone();
        MatchInputs { strategies, config, map, duration, profile, debug }
    }
}
