use std::collections::BTreeMap;
use std::time::Duration;

use super::*;
use crate::support::STARTER;

fn open_store(path: std::path::PathBuf) -> rusqlite::Connection {
    let store = rusqlite::Connection::open(path).unwrap();
    assert_eq!(
        store.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(),
        "ok"
    );
    store
}

/// What the server has said that it holds.
#[derive(Default)]
struct Acknowledged {
    /// By id: the source, and the verdict once it has one.
    submissions: BTreeMap<i64, (String, Option<String>)>,
    /// By id: the digest, once it has one.
    matches: BTreeMap<i64, Option<String>>,
}

impl Acknowledged {
    /// Submits, challenges and reads until the server is gone.
    fn gather(&mut self, url: &str, tokens: &[String], round: usize) -> Option<()> {
        for (turn, token) in tokens.iter().cycle().enumerate().skip(round) {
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
            let (team, ladder) = (ask("team", None)?, ask("team/ladder", None)?);
            for judged in
                team["submissions"].as_array()?.iter().filter(|one| one["status"] != "waiting")
            {
                if let Some(known) = self.submissions.get_mut(&judged["id"].as_i64()?) {
                    known.1.get_or_insert(judged["status"].as_str()?.into());
                }
            }
            for played in [team, ladder]
                .iter()
                .flat_map(|list| list["matches"].as_array().unwrap())
                .filter(|one| one["state"] == "played")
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

/// What the server has said of the finals. Each order has a number, which is its reason or its new name.
/// One whose answer the kill cut off may have been carried out, so a later number is right too.
#[derive(Default)]
struct Rulings {
    orders: u64,
    /// By id: the digest.
    matches: BTreeMap<i64, Value>,
    /// By match: the number of its last ruling, of which the winner is the remainder by 2.
    winners: BTreeMap<i64, u64>,
    spoiled: Vec<i64>,
    /// By team.
    names: BTreeMap<u64, u64>,
}

impl Rulings {
    /// Renames, overrules, spoils and reads until the server is gone.
    fn gather(&mut self, url: &str, token: &str) -> Option<()> {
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
            self.orders += 1;
            let (order, team) = (self.orders, self.orders % 3 + 1);
            assert!(
                ask(&format!("/teams/{team}/rename"), Some(json!({ "name": order.to_string() })))?
                    .0
            );
            self.names.insert(team, order);
            let matches = ask("", None)?.1["finals_matches"].take();
            let played: Vec<&Value> =
                matches.as_array()?.iter().filter(|one| one["state"] == "played").collect();
            for one in &played {
                self.matches.entry(one["id"].as_i64()?).or_insert(one["report"]["digest"].clone());
            }
            if let Some(id) = played.get(order as usize / 2 % 4).and_then(|one| one["id"].as_i64())
            {
                let ruling = json!({ "winner": order % 2, "reason": order.to_string() });
                if ask(&format!("/matches/{id}/overrule"), Some(ruling))?.0 {
                    self.winners.insert(id, order);
                }
                if order % 5 == 0 && ask(&format!("/matches/{id}/spoil"), Some(json!({})))?.0 {
                    self.spoiled.push(id);
                }
            }
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    fn assert_kept(&self, cup: &Cup) {
        let all = cup.get(0, "organiser");
        let find = |list: &str, key: &str, id: Value| {
            all[list].as_array().unwrap().iter().find(|one| one[key] == id).unwrap()
        };
        let number = |text: &Value| text.as_str().unwrap().parse::<u64>().unwrap();
        for (team, order) in &self.names {
            assert!(number(&find("standings", "team", json!(team))["name"]) >= *order);
        }
        for (id, digest) in &self.matches {
            let kept = find("finals_matches", "id", json!(id));
            assert!(kept["report"]["digest"] == *digest && kept["has_replay"] == true, "{kept}");
            assert!(!self.spoiled.contains(id) || kept["state"] == "spoiled", "{kept}");
            if let Some(order) = self.winners.get(id) {
                assert!(
                    number(&kept["ruling"]) >= *order
                        && kept["winner"] == number(&kept["ruling"]) % 2,
                    "{kept}"
                );
            }
        }
    }
}

/// Kills the server at a random moment while `work` uses it, and starts it again. `work` gets its
/// address, the organiser's token and the teams'.
fn kill_during(
    mut cup: Cup,
    random: &mut u64,
    work: impl FnOnce(&str, &str, &[String]) + Send,
) -> Cup {
    *random =
        random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    std::thread::scope(|scope| {
        scope.spawn(|| work(&cup.url, &cup.organiser, &cup.tokens));
        std::thread::sleep(Duration::from_millis((*random >> 33) % 600));
        cup.server.signal(nix::sys::signal::Signal::SIGKILL);
    });
    (cup.server, cup.url) = start(&mut cup.folder.command(SERVE));
    cup
}

#[test]
fn killed_at_random_moments_of_the_ladder_and_the_finals_it_loses_nothing_and_counts_nothing_twice()
{
    let (mut cup, mut acknowledged, mut random) =
        (Cup::new("--teams a,b,c"), Acknowledged::default(), 7);
    (0..3).for_each(|team| _ = cup.submit(team, "a.py", STARTER));
    cup.settled();
    for round in 0..50 {
        cup = kill_during(cup, &mut random, |url, _, tokens| {
            _ = acknowledged.gather(url, tokens, round)
        });
    }
    cup.until(0, "organiser", |all| {
        all["waiting"]["submissions"] == 0 && all["waiting"]["challenges"] == 0
    });
    for row in cup.settled().as_array().unwrap() {
        assert_eq!(
            ["wins", "draws", "losses"].iter().filter_map(|key| row[key].as_u64()).sum::<u64>(),
            4,
            "{row}"
        );
    }

    cup.post(0, "organiser/finals", json!({}));
    let mut rulings = Rulings::default();
    // A loaded computer gets less done between two kills, and so has more of them.
    for round in 0.. {
        if round >= 25 && rulings.winners.len() >= 4 && rulings.matches.len() >= 8 {
            break;
        }
        assert!(round < 500, "the finals never got far");
        cup = kill_during(cup, &mut random, |url, organiser, _| _ = rulings.gather(url, organiser));
        rulings.assert_kept(&cup);
    }
    cup.until(0, "contest", |contest| contest["finals"]["champion"].is_u64());
    let exported = cup.get(0, "organiser/export/results.json");
    let counted = exported["matches"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|one| one["kind"] == "final" && one["state"] == "played");
    assert_eq!(column(&counted.cloned().collect(), "has_replay"), json!([true, true, true, true]));

    let store = open_store(cup.folder.path("cup/contest.db"));
    assert!(!acknowledged.submissions.is_empty() && !acknowledged.matches.is_empty());
    for (id, (source, verdict)) in &acknowledged.submissions {
        let sql =
            "SELECT source, status FROM submissions JOIN contents ON submission = id WHERE id = ?";
        let kept: (String, String) = store.query_row(sql, [id], |row| row.try_into()).unwrap();
        assert_eq!(
            (&kept.0, kept.1.as_str(), verdict.as_deref().unwrap_or("ok")),
            (source, "ok", "ok")
        );
    }
    for (id, digest) in &acknowledged.matches {
        let kept: String = store
            .query_row("SELECT report ->> 'digest' FROM matches WHERE id = ?", [id], |row| {
                row.get(0)
            })
            .unwrap();
        assert!(digest.as_ref().is_none_or(|digest| *digest == kept));
    }
    let sql = "SELECT max(times) FROM (SELECT count(*) AS times FROM matches WHERE kind = 'ladder' GROUP BY first, second, seed)";
    assert_eq!(store.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap(), 1);
    println!(
        "{} submissions, {} matches, {} finals and {} rounds of renaming and overruling were acknowledged",
        acknowledged.submissions.len(),
        acknowledged.matches.len(),
        rulings.matches.len(),
        rulings.orders
    );
}

/// With the path of that disk.
fn on_a_small_disk() -> (Cup, String) {
    // The server gets a disk of its own, which the test reaches through the server's view of the files.
    let cup = Cup::with("--teams a,b", |folder, arguments| {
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
    let pid = String::from_utf8(cup.folder.read("pid")).unwrap();
    let disk = format!("/proc/{}/root{}", pid.trim(), cup.folder.path("disk").display());
    (cup, disk)
}

#[test]
fn a_full_disk_is_named_harms_nothing_and_is_over_once_there_is_space() {
    let (cup, disk) = on_a_small_disk();
    cup.submit(0, "a.py", STARTER);
    let slow = format!("import time\ntime.sleep(1)\n{IDLE}");
    cup.call(1, "team/submit/b.py", Some(slow.as_bytes()));
    assert!(std::fs::write(format!("{disk}/filler"), vec![1; 8_000_000]).is_err());

    cup.folder.write("a.py", IDLE);
    cup.folder
        .run(&format!("contest submit a.py {}", cup.access(0)))
        .ends_with(1)
        .says("disk is full");
    assert!(cup.get(0, "organiser")["trouble"].as_str().unwrap().contains("disk is full"));
    assert_eq!(column(&cup.get(0, "team")["submissions"], "status"), json!(["ok"]));
    std::thread::sleep(Duration::from_secs(2));

    std::fs::remove_file(format!("{disk}/filler")).unwrap();
    cup.until(1, "team", |team| team["counts"] == 2);
    assert_eq!(column(&cup.settled(), "wins"), json!([2, 0]));
    for file in ["contest.db", "contest.db-wal"] {
        std::fs::copy(format!("{disk}/cup/{file}"), cup.folder.path(file)).unwrap();
    }
    let kept = open_store(cup.folder.path("contest.db")).query_row(
        "SELECT count(*) FROM submissions",
        [],
        |row| row.get::<_, i64>(0),
    );
    assert_eq!(kept.unwrap(), 2);
}

#[test]
fn a_final_that_ends_on_a_full_disk_keeps_its_result_and_its_replay() {
    let (cup, disk) = on_a_small_disk();
    (0..2).for_each(|team| _ = cup.submit(team, "a.py", IDLE));
    cup.settled();
    cup.post(0, "organiser/finals", json!({ "venue": "show" }));
    cup.post(0, "organiser/finals/call", json!({}));
    assert!(std::fs::write(format!("{disk}/filler"), vec![1; 8_000_000]).is_err());
    cup.until(0, "organiser", |all| {
        all["trouble"].as_str().is_some_and(|text| text.contains("waits in memory"))
    });

    std::fs::remove_file(format!("{disk}/filler")).unwrap();
    let played = cup.until(0, "organiser", |all| all["finals_matches"][0]["has_replay"] == true);
    let replay = cup
        .bytes(0, &format!("organiser/matches/{}/replay", played["finals_matches"][0]["id"]), None)
        .1;
    assert_eq!(cup.folder.write("m.mcap", replay).json("replay m.mcap --verify")["reason"], "time");
}
