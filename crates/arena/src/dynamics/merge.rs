//! Writes a measurement into a profile.

use botfield_control::{Estimate, MeasuredMotor, MeasuredRobot, Profile, Quantity};
use botfield_core::{Error, Result};

use super::DynamicsMeasurement;
use super::statistics::{average, combined};
use crate::site::USUAL_LOW_BATTERY;

/// Robots are never slowed to suit a battery with less than this share of the measured volts.
const MOST_SAG: f64 = 0.8;

impl DynamicsMeasurement {
    /// `earlier` with this added. What both have measured is weighed together, unless this `replaces` it.
    pub fn profile(&self, earlier: &Profile, replaces: bool) -> Result<Profile> {
        if self.is_nameless() && !earlier.robots.is_empty() {
            return Err(Error::input(
                "the profile trims its robots by name, and this log doesn't say which one drove",
            )
            .hint("name that robot with --robot, or begin afresh with `--profile typical`"));
        }
        Ok(self.added_to(earlier, replaces))
    }

    fn is_nameless(&self) -> bool {
        self.robots.iter().any(|robot| robot.log.name.is_none())
    }

    pub(super) fn added_to(&self, earlier: &Profile, replaces: bool) -> Profile {
        let weigh = |old: Option<Estimate>, new: Option<Estimate>| {
            if replaces { new.or(old) } else { combined(old, new) }
        };
        let add = |profile: &mut Profile, quantity, new| {
            if let Some(estimate) = weigh(profile.estimate(quantity), new) {
                profile.set_estimate(quantity, estimate);
            }
        };
        // Fits know whole delays, so those are what is weighed.
        let mut profile = earlier.clone();
        shift_delays(&mut profile, earlier.camera.delay);
        // A logger's rate and losses say nothing of a camera that was watched itself.
        let is_second_hand = !self.surroundings.contains_key(&Quantity::CameraDelay)
            && earlier.estimate(Quantity::CameraDelay).is_some();
        for (quantity, new) in self.surroundings.iter().filter(|_| !is_second_hand) {
            add(&mut profile, *quantity, Some(*new));
        }
        let robots: Vec<MeasuredRobot> =
            self.robots.iter().map(|studied| studied.fit.robot.clone()).collect();
        if self.is_nameless() {
            let motors: Vec<_> = self.robots.iter().map(|robot| robot.fit.both).collect();
            common(&robots, &motors)
                .into_iter()
                .for_each(|(quantity, new)| add(&mut profile, quantity, new));
        } else {
            robots.into_iter().for_each(|robot| add_robot(&mut profile, robot, weigh));
            trim_alike(&mut profile);
        }
        share_delay(&mut profile, earlier);
        profile
    }
}

fn shift_delays(profile: &mut Profile, seconds: f64) {
    let shifted =
        |delay: f64| ((delay + seconds).clamp(0.0, Profile::MAX_DELAY) * 1e5).round() / 1e5;
    profile.command.delay = shifted(profile.command.delay);
    for delay in profile.robots.iter_mut().flat_map(|robot| &mut robot.delay) {
        delay.value = shifted(delay.value);
    }
}

/// Takes the camera's part out of the whole delays. Unless that was measured, it is the share that it was before.
fn share_delay(profile: &mut Profile, earlier: &Profile) {
    if profile.estimate(Quantity::CommandDelay).is_none() {
        return shift_delays(profile, -earlier.camera.delay);
    }
    let (whole, mut assumed) = (profile.command.delay, earlier.clone());
    assumed.set_delay(whole);
    let camera =
        profile.estimate(Quantity::CameraDelay).map_or(assumed.camera.delay, |known| known.value);
    let wholes = profile.robots.iter().filter_map(|robot| Some(robot.delay?.value));
    profile.camera.delay = (wholes.fold(camera.min(whole), f64::min) * 1e5).round() / 1e5;
    shift_delays(profile, -profile.camera.delay);
}

fn add_robot(
    profile: &mut Profile,
    mut robot: MeasuredRobot,
    weigh: impl Fn(Option<Estimate>, Option<Estimate>) -> Option<Estimate>,
) {
    let place =
        profile.robots.iter().position(|known| known.name.eq_ignore_ascii_case(&robot.name));
    let mut known = place.map(|place| profile.robots[place].clone()).unwrap_or_default();
    // Gains and dead bands hold at one voltage, so of two sets only one can stay.
    if place.is_some() && robot.volts.is_some() && robot.volts != known.volts {
        let is_complete = robot.motors().iter().all(|motor| motor.gain.is_some());
        let dropped = if is_complete { &mut known } else { &mut robot };
        for motor in [&mut dropped.left, &mut dropped.right] {
            (motor.gain, motor.dead_band) = (None, None);
        }
        dropped.volts = None;
    }
    robot.volts = robot.volts.or(known.volts);
    for ((_, quantity, new), (_, _, old)) in robot.slots().into_iter().zip(known.values()) {
        *new = weigh(old, *new)
            .map(Estimate::rounded)
            .filter(|new| quantity.range().contains(&new.value));
    }
    match place {
        Some(place) => profile.robots[place] = robot,
        None => profile.robots.push(robot),
    }
}

fn common(robots: &[MeasuredRobot], motors: &[MeasuredMotor]) -> [(Quantity, Option<Estimate>); 6] {
    [
        (Quantity::CommandDelay, average(robots.iter().map(|robot| robot.delay))),
        (Quantity::Wheelbase, average(robots.iter().map(|robot| robot.wheelbase))),
        (Quantity::Traction, average(robots.iter().map(|robot| robot.traction))),
        (Quantity::Lag, average(motors.iter().map(|motor| motor.lag))),
        (Quantity::TopSpeed, average(motors.iter().map(|motor| motor.gain))),
        (Quantity::DeadBand, average(motors.iter().map(|motor| motor.dead_band))),
    ]
}

/// Describes the one robot that the arena can make of each: it has no dead band, and the speed of the
/// weakest motor on a low battery.
fn trim_alike(profile: &mut Profile) {
    let robots = profile.robots.clone();
    let motors: Vec<MeasuredMotor> = robots.iter().flat_map(MeasuredRobot::motors).collect();
    if robots.iter().any(|robot| robot.volts.is_some()) {
        profile.low_battery.get_or_insert(USUAL_LOW_BATTERY);
    }
    let reaches = robots.iter().flat_map(|robot| {
        let sag = profile
            .low_battery
            .zip(robot.volts)
            .map_or(1.0, |(low, volts)| (low / volts).clamp(MOST_SAG, 1.0));
        robot.motors().into_iter().filter_map(move |motor| {
            let (gain, band) = (motor.gain?, motor.dead_band.map_or(0.0, |band| band.value));
            Some(Estimate::new(gain.value * (sag - band) / (1.0 - band), gain.deviation))
        })
    });
    let weakest = reaches.min_by(|a, b| a.value.total_cmp(&b.value));
    for (quantity, estimate) in common(&robots, &motors) {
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
