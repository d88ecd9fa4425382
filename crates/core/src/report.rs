//! The result of a match, as `--json` prints it and a replay stores it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Verdict;

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Report {
    pub winner: Option<usize>,
    /// The game's own word, or [`Report::INTERRUPTED`].
    pub reason: String,
    pub ticks: u64,
    pub seconds: f64,
    pub digest: String,
    pub teams: Vec<TeamReport>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TeamReport {
    pub name: String,
    pub score: i64,
    pub verdict: Verdict,
    /// For a verdict other than `ok`: what happened, after how many ticks, and the log's end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tick: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

impl Report {
    /// The reason of a match that was stopped before the rules ended it.
    pub const INTERRUPTED: &str = "interrupted";
    /// The reasons of a probe's ram, which shows a hole and is no contest.
    pub const LEAVING: &str = "leaving";
    pub const CROSSING: &str = "crossing";

    /// Of a match that was stopped before anything was known of it.
    pub fn interrupted() -> Self {
        Self { reason: Self::INTERRUPTED.into(), ..Self::default() }
    }

    /// Who won, in as few words as can be.
    pub fn verdict(&self) -> String {
        match self.winner.and_then(|index| Some((index, &self.teams.get(index)?.name))) {
            Some((index, name))
                if self.teams.iter().filter(|team| team.name == *name).count() > 1 =>
            {
                format!("{name} (team {index}) wins")
            }
            Some((_, name)) => format!("{name} wins"),
            None if self.reason == Self::INTERRUPTED => "Interrupted".into(),
            None if self.teams.len() == 1 => "Not finished".into(),
            None => "A draw".into(),
        }
    }

    /// The result in one line.
    pub fn headline(&self) -> String {
        let (Self { reason, seconds, .. }, result) = (self, self.verdict());
        match reason.as_str() {
            Self::LEAVING => "A hole leads out of the map".into(),
            Self::CROSSING => "A hole leads through a wall".into(),
            Self::INTERRUPTED => format!("{result} after {seconds:.1} s"),
            "time" if self.winner.is_none() && self.teams.len() == 1 => {
                format!("{result} within {seconds:.1} s")
            }
            "time" => format!("{result} on time after {seconds:.1} s"),
            _ => format!("{result} by {reason} after {seconds:.1} s"),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.headline())?;
        let width = self.teams.iter().map(|team| team.name.chars().count()).max().unwrap_or(0);
        for (index, TeamReport { name, score, verdict, detail, tick, .. }) in
            self.teams.iter().enumerate()
        {
            write!(f, "  team {index}  {name:width$}  score {score:3}  {verdict}")?;
            match detail.as_ref().zip(*tick) {
                Some((detail, tick)) => writeln!(f, " at tick {tick}: {detail}")?,
                None => writeln!(f)?,
            }
        }
        write!(f, "  {} ticks, digest {}", self.ticks, self.digest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_headline_tells_how_a_match_ended_or_where_a_hole_leads() {
        let headline = |reason: &str| {
            Report { reason: reason.into(), seconds: 2.0, ..Report::default() }.headline()
        };
        assert_eq!(
            ["time", "kill", "interrupted", "leaving", "crossing"].map(headline),
            [
                "A draw on time after 2.0 s",
                "A draw by kill after 2.0 s",
                "Interrupted after 2.0 s",
                "A hole leads out of the map",
                "A hole leads through a wall"
            ]
        );
    }
}
