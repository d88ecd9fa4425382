//! `botfield compare`: says how well matches on a floor agree with the simulator, and what to
//! measure again.
//!
//! A pairing is the same strategies under the same rules. A replay may come from anyone, so only
//! built-in code, the files on the command line and a contest's confined code are run.

mod sources;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use botfield_arena::report_page::check_page_target;
use botfield_control::Profile;
use botfield_core::files::write_generated;
use botfield_core::{Error, GameDefinition, Playable, Result};
use botfield_games::lab::Lab;
use botfield_games::refereed;
use botfield_runtime::comparison::{
    Comparison, FloorMatch, LeftOut, NamedProfile, Pairing, PairingResult, SimulationOptions,
    StrategyFiles,
};
use botfield_runtime::replay::{EnvironmentKind, ReplayHeader, ReplayReader};
use botfield_viewer::render_comparison;
use serde::Serialize;
use sources::{Source, Sources};
use tracing::info;

use super::games::{AnyGame, Games};
use super::interrupt;
use super::output::{Output, progress_bar};

/// The most replays that an error explains.
const MAX_CAUSES: usize = 5;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Replays that `arena --replay` wrote, folders of them, or a contest's folder
    #[arg(required = true, value_name = "REPLAY|FOLDER")]
    replays: Vec<PathBuf>,
    /// A strategy's file that played, or a folder of them. Give it as often as needed
    #[arg(long, alias = "strategies", value_name = "FILE|FOLDER")]
    strategy: Vec<PathBuf>,
    /// The file of a game of your own that was played
    #[arg(long, value_name = "FILE.py")]
    game: Option<String>,
    /// Simulate with this profile [default: each match's own]
    #[arg(long, value_name = "FILE|NAME")]
    profile: Option<PathBuf>,
    /// Play each pairing at least this many times in the simulator
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    matches: u32,
    /// The page of plots to write
    #[arg(long, value_name = "FILE.html", default_value = "comparison.html")]
    out: PathBuf,
}

/// The comparison, and the file that shows it.
#[derive(Serialize)]
struct ComparisonAndPage {
    #[serde(flatten)]
    comparison: Comparison,
    page: String,
}

/// The parts of `compare` that depend on the game's types.
pub(crate) trait CompareCommand {
    /// Reads a floor match, without running any strategy or referee.
    fn read_floor_match(
        &self,
        name: &str,
        path: &Path,
        named: Option<&NamedProfile>,
    ) -> Result<FloorMatch>;
    /// Plays a pairing in the simulator.
    fn simulate_pairing(
        &self,
        pairing: &Pairing<'_>,
        options: &SimulationOptions<'_>,
    ) -> Result<PairingResult>;
}

impl<G: Playable> CompareCommand for GameDefinition<G> {
    fn read_floor_match(
        &self,
        name: &str,
        path: &Path,
        named: Option<&NamedProfile>,
    ) -> Result<FloorMatch> {
        FloorMatch::read::<G>(name, path, named)
    }

    fn simulate_pairing(
        &self,
        pairing: &Pairing<'_>,
        options: &SimulationOptions<'_>,
    ) -> Result<PairingResult> {
        pairing.simulate(self, options)
    }
}

pub(super) fn run(arguments: Arguments, games: &Games, output: Output) -> Result<()> {
    let out = &arguments.out;
    check_page_target(out, "give --out a new name, such as report.html")?;
    let load = |path: &Path| {
        let name = path.display().to_string();
        Profile::built_in_or_load(path).map(|profile| NamedProfile { name, profile })
    };
    let named_profile = arguments.profile.as_deref().map(load).transpose()?;
    let files = StrategyFiles::list(&arguments.strategy)?;
    let named_game = arguments.game.as_deref().map(|game| games.find(game)).transpose()?;
    let stop = interrupt::install_handler()?;
    let sources = Sources::find(&arguments.replays)?;
    let mut left_out = Vec::new();
    let matches =
        read_matches(&sources.replays, games, named_profile.as_ref(), stop, &mut left_out)?;

    let pairings = Pairing::group(&matches, &mut left_out);
    let wanted = arguments.matches as usize;
    let bar = progress_bar(pairings.iter().map(|it| it.simulated_count(wanted)).sum(), "matches");
    let mut results = Vec::new();
    for pairing in &pairings {
        let named_game = named_game.filter(|game| game.name() == pairing.first.header.game);
        let is_game_named = named_game.is_some();
        let on_match = &|| bar.inc(1);
        let options =
            SimulationOptions { matches: wanted, files: &files, is_game_named, stop, on_match };
        let game = named_game.map_or_else(|| game_to_play(pairing.first, games), Ok);
        match game.and_then(|game| game.simulate_pairing(pairing, &options)) {
            Ok(result) => results.push(result),
            Err(error) => left_out.push(LeftOut::results(pairing.match_names(), &error)),
        }
        fail_if_stopped(stop)?;
    }
    bar.finish_and_clear();

    let comparison = Comparison::new(&matches, results, left_out, named_profile.as_ref());
    let backup = write_generated(out, render_comparison(&comparison).as_bytes())?;
    backup.iter().for_each(|backup| info!("{backup}"));
    output.print(&ComparisonAndPage { comparison, page: out.display().to_string() }).map(drop)
}

fn fail_if_stopped(stop: &AtomicBool) -> Result<()> {
    if stop.load(Ordering::Relaxed) { Err(Error::failure("interrupted")) } else { Ok(()) }
}

/// Reads each floor match once, and adds the other replays to `left_out`. Fails if there is none.
fn read_matches(
    sources: &[Source],
    games: &Games,
    named: Option<&NamedProfile>,
    stop: &AtomicBool,
    left_out: &mut Vec<LeftOut>,
) -> Result<Vec<FloorMatch>> {
    let mut matches: Vec<FloorMatch> = Vec::new();
    for source in sources {
        fail_if_stopped(stop)?;
        let why_not = match read_match(source, games, named) {
            Ok(Ok(mut played)) => {
                match matches.iter().find(|earlier| earlier.is_same_as(&played)) {
                    Some(earlier) => {
                        Error::input(format!("it is the same match as {}", earlier.name))
                    }
                    None => {
                        played.contest.clone_from(&source.contest);
                        matches.push(played);
                        continue;
                    }
                }
            }
            Err(error) if source.is_named => return Err(error),
            Ok(Err(error)) | Err(error) => error,
        };
        left_out.push(LeftOut::replay(&source.name, &why_not));
    }
    if matches.is_empty() {
        let error = Error::input("there is no floor match among these");
        let error =
            left_out.iter().take(MAX_CAUSES).fold(error, |error, it| error.hint(it.to_string()));
        return Err(error.hint("`botfield arena ... --replay FILE` records one"));
    }
    Ok(matches)
}

/// Reads one replay. The inner error is for a sound replay that isn't of a floor match.
fn read_match(
    source: &Source,
    games: &Games,
    named: Option<&NamedProfile>,
) -> Result<Result<FloorMatch>> {
    let Source { name, path, .. } = source;
    let ReplayHeader { game, has_referee, mode, .. } = ReplayReader::open(path)?.header().clone();
    if mode != EnvironmentKind::Arena {
        Ok(Err(Error::input("it was played in the simulator")))
    } else if has_referee {
        refereed::recorded(&game).read_floor_match(name, path, named).map(Ok)
    } else if game == Lab::NAME {
        Ok(Err(Error::input("it is of a lab, and not of a match")))
    } else {
        games.find_by_name(&game)?.read_floor_match(name, path, named).map(Ok)
    }
}

/// Finds the game that plays a match again. Its referee is a stock game's or the contest's.
fn game_to_play<'a>(played: &FloorMatch, games: &'a Games) -> Result<&'a (dyn AnyGame + 'static)> {
    let ReplayHeader { game, has_referee, .. } = &played.header;
    match played.contest.as_ref().and_then(|contest| contest.referee.clone()) {
        Some(referee) if *has_referee => Games::load(referee),
        None if *has_referee && refereed::stock(game).is_none() => {
            Err(Error::input(format!("the referee of `{game}` wasn't given"))
                .hint("name the game's file with --game"))
        }
        _ => games.find_by_name(game),
    }
}

impl fmt::Display for ComparisonAndPage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\nPlots: {}", self.comparison, self.page)
    }
}
