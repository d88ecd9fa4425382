//! Merges a dynamics measurement into a profile.
//!
//! A profile is the file of an arena's delays, noise and motor response. It lists each measured
//! robot, and also common values that all robots play with. The arena trims each robot: it corrects
//! its motor powers so that it behaves as the common values say.

use botfield_control::{Estimate, MeasuredMotor, MeasuredRobot, Profile, Quantity};
use botfield_core::{Error, Result};

use super::measurement::{DynamicsMeasurement, IdentifiedRobot};
use super::statistics::{average, combined};
use crate::site::DEFAULT_LOW_BATTERY;

/// The common top speed is lowered so that robots still reach it on a low battery. That battery is
/// taken to have at least this share of the voltage at which they were measured.
const MIN_VOLTAGE_RATIO: f64 = 0.8;
/// A motor with a curve responds more slowly below full power. The common lag is its lag at a power
/// this far below full, which the trim can give it with moderate powers.
const CURVE_LAG_SHARE: f64 = 0.3;
/// The common traction is this share of the lowest that was measured. The trim then keeps the tyres
/// from slipping, in which they chatter and can't be predicted.
const TRACTION_MARGIN: f64 = 0.7;

impl DynamicsMeasurement {
    /// Returns the profile `earlier` with this measurement merged in. If both have measured a
    /// quantity, the new value wins if `replaces` is set. Otherwise the two are averaged, weighted
    /// by their certainty.
    ///
    /// Fails if `earlier` lists robots by name and this measurement has a robot without one.
    pub fn profile(&self, earlier: &Profile, replaces: bool) -> Result<Profile> {
        if self.has_unnamed_robot() && !earlier.robots.is_empty() {
            return Err(Error::input(
                "the profile trims its robots by name, and this log doesn't say which one drove",
            )
            .hint("name that robot with --robot, or begin afresh with `--profile typical`"));
        }
        Ok(self.merged_into(earlier, replaces))
    }

    fn has_unnamed_robot(&self) -> bool {
        self.robots.iter().any(|robot| robot.log.name.is_none())
    }

    /// Merges as [`Self::profile`] does, without checking the robots' names.
    pub(super) fn merged_into(&self, earlier: &Profile, replaces: bool) -> Profile {
        let merge = |old: Option<Estimate>, new: Option<Estimate>| {
            if replaces { new.or(old) } else { combined(old, new) }
        };
        let merge_estimate = |profile: &mut Profile, quantity, new| {
            if let Some(estimate) = merge(profile.estimate(quantity), new) {
                profile.set_estimate(quantity, estimate);
            }
        };
        // A fit finds only the total of command and camera delay. So the camera's delay is added to
        // the command delays for the merge, and `split_delay` takes it out again.
        let mut profile = earlier.clone();
        shift_delays(&mut profile, earlier.camera.delay);
        // Only a CSV log lacks the camera's delay. It shows its logger's frame rate and losses,
        // which mustn't replace those that were measured for the camera itself.
        let is_from_logger = !self.shared_estimates.contains_key(&Quantity::CameraDelay)
            && earlier.estimate(Quantity::CameraDelay).is_some();
        for (quantity, new) in self.shared_estimates.iter().filter(|_| !is_from_logger) {
            merge_estimate(&mut profile, *quantity, Some(*new));
        }
        let robots: Vec<MeasuredRobot> =
            self.robots.iter().map(|identified| identified.fit.robot.clone()).collect();
        if self.has_unnamed_robot() {
            let motors: Vec<_> = self.robots.iter().map(|robot| robot.fit.mean_motor).collect();
            clear_unmeasured_terms(&mut profile);
            let had_terms = profile.estimate(Quantity::MotorFriction).is_some();
            let has_terms = motors.iter().any(|motor| motor.friction.is_some());
            for (quantity, new) in averages_over_robots(&robots, &motors) {
                // As for a named robot, the motors' values come from the fuller model alone.
                let is_geometry = matches!(quantity, Quantity::Wheelbase | Quantity::Traction);
                if had_terms == has_terms || is_geometry {
                    merge_estimate(&mut profile, quantity, new);
                } else if let Some(new) = new.filter(|_| has_terms) {
                    profile.set_estimate(quantity, new);
                }
            }
        } else {
            self.robots.iter().for_each(|robot| add_robot(&mut profile, robot, merge));
            set_trimmed_values(&mut profile);
        }
        split_delay(&mut profile, earlier);
        profile
    }
}

/// Rounds to 10 µs, to keep the file readable.
fn round_delay(seconds: f64) -> f64 {
    (seconds * 1e5).round() / 1e5
}

/// Adds `seconds` to the common command delay and to each robot's.
fn shift_delays(profile: &mut Profile, seconds: f64) {
    let shifted = |delay: f64| round_delay((delay + seconds).clamp(0.0, Profile::MAX_DELAY));
    profile.command.delay = shifted(profile.command.delay);
    for delay in profile.robots.iter_mut().flat_map(|robot| &mut robot.delay) {
        delay.value = shifted(delay.value);
    }
}

/// Subtracts the camera's delay from the total delays. If it wasn't measured, it keeps the share of
/// the total that it had in `earlier`.
fn split_delay(profile: &mut Profile, earlier: &Profile) {
    if profile.estimate(Quantity::CommandDelay).is_none() {
        return shift_delays(profile, -earlier.camera.delay);
    }
    let total = profile.command.delay;
    let mut assumed = earlier.clone();
    assumed.set_delay(total);
    let camera =
        profile.estimate(Quantity::CameraDelay).map_or(assumed.camera.delay, |known| known.value);
    // The camera's part can't exceed any robot's total.
    let totals = profile.robots.iter().filter_map(|robot| Some(robot.delay?.value));
    profile.camera.delay = round_delay(totals.fold(camera.min(total), f64::min));
    shift_delays(profile, -profile.camera.delay);
}

/// Adds a robot to the profile, or merges it with the one of the same name by `merge`.
fn add_robot(
    profile: &mut Profile,
    identified: &IdentifiedRobot,
    merge: impl Fn(Option<Estimate>, Option<Estimate>) -> Option<Estimate>,
) {
    let mut robot = identified.fit.robot.clone();
    // A fit that knew the earlier measurement has held its terms where it found none.
    let keeps_terms = identified.log.earlier.is_some();
    let index =
        profile.robots.iter().position(|known| known.name.eq_ignore_ascii_case(&robot.name));
    let mut known = index.map(|index| profile.robots[index].clone()).unwrap_or_default();
    // Gains and dead bands hold only at the voltage at which they were measured, so two sets from
    // different voltages can't be averaged. The new set stays if it is complete.
    if index.is_some() && robot.volts.is_some() && robot.volts != known.volts {
        let is_complete = robot.motors().iter().all(|motor| motor.gain.is_some());
        let dropped = if is_complete { &mut known } else { &mut robot };
        for motor in [&mut dropped.left, &mut dropped.right] {
            motor.gain = None;
            motor.dead_band = None;
        }
        dropped.volts = None;
    }
    // A motor's values mean something else with the model's further terms than without, so two such
    // sets can't be averaged. The fuller one stays, if it is complete.
    let [had_terms, has_terms] = [&known, &robot].map(|robot| robot.left.friction.is_some());
    let is_other_model = if had_terms { !has_terms && !keeps_terms } else { has_terms };
    if known.left.gain.is_some() && is_other_model {
        let is_fuller = has_terms && robot.left.gain.and(robot.right.gain).is_some();
        let dropped = if is_fuller { &mut known } else { &mut robot };
        let MeasuredRobot { name, wheelbase, traction, .. } = std::mem::take(dropped);
        *dropped = MeasuredRobot { name, wheelbase, traction, ..MeasuredRobot::default() };
    }
    robot.volts = robot.volts.or(known.volts);
    let merged_term = |term| {
        let [old, new] = [&known, &robot].map(|robot| robot.model.get(&term).copied());
        Some((term, merge(old, new)?.rounded()))
    };
    robot.model = Quantity::MODEL_TERMS.into_iter().filter_map(merged_term).collect();
    for ((_, quantity, new), (_, _, old)) in robot.estimates_mut().into_iter().zip(known.values()) {
        *new = merge(old, *new)
            .map(Estimate::rounded)
            .filter(|new| quantity.range().contains(&new.value));
    }
    match index {
        Some(index) => profile.robots[index] = robot,
        None => profile.robots.push(robot),
    }
}

/// Takes away the typical robots' terms of the model, since the fitted values hold without them.
fn clear_unmeasured_terms(profile: &mut Profile) {
    let plain = Profile::ideal();
    for term in Quantity::MODEL_TERMS.into_iter().chain([Quantity::MotorFriction]) {
        if let (None, Some(value)) = (profile.estimate(term), plain.get(term)) {
            profile.set(term, value);
        }
    }
}

/// Averages each quantity over all robots.
fn averages_over_robots(
    robots: &[MeasuredRobot],
    motors: &[MeasuredMotor],
) -> Vec<(Quantity, Option<Estimate>)> {
    let basic = [
        (Quantity::CommandDelay, average(robots.iter().map(|robot| robot.delay))),
        (Quantity::Wheelbase, average(robots.iter().map(|robot| robot.wheelbase))),
        (Quantity::Traction, average(robots.iter().map(|robot| robot.traction))),
        (Quantity::Lag, average(motors.iter().map(|motor| motor.lag))),
        (Quantity::TopSpeed, average(motors.iter().map(|motor| motor.gain))),
        (Quantity::DeadBand, average(motors.iter().map(|motor| motor.dead_band))),
        (Quantity::MotorFriction, average(motors.iter().map(|motor| motor.friction))),
    ];
    let terms = Quantity::MODEL_TERMS
        .map(|term| (term, average(robots.iter().map(|robot| robot.model.get(&term).copied()))));
    basic.into_iter().chain(terms).collect()
}

/// Sets the common values to those of a trimmed robot: a straight response with no dead band, motors
/// that brake, tyres that don't slip, and the top speed of the weakest motor on a low battery.
fn set_trimmed_values(profile: &mut Profile) {
    clear_unmeasured_terms(profile);
    let robots = profile.robots.clone();
    let motors: Vec<MeasuredMotor> = robots.iter().flat_map(MeasuredRobot::motors).collect();
    if robots.iter().any(|robot| robot.volts.is_some()) {
        profile.low_battery.get_or_insert(DEFAULT_LOW_BATTERY);
    }
    let top_speeds = robots.iter().flat_map(|robot| {
        let voltage_ratio = profile
            .low_battery
            .zip(robot.volts)
            .map_or(1.0, |(low, volts)| (low / volts).clamp(MIN_VOLTAGE_RATIO, 1.0));
        robot.motors().into_iter().filter_map(move |motor| {
            let gain = motor.gain?;
            let dead_band = motor.dead_band.map_or(0.0, |dead_band| dead_band.value);
            Some(Estimate::new(
                gain.value * (voltage_ratio - dead_band) / (1.0 - dead_band),
                gain.deviation,
            ))
        })
    });
    let weakest = top_speeds.min_by(|a, b| a.value.total_cmp(&b.value));
    let curve = average(robots.iter().map(|robot| robot.model.get(&Quantity::Curve).copied()));
    let lag_factor = 1.0 / (1.0 - CURVE_LAG_SHARE * curve.map_or(0.0, |curve| curve.value));
    for (quantity, estimate) in averages_over_robots(&robots, &motors) {
        let estimate = match quantity {
            Quantity::TopSpeed => weakest,
            Quantity::DeadBand | Quantity::Curve | Quantity::Coasting if weakest.is_some() => {
                estimate.map(|removed| Estimate::new(0.0, removed.deviation))
            }
            Quantity::Lag if weakest.is_some() => estimate.map(|lag| lag.scaled(lag_factor)),
            Quantity::Traction if weakest.is_some() => {
                let tractions = robots.iter().filter_map(|robot| robot.traction);
                let lowest = tractions.min_by(|a, b| a.value.total_cmp(&b.value));
                lowest.map(|lowest| lowest.scaled(TRACTION_MARGIN))
            }
            _ => estimate,
        };
        estimate.into_iter().for_each(|estimate| profile.set_estimate(quantity, estimate));
    }
}
