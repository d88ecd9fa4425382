//! Tests of what a RoboMaster robot sees: its view, its vector and image observations, and its
//! drawn scene.
//!
//! Robots 0 to 2 are red's infantry, hero and sentry, and 3 to 5 are blue's. A robot sees a square
//! of 6 × 6 m around itself. Its gauges are its health, bullets and timers, which only its own seat
//! (the strategy that commands it) knows.

use std::f64::consts::FRAC_PI_2;

use botfield_core::{Figure, Learnable, ObservationKind};

use super::*;

/// Returns a match in which robot 0 sees robots 1 and 5, and robot 4 is just out of its view.
fn sample_match() -> TestMatch {
    let spawns = [
        (0, [9.0, 4.0, FRAC_PI_2]),
        (1, [8.0, 2.0, 0.0]),
        (5, [10.0, 5.0, 0.0]),
        (4, [12.5, 4.5, 0.0]),
    ];
    // The map is run-length text of 1 m cells: `#` is a wall, `c` the central (scoring) zone and
    // `r` red's zone for reloading.
    TestMatch::new("2*6.#17./2*11.2c11./9.r14./24.", &spawns, "")
}

/// Returns robot 0's observation: its values, the side of its image, and the image.
fn observe(test_match: &TestMatch, kind: ObservationKind) -> (Vec<f32>, usize, Vec<u8>) {
    let encoder = test_match.inner.game().encoder(kind);
    let (count, side) = encoder.shape();
    // The buffers start with a value that shows if the encoder leaves any entry unwritten.
    let mut numbers = vec![9.0; count];
    let mut picture = vec![9; 3 * side * side];
    encoder.observe(test_match.inner.view(0), 0, &mut numbers, &mut picture);
    (numbers, side, picture)
}

#[test]
fn the_picture_is_the_unturned_square_around_the_robot_in_the_colours_of_the_rules() {
    let (numbers, side, picture) = observe(&sample_match(), ObservationKind::Picture(None));
    // The picture has 100 pixels a metre, and its upper left corner is at (6, 7).
    let colour_at = |x: f64, y: f64| {
        let index = 3 * (((7.0 - y) * 100.0) as usize * 600 + ((x - 6.0) * 100.0) as usize);
        u32::from_be_bytes([0, picture[index], picture[index + 1], picture[index + 2]])
    };
    assert_eq!(side, 600);
    // These are floor, a wall, a point off the map, the central zone, and a reload zone, which
    // looks like floor.
    assert_eq!(
        [
            colour_at(7.5, 5.0),
            colour_at(6.5, 5.0),
            colour_at(9.0, 6.5),
            colour_at(11.5, 3.0),
            colour_at(9.5, 1.5)
        ],
        [0xffffff, 0, 0, 0x00ff00, 0xffffff]
    );
    // Each robot has its class's mark in the middle, and its team's armour at the front.
    assert_eq!(
        [colour_at(9.0, 4.0), colour_at(8.0, 2.0), colour_at(10.0, 5.0)],
        [0, 0x00ff00, 0xff00ff]
    );
    assert_eq!(
        [colour_at(9.1, 4.22), colour_at(8.22, 2.1), colour_at(10.22, 5.1), colour_at(9.22, 4.1)],
        [0xff0000, 0xff0000, 0x0000ff, 0xffffff]
    );
    // These are health, bullets, cooldown, time to respawn, alive, the heading's x and y, three
    // flags for the class, the team, the time left and both scores.
    assert_eq!(
        numbers.iter().map(|number| number.round()).collect::<Vec<_>>(),
        [1., 1., 0., 0., 1., 0., 1., 1., 0., 0., 1., 1., 0., 0.]
    );
}

#[test]
fn a_small_picture_is_the_mean_of_the_full_one() {
    let (_, _, full) = observe(&sample_match(), ObservationKind::Picture(None));
    let (_, side, small) = observe(&sample_match(), ObservationKind::Picture(Some(60)));
    // Each small pixel covers 10 × 10 of the full picture, which is 600 pixels wide.
    let errors = small.iter().enumerate().map(|(index, level)| {
        let (row, column, channel) = (index / 3 / side, index / 3 % side, index % 3);
        let covered = (0..100).map(|part| {
            f64::from(full[3 * ((10 * row + part / 10) * 600 + 10 * column + part % 10) + channel])
        });
        (covered.sum::<f64>() / 100.0 - f64::from(*level)).abs()
    });
    assert!(
        errors.clone().fold(0.0, f64::max) < 80.0
            && errors.sum::<f64>() / (small.len() as f64) < 0.5
    );
}

#[test]
fn a_seat_knows_only_of_robots_in_its_square_and_only_its_own_gauges() {
    let test_match = sample_match();
    let seen: Vec<_> = test_match
        .inner
        .view(0)
        .units
        .iter()
        .map(|unit| (unit.id, unit.gauges.is_some()))
        .collect();
    assert_eq!(seen, [(0, true), (1, false), (5, false)]);
    let (vector, ..) = observe(&test_match, ObservationKind::Vector);
    // The wall distances start at index 22, and the other robots at 30, with five values each:
    // whether it is seen, how far it is ahead and to the left, and two for its heading.
    assert_eq!([0, 1, 2, 3, 4].map(|slot| vector[30 + 5 * slot]), [1.0, 0.0, 0.0, 0.0, 1.0]);
    assert!(vector[51] > 0.0 && vector[52] < 0.0, "the sentry is ahead, and to the right");
    assert!((vector[22 + 2] - 2.0 / 3.0).abs() < 0.03, "the map ends 2 m to the north");

    let poses: Vec<_> = test_match.inner.sensed().bodies.iter().map(|body| body.pose).collect();
    let mut scene = Scene::default();
    test_match.inner.game().draw_for(0, &poses, &mut scene);
    let texts = scene.marks.iter().filter_map(|mark| {
        if let Figure::Text { text, .. } = &mark.figure { Some(text.as_str()) } else { None }
    });
    assert_eq!(texts.collect::<Vec<_>>(), ["I", "H", "S", "Health 300   Bullets 100"]);
}

#[test]
fn a_seat_is_told_only_of_its_own_robots_events_and_spectators_of_all() {
    use botfield_core::EventKind::{Hit, Kill};

    let spawns = [(0, [10.0, 3.0, 0.0]), (3, [11.0, 3.0, 0.0]), (4, [2.0, 3.0, 0.0])];
    let mut test_match = TestMatch::new(OPEN_MAP, &spawns, ALWAYS_HIT);
    while test_match.inner.game().units[3].is_alive() {
        test_match.attack(1, 0);
    }
    let poses: Vec<_> = test_match.inner.sensed().bodies.iter().map(|body| body.pose).collect();
    let events = |seat| {
        let events = test_match.inner.game().events(seat, &poses);
        events.iter().map(|event| (event.kind, event.at)).collect::<Vec<_>>()
    };
    assert_eq!(events(None), [(Hit, [11.0, 3.0]), (Kill, [11.0, 3.0])]);
    // The shooter stands in the middle of its square, at (3, 3).
    assert_eq!(events(Some(0)), [(Hit, [4.0, 3.0])]);
    assert_eq!(events(Some(4)), []);
}
