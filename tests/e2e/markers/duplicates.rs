//! Tests that a spare print of a robot's marker is never mistaken for the robot.

use parry2d_f64::math::Vec2;

use super::{position_of, track, with_fixtures};
use crate::fake_site::{
    ABSENT_PORTS, PlacedMarker, calibrated_site, create_site, draw_field, encode_mjpeg,
};

#[test]
fn a_spare_print_on_the_floor_gives_no_pose_while_the_robot_is_covered() {
    let files = ["c0.mp4", "c0.yaml", "site.yaml", "site.calibration.yaml", "truth.csv"];
    let folder = with_fixtures(
        &files.map(|file| format!("spare-print/{file}")).each_ref().map(String::as_str),
    );
    let (output, frames) = track(&folder);
    output.assert_stderr_has("frame 0: marker 10 is in the picture twice");
    output.assert_stderr_has("frame 10: marker 10 had a duplicate, and this may be it");
    assert_eq!(frames.len(), 40);
    for row in csv::Reader::from_path(folder.path("truth.csv")).unwrap().deserialize() {
        let (frame, marker, x, y, _angle, _visible): (usize, u32, f64, f64, f64, u8) = row.unwrap();
        let error =
            position_of(&frames[frame], marker).map(|position| position.distance(Vec2::new(x, y)));
        assert_eq!(
            error.map(|error| error < 0.002),
            (marker != 10).then_some(true),
            "{frame}: {marker}"
        );
    }
}

const SPARE: PlacedMarker = PlacedMarker { id: 10, x: 0.7, y: 0.3 };

/// Returns the robot's marker in a frame. It drives toward the spare, and stops there in frame 25.
fn robot_marker(frame: usize) -> PlacedMarker {
    PlacedMarker { x: (0.2 + 0.02 * frame as f64).min(SPARE.x), ..SPARE }
}

/// Returns the robot's marker and the spare, if each is visible. The robot is covered in frames 5
/// to 9, and the spare is taken away after frame 14.
fn visible_markers(frame: usize) -> [Option<PlacedMarker>; 2] {
    [(!(5..10).contains(&frame)).then(|| robot_marker(frame)), (frame < 15).then_some(SPARE)]
}

/// Checks each reported pose of robot 10, whose axle is offset by `axle` from its marker. Returns
/// the numbers of the frames that have a pose.
fn frames_with_a_true_pose(frames: &[Vec<serde_json::Value>], axle: Vec2) -> Vec<usize> {
    let seen = frames.iter().enumerate().filter_map(|(frame, bodies)| {
        let position = position_of(bodies, 10)?;
        let PlacedMarker { x, y, .. } = robot_marker(frame);
        assert!(position.distance(Vec2::new(x, y) + axle) < 0.002, "frame {frame}: {position}");
        Some(frame)
    });
    seen.collect()
}

#[test]
fn the_robot_is_back_once_the_spare_is_gone_and_may_drive_to_where_that_lay() {
    let folder = calibrated_site("table.png", ABSENT_PORTS);
    let pictures = (0..30)
        .map(|frame| draw_field(&Vec::from_iter(visible_markers(frame).into_iter().flatten())));
    folder.write("table.mjpeg", encode_mjpeg(pictures)).edit(
        "site.yaml",
        "table.png",
        "table.mjpeg",
    );
    assert_eq!(frames_with_a_true_pose(&track(&folder).1, Vec2::ZERO), Vec::from_iter(15..30));
}

#[test]
fn a_spare_that_only_another_camera_sees_does_not_take_over() {
    let folder = create_site("0.mjpeg", ABSENT_PORTS);
    for camera in 0..2 {
        let pictures = (0..30).map(|frame| draw_field(visible_markers(frame)[camera].as_slice()));
        folder.write(&format!("{camera}.mjpeg"), encode_mjpeg(pictures));
    }
    folder.edit(
        "site.yaml",
        "top.yaml }\n",
        "top.yaml }\n  - { name: other, source: 1.mjpeg, lens: top.yaml }\n",
    );
    folder.run_json("calibrate field --site site.yaml");
    let seen = frames_with_a_true_pose(&track(&folder).1, Vec2::ZERO);
    assert!(seen.ends_with(&Vec::from_iter(18..30)), "{seen:?}");
}

#[test]
fn a_marker_far_off_its_axle_is_one_print_to_two_cameras_and_gives_the_axles_pose() {
    let folder = create_site("table.mjpeg", ABSENT_PORTS);
    folder
        .write("table.mjpeg", encode_mjpeg((0..8).map(|frame| draw_field(&[robot_marker(frame)]))));
    folder.edit(
        "site.yaml",
        "top.yaml }\n",
        "top.yaml }\n  - { name: other, source: table.mjpeg, lens: top.yaml }\n",
    );
    folder.run_json("calibrate field --site site.yaml");
    folder.edit("site.yaml", "id: 10,", "id: 10, offset: { x: 0.2, y: 0.02 },");
    // The robot faces +y, so its left is -x.
    let seen = frames_with_a_true_pose(&track(&folder).1, Vec2::new(0.02, -0.2));
    assert_eq!(seen, Vec::from_iter(0..8));
}
