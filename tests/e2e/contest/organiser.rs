//! Tests what an organiser does during a contest: deadlines, tokens, finals, rulings and exports.

use serde_json::{Value, json};

use super::{IDLE, SERVE, TestContest, column, request, start_server};
use crate::support::{STARTER, TestFolder, eventually};

#[test]
fn times_hold_and_can_be_changed_and_a_freeze_hides_later_submissions() {
    let mut contest = TestContest::new("--teams a,b --opens +1h");
    let submit = |contest: &TestContest, words| {
        contest.assert_refuses(0, "team/submit/a.py", Some(json!("")), words)
    };
    submit(&contest, "hasn't opened yet");
    contest.post(0, "organiser/settings", json!({ "opens": null, "closes": 1 }));
    submit(&contest, "has closed");
    contest.post(0, "organiser/settings", json!({ "closes": 99_999_999_999_999_u64 }));
    for wrong in [
        json!({ "close": 1 }),
        json!({ "closes": "soon" }),
        json!({ "matches": 3 }),
        json!({ "closes": i64::MAX }),
    ] {
        contest.assert_refuses(0, "organiser/settings", Some(wrong), "");
    }
    contest.submit(0, "a.py", IDLE);
    contest.submit(1, "b.py", STARTER);
    let before = contest.settled_standings();
    assert_eq!(
        (column(&before, "name"), column(&before, "wins")),
        (json!(["b", "a"]), json!([2, 0]))
    );

    contest.post(0, "organiser/settings", json!({ "freezes": contest.get(0, "contest")["now"] }));
    contest.team_tokens.push(
        contest.post(0, "organiser/teams", json!({ "name": "late" }))["token"]
            .as_str()
            .unwrap()
            .into(),
    );
    contest.assert_refuses(0, "organiser/teams", Some(json!({ "name": " LATE" })), "two teams");
    contest.submit(2, "c.py", IDLE);
    contest.submit(1, "b.py", IDLE);
    contest.submit(0, "a.py", STARTER);
    let live = contest.settled_standings();
    let frozen = contest.get(0, "contest")["standings"].take();
    assert_eq!(
        (&frozen[0], &frozen[1], &frozen[2]["rank"]),
        (&before[0], &before[1], &Value::Null)
    );
    assert_eq!((&live[0]["name"], &live[0]["wins"]), (&json!("a"), &json!(4)));
    assert_eq!(contest.challenge(0, "b")["submissions"], json!([5, 2]));
    let hidden = &contest.get(0, "organiser/teams/1/ladder")["matches"][0]["id"];
    contest.assert_refuses(0, &format!("team/matches/{hidden}"), None, "no such match");
    let shown = || ["is_frozen", "standings"].map(|key| contest.get(0, "contest")[key].take());
    contest.post(0, "organiser/finals", json!({ "venue": "show" }));
    assert_eq!(shown(), [json!(false), live.clone()]);
    contest.post(0, "organiser/finals/cancel", json!({}));
    assert_eq!(shown(), [json!(true), frozen]);
    contest.post(0, "organiser/settings", json!({ "freezes": null }));
    assert_eq!(contest.get(0, "contest")["standings"], live);

    let token = contest.post(0, "organiser/teams/1/token", json!({}))["token"].take();
    contest.assert_refuses(0, "team", None, "not a team's token");
    contest.team_tokens[0] = token.as_str().unwrap().into();
    assert_eq!(contest.get(0, "team")["name"], "a");
    let token = contest.folder.run_json("contest token cup")["token"].take();
    contest.assert_refuses(0, "organiser", None, "not the organiser's token");
    contest.organiser_token = token.as_str().unwrap().into();
    contest.post(
        0,
        "organiser/settings",
        json!({ "rules": { "game": "duel", "config": "duration: 0.1", "profile": "" } }),
    );
    assert_eq!(column(&contest.settled_standings(), "draws"), json!([4, 4, 4]));
}

#[test]
fn finals_give_a_champion_who_can_be_overruled_and_the_exports_keep_names_as_text() {
    let contest = TestContest::new("--teams =1+1,<b>,c,absent");
    contest.assert_refuses(0, "organiser/finals", Some(json!({})), "need two teams");
    for (team, source) in [STARTER, IDLE, IDLE].into_iter().enumerate() {
        contest.submit(team, "a.py", source);
    }
    contest.settled_standings();
    contest.assert_refuses(
        0,
        "organiser/finals",
        Some(json!({ "venue": "arena" })),
        "has no arena",
    );
    let preview = contest.post(
        0,
        "organiser/finals/preview",
        json!({ "format": "round-robin", "venue": "show" }),
    );
    assert_eq!((&preview["matches_left"], &preview["seconds_left"]), (&json!(6), &json!(210.0)));
    contest.post(0, "organiser/finals", json!({}));
    contest.assert_refuses(0, "team/submit/a.py", Some(json!("")), "the finals have begun");
    let champion = |wanted: usize| {
        contest.poll_until(0, "contest", |public| public["finals"]["champion"] == wanted)["finals"]
            .take()
    };
    let finals = champion(0);
    assert_eq!(column(&finals["rounds"][0], "is_bye"), json!([true, false]));
    assert_eq!(finals["rounds"][0][1]["decided_by"], "ladder");

    let legs = column(&finals["rounds"][1][0]["legs"], "id");
    let [first, second] = [0, 1].map(|leg| contest.get(2, &format!("team/matches/{}", legs[leg])));
    assert_eq!(
        (&first["names"], &second["names"], &first["seed"]),
        (&json!(["=1+1", "<b>"]), &json!(["<b>", "=1+1"]), &second["seed"])
    );
    contest.assert_refuses(
        0,
        &format!("organiser/matches/{}/overrule", legs[0]),
        Some(json!({ "reason": "x" })),
        "winner",
    );
    for leg in 0..2 {
        contest.post(
            0,
            &format!("organiser/matches/{}/overrule", legs[leg]),
            json!({ "winner": 1 - leg, "reason": "@copied" }),
        );
    }
    champion(1);
    contest.folder.run_json("contest export cup out");
    let [standings, matches] = ["standings", "matches"]
        .map(|name| String::from_utf8(contest.folder.read(&format!("out/{name}.csv"))).unwrap());
    let places: Vec<Vec<&str>> =
        standings.lines().skip(1).map(|line| line.split(',').take(3).collect()).collect();
    assert_eq!(
        places,
        [["1", "<b>", "2"], ["2", "'=1+1", "1"], ["3", "c", "3"], ["", "absent", ""]]
    );
    assert!(
        matches.lines().count() == 11
            && matches.ends_with(",'@copied\n")
            && !matches.contains(",=1+1"),
        "{matches}"
    );
    assert_eq!(contest.get(0, "organiser/export/results.json")["champion"], "<b>");

    contest.folder.run_json("contest backup cup copy");
    contest.folder.assert_refuses("contest backup cup copy", &["not an empty folder"]);
    contest.post(0, &format!("organiser/matches/{}/spoil", legs[0]), json!({}));
    champion(0);
    let (_server, url) = start_server(&mut contest.folder.command(&SERVE.replace("cup", "copy")));
    assert_eq!(
        request(&url, &contest.organiser_token, "organiser/export/results.json", None).unwrap().1,
        contest.folder.read("out/results.json")
    );
}

#[test]
fn finals_stop_the_ladder_and_a_called_match_can_be_stopped_and_ends_with_the_server() {
    let contest = TestContest::new("--teams a,b");
    (0..2).for_each(|team| _ = contest.submit(team, "a.py", IDLE));
    // Idle robots then play on, while `hunter` wins with its first hit.
    let config =
        "duration: 600\nzone: { period: 0 }\nobstacles: { count: 0 }\nrobot: { health: 1 }";
    let rules = json!({ "game": "duel", "config": config, "profile": "ideal" });
    contest.post(0, "organiser/settings", json!({ "rules": rules, "matches": 200 }));
    contest.post(0, "organiser/finals", json!({ "venue": "show", "unfinished": true }));
    let call = || {
        contest.post(0, "organiser/finals/call", json!({}));
        contest.poll_until(0, "contest", |public| public["called"]["port"].is_u64())["called"]["port"]
            .to_string()
    };
    call();
    contest.assert_refuses(0, "organiser/finals/call", Some(json!({})), "under way");
    assert_eq!(contest.challenge(0, "hunter")["winner"], 1);
    contest.post(0, "organiser/stop", json!({}));
    assert_eq!(
        contest.poll_until(0, "contest", |public| public["called"].is_null())["finals"]["matches_left"],
        2
    );
    assert!(contest.get(0, "organiser")["outcome"].as_str().unwrap().contains("doesn't count"));
    assert!(contest.get(0, "contest")["matches_left"].as_u64() >= Some(2));

    let address = format!("127.0.0.1:{}", call());
    assert!(std::net::TcpStream::connect(&address).is_ok());
    contest.server.signal(nix::sys::signal::Signal::SIGKILL);
    eventually("the match ends", || std::net::TcpStream::connect(&address).is_err());
}

#[test]
fn fewer_matches_for_each_pair_shorten_the_lists_as_they_do_the_standings() {
    let contest = TestContest::new("--teams a,b");
    (0..2).for_each(|team| _ = contest.submit(team, "a.py", IDLE));
    for matches in [4, 2] {
        contest.post(0, "organiser/settings", json!({ "matches": matches }));
        assert_eq!(contest.settled_standings()[0]["draws"], matches);
        assert_eq!(contest.get(0, "team/ladder")["matches"].as_array().unwrap().len(), matches);
    }
}

#[test]
fn served_at_a_new_address_it_shows_that_one() {
    let folder = TestFolder::new();
    folder.run("contest init cup --teams a,b").assert_exit_code(0);
    // This address is unique to this test, so no other test can take the port meanwhile.
    let free = std::net::TcpListener::bind("127.0.8.4:0").unwrap().local_addr().unwrap();
    let (_server, url) =
        start_server(&mut folder.command(&format!("contest serve cup --listen {free}")));
    let shown: Value =
        serde_json::from_slice(&request(&url, "", "contest", None).unwrap().1).unwrap();
    assert_eq!(shown["url"], format!("http://{free}/"));
}

#[test]
fn a_match_is_not_called_while_its_port_is_taken() {
    let other = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = format!("--match-port {}", other.local_addr().unwrap().port());
    let contest = TestContest::with_command("--teams a,b", |folder, arguments| {
        folder.command(&arguments.replace("--match-port 0", &port))
    });
    (0..2).for_each(|team| _ = contest.submit(team, "a.py", IDLE));
    contest.post(0, "organiser/finals", json!({ "venue": "show", "unfinished": true }));
    contest.assert_refuses(0, "organiser/finals/call", Some(json!({})), "another --match-port");
    assert!(contest.get(0, "contest")["called"].is_null());

    contest.folder.run_json("contest init second --teams a,b");
    contest
        .folder
        .assert_refuses("contest serve second --listen 127.0.0.1:8390", &["for called matches"]);
}
