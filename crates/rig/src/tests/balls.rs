//! Tests how an arena places, loses and measures a ball, and what it makes of bodies and walls that
//! its game and its site disagree on.
//!
//! The hardware is virtual, and its `plant` holds the bodies' true state.

use std::cell::Cell;
use std::f64::consts::PI;
use std::rc::Rc;
use std::sync::atomic::AtomicBool;

use botfield_arena::dynamics::{DynamicsSummary, MeasurementOptions, measure_site};
use botfield_control::{Profile, Quantity};
use botfield_core::samples::{TICK, ball, field, motors, obstacle, robot};
use botfield_core::{
    Body, Contact, IEnvironment, Placement, Pose, Sensed, Setup, Touched, Vec2, Wall,
};
use botfield_games::duel::large_field_setup;

use super::floor::{Floor, hardware};
use super::harness::{SharedWorld, run_count};
use crate::parameters::RigParameters;
use crate::scatter;

fn pitch(bodies: &[Body]) -> Setup {
    Setup { bump_speed: 0.25, ..field(bodies) }
}

#[test]
fn six_robots_and_the_ball_get_to_a_kick_off_from_anywhere_and_none_moves_near_a_hand() {
    let left = [(0.75, 0.5), (0.45, 0.22), (0.45, 0.78)];
    let mut bodies = left.map(|(x, y)| robot(x, y, 0.0)).to_vec();
    bodies.extend(left.map(|(x, y)| robot(2.0 - x, y, PI)));
    bodies.push(ball(1.0, 0.5));
    for seed in 0..run_count("BOTFIELD_KICK_OFFS", 2) {
        let setup = Setup { seed, ..pitch(&bodies) };
        let mut floor = Floor::playing(&setup);
        floor.bring_hand();
        // The robots are scattered, or else they crowd round the ball as they do in play.
        floor.put(6, 1.9, 0.1 + 0.2 * (seed % 5) as f64);
        if seed % 2 == 0 {
            scatter(&setup, &mut floor.world.state.borrow().plant.lock());
        }
        for _ in 0..if seed % 2 == 0 { 10 } else { 250 + 10 * seed } {
            let target = floor.position(6);
            for (command, state) in floor.commands.iter_mut().zip(&floor.sensed.bodies[..6]) {
                let turn = state.pose.turn_toward(target);
                *command = motors(0.7 - turn, 0.7 + turn);
            }
            floor.run_until(TICK, |_| false);
        }
        floor.kick_off();
        let began = floor.sensed.time;
        let mut hand_at = f64::NEG_INFINITY;
        let mut hands = 0;
        let is_placed = floor.run_until(120.0, |floor| {
            let Sensed { time, places, status, .. } = &floor.sensed;
            if places.iter().any(|place| place.needs_hand) {
                hands += u32::from(time - hand_at > 1.0);
                hand_at = *time;
                assert!(!floor.says("its place:"), "seed {seed}: {status:?}");
            } else {
                assert!(!floor.sensed.is_driving() || time - hand_at > 2.9, "seed {seed}");
            }
            floor.is_ready()
        });
        println!("seed {seed}: {:.0} s", floor.sensed.time - began);
        assert!(is_placed && hands == 1, "seed {seed}: {hands}, {:?}", floor.sensed.status);
        for (index, body) in bodies.iter().enumerate() {
            let error = floor.position(index).distance(body.start.position());
            assert!(error < 0.03, "seed {seed}: body {index} is {error} m off");
        }
    }
}

#[test]
fn a_ball_that_is_touched_while_robots_drive_stops_them_and_a_taken_place_is_replaced() {
    let mut floor = Floor::playing(&pitch(&[robot(0.3, 0.5, 0.0), ball(1.0, 0.5)]));
    floor.put(0, 1.7, 0.3);
    floor.kick_off();
    assert!(floor.run_until(5.0, |floor| floor.says("is driving to its place")));
    floor.is_ball_covered.set(true);
    assert!(floor.run_until(0.6, |floor| floor.says("put the ball at (1.00, 0.50)")));
    floor.is_ball_covered.set(false);
    floor.run_until(TICK, |_| false);
    assert!(!floor.run_until(2.9, |floor| floor.sensed.is_driving()));
    assert!(floor.run_until(20.0, Floor::is_ready));
    // The robot stays on the place that the ball is now sent to.
    floor.bring_hand();
    floor.arena.place(&[Placement { body: 1, pose: Pose::new(0.32, 0.5, 0.0) }]);
    assert!(floor.run_until(6.0, Floor::is_ready), "{:?}", floor.sensed.status);
    assert!((0.13..0.19).contains(&floor.position(1).distance(floor.position(0))));
    // Once the match is over, nothing is placed any more.
    floor.arena.halt();
    floor.arena.place(&[Placement { body: 0, pose: Pose::new(1.5, 0.5, 0.0) }]);
    assert!(!floor.run_until(5.0, |floor| floor.sensed.is_driving()));
}

#[test]
fn no_robot_drives_while_obstacles_are_set_out_and_either_of_two_like_balls_plays() {
    let setup = pitch(&[robot(0.3, 0.5, 0.0), obstacle(1.0, 0.5), ball(1.5, 0.5)]);
    let mut floor = Floor::on(&pitch(&[&setup.bodies[..], &[ball(1.5, 0.5)]].concat()), &setup);
    for (body, x, y) in [(0, 1.0, 0.5), (1, 0.6, 0.2), (2, 5.0, 5.0), (3, 1.5, 0.5)] {
        floor.put(body, x, y);
    }
    assert!(!floor.run_until(5.0, |floor| floor.sensed.is_driving()));
    assert!(floor.says("stands on another's place") && !floor.says("ball"));
    floor.put(0, 0.5, 0.8);
    for step in 0..6 {
        floor.put(1, 1.0, 0.5 + 0.02 * f64::from(step % 2));
        assert!(!floor.run_until(1.0, |floor| floor.sensed.is_driving()));
    }
    assert!(floor.run_until(20.0, |floor| floor.says("play begins in 3")));
}

#[test]
fn a_ball_that_is_covered_beside_a_robot_holds_the_countdown() {
    let setup = pitch(&[robot(0.85, 0.5, 0.0), ball(1.0, 0.5)]);
    let mut floor = Floor::on(&setup, &setup);
    assert!(floor.run_until(2.0, |floor| floor.says("play begins in 2")));
    floor.is_ball_covered.set(true);
    assert!(!floor.run_until(5.0, Floor::is_ready) && floor.says("put the ball at (1.00, 0.50)"));
}

#[test]
fn a_hidden_ball_plays_on_and_one_that_is_lost_or_off_the_field_pauses() {
    let mut floor = Floor::playing(&pitch(&[robot(1.7, 0.5, 0.0), ball(1.0, 0.5)]));
    floor.put(1, 1.85, 0.5);
    floor.commands[0] = motors(0.4, 0.4);
    let kick = Contact::new(0, Touched::Body(1));
    assert!(floor.run_until(1.0, |floor| floor.sensed.contacts.contains(&kick)));
    floor.is_ball_covered.set(true);
    assert!(!floor.run_until(8.0, |floor| !floor.is_ready()), "{:?}", floor.sensed.status);
    floor.commands[0] = motors(0.0, 0.0);
    floor.put(0, 0.5, 0.5);
    floor.put(1, 1.5, 0.5);
    assert!(floor.run_until(2.5, |floor| floor.says("the ball is lost from view: put it at")));
    floor.is_ball_covered.set(false);
    assert!(floor.run_until(4.0, Floor::is_ready), "{:?}", floor.sensed.status);
    floor.put(1, 1.0, 1.2);
    assert!(
        floor.run_until(1.0, |floor| floor
            .says("the ball has left the field: put it at (1.00, 0.9"))
    );
    floor.arena.is_unattended = true;
    assert!(floor.run_until(61.0, |floor| floor.says("CloseRequested(\"nobody is there to help")));
}

#[test]
fn a_site_must_have_the_games_ball_and_what_the_game_lacks_is_taken_off() {
    let full = pitch(&[robot(0.3, 0.5, 0.0), obstacle(1.5, 0.5), ball(1.0, 0.5)]);
    let bare = pitch(&full.bodies[..1]);
    let error = Floor::on(&bare, &bare).arena.initialize(&pitch(&[ball(1.0, 0.5)])).unwrap_err();
    assert!(error.to_string().starts_with("the match needs a ball, and the site lists 0"));
    let mut floor = Floor::on(&full, &bare);
    assert!(!floor.run_until(4.0, Floor::is_ready));
    assert!(floor.says("marker 11, on an obstacle, isn't playing: take it off the field"));
    floor.put(1, 5.0, 5.0);
    assert!(floor.run_until(4.0, Floor::is_ready));
    assert!(floor.says("the ball isn't playing: take it off the field"));
}

#[test]
fn an_inner_wall_holds_a_robot_whether_or_not_it_was_built() {
    let bare = pitch(&[robot(0.6, 0.5, 0.0), ball(0.6, 0.8)]);
    let mut walled = bare.clone();
    walled.walls.push(Wall::boxed(Vec2::new(1.0, 0.5), Vec2::new(0.02, 0.9)));
    for (built, is_missing) in [(&walled, false), (&bare, true)] {
        let mut floor = Floor::on(built, &walled);
        assert!(floor.run_until(1.0, |floor| floor.says("build them as the page shows")));
        floor.commands[0] = motors(1.0, 1.0);
        floor.run_until(8.0, |_| false);
        assert!((0.89..0.98).contains(&floor.position(0).x), "{}", floor.position(0));
        assert!(floor.is_ready() && floor.says("isn't there") == is_missing);
        if is_missing {
            floor.put(1, 1.0, 0.8);
            assert!(floor.run_until(0.5, |floor| floor.says("has rolled into the wall at (1.00")));
        }
    }
}

#[test]
fn robots_may_push_each_other_for_half_a_minute() {
    for (seed, power) in [(1, 1.0), (2, 0.3), (3, 0.0)] {
        let setup = Setup { seed, ..pitch(&[robot(0.7, 0.5, 0.0), robot(1.3, 0.5, PI)]) };
        let mut floor = Floor::playing(&setup);
        let mut touching = 0.0;
        for _ in 0..1500 {
            for (body, power) in [(0, 1.0), (1, power)] {
                let other = floor.sensed.bodies[1 - body].pose.position();
                let turn = floor.sensed.bodies[body].pose.turn_toward(other) * power;
                floor.commands[body] = motors(power - turn, power + turn);
            }
            assert!(floor.run_until(TICK, Floor::is_ready), "{:?}", floor.sensed.status);
            touching +=
                if floor.position(0).distance(floor.position(1)) < 0.185 { TICK } else { 0.0 };
        }
        assert!(
            touching > 25.0 && !floor.says("check its battery"),
            "{touching} s: {:?}",
            floor.sensed.notices
        );
    }
}

#[test]
fn calibration_finds_how_the_ball_rolls_and_bounces_or_says_that_it_saw_none() {
    let measure = |seed: u64, is_ball_covered: bool| {
        let setup = Setup { seed, ..pitch(&[robot(0.5, 0.4, 0.0), ball(1.0, 0.5)]) };
        let world = SharedWorld::new(&setup);
        let options = MeasurementOptions {
            robots: &[],
            seed,
            wait_limit: 60.0,
            stop: &AtomicBool::new(false),
            on_controls: &drop,
            default_setup: large_field_setup,
        };
        let site = world.state.borrow().site.clone();
        let hardware = hardware(&world, Rc::new(Cell::new(is_ball_covered)));
        let (measurement, profile, _) =
            measure_site(site, hardware, Profile::typical().unwrap(), &options).unwrap();
        let truth = RigParameters::random(&setup, seed).setup.bodies[1].rolling().unwrap();
        (DynamicsSummary::new(&measurement, &profile).to_string(), profile, truth)
    };
    for seed in 0..run_count("BOTFIELD_BALL_RIGS", 1) {
        let (summary, profile, truth) = measure(seed, false);
        for (quantity, truth) in [
            (Quantity::RollingResistance, truth.rolling_resistance),
            (Quantity::Restitution, truth.restitution),
        ] {
            let found = profile.estimate(quantity).expect(&summary);
            println!("rig {seed}: {} is {found}, and truly {truth:.4}", quantity.key());
            assert!((found.value - truth).abs() < (3.0 * found.deviation).min(0.1 * truth));
        }
    }
    let (summary, profile, _) = measure(0, true);
    assert!(summary.contains("ball.rolling_resistance    not determined"), "{summary}");
    assert_eq!(profile.ball.restitution, None);
}
