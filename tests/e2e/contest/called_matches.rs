//! Tests the matches that the organiser starts by hand ("calls"), such as finals before an
//! audience.

use serde_json::json;

use super::TestContest;

#[test]
fn with_no_profile_given_the_ladder_and_a_called_final_play_the_games_own() {
    let contest = TestContest::new("--teams a,b");
    let rules = json!({ "game": "RoboMaster", "config": "time: 1", "profile": " " });
    let stored = contest.post(0, "organiser/settings", json!({ "rules": rules }))["rules"].take();
    assert_eq!(
        ["game", "config", "profile"].map(|key| &stored[key]),
        ["robomaster", "time: 1", "ideal"]
    );
    (0..2).for_each(|team| {
        _ = contest.submit(team, "a.py", "def move(world):\n    world.me.drive(1, 0.3)\n")
    });
    contest.settled_standings();
    contest.post(0, "organiser/finals", json!({ "venue": "show" }));
    let called = contest.call_final();
    let rematch = contest.play_again(&called);
    assert_eq!(rematch["report"]["digest"], called["report"]["digest"]);
}

#[cfg(feature = "vision")]
#[test]
fn enter_in_the_servers_terminal_stops_a_final_on_the_arena() {
    use std::io::Write;

    use super::{IDLE, SERVE, column, request};
    let pty = nix::pty::openpty(None, None).unwrap();
    let mut contest = TestContest::with_command("--teams a,b", |folder, arguments| {
        let mut command = folder.command(&arguments.replace(SERVE, &format!("{SERVE} --virtual")));
        command.stdin(pty.slave.try_clone().unwrap());
        command
    });
    let mut terminal = std::fs::File::from(pty.master);
    terminal.write_all(b"\n").unwrap();
    contest.server.wait_for_stderr("No match is on the arena");
    (0..2).for_each(|team| _ = contest.submit(team, "a.py", IDLE));
    let rules = contest.get(0, "rules")["rules"].take();
    let finals = json!({ "venue": "arena", "unfinished": true });
    contest.post(
        0,
        "organiser/settings",
        json!({ "rules": { "game": "robomaster", "config": "", "profile": "" } }),
    );
    contest.assert_refuses(
        0,
        "organiser/finals",
        Some(finals.clone()),
        "an arena plays `robomaster-table`",
    );
    contest.post(0, "organiser/settings", json!({ "rules": rules }));

    contest.post(0, "organiser/finals", finals);
    contest.post(0, "organiser/finals/call", json!({}));
    contest.poll_until(0, "organiser", |overview| overview["operators_token"].is_string());
    terminal.write_all(b"\n").unwrap();
    contest.server.wait_for_stderr("emergency stop");
    terminal.write_all(b"stop\n").unwrap();
    contest.server.wait_for_stderr("until you type `go`");
    terminal.write_all(b"go\n").unwrap();
    contest.server.wait_for_stderr("Playing.");

    // A restarted attempt is kept, but doesn't count. Pausing first proves that play has begun.
    terminal.write_all(b"\n").unwrap();
    contest.server.wait_for_stderr("Paused:");
    let port = contest.get(0, "contest")["called"]["port"].take();
    let token = contest.get(0, "organiser")["operators_token"].take();
    let address = format!("http://127.0.0.1:{port}/operator/{}/restart?", token.as_str().unwrap());
    request(&address, "", "", Some(b"")).unwrap();
    contest.server.wait_for_stderr("The match is restarted");
    terminal.write_all(b"go\n").unwrap();
    let finals =
        contest.poll_until(0, "organiser", |overview| overview["outcome"].is_string())["finals_matches"].take();
    assert_eq!(
        [column(&finals, "state"), column(&finals, "has_replay")],
        [json!(["spoiled", "played"]), json!([true, true])]
    );
}
