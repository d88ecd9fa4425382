//! Named parameters in every SDK, and the sweep that tunes them.

use serde_json::{Value, json};

use crate::support::TestFolder;

/// Each of these prints its four parameters. They play RoboMaster, to show that any game has them.
const PRINTERS: [(&str, &str); 3] = [
    (
        "mine.py",
        r#"
from botfield import parameter
GAME = "robomaster"
GAIN = parameter("gain", 0.5)
def move(world):
    far = parameter("tactic", "near") == "far"
    print("got", GAIN, parameter("gain2", 3), int(parameter("hides", False)), int(far))
"#,
    ),
    (
        "mine.cpp",
        r#"// GAME = "robomaster"
#include <cstdio>
#include "Common/Parameters.h"
#include "Common/RoboMaster.h"
using namespace GameWorld::RoboMaster;
const double Gain = Parameter("gain", 0.5);
namespace Client::Strategy { struct Player { void Move(IWorld*) {
    const bool far = Parameter("tactic", "near") == "far";
    std::printf("got %g %d %d %d\n", Gain, Parameter("gain2", 3), Parameter("hides", false), far);
} }; }
"#,
    ),
    (
        "mine.rs",
        r#"// GAME = "robomaster"
use botfield_strategy::{parameter, robomaster::*};
#[derive(Default)]
pub struct Player;
impl Strategy for Player { fn play(&mut self, _: &mut World) {
    let (hides, far) = (parameter("hides", false), parameter("tactic", "near") == "far");
    println!("got {} {} {} {}", parameter("gain", 0.5), parameter("gain2", 3), hides as u8, far as u8);
} }
"#,
    ),
];

/// It turns to its enemy and fires, but aims off by the distance of `offset` from 0.3, which is the
/// planted optimum. `unused` does nothing, and `jitter` only reshuffles its luck.
const PLANTED: &str = r#"
import math, random
from botfield import parameter
MISS = abs(parameter("offset", 0.9) - 0.3)
UNUSED = parameter("unused", 1.0)
LUCK = random.Random(f'{random.random()} {parameter("jitter", 0)}')
def move(world):
    me = world.me
    error = me.angle_to(world.enemy) + 0.3 * MISS + LUCK.uniform(-0.05, 0.05)
    turn = error + math.copysign(0.12, error) if abs(error) > 0.02 else 0.0
    me.drive(-turn, turn)
    me.start_charging()
"#;
const SHORT_DUEL: &str = "--config classic.yaml --profile ideal";

fn planted() -> TestFolder {
    let folder = TestFolder::new();
    folder.write("mine.py", PLANTED).write_classic_rules("obstacles: { count: 0 }\nduration: 4");
    folder
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn one_file_plays_two_seats_with_different_values_in_every_language() {
    let folder = TestFolder::new();
    for (file, source) in PRINTERS {
        let tuned = format!("{file}:tactic=far,gain2=-7,hides=True,gain=.25");
        let command = format!("sim {tuned} {file} --duration 0.2 --json");
        let mut command = folder.write(file, source).command(&command);
        command.env("BOTFIELD_PARAMETERS", "gain=9");
        let output = TestFolder::spawn(&mut command).finish().assert_exit_code(0);
        let name = "mine:gain=0.25,gain2=-7,hides=true,tactic=far";
        assert_eq!(names(&output.json()["teams"]), [name, "mine"]);
        let printed = |seat: &str| {
            let is_seats =
                |line: &&str| line.contains("got") && line.contains('=') == seat.contains('=');
            output.stderr.lines().find(is_seats).unwrap().split_once("got ").unwrap().1
        };
        assert_eq!([printed(name), printed("mine")], ["0.25 -7 1 1", "0.5 3 0 0"], "{file}");
    }
}

#[test]
fn a_parameter_may_be_in_any_file_of_a_folder() {
    let folder = TestFolder::new();
    std::fs::create_dir(folder.path("bot")).unwrap();
    folder.write("bot/main.py", "import aim\ndef move(world):\n    print('got', aim.GAIN)");
    folder.write("bot/aim.py", "import botfield\nGAIN = botfield.parameter('gain', 1.0)");
    let output = folder.run("sim bot/:gain=2 idle --duration 0.1").assert_exit_code(0);
    output.assert_stderr_has("[bot:gain=2] got 2.0");
}

#[test]
fn a_wrong_name_or_value_is_refused_with_the_likely_one() {
    let folder = TestFolder::new();
    folder.write("mine.py", PRINTERS[0].1).write("plain.py", "def move(world): pass");
    // The built-in `hunter` plays, and not this folder.
    std::fs::create_dir(folder.path("hunter")).unwrap();
    folder.write("hunter/main.py", PRINTERS[0].1);
    for (command, words) in [
        ("sim mine.py:gian=1 idle", "did you mean `gain`?"),
        ("check mine.py:GAIN=1", "did you mean `gain`?"),
        ("league idle mine.py:gain=fast", "give a number"),
        ("sim mine.py:gain=0,5 idle", "write 0.5 with a point"),
        ("sim mine.py:gain2=0.5 idle", "write its default as 3.0"),
        ("sim mine.py:hides=1 idle", "true or false"),
        ("sim mine.py:tactic=farr idle", "did you mean `far`?"),
        ("sim mine.py:gain idle", "is not NAME=VALUE"),
        ("sim plain.py:gain=1 idle", "from botfield import parameter"),
        ("sim hunter:gain=1 idle --game duel", "hunter has no parameters"),
        ("sweep mine.py idle", "its parameters are: gain, gain2, hides, tactic"),
        ("sweep mine.py idle --vary gian=0..1", "did you mean `gain`?"),
        ("sweep mine.py idle --vary gain2=0..1:0.5", "give a whole number"),
        ("sweep mine.py keyboard --vary gain", "only in `sim` and `arena`"),
        ("contest submit mine.py:gain=1 --server http://127.0.0.1:1 --token t", "the defaults"),
    ] {
        folder.assert_refuses(command, &[words]);
    }
}

#[test]
fn values_follow_their_strategy_into_a_league_its_replays_and_a_feed() {
    let folder = planted();
    let league = format!("league mine.py mine.py:offset=0.3 --matches 2 {SHORT_DUEL}");
    let table = folder.run_json(&format!("{league} --replay all"));
    assert_eq!(names(&table["standings"]), ["mine:offset=0.3", "mine"]);
    assert_eq!(table["standings"][0]["wins"], 2);
    let recorded = folder.run_json("replay all/match-1.mcap");
    assert_eq!(names(&recorded["teams"]), ["mine:offset=0.3", "mine"]);
    assert_eq!(folder.run_json(&format!("{league} --match 1"))["digest"], recorded["digest"]);
    let feed =
        |strategy| folder.run(&format!("replay all/match-1.mcap --seat 0 --feed {strategy}"));
    assert!(!feed("mine.py:offset=0.3").assert_exit_code(0).stderr.contains("differently"));
    feed("mine.py").assert_stderr_has("differently");
}

#[cfg(unix)]
#[test]
fn values_reach_a_clusters_nodes() {
    let folder = planted();
    // This stands in for Ray. It hands each match to a node's command, as the real bridge does.
    let bridge = r#"#!/bin/sh
case "$2" in *"import bridge"*) ;; *) exec python3 "$@" ;; esac
echo 1
read -r job
while read -r match; do
    index=${match%%,*}
    printf '%s,"answer":%s}\n' "$index" "$(printf '%s\n' "$job" "$match" | "$NODE" fixture)"
done
"#;
    let league = format!("league mine.py mine.py:offset=0.3 --matches 2 {SHORT_DUEL} --json");
    let mut command = folder.write_script("python", bridge).command(&format!("{league} --ray x"));
    let node = command.get_program().to_owned();
    command.env("NODE", node).env("BOTFIELD_PYTHON", folder.path("python"));
    let table = TestFolder::spawn(&mut command).finish().assert_exit_code(0).json();
    assert_eq!(table["standings"][0]["name"], "mine:offset=0.3");
    assert_eq!(table["digest"], folder.run(&league).json()["digest"]);
}

#[test]
fn a_sweep_finds_a_planted_optimum() {
    let sweep = "sweep mine.py idle --vary offset=-0.3..0.9:0.3 --matches 30 --confirm 12";
    let report = planted().run_json(&format!("{sweep} {SHORT_DUEL}"));
    assert_eq!((&report["verdict"], &report["best"]), (&json!("gain"), &json!({"offset": 0.3})));
    assert_eq!(report["argument"], "mine.py:offset=0.3");
    assert!(report["matches"].as_u64().unwrap() <= 30 + 2 * 12);
}

#[test]
fn a_sweep_reports_no_gain_for_a_parameter_that_does_nothing_or_only_adds_noise() {
    let folder = planted();
    for (varied, verdict) in [("unused=2,3", "no-effect"), ("jitter=1,2", "no-gain")] {
        let sweep =
            format!("sweep mine.py:offset=0.4 idle --vary {varied} --matches 4 --confirm 12");
        let report = folder.run_json(&format!("{sweep} {SHORT_DUEL} --duration 2.5"));
        assert_eq!(report["verdict"], verdict, "{report}");
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_sweep_resumes_and_gives_the_same_result_on_any_number_of_cores() {
    let folder = planted();
    // It counts its matches in a file, and the fourth waits there until the test lets it go.
    let counter = r#"
import os, time
with open("count", "a") as file:
    file.write("x")
while os.path.getsize("count") == 4 and not os.path.exists("go"):
    time.sleep(0.01)
"#;
    folder.write("mine.py", format!("{PLANTED}{counter}")).write("count", "");
    // The strategy already has the best value, so there is nothing to confirm.
    let sweep =
        format!("sweep mine.py:offset=0.3 idle --vary offset=0.3,0.9 --matches 8 {SHORT_DUEL}");
    let running = folder.start(&format!("{sweep} --jobs 1"));
    crate::support::eventually("three matches are played", || folder.read("count").len() == 4);
    let interrupted = running.signal(nix::sys::signal::Signal::SIGINT).assert_exit_code(1);
    interrupted.assert_stderr_has("interrupted after 3 matches");
    let resumed = folder.write("go", "").run_json(&format!("{sweep} --jobs 1"));
    assert_eq!((folder.read("count").len(), &resumed["verdict"]), (4 + 5, &json!("unchanged")));
    assert_eq!(folder.run_json(&format!("{sweep} --jobs 3")), resumed);
}
