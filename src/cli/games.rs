//! The registry of games that the command line offers, and the one place that erases their types.

use botfield_core::{GameDefinition, Learnable, Playable, RefereeFile, Result};
use botfield_games::{GameVisitor, refereed, unknown_game, with_game};

use super::check::CheckCommand;
use super::compare::CompareCommand;
use super::edit::EditCommand;
use super::hardware::HardwareCommands;
use super::joined_contest::contest_game;
use super::league::LeagueCommand;
use super::replay::ReplayCommand;
use super::starter::NewCommand;
use super::sweep::SweepCommand;

/// The version and a hash of the source. Two builds of one version may play a match differently.
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), " (build ", env!("BOTFIELD_BUILD"), ")");

/// The games that a `botfield` command offers.
///
/// A program that adds its own game gets the whole command line, with one more choice for
/// `--game`. See `examples/src/bin/race.rs`.
pub struct Games {
    games: Vec<Box<dyn AnyGame>>,
    /// Identifies this program's code, so that a league never mixes the results of two builds.
    build_id: String,
}

impl Games {
    /// Returns the built-in games: the duel, football, sumo, RoboMaster and the robot fish games.
    pub fn built_in() -> Self {
        // A stock game with a referee is loaded only when it is named, since that starts Python.
        let names =
            botfield_games::names().into_iter().filter(|name| refereed::stock(name).is_none());
        let games = names.flat_map(|name| with_game(name, EraseType));
        Self { games: games.collect(), build_id: BUILD.into() }
    }

    /// Adds a game, and replaces any that has the same name. The new game works with `sim`,
    /// `arena`, `league`, `sweep`, `check`, `replay` and `compare`, and with their web pages.
    #[must_use]
    pub fn with<G: Playable>(mut self, definition: GameDefinition<G>) -> Self {
        self.games.retain(|game| !game.name().eq_ignore_ascii_case(definition.name));
        self.games.push(Box::new(definition));
        // The source hash doesn't cover this game's rules, and a league must not resume after they
        // change. The executable's modification time stands in for them.
        let built_at = std::env::current_exe().and_then(|program| program.metadata()?.modified());
        self.build_id = format!("{BUILD} in a program of {:?}", built_at.ok());
        self
    }

    /// Finds the game that the user named: by its name in any letter case, or by its file. The
    /// name of a joined contest's game gives that game as the contest has stored it.
    pub(crate) fn find(&self, named: &str) -> Result<&(dyn AnyGame + 'static)> {
        if RefereeFile::is_path(named) {
            return Self::load(RefereeFile::read(named.as_ref())?);
        }
        if let Some((game, is_confined)) = contest_game(named)? {
            return Ok(Box::leak(game.visit(is_confined, EraseType)?));
        }
        self.find_by_name(named)
    }

    /// Finds a game by a name that may have come from a replay, and so never runs a file.
    pub(crate) fn find_by_name(&self, name: &str) -> Result<&(dyn AnyGame + 'static)> {
        let found = self.games.iter().find(|game| game.name().eq_ignore_ascii_case(name));
        found
            .map(|game| Ok(game.as_ref()))
            .or_else(|| refereed::stock(name).map(Self::load))
            .unwrap_or_else(|| {
                let names =
                    self.games.iter().map(|game| game.name()).chain(refereed::stock_names());
                Err(unknown_game(name, &names.collect::<Vec<_>>()))
            })
    }

    /// Runs a referee's file, and returns its game.
    pub(crate) fn load<'a>(referee: RefereeFile) -> Result<&'a (dyn AnyGame + 'static)> {
        Ok(Box::leak(Box::new(refereed::definition(referee)?)))
    }

    /// Returns the text that identifies this build of the program.
    pub(crate) fn build_id(&self) -> &str {
        &self.build_id
    }
}

/// A game with its types erased. It offers everything that any command needs of a game.
pub(crate) trait AnyGame:
    CheckCommand
    + CompareCommand
    + EditCommand
    + HardwareCommands
    + LeagueCommand
    + NewCommand
    + ReplayCommand
    + SweepCommand
{
    /// Returns the name that `--game` takes.
    fn name(&self) -> &'static str;
}

impl<G: Playable> AnyGame for GameDefinition<G> {
    fn name(&self) -> &'static str {
        self.name
    }
}

struct EraseType;

impl GameVisitor for EraseType {
    type Output = Box<dyn AnyGame>;

    fn run<G: Playable + Learnable>(self, definition: GameDefinition<G>) -> Result<Self::Output> {
        Ok(Box::new(definition))
    }
}
