//! Plays one match for the `sim` and `arena` commands.
//!
//! A session gives each seat (each player's place) its strategy, serves the live web pages, logs to
//! the Rerun visualiser and records the replay. It plays the match again whenever the operator
//! restarts it, or a watched file is saved.

mod announcement;
mod lab_page;
mod match_loop;
mod rematch;
mod rerun_observer;
mod seats;
mod source_watcher;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use botfield_core::{Colour, IEnvironment, Observer, OperatorControls, Playable, Report, Result};
use botfield_runtime::replay::EnvironmentKind;
use botfield_runtime::{Lineup, Pacing};
use botfield_sim::Simulator;
pub use lab_page::{LabControls, serve_lab_page};
pub use rematch::RematchOptions;
use rematch::{Rematch, restarting_on_save};
pub use seats::generate_token;
pub use source_watcher::SourceWatcher;

use crate::live::{OperatorConsole, SimulatorConsole};

/// How long a person at the keyboard gets before play starts or goes on, in seconds.
const KEYBOARD_COUNTDOWN_SECONDS: u32 = 3;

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

/// The contest server that started a match, and receives its reports.
pub trait ContestServer {
    /// Returns the colour that each team wears.
    fn colours(&self) -> Vec<Colour>;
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
    /// Whether [`RematchOptions::show_result`] has been given this result.
    pub was_shown: bool,
}

impl MatchSession<'_> {
    /// Plays in the simulator: in real time if anyone watches, and otherwise as fast as possible.
    /// The lineup is the game with its strategies.
    pub fn simulate<G: Playable>(
        &self,
        lineup: Lineup<G>,
        begins_paused: bool,
        rematch: RematchOptions<'_>,
    ) -> Result<SessionResult> {
        let is_watched = self.watch || self.listen.is_some() || lineup.has_keyboard();
        let console = SimulatorConsole::new(OperatorControls::default())?;
        if begins_paused {
            console.operator_controls.pause.press();
        }
        if lineup.has_keyboard() {
            console.operator_controls.countdown_seconds.set(KEYBOARD_COUNTDOWN_SECONDS);
        }
        let has_console = is_watched && self.contest.is_none();
        // A remote client would have to join again, and the match would wait for that.
        let can_play_again = has_console && !lineup.has_remote();
        let RematchOptions { show_result, is_attended, watcher } = rematch;
        let watcher = watcher.filter(|watcher| can_play_again && !watcher.is_empty());
        let rematch = show_result.filter(|_| can_play_again).map(|show_result| {
            console.can_play_again.press();
            let watches_files = watcher.is_some();
            Rematch { console: console.clone(), show_result, is_attended, watches_files }
        });
        if watcher.is_some() {
            console.watches_files.press();
        }
        let session_environment = SessionEnvironment {
            environment: Simulator::new(lineup.profile.clone()),
            mode: EnvironmentKind::Sim,
            rig_seed: None,
            pacing: if is_watched { Pacing::Watched } else { Pacing::Unpaced },
            wait_limit: f64::INFINITY,
            operator_console: None,
            simulator_console: has_console.then(|| console.clone()),
            records_video: false,
            before_restart: Box::new(|| {}),
        };
        let play = || self.play_repeatedly(lineup, session_environment, &mut [], rematch);
        restarting_on_save(watcher, &console, is_attended, play)
    }

    /// Plays in any environment. `extra_observers` follow the match along with the session's own.
    pub fn play<G: Playable, E: IEnvironment>(
        &self,
        lineup: Lineup<G>,
        session_environment: SessionEnvironment<E>,
        extra_observers: &mut [&mut dyn Observer<G>],
    ) -> Result<SessionResult> {
        self.play_repeatedly(lineup, session_environment, extra_observers, None)
    }
}
