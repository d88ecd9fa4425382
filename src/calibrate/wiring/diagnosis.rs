//! How a robot was built, to judge by what its marker does when each wheel turns alone.

use std::f64::consts::PI;

use botfield_firmware_core::Motors;

use crate::world::Vec2;

/// What a marker did while one wheel was told to go forward.
#[derive(Debug, Clone, Copy)]
pub(super) struct Response {
    pub marker: u32,
    pub turn: f64,
    /// Ahead and to the left, by the marker's print.
    pub travel: Vec2,
}

/// How a robot differs from what it should be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Build {
    /// Whether the left command moves the right wheel.
    swapped: bool,
    /// Whether the left wheel, and the right, go backward.
    reversed: [bool; 2],
    /// Radians counter-clockwise from the robot's front to its marker's.
    pub skew: f64,
}

impl Build {
    /// A wheel that goes forward alone carries the robot's centre forward, and turns it toward the
    /// other wheel. Which end is the front can't be seen, so it is the one that leaves fewer faults.
    pub fn of(left: Response, right: Response) -> Option<Self> {
        let along = left.travel.normalize_or_zero();
        let axis = along + right.travel.normalize_or_zero() * along.dot(right.travel).signum();
        let with_front = |front: Vec2| {
            let [left, right] =
                [left, right].map(|Response { turn, travel, .. }| (front.dot(travel) < 0.0, turn));
            let is_right_wheel = |(is_backward, turn): (bool, f64)| (turn > 0.0) != is_backward;
            let (swapped, skew) = (is_right_wheel(left), -front.to_angle());
            let reversed = if swapped { [right.0, left.0] } else { [left.0, right.0] };
            (is_right_wheel(right) != swapped).then_some(Self { swapped, reversed, skew })
        };
        let faults = |build: &Self| {
            let count = [build.swapped, build.reversed[0], build.reversed[1]]
                .into_iter()
                .filter(|fault| *fault)
                .count();
            // Leads are mixed up more often than a marker is glued on backward.
            count as f64 + 1.5 * build.skew.abs() / PI + f64::from(build.skew.abs() > 0.75 * PI)
        };
        [with_front(axis)?, with_front(-axis)?]
            .into_iter()
            .min_by(|a, b| faults(a).total_cmp(&faults(b)))
    }

    pub fn motor_faults(self) -> Option<String> {
        let faults = [
            (self.swapped, "its motors are swapped"),
            (self.reversed[0], "its left wheel turns backward"),
            (self.reversed[1], "its right wheel turns backward"),
        ];
        let faults: Vec<&str> =
            faults.into_iter().filter(|(holds, _)| *holds).map(|(_, fault)| fault).collect();
        (!faults.is_empty()).then(|| faults.join(", and "))
    }

    /// The settings that put it right, given those that it was driven with.
    pub fn mend(self, motors: Motors) -> Motors {
        let reversed = [0, 1].map(|wheel| {
            motors.reversed[wheel ^ usize::from(self.swapped)] != self.reversed[wheel]
        });
        Motors { swapped: motors.swapped != self.swapped, reversed, ..motors }
    }
}

#[cfg(test)]
mod tests {
    use botfield_firmware_core::Outputs;

    use super::*;

    fn wirings() -> impl Iterator<Item = Motors> {
        (0..8).map(|bits| Motors {
            swapped: bits & 1 != 0,
            reversed: [bits & 2 != 0, bits & 4 != 0],
            ..Motors::default()
        })
    }

    /// With its marker 5 mm ahead of its axle.
    fn build_of(wires: Motors, settings: Motors, skew: f64) -> Build {
        let [left, right] = [[100, 0], [0, 100]].map(|[left, right]| {
            let Outputs { left, right, .. } =
                wires.apply(settings.apply(Outputs { left, right, leds: 0 }));
            let turn = f64::from(right - left) * 0.004;
            let travel = Vec2::new(f64::from(left + right) * 0.0003, 0.005 * turn);
            Response { marker: 0, turn, travel: Vec2::from_angle(-skew).rotate(travel) }
        });
        Build::of(left, right).unwrap()
    }

    #[test]
    fn any_mix_of_wires_and_settings_is_mended_unless_it_only_makes_the_back_the_front() {
        for (wires, settings) in
            wirings().flat_map(|wires| wirings().map(move |settings| (wires, settings)))
        {
            let build = build_of(wires, settings, 0.0);
            let is_backward = build.skew.abs() > 3.0;
            let forward =
                wires.apply(build.mend(settings).apply(Outputs { left: 1, right: 2, leds: 0 }));
            assert_eq!([forward.left, forward.right], if is_backward { [-2, -1] } else { [1, 2] });
            assert!(!is_backward || build.motor_faults().is_none());
        }
    }

    #[test]
    fn a_turned_marker_is_measured() {
        for skew in [0.0, 0.2, -1.57, 1.57, 3.1] {
            let build = build_of(Motors::default(), Motors::default(), skew);
            assert!(
                (build.skew - skew).abs() < 1e-9 && build.motor_faults().is_none(),
                "{skew}: {build:?}"
            );
        }
    }
}
