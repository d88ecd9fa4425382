//! The contest database's queries for drafts, which are the files that teams edit in their pages,
//! and for their history.

use botfield_core::{Error, Result};
use botfield_editor::{DraftListing, MAX_HISTORY_BYTES, MAX_VERSIONS, Save, Version, revision_of};
use rusqlite::Row;

use super::{Db, to_json};
use crate::settings::now;

/// The drafts that every team begins with.
pub(crate) const STARTER_DRAFTS: [&str; 3] = ["mine.py", "mine.cpp", "mine.rs"];
/// The most drafts that a team may add to those.
const MAX_DRAFTS: usize = 20;

fn is_starter(file: &str) -> bool {
    STARTER_DRAFTS.contains(&file)
}

/// Reads a version from the columns id, began, time, editor, label and source.
fn read_version(row: &Row<'_>) -> rusqlite::Result<Version> {
    Ok(Version {
        id: row.get(0)?,
        began: row.get(1)?,
        time: row.get(2)?,
        editor: row.get(3)?,
        label: serde_json::from_str(&row.get::<_, String>(4)?).unwrap_or_default(),
        source: row.get(5)?,
    })
}

impl Db<'_> {
    /// Lists a team's drafts, with the most recently saved first.
    pub(crate) fn drafts_of(&self, team: i64) -> Result<Vec<DraftListing>> {
        let sql = "SELECT file, revision FROM drafts WHERE team = ? ORDER BY time DESC, id";
        self.query_all(sql, [team], |row| {
            Ok(DraftListing { file: row.get(0)?, revision: row.get(1)? })
        })
    }

    /// Returns a draft's text, if it has been saved.
    pub(crate) fn draft(&self, team: i64, file: &str) -> Result<Option<String>> {
        let sql = "SELECT source FROM drafts WHERE team = ? AND file = ?";
        self.query_one(sql, (team, file), |row| row.get(0))
    }

    /// Lists a draft's versions without their texts, with the newest first.
    pub(crate) fn draft_history(&self, team: i64, file: &str) -> Result<Vec<Version>> {
        let sql = "SELECT v.id, began, v.time, editor, label, '' FROM draft_versions v
                   JOIN drafts ON drafts.id = draft WHERE team = ? AND file = ? ORDER BY v.id DESC";
        self.query_all(sql, (team, file), read_version)
    }

    /// Returns the text of a version, if it is one of the team's.
    pub(crate) fn draft_version(&self, team: i64, id: i64) -> Result<Option<String>> {
        let sql = "SELECT v.source FROM draft_versions v JOIN drafts ON drafts.id = draft
                   WHERE team = ? AND v.id = ?";
        self.query_one(sql, [team, id], |row| row.get(0))
    }

    /// Saves a draft. The inner error is a conflict, after which the text is in the history alone.
    pub(crate) fn save_draft(&self, team: i64, file: &str, save: Save) -> Result<Result<()>> {
        self.transaction(|| {
            let current = self.draft(team, file)?;
            let own = self.drafts_of(team)?.into_iter().filter(|it| !is_starter(&it.file)).count();
            if current.is_none() && !is_starter(file) && own >= MAX_DRAFTS {
                return Err(Error::input(format!("a team may add {MAX_DRAFTS} drafts"))
                    .hint("use one of them again: its history keeps what it held"));
            }
            let conflict = save.conflict(current.as_deref());
            if conflict.is_none() {
                let sql = "INSERT INTO drafts (team, file, time, revision, source)
                           VALUES (?1, ?2, ?3, ?4, ?5)
                           ON CONFLICT DO UPDATE SET time = ?3, revision = ?4, source = ?5";
                self.execute(sql, (team, file, now(), revision_of(&save.source), &save.source))?;
            }
            let sql = "SELECT id FROM drafts WHERE team = ? AND file = ?";
            let draft = self.query_one(sql, (team, file), |row| row.get(0))?.unwrap_or_default();
            self.add_version(draft, save, conflict.is_some())?;
            Ok(conflict.map_or(Ok(()), Err))
        })
    }

    /// Records a save in a draft's history, and drops the oldest versions that exceed its limits.
    fn add_version(&self, draft: i64, save: Save, is_conflict: bool) -> Result<()> {
        let sql = "SELECT id, began, time, editor, label, source FROM draft_versions
                   WHERE draft = ? ORDER BY id DESC LIMIT 1";
        let last = self.query_one(sql, [draft], read_version)?;
        let Version { id, began, time, editor, label, source } =
            save.into_version(is_conflict, last.as_ref(), now());
        let sql = "REPLACE INTO draft_versions VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?)";
        let bytes = source.len() as i64;
        self.execute(sql, (id, draft, began, time, editor, to_json(&label), bytes, source))?;
        let sql = "DELETE FROM draft_versions WHERE id IN (
                       SELECT id FROM (
                           SELECT id, count(*) OVER newer AS count, sum(bytes) OVER newer AS total
                           FROM draft_versions WHERE draft = ? WINDOW newer AS (ORDER BY id DESC)
                       ) WHERE count > ? OR total > ?
                   )";
        self.execute(sql, [draft, MAX_VERSIONS as i64, MAX_HISTORY_BYTES as i64]).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use botfield_editor::Label;

    use super::*;
    use crate::Store;
    use crate::store::tests::new_contest;

    fn save(base: &str, source: &str, label: Label) -> Save {
        Save { base: revision_of(base), source: source.into(), editor: source[..1].into(), label }
    }

    #[test]
    fn a_save_that_conflicts_is_kept_in_the_history_and_changes_no_draft() {
        let (folder, ..) = new_contest();
        let store = Store::open(folder.path()).unwrap();
        let db = store.db().unwrap();
        for (source, is_saved) in [("first", true), ("second", false)] {
            let saved = db.save_draft(1, "mine.py", save("starter", source, Label::Edited));
            assert_eq!(saved.unwrap().is_ok(), is_saved);
        }
        assert_eq!(db.draft(1, "mine.py").unwrap().unwrap(), "first");
        let [conflict, _] = &db.draft_history(1, "mine.py").unwrap()[..] else { panic!() };
        assert_eq!(conflict.label, Label::Conflict);
        assert_eq!(db.draft_version(1, conflict.id).unwrap().unwrap(), "second");
        // Another team sees none of it.
        assert_eq!(db.draft_version(2, conflict.id).unwrap(), None);
        assert_eq!(db.draft(2, "mine.py").unwrap(), None);
        assert!(db.draft_history(2, "mine.py").unwrap().is_empty());
    }

    #[test]
    fn a_full_history_loses_its_oldest_versions_and_no_other_drafts() {
        let (folder, ..) = new_contest();
        let store = Store::open(folder.path()).unwrap();
        let db = store.db().unwrap();
        db.save_draft(1, "old.py", save("", "kept", Label::Run)).unwrap().unwrap();
        let texts = ["a", "b", "c"].map(|letter| letter.repeat(MAX_HISTORY_BYTES / 2));
        for (base, source) in [&texts[0]].into_iter().chain(&texts).zip(&texts) {
            db.save_draft(1, "mine.py", save(base, source, Label::Run)).unwrap().unwrap();
        }
        let editors = |file| {
            Vec::from_iter(db.draft_history(1, file).unwrap().into_iter().map(|it| it.editor))
        };
        assert_eq!([editors("mine.py").concat(), editors("old.py").concat()], ["cb", "k"]);
    }
}
