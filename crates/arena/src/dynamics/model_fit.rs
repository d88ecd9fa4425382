//! Fits the drive model to a motion log, and estimates each parameter's uncertainty.
//!
//! A motion log holds one robot's commands and measured poses. A parameter counts as determined if
//! the log fixes it closely enough to be reported.

use std::ops::Range;

use botfield_control::{Estimate, MeasuredMotor, MeasuredRobot, Quantity};
use botfield_core::{Error, GRAVITY, Result};

use super::drive_model::DriveModel;
use super::fit_problem::FitProblem;
use super::motion_log::MotionLog;
use crate::least_squares::unconverged_message;

/// The model with tyre slip is chosen if its cost is under this share of the cost without slip.
const MAX_SLIP_COST_RATIO: f64 = 0.9;
/// The cost that assuming equal motors may add. It ties three parameters, and each may be two
/// standard deviations off, which costs 3 × 2².
const EQUAL_MOTORS_COST_ALLOWANCE: f64 = 12.0;
/// A delay or lag counts as determined if its standard deviation is under this many seconds, or
/// under a fifth of its value.
const MAX_TIME_DEVIATION: f64 = 0.02;
/// A gain or wheelbase counts as determined if its deviation is under this share of its value, and
/// a dead band if its deviation is under this share of full power.
const MAX_RELATIVE_DEVIATION: f64 = 0.04;
/// The traction counts as determined if its deviation is under this share of its value.
const MAX_TRACTION_DEVIATION: f64 = 0.25;
/// The friction coefficients that real tyres can have.
const PLAUSIBLE_TRACTION: Range<f64> = 0.1..3.0;
/// The fit with slip starts from tyres that transmit this share of the highest acceleration in the
/// log, so that they do slip somewhere.
const INITIAL_GRIP_SHARE: f64 = 0.6;
/// How often the first fit reweights the log against outliers. Later fits do so at most once.
const REWEIGHTING_ROUNDS: usize = 3;

/// A fitted model, and those of its parameters that the log determines.
pub(super) struct ModelFit {
    pub model: DriveModel,
    /// The estimates. The delay runs from a command to the pose that shows it, so it includes the
    /// camera's delay.
    pub robot: MeasuredRobot,
    /// The mean of the two motors, which a log may determine even if it can't tell them apart.
    pub mean_motor: MeasuredMotor,
    /// Whether the wheelbase estimate depends on assuming that the two motors are equal.
    pub assumes_equal_motors: bool,
}

/// Fits the model to the samples in `windows`, with and without tyre slip, and keeps the better.
pub(super) fn fit(log: &MotionLog, windows: &[Range<usize>]) -> Result<ModelFit> {
    let mut fit_problem = FitProblem::new(log, windows)?;
    let no_slip = fit_problem.refine(fit_problem.initial_guess.clone(), REWEIGHTING_ROUNDS);
    let mut slip_guess = no_slip.values.clone();
    slip_guess[DriveModel::TRACTION] =
        INITIAL_GRIP_SHARE * fit_problem.peak_acceleration(&no_slip.values) / GRAVITY;
    let is_traction_free = true;
    let slipping = fit_problem.problem(is_traction_free).minimise(slip_guess);
    let slips = slipping.cost < MAX_SLIP_COST_RATIO * no_slip.cost
        && PLAUSIBLE_TRACTION.contains(&slipping.values[DriveModel::TRACTION]);
    let unconstrained = if slips { fit_problem.refine(slipping.values, 1) } else { no_slip };
    let unequal_fit = estimate_parameters(&fit_problem, &unconstrained.values, slips);
    fit_problem.require_plausible(&unequal_fit.model)?;
    if !unconstrained.has_converged {
        return Err(Error::input(unconverged_message("its motors")).hint(
            "drive it for longer, straight and turning at several powers, touching nothing",
        ));
    }
    if unequal_fit.robot.wheelbase.is_some() {
        return Ok(unequal_fit);
    }
    // The wheelbase is undetermined. If the log has only one curvature, a narrower robot looks just
    // like one with a stronger outer motor, so try again with equal motors.
    fit_problem.has_equal_motors = true;
    let equal = fit_problem.problem(slips).minimise(unconstrained.values);
    let mut equal_fit = estimate_parameters(&fit_problem, &equal.values, slips);
    (equal_fit.robot.left, equal_fit.robot.right) = Default::default();
    let is_accepted = equal.has_converged
        && equal_fit.robot.wheelbase.is_some()
        && equal.cost < unconstrained.cost + EQUAL_MOTORS_COST_ALLOWANCE;
    Ok(if is_accepted { equal_fit } else { unequal_fit })
}

/// Turns fitted values into estimates, leaving out those that are too uncertain.
fn estimate_parameters(fit_problem: &FitProblem<'_>, values: &[f64], slips: bool) -> ModelFit {
    let model = DriveModel::from_parameters(values);
    let log = fit_problem.log;
    let mut uncertainty =
        fit_problem.problem(slips).linearise(values.to_vec()).uncertainty(0..values.len());
    let mut mean_of = |indices: &[usize]| {
        let mean = |values: &[f64]| {
            indices.iter().map(|index| values[*index]).sum::<f64>() / indices.len() as f64
        };
        Estimate::new(mean(values), uncertainty.rms_error_of(|values| vec![mean(values)]))
    };
    // This is half the sum of the delay and the motors' mean lag. A log can fix that sum even if it
    // can't tell its parts apart, so a short sum limits how uncertain either part is.
    let half_latency =
        mean_of(&[DriveModel::DELAY, DriveModel::DELAY, DriveModel::LAGS[0], DriveModel::LAGS[1]]);
    let time_if_determined = |time: Estimate| {
        let deviation = time.deviation.min(half_latency.value + 2.0 * half_latency.deviation);
        (deviation < MAX_TIME_DEVIATION.max(time.value / 5.0))
            .then(|| Estimate::new(time.value, deviation))
    };
    let if_determined = |max_relative_deviation: f64, estimate: Estimate| {
        Some(estimate)
            .filter(|estimate| estimate.deviation < max_relative_deviation * estimate.value)
    };
    let mut mean_of_motors = |sides: Range<usize>| MeasuredMotor {
        gain: if_determined(MAX_RELATIVE_DEVIATION, mean_of(&DriveModel::GAINS[sides.clone()])),
        dead_band: Some(mean_of(&DriveModel::DEAD_BANDS[sides.clone()]))
            .filter(|band| band.deviation < MAX_RELATIVE_DEVIATION),
        lag: time_if_determined(mean_of(&DriveModel::LAGS[sides])),
    };
    // Side 0 is the left motor, and side 1 the right.
    let left = mean_of_motors(0..1);
    let right = mean_of_motors(1..2);
    let mut mean_motor = mean_of_motors(0..2);
    let mut robot = MeasuredRobot {
        name: log.name.clone().unwrap_or_default(),
        volts: log.volts,
        delay: time_if_determined(mean_of(&[DriveModel::DELAY])),
        wheelbase: if_determined(MAX_RELATIVE_DEVIATION, mean_of(&[DriveModel::WHEELBASE])),
        traction: if_determined(MAX_TRACTION_DEVIATION, mean_of(&[DriveModel::TRACTION]))
            .filter(|_| slips),
        left,
        right,
    };
    let means = [
        (Quantity::TopSpeed, &mut mean_motor.gain),
        (Quantity::DeadBand, &mut mean_motor.dead_band),
        (Quantity::Lag, &mut mean_motor.lag),
    ];
    for (quantity, slot) in
        robot.estimates_mut().into_iter().map(|(_, quantity, slot)| (quantity, slot)).chain(means)
    {
        slot.iter_mut().for_each(|estimate| inflate_uncertainty(quantity, estimate));
    }
    ModelFit { model, robot, mean_motor, assumes_equal_motors: fit_problem.has_equal_motors }
}

/// Widens an estimate's deviation for effects that the model lacks. The amounts are about what fits
/// miss by on simulated hardware, whose true values are known.
fn inflate_uncertainty(quantity: Quantity, estimate: &mut Estimate) {
    let model_error = match quantity {
        // In seconds.
        Quantity::CommandDelay | Quantity::Lag => 0.002,
        // As a share of full power.
        Quantity::DeadBand => 0.003,
        Quantity::Traction => 0.05 * estimate.value,
        _ => 0.005 * estimate.value,
    };
    // The solver's own deviation is doubled, as a safety margin.
    estimate.deviation = model_error.hypot(2.0 * estimate.deviation);
}
