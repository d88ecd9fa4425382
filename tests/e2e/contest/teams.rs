use super::*;
use crate::support::STARTER;

#[test]
fn each_language_plays_on_the_server_exactly_as_in_sim() {
    let cup = Cup::new("--teams a --profile ideal");
    let folder = &cup.folder;
    folder.json(&format!("contest join {}", cup.access(0)));
    for (file, source) in [("my bot.py", STARTER), ("a.cpp", CPP), ("-o.rs", RUST)] {
        folder.write(file, source);
        let judged = Folder::spawn(folder.command("contest submit --json --").arg(file))
            .finish()
            .ends_with(0)
            .json();
        assert_eq!((&judged["status"], &judged["log"]), (&json!("ok"), &json!("")));
        let there = folder.json("contest challenge Hunter --seed 5 --replay m.mcap");
        let here = Folder::spawn(folder.command("sim --seed 5 --json --").args([file, "hunter"]))
            .finish()
            .ends_with(0)
            .json();
        assert_eq!(there["report"]["digest"], here["digest"]);
        assert_eq!(folder.json("replay m.mcap --verify"), there["report"]);
    }
}

#[test]
fn the_last_that_passed_counts_unless_another_is_picked() {
    let cup = Cup::new("--teams a,b");
    let (folder, access) = (&cup.folder, cup.access(0));
    folder
        .write("broken.cpp", CPP.replace("world->Me();", "world->Me()"))
        .write("big.py", "#".repeat(300_000));
    cup.submit(0, "a.py", IDLE);
    cup.submit(0, "b.py", IDLE);
    let broken = folder.json(&format!("contest submit broken.cpp {access}"));
    assert!(broken["log"].as_str().unwrap().contains("broken.cpp:17:"), "{broken}");
    let crashed = cup.submit(0, "c.py", "def move(world):\n    1 / (99 - world.tick)\n");
    assert!(crashed["log"].as_str().unwrap().contains("File \"c.py\", line 2"), "{crashed}");
    cup.submit(0, "d.py", "def move(world)");
    let listed = folder.json(&format!("contest submissions {access}"));
    assert_eq!(
        column(&listed["submissions"], "status"),
        json!(["ok", "ok", "compile-error", "crashed", "compile-error"])
    );
    assert_eq!(listed["counts"], 2);

    folder.json(&format!("contest pick 1 {access}"));
    assert_eq!(cup.settled()[0]["submission"], 1);
    folder.refuses(&format!("contest pick 3 {access}"), &["has not passed"]);
    folder.refuses(&format!("contest pick 1 {}", cup.access(1)), &["no such submission"]);
    folder.refuses(&format!("contest submit big.py {access}"), &["256 KiB"]);
    folder.refuses(&format!("contest submit rules.yaml {access}"), &["one .py, .cpp or .rs"]);
    folder.refuses(
        &format!("contest submissions --server {} --token 1234", cup.url),
        &["not a team's token"],
    );
    assert_eq!(cup.bytes(0, "team/submit/a.py", Some(&[b'#'; 262_145])).0, 413);
    cup.submit(0, "e.py", "def move(world):\n    1 / (100 - world.tick)\n");
    assert_eq!(cup.get(0, "team")["counts"], 6);
}

#[test]
fn a_rival_sees_no_source_log_or_drawing_and_a_download_is_confined() {
    let cup = Cup::new("--teams a,b,c");
    let folder = &cup.folder;
    let telling = |word: &str| {
        format!(
            "def move(world):\n    print('{word}')\n    world.plot('{word}', 1)\n    assert world.tick < 150, '{word}'\n"
        )
    };
    cup.submit(0, "a.py", &telling("ours"));
    let theirs = cup.submit(1, "b.py", &telling("theirs"))["id"].take();
    let id = cup.challenge(0, "B")["id"].take();
    let ladder = (cup.settled(), cup.get(0, "team/ladder")).1;
    let again =
        cup.post(0, &format!("team/matches/{}/again", ladder["matches"][0]["id"]), json!({}))["id"]
            .take();
    let again =
        cup.until(0, &format!("team/matches/{again}"), |played| played["state"] == "played");
    assert_eq!(again["report"], ladder["matches"][0]["report"]);

    let replay = cup.bytes(0, &format!("team/matches/{id}/replay"), None).1;
    let messages: Vec<u8> = mcap::MessageStream::new(&replay)
        .unwrap()
        .flat_map(|message| message.unwrap().data.to_vec())
        .collect();
    let page = cup.post(0, &format!("team/matches/{id}/watch"), json!({}));
    let index = request(
        &format!("{}{}replay?", cup.url, &page["url"].as_str().unwrap()[1..]),
        "",
        "",
        None,
    )
    .unwrap()
    .1;
    for seen in [messages, index, ladder.to_string().into(), cup.get(0, "team").to_string().into()]
    {
        let seen = String::from_utf8_lossy(&seen);
        assert!(seen.contains("ours") && !seen.contains("theirs"), "{seen}");
    }
    folder.write("m.mcap", replay).json("replay m.mcap --verify");
    for path in [
        format!("team/submissions/{theirs}"),
        format!("team/submissions/{theirs}/program"),
        format!("team/matches/{id}/replay"),
    ] {
        cup.refuses(2, &path, None, "there is no such");
    }
    cup.refuses(1, &format!("team/matches/{id}"), None, "there is no such");

    // It drives only if it can't read a file of the student's.
    let probe = format!(
        "std::puts(\"theirs\"); if (std::fopen({:?}, \"r\")) return; const Unit& me",
        folder.path("rules.yaml")
    );
    cup.submit(
        2,
        "c.cpp",
        &format!("#include <cstdio>\n{}", CPP.replace("const Unit& me", &probe)),
    );
    let download = |team: &str| format!("contest download {team} {}", cup.access(0));
    folder.refuses(&download("c"), &["doesn't share"]);
    let offered = |team| (cup.settled(), cup.get(team, "team")["downloadable_teams"].take()).1;
    assert_eq!(offered(0), json!([]));
    cup.post(0, "organiser/settings", json!({ "share_rivals": true }));
    assert_eq!([offered(0), offered(2)], [json!([cup.get(2, "team")["id"]]), json!([])]);
    ["a", "b"]
        .iter()
        .for_each(|team| folder.refuses(&download(team), &["never leaves the server"]));
    assert_eq!(folder.json(&download("c"))["file"], "c.bot");
    assert_eq!(folder.json(&download("Ｃ"))["file"], "Ｃ.bot");
    let played = folder.run("sim c.bot idle --json").ends_with(0);
    assert_eq!(
        (&played.json()["winner"], &played.json()["teams"][0]["name"], played.stderr.as_str()),
        (&json!(0), &json!("c"), "")
    );
    let trusted = Folder::spawn(
        folder.command("sim c.bot idle --duration 9 --json").env("BOTFIELD_UNCONFINED", "1"),
    )
    .finish();
    assert_eq!(trusted.ends_with(0).json()["winner"], Value::Null);
    Folder::spawn(folder.command("sim c.bot idle").env("PATH", ""))
        .finish()
        .ends_with(1)
        .says("can't be confined");
}

#[test]
fn joining_sets_the_defaults_and_warns_when_they_differ() {
    let cup = Cup::new("--teams a --game duel-projected");
    let folder = &cup.folder;
    folder.refuses("contest submissions", &["no contest is named"]);
    assert_eq!(
        folder.json(&format!("contest join {}#{}", cup.url, cup.tokens[0].to_lowercase()))["team"],
        "a"
    );
    let played = folder.json("sim idle idle");
    assert_eq!((&played["ticks"], &played["teams"][0]["score"]), (&json!(250), &json!(150)));
    assert_eq!(folder.json("league idle idle --matches 2")["ticks"], 500);
    folder.run("sim idle idle --profile ideal").says("--profile differs from the contest's");
    folder.run("sim idle idle --game duel").says("so its rules aren't used here");
    assert!(!folder.run("sim idle idle --config rules.yaml").stderr.contains("warning"));

    cup.post(
        0,
        "organiser/settings",
        json!({ "rules": { "game": "duel", "config": "duration: 1", "profile": "ideal" } }),
    );
    folder.run("contest submissions").ends_with(0).says("are now this computer's defaults too");
    assert_eq!(folder.json("sim idle idle")["ticks"], 50);
    folder.json("contest leave");
    assert_eq!(folder.json("sim idle idle")["ticks"], 6000);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_submissions_of_a_released_contest_still_play() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("cup")).unwrap();
    folder.write("cup/contest.db", include_bytes!("../../formats/1/cup/contest.db"));
    // That release turned a source in another encoding into letters such as these.
    let garbled = format!("print('ºì¶Ó \u{fffd}')\n{IDLE}");
    let sql = "INSERT INTO submissions VALUES (3, 1, 1, 'a.py', 'waiting')";
    let store = rusqlite::Connection::open(folder.path("cup/contest.db")).unwrap();
    store.execute(sql, []).unwrap();
    store.execute("INSERT INTO contents (submission, source) VALUES (3, ?)", [garbled]).unwrap();
    drop(store);
    let token = |flags| {
        folder.json(&format!("contest token cup{flags}"))["token"].as_str().unwrap().to_owned()
    };
    let (organiser, tokens, (server, url)) =
        (token(""), vec![token(" --team red")], start(&mut folder.command(SERVE)));
    let cup = Cup { server, folder, url, organiser, tokens };
    assert_eq!(
        cup.until(0, "team/submissions/3", |judged| judged["status"] != "waiting")["status"],
        "ok"
    );
    assert_eq!(
        column(&cup.challenge(0, "blue")["report"]["teams"], "verdict"),
        json!(["ok", "ok"])
    );
}

#[test]
fn a_server_of_another_version_is_warned_of() {
    use std::io::{Read, Write};
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let folder = Folder::new();
    let joining = folder.start(&format!("contest join {}", listener.local_addr().unwrap()));
    let rules = json!({ "name": "cup", "version": "0.0.1", "rules": { "game": "duel", "config": "", "profile": "typical" } }).to_string();
    let mut caller = listener.accept().unwrap().0;
    assert!(caller.read(&mut [0; 4096]).unwrap() > 0);
    write!(caller, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{rules}", rules.len()).unwrap();
    joining.finish().ends_with(0).says("the server has botfield 0.0.1 and you have");
}

#[test]
fn a_robomaster_contest_carries_its_map_to_the_server_and_to_the_teams() {
    let with_a_map = |folder: &Folder, arguments: &str| {
        folder
            .write("rules.yaml", "time: 8")
            .write("small.png", include_bytes!("../../../resources/maps/table.png"));
        folder.command(arguments)
    };
    let cup = Cup::with("--teams a,b --game robomaster --map small.png", with_a_map);
    cup.submit(0, "a.cpp", include_str!("../../../resources/strategies/robomaster/starter.cpp"));
    assert!(cup.submit(1, "b.cpp", CPP)["log"].as_str().unwrap().contains("written for `duel`"));
    assert_eq!(cup.submit(1, "b.py", &format!("OBSERVE = 'picture'\n{IDLE}"))["status"], "ok");
    assert_eq!(column(&cup.settled(), "wins"), json!([2, 0]));

    let home = Folder::new();
    home.run(&format!("contest join {}", cup.access(0))).ends_with(0);
    home.json("new cpp a");
    assert_eq!(
        home.json("sim a.cpp scripted --seed 7")["digest"],
        cup.challenge(0, "scripted")["report"]["digest"]
    );
}

#[test]
fn in_a_contest_of_fish_holes_each_team_has_a_turn() {
    let with_rules = |folder: &Folder, arguments: &str| {
        folder.write("rules.yaml", "duration: 5").command(arguments)
    };
    let cup = Cup::with("--teams a,b --game fish-holes", with_rules);
    assert_eq!(
        cup.submit(0, "a.cpp", include_str!("../../../resources/strategies/fish/starter.cpp"))["status"],
        "ok"
    );
    assert_eq!(cup.submit(1, "b.py", IDLE)["status"], "ok");
    assert_eq!(column(&cup.settled(), "draws"), json!([2, 2]));
    assert_eq!(cup.challenge(0, "scripted")["report"]["ticks"], 100);
}
