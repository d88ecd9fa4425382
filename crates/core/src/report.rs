//! The result of a match, as `--json` prints it and a replay stores it.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{StatisticsRow, StatisticsTable, Verdict};

/// A team's totals in a match by name, such as the `shots` that it fired.
pub type Stats = BTreeMap<String, i64>;

/// The result of a match.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Report {
    /// The team that won, or `None` for a draw or an unfinished match.
    pub winner: Option<usize>,
    /// Why the match ended: the game's own word, or [`Report::INTERRUPTED`].
    pub reason: String,
    /// The number of ticks played.
    pub ticks: u64,
    /// The game time played, in seconds.
    pub seconds: f64,
    /// A hash of every tick's state, as 16 hexadecimal digits.
    pub digest: String,
    /// Each team's result, by team number.
    pub teams: Vec<TeamReport>,
}

/// One team's part of a [`Report`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TeamReport {
    /// The names of the team's strategies, joined by ` + `.
    pub name: String,
    /// The final score.
    pub score: i64,
    /// Whether the team's strategies played to the end, or how one of them failed.
    pub verdict: Verdict,
    /// The totals that the game keeps. Results from before games had any lack the key.
    #[serde(default)]
    pub stats: Stats,
    /// The most by which its score was ever ahead of every other team's, or 0 if it never led.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub largest_lead: i64,
    /// The average CPU time of a move in milliseconds, of the team's slowest strategy. It is
    /// measured, so it differs between runs. Built-in and remote strategies have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu_ms: Option<f64>,
    /// What went wrong, if a strategy failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The tick at which the strategy failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tick: Option<u64>,
    /// The end of what the failed strategy printed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

fn is_zero(value: &i64) -> bool {
    *value == 0
}

/// Numbers the repeats of a name, as in `hunter` and `hunter (2)`, so that no two are alike.
pub fn distinct_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let given: Vec<&str> = names.into_iter().collect();
    let mut distinct: Vec<String> = Vec::new();
    for name in &given {
        let mut candidate = name.to_string();
        let mut number = 1;
        while distinct.contains(&candidate) || (number > 1 && given.contains(&candidate.as_str())) {
            number += 1;
            candidate = format!("{name} ({number})");
        }
        distinct.push(candidate);
    }
    distinct
}

impl Report {
    /// The reason given for a match that was stopped before the rules ended it.
    pub const INTERRUPTED: &str = "interrupted";
    /// The reason given for a run with no end of its own, such as a lab's, that its script closed.
    pub const FINISHED: &str = "finished";
    /// The reason given when the collision probe, which searches a map for gaps in its walls, has
    /// driven a robot out of the map.
    pub const LEAVING: &str = "leaving";
    /// The reason given when the collision probe has driven a robot through a wall.
    pub const CROSSING: &str = "crossing";

    /// Returns the report of a match that was stopped before anything was known about it.
    pub fn interrupted() -> Self {
        Self { reason: Self::INTERRUPTED.into(), ..Self::default() }
    }

    /// Returns the name by which people know each team. No two are alike.
    pub fn team_names(&self) -> Vec<String> {
        distinct_names(self.teams.iter().map(|team| team.name.as_str()))
    }

    /// Returns who won in a few words, such as "hunter wins" or "A draw".
    pub fn verdict(&self) -> String {
        match self.winner.and_then(|team| self.team_names().into_iter().nth(team)) {
            Some(name) => format!("{name} wins"),
            None if self.reason == Self::INTERRUPTED => "Interrupted".into(),
            None if self.reason == Self::FINISHED => "Finished".into(),
            // A lone team plays a task against the clock, so it can't draw.
            None if self.teams.len() == 1 => "Not finished".into(),
            None => "A draw".into(),
        }
    }

    /// Returns who won, how and when, in one line.
    pub fn headline(&self) -> String {
        let Self { reason, seconds, .. } = self;
        let result = self.verdict();
        match reason.as_str() {
            Self::LEAVING => "A hole leads out of the map".into(),
            Self::CROSSING => "A hole leads through a wall".into(),
            Self::INTERRUPTED | Self::FINISHED => format!("{result} after {seconds:.1} s"),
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
        let names = self.team_names();
        let rows = names.iter().zip(&self.teams).map(|(name, team)| StatisticsRow {
            name,
            score: team.score,
            stats: &team.stats,
            matches: 1,
            cpu_ms: team.cpu_ms,
        });
        write!(f, "{}", StatisticsTable(rows.collect()))?;
        for (name, TeamReport { verdict, detail, tick, .. }) in names.iter().zip(&self.teams) {
            if let Some((detail, tick)) = detail.as_ref().zip(*tick) {
                writeln!(f, "  {name}: {verdict} at tick {tick}: {detail}")?;
            }
        }
        write!(f, "  {} ticks, digest {}", self.ticks, self.digest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn teams_go_by_names_that_differ() {
        assert_eq!(distinct_names(["a", "a", "a (2)", "a"]), ["a", "a (3)", "a (2)", "a (4)"]);
        let team = |score, cpu_ms: Option<f64>| {
            let stats = serde_json::json!({ "shots": 8, "hits": 2, "cover_seconds": 11 });
            serde_json::json!({
                "name": "mine", "score": score, "verdict": "ok", "stats": stats, "cpu_ms": cpu_ms
            })
        };
        let report = serde_json::json!({
            "winner": 1, "reason": "kill", "ticks": 50, "seconds": 1.0, "digest": "ab",
            "teams": [team(0, Some(0.25)), team(100, None)]
        });
        assert_eq!(
            serde_json::from_value::<Report>(report).unwrap().to_string(),
            "mine (2) wins by kill after 1.0 s
            score  shots  hits  hit rate  in cover  CPU a move
  mine          0      8     2       25%      11 s     0.25 ms
  mine (2)    100      8     2       25%      11 s           -
  50 ticks, digest ab"
        );
    }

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
