//! The table of a league's results, as text and as JSON.
//!
//! A league is many matches that rank strategies, which are called its entries. A seat is one
//! strategy's slot in a match. A verdict says whether a strategy played to the end, or how it
//! failed.

use std::fmt;

use botfield_core::{Digest, Report, Verdict};
use serde::Serialize;

use super::League;
use super::sign_test::SignTest;
use super::standings::{LeagueStanding, standings};

/// How many lines of a failed strategy's log are shown: enough for a traceback's last frame, its
/// error and a hint.
const LOG_TAIL_LINES: usize = 5;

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
    /// The statistical test of which entry is better, if there are exactly two.
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<SignTest>,
    /// Every match, if the user asked for the list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    results: Vec<ListedMatch>,
    #[serde(skip)]
    names: Vec<String>,
    /// For each entry, the match most worth a look: its first failure, or else its first loss.
    #[serde(skip)]
    notable_matches: Vec<Option<NotableMatch>>,
}

/// A match that an entry's author should look at.
#[derive(Clone)]
struct NotableMatch {
    index: usize,
    /// What happened, as a phrase that follows the entry's name.
    description: String,
}

#[derive(Serialize)]
struct ListedMatch {
    r#match: usize,
    seed: u64,
    #[serde(flatten)]
    report: Report,
}

impl LeagueTable {
    pub(crate) fn new<'a>(
        league: &League,
        names: impl Iterator<Item = &'a str>,
        lists_matches: bool,
    ) -> Self {
        let names = unique_names(names.collect());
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
            standings: standings(league, &names),
            comparison: league.comparison,
            results: listed.collect(),
            notable_matches: notable_matches(league, &names),
            names,
        }
    }
}

/// Numbers the repeats of a name, as in `hunter` and `hunter (2)`.
fn unique_names(names: Vec<&str>) -> Vec<String> {
    let numbered = |(index, name): (usize, &&str)| match names[..index]
        .iter()
        .filter(|earlier| *earlier == name)
        .count()
    {
        0 => name.to_string(),
        earlier => format!("{name} ({})", earlier + 1),
    };
    names.iter().enumerate().map(numbered).collect()
}

/// Finds each entry's first failure, or else its first loss.
fn notable_matches(league: &League, names: &[String]) -> Vec<Option<NotableMatch>> {
    let mut failures = vec![None; names.len()];
    let mut losses = vec![None; names.len()];
    for (scheduled, report) in league.played() {
        for ((seat, entry), team) in scheduled.seats.into_iter().enumerate().zip(&report.teams) {
            if team.verdict != Verdict::Ok {
                failures[entry].get_or_insert_with(|| {
                    let log = team.log.iter().flat_map(|log| log.lines());
                    let lines: Vec<&str> = log.filter(|line| !line.trim().is_empty()).collect();
                    let log_tail: String = lines[lines.len().saturating_sub(LOG_TAIL_LINES)..]
                        .iter()
                        .map(|line| format!("\n    {line}"))
                        .collect();
                    let description = format!(
                        "fails for the first time ({}: {}){}",
                        team.verdict,
                        team.detail.as_deref().unwrap_or_default(),
                        log_tail
                    );
                    NotableMatch { index: scheduled.index, description }
                });
            } else if report.winner == Some(1 - seat) {
                losses[entry].get_or_insert_with(|| {
                    let description =
                        format!("has its first loss, to {}", names[scheduled.seats[1 - seat]]);
                    NotableMatch { index: scheduled.index, description }
                });
            }
        }
    }
    failures.into_iter().zip(losses).map(|(failure, loss)| failure.or(loss)).collect()
}

impl fmt::Display for LeagueTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ListedMatch { r#match, seed, report } in &self.results {
            let seats: Vec<&str> = report.teams.iter().map(|team| team.name.as_str()).collect();
            writeln!(
                f,
                "match {match}, seed {seed}, {}: {}",
                seats.join(" against "),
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
            None => writeln!(f)?,
        }
        for LeagueStanding { name, entry, .. } in &self.standings {
            if let Some(NotableMatch { index, description }) = &self.notable_matches[*entry] {
                writeln!(f, "In match {index}, {name} {description}")?;
            }
        }
        write!(f, "To see a match, run this command again with: --match NUMBER --watch")
    }
}
