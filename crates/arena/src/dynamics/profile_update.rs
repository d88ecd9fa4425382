//! Merges a dynamics measurement into a profile.

use botfield_control::{Estimate, MeasuredMotor, MeasuredRobot, Profile, Quantity};
use botfield_core::{Error, Result};

use super::measurement::DynamicsMeasurement;
use super::statistics::{average, combined};
use crate::site::DEFAULT_LOW_BATTERY;

/// Robots are never slowed to suit a battery with less than this share of the measured voltage.
const MIN_VOLTAGE_RATIO: f64 = 0.8;

impl DynamicsMeasurement {
    /// Returns `earlier` with this measurement merged in. A quantity that both have measured is
    /// averaged by its uncertainty, unless `replaces` is set and the new value wins.
    ///
    /// Fails if `earlier` trims robots by name and this measurement has a robot without one.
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
        let add = |profile: &mut Profile, quantity, new| {
            if let Some(estimate) = merge(profile.estimate(quantity), new) {
                profile.set_estimate(quantity, estimate);
            }
        };
        // A fit finds only the total of command and camera delay, so totals are merged.
        let mut profile = earlier.clone();
        shift_delays(&mut profile, earlier.camera.delay);
        // A CSV log shows its logger's rate and losses, which mustn't replace the camera's own.
        let is_from_logger = !self.shared_estimates.contains_key(&Quantity::CameraDelay)
            && earlier.estimate(Quantity::CameraDelay).is_some();
        for (quantity, new) in self.shared_estimates.iter().filter(|_| !is_from_logger) {
            add(&mut profile, *quantity, Some(*new));
        }
        let robots: Vec<MeasuredRobot> =
            self.robots.iter().map(|identified| identified.fit.robot.clone()).collect();
        if self.has_unnamed_robot() {
            let motors: Vec<_> = self.robots.iter().map(|robot| robot.fit.mean_motor).collect();
            fleet_averages(&robots, &motors)
                .into_iter()
                .for_each(|(quantity, new)| add(&mut profile, quantity, new));
        } else {
            robots.into_iter().for_each(|robot| add_robot(&mut profile, robot, merge));
            set_trimmed_values(&mut profile);
        }
        split_delay(&mut profile, earlier);
        profile
    }
}

/// Adds `seconds` to the common command delay and to each robot's.
fn shift_delays(profile: &mut Profile, seconds: f64) {
    let shifted =
        |delay: f64| ((delay + seconds).clamp(0.0, Profile::MAX_DELAY) * 1e5).round() / 1e5;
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
    let totals = profile.robots.iter().filter_map(|robot| Some(robot.delay?.value));
    profile.camera.delay = (totals.fold(camera.min(total), f64::min) * 1e5).round() / 1e5;
    shift_delays(profile, -profile.camera.delay);
}

/// Adds a robot to the profile, or merges it with the one of the same name by `merge`.
fn add_robot(
    profile: &mut Profile,
    mut robot: MeasuredRobot,
    merge: impl Fn(Option<Estimate>, Option<Estimate>) -> Option<Estimate>,
) {
    let index =
        profile.robots.iter().position(|known| known.name.eq_ignore_ascii_case(&robot.name));
    let mut known = index.map(|index| profile.robots[index].clone()).unwrap_or_default();
    // Gains and dead bands hold at one voltage, so of two sets only one can stay.
    if index.is_some() && robot.volts.is_some() && robot.volts != known.volts {
        let is_complete = robot.motors().iter().all(|motor| motor.gain.is_some());
        let dropped = if is_complete { &mut known } else { &mut robot };
        for motor in [&mut dropped.left, &mut dropped.right] {
            motor.gain = None;
            motor.dead_band = None;
        }
        dropped.volts = None;
    }
    robot.volts = robot.volts.or(known.volts);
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

/// Averages each quantity over all robots.
fn fleet_averages(
    robots: &[MeasuredRobot],
    motors: &[MeasuredMotor],
) -> [(Quantity, Option<Estimate>); 6] {
    [
        (Quantity::CommandDelay, average(robots.iter().map(|robot| robot.delay))),
        (Quantity::Wheelbase, average(robots.iter().map(|robot| robot.wheelbase))),
        (Quantity::Traction, average(robots.iter().map(|robot| robot.traction))),
        (Quantity::Lag, average(motors.iter().map(|motor| motor.lag))),
        (Quantity::TopSpeed, average(motors.iter().map(|motor| motor.gain))),
        (Quantity::DeadBand, average(motors.iter().map(|motor| motor.dead_band))),
    ]
}

/// Sets the common values to those of a trimmed robot: no dead band, and the top speed of the
/// weakest motor on a low battery.
fn set_trimmed_values(profile: &mut Profile) {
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
            let band = motor.dead_band.map_or(0.0, |band| band.value);
            Some(Estimate::new(gain.value * (voltage_ratio - band) / (1.0 - band), gain.deviation))
        })
    });
    let weakest = top_speeds.min_by(|a, b| a.value.total_cmp(&b.value));
    for (quantity, estimate) in fleet_averages(&robots, &motors) {
        let estimate = match quantity {
            Quantity::TopSpeed => weakest,
            Quantity::DeadBand if weakest.is_some() => {
                estimate.map(|band| Estimate::new(0.0, band.deviation))
            }
            _ => estimate,
        };
        estimate.into_iter().for_each(|estimate| profile.set_estimate(quantity, estimate));
    }
}
