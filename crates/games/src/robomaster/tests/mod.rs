//! Tests of RoboMaster's rules against values worked out by hand, and the fixture that they share.
//!
//! Robots 0 to 2 are red's infantry, hero and sentry, and 3 to 5 are blue's. Teams score in the
//! central zone, and refill bullets and health in their own reload zones. A map is run-length text
//! with `/` between rows: `2*11.2c11.` is two rows of 11 free cells, 2 of the central zone and 11
//! free ones. `#` is a wall, and `r` and `b` are the reload zones.

mod attacks;
mod maps;
mod movement;
mod observations;
mod scoring;
mod scripted_matches;

use botfield_control::Profile;
use botfield_core::Match;
use botfield_sim::Simulator;

use super::*;

/// An open map of 24 × 6 cells of 1 m. The central zone spans x = 11 to 13 and y = 2 to 4. Red's
/// reload zone is in the lower left corner, and blue's in the lower right.
const OPEN_MAP: &str = "2*24./2*11.2c11./24./r22.b";
/// The same map, with a wall from x = 5 to 6 and from y = 4 to the top.
const WALLED_MAP: &str = "2*5.#18./2*11.2c11./24./r22.b";
/// Settings with which every shot from up to 5 m hits.
const ALWAYS_HIT: &str =
    "attack_accuracy_1m: 1\nattack_accuracy_2m: 1\nattack_accuracy_3m: 1\nattack_accuracy_5m: 1\n";

// These are commands of `[velocity, rotation]`.
const FORWARD: [f64; 2] = [1.0, 0.0];
const BACKWARD: [f64; 2] = [-1.0, 0.0];
const STILL: [f64; 2] = [0.0; 2];
// These say whether a command attacks.
const FIRE: bool = true;
const HOLD_FIRE: bool = false;

/// A simulated match with six seats (slots for strategies), so that a robot's id is also its seat.
/// A tick is 0.05 s.
struct TestMatch {
    inner: Match<RoboMaster, Simulator>,
}

impl TestMatch {
    /// Starts a match on the map `cells`, with extra `settings` in YAML. `spawns` holds ids with
    /// their `[x, y, angle]`. The other robots stand in the upper right corner, beyond x = 21.
    fn new(cells: &str, spawns: &[(usize, [f64; 3])], settings: &str) -> Self {
        let spawn_lines = (0..UNITS).map(|id| {
            let default_pose = [21.5 + (id % 3) as f64, 5.5 - (id / 3) as f64, 0.0];
            let [x, y, angle] = spawns
                .iter()
                .find(|(placed, _)| *placed == id)
                .map_or(default_pose, |(_, pose)| *pose);
            format!("  {}: {{ x: {x}, y: {y}, angle: {angle} }}\n", unit_name(id))
        });
        let map = format!("map: {{ real_width: 24, real_height: 6, cells: \"{cells}\" }}");
        let yaml = format!("{map}\n{settings}\nspawns:\n{}", spawn_lines.collect::<String>());
        let game = DEFINITION.with_settings(UNITS, &yaml).unwrap();
        let seed = 1;
        // The ideal profile gives the simulator no delays and no noise.
        Self { inner: Match::new(game, Simulator::new(Profile::ideal()), seed).unwrap() }
    }

    /// Repeats commands for some ticks. Each is an id, `[velocity, rotation]`, and whether to
    /// attack.
    fn play(&mut self, ticks: u32, moves: &[(usize, [f64; 2], bool)]) -> &mut Self {
        let mut actions = vec![Action::default(); UNITS];
        for &(id, motion, attack) in moves {
            actions[id].units.push(UnitAction::new(id, motion, attack));
        }
        (0..ticks).for_each(|_| self.inner.step(&actions).unwrap());
        self
    }

    fn wait(&mut self, ticks: u32) -> &mut Self {
        self.play(ticks, &[])
    }

    fn drive(&mut self, ticks: u32, id: usize, motion: [f64; 2]) -> &mut Self {
        self.play(ticks, &[(id, motion, HOLD_FIRE)])
    }

    fn attack(&mut self, ticks: u32, id: usize) -> &mut Self {
        self.play(ticks, &[(id, STILL, FIRE)])
    }

    fn unit(&self, id: usize) -> UnitView {
        *self.inner.view(id).unit(id).unwrap()
    }

    /// Returns a robot's health, bullets and timers.
    fn status(&self, id: usize) -> UnitStatus {
        self.unit(id).gauges.unwrap()
    }

    fn scores(&self) -> [i64; 2] {
        self.inner.view(0).scores
    }

    /// Asserts that a robot's pose is `[x, y, angle]`.
    #[track_caller]
    fn assert_at(&self, id: usize, expected: [f64; 3]) {
        let Pose { x, y, angle } = self.unit(id).pose;
        assert!(
            [x, y, angle]
                .iter()
                .zip(expected)
                .all(|(value, expected)| (value - expected).abs() < 1e-9),
            "{x} {y} {angle}"
        );
    }
}
