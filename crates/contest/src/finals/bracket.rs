//! From the results so far to who plays next and who has won. Entrants are places on the ladder, from 0.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;

/// One match, by seat.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Leg {
    pub id: i64,
    pub winner: Option<usize>,
    pub scores: [i64; 2],
    pub is_overruled: bool,
}

/// By the entrant in each seat.
type Legs = HashMap<[usize; 2], Leg>;

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Tie {
    /// None for one that isn't known yet, and for the other of a bye.
    pub entrants: [Option<usize>; 2],
    pub is_bye: bool,
    /// Both in the order of `entrants`, whoever sat first.
    pub legs: [Option<Leg>; 2],
    /// In a knockout.
    pub winner: Option<usize>,
    pub decided_by: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Place {
    pub entrant: usize,
    pub points: u32,
    pub score_difference: i64,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Bracket {
    pub rounds: Vec<Vec<Tie>>,
    /// Best first. In a knockout, those who went out in one round are in the ladder's order.
    pub table: Vec<Place>,
    pub champion: Option<usize>,
    /// The entrant in each seat.
    pub due: Vec<[usize; 2]>,
    pub matches_left: usize,
}

impl Leg {
    /// Scores that a ruling or a forfeit contradicts count for nothing.
    fn lead(&self, side: usize) -> i64 {
        let agrees =
            self.winner.is_some_and(|winner| self.scores[winner] > self.scores[1 - winner]);
        if agrees { self.scores[side] - self.scores[1 - side] } else { 0 }
    }
}

impl Tie {
    fn between(a: usize, b: usize, legs: &Legs) -> Self {
        let [a, b] = [a.min(b), a.max(b)];
        let turned = |leg: &Leg| Leg {
            winner: leg.winner.map(|seat| 1 - seat),
            scores: [leg.scores[1], leg.scores[0]],
            ..*leg
        };
        Self {
            entrants: [Some(a), Some(b)],
            legs: [legs.get(&[a, b]).copied(), legs.get(&[b, a]).map(turned)],
            ..Self::default()
        }
    }

    /// The points and the score difference of one of its two.
    fn gains(&self, side: usize) -> (u32, i64) {
        self.legs.iter().flatten().fold((0, 0), |(points, difference), leg| {
            (
                points + leg.winner.map_or(1, |winner| 2 * u32::from(winner == side)),
                difference + leg.lead(side),
            )
        })
    }

    fn decided(self) -> Self {
        if self.legs.iter().any(Option::is_none) {
            return self;
        }
        let [first, second] = [0, 1].map(|side| self.gains(side));
        let decided_by = if first.0 != second.0 {
            "wins"
        } else if first.1 != 0 {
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
    /// The best get the byes, and the two best can meet only in the last round.
    pub fn knockout(count: usize, legs: &Legs) -> Self {
        let mut order = vec![0];
        while order.len() < count {
            order = order.iter().flat_map(|place| [*place, 2 * order.len() - 1 - place]).collect();
        }
        let (mut through, mut rounds): (Vec<Option<usize>>, Vec<Vec<Tie>>) =
            (order.into_iter().map(Some).collect(), Vec::new());
        while through.len() > 1 {
            let ties = through.chunks(2).map(|pair| match (pair[0], pair[1]) {
                (first, Some(missing)) if missing >= count => {
                    Tie { entrants: [first, None], is_bye: true, winner: first, ..Tie::default() }
                }
                (Some(a), Some(b)) => Tie::between(a, b, legs).decided(),
                (a, b) => Tie { entrants: [a, b], ..Tie::default() },
            });
            let ties: Vec<Tie> = ties.collect();
            through = ties.iter().map(|tie| tie.winner).collect();
            rounds.push(ties);
        }
        let mut bracket = Self::of(count, rounds);
        let won = |entrant| {
            bracket.rounds.iter().flatten().filter(|tie| tie.winner == Some(entrant)).count()
        };
        bracket.table.sort_by_key(|place| Reverse(won(place.entrant)));
        Self { champion: through[0], ..bracket }
    }

    /// In each round one stays and the others move round a circle. With an odd count, one sits out.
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
        let mut bracket = Self::of(count, rounds.collect());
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

    /// With the table in the ladder's order.
    fn of(count: usize, rounds: Vec<Vec<Tie>>) -> Self {
        let mut table: Vec<Place> =
            (0..count).map(|entrant| Place { entrant, ..Place::default() }).collect();
        let (mut due, mut matches_left) = (Vec::new(), 0);
        for tie in rounds.iter().flatten().filter(|tie| !tie.is_bye) {
            matches_left += tie.legs.iter().filter(|leg| leg.is_none()).count();
            let [Some(a), Some(b)] = tie.entrants else { continue };
            for (side, seats) in [[a, b], [b, a]].into_iter().enumerate() {
                due.extend(tie.legs[side].is_none().then_some(seats));
                let (place, (points, difference)) = (&mut table[seats[0]], tie.gains(side));
                (place.points, place.score_difference) =
                    (place.points + points, place.score_difference + difference);
            }
        }
        Self { rounds, table, champion: None, due, matches_left }
    }
}
