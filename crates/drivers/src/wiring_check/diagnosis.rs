//! Infers a robot's motor wiring and marker offset from its motion when each wheel turns alone.

use std::f64::consts::PI;

use botfield_arena::site::Offset;
use botfield_core::{Pose, Vec2, wrap_angle};
use botfield_firmware_core::MotorSettings;

/// The motion of a marker while one wheel was commanded forward.
#[derive(Debug, Clone, Copy)]
pub(super) struct WheelResponse {
    pub marker: u32,
    /// The angle turned, in radians counter-clockwise.
    pub turn: f64,
    /// The centre of rotation, which is the other wheel, in metres ahead of the marker and to its
    /// left.
    pub pivot: Vec2,
}

impl WheelResponse {
    pub fn between(marker: u32, from: Pose, to: Pose) -> Self {
        let turn = wrap_angle(to.angle - from.angle);
        let travel = Vec2::from_angle(-from.interpolate(to, 0.5).angle)
            .rotate(to.position() - from.position());
        Self { marker, turn, pivot: travel.perp() / (2.0 * (turn / 2.0).sin()) }
    }

    /// Returns the direction in which a point of the robot moved.
    fn travel_of(self, point: Vec2) -> Vec2 {
        ((point - self.pivot).perp() * self.turn).normalize_or_zero()
    }
}

/// How a robot's wiring and marker differ from what they should be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct WiringDiagnosis {
    /// Whether the left command moves the right wheel.
    swapped: bool,
    /// Whether the left and the right wheel turn backward.
    reversed: [bool; 2],
    /// The marker's offset, beyond the one that the site states.
    pub offset: Offset,
}

impl WiringDiagnosis {
    /// Diagnoses the responses to the left and the right command, or returns `None` if no
    /// two-wheeled robot would give them.
    ///
    /// A wheel that goes forward alone carries the robot's centre forward, and turns it toward the
    /// other wheel. The front can't be observed, so it is taken to be the end that implies fewer
    /// faults.
    pub fn from_responses(left: WheelResponse, right: WheelResponse) -> Option<Self> {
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
        let faults = |diagnosis: &Self| {
            let count = [diagnosis.swapped, diagnosis.reversed[0], diagnosis.reversed[1]]
                .into_iter()
                .filter(|fault| *fault)
                .count();
            // Leads are mixed up more often than a marker is glued on backward.
            let skew = diagnosis.offset.angle.abs();
            count as f64 + 1.5 * skew / PI + f64::from(skew > 0.75 * PI)
        };
        [with_front(axis)?, with_front(-axis)?]
            .into_iter()
            .min_by(|a, b| faults(a).total_cmp(&faults(b)))
    }

    /// Describes the wiring faults, or returns `None` if there are none.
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

    /// Returns the motor settings that cancel the faults, given those that the robot was driven
    /// with.
    pub fn corrected_settings(self, motors: MotorSettings) -> MotorSettings {
        let reversed = [0, 1].map(|wheel| {
            motors.reversed[wheel ^ usize::from(self.swapped)] != self.reversed[wheel]
        });
        MotorSettings { swapped: motors.swapped != self.swapped, reversed, ..motors }
    }
}

#[cfg(test)]
mod tests {
    use botfield_firmware_core::Outputs;

    use super::*;

    fn wirings() -> impl Iterator<Item = MotorSettings> {
        (0..8).map(|bits| MotorSettings {
            swapped: bits & 1 != 0,
            reversed: [bits & 2 != 0, bits & 4 != 0],
            ..MotorSettings::default()
        })
    }

    /// Diagnoses a simulated robot whose marker is 20 mm ahead of its axle and 10 mm to the right.
    fn diagnose(wires: MotorSettings, settings: MotorSettings, skew: f64) -> WiringDiagnosis {
        let [left, right] = [[100, 0], [0, 100]].map(|[left, right]| {
            let Outputs { left, right, .. } =
                wires.apply(settings.apply(Outputs { left, right, leds: 0 }));
            let turn = f64::from(right - left) * 0.004;
            let marker = Vec2::new(0.02, -0.01);
            let wheel = Vec2::new(0.0, if left == 0 { 0.065 } else { -0.065 });
            let moved = wheel + Vec2::from_angle(turn).rotate(marker - wheel);
            WheelResponse::between(0, Pose::at(marker, skew), Pose::at(moved, skew + turn))
        });
        WiringDiagnosis::from_responses(left, right).unwrap()
    }

    #[test]
    fn any_mix_of_wires_and_settings_is_mended_unless_it_only_makes_the_back_the_front() {
        for (wires, settings) in
            wirings().flat_map(|wires| wirings().map(move |settings| (wires, settings)))
        {
            let diagnosis = diagnose(wires, settings, 0.0);
            let is_backward = diagnosis.offset.angle.abs() > 3.0;
            let forward = wires.apply(diagnosis.corrected_settings(settings).apply(Outputs {
                left: 1,
                right: 2,
                leds: 0,
            }));
            assert_eq!([forward.left, forward.right], if is_backward { [-2, -1] } else { [1, 2] });
            assert!(!is_backward || diagnosis.motor_faults().is_none());
        }
    }

    #[test]
    fn a_marker_off_the_axle_and_turned_is_measured() {
        for skew in [0.0, 0.2, -1.57, 1.57, 3.1] {
            let diagnosis = diagnose(MotorSettings::default(), MotorSettings::default(), skew);
            assert!(
                (diagnosis.offset.angle - skew).abs() < 1e-9
                    && diagnosis.offset.position().distance(Vec2::new(0.02, -0.01)) < 1e-9
                    && diagnosis.motor_faults().is_none(),
                "{skew}: {diagnosis:?}"
            );
        }
    }
}
