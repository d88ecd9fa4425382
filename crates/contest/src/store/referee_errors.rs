//! The contest database's queries for the matches and trials that a game's referee has spoiled.
//!
//! The same seed would fail in the same way, so they are *held*: they count for nobody, and aren't
//! tried again until the organiser changes the rules or asks for it.

use std::collections::HashSet;

use botfield_core::{Error, Result};
use serde::Serialize;

use super::{Db, HELD, MatchSpec, MatchState, WAITING};
use crate::Rules;

/// The most distinct errors that the organiser is shown.
const MAX_LISTED_ERRORS: u32 = 5;

/// What a referee's error has spoiled.
#[derive(Clone, Copy)]
pub(crate) enum Spoiled<'a> {
    /// The trial of the submission with this id.
    Trial(i64),
    /// A match, with its id if a team asked for it, since it is then stored already.
    Match(Option<i64>, &'a MatchSpec),
}

/// A referee's error. Only the organiser sees it, since it may tell what fog hides from a team.
#[derive(Serialize)]
pub(crate) struct RefereeError {
    /// The error, with the referee's file and line.
    error: String,
    /// The number of matches that it has spoiled.
    matches: u32,
    /// The number of submissions that it holds back.
    submissions: u32,
    /// The seed of the match in which `error` was raised, or `None` for a trial.
    seed: Option<u32>,
}

impl Db<'_> {
    /// Records that the referee of `rules` has spoiled a job. If the rules have changed meanwhile,
    /// nothing is recorded, and so the job is done again under the new ones.
    pub(crate) fn save_referee_error(
        &self,
        rules: &Rules,
        spoiled: Spoiled<'_>,
        error: &Error,
    ) -> Result<()> {
        self.transaction(|| {
            if self.settings()?.rules != *rules {
                return Ok(());
            }
            let (r#match, submission) = match spoiled {
                Spoiled::Trial(id) => {
                    self.execute("UPDATE submissions SET status = ? WHERE id = ?", (HELD, id))?;
                    (None, Some(id))
                }
                Spoiled::Match(id, spec) => {
                    let id = id.map_or_else(|| self.add_match(spec), Ok)?;
                    self.change_state(id, MatchState::Waiting, MatchState::Spoiled)?;
                    (Some(id), None)
                }
            };
            let sql = "INSERT INTO referee_errors (match, submission, error) VALUES (?, ?, ?)";
            self.execute(sql, (r#match, submission, error.to_string())).map(drop)
        })
    }

    /// Lists the ladder matches and finals that are held.
    pub(crate) fn held_matches(&self) -> Result<HashSet<MatchSpec>> {
        let held = self.records("m.id IN (SELECT match FROM referee_errors) AND owner IS NULL", []);
        Ok(held?.into_iter().map(|record| record.spec).collect())
    }

    /// Returns whether a ladder match or a final is held.
    pub(crate) fn is_held(&self, spec: &MatchSpec) -> Result<bool> {
        let MatchSpec { kind, edition, participants: [first, second], round, .. } = spec;
        let sql = "SELECT 1 FROM referee_errors CROSS JOIN matches ON matches.id = match
                   WHERE kind = ? AND edition = ? AND first = ? AND second = ? AND round = ?";
        Ok(self.query_one(sql, (kind, edition, first, second, round), |_| Ok(()))?.is_some())
    }

    /// Returns the number of submissions that are held.
    pub(crate) fn held_submissions(&self) -> Result<u32> {
        let count =
            self.query_one("SELECT count(submission) FROM referee_errors", [], |row| row.get(0));
        Ok(count?.unwrap_or(0))
    }

    /// Lists the errors that hold anything, newest first. Those with the same first line, which
    /// has the place and the cause, count as one.
    pub(crate) fn referee_errors(&self) -> Result<Vec<RefereeError>> {
        // Beside `max`, SQLite takes a plain column from the row that has the maximum.
        let sql = "SELECT error, count(match), count(submission), seed, max(e.id) AS newest
                   FROM referee_errors e LEFT JOIN matches ON matches.id = match
                   GROUP BY substr(error, 1, instr(error || char(10), char(10)))
                   ORDER BY newest DESC LIMIT ?";
        self.query_all(sql, [MAX_LISTED_ERRORS], |row| {
            Ok(RefereeError {
                error: row.get(0)?,
                matches: row.get(1)?,
                submissions: row.get(2)?,
                seed: row.get(3)?,
            })
        })
    }

    /// Lets all that is held be tried again. This must be done in a transaction.
    pub(crate) fn release_held(&self) -> Result<()> {
        self.execute("UPDATE submissions SET status = ? WHERE status = ?", (WAITING, HELD))?;
        self.execute("DELETE FROM referee_errors", []).map(drop)
    }
}
