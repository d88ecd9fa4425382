//! Tests the driving with which `calibrate dynamics` measures robots, on a table with no walls.
//!
//! The virtual camera gives poses in place of images. The result is a profile: the fitted delays
//! and motor response.

use std::sync::atomic::AtomicBool;

use botfield_arena::dynamics::{MeasurementOptions, measure_site};
use botfield_control::Profile;
use botfield_core::Result;
use botfield_games::duel::large_field_setup;

use crate::installation::FIRST_BODY_ID;
use crate::tests::harness::{SharedWorld, duel};

const TABLE: &str = "field: { open_edges: [left, right, top, bottom] }\nobstacles: { count: 1 }\n\
    starts: { units: [{ x: 0.3, y: 0.3, angle: 4 }, { x: 1.7, y: 0.7, angle: 1 }] }\n";

/// Measures the named robots, or all if none is named. Returns `starting_profile` with the
/// results added, and the longest time in seconds that a robot drove.
fn run_experiment(
    world: &SharedWorld,
    robots: &[String],
    starting_profile: Profile,
    seed: u64,
) -> Result<(Profile, f64)> {
    let options = MeasurementOptions {
        robots,
        seed,
        wait_limit: 10.0,
        stop: &AtomicBool::new(false),
        on_controls: &|_| {},
        default_setup: large_field_setup,
    };
    let site = world.state.borrow().site.clone();
    let hardware = world.devices().open(&site);
    measure_site(site, hardware, starting_profile, &options)
        .map(|(_, profile, seconds)| (profile, seconds))
}

#[test]
fn robots_stay_on_a_table_with_no_walls_also_if_they_are_much_faster_or_slower_than_planned() {
    for (seed, top_speed) in [(1, 0.5), (2, 0.5), (3, 1.0), (4, 0.25), (5, 1.5)] {
        let (_, world) = duel(&format!("{TABLE}robot: {{ top_speed: {top_speed} }}"), seed);
        let (profile, seconds) =
            run_experiment(&world, &[], Profile::typical().unwrap(), seed).unwrap();
        // This is negative if no robot's rim ever passed an edge.
        let overhang = world.state.borrow().worst_overhang;
        let fitted_over_true = profile.robot.top_speed.unwrap() / top_speed;
        assert!(
            overhang < 0.0 && seconds < 120.0 && (0.7..1.1).contains(&fitted_over_true),
            "{seed}: {overhang} m, {seconds} s, {fitted_over_true}"
        );
    }
}

#[test]
fn a_miswired_robot_is_refused_before_it_has_gone_anywhere() {
    // The three bits swap the motors, reverse the left one and reverse the right one.
    for fault_bits in 1..8 {
        let (_, world) = duel(TABLE, 1);
        let plant = world.state.borrow().plant.clone();
        plant.lock().robots[0].wiring.swapped = fault_bits & 1 != 0;
        plant.lock().robots[0].wiring.reversed = [fault_bits & 2 != 0, fault_bits & 4 != 0];
        let error =
            run_experiment(&world, &[], Profile::typical().unwrap(), 1).err().unwrap().to_string();
        assert!(
            error.starts_with("robot \"robot-10\"") && error.contains("robots check"),
            "{error}"
        );
        assert!(world.state.borrow().worst_overhang < 0.0, "{fault_bits}");
    }
}

#[test]
fn one_robot_is_measured_once_the_others_are_off_the_field_and_joins_them_in_the_profile() {
    // A robot is named after its marker's ID, so "robot-10" wears marker 10.
    let measure_alone = |name: &str, starting_profile, absent_markers: &[u32]| {
        let (_, world) = duel(TABLE, 1);
        world.state.borrow_mut().camera.hidden = absent_markers.into();
        if let Some(id) = absent_markers.first() {
            let off_the_field = botfield_core::Pose::new(9.0, 9.0, 0.0);
            world
                .state
                .borrow()
                .plant
                .lock()
                .place(*id as usize - FIRST_BODY_ID as usize, off_the_field);
        }
        run_experiment(&world, &[name.into()], starting_profile, 1).map(|(profile, _)| profile)
    };
    let crowded =
        measure_alone("robot-11", Profile::typical().unwrap(), &[]).unwrap_err().to_string();
    assert!(crowded.contains("\"robot-10\" isn't playing: take it off the field"), "{crowded}");
    let absent =
        measure_alone("robot-11", Profile::typical().unwrap(), &[11]).unwrap_err().to_string();
    assert!(
        absent.contains("on robot \"robot-11\", is not in view"),
        "no other may stand in: {absent}"
    );
    let first = measure_alone("robot-11", Profile::typical().unwrap(), &[10]).unwrap();
    let both = measure_alone("ROBOT-10", first.clone(), &[11]).unwrap();
    assert_eq!(both.robots[1].name, "robot-10");
    // The camera's share of the first robot's delay is measured anew.
    let [before, after] = [&first, &both].map(|profile| {
        let robot = profile.robots[0].clone();
        let total_delay = robot.delay.unwrap().value + profile.camera.delay;
        ((total_delay * 1e5).round(), botfield_control::MeasuredRobot { delay: None, ..robot })
    });
    assert_eq!(before, after);
}
