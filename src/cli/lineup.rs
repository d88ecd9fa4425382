//! The strategies and the rules, as `sim`, `arena` and `league` take them.

use std::path::PathBuf;

use super::contest::{Joined, option_text};
use super::output::note;
use crate::games::{Choices, Listing};
use crate::motion::Profile;
use crate::replay::{Header, Mode};
use crate::strategy::{Kind, Recipe};
use crate::world::{Error, Fault, Physical, Playable, Result, Verdict};

pub(super) const DEFAULT_GAME: &str = "duel";

/// The game that was named, or else the joined contest's, or else the default.
pub(super) fn game_or_default(named: Option<String>) -> Result<String> {
    let joined = Joined::load()?.map(|joined| joined.rules.game);
    Ok(named.or(joined).unwrap_or_else(|| DEFAULT_GAME.into()))
}

#[derive(clap::Args, Clone)]
pub(super) struct RulesArguments {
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
            note(format_args!(
                "warning: the contest \"{name}\" plays `{}`, so its rules aren't used here",
                rules.game
            ));
            return Ok(());
        }
        note(format_args!(
            "The defaults are those of the contest \"{name}\", until `botfield contest leave`."
        ));
        for (flag, given, its) in [
            ("config", &mut self.config, &rules.config),
            ("profile", &mut self.profile, &rules.profile),
        ] {
            match given {
                Some(given) if option_text(given).is_ok_and(|text| text.trim() != its.trim()) => {
                    note(format_args!(
                        "warning: --{flag} differs from the contest's, and takes its place"
                    ))
                }
                Some(_) => {}
                None => *given = Joined::as_option(flag, its)?,
            }
        }
        for (flag, is_given) in [("duration", self.duration.is_some()), ("map", self.map.is_some())]
        {
            if is_given {
                note(format_args!("warning: --{flag} takes the place of the contest's"));
            }
        }
        Ok(())
    }

    /// The strategies as their files are now.
    fn build<G: Playable>(&self, debug: bool) -> impl Iterator<Item = Result<Recipe<G>>> {
        self.strategies.iter().map(move |named| Recipe::find(named, debug, &|text| note(text)))
    }

    /// The game with these settings, and each of `measured` laid over them.
    pub fn create<G: Playable>(
        &self,
        listing: &Listing<G>,
        seats: usize,
        measured: &[Physical],
    ) -> Result<G> {
        let (config, map, duration) = (self.config.as_deref(), self.map.as_deref(), self.duration);
        listing.create(seats, Choices { config, map, measured, duration, ..Choices::default() })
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
        let profile =
            Profile::named(arguments.profile.as_deref().unwrap_or(listing.profile.as_ref()))?;
        let game =
            arguments.create(listing, seats, &[profile.physical(), profile.unmeasured(site)])?;
        Ok(Self {
            game_name: listing.name,
            game,
            profile,
            recipes: arguments.build(debug).collect::<Result<_>>()?,
        })
    }

    /// Whether a person or another computer has a seat.
    pub fn has_outsider(&self) -> bool {
        self.recipes.iter().any(|recipe| matches!(recipe.kind, Kind::Keyboard | Kind::Remote))
    }

    /// Builds the strategies again. One whose file can no longer be read loses, as one that doesn't compile.
    pub fn rebuild(&mut self, arguments: &RulesArguments, debug: bool) {
        for (recipe, built) in self.recipes.iter_mut().zip(arguments.build(debug)) {
            let broken = |error: Error| {
                Kind::Broken(Fault::new(Verdict::CompileError, error.lines().join(": ")))
            };
            recipe.kind = built.map_or_else(broken, |built| built.kind);
        }
    }

    pub fn header(&self, mode: Mode, seed: u64, seats: Vec<String>) -> Result<Header> {
        Header::new(self.game_name, &self.game, mode, seed, seats, self.profile.clone())
    }
}
