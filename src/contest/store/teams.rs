//! Teams and tokens.

use serde::Serialize;

use super::Db;
use crate::contest::{Time, roster, token};
use crate::world::{Error, Result};

const ORGANISER: &str = "organiser's token";

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Team {
    pub id: i64,
    pub name: String,
    /// The one that counts.
    pub submission: Option<i64>,
}

impl Db<'_> {
    /// Returns its token.
    pub(in crate::contest) fn add_team(&self, name: &str) -> Result<String> {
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

    pub(in crate::contest) fn is_organiser(&self, token: &str) -> Result<bool> {
        Ok(self.fact(ORGANISER)? == Some(token::hash(token)))
    }

    pub(in crate::contest) fn team_with(&self, token: &str) -> Result<Option<i64>> {
        self.row("SELECT id FROM teams WHERE token = ?", [token::hash(token)], |row| row.get(0))
    }

    /// With the submissions that counted at `time`, or with none that count now.
    pub(in crate::contest) fn teams(&self, time: Option<Time>) -> Result<Vec<Team>> {
        let sql =
            "SELECT id, name, (SELECT submission FROM picks WHERE team = teams.id AND time <= ?
                   ORDER BY time DESC, id DESC LIMIT 1) FROM teams ORDER BY id";
        self.rows(sql, [time.unwrap_or(Time::MAX)], |row| {
            Ok(Team { id: row.get(0)?, name: row.get(1)?, submission: row.get(2)? })
        })
    }

    pub(in crate::contest) fn team(&self, id: i64) -> Result<Option<Team>> {
        Ok(self.teams(None)?.into_iter().find(|team| team.id == id))
    }

    pub fn team_called(&self, name: &str) -> Result<Team> {
        let teams = self.teams(None)?;
        let names: Vec<&str> = teams.iter().map(|team| team.name.as_str()).collect();
        let hint = crate::world::closest(name, &names)
            .map_or("the standings list them all".into(), |guess| {
                format!("did you mean `{guess}`?")
            });
        let found = teams.into_iter().find(|team| roster::is_same_name(&team.name, name));
        found.ok_or_else(|| Error::input(format!("no team is called `{name}`")).hint(hint))
    }
}
