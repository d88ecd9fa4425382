//! Tests that the contest server loses nothing when it is killed or its disk fills up.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::{IDLE, SERVE, TestContest, column, request, start_server};
use crate::support::STARTER;

/// Opens a contest's database, and checks its integrity.
fn open_database(path: std::path::PathBuf) -> rusqlite::Connection {
    let database = rusqlite::Connection::open(path).unwrap();
    assert_eq!(
        database.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(),
        "ok"
    );
    database
}

/// The ladder's submissions and matches that the server has confirmed, and so must never lose.
#[derive(Default)]
struct ConfirmedLadder {
    /// Each submission's source, and its verdict once it has one, by id.
    submissions: BTreeMap<i64, (String, Option<String>)>,
    /// Each match's digest once it has been played, by id.
    matches: BTreeMap<i64, Option<String>>,
}

impl ConfirmedLadder {
    /// Keeps submitting and challenging, and records what the server confirms, until it stops
    /// answering.
    fn exercise_server(&mut self, url: &str, team_tokens: &[String], round: usize) -> Option<()> {
        for (turn, token) in team_tokens.iter().cycle().enumerate().skip(round) {
            let ask = |path: &str, body: Option<&str>| {
                serde_json::from_slice::<Value>(
                    &request(url, token, path, body.map(str::as_bytes)).ok()?.1,
                )
                .ok()
            };
            if (turn - round).is_multiple_of(10) {
                let source = format!("{STARTER}# {round} {turn}\n");
                self.submissions.extend(
                    ask("team/submit/a.py", Some(&source))?["id"]
                        .as_i64()
                        .map(|id| (id, (source, None))),
                );
                self.matches.extend(
                    ask("team/challenges", Some(r#"{"rival":"hunter"}"#))?["id"]
                        .as_i64()
                        .map(|id| (id, None)),
                );
            }
            let team = ask("team", None)?;
            let ladder = ask("team/ladder", None)?;
            for judged in
                team["submissions"].as_array()?.iter().filter(|entry| entry["status"] != "waiting")
            {
                if let Some(known) = self.submissions.get_mut(&judged["id"].as_i64()?) {
                    known.1.get_or_insert(judged["status"].as_str()?.into());
                }
            }
            for played in [team, ladder]
                .iter()
                .flat_map(|list| list["matches"].as_array().unwrap())
                .filter(|entry| entry["state"] == "played")
            {
                let digest = played["report"]["digest"].as_str()?;
                assert_eq!(
                    self.matches
                        .entry(played["id"].as_i64()?)
                        .or_default()
                        .get_or_insert(digest.into()),
                    digest
                );
            }
            std::thread::sleep(Duration::from_millis(25));
        }
        None
    }
}

/// The organiser's changes during the finals that the server has confirmed.
///
/// Each change has a sequence number, which is sent as its reason or as the team's new name. A
/// change may be stored although the kill cut off its reply, so a later number is also correct.
#[derive(Default)]
struct ConfirmedRulings {
    /// The latest sequence number.
    last_sequence: u64,
    /// Each match's digest, by id.
    matches: BTreeMap<i64, Value>,
    /// The sequence number of each match's last ruling, by id. That number modulo 2 is the winner.
    winners: BTreeMap<i64, u64>,
    /// The ids of the matches that were marked as spoiled.
    spoiled: Vec<i64>,
    /// The sequence number of each team's last renaming, by id.
    names: BTreeMap<u64, u64>,
}

impl ConfirmedRulings {
    /// Keeps renaming teams, and overruling and spoiling matches, until the server stops answering.
    fn exercise_server(&mut self, url: &str, token: &str) -> Option<()> {
        let ask = |path: &str, body: Option<Value>| {
            let body = body.map(|body| body.to_string());
            let (status, bytes) = request(
                url,
                token,
                &format!("organiser{path}"),
                body.as_deref().map(str::as_bytes),
            )
            .ok()?;
            Some((status == 200, serde_json::from_slice::<Value>(&bytes).ok()?))
        };
        loop {
            self.last_sequence += 1;
            let sequence = self.last_sequence;
            let team = self.last_sequence % 3 + 1;
            assert!(
                ask(
                    &format!("/teams/{team}/rename"),
                    Some(json!({ "name": sequence.to_string() }))
                )?
                .0
            );
            self.names.insert(team, sequence);
            let matches = ask("", None)?.1["finals_matches"].take();
            let played: Vec<&Value> =
                matches.as_array()?.iter().filter(|entry| entry["state"] == "played").collect();
            for entry in &played {
                self.matches
                    .entry(entry["id"].as_i64()?)
                    .or_insert(entry["report"]["digest"].clone());
            }
            if let Some(id) =
                played.get(sequence as usize / 2 % 4).and_then(|entry| entry["id"].as_i64())
            {
                let ruling = json!({ "winner": sequence % 2, "reason": sequence.to_string() });
                if ask(&format!("/matches/{id}/overrule"), Some(ruling))?.0 {
                    self.winners.insert(id, sequence);
                }
                if sequence.is_multiple_of(5)
                    && ask(&format!("/matches/{id}/spoil"), Some(json!({})))?.0
                {
                    self.spoiled.push(id);
                }
            }
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    /// Checks that the restarted server still has every confirmed change.
    fn assert_kept(&self, contest: &TestContest) {
        let overview = contest.get(0, "organiser");
        let find = |list: &str, key: &str, id: Value| {
            overview[list].as_array().unwrap().iter().find(|entry| entry[key] == id).unwrap()
        };
        let number = |text: &Value| text.as_str().unwrap().parse::<u64>().unwrap();
        for (team, sequence) in &self.names {
            assert!(number(&find("standings", "team", json!(team))["name"]) >= *sequence);
        }
        for (id, digest) in &self.matches {
            let kept = find("finals_matches", "id", json!(id));
            assert!(kept["report"]["digest"] == *digest && kept["has_replay"] == true, "{kept}");
            assert!(!self.spoiled.contains(id) || kept["state"] == "spoiled", "{kept}");
            if let Some(sequence) = self.winners.get(id) {
                assert!(
                    number(&kept["ruling"]) >= *sequence
                        && kept["winner"] == number(&kept["ruling"]) % 2,
                    "{kept}"
                );
            }
        }
    }
}

/// Kills the server at a random moment within `window_ms` while `work` uses it, and starts it
/// again. `work` receives the server's URL, the organiser's token and the teams' tokens.
fn kill_during(
    mut contest: TestContest,
    rng_state: &mut u64,
    window_ms: u64,
    work: impl FnOnce(&str, &str, &[String]) + Send,
) -> TestContest {
    // This is one step of Knuth's MMIX linear congruential generator.
    *rng_state =
        rng_state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    std::thread::scope(|scope| {
        scope.spawn(|| work(&contest.url, &contest.organiser_token, &contest.team_tokens));
        std::thread::sleep(Duration::from_millis((*rng_state >> 33) % window_ms));
        contest.server.signal(nix::sys::signal::Signal::SIGKILL);
    });
    (contest.server, contest.url) = start_server(&mut contest.folder.command(SERVE));
    contest
}

#[test]
fn killed_at_random_moments_of_the_ladder_and_the_finals_it_loses_nothing_and_counts_nothing_twice()
{
    let mut contest = TestContest::new("--teams a,b,c");
    let mut confirmed = ConfirmedLadder::default();
    let mut rng_state = 7;
    (0..3).for_each(|team| _ = contest.submit(team, "a.py", STARTER));
    contest.settled_standings();
    for round in 0..50 {
        contest = kill_during(contest, &mut rng_state, 600, |url, _, team_tokens| {
            _ = confirmed.exercise_server(url, team_tokens, round)
        });
    }
    contest.poll_until(0, "organiser", |overview| {
        overview["waiting"]["submissions"] == 0 && overview["waiting"]["challenges"] == 0
    });
    for row in contest.settled_standings().as_array().unwrap() {
        assert_eq!(
            ["wins", "draws", "losses"].iter().filter_map(|key| row[key].as_u64()).sum::<u64>(),
            4,
            "{row}"
        );
    }

    contest.post(0, "organiser/finals", json!({}));
    let mut rulings = ConfirmedRulings::default();
    // A busy computer gets less done between two kills, so it needs more and longer rounds.
    for round in 0_u64.. {
        if round >= 25 && rulings.winners.len() >= 4 && rulings.matches.len() >= 8 {
            break;
        }
        assert!(round < 500, "the finals never got far");
        let window_ms = 600 + 50 * round.saturating_sub(25);
        contest = kill_during(contest, &mut rng_state, window_ms, |url, organiser_token, _| {
            _ = rulings.exercise_server(url, organiser_token)
        });
        rulings.assert_kept(&contest);
    }
    contest.poll_until(0, "contest", |public| public["finals"]["champion"].is_u64());
    let exported = contest.get(0, "organiser/export/results.json");
    let counted = exported["matches"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["kind"] == "final" && entry["state"] == "played");
    assert_eq!(column(&counted.cloned().collect(), "has_replay"), json!([true, true, true, true]));

    let database = open_database(contest.folder.path("cup/contest.db"));
    assert!(!confirmed.submissions.is_empty() && !confirmed.matches.is_empty());
    for (id, (source, verdict)) in &confirmed.submissions {
        let sql =
            "SELECT source, status FROM submissions JOIN contents ON submission = id WHERE id = ?";
        let kept: (String, String) = database.query_row(sql, [id], |row| row.try_into()).unwrap();
        assert_eq!(
            (&kept.0, kept.1.as_str(), verdict.as_deref().unwrap_or("ok")),
            (source, "ok", "ok")
        );
    }
    for (id, digest) in &confirmed.matches {
        let kept: String = database
            .query_row("SELECT report ->> 'digest' FROM matches WHERE id = ?", [id], |row| {
                row.get(0)
            })
            .unwrap();
        assert!(digest.as_ref().is_none_or(|digest| *digest == kept));
    }
    let sql = "SELECT max(times) FROM (SELECT count(*) AS times FROM matches WHERE kind = 'ladder' GROUP BY first, second, seed)";
    assert_eq!(database.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap(), 1);
    println!(
        "{} submissions, {} matches, {} finals and {} rounds of renaming and overruling were acknowledged",
        confirmed.submissions.len(),
        confirmed.matches.len(),
        rulings.matches.len(),
        rulings.last_sequence
    );
}

/// Serves a contest from an 8 MB file system, and returns it with the path of that file system.
fn on_a_small_disk() -> (TestContest, String) {
    // The tmpfs exists only in the server's mount namespace, so the test reaches it through
    // `/proc`.
    let contest = TestContest::with_command("--teams a,b", |folder, arguments| {
        if arguments != SERVE {
            return folder.command(arguments);
        }
        let script = format!("echo $$ > pid; cp -r cup disk; cd disk; exec \"$0\" {SERVE}");
        let mut command = Command::new("bwrap");
        command
            .args(["--die-with-parent", "--dev-bind", "/", "/", "--size", "8000000", "--tmpfs"])
            .arg(folder.path("disk"));
        command
            .args(["sh", "-c", &script, env!("CARGO_BIN_EXE_botfield")])
            .current_dir(folder.path(""));
        command
    });
    let pid = String::from_utf8(contest.folder.read("pid")).unwrap();
    let disk = format!("/proc/{}/root{}", pid.trim(), contest.folder.path("disk").display());
    (contest, disk)
}

#[test]
fn a_full_disk_is_named_harms_nothing_and_is_over_once_there_is_space() {
    let (contest, disk) = on_a_small_disk();
    contest.submit(0, "a.py", STARTER);
    let slow = format!("import time\ntime.sleep(1)\n{IDLE}");
    contest.call(1, "team/submit/b.py", Some(slow.as_bytes()));
    assert!(std::fs::write(format!("{disk}/filler"), vec![1; 8_000_000]).is_err());

    contest.folder.write("a.py", IDLE);
    contest
        .folder
        .run(&format!("contest submit a.py {}", contest.access_flags(0)))
        .assert_exit_code(1)
        .assert_stderr_has("disk is full");
    assert!(contest.get(0, "organiser")["trouble"].as_str().unwrap().contains("disk is full"));
    assert_eq!(column(&contest.get(0, "team")["submissions"], "status"), json!(["ok"]));
    std::thread::sleep(Duration::from_secs(2));

    std::fs::remove_file(format!("{disk}/filler")).unwrap();
    contest.poll_until(1, "team", |team| team["counts"] == 2);
    assert_eq!(column(&contest.settled_standings(), "wins"), json!([2, 0]));
    for file in ["contest.db", "contest.db-wal"] {
        std::fs::copy(format!("{disk}/cup/{file}"), contest.folder.path(file)).unwrap();
    }
    let kept = open_database(contest.folder.path("contest.db")).query_row(
        "SELECT count(*) FROM submissions",
        [],
        |row| row.get::<_, i64>(0),
    );
    assert_eq!(kept.unwrap(), 2);
}

#[test]
fn a_final_that_ends_on_a_full_disk_keeps_its_result_and_its_replay() {
    let (contest, disk) = on_a_small_disk();
    (0..2).for_each(|team| _ = contest.submit(team, "a.py", IDLE));
    contest.settled_standings();
    contest.post(0, "organiser/finals", json!({ "venue": "show" }));
    contest.post(0, "organiser/finals/call", json!({}));
    assert!(std::fs::write(format!("{disk}/filler"), vec![1; 8_000_000]).is_err());
    contest.poll_until(0, "organiser", |overview| {
        overview["trouble"].as_str().is_some_and(|text| text.contains("waits in memory"))
    });

    std::fs::remove_file(format!("{disk}/filler")).unwrap();
    let played = contest
        .poll_until(0, "organiser", |overview| overview["finals_matches"][0]["has_replay"] == true);
    let replay = contest
        .raw_request(
            0,
            &format!("organiser/matches/{}/replay", played["finals_matches"][0]["id"]),
            None,
        )
        .1;
    assert_eq!(
        contest.folder.write("m.mcap", replay).run_json("replay m.mcap --verify")["reason"],
        "time"
    );
}
