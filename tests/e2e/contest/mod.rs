//! Tests the contest server through its HTTP API and its commands. This file holds the shared
//! fixture. `tests/browser/contest.test.js` plays a whole contest through the web pages.

mod called_matches;
mod crash_recovery;
mod downloads;
mod editor;
mod fairness;
// Only these processors stop a division by zero.
#[cfg(target_arch = "x86_64")]
mod folders;
mod joining;
mod organiser;
mod referee;
mod repeating;
mod sandbox;
mod setting_up;
mod site;
mod stored_rules;
mod teams;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{RunningCommand, TestFolder, eventually};

const SERVE: &str = "contest serve cup --listen 127.0.0.1:0 --match-port 0";
/// A Python strategy that does nothing.
const IDLE: &str = "def move(world):\n    pass\n";
const CPP_STARTER: &str = include_str!("../../../resources/strategies/starter.cpp");
const RUST_STARTER: &str = include_str!("../../../resources/strategies/starter.rs");

/// A game in which a robot scores by its action `ping`.
const BEACON: &str = include_str!("../../fixtures/games/beacon.py");

/// A contest in the folder `cup`, with its running server.
struct TestContest {
    server: RunningCommand,
    folder: TestFolder,
    url: String,
    organiser_token: String,
    /// Each team's token, in the order in which the teams were named.
    team_tokens: Vec<String>,
}

/// Calls a route under `api/`, as a POST if there is a body and a GET otherwise. Returns the
/// response's status and body.
fn request(
    url: &str,
    token: &str,
    path: &str,
    body: Option<&[u8]>,
) -> Result<(u16, Vec<u8>), ureq::Error> {
    let agent: ureq::Agent =
        ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
    let request =
        ureq::http::Request::builder().method(if body.is_some() { "POST" } else { "GET" });
    let request =
        request.uri(format!("{url}api/{path}")).header("Authorization", format!("Bearer {token}"));
    let mut response = agent.run(request.body(body.unwrap_or_default()).unwrap())?;
    Ok((response.status().as_u16(), response.body_mut().read_to_vec()?))
}

/// Starts a contest server, and returns it with its base URL.
fn start_server(command: &mut Command) -> (RunningCommand, String) {
    let mut server = TestFolder::spawn(command);
    let line = server.wait_for_stderr("Hall: ");
    (server, line["Hall: ".len()..line.len() - "hall".len()].into())
}

impl TestContest {
    /// Creates and serves a contest, with `flags` for `contest init`. Matches last at most five
    /// seconds. There is no obstacle or zone, so the starter beats `idle` on any seed.
    fn new(flags: &str) -> Self {
        Self::with_command(flags, TestFolder::command)
    }

    /// Does the same as [`Self::new`], but lets `command` build the `init` and `serve` commands.
    fn with_command(flags: &str, command: impl Fn(&TestFolder, &str) -> Command) -> Self {
        let folder = TestFolder::new();
        folder.write("rules.yaml", "duration: 5\nobstacles: { count: 0 }\nzone: { period: 0 }");
        let init = format!("contest init cup --json --config rules.yaml --matches 2 {flags}");
        let created =
            TestFolder::spawn(&mut command(&folder, &init)).finish().assert_exit_code(0).json();
        let (server, url) = start_server(&mut command(&folder, SERVE));
        let team_tokens = created["teams"]
            .as_array()
            .unwrap()
            .iter()
            .map(|team| team["token"].as_str().unwrap().into());
        Self {
            server,
            folder,
            url,
            organiser_token: created["organiser_token"].as_str().unwrap().into(),
            team_tokens: team_tokens.collect(),
        }
    }

    /// Creates and serves a contest of the game with this referee, whose file is then deleted.
    fn of_referee(teams: &str, source: &str) -> Self {
        Self::with_command(&format!("--teams {teams} --game mine.py"), |folder, arguments| {
            if arguments == SERVE {
                std::fs::remove_file(folder.path("mine.py")).unwrap();
            } else {
                folder.write("mine.py", source).write("rules.yaml", "points: 2");
            }
            folder.command(arguments)
        })
    }

    /// Serves the contest that is in `folder` already, with new tokens for the organiser and `team`.
    fn reopen(folder: TestFolder, team: &str) -> Self {
        let token = |flags: &str| {
            folder.run_json(&format!("contest token cup{flags}"))["token"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        let organiser_token = token("");
        let team_tokens = vec![token(&format!(" --team {team}"))];
        let (server, url) = start_server(&mut folder.command(SERVE));
        Self { server, folder, url, organiser_token, team_tokens }
    }

    /// Calls the next final, and returns it once it is played.
    #[track_caller]
    fn call_final(&self) -> Value {
        let known = self.get(0, "organiser")["finals_matches"].as_array().unwrap().len();
        self.post(0, "organiser/finals/call", json!({}));
        self.poll_until(0, "contest", |public| public["called"].is_null());
        let mut overview = self.get(0, "organiser");
        assert!(overview["finals_matches"][known].is_object(), "{}", overview["outcome"]);
        overview["finals_matches"][known].take()
    }

    /// Plays a match again as the first team's challenge, and returns that once it is played.
    #[track_caller]
    fn play_again(&self, played: &Value) -> Value {
        let id = &self.post(0, &format!("team/matches/{}/again", played["id"]), json!({}))["id"];
        self.poll_until(0, &format!("team/matches/{id}"), |again| again["state"] == "played")
    }

    /// Sends a request with the token of `team`, or with the organiser's for an organiser's route.
    fn raw_request(&self, team: usize, path: &str, body: Option<&[u8]>) -> (u16, Vec<u8>) {
        let token = if path.starts_with("organiser") {
            &self.organiser_token
        } else {
            &self.team_tokens[team]
        };
        request(&self.url, token, path, body).unwrap()
    }

    /// Sends a request that must succeed, and returns its JSON.
    #[track_caller]
    fn call(&self, team: usize, path: &str, body: Option<&[u8]>) -> Value {
        let (status, bytes) = self.raw_request(team, path, body);
        assert_eq!(status, 200, "{path}: {}", String::from_utf8_lossy(&bytes));
        serde_json::from_slice(&bytes).unwrap()
    }

    #[track_caller]
    fn get(&self, team: usize, path: &str) -> Value {
        self.call(team, path, None)
    }

    #[track_caller]
    fn post(&self, team: usize, path: &str, body: Value) -> Value {
        self.call(team, path, Some(body.to_string().as_bytes()))
    }

    /// Checks that a request gets a 4xx response that contains `words`.
    #[track_caller]
    fn assert_refuses(&self, team: usize, path: &str, body: Option<Value>, words: &str) {
        let (status, bytes) = self.raw_request(
            team,
            path,
            body.map(|body| body.to_string()).as_deref().map(str::as_bytes),
        );
        let text = String::from_utf8_lossy(&bytes);
        assert!((400..500).contains(&status) && text.contains(words), "{path}: {status} {text}");
    }

    /// Polls a route until `wanted` accepts the response, and returns that response.
    #[track_caller]
    fn poll_until(&self, team: usize, path: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let mut response = Value::Null;
        eventually(path, || {
            std::thread::sleep(std::time::Duration::from_millis(30));
            response = self.get(team, path);
            wanted(&response)
        });
        response
    }

    /// Submits a file and waits for its verdict. Returns its id, status and log.
    #[track_caller]
    fn submit(&self, team: usize, file: &str, source: &str) -> Value {
        let id = &self.call(team, &format!("team/submit/{file}"), Some(source.as_bytes()))["id"];
        self.poll_until(team, &format!("team/submissions/{id}"), |judged| {
            judged["status"] != "waiting"
        })
    }

    /// Challenges a rival with a fixed seed, and returns the match once it is played.
    #[track_caller]
    fn challenge(&self, team: usize, rival: &str) -> Value {
        let id = &self.post(team, "team/challenges", json!({ "rival": rival, "seed": 7 }))["id"];
        self.poll_until(team, &format!("team/matches/{id}"), |played| played["state"] == "played")
    }

    /// Waits until the ladder has no match left to play, and returns the organiser's standings.
    #[track_caller]
    fn settled_standings(&self) -> Value {
        // Posting empty settings makes the server recompute the standings.
        self.post(0, "organiser/settings", json!({}));
        self.poll_until(0, "contest", |public| public["matches_left"] == 0);
        self.poll_until(0, "organiser", |overview| {
            overview["waiting"]["ladder"] == 0 && overview["waiting"]["submissions"] == 0
        })["standings"]
            .take()
    }

    fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder.path("cup/contest.db")).unwrap()
    }

    /// Returns the flags with which a command reaches the server as `team`.
    fn access_flags(&self, team: usize) -> String {
        format!("--server {} --token {}", self.url, self.team_tokens[team])
    }
}

/// Returns the value of `key` in each item of a JSON array.
fn column(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
