//! Tests of telling a robot's marker from a spare print, on scripted measurements.
//!
//! A print is one physical copy of a marker. A print is believed when the filter accepts its pose
//! as the robot's.

use super::*;

const MARKER: Marker =
    Marker { id: 10, size: 0.07, height: 0.09, offset: botfield_arena::site::Offset::NONE };
/// The apparent size of a print on the floor, relative to one on a robot.
const FLOOR_SIZE: f64 = 0.95;
const NONE_ACCEPTED: [f64; 0] = [];

/// Returns a measurement of a print at the height of a robot's marker.
fn raised(x: f64) -> PrintMeasurement {
    PrintMeasurement { pose: Pose::new(x, 0.5, 0.0), size: 1.0, floor_size: FLOOR_SIZE }
}

fn on_floor(x: f64) -> PrintMeasurement {
    PrintMeasurement { size: FLOOR_SIZE, ..raised(x) }
}

/// Cameras that take 30 frames a second, each 5 ms after the one before.
#[derive(Default)]
struct Simulation {
    duplicates: DuplicateFilter,
    frame: u32,
}

impl Simulation {
    /// Plays `scene`, which gives each camera's measurements by the seconds since this call.
    /// Returns the x of each pose that was accepted.
    fn run<const CAMERAS: usize>(
        &mut self,
        seconds: f64,
        scene: impl Fn(f64) -> [Vec<PrintMeasurement>; CAMERAS],
    ) -> Vec<f64> {
        let mut accepted = Vec::new();
        for frame in 0..(seconds * 30.0).round() as u32 {
            for (camera, seen) in scene(f64::from(frame) / 30.0).iter().enumerate() {
                let time = f64::from(self.frame) / 30.0 + 0.005 * camera as f64;
                if !seen.is_empty() && self.duplicates.check(camera, MARKER, seen, time).is_ok() {
                    accepted.push(seen[0].pose.x);
                }
            }
            self.frame += 1;
        }
        accepted
    }

    /// Shows one camera the same measurements for `seconds`, and returns the x of each accepted
    /// pose.
    fn still(&mut self, seconds: f64, seen: &[PrintMeasurement]) -> Vec<f64> {
        self.run(seconds, |_| [seen.to_vec()])
    }
}

#[test]
fn a_spare_on_the_floor_is_never_believed_and_the_robot_is_as_soon_as_it_is_alone() {
    let mut simulation = Simulation::default();
    let spare = on_floor(1.0);
    assert_eq!(simulation.still(0.1, &[spare, raised(0.3)]), NONE_ACCEPTED);
    assert_eq!(simulation.still(60.0, &[spare]), NONE_ACCEPTED, "the robot is covered");
    assert_eq!(simulation.still(5.0, &[]), NONE_ACCEPTED);
    assert_eq!(simulation.still(5.0, &[spare]), NONE_ACCEPTED, "the spare was covered too");
    assert_eq!(
        simulation.run(5.0, |time| [vec![on_floor(1.0 + 0.1 * time)]]),
        NONE_ACCEPTED,
        "it is pushed"
    );
    assert_eq!(simulation.still(0.1, &[on_floor(1.5), raised(0.4)]), NONE_ACCEPTED);
    assert_eq!(simulation.still(1.0, &[raised(0.4)]), [0.4; 30]);
    assert_eq!(
        simulation.still(1.0, &[raised(1.5)]),
        [1.5; 30],
        "the robot is put where the spare lay"
    );
}

#[test]
fn lifting_either_print_does_not_exchange_them() {
    let lifted = |print: PrintMeasurement, time: f64| PrintMeasurement {
        size: print.size + 0.14 * time,
        ..print
    };
    let mut simulation = Simulation::default();
    simulation.run(1.0, |time| [vec![on_floor(1.0), lifted(raised(0.3 + 0.2 * time), time)]]);
    assert_eq!(simulation.still(10.0, &[on_floor(1.0)]), NONE_ACCEPTED);
    let mut simulation = Simulation::default();
    simulation.run(1.0, |time| [vec![lifted(on_floor(1.0 + 0.2 * time), time), raised(0.3)]]);
    assert_eq!(simulation.still(4.0, &[raised(0.3)]).last(), Some(&0.3));
}

#[test]
fn at_one_height_the_print_that_drives_or_was_first_is_the_robot() {
    let mut simulation = Simulation::default();
    simulation.run(0.5, |time| [vec![raised(1.0), raised(0.3 + 0.2 * time)]]);
    assert_eq!(simulation.still(10.0, &[raised(1.0)]), NONE_ACCEPTED);
    let accepted = simulation.run(1.0, |time| [vec![raised(1.0 + 0.2 * time)]]);
    assert!(accepted.is_empty() || accepted[0] > 1.03, "{accepted:?}");
    assert!(accepted.len() > 20, "one that drives off alone was the robot after all");

    let mut simulation = Simulation::default();
    assert_eq!(simulation.still(1.0, &[raised(0.3)]).len(), 30);
    simulation.still(0.1, &[raised(0.3), raised(1.0)]);
    assert_eq!(simulation.still(10.0, &[raised(1.0)]), NONE_ACCEPTED);
    assert_eq!(simulation.still(1.0, &[raised(0.3)]).len(), 30);
}

#[test]
fn one_of_two_prints_that_nothing_tells_apart_is_believed_only_once_it_has_moved_alone() {
    let mut simulation = Simulation::default();
    simulation.still(1.0, &[raised(0.3), raised(1.0)]);
    assert_eq!(simulation.still(60.0, &[raised(1.0)]), NONE_ACCEPTED);
    assert_eq!(simulation.still(60.0, &[raised(0.3)]), NONE_ACCEPTED);
    assert_eq!(simulation.still(1.0, &[raised(0.35)]), [0.35; 30]);
    assert_eq!(
        simulation.still(1.0, &[raised(1.0)]),
        NONE_ACCEPTED,
        "it is covered, and the other is back"
    );
}

#[test]
fn a_known_spare_is_not_believed_by_a_second_camera_that_finds_it_later() {
    let mut simulation = Simulation::default();
    simulation.run(1.0, |_| [vec![raised(0.3)], vec![]]);
    simulation.run(1.0, |_| [vec![raised(0.3), raised(1.0)], vec![]]);
    simulation.run(1.0, |_| [vec![raised(1.0)], vec![]]);
    assert_eq!(simulation.run(5.0, |_| [vec![raised(1.0)], vec![raised(1.01)]]), NONE_ACCEPTED);
}

#[test]
fn a_camera_that_lags_far_behind_another_still_has_its_print_taken_for_a_duplicate() {
    let duplicates = DuplicateFilter::default();
    for frame in 0..30 {
        let time = f64::from(frame) / 30.0;
        _ = duplicates.check(0, MARKER, &[raised(0.3)], time);
        if time > 0.2 {
            assert_eq!(
                duplicates.check(1, MARKER, &[raised(3.0)], time - 0.2),
                Err(RejectReason::Duplicate)
            );
        }
    }
}

#[test]
fn a_robot_that_drives_exactly_onto_the_spare_and_parks_there_is_believed_throughout() {
    let mut simulation = Simulation::default();
    simulation.run(1.0, |time| [vec![raised(1.0), raised(0.3 + 0.5 * time)]]);
    assert_eq!(simulation.run(2.0, |time| [vec![raised((0.8 + 0.5 * time).min(1.0))]]).len(), 60);
    simulation.still(1.0, &[]);
    assert_eq!(simulation.still(1.0, &[raised(1.0)]), [1.0; 30]);
}

#[test]
fn a_spare_that_is_first_seen_as_the_robot_is_covered_is_not_believed() {
    let mut simulation = Simulation::default();
    simulation.still(1.0, &[raised(0.3)]);
    assert_eq!(simulation.still(10.0, &[on_floor(1.0)]), NONE_ACCEPTED);
}

#[test]
fn a_spare_under_another_camera_or_under_both_does_not_take_over() {
    // Each scene has the spare as the two cameras measure it, and the robot's x. Parallax makes
    // them put one print on the floor 8 cm apart. In the last scene the robot is close beside it.
    let scenes = [
        ([vec![], vec![on_floor(3.0)]], 0.3),
        ([vec![on_floor(1.76)], vec![on_floor(1.84)]], 0.3),
        ([vec![on_floor(1.76)], vec![on_floor(1.84)]], 1.68),
    ];
    for (spare, x) in scenes {
        let mut simulation = Simulation::default();
        let both = [[vec![raised(x)], spare[0].clone()].concat(), spare[1].clone()];
        assert!(simulation.run(1.0, |_| both.clone()).iter().all(|accepted| *accepted == x));
        assert_eq!(simulation.run(1.0, |_| both.clone()), NONE_ACCEPTED);
        assert_eq!(simulation.run(10.0, |_| spare.clone()), NONE_ACCEPTED);
        simulation.run(0.2, |_| [vec![raised(x)], vec![]]);
        assert_eq!(simulation.run(1.0, |_| [vec![raised(x)], vec![]]), [x; 30]);
    }
}

#[test]
fn one_print_is_believed_from_one_camera_to_the_next_and_wherever_it_is_put() {
    let mut simulation = Simulation::default();
    let seen = |x: f64, is_in_view: bool| Vec::from_iter(is_in_view.then(|| raised(x)));
    let crossing = |time: f64| [seen(2.0 * time, time < 1.0), seen(2.0 * time + 0.02, time >= 0.5)];
    // The first camera sees it in 30 frames, and the second in 45.
    assert_eq!(simulation.run(2.0, crossing).len(), 30 + 45);
    simulation.run(0.2, |_| [vec![raised(0.2)], vec![]]);
    // Put it at 200 places in a scrambled order. Each is believed in all three of its frames.
    for place in 0..200 {
        assert_eq!(simulation.still(0.1, &[raised(f64::from(place * 37 % 200) / 50.0)]).len(), 3);
    }
    let tracks_by_marker = simulation.duplicates.0.lock().unwrap();
    assert!(tracks_by_marker[&MARKER.id].tracks.len() < MAX_REMEMBERED + 10);
}
