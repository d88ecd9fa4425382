//! The layout of the vector of parameters that the solver works on, with their priors and bounds.
//!
//! The basic parameters describe motors that are a straight line with a lag. The further terms add
//! friction, coasting and the body's handling. Pairs are ordered left, right.

use std::ops::{Range, RangeInclusive};

use botfield_control::{
    DriveDynamics, HandlingProfile, MotorProfile, NO_SLIP_TRACTION, Profile, Quantity,
};
use botfield_core::Shape;

use super::drive_model::DriveModel;
use super::motion_log::MotionLog;

pub(super) const DELAY: usize = 0;
pub(super) const WHEELBASE: usize = 1;
pub(super) const TRACTION: usize = 2;
pub(super) const GAINS: [usize; 2] = [3, 6];
pub(super) const DEAD_BANDS: [usize; 2] = [4, 7];
pub(super) const LAGS: [usize; 2] = [5, 8];
pub(super) const FRICTIONS: [usize; 2] = [9, 10];
/// The index of the first of [`Quantity::MODEL_TERMS`], which follow in their order.
const FIRST_SHARED_TERM: usize = 11;
pub(super) const BASIC: Range<usize> = 0..FRICTIONS[0];
pub(super) const TERMS: Range<usize> = BASIC.end..FIRST_SHARED_TERM + Quantity::MODEL_TERMS.len();

/// The lowest traction that the solver may try, which keeps divisions by the grip finite.
const MIN_TRACTION: f64 = 1e-3;

/// Returns the quantity whose unit and range a parameter has.
pub(super) fn quantity(index: usize) -> Quantity {
    match index {
        DELAY => Quantity::CommandDelay,
        WHEELBASE => Quantity::Wheelbase,
        TRACTION => Quantity::Traction,
        _ if GAINS.contains(&index) => Quantity::TopSpeed,
        _ if DEAD_BANDS.contains(&index) => Quantity::DeadBand,
        _ if LAGS.contains(&index) => Quantity::Lag,
        _ if FRICTIONS.contains(&index) => Quantity::MotorFriction,
        _ => Quantity::MODEL_TERMS[index - FIRST_SHARED_TERM],
    }
}

/// Returns the indices of all parameters of one quantity.
pub(super) fn indices(wanted: Quantity) -> impl Iterator<Item = usize> {
    (0..TERMS.end).filter(move |index| quantity(*index) == wanted)
}

/// Returns the values that the solver may try.
pub(super) fn bounds(index: usize) -> RangeInclusive<f64> {
    match quantity(index) {
        // An impossible robot must be found, so that its log's wrong units can be named.
        Quantity::TopSpeed | Quantity::Wheelbase | Quantity::CommandDelay => 0.0..=f64::INFINITY,
        Quantity::Traction => MIN_TRACTION..=f64::INFINITY,
        other => other.range(),
    }
}

/// Returns the standard deviation of a parameter's prior around `mean`. It is wider than robots
/// differ, and only fixes what a log leaves open.
pub(super) fn prior_deviation(index: usize, mean: f64) -> f64 {
    match quantity(index) {
        Quantity::TopSpeed | Quantity::Wheelbase => mean,
        Quantity::Traction => f64::INFINITY,
        Quantity::Curve | Quantity::Coasting | Quantity::SharpTurnLoss => 1.0,
        Quantity::MotorFriction | Quantity::Ramp | Quantity::TractionBias => 0.1,
        Quantity::CentreOfMass | Quantity::CasterDrag => 0.02,
        _ => 0.3,
    }
}

/// Returns the parameters of two equal motors with no dead band and no slip. The further terms are
/// those of the robot's earlier measurement, or else have no effect.
pub(super) fn symmetric(log: &MotionLog, [delay, wheelbase, gain, lag]: [f64; 4]) -> Vec<f64> {
    let earlier = log.earlier.clone().unwrap_or_default();
    let frictions = earlier.motors().map(|motor| motor.friction.map_or(0.0, |known| known.value));
    let terms: Profile = earlier.model_terms();
    let basic = [delay, wheelbase, NO_SLIP_TRACTION, gain, 0.0, lag, gain, 0.0, lag];
    let shared = Quantity::MODEL_TERMS.into_iter().filter_map(|term| terms.get(term));
    basic.into_iter().chain(frictions).chain(shared).collect()
}

/// Returns the model that these parameters describe, for the robot of `log`.
pub(super) fn model(values: &[f64], log: &MotionLog) -> DriveModel {
    let term = |wanted| indices(wanted).next().map_or(0.0, |index| values[index]);
    let wheelbase = values[WHEELBASE];
    let dynamics = DriveDynamics {
        wheelbase,
        traction: values[TRACTION],
        // With no radius, a tyre is taken to slip at the same acceleration in a spin as on a straight.
        inertia_per_kilogram: log.radius.map_or(wheelbase * wheelbase / 4.0, |radius| {
            Shape::Circle { radius }.inertia_per_kilogram()
        }),
        gains: GAINS.map(|index| values[index]),
        motors: [0, 1].map(|side| MotorProfile {
            lag: values[LAGS[side]],
            dead_band: values[DEAD_BANDS[side]],
            friction: values[FRICTIONS[side]],
            curve: term(Quantity::Curve),
            coasting: term(Quantity::Coasting),
            ramp: term(Quantity::Ramp),
        }),
        handling: HandlingProfile {
            turn_lag_ratio: term(Quantity::TurnLagRatio),
            turn_loss: term(Quantity::TurnLoss),
            sharp_turn_loss: term(Quantity::SharpTurnLoss),
            centre_of_mass: term(Quantity::CentreOfMass),
            caster_drag: term(Quantity::CasterDrag),
            traction_bias: term(Quantity::TractionBias),
            spin_traction: term(Quantity::SpinTraction),
            side_slip: term(Quantity::SideSlip),
            ..HandlingProfile::default()
        },
    };
    DriveModel { delay: values[DELAY], dynamics }
}
