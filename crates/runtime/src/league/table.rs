//! The table of a league's results, as text and as JSON.
//!
//! A league is many matches that rank strategies, which are called its entries. A seat is one
//! strategy's slot in a match.

use std::collections::BTreeMap;
use std::fmt;

use botfield_core::{Digest, Report, StatisticsRow, StatisticsTable, distinct_names};
use serde::Serialize;

use super::League;
use super::highlights::{Highlight, highlights};
use super::sign_test::SignTest;
use super::standings::{LeagueStanding, standings};
use crate::strategy::{StrategySource, StrategySpec};

/// If the text would point to more matches than this, it gives only one for each entry.
const MAX_HIGHLIGHTS_SHOWN: usize = 9;

/// The results of a finished league.
#[derive(Serialize)]
pub struct LeagueTable {
    matches: usize,
    ticks: u64,
    /// A hash of all the matches' digests, in the schedule's order. A match's digest is a hash of
    /// its every tick, so two leagues with the same value here played the same matches.
    digest: String,
    wins_by_seat: [usize; 2],
    standings: Vec<LeagueStanding>,
    /// The average CPU time of a move in milliseconds, by the name of each measured entry.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    cpu_ms: BTreeMap<String, f64>,
    /// The lost matches that each entry's author can learn most from.
    worth_watching: Vec<Highlight>,
    /// The statistical test of which entry is better, if there are exactly two.
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<SignTest>,
    /// Every match, if the user asked for the list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    results: Vec<ListedMatch>,
    #[serde(skip)]
    names: Vec<String>,
    /// Whether each entry is one of the game's own strategies, whose losses interest few.
    #[serde(skip)]
    is_built_in: Vec<bool>,
    /// The command that shows each match in `worth_watching`, by the match's index.
    #[serde(skip)]
    watch_commands: BTreeMap<usize, String>,
}

#[derive(Serialize)]
struct ListedMatch {
    r#match: usize,
    seed: u64,
    #[serde(flatten)]
    report: Report,
}

impl LeagueTable {
    pub(crate) fn new<G>(league: &League, specs: &[StrategySpec<G>], lists_matches: bool) -> Self {
        let names = distinct_names(specs.iter().map(|spec| spec.name.as_str()));
        let standings = standings(league, &names);
        let cpu_ms = standings.iter().filter_map(|row| Some((row.name.clone(), row.cpu_ms()?)));
        let is_built_in = |spec: &StrategySpec<G>| matches!(spec.kind, StrategySource::BuiltIn(_));
        let mut digest = Digest::default();
        league.played().for_each(|(_, report)| {
            digest.add(u64::from_str_radix(&report.digest, 16).unwrap_or(0) as i64)
        });
        let listed = league.played().filter(|_| lists_matches).map(|(scheduled, report)| {
            ListedMatch { r#match: scheduled.index, seed: scheduled.seed, report: report.clone() }
        });
        Self {
            matches: league.played().count(),
            ticks: league.played().map(|(_, report)| report.ticks).sum(),
            digest: digest.to_string(),
            wins_by_seat: [0, 1].map(|seat| {
                league.played().filter(|(_, report)| report.winner == Some(seat)).count()
            }),
            cpu_ms: cpu_ms.collect(),
            worth_watching: highlights(league, &standings),
            standings,
            comparison: league.comparison,
            results: listed.collect(),
            names,
            is_built_in: specs.iter().map(is_built_in).collect(),
            watch_commands: BTreeMap::new(),
        }
    }

    /// Puts a command under each match that the text points to. `command` takes the match's index.
    #[must_use]
    pub fn with_watch_commands(mut self, command: impl Fn(usize) -> String) -> Self {
        let indices = self.worth_watching.iter().map(|highlight| highlight.r#match);
        self.watch_commands = indices.map(|index| (index, command(index))).collect();
        self
    }

    fn statistics(&self) -> StatisticsTable<'_> {
        let rows = self.standings.iter().map(|standing| StatisticsRow {
            name: &standing.name,
            score: standing.score,
            stats: &standing.stats,
            matches: standing.wins + standing.draws + standing.losses,
            cpu_ms: standing.cpu_ms(),
        });
        StatisticsTable(rows.collect())
    }

    /// Writes the matches worth watching. Built-in strategies' count only if no other plays.
    fn write_highlights(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_own_entries = self.is_built_in.contains(&false);
        let is_wanted = |it: &&Highlight| !(has_own_entries && self.is_built_in[it.entry]);
        let mut shown: Vec<&Highlight> = self.worth_watching.iter().filter(is_wanted).collect();
        if shown.len() > MAX_HIGHLIGHTS_SHOWN {
            shown.dedup_by_key(|highlight| highlight.entry);
        }
        if !shown.is_empty() {
            writeln!(f, "\nWorth watching:")?;
        }
        for Highlight { name, r#match, why, log_tail, .. } in shown {
            writeln!(f, "  In match {match}, {name} {why}")?;
            log_tail.iter().try_for_each(|line| writeln!(f, "    | {line}"))?;
            if let Some(command) = self.watch_commands.get(r#match) {
                writeln!(f, "    {command}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for LeagueTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ListedMatch { r#match, seed, report } in &self.results {
            writeln!(
                f,
                "match {match}, seed {seed}, {}: {}",
                report.team_names().join(" against "),
                report.headline()
            )?;
        }
        let width = self.names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        writeln!(f, "{:width$}  rating (95%)    wins   draws  losses  failures", "")?;
        for LeagueStanding { name, wins, draws, losses, failures, rating, margin, .. } in
            &self.standings
        {
            writeln!(
                f,
                "{name:width$}  {rating:6} ± {margin:<3} {wins:7} {draws:7} {losses:7} {failures:9}"
            )?;
        }
        write!(f, "\nIn the average match:\n{}", self.statistics())?;
        match self.comparison {
            Some(SignTest { better: Some(entry), matches, .. }) => {
                writeln!(
                    f,
                    "\n{} is really better than {}: that was clear after {matches} matches.",
                    self.names[entry],
                    self.names[1 - entry]
                )?;
            }
            Some(_) => writeln!(
                f,
                "\nNeither is clearly better after {} matches. More may tell.",
                self.matches
            )?,
            None => {}
        }
        self.write_highlights(f)?;
        write!(f, "\nTo see any match, run this command again with: --match NUMBER --watch")
    }
}
