use super::*;
use crate::support::STARTER;

#[test]
fn times_hold_and_can_be_changed_and_a_freeze_hides_later_submissions() {
    let mut cup = Cup::new("--teams a,b --opens +1h");
    let submit = |cup: &Cup, words| cup.refuses(0, "team/submit/a.py", Some(json!("")), words);
    submit(&cup, "hasn't opened yet");
    cup.post(0, "organiser/settings", json!({ "opens": null, "closes": 1 }));
    submit(&cup, "has closed");
    cup.post(0, "organiser/settings", json!({ "closes": 99_999_999_999_999_u64 }));
    for wrong in [
        json!({ "close": 1 }),
        json!({ "closes": "soon" }),
        json!({ "matches": 3 }),
        json!({ "closes": i64::MAX }),
    ] {
        cup.refuses(0, "organiser/settings", Some(wrong), "");
    }
    cup.submit(0, "a.py", IDLE);
    cup.submit(1, "b.py", STARTER);
    let before = cup.settled();
    assert_eq!(
        (column(&before, "name"), column(&before, "wins")),
        (json!(["b", "a"]), json!([2, 0]))
    );

    cup.post(0, "organiser/settings", json!({ "freezes": cup.get(0, "contest")["now"] }));
    cup.tokens.push(
        cup.post(0, "organiser/teams", json!({ "name": "late" }))["token"].as_str().unwrap().into(),
    );
    cup.refuses(0, "organiser/teams", Some(json!({ "name": " LATE" })), "two teams");
    cup.submit(2, "c.py", IDLE);
    cup.submit(1, "b.py", IDLE);
    cup.submit(0, "a.py", STARTER);
    let (live, frozen) = (cup.settled(), cup.get(0, "contest")["standings"].take());
    assert_eq!(
        (&frozen[0], &frozen[1], &frozen[2]["rank"]),
        (&before[0], &before[1], &Value::Null)
    );
    assert_eq!((&live[0]["name"], &live[0]["wins"]), (&json!("a"), &json!(4)));
    assert_eq!(cup.challenge(0, "b")["submissions"], json!([5, 2]));
    let hidden = &cup.get(0, "organiser/teams/1/ladder")["matches"][0]["id"];
    cup.refuses(0, &format!("team/matches/{hidden}"), None, "no such match");
    let shown = || ["is_frozen", "standings"].map(|key| cup.get(0, "contest")[key].take());
    cup.post(0, "organiser/finals", json!({ "venue": "show" }));
    assert_eq!(shown(), [json!(false), live.clone()]);
    cup.post(0, "organiser/finals/cancel", json!({}));
    assert_eq!(shown(), [json!(true), frozen]);
    cup.post(0, "organiser/settings", json!({ "freezes": null }));
    assert_eq!(cup.get(0, "contest")["standings"], live);

    let token = cup.post(0, "organiser/teams/1/token", json!({}))["token"].take();
    cup.refuses(0, "team", None, "not a team's token");
    cup.tokens[0] = token.as_str().unwrap().into();
    assert_eq!(cup.get(0, "team")["name"], "a");
    let token = cup.folder.json("contest token cup")["token"].take();
    cup.refuses(0, "organiser", None, "not the organiser's token");
    cup.organiser = token.as_str().unwrap().into();
    cup.post(
        0,
        "organiser/settings",
        json!({ "rules": { "game": "duel", "config": "duration: 0.1", "profile": "" } }),
    );
    assert_eq!(column(&cup.settled(), "draws"), json!([4, 4, 4]));
}

#[test]
fn finals_give_a_champion_who_can_be_overruled_and_the_exports_keep_names_as_text() {
    let cup = Cup::new("--teams =1+1,<b>,c,absent");
    cup.refuses(0, "organiser/finals", Some(json!({})), "need two teams");
    for (team, source) in [STARTER, IDLE, IDLE].into_iter().enumerate() {
        cup.submit(team, "a.py", source);
    }
    cup.settled();
    cup.refuses(0, "organiser/finals", Some(json!({ "venue": "arena" })), "has no arena");
    let preview = cup.post(
        0,
        "organiser/finals/preview",
        json!({ "format": "round-robin", "venue": "show" }),
    );
    assert_eq!((&preview["matches_left"], &preview["seconds_left"]), (&json!(6), &json!(120.0)));
    cup.post(0, "organiser/finals", json!({}));
    cup.refuses(0, "team/submit/a.py", Some(json!("")), "the finals have begun");
    let champion = |wanted: usize| {
        cup.until(0, "contest", |contest| contest["finals"]["champion"] == wanted)["finals"].take()
    };
    let finals = champion(0);
    assert_eq!(column(&finals["rounds"][0], "is_bye"), json!([true, false]));
    assert_eq!(finals["rounds"][0][1]["decided_by"], "ladder");

    let legs = column(&finals["rounds"][1][0]["legs"], "id");
    let [first, second] = [0, 1].map(|leg| cup.get(2, &format!("team/matches/{}", legs[leg])));
    assert_eq!(
        (&first["names"], &second["names"], &first["seed"]),
        (&json!(["=1+1", "<b>"]), &json!(["<b>", "=1+1"]), &second["seed"])
    );
    cup.refuses(
        0,
        &format!("organiser/matches/{}/overrule", legs[0]),
        Some(json!({ "reason": "x" })),
        "winner",
    );
    for leg in 0..2 {
        cup.post(
            0,
            &format!("organiser/matches/{}/overrule", legs[leg]),
            json!({ "winner": 1 - leg, "reason": "@copied" }),
        );
    }
    champion(1);
    cup.folder.json("contest export cup out");
    let [standings, matches] = ["standings", "matches"]
        .map(|name| String::from_utf8(cup.folder.read(&format!("out/{name}.csv"))).unwrap());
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
    assert_eq!(cup.get(0, "organiser/export/results.json")["champion"], "<b>");

    cup.folder.json("contest backup cup copy");
    cup.folder.refuses("contest backup cup copy", &["not an empty folder"]);
    cup.post(0, &format!("organiser/matches/{}/spoil", legs[0]), json!({}));
    champion(0);
    let (_server, url) = start(&mut cup.folder.command(&SERVE.replace("cup", "copy")));
    assert_eq!(
        request(&url, &cup.organiser, "organiser/export/results.json", None).unwrap().1,
        cup.folder.read("out/results.json")
    );
}

#[test]
fn finals_stop_the_ladder_and_a_called_match_can_be_stopped_and_ends_with_the_server() {
    let cup = Cup::new("--teams a,b");
    (0..2).for_each(|team| _ = cup.submit(team, "a.py", IDLE));
    let rules = json!({ "game": "duel", "config": "duration: 600", "profile": "ideal" });
    cup.post(0, "organiser/settings", json!({ "rules": rules, "matches": 200 }));
    cup.post(0, "organiser/finals", json!({ "venue": "show", "unfinished": true }));
    let call = || {
        cup.post(0, "organiser/finals/call", json!({}));
        cup.until(0, "contest", |contest| contest["called"]["port"].is_u64())["called"]["port"]
            .to_string()
    };
    call();
    cup.refuses(0, "organiser/finals/call", Some(json!({})), "under way");
    assert_eq!(cup.challenge(0, "hunter")["winner"], 1);
    cup.post(0, "organiser/stop", json!({}));
    assert_eq!(
        cup.until(0, "contest", |contest| contest["called"].is_null())["finals"]["matches_left"],
        2
    );
    assert!(cup.get(0, "organiser")["outcome"].as_str().unwrap().contains("doesn't count"));
    assert!(cup.get(0, "contest")["matches_left"].as_u64() >= Some(2));

    let address = format!("127.0.0.1:{}", call());
    assert!(std::net::TcpStream::connect(&address).is_ok());
    cup.server.signal(nix::sys::signal::Signal::SIGKILL);
    eventually("the match ends", || std::net::TcpStream::connect(&address).is_err());
}

#[test]
fn fewer_matches_for_each_pair_shorten_the_lists_as_they_do_the_standings() {
    let cup = Cup::new("--teams a,b");
    (0..2).for_each(|team| _ = cup.submit(team, "a.py", IDLE));
    for matches in [4, 2] {
        cup.post(0, "organiser/settings", json!({ "matches": matches }));
        assert_eq!(cup.settled()[0]["draws"], matches);
        assert_eq!(cup.get(0, "team/ladder")["matches"].as_array().unwrap().len(), matches);
    }
}

#[test]
fn served_at_a_new_address_it_shows_that_one() {
    let folder = Folder::new();
    folder.run("contest init cup --teams a,b").ends_with(0);
    // Another loopback address, so that no other test can take the port meanwhile.
    let free = std::net::TcpListener::bind("127.0.8.4:0").unwrap().local_addr().unwrap();
    let (_server, url) = start(&mut folder.command(&format!("contest serve cup --listen {free}")));
    let shown: Value =
        serde_json::from_slice(&request(&url, "", "contest", None).unwrap().1).unwrap();
    assert_eq!(shown["url"], format!("http://{free}/"));
}

#[test]
fn a_match_is_not_called_while_its_port_is_taken() {
    let other = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = format!("--match-port {}", other.local_addr().unwrap().port());
    let cup = Cup::with("--teams a,b", |folder, arguments| {
        folder.command(&arguments.replace("--match-port 0", &port))
    });
    (0..2).for_each(|team| _ = cup.submit(team, "a.py", IDLE));
    cup.post(0, "organiser/finals", json!({ "venue": "show", "unfinished": true }));
    cup.refuses(0, "organiser/finals/call", Some(json!({})), "another --match-port");
    assert!(cup.get(0, "contest")["called"].is_null());

    cup.folder.json("contest init second --teams a,b");
    cup.folder.refuses("contest serve second --listen 127.0.0.1:8390", &["for called matches"]);
}
