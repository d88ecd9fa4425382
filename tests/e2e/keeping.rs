//! Nothing that can't be made again is replaced, and what can is replaced without a trace.

use crate::support::Folder;

const SIM: &str = "sim hunter idle --duration 1 --replay m.mcap";

/// The command writes `name`. It must keep a stranger's file, and one of its own that was changed since.
#[track_caller]
fn assert_replaces_only_its_own(folder: &Folder, command: &str, name: &str) {
    let (stem, ending) = name.rsplit_once('.').unwrap();
    let [first, second] = ["old", "old-2"].map(|old| format!("{stem}.{old}.{ending}"));
    folder
        .write(name, "team\nRed\n")
        .run(command)
        .ends_with(0)
        .says(&format!("is kept as {first}"));
    folder.run(command).ends_with(0);
    assert!(!folder.path(&second).exists(), "{second}");
    let changed = [folder.read(name), b"my notes".into()].concat();
    folder.write(name, &changed).run(command).ends_with(0);
    assert_eq!([folder.read(&first), folder.read(&second)], [b"team\nRed\n".to_vec(), changed]);
}

#[test]
fn an_export_replaces_only_an_export_that_no_one_has_changed() {
    let folder = Folder::new();
    folder.json(SIM);
    for name in ["teams.csv", "end.png", "film.gif"] {
        assert_replaces_only_its_own(&folder, &format!("replay m.mcap --export {name}"), name);
    }
    folder.json("replay m.mcap --export end.png --at 0.5");
    assert!(!folder.path("end.old-3.png").exists());
}

#[test]
fn so_does_a_probes_plan_and_a_contests_earlier_results_and_cards_are_kept() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("out")).unwrap();
    assert_replaces_only_its_own(&folder, "probe plan --out out", "out/duel.collision.json");
    folder.json("contest init cup --teams a,b");
    assert_replaces_only_its_own(&folder, "contest export cup out", "out/standings.csv");

    let cards = folder.read("cup-cards.html");
    std::fs::rename(folder.path("cup"), folder.path("last-year")).unwrap();
    folder.json("contest init cup --teams c,d");
    assert_eq!(folder.read("cup-cards.old.html"), cards);
    folder.run("contest export cup out").ends_with(0).says("is kept as out/results.old.json");
}

#[cfg(all(feature = "vision", feature = "rerun"))]
#[test]
fn so_do_markers_and_reruns_files_and_every_lens_is_kept() {
    let folder = Folder::with_fixtures("lenses");
    assert_replaces_only_its_own(&folder, "markers --out thesis.pdf", "thesis.pdf");
    assert_replaces_only_its_own(&folder, "sim idle idle --duration 0.1 --rerun=m.rrd", "m.rrd");
    folder.json("calibrate lens --import euroc.yaml --out top.yaml");
    let first = folder.read("top.yaml");
    (0..2).for_each(|_| _ = folder.json("calibrate lens --import photon.json --out top.yaml"));
    assert!(folder.read("top.old.yaml") == first && !folder.path("top.old-2.yaml").exists());
}

#[test]
fn a_replay_replaces_a_simulated_match_and_keeps_an_arenas_a_dragged_one_or_another_programs() {
    let folder = Folder::new();
    let mut bag = mcap::Writer::new(std::io::Cursor::new(Vec::new())).unwrap();
    bag.finish().unwrap();
    let earlier =
        [std::fs::read("tests/formats/1/arena.mcap").unwrap(), bag.into_inner().into_inner()];
    for bytes in &earlier {
        folder.write("m.mcap", bytes).run(SIM).ends_with(0).says("is kept as m.old");
        folder.json(SIM);
    }
    assert_eq!([folder.read("m.old.mcap"), folder.read("m.old-2.mcap")], earlier);
    assert!(!folder.path("m.old-3.mcap").exists());
    folder.write("m.mcap", include_bytes!("../formats/1/dragged-and-crashed.mcap"));
    folder.run(SIM).ends_with(0).says("is kept as m.old-3.mcap");
    assert_eq!(folder.json("replay m.mcap --verify")["ticks"], 50);
}
