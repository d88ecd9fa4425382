//! Finds how a robot differs from its ghost: in delay, speed, rate of turn and veer.
//!
//! The robot's distance and turn in each short step are regressed on those of the ghost, shifted in
//! time. So the fit knows nothing of the motion model. Neighbouring steps share their errors, so
//! the uncertainties come from a jackknife over blocks of steps.

use std::iter::Sum;
use std::ops::{Add, Sub};

use botfield_control::Estimate;
use botfield_core::{Pose, wrap_angle};
use nalgebra::{Matrix2, Vector2};

/// The most that a robot is taken to be ahead of its ghost, in seconds.
pub(super) const MAX_EARLINESS: f64 = 0.25;
/// The seconds between two of the extra delays that are tried.
const DELAY_STEP: f64 = 0.01;
/// The number of extra delays that are tried, which reach 0.45 s.
const DELAY_COUNT: usize = 71;
/// A step in which the wheels roll less than this many metres shows nothing but noise.
const MIN_WHEEL_TRAVEL: f64 = 0.01;
const STEPS_PER_BLOCK: usize = 5;
/// The fewest blocks from which the uncertainties are estimated.
const MIN_BLOCKS: usize = 5;
/// A gain that is measured on less than this sum of squared travel, in square metres, is drawn
/// toward the ghost's. So a robot that only ever spins isn't found slow.
const PRIOR_WEIGHT: f64 = 1e-3;

/// How far a robot has driven forward, in metres, and turned to the left, in radians.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Motion {
    distance: f64,
    turn: f64,
}

impl Motion {
    /// Returns the motion between two poses that are close in time.
    pub fn between(from: Pose, to: Pose) -> Self {
        let distance = (to.position() - from.position()).dot(from.interpolate(to, 0.5).heading());
        Self { distance, turn: wrap_angle(to.angle - from.angle) }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { distance: self.distance * factor, turn: self.turn * factor }
    }

    /// Returns the wheels' common and opposed travel, both in metres.
    fn wheel_travel(self, wheelbase: f64) -> Vector2<f64> {
        Vector2::new(self.distance, self.turn * wheelbase / 2.0)
    }
}

impl Add for Motion {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { distance: self.distance + other.distance, turn: self.turn + other.turn }
    }
}

impl Sub for Motion {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other.scaled(-1.0)
    }
}

impl Sum for Motion {
    fn sum<I: Iterator<Item = Self>>(motions: I) -> Self {
        motions.fold(Self::default(), Add::add)
    }
}

/// The normal equations of the regression of measured on predicted travel, at one extra delay.
#[derive(Debug, Clone, Copy, Default)]
struct NormalEquations {
    predicted_squared: Matrix2<f64>,
    measured_by_predicted: Matrix2<f64>,
    measured_squared: f64,
}

impl NormalEquations {
    fn add(&mut self, other: &Self, weight: f64) {
        self.predicted_squared += other.predicted_squared * weight;
        self.measured_by_predicted += other.measured_by_predicted * weight;
        self.measured_squared += other.measured_squared * weight;
    }

    /// Returns the gains, and how much of the measured travel's sum of squares they explain.
    fn solve(&self) -> (Matrix2<f64>, f64) {
        let prior = Matrix2::identity() * PRIOR_WEIGHT;
        let inverse = (self.predicted_squared + prior).try_inverse().unwrap_or_default();
        let products = self.measured_by_predicted + prior;
        let gains = products * inverse;
        (gains, gains.dot(&products) - prior.trace())
    }

    /// Returns the sum of the squared differences between the measured and the predicted travel.
    fn squared_error(&self) -> f64 {
        self.measured_squared - 2.0 * self.measured_by_predicted.trace()
            + self.predicted_squared.trace()
    }
}

type Block = [NormalEquations; DELAY_COUNT];

/// The sums over a robot's steps, from which its [`Response`] is fitted.
#[derive(Debug, Clone, Default)]
pub(super) struct ResponseSums {
    blocks: Vec<Block>,
    steps: usize,
    /// The distance between the robot's wheels, in metres.
    wheelbase: f64,
}

/// How a robot differs from its ghost. Each estimate is 0 for one that doesn't.
#[derive(Debug, Clone, Copy)]
pub(super) struct Response {
    /// How much later its commands show in the poses, in seconds.
    pub extra_delay: Estimate,
    /// How much faster it drives, as a fraction.
    pub extra_speed: Estimate,
    /// How much faster it turns, as a fraction.
    pub extra_turn: Estimate,
    /// How far it turns to the left where its ghost drives straight, in radians a metre.
    pub veer: Estimate,
    /// The share of its squared errors that these four leave unexplained.
    pub unexplained: f64,
}

impl ResponseSums {
    /// Adds a step. `predicted` gives the ghost's motion in it, under an extra delay in seconds.
    pub fn add(&mut self, measured: Motion, predicted: impl Fn(f64) -> Motion, wheelbase: f64) {
        let measured = measured.wheel_travel(wheelbase);
        if measured.norm().max(predicted(0.0).wheel_travel(wheelbase).norm()) < MIN_WHEEL_TRAVEL {
            return;
        }
        if self.steps.is_multiple_of(STEPS_PER_BLOCK) {
            self.blocks.push([NormalEquations::default(); DELAY_COUNT]);
        }
        self.steps += 1;
        self.wheelbase = wheelbase;
        for (index, sums) in self.blocks.last_mut().into_iter().flatten().enumerate() {
            let predicted = predicted(delay_at(index as f64)).wheel_travel(wheelbase);
            sums.predicted_squared += predicted * predicted.transpose();
            sums.measured_by_predicted += measured * predicted.transpose();
            sums.measured_squared += measured.norm_squared();
        }
    }

    /// Fits one robot's response to its steps in several matches. Returns `None` if they are too
    /// few.
    pub fn fit(matches: &[&Self]) -> Option<Response> {
        let blocks: Vec<&Block> = matches.iter().flat_map(|sums| &sums.blocks).collect();
        let wheelbase = matches.iter().map(|sums| sums.wheelbase).fold(0.0, f64::max);
        let steps: usize = matches.iter().map(|sums| sums.steps).sum();
        if steps < MIN_BLOCKS * STEPS_PER_BLOCK {
            return None;
        }
        let with = |mut total: Block, block: &Block, weight: f64| {
            total.iter_mut().zip(block).for_each(|(sums, other)| sums.add(other, weight));
            total
        };
        let none = [NormalEquations::default(); DELAY_COUNT];
        let total = blocks.iter().fold(none, |total, block| with(total, block, 1.0));
        let values = best_fit(&total, wheelbase);
        let without_each: Vec<[f64; 4]> =
            blocks.iter().map(|block| best_fit(&with(total, block, -1.0), wheelbase)).collect();
        let count = blocks.len() as f64;
        let [extra_delay, extra_speed, extra_turn, veer] = std::array::from_fn(|index| {
            let squares: f64 =
                without_each.iter().map(|it| (it[index] - values[index]).powi(2)).sum();
            Estimate::new(values[index], (squares * (count - 1.0) / count).sqrt())
        });
        let as_it_is = &total[(MAX_EARLINESS / DELAY_STEP).round() as usize];
        let explained = total.iter().map(|sums| sums.solve().1).fold(0.0, f64::max);
        let unexplained = (as_it_is.measured_squared - explained) / as_it_is.squared_error();
        Some(Response { extra_delay, extra_speed, extra_turn, veer, unexplained })
    }
}

fn delay_at(index: f64) -> f64 {
    index * DELAY_STEP - MAX_EARLINESS
}

/// Returns the values of a [`Response`], in the order of its fields.
fn best_fit(sums: &Block, wheelbase: f64) -> [f64; 4] {
    let fits = sums.each_ref().map(NormalEquations::solve);
    let explained = |index: usize| fits[index].1;
    // The best delay is refined by a parabola through its neighbours, so it must have two.
    let best = (1..DELAY_COUNT - 1).max_by(|a, b| explained(*a).total_cmp(&explained(*b)));
    let best = best.unwrap_or(1);
    let curvature = 2.0 * explained(best) - explained(best - 1) - explained(best + 1);
    let slope = (explained(best + 1) - explained(best - 1)) / 2.0;
    let offset = if curvature > 0.0 { (slope / curvature).clamp(-1.0, 1.0) } else { 0.0 };
    let (gains, _) = fits[best];
    let veer = gains[(1, 0)] * 2.0 / wheelbase;
    [delay_at(best as f64 + offset), gains[(0, 0)] - 1.0, gains[(1, 1)] - 1.0, veer]
}
