use std::time::Duration;

use botfield_core::Strategy;

use super::*;

struct Played {
    bout: Bout,
    strategies: Vec<Box<dyn Strategy<Fish>>>,
    actions: Vec<Action>,
}

impl Played {
    fn new(mission: &str, names: &[&str], settings: &str, seed: u64) -> Self {
        let game = game(mission, names.len(), settings).unwrap();
        let bout = Bout(Match::new(game, Simulator::new(Profile::ideal()), seed).unwrap());
        let strategies = names.iter().enumerate().map(|(seat, name)| {
            let mut strategy = strategies::ALL.iter().find(|(known, _)| known == name).unwrap().1();
            strategy.start(&bout.0.briefing(seat)).unwrap();
            strategy
        });
        Self {
            strategies: strategies.collect(),
            actions: vec![Action::default(); names.len()],
            bout,
        }
    }

    fn play(&mut self, ticks: u32) -> &Bout {
        for _ in 0..ticks {
            if self.bout.ended().is_some() {
                break;
            }
            for (seat, (strategy, action)) in
                self.strategies.iter_mut().zip(&mut self.actions).enumerate()
            {
                strategy.decide(self.bout.0.view(seat), action, Duration::ZERO).unwrap();
            }
            self.bout.0.step(&self.actions).unwrap();
        }
        &self.bout
    }
}

/// `BOTFIELD_FISH_SEEDS` asks for more.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    1000..1000 + std::env::var("BOTFIELD_FISH_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn scripted_beats_random_at_polo_and_grab_from_both_seats() {
    for (mission, settings, usual) in [
        ("fish-polo", "", 10),
        ("fish-grab", "", 10),
        ("fish-polo", "rules: { players: 1 }", 4),
        ("fish-polo", "rules: { players: 5 }", 2),
    ] {
        let wins = seeds(usual).filter(|seed| {
            let (seat, mut names) = (*seed as usize % 2, ["random"; 2]);
            names[seat] = "scripted";
            Played::new(mission, &names, settings, *seed).play(u32::MAX).ended().unwrap().0
                == Some(seat)
        });
        let (wins, count) = (wins.count(), seeds(usual).count());
        println!("{mission} {settings}: scripted wins {wins} of {count}");
        assert!(wins * 10 >= count * 9);
    }
}

#[test]
fn scripted_scores_all_four_stages_of_holes() {
    let wins = seeds(20).filter(|seed| {
        Played::new("fish-holes", &["scripted"], "", *seed).play(u32::MAX).view().scores[0] == 4
    });
    let (wins, count) = (wins.count(), seeds(20).count());
    println!("fish-holes: scripted scores 4 on {wins} of {count} seeds");
    assert!(wins * 10 >= count * 8);
}

#[test]
fn a_tick_allocates_nothing() {
    for mission in ["fish-polo", "fish-grab", "fish-holes"] {
        let mut played = Played::new(mission, &["scripted"; 2], "duration: 200", 1);
        played.play(1);
        assert_eq!(
            allocation_counter::measure(|| _ = played.play(u32::MAX)).count_total,
            0,
            "{mission}"
        );
    }
}

#[test]
fn the_manuals_example_of_a_mission_is_this_one_and_scripted_plays_it() {
    let manual = include_str!("../../../../../docs/contributor/fish-missions.md");
    assert!(manual.contains(&format!("```rust\n{}```", include_str!("../missions/ring.rs"))));
    let mut played = Played::new("fish-ring", &["scripted"], "", 1);
    assert_eq!(played.play(u32::MAX).ended(), Some((Some(0), "finish")));
    assert_eq!(
        (played.bout.view().values.get("TicksHeld"), played.bout.view().scores[0]),
        (Some(30.0), 1)
    );
}
