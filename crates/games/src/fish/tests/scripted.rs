//! Tests that the fish game's built-in `scripted` strategy plays every mission (set of rules) well,
//! and without allocating. A seat is a strategy's slot in the match, which here is its team.

use std::time::Duration;

use botfield_core::Strategy;

use super::*;

/// A number of ticks that outlasts any match.
const UNTIL_THE_END: u32 = u32::MAX;
/// The first of the consecutive seeds that are played.
const FIRST_SEED: u64 = 1000;

/// A match between built-in strategies.
struct StrategyMatch {
    sim: TestMatch,
    strategies: Vec<Box<dyn Strategy<Fish>>>,
    actions: Vec<Action>,
}

impl StrategyMatch {
    fn new(mission: &str, names: &[&str], settings: &str, seed: u64) -> Self {
        let game = create_game(mission, names.len(), settings).unwrap();
        // The ideal profile gives the simulator no delays.
        let sim = TestMatch::with_profile(game, Profile::ideal(), seed);
        let strategies = names.iter().enumerate().map(|(seat, name)| {
            let (_, create) = strategies::ALL.iter().find(|(known, _)| known == name).unwrap();
            let mut strategy = create();
            strategy.start(&sim.inner.briefing(seat)).unwrap();
            strategy
        });
        Self {
            strategies: strategies.collect(),
            actions: vec![Action::default(); names.len()],
            sim,
        }
    }

    /// Plays `ticks` ticks, or until the match ends.
    fn play(&mut self, ticks: u32) -> &TestMatch {
        for _ in 0..ticks {
            if self.sim.result().is_some() {
                break;
            }
            for (seat, (strategy, action)) in
                self.strategies.iter_mut().zip(&mut self.actions).enumerate()
            {
                strategy.decide(self.sim.inner.view(seat), action, Duration::ZERO).unwrap();
            }
            self.sim.inner.step(&self.actions).unwrap();
        }
        &self.sim
    }
}

/// Returns `default_count` seeds, or as many as the environment variable `BOTFIELD_FISH_SEEDS`
/// says.
fn seeds(default_count: u64) -> std::ops::Range<u64> {
    let count =
        std::env::var("BOTFIELD_FISH_SEEDS").map_or(default_count, |count| count.parse().unwrap());
    FIRST_SEED..FIRST_SEED + count
}

#[test]
fn scripted_beats_random_at_polo_and_grab_from_both_seats() {
    for (mission, settings, default_count) in [
        ("fish-polo", "", 10),
        ("fish-grab", "", 10),
        ("fish-polo", "rules: { players: 1 }", 4),
        ("fish-polo", "rules: { players: 5 }", 2),
    ] {
        let wins = seeds(default_count).filter(|seed| {
            let seat = *seed as usize % 2;
            let mut names = ["random"; 2];
            names[seat] = "scripted";
            let mut played = StrategyMatch::new(mission, &names, settings, *seed);
            let (winner, _reason) = played.play(UNTIL_THE_END).result().unwrap();
            winner == Some(seat)
        });
        let wins = wins.count();
        let count = seeds(default_count).count();
        println!("{mission} {settings}: scripted wins {wins} of {count}");
        assert!(wins * 10 >= count * 9, "it must win 90%");
    }
}

#[test]
fn scripted_scores_all_four_stages_of_holes() {
    let wins = seeds(20).filter(|seed| {
        let mut played = StrategyMatch::new("fish-holes", &["scripted"], "", *seed);
        played.play(UNTIL_THE_END).view().scores[0] == 4
    });
    let wins = wins.count();
    let count = seeds(20).count();
    println!("fish-holes: scripted scores 4 on {wins} of {count} seeds");
    assert!(wins * 10 >= count * 8, "it must succeed on 80%");
}

#[test]
fn a_tick_allocates_nothing() {
    for mission in ["fish-polo", "fish-grab", "fish-holes"] {
        let mut played = StrategyMatch::new(mission, &["scripted"; 2], "duration: 200", SEED);
        played.play(1);
        assert_eq!(
            allocation_counter::measure(|| _ = played.play(UNTIL_THE_END)).count_total,
            0,
            "{mission}"
        );
    }
}

#[test]
fn the_guide_quotes_the_ring_mission_exactly_and_scripted_finishes_it() {
    let guide = include_str!("../../../../../docs/contributor/fish-missions.md");
    assert!(guide.contains(&format!("```rust\n{}```", include_str!("../missions/ring.rs"))));
    let mut played = StrategyMatch::new("fish-ring", &["scripted"], "", SEED);
    // The ball must be held in the middle for 3 s, which is 30 ticks.
    assert_eq!(played.play(UNTIL_THE_END).result(), Some((Some(0), "finish")));
    assert_eq!(
        (played.sim.view().values.get("TicksHeld"), played.sim.view().scores[0]),
        (Some(30.0), 1)
    );
}
