//! A referee's mistake shows its line, and blames no team.

use super::{SETUP_LINE, TICK_LINE, folder_with};

const SIM: &str = "sim idle idle --game game.py --duration 1";

#[test]
fn a_mistake_in_a_tick_shows_its_line_and_gives_no_result() {
    for (tick, cause) in [
        ("self.time > 0.1 and 1 / 0", "ZeroDivisionError"),
        ("self.a.place(5, 0.5)", "off the field"),
        ("self.publish('x', float('nan'))", "the value of `x`"),
        ("self.end(self.a)", "a team is a number"),
        ("self.a.hide_from(1)", "HAS_FOG"),
        ("self.add_ball(1, 0.5)", "only in `setup`"),
        ("self.a.x = 1", "body.place(x, y)"),
        ("self.scores[0] = None", "a score must be a number"),
        ("self.leader = None", "already has `leader`"),
        ("raise SystemExit", "SystemExit"),
    ] {
        let output = folder_with("", "", tick).run(&format!("{SIM} --json")).assert_exit_code(2);
        [TICK_LINE, cause, "no team is to blame"]
            .iter()
            .for_each(|words| output.assert_stderr_has(words));
        assert_eq!(output.stdout, "");
    }
}

#[test]
fn a_game_that_cannot_start_says_why() {
    let cases: [(&str, &str, &[&str]); 10] = [
        ("", "self.add_robot(2, 1, 0.5)", &[SETUP_LINE, "there is no team 2"]),
        ("", "self.add_zone('z', 1, 0.5)", &[SETUP_LINE, "either `radius`"]),
        ("", "if True print()", &["game.py", "line 7", "SyntaxError"]),
        ("NAME = 'duel'", "", &["built-in game"]),
        ("def timeup(self): pass", "", &["did you mean `time_up`?"]),
        ("SETTINGS = {'durations': 5}", "", &["did you mean `duration`?"]),
        ("ACTIONS = 'boost'", "", &["ACTIONS is a list"]),
        ("SETTINGS = {'tick': -1}", "", &["game.py: tick", "out of range"]),
        ("SETTINGS = {'ball': {'mas': 1}}", "", &["game.py: SETTINGS: ball.mas", "`mass`"]),
        ("", "self.add_wall(1, 0.5, 2, 1)", &["no room"]),
    ];
    for (members, setup, words) in cases {
        folder_with(members, setup, "pass").assert_refuses(SIM, words);
    }
    let folder = folder_with("", "", "pass");
    folder.assert_refuses("sim idle idle --game ahead.py", &["this is a strategy"]);
    folder.assert_refuses("sim idle idle idle --game game.py", &["takes 2 strategies, and got 3"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_referee_has_a_strategys_limits() {
    let slow_setup =
        "end = time.process_time() + 1.2; any(time.process_time() > end for _ in iter(int, 1))";
    folder_with("", slow_setup, "pass").run_json(SIM);
    folder_with("", "", "while True: pass")
        .assert_refuses(SIM, &[TICK_LINE, "a loop that never ends"]);
    folder_with("", "", "time.sleep(600)")
        .assert_refuses(SIM, &["no reply came", "no team is to blame"]);
    let hoard = "self.hoard = b'x' * (300 << 20); time.sleep(600)";
    folder_with("", "", hoard).assert_refuses(SIM, &["256 MiB", "no team is to blame"]);
}
