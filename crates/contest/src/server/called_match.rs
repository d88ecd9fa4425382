//! Runs a *called* match: one that a contest's organiser starts live. It is a final, or a
//! *practice*, which is a match on the arena that a team asked for.
//!
//! The match is a child process, `botfield arena` or `botfield sim`, so that the robots never wait
//! for the server. It ends when the server does.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use botfield_core::{Colour, Error, Report, Result};
use botfield_runtime::strategy::UNCONFINED;
use serde::Serialize;
use serde_json::json;

use super::Contest;
use crate::match_event::{CALLED_COLOURS, CALLED_GAME, MatchEvent, decode_replay};
use crate::mutex::locked;
use crate::scratch::write_temp_file;
use crate::settings::{Time, now};
use crate::store::{Db, MatchKind, MatchSpec, Participant};
use crate::team_colours::match_colours;
use crate::team_names::seat_names;

/// How long the arena may take to become ready, in seconds, as `--wait` takes it.
const ARENA_WAIT_SECONDS: &str = "900";

/// Holds the one called match that may run at a time.
pub(crate) struct CalledMatchSlot {
    /// The flags that tell `botfield arena` where to play. They are empty if there is no arena.
    arena_flags: Vec<OsString>,
    /// The address for a called match's own pages.
    address: SocketAddr,
    /// Whether a called match is running. Background simulations stop when it is set, to leave it
    /// the processor.
    pub busy: AtomicBool,
    /// The running match and its standard input, from which it takes the operator's commands.
    /// Closing that input stops the match.
    called: Mutex<Option<(CalledMatch, Option<ChildStdin>)>>,
    /// How the last called match ended, in words.
    pub outcome: Mutex<Option<String>>,
}

/// What the pages show of the running match.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct CalledMatch {
    kind: MatchKind,
    names: [String; 2],
    colours: [Colour; 2],
    /// The submission in each seat, or `None` for a built-in strategy.
    submissions: [Option<i64>; 2],
    /// When it was called, which tells it from an earlier match on the same port.
    time: Time,
    /// The TCP port of the match's pages, once they are served.
    port: Option<u16>,
    #[serde(skip)]
    pub operators_token: Option<String>,
    /// The id of a practice match. A final has none until its result is saved.
    #[serde(skip)]
    pub id: Option<i64>,
    is_on_arena: bool,
}

impl CalledMatchSlot {
    pub fn new(arena_flags: Vec<OsString>, address: SocketAddr) -> Self {
        Self {
            arena_flags,
            address,
            busy: AtomicBool::new(false),
            called: Mutex::default(),
            outcome: Mutex::default(),
        }
    }

    pub fn has_arena(&self) -> bool {
        !self.arena_flags.is_empty()
    }

    pub fn is_busy(&self) -> bool {
        self.busy.load(Ordering::Relaxed)
    }

    pub fn called(&self) -> Option<CalledMatch> {
        locked(&self.called).as_ref().map(|(called, _)| called.clone())
    }

    /// Forwards a line from the terminal to the match. Returns false if no match is on the arena.
    pub fn forward_input(&self, line: &[u8]) -> bool {
        let mut called = locked(&self.called);
        let Some((CalledMatch { is_on_arena: true, .. }, Some(input))) = called.as_mut() else {
            return false;
        };
        input.write_all(&[line.trim_ascii(), b"\n"].concat()).is_ok()
    }

    /// Stops the running match. It then doesn't count, and can be called again.
    pub fn stop(&self) {
        locked(&self.called).iter_mut().for_each(|(_, stdin)| *stdin = None);
    }
}

impl Contest {
    /// Fails unless the server has an arena that can play the contest's game.
    pub(crate) fn require_arena(&self) -> Result<()> {
        if !self.match_slot.has_arena() {
            let error = Error::input("this server has no arena");
            return Err(error.hint("the organiser starts it with --site FILE or --virtual"));
        }
        self.snapshot().game.arena_error.clone().map_or(Ok(()), Err)
    }

    /// Starts a called match, and a thread that saves its result. `id` is given for a practice
    /// match, which is in the store already.
    pub(crate) fn call_match(
        self: &Arc<Self>,
        id: Option<i64>,
        spec: MatchSpec,
        is_on_arena: bool,
    ) -> Result<()> {
        let mut called = locked(&self.match_slot.called);
        let db = self.store.db()?;
        if called.is_some() {
            return Err(Error::input("a match is under way").hint("wait for its end, or stop it"));
        } else if is_on_arena {
            self.require_arena()?;
        }
        let folder = self.scratch.temp_folder()?;
        let (mut command, names) = self.match_command(&db, &spec, is_on_arena, folder.path())?;
        let [first, second] = &spec.participants;
        let colours = match_colours([db.team_of(first)?, db.team_of(second)?]);
        let mut child = command
            .env(CALLED_COLOURS, json!(colours).to_string())
            .spawn()
            .map_err(|error| Error::failure(format!("the match can't be started: {error}")))?;
        *called = Some((
            CalledMatch {
                kind: spec.kind,
                names,
                colours,
                submissions: spec.submissions(),
                time: now(),
                port: None,
                operators_token: None,
                id,
                is_on_arena,
            },
            child.stdin.take(),
        ));
        self.match_slot.busy.store(true, Ordering::Relaxed);
        let contest = self.clone();
        std::thread::spawn(move || {
            let outcome = contest.supervise(child, id, &spec);
            drop(folder);
            *locked(&contest.match_slot.outcome) =
                Some(outcome.unwrap_or_else(|why| format!("The match doesn't count: {why}")));
            let _ = contest.refresh_snapshot();
            let mut called = locked(&contest.match_slot.called);
            contest.match_slot.busy.store(false, Ordering::Relaxed);
            *called = None;
            contest.queues.wake_scheduler();
        });
        Ok(())
    }

    /// Writes the match's strategies and rules into `folder`. Returns the command that plays it,
    /// and the name in each seat (each side of the match).
    fn match_command(
        &self,
        db: &Db<'_>,
        spec: &MatchSpec,
        is_on_arena: bool,
        folder: &Path,
    ) -> Result<(Command, [String; 2])> {
        // This command runs botfield itself again.
        let mut command = botfield_runtime::strategy::botfield_command()?;
        let rules = db.settings()?.rules;
        let mut names = [String::new(), String::new()];
        if is_on_arena {
            command
                .args(["arena", "--wait", ARENA_WAIT_SECONDS])
                .args(&self.match_slot.arena_flags);
        } else {
            command.arg("sim");
        }
        for (seat, side) in spec.participants.iter().enumerate() {
            names[seat] = match side {
                Participant::Sample(name) => {
                    command.arg(name);
                    name.clone()
                }
                Participant::Submission(id) => {
                    let package = db.package(*id)?;
                    let file = folder.join(format!("{seat}.bot"));
                    write_temp_file(&file, &package.to_bytes())?;
                    command.arg(file);
                    package.name
                }
            };
        }
        for (flag, text) in [("config", &rules.config), ("profile", &rules.profile_values)] {
            let file = folder.join(format!("{flag}.yaml"));
            write_temp_file(&file, text.as_bytes())?;
            command.arg(format!("--{flag}")).arg(file);
        }
        let game_file = folder.join("game.json");
        write_temp_file(&game_file, json!(rules.stored_game()).to_string().as_bytes())?;
        command.env(CALLED_GAME, game_file);
        // The port must be free. The operator's page, with its emergency stop, stays open at this
        // address between matches, so it couldn't reach a match on any other port.
        let address = self.match_slot.address;
        TcpListener::bind(address).map_err(|error| {
            Error::input(format!("the match's pages can't be served on {address}: {error}"))
                .hint("end the program that has that port, such as a botfield with --watch")
                .hint("or serve the contest with another --match-port")
        })?;
        command.args([
            "--json",
            "--for-contest",
            &format!("--game={}", rules.game),
            "--seed",
            &spec.seed.to_string(),
        ]);
        command.args(["--listen", &address.to_string()]);
        // The child sandboxes its strategies and its referee exactly if the server does.
        command.env(UNCONFINED, if self.is_confined() { "0" } else { "1" });
        // Standard error is inherited, so the match's status messages show in the server's
        // terminal.
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Ok((command, seat_names(names)))
    }

    /// Reads the child's events until it exits, and saves each attempt in which play began. Returns
    /// the result's headline, or why there is none.
    fn supervise(
        &self,
        mut child: Child,
        id: Option<i64>,
        spec: &MatchSpec,
    ) -> Result<String, String> {
        let mut attempts = Vec::new();
        let mut failure = None;
        let lines = child
            .stdout
            .take()
            .into_iter()
            .flat_map(|pipe| BufReader::new(pipe).lines().map_while(Result::ok));
        for event in lines.filter_map(|line| serde_json::from_str(&line).ok()) {
            match event {
                MatchEvent::Serving { port, operators_token } => {
                    if let Some((called, _)) = locked(&self.match_slot.called).as_mut() {
                        called.port = Some(port);
                        called.operators_token = operators_token;
                    }
                }
                MatchEvent::Ended { report, replay } => attempts.push((report, replay)),
                MatchEvent::Failed { error } => failure = Some(error),
            }
        }
        let status = child.wait().map_err(|error| error.to_string())?;
        let mut headline = None;
        for (report, replay) in attempts {
            let is_complete = report.reason != Report::INTERRUPTED;
            if is_complete || report.ticks > 0 {
                self.save_with_retries(
                    id,
                    spec,
                    &report,
                    replay.and_then(decode_replay).as_deref(),
                );
            }
            headline = is_complete.then(|| report.headline());
        }
        headline.ok_or_else(|| failure.unwrap_or_else(|| format!("it ended ({status})")))
    }

    /// Saves a result, retrying for as long as the disk is full, since a called match is costly to
    /// play again. If the replay doesn't fit, the result is saved first.
    fn save_with_retries(
        &self,
        id: Option<i64>,
        spec: &MatchSpec,
        report: &Report,
        replay: Option<&[u8]>,
    ) {
        let save = |replay| self.store.db()?.save_result(id, spec, report, replay);
        // This is the match's id if the result had to be saved without its replay.
        let id_without_replay =
            self.retry_forever(|| save(replay).map(|_| None).or_else(|_| save(None)));
        if let Some((id, replay)) = id_without_replay.zip(replay) {
            self.retry_forever(|| self.store.db()?.save_replay(id, replay));
        }
    }

    fn retry_forever<T>(&self, save: impl Fn() -> Result<T>) -> T {
        loop {
            match save() {
                Ok(saved) => return saved,
                Err(error) => self.report_error(
                    error.hint("the last match waits in memory, so keep the server running"),
                ),
            }
            std::thread::sleep(Duration::from_secs(1));
        }
    }
}
