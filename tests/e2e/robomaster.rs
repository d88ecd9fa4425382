//! Tests the RoboMaster game through the command: each language's SDK, maps, picture observations,
//! and play on the virtual rig.

use std::io::{BufRead, BufReader, Read, Write};

use serde_json::json;

use crate::support::TestFolder;

const GAME: &str = "--game robomaster";

/// Returns the messages of a replay's `/step` topic.
#[cfg(feature = "vision")]
fn steps(replay: &[u8]) -> impl Iterator<Item = serde_json::Value> {
    let messages = mcap::MessageStream::new(replay).unwrap().map(Result::unwrap);
    messages
        .filter(|message| message.channel.topic == "/step")
        .map(|message| serde_json::from_slice(&message.data).unwrap())
}

#[test]
fn one_seed_gives_one_match_which_its_replay_repeats_without_the_maps_file() {
    let folder = TestFolder::new();
    let stock = folder.run_json(&format!("sim scripted random {GAME} --seed 3"));
    assert_eq!(
        (&stock["winner"], &stock["reason"], &stock["digest"]),
        (&json!(0), &json!("score"), &json!("6dcb8e4a4b314c1f"))
    );
    folder.write("field.png", include_bytes!("../../resources/maps/stock.png"));
    assert_eq!(
        folder.run_json(&format!(
            "sim scripted random {GAME} --seed 3 --map field.png --replay m.mcap"
        )),
        stock
    );
    std::fs::remove_file(folder.path("field.png")).unwrap();
    assert_eq!(folder.run_json("replay m.mcap --verify"), stock);
    let delayed =
        folder.run_json(&format!("sim scripted random {GAME} --seed 3 --profile typical"));
    assert!(delayed["winner"] == 0 && delayed["digest"] != stock["digest"]);
    folder.assert_refuses(
        &format!("sim idle idle {GAME} --map field.png"),
        &["field.png", "no such file"],
    );
    folder
        .write("field.png", "text")
        .assert_refuses(&format!("sim idle idle {GAME} --map field.png"), &["save it as PNG"]);
    folder.assert_refuses("sim idle idle --map field.png", &["`duel` has no map"]);
}

#[test]
fn the_three_starters_play_alike_as_a_team_or_as_one_robot_and_only_their_own_game() {
    let folder = TestFolder::new();
    let results =
        [("python", "py"), ("cpp", "cpp"), ("rust", "rs")].map(|(language, extension)| {
            folder.run_json(&format!("new {language} {GAME}"));
            let alone = folder
                .run_json(&format!("sim idle mine.{extension} idle idle {GAME} --duration 1"));
            let team = folder.run_json(&format!("sim idle mine.{extension} --duration 12"));
            assert!(team["teams"][1]["score"].as_i64() > Some(3), "{language}: {team}");
            let wrong_game = folder.run_json(&format!("sim mine.{extension} idle --game duel"));
            assert!(
                wrong_game["teams"][0]["verdict"] == "no-start"
                    && wrong_game["teams"][0].to_string().contains("written for `robomaster`"),
                "{wrong_game}"
            );
            (alone, team)
        });
    assert!(results[0] == results[1] && results[1] == results[2], "{results:#?}");
    let checked = folder.run_json("check mine.cpp");
    assert!(
        checked["findings"].as_array().unwrap().iter().all(|finding| finding["grade"] == "ok"),
        "{checked}"
    );
}

#[test]
fn a_python_strategy_gets_full_size_pictures_only_if_it_asks() {
    let folder = TestFolder::new();
    let print_observations = "def move(world):\n    print([(id, len(seen.numbers), seen.picture.shape, seen.picture[300, 322, 0]) for id, seen in world.observations.items()])\n";
    let printed = |declaration: &str| {
        folder
            .write("a.py", format!("{declaration}\n{print_observations}"))
            .run(&format!("sim a.py idle {GAME} --duration 1"))
            .assert_exit_code(0)
    };
    printed("").assert_stderr_has("[]");
    printed("OBSERVE = 'picture'").assert_stderr_has("[(0, 14, (600, 600, 3), ");
    assert!(printed("OBSERVE = 3").stdout.contains("a picture's side from 8 to 1024"));
}

#[test]
fn a_network_client_is_told_its_team_and_class_and_gets_its_picture_in_binary() {
    let folder = TestFolder::new();
    let mut running = folder
        .start(&format!("sim random random random idle remote idle {GAME} --duration 0.1 --json"));
    let line = running.wait_for_stderr("Seat 4 waits for");
    // The line ends with `--address ADDRESS --token TOKEN`.
    let words: Vec<&str> = line.split(' ').rev().collect();
    let mut socket = std::net::TcpStream::connect(words[2]).unwrap();
    let mut frames = BufReader::new(socket.try_clone().unwrap());
    writeln!(socket, "{}", json!({ "token": words[0].trim(), "encoding": "binary" })).unwrap();
    // A frame's header holds the payload's length and the frame's type, as two 32-bit integers.
    let mut read_frame = || {
        let mut header = [0; 8];
        frames.read_exact(&mut header).unwrap();
        let mut payload = vec![0; u32::from_le_bytes(header[..4].try_into().unwrap()) as usize];
        frames.read_exact(&mut payload).unwrap();
        (header[4], payload)
    };
    let i32_at =
        |bytes: &[u8], at: usize| i32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    // The start frame (type 1) gives the seat and the team.
    let (kind, start) = read_frame();
    assert_eq!((kind, i32_at(&start, 4), i32_at(&start, 8)), (1, 4, 1));
    // This ready frame (type 2) has a 4-byte payload, in which -1 asks for full-size pictures.
    socket.write_all([4, 2, -1].map(i32::to_le_bytes).as_flattened()).unwrap();
    let (kind, observations) = read_frame();
    let (_, state) = read_frame();
    // The observations frame (type 5) holds one observation, with 14 numbers and a picture that is
    // 600 pixels wide. The picture's middle pixel shows the robot itself.
    assert_eq!((kind, [0, 4, 8].map(|at| i32_at(&observations, at))), (5, [1, 14, 600]));
    assert_eq!(
        observations[16 + 4 * 14 + 3 * (300 * 600 + 300)..][..3],
        [0, 255, 0],
        "a hero's mark"
    );
    // The state has a 40-byte header and 72 bytes per unit. A unit's byte 68 says if it is ours.
    let own = state[40..].chunks_exact(72).find(|unit| unit[68] == 1).unwrap();
    // These are the unit's id, team, class and health.
    assert_eq!([40, 44, 48, 52].map(|at| i32_at(own, at)), [4, 1, 1, 300]);
    drop((socket, frames.lines()));
    assert_eq!(running.finish().assert_exit_code(0).json()["teams"][1]["verdict"], "crashed");
}

#[test]
#[ignore = "needs BOTFIELD_REFERENCE"]
fn real_ros_maps_load_and_scripted_wins_on_them_from_either_side() {
    let folder = TestFolder::new();
    let reference = std::env::var("BOTFIELD_REFERENCE").unwrap();
    for map in ["map", "rmul_2024", "rmul_2025"] {
        let league = folder.run_json(&format!("league scripted idle --matches 2 {GAME} --duration 40 --map {reference}/data/maps/{map}.yaml --list"));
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
    let folder = TestFolder::new();
    folder.write(
        "rules.yaml",
        "time: 16\ninfantry_hp: 20\nhero_hp: 20\ninfantry_reborn_time: 2\nhero_reborn_time: 2",
    );
    let output = folder.run(&format!("arena scripted scripted {GAME} --virtual --unpaced --config rules.yaml --replay m.mcap --json"));
    let result = output.assert_exit_code(0).json();
    assert!(
        result["rig"]["tracking_rms_mm"].as_f64() < Some(2.0) && result["rig"]["lost_ticks"] == 0,
        "{result}"
    );
    assert_eq!(folder.run_json("replay m.mcap --verify")["digest"], result["digest"]);
    // This is the distance from a point to the nearer of the table map's two long walls, in metres.
    let clearance = |x: f64, y: f64| {
        (((x - 1.0).abs() - 0.46).abs() - 0.02).max(0.0).hypot(((y - 0.5).abs() - 0.16).max(0.0))
    };
    // Each entry gives the id of an infantry or hero robot, and the x and y of its spawn.
    let spawns = [(0, 0.165, 0.785), (1, 0.165, 0.225), (3, 1.835, 0.215), (4, 1.835, 0.775)];
    /// This LED is lit while a robot is dead.
    const DEAD_LED: u64 = 16;
    let mut died_away = [false; 6];
    let mut respawns = 0;
    let mut nearest = 1.0_f64;
    for step in steps(&folder.read("m.mcap")).filter(|step| !step["actions"].is_null()) {
        let position = |id: usize| {
            ["x", "y"].map(|axis| step["sensed"]["bodies"][id]["raw"][axis].as_f64().unwrap())
        };
        nearest = (0..6).map(position).map(|[x, y]| clearance(x, y)).fold(nearest, f64::min);
        for (id, x, y) in spawns {
            let is_dead = step["commands"][id]["leds"].as_u64().unwrap() & DEAD_LED > 0;
            let from_home = (position(id)[0] - x).hypot(position(id)[1] - y);
            died_away[id] |= is_dead && from_home > 0.3;
            if !is_dead && std::mem::take(&mut died_away[id]) {
                assert!(from_home < 0.1, "robot {id} is reborn {from_home} m from home");
                respawns += 1;
            }
        }
    }
    assert!(
        respawns > 0 && (0.08..0.15).contains(&nearest),
        "{respawns} came home, and one came within {nearest} m"
    );

    folder.write("rules.yaml", "time: 1\nmap: { path: stock, real_width: 2.4 }\nzones: { centre: { x: 0.1, y: 0.56, width: 0.1, height: 0.1 } }");
    folder.assert_refuses(
        &format!("arena idle idle {GAME} --virtual --config rules.yaml"),
        &["too narrow for these robots"],
    );
}
