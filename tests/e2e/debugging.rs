//! `check`, `--debug`, and feeding a replay to a strategy.

use std::io::Write;
use std::process::Stdio;

use crate::support::{Folder, STARTER};

#[test]
fn check_explains_a_failure_and_warns_of_what_looks_wrong() {
    let folder = Folder::new();
    let ran = folder
        .write("mine.py", "def move(world):\n    world.obstacles[0]\n")
        .run("check mine.py")
        .ends_with(1);
    assert!(
        ran.stdout.contains("failed   playing with no obstacles")
            && ran.stdout.contains("IndexError"),
        "{}",
        ran.stdout
    );
    let ran = folder
        .write("mine.py", "def move(world):\n    return 1, 1\n")
        .run("check mine.py")
        .ends_with(0);
    assert!(
        ran.stdout.contains("it does nothing")
            && ran.stdout.contains("what move() returns is ignored"),
        "{}",
        ran.stdout
    );
    let ran = folder
        .write(
            "mine.py",
            "import os\ndef move(world):\n    world.me.drive(os.urandom(1)[0] / 255, 0)\n",
        )
        .run("check mine.py")
        .ends_with(0);
    assert!(ran.stdout.contains("one seed gives different matches"), "{}", ran.stdout);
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
        let ran = Folder::new()
            .write_script("client", &format!("{CLIENT}{mistake}\n"))
            .run("check client")
            .ends_with(1);
        assert!(ran.stdout.contains(words), "{}", ran.stdout);
    }
}

#[test]
fn under_debug_a_strategy_has_no_limits_and_can_stop_at_a_breakpoint() {
    let folder = Folder::new();
    folder.write("rules.yaml", "limits: { any_move: 0.05 }");
    folder.write("mine.py", "def move(world):\n    if world.tick == 3:\n        sum(range(30_000_000))\n        breakpoint()\n        pass\n");
    let mut keys = tempfile::tempfile().unwrap();
    keys.write_all(b"p world.tick * 111\ncontinue\n")
        .and_then(|()| std::io::Seek::rewind(&mut keys))
        .unwrap();
    let arguments = "sim mine.py idle --config rules.yaml --duration 1 --json";
    let ran = Folder::spawn(folder.command(arguments).arg("--debug").stdin(Stdio::from(keys)))
        .finish()
        .ends_with(0);
    ran.says("333");
    assert_eq!(ran.json()["teams"][0]["verdict"], "ok");
    assert_eq!(folder.run(arguments).json()["teams"][0]["verdict"], "timeout");
}

#[test]
fn a_replay_is_fed_to_a_strategy_as_its_seat_saw_it() {
    let folder = Folder::new();
    let with_chance = format!(
        "import random\n{STARTER}    me.drive(forward - turn, forward + turn + random.random() / 99)\n"
    );
    let ticks = folder
        .write("mine.py", &with_chance)
        .json("sim hunter mine.py --replay match.mcap")["ticks"]
        .clone();
    folder
        .run("replay match.mcap --feed mine.py")
        .ends_with(0)
        .says(&format!("mine answered {ticks} ticks as seat 1 did"));
    folder.write("mine.py", format!("{with_chance}    if world.tick in (40, 50):\n        print('here')\n        me.drive(0.123, 0)\n"));
    let ran = folder.run("replay match.mcap --feed mine.py").ends_with(0);
    ran.says("[mine] here");
    ran.says(&format!("answered 2 of {ticks} ticks differently from seat 1, first at tick 40"));
    folder.refuses(
        "replay match.mcap --feed mine.py --seat 2",
        &["give --seat 0 for hunter, or 1 for mine"],
    );
}

#[test]
fn a_renamed_file_is_fed_the_only_seat_that_a_file_played_or_must_name_one() {
    let folder = Folder::new();
    folder.write("mine.py", STARTER).write("renamed.py", STARTER);
    folder.json("sim hunter mine.py --duration 1 --replay match.mcap");
    let ran = folder.run("replay match.mcap --feed renamed.py").ends_with(0);
    ran.says("renamed is fed what seat 1, mine, saw.\nrenamed answered 50 ticks as seat 1 did");
    folder.json("sim mine.py mine.py --duration 1 --replay match.mcap");
    folder.refuses(
        "replay match.mcap --feed renamed.py",
        &["no seat of the match is called `renamed`", "--seat"],
    );
}

#[test]
fn check_finds_a_strategy_that_follows_the_order_of_a_set_of_objects() {
    let source = "class Goal:\n    def __init__(self, power): self.power = power\n\
        GOALS = {Goal(i / 10) for i in range(10)}\n\
        def move(world):\n    world.me.drive(list(GOALS)[world.tick // 20 % 10].power, 0.5)\n";
    let folder = Folder::new();
    let mut check = folder.write("mine.py", source).command("check mine.py");
    // With the same addresses in every run, as happens now and then, only a deliberate change shows it.
    if cfg!(target_os = "linux") {
        let plain = std::mem::replace(&mut check, std::process::Command::new("setarch"));
        check.arg("-R").arg(plain.get_program()).args(plain.get_args());
        check.current_dir(folder.path("")).env("BOTFIELD_CACHE", folder.path("cache"));
    }
    let ran = Folder::spawn(&mut check).finish().ends_with(0);
    assert!(
        ran.stdout.contains("different matches") && ran.stdout.contains("a set of objects"),
        "{}",
        ran.stdout
    );
}

#[test]
fn feeding_reaches_the_tick_on_which_a_strategy_crashed() {
    let folder = Folder::new();
    folder
        .write("mine.py", "def move(world):\n    1 / (25 - world.tick)\n")
        .json("sim mine.py idle --replay match.mcap");
    let ran = folder.run("replay match.mcap --feed mine.py").ends_with(0);
    ran.says("ZeroDivisionError");
    ran.says("At tick 25 its verdict was `crashed`");
}
