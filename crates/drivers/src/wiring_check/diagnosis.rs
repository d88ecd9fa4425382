//! Infers a robot's motor wiring and marker offset from its motion when each wheel turns alone.

use std::f64::consts::PI;

use botfield_arena::site::Offset;
use botfield_core::{Pose, Vec2, wrap_angle};
use botfield_firmware_core::MotorSettings;

/// A marker that is turned by half a turn counts as this many wiring faults, and a smaller angle in
/// proportion.
const HALF_TURN_PENALTY: f64 = 1.5;
/// A marker that is turned by more radians than this faces backward, and counts as one more fault.
const BACKWARD_ANGLE: f64 = 0.75 * PI;

/// The motion of a marker while one wheel was commanded forward.
#[derive(Debug, Clone, Copy)]
pub(super) struct WheelResponse {
    /// The marker's id.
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
        // The travel is a chord of the circle around the pivot.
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
    /// The marker's offset, on top of the one that is already configured for this robot.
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
        // Each pivot is the wheel that stood still, so the middle of the axle is between them.
        let centre = left.pivot.midpoint(right.pivot);
        let travel_direction = Some(left.travel_of(centre))
            .filter(|travel_direction| *travel_direction != Vec2::ZERO)?;
        let with_front = |front: Vec2| {
            let [left, right] =
                [left, right].map(|wheel| (front.dot(wheel.travel_of(centre)) < 0.0, wheel.turn));
            // The right wheel turns the robot counter-clockwise when it rolls forward.
            let is_right_wheel = |(is_backward, turn): (bool, f64)| (turn > 0.0) != is_backward;
            let swapped = is_right_wheel(left);
            let offset = Offset {
                x: -front.dot(centre),
                y: -front.perp_dot(centre),
                angle: -front.to_angle(),
            };
            let [(left_backward, _), (right_backward, _)] = [left, right];
            let reversed = if swapped {
                [right_backward, left_backward]
            } else {
                [left_backward, right_backward]
            };
            (is_right_wheel(right) != swapped).then_some(Self { swapped, reversed, offset })
        };
        let implausibility = |diagnosis: &Self| {
            let count = [diagnosis.swapped, diagnosis.reversed[0], diagnosis.reversed[1]]
                .into_iter()
                .filter(|fault| *fault)
                .count();
            // Motor leads are mixed up more often than a marker is glued on backward.
            let marker_angle = diagnosis.offset.angle.abs();
            count as f64
                + HALF_TURN_PENALTY * marker_angle / PI
                + f64::from(marker_angle > BACKWARD_ANGLE)
        };
        [with_front(travel_direction)?, with_front(-travel_direction)?]
            .into_iter()
            .min_by(|a, b| implausibility(a).total_cmp(&implausibility(b)))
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
            // If the motors were swapped, each wheel ran with the other's setting.
            motors.reversed[wheel ^ usize::from(self.swapped)] != self.reversed[wheel]
        });
        MotorSettings { swapped: motors.swapped != self.swapped, reversed, ..motors }
    }
}

#[cfg(test)]
mod tests {
    use botfield_firmware_core::Outputs;

    use super::*;

    /// Returns all eight ways to swap and reverse two motors.
    fn wirings() -> impl Iterator<Item = MotorSettings> {
        (0..8).map(|bits| MotorSettings {
            swapped: bits & 1 != 0,
            reversed: [bits & 2 != 0, bits & 4 != 0],
            ..MotorSettings::default()
        })
    }

    /// Diagnoses a simulated robot whose marker is 20 mm ahead of its axle and 10 mm to the right.
    fn diagnose(
        wiring: MotorSettings,
        settings: MotorSettings,
        marker_angle: f64,
    ) -> WiringDiagnosis {
        let [left, right] = [[100, 0], [0, 100]].map(|[left, right]| {
            let Outputs { left, right, .. } =
                wiring.apply(settings.apply(Outputs { left, right, leds: 0 }));
            let (radians_per_power, half_wheelbase) = (0.004, 0.065);
            let turn = f64::from(right - left) * radians_per_power;
            let marker = Vec2::new(0.02, -0.01);
            let wheel = Vec2::new(0.0, if left == 0 { half_wheelbase } else { -half_wheelbase });
            let moved = wheel + Vec2::from_angle(turn).rotate(marker - wheel);
            let marker_id = 0;
            WheelResponse::between(
                marker_id,
                Pose::at(marker, marker_angle),
                Pose::at(moved, marker_angle + turn),
            )
        });
        WiringDiagnosis::from_responses(left, right).unwrap()
    }

    #[test]
    fn any_mix_of_wires_and_settings_is_mended_unless_it_only_makes_the_back_the_front() {
        for (wiring, settings) in
            wirings().flat_map(|wiring| wirings().map(move |settings| (wiring, settings)))
        {
            let diagnosis = diagnose(wiring, settings, 0.0);
            let is_backward = diagnosis.offset.angle.abs() > 3.0;
            let forward = wiring.apply(diagnosis.corrected_settings(settings).apply(Outputs {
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
        for marker_angle in [0.0, 0.2, -1.57, 1.57, 3.1] {
            let diagnosis =
                diagnose(MotorSettings::default(), MotorSettings::default(), marker_angle);
            assert!(
                (diagnosis.offset.angle - marker_angle).abs() < 1e-9
                    && diagnosis.offset.position().distance(Vec2::new(0.02, -0.01)) < 1e-9
                    && diagnosis.motor_faults().is_none(),
                "{marker_angle}: {diagnosis:?}"
            );
        }
    }
}
