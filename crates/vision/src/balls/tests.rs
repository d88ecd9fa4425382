use botfield_arena::site::BallColour;
use botfield_core::{PickedBall, Pose, Random, Vec2};

use super::BallDetector;
use super::test_scene::*;
use crate::{Frame, RejectReason};

/// Returns an orange rectangle whose half sides are given in radii of the ball.
fn patch(x: f64, y: f64, angle: f64, half: [f64; 2]) -> Thing {
    Thing::Patch(Pose::new(x, y, angle), Vec2::from(half) * RADIUS)
}

#[test]
fn a_ball_is_found_at_once_wherever_it_is_put_and_on_any_floor() {
    let mut bench = Bench::new();
    let mut random = Random::new(1, "places");
    let [black, white, carpet, wood] =
        [[20.0; 3], [235.0; 3], [40.0, 130.0, 60.0], [185.0, 140.0, 90.0]];
    for floor in [black, white, carpet, wood] {
        bench.floor = floor;
        for _ in 0..3 {
            let (x, y) = (random.between(0.04, 0.3), random.between(0.04, 0.18));
            bench.assert_seen(&[ball(x, y)], x, y);
        }
        assert_eq!(bench.track(&[]), None);
    }
}

#[test]
fn a_kicked_ball_is_followed_while_it_is_smeared_over_its_own_width() {
    let mut bench = Bench::new();
    for (x, smear) in [(0.04, 0.0), (0.1, 0.02), (0.22, 0.04)] {
        bench.assert_seen(&[Thing::Ball(Vec2::new(x, 0.1), ORANGE, smear)], x, 0.1);
    }
}

#[test]
fn a_ball_is_followed_until_half_hidden_and_is_never_misplaced() {
    let mut bench = Bench::new();
    for step in (0..8).chain((0..8).rev()) {
        let x = 0.085 + 0.007 * f64::from(step);
        let things = [ball(x, 0.11), robot(0.17, 0.11)];
        match step {
            ..=3 => bench.assert_seen(&things, x, 0.11),
            7 => assert_eq!(bench.track(&things), None),
            _ => assert!(bench.track(&things).is_none_or(|seen| (seen.x - x).abs() < 0.003)),
        }
    }
}

#[test]
fn no_rectangle_of_its_colour_is_taken_for_a_ball_even_beside_a_robot() {
    let mut random = Random::new(2, "patches");
    for case in 0..30 {
        let width = random.between(0.6, 1.1);
        let length = if case % 2 == 0 { width } else { width * random.between(1.0, 3.0) };
        let patch =
            patch(random.between(0.1, 0.13), 0.11, random.between(0.0, 3.1), [length, width]);
        let things = [patch, robot(0.19, 0.11)];
        let mut bench = Bench::new();
        assert_eq!(bench.track(&things), None, "{length} by {width}");
        assert_eq!(BallDetector::new(BallColour::ORANGE).detect(&bench.film(0, &things)), []);
    }
}

#[test]
fn a_ball_is_followed_past_a_patch_that_it_touches() {
    let mut bench = Bench::new();
    for step in 0..8 {
        let x = 0.08 + 0.025 * f64::from(step);
        bench.assert_seen(&[patch(0.17, 0.15, 0.0, [1.5, 1.0]), ball(x, 0.11)], x, 0.11);
    }
}

#[test]
fn a_round_patch_is_told_from_the_ball_by_rolling_and_never_stands_in_for_it() {
    let mut bench = Bench::new();
    let decoy = disc(0.28, 0.15);
    assert_eq!(
        bench.track_all(&[decoy, ball(0.04, 0.06)]),
        [(0, Err(RejectReason::BallAmbiguous))]
    );
    assert_eq!(bench.track(&[decoy, ball(0.04, 0.06), robot(0.05, 0.06)]), None);
    bench.skip(20);
    for x in [0.04, 0.07, 0.1] {
        assert_eq!(bench.track(&[decoy, ball(x, 0.06)]), None);
    }
    for x in [0.13, 0.16, 0.17, 0.18, 0.18] {
        bench.assert_seen(&[decoy, ball(x, 0.06)], x, 0.06);
    }
    // The ball is taken away, a robot parks on the patch for a while, and the ball comes back.
    assert_eq!(bench.track_all(&[decoy]), [(0, Err(RejectReason::BallDecoy))]);
    assert_eq!(bench.track(&[decoy, robot(0.28, 0.15)]), None);
    bench.skip(300);
    assert_eq!(bench.track(&[decoy]), None);
    bench.assert_seen(&[decoy, ball(0.05, 0.17)], 0.05, 0.17);
}

#[test]
fn a_round_patch_on_a_robot_is_no_ball() {
    assert_eq!(Bench::new().track(&[robot(0.2, 0.11), disc_on_robot(0.23, 0.11)]), None);
    // One that juts out over the robot's edge is known by where it rides.
    let mut bench = Bench::new();
    let rider = |x: f64| [robot(x, 0.06), disc_on_robot(x, 0.115)];
    for step in 0..8 {
        let x = 0.04 + 0.03 * f64::from(step);
        bench.track(&[&rider(0.1)[..], &[ball(x, 0.185)]].concat());
    }
    bench.skip(30);
    assert_eq!(bench.track(&rider(0.25)), None);
}

#[test]
fn a_ball_is_followed_through_light_that_turns_it_yellow() {
    let mut bench = Bench::new();
    for step in 0..12 {
        let x = 0.09 + 0.012 * f64::from(step);
        bench.assert_seen(&[ball(x, 0.11), Thing::Light(0.13, 0.19)], x, 0.11);
    }
    // In light this bright it might be a yellow thing, so it is followed but not found anew.
    let glare = [ball(0.22, 0.11), Thing::Light(0.0, 1.0), Thing::Light(0.0, 1.0)];
    bench.assert_seen(&glare, 0.22, 0.11);
    assert_eq!(Bench::new().track(&glare), None);
}

#[test]
fn balls_keep_their_numbers_through_a_collision() {
    let [orange, red] = ["orange", "red"].map(|name| name.parse().unwrap());
    let mut bench = Bench::with(&[orange, red, orange], 1);
    let red_place = Vec2::new(0.17, 0.17);
    let mut first = None;
    for gap in [0.1, 0.06, 0.03, RADIUS, 0.03, 0.06] {
        let places = [Vec2::new(0.17 - gap, 0.07), Vec2::new(0.17 + gap, 0.07)];
        let [left, right] = places.map(|place| ball(place.x, place.y));
        let seen =
            bench.track_all(&[left, right, Thing::Ball(red_place, [215.0, 55.0, 30.0], 0.0)]);
        let index_at = |place: Vec2| {
            seen.iter()
                .find(|(_, seen)| seen.is_ok_and(|seen| seen.distance(place) < 0.002))
                .map(|(index, _)| *index)
        };
        let indices = places.map(|place| index_at(place).unwrap());
        assert_eq!((indices, index_at(red_place)), (*first.get_or_insert(indices), Some(1)));
    }
}

#[test]
fn a_ball_crosses_between_cameras_and_the_other_camera_learns_its_decoy() {
    let mut bench = Bench::with(&[BallColour::ORANGE], 2);
    for step in 0..14 {
        let x = 0.04 + 0.03 * f64::from(step);
        let seen = bench.track_all(&[disc(0.5, 0.17), ball(x, 0.06)]);
        let places: Vec<Vec2> = seen.iter().filter_map(|(_, seen)| seen.ok()).collect();
        assert!(places.iter().all(|place| place.distance(Vec2::new(x, 0.06)) < 0.002), "{seen:?}");
        assert!(step < 3 || !places.is_empty(), "{step}");
    }
    assert_eq!(bench.track(&[disc(0.5, 0.17)]), None);
}

#[test]
fn a_ball_of_another_colour_is_found_once_that_is_picked() {
    let mut bench = Bench::new();
    let things = [Thing::Ball(Vec2::new(0.1, 0.1), [60.0, 190.0, 180.0], 0.0), disc(0.25, 0.1)];
    bench.trackers[0].set_colour(PickedBall { number: 1, rgb: [50, 170, 165] });
    bench.assert_seen(&things, 0.1, 0.1);
}

#[test]
fn a_grey_picture_is_named_as_the_reason() {
    let mut bench = Bench::new();
    let grey = Frame::grey(bench.film(0, &[ball(0.1, 0.1)]).picture, 0.0);
    let poses = bench.trackers[0].track(&grey, std::iter::empty()).poses;
    assert_eq!(poses[0].1, Err(RejectReason::NoColour));
    assert_eq!(bench.track_all(&[]), []);
}
