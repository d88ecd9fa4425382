//! What a league prints.

use std::fmt;

use botfield_core::{Digest, Report, Verdict};
use serde::Serialize;

use crate::league::{Comparison, League, Standing, standings};

/// Enough of a log for a traceback's last place, its error and a hint.
const LAST_LINES: usize = 5;

#[derive(Serialize)]
pub struct LeagueTable {
    matches: usize,
    ticks: u64,
    /// Of every match's digest, in the schedule's order.
    digest: String,
    wins_by_seat: [usize; 2],
    standings: Vec<Standing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Comparison>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    results: Vec<Listed>,
    #[serde(skip)]
    names: Vec<String>,
    /// For each entry, the match most worth a look: its first failure, or else its first loss.
    #[serde(skip)]
    lessons: Vec<Option<(usize, String)>>,
}

#[derive(Serialize)]
struct Listed {
    r#match: usize,
    seed: u64,
    #[serde(flatten)]
    report: Report,
}

impl LeagueTable {
    pub fn new<'a>(
        league: &League,
        names: impl Iterator<Item = &'a str>,
        lists_matches: bool,
    ) -> Self {
        let names = told_apart(names.collect());
        let mut digest = Digest::default();
        league.played().for_each(|(_, report)| {
            digest.add(u64::from_str_radix(&report.digest, 16).unwrap_or(0) as i64)
        });
        let listed = league.played().filter(|_| lists_matches).map(|(fixture, report)| Listed {
            r#match: fixture.index,
            seed: fixture.seed,
            report: report.clone(),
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
            lessons: lessons(league, &names),
            names,
        }
    }
}

fn told_apart(names: Vec<&str>) -> Vec<String> {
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

fn lessons(league: &League, names: &[String]) -> Vec<Option<(usize, String)>> {
    let (mut failures, mut losses) = (vec![None; names.len()], vec![None; names.len()]);
    for (fixture, report) in league.played() {
        for ((seat, entry), team) in fixture.seats.into_iter().enumerate().zip(&report.teams) {
            if team.verdict != Verdict::Ok {
                failures[entry].get_or_insert_with(|| {
                    let log = team.log.iter().flat_map(|log| log.lines());
                    let lines: Vec<&str> = log.filter(|line| !line.trim().is_empty()).collect();
                    let last_words: String = lines[lines.len().saturating_sub(LAST_LINES)..]
                        .iter()
                        .map(|line| format!("\n    {line}"))
                        .collect();
                    (
                        fixture.index,
                        format!(
                            "fails for the first time ({}: {}){}",
                            team.verdict,
                            team.detail.as_deref().unwrap_or_default(),
                            last_words
                        ),
                    )
                });
            } else if report.winner == Some(1 - seat) {
                losses[entry].get_or_insert_with(|| {
                    (
                        fixture.index,
                        format!("has its first loss, to {}", names[fixture.seats[1 - seat]]),
                    )
                });
            }
        }
    }
    failures.into_iter().zip(losses).map(|(failure, loss)| failure.or(loss)).collect()
}

impl fmt::Display for LeagueTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Listed { r#match, seed, report } in &self.results {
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
        for Standing { name, wins, draws, losses, failures, rating, margin, .. } in &self.standings
        {
            writeln!(
                f,
                "{name:width$}  {rating:6} ± {margin:<3} {wins:7} {draws:7} {losses:7} {failures:9}"
            )?;
        }
        match self.comparison {
            Some(Comparison { better: Some(entry), matches, .. }) => {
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
        for Standing { name, entry, .. } in &self.standings {
            if let Some((index, lesson)) = &self.lessons[*entry] {
                writeln!(f, "In match {index}, {name} {lesson}")?;
            }
        }
        write!(f, "To see a match, run this command again with: --match NUMBER --watch")
    }
}
