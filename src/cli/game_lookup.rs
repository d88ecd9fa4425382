//! Decides which game a command plays, and lets it find that game without knowing its types.

use std::path::{Path, PathBuf};

use botfield_contest::Rules;
use botfield_core::{Error, RefereeFile, Result};
use botfield_games::refereed;
use botfield_runtime::parameters::strategy_path;
use botfield_runtime::strategy::{NamedGame, Sources, is_variant_of, printable};
use tracing::{info, warn};

use super::check_game::referee_named;
use super::joined_contest::JoinedContest;

/// The game that is played when none is named.
pub(super) const DEFAULT_GAME: &str = "duel";
/// The help of every `--game` that a strategy can stand in for.
pub(super) const GAME_HELP: &str = "The game to play: duel, duel-projected, football, sumo, \
    robomaster, robomaster-table, fish-polo, fish-grab, fish-holes, or the path of a game's .py \
    file [default: the one that a strategy names, or that of the contest that you joined, or duel]";

/// Finds a game by its name. `T` is the command's own trait, which every game implements.
pub(crate) type FindGame<'a, T> = &'a dyn Fn(&str) -> Result<&'a T>;

/// A game that a strategy has named.
struct Wish<'a> {
    strategy: &'a Path,
    /// The name or the path, as the strategy gives it.
    named: String,
    found: Found,
}

enum Found {
    /// A game or a family of games that botfield knows by this name.
    Known(String),
    /// A game's file.
    File { name: &'static str, path: PathBuf, source: String },
    /// A name that only a game's file or a contest can give a meaning.
    Unknown(String),
    /// A file that isn't there, as after the strategy has been moved.
    Missing(PathBuf),
}

impl Found {
    fn name(&self) -> Option<&str> {
        match self {
            Self::Known(name) | Self::Unknown(name) => Some(name),
            Self::File { name, .. } => Some(name),
            Self::Missing(_) => None,
        }
    }

    /// Returns whether a strategy that has named this is written for the game called `game`.
    fn fits(&self, game: &str) -> bool {
        match self {
            Self::Known(name) | Self::Unknown(name) => {
                is_variant_of(game, name) && has_referee(game) == has_referee(name)
            }
            Self::File { name, .. } => *name == game,
            Self::Missing(_) => has_referee(game),
        }
    }
}

/// Returns the first built-in game that is called `name`, or is a variant of it.
fn built_in(name: &str) -> Option<&'static str> {
    botfield_games::names().into_iter().find(|game| is_variant_of(game, name))
}

fn has_referee(game: &str) -> bool {
    built_in(game).is_none_or(|game| refereed::stock(game).is_some())
}

/// Returns the name or the file of the game to play, when the user has given no `--game`: the one
/// that the strategies name, or else the joined contest's, or else the default.
pub(super) fn game_of(strategies: &[PathBuf]) -> Result<String> {
    let contest = JoinedContest::load()?.map(|joined| joined.rules);
    let wishes = strategies.iter().map(|path| wish_of(strategy_path(path), contest.as_ref()));
    let wishes: Vec<Wish<'_>> = wishes.filter_map(Result::transpose).collect::<Result<_>>()?;
    if let Some(Rules { game, .. }) = contest {
        // A strategy for one fish mission plays the contest's, as one for the duel plays a variant.
        let is_sibling = |name: &str| !has_referee(name) && family(name) == family(&game);
        let is_for_contest = |wish: &Wish<'_>| match &wish.found {
            Found::Known(name) if is_sibling(name) && !has_referee(&game) => true,
            found => found.fits(&game),
        };
        if wishes.iter().all(is_for_contest) {
            if let Some(Found::File { path, .. }) = wishes
                .iter()
                .map(|wish| &wish.found)
                .find(|found| matches!(found, Found::File { .. }))
            {
                let path = path.display();
                warn!(
                    "{path} differs from the contest's referee, which plays. For yours, give --game {path}"
                );
            }
            return Ok(game);
        }
    }
    // The most exact wish decides, and the others must agree with it.
    let exactness = |wish: &&Wish<'_>| match &wish.found {
        Found::File { .. } => (3, 0),
        Found::Known(name) => (2, name.len()),
        Found::Unknown(name) => (1, name.len()),
        Found::Missing(_) => (0, 0),
    };
    let Some(chosen) = wishes.iter().rev().max_by_key(exactness) else {
        return Ok(DEFAULT_GAME.into());
    };
    let agrees = |wish: &&Wish<'_>| match (&wish.found, &chosen.found) {
        (Found::File { source, .. }, Found::File { source: other, .. }) => source == other,
        (found, chosen) => chosen.name().is_none_or(|game| found.fits(game)),
    };
    if let Some(other) = wishes.iter().find(|wish| !agrees(wish)) {
        return Err(Error::input(format!("{chosen}, and {other}, which is another game"))
            .hint("name strategies of one game, or choose the game with --game"));
    }
    let fix = "give the game's file with --game, or join its contest";
    match &chosen.found {
        Found::Known(name) => Ok(built_in(name).unwrap_or(name).into()),
        Found::File { path, .. } => {
            info!("The game is {}, which {} names.", path.display(), chosen.strategy.display());
            Ok(path.to_string_lossy().into())
        }
        Found::Unknown(name) => Err(Error::input(format!("{chosen}, and there is no such game"))
            .hint(format!("the games are: {}", botfield_games::names().join(", ")))
            .hint(format!("if `{name}` is a game of your own, {fix}"))),
        Found::Missing(path) => {
            let path = printable(&path.display().to_string());
            Err(Error::input(format!("{chosen}, and there is no file {path}")).hint(fix))
        }
    }
}

fn family(game: &str) -> &str {
    game.split('-').next().unwrap_or(game)
}

fn wish_of<'a>(strategy: &'a Path, contest: Option<&Rules>) -> Result<Option<Wish<'a>>> {
    let written = NamedGame::of_file(strategy);
    let Some(named) = &written.named else { return Ok(None) };
    let is_contests = |name: &str| contest.is_some_and(|it| is_variant_of(&it.game, name));
    let found = match written.name() {
        None => find_file(strategy, named, contest)?,
        Some(name) if built_in(&name).is_some() => Found::Known(name),
        Some(name) if written.is_general || is_contests(&name) => Found::Unknown(name),
        // A strategy may have a variable of this name for some purpose of its own.
        Some(name) => {
            warn!("{} sets GAME to `{name:.40}`, which is no game's name", strategy.display());
            return Ok(None);
        }
    };
    Ok(Some(Wish { strategy, named: printable(named), found }))
}

/// Finds the game's file that a strategy has `named`, and runs it to learn the game's name.
fn find_file(strategy: &Path, named: &str, contest: Option<&Rules>) -> Result<Found> {
    let sources = Sources::read(strategy).ok().flatten().filter(|_| strategy.is_dir());
    let main = sources.map_or_else(|| strategy.into(), |sources| sources.shown(sources.main()));
    let path = main.with_file_name(named);
    if !path.is_file() {
        return Ok(Found::Missing(path));
    }
    let is_game = false;
    let referee: RefereeFile = referee_named(&path, is_game)?.ok_or_else(|| {
        Error::input(format!(
            "{} names {}, which is not a game",
            strategy.display(),
            path.display()
        ))
        .hint("a game's file imports botfield.referee: `botfield new game` writes one")
    })?;
    let source = referee.source.clone();
    // A copy of a contest's referee runs only as that contest's does: by consent, and confined.
    if let Some(contest) = contest.filter(|it| it.referee.as_ref() == Some(&source)) {
        return Ok(Found::Unknown(contest.game.clone()));
    }
    Ok(Found::File { name: refereed::definition(referee)?.name, path, source })
}

impl std::fmt::Display for Wish<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} is written for `{:.200}`", self.strategy.display(), self.named)
    }
}
