//! Tests of how RoboMaster's robots move and collide, and of which seat (strategy's slot) may
//! command them.
//!
//! Robots 0 to 2 are red's infantry, hero and sentry, and 3 to 5 are blue's. `TestMatch::new` takes
//! a map, the starting `[x, y, angle]` of some robots, and settings. Its methods take a number of
//! ticks of 0.05 s, and then a robot's id. A motion is `[velocity, rotation]`, as fractions of 2
//! m/s and of half a turn a second.
//!
//! The setting `collision: hull`, which is the default, tests a robot's whole outline along its
//! move. `corners` tests only where its corners end up.

use std::f64::consts::{FRAC_PI_2, PI};

use super::*;

#[test]
fn commands_scale_to_the_maximum_speeds_and_invalid_ones_are_clamped() {
    let mut test_match = TestMatch::new(OPEN_MAP, &[(0, [2.0, 2.0, 0.0])], "");
    test_match.drive(20, 0, FORWARD).assert_at(0, [4.0, 2.0, 0.0]);
    test_match.drive(20, 0, [0.0, 0.5]).assert_at(0, [4.0, 2.0, FRAC_PI_2]);
    test_match.drive(10, 0, [-7.0, f64::NAN]).assert_at(0, [4.0, 1.0, FRAC_PI_2]);
    let mut slow =
        TestMatch::new(OPEN_MAP, &[(0, [2.0, 2.0, 0.0])], "max_speed: 0.5\nmax_turn_rate: 1");
    slow.drive(20, 0, FORWARD).drive(20, 0, [0.0, -1.0]).assert_at(0, [2.5, 2.0, -1.0]);
}

#[test]
fn a_move_into_a_wall_an_edge_or_a_robot_is_cancelled_with_its_turn() {
    for collision in ["collision: hull", "collision: corners"] {
        // A robot's front is 0.25 m from its centre, and it drives 0.1 m a tick.
        let mut test_match = TestMatch::new(
            WALLED_MAP,
            &[
                (0, [4.02, 5.0, 0.0]),
                (1, [1.02, 3.0, PI]),
                (2, [7.02, 2.0, 0.0]),
                (3, [9.0, 2.1, 0.0]),
            ],
            collision,
        );
        test_match.drive(20, 0, FORWARD).assert_at(0, [4.72, 5.0, 0.0]);
        test_match.drive(1, 0, [1.0, 1.0]).assert_at(0, [4.72, 5.0, 0.0]);
        test_match.drive(20, 1, FORWARD).assert_at(1, [0.32, 3.0, PI]);
        test_match.drive(20, 2, FORWARD).assert_at(2, [8.42, 2.0, 0.0]);
        test_match.assert_at(3, [9.0, 2.1, 0.0]);
        test_match.drive(1, 0, BACKWARD).assert_at(0, [4.62, 5.0, 0.0]);
    }
}

#[test]
fn a_thin_wall_slips_between_the_corners_and_not_past_the_hull() {
    // The wall is 1 cm thick, and runs along the robot's path from x = 5 to 6 at y = 3.
    // The map is run-length text of 1 cm cells, in which `#` is a wall and `299*` repeats a row.
    let thin_wall = "299*2400./500.100#1800./300*2400.";
    let final_x = |collision| {
        TestMatch::new(thin_wall, &[(0, [4.02, 3.0, 0.0])], collision)
            .drive(30, 0, FORWARD)
            .unit(0)
            .pose
            .x
    };
    assert!((final_x("collision: corners") - 7.02).abs() < 1e-9);
    assert!((final_x("") - 4.72).abs() < 1e-9);
}

#[test]
fn the_hull_is_tested_along_a_move_that_would_clear_a_wall() {
    // The fence is 1 cm thick, and crosses the whole map at x = 5. The robot moves 1 m a tick.
    let fence = "600*500.#1899.";
    let final_x = |collision| {
        TestMatch::new(fence, &[(0, [4.5, 3.0, 0.0])], &format!("max_speed: 20\n{collision}"))
            .drive(1, 0, FORWARD)
            .unit(0)
            .pose
            .x
    };
    assert_eq!([final_x(""), final_x("collision: corners")], [4.5, 5.5]);
}

#[test]
fn two_moves_into_the_same_space_are_both_cancelled() {
    let mut test_match =
        TestMatch::new(OPEN_MAP, &[(0, [4.0, 2.0, 0.0]), (3, [4.65, 2.0, PI])], "");
    test_match.play(1, &[(0, FORWARD, HOLD_FIRE), (3, FORWARD, HOLD_FIRE)]);
    assert_eq!([0, 3].map(|id| test_match.unit(id).pose.x), [4.0, 4.65]);
    assert_eq!(test_match.inner.sensed().contacts.len(), 1);
}

#[test]
fn seats_are_teams_or_robots_and_command_only_their_own() {
    let units = |seats, yaml| {
        DEFINITION
            .with_settings(seats, yaml)
            .unwrap()
            .seats()
            .iter()
            .map(|seat| (seat.team, seat.units.clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(units(2, ""), [(0, vec![0, 1, 2]), (1, vec![3, 4, 5])]);
    assert_eq!(
        units(4, "whole_team: blue"),
        [(0, vec![0]), (0, vec![1]), (0, vec![2]), (1, vec![3, 4, 5])]
    );
    assert!(DEFINITION.with_settings(3, "").unwrap_err().to_string().contains("2, 4 or 6"));
    let mut test_match = TestMatch::new(OPEN_MAP, &[(0, [2.0, 2.0, 0.0])], "");
    let mut actions = vec![Action::default(); 6];
    actions[1].units = [0, 99].map(|id| UnitAction::new(id, [1.0; 2], FIRE)).into();
    test_match.inner.step(&actions).unwrap();
    test_match.assert_at(0, [2.0, 2.0, 0.0]);
}

#[test]
fn keys_give_the_direction_of_travel() {
    use botfield_core::{Keys, Playable};
    let mut test_match = TestMatch::new(OPEN_MAP, &[(0, [8.0, 1.0, 0.0])], "");
    let mut actions = vec![Action::default(); 6];
    for _ in 0..40 {
        RoboMaster::apply_keys(
            Keys { up: true, left: true, trigger: true, ..Keys::default() },
            test_match.inner.view(0),
            &[0],
            &mut actions[0],
        );
        test_match.inner.step(&actions).unwrap();
    }
    let Pose { x, y, angle } = test_match.unit(0).pose;
    assert!(
        (angle - 0.75 * PI).abs() < 0.01 && x < 7.0 && y > 2.0 && actions[0].units[0].attack,
        "{x} {y} {angle}"
    );
}

#[test]
fn no_corner_tunnels_through_the_maps_edge() {
    for (start, speed) in [(0.6, 2), (0.3, 20)] {
        let mut test_match = TestMatch::new(
            OPEN_MAP,
            &[(0, [start, 3.0, PI])],
            &format!("collision: corners\nmax_speed: {speed}"),
        );
        test_match.drive(30, 0, FORWARD).assert_at(0, [0.3, 3.0, PI]);
    }
}
