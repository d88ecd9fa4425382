//! Tests of the knockout and round-robin brackets of a contest's finals.
//!
//! An entrant is identified by its place, from 0, on the ladder: the ranking before the finals.
//! Each pairing plays two matches, its *legs*, with the seats (sides) swapped.

use super::*;

/// Stands for the missing opponent in a bye.
const BYE: usize = 9;

type BuildBracket = fn(usize, &HashMap<[usize; 2], Leg>) -> Bracket;

/// Plays a bracket to its end, and returns it with the number of matches played. `result` gives a
/// match's scores from the entrant in each seat.
fn play(
    build: BuildBracket,
    count: usize,
    result: impl Fn([usize; 2]) -> [i64; 2],
) -> (Bracket, usize) {
    let mut legs = HashMap::new();
    let announced_matches = build(count, &HashMap::new()).matches_left;
    while let Some(seats) = build(count, &legs).due.first().copied() {
        assert_eq!(build(count, &legs).champion, None);
        let scores = result(seats);
        let winner = (scores[0] != scores[1]).then(|| usize::from(scores[1] > scores[0]));
        assert!(legs.insert(seats, Leg { id: 0, winner, scores, is_overruled: false }).is_none());
    }
    assert_eq!(legs.len(), announced_matches);
    (build(count, &legs), legs.len())
}

fn final_ranking(bracket: &Bracket) -> Vec<usize> {
    bracket.table.iter().map(|place| place.entrant).collect()
}

#[test]
fn any_number_plays_as_many_matches_as_promised_and_the_strongest_wins() {
    // Each entrant scores its own number, so the last one is the strongest.
    for count in 2..=13 {
        let (knockout, played) =
            play(Bracket::knockout, count, |seats| seats.map(|place| place as i64));
        assert_eq!((knockout.champion, played), (Some(count - 1), 2 * (count - 1)));
        let (league, played) =
            play(Bracket::round_robin, count, |seats| seats.map(|place| place as i64));
        assert_eq!(
            (final_ranking(&league), played),
            ((0..count).rev().collect(), count * (count - 1))
        );
    }
}

#[test]
fn the_best_get_the_byes_and_meet_last() {
    // The entrant with the better place always wins.
    let (bracket, _) = play(Bracket::knockout, 6, |seats| seats.map(|place| -(place as i64)));
    let pairs = |round: &Vec<bracket::Tie>| {
        round.iter().map(|tie| tie.entrants.map(|place| place.unwrap_or(BYE))).collect::<Vec<_>>()
    };
    let rounds: Vec<_> = bracket.rounds.iter().map(pairs).collect();
    assert_eq!(
        rounds,
        [vec![[0, BYE], [3, 4], [1, BYE], [2, 5]], vec![[0, 3], [1, 2]], vec![[0, 1]]]
    );
    assert_eq!(final_ranking(&bracket), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn equal_wins_go_by_score_and_then_by_the_ladder() {
    // Each entrant wins by its margin when it has the first seat. A margin of 0 is a draw.
    for (margins, champion, decided_by) in
        [([5, 6], 1, "score"), ([6, 5], 0, "score"), ([5, 5], 0, "ladder"), ([0, 1], 1, "wins")]
    {
        let (knockout, _) = play(Bracket::knockout, 2, |[first, _]| [margins[first], 0]);
        assert_eq!(
            (knockout.champion, knockout.rounds[0][0].decided_by),
            (Some(champion), Some(decided_by))
        );
        let (league, _) = play(Bracket::round_robin, 2, |[first, _]| [margins[first], 0]);
        assert_eq!(league.champion, Some(champion));
    }
}

#[test]
fn an_overruled_score_decides_nothing() {
    // The organiser gives each leg to the first seat, so the wins are equal, and 0:5 is ignored.
    let leg = |scores| Leg { id: 0, winner: Some(0), scores, is_overruled: true };
    let bracket = Bracket::knockout(2, &[([0, 1], leg([0, 5])), ([1, 0], leg([0, 0]))].into());
    assert_eq!((bracket.champion, bracket.rounds[0][0].decided_by), (Some(0), Some("ladder")));
}
