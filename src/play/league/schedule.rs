//! Who plays whom, from which seat, on which seed.

/// Every pair of entries plays each seed twice, with seats swapped. Matches are numbered round by
/// round, so a longer league begins with the matches of a shorter one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Schedule {
    pub entries: usize,
    /// To each pair.
    pub matches: usize,
    pub first_seed: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Fixture {
    pub index: usize,
    /// The entry in each seat.
    pub seats: [usize; 2],
    pub seed: u64,
}

impl Schedule {
    fn pairs(self) -> usize {
        self.entries * (self.entries - 1) / 2
    }

    pub fn len(self) -> usize {
        self.pairs().saturating_mul(self.matches)
    }

    pub fn fixture(self, index: usize) -> Fixture {
        let (round, pair) = (index / self.pairs(), index % self.pairs());
        let mut pairs = (0..self.entries).flat_map(|a| (a + 1..self.entries).map(move |b| [a, b]));
        let mut seats = pairs.nth(pair).unwrap_or([0, 1]);
        seats.rotate_left(round % 2);
        Fixture { index, seats, seed: self.first_seed.wrapping_add(round as u64 / 2) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pair_plays_each_seed_from_both_seats() {
        let schedule = Schedule { entries: 3, matches: 3, first_seed: 5 };
        let fixtures: Vec<_> = (0..schedule.len())
            .map(|index| schedule.fixture(index))
            .map(|f| (f.seats, f.seed))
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
        assert_eq!(fixtures, expected);
    }
}
