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

#[test]
fn killed_at_fifty_moments_it_loses_nothing_and_counts_nothing_twice() {
    let (mut cup, mut acknowledged, mut random) =
        (Cup::new("--teams a,b,c"), Acknowledged::default(), 7_u64);
    (0..3).for_each(|team| _ = cup.submit(team, "a.py", STARTER));
    cup.settled();
    for round in 0..50 {
        random =
            random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        std::thread::scope(|scope| {
            scope.spawn(|| acknowledged.gather(&cup.url, &cup.tokens, round));
            std::thread::sleep(Duration::from_millis((random >> 33) % 600));
            cup.server.signal(nix::sys::signal::Signal::SIGKILL);
        });
        (cup.server, cup.url) = start(&mut cup.folder.command(SERVE));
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
        "{} submissions and {} matches were acknowledged",
        acknowledged.submissions.len(),
        acknowledged.matches.len()
    );
}

#[test]
fn a_full_disk_is_named_harms_nothing_and_is_over_once_there_is_space() {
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
