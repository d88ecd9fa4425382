//! Matches, their results and their replays.

use botfield_core::{Report, Result, Verdict};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Params, Row, ToSql};
use serde::{Deserialize, Serialize};

use super::{Db, json};
use crate::settings::{Settings, Time, now};

/// Of a team's challenges. Those of finals and of practice are all kept.
const REPLAYS_KEPT: u32 = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Ladder,
    Final,
    Challenge,
    /// A challenge on the arena.
    Practice,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum State {
    Waiting,
    Played,
    /// It doesn't count, and is played again.
    Spoiled,
    Cancelled,
    /// A final that was played, and is no longer in the bracket. It is never stored, since a ruling can
    /// bring it back.
    Void,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Side {
    Submission(i64),
    Sample(String),
}

/// A match to be played.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fixture {
    pub kind: Kind,
    pub edition: i64,
    pub sides: [Side; 2],
    pub round: i64,
    pub seed: u32,
    pub owner: Option<i64>,
}

#[derive(Debug, Clone)]
pub struct Record {
    pub id: i64,
    pub fixture: Fixture,
    pub state: State,
    pub time: Time,
    pub winner: Option<usize>,
    pub ruling: Option<String>,
    pub report: Option<Report>,
    pub names: [String; 2],
    pub teams: [Option<i64>; 2],
    pub has_replay: bool,
}

/// What the ladder needs of a match.
pub(crate) struct Tally {
    pub id: i64,
    pub submissions: [i64; 2],
    pub round: i64,
    pub winner: Option<usize>,
    /// By seat.
    pub forfeits: [bool; 2],
}

macro_rules! stored_as_a_word {
    ($($kind:ty),*) => {$(
        impl ToSql for $kind {
            fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
                json(self).replace('"', "").to_sql(slot)
            }
        }
        impl FromSql for $kind {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                serde_json::from_value(value.as_str()?.into()).map_err(FromSqlError::other)
            }
        }
    )*};
}
stored_as_a_word!(Kind, State);

impl ToSql for Side {
    fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Submission(id) => id.to_sql(slot),
            Self::Sample(name) => name.to_sql(slot),
        }
    }
}

impl FromSql for Side {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self::Submission).or_else(|_| Ok(Self::Sample(value.as_str()?.into())))
    }
}

fn seat(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<usize>> {
    Ok(row.get::<_, Option<u8>>(column)?.map(|seat| usize::from(seat.min(1))))
}

/// The ladder's matches between the submissions of two JSON lists. Its cost doesn't grow with the other matches.
const BETWEEN: &str =
    "kind = 'ladder' AND edition = ?1 AND round < ?2 AND state = 'played' AND owner IS NULL
    AND first IN (SELECT value FROM json_each(?3)) AND second IN (SELECT value FROM json_each(?4))";

pub(super) fn tallies_query() -> String {
    format!("SELECT first, second, round, winner, forfeits, id FROM matches WHERE {BETWEEN}")
}

impl Db<'_> {
    fn records(&self, condition: &str, values: impl Params) -> Result<Vec<Record>> {
        let sql = format!(
            "SELECT m.id, kind, edition, first, second, round, seed, owner, state, m.time, winner, ruling, report,
                    coalesce(t1.name, first), coalesce(t2.name, second), t1.id, t2.id,
                    EXISTS (SELECT 1 FROM replays WHERE replays.id = m.id)
             FROM matches m
             LEFT JOIN submissions s1 ON s1.id = first LEFT JOIN teams t1 ON t1.id = s1.team
             LEFT JOIN submissions s2 ON s2.id = second LEFT JOIN teams t2 ON t2.id = s2.team
             WHERE {condition}"
        );
        self.rows(&sql, values, |row| {
            let sides = [row.get(3)?, row.get(4)?];
            Ok(Record {
                id: row.get(0)?,
                fixture: Fixture {
                    kind: row.get(1)?,
                    edition: row.get(2)?,
                    sides,
                    round: row.get(5)?,
                    seed: row.get(6)?,
                    owner: row.get(7)?,
                },
                state: row.get(8)?,
                time: row.get(9)?,
                winner: seat(row, 10)?,
                ruling: row.get(11)?,
                report: row
                    .get::<_, Option<String>>(12)?
                    .and_then(|text| serde_json::from_str(&text).ok()),
                names: [row.get(13)?, row.get(14)?],
                teams: [row.get(15)?, row.get(16)?],
                has_replay: row.get(17)?,
            })
        })
    }

    pub(crate) fn record(&self, id: i64) -> Result<Option<Record>> {
        Ok(self.records("m.id = ?", [id])?.pop())
    }

    /// Oldest first.
    pub(crate) fn waiting_matches(&self) -> Result<Vec<Record>> {
        self.records("state = 'waiting' ORDER BY m.id", [])
    }

    /// Newest first.
    pub(crate) fn matches_asked_for_by(&self, team: i64) -> Result<Vec<Record>> {
        self.records("owner = ? ORDER BY m.id DESC LIMIT 30", [team])
    }

    /// Of all finals, and spoiled ones too.
    pub(crate) fn matches_of_finals(&self) -> Result<Vec<Record>> {
        // Sorting in the query would make it go through all matches, and not through its index.
        let mut records = self.records("kind = 'final'", [])?;
        records.sort_by_key(|record| record.id);
        Ok(records)
    }

    pub(crate) fn ladder_matches(
        &self,
        settings: &Settings,
        firsts: &[i64],
        seconds: &[i64],
    ) -> Result<Vec<Record>> {
        self.records(BETWEEN, (settings.edition, settings.rounds(), json(&firsts), json(&seconds)))
    }

    pub(crate) fn tallies(&self, settings: &Settings, submissions: &[i64]) -> Result<Vec<Tally>> {
        let list = json(&submissions);
        self.rows(&tallies_query(), (settings.edition, settings.rounds(), &list, &list), |row| {
            let forfeits: u8 = row.get(4)?;
            Ok(Tally {
                id: row.get(5)?,
                forfeits: [forfeits & 1 != 0, forfeits & 2 != 0],
                submissions: [row.get(0)?, row.get(1)?],
                round: row.get(2)?,
                winner: seat(row, 3)?,
            })
        })
    }

    /// Whether a match that counts has its result.
    pub(crate) fn has_played(
        &self,
        Fixture { kind, edition, sides: [first, second], round, .. }: &Fixture,
    ) -> Result<bool> {
        let sql = "SELECT 1 FROM matches WHERE kind = ? AND edition = ? AND first = ? AND second = ? AND round = ?
                   AND state = 'played' AND owner IS NULL";
        Ok(self.row(sql, (kind, edition, first, second, round), |_| Ok(()))?.is_some())
    }

    /// Returns the id of the new match, which waits.
    pub(crate) fn add_match(
        &self,
        Fixture { kind, edition, sides: [first, second], round, seed, owner }: &Fixture,
    ) -> Result<i64> {
        let sql =
            "INSERT INTO matches (kind, edition, first, second, round, seed, owner, state, time)
                   VALUES (?, ?, ?, ?, ?, ?, ?, 'waiting', ?)";
        self.run(sql, (kind, edition, first, second, round, seed, owner, now()))?;
        self.with(|connection| Ok(connection.last_insert_rowid()))
    }

    /// A match that was asked for has its `id` already. One that counts is kept only once. Returns
    /// its id, if it is kept. One that was interrupted is kept as a spoiled match of its own.
    pub(crate) fn keep_result(
        &self,
        id: Option<i64>,
        fixture: &Fixture,
        report: &Report,
        replay: Option<&[u8]>,
    ) -> Result<Option<i64>> {
        self.atomically(|| {
            let state = if report.reason == Report::INTERRUPTED { State::Spoiled } else { State::Played };
            let id = match id {
                _ if state == State::Spoiled => self.add_match(fixture)?,
                Some(id) => id,
                None if self.has_played(fixture)? => return Ok(None),
                // The finals were drawn from the ladder as it stood without this match.
                None if fixture.kind == Kind::Ladder && self.is_in_finals()? => return Ok(None),
                None => self.add_match(fixture)?,
            };
            let failed = report.teams.iter().zip([1, 2]).filter(|(team, _)| team.verdict != Verdict::Ok);
            let (winner, forfeits) = (report.winner.map(|seat| seat as u8), failed.map(|(_, bit)| bit).sum::<u8>());
            let sql = "UPDATE matches SET state = ?, time = ?, winner = ?, forfeits = ?, report = ?
                       WHERE id = ? AND state = 'waiting'";
            let is_kept = self.run(sql, (state, now(), winner, forfeits, json(report), id))? > 0;
            if let Some(replay) = replay.filter(|_| is_kept) {
                self.keep_replay(id, replay)?;
                let sql = "DELETE FROM replays WHERE id IN (SELECT id FROM matches WHERE owner = ? AND kind = 'challenge'
                           ORDER BY id DESC LIMIT -1 OFFSET ?)";
                self.run(sql, (fixture.owner, REPLAYS_KEPT))?;
            }
            Ok(is_kept.then_some(id))
        })
    }

    pub(crate) fn keep_replay(&self, id: i64, replay: &[u8]) -> Result<()> {
        self.run("REPLACE INTO replays VALUES (?, ?)", (id, replay)).map(drop)
    }

    pub fn replay(&self, id: i64) -> Result<Option<Vec<u8>>> {
        self.row("SELECT bytes FROM replays WHERE id = ?", [id], |row| row.get(0))
    }

    /// Returns whether it was in the state `from`.
    pub(crate) fn change_state(&self, id: i64, from: State, to: State) -> Result<bool> {
        Ok(self.run("UPDATE matches SET state = ? WHERE id = ? AND state = ?", (to, id, from))? > 0)
    }

    /// The report stays as it was played.
    pub(crate) fn overrule(&self, id: i64, winner: Option<u8>, ruling: &str) -> Result<()> {
        self.run("UPDATE matches SET winner = ?, ruling = ? WHERE id = ?", (winner, ruling, id))
            .map(drop)
    }
}
