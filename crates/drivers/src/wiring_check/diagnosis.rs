//! How a robot was built, to judge by what its marker does when each wheel turns alone.

use std::f64::consts::PI;

use botfield_arena::site::Offset;
use botfield_core::{Pose, Vec2, wrap_angle};
use botfield_firmware_core::Motors;

/// What a marker did while one wheel was told to go forward.
#[derive(Debug, Clone, Copy)]
pub(super) struct Response {
    pub marker: u32,
    pub turn: f64,
    /// The point that it turned about, which is the other wheel. It is given in metres ahead of the
    /// marker and to its left.
    pub pivot: Vec2,
}

impl Response {
    pub fn between(marker: u32, from: Pose, to: Pose) -> Self {
        let turn = wrap_angle(to.angle - from.angle);
        let travel =
            Vec2::from_angle(-from.blend(to, 0.5).angle).rotate(to.position() - from.position());
        Self { marker, turn, pivot: travel.perp() / (2.0 * (turn / 2.0).sin()) }
    }

    /// The way that a point of the robot went, in its direction alone.
    fn travel_of(self, point: Vec2) -> Vec2 {
        ((point - self.pivot).perp() * self.turn).normalize_or_zero()
    }
}

/// How a robot differs from what it should be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Build {
    /// Whether the left command moves the right wheel.
    swapped: bool,
    /// Whether the left wheel, and the right, go backward.
    reversed: [bool; 2],
    /// Where its marker lies.
    pub offset: Offset,
}

impl Build {
    /// A wheel that goes forward alone carries the robot's centre forward, and turns it toward the
    /// other wheel. Which end is the front can't be seen, so it is the one that leaves fewer faults.
    pub fn of(left: Response, right: Response) -> Option<Self> {
        let centre = left.pivot.midpoint(right.pivot);
        let axis = Some(left.travel_of(centre)).filter(|axis| *axis != Vec2::ZERO)?;
        let with_front = |front: Vec2| {
            let [left, right] =
                [left, right].map(|wheel| (front.dot(wheel.travel_of(centre)) < 0.0, wheel.turn));
            let is_right_wheel = |(is_backward, turn): (bool, f64)| (turn > 0.0) != is_backward;
            let swapped = is_right_wheel(left);
            let offset = Offset {
                x: -front.dot(centre),
                y: -front.perp_dot(centre),
                angle: -front.to_angle(),
            };
            let reversed = if swapped { [right.0, left.0] } else { [left.0, right.0] };
            (is_right_wheel(right) != swapped).then_some(Self { swapped, reversed, offset })
        };
        let faults = |build: &Self| {
            let count = [build.swapped, build.reversed[0], build.reversed[1]]
                .into_iter()
                .filter(|fault| *fault)
                .count();
            // Leads are mixed up more often than a marker is glued on backward.
            let skew = build.offset.angle.abs();
            count as f64 + 1.5 * skew / PI + f64::from(skew > 0.75 * PI)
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

    /// With its marker 20 mm ahead of its axle, and 10 mm to the right.
    fn build_of(wires: Motors, settings: Motors, skew: f64) -> Build {
        let [left, right] = [[100, 0], [0, 100]].map(|[left, right]| {
            let Outputs { left, right, .. } =
                wires.apply(settings.apply(Outputs { left, right, leds: 0 }));
            let (turn, marker) = (f64::from(right - left) * 0.004, Vec2::new(0.02, -0.01));
            let wheel = Vec2::new(0.0, if left == 0 { 0.065 } else { -0.065 });
            let moved = wheel + Vec2::from_angle(turn).rotate(marker - wheel);
            Response::between(0, Pose::at(marker, skew), Pose::at(moved, skew + turn))
        });
        Build::of(left, right).unwrap()
    }

    #[test]
    fn any_mix_of_wires_and_settings_is_mended_unless_it_only_makes_the_back_the_front() {
        for (wires, settings) in
            wirings().flat_map(|wires| wirings().map(move |settings| (wires, settings)))
        {
            let build = build_of(wires, settings, 0.0);
            let is_backward = build.offset.angle.abs() > 3.0;
            let forward =
                wires.apply(build.mend(settings).apply(Outputs { left: 1, right: 2, leds: 0 }));
            assert_eq!([forward.left, forward.right], if is_backward { [-2, -1] } else { [1, 2] });
            assert!(!is_backward || build.motor_faults().is_none());
        }
    }

    #[test]
    fn a_marker_off_the_axle_and_turned_is_measured() {
        for skew in [0.0, 0.2, -1.57, 1.57, 3.1] {
            let build = build_of(Motors::default(), Motors::default(), skew);
            assert!(
                (build.offset.angle - skew).abs() < 1e-9
                    && build.offset.position().distance(Vec2::new(0.02, -0.01)) < 1e-9
                    && build.motor_faults().is_none(),
                "{skew}: {build:?}"
            );
        }
    }
}
