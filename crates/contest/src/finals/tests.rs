//! Tests of the knockout and round-robin brackets.

use super::*;

type BuildBracket = fn(usize, &HashMap<[usize; 2], Leg>) -> Bracket;

/// Plays a bracket to its end, and returns it with the number of matches played. `result` gives a
/// match's scores from the entrant in each seat.
fn play(
    build: BuildBracket,
    count: usize,
    result: impl Fn([usize; 2]) -> [i64; 2],
) -> (Bracket, usize) {
    let mut legs = HashMap::new();
    let promised = build(count, &HashMap::new()).matches_left;
    while let Some(seats) = build(count, &legs).due.first().copied() {
        assert_eq!(build(count, &legs).champion, None);
        let scores = result(seats);
        let winner = (scores[0] != scores[1]).then(|| usize::from(scores[1] > scores[0]));
        assert!(legs.insert(seats, Leg { id: 0, winner, scores, is_overruled: false }).is_none());
    }
    assert_eq!(legs.len(), promised);
    (build(count, &legs), legs.len())
}

fn order(bracket: &Bracket) -> Vec<usize> {
    bracket.table.iter().map(|place| place.entrant).collect()
}

#[test]
fn any_number_plays_as_many_matches_as_promised_and_the_strongest_wins() {
    for count in 2..=13 {
        let (knockout, played) =
            play(Bracket::knockout, count, |seats| seats.map(|place| place as i64));
        assert_eq!((knockout.champion, played), (Some(count - 1), 2 * (count - 1)));
        let (league, played) =
            play(Bracket::round_robin, count, |seats| seats.map(|place| place as i64));
        assert_eq!((order(&league), played), ((0..count).rev().collect(), count * (count - 1)));
    }
}

#[test]
fn the_best_get_the_byes_and_meet_last() {
    let (bracket, _) = play(Bracket::knockout, 6, |seats| seats.map(|place| -(place as i64)));
    let pairs = |round: &Vec<bracket::Tie>| {
        round.iter().map(|tie| tie.entrants.map(|place| place.unwrap_or(9))).collect::<Vec<_>>()
    };
    let rounds: Vec<_> = bracket.rounds.iter().map(pairs).collect();
    assert_eq!(rounds, [vec![[0, 9], [3, 4], [1, 9], [2, 5]], vec![[0, 3], [1, 2]], vec![[0, 1]]]);
    assert_eq!(order(&bracket), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn equal_wins_go_by_score_and_then_by_the_ladder() {
    for (margins, champion, decided_by) in
        [([5, 6], 1, "score"), ([6, 5], 0, "score"), ([5, 5], 0, "ladder"), ([0, 1], 1, "wins")]
    {
        let (knockout, _) = play(Bracket::knockout, 2, |[first, _]| [margins[first], 0]);
        assert_eq!(
            (knockout.champion, knockout.rounds[0][0].decided_by),
            (Some(champion), Some(decided_by))
        );
        assert_eq!(
            play(Bracket::round_robin, 2, |[first, _]| [margins[first], 0]).0.champion,
            Some(champion)
        );
    }
}

#[test]
fn an_overruled_score_decides_nothing() {
    let leg = |scores| Leg { id: 0, winner: Some(0), scores, is_overruled: true };
    let bracket = Bracket::knockout(2, &[([0, 1], leg([0, 5])), ([1, 0], leg([0, 0]))].into());
    assert_eq!((bracket.champion, bracket.rounds[0][0].decided_by), (Some(0), Some("ladder")));
}
