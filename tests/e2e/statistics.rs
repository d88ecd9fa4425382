//! Tests the statistics of a match and of a league, and the matches that a league points to.

use serde_json::{Value, json};

use crate::support::TestFolder;

/// Two robots on one line, 1.4 m apart. The first faces away.
const STARTS: &str = "units: [{ x: 0.3, y: 0.5, angle: 3.14159 }, { x: 1.7, y: 0.5, angle: 0 }]";

fn cover_seconds(result: &Value) -> [i64; 2] {
    [0, 1].map(|team| result["teams"][team]["stats"]["cover_seconds"].as_i64().unwrap())
}

#[test]
fn cover_is_what_stops_a_shot_on_a_robots_own_half_of_the_line() {
    let folder = TestFolder::new();
    let play = |strategy: &str, yaml: String| {
        folder.write("scene.yaml", format!("zone: {{ period: 0 }}\n{yaml}"));
        let flags = "--config scene.yaml --duration 10 --profile ideal";
        cover_seconds(&folder.run_json(&format!("sim {strategy} idle {flags}")))
    };
    let obstacle_at = |x: f64, y: f64| {
        let obstacle = format!("obstacles: [{{ x: {x}, y: {y}, angle: 0 }}]");
        format!("obstacles: {{ count: 1 }}\nstarts: {{ {STARTS}, {obstacle} }}")
    };
    // An obstacle's radius is 0.1 m.
    assert_eq!(play("idle", obstacle_at(0.6, 0.59)), [10, 0]);
    assert_eq!(play("idle", obstacle_at(0.6, 0.61)), [0, 0]);
    assert_eq!(play("idle", obstacle_at(1.4, 0.5)), [0, 10]);
    assert_eq!(play("idle", obstacle_at(1.0, 0.5)), [10, 10]);
    let wall = "walls: [{ x: 1.3, y: 0.5, length: 0.04, width: 0.3 }]";
    let open = format!("obstacles: {{ count: 0 }}\nstarts: {{ {STARTS} }}");
    assert_eq!(play("idle", format!("{open}\n{wall}")), [0, 10]);

    // This robot faces up, and leaves its cover within a few ticks of 4 s.
    folder.write("leaver.py", "def move(world):\n    world.me.drive(*[world.time > 4] * 2)\n");
    assert_eq!(play("leaver.py", obstacle_at(0.6, 0.41).replace("3.14159", "1.5708")), [4, 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn cpu_time_is_measured_kept_by_the_replay_and_known_after_a_crash() {
    let folder = TestFolder::new();
    let burn = "import time\ndef move(world):\n    end = time.process_time() + 0.004\n    \
                while time.process_time() < end: pass\n    assert world.tick < 50\n";
    folder.write("busy.py", burn);
    let run = |arguments: &str| folder.run(arguments).assert_exit_code(0);
    let is_right = |cpu_ms: &Value| (3.0..8.0).contains(&cpu_ms.as_f64().unwrap());
    let played = run("sim busy.py idle --duration 1 --replay m.mcap --json").json_with_cpu();
    assert!(is_right(&played["teams"][0]["cpu_ms"]), "{played}");
    assert_eq!(played["teams"][1].get("cpu_ms"), None);
    assert_eq!(run("replay m.mcap --verify --json").json_with_cpu(), played);
    let table = run("league idle busy.py --matches 1 --json").json_with_cpu();
    assert_eq!(table["standings"][1]["failures"], 1);
    assert!(is_right(&table["cpu_ms"]["busy"]), "{table}");
}

#[test]
fn a_leagues_totals_are_its_matches_and_each_command_shows_the_loss_that_it_names() {
    let folder = TestFolder::new();
    folder.write("short.yaml", "robot: { health: 25 }");
    let league = "league hunter --jobs=2 dodger random --matches 6 --seed 5 --config short.yaml";
    let table = folder.run_json(&format!("{league} --list"));
    let results = table["results"].as_array().unwrap();
    for standing in table["standings"].as_array().unwrap() {
        for key in ["shots", "hits", "damage", "cover_seconds"] {
            let teams = results.iter().flat_map(|result| result["teams"].as_array().unwrap());
            let own = teams.filter(|team| team["name"] == standing["name"]);
            let sum: i64 = own.map(|team| team["stats"][key].as_i64().unwrap()).sum();
            assert_eq!(standing["stats"][key], sum);
        }
    }
    let text = folder.run(league).assert_exit_code(0).stdout;
    let commands = text.lines().filter_map(|line| line.strip_prefix("    botfield "));
    let highlights = table["worth_watching"].as_array().unwrap();
    assert!(highlights.len() >= 3 && commands.clone().count() == highlights.len(), "{text}");
    for (highlight, command) in highlights.iter().zip(commands) {
        let shown = folder.run_json(command.strip_suffix(" --watch").unwrap());
        let listed = &results[highlight["match"].as_u64().unwrap() as usize];
        assert_eq!(shown["digest"], listed["digest"]);
        let winner = &shown["teams"][shown["winner"].as_u64().unwrap() as usize];
        assert_eq!(winner["name"], highlight["rival"]);
    }
    let recorded = folder.run("league idle hunter --matches 1 --config short.yaml --replay kept");
    let file = std::path::Path::new("kept").join("match-0.mcap");
    assert!(recorded.stdout.contains(&format!("botfield replay {} --watch", file.display())));
}

#[test]
fn a_lead_is_remembered_after_it_is_lost() {
    let folder = TestFolder::new();
    // The first robot takes 10 with one shot, and then loses 2 a second to the second in the zone.
    let starts = "units: [{ x: 0.3, y: 0.5, angle: 0 }, { x: 1.0, y: 0.5, angle: 3.14159 }]";
    let zone = "zone: { period: 100, drain: 2, places: [{ x: 1.0, y: 0.5 }] }";
    folder
        .write("scene.yaml", format!("obstacles: {{ count: 0 }}\nstarts: {{ {starts} }}\n{zone}"));
    folder
        .write("once.py", "def move(world):\n    if world.tick == 0: world.me.start_charging()\n");
    let result =
        folder.run_json("sim once.py idle --config scene.yaml --duration 10 --profile ideal");
    // By the shot at 2 s the zone has taken 4, and by the end 20.
    assert_eq!([0, 1].map(|team| &result["teams"][team]["largest_lead"]), [&json!(6), &json!(10)]);
}
