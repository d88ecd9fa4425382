//! Turns a fit's parameters into estimates with uncertainties, and leaves out those that the log
//! doesn't determine.

use std::ops::Range;

use botfield_control::{Estimate, MeasuredMotor, MeasuredRobot, Quantity};

use super::drive_model::DriveModel;
use super::fit_problem::{FitProblem, slips};
use super::parameters::{self, DEAD_BANDS, DELAY, FRICTIONS, GAINS, LAGS, TRACTION, WHEELBASE};
use super::side_slip;

/// A delay or lag counts as determined if its standard deviation is under this many seconds, or
/// under a fifth of its value.
const MAX_TIME_DEVIATION: f64 = 0.02;
/// A gain or wheelbase counts as determined if its deviation is under this share of its value, and
/// a dead band if its deviation is under this share of full power.
const MAX_RELATIVE_DEVIATION: f64 = 0.04;
/// The traction counts as determined if its deviation is under this share of its value.
const MAX_TRACTION_DEVIATION: f64 = 0.25;
/// Noise and lost commands leave up to about this share of the motion unexplained, even if the model
/// is right.
const USUAL_UNEXPLAINED_SHARE: f64 = 0.03;
/// A value is off by about this many times the share of the motion that a wrong model misses. A fit
/// hides much of a model's error by bending its parameters.
const MISFIT_FACTOR: f64 = 3.0;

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
    /// The share of the measured motion that the model misses.
    pub unexplained_share: f64,
}

/// Turns fitted values into estimates, leaving out those that are too uncertain.
pub(super) fn estimate_parameters(fit_problem: &FitProblem<'_>, values: &[f64]) -> ModelFit {
    let log = fit_problem.log;
    let side_slip = side_slip::estimate(log, fit_problem.windows);
    let mut model = parameters::model(values, log);
    side_slip.iter().for_each(|slip| model.dynamics.handling.side_slip = slip.value);
    let slips = slips(values);
    let unexplained_share = fit_problem.unexplained_share(&model);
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
    let half_latency = mean_of(&[DELAY, DELAY, LAGS[0], LAGS[1]]);
    let mut estimate = |indices: &[usize]| {
        let Estimate { value, mut deviation } =
            fit_problem.is_free(indices[0], slips).then(|| mean_of(indices))?;
        let quantity = parameters::quantity(indices[0]);
        let max_deviation = match quantity {
            Quantity::CommandDelay | Quantity::Lag => {
                deviation = deviation.min(half_latency.value + 2.0 * half_latency.deviation);
                MAX_TIME_DEVIATION.max(value / 5.0)
            }
            Quantity::TopSpeed | Quantity::Wheelbase => MAX_RELATIVE_DEVIATION * value,
            Quantity::DeadBand => MAX_RELATIVE_DEVIATION,
            Quantity::Traction => MAX_TRACTION_DEVIATION * value,
            // The other values hold only together with the further terms, so none is left out.
            _ => f64::INFINITY,
        };
        (deviation < max_deviation)
            .then(|| inflated(quantity, Estimate::new(value, deviation), unexplained_share))
    };
    let mut mean_of_motors = |sides: Range<usize>| MeasuredMotor {
        gain: estimate(&GAINS[sides.clone()]),
        dead_band: estimate(&DEAD_BANDS[sides.clone()]),
        lag: estimate(&LAGS[sides.clone()]),
        friction: estimate(&FRICTIONS[sides]),
    };
    // Side 0 is the left motor, and side 1 the right.
    let [left, right, mean_motor] = [0..1, 1..2, 0..2].map(&mut mean_of_motors);
    let terms = Quantity::MODEL_TERMS
        .into_iter()
        .filter_map(|term| Some((term, estimate(&parameters::indices(term).collect::<Vec<_>>())?)));
    let robot = MeasuredRobot {
        name: log.name.clone().unwrap_or_default(),
        volts: log.volts,
        model: terms
            .chain(side_slip.map(|slip| {
                (Quantity::SideSlip, inflated(Quantity::SideSlip, slip, unexplained_share))
            }))
            .collect(),
        delay: estimate(&[DELAY]),
        wheelbase: estimate(&[WHEELBASE]),
        traction: estimate(&[TRACTION]),
        left,
        right,
    };
    let assumes_equal_motors = fit_problem.has_equal_motors;
    ModelFit { model, robot, mean_motor, assumes_equal_motors, unexplained_share }
}

/// Widens an estimate's deviation for effects that the model lacks. The least amounts are about what
/// fits miss by on other simulators' robots, whose true values are known. They grow with the share
/// of the motion that the model leaves unexplained.
fn inflated(quantity: Quantity, estimate: Estimate, unexplained_share: f64) -> Estimate {
    /// A typical lag, in seconds, and a typical dead band, as a share of full power.
    const TYPICAL_SIZE: f64 = 0.1;
    let Estimate { value, deviation } = estimate;
    let (least, scale) = match quantity {
        Quantity::CommandDelay | Quantity::Lag | Quantity::Ramp => (0.002, value.max(TYPICAL_SIZE)),
        Quantity::DeadBand | Quantity::MotorFriction => (0.003, value.max(TYPICAL_SIZE)),
        Quantity::Traction => (0.08 * value, value),
        _ => (0.005 * value.abs(), value.abs()),
    };
    let misfit = MISFIT_FACTOR * (unexplained_share - USUAL_UNEXPLAINED_SHARE).max(0.0) * scale;
    // The solver's own deviation is doubled, as a safety margin.
    Estimate::new(value, least.hypot(misfit).hypot(2.0 * deviation))
}
