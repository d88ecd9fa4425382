//! Tests the example game in the arena, with the example driver and pose source.
//!
//! The arena is given a site, which lists the field and the robots, and a profile of their delays,
//! which is ideal here. A seat is one player's place in a match.

use botfield::{
    Actuation, Arena, Clock, DriverStatus, Entrant, EnvironmentKind, Hardware, Match, MatchRunner,
    MotorInput, Pose, Profile, ReplayHeader, RobotDriver, RobotSpec, Site, Status,
};
use botfield_examples::driver::FakeDriver;
use botfield_examples::fake_world::FakeWorld;
use botfield_examples::pose_source::FakePoseSource;
use botfield_examples::race::{FIELD, RACE, Race, Straight, start_pose};

/// The number of players in a race.
const SEATS: usize = 2;
/// The seed of every match.
const SEED: u64 = 1;
/// The most seconds to wait for the robots to be ready.
const WAIT_LIMIT: f64 = 60.0;

fn arena_with(world: &FakeWorld, drivers: Vec<Box<dyn RobotDriver>>) -> Arena {
    let poses = Box::new(FakePoseSource(world.clone()));
    let site = Site::without_cameras(FIELD, &[("red", 0), ("blue", 1)]);
    Arena::new(site, Profile::ideal(), Hardware { clock: Box::new(world.clone()), drivers, poses })
}

fn driver(world: &FakeWorld, name: &str, robot: usize) -> Box<dyn RobotDriver> {
    Box::new(FakeDriver { name: name.into(), world: world.clone(), robot })
}

/// Lists the drivers in a different order from the site's robots, which must not matter.
fn arena(world: &FakeWorld) -> Arena {
    arena_with(world, vec![driver(world, "blue", 1), driver(world, "red", 0)])
}

fn race() -> Race {
    let changed_settings = "";
    RACE.with_settings(SEATS, changed_settings).unwrap()
}

fn pose(world: &FakeWorld, robot: usize) -> Pose {
    world.robots.borrow()[robot].pose
}

#[test]
fn robots_drive_to_their_starts_and_the_one_that_drives_wins() {
    let world = FakeWorld::new(&[Pose::new(0.8, 0.25, 2.0), Pose::new(0.6, 0.75, -1.0)]);
    let header =
        ReplayHeader::new("race", &race(), EnvironmentKind::Arena, SEED, Profile::ideal()).unwrap();
    let mut runner =
        MatchRunner::new(race(), arena(&world), header).unwrap().wait_limit(WAIT_LIMIT);
    let report =
        runner.run(vec![Entrant::idle(), Entrant::new("straight", Straight)], &mut []).unwrap();

    assert_eq!((report.winner, report.reason.as_str()), (Some(1), "finish"));
    // The robot drives 1.2 m at 80% of 0.5 m/s.
    assert!((report.seconds - 3.0).abs() < 0.15, "{report}");
    assert!((pose(&world, 1).x - 1.5).abs() < 0.03, "{:?}", pose(&world, 1));
    assert!(pose(&world, 0).position().distance(start_pose(0).position()) < 0.04);
    assert!(world.robots.borrow().iter().all(|robot| robot.wheels == [0.0; 2]));
}

#[test]
fn a_lost_pose_or_link_pauses_the_match_and_stops_the_other_robot() {
    for (is_visible, is_switched_on, cause) in [
        (false, true, "marker 0, on robot \"red\", is not in view"),
        (true, false, "robot \"red\" doesn't answer: switch it on"),
    ] {
        let world = FakeWorld::new(&[start_pose(0), start_pose(1)]);
        let mut race = Match::new(race(), arena(&world), SEED).unwrap();
        let mut play_for = |seconds: f64| {
            let end = world.now() + seconds;
            while world.now() < end {
                let slowly_forward = [0.2; 2];
                race.step(&[slowly_forward; SEATS]).unwrap();
            }
            race.sensed().status.clone()
        };
        // This outlasts the countdown of three seconds.
        assert_eq!(play_for(6.0), Status::Ready);
        world.robots.borrow_mut()[0].is_visible = is_visible;
        world.robots.borrow_mut()[0].is_switched_on = is_switched_on;
        let status = play_for(0.5);
        assert!(
            matches!(&status, Status::Paused(lines) if lines[0].starts_with(cause)),
            "{status:?}"
        );
        let stopped_at = pose(&world, 1);
        play_for(1.0);
        assert!(stopped_at.x > 0.4 && pose(&world, 1) == stopped_at);
    }
}

#[test]
fn a_robot_that_never_stops_and_a_misnamed_driver_are_refused() {
    struct Runaway;

    impl RobotDriver for Runaway {
        fn name(&self) -> &str {
            "blue"
        }
        fn spec(&self) -> RobotSpec {
            let command_timeout = f64::INFINITY;
            RobotSpec::new(MotorInput::Power, command_timeout)
        }
        fn send(&mut self, command: Actuation, _: f64) {
            panic!("it was sent {command:?}");
        }
        fn status(&self, _: f64) -> DriverStatus {
            DriverStatus::default()
        }
    }
    let world = FakeWorld::new(&[start_pose(0), start_pose(1)]);
    for (second, cause) in [
        (Box::new(Runaway) as Box<dyn RobotDriver>, "wouldn't stop in time"),
        (driver(&world, "green", 1), "the site has none of that name"),
    ] {
        let arena = arena_with(&world, vec![driver(&world, "red", 0), second]);
        let error = Match::new(race(), arena, SEED).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_runner_refuses_too_few_strategies() {
    let mut runner = MatchRunner::simulated("race", race(), Profile::ideal(), SEED).unwrap();
    let error = runner.run(vec![Entrant::idle()], &mut []).unwrap_err();
    assert!(error.to_string().starts_with("1 strategies for 2 seats"));
}
