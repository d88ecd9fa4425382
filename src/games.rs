//! The list of games that the command offers, and the one place where their types are erased.

use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use botfield_core::{ArenaSupport, Error, GameDefinition, Learnable, Playable, Result};
use botfield_games::{GameVisitor, with_game};
use botfield_runtime::check::CheckReport;
use botfield_runtime::league::{ClusterJob, ClusterResult, Fixture, LeagueTable, Schedule};
use botfield_viewer::session::SessionResult;

use crate::cli::output::Output;
use crate::cli::{self, check, league, replay, sim};

/// The version and a hash of the source. Two builds of one version may play a match differently.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), " (build ", env!("BOTFIELD_BUILD"), ")");

/// The games that a `botfield` command offers.
///
/// A program that adds a game of its own is the whole command again, with one more `--game`:
/// see `examples/src/bin/race.rs`.
pub struct Games {
    games: Vec<Box<dyn AnyGame>>,
    build: String,
}

impl Games {
    /// The duel, RoboMaster and the fish missions.
    pub fn built_in() -> Self {
        struct Erase;

        impl GameVisitor for Erase {
            type Output = Box<dyn AnyGame>;

            fn run<G: Playable + Learnable>(
                self,
                definition: GameDefinition<G>,
            ) -> Result<Self::Output> {
                Ok(Box::new(definition))
            }
        }
        let games = botfield_games::names().into_iter().flat_map(|name| with_game(name, Erase));
        Self { games: games.collect(), build: BUILD.into() }
    }

    /// Adds a game, in place of any that has its name. It gets `sim`, `arena`, `league`, `check` and
    /// `replay`, with their pages.
    #[must_use]
    pub fn with<G: Playable>(mut self, definition: GameDefinition<G>) -> Self {
        self.games.retain(|game| !game.summary().name.eq_ignore_ascii_case(definition.name));
        self.games.push(Box::new(definition));
        // Our hash doesn't cover this game's rules, and a league must not resume across a change to them.
        let built_at = std::env::current_exe().and_then(|program| program.metadata()?.modified());
        self.build = format!("{BUILD} in a program of {:?}", built_at.ok());
        self
    }

    /// Runs the command that these arguments name, the program's own first, and returns the exit status.
    pub fn run_command_line(&self, arguments: impl IntoIterator<Item = OsString>) -> u8 {
        cli::run(self, arguments)
    }

    pub(crate) fn find(&self, name: &str) -> Result<&dyn AnyGame> {
        let found = self.games.iter().find(|game| game.summary().name.eq_ignore_ascii_case(name));
        found.map(AsRef::as_ref).ok_or_else(|| {
            let names: Vec<&str> = self.games.iter().map(|game| game.summary().name).collect();
            Error::input(format!("there is no game called `{name}`"))
                .hint(format!("the games are: {}", names.join(", ")))
        })
    }

    pub(crate) fn build(&self) -> &str {
        &self.build
    }
}

/// The facts about a game that need none of its types.
pub(crate) struct Summary {
    pub name: &'static str,
    pub family: &'static str,
    pub teams: usize,
    #[cfg_attr(not(feature = "vision"), expect(dead_code, reason = "only `arena` reads it"))]
    pub floor: ArenaSupport,
}

/// The part of each command that depends on the game's types.
pub(crate) trait AnyGame {
    fn summary(&self) -> Summary;
    fn standalone_config(&self, config: Option<&Path>, map: Option<&Path>) -> Result<String>;
    fn sim(&self, arguments: &sim::Arguments) -> Result<SessionResult>;
    fn league(
        &self,
        arguments: &league::Arguments,
        schedule: Schedule,
        build: &str,
    ) -> Result<LeagueTable>;
    fn fixture(
        &self,
        job: &ClusterJob,
        fixture: Fixture,
        stop: &AtomicBool,
    ) -> Result<ClusterResult>;
    fn check(&self, arguments: &check::Arguments) -> Result<CheckReport>;
    fn replay(&self, arguments: &replay::Arguments, output: Output) -> Result<()>;
    #[cfg(feature = "vision")]
    fn arena(
        &self,
        arguments: &cli::hardware::arena::Arguments,
    ) -> Result<(SessionResult, Option<botfield_rig::Performance>)>;
    /// The physics of the match in a replay.
    #[cfg(feature = "vision")]
    fn setup_of(
        &self,
        reader: &botfield_runtime::replay::ReplayReader,
    ) -> Result<botfield_core::Setup>;
}

impl<G: Playable> AnyGame for GameDefinition<G> {
    fn summary(&self) -> Summary {
        Summary { name: self.name, family: G::FAMILY, teams: self.teams, floor: self.floor }
    }

    fn standalone_config(&self, config: Option<&Path>, map: Option<&Path>) -> Result<String> {
        GameDefinition::standalone_config(self, config, map)
    }

    fn sim(&self, arguments: &sim::Arguments) -> Result<SessionResult> {
        sim::play(self, arguments)
    }

    fn league(
        &self,
        arguments: &league::Arguments,
        schedule: Schedule,
        build: &str,
    ) -> Result<LeagueTable> {
        league::play(self, arguments, schedule, build)
    }

    fn fixture(
        &self,
        job: &ClusterJob,
        fixture: Fixture,
        stop: &AtomicBool,
    ) -> Result<ClusterResult> {
        job.play(self, fixture, stop)
    }

    fn check(&self, arguments: &check::Arguments) -> Result<CheckReport> {
        check::check(self, arguments)
    }

    fn replay(&self, arguments: &replay::Arguments, output: Output) -> Result<()> {
        replay::show(self, arguments, output)
    }

    #[cfg(feature = "vision")]
    fn arena(
        &self,
        arguments: &cli::hardware::arena::Arguments,
    ) -> Result<(SessionResult, Option<botfield_rig::Performance>)> {
        arguments.play(self)
    }

    #[cfg(feature = "vision")]
    fn setup_of(
        &self,
        reader: &botfield_runtime::replay::ReplayReader,
    ) -> Result<botfield_core::Setup> {
        reader.game::<G>()?.reset(reader.header().seed).map_err(|error| reader.damaged(error))
    }
}
