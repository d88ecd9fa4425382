//! Compares what each robot was told with what the cameras then saw. A delay or a speed that has left
//! the profile is corrected for, and what can't be corrected stops the match.

use botfield_control::{Identification, MotionWindow, PathPlanner, PoseMeasurement, Profile};
use botfield_core::{Actuation, BodyState, MotorResponse, Pose, Setup};

use crate::roles::Role;

/// Seconds from one fit to the next.
const PERIOD: f64 = 0.2;
/// Metres within which a robot may be touching something, and so not move as it is told.
const NEAR: f64 = 0.015;
/// Seconds by which the delay may be off before it is corrected. Healthy robots that were never
/// measured differ from the typical profile by less.
const DELAY_TOLERANCE: f64 = 0.035;
/// Seconds within which two fits agree on a delay.
const DELAY_AGREEMENT: f64 = 0.015;
/// With more extra delay than this, no prediction keeps up with a collision.
const MOST_EXTRA_DELAY: f64 = 0.25;
/// The factor by which a speed may be off before it is corrected.
const GAIN_TOLERANCE: f64 = 1.15;
/// A robot with less than this share of its speed can't play a fair match.
const LEAST_GAIN: f64 = 0.6;
/// The most that a slow robot's power is raised by.
const MOST_BOOST: f64 = 4.0;
/// The share by which a robot's power is rescaled in a second, at most. The speed cap measures the
/// robot too, and has to follow.
const GAIN_SLEW: f64 = 0.2;
/// The fits in a row that a robot must fail to follow its commands in. They outlast a window, in
/// which a change of delay looks the same.
const MOST_FAILURES: u32 = 8;

#[derive(Default)]
pub(super) struct ModelMonitor {
    /// By body. An obstacle has none, and neither has a robot that isn't monitored.
    robots: Vec<Option<Monitored>>,
    /// The newest correction of any robot, which holds for the obstacles.
    common_delay: f64,
    tick: f64,
    command_delay: f64,
    /// How the profile says that every motor answers a command.
    motors: MotorResponse,
    fitted_at: f64,
}

struct Monitored {
    window: MotionWindow,
    /// The corrections in force: seconds by which its pictures are older than they seem, and its
    /// speed as a multiple of the profile's.
    extra_delay: f64,
    gain: f64,
    /// As far as its commands have been rescaled for `gain` yet.
    applied_gain: f64,
    /// Whether its delay is one that another robot showed.
    is_delay_borrowed: bool,
    /// The gain with which the match last went on, although it was too low, or its best since.
    accepted_gain: f64,
    last_fit: Identification,
    failures: u32,
}

impl ModelMonitor {
    /// `profile` is one that was [stepped](Profile::stepped) by the setup's tick.
    pub fn new(setup: &Setup, profile: &Profile, now: f64) -> Self {
        let robots = setup.bodies.iter().map(|body| {
            Some(Monitored {
                window: MotionWindow::new(body.wheels()?, profile, setup.tick, now),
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

    /// Returns the commands that give each robot the profile's speed. `wanted` is cut to what a slow
    /// robot can do, so that the prediction knows.
    pub fn correct_commands(&self, wanted: &mut [Actuation]) -> Vec<Actuation> {
        let mut sent = wanted.to_vec();
        let stated = self.motors;
        for ((wanted, sent), robot) in wanted.iter_mut().zip(&mut sent).zip(&self.robots) {
            if let Some(robot) = robot.as_ref().filter(|robot| robot.applied_gain != 1.0) {
                let real = MotorResponse { gain: robot.applied_gain, ..stated };
                sent.controls = wanted.controls.map(|c| real.command_for(stated.speed(c)));
                wanted.controls = sent.controls.map(|c| stated.command_for(real.speed(c)));
            }
        }
        sent
    }

    /// Takes the commands that were sent at the last call.
    pub fn advance(&mut self, sent: &[Actuation], now: f64) {
        for (robot, command) in self.robots.iter_mut().zip(sent) {
            if let Some(robot) = robot {
                robot.window.advance(command.controls, now + self.command_delay);
                let (applied, most) = (robot.applied_gain, 1.0 + GAIN_SLEW * self.tick);
                robot.applied_gain = robot.gain.clamp(applied / most, applied * most);
            }
        }
    }

    /// Takes a picture of a body, and returns it with the time at which it was really taken.
    pub fn observe(
        &mut self,
        setup: &Setup,
        states: &[BodyState],
        seen: PoseMeasurement,
    ) -> PoseMeasurement {
        let Some(Some(robot)) = self.robots.get_mut(seen.body) else {
            return PoseMeasurement { time: seen.time - self.common_delay, ..seen };
        };
        let poses: Vec<Pose> = states.iter().map(|state| state.raw).collect();
        let floorplan = PathPlanner { setup, poses: &poses, body: seen.body };
        robot.window.observe(
            seen.pose,
            seen.time,
            floorplan.clearance(seen.pose.position()) > NEAR,
        );
        PoseMeasurement { time: seen.time - robot.extra_delay, ..seen }
    }

    /// For times at which robots may not get their commands, or may be moved by hand.
    pub fn forget_motion(&mut self) {
        for robot in self.robots.iter_mut().flatten() {
            robot.window.forget_pictures();
            (robot.last_fit, robot.failures) = (Identification::default(), 0);
        }
    }

    /// A slow robot may get a new battery in a pause, and must not come back with its power raised.
    pub fn forget_boosts(&mut self) {
        for robot in self.robots.iter_mut().flatten() {
            (robot.gain, robot.applied_gain) = (robot.gain.max(1.0), robot.applied_gain.max(1.0));
        }
    }

    /// A spare has taken this body over, with motors of its own.
    pub fn forget_gain(&mut self, body: usize) {
        if let Some(Some(robot)) = self.robots.get_mut(body) {
            (robot.gain, robot.applied_gain, robot.accepted_gain) = (1.0, 1.0, 1.0);
        }
    }

    /// Updates the corrections. Returns a cause and its fix if the match shouldn't go on unseen.
    pub fn check(&mut self, roles: &[Role], now: f64) -> Option<String> {
        if now - self.fitted_at < PERIOD {
            return None;
        }
        self.fitted_at = now;
        let (mut cause, mut shown) = (None, None);
        for (robot, Role { name, .. }) in self.robots.iter_mut().zip(roles) {
            let Some(robot) = robot else { continue };
            let fit = robot.window.identify(robot.extra_delay);
            let last = std::mem::replace(&mut robot.last_fit, fit);
            if let Some(delay) = robot.new_delay(fit, last) {
                shown = if robot.is_delay_borrowed { shown } else { Some(delay) };
                (robot.extra_delay, self.common_delay) = (delay, delay);
                robot.is_delay_borrowed = false;
                if delay > MOST_EXTRA_DELAY {
                    cause = Some(format!("{name} {}: {DELAY_FIX}", lateness(delay)));
                }
            }
            robot.gain = robot.new_gain(fit, last).unwrap_or(robot.gain);
            if let (Some(gain), Some(true)) = (fit.gain, fit.follows_commands) {
                robot.accepted_gain = robot.accepted_gain.max(gain.min(1.0));
            }
            if robot.gain < LEAST_GAIN * robot.accepted_gain {
                robot.accepted_gain = robot.gain;
                cause = Some(format!("{name} {}: {SPEED_FIX}", pace(robot.gain)));
            }
            match fit.follows_commands {
                Some(true) => robot.failures = 0,
                Some(false) => robot.failures += 1,
                None => {}
            }
            if robot.failures >= MOST_FAILURES {
                cause = Some(format!(
                    "{name} doesn't move as it is told: see that its wheels are free and its camera is live, \
                     and run `botfield robots check`"
                ));
            }
        }
        // The camera is the likeliest cause, and a robot that stands still can't show its own delay.
        if let Some(delay) = shown {
            for robot in self.robots.iter_mut().flatten() {
                if (robot.extra_delay - delay).abs() > DELAY_AGREEMENT
                    && !robot.window.contradicts(delay, robot.extra_delay)
                {
                    (robot.extra_delay, robot.is_delay_borrowed) = (delay, true);
                }
            }
        }
        cause
    }

    /// A line for each correction in force.
    pub fn notices(&self, roles: &[Role]) -> Vec<String> {
        let mut lines = Vec::new();
        for (robot, Role { name, .. }) in self.robots.iter().zip(roles) {
            let Some(Monitored { extra_delay, gain, .. }) = robot else { continue };
            if extra_delay.abs() > DELAY_TOLERANCE {
                let what = lateness(*extra_delay);
                lines.push(format!("{name} {what}, which the arena corrects for: {DELAY_FIX}"));
            }
            if is_off(*gain) {
                let fix = if *gain < 1.0 { SPEED_FIX } else { MEASURE };
                lines.push(format!(
                    "{name} {}, so its power is scaled to match: {fix}",
                    pace(*gain)
                ));
            }
        }
        lines
    }
}

const MEASURE: &str = "run `botfield calibrate dynamics`";
const DELAY_FIX: &str = "check the camera's and the link's delay and this computer's load, or run `botfield calibrate dynamics`";
const SPEED_FIX: &str = "check its battery and wheels, or run `botfield calibrate dynamics`";

fn lateness(delay: f64) -> String {
    let way = if delay > 0.0 { "more" } else { "less" };
    format!("has {:.0} ms {way} delay than the profile says", delay.abs() * 1000.0)
}

fn pace(gain: f64) -> String {
    format!("drives at {:.0}% of the profile's speed", gain * 100.0)
}

fn is_off(ratio: f64) -> bool {
    !(1.0 / GAIN_TOLERANCE..=GAIN_TOLERANCE).contains(&ratio)
}

impl Monitored {
    /// One fit may be misled by a bump or by lost commands, so two in a row must agree.
    fn new_delay(&self, fit: Identification, last: Identification) -> Option<f64> {
        let (delay, earlier) = fit.extra_delay.zip(last.extra_delay)?;
        // A first correction may come from a window that began before the change, so it is refined.
        let tolerance = if self.extra_delay == 0.0 { DELAY_TOLERANCE } else { DELAY_AGREEMENT };
        let is_news = (delay - self.extra_delay).abs() > tolerance;
        (is_news && (delay - earlier).abs() <= DELAY_AGREEMENT).then_some(delay)
    }

    fn new_gain(&self, fit: Identification, last: Identification) -> Option<f64> {
        let (gain, earlier) =
            fit.gain.zip(last.gain).filter(|_| fit.follows_commands == Some(true))?;
        let gain = gain.max(1.0 / MOST_BOOST);
        let is_steady = (gain / earlier.max(1.0 / MOST_BOOST) - 1.0).abs() < 0.04;
        (is_steady && is_off(gain / self.gain)).then_some(gain)
    }
}
