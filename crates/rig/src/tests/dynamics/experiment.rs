//! Tests the identification experiment's driving on awkward sites, with poses in place of images.

use std::sync::atomic::AtomicBool;

use botfield_arena::dynamics::{MeasurementOptions, measure_site};
use botfield_control::Profile;
use botfield_core::Result;
use botfield_games::duel::large_field_setup;

use crate::tests::harness::{SharedWorld, duel};

const TABLE: &str = "field: { open_edges: [left, right, top, bottom] }\nobstacles: { count: 1 }\n\
    starts: { units: [{ x: 0.3, y: 0.3, angle: 4 }, { x: 1.7, y: 0.7, angle: 1 }] }\n";

/// Runs the experiment. Returns the profile, and the longest time in seconds that a robot drove.
fn drive(
    world: &SharedWorld,
    robots: &[String],
    earlier: Profile,
    seed: u64,
) -> Result<(Profile, f64)> {
    let plan = MeasurementOptions {
        robots,
        seed,
        wait_limit: 10.0,
        stop: &AtomicBool::new(false),
        on_controls: &|_| {},
        template: large_field_setup,
    };
    let site = world.0.borrow().site.clone();
    let hardware = world.hardware().open(&site);
    measure_site(site, hardware, earlier, &plan).map(|(_, profile, seconds)| (profile, seconds))
}

#[test]
fn robots_stay_on_a_table_with_no_walls_also_if_they_are_much_faster_or_slower_than_planned() {
    for (seed, top_speed) in [(1, 0.5), (2, 0.5), (3, 1.0), (4, 0.25), (5, 1.5)] {
        let (_, world) = duel(&format!("{TABLE}robot: {{ top_speed: {top_speed} }}"), seed);
        let (profile, seconds) = drive(&world, &[], Profile::typical().unwrap(), seed).unwrap();
        let overhang = world.0.borrow().worst_overhang;
        let share = profile.robot.top_speed.unwrap() / top_speed;
        assert!(
            overhang < 0.0 && seconds < 120.0 && (0.7..1.1).contains(&share),
            "{seed}: {overhang} m, {seconds} s, {share}"
        );
    }
}

#[test]
fn a_miswired_robot_is_refused_before_it_has_gone_anywhere() {
    for faults in 1..8 {
        let (_, world) = duel(TABLE, 1);
        let plant = world.0.borrow().plant.clone();
        plant.lock().robots[0].wiring.swapped = faults & 1 != 0;
        plant.lock().robots[0].wiring.reversed = [faults & 2 != 0, faults & 4 != 0];
        let error = drive(&world, &[], Profile::typical().unwrap(), 1).err().unwrap().to_string();
        assert!(
            error.starts_with("robot \"robot-10\"") && error.contains("robots check"),
            "{error}"
        );
        assert!(world.0.borrow().worst_overhang < 0.0, "{faults}");
    }
}

#[test]
fn one_robot_is_measured_once_the_others_are_off_the_field_and_joins_them_in_the_profile() {
    let alone = |name: &str, earlier, absent: &[u32]| {
        let (_, world) = duel(TABLE, 1);
        world.0.borrow_mut().camera.hidden = absent.into();
        if let Some(id) = absent.first() {
            world
                .0
                .borrow()
                .plant
                .lock()
                .place(*id as usize - 10, botfield_core::Pose::new(9.0, 9.0, 0.0));
        }
        drive(&world, &[name.into()], earlier, 1).map(|(profile, _)| profile)
    };
    let crowded = alone("robot-11", Profile::typical().unwrap(), &[]).unwrap_err().to_string();
    assert!(crowded.contains("\"robot-10\" isn't playing: take it off the field"), "{crowded}");
    let absent = alone("robot-11", Profile::typical().unwrap(), &[11]).unwrap_err().to_string();
    assert!(
        absent.contains("on robot \"robot-11\", is not in view"),
        "no other may stand in: {absent}"
    );
    let first = alone("robot-11", Profile::typical().unwrap(), &[10]).unwrap();
    let both = alone("ROBOT-10", first.clone(), &[11]).unwrap();
    assert_eq!((&both.robots[0], both.robots[1].name.as_str()), (&first.robots[0], "robot-10"));
}
