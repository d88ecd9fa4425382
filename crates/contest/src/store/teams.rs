//! Teams and tokens.

use botfield_core::{Error, Result};
use serde::Serialize;

use super::{Db, Sequence};
use crate::{roster, token};

const ORGANISER: &str = "organiser's token";
/// A team's submission that counts, as of the place ?1.
const COUNTING: &str = "(SELECT submission FROM picks WHERE team = teams.id AND sequence <= ?1
    ORDER BY sequence DESC, id DESC LIMIT 1)";

#[derive(Debug, Clone, Serialize)]
pub struct Team {
    pub id: i64,
    pub name: String,
    /// The one that counts.
    pub submission: Option<i64>,
}

fn team_of(row: &rusqlite::Row<'_>) -> rusqlite::Result<Team> {
    Ok(Team { id: row.get(0)?, name: row.get(1)?, submission: row.get(2)? })
}

impl Db<'_> {
    /// Returns its token.
    pub(crate) fn add_team(&self, name: &str) -> Result<String> {
        let token = token::new()?;
        self.run("INSERT INTO teams (name, token) VALUES (?, ?)", (name, token::hash(&token)))?;
        Ok(token)
    }

    /// A team's, or with none the organiser's. The old one stops working.
    pub fn reissue_token(&self, team: Option<i64>) -> Result<String> {
        let token = token::new()?;
        match team {
            Some(team) => {
                _ = self
                    .run("UPDATE teams SET token = ? WHERE id = ?", (token::hash(&token), team))?
            }
            None => self.set_fact(ORGANISER, &token::hash(&token))?,
        }
        Ok(token)
    }

    pub(crate) fn is_organiser(&self, token: &str) -> Result<bool> {
        Ok(self.fact(ORGANISER)? == Some(token::hash(token)))
    }

    pub(crate) fn team_with(&self, token: &str) -> Result<Option<i64>> {
        self.row(
            "SELECT id FROM teams WHERE token = ? AND NOT is_removed",
            [token::hash(token)],
            |row| row.get(0),
        )
    }

    /// Those that take part, with the submissions that counted at `last`, or with none that count now.
    pub fn teams(&self, last: Option<Sequence>) -> Result<Vec<Team>> {
        let sql = format!(
            "SELECT id, name, iif(?2, in_finals, {COUNTING}) FROM teams WHERE NOT is_removed ORDER BY id"
        );
        self.rows(&sql, (last.unwrap_or(Sequence::MAX), self.is_in_finals()?), team_of)
    }

    pub(crate) fn removed_teams(&self) -> Result<Vec<Team>> {
        self.rows("SELECT id, name, NULL FROM teams WHERE is_removed ORDER BY id", [], team_of)
    }

    /// A submission that is judged only later then changes nothing until the finals are called off.
    pub(crate) fn fix_submissions_for_finals(&self) -> Result<()> {
        self.run(&format!("UPDATE teams SET in_finals = {COUNTING}"), [Sequence::MAX]).map(drop)
    }

    /// Returns whether there is such a team.
    pub(crate) fn rename_team(&self, id: i64, name: &str) -> Result<bool> {
        Ok(self.run("UPDATE teams SET name = ? WHERE id = ?", (name, id))? > 0)
    }

    /// Returns whether there is such a team. What it has asked for is cancelled.
    pub(crate) fn set_removed(&self, id: i64, is_removed: bool) -> Result<bool> {
        let sql =
            "UPDATE matches SET state = 'cancelled' WHERE state = 'waiting' AND owner = ? AND ?";
        self.run(sql, (id, is_removed))?;
        Ok(self.run("UPDATE teams SET is_removed = ? WHERE id = ?", (is_removed, id))? > 0)
    }

    pub fn team(&self, id: i64) -> Result<Option<Team>> {
        Ok(self.teams(None)?.into_iter().find(|team| team.id == id))
    }

    pub fn team_called(&self, name: &str) -> Result<Team> {
        let teams = self.teams(None)?;
        let names: Vec<&str> = teams.iter().map(|team| team.name.as_str()).collect();
        let hint = botfield_core::closest(name, &names)
            .map_or("the standings list them all".into(), |guess| {
                format!("did you mean `{guess}`?")
            });
        let found = teams.into_iter().find(|team| roster::is_same_name(&team.name, name));
        found.ok_or_else(|| Error::input(format!("no team is called `{name}`")).hint(hint))
    }
}
