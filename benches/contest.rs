//! A contest of 50 teams under its heaviest loads, each beside the same server at rest.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod support;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::{Target, medians, show};

const TEAMS: usize = 50;
const SOURCE: &str = include_str!("../resources/strategies/starter.cpp");
/// On the ladder after five hours: 20 submissions a team, each of which plays 49 rivals four times.
const USUAL_MATCHES: usize = TEAMS * 20 * (TEAMS - 1) * 4;
/// No one dies, so that an arena match lasts, and every ladder match is as long as it can be.
const RULES: &str = "gun: { damage: 0 }\nduration: 60";

struct Server {
    child: Child,
    url: String,
    agent: ureq::Agent,
}

fn botfield(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_botfield"));
    command
        .args(arguments.split(' '))
        .current_dir(folder)
        .env("BOTFIELD_CACHE", folder)
        .stderr(Stdio::null());
    command
}

impl Server {
    fn start(folder: &Path, name: &str) -> Self {
        let arguments =
            format!("contest serve {name} --json --virtual --listen 127.0.0.1:0 --match-port 0");
        let mut child = botfield(folder, &arguments).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"].as_str().unwrap().into();
        Self { child, url, agent: ureq::Agent::config_builder().proxy(None).build().into() }
    }

    fn bytes(&self, token: &str, path: &str, body: Option<&str>) -> Vec<u8> {
        let request =
            ureq::http::Request::builder().method(if body.is_some() { "POST" } else { "GET" });
        let request = request
            .uri(format!("{}{path}", self.url))
            .header("Authorization", format!("Bearer {token}"));
        self.agent
            .run(request.body(body.unwrap_or_default()).unwrap())
            .unwrap()
            .body_mut()
            .read_to_vec()
            .unwrap()
    }

    fn ask(&self, token: &str, path: &str, body: Option<&str>) -> Value {
        serde_json::from_slice(&self.bytes(token, &format!("api/{path}"), body)).unwrap()
    }

    fn until(&self, token: &str, path: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let answers = std::iter::repeat_with(|| {
            std::thread::sleep(Duration::from_millis(500));
            self.ask(token, path, None)
        });
        answers.into_iter().find(wanted).unwrap()
    }

    /// Runs `work` while every team has its page open. Returns the 99th percentile of their seconds.
    fn with_pages_open(&self, tokens: &[String], work: impl FnOnce()) -> f64 {
        let is_over = &AtomicBool::new(false);
        let mut times: Vec<f64> = std::thread::scope(|scope| {
            let pages = tokens.iter().zip(0..).map(|(token, index)| {
                scope.spawn(move || {
                    let mut times = Vec::new();
                    std::thread::sleep(Duration::from_millis(20 * index));
                    while !is_over.load(Ordering::Relaxed) {
                        times.extend(
                            ["", "api/contest", "api/team"]
                                .map(|path| seconds(|| _ = self.bytes(token, path, None))),
                        );
                        std::thread::sleep(Duration::from_secs(1));
                    }
                    times
                })
            });
            let pages: Vec<_> = pages.collect();
            work();
            is_over.store(true, Ordering::Relaxed);
            pages.into_iter().flat_map(|page| page.join().unwrap()).collect()
        });
        times.sort_by(f64::total_cmp);
        times[times.len() * 99 / 100]
    }

    fn all_submit(&self, tokens: &[String]) {
        std::thread::scope(|scope| {
            for (index, token) in tokens.iter().enumerate() {
                scope.spawn(move || {
                    let source = SOURCE.replace("1.2 *", &format!("1.2{index} *"));
                    let id = &self.ask(token, "team/submit/a.cpp", Some(&source))["id"];
                    assert_eq!(
                        self.until(
                            token,
                            &format!("team/submissions/{id}"),
                            |found| found["status"] != "waiting"
                        )["status"],
                        "ok"
                    );
                });
            }
        });
    }

    /// Plays a practice match on the rig, and returns the ticks that it lost and the jobs that waited at its end.
    fn practise(&self, organiser: &str, token: &str, meanwhile: impl FnOnce()) -> (f64, Value) {
        let id = &self.ask(
            token,
            "team/challenges",
            Some(r#"{"rival":"hunter","on_arena":true,"seed":1}"#),
        )["id"];
        self.ask(organiser, &format!("organiser/matches/{id}/call"), Some(""));
        meanwhile();
        self.until(token, &format!("team/matches/{id}"), |found| found["state"] == "played");
        let waiting = self.ask(organiser, "organiser", None)["waiting"].take();
        let replay = self.bytes(token, &format!("api/team/matches/{id}/replay"), None);
        let steps = mcap::MessageStream::new(&replay)
            .unwrap()
            .map(Result::unwrap)
            .filter(|message| message.channel.topic == "/step");
        let steps = steps.map(|message| serde_json::from_slice::<Value>(&message.data).unwrap());
        let times: Vec<f64> = steps
            .filter(|step| !step["actions"].is_null())
            .map(|step| step["sensed"]["time"].as_f64().unwrap())
            .collect();
        // A pause counts as lost too.
        (
            ((times[times.len() - 1] - times[0]) / 0.02 - (times.len() - 1) as f64).round() + 0.0,
            waiting,
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

/// A copy of the contest whose ladder is complete, with `count` matches in all. The others are of
/// each submission that counts against older ones, which is the worst case for its index.
fn fill(folder: &Path, name: &str, count: usize) {
    assert!(
        botfield(folder, &format!("contest backup cup {name}"))
            .stdout(Stdio::null())
            .status()
            .unwrap()
            .success()
    );
    let sql = format!(
        "BEGIN;
         CREATE TEMP TABLE counted AS SELECT max(submission) AS id FROM picks GROUP BY team;
         CREATE TEMP TABLE sample AS SELECT report FROM matches WHERE report IS NOT NULL LIMIT 1;
         DELETE FROM replays; DELETE FROM matches; UPDATE submissions SET status = 'crashed' WHERE status = 'waiting';
         INSERT INTO matches (kind, edition, first, second, round, seed, state, time, winner, report)
         WITH RECURSIVE older(id) AS (SELECT 1001 UNION ALL SELECT id + 1 FROM older WHERE id < 1000 + {count} / 100 - 49)
         SELECT 'ladder', 1, a.id, b.id, round, 1, 'played', 0, (a.id * 7 + b.id * 3 + round) % 3 > 0, report
         FROM (SELECT id FROM counted UNION ALL SELECT id FROM older) b, counted a, (SELECT 0 AS round UNION SELECT 1), sample
         WHERE a.id != b.id ORDER BY random();
         COMMIT;"
    );
    rusqlite::Connection::open(folder.join(name).join("contest.db"))
        .unwrap()
        .execute_batch(&sql)
        .unwrap();
}

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("rules.yaml"), RULES).unwrap();
    let names: Vec<String> = (0..TEAMS).map(|team| format!("team{team}")).collect();
    let init = botfield(
        folder,
        &format!("contest init cup --json --config rules.yaml --teams {}", names.join(",")),
    )
    .output()
    .unwrap();
    let made: Value = serde_json::from_slice(&init.stdout).unwrap();
    let tokens: Vec<String> = made["teams"]
        .as_array()
        .unwrap()
        .iter()
        .map(|team| team["token"].as_str().unwrap().into())
        .collect();
    let (organiser, server) =
        (made["organiser_token"].as_str().unwrap(), Server::start(folder, "cup"));
    let (in_seconds, in_ms) =
        (|time: f64| format!("{time:.1} s"), |time: f64| format!("{:.1} ms", time * 1000.0));

    let at_rest = server.with_pages_open(&tokens, || std::thread::sleep(Duration::from_secs(5)));
    let one = seconds(|| server.all_submit(&tokens[..1]));
    let (alone, _) = server.practise(organiser, &tokens[0], || {});
    let mut all = 0.0;
    let under_load =
        server.with_pages_open(&tokens, || all = seconds(|| server.all_submit(&tokens)));
    let mut met =
        show("The last of 50 results", all, "the limit", 120.0, in_seconds, Target::AtMost(1.0));
    met &= show(
        "Pages meanwhile, at the 99th percentile",
        under_load,
        "the limit",
        0.1,
        in_ms,
        Target::AtMost(1.0),
    );
    println!("At rest, the first result takes {} and pages {}.", in_seconds(one), in_ms(at_rest));

    let mut beside = (0.0, Value::Null);
    server.with_pages_open(&tokens, || {
        beside = server.practise(organiser, &tokens[0], || {
            // As many as may wait, so that a fast computer too has some left at the end.
            (0..5).for_each(|_| {
                tokens
                    .iter()
                    .for_each(|token| _ = server.ask(token, "team/submit/a.cpp", Some(SOURCE)))
            });
        });
    });
    println!(
        "Ticks lost in 60 s on the rig: {} beside a full queue, {alone} at rest. Waiting at its end: {}",
        beside.0, beside.1
    );
    met &= beside.0 == 0.0 && beside.1["submissions"] != json!(0);
    drop(server);

    let [usual, tenfold] =
        [("usual", USUAL_MATCHES), ("tenfold", 10 * USUAL_MATCHES)].map(|(name, count)| {
            fill(folder, name, count);
            Server::start(folder, name)
        });
    // A change of nothing makes the server work the standings out afresh.
    for (what, path, body) in [
        ("Serving the standings", "contest", None),
        ("Working them out", "organiser/settings", Some("{}")),
    ] {
        let time = |server: &Server| {
            seconds(|| (0..20).for_each(|_| _ = server.ask(organiser, path, body))) / 20.0
        };
        let (ours, theirs) = medians(|| time(&tenfold), || time(&usual));
        met &= show(
            &format!("{what} with ten times {USUAL_MATCHES} matches"),
            ours,
            "with those",
            theirs,
            in_ms,
            Target::AtMost(1.25),
        );
    }
    assert_eq!(tenfold.ask("", "contest", None)["matches_left"], 0);
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
