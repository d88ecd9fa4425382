//! Tests that a student who has only the profile gets the match that the site's arena plays.

use botfield_arena::{Arena, Hardware};
use botfield_core::{
    Actuation, ArenaSupport, DriverStatus, GameDefinition, IEnvironment, MotorInput, Physical,
    Playable, PoseSource, RobotDriver, RobotSpec, Setup, TrackedPose,
};
use botfield_games::{GameVisitor, names, with_game};
use botfield_runtime::{Lineup, MatchInputs};
use botfield_sim::Simulator;
use tempfile::TempDir;

use super::*;

/// Each of its values differs from every game's default.
const SITE: &str = "version: 1
field: { width: 2.4, height: 1.5, open_edges: [top] }
dictionary: 4x4_50
speed_cap: 0.21
chassis: { radius: 0.071, wheelbase: 0.11, top_speed: 0.33, mass: 0.45, traction: 0.65 }
robots: [{ name: red, marker: { id: 10, size: 0.07, height: 0.09 } }]
obstacles:
  - { radius: 0.051, marker: { id: 20, size: 0.05, height: 0.05 } }
  - { radius: 0.083, marker: { id: 21, size: 0.05, height: 0.05 } }
balls: [{ radius: 0.031, colour: orange }]
cameras: [{ name: top, source: 0 }]
";
/// A measured profile as the first release wrote it, with no site.
const MEASURED: &str = "robot: { top_speed: 0.3 }\nuncertainty: { robot.top_speed: 0.01 }";

/// A robot that never answers, and obeys a command for this many seconds.
struct Silent(f64);

impl RobotDriver for Silent {
    fn name(&self) -> &str {
        "red"
    }

    fn spec(&self) -> RobotSpec {
        RobotSpec::new(MotorInput::Speed, self.0)
    }

    fn send(&mut self, _: Actuation, _: f64) {}

    fn status(&self, _: f64) -> DriverStatus {
        DriverStatus::default()
    }
}

impl PoseSource for Silent {
    fn poll(&mut self, _: f64) -> Vec<TrackedPose> {
        Vec::new()
    }
}

/// A site, and the profile that `calibrate` writes for it.
struct Hall {
    folder: TempDir,
    site: Site,
    timeout: f64,
}

impl Hall {
    fn new(site: &str, timeout: f64) -> Self {
        let folder = TempDir::new().unwrap();
        let file = |name| folder.path().join(name);
        std::fs::write(file("site.yaml"), site).unwrap();
        std::fs::write(file("released.yaml"), MEASURED).unwrap();
        let site = Site::load(&file("site.yaml")).unwrap();
        let measured = Profile::load(&file("released.yaml")).unwrap();
        let profile = site.applied_to(measured, &[Box::new(Silent(timeout))]);
        std::fs::write(file("hall.yaml"), profile.to_yaml().unwrap()).unwrap();
        Self { folder, site, timeout }
    }

    /// Returns the setup of `sim --profile PROFILE`, or of `arena --site` with that profile.
    fn setup(&self, game: &str, profile: &str, is_on_arena: bool) -> Setup {
        with_game(game, SetupOf { hall: self, profile, is_on_arena }).unwrap()
    }
}

struct SetupOf<'a> {
    hall: &'a Hall,
    profile: &'a str,
    is_on_arena: bool,
}

impl GameVisitor for SetupOf<'_> {
    type Output = Setup;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<Setup> {
        let Hall { folder, site, timeout } = self.hall;
        let profile = Some(folder.path().join(self.profile));
        let inputs = MatchInputs { profile, ..MatchInputs::default() };
        let physical = if self.is_on_arena { site.physical() } else { Physical::default() };
        let Lineup { mut game, profile, .. } = Lineup::prepare(inputs, &definition, 2, physical)?;
        let mut setup = game.reset(5)?;
        if self.is_on_arena {
            let hardware = Hardware {
                clock: Box::new(WallClock::start()),
                drivers: vec![Box::new(Silent(*timeout))],
                poses: Box::new(Silent(*timeout)),
            };
            Arena::new(site.clone(), profile, hardware).restrict(&mut setup)?;
        } else {
            Simulator::new(profile).restrict(&mut setup)?;
        }
        Ok(setup)
    }
}

struct IsPlayedOnArena;

impl GameVisitor for IsPlayedOnArena {
    type Output = bool;

    fn run<G: Playable>(self, definition: GameDefinition<G>) -> Result<bool> {
        Ok(definition.arena_support == ArenaSupport::Supported)
    }
}

#[test]
fn the_profile_gives_every_game_the_arenas_setup_and_leaves_other_games_alone() {
    let hall = Hall::new(SITE, 0.6);
    for game in names() {
        let simulated = hall.setup(game, "hall.yaml", false);
        let without_site = hall.setup(game, "released.yaml", false);
        if !with_game(game, IsPlayedOnArena).unwrap() {
            let timeout = without_site.command_timeout;
            assert_eq!(Setup { command_timeout: timeout, ..simulated }, without_site, "{game}");
            continue;
        }
        for profile in ["hall.yaml", "released.yaml"] {
            assert_eq!(simulated, hall.setup(game, profile, true), "{game} with {profile}");
        }
        assert_ne!(simulated.size, without_site.size, "{game}");
        let limits = (simulated.size.width, simulated.speed_cap, simulated.command_timeout);
        assert_eq!(limits, (2.4, 0.21, 0.6), "{game}");
        // The measured speed counts, and the stated wheelbase.
        let wheels = simulated.bodies[0].wheels().unwrap();
        assert_eq!((wheels.top_speed, wheels.wheelbase), (0.3, 0.11), "{game}");
    }
    for (game, radii) in [("duel", &[0.051, 0.083][..]), ("football", &[0.031])] {
        let bodies = hall.setup(game, "hall.yaml", false).bodies;
        let passive = bodies.iter().filter(|body| !body.is_driven());
        assert_eq!(passive.map(|body| body.bounding_radius()).collect::<Vec<_>>(), radii);
    }
}

#[test]
fn robots_that_may_never_stop_crawl_in_the_simulator_too() {
    let hall = Hall::new(&SITE.replace("[top]", "[]"), f64::INFINITY);
    let simulated = hall.setup("duel", "hall.yaml", false);
    assert_eq!(simulated.command_timeout, f64::INFINITY);
    assert_eq!(simulated, hall.setup("duel", "hall.yaml", true));
}

#[test]
fn the_arena_plays_by_a_site_that_has_changed_since_it_was_measured() {
    let changed = SITE.replace("speed_cap: 0.21", "").replace("[top]", "[]").replace("2.4", "2.6");
    let fresh = Hall::new(&changed, 0.6);
    let stale = Hall { site: fresh.site.clone(), ..Hall::new(SITE, 0.6) };
    for game in ["duel", "robomaster-table"] {
        assert_eq!(stale.setup(game, "hall.yaml", true), fresh.setup(game, "hall.yaml", false));
    }
}
