//! Checks the robots against the profile during play, by comparing commands with measured motion.
//! It corrects errors in delay and speed, and pauses the match for those that it can't correct.
//!
//! A profile is the file of an arena's delays, noise and motor response. A fit estimates one
//! robot's delay and gain (its speed as a multiple of the profile's) from its recent motion. A body
//! is one of a match's robots or obstacles, and is known by its index.

use botfield_control::{Identification, MotionWindow, PathPlanner, PoseMeasurement, Profile};
use botfield_core::{Actuation, BodyState, MotorResponse, Pose, Setup};

use crate::roles::BodyRole;

/// The seconds from one fit to the next.
const FIT_PERIOD: f64 = 0.2;
/// A robot within this many metres of something may be touching it, and not move as commanded.
const CONTACT_DISTANCE: f64 = 0.015;
/// The error in the delay, in seconds, above which it is corrected. It is high enough that healthy
/// robots need no correction, even with the default profile.
const DELAY_TOLERANCE: f64 = 0.035;
/// Two fits agree on a delay if they are within this many seconds.
const DELAY_AGREEMENT: f64 = 0.015;
/// With more seconds of extra delay than this, prediction can't keep up with a collision.
const MAX_EXTRA_DELAY: f64 = 0.25;
/// The factor by which a speed may be off before it is corrected.
const GAIN_TOLERANCE: f64 = 1.15;
/// A robot with less than this share of its speed can't play a fair match.
const MIN_GAIN: f64 = 0.6;
/// The largest factor by which a slow robot's power is raised.
const MAX_POWER_FACTOR: f64 = 4.0;
/// The largest relative change in a robot's power scaling in a second. The speed limiter in
/// `limit_commands` also adapts to a robot's measured speed, and needs time to follow.
const GAIN_SLEW: f64 = 0.2;
/// The match pauses once a robot has failed to follow its commands in this many fits in a row. A
/// sudden change of delay looks like such a failure until the motion from before it has left the
/// fit's window, so these fits together last longer than that.
const MAX_FAILURES: u32 = 8;
/// Two fits agree on a gain if they differ by less than this share.
const GAIN_AGREEMENT: f64 = 0.04;

/// Estimates each robot's delay and speed online. The default monitors nothing.
#[derive(Default)]
pub(super) struct ModelMonitor {
    /// The state for each body. It is `None` for an obstacle.
    robots: Vec<Option<MonitoredRobot>>,
    /// The newest delay correction of any robot, in seconds, which is applied to the obstacles.
    common_delay: f64,
    tick: f64,
    command_delay: f64,
    /// The motor response that the profile states.
    motors: MotorResponse,
    fitted_at: f64,
}

/// One robot's recent motion, and the corrections in force for it.
struct MonitoredRobot {
    window: MotionWindow,
    /// The seconds by which the robot's poses are older than their timestamps say.
    extra_delay: f64,
    /// The robot's speed as a multiple of the profile's.
    gain: f64,
    /// The gain that commands are scaled for now, which approaches `gain` at [`GAIN_SLEW`].
    applied_gain: f64,
    /// Whether `extra_delay` was taken from another robot's fit.
    is_delay_borrowed: bool,
    /// The gain that [`MIN_GAIN`] is a share of. It drops to a slow robot's gain when that pauses
    /// the match, so that the operator can play on, and it recovers with the robot up to 1.
    accepted_gain: f64,
    last_fit: Identification,
    /// The number of fits in a row in which the robot didn't follow its commands.
    failures: u32,
}

impl ModelMonitor {
    /// Monitors every wheeled body. `profile` must already be adjusted for steps of the setup's
    /// tick, by [`Profile::discretised`].
    pub fn new(setup: &Setup, profile: &Profile, now: f64) -> Self {
        let robots = setup.bodies.iter().map(|body| {
            Some(MonitoredRobot {
                window: MotionWindow::new(body, profile, setup.tick, now)?,
                extra_delay: 0.0,
                gain: 1.0,
                applied_gain: 1.0,
                is_delay_borrowed: false,
                accepted_gain: 1.0,
                last_fit: Identification::default(),
                failures: 0,
            })
        });
        Self {
            robots: robots.collect(),
            tick: setup.tick,
            command_delay: profile.command.delay,
            motors: profile.motor.into(),
            ..Self::default()
        }
    }

    /// Returns the commands that give each robot the profile's speed. Also limits `wanted` to what
    /// a slow robot can do, so that the estimator predicts the real motion.
    pub fn correct_commands(&self, wanted: &mut [Actuation]) -> Vec<Actuation> {
        let mut sent = wanted.to_vec();
        let nominal = self.motors;
        for ((wanted, sent), robot) in wanted.iter_mut().zip(&mut sent).zip(&self.robots) {
            if let Some(robot) = robot.as_ref().filter(|robot| robot.applied_gain != 1.0) {
                let real = MotorResponse { gain: robot.applied_gain, ..nominal };
                sent.controls =
                    wanted.controls.map(|control| real.command_for(nominal.speed(control)));
                wanted.controls =
                    sent.controls.map(|control| nominal.command_for(real.speed(control)));
            }
        }
        sent
    }

    /// Records the commands that were sent in this tick, and slews the applied gains.
    pub fn advance(&mut self, sent: &[Actuation], now: f64) {
        for (robot, command) in self.robots.iter_mut().zip(sent) {
            if let Some(robot) = robot {
                robot.window.advance(command.controls, now + self.command_delay);
                let applied = robot.applied_gain;
                let max_ratio = 1.0 + GAIN_SLEW * self.tick;
                robot.applied_gain = robot.gain.clamp(applied / max_ratio, applied * max_ratio);
            }
        }
    }

    /// Records a pose measurement, and returns it with its corrected capture time.
    pub fn observe(
        &mut self,
        setup: &Setup,
        states: &[BodyState],
        measurement: PoseMeasurement,
    ) -> PoseMeasurement {
        let Some(Some(robot)) = self.robots.get_mut(measurement.body) else {
            return PoseMeasurement { time: measurement.time - self.common_delay, ..measurement };
        };
        // `raw` is a body's last measured pose.
        let poses: Vec<Pose> = states.iter().map(|state| state.raw).collect();
        let path_planner = PathPlanner { setup, poses: &poses, body: measurement.body };
        let touches_nothing =
            path_planner.clearance(measurement.pose.position()) > CONTACT_DISTANCE;
        robot.window.observe(measurement.pose, measurement.time, touches_nothing);
        PoseMeasurement { time: measurement.time - robot.extra_delay, ..measurement }
    }

    /// Discards the recent motion, for when robots may have missed commands or been moved by hand.
    pub fn clear_motion_history(&mut self) {
        for robot in self.robots.iter_mut().flatten() {
            robot.window.clear_measurements();
            robot.last_fit = Identification::default();
            robot.failures = 0;
        }
    }

    /// Stops raising the power of slow robots, since they may get new batteries during a pause.
    pub fn stop_raising_power(&mut self) {
        for robot in self.robots.iter_mut().flatten() {
            robot.gain = robot.gain.max(1.0);
            robot.applied_gain = robot.applied_gain.max(1.0);
        }
    }

    /// Resets a body's gain, for when a spare with its own motors takes over.
    pub fn reset_gain(&mut self, body: usize) {
        if let Some(Some(robot)) = self.robots.get_mut(body) {
            robot.gain = 1.0;
            robot.applied_gain = 1.0;
            robot.accepted_gain = 1.0;
        }
    }

    /// Updates the corrections. Returns a cause and its fix if the match must pause for the
    /// operator.
    pub fn check(&mut self, roles: &[BodyRole], now: f64) -> Option<String> {
        if now - self.fitted_at < FIT_PERIOD {
            return None;
        }
        self.fitted_at = now;
        let mut cause = None;
        let mut observed_delay = None;
        for (robot, BodyRole { name, .. }) in self.robots.iter_mut().zip(roles) {
            let Some(robot) = robot else { continue };
            let fit = robot.window.identify(robot.extra_delay);
            let last = std::mem::replace(&mut robot.last_fit, fit);
            if let Some(delay) = robot.new_delay(fit, last) {
                observed_delay = if robot.is_delay_borrowed { observed_delay } else { Some(delay) };
                robot.extra_delay = delay;
                self.common_delay = delay;
                robot.is_delay_borrowed = false;
                if delay > MAX_EXTRA_DELAY {
                    cause = Some(format!("{name} {}: {DELAY_FIX}", describe_delay(delay)));
                }
            }
            robot.gain = robot.new_gain(fit, last).unwrap_or(robot.gain);
            if let (Some(gain), Some(true)) = (fit.gain, fit.follows_commands) {
                robot.accepted_gain = robot.accepted_gain.max(gain.min(1.0));
            }
            if robot.gain < MIN_GAIN * robot.accepted_gain {
                robot.accepted_gain = robot.gain;
                cause = Some(format!("{name} {}: {SPEED_FIX}", describe_speed(robot.gain)));
            }
            match fit.follows_commands {
                Some(true) => robot.failures = 0,
                Some(false) => robot.failures += 1,
                None => {}
            }
            if robot.failures >= MAX_FAILURES {
                cause = Some(format!(
                    "{name} doesn't move as it is told: see that its wheels are free and its camera is live, \
                     and run `botfield robots check`"
                ));
            }
        }
        // A new delay most likely comes from the camera, which all robots share. So the others
        // borrow it unless their motion contradicts it, since one that stands still can't show it.
        if let Some(delay) = observed_delay {
            for robot in self.robots.iter_mut().flatten() {
                if (robot.extra_delay - delay).abs() > DELAY_AGREEMENT
                    && !robot.window.contradicts(delay, robot.extra_delay)
                {
                    robot.extra_delay = delay;
                    robot.is_delay_borrowed = true;
                }
            }
        }
        cause
    }

    /// Returns a line for each correction in force.
    pub fn notices(&self, roles: &[BodyRole]) -> Vec<String> {
        let mut lines = Vec::new();
        for (robot, BodyRole { name, .. }) in self.robots.iter().zip(roles) {
            let Some(MonitoredRobot { extra_delay, gain, .. }) = robot else { continue };
            if extra_delay.abs() > DELAY_TOLERANCE {
                let what = describe_delay(*extra_delay);
                lines.push(format!("{name} {what}, which the arena corrects for: {DELAY_FIX}"));
            }
            if is_out_of_tolerance(*gain) {
                let fix = if *gain < 1.0 { SPEED_FIX } else { CALIBRATE_FIX };
                lines.push(format!(
                    "{name} {}, so its power is scaled to match: {fix}",
                    describe_speed(*gain)
                ));
            }
        }
        lines
    }
}

const CALIBRATE_FIX: &str = "run `botfield calibrate dynamics`";
const DELAY_FIX: &str = "check the camera's and the link's delay and this computer's load, or run `botfield calibrate dynamics`";
const SPEED_FIX: &str =
    "check its battery and wheels and the site's `chassis`, or run `botfield calibrate dynamics`";

fn describe_delay(delay: f64) -> String {
    let more_or_less = if delay > 0.0 { "more" } else { "less" };
    format!("has {:.0} ms {more_or_less} delay than the profile says", delay.abs() * 1000.0)
}

fn describe_speed(gain: f64) -> String {
    format!("drives at {:.0}% of the profile's speed", gain * 100.0)
}

fn is_out_of_tolerance(ratio: f64) -> bool {
    !(1.0 / GAIN_TOLERANCE..=GAIN_TOLERANCE).contains(&ratio)
}

impl MonitoredRobot {
    /// Returns a new delay correction if two fits in a row agree on it. A single fit may be misled
    /// by a bump or by lost commands.
    fn new_delay(&self, fit: Identification, last: Identification) -> Option<f64> {
        let (delay, earlier) = fit.extra_delay.zip(last.extra_delay)?;
        // A first correction may come from a window that began before the change, so it is refined.
        let tolerance = if self.extra_delay == 0.0 { DELAY_TOLERANCE } else { DELAY_AGREEMENT };
        let has_changed = (delay - self.extra_delay).abs() > tolerance;
        (has_changed && (delay - earlier).abs() <= DELAY_AGREEMENT).then_some(delay)
    }

    /// Returns a new gain if two fits in a row agree that the current one is out of tolerance.
    fn new_gain(&self, fit: Identification, last: Identification) -> Option<f64> {
        let (gain, earlier) =
            fit.gain.zip(last.gain).filter(|_| fit.follows_commands == Some(true))?;
        let gain = gain.max(1.0 / MAX_POWER_FACTOR);
        let is_steady = (gain / earlier.max(1.0 / MAX_POWER_FACTOR) - 1.0).abs() < GAIN_AGREEMENT;
        (is_steady && is_out_of_tolerance(gain / self.gain)).then_some(gain)
    }
}
