//! Writes a measurement into a profile.

use super::Measurement;
use super::statistics::{average, combined};
use crate::motion::{Estimate, MeasuredMotor, MeasuredRobot, Profile, Quantity};
use crate::site::USUAL_LOW_BATTERY;

/// Robots are never slowed to suit a battery with less than this share of the measured volts.
const MOST_SAG: f64 = 0.8;

impl Measurement {
    /// `earlier` with this added. What both have measured is weighed together, unless this `replaces` it.
    pub fn profile(&self, earlier: &Profile, replaces: bool) -> Profile {
        let mut profile = earlier.clone();
        let weigh = |old: Option<Estimate>, new: Option<Estimate>| {
            if replaces { new.or(old) } else { combined(old, new) }
        };
        let add = |profile: &mut Profile, quantity, new| {
            if let Some(estimate) = weigh(earlier.estimate(quantity), new) {
                profile.set_estimate(quantity, estimate);
            }
        };
        self.surroundings
            .iter()
            .for_each(|(quantity, new)| add(&mut profile, *quantity, Some(*new)));

        // A drive log shows only the sum of the two delays, which is then shared as it was before.
        let whole = average(self.robots.iter().map(|robot| robot.fit.robot.delay));
        let timed = self.surroundings.get(&Quantity::CameraDelay).map(|delay| delay.value);
        if let Some(whole) = whole.filter(|whole| {
            timed.is_none() && earlier.estimate(Quantity::CameraDelay).is_none()
                || whole.value < profile.camera.delay
        }) {
            profile.set_delay(whole.value);
            profile.camera.delay = (profile.camera.delay * 1e4).floor() / 1e4;
        }
        let camera = timed
            .filter(|delay| whole.is_none_or(|whole| *delay <= whole.value))
            .unwrap_or(profile.camera.delay);
        let robots = self.robots.iter().map(|studied| {
            let mut robot = studied.fit.robot.clone();
            robot.delay.iter_mut().for_each(|delay| {
                delay.value = (delay.value - camera).clamp(0.0, Profile::MAX_DELAY)
            });
            robot
        });
        if self.robots.iter().any(|robot| robot.log.name.is_none()) {
            let motors: Vec<_> = self.robots.iter().map(|robot| robot.fit.both).collect();
            for (quantity, new) in common(&robots.collect::<Vec<_>>(), &motors) {
                add(&mut profile, quantity, new);
            }
            return profile;
        }
        for mut robot in robots {
            let place = profile
                .robots
                .iter()
                .position(|known| known.name.eq_ignore_ascii_case(&robot.name));
            // Gains hold at one voltage, so they can be weighed only with those of the same.
            let known = place
                .map(|place| &profile.robots[place])
                .filter(|known| robot.volts.is_none_or(|volts| known.volts == Some(volts)));
            let known = known.cloned().unwrap_or_default();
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
        trim_alike(&mut profile);
        profile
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
