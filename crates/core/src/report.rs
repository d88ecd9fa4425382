//! The result of a match, as `--json` prints it and a replay stores it.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Verdict;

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

    /// Returns who won in a few words, such as "hunter wins" or "A draw".
    pub fn verdict(&self) -> String {
        match self.winner.and_then(|index| Some((index, &self.teams.get(index)?.name))) {
            Some((index, name))
                if self.teams.iter().filter(|team| team.name == *name).count() > 1 =>
            {
                format!("{name} (team {index}) wins")
            }
            Some((_, name)) => format!("{name} wins"),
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
        let width = self.teams.iter().map(|team| team.name.chars().count()).max().unwrap_or(0);
        for (index, TeamReport { name, score, verdict, stats, detail, tick, .. }) in
            self.teams.iter().enumerate()
        {
            write!(f, "  team {index}  {name:width$}  score {score:3}  {verdict}")?;
            match detail.as_ref().zip(*tick) {
                Some((detail, tick)) => writeln!(f, " at tick {tick}: {detail}")?,
                None if stats.is_empty() => writeln!(f)?,
                None => {
                    let totals = stats.iter().map(|(name, total)| format!("{name} {total}"));
                    writeln!(f, "  ({})", totals.collect::<Vec<_>>().join(", "))?;
                }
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
