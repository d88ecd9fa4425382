//! Tests `replay --export`, and that other programs can read replays. The tests that need such a
//! program are ignored by default, and `./dev test` runs them.

use std::process::Command;

use crate::support::TestFolder;

const SIM: &str = "sim scavenger hunter --game duel-projected --duration 2 --replay m.mcap";
#[cfg(feature = "vision")]
const ARENA: &str =
    "arena scavenger hunter --virtual --unpaced --duration 2 --replay m.mcap --video";

/// Runs another program in the folder, and returns its standard output.
fn run_tool(folder: &TestFolder, program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    // Rerun keeps its settings in `XDG_CONFIG_HOME`, so a test's changes stay in its own folder.
    let output = command
        .args(arguments)
        .current_dir(folder.path("."))
        .env("XDG_CONFIG_HOME", folder.path("."))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Decodes a whole video with `ffprobe`, and returns its codec, width, height and frame count.
fn video_summary(folder: &TestFolder, file: &str) -> String {
    let arguments = "-v error -count_frames -show_entries stream=codec_name,width,height,nb_read_frames -of csv=p=0";
    run_tool(folder, "ffprobe", &arguments.split(' ').chain([file]).collect::<Vec<_>>())
        .trim()
        .into()
}

#[test]
fn the_table_has_each_body_at_each_tick_and_a_name_is_no_formula() {
    let folder = TestFolder::new();
    folder.write("=1+1,x.py", "def move(world):\n    world.me.drive(0.1, 0.2)\n");
    folder.write(
        "rules.yaml",
        "obstacles: { count: 1 }\nstarts: { units: [{ x: 0.25, y: 0.5 }, { x: 1.5, y: 0.5 }] }",
    );
    folder.run_json(
        "sim =1+1,x.py idle --config rules.yaml --duration 1 --profile ideal --replay m.mcap",
    );
    folder.run_json("replay m.mcap --export m.csv");
    let table = String::from_utf8(folder.read("m.csv")).unwrap();
    let rows: Vec<&str> = table.lines().collect();
    assert_eq!(rows.len(), 1 + 51 * 3);
    assert_eq!(rows[1], "0,0,0,0,\"'=1+1,x\",100,0.25,0.5,0,0,0,0,0.25,0.5,0,0,0,0,0");
    assert!(rows[151].starts_with("50,1,0,0,") && rows[151].contains(",0.1,0.2,"), "{}", rows[151]);
    assert_eq!(rows[153], "50,1,2,,,,1,0.5,0,0,0,0,1,0.5,0,0,,,0");
}

#[test]
fn an_export_that_fails_leaves_the_older_file() {
    let folder = TestFolder::new();
    folder.run_json(SIM);
    folder.write("m.mp4", "older");
    let output = TestFolder::spawn(folder.command("replay m.mcap --export m.mp4").env("PATH", ""))
        .finish()
        .assert_exit_code(1);
    output.assert_stderr_has("install `ffmpeg`, or export a .gif");
    assert_eq!(folder.read("m.mp4"), b"older");
    folder.assert_refuses("replay m.mcap --export m.gif --at 1", &["export a .png"]);
}

#[test]
fn no_export_replaces_a_replay() {
    let folder = TestFolder::new();
    folder.run_json("sim idle idle --duration 1 --replay m.rrd");
    folder.assert_refuses("replay m.rrd --export m.rrd", &["m.rrd is a replay"]);
    folder.assert_refuses("sim idle idle --rerun=m.rrd", &["m.rrd is a replay"]);
    folder.assert_refuses("sim idle idle --rerun m.rrd", &["write --rerun=m.rrd"]);
    folder.run_json("replay m.rrd --verify");
}

#[test]
#[ignore = "needs the tools of ./dev test"]
fn ffprobe_reads_the_films_and_python_the_replay() {
    let folder = TestFolder::new();
    folder.run_json(SIM);
    // Each video has two seconds of play and two of the result, at 25 frames a second.
    for (file, expected) in [("m.gif", "gif,720,418,101"), ("m.mp4", "h264,1280,744,101")] {
        folder.run_json(&format!("replay m.mcap --export {file}"));
        assert_eq!(video_summary(&folder, file), expected);
    }
    let script = "import json, mcap.reader\n\
        messages = mcap.reader.make_reader(open('m.mcap', 'rb'), validate_crcs=True).iter_messages(topics=['/step'])\n\
        print(max(json.loads(message.data)['tick'] for _, _, message in messages))";
    assert_eq!(run_tool(&folder, "python3", &["-c", script]).trim(), "100");
}

#[cfg(feature = "vision")]
#[test]
#[ignore = "needs the tools of ./dev test"]
fn an_arena_replay_keeps_the_video_and_is_filmed_over_it() {
    let folder = TestFolder::new();
    folder.run_json(ARENA);
    folder.run_json("replay m.mcap --verify --export m.mp4");
    assert_eq!(video_summary(&folder, "m.mp4"), "h264,1280,720,101");
    let script = "import base64, json, cv2, numpy, mcap.reader\n\
        messages = mcap.reader.make_reader(open('m.mcap', 'rb')).iter_messages(topics=['/camera'])\n\
        jpegs = [base64.b64decode(json.loads(message.data)['jpeg']) for _, _, message in messages]\n\
        print(len(jpegs) in (60, 61), cv2.imdecode(numpy.frombuffer(jpegs[-1], 'uint8'), 0).shape)";
    assert_eq!(run_tool(&folder, "python3", &["-c", script]).trim(), "True (720, 1280)");
}

#[cfg(all(feature = "vision", feature = "rerun"))]
#[test]
#[ignore = "needs the tools of ./dev test"]
fn rerun_shows_every_kind_of_entity_from_a_match_and_from_its_replay() {
    let folder = TestFolder::new();
    run_tool(&folder, "rerun", &["analytics", "disable"]);
    folder.run_json(&format!("{ARENA} --rerun=live.rrd"));
    folder.run_json("replay m.mcap --export replayed.rrd");
    for file in ["live.rrd", "replayed.rrd"] {
        let printed = run_tool(&folder, "rerun", &["rrd", "print", file]);
        let entities = "cameras/virtual/frame cameras/virtual/detections field/shapes poses/5/angle commands/1/left scores/0 \
            timings/tick timings/pose_age/0 timings/round_trip/robot-10 links/volts/robot-11 status";
        entities.split(' ').for_each(|entity| {
            assert!(printed.contains(&format!(" /{entity} ")), "{file} lacks {entity}")
        });
    }
}

#[cfg(feature = "rerun")]
#[test]
fn a_match_does_not_begin_without_its_rerun_viewer() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    TestFolder::new().assert_refuses(
        &format!("sim idle idle --rerun={closed}"),
        &["no Rerun viewer listens", "pip install rerun-sdk"],
    );
}

/// Checks a JSON schema against the rules of Foxglove and Lichtblick, which drop any topic that
/// breaks one.
#[track_caller]
fn assert_foxglove_accepts(schema: &serde_json::Value, path: &str) {
    for (name, field) in schema["properties"].as_object().unwrap() {
        let item = if field["type"] == "array" { &field["items"] } else { field };
        match item["type"].as_str() {
            Some("boolean" | "string" | "number" | "integer") => {}
            Some("object") => assert_foxglove_accepts(item, &format!("{path}.{name}")),
            other => panic!("{path}.{name} has the type {other:?}"),
        }
    }
}

#[test]
fn foxglove_takes_the_schema_of_every_topic() {
    let folder = TestFolder::new();
    folder.write("mine.py", "def move(world):\n    world.draw_line((0, 0), (1, 1))\n    world.plot('a', 1 / (3 - world.tick))");
    let games = [
        "duel",
        "duel-projected",
        "robomaster",
        "robomaster-table",
        "fish-polo",
        "fish-grab",
        "fish-holes",
    ];
    let matches =
        games.map(|game| format!("sim mine.py idle --game {game} --duration 1 --replay m.mcap"));
    #[cfg(feature = "vision")]
    let matches = [&matches[..], &[ARENA.into()]].concat();
    let mut topics = std::collections::BTreeSet::new();
    for command in matches {
        folder.run_json(&command);
        for channel in
            mcap::Summary::read(&folder.read("m.mcap")).unwrap().unwrap().channels.values()
        {
            let schema: serde_json::Value =
                serde_json::from_slice(&channel.schema.as_ref().unwrap().data).unwrap();
            assert_foxglove_accepts(&schema, &channel.topic);
            let x_pointer =
                "/properties/sensed/properties/bodies/items/properties/pose/properties/x/type";
            assert!(channel.topic != "/step" || schema.pointer(x_pointer).is_some(), "{schema}");
            topics.insert(channel.topic.clone());
        }
    }
    assert!(
        ["/match", "/step", "/notes", "/forfeit", "/result"]
            .iter()
            .all(|topic| topics.contains(*topic))
    );
}
