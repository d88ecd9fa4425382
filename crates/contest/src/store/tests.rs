//! Tests of the contest database's migrations and queries.
//!
//! The ladder is the ranking of all teams, and a team's *pick* is the submission that plays on it.
//! A *spoiled* match is one whose result was discarded. A *freeze* fixes the public standings.

use botfield_core::samples::FORMATS as SAMPLE_FILES;
use botfield_core::{Report, Verdict};
use botfield_games::StoredGame;

use super::*;
use crate::Rules;

/// Creates a contest with two teams. Returns its folder, the organiser's token, and each team's
/// name and token.
pub(crate) fn new_contest() -> (tempfile::TempDir, String, Vec<(String, String)>) {
    let settings = Settings {
        name: "cup".into(),
        listen: "127.0.0.1:0".parse().unwrap(),
        url: "http://127.0.0.1/".into(),
        rules: Rules::new(StoredGame::named("duel").unwrap(), String::new(), "typical".into())
            .unwrap(),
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
    let migrations_plus = |step: &'static str| [MIGRATIONS, &[step]].concat();
    assert!(db.migrate(&migrations_plus("DELETE FROM teams; nonsense;")).is_err());
    // The second call finds the migration applied, and must not append another "2".
    for _ in 0..2 {
        db.migrate(&migrations_plus("UPDATE teams SET name = name || '2';")).unwrap();
    }
    assert_eq!(
        db.current_teams().unwrap().iter().map(|team| team.name.as_str()).collect::<Vec<_>>(),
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
    let spec = MatchSpec {
        kind: MatchKind::Ladder,
        edition: 1,
        participants: [1, 2].map(Participant::Submission),
        round: 0,
        seed: 1,
        owner: None,
    };
    let save = |winner| {
        let report = Report {
            winner,
            reason: "time".into(),
            ticks: 1,
            seconds: 1.0,
            digest: String::new(),
            teams: Vec::new(),
        };
        db.save_result(None, &spec, &report, None).unwrap();
        db.ladder_results(&db.settings().unwrap(), &[1, 2])
            .unwrap()
            .iter()
            .map(|result| result.winner)
            .collect::<Vec<_>>()
    };
    assert_eq!([save(Some(0)), save(Some(1))], [[Some(0)], [Some(0)]]);
    assert!(db.change_state(1, MatchState::Played, MatchState::Spoiled).unwrap());
    assert_eq!(save(Some(1)), [Some(1)]);
}

#[test]
fn the_standings_are_read_from_the_index_that_holds_the_winners() {
    let (folder, ..) = new_contest();
    let store = Store::open(folder.path()).unwrap();
    let sql = format!("EXPLAIN QUERY PLAN {}", matches::ladder_results_query());
    let plan =
        store.db().unwrap().query_all(&sql, (1, 1, "[]", "[]"), |row| row.get::<_, String>(3));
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
    let package = botfield_runtime::strategy::Package::from_bytes(
        &std::fs::read(format!("{SAMPLE_FILES}/rival.bot")).unwrap(),
    );
    let ids = [(); 3].map(|()| db.add_submission(1, None, "a.py", "").unwrap());
    for id in [ids[0], ids[2], ids[1]] {
        let submission = db.submission(id).unwrap().unwrap();
        db.save_verdict(&submission, Verdict::Ok, "", package.as_ref().ok()).unwrap();
    }
    // Each of the three submissions took one sequence number, in the order of arrival.
    let first = db.next_sequence().unwrap() - 3;
    let counted = [Some(first - 1), Some(first), Some(first + 1), None]
        .map(|as_of| db.teams(as_of).unwrap()[0].submission);
    assert_eq!(counted, [None, Some(1), Some(2), Some(3)]);
}

/// Opens a copy of the sample contest of schema version 1, after running the SQL `changes` on it.
fn migrated(changes: &str) -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(DATABASE_FILE);
    std::fs::write(&file, std::fs::read(format!("{SAMPLE_FILES}/cup/contest.db")).unwrap())
        .unwrap();
    Connection::open(&file).unwrap().execute_batch(changes).unwrap();
    let store = Store::open(folder.path()).unwrap();
    (folder, store)
}

#[test]
fn a_contest_of_version_1_keeps_its_freeze_its_finalists_its_forfeits_and_its_ladders_profile() {
    // In the sample, team 1 played the finals with submission 2. This adds its submission 3, ten
    // seconds after a freeze. It also blanks the simulator's profile (its delays and noise), and
    // makes the second side of match 2 crash, which is a forfeit.
    const CHANGES: &str = "INSERT INTO submissions VALUES (3, 1, 1798318950000, 'a.py', 'ok');
        INSERT INTO picks VALUES (3, 1, 1798318950000, 3);
        UPDATE facts SET value = json_set(value, '$.freezes', 1798318940000, '$.rules.profile', '') WHERE name = 'settings';
        UPDATE matches SET report = json_set(report, '$.teams[1].verdict', 'crashed') WHERE id = 2;";
    let (_folder, store) = migrated(CHANGES);
    let db = store.db().unwrap();
    let counted = |as_of| db.teams(as_of).unwrap()[0].submission;
    assert_eq!(counted(None), Some(2), "the finals were played by it");
    let record = db.record(2).unwrap().unwrap();
    // A ladder match that ends during the finals is not saved.
    let late = MatchSpec { round: 1, ..record.spec };
    assert_eq!(db.save_result(None, &late, &record.report.unwrap(), None), Ok(None));
    db.cancel_finals().unwrap();
    assert_eq!([counted(db.frozen_at().unwrap()), counted(None)], [Some(2), Some(3)]);
    let team = 1;
    let submission = 2;
    db.pick(team, submission).unwrap();
    assert_eq!(counted(None), Some(2));

    let settings = db.settings().unwrap();
    let forfeits = db
        .ladder_results(&settings, &[1, 2])
        .unwrap()
        .into_iter()
        .map(|result| (result.id, result.forfeits));
    assert_eq!(forfeits.collect::<Vec<_>>(), [(3, [false, false]), (2, [false, true])]);
    assert_eq!(settings.rules.profile, "typical");
}
