//! One match as `sim` and `arena` play it: with its pages, keyboard and remote seats, Rerun stream and
//! replay, and played again whenever the operator restarts it.

mod rerun_stream;
mod seats;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use botfield_core::paint::Mesh;
use botfield_core::{
    Error, Game, IEnvironment, Notebook, Observer, OperatorControls, Playable, Report, Result,
    Status,
};
use botfield_runtime::replay::{EnvironmentKind, SavedReplay};
use botfield_runtime::{Lineup, MatchRunner, Pacing, Recorded, ReplayTarget};
use botfield_sim::Simulator;
use rerun_stream::RerunStream;
pub use seats::token;
use tracing::info;

use crate::{KeyboardControls, LivePage, OperatorConsole, SimulatorConsole, open_browser};

/// What a user asks of one match, beyond its rules and strategies.
pub struct MatchSession<'a> {
    /// Decides the starting places and all chance.
    pub seed: u64,
    /// The file in which the match is recorded.
    pub replay: Option<&'a Path>,
    /// Whether a browser is opened on the live page.
    pub watch: bool,
    /// Where the live page is served, if not at its usual address.
    pub listen: Option<SocketAddr>,
    /// The address of a Rerun viewer, or a `.rrd` file.
    pub rerun: Option<&'a str>,
    /// Where `remote` seats connect, if not at a free port on loopback.
    pub accept: Option<SocketAddr>,
    /// Interrupts the match when it is set.
    pub stop: &'a AtomicBool,
    /// The server that has called this match. Logs and drawings are then kept private.
    pub contest: Option<&'a dyn ContestServer>,
}

/// How a match reports to the contest that called it.
pub trait ContestServer {
    /// The match is about to begin, and obeys these controls.
    fn take_controls(&self, controls: OperatorControls);
    /// Its pages are served at `port`.
    fn serving(&self, port: u16, operators_token: Option<String>);
    /// The operator has cut it short, and it will be played again.
    fn restarted(&self, report: Report, replay: &[u8]);
}

/// Where a match is played.
pub struct SessionEnvironment<E> {
    /// The simulator or an arena.
    pub environment: E,
    /// Which of the two it is.
    pub mode: EnvironmentKind,
    /// The virtual rig's seed, if the arena is one.
    pub rig: Option<u64>,
    /// How game time relates to real time.
    pub pacing: Pacing,
    /// Seconds that the environment may take to become ready.
    pub wait_limit: f64,
    /// What the operator's page of an arena needs.
    pub console: Option<OperatorConsole>,
    /// The controls on the simulator's page.
    pub simulator_console: Option<SimulatorConsole>,
    /// Whether the replay gets the cameras' video.
    pub keeps_video: bool,
    /// Is called before the match is played again.
    pub before_a_restart: Box<dyn Fn()>,
}

/// A result, and what went wrong on the way to it.
pub struct SessionResult {
    /// The result of the last attempt.
    pub report: Report,
    /// The replay of a contest's match, which is recorded in memory.
    pub replay: Option<Vec<u8>>,
    /// An error to return once the result is printed.
    pub trouble: Result<()>,
}

impl MatchSession<'_> {
    /// Plays in the simulator: in real time if anyone watches, and otherwise as fast as it goes.
    pub fn simulate<G: Playable>(
        &self,
        lineup: Lineup<G>,
        begins_paused: bool,
    ) -> Result<SessionResult> {
        let is_watched = self.watch || self.listen.is_some() || lineup.has_keyboard();
        let simulator_console = SimulatorConsole {
            token: seats::token()?,
            operator_controls: OperatorControls::default(),
        };
        if begins_paused {
            simulator_console.operator_controls.hold.press();
        }
        let venue = SessionEnvironment {
            environment: Simulator::new(lineup.profile.clone()),
            mode: EnvironmentKind::Sim,
            rig: None,
            pacing: if is_watched { Pacing::Watched } else { Pacing::Unpaced },
            wait_limit: f64::INFINITY,
            console: None,
            simulator_console: (is_watched && self.contest.is_none()).then_some(simulator_console),
            keeps_video: false,
            before_a_restart: Box::new(|| {}),
        };
        self.play(lineup, venue, &mut [])
    }

    /// Plays anywhere. `extra` follow the match beside the pages and the replay.
    pub fn play<G: Playable, E: IEnvironment>(
        &self,
        mut lineup: Lineup<G>,
        venue: SessionEnvironment<E>,
        extra: &mut [&mut dyn Observer<G>],
    ) -> Result<SessionResult> {
        let SessionEnvironment { mode, pacing, console, simulator_console, .. } = venue;
        if pacing == Pacing::Unpaced && lineup.has_keyboard() {
            return Err(
                Error::input("`keyboard` needs a match in real time").hint("leave out --unpaced")
            );
        }
        let is_repeatable = pacing != Pacing::Live && !lineup.has_outsider();
        let is_live = pacing != Pacing::Unpaced;
        let simulators_controls = simulator_console
            .as_ref()
            .map(|simulator_console| simulator_console.operator_controls.clone());
        let arenas_controls = console.as_ref().map(|console| console.operator_controls.clone());
        if let Some(server) = self.contest {
            server.take_controls(arenas_controls.clone().unwrap_or_default());
        }
        let cameras = console.as_ref().map(|console| console.cameras.clone()).unwrap_or_default();
        let open_stream =
            |target| RerunStream::open(target, is_live, is_repeatable, cameras.clone());
        let mut stream = self.rerun.map(open_stream).transpose()?;
        let controls = KeyboardControls {
            keyboards: seats::keyboards(&lineup)?,
            keys_help: G::KEYS,
            has_fog: G::HAS_FOG,
            spectators_token: seats::spectators_token(&lineup)?,
        };
        let fill =
            |lineup: &Lineup<G>| seats::fill(lineup, &controls.keyboards, self.accept, self.stop);
        let mut entrants = fill(&lineup)?;
        let names: Vec<String> = entrants.iter().map(|entrant| entrant.name.clone()).collect();
        let mut header = lineup.header(mode, self.seed)?;
        header.seats.clone_from(&names);
        header.rig = venue.rig;
        header.repeatable = Some(is_repeatable);
        let serve = || {
            LivePage::serve(
                self.listen,
                &header,
                console.clone(),
                simulator_console,
                controls.clone(),
            )
        };
        let mut page = is_live.then(serve).transpose()?;
        if let Some(page) = &mut page {
            self.introduce(page, mode, &controls, console.as_ref());
        }
        let game = G::new(lineup.game.settings().clone(), entrants.len())?;
        let mut runner = MatchRunner::new(game, venue.environment, header)?
            .pacing(pacing)
            .wait_limit(venue.wait_limit)
            .stop_on(self.stop)
            .operated_by(simulators_controls.clone())
            .limiting_notes(self.contest.is_some());
        if let Some(console) = console.as_ref().filter(|_| venue.keeps_video) {
            runner = runner.recording_video(cameras, Mesh::clone(&console.mesh));
        }

        // A contest's match is recorded in memory, so that a full disk can't cost it.
        let target = if self.contest.is_some() { ReplayTarget::Memory } else { self.replay.into() };
        let operator = simulators_controls.or(arenas_controls);
        let (report, saved) = loop {
            let mut logs = Logs(&names);
            let mut observers: Vec<&mut dyn Observer<G>> =
                if self.contest.is_some() { Vec::new() } else { vec![&mut logs] };
            observers
                .extend(extra.iter_mut().map(|observer| &mut **observer as &mut dyn Observer<G>));
            observers.extend(page.as_mut().map(|page| page as &mut dyn Observer<G>));
            observers.extend(stream.as_mut().map(|stream| stream as &mut dyn Observer<G>));
            let Recorded { report, saved } = runner.record(target, entrants, &mut observers)?;
            let saved = saved.map(|saved| saved.and_then(|saved| self.tell_of(saved)));

            let is_cut_short =
                report.as_ref().is_ok_and(|report| report.reason == Report::INTERRUPTED)
                    && !self.stop.load(Ordering::Relaxed);
            let Some(operator) =
                operator.as_ref().filter(|operator| is_cut_short && operator.restart.is_pressed())
            else {
                break (report, saved);
            };
            if let (Some(server), Ok(report), Ok(Some(replay))) = (self.contest, report, saved) {
                server.restarted(report, &replay);
            }
            info!("The match is restarted.");
            operator.restart.release();
            (venue.before_a_restart)();
            lineup.rebuild();
            entrants = fill(&lineup)?;
            runner.reset(self.seed)?;
        };
        let (replay, saved) =
            saved.map_or_else(|error| (None, Err(error)), |replay| (replay, Ok(())));
        let saved = saved.and(stream.map_or(Ok(()), RerunStream::finish));
        let report = report?;
        let trouble = match &runner.state().sensed().status {
            _ if report.reason != Report::INTERRUPTED => saved,
            Status::CloseRequested(why) => saved.and(Err(Error::failure(why))),
            _ if mode == EnvironmentKind::Sim => {
                saved.and(Err(Error::failure("the match was interrupted")))
            }
            _ => saved
                .and(Err(Error::failure("the match was interrupted, and the robots are stopped"))),
        };
        Ok(SessionResult { report, replay, trouble })
    }

    /// Tells the user or the contest where the pages are, and gives a viewer a moment to connect.
    fn introduce(
        &self,
        page: &mut LivePage,
        mode: EnvironmentKind,
        controls: &KeyboardControls,
        console: Option<&OperatorConsole>,
    ) {
        let Some(server) = self.contest else {
            return announce(page, controls, console, self.watch);
        };
        server.serving(page.port(), console.map(|console| console.token.clone()));
        page.shows_drawings = false;
        page.await_viewer(Duration::from_secs(if mode == EnvironmentKind::Sim { 3 } else { 0 }));
    }

    /// Says where a replay went, and returns one that is in memory.
    fn tell_of(&self, saved: SavedReplay) -> Option<Vec<u8>> {
        if let (Some(path), SavedReplay::File(kept)) = (self.replay, &saved) {
            kept.iter().for_each(|kept| info!("{kept}"));
            info!("Replay: {}", path.display());
        }
        saved.into_bytes()
    }
}

/// Prints the address of each page, and opens one of them.
fn announce(
    page: &LivePage,
    controls: &KeyboardControls,
    console: Option<&OperatorConsole>,
    watch: bool,
) {
    let (url, to_watch) = (page.url(), page.spectators_url(""));
    info!("Watch at {to_watch}");
    if let Some(OperatorConsole { token, projector, .. }) = console {
        info!("Operate at {url}operator#{token}");
        projector.iter().for_each(|_| info!("Project {}", page.spectators_url("projector")));
    }
    let to_operate = page.workbench_url().inspect(|url| info!("Operate at {url}"));
    let to_play: Vec<String> =
        controls.keyboards.iter().map(|keyboard| format!("{url}#{}", keyboard.token)).collect();
    to_play.iter().for_each(|url| info!("Play at {url} (the match waits for you)"));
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
        crate::terminal::show_log(&self.0[seat], &notebook.log);
    }
}
