//! Tests of RoboMaster's rules against values worked out by hand, and the fixture that they share.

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

/// A simulated match with six seats, so that a robot's id is also its seat. A tick is 0.05 s.
struct TestMatch(Match<RoboMaster, Simulator>);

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
        Self(
            Match::new(
                DEFINITION.with_settings(6, &yaml).unwrap(),
                Simulator::new(Profile::ideal()),
                1,
            )
            .unwrap(),
        )
    }

    /// Repeats commands for some ticks. Each is an id, `[velocity, rotation]`, and whether to
    /// attack.
    fn play(&mut self, ticks: u32, moves: &[(usize, [f64; 2], bool)]) -> &mut Self {
        let mut actions = vec![Action::default(); UNITS];
        for &(id, motion, attack) in moves {
            actions[id].units.push(UnitAction::new(id, motion, attack));
        }
        (0..ticks).for_each(|_| self.0.step(&actions).unwrap());
        self
    }

    fn wait(&mut self, ticks: u32) -> &mut Self {
        self.play(ticks, &[])
    }

    fn drive(&mut self, ticks: u32, id: usize, motion: [f64; 2]) -> &mut Self {
        self.play(ticks, &[(id, motion, false)])
    }

    fn attack(&mut self, ticks: u32, id: usize) -> &mut Self {
        self.play(ticks, &[(id, [0.0; 2], true)])
    }

    fn unit(&self, id: usize) -> UnitView {
        *self.0.view(id).unit(id).unwrap()
    }

    fn gauges(&self, id: usize) -> UnitStatus {
        self.unit(id).gauges.unwrap()
    }

    fn scores(&self) -> [i64; 2] {
        self.0.view(0).scores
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
