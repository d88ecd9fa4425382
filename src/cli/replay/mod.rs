//! `botfield replay`

mod export;
mod haunting;
mod study;

use std::fmt;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use export::{Export, Format};
use haunting::{GhostReport, Haunting};
use serde::Serialize;
use study::Study;

use super::lineup::seconds;
use super::output::{Output, note, open_browser};
use crate::files::write_repeatable;
use crate::games::{ForAnyGame, Listing, with_game};
use crate::motion::Profile;
use crate::paint;
use crate::play::{Rerun, Until, rerun_recorded, rerun_simulated};
use crate::probe::Trial;
use crate::replay::{Header, Mode, Playback, Reader, SIMULATOR_REVISION, spare_a_replay};
use crate::sim::Simulator;
use crate::strategy::{Entrant, Recipe};
use crate::world::{Error, Game, Playable, Report, Result, Scene};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A replay that `--replay` wrote
    file: PathBuf,
    /// Open it in a browser, with a timeline, and each tick's inputs, log and drawings
    #[arg(long)]
    watch: bool,
    /// Serve that page here [default: 127.0.0.1:8390, or a free port]
    #[arg(long, value_name = "ADDRESS:PORT")]
    listen: Option<SocketAddr>,
    /// Show this strategy what a seat saw, and say where it answers otherwise
    #[arg(long, value_name = "STRATEGY")]
    feed: Option<PathBuf>,
    /// The seat to feed it [default: the one with its name, or the only one that isn't built in]
    #[arg(long, value_name = "N", requires = "feed")]
    seat: Option<usize>,
    /// Lift its limits and give it the terminal, for breakpoints
    #[arg(long, requires = "feed")]
    debug: bool,
    /// Draw what the simulator makes of the same commands over what happened, and say where they part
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
    #[arg(long, value_name = "S", requires = "export", value_parser = moment)]
    at: Option<f64>,
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    ghost: Option<&'a GhostReport>,
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.report.fmt(f)?;
        self.ghost.iter().try_for_each(|ghost| write!(f, "\n{ghost}"))
    }
}

fn moment(text: &str) -> Result<f64, String> {
    if text.parse() == Ok(0.0) { Ok(0.0) } else { seconds(text) }
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let format = arguments.export.as_deref().map(Format::of).transpose()?;
    if arguments.at.is_some() && format != Some(Format::Png) {
        return Err(Error::input("--at picks the moment of a picture")
            .hint("export a .png, or leave it out"));
    }
    arguments.export.as_deref().map_or(Ok(()), spare_a_replay)?;
    let game = Reader::open(&arguments.file)?.header().game.clone();
    if game != Trial::NAME {
        return with_game(&game, (&arguments, output));
    }
    if arguments.feed.is_some() || arguments.ghost {
        return Err(Error::input("this is a replay of the collision probe")
            .hint("leave out --feed and --ghost, which are for matches"));
    }
    arguments.show::<Trial>(None, output)
}

impl ForAnyGame for (&Arguments, Output) {
    type Output = ();

    fn run<G: Playable>(self, listing: Listing<G>) -> Result<()> {
        let (arguments, output) = self;
        if arguments.ghost {
            listing
                .require_a_floor("leave out --ghost, which compares a floor with the simulator")?;
        }
        let fed = arguments.feed.as_deref().map(|named| {
            Recipe::<G>::find(named, arguments.debug, &|text| note(text))?.entrant(listing.name)
        });
        arguments.show(fed.transpose()?, output)
    }
}

impl Arguments {
    /// `entrant` is the strategy to feed.
    fn show<G: Game>(&self, entrant: Option<Entrant<G>>, output: Output) -> Result<()> {
        let mut reader = Reader::open(&self.file)?;
        let mut study = Study::new(self, entrant, reader.header())?;
        let whole = rerun_recorded(&mut reader, &mut study)?;
        let export = study.export.take();
        let (page, haunting) = study.finish(&whole.r#match)?;
        if whole.recorded.is_none() {
            note(format_args!(
                "This replay was cut short: it holds the first {} s.",
                whole.report.seconds
            ));
        }
        if self.verify {
            self.verify(&whole)?;
        }
        let report = whole.recorded.as_ref().unwrap_or(&whole.report);
        match export {
            Some(export) => export.finish(&whole.r#match, haunting.as_ref(), report)?,
            None => self.export(&whole, haunting.as_ref())?,
        }
        self.export.iter().for_each(|path| note(format_args!("Exported: {}", path.display())));
        output
            .print(&Shown { report, ghost: haunting.as_ref().map(|haunting| &haunting.report) })?;
        if let Some((page, stop)) = page {
            let server = page
                .finish(&whole.r#match, study::scene(&whole.r#match, haunting.as_ref()), report)?
                .serve(self.listen)?;
            note(format_args!("Watch at {}\nCtrl-C ends it.", server.url()));
            if self.watch {
                open_browser(&server.url());
            }
            super::interrupt::wait(stop);
        }
        Ok(())
    }

    fn haunting(&self, header: &Header) -> Result<Option<Haunting>> {
        let profile =
            self.profile.as_deref().map_or_else(|| Ok(header.profile.clone()), Profile::named)?;
        Ok(self.ghost.then(|| Haunting::new(profile, header.seats.clone())))
    }

    fn export<G: Game>(
        &self,
        whole: &Rerun<G, Playback>,
        haunting: Option<&Haunting>,
    ) -> Result<()> {
        match (&self.export, self.at) {
            (None, _) => Ok(()),
            (Some(path), None) => {
                draw(&study::scene(&whole.r#match, haunting), &whole.report.headline(), path)
            }
            (Some(_), Some(at)) if at > whole.report.seconds => {
                let error = Error::input(format!("the match ended before {at} s"));
                Err(error.hint(format!("give --at a time up to {}", whole.report.seconds)))
            }
            (Some(path), Some(at)) => {
                let mut reader = Reader::open(&self.file)?;
                let mut haunting = self.haunting(reader.header())?;
                let part = rerun_recorded::<G>(&mut reader, &mut (haunting.as_mut(), Until(at)))?;
                haunting.iter_mut().for_each(|haunting| haunting.catch_up(&part.r#match));
                let scores: Vec<_> = part
                    .report
                    .teams
                    .iter()
                    .map(|team| format!("{} {}", team.name, team.score))
                    .collect();
                draw(
                    &study::scene(&part.r#match, haunting.as_ref()),
                    &format!("{} at {:.1} s", scores.join(", "), part.report.seconds),
                    path,
                )
            }
        }
    }

    fn verify<G: Game, E>(&self, whole: &Rerun<G, E>) -> Result<()> {
        let mut reader = Reader::open(&self.file)?;
        let Header { mode, profile, simulator, .. } = reader.header().clone();
        let (mut parted_at, mut is_outdated) = (whole.parted_at, false);
        if mode == Mode::Sim {
            let simulated = rerun_simulated::<G, _>(&mut reader, Simulator::new(profile))?;
            is_outdated = simulated.parted_at.is_some()
                && simulator.is_some_and(|revision| revision != SIMULATOR_REVISION);
            let counted = simulated.parted_at.filter(|_| !is_outdated);
            parted_at = parted_at.into_iter().chain(counted).min();
        }
        let cause = match (parted_at, &whole.recorded) {
            (Some(tick), _) => format!("playing it again gives another digest from tick {tick} on"),
            (None, Some(recorded)) if *recorded != whole.report => {
                "playing it again gives another result".into()
            }
            (None, _) if is_outdated => {
                note(
                    "Verified the rules only: the recorded commands and poses give the recorded digest.\n\
                     The simulator has changed since this was recorded, so its motion wasn't checked.",
                );
                return Ok(());
            }
            (None, _) => {
                let poses = if mode == Mode::Sim { "" } else { " and poses" };
                note(format_args!(
                    "Verified: the recorded commands{poses} give the recorded digest."
                ));
                return Ok(());
            }
        };
        let error = Error::failure(cause).about(self.file.display());
        Err(error.hint(
            "it was changed, or recorded by a version of botfield with other rules or physics",
        ))
    }
}

fn draw(scene: &Scene, caption: &str, path: &Path) -> Result<()> {
    write_repeatable(path, &paint::png(scene, caption)?).map(|kept| kept.iter().for_each(note))
}
