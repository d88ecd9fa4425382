//! The matches that the organiser calls.

use super::*;

#[test]
fn with_no_profile_given_the_ladder_and_a_called_final_play_the_games_own() {
    let cup = Cup::new("--teams a,b");
    let rules = json!({ "game": "RoboMaster", "config": "time: 1", "profile": " " });
    let stored = cup.post(0, "organiser/settings", json!({ "rules": rules }))["rules"].take();
    assert_eq!(stored, json!({ "game": "robomaster", "config": "time: 1", "profile": "ideal" }));
    (0..2).for_each(|team| {
        _ = cup.submit(team, "a.py", "def move(world):\n    world.me.drive(1, 0.3)\n")
    });
    cup.settled();
    cup.post(0, "organiser/finals", json!({ "venue": "show" }));
    cup.post(0, "organiser/finals/call", json!({}));
    let called =
        cup.until(0, "organiser", |all| all["finals_matches"][0].is_object())["finals_matches"][0]
            .take();
    let again = &cup.post(0, &format!("team/matches/{}/again", called["id"]), json!({}))["id"];
    let again =
        cup.until(0, &format!("team/matches/{again}"), |played| played["state"] == "played");
    assert_eq!(again["report"]["digest"], called["report"]["digest"]);
}

#[cfg(feature = "vision")]
#[test]
fn enter_in_the_servers_terminal_stops_a_final_on_the_arena() {
    use std::io::Write;
    let pty = nix::pty::openpty(None, None).unwrap();
    let mut cup = Cup::with("--teams a,b", |folder, arguments| {
        let mut command = folder.command(&arguments.replace(SERVE, &format!("{SERVE} --virtual")));
        command.stdin(pty.slave.try_clone().unwrap());
        command
    });
    let mut keys = std::fs::File::from(pty.master);
    keys.write_all(b"\n").unwrap();
    cup.server.until("No match is on the arena");
    (0..2).for_each(|team| _ = cup.submit(team, "a.py", IDLE));
    let (rules, finals) =
        (cup.get(0, "rules")["rules"].take(), json!({ "venue": "arena", "unfinished": true }));
    cup.post(
        0,
        "organiser/settings",
        json!({ "rules": { "game": "robomaster", "config": "", "profile": "" } }),
    );
    cup.refuses(0, "organiser/finals", Some(finals.clone()), "an arena plays `robomaster-table`");
    cup.post(0, "organiser/settings", json!({ "rules": rules }));

    cup.post(0, "organiser/finals", finals);
    cup.post(0, "organiser/finals/call", json!({}));
    cup.until(0, "organiser", |all| all["operators_token"].is_string());
    keys.write_all(b"\n").unwrap();
    cup.server.until("emergency stop");
    keys.write_all(b"stop\n").unwrap();
    cup.server.until("until you type `go`");
    keys.write_all(b"go\n").unwrap();
    cup.server.until("Playing.");

    // An attempt that is restarted is kept, and counts for nothing. Play is under way once it can pause.
    keys.write_all(b"\n").unwrap();
    cup.server.until("Paused:");
    let (port, token) = (
        cup.get(0, "contest")["called"]["port"].take(),
        cup.get(0, "organiser")["operators_token"].take(),
    );
    let address = format!("http://127.0.0.1:{port}/operator/{}/restart?", token.as_str().unwrap());
    request(&address, "", "", Some(b"")).unwrap();
    cup.server.until("The match is restarted");
    keys.write_all(b"go\n").unwrap();
    let finals =
        cup.until(0, "organiser", |all| all["outcome"].is_string())["finals_matches"].take();
    assert_eq!(
        [column(&finals, "state"), column(&finals, "has_replay")],
        [json!(["spoiled", "played"]), json!([true, true])]
    );
}
