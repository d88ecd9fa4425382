//! What `sim` and `arena` share: everything around the loop for one match.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::inspection::Inspection;
use super::lineup::{Lineup, RulesArguments};
use super::output::{note, open_browser, show_log};
use super::{called, interrupt, seats, terminal};
use crate::contest::MatchEvent;
use crate::games::Listing;
use crate::paint::Mesh;
use crate::play::{Match, Observer, Pacing, Plan, Recording, play};
use crate::replay::{Film, Header, Mode, Saved, Writer};
use crate::strategy::Kind;
use crate::view::{Console, Controls, LivePage, Workbench};
use crate::world::{
    Error, Game, IEnvironment, Notebook, Physical, Playable, Report, Result, Status,
};

#[derive(clap::Args, Clone)]
#[command(args_override_self = true)]
pub(super) struct MatchArguments {
    #[command(flatten)]
    pub rules: RulesArguments,
    /// Record the match in this MCAP file
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,
    /// Open the live page in a browser, and play in real time
    #[arg(long)]
    pub watch: bool,
    /// Serve the live page here [default: 127.0.0.1:8390, or a free port]
    #[arg(long, value_name = "ADDRESS:PORT")]
    pub listen: Option<SocketAddr>,
    /// Stream the match to a Rerun viewer, or into a file
    #[arg(long, value_name = "HOST:PORT|FILE.rrd", num_args = 0..=1, require_equals = true, default_missing_value = "127.0.0.1:9876")]
    pub rerun: Option<String>,
    /// Let `remote` seats connect here [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDRESS:PORT")]
    accept: Option<SocketAddr>,
    /// Lift all limits and give strategies the terminal, for breakpoints
    #[arg(long)]
    pub debug: bool,
    /// For a contest's server: show no log or drawing, report in JSON, and obey standard input until it ends
    #[arg(long, hide = true)]
    pub for_contest: bool,
}

impl MatchArguments {
    /// A contest's match is recorded in memory, so that a full disk can't cost it.
    fn recording<G: Game>(&self, header: &Header) -> Result<Option<Recording<G>>> {
        if self.for_contest {
            return Ok(Some(Recording::new(Writer::in_memory(header)?).thrifty()));
        }
        self.replay
            .as_deref()
            .map(|path| Writer::create(path, header).map(Recording::new))
            .transpose()
    }

    /// Says where a replay went, and returns one that is in memory.
    fn tell_of(&self, saved: Saved) -> Option<Vec<u8>> {
        if let (Some(path), Saved::File(kept)) = (&self.replay, &saved) {
            kept.iter().for_each(note);
            note(format_args!("Replay: {}", path.display()));
        }
        saved.into_bytes()
    }

    pub fn adopt_joined(&mut self) -> Result<()> {
        if self.for_contest { Ok(()) } else { self.rules.adopt_joined() }
    }
}

/// A match that lacks only an environment.
pub(super) struct Stage<'a, G> {
    arguments: &'a MatchArguments,
    pub lineup: Lineup<G>,
}

/// Where a match is played.
pub(super) struct Venue<E> {
    pub environment: E,
    pub mode: Mode,
    /// The virtual rig's seed.
    pub rig: Option<u64>,
    pub pacing: Pacing,
    pub wait_limit: f64,
    /// An arena's.
    pub console: Option<Console>,
    /// The simulator's.
    pub workbench: Option<Workbench>,
    /// Whether the replay gets the cameras' video.
    pub keeps_video: bool,
    pub before_a_restart: Box<dyn Fn()>,
}

/// A result, and what went wrong on the way to it.
pub(super) struct Played {
    pub report: Report,
    /// Only for a contest.
    pub replay: Option<Vec<u8>>,
    /// To be returned once the result is printed.
    pub trouble: Result<()>,
}

impl<'a, G: Playable> Stage<'a, G> {
    pub fn prepare(
        arguments: &'a MatchArguments,
        listing: &Listing<G>,
        site: Physical,
    ) -> Result<Self> {
        let strategies = &arguments.rules.strategies;
        if let Some(file) =
            strategies.iter().find(|named| named.extension() == Some("rrd".as_ref()))
        {
            let error = Error::input(format!("{} is not a strategy", file.display()));
            return Err(error.hint(format!("write --rerun={}, with the `=`", file.display())));
        }
        let seats = strategies.len();
        Ok(Self {
            arguments,
            lineup: Lineup::prepare(&arguments.rules, listing, seats, site, arguments.debug)?,
        })
    }

    pub fn has_keyboard(&self) -> bool {
        self.lineup.recipes.iter().any(|recipe| matches!(recipe.kind, Kind::Keyboard))
    }

    pub fn play<E: IEnvironment>(
        self,
        venue: Venue<E>,
        extra: &mut [&mut dyn Observer<G>],
    ) -> Result<Played> {
        let Venue {
            environment,
            mode,
            rig,
            pacing,
            wait_limit,
            console,
            workbench,
            keeps_video,
            before_a_restart,
        } = venue;
        if pacing == Pacing::Unpaced && self.has_keyboard() {
            return Err(
                Error::input("`keyboard` needs a match in real time").hint("leave out --unpaced")
            );
        }
        let is_repeatable = pacing != Pacing::Live && !self.lineup.has_outsider();
        let (Self { arguments, mut lineup }, is_live) = (self, pacing != Pacing::Unpaced);
        let desk = workbench.as_ref().map(|workbench| workbench.desk.clone());
        let (plan, seed) =
            (Plan { pacing, wait_limit, stop: interrupt::catch()?, desk }, arguments.rules.seed);
        if arguments.for_contest {
            let desk = console.as_ref().map(|console| console.desk.clone());
            interrupt::when_input_ends(terminal::operator(desk.unwrap_or_default()));
        }
        let cameras = console.as_ref().map(|console| console.cameras.clone()).unwrap_or_default();
        let mut inspection = arguments
            .rerun
            .as_deref()
            .map(|target| Inspection::open(target, is_live, is_repeatable, cameras.clone()))
            .transpose()?;
        let controls = Controls {
            keyboards: seats::keyboards(&lineup)?,
            keys_help: G::KEYS,
            has_fog: G::HAS_FOG,
            spectators_token: seats::spectators_token(&lineup)?,
        };
        let fill = |lineup: &Lineup<G>| {
            seats::fill(lineup, &controls.keyboards, arguments.accept, plan.stop)
        };
        let mut entrants = fill(&lineup)?;
        let mut header = lineup.header(
            mode,
            seed,
            entrants.iter().map(|entrant| entrant.name.clone()).collect(),
        )?;
        (header.rig, header.repeatable) = (rig, Some(is_repeatable));
        let page = is_live.then(|| {
            LivePage::serve(arguments.listen, &header, console.clone(), workbench, controls.clone())
        });
        let mut page = page.transpose()?;
        match &mut page {
            Some(page) if arguments.for_contest => {
                let operators_token = console.as_ref().map(|console| console.token.clone());
                called::tell_server(&MatchEvent::Serving { port: page.port(), operators_token });
                page.shows_drawings = false;
                page.await_viewer(Duration::from_secs(if mode == Mode::Sim { 3 } else { 0 }));
            }
            Some(page) => announce(page, &controls, console.as_ref(), arguments.watch),
            None => {}
        }
        let game = G::new(lineup.game.settings().clone(), entrants.len())?;
        let mut r#match = Match::new(game, environment, seed)?;
        let first_camera = cameras.borrow().first().map(|camera| camera.name.clone());
        header.video = first_camera.zip(
            console.as_ref().filter(|_| keeps_video).map(|console| Mesh::clone(&console.mesh)),
        );

        let (report, saved) = loop {
            let (mut recording, mut logs) = (arguments.recording(&header)?, Logs(&header.seats));
            if let Some(recording) = recording.as_mut().filter(|_| keeps_video) {
                recording.video = Some((Film::new(is_live), cameras.clone()));
            }
            let mut observers: Vec<&mut dyn Observer<G>> =
                if arguments.for_contest { Vec::new() } else { vec![&mut logs] };
            observers
                .extend(extra.iter_mut().map(|observer| &mut **observer as &mut dyn Observer<G>));
            observers.extend(page.as_mut().map(|page| page as &mut dyn Observer<G>));
            observers
                .extend(inspection.as_mut().map(|inspection| inspection as &mut dyn Observer<G>));
            observers.extend(recording.as_mut().map(|recording| recording as &mut dyn Observer<G>));
            let report = play(&mut r#match, entrants, &plan, &mut observers);
            let saved =
                recording.map_or(Ok(None), |recording| Ok(arguments.tell_of(recording.finish()?)));

            let is_cut_short =
                report.as_ref().is_ok_and(|report| report.reason == Report::INTERRUPTED)
                    && !plan.stop.load(Ordering::Relaxed);
            let desk = plan.desk.as_ref().or(console.as_ref().map(|console| &console.desk));
            let Some(desk) = desk.filter(|desk| is_cut_short && desk.restart.is_pressed()) else {
                break (report, saved);
            };
            if let (Ok(report), Ok(Some(replay))) = (report, saved) {
                called::tell_server(&MatchEvent::ended(report, Some(&replay)));
            }
            note("The match is restarted.");
            desk.restart.release();
            before_a_restart();
            lineup.rebuild(&arguments.rules, arguments.debug);
            entrants = fill(&lineup)?;
            r#match.reset(seed)?;
        };
        let (replay, saved) =
            saved.map_or_else(|error| (None, Err(error)), |replay| (replay, Ok(())));
        let saved = saved.and(inspection.map_or(Ok(()), Inspection::finish));
        let report = report?;
        let trouble = match &r#match.sensed().status {
            _ if report.reason != Report::INTERRUPTED => saved,
            Status::CloseRequested(why) => saved.and(Err(Error::failure(why))),
            _ if mode == Mode::Sim => saved.and(Err(Error::failure("the match was interrupted"))),
            _ => saved
                .and(Err(Error::failure("the match was interrupted, and the robots are stopped"))),
        };
        Ok(Played { report, replay, trouble })
    }
}

/// Prints the address of each page, and opens one of them.
fn announce(page: &LivePage, controls: &Controls, console: Option<&Console>, watch: bool) {
    let (url, to_watch) = (page.url(), page.spectators_url(""));
    note(format_args!("Watch at {to_watch}"));
    if let Some(Console { token, projector, .. }) = console {
        note(format_args!("Operate at {url}operator#{token}"));
        projector
            .iter()
            .for_each(|_| note(format_args!("Project {}", page.spectators_url("projector"))));
    }
    let to_operate = page.workbench_url().inspect(|url| note(format_args!("Operate at {url}")));
    let to_play: Vec<String> =
        controls.keyboards.iter().map(|keyboard| format!("{url}#{}", keyboard.token)).collect();
    to_play.iter().for_each(|url| note(format_args!("Play at {url} (the match waits for you)")));
    if to_play
        .into_iter()
        .next()
        .or(watch.then_some(to_operate.unwrap_or(to_watch)))
        .is_some_and(|url| open_browser(&url))
    {
        page.await_viewer(Duration::from_secs(5));
    }
}

/// Shows what strategies print, under their names.
struct Logs<'a>(&'a [String]);

impl<G: Game> Observer<G> for Logs<'_> {
    fn noted(&mut self, seat: usize, _: u64, notebook: &Notebook) {
        show_log(&self.0[seat], &notebook.log);
    }
}
