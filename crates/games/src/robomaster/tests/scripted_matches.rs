//! Tests that play whole RoboMaster matches between the built-in strategies.
//!
//! A seat is a strategy's slot, which here is a team. Teams score in the central zone, and refill
//! bullets and health in their own reload zones. A profile is the delays and noise that the
//! simulator adds. `TABLE` is the variant with wheeled robots and projected walls, in which a dead
//! robot drives back to its spawn (starting position).

use std::time::Duration;

use botfield_core::Strategy;

use super::*;

/// A tick lasts 0.05 s.
const TICKS_IN_TEN_SECONDS: u64 = 200;

type SimulatedRoboMaster = Match<RoboMaster, Simulator>;

/// Plays a match between two built-in strategies to its end, and calls `watch` after each tick.
fn play(
    game: RoboMaster,
    profile: Profile,
    names: [&str; 2],
    seed: u64,
    mut watch: impl FnMut(&SimulatedRoboMaster),
) -> SimulatedRoboMaster {
    let mut game_match = Match::new(game, Simulator::new(profile), seed).unwrap();
    let mut players: [Box<dyn Strategy<_>>; 2] = names.map(|name| {
        let (_, create) = strategies::ALL.iter().find(|(known, _)| *known == name).unwrap();
        create()
    });
    (0..2).for_each(|seat| players[seat].start(&game_match.briefing(seat)).unwrap());
    let mut actions = [(); 2].map(|()| Action::default());
    while game_match.outcome().is_none() {
        (0..2).for_each(|seat| {
            _ = players[seat].decide(game_match.view(seat), &mut actions[seat], Duration::ZERO)
        });
        game_match.step(&actions).unwrap();
        watch(&game_match);
    }
    game_match
}

#[test]
fn scripted_takes_the_centre_within_seconds_and_beats_random_from_either_side() {
    for seed in 0..6 {
        let scripted_team = seed as usize % 2;
        let mut names = ["scripted", "random"];
        let mut in_centre_at_ten_seconds = 0;
        names.rotate_left(scripted_team);
        let played =
            play(RoboMaster::standard().unwrap(), Profile::ideal(), names, seed, |game_match| {
                if game_match.ticks() == TICKS_IN_TEN_SECONDS {
                    in_centre_at_ten_seconds = game_match
                        .view(scripted_team)
                        .units
                        .iter()
                        .filter(|unit| unit.team == scripted_team && unit.in_centre)
                        .count();
                }
            });
        assert_eq!(
            (in_centre_at_ten_seconds, played.outcome().unwrap().winner),
            (3, Some(scripted_team)),
            "seed {seed}"
        );
    }
}

#[test]
fn scripted_goes_to_reload_and_sets_out_again() {
    let game = DEFINITION.with_settings(2, "hero_bullet_max: 1\nhero_hp: 9999\ntime: 60").unwrap();
    let mut hero_states = Vec::new();
    play(game, Profile::ideal(), ["scripted"; 2], 1, |game_match| {
        // Robot 1 is red's hero, the class with the heavy gun. Its gauges hold its health and
        // bullets.
        let hero = game_match.view(0).units[1];
        hero_states.push((hero.gauges.unwrap().bullets, hero.in_reload, hero.in_centre));
    });
    // Each state is (bullets, in the reload zone, in the centre). The hero arrives empty, is
    // refilled, and leaves.
    let mut hero_states = hero_states.into_iter();
    assert!(
        hero_states.any(|state| state == (0, true, false))
            && hero_states.any(|state| state == (1, true, false))
            && hero_states.any(|state| state == (1, false, false))
    );
}

#[test]
fn no_robot_ever_overlaps_a_wall_or_another_and_a_tick_allocates_nothing() {
    let watch = |game_match: &SimulatedRoboMaster| {
        let bodies: Vec<_> = game_match
            .sensed()
            .bodies
            .iter()
            .map(|body| (game_match.game().field.shape, body.pose))
            .collect();
        for (id, body) in bodies.iter().enumerate() {
            let walls = game_match.setup().walls.iter().map(|wall| (wall.shape, wall.pose));
            assert!(
                !walls
                    .chain(bodies[..id].iter().copied())
                    .any(|other| botfield_sim::physics::shapes_overlap(*body, other)),
                "{body:?}"
            );
        }
    };
    for names in [["random"; 2], ["scripted"; 2], ["scripted", "random"]] {
        play(RoboMaster::standard().unwrap(), Profile::ideal(), names, 3, watch);
    }
    let mut test_match =
        TestMatch::new(OPEN_MAP, &[(1, [2.0, 2.0, 0.0]), (3, [4.0, 2.0, 0.0])], "infantry_hp: 50");
    let actions: Vec<_> = (0..6)
        .map(|id| Action {
            units: vec![UnitAction::new(
                id,
                [0.3, 0.2].map(|value| value * f64::from(id % 2 == 0)),
                FIRE,
            )],
        })
        .collect();
    assert_eq!(
        allocation_counter::measure(
            || (0..1000).for_each(|_| test_match.inner.step(&actions).unwrap())
        )
        .count_total,
        0
    );
    // Two kills score 40, so the counted ticks included deaths and a respawn.
    assert!(test_match.scores()[0] >= 40);
}

#[test]
fn on_the_table_no_robot_enters_a_projected_wall_and_the_dead_drive_home() {
    const ROBOT_RADIUS: f64 = 0.09;
    let mut deepest_penetration = 0.0_f64;
    let mut respawns = 0;
    for (seed, names) in (0..).zip([["random"; 2], ["scripted"; 2], ["scripted", "random"]]) {
        let mut was_alive = [true; 6];
        let game = TABLE.with_settings(2, "time: 120\nvictory_reward: 9999").unwrap();
        play(game, Profile::typical().unwrap(), names, seed, |game_match| {
            let game = game_match.game();
            // `raw` is a body's pose as the camera measured it, with no prediction.
            for (id, body) in game_match.sensed().bodies.iter().enumerate() {
                let distances =
                    game.field.walls.iter().map(|wall| {
                        wall.shape.offset_from(wall.pose, body.raw.position()).length()
                    });
                deepest_penetration = distances
                    .map(|distance| ROBOT_RADIUS - distance)
                    .fold(deepest_penetration, f64::max);
                if game.units[id].is_alive() && !was_alive[id] {
                    assert!(body.raw.position().distance(game.field.spawns[id].position()) < 0.1);
                    respawns += 1;
                }
                was_alive[id] = game.units[id].is_alive();
            }
        });
    }
    assert!(
        deepest_penetration < 0.015 && respawns >= 6,
        "{deepest_penetration} m deep, {respawns} came home"
    );
}
