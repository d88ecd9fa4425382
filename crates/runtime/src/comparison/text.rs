//! Puts a comparison into words, for the terminal and the page.

use std::fmt;

use super::paths::{BodyErrors, BodyKind, PathAgreement, PathErrors};
use super::results::{PairingResult, RULED_OUT_ERROR, ResultAgreement};
use super::{Agreement, Comparison, LeftOut};

/// The most replays that are named for one cause of being left out.
const MAX_NAMED: usize = 3;

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

impl ResultAgreement {
    /// Returns the verdict, and the figures that it rests on.
    pub fn sentences(&self) -> Vec<String> {
        let Self { favourite_won, expected, expected_range: [low, high], .. } = self;
        if self.matches == 0 {
            return vec!["No result could be compared.".into()];
        }
        let verdict = match self.verdict {
            Agreement::Agree => format!(
                "The results agree. They rule out that the simulator overrates its favourites by {:.0} points.",
                RULED_OUT_ERROR * 100.0
            ),
            Agreement::Disagree => "The results disagree, by more than chance explains.".into(),
            Agreement::TooFew => "These are too few matches to tell whether the results agree. \
                That takes 10 to 20 between unequal strategies, and more between equal ones."
                .into(),
        };
        let has_draws = self.pairings.iter().any(|it| it.favourite == it.teams.len());
        let event = if has_draws { "likeliest outcome came about in" } else { "favourite won" };
        let range = if low == high {
            format!("nearly always {low}")
        } else {
            format!("{low} to {high} by chance")
        };
        let figures = format!(
            "The simulator's {event} {favourite_won} of {}. If the simulator is right, expect {expected:.1} ({range}).",
            counted(self.matches, "floor match", "floor matches")
        );
        vec![verdict, figures]
    }
}

impl PairingResult {
    /// Returns the teams' names, as in "hunter v dodger".
    pub fn title(&self) -> String {
        botfield_core::distinct_names(self.teams.iter().map(String::as_str)).join(" v ")
    }

    /// Returns the simulator's favourite in words, as in "hunter wins".
    pub fn favourite_text(&self) -> String {
        match botfield_core::distinct_names(self.teams.iter().map(String::as_str))
            .get(self.favourite)
        {
            Some(name) => format!("{name} wins"),
            None if self.teams.len() == 1 => "not finished".into(),
            None => "a draw".into(),
        }
    }

    /// Returns the wins and the draws on the floor and in the simulator, as in "3:1, 1 draw".
    pub fn scores(&self) -> [String; 2] {
        [&self.floor, &self.simulator].map(|counts| {
            let wins = counts.iter().take(self.teams.len()).map(usize::to_string);
            let wins = wins.collect::<Vec<_>>().join(":");
            match counts.get(self.teams.len()) {
                Some(0) | None => wins,
                Some(draws) => format!("{wins}, {}", counted(*draws, "draw", "draws")),
            }
        })
    }
}

impl BodyErrors {
    /// Returns what people call the body, as in `robot "red"`.
    pub fn title(&self) -> String {
        match self.kind {
            BodyKind::Robot => format!("robot \"{}\"", self.name),
            BodyKind::Ball | BodyKind::Obstacles => format!("the {}", self.name),
        }
    }
}

impl fmt::Display for PathErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.error_mm() {
            Some(error) => write!(f, "{error:.0} mm ({} s)", self.0.len()),
            None => f.write_str("-"),
        }
    }
}

impl PathAgreement {
    /// Returns the verdict and the errors in a few sentences, with figures to compare them with.
    pub fn sentences(&self) -> Vec<String> {
        let free = PathErrors(self.robots().flat_map(|robot| robot.free.0.clone()).collect());
        let errors = free.error_mm().map_or_else(
            || "No robot drove freely for a whole second.".into(),
            |error| {
                format!(
                    "One second ahead, the simulator misses a freely driving robot by {error:.0} mm \
                     RMS. A well-fitted robot is within 10 mm, or 20 if it coasts, and an unfitted \
                     one 30 to 80."
                )
            },
        );
        let verdict = match self.verdict {
            Agreement::Agree => "The paths agree.",
            Agreement::Disagree => "The paths disagree.",
            Agreement::TooFew => {
                "There is too little free driving to tell whether the paths agree."
            }
        };
        [verdict.into(), errors].into_iter().chain(self.partings_sentence()).collect()
    }

    fn partings_sentence(&self) -> Option<String> {
        let rate = self.partings_per_minute?;
        let counts = self.partings_after;
        if counts.total() == 0 {
            return Some(format!(
                "No ghost parted from its body in {:.1} s of play.",
                self.seconds
            ));
        }
        let mut causes = [
            (counts.nothing, "with nothing in the way"),
            (counts.robot, "after robots touched"),
            (counts.obstacle, "at an obstacle"),
            (counts.ball, "after the ball touched something"),
            (counts.wall, "at a wall"),
        ];
        causes.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        let causes = causes
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, cause)| format!("{count} {cause}"));
        Some(format!(
            "Ghosts parted from their bodies {rate:.1} times a minute, in {:.0} s of play: {}.",
            self.seconds,
            causes.collect::<Vec<_>>().join(", ")
        ))
    }

    /// Returns a table of each body's errors, with its header.
    pub fn table(&self) -> Vec<Vec<String>> {
        let header = ["", "moving freely", "in contacts"].map(String::from).to_vec();
        let row =
            |body: &BodyErrors| vec![body.title(), body.free.to_string(), body.contact.to_string()];
        std::iter::once(header).chain(self.bodies.iter().map(row)).collect()
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = &self.matches[..self.matches.len().min(MAX_NAMED)];
        f.write_str(&named.join(", "))?;
        if self.matches.len() > named.len() {
            write!(f, " and {} more", self.matches.len() - named.len())?;
        }
        let extent = if self.paths_count { " (only the paths count)" } else { "" };
        write!(f, "{extent}: {}", self.cause)?;
        if self.fix.is_empty() { Ok(()) } else { write!(f, ": {}", self.fix) }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Results")?;
        self.results.sentences().iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        if !self.results.pairings.is_empty() {
            let header = ["", "floor", "simulator", ""].map(String::from).to_vec();
            let rows = self.results.pairings.iter().map(|pairing| {
                let [floor, simulator] = pairing.scores();
                vec![
                    pairing.title(),
                    floor,
                    simulator,
                    if pairing.differs { "differs" } else { "" }.into(),
                ]
            });
            write_table(f, &std::iter::once(header).chain(rows).collect::<Vec<_>>())?;
        }
        writeln!(f, "\nPaths")?;
        self.paths.sentences().iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        write_table(f, &self.paths.table())?;
        if !self.left_out.is_empty() {
            writeln!(f, "\nLeft out")?;
            self.left_out.iter().try_for_each(|entry| writeln!(f, "  {entry}"))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "\nNote: {note}"))?;
        write!(f, "\nWhat to measure again")?;
        for (index, advice) in self.advice.iter().enumerate() {
            write!(f, "\n  {}", advice.text)?;
            self.command_after(index)
                .iter()
                .try_for_each(|command| write!(f, "\n    {command}"))?;
        }
        Ok(())
    }
}

impl Comparison {
    /// Returns the command to show after a piece of advice. One that the next shares waits for it.
    pub fn command_after(&self, index: usize) -> Option<&str> {
        let command_of = |index: usize| self.advice.get(index)?.command.as_deref();
        command_of(index).filter(|command| Some(*command) != command_of(index + 1))
    }
}

fn write_table(f: &mut fmt::Formatter<'_>, rows: &[Vec<String>]) -> fmt::Result {
    let width_of =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    rows.iter().try_for_each(|row| {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width_of(column)));
        writeln!(f, "    {}", cells.collect::<Vec<_>>().join("   ").trim_end())
    })
}
