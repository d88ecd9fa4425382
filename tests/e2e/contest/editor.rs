//! Tests the routes of a team's editor: what a run shows and hides, its sandbox, and its priority.
//! `tests/browser/editor.test.js` uses them through the page.

use serde_json::{Value, json};

use super::{BEACON, IDLE, TestContest, request};
use crate::support::eventually;

impl TestContest {
    /// Asks for a run of a Python draft against `idle`, with `changes` to that. Returns its path.
    fn start_run(&self, team: usize, source: &str, changes: Value) -> String {
        let mut run = json!({ "file": "mine.py", "source": source, "rival": "idle", "seed": 7 });
        run.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        format!("team/runs/{}", self.post(team, "team/runs", run)["id"].as_str().unwrap())
    }

    fn finish_run(&self, team: usize, path: &str) -> Value {
        let run =
            self.poll_until(team, path, |run| run["state"] == "done" || run["state"] == "failed");
        assert_eq!(run["state"], "done", "{run}");
        run
    }

    /// Returns the index and the first ticks that the page of a run's replay fetches.
    fn replay_of(&self, run: &Value) -> String {
        let fetch = |path: &str| {
            let url = format!("{}{}{path}", self.url, &run["url"].as_str().unwrap()[1..]);
            let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
            agent.get(url).call().unwrap().body_mut().read_to_string().unwrap()
        };
        let index = fetch("replay");
        let id = serde_json::from_str::<Value>(&index).unwrap()["id"].take();
        index + &fetch(&format!("blocks/{}/0", id.as_str().unwrap()))
    }
}

#[test]
fn a_run_is_the_match_of_a_challenge_and_shows_nothing_private_of_the_rival() {
    let contest = TestContest::new("--teams a,b");
    let telling = |word: &str| {
        format!(
            "def move(world):\n    print('{word}')\n    world.plot('{word}', 1)\n    \
             world.draw_text(world.me, '{word}')\n    world.me.drive(0.3, 0.5)\n"
        )
    };
    contest.submit(1, "b.py", &(telling("secret") + "    assert world.tick < 150, 'secret'\n"));
    // During a freeze, a run meets the rival's submission from before it.
    contest.post(0, "organiser/settings", json!({ "freezes": contest.get(0, "contest")["now"] }));
    contest.submit(1, "b.py", IDLE);
    let path = contest.start_run(0, &telling("visible"), json!({ "rival": "b" }));
    let run = contest.finish_run(0, &path);
    let shown = run.to_string() + &contest.replay_of(&run);
    assert!(shown.contains("visible") && !shown.contains("secret"));
    assert_eq!(run["report"]["teams"][1]["verdict"], "crashed");
    contest.assert_refuses(1, &path, None, "no longer has this run");
    contest.assert_refuses(1, &format!("{path}/cancel"), Some(json!({})), "no longer has this run");

    let other_side = contest.start_run(0, &telling("visible"), json!({ "rival": "b", "seat": 1 }));
    let other_side = contest.finish_run(0, &other_side);
    let shown = other_side.to_string() + &contest.replay_of(&other_side);
    assert!(shown.contains("visible") && !shown.contains("secret"));
    assert_eq!(other_side["report"]["winner"], 1);

    assert_eq!(contest.get(0, "team")["submissions"], json!([]));
    contest.submit(0, "a.py", &telling("visible"));
    assert_eq!(contest.challenge(0, "b")["report"]["digest"], run["report"]["digest"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_draft_is_confined_and_bad_requests_name_their_cause() {
    let contest = TestContest::new("--teams a");
    let store = contest.folder.path("cup/contest.db");
    let reading = format!("def move(world):\n    open({store:?})\n");
    let run = contest.finish_run(0, &contest.start_run(0, &reading, json!({})));
    assert_eq!(run["diagnostics"][0]["line"], 2);
    assert!(run["diagnostics"][0]["message"].as_str().unwrap().contains("No such file"), "{run}");

    for (key, value, words) in [
        ("file", json!("../a.py"), "can't be a draft's name"),
        ("file", json!("a.txt"), "can't be a draft's name"),
        ("rival", json!("huntr"), "the samples are"),
        ("rival", json!("a"), "has no submission"),
        ("seat", json!(2), "two seats"),
        ("seed", json!(-1), "not valid"),
    ] {
        let mut run = json!({ "file": "a.py", "source": IDLE, "rival": "idle", "seed": 1 });
        run[key] = value;
        contest.assert_refuses(0, "team/runs", Some(run), words);
    }
    let save = |number| {
        let body = json!({ "base": "", "source": IDLE }).to_string();
        let path = format!("team/drafts/d{number}.py");
        request(&contest.url, &contest.team_tokens[0], &path, Some(body.as_bytes())).unwrap().0
    };
    assert_eq!((0..21).map(save).collect::<Vec<_>>(), [[200; 20].as_slice(), &[400]].concat());
    contest.post(
        0,
        "team/drafts/mine.rs",
        json!({ "base": "", "source": "a starter always fits" }),
    );
}

#[test]
fn a_game_with_a_referee_has_its_own_starter_which_runs() {
    let contest = TestContest::of_referee("a", BEACON);
    let starter = contest.get(0, "team/drafts/mine.py")["source"].take();
    let starter = starter.as_str().unwrap();
    assert!(starter.contains("Actions: \"ping\""), "{starter}");
    let run = contest.finish_run(0, &contest.start_run(0, starter, json!({})));
    assert_eq!(
        [&run["report"]["teams"][0]["verdict"], &run["diagnostics"]],
        [&json!("ok"), &json!([])]
    );
    assert!(contest.replay_of(&run).contains("scene"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_begins_again_at_idle_priority_when_a_match_is_called() {
    let contest = TestContest::new("--teams a,b");
    let config = "duration: 600\nzone: { period: 0 }\nlimits: { start: 600, any_move: 600, average_move: 1 }";
    let rules = json!({ "game": "duel", "config": config, "profile": "" });
    (0..2).for_each(|team| _ = contest.submit(team, "a.py", IDLE));
    contest.settled_standings();
    let finals = json!({ "top": 2, "format": "knockout", "venue": "show", "unfinished": true });
    contest.post(0, "organiser/settings", json!({ "rules": rules }));
    contest.post(0, "organiser/finals", finals);
    // It dawdles for ten minutes, unless it finds itself at idle priority.
    let draft = "import os, time\ndef move(world):\n    \
                 assert os.sched_getscheduler(0) != os.SCHED_IDLE, 'at idle priority'\n    time.sleep(0.02)\n";
    let path = contest.start_run(0, draft, json!({}));
    eventually("the run to begin", || contest.get(0, &path)["state"] == "running");
    contest.post(0, "organiser/finals/call", json!({}));
    assert!(contest.finish_run(0, &path)["log"].as_str().unwrap().contains("at idle priority"));
    contest.post(0, "organiser/stop", json!({}));
}
