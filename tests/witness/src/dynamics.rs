//! Compares a calibration with the witness's true values and true motion.

use std::fmt;
use std::path::Path;

use botfield_control::{Estimate, Quantity};
use botfield_core::Result;

use crate::ghosts::{self, CAUSES, Divergences};
use crate::{Calibration, Target, free_driving};

/// The limits on one-second predictions with braking and with coasting drivers, in millimetres RMS.
const MAX_BRAKING_ERROR_MM: f64 = 10.0;
const MAX_COASTING_ERROR_MM: f64 = 20.0;
const MAX_SPEED_ERROR_PERCENT: f64 = 5.0;
/// How often in a minute ghosts may part, with braking drivers.
const MAX_DIVERGENCES_PER_MINUTE: f64 = 5.0;

/// A fitted value beside the true one.
struct Comparison {
    name: String,
    fitted: Option<Estimate>,
    truth: f64,
}

impl Comparison {
    /// It is infinite for a value that wasn't determined.
    fn percent_off(&self) -> f64 {
        self.fitted.map_or(f64::INFINITY, |fitted| (fitted.value / self.truth - 1.0) * 100.0)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, fitted, truth } = self;
        write!(f, "{name:32}true {truth:.4}, ")?;
        let Some(Estimate { value, deviation }) = fitted else {
            return write!(f, "not determined");
        };
        let (percent, deviations) = (self.percent_off(), (value - truth) / deviation);
        write!(
            f,
            "fitted {value:.4} ± {deviation:.4}: {percent:+5.1}%, {deviations:+5.1} deviations"
        )
    }
}

/// How well one arena's fitted simulator agrees with the witness.
pub struct DynamicsReport {
    arena: u64,
    coasts: bool,
    /// The error that the fit itself reports, in millimetres.
    stated_error_mm: Option<f64>,
    warnings: Vec<String>,
    /// For each trimmed robot, the RMS error of one-second predictions against true poses.
    prediction_errors_mm: Vec<f64>,
    /// Each motor's speed at full power, and each trimmed robot's at command 1.
    speeds: Vec<Comparison>,
    other_values: Vec<Comparison>,
    divergences: Divergences,
}

impl DynamicsReport {
    /// Drives the robots freely for a minute, and lets them play `duels` matches. The drive and the
    /// replays are left in the folder `keep`.
    pub fn measure(calibration: &Calibration, duels: usize, keep: Option<&Path>) -> Result<Self> {
        let Calibration { arena, profile, summary, truth, .. } = calibration;
        let driving = free_driving::measure(calibration, keep)?;
        let (mut speeds, mut other_values) = (Vec::new(), Vec::new());
        for ((fitted, truth), driven) in profile.robots.iter().zip(&truth.robots).zip(&driving) {
            let name = &fitted.name;
            let compare =
                |key, fitted, truth| Comparison { name: format!("{name}'s {key}"), fitted, truth };
            let top_speed = profile.estimate(Quantity::TopSpeed);
            speeds.extend([
                compare("left gain", fitted.left.gain, truth.gains[0]),
                compare("right gain", fitted.right.gain, truth.gains[1]),
                compare("top speed, full battery", top_speed, driven.top_speeds[0]),
                compare("top speed, low battery", top_speed, driven.top_speeds[1]),
            ]);
            other_values.extend([
                compare("wheelbase", fitted.wheelbase, truth.wheelbase),
                compare("traction", fitted.traction, truth.traction),
            ]);
        }
        let of_ball = [Quantity::RollingResistance, Quantity::Restitution];
        for (quantity, truth) in of_ball.into_iter().zip(truth.ball.into_iter().flatten()) {
            let (name, fitted) = (quantity.key().into(), profile.estimate(quantity));
            other_values.push(Comparison { name, fitted, truth });
        }
        Ok(Self {
            arena: *arena,
            coasts: truth.coasts,
            stated_error_mm: summary.error_mm,
            warnings: summary.warnings.clone(),
            prediction_errors_mm: driving
                .iter()
                .map(|robot| robot.prediction_error * 1e3)
                .collect(),
            speeds,
            other_values,
            divergences: ghosts::measure(calibration, duels, keep)?,
        })
    }
}

fn driver_kind(coasts: bool) -> &'static str {
    if coasts { "coasting" } else { "braking" }
}

impl fmt::Display for DynamicsReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Arena {}, with {} drivers", self.arena, driver_kind(self.coasts))?;
        let stated = self.stated_error_mm.unwrap_or(f64::NAN);
        let errors = &self.prediction_errors_mm;
        writeln!(f, "  one-second predictions miss by {errors:.1?} mm, and the fit says {stated}")?;
        self.warnings.iter().try_for_each(|line| writeln!(f, "  the fit warns: {line}"))?;
        let mut values = self.speeds.iter().chain(&self.other_values);
        values.try_for_each(|comparison| writeln!(f, "  {comparison}"))?;
        let Divergences { counts, minutes, pauses } = &self.divergences;
        if *minutes > 0.0 {
            let rate = f64::from(counts.iter().sum::<u32>()) / minutes;
            write!(
                f,
                "  ghosts part {rate:.1} times a minute in {minutes:.1} minutes, after touching"
            )?;
            let causes =
                CAUSES.iter().zip(counts).map(|((name, _), count)| format!("{name}: {count}"));
            writeln!(f, " {}", causes.collect::<Vec<_>>().join(", "))?;
        }
        pauses.iter().try_for_each(|cause| writeln!(f, "  the arena paused: {cause}"))
    }
}

/// Returns the targets for each kind of driver that the reports have. The worst robot and the worst
/// speed count, and divergences are pooled.
pub fn dynamics_targets(reports: &[DynamicsReport]) -> Vec<Target> {
    let mut targets = Vec::new();
    for (coasts, max_error) in [(false, MAX_BRAKING_ERROR_MM), (true, MAX_COASTING_ERROR_MM)] {
        let of_kind = || reports.iter().filter(|report| report.coasts == coasts);
        let name = |figure| format!("{} drivers: {figure}", driver_kind(coasts));
        // Without its sign, a value that isn't a number is the greatest.
        let errors = of_kind().flat_map(|report| &report.prediction_errors_mm).map(|mm| mm.abs());
        targets.extend(errors.max_by(f64::total_cmp).map(|worst| {
            Target::at_most(name("worst robot's one-second error, mm RMS"), worst, max_error)
        }));
        let speeds = of_kind().flat_map(|report| &report.speeds);
        targets.extend(speeds.map(|speed| speed.percent_off().abs()).max_by(f64::total_cmp).map(
            |worst| Target::at_most(name("worst top speed, % off"), worst, MAX_SPEED_ERROR_PERCENT),
        ));
        let minutes: f64 = of_kind().map(|report| report.divergences.minutes).sum();
        if !coasts && minutes > 0.0 {
            let count: u32 = of_kind().flat_map(|report| report.divergences.counts).sum();
            let (name, rate) = (name("ghosts that part in a minute"), f64::from(count) / minutes);
            targets.push(Target::at_most(name, rate, MAX_DIVERGENCES_PER_MINUTE));
        }
    }
    targets
}
