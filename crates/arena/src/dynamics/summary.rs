//! The result of `botfield calibrate dynamics`, as text and as JSON.
//!
//! A measurement is merged into a profile, the file of an arena's delays, noise and motor response.
//! A quantity is undetermined if the data didn't fix it closely enough.

use std::collections::BTreeMap;
use std::fmt;

use botfield_control::{Estimate, MeasuredRobot, Profile, Quantity};
use botfield_core::statistics::rms;
use serde::Serialize;

use super::measurement::{DynamicsMeasurement, IdentifiedRobot};
use super::statistics::average;

/// One-second predictions with a larger RMS error than this, in millimetres, get a warning.
const POOR_PREDICTION_MM: f64 = 30.0;
/// A fit that misses more than this share of a robot's motion gets a warning.
const MAX_UNEXPLAINED_SHARE: f64 = 0.06;
/// A motor with a stronger curve than this has a driver that coasts.
const COASTING_CURVE: f64 = 0.5;
/// A new wheelbase gets a warning if it differs from the profile's by more than this share.
const WHEELBASE_TOLERANCE: f64 = 0.05;
/// The same for the motors' lag.
const LAG_TOLERANCE: f64 = 0.3;
/// A difference of fewer standard deviations than this gets no warning.
const SIGNIFICANT_DEVIATIONS: f64 = 3.0;

/// The identified values and their validation errors. A value is `None` if it wasn't determined.
#[derive(Debug, Serialize)]
pub struct DynamicsSummary {
    /// The time from a command to the pose that shows it, in seconds.
    pub delay_s: Option<f64>,
    /// The motors' time constant, in seconds.
    pub lag_s: Option<f64>,
    /// The speed at full command, in m/s.
    pub top_speed: Option<f64>,
    /// The distance between the wheels, in metres.
    pub wheelbase: Option<f64>,
    /// The RMS error of one-second predictions on held-out driving, in millimetres.
    pub error_mm: Option<f64>,
    /// The same error for a model with no delay, lag or dead band.
    pub ideal_error_mm: Option<f64>,
    /// The largest error of an obstacle's end position in the held-out pushes, in millimetres.
    pub push_error_mm: Option<f64>,
    /// Every estimate in the updated profile.
    pub values: BTreeMap<Quantity, Estimate>,
    /// The quantities that this measurement didn't determine, even if an earlier one did.
    pub undetermined: Vec<Quantity>,
    /// Each robot's parameters, from this measurement alone.
    pub robots: Vec<MeasuredRobot>,
    /// Reasons to doubt the result, as sentences for the user.
    pub warnings: Vec<String>,
}

impl DynamicsSummary {
    /// Summarises `measurement`, which has already been merged into `profile`.
    pub fn new(measurement: &DynamicsMeasurement, profile: &Profile) -> Self {
        let known = |quantity| profile.estimate(quantity).map(|estimate| estimate.value);
        // This profile holds nothing but the new measurement.
        let replaces = true;
        let new_only = measurement.merged_into(&Profile::ideal(), replaces);
        let is_sought = |quantity: &Quantity| match quantity {
            // These are measured by hand.
            Quantity::Radius
            | Quantity::RobotMass
            | Quantity::ObstacleMass
            | Quantity::BallRadius
            | Quantity::ContactFriction
            | Quantity::BallMass => false,
            Quantity::RollingResistance | Quantity::Restitution => measurement.has_ball,
            // A robot may have none of these, and then needs no value.
            Quantity::MotorFriction => false,
            term if Quantity::MODEL_TERMS.contains(term) => false,
            _ => true,
        };
        let undetermined = Quantity::ALL
            .into_iter()
            .filter(|quantity| is_sought(quantity) && new_only.estimate(*quantity).is_none());
        let [error_mm, ideal_error_mm] = errors_mm(&measurement.robots);
        let push_errors = measurement.pushes.iter().filter_map(|[measured, predicted]| {
            Some(measured.last()?.distance(*predicted.last()?))
        });
        let mut warnings: Vec<String> =
            measurement.exclusions.iter().map(|cause| format!("left out {cause}")).collect();
        for robot in measurement.robots.iter().filter(|robot| robot.fit.assumes_equal_motors) {
            warnings.push(format!(
                "the wheelbase of {} holds only if its two motors are equal: to tell them apart, drive straight and turn both ways",
                robot.display_name()
            ));
        }
        for (quantity, tolerance) in
            [(Quantity::Wheelbase, WHEELBASE_TOLERANCE), (Quantity::Lag, LAG_TOLERANCE)]
        {
            if let Some((new, merged)) = new_only.estimate(quantity).zip(profile.estimate(quantity))
                && (new.value - merged.value).abs()
                    > (tolerance * merged.value).max(SIGNIFICANT_DEVIATIONS * new.deviation)
            {
                warnings.push(format!("this gives a {} of {new}, and the profile as a whole {merged}: is it the same kind of robot, under the right name?", quantity.key()));
            }
        }
        for robot in &measurement.robots {
            if robot.fit.unexplained_share > MAX_UNEXPLAINED_SHARE {
                warnings.push(format!(
                    "the model can't explain {:.0}% of the motion of {}, so its values are rough and their uncertainties were widened: look for a loose wheel, a dragging cable or a slow speed controller",
                    robot.fit.unexplained_share * 100.0,
                    robot.display_name()
                ));
            }
        }
        match error_mm {
            None => warnings.push("too little free driving was left over to try the fit on: drive for longer".into()),
            Some(error) if error > POOR_PREDICTION_MM => warnings.push("the model predicts this driving poorly: look on the page for bumps, slip or a loose wheel".into()),
            Some(_) => {}
        }
        let robots = measurement.robots.iter().map(|identified| {
            let mut robot = identified.fit.robot.clone();
            robot
                .estimates_mut()
                .into_iter()
                .for_each(|(_, _, slot)| *slot = slot.map(Estimate::rounded));
            robot.model.values_mut().for_each(|estimate| *estimate = estimate.rounded());
            if identified.log.name.is_none() {
                robot.name = identified.display_name();
            }
            robot
        });
        // The trim may give the robots a longer lag than their motors have.
        let motors = profile.robots.iter().flat_map(MeasuredRobot::motors);
        let motors_lag = average(motors.map(|motor| motor.lag));
        Self {
            // The total of the command's and the camera's delay, rounded to 10 µs.
            delay_s: known(Quantity::CommandDelay).map(|_| (profile.delay() * 1e5).round() / 1e5),
            lag_s: motors_lag.map(|lag| lag.rounded().value).or(known(Quantity::Lag)),
            top_speed: known(Quantity::TopSpeed),
            wheelbase: known(Quantity::Wheelbase),
            error_mm,
            ideal_error_mm,
            push_error_mm: push_errors.reduce(f64::max).map(millimetres),
            values: Quantity::ALL
                .into_iter()
                .filter_map(|quantity| Some((quantity, profile.estimate(quantity)?)))
                .collect(),
            undetermined: undetermined.collect(),
            robots: robots.collect(),
            warnings,
        }
    }

    /// Whether any of the delay, lag, top speed and wheelbase was determined.
    pub fn has_dynamics(&self) -> bool {
        let wanted =
            [Quantity::CommandDelay, Quantity::Lag, Quantity::TopSpeed, Quantity::Wheelbase];
        !wanted.iter().all(|quantity| self.undetermined.contains(quantity))
    }

    /// Returns a sentence on each validation error, and on drivers that coast.
    pub(super) fn accuracy_sentences(&self) -> Vec<String> {
        let driving = self.error_mm.zip(self.ideal_error_mm).map(|(error, ideal)| {
            format!("On driving that the fit didn't use, one-second predictions miss by {error} mm RMS. With no delay, lag or dead band they would miss by {ideal} mm.")
        });
        let pushing = self.push_error_mm.map(|error| {
            format!(
                "An obstacle that is pushed for a second ends within {error} mm of its prediction."
            )
        });
        let coasts = |robot: &MeasuredRobot| {
            robot.model.get(&Quantity::Curve).is_some_and(|curve| curve.value > COASTING_CURVE)
        };
        let coasting = self.robots.iter().any(coasts).then(|| {
            "The motor drivers coast between their pulses. The model allows for that, but drivers that are wired to brake make a robot quicker and steadier.".into()
        });
        driving.into_iter().chain(pushing).chain(coasting).collect()
    }

    /// Returns each quantity's key, with its value or the reason that it has none.
    pub(super) fn rows(&self) -> Vec<(&'static str, String)> {
        let row = |quantity: Quantity| {
            let text = match (self.values.get(&quantity), self.undetermined.contains(&quantity)) {
                (Some(estimate), false) => {
                    format!("{estimate} {}", short_unit(quantity)).trim_end().to_owned()
                }
                (Some(estimate), true) => {
                    format!("{estimate} {}, as measured before", short_unit(quantity))
                }
                (None, true) => format!("not determined: {}", why_undetermined(quantity)),
                (None, false) => return None,
            };
            Some((quantity.key(), text))
        };
        Quantity::ALL.into_iter().filter_map(row).collect()
    }
}

/// Returns the RMS prediction errors of the fitted and the ideal model, in millimetres.
pub(super) fn errors_mm(robots: &[IdentifiedRobot]) -> [Option<f64>; 2] {
    let predictions = || robots.iter().flat_map(|robot| &robot.validation.predictions);
    [0, 1].map(|index| {
        predictions().next().map(|_| {
            millimetres(rms(predictions().map(|prediction| prediction.end_errors()[index])))
        })
    })
}

/// Converts to millimetres, rounded to two decimals.
fn millimetres(metres: f64) -> f64 {
    (metres * 1e5).round() / 100.0
}

pub(super) fn short_unit(quantity: Quantity) -> &'static str {
    match quantity.unit() {
        "seconds" => "s",
        "metres" => "m",
        "radians" => "rad",
        "metres a second" => "m/s",
        "pictures a second" => "Hz",
        _ => "",
    }
}

fn why_undetermined(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::CommandDelay | Quantity::Lag => "it takes sudden changes of command",
        Quantity::DeadBand | Quantity::TopSpeed => "it takes forward driving at several powers",
        Quantity::Wheelbase => "it takes several rates of turn, and several speeds",
        Quantity::Traction => "no tyre was seen to slip",
        Quantity::FloorFriction => {
            "it takes a drive or a match in which an obstacle is pushed, in the open"
        }
        Quantity::RollingResistance => {
            "it takes a ball that rolls freely, in view: begin with it in the open"
        }
        Quantity::Restitution => {
            "it takes a ball that bounces off a wall, in view: begin with it in the open"
        }
        Quantity::CameraDelay => "a log shows only the whole delay, so its share is assumed",
        Quantity::CommandJitter | Quantity::CommandLoss => "it takes the robots' own reports",
        _ => "it takes more poses, at several speeds",
    }
}

impl fmt::Display for DynamicsSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().iter().try_for_each(|(key, text)| writeln!(f, "  {key:27}{text}"))?;
        if let Some(delay) = self.delay_s {
            writeln!(f, "A command shows in a pose after {:.0} ms.", delay * 1000.0)?;
        }
        self.accuracy_sentences().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        self.warnings.iter().try_for_each(|line| writeln!(f, "warning: {line}"))
    }
}
