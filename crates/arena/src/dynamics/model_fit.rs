//! Fits the drive model to a motion log, and estimates each parameter's uncertainty.

use std::ops::Range;

use botfield_control::{Estimate, MeasuredMotor, MeasuredRobot, Quantity};
use botfield_core::{Error, GRAVITY, Result};

use super::drive_model::DriveModel;
use super::fit_problem::FitProblem;
use super::motion_log::MotionLog;
use crate::least_squares::unconverged;

/// The model with tyre slip is chosen if its cost is under this share of the cost without slip.
const MAX_SLIP_COST_RATIO: f64 = 0.9;
/// The cost that assuming equal motors may add: three parameters, each two deviations off.
const EQUAL_MOTORS_COST_ALLOWANCE: f64 = 12.0;
/// A delay or lag counts as determined if its standard deviation is under this many seconds.
const MAX_TIME_DEVIATION: f64 = 0.02;
/// A gain or wheelbase counts as determined if its deviation is under this share of its value, and
/// a dead band if its deviation is under this share of full power.
const MAX_RELATIVE_DEVIATION: f64 = 0.04;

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
    let mut fitting = FitProblem::new(log, windows)?;
    let no_slip = fitting.refine(fitting.initial_guess.clone(), 3);
    let mut slipping = no_slip.values.clone();
    slipping[DriveModel::TRACTION] = 0.6 * fitting.peak_acceleration(&no_slip.values) / GRAVITY;
    let slipping = fitting.problem(true).minimise(slipping);
    let slips = slipping.cost < MAX_SLIP_COST_RATIO * no_slip.cost
        && (0.1..3.0).contains(&slipping.values[DriveModel::TRACTION]);
    let unconstrained = if slips { fitting.refine(slipping.values, 1) } else { no_slip };
    let found = estimate_parameters(&fitting, &unconstrained.values, slips);
    fitting.require_plausible(&found.model)?;
    if !unconstrained.has_converged {
        return Err(Error::input(unconverged("its motors")).hint(
            "drive it for longer, straight and turning at several powers, touching nothing",
        ));
    }
    if found.robot.wheelbase.is_some() {
        return Ok(found);
    }
    // On one circle, a narrower robot looks just like one with a stronger outer motor.
    fitting.has_equal_motors = true;
    let equal = fitting.problem(slips).minimise(unconstrained.values);
    let mut assumed = estimate_parameters(&fitting, &equal.values, slips);
    (assumed.robot.left, assumed.robot.right) = Default::default();
    let is_accepted = equal.has_converged
        && assumed.robot.wheelbase.is_some()
        && equal.cost < unconstrained.cost + EQUAL_MOTORS_COST_ALLOWANCE;
    Ok(if is_accepted { assumed } else { found })
}

/// Turns fitted values into estimates, leaving out those that are too uncertain.
fn estimate_parameters(fitting: &FitProblem<'_>, values: &[f64], slips: bool) -> ModelFit {
    let model = DriveModel::from_parameters(values);
    let log = fitting.log;
    let mut uncertainty =
        fitting.problem(slips).linearise(values.to_vec()).uncertainty(0..values.len());
    let mut mean_of = |indices: &[usize]| {
        let mean = |values: &[f64]| {
            indices.iter().map(|index| values[*index]).sum::<f64>() / indices.len() as f64
        };
        Estimate::new(mean(values), uncertainty.of(|values| vec![mean(values)]))
    };
    let total_latency =
        mean_of(&[DriveModel::DELAY, DriveModel::DELAY, DriveModel::LAGS[0], DriveModel::LAGS[1]]);
    // Neither the delay nor the lag can be more than their sum.
    let seconds = |time: Estimate| {
        let deviation = time.deviation.min(total_latency.value + 2.0 * total_latency.deviation);
        (deviation < MAX_TIME_DEVIATION.max(time.value / 5.0))
            .then(|| Estimate::new(time.value, deviation))
    };
    let within =
        |share: f64, size: Estimate| Some(size).filter(|size| size.deviation < share * size.value);
    let mut motor = |sides: Range<usize>| MeasuredMotor {
        gain: within(MAX_RELATIVE_DEVIATION, mean_of(&DriveModel::GAINS[sides.clone()])),
        dead_band: Some(mean_of(&DriveModel::DEAD_BANDS[sides.clone()]))
            .filter(|band| band.deviation < MAX_RELATIVE_DEVIATION),
        lag: seconds(mean_of(&DriveModel::LAGS[sides])),
    };
    let left = motor(0..1);
    let right = motor(1..2);
    let mut mean_motor = motor(0..2);
    let mut robot = MeasuredRobot {
        name: log.name.clone().unwrap_or_default(),
        volts: log.volts,
        delay: seconds(mean_of(&[DriveModel::DELAY])),
        wheelbase: within(MAX_RELATIVE_DEVIATION, mean_of(&[DriveModel::WHEELBASE])),
        traction: within(0.25, mean_of(&[DriveModel::TRACTION])).filter(|_| slips),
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
    ModelFit { model, robot, mean_motor, assumes_equal_motors: fitting.has_equal_motors }
}

/// Allows for unmodelled effects, by about as much as fits miss the virtual rig's ground truth.
fn inflate_uncertainty(quantity: Quantity, estimate: &mut Estimate) {
    let least = match quantity {
        Quantity::CommandDelay | Quantity::Lag => 0.002,
        Quantity::DeadBand => 0.003,
        Quantity::Traction => 0.05 * estimate.value,
        _ => 0.005 * estimate.value,
    };
    estimate.deviation = least.hypot(2.0 * estimate.deviation);
}
