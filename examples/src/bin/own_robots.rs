//! Shows how to play on your own robots: it runs the example race game through the arena, with the
//! example driver and pose source. Give it a file name to record a replay there.

use std::path::PathBuf;

use botfield::{
    Arena, Entrant, EnvironmentKind, Hardware, MatchRunner, Pose, Profile, ReplayHeader, Result,
    RobotDriver, Site, StatusLog,
};
use botfield_examples::driver::FakeDriver;
use botfield_examples::fake_world::FakeWorld;
use botfield_examples::pose_source::FakePoseSource;
use botfield_examples::race::{FIELD, RACE, Straight};

/// The number of strategies in the match.
const PLAYERS: usize = 2;
/// The seed of the match's random numbers.
const SEED: u64 = 1;
/// The most seconds to wait for the robots to be ready.
const WAIT_LIMIT: f64 = 60.0;

fn main() -> Result<()> {
    // This prints what `StatusLog` logs.
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    // The robots may begin anywhere, because the arena drives them to their starts.
    let world = FakeWorld::new(&[Pose::new(0.8, 0.25, 2.0), Pose::new(0.6, 0.75, -1.0)]);
    let driver = |name: &str, robot| -> Box<dyn RobotDriver> {
        Box::new(FakeDriver { name: name.into(), world: world.clone(), robot })
    };
    let hardware = Hardware {
        // Real robots need `WallClock::start()`.
        clock: Box::new(world.clone()),
        drivers: vec![driver("red", 0), driver("blue", 1)],
        poses: Box::new(FakePoseSource(world.clone())),
    };
    // A profile gives the robots' delays and motor response. Fake robots have no delay. Real ones
    // need `Profile::typical()`, or one that was measured.
    let profile = Profile::ideal();
    // A site describes the installation: the field, and each robot's name and the id of its poses.
    let site = Site::without_cameras(FIELD, &[("red", 0), ("blue", 1)]);
    let arena = Arena::new(site, profile.clone(), hardware);

    let game = RACE.with_settings(PLAYERS, "finish_x: 1.2")?;
    let header = ReplayHeader::new(RACE.name, &game, EnvironmentKind::Arena, SEED, profile)?;
    let mut runner = MatchRunner::new(game, arena, header)?.wait_limit(WAIT_LIMIT);
    let entrants = vec![Entrant::new("straight", Straight), Entrant::idle()];
    let replay = std::env::args_os().nth(1).map(PathBuf::from);
    // It tells what the arena is waiting for.
    let mut status_log = StatusLog::default();
    let (report, _) =
        runner.record(replay.as_deref().into(), entrants, &mut [&mut status_log])?.into_result()?;
    println!("{report}");
    Ok(())
}
