//! Tests `botfield replay`: verifying, damaged files, and exported pictures.

use mcap::{MessageStream, Writer};
use serde_json::{Value, json};

use crate::support::{STARTER, TestFolder};

/// Records a match as `match.mcap`, and returns its folder and its result.
fn recorded() -> (TestFolder, Value) {
    let folder = TestFolder::new();
    let result = folder.run_json("sim hunter dodger --seed 4 --duration 8 --replay match.mcap");
    (folder, result)
}

/// Copies the replay to `changed.mcap`, with `change` applied to each message of `topic`.
fn rewrite(folder: &TestFolder, topic: &str, change: impl Fn(&mut Value)) {
    let bytes = folder.read("match.mcap");
    let mut writer =
        Writer::new(std::fs::File::create(folder.path("changed.mcap")).unwrap()).unwrap();
    for mut message in MessageStream::new(&bytes).unwrap().map(Result::unwrap) {
        if message.channel.topic == topic {
            let mut value = serde_json::from_slice(&message.data).unwrap();
            change(&mut value);
            message.data = serde_json::to_vec(&value).unwrap().into();
        }
        writer.write(&message).unwrap();
    }
    writer.finish().unwrap();
}

#[test]
fn a_replay_gives_the_matchs_result_and_verifies() {
    let (folder, result) = recorded();
    assert_eq!(folder.run_json("replay match.mcap"), result);
    assert_eq!(folder.run_json("replay match.mcap --verify"), result);
}

#[test]
fn a_replay_verifies_without_the_files_that_made_it_also_after_a_crash_of_a_strategy() {
    let folder = TestFolder::new();
    folder.write("mine.py", format!("{STARTER}    assert world.tick < 200\n"));
    folder
        .write("rules.yaml", "obstacles: { count: 7 }")
        .write("arena.yaml", "robot: { mass: 2 }\ncamera: { loss: 0.3 }");
    let result = folder.run_json(
        "sim mine.py random hunter --config rules.yaml --profile arena.yaml --duration 8 --replay match.mcap",
    );
    assert_eq!(result["teams"][0]["verdict"], "crashed");
    assert_eq!(
        TestFolder::new()
            .write("copy.mcap", folder.read("match.mcap"))
            .run_json("replay copy.mcap --verify"),
        result
    );
}

#[test]
fn a_changed_command_pose_or_result_fails_to_verify() {
    let (folder, _) = recorded();
    let verify = || folder.run("replay changed.mcap --verify").assert_exit_code(1);
    let at_tick_100 = |pointer: &'static str| {
        move |step: &mut Value| {
            if step["tick"] == 100 {
                *step.pointer_mut(pointer).unwrap() = json!(-0.77);
            }
        }
    };
    rewrite(&folder, "/step", at_tick_100("/actions/0/units/0/left"));
    verify().assert_stderr_has("another digest from tick 100 on");
    rewrite(&folder, "/step", at_tick_100("/sensed/bodies/1/pose/x"));
    verify().assert_stderr_has("another digest from tick 100 on");
    rewrite(&folder, "/result", |result| result["teams"][0]["score"] = json!(1000));
    verify().assert_stderr_has("gives another result");
}

#[test]
fn a_replay_that_was_cut_anywhere_is_read_as_far_as_it_goes() {
    let (folder, result) = recorded();
    let bytes = folder.read("match.mcap");
    let ticks = |percent: usize| {
        folder.write("cut.mcap", &bytes[..bytes.len() * percent / 100]);
        folder.run_json("replay cut.mcap --verify")["ticks"].as_u64().unwrap()
    };
    let whole = result["ticks"].as_u64().unwrap();
    for percent in [30, 55, 80] {
        assert!(ticks(percent).abs_diff(whole * percent as u64 / 100) < 70);
    }
}

#[test]
fn what_is_not_a_readable_replay_is_refused_by_name() {
    let (folder, _) = recorded();
    folder.write("empty.mcap", "").write("text.mcap", "this is not a replay at all");
    folder.assert_refuses("replay empty.mcap", &["not a botfield replay"]);
    folder.assert_refuses("replay text.mcap", &["not a botfield replay"]);
    rewrite(&folder, "/match", |header| header["version"] = json!(3));
    folder.assert_refuses("replay changed.mcap", &["format version 3", "install a newer botfield"]);
    rewrite(&folder, "/step", |step| step["sensed"]["bodies"] = json!([]));
    folder.assert_refuses("replay changed.mcap", &["damaged"]);
    let mut bytes = folder.read("match.mcap");
    bytes[50_000] ^= 0x10;
    folder.write("flipped.mcap", bytes).assert_refuses("replay flipped.mcap", &["damaged"]);
}

#[test]
fn recording_never_replaces_another_kind_of_file() {
    let folder = TestFolder::new();
    folder
        .write("mine.py", STARTER)
        .assert_refuses("sim hunter idle --replay mine.py", &["is not a replay"]);
    assert_eq!(folder.read("mine.py"), STARTER.as_bytes());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_costs_the_replay_but_not_the_result() {
    let output =
        TestFolder::new().run("sim hunter idle --replay /dev/full --json").assert_exit_code(1);
    output.assert_stderr_has("free some space");
    assert_eq!(output.json()["reason"], "kill");
}

#[test]
fn an_exported_picture_shows_the_robots_where_they_are() {
    let folder = TestFolder::new();
    folder.write("rules.yaml", "starts: { units: [{ x: 0.4, y: 0.2 }, { x: 1.6, y: 0.7 }] }");
    folder.run_json(
        "sim idle idle --config rules.yaml --profile ideal --duration 1 --replay match.mcap",
    );
    folder.run_json("replay match.mcap --export end.PNG --at 0.5");
    let picture = image::load_from_memory(&folder.read("end.PNG")).unwrap().to_rgb8();
    // The picture is 1600 pixels wide, and shows the 2 × 1 m field with a margin of 0.08 m.
    let colour_at = |x: f64, y: f64| {
        picture
            .get_pixel(((x + 0.08) / 2.16 * 1600.0) as u32, ((1.08 - y) / 2.16 * 1600.0) as u32)
            .0
    };
    assert_eq!(
        [colour_at(0.34, 0.2), colour_at(1.54, 0.7)],
        [[0xe6, 0x9f, 0x00], [0x56, 0xb4, 0xe9]]
    );
    folder.assert_refuses("replay match.mcap --export end.bmp", &["name a .png, .gif"]);
    folder
        .assert_refuses("replay match.mcap --export end.png --at 5", &["give --at a time up to 1"]);
}
