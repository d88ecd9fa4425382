//! Tests contests whose game is a referee in a Python file, which may be faulty.

use serde_json::{Value, json};

use super::{BEACON, IDLE, TestContest, column, request};
use crate::support::TestFolder;

const CPP_PINGER: &str = r#"
#include "Common/General.h"
using namespace GameWorld::General;
namespace Client { namespace Strategy {
class Player {
public:
    void Move(IWorld* world) { if (world->Tick() < 20) world->Perform(world->Me(), "ping"); }
};
} }"#;
const RUST_PINGER: &str = r#"
use botfield_strategy::general::{Strategy, World};
#[derive(Default)]
pub struct Player {}
impl Strategy for Player {
    fn play(&mut self, world: &mut World) {
        if world.tick < 10 { world.perform(world.me(), "ping", 1.0); }
    }
}"#;

/// Returns a Python strategy that pings with this value in every tick.
fn pinger(value: i32) -> String {
    format!("def move(world):\n    print('secret')\n    world.me.perform('ping', {value})\n")
}

fn faulty_beacon() -> String {
    BEACON.replace("IS_FAULTY = False", "IS_FAULTY = True")
}

fn scores(played: &Value) -> Value {
    column(&played["report"]["teams"], "score")
}

#[test]
fn a_game_in_a_file_plays_entries_in_three_languages_from_trial_to_export_without_the_file() {
    // The referee fails wherever it can see the contest's folder, as it could unconfined.
    let guarded = format!("{BEACON}\nimport os\nassert not os.path.exists(\"FOLDER/cup/lock\")\n");
    let contest = TestContest::of_referee("py,cpp,rs", BEACON);
    let guarded = guarded.replace("FOLDER", &contest.folder.path("").to_string_lossy());
    let mut rules = contest.get(0, "rules")["rules"].take();
    assert_eq!([&rules["game"], &rules["referee"]], ["beacon", BEACON]);
    rules["referee"] = guarded.into();
    contest.post(0, "organiser/settings", json!({ "rules": rules }));

    let python = format!("GAME = 'mine.py'\n{}", pinger(1));
    for (team, (file, source)) in
        [("a.py", python.as_str()), ("a.cpp", CPP_PINGER), ("a.rs", RUST_PINGER)]
            .into_iter()
            .enumerate()
    {
        let judged = contest.submit(team, file, source);
        assert_eq!(judged["status"], "ok", "{judged}");
    }
    let standings = contest.settled_standings();
    assert_eq!(column(&standings, "name"), json!(["py", "cpp", "rs"]));
    assert_eq!(column(&standings, "wins"), json!([4, 2, 0]));

    // A ping is worth two points in this contest, and a match has 50 ticks.
    let challenge = contest.challenge(1, "py");
    assert_eq!(scores(&challenge), json!([40, 100]));
    let path = format!("team/matches/{}", challenge["id"]);
    let home = TestFolder::new();
    home.write("m.mcap", contest.raw_request(1, &format!("{path}/replay"), None).1);
    assert_eq!(home.run_json("replay m.mcap --verify")["digest"], challenge["report"]["digest"]);
    let replay = home.read("m.mcap");
    let mut messages = mcap::MessageStream::new(&replay).unwrap().map(Result::unwrap);
    assert!(messages.all(|message| !String::from_utf8_lossy(&message.data).contains("secret")));
    let page = contest.post(1, &format!("{path}/watch"), json!({}))["url"].take();
    let address = format!("{}{}?", contest.url, &page.as_str().unwrap()[1..]);
    assert_eq!(request(&address, "", "", None).unwrap().0, 200);

    contest.post(0, "organiser/finals", json!({ "venue": "show", "top": 2 }));
    let called = contest.call_final();
    assert_eq!(scores(&called), json!([100, 40]));
    assert_eq!(contest.play_again(&called)["report"]["digest"], called["report"]["digest"]);
    let (_, matches) = contest.raw_request(0, "organiser/export/matches.csv", None);
    assert!(String::from_utf8(matches).unwrap().contains(",py,cpp,py,100,40,ok,ok,time,"));
}

#[test]
fn a_referees_error_costs_no_team_anything_and_the_organiser_can_mend_it() {
    let contest = TestContest::of_referee("a,b,c", &faulty_beacon());
    let strategies = [pinger(1), pinger(1), IDLE.into()];
    (0..3).for_each(|team| _ = contest.submit(team, "a.py", &strategies[team]));
    let held = contest.submit(2, "backwards.py", &pinger(-1));
    assert_eq!(held["status"], "held");
    assert_eq!(contest.get(2, "team")["counts"], 3);
    // Only the two matches between `a` and `b` are spoiled, and the ladder finishes without them.
    let standings = contest.settled_standings();
    assert_eq!(
        ["wins", "losses", "forfeits", "left"].map(|key| column(&standings, key)),
        [json!([2, 2, 0]), json!([0, 0, 4]), json!([0, 0, 0]), json!([0, 0, 0])]
    );
    let challenge = format!("contest challenge b {}", contest.access_flags(0));
    let refusal = contest.folder.run(&challenge).assert_exit_code(1);
    refusal.assert_stderr_has("no team is to blame");
    // The error's text could tell a team what the fog hides.
    let shown = [refusal.stderr, held.to_string(), contest.get(0, "team").to_string()].concat();
    assert!(
        !shown.contains("RuntimeError")
            && !contest.get(0, "contest").to_string().contains("Runtime")
    );

    let errors = contest.get(0, "organiser")["referee_errors"].take();
    let summary = errors.as_array().unwrap().iter().map(|error| {
        let place = error["error"].as_str().unwrap().lines().next().unwrap();
        format!("{place} {} {}", error["matches"], error["submissions"])
    });
    assert_eq!(
        summary.collect::<Vec<_>>(),
        [
            "beacon.py:28: RuntimeError: both robots ping 3 0",
            "beacon.py:30: RuntimeError: a robot pings backwards 0 1"
        ]
    );
    contest.assert_refuses(0, "organiser/finals", Some(json!({})), "1 submissions and 2 matches");

    // The first final is spoiled too. Replacing the referee lets the finals go on.
    contest.post(0, "organiser/finals", json!({ "top": 2, "unfinished": true }));
    contest
        .poll_until(0, "organiser", |overview| overview["finals_matches"][0]["state"] == "spoiled");
    let folder = &contest.folder;
    folder.write("broken.py", BEACON.replace("pings = [", "pings = 1 / 0 * ["));
    folder.assert_refuses("contest referee cup broken.py", &["ZeroDivisionError"]);
    assert_eq!(folder.run_json("contest referee cup")["referee"], faulty_beacon());
    folder.write("mended.py", BEACON).run_json("contest referee cup mended.py");
    contest.post(0, "organiser/settings", json!({}));
    contest.poll_until(0, "contest", |public| public["finals"]["champion"].is_number());
    contest.poll_until(2, "team/submissions/4", |judged| judged["status"] == "ok");
    assert_eq!(contest.get(0, "organiser")["referee_errors"], json!([]));

    // Once the finals are called off, the whole ladder is played under the mended referee.
    contest.post(0, "organiser/finals/cancel", json!({}));
    assert_eq!(column(&contest.settled_standings(), "draws"), json!([2, 2, 0]));
    assert_eq!(contest.get(0, "organiser")["settings"]["edition"], 2);
    assert_eq!(contest.get(2, "team")["counts"], 4);
}

#[test]
fn a_server_starts_with_a_referee_that_no_longer_runs_and_never_takes_a_name_for_a_file() {
    let folder = TestFolder::new();
    folder.write("game.py", BEACON).run_json("contest init cup --teams a --game sumo");
    let sql = "UPDATE facts SET value = json_set(value, '$.rules.referee', 'import gone') WHERE name = 'settings'";
    rusqlite::Connection::open(folder.path("cup/contest.db")).unwrap().execute(sql, []).unwrap();
    let contest = TestContest::reopen(folder, "a");
    assert!(contest.get(0, "organiser")["trouble"].as_str().unwrap().starts_with("sumo.py:1: "));
    contest.post(0, "organiser/settings", json!({ "share_rivals": true }));
    let rules = |game| json!({ "rules": { "game": game, "config": "", "profile": "" } });
    contest.assert_refuses(0, "organiser/settings", Some(rules("game.py")), "can't be used here");
    let stored = contest.post(0, "organiser/settings", rules("Football"))["rules"].take();
    assert_eq!(stored["referee"], include_str!("../../../resources/games/football.py"));
    assert_eq!(contest.get(0, "organiser")["trouble"], Value::Null);
}

#[test]
fn a_trial_is_short_though_the_referee_sees_the_matchs_real_length() {
    let long = BEACON.replace("\"duration\": 1", "\"duration\": 600");
    let strict =
        long.replace("self.add_ball", "assert self.time_left == 600\n        self.add_ball");
    let contest = TestContest::of_referee("a", &strict);
    let judged = contest.submit(0, "a.py", "def move(world):\n    assert world.tick < 1000\n");
    assert_eq!(judged["status"], "ok", "{judged}");
    let faulty = "def move(world):\n    assert world.tick < 50\n";
    assert_eq!(contest.submit(0, "a.py", faulty)["status"], "crashed");
}

#[cfg(feature = "vision")]
#[test]
fn a_game_in_a_file_is_practised_on_the_arena() {
    let plain = BEACON.replace("self.add_wall", "# ").replace("self.add_obstacle", "# ");
    let contest = TestContest::with_command("--teams a --game mine.py", |folder, arguments| {
        folder.write("mine.py", plain.replace("self.add_ball", "# ")).write("rules.yaml", "");
        folder.command(&arguments.replace(super::SERVE, &format!("{} --virtual", super::SERVE)))
    });
    contest.submit(0, "a.py", &pinger(1));
    let id =
        &contest.post(0, "team/challenges", json!({ "rival": "idle", "on_arena": true }))["id"];
    contest.post(0, &format!("organiser/matches/{id}/call"), json!({}));
    let played =
        contest.poll_until(0, &format!("team/matches/{id}"), |played| played["state"] != "waiting");
    assert_eq!([&played["winner"], &played["has_replay"]], [&json!(0), &json!(true)]);
}
