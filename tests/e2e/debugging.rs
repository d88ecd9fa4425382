//! Tests the tools for debugging a strategy: `check`, `sim --debug` and `replay --feed`.

use std::io::Write;
use std::process::Stdio;

use crate::support::{STARTER, TestFolder};

#[test]
fn check_explains_a_failure_and_warns_of_what_looks_wrong() {
    let folder = TestFolder::new();
    let output = folder
        .write("mine.py", "def move(world):\n    world.obstacles[0]\n")
        .run("check mine.py")
        .assert_exit_code(1);
    assert!(
        output.stdout.contains("failed   playing with no obstacles")
            && output.stdout.contains("IndexError"),
        "{}",
        output.stdout
    );
    let output = folder
        .write("mine.py", "def move(world):\n    return 1, 1\n")
        .run("check mine.py")
        .assert_exit_code(0);
    assert!(
        output.stdout.contains("it does nothing")
            && output.stdout.contains("what move() returns is ignored"),
        "{}",
        output.stdout
    );
    let output = folder
        .write(
            "mine.py",
            "import os\ndef move(world):\n    world.me.drive(os.urandom(1)[0] / 255, 0)\n",
        )
        .run("check mine.py")
        .assert_exit_code(0);
    assert!(output.stdout.contains("one seed gives different matches"), "{}", output.stdout);
}

#[cfg(unix)]
#[test]
fn check_tells_a_client_what_is_wrong_with_its_greeting_or_its_frames() {
    const CLIENT: &str = r#"#!/usr/bin/env python3
import os, socket, struct
link = socket.create_connection(os.environ["BOTFIELD_ADDRESS"].split(":"))
def greet(token): link.sendall(b'{"token": "%s", "encoding": "binary"}\n' % token.encode()); link.recv(9999)
def ready(): greet(os.environ["BOTFIELD_TOKEN"]); link.sendall(struct.pack("<II", 0, 2)); link.recv(9999)
def reply(payload): link.sendall(struct.pack("<II", len(payload), 4) + payload); link.recv(9999)
"#;
    let cases = [
        ("link.sendall(b'hello\\n'); link.recv(99)", "its greeting is not a line of JSON"),
        ("greet('guess')", "its token is wrong"),
        (
            "ready(); reply(struct.pack('<ii32x', 1, 0))",
            "it has 40 bytes, but with 1 units and 0 notes a reply has 72",
        ),
        ("ready(); reply(struct.pack('<ii32xii', -1, 0, 0, -1))", "its reply is not valid"),
        (
            "ready(); reply(struct.pack('<ii32xii', 0, 0, 7, 0))",
            "shown tick 0, and answered tick 7",
        ),
    ];
    for (mistake, words) in cases {
        let output = TestFolder::new()
            .write_script("client", &format!("{CLIENT}{mistake}\n"))
            .run("check client")
            .assert_exit_code(1);
        assert!(output.stdout.contains(words), "{}", output.stdout);
    }
}

#[test]
fn under_debug_a_strategy_has_no_limits_and_can_stop_at_a_breakpoint() {
    let folder = TestFolder::new();
    folder.write("rules.yaml", "limits: { any_move: 0.05 }");
    folder.write("mine.py", "def move(world):\n    if world.tick == 3:\n        sum(range(30_000_000))\n        breakpoint()\n        pass\n");
    let mut debugger_input = tempfile::tempfile().unwrap();
    debugger_input
        .write_all(b"p world.tick * 111\ncontinue\n")
        .and_then(|()| std::io::Seek::rewind(&mut debugger_input))
        .unwrap();
    let arguments = "sim mine.py idle --config rules.yaml --duration 1 --json";
    let output = TestFolder::spawn(
        folder.command(arguments).arg("--debug").stdin(Stdio::from(debugger_input)),
    )
    .finish()
    .assert_exit_code(0);
    output.assert_stderr_has("333");
    assert_eq!(output.json()["teams"][0]["verdict"], "ok");
    assert_eq!(folder.run(arguments).json()["teams"][0]["verdict"], "timeout");
}

#[test]
fn a_replay_is_fed_to_a_strategy_as_its_seat_saw_it() {
    let folder = TestFolder::new();
    let randomised = format!(
        "import random\n{STARTER}    me.drive(forward - turn, forward + turn + random.random() / 99)\n"
    );
    let ticks = folder
        .write("mine.py", &randomised)
        .run_json("sim hunter mine.py --duration 7 --replay match.mcap")["ticks"]
        .clone();
    folder
        .run("replay match.mcap --feed mine.py")
        .assert_exit_code(0)
        .assert_stderr_has(&format!("mine answered {ticks} ticks as seat 1 did"));
    folder.write("mine.py", format!("{randomised}    if world.tick in (40, 50):\n        print('here')\n        me.drive(0.123, 0)\n"));
    let output = folder.run("replay match.mcap --feed mine.py").assert_exit_code(0);
    output.assert_stderr_has("[mine] here");
    output.assert_stderr_has(&format!(
        "answered 2 of {ticks} ticks differently from seat 1, first at tick 40"
    ));
    folder.assert_refuses(
        "replay match.mcap --feed mine.py --seat 2",
        &["give --seat 0 for hunter, or 1 for mine"],
    );
}

#[test]
fn a_renamed_file_is_fed_the_only_seat_that_a_file_played_or_must_name_one() {
    let folder = TestFolder::new();
    folder.write("mine.py", STARTER).write("renamed.py", STARTER);
    folder.run_json("sim hunter mine.py --duration 1 --replay match.mcap");
    let output = folder.run("replay match.mcap --feed renamed.py").assert_exit_code(0);
    output.assert_stderr_has(
        "renamed is fed what seat 1, mine, saw.\nrenamed answered 50 ticks as seat 1 did",
    );
    folder.run_json("sim mine.py mine.py --duration 1 --replay match.mcap");
    folder.assert_refuses(
        "replay match.mcap --feed renamed.py",
        &["no seat of the match is called `renamed`", "--seat"],
    );
}

#[test]
fn check_finds_a_strategy_that_follows_the_order_of_a_set_of_objects() {
    let source = "class Goal:\n    def __init__(self, power): self.power = power\n\
        GOALS = {Goal(i / 10) for i in range(10)}\n\
        def move(world):\n    world.me.drive(list(GOALS)[world.tick // 20 % 10].power, 0.5)\n";
    let folder = TestFolder::new();
    let mut check = folder.write("mine.py", source).command("check mine.py");
    // `setarch -R` gives every run the same memory addresses, as sometimes happens by chance. The
    // set's order then changes only if `check` changes it on purpose.
    if cfg!(target_os = "linux") {
        let original = std::mem::replace(&mut check, std::process::Command::new("setarch"));
        check.arg("-R").arg(original.get_program()).args(original.get_args());
        check.current_dir(folder.path("")).env("BOTFIELD_CACHE", folder.path("cache"));
    }
    let output = TestFolder::spawn(&mut check).finish().assert_exit_code(0);
    assert!(
        output.stdout.contains("different matches") && output.stdout.contains("a set of objects"),
        "{}",
        output.stdout
    );
}

#[test]
fn feeding_reaches_the_tick_on_which_a_strategy_crashed() {
    let folder = TestFolder::new();
    folder
        .write("mine.py", "def move(world):\n    1 / (25 - world.tick)\n")
        .run_json("sim mine.py idle --replay match.mcap");
    let output = folder.run("replay match.mcap --feed mine.py").assert_exit_code(0);
    output.assert_stderr_has("ZeroDivisionError");
    output.assert_stderr_has("At tick 25 its verdict was `crashed`");
}
