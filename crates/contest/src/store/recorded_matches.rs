//! Reads the matches that may have been played on the arena, for `botfield compare`.

use std::path::Path;

use botfield_core::Result;

use super::Store;

/// A final or a practice match that has a replay.
pub struct RecordedMatch {
    /// The match's number in its contest.
    pub id: i64,
    /// The submission in each seat, or `None` for a built-in strategy.
    pub submissions: [Option<i64>; 2],
}

/// A contest that is opened only to read its matches. It isn't migrated, so the botfield that made
/// it can still serve it.
pub struct RecordedMatches(Store);

impl RecordedMatches {
    /// Opens the contest in `folder`. Returns `None` if there is none.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let Ok(store) = Store::find(folder) else { return Ok(None) };
        store.db()?.readable_version(super::MIGRATIONS)?;
        Ok(Some(Self(store)))
    }

    /// Lists the finals and practice matches that have replays, oldest first.
    pub fn list(&self) -> Result<Vec<RecordedMatch>> {
        let records =
            self.0.db()?.records("kind IN ('final', 'practice') ORDER BY m.time, m.id", [])?;
        let recorded = records
            .into_iter()
            .filter(|record| record.has_replay)
            .map(|record| RecordedMatch { id: record.id, submissions: record.spec.submissions() });
        Ok(recorded.collect())
    }

    /// Returns the bytes of a match's replay.
    pub fn replay(&self, id: i64) -> Result<Vec<u8>> {
        Ok(self.0.db()?.replay(id)?.unwrap_or_default())
    }

    /// Returns the bytes of a submission's `.bot` file.
    pub fn package(&self, submission: i64) -> Result<Vec<u8>> {
        Ok(self.0.db()?.package(submission)?.to_bytes())
    }

    /// Returns the source of the game's referee, if it has one.
    pub fn referee(&self) -> Result<Option<String>> {
        Ok(self.0.db()?.settings()?.rules.referee)
    }
}
