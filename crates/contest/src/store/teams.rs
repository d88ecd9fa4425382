//! The contest database's queries for teams and their tokens, which are their passwords.
//!
//! A team's newest *pick* names the submission that counts for it. Picks are ordered by a sequence
//! number.

use botfield_core::{Error, Result};
use serde::Serialize;

use super::{Db, Sequence};
use crate::{team_names, token};

/// The name of the fact, or named JSON value, that holds the hash of the organiser's token.
const ORGANISER_TOKEN_KEY: &str = "organiser's token";
/// A subquery for the submission that counts for a team, as of the sequence number `?1`.
const COUNTING_SUBMISSION: &str =
    "(SELECT submission FROM picks WHERE team = teams.id AND sequence <= ?1
    ORDER BY sequence DESC, id DESC LIMIT 1)";

/// A team, as it is stored.
#[derive(Debug, Clone, Serialize)]
pub struct TeamRecord {
    /// The team's id.
    pub id: i64,
    /// The team's current name.
    pub name: String,
    /// The id of the submission that counts, if there is one.
    pub submission: Option<i64>,
}

fn read_team(row: &rusqlite::Row<'_>) -> rusqlite::Result<TeamRecord> {
    Ok(TeamRecord { id: row.get(0)?, name: row.get(1)?, submission: row.get(2)? })
}

impl Db<'_> {
    /// Adds a team, and returns its token.
    pub(crate) fn add_team(&self, name: &str) -> Result<String> {
        let token = token::new()?;
        self.execute("INSERT INTO teams (name, token) VALUES (?, ?)", (name, token::hash(&token)))?;
        Ok(token)
    }

    /// Replaces a team's token, or the organiser's if `team` is `None`, and returns the new one.
    pub fn reissue_token(&self, team: Option<i64>) -> Result<String> {
        let token = token::new()?;
        match team {
            Some(team) => {
                _ = self.execute(
                    "UPDATE teams SET token = ? WHERE id = ?",
                    (token::hash(&token), team),
                )?
            }
            None => self.set_fact(ORGANISER_TOKEN_KEY, &token::hash(&token))?,
        }
        Ok(token)
    }

    pub(crate) fn is_organiser(&self, token: &str) -> Result<bool> {
        Ok(self.fact(ORGANISER_TOKEN_KEY)? == Some(token::hash(token)))
    }

    pub(crate) fn team_with_token(&self, token: &str) -> Result<Option<i64>> {
        self.query_one(
            "SELECT id FROM teams WHERE token = ? AND NOT is_removed",
            [token::hash(token)],
            |row| row.get(0),
        )
    }

    /// Lists the teams that aren't removed, with the submissions that count now.
    pub(crate) fn current_teams(&self) -> Result<Vec<TeamRecord>> {
        self.teams(None)
    }

    /// Lists the teams that aren't removed, with the submissions that counted at `as_of`, or that
    /// count now if it is `None`. During the finals, the column `in_finals` overrides both.
    pub(crate) fn teams(&self, as_of: Option<Sequence>) -> Result<Vec<TeamRecord>> {
        let sql = format!(
            "SELECT id, name, iif(?2, in_finals, {COUNTING_SUBMISSION}) FROM teams WHERE NOT is_removed ORDER BY id"
        );
        self.query_all(&sql, (as_of.unwrap_or(Sequence::MAX), self.is_in_finals()?), read_team)
    }

    pub(crate) fn removed_teams(&self) -> Result<Vec<TeamRecord>> {
        self.query_all(
            "SELECT id, name, NULL FROM teams WHERE is_removed ORDER BY id",
            [],
            read_team,
        )
    }

    /// Records which submission counts for each team, so that one that is judged later changes
    /// nothing during the finals.
    pub(crate) fn pin_submissions_for_finals(&self) -> Result<()> {
        self.execute(
            &format!("UPDATE teams SET in_finals = {COUNTING_SUBMISSION}"),
            [Sequence::MAX],
        )
        .map(drop)
    }

    /// Renames a team, and returns whether it exists.
    pub(crate) fn rename_team(&self, id: i64, name: &str) -> Result<bool> {
        Ok(self.execute("UPDATE teams SET name = ? WHERE id = ?", (name, id))? > 0)
    }

    /// Removes or restores a team, and returns whether it exists. Removing it cancels its waiting
    /// matches.
    pub(crate) fn set_removed(&self, id: i64, is_removed: bool) -> Result<bool> {
        let sql =
            "UPDATE matches SET state = 'cancelled' WHERE state = 'waiting' AND owner = ? AND ?";
        self.execute(sql, (id, is_removed))?;
        Ok(self.execute("UPDATE teams SET is_removed = ? WHERE id = ?", (is_removed, id))? > 0)
    }

    pub(crate) fn team(&self, id: i64) -> Result<Option<TeamRecord>> {
        Ok(self.current_teams()?.into_iter().find(|team| team.id == id))
    }

    /// Finds a team by its name. If there is none, the error suggests the closest name.
    pub fn team_named(&self, name: &str) -> Result<TeamRecord> {
        let teams = self.current_teams()?;
        let names: Vec<&str> = teams.iter().map(|team| team.name.as_str()).collect();
        let hint = botfield_core::closest_choice(name, &names)
            .map_or("the standings list them all".into(), |guess| {
                format!("did you mean `{guess}`?")
            });
        let found = teams.into_iter().find(|team| team_names::is_same_name(&team.name, name));
        found.ok_or_else(|| Error::input(format!("no team is called `{name}`")).hint(hint))
    }
}
