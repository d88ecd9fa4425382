//! Tests what a team does in a contest: joining, submitting, challenging and downloading rivals.

use serde_json::{Value, json};

use super::{CPP_STARTER, IDLE, RUST_STARTER, TestContest, column, request};
use crate::support::{STARTER, TestFolder, without_cpu_times};

#[test]
fn each_language_plays_on_the_server_exactly_as_in_sim() {
    let contest = TestContest::new("--teams a --profile ideal");
    let folder = &contest.folder;
    folder.run_json(&format!("contest join {}", contest.access_flags(0)));
    for (file, source) in [("my bot.py", STARTER), ("a.cpp", CPP_STARTER), ("-o.rs", RUST_STARTER)]
    {
        folder.write(file, source);
        let judged = TestFolder::spawn(folder.command("contest submit --json --").arg(file))
            .finish()
            .assert_exit_code(0)
            .json();
        assert_eq!((&judged["status"], &judged["log"]), (&json!("ok"), &json!("")));
        let on_server = folder.run_json("contest challenge Hunter --seed 5 --replay m.mcap");
        let local =
            TestFolder::spawn(folder.command("sim --seed 5 --json --").args([file, "hunter"]))
                .finish()
                .assert_exit_code(0)
                .json();
        assert_eq!(on_server["report"]["digest"], local["digest"]);
        assert_eq!(folder.run_json("replay m.mcap --verify"), on_server["report"]);
    }
    #[cfg(target_arch = "x86_64")]
    super::folders::assert_folders_are_judged(&contest);
}

#[test]
fn the_last_that_passed_counts_unless_another_is_picked() {
    let contest = TestContest::new("--teams a,b");
    let folder = &contest.folder;
    let access = contest.access_flags(0);
    folder
        .write("broken.cpp", CPP_STARTER.replace("world->Me();", "world->Me()"))
        .write("big.py", "#".repeat(300_000));
    contest.submit(0, "a.py", IDLE);
    contest.submit(0, "b.py", IDLE);
    let broken = folder.run_json(&format!("contest submit broken.cpp {access}"));
    assert!(broken["log"].as_str().unwrap().contains("broken.cpp:18:"), "{broken}");
    let crashed = contest.submit(0, "c.py", "def move(world):\n    1 / (99 - world.tick)\n");
    assert!(crashed["log"].as_str().unwrap().contains("File \"c.py\", line 2"), "{crashed}");
    contest.submit(0, "d.py", "def move(world)");
    let listed = folder.run_json(&format!("contest submissions {access}"));
    assert_eq!(
        column(&listed["submissions"], "status"),
        json!(["ok", "ok", "compile-error", "crashed", "compile-error"])
    );
    assert_eq!(listed["counts"], 2);

    folder.run_json(&format!("contest pick 1 {access}"));
    assert_eq!(contest.settled_standings()[0]["submission"], 1);
    folder.assert_refuses(&format!("contest pick 3 {access}"), &["has not passed"]);
    folder.assert_refuses(
        &format!("contest pick 1 {}", contest.access_flags(1)),
        &["no such submission"],
    );
    folder.assert_refuses(&format!("contest submit big.py {access}"), &["256 KiB"]);
    folder
        .assert_refuses(&format!("contest submit rules.yaml {access}"), &["one .py, .cpp or .rs"]);
    folder.assert_refuses(
        &format!("contest submissions --server {} --token 1234", contest.url),
        &["not a team's token"],
    );
    assert_eq!(contest.raw_request(0, "team/submit/a.py", Some(&[b'#'; 262_145])).0, 413);
    contest.submit(0, "e.py", "def move(world):\n    1 / (100 - world.tick)\n");
    assert_eq!(contest.get(0, "team")["counts"], 6);
}

#[test]
fn a_rival_sees_no_source_log_or_drawing_and_a_download_is_confined() {
    let contest = TestContest::new("--teams a,b,c");
    let folder = &contest.folder;
    let strategy_that_logs = |word: &str| {
        format!(
            "def move(world):\n    print('{word}')\n    world.plot('{word}', 1)\n    assert world.tick < 150, '{word}'\n"
        )
    };
    contest.submit(0, "a.py", &strategy_that_logs("ours"));
    let theirs = contest.submit(1, "b.py", &strategy_that_logs("theirs"))["id"].take();
    let id = contest.challenge(0, "B")["id"].take();
    contest.settled_standings();
    let ladder = contest.get(0, "team/ladder");
    let rematch = contest.post(
        0,
        &format!("team/matches/{}/again", ladder["matches"][0]["id"]),
        json!({}),
    )["id"]
        .take();
    let rematch = contest
        .poll_until(0, &format!("team/matches/{rematch}"), |played| played["state"] == "played");
    let [again, first] = [&rematch["report"], &ladder["matches"][0]["report"]];
    assert_eq!(without_cpu_times(again), without_cpu_times(first));

    let replay = contest.raw_request(0, &format!("team/matches/{id}/replay"), None).1;
    let messages: Vec<u8> = mcap::MessageStream::new(&replay)
        .unwrap()
        .flat_map(|message| message.unwrap().data.to_vec())
        .collect();
    let page = contest.post(0, &format!("team/matches/{id}/watch"), json!({}));
    let index = request(
        &format!("{}{}replay?", contest.url, &page["url"].as_str().unwrap()[1..]),
        "",
        "",
        None,
    )
    .unwrap()
    .1;
    for seen in
        [messages, index, ladder.to_string().into(), contest.get(0, "team").to_string().into()]
    {
        let seen = String::from_utf8_lossy(&seen);
        assert!(seen.contains("ours") && !seen.contains("theirs"), "{seen}");
    }
    let verified = folder.write("m.mcap", replay).run("replay m.mcap --verify --json");
    let played = contest.get(0, &format!("team/matches/{id}"));
    for report in [&verified.assert_exit_code(0).json_with_cpu(), &played["report"]] {
        for team in report["teams"].as_array().unwrap() {
            assert_eq!(team.get("cpu_ms").is_some(), team["name"] == "a", "{report}");
        }
    }
    for path in [
        format!("team/submissions/{theirs}"),
        format!("team/submissions/{theirs}/program"),
        format!("team/matches/{id}/replay"),
    ] {
        contest.assert_refuses(2, &path, None, "there is no such");
    }
    contest.assert_refuses(1, &format!("team/matches/{id}"), None, "there is no such");

    // This strategy drives only if it can't read a file in the student's folder.
    let file_check = format!(
        "std::puts(\"theirs\"); if (std::fopen({:?}, \"r\")) return; const Unit& me",
        folder.path("rules.yaml")
    );
    contest.submit(
        2,
        "c.cpp",
        &format!("#include <cstdio>\n{}", CPP_STARTER.replace("const Unit& me", &file_check)),
    );
    let download = |team: &str| format!("contest download {team} {}", contest.access_flags(0));
    folder.assert_refuses(&download("c"), &["doesn't share"]);
    let offered = |team| {
        contest.settled_standings();
        contest.get(team, "team")["downloadable_teams"].take()
    };
    assert_eq!(offered(0), json!([]));
    contest.post(0, "organiser/settings", json!({ "share_rivals": true }));
    assert_eq!([offered(0), offered(2)], [json!([contest.get(2, "team")["id"]]), json!([])]);
    ["a", "b"]
        .iter()
        .for_each(|team| folder.assert_refuses(&download(team), &["never leaves the server"]));
    assert_eq!(folder.run_json(&download("c"))["file"], "c.bot");
    assert_eq!(folder.run_json(&download("Ｃ"))["file"], "Ｃ.bot");
    let played = folder.run("sim c.bot idle --json").assert_exit_code(0);
    assert_eq!(
        (&played.json()["winner"], &played.json()["teams"][0]["name"], played.stderr.as_str()),
        (&json!(0), &json!("c"), "")
    );
    let trusted = TestFolder::spawn(
        folder.command("sim c.bot idle --config rules.yaml --json").env("BOTFIELD_UNCONFINED", "1"),
    )
    .finish();
    assert_eq!(trusted.assert_exit_code(0).json()["winner"], Value::Null);
    TestFolder::spawn(folder.command("sim c.bot idle").env("PATH", ""))
        .finish()
        .assert_exit_code(1)
        .assert_stderr_has("can't be confined");
}

#[test]
fn joining_sets_the_defaults_and_warns_when_they_differ() {
    let contest = TestContest::new("--teams a --game duel-projected");
    let folder = &contest.folder;
    folder.assert_refuses("contest submissions", &["no contest is named"]);
    assert_eq!(
        folder.run_json(&format!(
            "contest join {}#{}",
            contest.url,
            contest.team_tokens[0].to_lowercase()
        ))["team"],
        "a"
    );
    let played = folder.run_json("sim idle idle");
    assert_eq!((&played["ticks"], &played["teams"][0]["score"]), (&json!(250), &json!(150)));
    assert_eq!(folder.run_json("league idle idle --matches 2")["ticks"], 500);
    folder
        .run("sim idle idle --profile ideal")
        .assert_stderr_has("--profile differs from the contest's");
    folder.run("sim idle idle --game duel").assert_stderr_has("so its rules aren't used here");
    assert!(!folder.run("sim idle idle --config rules.yaml").stderr.contains("warning"));

    contest.post(
        0,
        "organiser/settings",
        json!({ "rules": { "game": "duel", "config": "duration: 1", "profile": "ideal" } }),
    );
    folder
        .run("contest submissions")
        .assert_exit_code(0)
        .assert_stderr_has("are now this computer's defaults too");
    assert_eq!(folder.run_json("sim idle idle")["ticks"], 50);
    folder.run_json("contest leave");
    assert_eq!(folder.run_json("sim idle idle")["ticks"], 6000);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_submissions_of_a_released_contest_still_play() {
    let folder = TestFolder::new();
    std::fs::create_dir(folder.path("cup")).unwrap();
    folder.write("cup/contest.db", include_bytes!("../../formats/1/cup/contest.db"));
    // That release garbled a source that wasn't UTF-8 into letters such as these.
    let garbled = format!("print('ºì¶Ó \u{fffd}')\n{IDLE}");
    let sql = "INSERT INTO submissions VALUES (3, 1, 1, 'a.py', 'waiting')";
    let database = rusqlite::Connection::open(folder.path("cup/contest.db")).unwrap();
    database.execute(sql, []).unwrap();
    database.execute("INSERT INTO contents (submission, source) VALUES (3, ?)", [garbled]).unwrap();
    drop(database);
    let contest = TestContest::reopen(folder, "red");
    assert_eq!(
        contest.poll_until(0, "team/submissions/3", |judged| judged["status"] != "waiting")["status"],
        "ok"
    );
    assert_eq!(
        column(&contest.challenge(0, "blue")["report"]["teams"], "verdict"),
        json!(["ok", "ok"])
    );
}

#[test]
fn a_server_of_another_version_is_warned_of() {
    use std::io::{Read, Write};
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let folder = TestFolder::new();
    let joining = folder.start(&format!("contest join {}", listener.local_addr().unwrap()));
    let rules = json!({ "name": "cup", "version": "0.0.1", "rules": { "game": "duel", "config": "", "profile": "typical" } }).to_string();
    let mut client = listener.accept().unwrap().0;
    assert!(client.read(&mut [0; 4096]).unwrap() > 0);
    write!(client, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{rules}", rules.len()).unwrap();
    joining
        .finish()
        .assert_exit_code(0)
        .assert_stderr_has("the server has botfield 0.0.1 and you have");
}

#[test]
fn a_robomaster_contest_carries_its_map_to_the_server_and_to_the_teams() {
    let with_a_map = |folder: &TestFolder, arguments: &str| {
        folder
            .write("rules.yaml", "time: 8")
            .write("small.png", include_bytes!("../../../resources/maps/table.png"));
        folder.command(arguments)
    };
    let contest =
        TestContest::with_command("--teams a,b --game robomaster --map small.png", with_a_map);
    contest.submit(
        0,
        "a.cpp",
        include_str!("../../../resources/strategies/robomaster/starter.cpp"),
    );
    assert!(
        contest.submit(1, "b.cpp", CPP_STARTER)["log"]
            .as_str()
            .unwrap()
            .contains("written for `duel`")
    );
    assert_eq!(contest.submit(1, "b.py", &format!("OBSERVE = 'picture'\n{IDLE}"))["status"], "ok");
    assert_eq!(column(&contest.settled_standings(), "wins"), json!([2, 0]));

    let home = TestFolder::new();
    home.run(&format!("contest join {}", contest.access_flags(0))).assert_exit_code(0);
    home.run_json("new cpp a");
    assert_eq!(
        home.run_json("sim a.cpp scripted --seed 7")["digest"],
        contest.challenge(0, "scripted")["report"]["digest"]
    );
}

#[test]
fn in_a_contest_of_fish_holes_each_team_has_a_turn() {
    let with_rules = |folder: &TestFolder, arguments: &str| {
        folder.write("rules.yaml", "duration: 5").command(arguments)
    };
    let contest = TestContest::with_command("--teams a,b --game fish-holes", with_rules);
    assert_eq!(
        contest.submit(0, "a.cpp", include_str!("../../../resources/strategies/fish/starter.cpp"))
            ["status"],
        "ok"
    );
    assert_eq!(contest.submit(1, "b.py", IDLE)["status"], "ok");
    assert_eq!(column(&contest.settled_standings(), "draws"), json!([2, 2]));
    assert_eq!(contest.challenge(0, "scripted")["report"]["ticks"], 100);
}
