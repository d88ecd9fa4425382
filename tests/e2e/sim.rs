//! Tests `botfield sim`: its results, its pinned digests, its settings and its errors.

use serde_json::json;

use crate::support::TestFolder;

#[test]
fn hunter_kills_idle_and_the_json_has_the_promised_keys() {
    let result = TestFolder::new().run_json("sim hunter idle");
    assert_eq!((&result["winner"], &result["reason"]), (&json!(0), &json!("kill")));
    let cover = result["teams"][1]["stats"]["cover_seconds"].as_u64().unwrap();
    let stats = json!({ "shots": 0, "hits": 0, "damage": 0, "cover_seconds": cover });
    let idle = json!({ "name": "idle", "score": 0, "verdict": "ok", "stats": stats });
    assert_eq!((&result["teams"][0]["name"], &result["teams"][1]), (&json!("hunter"), &idle));
    let [shots, hits, damage] =
        ["shots", "hits", "damage"].map(|key| result["teams"][0]["stats"][key].as_u64().unwrap());
    // A hit takes at most 10 of the 100 health, and the zone takes the rest.
    assert!(shots >= hits && (50..=10 * hits).contains(&damage), "{result}");
    assert!(result["ticks"].as_u64().unwrap() > 300);
}

/// This fails if the rules, the physics or the random draws change. Old replays would then no
/// longer verify.
#[test]
fn digests_are_pinned() {
    let digest = |flags| {
        let arguments = format!("sim hunter dodger --seed 7 {flags}");
        TestFolder::new().write_classic_rules("").run_json(&arguments)["digest"].clone()
    };
    assert_eq!(
        [digest("--game duel"), digest("--game duel-projected")],
        ["2d3be4edf74985ab", "8684d5420de3a66a"]
    );
    assert_eq!(
        [digest("--config classic.yaml"), digest("--config classic.yaml --profile ideal")],
        ["0a2a2e05a32a2720", "cd23a91d86c96327"]
    );
}

#[test]
fn settings_profile_and_duration_take_effect() {
    let folder = TestFolder::new();
    folder
        .write("rules.yaml", "\u{feff}Tick: 0,01\r\nrobot: { health: 7 }\r\n")
        .write("slow.yaml", "robot: { top_speed: 0.1 }");
    let result = folder.run_json("sim idle idle --config rules.yaml --duration 1,5");
    assert_eq!(
        (&result["winner"], &result["reason"], &result["ticks"]),
        (&json!(null), &json!("time"), &json!(150))
    );
    assert_eq!(result["teams"][1]["score"], 7);
    assert_ne!(
        folder.run_json("sim hunter idle --profile slow.yaml")["digest"],
        folder.run_json("sim hunter idle")["digest"]
    );
}

#[test]
fn bad_input_gets_its_cause_and_its_fix() {
    let folder = TestFolder::new();
    folder
        .write("rules.yaml", "gun:\n  damge: 3\n")
        .write("notes.txt", "hello")
        .write("mine.py", "");
    folder.assert_refuses(
        "sim hunter idle --config rules.yaml",
        &["rules.yaml:2: gun.damge", "did you mean `damage`?"],
    );
    folder.assert_refuses(
        "sim hunter idle --profile nowhere.yaml",
        &["nowhere.yaml: there is no such file"],
    );
    folder
        .write("empty.yaml", "")
        .assert_refuses("sim hunter idle --profile empty.yaml", &["is empty"]);
    folder.assert_refuses("sim huntr idle", &["did you mean `hunter`?"]);
    folder.assert_refuses("sim mine idle", &["did you mean `mine.py`?"]);
    folder.assert_refuses("sim notes.txt idle", &["neither a source file nor an executable"]);
    folder.assert_refuses("sim hunter", &["takes 2 to 4 strategies", "`idle` does nothing"]);
    folder.assert_refuses("sim hunter idle --game chess", &["the games are: duel"]);
    folder.assert_refuses("sim hunter idle --duration -1", &["give a number of seconds"]);
    folder.assert_refuses("sim hunter idle --map field.png", &["has no map"]);
    folder.assert_refuses(
        "sim hunter idle --replay no/such/folder.mcap",
        &["create its folder first"],
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_scripts_watched_match_ends_although_its_file_is_saved() {
    let folder = TestFolder::new();
    // The strategy saves its own file whenever it starts, as a trainer may at any time.
    let source = "open('mine.py', 'a').write('#')\ndef move(world): pass\n";
    folder.write("mine.py", source);
    for words in ["sim --json", "sim", "league --match 0"] {
        let rest = "mine.py idle --watch --listen 127.0.0.1:0 --duration 0.6";
        let mut command = folder.command(&format!("{words} {rest}"));
        // With no desktop, no page is opened.
        command.env("DISPLAY", "").env("WAYLAND_DISPLAY", "").env("BROWSER", "");
        let output = TestFolder::spawn(&mut command).finish().assert_exit_code(0);
        assert!(!output.stderr.contains("restarted"), "{}", output.stderr);
    }
    assert!(folder.read("mine.py").ends_with(b"\n###"));
}
