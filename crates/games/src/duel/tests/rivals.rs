//! Plays the built-in strategies against each other in the simulator. These are small versions of
//! the figures of `./dev bench duel`.

use std::time::Duration;

use botfield_control::Profile;
use botfield_core::{Match, Report};
use botfield_sim::Simulator;

use super::*;

/// Plays a match under the typical profile, and calls `on_tick` after each tick.
fn play(names: &[&str], yaml: &str, seed: u64, mut on_tick: impl FnMut(&View)) -> Report {
    let game = DEFINITION.with_settings(names.len(), yaml).unwrap();
    let mut duel = Match::new(game, Simulator::new(Profile::typical().unwrap()), seed).unwrap();
    let create = |name: &&str| strategies::ALL.iter().find(|(it, _)| it == name).unwrap().1();
    let mut players: Vec<_> = names.iter().map(create).collect();
    for (seat, player) in players.iter_mut().enumerate() {
        player.start(&duel.briefing(seat)).unwrap();
    }
    let mut actions = vec![Action::default(); names.len()];
    while duel.outcome().is_none() {
        for (seat, (player, action)) in players.iter_mut().zip(&mut actions).enumerate() {
            player.decide(duel.view(seat), action, Duration::ZERO).unwrap();
        }
        duel.step(&actions).unwrap();
        on_tick(duel.view(0));
    }
    duel.report(&vec![String::new(); names.len()], &vec![None; names.len()])
}

fn wins(names: [&str; 2], yaml: &str, seeds: u64) -> usize {
    (0..seeds).filter(|seed| play(&names, yaml, *seed, |_| {}).winner == Some(0)).count()
}

#[test]
fn each_rival_of_the_ladder_beats_the_one_below_it() {
    let ladder = ["veteran", "scavenger", "ambusher", "dodger", "hunter", "naive"];
    for pair in ladder.windows(2) {
        let wins = wins([pair[0], pair[1]], "", 40);
        assert!(wins >= 26, "{pair:?}: {wins} of 40");
    }
}

#[test]
fn two_veterans_fight_for_over_half_a_minute_and_one_wins() {
    let mut reports: Vec<_> = (0..15).map(|seed| play(&["veteran"; 2], "", seed, |_| {})).collect();
    reports.sort_by_key(|report| report.ticks);
    assert!(reports[7].seconds >= 30.0, "{}", reports[7].seconds);
    let kills = reports.iter().filter(|report| report.reason == "kill" && report.winner.is_some());
    assert!(kills.count() >= 14);
}

#[test]
fn the_rivals_find_their_way_round_walls_and_stay_out_of_them() {
    let yaml = "obstacles: { count: 2 }\nwalls:\n\
        - { x: 0.65, y: 0.25, length: 0.04, width: 0.5 }\n\
        - { x: 1.35, y: 0.75, length: 0.04, width: 0.5, projected: true }";
    for name in ["hunter", "dodger", "ambusher", "scavenger", "veteran"] {
        let mut least_gap = f64::INFINITY;
        let won = (0..4).filter(|seed| {
            let report = play(&[name, "random"], yaml, *seed, |view| {
                for raw in view.units.iter().map(|unit| unit.body.raw) {
                    for (x, y) in [(0.65, 0.25), (1.35, 0.75)] {
                        let gaps = [(raw.x - x).abs() - 0.02, (raw.y - y).abs() - 0.25];
                        least_gap = least_gap.min(gaps[0].max(0.0).hypot(gaps[1].max(0.0)));
                    }
                }
            });
            report.winner == Some(0)
        });
        assert_eq!(won.count(), 4, "{name}");
        // A robot's radius is 0.09 m.
        assert!(least_gap > 0.07, "{name}: a centre came within {least_gap} m of a wall");
    }
}

#[test]
fn veteran_also_wins_with_narrow_obstacles_or_none_and_in_a_team() {
    for yaml in ["obstacles: { radius: 0.06 }", "obstacles: { count: 0 }", "units_per_team: 2"] {
        let wins = wins(["veteran", "dodger"], yaml, 10);
        assert!(wins >= 7, "{yaml}: {wins} of 10");
    }
}
