//! The contest database's queries for matches, their results and their replays.
//!
//! A seat is a side in a match, 0 or 1.

use botfield_core::{Report, Result, Verdict};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Params, Row, ToSql};
use serde::{Deserialize, Serialize};

use super::Db;
use super::json::to_json;
use crate::settings::{Settings, Time, now};
use crate::team_names::seat_names;

/// How many of a team's newest challenges keep their replays. Finals and practice matches always
/// keep theirs.
const REPLAYS_KEPT: u32 = 20;
/// For each seat, the bit of the `forfeits` column that says that its strategy failed.
const FORFEIT_BITS: [u8; 2] = [1, 2];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum MatchKind {
    /// A simulated match that counts for the ladder, which is the ranking of all teams.
    Ladder,
    /// A match of the finals, between the ladder's best teams.
    Final,
    /// A simulated match that a team requested. It doesn't count.
    Challenge,
    /// A challenge on the arena.
    Practice,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum MatchState {
    Waiting,
    Played,
    /// The match was interrupted, its result was discarded or its referee failed. One that counts
    /// is played again.
    Spoiled,
    Cancelled,
    /// A final that was played, but is no longer in the bracket. This state is never stored, since
    /// the organiser may overrule an earlier match and so bring this one back.
    Void,
}

/// The strategy in one seat of a match.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Participant {
    Submission(i64),
    /// The built-in strategy with this name.
    Sample(String),
}

/// What is needed to play a match.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct MatchSpec {
    pub kind: MatchKind,
    /// The version of the rules, or for a final, the finals' serial number.
    pub edition: i64,
    /// The strategy in each seat.
    pub participants: [Participant; 2],
    /// The pair's round on the ladder, from 0. A round is two matches with the seats swapped. It is
    /// 0 for other kinds of match.
    pub round: i64,
    pub seed: u32,
    /// The team that requested the match. Ladder matches and finals have none.
    pub owner: Option<i64>,
}

impl MatchSpec {
    /// Returns the submission in each seat, or `None` for a built-in strategy.
    pub fn submissions(&self) -> [Option<i64>; 2] {
        self.participants.each_ref().map(|participant| match participant {
            Participant::Submission(id) => Some(*id),
            Participant::Sample(_) => None,
        })
    }
}

/// A ladder match or a final that is still to be played.
#[derive(Debug, Clone)]
pub(crate) struct DueMatch {
    pub spec: MatchSpec,
    /// The team in each seat.
    pub teams: [i64; 2],
}

/// A match as it is stored, whether it has been played or not.
#[derive(Debug, Clone)]
pub(crate) struct MatchRecord {
    pub id: i64,
    pub spec: MatchSpec,
    pub state: MatchState,
    /// When the match was played, or until then, when it was requested.
    pub time: Time,
    /// The winning seat after any ruling, or `None` for a draw or an unplayed match.
    pub winner: Option<usize>,
    /// The organiser's reason for overruling the result.
    pub ruling: Option<String>,
    pub report: Option<Report>,
    pub names: [String; 2],
    /// The team in each seat, or `None` for a built-in strategy.
    pub teams: [Option<i64>; 2],
    pub has_replay: bool,
}

/// The part of a match's result that the ladder needs.
pub(crate) struct LadderResult {
    pub id: i64,
    pub submissions: [i64; 2],
    pub round: i64,
    pub winner: Option<usize>,
    /// Whether the strategy in each seat failed.
    pub forfeits: [bool; 2],
}

/// Stores each of these enums as the name that serde gives its variant.
macro_rules! stored_as_text {
    ($($kind:ty),*) => {$(
        impl ToSql for $kind {
            fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
                to_json(self).replace('"', "").to_sql(slot)
            }
        }
        impl FromSql for $kind {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                serde_json::from_value(value.as_str()?.into()).map_err(FromSqlError::other)
            }
        }
    )*};
}
stored_as_text!(MatchKind, MatchState);

impl ToSql for Participant {
    fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Submission(id) => id.to_sql(slot),
            Self::Sample(name) => name.to_sql(slot),
        }
    }
}

impl FromSql for Participant {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self::Submission).or_else(|_| Ok(Self::Sample(value.as_str()?.into())))
    }
}

fn read_seat(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<usize>> {
    Ok(row.get::<_, Option<u8>>(column)?.map(|seat| usize::from(seat.min(1))))
}

/// A condition for the ladder matches whose first and second seats are in the JSON lists `?3` and
/// `?4`, under version `?1` of the rules and in the first `?2` rounds. It uses an index, so other
/// matches don't slow it.
const LADDER_MATCHES_BETWEEN: &str =
    "kind = 'ladder' AND edition = ?1 AND round < ?2 AND state = 'played' AND owner IS NULL
    AND first IN (SELECT value FROM json_each(?3)) AND second IN (SELECT value FROM json_each(?4))";

pub(super) fn ladder_results_query() -> String {
    format!(
        "SELECT first, second, round, winner, forfeits, id FROM matches WHERE {LADDER_MATCHES_BETWEEN}"
    )
}

impl Db<'_> {
    pub(super) fn records(&self, condition: &str, values: impl Params) -> Result<Vec<MatchRecord>> {
        let sql = format!(
            "SELECT m.id, kind, edition, first, second, round, seed, owner, state, m.time, winner, ruling, report,
                    coalesce(t1.name, first), coalesce(t2.name, second), t1.id, t2.id,
                    EXISTS (SELECT 1 FROM replays WHERE replays.id = m.id)
             FROM matches m
             LEFT JOIN submissions s1 ON s1.id = first LEFT JOIN teams t1 ON t1.id = s1.team
             LEFT JOIN submissions s2 ON s2.id = second LEFT JOIN teams t2 ON t2.id = s2.team
             WHERE {condition}"
        );
        self.query_all(&sql, values, |row| {
            let participants = [row.get(3)?, row.get(4)?];
            Ok(MatchRecord {
                id: row.get(0)?,
                spec: MatchSpec {
                    kind: row.get(1)?,
                    edition: row.get(2)?,
                    participants,
                    round: row.get(5)?,
                    seed: row.get(6)?,
                    owner: row.get(7)?,
                },
                state: row.get(8)?,
                time: row.get(9)?,
                winner: read_seat(row, 10)?,
                ruling: row.get(11)?,
                report: row
                    .get::<_, Option<String>>(12)?
                    .and_then(|text| serde_json::from_str(&text).ok()),
                names: seat_names([row.get(13)?, row.get(14)?]),
                teams: [row.get(15)?, row.get(16)?],
                has_replay: row.get(17)?,
            })
        })
    }

    /// Returns the id of a participant's team, or `None` for a built-in strategy.
    pub(crate) fn team_of(&self, participant: &Participant) -> Result<Option<i64>> {
        let Participant::Submission(id) = participant else { return Ok(None) };
        Ok(self.submission(*id)?.map(|submission| submission.team))
    }

    pub(crate) fn record(&self, id: i64) -> Result<Option<MatchRecord>> {
        Ok(self.records("m.id = ?", [id])?.pop())
    }

    /// Lists the matches that wait to be played, oldest first.
    pub(crate) fn waiting_matches(&self) -> Result<Vec<MatchRecord>> {
        self.records("state = 'waiting' ORDER BY m.id", [])
    }

    /// Lists the last 30 matches that a team requested, newest first.
    pub(crate) fn matches_requested_by(&self, team: i64) -> Result<Vec<MatchRecord>> {
        self.records("owner = ? ORDER BY m.id DESC LIMIT 30", [team])
    }

    /// Lists the matches of all finals, including spoiled matches and cancelled finals.
    pub(crate) fn matches_of_finals(&self) -> Result<Vec<MatchRecord>> {
        // Sorting in the query would make SQLite scan all matches instead of using its index.
        let mut records = self.records("kind = 'final'", [])?;
        records.sort_by_key(|record| record.id);
        Ok(records)
    }

    /// Lists the ladder matches between a submission of `in_first_seat` and one of
    /// `in_second_seat`.
    pub(crate) fn ladder_matches(
        &self,
        settings: &Settings,
        in_first_seat: &[i64],
        in_second_seat: &[i64],
    ) -> Result<Vec<MatchRecord>> {
        self.records(
            LADDER_MATCHES_BETWEEN,
            (
                settings.edition,
                settings.rounds(),
                to_json(&in_first_seat),
                to_json(&in_second_seat),
            ),
        )
    }

    /// Lists the results of the ladder matches among `submissions`.
    pub(crate) fn ladder_results(
        &self,
        settings: &Settings,
        submissions: &[i64],
    ) -> Result<Vec<LadderResult>> {
        let list = to_json(&submissions);
        self.query_all(
            &ladder_results_query(),
            (settings.edition, settings.rounds(), &list, &list),
            |row| {
                let forfeits: u8 = row.get(4)?;
                Ok(LadderResult {
                    id: row.get(5)?,
                    forfeits: FORFEIT_BITS.map(|bit| forfeits & bit != 0),
                    submissions: [row.get(0)?, row.get(1)?],
                    round: row.get(2)?,
                    winner: read_seat(row, 3)?,
                })
            },
        )
    }

    /// Returns whether a ladder match or a final has its result.
    pub(crate) fn has_played(
        &self,
        MatchSpec { kind, edition, participants: [first, second], round, .. }: &MatchSpec,
    ) -> Result<bool> {
        let sql = "SELECT 1 FROM matches WHERE kind = ? AND edition = ? AND first = ? AND second = ? AND round = ?
                   AND state = 'played' AND owner IS NULL";
        Ok(self.query_one(sql, (kind, edition, first, second, round), |_| Ok(()))?.is_some())
    }

    /// Adds a waiting match, and returns its id.
    pub(crate) fn add_match(
        &self,
        MatchSpec { kind, edition, participants: [first, second], round, seed, owner }: &MatchSpec,
    ) -> Result<i64> {
        let sql =
            "INSERT INTO matches (kind, edition, first, second, round, seed, owner, state, time)
                   VALUES (?, ?, ?, ?, ?, ?, ?, 'waiting', ?)";
        self.execute(sql, (kind, edition, first, second, round, seed, owner, now()))?;
        self.with_connection(|connection| Ok(connection.last_insert_rowid()))
    }

    /// Saves a result, and returns the match's id if it was saved. `id` is given for a match that a
    /// team requested, which is stored already. A ladder match or a final is saved only once, and
    /// an interrupted match is saved as a separate, spoiled one.
    pub(crate) fn save_result(
        &self,
        id: Option<i64>,
        spec: &MatchSpec,
        report: &Report,
        replay: Option<&[u8]>,
    ) -> Result<Option<i64>> {
        self.transaction(|| {
            let state = if report.reason == Report::INTERRUPTED { MatchState::Spoiled } else { MatchState::Played };
            let id = match id {
                _ if state == MatchState::Spoiled => self.add_match(spec)?,
                Some(id) => id,
                None if self.has_played(spec)? => return Ok(None),
                // The finals were drawn from the ladder as it stood without this match.
                None if spec.kind == MatchKind::Ladder && self.is_in_finals()? => return Ok(None),
                None => self.add_match(spec)?,
            };
            let teams_and_bits = report.teams.iter().zip(FORFEIT_BITS);
            let failed = teams_and_bits.filter(|(team, _)| team.verdict != Verdict::Ok);
            let winner = report.winner.map(|seat| seat as u8);
            let forfeits = failed.map(|(_, bit)| bit).sum::<u8>();
            let sql = "UPDATE matches SET state = ?, time = ?, winner = ?, forfeits = ?, report = ?
                       WHERE id = ? AND state = 'waiting'";
            let is_saved = self.execute(sql, (state, now(), winner, forfeits, to_json(report), id))? > 0;
            if let Some(replay) = replay.filter(|_| is_saved) {
                self.save_replay(id, replay)?;
                let sql = "DELETE FROM replays WHERE id IN (SELECT id FROM matches WHERE owner = ? AND kind = 'challenge'
                           ORDER BY id DESC LIMIT -1 OFFSET ?)";
                self.execute(sql, (spec.owner, REPLAYS_KEPT))?;
            }
            Ok(is_saved.then_some(id))
        })
    }

    pub(crate) fn save_replay(&self, id: i64, replay: &[u8]) -> Result<()> {
        self.execute("REPLACE INTO replays VALUES (?, ?)", (id, replay)).map(drop)
    }

    pub(crate) fn replay(&self, id: i64) -> Result<Option<Vec<u8>>> {
        self.query_one("SELECT bytes FROM replays WHERE id = ?", [id], |row| row.get(0))
    }

    /// Changes a match's state if it is `from`, and returns whether it was.
    pub(crate) fn change_state(&self, id: i64, from: MatchState, to: MatchState) -> Result<bool> {
        Ok(self
            .execute("UPDATE matches SET state = ? WHERE id = ? AND state = ?", (to, id, from))?
            > 0)
    }

    /// Changes a match's winner. Its report stays as it was played.
    pub(crate) fn overrule(&self, id: i64, winner: Option<u8>, ruling: &str) -> Result<()> {
        self.execute("UPDATE matches SET winner = ?, ruling = ? WHERE id = ?", (winner, ruling, id))
            .map(drop)
    }
}
