//! Plays one match for the `sim` and `arena` commands.
//!
//! A session gives each seat (each player's place) its strategy, serves the live web pages, logs to
//! the Rerun visualiser and records the replay. It plays the match again whenever the operator
//! restarts it.

mod lab_page;
mod rerun_observer;
mod seats;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use botfield_core::paint::Mesh;
use botfield_core::{
    Error, Game, IEnvironment, Notebook, Observer, OperatorControls, Playable, Report, Result,
    Status, TeamNames,
};
use botfield_runtime::replay::{EnvironmentKind, SavedReplay};
use botfield_runtime::{Lineup, MatchRunner, Pacing, Recorded, ReplayTarget};
use botfield_sim::Simulator;
pub use lab_page::{LabControls, serve_lab_page};
use rerun_observer::RerunObserver;
pub use seats::generate_token;
use tracing::info;

use crate::browser::open_browser;
use crate::live::{KeyboardControls, LivePage, OperatorConsole, SimulatorConsole};
use crate::robot_roster::RobotRoster;
use crate::strategy_log::show_log;

/// How long a contest's simulated match waits for a page to show it.
const CONTEST_VIEWER_WAIT: Duration = Duration::from_secs(3);
/// How long it then waits for the hall to introduce the teams. An arena has its countdown for that.
const INTRODUCTION: Duration = Duration::from_secs(5);
/// How long a match waits for a browser that has just been opened.
const BROWSER_WAIT: Duration = Duration::from_secs(5);

/// The options for one match, apart from its rules and strategies.
pub struct MatchSession<'a> {
    /// The seed for the starting poses and every other random choice.
    pub seed: u64,
    /// The file in which the match is recorded.
    pub replay: Option<&'a Path>,
    /// Whether a browser is opened on the live page.
    pub watch: bool,
    /// Where the live page is served, or `None` for the default address.
    pub listen: Option<SocketAddr>,
    /// The address of a Rerun viewer, or a `.rrd` file.
    pub rerun: Option<&'a str>,
    /// Where the strategies of `remote` seats connect over TCP, if not at a free port on loopback.
    pub accept: Option<SocketAddr>,
    /// The match is interrupted when this is set.
    pub stop: &'a AtomicBool,
    /// The contest server that started this match, if any. Logs and drawings are then kept private.
    pub contest: Option<&'a dyn ContestServer>,
}

/// Receives reports from a match that a contest server started.
pub trait ContestServer {
    /// Called before the match begins, with the controls that it obeys.
    fn take_controls(&self, controls: OperatorControls);
    /// Called when the pages are being served at `port`. Only an arena has an operator's token.
    fn serving(&self, port: u16, operator_token: Option<String>);
    /// Called with an attempt's result and replay, when the operator restarts the match.
    fn restarted(&self, report: Report, replay: &[u8]);
}

/// The simulator or arena that a session plays in, with the settings that depend on which it is.
pub struct SessionEnvironment<E> {
    /// The simulator or an arena.
    pub environment: E,
    /// Whether the environment is the simulator or an arena.
    pub mode: EnvironmentKind,
    /// The random seed of the rig, which is an arena's virtual hardware, or `None` without one.
    pub rig_seed: Option<u64>,
    /// How game time relates to real time.
    pub pacing: Pacing,
    /// How long the environment may take to become ready, in seconds.
    pub wait_limit: f64,
    /// What the operator's page shows and controls, or `None` in the simulator.
    pub operator_console: Option<OperatorConsole>,
    /// The live page's controls for a simulated match, if it has any.
    pub simulator_console: Option<SimulatorConsole>,
    /// Whether the replay gets the cameras' video.
    pub records_video: bool,
    /// A function that is called before the match is played again.
    pub before_restart: Box<dyn Fn()>,
}

/// A match's result, and any error that didn't prevent a result.
pub struct SessionResult {
    /// The result of the last attempt.
    pub report: Report,
    /// The replay of a contest's match, which is recorded in memory.
    pub replay: Option<Vec<u8>>,
    /// An interruption or a failure to save, which the caller returns after printing the result.
    pub exit_status: Result<()>,
}

impl MatchSession<'_> {
    /// Plays in the simulator: in real time if anyone watches, and otherwise as fast as possible.
    /// The lineup is the game with its strategies.
    pub fn simulate<G: Playable>(
        &self,
        lineup: Lineup<G>,
        begins_paused: bool,
    ) -> Result<SessionResult> {
        let is_watched = self.watch || self.listen.is_some() || lineup.has_keyboard();
        let simulator_console = SimulatorConsole {
            token: seats::generate_token()?,
            operator_controls: OperatorControls::default(),
        };
        if begins_paused {
            simulator_console.operator_controls.pause.press();
        }
        let session_environment = SessionEnvironment {
            environment: Simulator::new(lineup.profile.clone()),
            mode: EnvironmentKind::Sim,
            rig_seed: None,
            pacing: if is_watched { Pacing::Watched } else { Pacing::Unpaced },
            wait_limit: f64::INFINITY,
            operator_console: None,
            simulator_console: (is_watched && self.contest.is_none()).then_some(simulator_console),
            records_video: false,
            before_restart: Box::new(|| {}),
        };
        self.play(lineup, session_environment, &mut [])
    }

    /// Plays in any environment. `extra_observers` follow the match along with the session's own.
    pub fn play<G: Playable, E: IEnvironment>(
        &self,
        mut lineup: Lineup<G>,
        session_environment: SessionEnvironment<E>,
        extra_observers: &mut [&mut dyn Observer<G>],
    ) -> Result<SessionResult> {
        let SessionEnvironment {
            mode, pacing, operator_console: console, simulator_console, ..
        } = session_environment;
        if pacing == Pacing::Unpaced && lineup.has_keyboard() {
            return Err(
                Error::input("`keyboard` needs a match in real time").hint("leave out --unpaced")
            );
        }
        // A match is repeatable if the same command would play it again exactly. It isn't if the
        // wall clock drives it (`Pacing::Live`), or if its players are outside this program.
        let is_repeatable = pacing != Pacing::Live && !lineup.has_keyboard_or_remote();
        let is_real_time = pacing != Pacing::Unpaced;
        let simulator_controls = simulator_console
            .as_ref()
            .map(|simulator_console| simulator_console.operator_controls.clone());
        let arena_controls = console.as_ref().map(|console| console.operator_controls.clone());
        if let Some(server) = self.contest {
            server.take_controls(arena_controls.clone().unwrap_or_default());
        }
        let cameras = console.as_ref().map(|console| console.cameras.clone()).unwrap_or_default();
        let open_rerun =
            |target| RerunObserver::open(target, is_real_time, is_repeatable, cameras.clone());
        let mut rerun = self.rerun.map(open_rerun).transpose()?;
        let controls = KeyboardControls {
            keyboards: seats::keyboards(&lineup)?,
            keys_help: G::KEYS,
            has_fog: lineup.game.has_fog(),
            spectator_token: seats::spectator_token(&lineup)?,
        };
        let fill_seats = |lineup: &Lineup<G>| {
            seats::entrants(lineup, &controls.keyboards, self.accept, self.stop)
        };
        let mut entrants = fill_seats(&lineup)?;
        let names: Vec<String> = entrants.iter().map(|entrant| entrant.name.clone()).collect();
        let mut header = lineup.header(mode, self.seed)?;
        header.seats.clone_from(&names);
        header.rig_seed = session_environment.rig_seed;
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
        let mut page = is_real_time.then(serve).transpose()?;
        if let Some(page) = &mut page {
            self.announce_pages(page, mode, &controls, console.as_ref());
        }
        let game = G::new(lineup.game.settings().clone(), entrants.len())?;
        // Notes are a strategy's drawings and plots. A contest limits them, to protect its disk.
        let mut runner = MatchRunner::new(game, session_environment.environment, header)?
            .pacing(pacing)
            .wait_limit(session_environment.wait_limit)
            .stop_on(self.stop)
            .operated_by(simulator_controls.clone())
            .limiting_notes(self.contest.is_some());
        if let Some(console) = console.as_ref().filter(|_| session_environment.records_video) {
            // The mesh says where the field lies in the camera's picture.
            runner = runner.recording_video(cameras, Mesh::clone(&console.mesh));
        }

        // A contest's match is recorded in memory, so that a full disk can't lose its replay.
        let target = if self.contest.is_some() { ReplayTarget::Memory } else { self.replay.into() };
        let operator = simulator_controls.or(arena_controls);
        let (report, saved) = loop {
            let mut log_printer = StrategyLogPrinter { seat_names: &names };
            let mut roster = RobotRoster::default();
            let mut observers: Vec<&mut dyn Observer<G>> =
                if self.contest.is_some() { Vec::new() } else { vec![&mut log_printer] };
            observers.extend(
                extra_observers.iter_mut().map(|observer| &mut **observer as &mut dyn Observer<G>),
            );
            observers.extend(page.as_mut().map(|page| page as &mut dyn Observer<G>));
            observers.extend(rerun.as_mut().map(|rerun| rerun as &mut dyn Observer<G>));
            if mode != EnvironmentKind::Sim {
                observers.push(&mut roster);
            }
            let team_names = TeamNames::new(lineup.game.seats(), &names);
            observers.iter_mut().for_each(|observer| observer.named(&team_names));
            runner.identify_strategies(lineup.specs.iter().map(|spec| spec.identity()).collect());
            let Recorded { report, saved } = runner.record(target, entrants, &mut observers)?;
            let saved = saved.map(|saved| saved.and_then(|saved| self.report_saved_replay(saved)));

            let is_interrupted =
                report.as_ref().is_ok_and(|report| report.reason == Report::INTERRUPTED)
                    && !self.stop.load(Ordering::Relaxed);
            let Some(operator) = operator
                .as_ref()
                .filter(|operator| is_interrupted && operator.restart.is_pressed())
            else {
                break (report, saved);
            };
            if let (Some(server), Ok(report), Ok(Some(replay))) = (self.contest, report, saved) {
                server.restarted(report, &replay);
            }
            info!("The match is restarted.");
            operator.restart.release();
            (session_environment.before_restart)();
            // This picks up any changes to the strategies' source files.
            lineup.rebuild();
            entrants = fill_seats(&lineup)?;
            runner.reset(self.seed)?;
        };
        let (replay, saved) =
            saved.map_or_else(|error| (None, Err(error)), |replay| (replay, Ok(())));
        let saved = saved.and(rerun.map_or(Ok(()), RerunObserver::finish));
        let report = report?;
        let exit_status = match &runner.state().sensed().status {
            _ if report.reason != Report::INTERRUPTED => saved,
            Status::CloseRequested(reason) => saved.and(Err(Error::failure(reason))),
            _ if mode == EnvironmentKind::Sim => {
                saved.and(Err(Error::failure("the match was interrupted")))
            }
            _ => saved
                .and(Err(Error::failure("the match was interrupted, and the robots are stopped"))),
        };
        Ok(SessionResult { report, replay, exit_status })
    }

    /// Tells the user or the contest where the pages are, and gives a viewer a moment to connect.
    fn announce_pages(
        &self,
        page: &mut LivePage,
        mode: EnvironmentKind,
        controls: &KeyboardControls,
        console: Option<&OperatorConsole>,
    ) {
        let Some(server) = self.contest else {
            return print_urls_and_open_browser(page, controls, console, self.watch);
        };
        server.serving(page.port(), console.map(|console| console.token.clone()));
        page.shows_drawings = false;
        page.wait_for_viewer(if mode == EnvironmentKind::Sim {
            CONTEST_VIEWER_WAIT
        } else {
            Duration::ZERO
        });
        if mode == EnvironmentKind::Sim {
            page.wait_while_watched(INTRODUCTION, self.stop);
        }
    }

    /// Prints where a replay was saved, or returns its bytes if it was recorded in memory.
    fn report_saved_replay(&self, saved: SavedReplay) -> Option<Vec<u8>> {
        if let (Some(path), SavedReplay::File(backup)) = (self.replay, &saved) {
            backup.iter().for_each(|backup| info!("{backup}"));
            info!("Replay: {}", path.display());
        }
        saved.into_bytes()
    }
}

/// Prints the URL of each page. It opens the first keyboard player's page, or else the live page if
/// `watch` is set.
fn print_urls_and_open_browser(
    page: &LivePage,
    controls: &KeyboardControls,
    console: Option<&OperatorConsole>,
    watch: bool,
) {
    let url = page.url();
    let watch_url = page.spectator_url("");
    info!("Watch at {watch_url}");
    if let Some(OperatorConsole { token, projector, .. }) = console {
        info!("Operate at {url}operator#{token}");
        projector.iter().for_each(|_| info!("Project {}", page.spectator_url("projector")));
    }
    let console_url = page.simulator_console_url().inspect(|url| info!("Operate at {url}"));
    let player_urls: Vec<String> =
        controls.keyboards.iter().map(|keyboard| format!("{url}#{}", keyboard.token)).collect();
    player_urls.iter().for_each(|url| info!("Play at {url} (the match waits for you)"));
    if player_urls
        .into_iter()
        .next()
        .or(watch.then_some(console_url.unwrap_or(watch_url)))
        .is_some_and(|url| open_browser(&url))
    {
        page.wait_for_viewer(BROWSER_WAIT);
    }
}

/// Shows what strategies print, under their names.
struct StrategyLogPrinter<'a> {
    seat_names: &'a [String],
}

impl<G: Game> Observer<G> for StrategyLogPrinter<'_> {
    fn noted(&mut self, seat: usize, _: u64, notebook: &Notebook) {
        show_log(&self.seat_names[seat], &notebook.log);
    }
}
