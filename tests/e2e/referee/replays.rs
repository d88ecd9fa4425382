//! A replay of a refereed game stands alone.

use super::folder_with;

#[test]
fn a_replay_is_verified_and_exported_with_no_game_file_and_no_python() {
    let tick = "self.scores[random.randrange(2)] += 1; self.draw_circle(self.a, 0.2); \
                self.a.limit(random.random()); random.random() < 0.05 and self.ball.place(1, 0.8)";
    let folder = folder_with("", "self.ball = self.add_ball(1, 0.5)", tick);
    let played = folder.run_json("sim random random --game game.py --duration 3 --replay m.mcap");
    folder.write("game.py", "open('ran', 'w')");
    for flags in ["--verify", "--export m.png", "--export m.csv", "--ghost"] {
        let mut command = folder.command(&format!("replay m.mcap --json {flags}"));
        command.env("BOTFIELD_PYTHON", "no-such-python");
        let replayed =
            crate::support::TestFolder::spawn(&mut command).finish().assert_exit_code(0).json();
        assert_eq!(
            [&replayed["digest"], &replayed["teams"]],
            [&played["digest"], &played["teams"]]
        );
    }
}

#[test]
fn a_spoiled_match_leaves_a_replay_with_no_winner() {
    let folder = folder_with("", "", "self.scores[0] += 1; assert self.scores[0] <= 10");
    folder.run("sim idle idle --game game.py --replay m.mcap").assert_exit_code(2);
    let replayed = folder.run_json("replay m.mcap --verify");
    assert!(replayed["winner"].is_null());
    assert_eq!([&replayed["ticks"], &replayed["teams"][0]["score"]], [10, 10]);
    assert_eq!([&replayed["teams"][0]["verdict"], &replayed["teams"][1]["verdict"]], ["ok", "ok"]);
}

#[test]
fn a_replay_that_names_a_file_as_its_game_does_not_get_it_run() {
    use botfield::duel::Duel;
    use botfield::{Entrant, MatchRunner, Profile, ReplayTarget};

    let folder = folder_with("", "", "pass");
    let marker = folder.path("ran");
    folder.write("game.py", format!("open({marker:?}, 'w')"));
    let stop = std::sync::atomic::AtomicBool::new(true);
    let runner = MatchRunner::simulated("game.py", Duel::standard().unwrap(), Profile::ideal(), 1);
    let target = ReplayTarget::File(&folder.path("m.mcap"));
    let recorded = runner.unwrap().stop_on(&stop).record(
        target,
        vec![Entrant::idle(), Entrant::idle()],
        &mut [],
    );
    recorded.unwrap().into_result().unwrap();
    folder.run("replay m.mcap").assert_exit_code(2);
    folder.run("calibrate dynamics --log m.mcap --out p.yaml").assert_exit_code(2);
    assert!(!marker.exists());
    // The file does leave its mark when it is run.
    folder.run("sim idle idle --game game.py").assert_exit_code(2);
    assert!(marker.exists());
}
