//! The fish game's clock and score. A match is divided into periods: two halves and sudden death,
//! or one turn for each team.
//!
//! A side is a team's end of the pool: 0 is the left and 1 the right. When teams take turns, the
//! one in the pool is side 0.

use botfield_core::Outcome;

use super::settings::Settings;

/// The index of the period that breaks a tie.
const SUDDEN_DEATH: usize = 2;

/// How a match is divided into periods.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum MatchFormat {
    /// Two teams swap sides at half time, and a tie goes to sudden death.
    Halves,
    /// One team is in the pool at a time. If there are two, each has a turn.
    Turns,
}

/// The progress of a match through its periods.
#[derive(Debug, Clone)]
pub(super) struct Periods {
    format: MatchFormat,
    teams: usize,
    /// Each period's length in ticks. The match ends before a period of length 0.
    lengths: [u32; 3],
    /// The index of the current period, from 0.
    pub current: usize,
    /// The ticks that are left of the current period.
    pub ticks_left: u32,
    /// Each side's points in the current period.
    pub points: [i64; 2],
    /// Each team's points from the earlier periods.
    earlier_points: [i64; 2],
    /// The ticks that each team had left when it finished its turn, or `None` if it hasn't
    /// finished.
    ticks_to_spare: [Option<u32>; 2],
    /// The result, once the match is over.
    pub outcome: Option<Outcome>,
}

impl Periods {
    pub fn new(format: MatchFormat, teams: usize, settings: &Settings) -> Self {
        let duration = settings.ticks(settings.duration).max(1);
        let lengths = match format {
            MatchFormat::Halves => {
                [duration.div_ceil(2), duration / 2, settings.ticks(settings.sudden_death)]
            }
            MatchFormat::Turns => [duration, if teams > 1 { duration } else { 0 }, 0],
        };
        Self {
            format,
            teams,
            lengths,
            current: 0,
            ticks_left: lengths[0],
            points: [0; 2],
            earlier_points: [0; 2],
            ticks_to_spare: [None; 2],
            outcome: None,
        }
    }

    /// Returns the side that a team plays on now, or `None` while it isn't that team's turn.
    pub fn side_of(&self, team: usize) -> Option<usize> {
        match self.format {
            // The teams swap sides after the first half.
            MatchFormat::Halves => Some(team ^ usize::from(self.current > 0)),
            MatchFormat::Turns => (team == self.current).then_some(0),
        }
    }

    /// Returns a team's points from all periods so far.
    pub fn score(&self, team: usize) -> i64 {
        self.earlier_points[team] + self.side_of(team).map_or(0, |side| self.points[side])
    }

    /// Returns the ticks that are left of the match. Sudden death counts only once it has begun.
    pub fn ticks_left_in_match(&self) -> u32 {
        self.ticks_left + if self.current == 0 { self.lengths[1] } else { 0 }
    }

    /// Returns the current period's caption, or `None` if a single team plays.
    pub fn caption(&self) -> Option<&'static str> {
        match self.format {
            MatchFormat::Halves => {
                Some(["First half", "Second half", "Sudden death"][self.current])
            }
            MatchFormat::Turns => (self.teams > 1).then(|| ["A's turn", "B's turn"][self.current]),
        }
    }

    /// Advances the clock by a tick, and returns whether a new period begins. If the match is over,
    /// it sets the outcome.
    pub fn advance(&mut self, is_turn_finished: bool) -> bool {
        self.ticks_left -= 1;
        let scores = [0, 1].map(|team| self.score(team));
        let leader = (scores[0] != scores[1]).then_some(usize::from(scores[1] > scores[0]));
        if self.current == SUDDEN_DEATH && leader.is_some() {
            self.outcome = Some(Outcome { winner: leader, reason: "sudden-death" });
        }
        if is_turn_finished && self.format == MatchFormat::Turns {
            self.ticks_to_spare[self.current] = Some(self.ticks_left);
        } else if self.ticks_left > 0 || self.outcome.is_some() {
            return false;
        }
        let next = self.current + 1;
        if self.lengths.get(next).is_some_and(|ticks| *ticks > 0)
            && (next < SUDDEN_DEATH || leader.is_none())
        {
            self.current = next;
            self.ticks_left = self.lengths[next];
            self.earlier_points = scores;
            self.points = [0; 2];
            return true;
        }
        self.outcome = Some(self.final_outcome(leader));
        false
    }

    /// Returns the result after the last period. `leader` is the team with the higher score.
    fn final_outcome(&self, leader: Option<usize>) -> Outcome {
        // With equal scores, the team with more ticks to spare wins. `None` compares as the least.
        let [first, second] = self.ticks_to_spare;
        let (winner, reason) = match self.format {
            MatchFormat::Turns if self.teams == 1 => {
                first.map_or((None, "time"), |_| (Some(0), "finish"))
            }
            MatchFormat::Turns if leader.is_some() => (leader, "score"),
            MatchFormat::Turns if first != second => (Some(usize::from(second > first)), "speed"),
            MatchFormat::Turns => (None, "time"),
            MatchFormat::Halves => (leader, "time"),
        };
        Outcome { winner, reason }
    }
}
