//! Tests that the `scripted` strategy plays every mission well, and without allocating.

use std::time::Duration;

use botfield_core::Strategy;

use super::*;

/// A match between built-in strategies.
struct StrategyMatch {
    sim: TestMatch,
    strategies: Vec<Box<dyn Strategy<Fish>>>,
    actions: Vec<Action>,
}

impl StrategyMatch {
    fn new(mission: &str, names: &[&str], settings: &str, seed: u64) -> Self {
        let game = create_game(mission, names.len(), settings).unwrap();
        let sim = TestMatch::with_profile(game, Profile::ideal(), seed);
        let strategies = names.iter().enumerate().map(|(seat, name)| {
            let mut strategy = strategies::ALL.iter().find(|(known, _)| known == name).unwrap().1();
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

/// Returns `default_count` seeds, or as many as the environment variable `BOTFIELD_FISH_SEEDS` says.
fn seeds(default_count: u64) -> std::ops::Range<u64> {
    1000..1000
        + std::env::var("BOTFIELD_FISH_SEEDS").map_or(default_count, |count| count.parse().unwrap())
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
            StrategyMatch::new(mission, &names, settings, *seed).play(u32::MAX).result().unwrap().0
                == Some(seat)
        });
        let wins = wins.count();
        let count = seeds(default_count).count();
        println!("{mission} {settings}: scripted wins {wins} of {count}");
        assert!(wins * 10 >= count * 9);
    }
}

#[test]
fn scripted_scores_all_four_stages_of_holes() {
    let wins = seeds(20).filter(|seed| {
        StrategyMatch::new("fish-holes", &["scripted"], "", *seed).play(u32::MAX).view().scores[0]
            == 4
    });
    let wins = wins.count();
    let count = seeds(20).count();
    println!("fish-holes: scripted scores 4 on {wins} of {count} seeds");
    assert!(wins * 10 >= count * 8);
}

#[test]
fn a_tick_allocates_nothing() {
    for mission in ["fish-polo", "fish-grab", "fish-holes"] {
        let mut played = StrategyMatch::new(mission, &["scripted"; 2], "duration: 200", 1);
        played.play(1);
        assert_eq!(
            allocation_counter::measure(|| _ = played.play(u32::MAX)).count_total,
            0,
            "{mission}"
        );
    }
}

#[test]
fn the_guide_quotes_the_ring_mission_exactly_and_scripted_finishes_it() {
    let guide = include_str!("../../../../../docs/contributor/fish-missions.md");
    assert!(guide.contains(&format!("```rust\n{}```", include_str!("../missions/ring.rs"))));
    let mut played = StrategyMatch::new("fish-ring", &["scripted"], "", 1);
    assert_eq!(played.play(u32::MAX).result(), Some((Some(0), "finish")));
    assert_eq!(
        (played.sim.view().values.get("TicksHeld"), played.sim.view().scores[0]),
        (Some(30.0), 1)
    );
}
