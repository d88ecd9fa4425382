//! The contest. `tests/browser/contest.test.js` plays a whole one through its pages.

mod called;
mod crashes;
mod downloads;
mod fairness;
mod hostile;
mod organiser;
mod setting_up;
mod teams;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, Running, eventually};

const SERVE: &str = "contest serve cup --listen 127.0.0.1:0 --match-port 0";
const IDLE: &str = "def move(world):\n    pass\n";
const CPP: &str = include_str!("../../../resources/strategies/starter.cpp");
const RUST: &str = include_str!("../../../resources/strategies/starter.rs");

/// A contest in the folder `cup`, and its server.
struct Cup {
    server: Running,
    folder: Folder,
    url: String,
    organiser: String,
    tokens: Vec<String>,
}

/// With a body it is a POST.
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
    let mut answer = agent.run(request.body(body.unwrap_or_default()).unwrap())?;
    Ok((answer.status().as_u16(), answer.body_mut().read_to_vec()?))
}

fn start(command: &mut Command) -> (Running, String) {
    let mut server = Folder::spawn(command);
    let line = server.until("Hall: ");
    (server, line["Hall: ".len()..line.len() - "hall".len()].into())
}

impl Cup {
    /// Its matches last five seconds at most. With no obstacles, the starter beats `idle` on whatever seed the server draws.
    fn new(flags: &str) -> Self {
        Self::with(flags, Folder::command)
    }

    fn with(flags: &str, command: impl Fn(&Folder, &str) -> Command) -> Self {
        let folder = Folder::new();
        folder.write("rules.yaml", "duration: 5\nobstacles: { count: 0 }");
        let init = format!("contest init cup --json --config rules.yaml --matches 2 {flags}");
        let made = Folder::spawn(&mut command(&folder, &init)).finish().ends_with(0).json();
        let (server, url) = start(&mut command(&folder, SERVE));
        let tokens = made["teams"]
            .as_array()
            .unwrap()
            .iter()
            .map(|team| team["token"].as_str().unwrap().into());
        Self {
            server,
            folder,
            url,
            organiser: made["organiser_token"].as_str().unwrap().into(),
            tokens: tokens.collect(),
        }
    }

    /// With the token of `team`, or the organiser's for one of their routes.
    fn bytes(&self, team: usize, path: &str, body: Option<&[u8]>) -> (u16, Vec<u8>) {
        let token =
            if path.starts_with("organiser") { &self.organiser } else { &self.tokens[team] };
        request(&self.url, token, path, body).unwrap()
    }

    #[track_caller]
    fn call(&self, team: usize, path: &str, body: Option<&[u8]>) -> Value {
        let (status, bytes) = self.bytes(team, path, body);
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

    #[track_caller]
    fn refuses(&self, team: usize, path: &str, body: Option<Value>, words: &str) {
        let (status, bytes) =
            self.bytes(team, path, body.map(|body| body.to_string()).as_deref().map(str::as_bytes));
        let text = String::from_utf8_lossy(&bytes);
        assert!((400..500).contains(&status) && text.contains(words), "{path}: {status} {text}");
    }

    /// Asks until the answer is `wanted`.
    #[track_caller]
    fn until(&self, team: usize, path: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let mut answer = Value::Null;
        eventually(path, || {
            std::thread::sleep(std::time::Duration::from_millis(30));
            answer = self.get(team, path);
            wanted(&answer)
        });
        answer
    }

    /// Its id, status and log.
    #[track_caller]
    fn submit(&self, team: usize, file: &str, source: &str) -> Value {
        let id = &self.call(team, &format!("team/submit/{file}"), Some(source.as_bytes()))["id"];
        self.until(team, &format!("team/submissions/{id}"), |judged| judged["status"] != "waiting")
    }

    #[track_caller]
    fn challenge(&self, team: usize, rival: &str) -> Value {
        let id = &self.post(team, "team/challenges", json!({ "rival": rival, "seed": 7 }))["id"];
        self.until(team, &format!("team/matches/{id}"), |played| played["state"] == "played")
    }

    /// The organiser's standings, once every match of them is played.
    #[track_caller]
    fn settled(&self) -> Value {
        // A change of nothing, after which the standings are fresh.
        self.post(0, "organiser/settings", json!({}));
        self.until(0, "contest", |contest| contest["matches_left"] == 0);
        self.until(0, "organiser", |all| {
            all["waiting"]["ladder"] == 0 && all["waiting"]["submissions"] == 0
        })["standings"]
            .take()
    }

    fn store(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder.path("cup/contest.db")).unwrap()
    }

    fn access(&self, team: usize) -> String {
        format!("--server {} --token {}", self.url, self.tokens[team])
    }
}

/// One key of each item.
fn column(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
