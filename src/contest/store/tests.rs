use super::*;
use crate::contest::Rules;
use crate::world::Report;

pub(in crate::contest) fn new_contest() -> (tempfile::TempDir, String, Vec<(String, String)>) {
    let settings = Settings {
        name: "cup".into(),
        listen: "127.0.0.1:0".parse().unwrap(),
        url: "http://127.0.0.1/".into(),
        rules: Rules { game: "duel".into(), config: String::new(), profile: "typical".into() },
        opens: None,
        closes: None,
        freezes: None,
        share_rivals: false,
        matches: 2,
        compile_time: 30.0,
        edition: 1,
        salt: 0,
    };
    let folder = tempfile::tempdir().unwrap();
    let (organiser, teams) =
        Store::create(folder.path(), &settings, &["a".into(), "b".into()]).unwrap();
    (folder, organiser, teams)
}

#[test]
fn a_migration_is_applied_whole_or_not_at_all_and_a_newer_store_is_refused() {
    let (folder, ..) = new_contest();
    let store = Store::open(folder.path()).unwrap();
    let db = store.db().unwrap();
    let with = |step: &'static str| [MIGRATIONS, &[step]].concat();
    assert!(db.migrate(&with("DELETE FROM teams; nonsense;")).is_err());
    for _ in 0..2 {
        db.migrate(&with("UPDATE teams SET name = name || '2';")).unwrap();
    }
    assert_eq!(
        db.teams(None).unwrap().iter().map(|team| team.name.as_str()).collect::<Vec<_>>(),
        ["a2", "b2"]
    );
    let refusal = Store::open(folder.path()).err().unwrap().to_string();
    assert!(refusal.contains("install a newer botfield"), "{refusal}");
}

#[test]
fn a_match_counts_once_unless_it_was_spoiled() {
    let (folder, ..) = new_contest();
    let store = Store::open(folder.path()).unwrap();
    let db = store.db().unwrap();
    let fixture = Fixture {
        kind: Kind::Ladder,
        edition: 1,
        sides: [1, 2].map(Side::Submission),
        round: 0,
        seed: 1,
        owner: None,
    };
    let keep = |winner| {
        let report = Report {
            winner,
            reason: "time".into(),
            ticks: 1,
            seconds: 1.0,
            digest: String::new(),
            teams: Vec::new(),
        };
        db.keep_result(None, &fixture, &report, None).unwrap();
        db.tallies(&db.settings().unwrap(), &[1, 2])
            .unwrap()
            .iter()
            .map(|tally| tally.winner)
            .collect::<Vec<_>>()
    };
    assert_eq!([keep(Some(0)), keep(Some(1))], [[Some(0)], [Some(0)]]);
    assert!(db.change_state(1, State::Played, State::Spoiled).unwrap());
    assert_eq!(keep(Some(1)), [Some(1)]);
}

#[test]
fn the_standings_are_read_from_the_index_that_holds_the_winners() {
    let (folder, ..) = new_contest();
    let store = Store::open(folder.path()).unwrap();
    let sql = format!("EXPLAIN QUERY PLAN {}", matches::tallies_query());
    let plan = store.db().unwrap().rows(&sql, (1, 1, "[]", "[]"), |row| row.get::<_, String>(3));
    let plan = plan.unwrap().join("\n");
    let search =
        "COVERING INDEX matches_with_winners (kind=? AND edition=? AND first=? AND second=?";
    assert!(plan.contains(search), "{plan}");
}

#[test]
fn a_submission_counts_from_when_it_arrived_however_late_it_is_judged() {
    let (folder, ..) = new_contest();
    let store = Store::open(folder.path()).unwrap();
    let db = store.db().unwrap();
    for (time, submission) in [(100, 1), (300, 2), (200, 3)] {
        assert_eq!(db.add_submission(1, time, "a.py", "").unwrap(), submission);
        db.pick(1, time, submission).unwrap();
    }
    let counted =
        [Some(99), Some(100), Some(250), None].map(|time| db.teams(time).unwrap()[0].submission);
    assert_eq!(counted, [None, Some(1), Some(3), Some(2)]);
}
