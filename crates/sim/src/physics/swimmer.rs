//! What a fish does by itself: it follows its gears, and a pattern generator swings its tail.

use std::f64::consts::{PI, TAU};

use botfield_core::{Gears, JointAngles, Vec2, quick_direction};

use super::body::RigidBody;

/// Metres a second under which it can't turn.
const STEERAGE: f64 = 0.002;
/// Seconds in which water takes most of a spin or a sideways drift that a collision gave.
const KNOCK_FADES: f64 = 0.1;
/// By joint, in degrees: the swing, the bend at a bias of 1, and how late the wave comes.
const WAVE: [[f64; 3]; 3] = [[14.0, 12.0, 0.0], [16.0, 24.0, 50.0], [16.0, 29.0, 100.0]];
/// Seconds of each of the two lags through which the tail's amplitude, bias and frequency follow their gear.
const TAIL_LAG: f64 = 0.15;

#[derive(Debug, Clone, Default)]
pub(super) struct Swimmer {
    /// Where it swam in the last cycle, and how fast it turned by itself.
    forward: Vec2,
    turn_rate: f64,
    pattern: Pattern,
    pub tail: JointAngles,
    /// Radians a second, by joint.
    pub tail_rates: [f64; 3],
}

#[derive(Debug, Clone, Default)]
struct Pattern {
    phase: f64,
    /// The amplitude, the bias and the frequency, after each lag.
    lagged: [[f64; 2]; 3],
}

impl Pattern {
    fn advance(&mut self, frequency: f64, bias: f64, seconds: f64) -> JointAngles {
        let share = seconds / (seconds + TAIL_LAG);
        for ([first, second], target) in
            self.lagged.iter_mut().zip([f64::from(frequency > 0.0), bias, frequency])
        {
            *first += (target - *first) * share;
            *second += (*first - *second) * share;
        }
        let [amplitude, bias, frequency] = self.lagged.map(|[_, value]| value);
        self.phase = (self.phase + TAU * frequency * seconds) % TAU;
        WAVE.map(|joint| joint.map(|degrees| degrees * PI / 180.0)).map(|[swing, bend, late]| {
            bias * bend + amplitude * swing * quick_direction(self.phase - late).y
        })
    }
}

/// The tables of speed, or of turning.
struct Gearbox<'a> {
    values: &'a [f64],
    rise: &'a [f64],
    fall: &'a [f64],
    /// The gear that stops it.
    rest: u8,
}

impl Gearbox<'_> {
    /// Moves `value` toward a gear's at constant acceleration. What is past the top gear's, or the
    /// wrong way, first falls as fast as in a stop.
    fn follow(&self, mut value: f64, gear: usize, mut seconds: f64) -> f64 {
        let target = self.values[gear];
        while seconds > 0.0 && value != target {
            let top_on = |sign: f64| self.values.iter().fold(0.0, |top, v| (v * sign).max(top));
            let (top, most) = (top_on(value.signum()), top_on(1.0).max(top_on(-1.0)));
            let stopping = if top > 0.0 { top } else { most } / self.fall[usize::from(self.rest)];
            let (goal, rate) = match () {
                () if value * target < 0.0 || (value != 0.0 && top == 0.0) => (0.0, stopping),
                () if value.abs() > top => (top.copysign(value), stopping),
                () if value.abs() > target.abs() => {
                    (target, (top - target.abs()) / self.fall[gear])
                }
                () => (target, target.abs() / self.rise[gear]),
            };
            // A table of zeros stops it at once.
            let needed = if rate > 0.0 { (goal - value).abs() / rate } else { 0.0 };
            value =
                if needed <= seconds { goal } else { value + (goal - value) * seconds / needed };
            seconds -= needed;
        }
        value
    }
}

impl Swimmer {
    pub fn facing(angle: f64) -> Self {
        Self { forward: quick_direction(angle), ..Self::default() }
    }

    pub fn begin_cycle(&mut self, body: &mut RigidBody, gears: &Gears, seconds: f64) {
        let [speed_gear, turn_gear] = Gears::of(body.controls).map(usize::from);
        let Gears { speed, speed_rise, speed_fall, turn_rate, turn_rise, turn_fall, .. } = gears;
        let speeds = Gearbox { values: speed, rise: speed_rise, fall: speed_fall, rest: 0 };
        let turns =
            Gearbox { values: turn_rate, rise: turn_rise, fall: turn_fall, rest: Gears::STRAIGHT };
        let speed = speeds.follow(body.velocity.dot(self.forward), speed_gear, seconds);
        let fade = |knock: f64| {
            if knock.abs() < 1e-6 { 0.0 } else { knock * libm::exp(-seconds / KNOCK_FADES) }
        };
        let (drift, whirl) =
            (fade(self.forward.perp_dot(body.velocity)), fade(body.spin - self.turn_rate));
        self.turn_rate =
            if speed < STEERAGE { 0.0 } else { turns.follow(self.turn_rate, turn_gear, seconds) };
        body.spin = self.turn_rate + whirl;
        self.forward = quick_direction(body.pose().angle + body.spin * seconds / 2.0);
        body.velocity = self.forward.rotate(Vec2::new(speed, drift));

        let (frequency, bias) = (gears.tail_frequency[speed_gear], gears.tail_bias[turn_gear]);
        let wanted = self.pattern.advance(frequency, bias, seconds);
        self.tail_rates = [0, 1, 2].map(|joint| (wanted[joint] - self.tail[joint]) / seconds);
    }

    pub fn swing(&mut self, seconds: f64) {
        (0..3).for_each(|joint| self.tail[joint] += self.tail_rates[joint] * seconds);
    }
}
