//! Tests that a contest's referee runs on a student's computer only with their consent.

use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{BEACON, TestContest};
use crate::support::{CommandOutput, TestFolder};

/// Runs a command with nothing on its standard input.
fn run_in_a_script(folder: &TestFolder, arguments: &str) -> CommandOutput {
    TestFolder::spawn(folder.command(arguments).stdin(Stdio::null())).finish()
}

/// Runs a command in a terminal at which `typed` is typed. Returns whether it succeeded, and what
/// the terminal showed.
fn run_in_a_terminal(folder: &TestFolder, arguments: &str, typed: &str) -> (bool, String) {
    let pty = nix::pty::openpty(None, None).unwrap();
    let mut command = folder.command(arguments);
    command.stdin(pty.slave.try_clone().unwrap()).stderr(pty.slave).stdout(Stdio::null());
    let mut terminal = std::fs::File::from(pty.master);
    terminal.write_all(typed.as_bytes()).unwrap();
    let is_success = command.status().unwrap().success();
    // Other tests' processes may have inherited the terminal, so its end is not waited for.
    nix::fcntl::fcntl(&terminal, nix::fcntl::F_SETFL(nix::fcntl::OFlag::O_NONBLOCK)).unwrap();
    let mut shown = Vec::new();
    let _ = terminal.read_to_end(&mut shown);
    (is_success, String::from_utf8_lossy(&shown).into())
}

/// Joins a mock server that sends `response` as its rules. `path` replaces the variable PATH.
fn join_mock(
    folder: &TestFolder,
    flags: &str,
    path: Option<&str>,
    response: &Value,
) -> CommandOutput {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command =
        folder.command(&format!("contest join {}{flags}", listener.local_addr().unwrap()));
    let joining =
        TestFolder::spawn(command.envs(path.map(|path| ("PATH", path))).stdin(Stdio::null()));
    let mut client = listener.accept().unwrap().0;
    assert!(client.read(&mut [0; 4096]).unwrap() > 0);
    let body = response.to_string();
    write!(client, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    joining.finish()
}

fn rules_of(game: &str, referee: Option<&str>) -> Value {
    let rules = json!({ "game": game, "config": "", "profile": "", "referee": referee });
    json!({ "name": "cup", "version": env!("CARGO_PKG_VERSION"), "rules": rules })
}

#[test]
fn a_referee_runs_only_once_it_is_accepted_and_then_confined() {
    let home = TestFolder::new();
    // This referee leaves a file wherever it runs unconfined.
    let marker = home.path("ran");
    let source = format!("{BEACON}\ntry:\n    open({marker:?}, 'w')\nexcept OSError:\n    pass\n");
    let contest = TestContest::of_referee("a,b", &source);
    std::fs::remove_file(&marker).unwrap();
    let join = format!("contest join {}", contest.access_flags(0));
    let refusal = run_in_a_script(&home, &join).assert_exit_code(2);
    for words in ["run it on this computer", "will be confined", "--accept-referee"] {
        refusal.assert_stderr_has(words);
    }
    assert_eq!(home.read("cache/contest-referee.py"), source.as_bytes());
    assert!(!run_in_a_terminal(&home, &join, "\n").0);
    assert!(!home.path("cache/contest.json").exists());
    let (has_joined, shown) = run_in_a_terminal(&home, &join, "read\nyes\n");
    assert!(has_joined && shown.contains("class Beacon(Referee):"), "{shown}");
    run_in_a_script(&home, "contest join").assert_exit_code(0);

    home.run_json("new python");
    assert_eq!(home.run_json("league random idle --matches 2")["ticks"], 100);
    home.run_json("contest submit mine.py");
    let local = home.run_json("sim mine.py random --seed 7");
    assert_eq!(local["digest"], contest.challenge(0, "random")["report"]["digest"]);

    let mut rules = contest.get(0, "rules")["rules"].take();
    rules["referee"] = source.replace("\"duration\": 1", "\"duration\": 2").into();
    contest.post(0, "organiser/settings", json!({ "rules": rules }));
    home.run("contest submissions").assert_exit_code(0).assert_stderr_has("has a new referee");
    for command in ["sim mine.py idle", "check mine.py", "new cpp"] {
        home.assert_refuses(command, &["run `botfield contest join` again"]);
    }
    run_in_a_script(&home, "contest join").assert_exit_code(2);
    run_in_a_script(&home, "contest join --accept-referee").assert_exit_code(0);
    assert_eq!(home.run_json("sim idle idle")["ticks"], 100);
    assert!(!marker.exists());
}

#[test]
fn only_an_unchanged_stock_game_needs_no_question() {
    let home = TestFolder::new();
    let sumo = include_str!("../../../resources/games/sumo.py");
    join_mock(&home, "", None, &rules_of("sumo", Some(sumo))).assert_exit_code(0);
    assert_eq!(home.run_json("sim idle scripted --duration 1")["ticks"], 50);
    // The server's word that the student has accepted counts for nothing.
    let changed = format!("{sumo}\n");
    let mut response = rules_of("sumo", Some(&changed));
    response["accepted"] = json!({ "source": changed, "is_confined": true });
    join_mock(&home, "", None, &response).assert_exit_code(2);
    // With no programs on the path there is no sandbox.
    join_mock(&home, "", Some(""), &response)
        .assert_exit_code(2)
        .assert_stderr_has("CAN'T be confined");
}

#[test]
fn a_path_from_a_server_is_never_taken_for_a_game() {
    let home = TestFolder::new();
    for (game, referee) in [("game.py", None), ("../../game", Some(BEACON))] {
        let output = join_mock(&home, " --accept-referee", None, &rules_of(game, referee));
        output.assert_exit_code(1).assert_stderr_has("is not a game's name");
    }
    assert!(!home.path("cache/contest.json").exists());
}
