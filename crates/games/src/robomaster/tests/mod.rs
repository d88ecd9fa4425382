//! Each rule, with values that were worked out by hand.

mod attacks;
mod maps;
mod moves;
mod pictures;
mod scores;
mod scripted;

use botfield_control::Profile;
use botfield_core::Match;
use botfield_sim::Simulator;

use super::*;

/// 24 × 6 m in squares of 1 m: the central zone at x 11 to 13 and y 2 to 4, and red's and blue's reload
/// zones in the lower corners.
const HALL: &str = "2*24./2*11.2c11./24./r22.b";
/// With a wall at x 5 to 6, from y 4 up.
const WALLED: &str = "2*5.#18./2*11.2c11./24./r22.b";
const SURE: &str =
    "attack_accuracy_1m: 1\nattack_accuracy_2m: 1\nattack_accuracy_3m: 1\nattack_accuracy_5m: 1\n";

struct Bout(Match<RoboMaster, Simulator>);

impl Bout {
    /// Robots that aren't placed stand along the upper edge, behind x = 21.
    fn new(cells: &str, places: &[(usize, [f64; 3])], settings: &str) -> Self {
        let spawns = (0..UNITS).map(|id| {
            let far = [21.5 + (id % 3) as f64, 5.5 - (id / 3) as f64, 0.0];
            let [x, y, angle] =
                places.iter().find(|(placed, _)| *placed == id).map_or(far, |(_, place)| *place);
            format!("  {}: {{ x: {x}, y: {y}, angle: {angle} }}\n", unit_name(id))
        });
        let map = format!("map: {{ real_width: 24, real_height: 6, cells: \"{cells}\" }}");
        let yaml = format!("{map}\n{settings}\nspawns:\n{}", spawns.collect::<String>());
        Self(
            Match::new(
                DEFINITION.with_settings(6, &yaml).unwrap(),
                Simulator::new(Profile::ideal()),
                1,
            )
            .unwrap(),
        )
    }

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

    fn gauges(&self, id: usize) -> Gauges {
        self.unit(id).gauges.unwrap()
    }

    fn scores(&self) -> [i64; 2] {
        self.0.view(0).scores
    }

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
