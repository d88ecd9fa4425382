//! Fits the model to a log, and says how sure each value is.

use std::ops::Range;

use botfield_control::{Estimate, MeasuredMotor, MeasuredRobot, Quantity};
use botfield_core::{Error, GRAVITY, Result};

use super::fitting::Fitting;
use super::log::Log;
use super::model::Model;
use crate::least_squares::unconverged;

/// Slip is believed if it leaves no more than this share of the squared error.
const SLIP_EVIDENCE: f64 = 0.9;
/// What equal motors may add to the squared error: three values, each off by two deviations.
const EQUAL_MOTORS_DOUBT: f64 = 12.0;
/// A value is determined if its uncertainty is under these seconds, or this share of it or of full power.
const SURE: (f64, f64) = (0.02, 0.04);

pub(super) struct Fit {
    pub model: Model,
    /// Its delay runs to the pose that shows a command, and so includes the camera's.
    pub robot: MeasuredRobot,
    /// The means of both motors, which a log may determine although it can't tell them apart.
    pub both: MeasuredMotor,
    /// Whether the wheelbase rests on taking the two motors to be equal.
    pub assumes_equal_motors: bool,
}

pub(super) fn fit(log: &Log, windows: &[Range<usize>]) -> Result<Fit> {
    let mut fitting = Fitting::new(log, windows)?;
    let firm = fitting.refine(fitting.guess.clone(), 3);
    let mut slipping = firm.values.clone();
    slipping[Model::TRACTION] = 0.6 * fitting.hardest_pull(&firm.values) / GRAVITY;
    let slipping = fitting.problem(true).minimise(slipping);
    let slips = slipping.cost < SLIP_EVIDENCE * firm.cost
        && (0.1..3.0).contains(&slipping.values[Model::TRACTION]);
    let free = if slips { fitting.refine(slipping.values, 1) } else { firm };
    let found = conclude(&fitting, &free.values, slips);
    fitting.require_a_match(&found.model)?;
    if !free.has_converged {
        return Err(Error::input(unconverged("its motors")).hint(
            "drive it for longer, straight and turning at several powers, touching nothing",
        ));
    }
    if found.robot.wheelbase.is_some() {
        return Ok(found);
    }
    // On one circle, a narrower robot looks just like one with a stronger outer motor.
    fitting.has_equal_motors = true;
    let equal = fitting.problem(slips).minimise(free.values);
    let mut assumed = conclude(&fitting, &equal.values, slips);
    (assumed.robot.left, assumed.robot.right) = Default::default();
    let holds = equal.has_converged
        && assumed.robot.wheelbase.is_some()
        && equal.cost < free.cost + EQUAL_MOTORS_DOUBT;
    Ok(if holds { assumed } else { found })
}

fn conclude(fitting: &Fitting<'_>, values: &[f64], slips: bool) -> Fit {
    let (model, log) = (Model::from_values(values), fitting.log);
    let mut uncertainty =
        fitting.problem(slips).linearise(values.to_vec()).uncertainty(0..values.len());
    let mut mean_of = |indices: &[usize]| {
        let mean = |values: &[f64]| {
            indices.iter().map(|index| values[*index]).sum::<f64>() / indices.len() as f64
        };
        Estimate::new(mean(values), uncertainty.of(|values| vec![mean(values)]))
    };
    let lateness = mean_of(&[Model::DELAY, Model::DELAY, Model::LAGS[0], Model::LAGS[1]]);
    // Neither the delay nor the lag can be more than their sum.
    let seconds = |time: Estimate| {
        let deviation = time.deviation.min(lateness.value + 2.0 * lateness.deviation);
        (deviation < SURE.0.max(time.value / 5.0)).then(|| Estimate::new(time.value, deviation))
    };
    let within =
        |share: f64, size: Estimate| Some(size).filter(|size| size.deviation < share * size.value);
    let mut motor = |sides: Range<usize>| MeasuredMotor {
        gain: within(SURE.1, mean_of(&Model::GAINS[sides.clone()])),
        dead_band: Some(mean_of(&Model::DEAD_BANDS[sides.clone()]))
            .filter(|band| band.deviation < SURE.1),
        lag: seconds(mean_of(&Model::LAGS[sides])),
    };
    let (left, right, mut both) = (motor(0..1), motor(1..2), motor(0..2));
    let mut robot = MeasuredRobot {
        name: log.name.clone().unwrap_or_default(),
        volts: log.volts,
        delay: seconds(mean_of(&[Model::DELAY])),
        wheelbase: within(SURE.1, mean_of(&[Model::WHEELBASE])),
        traction: within(0.25, mean_of(&[Model::TRACTION])).filter(|_| slips),
        left,
        right,
    };
    let means = [
        (Quantity::TopSpeed, &mut both.gain),
        (Quantity::DeadBand, &mut both.dead_band),
        (Quantity::Lag, &mut both.lag),
    ];
    for (quantity, slot) in
        robot.slots().into_iter().map(|(_, quantity, slot)| (quantity, slot)).chain(means)
    {
        slot.iter_mut().for_each(|estimate| widen(quantity, estimate));
    }
    Fit { model, robot, both, assumes_equal_motors: fitting.has_equal_motors }
}

/// Allows for what the model leaves out, by about as much as fits miss the virtual rig's truth.
fn widen(quantity: Quantity, estimate: &mut Estimate) {
    let least = match quantity {
        Quantity::CommandDelay | Quantity::Lag => 0.002,
        Quantity::DeadBand => 0.003,
        Quantity::Traction => 0.05 * estimate.value,
        _ => 0.005 * estimate.value,
    };
    estimate.deviation = least.hypot(2.0 * estimate.deviation);
}
