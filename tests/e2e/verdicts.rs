//! Tests each verdict that a strategy can get, in C++ and in Python, on an idle machine and on a
//! saturated one.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use crate::support::TestFolder;

/// The expected verdict, and text from its detail, for each misbehaviour of
/// `tests/fixtures/misbehaving.*`. The setting `robot.health` selects one, counting from 1.
const MISBEHAVIOURS: [(&str, &str); 10] = [
    ("ok", ""),
    ("timeout", "10 ms of CPU on average"),
    ("crashed", ""),
    ("crashed", "signal"),
    ("timeout", "one move took over 1 s of CPU"),
    ("timeout", "no reply came within 3 s"),
    ("memory", "over 256 MiB"),
    ("memory", "more memory than there is"),
    ("protocol", ""),
    ("ok", ""),
];

/// The name and source of strategies that never finish starting.
const STUCK_AT_START: [(&str, &str); 2] = [
    ("stuck.py", "while True: pass"),
    (
        "stuck.cpp",
        "#include \"Common/IWorld.h\"\nnamespace Client::Strategy { struct Player { Player() { for (volatile int i = 0;; i = 1) (void)i; } void Move(GameWorld::Strategy::IWorld*) {} }; }",
    ),
];

/// Plays `file` against `idle` with the settings in `RULES.yaml`, and returns its team's result.
fn play(folder: &TestFolder, file: &str, rules: &str) -> Value {
    folder.run_json(&format!("sim {file} idle --config {rules}.yaml --duration 1"))["teams"][0]
        .clone()
}

fn check_every_verdict(folder: &TestFolder, extension: &str) {
    for ((verdict, words), case) in MISBEHAVIOURS.into_iter().zip(1..) {
        let team = play(folder, &format!("misbehaving.{extension}"), &case.to_string());
        assert_eq!(team["verdict"], verdict, "{extension}, way {case}: {team}");
        if verdict != "ok" {
            assert!(team["detail"].as_str().unwrap().contains(words), "{team}");
            assert!(team["log"].as_str().unwrap().contains("last words\n"), "{team}");
            assert!(team["tick"] == 5 || case == 2, "{team}");
        }
    }
    assert_eq!(play(folder, &format!("stuck.{extension}"), "quick")["verdict"], "no-start");
    let broken = play(folder, &format!("broken.{extension}"), "defaults");
    assert!(
        broken["verdict"] == "compile-error"
            && broken["log"].as_str().unwrap().contains(&format!("broken.{extension}")),
        "{broken}"
    );
}

#[test]
fn each_fixture_gets_its_verdict_tick_and_last_words_also_while_every_core_is_saturated() {
    let folder = TestFolder::new();
    folder
        .write("misbehaving.py", include_str!("../fixtures/misbehaving.py"))
        .write("misbehaving.cpp", include_str!("../fixtures/misbehaving.cpp"));
    folder
        .write("broken.py", "def move(")
        .write("broken.cpp", "class Player {")
        .write("quick.yaml", "limits: { start: 0.3 }")
        .write("defaults.yaml", "");
    STUCK_AT_START.iter().for_each(|(name, source)| _ = folder.write(name, source));
    (1..=MISBEHAVIOURS.len()).for_each(|case| {
        _ = folder.write(&format!("{case}.yaml"), format!("robot: {{ health: {case} }}"))
    });
    for busy_threads in [0, 2 * std::thread::available_parallelism().unwrap().get()] {
        let is_done = AtomicBool::new(false);
        std::thread::scope(|scope| {
            for _ in 0..busy_threads {
                scope.spawn(|| {
                    while !is_done.load(Ordering::Relaxed) {
                        std::hint::black_box(0);
                    }
                });
            }
            let checks = ["py", "cpp"]
                .map(|extension| scope.spawn(|| check_every_verdict(&folder, extension)))
                .map(|check| check.join());
            is_done.store(true, Ordering::Relaxed);
            assert!(checks.iter().all(Result::is_ok));
        });
    }
}

#[test]
fn a_flood_of_output_and_wild_commands_leave_a_small_replay_that_verifies() {
    let folder = TestFolder::new();
    folder
        .write("mine.py", include_str!("../fixtures/misbehaving.py"))
        .write("rules.yaml", "robot: { health: 10 }");
    let output = folder
        .run("sim mine.py idle --config rules.yaml --duration 1 --replay match.mcap")
        .assert_exit_code(0);
    output.assert_stderr_has("the log is full");
    output.assert_stderr_has("a motor command is NaN");
    assert!(output.stderr.len() < 1_200_000 && folder.read("match.mcap").len() < 100_000);
    assert_eq!(folder.run_json("replay match.mcap --verify")["reason"], "time");
}

#[test]
fn work_that_is_handed_to_a_child_process_is_charged_too() {
    let folder = TestFolder::new();
    folder.write("mine.py", "import subprocess, sys\ndef move(world):\n    subprocess.run([sys.executable, '-c', 'while True: pass'])\n");
    assert_eq!(
        folder.run_json("sim mine.py idle")["teams"][0]["detail"],
        "one move took over 1 s of CPU"
    );
}

#[test]
fn numpy_fits_the_default_limits() {
    let folder = TestFolder::new();
    folder.write("mine.py", "import numpy as np\ndef move(world):\n    world.me.drive(*np.linalg.solve(np.eye(50) * 2, np.ones(50))[:2])\n    world.plot('x', np.float32(1))\n");
    assert_eq!(folder.run_json("sim mine.py idle --duration 20")["teams"][0]["verdict"], "ok");
}

#[test]
fn limits_hold_between_moves_too_and_shared_memory_counts_once() {
    const ALLOCATES_BETWEEN_MOVES: &str = "import os, threading
open('pid', 'w').write(str(os.getpid()))
hoard = []
def move(world):
    threading.Timer(0.1, lambda: hoard.append(b'x' * (400 << 20))).start()
";
    const WAITS_FOR_RIVAL_TO_END: &str = "import os, time
def move(world):
    while os.path.exists('/proc/' + open('pid').read()):
        time.sleep(0.01)
";
    let folder = TestFolder::new();
    folder
        .write("sly.py", ALLOCATES_BETWEEN_MOVES)
        .write("patient.py", WAITS_FOR_RIVAL_TO_END)
        .write("rules.yaml", "limits: { any_move: 60 }");
    let teams = folder.run_json("sim sly.py patient.py --config rules.yaml")["teams"].clone();
    assert_eq!([&teams[0]["verdict"], &teams[1]["verdict"]], ["memory", "ok"]);

    folder.write("forks.py", "import os, time\nhoard = b'x' * (140 << 20)\nif os.fork() == 0:\n    time.sleep(1000)\ndef move(world):\n    time.sleep(0.01)\n");
    assert_eq!(folder.run_json("sim forks.py idle --duration 0.2")["teams"][0]["verdict"], "ok");
}

#[test]
fn a_host_that_runs_out_of_files_blames_no_strategy() {
    let folder = TestFolder::new();
    folder.write("mine.py", "import time\ntime.sleep(1)\ndef move(world): pass\n");
    let script = format!(
        "ulimit -n 16; exec {} league mine.py mine.py --jobs 16 --duration 1",
        env!("CARGO_BIN_EXE_botfield")
    );
    let mut command = std::process::Command::new("sh");
    command
        .args(["-c", &script])
        .current_dir(folder.path(""))
        .env("BOTFIELD_CACHE", folder.path(""));
    TestFolder::spawn(&mut command)
        .finish()
        .assert_exit_code(1)
        .assert_stderr_has("this computer can't start another strategy");
}
