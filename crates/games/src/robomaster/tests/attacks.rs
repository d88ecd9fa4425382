//! Tests of RoboMaster's targeting, damage, reloading, death and respawning.
//!
//! Robots 0 to 2 are red's infantry, hero and sentry, and 3 to 5 are blue's. `TestMatch::new` takes
//! a map, the starting `[x, y, angle]` of some robots, and settings. Its methods take a number of
//! ticks of 0.05 s, and then a robot's id. A reload zone is the corner of the map in which a team
//! refills. `rebirth` is the seconds until a dead robot respawns at its start, which is called its
//! spawn.

use std::f64::consts::{FRAC_PI_2, PI};

use super::*;

#[test]
fn each_class_has_its_health_damage_rate_and_bullets() {
    // In two seconds the infantry fires 4 shots of 10 damage, the hero 1 of 50, and the sentry
    // 10 of 10.
    for (id, health, bullets, shots, damage, cooldown) in
        [(0, 300, 100, 4, 40, 0.45), (1, 300, 10, 1, 50, 1.95), (2, 700, 800, 10, 100, 0.15)]
    {
        let mut test_match =
            TestMatch::new(OPEN_MAP, &[(id, [2.0, 2.0, 0.0]), (5, [4.0, 2.0, 0.0])], ALWAYS_HIT);
        assert_eq!(
            (test_match.status(id).health, test_match.status(id).bullets),
            (health, bullets)
        );
        assert!((test_match.attack(1, id).status(id).cooldown - cooldown).abs() < 1e-9);
        assert_eq!(test_match.attack(39, id).status(id).bullets, bullets - shots);
        assert_eq!(test_match.status(5).health, 700 - damage);
    }
}

#[test]
fn the_target_is_the_enemy_in_line_of_sight_that_is_closest_in_angle() {
    let hurt_robots = |cells, angle| {
        let spawns = [
            (0, [4.0, 5.0, angle]),
            (1, [4.0, 4.0, 0.0]),
            (3, [8.0, 5.0, 0.0]),
            (4, [4.5, 2.0, 0.0]),
            (5, [3.0, 5.0, 0.0]),
        ];
        let mut test_match = TestMatch::new(cells, &spawns, ALWAYS_HIT);
        test_match.attack(1, 0);
        (0..6)
            .filter(|id| test_match.status(*id).health < test_match.status(*id).max_health)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [
            hurt_robots(OPEN_MAP, 0.0),
            hurt_robots(WALLED_MAP, 0.0),
            hurt_robots(OPEN_MAP, -FRAC_PI_2),
            hurt_robots(OPEN_MAP, 3.0)
        ],
        [[3], [4], [4], [5]]
    );
    let mut behind =
        TestMatch::new(WALLED_MAP, &[(0, [4.0, 5.5, 0.0]), (3, [2.0, 5.5, 0.0])], ALWAYS_HIT);
    assert_eq!(behind.attack(1, 0).status(3).health, 290);
}

#[test]
fn a_turning_robot_aims_with_its_actual_heading_and_not_its_predicted_one() {
    let spawns = [(0, [8.0, 2.0, 0.0]), (3, [10.0, 2.0, 0.0]), (4, [8.0, 4.0, 0.0])];
    let test_match = TestMatch::new(OPEN_MAP, &spawns, ALWAYS_HIT);
    let mut game = RoboMaster::new(test_match.inner.game().settings().clone(), UNITS).unwrap();
    game.reset(1).unwrap();
    let mut sensed = test_match.inner.sensed().clone();
    // The pose's angle is predicted ahead for steering, and `lead` is the part that the robot has
    // yet to turn. So this robot still points along the x axis.
    sensed.bodies[0].pose.angle = 1.0;
    sensed.bodies[0].lead = 1.0;
    game.attack(0, &sensed);
    assert_eq!([3, 4].map(|id| game.units[id].class.health - game.units[id].health), [10, 0]);
}

#[test]
fn with_no_target_or_no_bullet_nothing_is_fired_and_a_miss_costs_as_much_as_a_hit() {
    let hidden = TestMatch::new(WALLED_MAP, &[(0, [4.0, 5.5, 0.0])], "").attack(1, 0).status(0);
    assert_eq!((hidden.bullets, hidden.cooldown), (100, 0.0));
    let mut far = TestMatch::new(OPEN_MAP, &[(1, [0.5, 5.5, 0.0])], "");
    assert_eq!((far.attack(1, 1).status(1).bullets, far.status(3).health), (9, 300));
    assert!(far.status(1).cooldown > 1.9);
    let mut near =
        TestMatch::new(OPEN_MAP, &[(1, [2.0, 2.0, 0.0]), (5, [3.0, 2.0, 0.0])], ALWAYS_HIT);
    assert_eq!((near.attack(600, 1).status(1).bullets, near.status(5).health), (0, 200));
}

#[test]
fn hit_rates_match_the_table() {
    const SHOTS: i32 = 20_000;
    let settings = "time: 2000\nsentry_hp: 1000000\nsentry_attack: 1\nsentry_attack_frequency: 20\nsentry_bullet_max: 100000";
    // Each pair is a distance in metres and the chance of a hit.
    let table = [
        (0.6, 0.95),
        (1.0, 0.95),
        (1.5, 0.925),
        (2.0, 0.9),
        (3.0, 0.7),
        (4.0, 0.65),
        (5.0, 0.6),
        (6.5, 0.35),
        (8.0, 0.1),
        (14.0, 0.05),
        (20.0, 0.0),
        (21.0, 0.0),
    ];
    for (metres, chance) in table {
        let mut test_match = TestMatch::new(
            OPEN_MAP,
            &[(2, [1.5, 1.5, 0.0]), (5, [1.5 + metres, 1.5, 0.0])],
            settings,
        );
        assert!((test_match.inner.game().settings.accuracy(metres) - chance).abs() < 1e-12);
        let hits = 1_000_000 - test_match.attack(SHOTS as u32, 2).status(5).health;
        let four_deviations = 4.0 * (chance * (1.0 - chance) / f64::from(SHOTS)).sqrt();
        assert!(
            (f64::from(hits) / f64::from(SHOTS) - chance).abs() <= four_deviations,
            "{hits} from {metres} m"
        );
        assert_eq!(test_match.status(2).bullets, 100_000 - SHOTS);
    }
}

#[test]
fn two_unbroken_seconds_in_the_teams_reload_zone_refill_bullets_and_health() {
    let mut test_match =
        TestMatch::new(OPEN_MAP, &[(0, [1.05, 0.5, 0.0]), (3, [3.0, 0.5, PI])], ALWAYS_HIT);
    test_match.play(1, &[(0, STILL, FIRE), (3, STILL, FIRE)]);
    let state =
        |test_match: &mut TestMatch| (test_match.status(0).health, test_match.status(0).bullets);
    assert_eq!(state(test_match.drive(1, 0, BACKWARD).wait(38).drive(1, 0, FORWARD)), (290, 99));
    assert_eq!(state(test_match.drive(1, 0, BACKWARD).wait(38)), (290, 99));
    assert_eq!(state(test_match.wait(1)), (300, 100));
    // This red robot stands in blue's reload zone, which doesn't refill it.
    let mut intruder = TestMatch::new(OPEN_MAP, &[(0, [23.5, 0.5, 0.0])], "");
    assert_eq!(intruder.attack(1, 0).wait(100).status(0).bullets, 99);
}

#[test]
fn a_killed_robot_respawns_with_full_health_after_its_reborn_time() {
    let mut test_match = TestMatch::new(
        OPEN_MAP,
        &[(1, [2.0, 2.0, 0.0]), (3, [4.0, 2.0, PI])],
        &format!("{ALWAYS_HIT}infantry_hp: 50"),
    );
    test_match.play(10, &[(3, BACKWARD, FIRE)]).attack(1, 1);
    assert_eq!(
        (
            test_match.unit(3).is_alive,
            test_match.status(3).rebirth,
            test_match.inner.view(1).unit(3)
        ),
        (false, 10.0, None)
    );
    test_match.play(199, &[(3, [1.0; 2], FIRE)]);
    assert_eq!((test_match.unit(3).is_alive, test_match.status(1).health), (false, 290));
    test_match.wait(1).assert_at(3, [4.0, 2.0, PI]);
    assert_eq!(
        (test_match.unit(3).is_alive, test_match.status(3).health, test_match.status(3).bullets),
        (true, 50, 100)
    );
}

#[test]
fn a_dead_robot_blocks_no_robot_and_waits_while_its_spawn_is_occupied() {
    let mut test_match = TestMatch::new(
        OPEN_MAP,
        &[(1, [2.0, 2.0, 0.0]), (3, [4.02, 2.0, 0.0])],
        &format!("{ALWAYS_HIT}infantry_hp: 50"),
    );
    test_match.attack(1, 1).drive(20, 1, FORWARD).assert_at(1, [4.0, 2.0, 0.0]);
    assert!(!test_match.wait(300).drive(6, 1, FORWARD).unit(3).is_alive);
    assert!(test_match.wait(1).unit(3).is_alive);
}

#[test]
fn two_can_kill_each_other_in_one_tick() {
    let mut test_match = TestMatch::new(
        OPEN_MAP,
        &[(1, [2.0, 2.0, 0.0]), (4, [4.0, 2.0, 3.0])],
        &format!("{ALWAYS_HIT}hero_hp: 50"),
    );
    // A kill scores 20.
    assert_eq!(test_match.play(1, &[(1, STILL, FIRE), (4, STILL, FIRE)]).scores(), [20, 20]);
}

#[test]
fn a_rate_that_is_no_whole_number_of_ticks_is_kept() {
    for rate in [3, 8, 15] {
        let mut test_match = TestMatch::new(
            OPEN_MAP,
            &[(2, [1.5, 5.5, 0.0])],
            &format!("sentry_attack_frequency: {rate}"),
        );
        // The sentry starts with 800 bullets, and 200 ticks are 10 seconds.
        assert_eq!(test_match.attack(200, 2).status(2).bullets, 800 - 10 * rate);
    }
}

#[test]
fn a_dead_robot_sees_only_itself() {
    let mut test_match = TestMatch::new(
        OPEN_MAP,
        &[(1, [2.0, 2.0, 0.0]), (3, [4.0, 2.0, 0.0])],
        &format!("{ALWAYS_HIT}infantry_hp: 50"),
    );
    assert_eq!(
        [test_match.inner.view(3).units.len(), test_match.attack(1, 1).inner.view(3).units.len()],
        [2, 1]
    );
}
