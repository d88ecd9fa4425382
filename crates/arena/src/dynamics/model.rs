//! A robot on a free floor as the simulator sees it, with each motor on its own. It is solved exactly,
//! so its path changes smoothly with the delay.

use std::ops::Range;

use botfield_control::MotorProfile;
use botfield_core::{GRAVITY, Pose, direction};

use super::log::{Log, chord_of_arc};

/// A traction that no motor overcomes.
pub(super) const FIRM: f64 = 1e6;
/// Metres a second that both wheels must lack, in opposite ways, to grip wholly as in a spin. A sudden
/// switch would put steps into the fit's cost, on which it gets stuck.
const SPIN_ONSET: f64 = 0.02;

#[derive(Debug, Clone, Copy)]
pub(super) struct Model {
    /// Seconds from a command to the pose that shows it.
    pub delay: f64,
    pub wheelbase: f64,
    pub traction: f64,
    pub gains: [f64; 2],
    pub motors: [MotorProfile; 2],
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Wheel {
    pub distance: f64,
    pub speed: f64,
}

impl Model {
    pub const DELAY: usize = 0;
    pub const WHEELBASE: usize = 1;
    pub const TRACTION: usize = 2;
    pub const GAINS: [usize; 2] = [3, 6];
    pub const DEAD_BANDS: [usize; 2] = [4, 7];
    pub const LAGS: [usize; 2] = [5, 8];

    pub fn from_values(values: &[f64]) -> Self {
        let motor = |side: usize| MotorProfile {
            lag: values[Self::LAGS[side]],
            dead_band: values[Self::DEAD_BANDS[side]].min(0.9),
        };
        Self {
            delay: values[Self::DELAY],
            wheelbase: values[Self::WHEELBASE],
            traction: values[Self::TRACTION].max(1e-3),
            gains: Self::GAINS.map(|index| values[index]),
            motors: [0, 1].map(motor),
        }
    }

    /// Two equal motors with no dead band, on a firm floor.
    pub fn plain_values(delay: f64, wheelbase: f64, gain: f64, lag: f64) -> Vec<f64> {
        vec![delay, wheelbase, FIRM, gain, 0.0, lag, gain, 0.0, lag]
    }

    /// The same geometry with no delay, lag or dead band.
    pub fn ideal(self) -> Self {
        Self { delay: 0.0, motors: Default::default(), ..self }
    }

    /// Metres a second that each wheel tends to.
    pub fn steady_speeds(&self, powers: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|side| self.gains[side] * self.motors[side].response(powers[side]))
    }

    /// The robot's share of what its wheels do: forward, and in radians.
    pub fn of_robot(&self, [left, right]: [f64; 2]) -> [f64; 2] {
        [(left + right) / 2.0, (right - left) / self.wheelbase]
    }

    /// Both wheels at each of the log's samples.
    pub fn wheels(&self, log: &Log) -> Vec<[Wheel; 2]> {
        let mut commands =
            log.commands.iter().map(|(time, powers)| (time + self.delay, *powers)).peekable();
        let (mut now, mut wheels, mut wanted) = (None, [Wheel::default(); 2], [0.0; 2]);
        // Tyres that push opposite ways meet the disc's inertia, and not its mass.
        let in_a_spin = log.radius.map_or(1.0, |radius| (self.wheelbase / radius).powi(2) / 2.0);
        let mut run_until = |time: f64, wanted: [f64; 2]| {
            let seconds = (time - now.replace(time).unwrap_or(time)).max(0.0);
            let [left, right] = [0, 1].map(|side| wanted[side] - wheels[side].speed);
            let opposed = left.min(-right).max(right.min(-left));
            let spinning = (opposed / SPIN_ONSET).clamp(0.0, 1.0);
            let grip = self.traction * GRAVITY * (1.0 + (in_a_spin - 1.0) * spinning);
            [0, 1].map(|side| {
                wheels[side].run(wanted[side], self.motors[side].lag, grip, seconds);
                wheels[side]
            })
        };
        let at_samples = log.samples.iter().map(|sample| {
            while let Some((time, powers)) = commands.next_if(|(time, _)| *time < sample.time) {
                run_until(time, wanted);
                wanted = self.steady_speeds(powers);
            }
            run_until(sample.time, wanted)
        });
        at_samples.collect()
    }

    /// As [`Log::progress`].
    pub fn progress(&self, log: &Log) -> Vec<[f64; 2]> {
        self.wheels(log)
            .iter()
            .map(|wheels| self.of_robot(wheels.map(|wheel| wheel.distance)))
            .collect()
    }

    /// The progress that was `measured`, less this model's.
    pub fn errors(&self, log: &Log, measured: &[[f64; 2]]) -> Vec<[f64; 2]> {
        measured.iter().zip(self.progress(log)).map(|(a, b)| [a[0] - b[0], a[1] - b[1]]).collect()
    }
}

impl Wheel {
    /// The tyre slips until the motor asks for less than `grip`, and then the speed closes in.
    fn run(&mut self, wanted: f64, lag: f64, grip: f64, seconds: f64) {
        let lack = wanted - self.speed;
        let slipping = ((lack.abs() - grip * lag) / grip).clamp(0.0, seconds);
        let gained = (grip * slipping).copysign(lack);
        let (rest, lack) = (seconds - slipping, lack - gained);
        let closed = if rest > 0.0 { -lack * (-rest / lag).exp_m1() } else { 0.0 };
        self.distance += (self.speed + gained / 2.0) * slipping + wanted * rest - closed * lag;
        self.speed += gained + closed;
    }
}

/// The poses that `progress` leads to, from that of the first of `samples`.
pub(super) fn path(log: &Log, progress: &[[f64; 2]], samples: Range<usize>) -> Vec<Pose> {
    let start = log.samples[samples.start].pose;
    let steps = progress[samples].windows(2).scan(start, |pose, pair| {
        let [along, turn] = [0, 1].map(|index| pair[1][index] - pair[0][index]);
        let chord = direction(pose.angle + turn / 2.0) * along * chord_of_arc(turn);
        *pose = Pose::at(pose.position() + chord, pose.angle + turn);
        Some(*pose)
    });
    [start].into_iter().chain(steps).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dynamics::log::{Near, Sample};

    #[test]
    fn a_slipping_robots_path_has_no_step_where_its_other_wheel_changes_sign() {
        let mut model = Model::from_values(&Model::plain_values(0.0, 0.14, 0.5, 0.03));
        model.traction = 0.3;
        let distance = |right: f64| {
            let sample = Sample { time: 0.5, pose: Pose::default(), near: Near::Nothing };
            let (commands, samples) = (vec![(0.0, [1.0, right])], vec![sample]);
            let log = Log { radius: Some(0.12), commands, samples, ..Log::default() };
            model.wheels(&log)[0][0].distance
        };
        assert!((distance(1e-6) - distance(-1e-6)).abs() < 1e-5);
        assert!(distance(1.0) - distance(-1.0) > 0.01, "a spin has a grip of its own");
    }
}
