//! Tests of what a learner observes, does and is rewarded with in a game that has a referee.
//!
//! The field measures 2 × 1 m. The first robot stands at (0.4, 0.3) and faces along x, and the
//! second stands opposite.

use botfield_control::Profile;
use botfield_core::{Learnable, Match, RefereeFile};
use botfield_sim::Simulator;

use super::*;
use crate::refereed::{Action, definition};

const BEACON: &str = include_str!("../../../../../tests/fixtures/games/beacon.py");
/// The field's diagonal, in metres.
const DIAGONAL: f64 = 2.236_068;

type TestMatch = Match<Refereed, Simulator>;

fn start(referee: RefereeFile) -> TestMatch {
    let game = definition(referee).unwrap().with_settings(2, "").unwrap();
    Match::new(game, Simulator::new(Profile::ideal()), 1).unwrap()
}

fn beacon() -> TestMatch {
    start(RefereeFile::new("beacon.py", BEACON))
}

fn observe(played: &TestMatch, unit: usize, kind: ObservationKind) -> (Vec<f32>, Vec<u8>) {
    let encoder = played.game().encoder(kind);
    let (length, side) = encoder.shape();
    let (mut numbers, mut picture) = (vec![9.0; length], vec![9; 3 * side * side]);
    let team = played.game().roster().robots[unit];
    encoder.observe(played.view(team), unit, &mut numbers, &mut picture);
    (numbers, picture)
}

/// Returns the colour at a point of the unit's picture. A pixel is 2 cm wide, and the field's top
/// edge is at row 25.
fn colour_at(played: &TestMatch, unit: usize, x: f64, y: f64) -> [u8; 3] {
    let (numbers, picture) = observe(played, unit, ObservationKind::Picture(Some(100)));
    assert_eq!(numbers.len(), 9);
    picture.as_chunks::<3>().0[(75.0 - y * 50.0) as usize * 100 + (x * 50.0) as usize]
}

/// Plays `ticks` ticks in which each team's only robot has its action vector.
fn play(played: &mut TestMatch, vectors: [[f32; 3]; 2], ticks: usize) {
    let mut actions = [Action::default(), Action::default()];
    (0..2).for_each(|unit| Refereed::command(unit, &vectors[unit], &mut actions[unit]));
    (0..ticks).for_each(|_| played.step(&actions).unwrap());
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f64]) {
    let is_close = |(found, expected): (&f32, &f64)| (f64::from(*found) - expected).abs() < 1e-3;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_close), "{found:?}");
}

#[test]
fn the_vector_is_in_the_units_own_frame_and_lacks_what_is_hidden() {
    let mut played = beacon();
    let scaled = |lengths: &[f64]| Vec::from_iter(lengths.iter().map(|length| length / DIAGONAL));
    let slant = 2_f64.sqrt();
    let expected = [
        vec![1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0],
        vec![-0.6, -0.4],
        scaled(&[0.35, 0.7 * slant, 0.7, 0.4 * slant, 0.4, 0.3 * slant, 0.3, 0.3 * slant]),
        vec![0.0; ROBOT_VALUES],
        scaled(&[DIAGONAL, 0.6, 0.2, 0.0, 0.0]),
        scaled(&[DIAGONAL, 0.0, 0.5, 0.12, DIAGONAL, 1.2, -0.1, 0.12]),
        scaled(&[DIAGONAL, DIAGONAL, -0.2, 0.2, 0.2, 0.2, DIAGONAL, -DIAGONAL, 1.4, 0.2, 0.2, 0.2]),
    ];
    for unit in 0..2 {
        assert_close(&observe(&played, unit, ObservationKind::Vector).0, &expected.concat());
    }
    // The second robot pings, which reveals it and gives it a point.
    play(&mut played, [[0.0; 3], [0.0, 0.0, 1.0]], 1);
    let [first, second] = [0, 1].map(|unit| observe(&played, unit, ObservationKind::Vector).0);
    assert_close(&first[19..27], &[1.0, 0.0, 1.2 / DIAGONAL, 0.4 / DIAGONAL, -1.0, 0.0, 0.0, 1.0]);
    assert_close(&second[19..27], &[0.0; ROBOT_VALUES]);
    assert_close(&first[6..9], &[-0.5, 0.0, 0.5]);
    assert_close(&second[6..9], &[0.5, 0.5, 0.0]);
}

#[test]
fn a_picture_shows_each_seat_the_field_from_its_own_side() {
    let mut played = beacon();
    let places =
        [(0.37, 0.31), (1.63, 0.69), (0.21, 0.51), (1.81, 0.51), (0.81, 0.31), (0.41, 0.81)];
    for unit in 0..2 {
        assert_eq!(
            places.map(|(x, y)| colour_at(&played, unit, x, y)),
            [[0, 255, 0], [255; 3], [160, 255, 255], [255, 160, 255], [0; 3], [128; 3]]
        );
    }
    play(&mut played, [[0.0, 0.0, 1.0], [0.0; 3]], 1);
    assert_eq!([0, 1].map(|unit| colour_at(&played, unit, 1.63, 0.69)), [[255; 3], [255, 0, 0]]);
}

#[test]
fn rewards_follow_the_score_the_result_and_the_distances() {
    let mut played = beacon();
    assert_eq!(played.game().action_length(), 3);
    let totals = |played: &TestMatch, unit| {
        let total = |term| played.game().reward_total(term, unit, played.sensed()) as f32;
        Vec::from_iter((0..Refereed::REWARDS.len()).map(total))
    };
    // A NaN counts as 0, so the first robot stays where it is.
    play(&mut played, [[f32::NAN, 0.0, 5.0], [0.0; 3]], 49);
    let distances = [0.7, 0.6_f64.hypot(0.2), 1.2_f64.hypot(0.4)].map(|length| -length / DIAGONAL);
    assert_close(&totals(&played, 0), &[[49.0, 0.0, 0.0], distances].concat());
    play(&mut played, [[0.0; 3], [0.0, 0.0, 1.0]], 1);
    assert_close(&totals(&played, 0)[..3], &[49.0, 1.0, 1.0]);
    assert_close(&totals(&played, 1), &[[1.0, 49.0, -1.0], distances].concat());
}

#[test]
fn numbered_values_begin_with_the_observers_own() {
    let values = ["fuel_0", "fuel_1", "fuel_2", "lap_0", "lap_1", "gate_1", "wind", "wind"];
    let roster = Roster {
        robots: vec![0, 1, 1],
        values: values.map(String::from).into(),
        ..Roster::default()
    };
    assert_eq!(
        value_order(&roster, 2),
        ["fuel_2", "fuel_1", "fuel_0", "lap_1", "lap_0", "gate_1", "wind"]
    );
}

#[test]
fn a_zone_shows_on_a_larger_one_of_its_team() {
    let yard =
        "self.add_zone('yard', 0.25, 0.5, width=0.5, height=0.4, team=0)\n        self.add_ball";
    let played = start(RefereeFile::new("yard.py", BEACON.replace("self.add_ball", yard)));
    assert_eq!(
        [0.21, 0.41].map(|x| colour_at(&played, 0, x, 0.51)),
        [[0, 255, 255], [160, 255, 255]]
    );
}
