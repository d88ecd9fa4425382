//! `botfield replay`: shows, verifies or exports a recorded match, or feeds it to a strategy.
//!
//! A seat is one strategy's slot in the match. A ghost is a simulated body that gets the recorded
//! commands, with the delays and motors of a profile. The digest is a hash of every tick's state.

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;

use botfield_core::{Error, Game, GameDefinition, Playable, Report, Result};
use botfield_games::lab::Lab;
use botfield_games::refereed;
use botfield_probe::RamReplay;
use botfield_runtime::GhostReport;
use botfield_runtime::replay::{ReplayHeader, ReplayReader, require_not_a_replay};
use botfield_runtime::strategy::{Entrant, StrategySpec};
use botfield_viewer::open_browser;
use botfield_viewer::review::{ExportFormat, ReviewOptions, ReviewResult};
use serde::Serialize;
use tracing::info;

use super::game_lookup::FindGame;
use super::interrupt;
use super::output::Output;
use super::value_parsers::parse_seconds;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A replay that `--replay` wrote
    file: PathBuf,
    /// Open it in a browser, with a timeline, and each tick's inputs, log and drawings
    #[arg(long)]
    watch: bool,
    /// Serve that page here [default: 127.0.0.1:8390, or a free port]
    #[arg(long, value_name = "ADDRESS:PORT")]
    listen: Option<SocketAddr>,
    /// Show this strategy what a seat saw, and say where its answers differ
    #[arg(long, value_name = "STRATEGY")]
    feed: Option<PathBuf>,
    /// The seat to feed it [default: the one with its name, or the only one that isn't built in]
    #[arg(long, value_name = "N", requires = "feed")]
    seat: Option<usize>,
    /// Lift that strategy's limits and give it the terminal, for breakpoints
    #[arg(long, requires = "feed")]
    debug: bool,
    /// Draw what the simulator makes of the same commands over what happened, and say where they diverge
    #[arg(long)]
    ghost: bool,
    /// The ghosts' profile [default: the match's own]
    #[arg(long, value_name = "FILE|ideal", requires = "ghost")]
    profile: Option<PathBuf>,
    /// Play the recorded commands again, and fail unless they give the recorded digest
    #[arg(long)]
    verify: bool,
    /// Write the end of the match as a picture, or all of it as a film, a table or for Rerun
    #[arg(long, value_name = "OUT.png|gif|mp4|csv|rrd")]
    export: Option<PathBuf>,
    /// Draw this second of the match in the picture
    #[arg(long, value_name = "S", requires = "export", value_parser = parse_match_time)]
    at: Option<f64>,
}

#[derive(Serialize)]
struct ReplaySummary<'a> {
    #[serde(flatten)]
    report: &'a Report,
    /// How the simulator's run of the same commands differs, if `--ghost` was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    ghost: Option<&'a GhostReport>,
}

impl fmt::Display for ReplaySummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report.fmt(f)?;
        self.ghost.iter().try_for_each(|ghost| write!(f, "\n{ghost}"))
    }
}

/// Parses a time in seconds since the match began. Unlike a duration, it may be zero.
fn parse_match_time(text: &str) -> Result<f64, String> {
    if text.parse() == Ok(0.0) { Ok(0.0) } else { parse_seconds(text) }
}

pub(super) fn run(
    arguments: Arguments,
    find_game: FindGame<'_, dyn ReplayCommand>,
    output: Output,
) -> Result<()> {
    let format = arguments.export.as_deref().map(ExportFormat::from_path).transpose()?;
    if arguments.at.is_some() && format != Some(ExportFormat::Png) {
        return Err(Error::input("--at picks the moment of a picture")
            .hint("export a .png, or leave it out"));
    }
    arguments.export.as_deref().map_or(Ok(()), require_not_a_replay)?;
    let ReplayHeader { game, has_referee, .. } =
        ReplayReader::open(&arguments.file)?.header().clone();
    if has_referee {
        return refereed::recorded(&game).replay(&arguments, output);
    }
    // The lab and `botfield probe` also write replays, which belong to no game.
    let is_lab = game == Lab::NAME;
    if !is_lab && game != RamReplay::NAME {
        return find_game(&game)?.replay(&arguments, output);
    }
    if is_lab && arguments.feed.is_some() {
        return Err(Error::input("this is a replay of a lab, which has no strategies")
            .hint("leave out --feed"));
    } else if is_lab {
        return arguments.show::<Lab>(None, output);
    } else if arguments.feed.is_some() || arguments.ghost {
        return Err(Error::input("this is a replay of the collision probe")
            .hint("leave out --feed and --ghost, which are for matches"));
    }
    arguments.show::<RamReplay>(None, output)
}

/// The part of `replay` that depends on the game's types.
pub(crate) trait ReplayCommand {
    fn replay(&self, arguments: &Arguments, output: Output) -> Result<()>;
}

impl<G: Playable> ReplayCommand for GameDefinition<G> {
    fn replay(&self, arguments: &Arguments, output: Output) -> Result<()> {
        if arguments.ghost {
            self.require_arena_support(
                "leave out --ghost, which compares a floor with the simulator",
            )?;
        }
        let build = |named| StrategySpec::<G>::find(named, arguments.debug)?.entrant(self.name);
        arguments.show(arguments.feed.as_deref().map(build).transpose()?, output)
    }
}

impl Arguments {
    /// Does all that the flags ask for. `strategy` is the one that `--feed` names.
    fn show<G: Game>(&self, strategy: Option<Entrant<G>>, output: Output) -> Result<()> {
        let review = ReviewOptions {
            file: &self.file,
            makes_page: self.watch || self.listen.is_some(),
            seat: self.seat,
            ghost: self.ghost,
            ghost_profile: self.profile.as_deref(),
            verify: self.verify,
            export: self.export.as_deref(),
            at: self.at,
            stop: interrupt::install_handler()?,
        };
        let ReviewResult { report, ghost, page } = review.run(strategy)?;
        output.print(&ReplaySummary { report: &report, ghost: ghost.as_ref() })?;
        if let Some(page) = page {
            let server = page?.serve(self.listen)?;
            info!("Watch at {}\nCtrl-C ends it.", server.url());
            if self.watch {
                open_browser(&server.url());
            }
            interrupt::wait(review.stop);
        }
        Ok(())
    }
}
