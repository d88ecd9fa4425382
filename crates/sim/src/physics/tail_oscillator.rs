//! The central pattern generator that beats a robot fish's tail: a sine wave that travels down the
//! joints.

use std::f64::consts::{PI, TAU};

use botfield_core::{JointAngles, fast_direction};

/// The wave at each joint, from front to back.
const JOINT_WAVES: [JointWave; 3] = [
    JointWave { amplitude_degrees: 14.0, bend_degrees: 12.0, phase_lag_degrees: 0.0 },
    JointWave { amplitude_degrees: 16.0, bend_degrees: 24.0, phase_lag_degrees: 50.0 },
    JointWave { amplitude_degrees: 16.0, bend_degrees: 29.0, phase_lag_degrees: 100.0 },
];
/// The time constant of each stage of a [`SecondOrderLag`], in seconds.
const TIME_CONSTANT: f64 = 0.15;

/// How one joint takes part in the wave.
struct JointWave {
    /// How far the joint swings to each side.
    amplitude_degrees: f64,
    /// The joint's mean angle when the tail is bent fully to the right, which is a bias of 1.
    bend_degrees: f64,
    /// How far the joint's phase is behind that of the first joint.
    phase_lag_degrees: f64,
}

/// Two first-order lags in series, which keep the tail from jerking when the command changes.
#[derive(Debug, Clone, Default)]
struct SecondOrderLag {
    first_stage: f64,
    output: f64,
}

impl SecondOrderLag {
    /// Moves toward `target` for `seconds`, and returns the new output.
    fn advance(&mut self, target: f64, seconds: f64) -> f64 {
        let gain = seconds / (seconds + TIME_CONSTANT);
        self.first_stage += (target - self.first_stage) * gain;
        self.output += (self.first_stage - self.output) * gain;
        self.output
    }
}

/// Generates the joint angles of a beating tail.
#[derive(Debug, Clone, Default)]
pub(super) struct TailOscillator {
    /// The phase of the first joint, in radians.
    phase: f64,
    /// The fraction of the full amplitude. It fades to 0 when the tail stops beating.
    amplitude: SecondOrderLag,
    bias: SecondOrderLag,
    frequency: SecondOrderLag,
}

impl TailOscillator {
    /// Advances by `seconds`, and returns the target joint angles. `frequency` is in hertz, and
    /// `bias` bends the tail to the right, from -1 to 1.
    pub fn advance(&mut self, frequency: f64, bias: f64, seconds: f64) -> JointAngles {
        let amplitude = self.amplitude.advance(f64::from(frequency > 0.0), seconds);
        let bias = self.bias.advance(bias, seconds);
        let frequency = self.frequency.advance(frequency, seconds);
        self.phase = (self.phase + TAU * frequency * seconds) % TAU;
        let radians = |degrees: f64| degrees * PI / 180.0;
        JOINT_WAVES.map(|wave| {
            let sine = fast_direction(self.phase - radians(wave.phase_lag_degrees)).y;
            bias * radians(wave.bend_degrees) + amplitude * radians(wave.amplitude_degrees) * sine
        })
    }
}
