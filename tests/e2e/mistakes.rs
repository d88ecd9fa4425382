//! Tests that beginners' mistakes get their line, and what to write instead.

use crate::support::{STARTER, TestFolder};

/// A strategy in each compiled language whose comments say which mistake is on which line.
const COMPILED: [(&str, &str); 2] = [
    ("mine.cpp", include_str!("../fixtures/mistakes/mine.cpp")),
    ("mine.rs", include_str!("../fixtures/mistakes/mine.rs")),
];

/// Returns the number of each mistake in one of [`COMPILED`], its line and words of its message.
fn marked_mistakes(source: &str) -> Vec<(u32, usize, &str)> {
    let marked = source.lines().zip(1..).filter_map(|(text, line)| {
        let (number, words) = text.split_once(" // ")?.1.split_once(": ")?;
        Some((number.parse().ok()?, line, words))
    });
    marked.collect()
}

#[track_caller]
pub fn assert_message(log: &str, place: &str, words: &str) {
    let is_it = |line: &str| line.contains(place) && line.contains(words);
    assert!(log.lines().any(is_it), "no `{place}` with `{words}` in:\n{log}");
}

fn play(folder: &TestFolder, file: &str, rules: &str) -> String {
    folder.write("rules.yaml", rules);
    folder.run(&format!("sim {file} idle --config rules.yaml --duration 0.2")).stderr
}

#[test]
fn each_students_mistake_gets_its_line_and_the_mend() {
    let folder = TestFolder::with_fixtures("students");
    for (name, line, words) in [
        ("asks-for-input", 2, "Remove input()"),
        ("degrees", 3, "math.radians(90)"),
        ("fires-at-once", 6, "me.charge > 0.9 * world.full_charge"),
        ("guessed-name", 3, "Did you mean `health`?"),
        ("loops-forever", 2, "write `if` in place of `while`"),
        ("loops-until-aimed", 2, "write `if` in place of `while`"),
        ("mistyped-method", 2, "Did you mean `drive(left, right)`?"),
        ("motors-to-255", 2, "from -1 to 1"),
        ("never-charges", 5, "Call start_charging() first"),
        ("no-parentheses", 5, "write `me.start_charging()`"),
        ("sleeps", 4, "if world.time < 1"),
        ("state-in-world", 3, "global n"),
        ("two-numbers", 2, "angle_to((1.0, 0.5))"),
    ] {
        let file = format!("{name}.py");
        let log = match name {
            "sleeps" => folder.run("sim sleeps.py idle --duration 0.02").stderr,
            _ if name.starts_with("loops") => play(&folder, &file, "limits: { any_move: 0.1 }"),
            _ => play(&folder, &file, ""),
        };
        assert_message(&log, &format!("{file}:{line}: "), words);
        assert!(
            !log.contains("--game") && (words == "global n" || !log.contains("global")),
            "{log}"
        );
    }
    assert_eq!(play(&folder, "takes-15-ms.py", ""), "");
    folder.write("turret.py", include_str!("../fixtures/exploits/turret.py"));
    assert_eq!(folder.run("sim turret.py hunter --duration 8").stderr, "");
}

#[test]
fn more_mistakes_in_python_get_their_line_and_the_mend() {
    let folder = TestFolder::new();
    let cases = format!("\n{}", include_str!("../fixtures/mistakes/python.txt"));
    for case in cases.split("\n== ").skip(1) {
        let (heading, source) = case.split_once('\n').unwrap();
        let (place, words) = heading.split_once(" | ").unwrap();
        let log = folder.write("mine.py", source).run("sim mine.py idle --duration 0.1").stderr;
        assert_message(&log, &format!("mine.py:{place}: "), words);
    }
}

#[test]
fn sound_code_that_looks_like_a_mistake_gets_no_warning() {
    let source = "import math
best = 0
def move(world):
    me = world.me
    me.drive(0, 0)
    error = me.angle_to(world.enemy)
    degrees = error
    degrees *= 180 / math.pi
    if abs(degrees) > 10 and me.angle < 6.28:
        me.drive(-40 * error, 40 * error)
    for index in range(len(world.mine)):
        world.mine[index].drive(1 + 1, 0)
    best = 0
    for body in world.obstacles:
        best += 1
    me.start_charging()
    return me.turn_to(world.enemy)
";
    for source in [source, include_str!("../fixtures/mistakes/sound.py")] {
        assert_eq!(play(TestFolder::new().write("mine.py", source), "mine.py", ""), "");
    }
}

#[test]
fn giving_advice_never_fails_a_program_or_hides_its_error() {
    let folder = TestFolder::new();
    let run = |start: &str, body: &str| {
        folder.write("mine.py", format!("{start}\ndef move(world):\n    {body}\n"));
        folder.write("rules.yaml", "limits: { start: 60 }");
        let output = folder.run("sim mine.py idle --config rules.yaml --duration 0.1 --json");
        (output.json()["teams"][0]["verdict"].clone(), output.stderr)
    };
    let table = format!("table = [{}]", "1,22,333,".repeat(74_000));
    let sum = format!("x = 1; total = x{}", " + x".repeat(1200));
    let broken_explainer = "import sys; sys.modules['botfield._errors'] = None";
    for start in [&table, &sum, broken_explainer] {
        let (verdict, log) = run(start, "return 1");
        assert_eq!(verdict, "ok", "{log}");
    }
    for start in [&sum, broken_explainer] {
        let (_, log) = run(start, "1 / 0");
        assert_message(&log, "mine.py:3: error", "ZeroDivisionError");
        assert!(!log.contains("runner.py"), "{log}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn crashes_loops_and_slips_in_cpp_and_rust_get_their_line() {
    for (file, source) in COMPILED {
        let folder = TestFolder::new();
        folder.write(file, source);
        let mistakes = marked_mistakes(source);
        assert!(mistakes.len() > 10);
        for (number, line, words) in mistakes {
            let limit = if words.contains("loop") { 0.1 } else { 5.0 };
            let rules =
                format!("robot: {{ health: {} }}\nlimits: {{ any_move: {limit} }}", number.max(1));
            let log = play(&folder, file, &rules);
            assert_message(&log, &format!("{file}:{line}: "), words);
            assert!(log.matches(": error: ").count() <= 1, "{log}");
        }
    }
}

#[test]
fn a_compilers_errors_get_what_to_write_instead() {
    let cpp = "#include \"Common/IWorld.h\"
using namespace GameWorld::Strategy;
namespace Client::Strategy { struct Player {
void move(IWorld* world) {
    world->Me().drive(1, 1);
    if (world->Enemy().hp > 3) return;
    world->Me().AngleTo(1.0, 0.5);
} }; }";
    let rust = "use botfield_strategy::*;
#[derive(Default)] pub struct Player;
impl Strategy for Player {
fn play(&mut self, world: &mut World) {
    world.me().drive(1.0, 1.0);
    if world.enemy().hp > 3 { return }
    world.me().angle_to(1.0, 0.5);
} }";
    let folder = TestFolder::new();
    let log = play(folder.write("a.cpp", cpp), "a.cpp", "");
    let helps = ["capital M", "world->Drive(me, left, right)", "`Health`", "{1.0, 0.5}"];
    (4..)
        .zip(helps)
        .for_each(|(line, words)| assert_message(&log, &format!("a.cpp:{line}: help"), words));
    let log = play(folder.write("a.rs", rust), "a.rs", "");
    let helps = ["world.drive(me, left, right)", "`health`", "(1.0, 0.5)"];
    (5..)
        .zip(helps)
        .for_each(|(line, words)| assert_message(&log, &format!("a.rs:{line}: help"), words));
}

#[test]
fn check_says_why_a_strategy_never_hits_idle() {
    let folder = TestFolder::with_fixtures("students");
    folder.write(
        "backward.py",
        STARTER.replace("error = me.angle_to(enemy)", "error = -me.angle_to(enemy)"),
    );
    for (file, words) in [("never-charges.py", "it never charges"), ("backward.py", "faces away")] {
        let output = folder.run(&format!("check {file}")).assert_exit_code(0).stdout;
        assert_message(&output, "warning  it never hits `idle`", words);
    }
    folder.write("zone.py", "def move(world):\n    world.me.drive_to(world.zone)\n");
    for sound in ["hunter", "zone.py"] {
        let output = folder.run(&format!("check {sound}")).stdout;
        assert!(!output.contains("warning"), "{output}");
    }
}
