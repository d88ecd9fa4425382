//! The course of a match: halves and sudden death, or each team's turn.

use botfield_core::Outcome;

use super::Settings;
use super::layout::Format;

const SUDDEN_DEATH: usize = 2;

#[derive(Debug, Clone)]
pub(super) struct Periods {
    format: Format,
    teams: usize,
    /// Ticks, by period. One of none is left out.
    lengths: [u32; 3],
    pub number: usize,
    pub ticks_left: u32,
    /// By side, in this period.
    pub points: [i64; 2],
    /// By team: from the periods that are over, and the ticks that were left of a finished turn.
    banked: [i64; 2],
    spared: [Option<u32>; 2],
    pub outcome: Option<Outcome>,
}

impl Periods {
    pub fn new(format: Format, teams: usize, settings: &Settings) -> Self {
        let whole = settings.ticks(settings.duration).max(1);
        let lengths = match format {
            Format::Halves => [whole.div_ceil(2), whole / 2, settings.ticks(settings.sudden_death)],
            Format::Turns => [whole, if teams > 1 { whole } else { 0 }, 0],
        };
        Self {
            format,
            teams,
            lengths,
            number: 0,
            ticks_left: lengths[0],
            points: [0; 2],
            banked: [0; 2],
            spared: [None; 2],
            outcome: None,
        }
    }

    /// None while it isn't the team's turn.
    pub fn side_of(&self, team: usize) -> Option<usize> {
        match self.format {
            Format::Halves => Some(team ^ usize::from(self.number > 0)),
            Format::Turns => (team == self.number).then_some(0),
        }
    }

    pub fn score(&self, team: usize) -> i64 {
        self.banked[team] + self.side_of(team).map_or(0, |side| self.points[side])
    }

    /// Sudden death counts only once it has begun.
    pub fn ticks_to_go(&self) -> u32 {
        self.ticks_left + if self.number == 0 { self.lengths[1] } else { 0 }
    }

    pub fn name(&self) -> Option<&'static str> {
        match self.format {
            Format::Halves => Some(["First half", "Second half", "Sudden death"][self.number]),
            Format::Turns => (self.teams > 1).then(|| ["A's turn", "B's turn"][self.number]),
        }
    }

    /// Ends a tick, and returns whether another period begins.
    pub fn tick(&mut self, is_finished: bool) -> bool {
        self.ticks_left -= 1;
        let scores = [0, 1].map(|team| self.score(team));
        let leader = (scores[0] != scores[1]).then_some(usize::from(scores[1] > scores[0]));
        if self.number == SUDDEN_DEATH && leader.is_some() {
            self.outcome = Some(Outcome { winner: leader, reason: "sudden-death" });
        }
        if is_finished && self.format == Format::Turns {
            self.spared[self.number] = Some(self.ticks_left);
        } else if self.ticks_left > 0 || self.outcome.is_some() {
            return false;
        }
        let next = self.number + 1;
        if self.lengths.get(next).is_some_and(|ticks| *ticks > 0)
            && (next < SUDDEN_DEATH || leader.is_none())
        {
            (self.number, self.ticks_left, self.banked, self.points) =
                (next, self.lengths[next], scores, [0; 2]);
            return true;
        }
        let [first, second] = self.spared;
        let (winner, reason) = match self.format {
            Format::Turns if self.teams == 1 => {
                first.map_or((None, "time"), |_| (Some(0), "finish"))
            }
            Format::Turns if leader.is_some() => (leader, "score"),
            Format::Turns if first != second => (Some(usize::from(second > first)), "speed"),
            Format::Turns => (None, "time"),
            Format::Halves => (leader, "time"),
        };
        self.outcome = Some(Outcome { winner, reason });
        false
    }
}
