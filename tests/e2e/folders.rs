//! Tests strategies that are folders of several files.

use crate::mistakes::assert_message;
use crate::support::TestFolder;

/// For each language, the files of a strategy that drives, and whose last file fails on its second
/// line at tick 5.
pub const FOLDERS: [&[(&str, &str)]; 3] = [
    &[
        (
            "mine.py",
            "from parts.speed import speed\ndef move(world):\n    world.me.drive(speed(world.tick), 1)\n",
        ),
        ("botfield/duel.pyi", "not source"),
        ("parts/speed.py", "def speed(tick):\n    return 5 // (5 - tick) / 5\n"),
    ],
    &[
        (
            "Player.h",
            "#pragma once\n#include \"Common/IWorld.h\"\n#include \"speed.h\"\nnamespace Client::Strategy { struct Player {\n\
             void Move(GameWorld::Strategy::IWorld* world) { world->Drive(world->Me(), Speed(world->Tick()), 1); } }; }",
        ),
        ("try.cpp", "int main() {}"),
        ("parts/speed.h", "double Speed(int tick);"),
        (
            "parts/speed.cpp",
            "#include \"speed.h\"\ndouble Speed(int tick) { return 5 / (5 - tick) / 5.0; }",
        ),
    ],
    &[
        (
            "src/lib.rs",
            "mod speed;\nuse botfield_strategy::*;\n#[derive(Default)] pub struct Player;\nimpl Strategy for Player {\n\
             fn play(&mut self, world: &mut World) { world.drive(world.me(), speed::at(world.tick), 1.0) } }",
        ),
        ("target/debug/main.rs", "struct Player;"),
        ("src/speed.rs", "pub fn at(tick: i32) -> f64 {\n    f64::from(5 / (5 - tick)) / 5.0\n}"),
    ],
];

pub fn write_folder(folder: &TestFolder, name: &str, files: &[(&str, &str)]) {
    for (path, text) in files {
        let path = folder.path(name).join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_folder_plays_alike_in_each_language_and_its_errors_name_the_right_file() {
    let digests = FOLDERS.map(|files| {
        let folder = TestFolder::new();
        write_folder(&folder, "bot.v2", files);
        let output = folder.run("sim bot.v2/ idle --json");
        let (failing, _) = files[files.len() - 1];
        assert_message(&output.stderr, &format!("bot.v2/{failing}:2: error"), "zero");
        let result = output.json();
        assert!(result["teams"][0]["name"] == "bot.v2" && result["ticks"] == 5, "{result}");
        result["digest"].clone()
    });
    assert!(digests[0] == digests[1] && digests[1] == digests[2], "{digests:?}");
}

#[test]
fn a_folder_serves_wherever_a_strategy_is_named_and_an_edit_of_any_file_counts() {
    let folder = TestFolder::new();
    write_folder(&folder, "bot", FOLDERS[0]);
    folder.write("bot/parts/speed.py", "def speed(tick):\n    return 0.5\n");
    let played = folder.run_json("sim bot idle --duration 0.2 --replay m.mcap");
    assert_eq!(played["teams"][0]["verdict"], "ok");
    let table = folder.run_json("league bot idle --matches 2 --duration 0.2");
    assert!(table["standings"].as_array().unwrap().iter().any(|row| row["name"] == "bot"));
    let same = folder.run("replay m.mcap --feed bot").assert_exit_code(0).stderr;
    folder.write("bot/parts/speed.py", "def speed(tick):\n    return 0.25\n");
    assert_ne!(folder.run("replay m.mcap --feed bot").assert_exit_code(0).stderr, same);
    folder.write("bot/parts/speed.py", "\ndef speed(tick)\n");
    assert_message(&folder.run("check bot").stdout, "speed.py:2: error", "End the line with `:`");
    std::fs::create_dir(folder.path("empty")).unwrap();
    folder.assert_refuses("sim empty idle", &["no file in this folder is a strategy"]);
}

#[test]
fn a_python_folders_files_may_have_any_names() {
    let folder = TestFolder::new();
    let main = "import strategy\nticks = []\ndef move(world):\n    ticks.append(1)\n    strategy.play(world)\n";
    let helper =
        "import main\ndef play(world):\n    assert main.ticks\n    world.me.drive_to((1, 1))\n";
    let files =
        [("main.py", main), ("strategy.py", helper), ("heapq.py", "1 / 0"), ("csv/a.py", "")];
    write_folder(&folder, "bot", &files);
    let output = folder.run("sim bot idle --duration 0.1 --json");
    assert_eq!(output.json()["teams"][0]["verdict"], "ok", "{}", output.stderr);
    assert_message(&output.stderr, "warning", "not your heapq.py");
    assert_message(&output.stderr, "warning", "not your csv");
    assert_eq!(output.stderr.matches("warning").count(), 2, "{}", output.stderr);
}
