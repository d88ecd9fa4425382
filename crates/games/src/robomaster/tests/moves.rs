use std::f64::consts::{FRAC_PI_2, PI};

use super::*;

#[test]
fn a_second_at_full_command_is_two_metres_or_half_a_turn_and_nonsense_is_brought_into_range() {
    let mut bout = Bout::new(HALL, &[(0, [2.0, 2.0, 0.0])], "");
    bout.drive(20, 0, [1.0, 0.0]).assert_at(0, [4.0, 2.0, 0.0]);
    bout.drive(20, 0, [0.0, 0.5]).assert_at(0, [4.0, 2.0, FRAC_PI_2]);
    bout.drive(10, 0, [-7.0, f64::NAN]).assert_at(0, [4.0, 1.0, FRAC_PI_2]);
    let mut slow = Bout::new(HALL, &[(0, [2.0, 2.0, 0.0])], "max_speed: 0.5\nmax_turn_rate: 1");
    slow.drive(20, 0, [1.0, 0.0]).drive(20, 0, [0.0, -1.0]).assert_at(0, [2.5, 2.0, -1.0]);
}

#[test]
fn a_move_into_a_wall_the_maps_edge_or_a_robot_is_refused_whole() {
    for collision in ["collision: hull", "collision: corners"] {
        // Its front is 0.25 m ahead, and it goes 0.1 m a tick.
        let mut bout = Bout::new(
            WALLED,
            &[
                (0, [4.02, 5.0, 0.0]),
                (1, [1.02, 3.0, PI]),
                (2, [7.02, 2.0, 0.0]),
                (3, [9.0, 2.1, 0.0]),
            ],
            collision,
        );
        bout.drive(20, 0, [1.0, 0.0]).assert_at(0, [4.72, 5.0, 0.0]);
        bout.drive(1, 0, [1.0, 1.0]).assert_at(0, [4.72, 5.0, 0.0]);
        bout.drive(20, 1, [1.0, 0.0]).assert_at(1, [0.32, 3.0, PI]);
        bout.drive(20, 2, [1.0, 0.0]).assert_at(2, [8.42, 2.0, 0.0]);
        bout.assert_at(3, [9.0, 2.1, 0.0]);
        bout.drive(1, 0, [-1.0, 0.0]).assert_at(0, [4.62, 5.0, 0.0]);
    }
}

#[test]
fn a_thin_wall_slips_between_the_corners_and_not_past_the_hull() {
    // 1 cm thick, along the robot's way, from x = 5 to 6 at y = 3.
    let needle = "299*2400./500.100#1800./300*2400.";
    let end = |collision| {
        Bout::new(needle, &[(0, [4.02, 3.0, 0.0])], collision)
            .drive(30, 0, [1.0, 0.0])
            .unit(0)
            .pose
            .x
    };
    assert!((end("collision: corners") - 7.02).abs() < 1e-9);
    assert!((end("") - 4.72).abs() < 1e-9);
}

#[test]
fn the_hull_is_tested_along_a_move_that_would_clear_a_wall() {
    let fence = "600*500.#1899.";
    let end = |collision| {
        Bout::new(fence, &[(0, [4.5, 3.0, 0.0])], &format!("max_speed: 20\n{collision}"))
            .drive(1, 0, [1.0, 0.0])
            .unit(0)
            .pose
            .x
    };
    assert_eq!([end(""), end("collision: corners")], [4.5, 5.5]);
}

#[test]
fn two_that_want_one_place_are_both_refused() {
    let mut bout = Bout::new(HALL, &[(0, [4.0, 2.0, 0.0]), (3, [4.65, 2.0, PI])], "");
    bout.play(1, &[(0, [1.0, 0.0], false), (3, [1.0, 0.0], false)]);
    assert_eq!([0, 3].map(|id| bout.unit(id).pose.x), [4.0, 4.65]);
    assert_eq!(bout.0.sensed().contacts.len(), 1);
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
    let (mut bout, mut actions) =
        (Bout::new(HALL, &[(0, [2.0, 2.0, 0.0])], ""), vec![Action::default(); 6]);
    actions[1].units = [0, 99].map(|id| UnitAction::new(id, [1.0; 2], true)).into();
    bout.0.step(&actions).unwrap();
    bout.assert_at(0, [2.0, 2.0, 0.0]);
}

#[test]
fn keys_give_the_direction_of_travel() {
    use botfield_core::{Keys, Playable};
    let mut bout = Bout::new(HALL, &[(0, [8.0, 1.0, 0.0])], "");
    let mut actions = vec![Action::default(); 6];
    for _ in 0..40 {
        RoboMaster::steer(
            Keys { up: true, left: true, trigger: true, ..Keys::default() },
            bout.0.view(0),
            &[0],
            &mut actions[0],
        );
        bout.0.step(&actions).unwrap();
    }
    let Pose { x, y, angle } = bout.unit(0).pose;
    assert!(
        (angle - 0.75 * PI).abs() < 0.01 && x < 7.0 && y > 2.0 && actions[0].units[0].attack,
        "{x} {y} {angle}"
    );
}

#[test]
fn no_corner_leaps_over_the_maps_edge() {
    for (start, speed) in [(0.6, 2), (0.3, 20)] {
        let mut bout = Bout::new(
            HALL,
            &[(0, [start, 3.0, PI])],
            &format!("collision: corners\nmax_speed: {speed}"),
        );
        bout.drive(30, 0, [1.0, 0.0]).assert_at(0, [0.3, 3.0, PI]);
    }
}
