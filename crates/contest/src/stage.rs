//! A match that the organiser has called. It is a `botfield arena` or `sim` of its own, so that the
//! robots never wait on the server, and it ends when the server does.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use botfield_control::Profile;
use botfield_core::{Error, Report, Result};
use botfield_runtime::strategy::UNCONFINED;
use serde::Serialize;

use super::match_event::{MatchEvent, replay_bytes};
use super::store::{Db, Fixture, Kind, Side};
use super::{Contest, locked, write};

pub(super) struct Stage {
    /// The flags that name the arena. There are none without one.
    arena: Vec<OsString>,
    /// For a match's own pages.
    address: SocketAddr,
    pub taken: AtomicBool,
    /// The match obeys what comes on its standard input, and stops when that closes.
    called: Mutex<Option<(Called, Option<ChildStdin>)>>,
    /// How the last one ended.
    pub outcome: Mutex<Option<String>>,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Called {
    kind: Kind,
    names: [String; 2],
    /// Of its pages, once they are served.
    port: Option<u16>,
    #[serde(skip)]
    pub operators_token: Option<String>,
    #[serde(skip)]
    pub id: Option<i64>,
    #[serde(skip)]
    is_on_arena: bool,
}

impl Stage {
    pub fn new(arena: Vec<OsString>, address: SocketAddr) -> Self {
        Self {
            arena,
            address,
            taken: AtomicBool::new(false),
            called: Mutex::default(),
            outcome: Mutex::default(),
        }
    }

    pub fn has_arena(&self) -> bool {
        !self.arena.is_empty()
    }

    pub fn is_taken(&self) -> bool {
        self.taken.load(Ordering::Relaxed)
    }

    pub fn called(&self) -> Option<Called> {
        locked(&self.called).as_ref().map(|(called, _)| called.clone())
    }

    /// Hands a line from the terminal to the match. Returns false if none is on the arena.
    pub fn pass_on(&self, line: &[u8]) -> bool {
        let mut called = locked(&self.called);
        let Some((Called { is_on_arena: true, .. }, Some(input))) = called.as_mut() else {
            return false;
        };
        input.write_all(&[line.trim_ascii(), b"\n"].concat()).is_ok()
    }

    /// The match then doesn't count, and can be called again.
    pub fn stop(&self) {
        locked(&self.called).iter_mut().for_each(|(_, lifeline)| *lifeline = None);
    }
}

impl Contest {
    /// Fails unless an arena is there, and plays the game that the ladder plays.
    pub(super) fn require_arena(&self) -> Result<()> {
        if !self.stage.has_arena() {
            let error = Error::input("this server has no arena");
            return Err(error.hint("the organiser starts it with --site FILE or --virtual"));
        }
        self.boards().game.unfit_for_arena.clone().map_or(Ok(()), Err)
    }

    /// `id` is that of a practice match.
    pub(super) fn call(
        self: &Arc<Self>,
        id: Option<i64>,
        fixture: Fixture,
        is_on_arena: bool,
    ) -> Result<()> {
        let (mut called, db) = (locked(&self.stage.called), self.store.db()?);
        if called.is_some() {
            return Err(Error::input("a match is under way").hint("wait for its end, or stop it"));
        } else if is_on_arena {
            self.require_arena()?;
        }
        let folder = self.scratch_folder()?;
        let (mut command, names) = self.command(&db, &fixture, is_on_arena, folder.path())?;
        let mut child = command
            .spawn()
            .map_err(|error| Error::failure(format!("the match can't be started: {error}")))?;
        *called = Some((
            Called {
                kind: fixture.kind,
                names,
                port: None,
                operators_token: None,
                id,
                is_on_arena,
            },
            child.stdin.take(),
        ));
        self.stage.taken.store(true, Ordering::Relaxed);
        let contest = self.clone();
        std::thread::spawn(move || {
            let outcome = contest.follow(child, id, &fixture);
            drop(folder);
            *locked(&contest.stage.outcome) =
                Some(outcome.unwrap_or_else(|why| format!("The match doesn't count: {why}")));
            let _ = contest.read_boards();
            let mut called = locked(&contest.stage.called);
            contest.stage.taken.store(false, Ordering::Relaxed);
            *called = None;
            contest.work.tell_clerk();
        });
        Ok(())
    }

    fn command(
        &self,
        db: &Db<'_>,
        fixture: &Fixture,
        is_on_arena: bool,
        folder: &Path,
    ) -> Result<(Command, [String; 2])> {
        let (mut command, rules, mut names) = (
            botfield_runtime::strategy::own_command()?,
            db.settings()?.rules,
            [String::new(), String::new()],
        );
        if is_on_arena {
            command.args(["arena", "--wait", "900"]).args(&self.stage.arena);
        } else {
            command.arg("sim");
        }
        for (seat, side) in fixture.sides.iter().enumerate() {
            names[seat] = match side {
                Side::Sample(name) => {
                    command.arg(name);
                    name.clone()
                }
                Side::Submission(id) => {
                    let (package, file) = (db.package(*id)?, folder.join(format!("{seat}.bot")));
                    write(&file, &package.to_bytes())?;
                    command.arg(file);
                    package.name
                }
            };
        }
        for (flag, text) in
            [("--config", rules.config.trim_end()), ("--profile", rules.profile.trim_end())]
        {
            let file = folder.join(format!("{}.yaml", &flag[2..]));
            if flag == "--profile" && Profile::called(text.trim()).is_some() {
                command.args([flag, text.trim()]);
            } else if !text.is_empty() {
                write(&file, text.as_bytes())?;
                command.arg(flag).arg(file);
            }
        }
        // On another port the operator's open page, and so its emergency stop, would miss the match.
        let address = self.stage.address;
        TcpListener::bind(address).map_err(|error| {
            Error::input(format!("the match's pages can't be served on {address}: {error}"))
                .hint("end the program that has that port, such as a botfield with --watch")
                .hint("or serve the contest with another --match-port")
        })?;
        command.args([
            "--json",
            "--for-contest",
            "--game",
            &rules.game,
            "--seed",
            &fixture.seed.to_string(),
        ]);
        command.args(["--listen", &address.to_string()]);
        command.env(UNCONFINED, if self.workshop.sandbox.is_some() { "0" } else { "1" });
        // What it waits for, and that its robots are stopped, shows in the server's terminal.
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Ok((command, names))
    }

    /// Keeps each attempt in which there was play. Returns how the match ended, or why it didn't.
    fn follow(
        &self,
        mut child: Child,
        id: Option<i64>,
        fixture: &Fixture,
    ) -> Result<String, String> {
        let (mut attempts, mut failure) = (Vec::new(), None);
        let lines = child
            .stdout
            .take()
            .into_iter()
            .flat_map(|pipe| BufReader::new(pipe).lines().map_while(Result::ok));
        for event in lines.filter_map(|line| serde_json::from_str(&line).ok()) {
            match event {
                MatchEvent::Serving { port, operators_token } => {
                    if let Some((called, _)) = locked(&self.stage.called).as_mut() {
                        (called.port, called.operators_token) = (Some(port), operators_token);
                    }
                }
                MatchEvent::Ended { report, replay } => attempts.push((report, replay)),
                MatchEvent::Failed { error } => failure = Some(error),
            }
        }
        let status = child.wait().map_err(|error| error.to_string())?;
        let mut headline = None;
        for (report, replay) in attempts {
            let is_whole = report.reason != Report::INTERRUPTED;
            if is_whole || report.ticks > 0 {
                self.keep_at_all_costs(
                    id,
                    fixture,
                    &report,
                    replay.and_then(replay_bytes).as_deref(),
                );
            }
            headline = is_whole.then(|| report.headline());
        }
        headline.ok_or_else(|| failure.unwrap_or_else(|| format!("it ended ({status})")))
    }

    /// No one can play a called match again for free, so it waits in memory for a full disk. The
    /// result goes first if the replay doesn't fit.
    fn keep_at_all_costs(
        &self,
        id: Option<i64>,
        fixture: &Fixture,
        report: &Report,
        replay: Option<&[u8]>,
    ) {
        let keep = |replay| self.store.db()?.keep_result(id, fixture, report, replay);
        let lacking_replay =
            self.until_it_works(|| keep(replay).map(|_| None).or_else(|_| keep(None)));
        if let Some((id, replay)) = lacking_replay.zip(replay) {
            self.until_it_works(|| self.store.db()?.keep_replay(id, replay));
        }
    }

    fn until_it_works<T>(&self, save: impl Fn() -> Result<T>) -> T {
        loop {
            match save() {
                Ok(saved) => return saved,
                Err(error) => self.report_trouble(
                    error.hint("the last match waits in memory, so keep the server running"),
                ),
            }
            std::thread::sleep(Duration::from_secs(1));
        }
    }
}
