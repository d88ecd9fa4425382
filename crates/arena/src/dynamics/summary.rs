//! The result of `calibrate dynamics`, for people and as JSON.

use std::collections::BTreeMap;
use std::fmt;

use botfield_control::{Estimate, MeasuredRobot, Profile, Quantity};
use botfield_core::statistics::rms;
use serde::Serialize;

use super::{DynamicsMeasurement, Studied};

/// One-second predictions that miss by more millimetres than this deserve a look at the page.
const POOR_MM: f64 = 30.0;

/// What is absent was not determined.
#[derive(Debug, Serialize)]
pub struct DynamicsSummary {
    pub delay_s: Option<f64>,
    pub lag_s: Option<f64>,
    pub top_speed: Option<f64>,
    pub wheelbase: Option<f64>,
    pub error_mm: Option<f64>,
    pub ideal_error_mm: Option<f64>,
    /// The worst of the pushes that the fit didn't use.
    pub push_error_mm: Option<f64>,
    /// The profile's.
    pub values: BTreeMap<Quantity, Estimate>,
    /// By this measurement, whatever an earlier one found.
    pub undetermined: Vec<Quantity>,
    /// As this measurement found them.
    pub robots: Vec<MeasuredRobot>,
    pub warnings: Vec<String>,
}

impl DynamicsSummary {
    pub fn new(measurement: &DynamicsMeasurement, profile: &Profile) -> Self {
        let known = |quantity| profile.estimate(quantity).map(|estimate| estimate.value);
        let alone = measurement.added_to(&Profile::ideal(), true);
        let is_weighed = |quantity: &Quantity| {
            matches!(quantity, Quantity::Radius | Quantity::RobotMass | Quantity::ObstacleMass)
        };
        let undetermined = Quantity::ALL
            .into_iter()
            .filter(|quantity| !is_weighed(quantity) && alone.estimate(*quantity).is_none());
        let [error_mm, ideal_error_mm] = errors_mm(&measurement.robots);
        let ends = measurement.pushes.iter().filter_map(|[measured, predicted]| {
            Some(measured.last()?.distance(*predicted.last()?))
        });
        let mut warnings: Vec<String> =
            measurement.left_out.iter().map(|cause| format!("left out {cause}")).collect();
        for robot in measurement.robots.iter().filter(|robot| robot.fit.assumes_equal_motors) {
            warnings.push(format!(
                "the wheelbase of {} holds only if its two motors are equal: to tell them apart, drive straight and turn both ways",
                robot.title()
            ));
        }
        for (quantity, share) in [(Quantity::Wheelbase, 0.05), (Quantity::Lag, 0.3)] {
            if let Some((new, all)) = alone.estimate(quantity).zip(profile.estimate(quantity))
                && (new.value - all.value).abs() > (share * all.value).max(3.0 * new.deviation)
            {
                warnings.push(format!("this gives a {} of {new}, and the profile as a whole {all}: is it the same kind of robot, under the right name?", quantity.key()));
            }
        }
        match error_mm {
            None => warnings.push("too little free driving was left over to try the fit on: drive for longer".into()),
            Some(error) if error > POOR_MM => warnings.push("the model predicts this driving poorly: look on the page for bumps, slip or a loose wheel".into()),
            Some(_) => {}
        }
        let robots = measurement.robots.iter().map(|studied| {
            let mut robot = studied.fit.robot.clone();
            robot.slots().into_iter().for_each(|(_, _, slot)| *slot = slot.map(Estimate::rounded));
            if studied.log.name.is_none() {
                robot.name = studied.title();
            }
            robot
        });
        Self {
            delay_s: known(Quantity::CommandDelay).map(|_| (profile.delay() * 1e5).round() / 1e5),
            lag_s: known(Quantity::Lag),
            top_speed: known(Quantity::TopSpeed),
            wheelbase: known(Quantity::Wheelbase),
            error_mm,
            ideal_error_mm,
            push_error_mm: ends.reduce(f64::max).map(millimetres),
            values: Quantity::ALL
                .into_iter()
                .filter_map(|quantity| Some((quantity, profile.estimate(quantity)?)))
                .collect(),
            undetermined: undetermined.collect(),
            robots: robots.collect(),
            warnings,
        }
    }

    /// Whether it says anything of how the robots move.
    pub fn has_dynamics(&self) -> bool {
        let wanted =
            [Quantity::CommandDelay, Quantity::Lag, Quantity::TopSpeed, Quantity::Wheelbase];
        !wanted.iter().all(|quantity| self.undetermined.contains(quantity))
    }

    /// How well it predicts, in a sentence each.
    pub(super) fn verdicts(&self) -> Vec<String> {
        let driving = self.error_mm.zip(self.ideal_error_mm).map(|(error, ideal)| {
            format!("On driving that the fit didn't use, one-second predictions miss by {error} mm RMS. With no delay, lag or dead band they would miss by {ideal} mm.")
        });
        let pushing = self.push_error_mm.map(|error| {
            format!(
                "An obstacle that is pushed for a second ends within {error} mm of its prediction."
            )
        });
        driving.into_iter().chain(pushing).collect()
    }

    /// Each value's key, and the value or why there is none.
    pub(super) fn rows(&self) -> Vec<(&'static str, String)> {
        let row = |quantity: Quantity| {
            let text = match (self.values.get(&quantity), self.undetermined.contains(&quantity)) {
                (Some(estimate), false) => {
                    format!("{estimate} {}", short_unit(quantity)).trim_end().to_owned()
                }
                (Some(estimate), true) => {
                    format!("{estimate} {}, as measured before", short_unit(quantity))
                }
                (None, true) => format!("not determined: {}", what_it_takes(quantity)),
                (None, false) => return None,
            };
            Some((quantity.key(), text))
        };
        Quantity::ALL.into_iter().filter_map(row).collect()
    }
}

/// Of the model and of the ideal one.
pub(super) fn errors_mm(robots: &[Studied]) -> [Option<f64>; 2] {
    let predictions = || robots.iter().flat_map(|robot| &robot.trial.predictions);
    [0, 1].map(|index| {
        predictions().next().map(|_| millimetres(rms(predictions().map(|one| one.misses()[index]))))
    })
}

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

fn what_it_takes(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::CommandDelay | Quantity::Lag => "it takes sudden changes of command",
        Quantity::DeadBand | Quantity::TopSpeed => "it takes forward driving at several powers",
        Quantity::Wheelbase => "it takes several rates of turn, and several speeds",
        Quantity::Traction => "no tyre was seen to slip",
        Quantity::FloorFriction => {
            "it takes a drive or a match in which an obstacle is pushed, in the open"
        }
        Quantity::CameraDelay => "a log shows only the whole delay, so its share is assumed",
        Quantity::CommandJitter | Quantity::CommandLoss => "it takes the robots' own reports",
        _ => "it takes more poses, at several speeds",
    }
}

impl fmt::Display for DynamicsSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().iter().try_for_each(|(key, text)| writeln!(f, "  {key:25}{text}"))?;
        if let Some(delay) = self.delay_s {
            writeln!(f, "A command shows in a pose after {:.0} ms.", delay * 1000.0)?;
        }
        self.verdicts().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        self.warnings.iter().try_for_each(|line| writeln!(f, "warning: {line}"))
    }
}
