//! Tests the tracking of a ball through the virtual camera's pixels, against where it truly is.

use botfield_core::{Body, Drive, Game, Pose, Random, Rolling, Shape, Vec2, direction};
use botfield_games::duel::DEFINITION;
use botfield_vision::SearchMode;

use crate::Rig;
use crate::devices::calibrated_tracker;

const RADIUS: f64 = 0.0213;
const PLACES: u32 = 40;

#[test]
fn a_ball_beside_a_robot_is_placed_right_or_not_at_all_and_an_open_one_always() {
    let settings = "field: { width: 2, height: 1 }\nobstacles: { count: 0 }";
    let mut setup = DEFINITION.with_settings(2, settings).unwrap().reset(1).unwrap();
    let (ball, robot_radius) = (setup.bodies.len(), setup.bodies[0].bounding_radius());
    let drive = Drive::Rolling(Rolling::GOLF_BALL);
    setup.bodies.push(Body::new(
        Shape::Circle { radius: RADIUS },
        0.046,
        drive,
        Pose::new(1.0, 0.5, 0.0),
    ));
    let mut rig = Rig::new(&setup, 1).unwrap();
    let mut tracker = calibrated_tracker(&mut rig, SearchMode::Inline).unwrap();
    let mut random = Random::new(1, "places");
    let mut time = 0.0;
    let mut seen_beside = 0;
    rig.plant.lock().place(1, Pose::new(1.0, 0.09, 0.0));
    for _ in 0..PLACES {
        let robot = Vec2::new(random.between(0.25, 1.75), random.between(0.38, 0.75));
        let away = direction(random.between(-3.1, 3.1));
        for gap in [0.07, 0.002] {
            let place = robot + away * (robot_radius + RADIUS + gap);
            rig.plant.lock().place(0, Pose::at(robot, 0.0));
            rig.plant.lock().place(ball, Pose::at(place, 0.0));
            time += 0.4;
            let frame = rig.camera.frame_if_due(&rig.plant, time).unwrap();
            let seen = tracker
                .track(frame)
                .unwrap()
                .balls
                .poses
                .into_iter()
                .find_map(|(_, seen)| seen.ok());
            let error = seen.map(|seen| seen.pose.position().distance(place));
            assert!(error.map_or(gap < 0.01, |error| error < 0.003), "{error:?} at {place}, {gap}");
            seen_beside += u32::from(gap < 0.01 && seen.is_some());
        }
    }
    // Near the field's ends, a robot hides a ball on its far side.
    assert!((PLACES * 3 / 4..PLACES).contains(&seen_beside), "{seen_beside}");
}
