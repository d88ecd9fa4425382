//! Benchmarks the contest server with 50 teams. Each heavy load is compared with a fixed limit or
//! with the same server under a lighter load. `./dev bench` runs it.

#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod support;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::{Target, medians, report};

const TEAMS: usize = 50;
const SOURCE: &str = include_str!("../resources/strategies/starter.cpp");
/// The ladder's size after five hours: each team has made 20 submissions, and each submission has
/// played 49 rivals four times.
const USUAL_MATCHES: usize = TEAMS * 20 * (TEAMS - 1) * 4;
/// Shots do no damage, so every match runs for its full 60 seconds.
const RULES: &str = "gun: { damage: 0 }\nzone: { drain: 0 }\nduration: 60";

/// The duel's tick, in seconds.
const TICK_SECONDS: f64 = 0.02;

/// What a practice match on the virtual rig showed.
#[derive(Default)]
struct PracticeResult {
    lost_ticks: f64,
    /// The server's counts of the jobs that were still queued when the match ended.
    queued_jobs: Value,
}

/// A running `botfield contest serve`, which is killed when this is dropped.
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

    /// Sends a POST if there is a body and a GET otherwise, and returns the response's body.
    fn request(&self, token: &str, path: &str, body: Option<&str>) -> Vec<u8> {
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

    /// Calls a route under `api/` and returns its JSON.
    fn call_api(&self, token: &str, path: &str, body: Option<&str>) -> Value {
        serde_json::from_slice(&self.request(token, &format!("api/{path}"), body)).unwrap()
    }

    /// Polls a route until `wanted` accepts the response.
    fn poll_until(&self, token: &str, path: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let answers = std::iter::repeat_with(|| {
            std::thread::sleep(Duration::from_millis(500));
            self.call_api(token, path, None)
        });
        answers.into_iter().find(wanted).unwrap()
    }

    /// Runs `work` while every team reloads its page once a second. Returns the 99th percentile of
    /// the response times, in seconds.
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
                                .map(|path| time_seconds(|| _ = self.request(token, path, None))),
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

    /// Submits a different C++ file for each team at once, and waits until all are judged.
    fn all_submit(&self, tokens: &[String]) {
        std::thread::scope(|scope| {
            for (index, token) in tokens.iter().enumerate() {
                scope.spawn(move || {
                    let source = SOURCE.replace("1.2 *", &format!("1.2{index} *"));
                    let id = &self.call_api(token, "team/submit/a.cpp", Some(&source))["id"];
                    assert_eq!(
                        self.poll_until(token, &format!("team/submissions/{id}"), |response| {
                            response["status"] != "waiting"
                        })["status"],
                        "ok"
                    );
                });
            }
        });
    }

    /// Plays a practice match on the virtual rig, and runs `meanwhile` once it has been called.
    fn practise(&self, organiser: &str, token: &str, meanwhile: impl FnOnce()) -> PracticeResult {
        let id = &self.call_api(
            token,
            "team/challenges",
            Some(r#"{"rival":"hunter","on_arena":true,"seed":1}"#),
        )["id"];
        self.call_api(organiser, &format!("organiser/matches/{id}/call"), Some(""));
        meanwhile();
        self.poll_until(token, &format!("team/matches/{id}"), |response| {
            response["state"] == "played"
        });
        let queued_jobs = self.call_api(organiser, "organiser", None)["waiting"].take();
        let replay = self.request(token, &format!("api/team/matches/{id}/replay"), None);
        let steps = mcap::MessageStream::new(&replay)
            .unwrap()
            .map(Result::unwrap)
            .filter(|message| message.channel.topic == "/step");
        let steps = steps.map(|message| serde_json::from_slice::<Value>(&message.data).unwrap());
        let times: Vec<f64> = steps
            .filter(|step| !step["actions"].is_null())
            .map(|step| step["sensed"]["time"].as_f64().unwrap())
            .collect();
        // Ticks that pass during a pause count as lost too.
        let elapsed_ticks = (times[times.len() - 1] - times[0]) / TICK_SECONDS;
        // Adding zero turns -0 into 0, for printing.
        let lost_ticks = (elapsed_ticks - (times.len() - 1) as f64).round() + 0.0;
        PracticeResult { lost_ticks, queued_jobs }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Returns how long `work` takes, in seconds.
fn time_seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

/// Copies the contest to the folder `name`, and gives the copy a finished ladder of about `count`
/// matches. The extra matches pair each team's current submission with older ones, which is the
/// worst case for the database's index.
fn copy_with_matches(folder: &Path, name: &str, count: usize) {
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

/// Calls a match while the editor's runs keep every worker busy, and returns whether it lost no tick.
fn runs_cost_no_tick(server: &Server, organiser: &str, tokens: &[String]) -> bool {
    // Thinking for half of its time, a run that began before the match would outlast half of it.
    let thinking = "import time\ndef move(world):\n    end = time.process_time() + 0.005\n    \
                    while time.process_time() < end: pass\n";
    // Every other team keeps a compiler busy.
    let run_all = |editor: &str| {
        let drafts = [("a.py", thinking), ("a.cpp", SOURCE)].into_iter().cycle();
        let ask = |(token, (file, source)): (&String, _)| {
            let run = json!({
                "file": file, "source": source, "rival": "hunter", "seed": 1, "editor": editor
            });
            let asked = server.call_api(token, "team/runs", Some(&run.to_string()));
            asked["id"].as_str().unwrap().to_owned()
        };
        tokens.iter().zip(drafts).map(ask).collect::<Vec<_>>()
    };
    let mut rounds = vec![run_all("first")];
    std::thread::sleep(Duration::from_millis(500));
    let mut lost_ticks = 0.0;
    server.with_pages_open(tokens, || {
        let meanwhile = || rounds.push(run_all("second"));
        lost_ticks = server.practise(organiser, &tokens[0], meanwhile).lost_ticks;
    });
    let mut unfinished = 0;
    for (token, id) in rounds.iter().flat_map(|ids| tokens.iter().zip(ids)) {
        let path = format!("team/runs/{id}");
        unfinished += usize::from(server.call_api(token, &path, None)["state"] != "done");
        server.call_api(token, &format!("{path}/cancel"), Some(""));
    }
    println!(
        "Ticks lost in 60 s on the rig beside {} runs of the editor: {lost_ticks}. Unfinished at its end: {unfinished}",
        rounds.len() * TEAMS
    );
    lost_ticks == 0.0 && unfinished > 0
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
    let created: Value = serde_json::from_slice(&init.stdout).unwrap();
    let tokens: Vec<String> = created["teams"]
        .as_array()
        .unwrap()
        .iter()
        .map(|team| team["token"].as_str().unwrap().into())
        .collect();
    let organiser = created["organiser_token"].as_str().unwrap();
    let server = Server::start(folder, "cup");
    let in_seconds = |time: f64| format!("{time:.1} s");
    let in_ms = |time: f64| format!("{:.1} ms", time * 1000.0);

    let at_rest = server.with_pages_open(&tokens, || std::thread::sleep(Duration::from_secs(5)));
    let one_submission = time_seconds(|| server.all_submit(&tokens[..1]));
    let lost_at_rest = server.practise(organiser, &tokens[0], || {}).lost_ticks;
    let mut all_submissions = 0.0;
    let under_load = server
        .with_pages_open(&tokens, || all_submissions = time_seconds(|| server.all_submit(&tokens)));
    let mut all_met = report(
        "The last of 50 results",
        all_submissions,
        "the limit",
        120.0,
        in_seconds,
        Target::AtMost(1.0),
    );
    all_met &= report(
        "Pages meanwhile, at the 99th percentile",
        under_load,
        "the limit",
        0.1,
        in_ms,
        Target::AtMost(1.0),
    );
    println!(
        "At rest, the first result takes {} and pages {}.",
        in_seconds(one_submission),
        in_ms(at_rest)
    );

    all_met &= runs_cost_no_tick(&server, organiser, &tokens);

    let mut with_full_queue = PracticeResult::default();
    server.with_pages_open(&tokens, || {
        with_full_queue = server.practise(organiser, &tokens[0], || {
            // Each team queues as many as it may, so that even a fast computer has some left when
            // the match ends.
            (0..5).for_each(|_| {
                tokens
                    .iter()
                    .for_each(|token| _ = server.call_api(token, "team/submit/a.cpp", Some(SOURCE)))
            });
        });
    });
    println!(
        "Ticks lost in 60 s on the rig: {} beside a full queue, {lost_at_rest} at rest. Waiting at its end: {}",
        with_full_queue.lost_ticks, with_full_queue.queued_jobs
    );
    all_met &=
        with_full_queue.lost_ticks == 0.0 && with_full_queue.queued_jobs["submissions"] != json!(0);
    drop(server);

    let [usual, tenfold] =
        [("usual", USUAL_MATCHES), ("tenfold", 10 * USUAL_MATCHES)].map(|(name, count)| {
            copy_with_matches(folder, name, count);
            Server::start(folder, name)
        });
    // Posting empty settings makes the server recompute the standings.
    for (what, path, body) in [
        ("Serving the standings", "contest", None),
        ("Working them out", "organiser/settings", Some("{}")),
    ] {
        let time = |server: &Server| {
            time_seconds(|| (0..20).for_each(|_| _ = server.call_api(organiser, path, body))) / 20.0
        };
        let (ours, theirs) = medians(|| time(&tenfold), || time(&usual));
        all_met &= report(
            &format!("{what} with ten times {USUAL_MATCHES} matches"),
            ours,
            "with those",
            theirs,
            in_ms,
            Target::AtMost(1.25),
        );
    }
    assert_eq!(tenfold.call_api("", "contest", None)["matches_left"], 0);
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
