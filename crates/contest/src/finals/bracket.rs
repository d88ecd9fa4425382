//! Works out from the results so far who plays next in the finals, and who has won.
//!
//! An entrant is identified by its position, from 0, on the ladder: the contest's ranking before
//! the finals. A seat is a side in one match, 0 or 1. As in football, a *tie* is a pairing, not a
//! draw, and its two matches are its *legs*.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

/// One of the two matches of a tie. `winner` and `scores` are indexed by seat.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Leg {
    pub id: i64,
    pub winner: Option<usize>,
    pub scores: [i64; 2],
    /// Whether the organiser set the winner by a ruling.
    pub is_overruled: bool,
}

/// The matches that were played, keyed by the entrant in each seat.
type Legs = HashMap<[usize; 2], Leg>;

/// A pairing of two entrants, who play two legs with their seats swapped.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Tie {
    /// An entrant is `None` if it isn't known yet, or if it is the missing opponent in a bye.
    pub entrants: [Option<usize>; 2],
    pub is_bye: bool,
    /// The legs that were played. Their winners and scores are indexed like `entrants`, not by
    /// seat.
    pub legs: [Option<Leg>; 2],
    /// The entrant that advances, in a knockout.
    pub winner: Option<usize>,
    /// The criterion that chose the winner: "wins", "score" or "ladder".
    pub decided_by: Option<&'static str>,
}

/// One entrant's row in the finals' table.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct BracketRow {
    pub entrant: usize,
    pub points: u32,
    pub score_difference: i64,
}

/// The pairings and standings of the finals.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Bracket {
    pub rounds: Vec<Vec<Tie>>,
    /// The standings, best first. In a knockout, those who went out in the same round are in the
    /// ladder's order.
    pub table: Vec<BracketRow>,
    pub champion: Option<usize>,
    /// The matches that can be played now, as the entrant in each seat.
    pub due: Vec<[usize; 2]>,
    pub matches_left: usize,
}

/// One side's totals over a tie. They are ordered by points first.
#[derive(Default, PartialEq, PartialOrd)]
struct Totals {
    points: u32,
    score_difference: i64,
}

impl Leg {
    /// Returns one side's score minus the other's. It is 0 for a draw, and if the winner doesn't
    /// have the higher score, as after a ruling or a forfeit.
    fn score_difference(&self, side: usize) -> i64 {
        let agrees =
            self.winner.is_some_and(|winner| self.scores[winner] > self.scores[1 - winner]);
        if agrees { self.scores[side] - self.scores[1 - side] } else { 0 }
    }
}

impl Tie {
    fn between(a: usize, b: usize, legs: &Legs) -> Self {
        let [a, b] = [a.min(b), a.max(b)];
        let swapped = |leg: &Leg| Leg {
            winner: leg.winner.map(|seat| 1 - seat),
            scores: [leg.scores[1], leg.scores[0]],
            ..*leg
        };
        Self {
            entrants: [Some(a), Some(b)],
            legs: [legs.get(&[a, b]).copied(), legs.get(&[b, a]).map(swapped)],
            ..Self::default()
        }
    }

    /// Returns one side's points and score difference. A win is 2 points, and a draw is 1.
    fn totals(&self, side: usize) -> Totals {
        let mut totals = Totals::default();
        for leg in self.legs.iter().flatten() {
            totals.points += leg.winner.map_or(1, |winner| 2 * u32::from(winner == side));
            totals.score_difference += leg.score_difference(side);
        }
        totals
    }

    /// Fills in the winner, if both legs have been played.
    fn with_winner(self) -> Self {
        if self.legs.iter().any(Option::is_none) {
            return self;
        }
        let [first, second] = [0, 1].map(|side| self.totals(side));
        let decided_by = if first.points != second.points {
            "wins"
        } else if first.score_difference != 0 {
            "score"
        } else {
            "ladder"
        };
        Self {
            winner: self.entrants[usize::from(second > first)],
            decided_by: Some(decided_by),
            ..self
        }
    }
}

impl Bracket {
    /// Builds a seeded knockout. The best entrants get the byes, and the two best can meet only in
    /// the last round.
    pub fn knockout(count: usize, legs: &Legs) -> Self {
        // Each pass doubles the bracket, and pairs every entrant with its mirror: 0 1, then 0 3 1
        // 2. An opponent at or beyond `count` doesn't exist, which makes a bye.
        let mut order = vec![0];
        while order.len() < count {
            order = order.iter().flat_map(|place| [*place, 2 * order.len() - 1 - place]).collect();
        }
        let mut advancing: Vec<Option<usize>> = order.into_iter().map(Some).collect();
        let mut rounds: Vec<Vec<Tie>> = Vec::new();
        while advancing.len() > 1 {
            let ties = advancing.chunks(2).map(|pair| match (pair[0], pair[1]) {
                (first, Some(missing)) if missing >= count => {
                    Tie { entrants: [first, None], is_bye: true, winner: first, ..Tie::default() }
                }
                (Some(a), Some(b)) => Tie::between(a, b, legs).with_winner(),
                (a, b) => Tie { entrants: [a, b], ..Tie::default() },
            });
            let ties: Vec<Tie> = ties.collect();
            advancing = ties.iter().map(|tie| tie.winner).collect();
            rounds.push(ties);
        }
        let mut bracket = Self::from_rounds(count, rounds);
        let ties_won = |entrant| {
            bracket.rounds.iter().flatten().filter(|tie| tie.winner == Some(entrant)).count()
        };
        bracket.table.sort_by_key(|place| Reverse(ties_won(place.entrant)));
        Self { champion: advancing[0], ..bracket }
    }

    /// Builds a round robin by the circle method. With an odd count, one entrant sits out each
    /// round.
    pub fn round_robin(count: usize, legs: &Legs) -> Self {
        let mut circle: Vec<usize> = (0..count.next_multiple_of(2)).collect();
        let rounds = (1..circle.len()).map(|_| {
            circle[1..].rotate_right(1);
            let pairs = circle.iter().zip(circle.iter().rev()).take(circle.len() / 2);
            let tie = |(a, b): (&usize, &usize)| match *a.max(b) == count {
                true => Tie { entrants: [Some(*a.min(b)), None], is_bye: true, ..Tie::default() },
                false => Tie::between(*a, *b, legs),
            };
            pairs.map(tie).collect()
        });
        let mut bracket = Self::from_rounds(count, rounds.collect());
        bracket.table.sort_by_key(|place| Reverse((place.points, place.score_difference)));
        Self {
            champion: bracket
                .table
                .first()
                .filter(|_| bracket.matches_left == 0)
                .map(|place| place.entrant),
            ..bracket
        }
    }

    /// Totals the rounds into a bracket with no champion, whose table is in the ladder's order.
    fn from_rounds(count: usize, rounds: Vec<Vec<Tie>>) -> Self {
        let mut table: Vec<BracketRow> =
            (0..count).map(|entrant| BracketRow { entrant, ..BracketRow::default() }).collect();
        let mut due = Vec::new();
        let mut matches_left = 0;
        for tie in rounds.iter().flatten().filter(|tie| !tie.is_bye) {
            matches_left += tie.legs.iter().filter(|leg| leg.is_none()).count();
            let [Some(a), Some(b)] = tie.entrants else { continue };
            for (side, seats) in [[a, b], [b, a]].into_iter().enumerate() {
                due.extend(tie.legs[side].is_none().then_some(seats));
                let totals = tie.totals(side);
                table[seats[0]].points += totals.points;
                table[seats[0]].score_difference += totals.score_difference;
            }
        }
        Self { rounds, table, champion: None, due, matches_left }
    }
}
