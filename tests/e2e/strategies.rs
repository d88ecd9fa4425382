//! Tests strategies that run as child processes: their input, their failures, and their clean-up.

use serde_json::json;

use crate::support::{STARTER, TestFolder};

#[test]
fn the_starter_beats_idle_from_either_seat_and_repeats_exactly() {
    let folder = TestFolder::new();
    folder.write("mine.py", format!("import random\n{STARTER}    me.drive(forward - turn, forward + turn + random.gauss(0, 0.01))\n"));
    folder.write("short.yaml", "robot: { health: 20 }");
    let result = folder.run_json("sim mine.py idle --config short.yaml");
    assert_eq!(
        (&result["winner"], &result["reason"], &result["teams"][0]["name"]),
        (&json!(0), &json!("kill"), &json!("mine"))
    );
    assert_eq!(folder.run_json("sim mine.py idle --config short.yaml"), result);
    assert_eq!(folder.run_json("sim idle mine.py --config short.yaml")["winner"], 1);
}

#[test]
fn a_strategy_that_does_nothing_plays_as_idle_does_however_its_file_is_named_or_saved() {
    let folder = TestFolder::new();
    let source = "\u{feff}# Zoé\r\ndef move(world):\r\n    pass\r\n";
    folder
        .write("random.py", source)
        .write("WIDE.PY", source.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let digest =
        |name| folder.run_json(&format!("sim hunter {name} --duration 5"))["digest"].clone();
    assert_eq!([digest("random.py"), digest("WIDE.PY")], [digest("idle"), digest("idle")]);
}

#[test]
fn another_encoding_is_harmless_in_a_comment_and_refused_anywhere_else() {
    let folder = TestFolder::new();
    folder.write("mine.py", b"# caf\xe9\ndef move(world):\n    pass\n");
    assert_eq!(folder.run_json("sim mine.py idle --duration 1")["teams"][0]["verdict"], "ok");
    folder.write("mine.py", b"def move(world):\n    print('\xba\xec')\n");
    folder.assert_refuses(
        "sim mine.py idle",
        &["mine.py:2: this line is not UTF-8", "save the file as UTF-8"],
    );
}

#[test]
fn a_strategy_gets_the_prediction_the_velocities_the_raw_pose_and_its_age() {
    let folder = TestFolder::new();
    folder.write(
        "rules.yaml",
        "obstacles: { count: 0 }\nstarts: { units: [{ x: 0.2, y: 0.3 }, { x: 1.8, y: 0.8 }] }",
    );
    folder.write(
        "mine.py",
        "def move(world):\n    me = world.me\n    me.drive(5, 5)\n    if world.tick == 60:\n        print('seen', me.x, me.vx, me.raw.x, me.raw_age)\n",
    );
    let mut running = folder.start("sim mine.py idle --config rules.yaml --duration 2");
    let line = running.wait_for_stderr("[mine] seen");
    let values: Vec<f64> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
    let [x, vx, raw_x, age] = values[..] else { panic!("{line}") };
    assert!((x - (0.2 + 0.5 * (1.2 - 0.08))).abs() < 0.01 && (vx - 0.5).abs() < 0.05, "{line}");
    assert!((0.05..0.12).contains(&age) && (x - raw_x - 0.5 * (age + 0.03)).abs() < 0.01, "{line}");
}

#[test]
fn a_strategy_that_fails_loses_with_its_verdict_and_its_own_lines() {
    let cases = [
        ("def move(world)\n", "", "compile-error", "line 1"),
        ("import nothing_of_this_name\n", "", "no-start", "ModuleNotFoundError"),
        ("def mvoe(world): pass\n", "", "no-start", "defines no move(world)"),
        ("while True: pass\n", "limits: { start: 0.5 }", "no-start", ""),
        (
            "def move(world):\n    1 / (5 - world.tick)\n",
            "",
            "crashed",
            "mine.py\", line 2, in move",
        ),
        ("def move(world):\n    world.enemy.fire()\n", "", "crashed", "is not yours"),
        ("def move(world):\n    while True: pass\n", "limits: { any_move: 0.2 }", "timeout", ""),
    ];
    for (source, rules, verdict, log) in cases {
        let folder = TestFolder::new();
        let output = folder
            .write("mine.py", source)
            .write("rules.yaml", rules)
            .run("sim mine.py idle --config rules.yaml --json")
            .assert_exit_code(0);
        output.assert_stderr_has(log);
        let result = output.json();
        assert_eq!(
            (&result["winner"], &result["reason"], &result["teams"][0]["verdict"]),
            (&json!(1), &json!("forfeit"), &json!(verdict))
        );
    }
}

#[test]
fn two_strategies_that_both_fail_draw() {
    let result = TestFolder::new()
        .write("a.py", "(")
        .write("b.py", "import time\ntime.sleep(0.2)\n1 / 0")
        .run_json("sim a.py b.py");
    assert_eq!(
        (&result["winner"], &result["teams"][1]["verdict"]),
        (&json!(null), &json!("no-start"))
    );
}

#[cfg(unix)]
#[test]
fn any_executable_can_speak_the_protocol_and_a_wrong_reply_is_named() {
    const CLIENT: &str = r#"#!/usr/bin/env python3
import json, os, socket
host, port = os.environ["BOTFIELD_ADDRESS"].split(":")
lines = socket.create_connection((host, port)).makefile("rw")
print(json.dumps({"token": os.environ["BOTFIELD_TOKEN"]}), file=lines, flush=True)
assert json.loads(next(lines))["type"] == "start"
print('{"ready": true}', file=lines, flush=True)
for state in map(json.loads, lines):
    if state["finished"]:
        print("farewell at", state["tick"], flush=True)
        break
    tick = state["tick"]
    print(REPLY, file=lines, flush=True)
"#;
    let cases = [
        (r#"json.dumps({"tick": tick})"#, "ok", "farewell at 10"),
        (r#"json.dumps({"tick": tick + 1})"#, "protocol", "shown tick 0, and answered tick 1"),
        (
            r#"json.dumps({"tick": tick, "action": {"units": [{"id": 0, "lft": 1}]}})"#,
            "protocol",
            "unknown field `lft`",
        ),
        (
            r#"json.dumps({"tick": tick, "action": {"units": [{"id": 1, "left": 1}]}})"#,
            "ok",
            "a unit that isn't its own",
        ),
        (
            r#"json.dumps({"tick": tick, "action": {"units": [{"id": 0, "left": float("nan")}]}})"#,
            "protocol",
            "not valid",
        ),
        (r#""x" * 3_000_000"#, "protocol", "a message of over 1048576 bytes"),
    ];
    for (reply, verdict, words) in cases {
        let folder = TestFolder::new();
        folder.write_script("client", &CLIENT.replace("REPLY", reply));
        let output = folder
            .write("rules.yaml", "limits: { any_move: 60 }")
            .run("sim client idle --config rules.yaml --duration 0.2 --json")
            .assert_exit_code(0);
        assert_eq!(output.json()["teams"][0]["verdict"], verdict, "{}", output.stdout);
        assert!(
            output.stdout.contains(words) || output.stderr.contains(words),
            "{}{}",
            output.stdout,
            output.stderr
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_ends_a_stuck_strategy_and_its_children_and_leaves_a_replay() {
    use crate::support::{eventually, has_ended};
    let folder = TestFolder::new();
    folder.write("rules.yaml", "limits: { any_move: 1000 }").write(
        "mine.py",
        "import os, subprocess\nchild = subprocess.Popen(['sleep', '1000'])\ndef move(world):\n    if world.tick == 75:\n        print('pids', os.getpid(), child.pid)\n        while True: pass\n",
    );
    let mut running =
        folder.start("sim mine.py idle --config rules.yaml --replay match.mcap --json");
    let line = running.wait_for_stderr("pids");
    let ended = running.signal(nix::sys::signal::SIGINT).assert_exit_code(1);
    ended.assert_stderr_has("the match was interrupted\n");
    let result = ended.json();
    assert_eq!(
        (&result["reason"], &result["ticks"], &result["teams"][0]["verdict"]),
        (&json!("interrupted"), &json!(75), &json!("ok"))
    );
    eventually("both processes have ended", || line.split(' ').skip(2).all(has_ended));
    assert_eq!(folder.run_json("replay match.mcap --verify"), result);
}

#[cfg(unix)]
#[test]
fn a_strategy_that_leaves_at_once_takes_no_rival_with_it_from_either_seat() {
    let folder = TestFolder::new();
    folder.write("slow.py", format!("import time\ntime.sleep(0.3)\n{STARTER}"));
    folder.write_script("quitter", "#!/bin/bash\nexec 3<>/dev/tcp/${BOTFIELD_ADDRESS/://}\necho '{\"token\": \"'$BOTFIELD_TOKEN'\"}' >&3\nread -u3\necho '{\"ready\": true}' >&3\n");
    assert_eq!(folder.run_json("sim quitter slow.py")["winner"], 1);
    assert_eq!(folder.run_json("sim slow.py quitter")["winner"], 0);
}

#[cfg(target_os = "linux")]
#[test]
fn no_descendant_outlives_a_match_that_ends_or_a_runner_that_is_killed() {
    use crate::support::{eventually, has_ended};
    // This strategy starts an ordinary child, a child in a new session, and an orphan in a new
    // session.
    const SPAWNS_CHILDREN: &str = "import os, subprocess, time
pids = [os.getpid(), subprocess.Popen(['sleep', '1000']).pid, subprocess.Popen(['sleep', '1000'], start_new_session=True).pid]
pids.append(int(subprocess.check_output('setsid sleep 1000 >/dev/null 2>&1 & echo $!', shell=True)))
def move(world):
    if world.tick == 1:
        print('pids', *pids)
        while os.path.exists('stuck'): pass
";
    let folder = TestFolder::new();
    folder.write("mine.py", SPAWNS_CHILDREN).write("rules.yaml", "limits: { any_move: 1000 }");
    let mut running = folder.start("sim mine.py idle --duration 1");
    let line = running.wait_for_stderr("pids");
    running.finish().assert_exit_code(0);
    assert!(line.split(' ').skip(2).all(has_ended), "{line}");

    let mut running = folder.write("stuck", "").start("sim mine.py idle --config rules.yaml");
    let line = running.wait_for_stderr("pids");
    assert_eq!(line.split(' ').skip(2).filter(|pid| !has_ended(pid)).count(), 4);
    running.signal(nix::sys::signal::SIGKILL);
    eventually("all four have ended", || line.split(' ').skip(2).all(has_ended));
}
