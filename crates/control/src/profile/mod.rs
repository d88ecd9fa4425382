//! The delays, noise and losses of an arena.

mod origin;
mod quantity;
mod robots;
mod text;

use std::collections::BTreeMap;
use std::path::Path;

use botfield_core::files::Document;
use botfield_core::{
    Error, Invalid, MotorResponse, ObstacleValues, Physical, Result, RobotValues, require_within,
};
pub use origin::Origin;
pub use quantity::Quantity;
pub use robots::{Estimate, MeasuredMotor, MeasuredRobot};
use serde::{Deserialize, Serialize};

const DEFAULTS: &str = include_str!("../../../../calibration/default-profile.yaml");

/// How an arena differs from a perfect world. The simulator acts it out, and the estimator
/// allows for it. `calibration/default-profile.yaml` explains each value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    pub command: CommandProfile,
    pub motor: MotorProfile,
    pub camera: CameraProfile,
    pub robot: RobotValues,
    pub obstacle: ObstacleValues,
    /// The standard deviation of each value that was measured.
    #[serde(default)]
    pub uncertainty: BTreeMap<Quantity, f64>,
    #[serde(default)]
    pub robots: Vec<MeasuredRobot>,
    /// The volts down to which each of them reaches the top speed.
    pub low_battery: Option<f64>,
    /// The seed of the virtual rig that was measured.
    pub rig: Option<u64>,
    /// Whether its values were fitted to matches in the simulator.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
    /// The fingerprint of each log and match that it was fitted to, so that none counts twice.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandProfile {
    pub delay: f64,
    #[serde(default)]
    pub jitter: f64,
    pub loss: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MotorProfile {
    pub lag: f64,
    #[serde(default)]
    pub dead_band: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraProfile {
    pub rate: f64,
    pub delay: f64,
    #[serde(default)]
    pub jitter: f64,
    pub position_noise: f64,
    pub angle_noise: f64,
    pub loss: f64,
}

impl Profile {
    /// The longest delay that a profile may state, in seconds.
    pub const MAX_DELAY: f64 = 1.0;

    /// No delay, motor lag, noise or loss.
    pub fn ideal() -> Self {
        Self {
            command: CommandProfile::default(),
            motor: MotorProfile::default(),
            camera: CameraProfile::default(),
            robot: RobotValues::default(),
            obstacle: ObstacleValues::default(),
            uncertainty: BTreeMap::new(),
            robots: Vec::new(),
            low_battery: None,
            rig: None,
            simulated: false,
            logs: Vec::new(),
        }
    }

    /// A webcam and hobby robots: about 100 ms from a command to the pose that shows it.
    pub fn typical() -> Result<Self> {
        Self::from_document(Document::parse("the default profile", DEFAULTS)?)
    }

    /// Reads a profile. What it leaves out is [`typical`](Self::typical).
    pub fn load(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        // A copy that failed would otherwise pass for a measured arena.
        if document.values().is_empty() {
            let error = Error::input("the profile is empty").about(path.display());
            return Err(error.hint("copy it again, or give `typical` in its place"));
        }
        Self::from_document(document)
    }

    /// One of the two that have a name.
    pub fn called(name: &str) -> Option<Result<Self>> {
        match name.to_lowercase().as_str() {
            "ideal" => Some(Ok(Self::ideal())),
            "typical" => Some(Self::typical()),
            _ => None,
        }
    }

    /// A file's, or one of those.
    pub fn named(name: &Path) -> Result<Self> {
        Self::called(&name.to_string_lossy()).unwrap_or_else(|| Self::load(name))
    }

    pub fn from_document(document: Document) -> Result<Self> {
        let document = document.over(Document::parse("the default profile", DEFAULTS)?);
        let profile: Self = document.decode()?;
        profile.check().map_err(|invalid| document.blame(invalid))?;
        Ok(profile)
    }

    /// The values that take the place of a game's own.
    pub fn physical(&self) -> Physical {
        Physical { robot: self.robot, obstacle: self.obstacle, ..Physical::default() }
    }

    /// A site's values, less those that were measured. Students have the profile and not the site file,
    /// and the robots are trimmed to it.
    pub fn unmeasured(&self, mut site: Physical) -> Physical {
        let robot = &mut site.robot;
        for (quantity, stated) in [
            (Quantity::Wheelbase, &mut robot.wheelbase),
            (Quantity::TopSpeed, &mut robot.top_speed),
            (Quantity::Traction, &mut robot.traction),
        ] {
            stated.take_if(|_| self.estimate(quantity).is_some());
        }
        site
    }

    /// Whether there is nothing to estimate, because the truth is known when it is needed.
    pub fn hides_nothing(&self) -> bool {
        self.camera == CameraProfile::default()
            && self.command.delay + self.command.jitter + self.motor.lag == 0.0
    }

    /// Seconds from a command to the first pose that can show it.
    pub fn delay(&self) -> f64 {
        self.command.delay + self.camera.delay
    }

    /// Shares `seconds` between the link and the camera as they are shared now, or else evenly.
    pub fn set_delay(&mut self, seconds: f64) {
        let share = if self.delay() > 0.0 { self.camera.delay / self.delay() } else { 0.5 };
        self.set(Quantity::CameraDelay, seconds * share);
        self.set(Quantity::CommandDelay, seconds - self.camera.delay);
    }

    /// The values with which steps of `tick` seconds move a robot as this profile's motors do. A step
    /// gives a wheel its new speed at once, which turns about half a tick of delay into lag.
    pub fn stepped(&self, tick: f64) -> Self {
        let mut stepped = self.clone();
        stepped.motor.lag = self.motor.stepped_lag(tick);
        stepped.command.delay += self.motor.lag - stepped.motor.lag;
        stepped
    }

    /// Names are typed by hand, so their letter case doesn't count.
    pub fn measured_robot(&self, name: &str) -> Option<&MeasuredRobot> {
        self.robots.iter().find(|robot| robot.name.eq_ignore_ascii_case(name))
    }

    pub fn check(&self) -> Result<(), Invalid> {
        for quantity in Quantity::ALL {
            let is_each_tick = quantity == Quantity::CameraRate && self.camera.rate == 0.0;
            if let Some(value) = self.get(quantity).filter(|_| !is_each_tick) {
                require_within(quantity.key(), value, quantity.range(), quantity.unit())?;
            }
        }
        for (quantity, deviation) in &self.uncertainty {
            let (key, most) = (format!("uncertainty.{}", quantity.key()), *quantity.range().end());
            require_within(&key, *deviation, 0.0..=most, quantity.unit())?;
        }
        require_within("low_battery", self.low_battery.unwrap_or(0.0), 0.0..=100.0, "volts")?;
        robots::check(&self.robots)
    }
}

impl MotorProfile {
    /// See [`Profile::stepped`].
    pub fn stepped_lag(self, tick: f64) -> f64 {
        if self.lag > 0.0 { tick / libm::expm1(tick / self.lag) } else { 0.0 }
    }

    /// The steady speed of a wheel at `command`, in parts of its top speed.
    pub fn response(self, command: f64) -> f64 {
        MotorResponse::from(self).speed(command)
    }
}

impl From<MotorProfile> for MotorResponse {
    fn from(motor: MotorProfile) -> Self {
        Self { gain: 1.0, dead_band: motor.dead_band }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Profile> {
        Profile::from_document(Document::parse("p.yaml", text)?)
    }

    #[test]
    fn a_profile_needs_only_what_differs() {
        let profile = parse("camera: { delay: 0.2 }\nrobot: { top_speed: 0.3 }").unwrap();
        assert_eq!((profile.camera.delay, profile.camera.rate), (0.2, 30.0));
        assert_eq!(profile.physical().robot.top_speed, Some(0.3));
    }

    #[test]
    fn a_measured_value_holds_over_the_sites_and_a_stated_one_does_not() {
        let profile = parse(
            "robot: { top_speed: 0.3, wheelbase: 0.1 }\nuncertainty: { robot.top_speed: 0.01 }",
        );
        let mut site = Physical::default();
        (site.robot.top_speed, site.robot.wheelbase) = (Some(0.6), Some(0.2));
        let robot = profile.unwrap().unmeasured(site).robot;
        assert_eq!((robot.top_speed, robot.wheelbase), (None, Some(0.2)));
    }

    #[test]
    fn a_profile_reads_back_as_it_was_written() {
        let measured = "command: { delay: 0.0412 }\nrobot: { top_speed: 0.437, radius: 0.1 }\nrig: 7\nsimulated: true\nlogs: ['1e10', '007']\n\
            uncertainty: { Command.Delay: 0.002, camera.loss: 0.01 }\nrobots:\n\
            - { name: \"no: \\u201c#1\\u201d\", volts: 7.9, left: { gain: [0.5, 0.01] }, right: {} }";
        let profile = parse(measured).unwrap();
        assert_eq!(parse(&profile.to_yaml().unwrap()), Ok(profile));
    }

    #[test]
    fn a_mistake_among_the_measurements_is_named() {
        let robot = |name: &str, gain: f64| {
            format!("- {{ name: {name}, left: {{ gain: [{gain}, 0.1] }}, right: {{}} }}\n")
        };
        for (text, expected) in [
            ("uncertainty: { motor.lagg: 1 }".into(), "did you mean `motor.lag`?"),
            ("uncertainty: { motor.lag: -1 }".into(), "-1 is out of range"),
            (format!("robots:\n{}", robot("a", 0.0)), "p.yaml:2: robots[0].left.gain: 0 is out"),
            (format!("robots:\n{}{}", robot("a", 1.0), robot("A", 1.0)), "listed twice"),
        ] {
            let message = parse(&text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn milliseconds_given_for_seconds_are_refused() {
        assert_eq!(
            parse("\ncommand:\n  delay: 30").unwrap_err().to_string(),
            "p.yaml:3: command.delay: 30 is out of range\n  give a value from 0 to 1, in seconds"
        );
    }
}
