//! A league's schedule: who plays whom, from which seat, on which seed.
//!
//! A league is many matches that rank strategies, which are called its entries. A seat is one
//! strategy's slot in a match. In a round, every pair of entries plays once.

use botfield_core::{Error, Result};

const MAX_ENTRIES: usize = 200;
const MAX_MATCHES: usize = 2_000_000;

/// Every pair of entries plays each seed twice, with seats swapped. Matches are numbered round by
/// round, so a longer league begins with the matches of a shorter one.
#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    /// The number of strategies.
    pub(crate) entries: usize,
    /// The number of matches that each pair plays.
    pub(crate) matches: usize,
    /// The seed of each pair's first two matches. Later seeds count up from it.
    pub(crate) first_seed: u64,
}

/// One match of a schedule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ScheduledMatch {
    /// The match's number, from 0.
    pub index: usize,
    /// The index of the entry in each seat.
    pub seats: [usize; 2],
    /// The seed of the match's random numbers.
    pub seed: u64,
}

impl Schedule {
    /// Schedules `matches` matches for each pair of entries. Fails if there are too few or too many
    /// entries, or too many matches.
    pub fn new(entries: usize, matches: usize, first_seed: u64) -> Result<Self> {
        if !(2..=MAX_ENTRIES).contains(&entries) {
            let cause = format!("a league takes 2 to {MAX_ENTRIES} strategies, and got {entries}");
            let fix = "a fair rival is `hunter` in the duel, and `scripted` in the other games";
            return Err(Error::input(cause).hint(fix));
        }
        let schedule = Self { entries, matches, first_seed };
        if schedule.len() > MAX_MATCHES {
            let cause = format!("{} matches are over the limit of {MAX_MATCHES}", schedule.len());
            return Err(Error::input(cause).hint("lower --matches"));
        }
        Ok(schedule)
    }

    fn pair_count(self) -> usize {
        self.entries * (self.entries - 1) / 2
    }

    /// Returns the total number of matches.
    #[expect(clippy::len_without_is_empty, reason = "a league has at least one match")]
    pub fn len(self) -> usize {
        self.pair_count().saturating_mul(self.matches)
    }

    /// Returns the match with this index.
    pub fn match_at(self, index: usize) -> ScheduledMatch {
        let round = index / self.pair_count();
        let pair = index % self.pair_count();
        let mut pairs = (0..self.entries).flat_map(|a| (a + 1..self.entries).map(move |b| [a, b]));
        let mut seats = pairs.nth(pair).unwrap_or([0, 1]);
        // An odd round repeats the seed of the round before it, with the seats swapped.
        seats.rotate_left(round % 2);
        ScheduledMatch { index, seats, seed: self.first_seed.wrapping_add(round as u64 / 2) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pair_plays_each_seed_from_both_seats() {
        let schedule = Schedule { entries: 3, matches: 3, first_seed: 5 };
        let matches: Vec<_> = (0..schedule.len())
            .map(|index| schedule.match_at(index))
            .map(|scheduled| (scheduled.seats, scheduled.seed))
            .collect();
        let expected = [
            ([0, 1], 5),
            ([0, 2], 5),
            ([1, 2], 5),
            ([1, 0], 5),
            ([2, 0], 5),
            ([2, 1], 5),
            ([0, 1], 6),
            ([0, 2], 6),
            ([1, 2], 6),
        ];
        assert_eq!(matches, expected);
    }
}
