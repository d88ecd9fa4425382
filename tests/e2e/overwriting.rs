//! Tests when a command may overwrite a file. Output that can be made again is simply replaced, and
//! anything else is first kept under a name such as `NAME.old.EXT`.

use crate::support::TestFolder;

const SIM: &str = "sim hunter idle --duration 1 --replay m.mcap";

/// Checks that `command`, which writes the file `name`, backs up an unrelated file of that name and
/// an edited copy of its own output, but not its unchanged output.
#[track_caller]
fn assert_replaces_only_its_own(folder: &TestFolder, command: &str, name: &str) {
    let (stem, extension) = name.rsplit_once('.').unwrap();
    let [first, second] = ["old", "old-2"].map(|old| format!("{stem}.{old}.{extension}"));
    folder
        .write(name, "team\nRed\n")
        .run(command)
        .assert_exit_code(0)
        .assert_stderr_has(&format!("is kept as {first}"));
    folder.run(command).assert_exit_code(0);
    assert!(!folder.path(&second).exists(), "{second}");
    let changed = [folder.read(name), b"my notes".into()].concat();
    folder.write(name, &changed).run(command).assert_exit_code(0);
    assert_eq!([folder.read(&first), folder.read(&second)], [b"team\nRed\n".to_vec(), changed]);
}

#[test]
fn an_export_replaces_only_an_export_that_no_one_has_changed() {
    let folder = TestFolder::new();
    folder.run_json(SIM);
    for name in ["teams.csv", "end.png", "film.gif"] {
        assert_replaces_only_its_own(&folder, &format!("replay m.mcap --export {name}"), name);
    }
    folder.run_json("replay m.mcap --export end.png --at 0.5");
    assert!(!folder.path("end.old-3.png").exists());
}

#[test]
fn probe_plans_contest_results_and_cards_are_backed_up_before_they_are_replaced() {
    let folder = TestFolder::new();
    std::fs::create_dir(folder.path("out")).unwrap();
    assert_replaces_only_its_own(&folder, "probe plan --out out", "out/duel.collision.json");
    folder.run_json("contest init cup --teams a,b");
    assert_replaces_only_its_own(&folder, "contest export cup out", "out/standings.csv");

    let cards = folder.read("cup-cards.html");
    std::fs::rename(folder.path("cup"), folder.path("last-year")).unwrap();
    folder.run_json("contest init cup --teams c,d");
    assert_eq!(folder.read("cup-cards.old.html"), cards);
    folder
        .run("contest export cup out")
        .assert_exit_code(0)
        .assert_stderr_has("is kept as out/results.old.json");
}

#[cfg(all(feature = "vision", feature = "rerun"))]
#[test]
fn marker_sheets_rerun_files_and_lenses_are_backed_up_before_they_are_replaced() {
    let folder = TestFolder::with_fixtures("lenses");
    assert_replaces_only_its_own(&folder, "markers --out thesis.pdf", "thesis.pdf");
    assert_replaces_only_its_own(&folder, "sim idle idle --duration 0.1 --rerun=m.rrd", "m.rrd");
    folder.run_json("calibrate lens --import euroc.yaml --out top.yaml");
    let first = folder.read("top.yaml");
    (0..2).for_each(|_| _ = folder.run_json("calibrate lens --import photon.json --out top.yaml"));
    assert!(folder.read("top.old.yaml") == first && !folder.path("top.old-2.yaml").exists());
}

#[test]
fn a_replay_replaces_a_simulated_match_and_keeps_an_arenas_a_dragged_one_or_another_programs() {
    let folder = TestFolder::new();
    let mut foreign_mcap = mcap::Writer::new(std::io::Cursor::new(Vec::new())).unwrap();
    foreign_mcap.finish().unwrap();
    let earlier = [
        std::fs::read("tests/formats/1/arena.mcap").unwrap(),
        foreign_mcap.into_inner().into_inner(),
    ];
    for bytes in &earlier {
        folder
            .write("m.mcap", bytes)
            .run(SIM)
            .assert_exit_code(0)
            .assert_stderr_has("is kept as m.old");
        folder.run_json(SIM);
    }
    assert_eq!([folder.read("m.old.mcap"), folder.read("m.old-2.mcap")], earlier);
    assert!(!folder.path("m.old-3.mcap").exists());
    folder.write("m.mcap", include_bytes!("../formats/1/dragged-and-crashed.mcap"));
    folder.run(SIM).assert_exit_code(0).assert_stderr_has("is kept as m.old-3.mcap");
    assert_eq!(folder.run_json("replay m.mcap --verify")["ticks"], 50);
}
