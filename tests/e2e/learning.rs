//! Tests the batches that the Python package is built on, for games in a Python file and for what a
//! training run stores.

use botfield::learn::{self, Batch, BatchBuffers};
use serde_json::{Value, json};

use crate::support::TestFolder;

const BEACON: &str = include_str!("../fixtures/games/beacon.py");

/// Returns a batch's options as JSON, with `changes` over the Python package's defaults.
fn options(changes: &Value) -> String {
    let mut options = json!({
        "count": 1, "observation": "vector", "settings": {}, "profiles": [], "vary": 0.0,
        "teammates": "random", "swap_sides": false, "repeat": 1, "restarts": true,
        "rewards": { "score": 1.0 },
    });
    options.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    options.to_string()
}

fn open(changes: &Value) -> Box<dyn Batch> {
    learn::open(&options(changes), || false).unwrap()
}

/// Plays one step with `actions`, or else resets with seed 7. Returns the observations and rewards.
fn advance(batch: &mut dyn Batch, actions: Option<&[f32]>) -> botfield::Result<[Vec<f32>; 2]> {
    let layout = batch.layout();
    let agents = layout.count * layout.agents.len();
    let (mut numbers, mut rewards) = (vec![0.0; agents * layout.numbers], vec![0.0; agents]);
    let buffers = BatchBuffers {
        numbers: &mut numbers,
        pictures: &mut [],
        rewards: &mut rewards,
        outcomes: &mut vec![0; agents],
        dones: &mut vec![false; layout.count],
    };
    match actions {
        Some(actions) => batch.step(actions, buffers)?,
        None => batch.reset(7, buffers)?,
    }
    Ok([numbers, rewards])
}

#[test]
fn a_batch_of_a_game_in_a_file_scores_restarts_and_reports_its_referees_line() {
    let folder = TestFolder::new();
    folder.write("mine.py", BEACON.replace("IS_FAULTY = False", "IS_FAULTY = True"));
    let game = folder.path("mine.py");
    let batch =
        &mut *open(&json!({ "game": game, "count": 3, "repeat": 30, "profiles": ["ideal"] }));
    assert_eq!(
        (batch.layout().actions, &batch.layout().agents),
        (3, &vec!["a_0".into(), "b_0".into()])
    );
    let [first_observations, _] = advance(batch, None).unwrap();
    let second_pings = [0.3, 0.0, 0.0, 0.0, 0.0, 1.0].repeat(3);
    assert_eq!(advance(batch, Some(&second_pings)).unwrap()[1], [0.0, 30.0].repeat(3));
    // A match has 50 ticks, and the next one keeps nothing of it.
    assert_eq!(
        advance(batch, Some(&second_pings)),
        Ok([first_observations, [0.0, 20.0].repeat(3)])
    );

    let error = advance(batch, Some(&[1.0; 18])).unwrap_err().to_string();
    assert!(error.starts_with("mine.py:28: RuntimeError: both robots ping"), "{error}");
    assert!(advance(batch, Some(&second_pings)).unwrap_err().to_string().contains("call reset()"));
    advance(batch, None).unwrap();
    assert_eq!(advance(batch, Some(&second_pings)).unwrap()[1], [0.0, 30.0].repeat(3));
}

#[test]
fn teams_of_unequal_size_keep_their_sides() {
    let folder = TestFolder::new();
    let extra_robot = "self.add_robot(0, 1.0, 0.2)\n        self.add_ball";
    folder.write("mine.py", BEACON.replace("self.add_ball", extra_robot));
    let batch = open(&json!({ "game": folder.path("mine.py"), "swap_sides": true }));
    assert_eq!(batch.layout().agents, ["a_0", "a_1", "b_0"]);
}

#[test]
fn what_a_run_stores_needs_none_of_its_files() {
    let folder = TestFolder::new();
    folder
        .write("mine.py", BEACON)
        .write("rules.yaml", "points: 3")
        .write("slow.yaml", "motor: { lag: 0.3 }");
    let mut changes = json!({
        "game": folder.path("mine.py"), "config": folder.path("rules.yaml"),
        "profiles": [folder.path("slow.yaml")], "repeat": 10,
    });
    let step = |changes: &Value| {
        let batch = &mut *open(changes);
        advance(batch, None)
            .and_then(|_| advance(batch, Some(&[1.0, 0.5, 1.0, 0.0, 0.0, 0.0])))
            .unwrap()
    };
    let with_files = step(&changes);
    assert_eq!(with_files[1], [30.0, 0.0]);
    changes["stored"] = learn::store_run(&options(&changes), false).unwrap().parse().unwrap();
    drop(folder);
    assert_eq!(step(&changes), with_files);
}

#[test]
fn a_run_of_the_first_release_keeps_its_observations() {
    let mut changes = json!({ "game": "duel", "repeat": 100, "opponent": "idle", "duration": 3 });
    changes["stored"] = learn::store_run(&options(&changes), true).unwrap().parse().unwrap();
    let batch = &mut *open(&changes);
    advance(batch, None).unwrap();
    let [observation, _] = advance(batch, Some(&[0.4, 0.3, 1.0])).unwrap();
    // botfield gave these before the duel's defaults changed.
    let expected: [f32; 45] = [
        1.0, 1.0, -0.9078, -0.4195, 0.0058, 0.0031, 0.3333, 0.0, 0.0, 1.0, -0.7059, -0.8144, 1.0,
        -0.6357, -0.0517, -0.9235, -0.3837, 1.0, 0.0, -0.1004, -0.1035, -0.6272, 0.0352, -0.5012,
        0.0664, -0.2225, -0.1311, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0,
        0.0, 0.0, 0.0, 0.0, 0.0,
    ];
    assert_eq!(observation.len(), expected.len());
    assert!(observation.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{observation:?}");
    let shaping = json!({ "score": 0.02, "damage": 1.0, "aim": 0.3 });
    for (term, weight) in shaping.as_object().unwrap() {
        assert_eq!(&changes["stored"]["shaping"][term], weight);
    }
}

#[test]
fn a_batch_observes_the_obstacles_of_its_profiles_site() {
    let hall = |radii| format!("site: {{ width: 2, height: 1, obstacle_radii: {radii} }}\n");
    let length = |changes: Value| open(&changes).layout().numbers;
    let among_two = length(json!({ "game": "duel", "settings": { "obstacles": { "count": 2 } } }));
    assert_ne!(among_two, length(json!({ "game": "duel" })));
    let profiles = ["typical".into(), hall("[0.05, 0.07]")];
    assert_eq!(length(json!({ "game": "duel", "profiles": profiles })), among_two);

    let unlike = options(&json!({ "game": "duel", "profiles": [hall("[]"), hall("[0.05]")] }));
    let error = learn::open(&unlike, || false).err().unwrap();
    assert!(error.to_string().contains("observations of different shapes"), "{error}");
}
