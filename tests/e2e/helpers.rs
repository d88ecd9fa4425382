//! Tests the SDKs' line of sight, paths and steering, and the worlds that unit tests build.

use crate::support::TestFolder;

const NAVIGATORS: [(&str, &str); 3] = [
    ("py", include_str!("../../sdk/cases/navigator.py")),
    ("cpp", include_str!("../../sdk/cases/navigator.cpp")),
    ("rs", include_str!("../../sdk/cases/navigator.rs")),
];
const MANUAL: &str = include_str!("../../docs/student/helpers.md");

#[test]
fn all_three_sdks_give_the_same_answers_and_the_same_match_in_every_game() {
    let folder = TestFolder::with_fixtures("helpers");
    let to_swimming = ["drive_to", "turn_to"].map(|name| (name, "swim_to"));
    let to_swimming = [to_swimming, ["DriveTo", "TurnTo"].map(|name| (name, "SwimTo"))].concat();
    for (flags, header, namespace, module, renames) in [
        ("dodger --config staircase.yaml --duration 12", "IWorld", "Strategy", "duel", &[][..]),
        ("scripted --game football --duration 8", "General", "General", "general", &[]),
        ("idle --game robomaster --duration 20", "RoboMaster", "RoboMaster", "robomaster", &[]),
        ("idle --game fish-grab --duration 30", "Fish", "Pool", "fish", &to_swimming),
    ] {
        let [python, cpp, rust] = NAVIGATORS.map(|(extension, source)| {
            let source = source
                .replace("IWorld.h", &format!("{header}.h"))
                .replace("GameWorld::Strategy", &format!("GameWorld::{namespace}"))
                .replace("::duel::", &format!("::{module}::"));
            let source = renames.iter().fold(source, |source, (old, new)| source.replace(old, new));
            folder.write(&format!("mine.{extension}"), source);
            let output = folder.run(&format!("sim mine.{extension} {flags} --json"));
            let answers = output.stderr.lines().filter_map(|line| line.split_once("answer "));
            let answers: Vec<String> = answers.map(|(_, answer)| answer.into()).collect();
            assert!(answers.len() > 30, "{}", output.stderr);
            (output.json(), answers)
        });
        assert_eq!(python.0["teams"][0]["verdict"], "ok");
        assert_eq!(python, cpp, "{flags}");
        assert_eq!(python, rust, "{flags}");
    }
}

#[test]
fn line_of_sight_foretells_which_shots_the_referee_counts() {
    let folder = TestFolder::with_fixtures("helpers");
    let mut totals = [0, 0];
    for seed in 1..=3 {
        let flags = format!("--config spotting.yaml --profile ideal --duration 20 --seed {seed}");
        let output = folder.run(&format!("sim spotter.py random {flags} --json"));
        let stats = &output.json()["teams"][0]["stats"];
        let [clear, not_clear] =
            ["clear", "blocked"].map(|word| output.stderr.matches(word).count());
        assert_eq!([&stats["hits"], &stats["shots"]], [clear, clear + not_clear]);
        totals = [totals[0] + clear, totals[1] + not_clear];
    }
    assert!(totals.iter().all(|shots| *shots > 50), "too few of one kind: {totals:?}");
}

#[test]
fn every_kind_of_robot_arrives_turns_and_stays_still() {
    let folder = TestFolder::with_fixtures("helpers");
    for (profile, seconds) in
        [("typical", 16), ("ideal", 16), ("xrp", 20), ("thymio", 28), ("ros2", 26)]
    {
        let flags = format!("--config parking.yaml --profile {profile} --duration {seconds}");
        let log = folder.run(&format!("sim parker.py idle {flags}")).stderr;
        assert!(log.contains("parked"), "{profile}: {log}");
    }
}

#[test]
fn the_manuals_example_beats_hunter_and_spares_the_gears() {
    let example = MANUAL.split("```").nth(1).unwrap().strip_prefix("python").unwrap();
    let folder = TestFolder::new();
    let table = folder.write("mine.py", example).run_json("league mine.py hunter --matches 4");
    assert_eq!(table["standings"][0]["name"], "mine");
    assert!(table["standings"][0]["wins"].as_u64().unwrap() >= 3, "{table}");
    let rate = crate::sdks::reversals_a_second(&folder, "mine.py");
    assert!(rate < 1.5, "{rate}");
}

#[cfg(unix)]
#[test]
fn plain_python_runs_a_students_unit_tests_with_only_the_executable() {
    let folder = TestFolder::with_fixtures("helpers");
    folder.run_json("new python");
    // `-S` hides any installed package.
    let mut command = std::process::Command::new("python3");
    command.args(["-S", "-m", "unittest"]).current_dir(folder.path(""));
    command.env("BOTFIELD_CACHE", folder.path("cache"));
    let output = TestFolder::spawn(&mut command).finish().assert_exit_code(0);
    output.assert_stderr_has("Ran 14 tests");

    // An installed package isn't hidden.
    std::fs::create_dir_all(folder.path("site/botfield")).unwrap();
    for file in ["__init__", "common", "rl"] {
        folder.write(&format!("site/botfield/{file}.py"), "");
    }
    let mut command = std::process::Command::new("python3");
    command.args(["-S", "-c", "import botfield.rl"]).current_dir(folder.path(""));
    TestFolder::spawn(command.env("PYTHONPATH", "site")).finish().assert_exit_code(0);
}
