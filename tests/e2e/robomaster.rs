//! RoboMaster through the command: strategies in each language, maps, the protocol's pictures, and the arena.

use std::io::{BufRead, BufReader, Read, Write};

use serde_json::json;

use crate::support::Folder;

const GAME: &str = "--game robomaster";

#[cfg(feature = "vision")]
fn steps(replay: &[u8]) -> impl Iterator<Item = serde_json::Value> {
    let messages = mcap::MessageStream::new(replay).unwrap().map(Result::unwrap);
    messages
        .filter(|message| message.channel.topic == "/step")
        .map(|message| serde_json::from_slice(&message.data).unwrap())
}

#[test]
fn one_seed_gives_one_match_which_its_replay_repeats_without_the_maps_file() {
    let folder = Folder::new();
    let stock = folder.json(&format!("sim scripted random {GAME} --seed 3"));
    assert_eq!(
        (&stock["winner"], &stock["reason"], &stock["digest"]),
        (&json!(0), &json!("score"), &json!("6dcb8e4a4b314c1f"))
    );
    folder.write("field.png", include_bytes!("../../resources/maps/stock.png"));
    assert_eq!(
        folder
            .json(&format!("sim scripted random {GAME} --seed 3 --map field.png --replay m.mcap")),
        stock
    );
    std::fs::remove_file(folder.path("field.png")).unwrap();
    assert_eq!(folder.json("replay m.mcap --verify"), stock);
    let late = folder.json(&format!("sim scripted random {GAME} --seed 3 --profile typical"));
    assert!(late["winner"] == 0 && late["digest"] != stock["digest"]);
    folder
        .refuses(&format!("sim idle idle {GAME} --map field.png"), &["field.png", "no such file"]);
    folder
        .write("field.png", "text")
        .refuses(&format!("sim idle idle {GAME} --map field.png"), &["save it as PNG"]);
    folder.refuses("sim idle idle --map field.png", &["`duel` has no map"]);
}

#[test]
fn the_three_starters_play_alike_as_a_team_or_as_one_robot_and_only_their_own_game() {
    let folder = Folder::new();
    let results = [("python", "py"), ("cpp", "cpp"), ("rust", "rs")].map(|(language, ending)| {
        folder.json(&format!("new {language} {GAME}"));
        let alone = folder.json(&format!("sim idle mine.{ending} idle idle {GAME} --duration 1"));
        let team = folder.json(&format!("sim idle mine.{ending} {GAME} --duration 12"));
        assert!(team["teams"][1]["score"].as_i64() > Some(3), "{language}: {team}");
        let lost = folder.json(&format!("sim mine.{ending} idle"));
        assert!(
            lost["teams"][0]["verdict"] == "no-start"
                && lost["teams"][0].to_string().contains("written for `robomaster`"),
            "{lost}"
        );
        (alone, team)
    });
    assert!(results[0] == results[1] && results[1] == results[2], "{results:#?}");
    let checked = folder.json(&format!("check mine.cpp {GAME}"));
    assert!(
        checked["findings"].as_array().unwrap().iter().all(|finding| finding["grade"] == "ok"),
        "{checked}"
    );
}

#[test]
fn a_python_strategy_gets_full_size_pictures_only_if_it_asks() {
    let folder = Folder::new();
    let looks = "def move(world):\n    print([(id, len(seen.numbers), seen.picture.shape, seen.picture[300, 322, 0]) for id, seen in world.observations.items()])\n";
    let printed = |wish: &str| {
        folder
            .write("a.py", format!("{wish}\n{looks}"))
            .run(&format!("sim a.py idle {GAME} --duration 1"))
            .ends_with(0)
    };
    printed("").says("[]");
    printed("OBSERVE = 'picture'").says("[(0, 14, (600, 600, 3), ");
    assert!(printed("OBSERVE = 3").stdout.contains("a picture's side from 8 to 1024"));
}

#[test]
fn a_network_client_is_told_its_team_and_class_and_gets_its_picture_in_binary() {
    let folder = Folder::new();
    let mut running = folder
        .start(&format!("sim random random random idle remote idle {GAME} --duration 0.1 --json"));
    let line = running.until("Seat 4 waits for");
    let words: Vec<&str> = line.split(' ').rev().collect();
    let mut socket = std::net::TcpStream::connect(words[2]).unwrap();
    let mut frames = BufReader::new(socket.try_clone().unwrap());
    writeln!(socket, "{}", json!({ "token": words[0].trim(), "encoding": "binary" })).unwrap();
    let mut next = || {
        let mut header = [0; 8];
        frames.read_exact(&mut header).unwrap();
        let mut payload = vec![0; u32::from_le_bytes(header[..4].try_into().unwrap()) as usize];
        frames.read_exact(&mut payload).unwrap();
        (header[4], payload)
    };
    let integer =
        |bytes: &[u8], at: usize| i32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    let (kind, start) = next();
    assert_eq!((kind, integer(&start, 4), integer(&start, 8)), (1, 4, 1));
    socket.write_all([4, 2, -1].map(i32::to_le_bytes).as_flattened()).unwrap();
    let ((kind, observations), (_, state)) = (next(), next());
    assert_eq!((kind, [0, 4, 8].map(|at| integer(&observations, at))), (5, [1, 14, 600]));
    assert_eq!(
        observations[16 + 4 * 14 + 3 * (300 * 600 + 300)..][..3],
        [0, 255, 0],
        "a hero's mark"
    );
    let own = state[40..].chunks_exact(72).find(|unit| unit[68] == 1).unwrap();
    assert_eq!([40, 44, 48, 52].map(|at| integer(own, at)), [4, 1, 1, 300]);
    drop((socket, frames.lines()));
    assert_eq!(running.finish().ends_with(0).json()["teams"][1]["verdict"], "crashed");
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn real_ros_maps_load_and_scripted_wins_on_them_from_either_side() {
    let (folder, shared) = (Folder::new(), std::env::var("BOTFIELD_REFERENCE").unwrap());
    for map in ["map", "rmul_2024", "rmul_2025"] {
        let league = folder.json(&format!("league scripted idle --matches 2 {GAME} --duration 40 --map {shared}/data/maps/{map}.yaml --list"));
        assert_eq!(
            (&league["standings"][0]["name"], &league["standings"][0]["wins"]),
            (&json!("scripted"), &json!(2)),
            "{map}"
        );
    }
}

#[cfg(feature = "vision")]
#[test]
fn six_robots_play_on_the_rig_keep_out_of_projected_walls_and_drive_home_when_killed() {
    let folder = Folder::new();
    folder.write(
        "rules.yaml",
        "time: 16\ninfantry_hp: 20\nhero_hp: 20\ninfantry_reborn_time: 2\nhero_reborn_time: 2",
    );
    let ran = folder.run(&format!("arena scripted scripted {GAME} --virtual --unpaced --config rules.yaml --replay m.mcap --json"));
    let result = ran.ends_with(0).json();
    assert!(
        result["rig"]["tracking_rms_mm"].as_f64() < Some(2.0) && result["rig"]["lost_ticks"] == 0,
        "{result}"
    );
    assert_eq!(folder.json("replay m.mcap --verify")["digest"], result["digest"]);
    // The two long walls of the table's map, and the spawns of its infantry and heroes.
    let clearance = |x: f64, y: f64| {
        (((x - 1.0).abs() - 0.46).abs() - 0.02).max(0.0).hypot(((y - 0.5).abs() - 0.16).max(0.0))
    };
    let spawns = [(0, 0.165, 0.785), (1, 0.165, 0.225), (3, 1.835, 0.215), (4, 1.835, 0.775)];
    let (mut died_away, mut homecomings, mut nearest) = ([false; 6], 0, 1.0_f64);
    for step in steps(&folder.read("m.mcap")).filter(|step| !step["actions"].is_null()) {
        let place = |id: usize| {
            ["x", "y"].map(|axis| step["sensed"]["bodies"][id]["raw"][axis].as_f64().unwrap())
        };
        nearest = (0..6).map(place).map(|[x, y]| clearance(x, y)).fold(nearest, f64::min);
        for (id, x, y) in spawns {
            let (is_dead, from_home) = (
                step["commands"][id]["leds"].as_u64().unwrap() & 16 > 0,
                (place(id)[0] - x).hypot(place(id)[1] - y),
            );
            died_away[id] |= is_dead && from_home > 0.3;
            if !is_dead && std::mem::take(&mut died_away[id]) {
                assert!(from_home < 0.1, "robot {id} is reborn {from_home} m from home");
                homecomings += 1;
            }
        }
    }
    assert!(
        homecomings > 0 && (0.08..0.15).contains(&nearest),
        "{homecomings} came home, and one came within {nearest} m"
    );

    folder.write("rules.yaml", "time: 1\nmap: { path: stock, real_width: 2.4 }\nzones: { centre: { x: 0.1, y: 0.56, width: 0.1, height: 0.1 } }");
    folder.refuses(
        &format!("arena idle idle {GAME} --virtual --config rules.yaml"),
        &["too narrow for these robots"],
    );
}
