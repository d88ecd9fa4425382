//! Fits the drive model to a motion log, with as many of its terms as the log supports.
//!
//! A motion log holds one robot's commands and measured poses. A parameter counts as determined if
//! the log fixes it closely enough to be reported.

use std::ops::Range;

use botfield_control::Quantity;
use botfield_core::{Error, GRAVITY, Result};

use super::estimates::{ModelFit, estimate_parameters};
use super::fit_problem::{FitProblem, require_plausible};
use super::motion_log::MotionLog;
use super::parameters::{self, TRACTION};
use crate::least_squares::{Solution, unconverged_message};

/// The model with tyre slip is chosen if its cost is under this share of the cost without slip.
const MAX_SLIP_COST_RATIO: f64 = 0.9;
/// The further terms are fitted if they bring the cost under this share of the cost without them.
const MAX_TERMS_COST_RATIO: f64 = 0.85;
/// They must also lower it by this much. Twelve terms that fit only noise lower it by 12 on average.
const MIN_TERMS_COST_GAIN: f64 = 25.0;
/// The cost that assuming equal motors may add. It ties three parameters, and each may be two
/// standard deviations off, which costs 3 × 2².
const EQUAL_MOTORS_COST_ALLOWANCE: f64 = 12.0;
/// The friction coefficients that real tyres can have.
const PLAUSIBLE_TRACTION: Range<f64> = 0.1..3.0;
/// The fit with slip starts from tyres that transmit this share of the highest acceleration in the
/// log, so that they do slip somewhere.
const INITIAL_GRIP_SHARE: f64 = 0.6;
/// How often a fit reweights the log against outliers.
const REWEIGHTING_ROUNDS: usize = 2;
/// The fit of the further terms starts from these values. At 0, a ramp has too little effect to be
/// found.
const INITIAL_TERMS: [(Quantity, f64); 2] =
    [(Quantity::Ramp, 0.03), (Quantity::MotorFriction, 0.04)];

/// Fits the model to the samples in `windows`.
pub(super) fn fit(log: &MotionLog, windows: &[Range<usize>]) -> Result<ModelFit> {
    let mut fit_problem = FitProblem::new(log, windows)?;
    let no_slip = fit_problem.refine(fit_problem.initial_guess.clone(), REWEIGHTING_ROUNDS);
    let basic = with_slip_if_better(&mut fit_problem, no_slip.clone());
    let unconstrained = with_terms_if_better(&mut fit_problem, no_slip.values, basic);
    let unequal_fit = estimate_parameters(&fit_problem, &unconstrained.values);
    require_plausible(&unequal_fit.model, unequal_fit.unexplained_share)?;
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
    let equal = fit_problem.minimise(unconstrained.values);
    let mut equal_fit = estimate_parameters(&fit_problem, &equal.values);
    (equal_fit.robot.left, equal_fit.robot.right) = Default::default();
    let is_accepted = equal.has_converged
        && equal_fit.robot.wheelbase.is_some()
        && equal.cost < unconstrained.cost + EQUAL_MOTORS_COST_ALLOWANCE;
    Ok(if is_accepted { equal_fit } else { unequal_fit })
}

/// Returns a fit in which the tyres slip, if that is clearly better than `no_slip`.
fn with_slip_if_better(fit_problem: &mut FitProblem<'_>, no_slip: Solution) -> Solution {
    let mut guess = no_slip.values.clone();
    guess[TRACTION] = INITIAL_GRIP_SHARE * fit_problem.peak_acceleration(&guess) / GRAVITY;
    let slipping = fit_problem.minimise(guess);
    let slips = slipping.cost < MAX_SLIP_COST_RATIO * no_slip.cost
        && PLAUSIBLE_TRACTION.contains(&slipping.values[TRACTION]);
    if slips { fit_problem.refine(slipping.values, 1) } else { no_slip }
}

/// Returns a fit with all the terms if that is clearly better than `basic`, and leaves `fit_problem`
/// set up for the one that it returns. The search starts from `guess`, which has no slip.
fn with_terms_if_better(
    fit_problem: &mut FitProblem<'_>,
    mut guess: Vec<f64>,
    basic: Solution,
) -> Solution {
    let mut with_terms = fit_problem.clone();
    with_terms.fits_terms = true;
    for (quantity, value) in INITIAL_TERMS {
        parameters::indices(quantity).for_each(|index| guess[index] = guess[index].max(value));
    }
    let no_slip = with_terms.refine(guess, REWEIGHTING_ROUNDS);
    let full = with_slip_if_better(&mut with_terms, no_slip);
    // Both are judged with the same weights.
    let basic_cost = with_terms.cost(&basic.values);
    let max_cost = (MAX_TERMS_COST_RATIO * basic_cost).min(basic_cost - MIN_TERMS_COST_GAIN);
    if full.cost > max_cost || (basic.has_converged && !full.has_converged) {
        return basic;
    }
    *fit_problem = with_terms;
    full
}
