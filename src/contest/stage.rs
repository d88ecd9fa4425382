//! A match that the organiser has called. It is a `botfield arena` or `sim` of its own, so that the
//! robots never wait on the server, and it ends when the server does.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;

use super::store::{Db, Fixture, Kind, Side};
use super::{Contest, locked, write};
use crate::motion::Profile;
use crate::strategy::UNCONFINED;
use crate::world::{Error, Report, Result};

pub(super) struct Stage {
    /// The flags that name the arena. There are none without one.
    arena: Vec<OsString>,
    /// For a match's own pages.
    address: SocketAddr,
    pub taken: AtomicBool,
    /// The match stops when its standard input closes.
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

    /// The match then doesn't count, and can be called again.
    pub fn stop(&self) {
        locked(&self.called).iter_mut().for_each(|(_, lifeline)| *lifeline = None);
    }
}

impl Contest {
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
        } else if is_on_arena && !self.stage.has_arena() {
            return Err(no_arena());
        }
        let folder = self.scratch_folder()?;
        let (mut command, names) = self.command(&db, &fixture, is_on_arena, folder.path())?;
        let mut child = command
            .spawn()
            .map_err(|error| Error::failure(format!("the match can't be started: {error}")))?;
        *called = Some((
            Called { kind: fixture.kind, names, port: None, operators_token: None, id },
            child.stdin.take(),
        ));
        self.stage.taken.store(true, Ordering::Relaxed);
        let contest = self.clone();
        std::thread::spawn(move || {
            let outcome = contest.follow(child).map(|report| {
                let mut replay = std::fs::read(folder.path().join("match.mcap")).ok();
                // No one can play this match again for free, so its result waits for the disk.
                while let Err(error) = contest
                    .store
                    .db()
                    .and_then(|db| db.keep_result(id, &fixture, &report, replay.as_deref()))
                {
                    contest.report_trouble(error);
                    replay = None;
                    std::thread::sleep(Duration::from_secs(1));
                }
                report.headline()
            });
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
        let (mut command, rules, mut names) =
            (crate::strategy::own_command()?, db.settings()?.rules, [String::new(), String::new()]);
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
            if Profile::called(text.trim()).is_some() {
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
        command.args(["--listen", &address.to_string(), "--replay"]).arg(folder.join("match.mcap"));
        command.env(UNCONFINED, if self.workshop.sandbox.is_some() { "0" } else { "1" });
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok((command, names))
    }

    /// Its result, or why it has none.
    fn follow(&self, mut child: Child) -> Result<Report, String> {
        let mut error = String::new();
        for line in child
            .stderr
            .take()
            .into_iter()
            .flat_map(|pipe| BufReader::new(pipe).lines().map_while(Result::ok))
        {
            if let Some((called, _)) = locked(&self.stage.called).as_mut() {
                let watch = line
                    .strip_prefix("Watch at http://")
                    .and_then(|url| url.trim_end_matches('/').parse::<SocketAddr>().ok());
                let token = line
                    .strip_prefix("Operate at ")
                    .and_then(|url| Some(url.split_once('#')?.1.to_owned()));
                called.port = watch.map(|address| address.port()).or(called.port);
                called.operators_token = token.or(called.operators_token.take());
            }
            if line.starts_with("error: ") || !error.is_empty() {
                error += &format!("{}\n", line.trim_start_matches("error: "));
            }
        }
        let output = child.wait_with_output().map_err(|error| error.to_string())?;
        let report = serde_json::from_slice::<Report>(&output.stdout).ok();
        let why = if error.is_empty() {
            format!("it ended ({})", output.status)
        } else {
            error.trim().into()
        };
        report.filter(|report| report.reason != Report::INTERRUPTED).ok_or(why)
    }
}

pub(super) fn no_arena() -> Error {
    Error::input("this server has no arena")
        .hint("the organiser starts it with --site FILE or --virtual")
}
