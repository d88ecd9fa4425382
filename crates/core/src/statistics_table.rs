//! The table in which people read the teams' statistics, after a match or a league.

use std::collections::BTreeSet;
use std::fmt;

use super::Stats;

/// The key in [`Stats`] of the seconds that a team spent in cover.
pub const COVER_SECONDS: &str = "cover_seconds";
/// The totals that have a column of their own design. A game's others follow in alphabetical order.
const KNOWN_TOTALS: [&str; 4] = ["shots", "hits", "damage", COVER_SECONDS];

/// One team's totals over some matches.
#[derive(Debug, Clone, Copy)]
pub struct StatisticsRow<'a> {
    /// The team's name.
    pub name: &'a str,
    /// The sum of its scores.
    pub score: i64,
    /// The sums of the totals that the game keeps.
    pub stats: &'a Stats,
    /// The number of matches. With more than one, the table shows the average of a match.
    pub matches: u32,
    /// The average CPU time of a move in milliseconds, if it was measured.
    pub cpu_ms: Option<f64>,
}

impl StatisticsRow<'_> {
    fn average(&self, total: i64) -> String {
        match self.matches {
            0 | 1 => total.to_string(),
            matches => format!("{:.1}", total as f64 / f64::from(matches)),
        }
    }

    fn stat(&self, name: &str) -> Option<String> {
        self.stats.get(name).map(|total| self.average(*total))
    }

    fn hit_rate(&self) -> Option<String> {
        let shots = *self.stats.get("shots").filter(|shots| **shots > 0)?;
        Some(format!("{:.0}%", 100.0 * *self.stats.get("hits")? as f64 / shots as f64))
    }
}

/// Prints a line of headings and a line for each team. A column that no team fills is left out.
#[derive(Debug, Clone)]
pub struct StatisticsTable<'a>(pub Vec<StatisticsRow<'a>>);

impl StatisticsTable<'_> {
    /// Returns each column's cells, with its heading first.
    fn columns(&self) -> Vec<Vec<String>> {
        let mut columns = Vec::new();
        let mut add = |heading: &str, cell: &dyn Fn(&StatisticsRow<'_>) -> Option<String>| {
            if self.0.iter().any(|row| cell(row).is_some()) {
                let cells = self.0.iter().map(|row| cell(row).unwrap_or_else(|| "-".into()));
                columns.push(std::iter::once(heading.to_owned()).chain(cells).collect());
            }
        };
        add("score", &|row| Some(row.average(row.score)));
        add("shots", &|row| row.stat("shots"));
        add("hits", &|row| row.stat("hits"));
        add("hit rate", &|row| row.hit_rate());
        add("damage", &|row| row.stat("damage"));
        add("in cover", &|row| Some(row.stat(COVER_SECONDS)? + " s"));
        let names: BTreeSet<&String> = self.0.iter().flat_map(|row| row.stats.keys()).collect();
        for name in names.into_iter().filter(|name| !KNOWN_TOTALS.contains(&name.as_str())) {
            add(&name.replace('_', " "), &|row| row.stat(name));
        }
        add("CPU a move", &|row| Some(format!("{:.2} ms", row.cpu_ms?)));
        columns
    }
}

impl fmt::Display for StatisticsTable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width_of = |text: &str| text.chars().count();
        let name_width = self.0.iter().map(|row| width_of(row.name)).max().unwrap_or(0);
        let columns = self.columns();
        let widths = columns.iter().map(|cells| cells.iter().map(|cell| width_of(cell)).max());
        let widths: Vec<usize> = widths.map(Option::unwrap_or_default).collect();
        let names = std::iter::once("").chain(self.0.iter().map(|row| row.name));
        for (line, name) in names.enumerate() {
            write!(f, "  {name:name_width$}")?;
            for (cells, width) in columns.iter().zip(&widths) {
                write!(f, "  {:>width$}", cells[line])?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
