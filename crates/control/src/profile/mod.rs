//! The profile of an arena: its delays, noise, losses and motor response.

mod estimate;
mod handling;
mod measured_robot;
mod motor;
mod origin;
mod quantity;
mod site;
mod yaml;

use std::collections::BTreeMap;
use std::path::Path;

use botfield_core::files::Document;
use botfield_core::{
    BallValues, Body, DEFAULT_COMMAND_TIMEOUT, Error, Invalid, ObstacleValues, Physical, Result,
    RobotValues, Setup, require_within,
};
pub use estimate::Estimate;
pub use handling::HandlingProfile;
pub use measured_robot::{MeasuredMotor, MeasuredRobot};
pub use motor::{MotorEffort, MotorProfile};
pub use origin::Origin;
pub use quantity::Quantity;
use serde::{Deserialize, Serialize};
pub use site::SiteProfile;

use crate::DriveDynamics;

const DEFAULTS: &str = include_str!("../../../../calibration/default-profile.yaml");
/// What a profile that describes its own robots has in place of the typical robots' flaws.
const PLAIN_ROBOTS: &str = "
motor: { dead_band: 0, friction: 0, ramp: 0 }
handling: { turn_lag_ratio: 1, turn_loss: 0, side_slip: 0, contact_friction: 0.2 }
command: { jitter: 0 }
camera: { jitter: 0 }";
/// The name and the text of the built-in profile for each other maker's robot.
const PRESETS: [(&str, &str); 3] = [
    ("thymio", include_str!("../../../../calibration/robots/thymio-profile.yaml")),
    ("xrp", include_str!("../../../../calibration/robots/xrp-profile.yaml")),
    ("ros2", include_str!("../../../../calibration/robots/ros2-profile.yaml")),
];

/// How an arena differs from a perfect world. The simulator reproduces these effects, and the
/// estimator compensates for them. `calibration/default-profile.yaml` has the typical values.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    /// The link that carries commands to the robots.
    pub command: CommandProfile,
    /// The robots' motors.
    pub motor: MotorProfile,
    /// How the robots' bodies change what the motors do.
    #[serde(default)]
    pub handling: HandlingProfile,
    /// The measurement of poses.
    pub camera: CameraProfile,
    /// The robots' measurements, which override the game's.
    pub robot: RobotValues,
    /// The obstacles' measurements, which override the game's.
    pub obstacle: ObstacleValues,
    /// The balls' measurements, which override the game's.
    #[serde(default, skip_serializing_if = "BallValues::is_empty")]
    pub ball: BallValues,
    /// The site's field, obstacles and limits, which override the game's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<SiteProfile>,
    /// The standard deviation of each value that was measured.
    #[serde(default)]
    pub uncertainty: BTreeMap<Quantity, f64>,
    /// Each robot as it was measured, from which the arena corrects its commands so that it drives
    /// as this profile says.
    #[serde(default)]
    pub robots: Vec<MeasuredRobot>,
    /// The lowest battery voltage at which every robot still reaches the top speed.
    pub low_battery: Option<f64>,
    /// The seed that generated the virtual hardware, if that was measured in place of real robots.
    #[serde(rename = "rig")]
    pub rig_seed: Option<u64>,
    /// Whether the values were fitted to matches in the simulator.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
    /// A hash of each driving log and match that the values were fitted to, so that none counts
    /// twice.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<String>,
}

/// The delay and loss of commands.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CommandProfile {
    /// The time from sending a command to the motors getting it, in seconds.
    pub delay: f64,
    /// The standard deviation of that delay, in seconds.
    #[serde(default)]
    pub jitter: f64,
    /// The fraction of commands that never arrive.
    pub loss: f64,
    /// The time for which a robot obeys its last command, in seconds, if that isn't
    /// [`DEFAULT_COMMAND_TIMEOUT`]. The safety stage brakes earlier for a longer one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
}

/// The rate, delay, noise and loss of pose measurements.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraProfile {
    /// The frame rate, in pictures a second. Zero means one picture each tick.
    pub rate: f64,
    /// The time from capturing a picture to having its poses, in seconds.
    pub delay: f64,
    /// The standard deviation of that delay, in seconds.
    #[serde(default)]
    pub jitter: f64,
    /// The standard deviation of a position along each axis, in metres.
    pub position_noise: f64,
    /// The standard deviation of a heading, in radians.
    pub angle_noise: f64,
    /// The fraction of pictures in which a marker is missed.
    pub loss: f64,
}

impl Profile {
    /// The longest delay that a profile may state, in seconds.
    pub const MAX_DELAY: f64 = 1.0;

    /// The longest command timeout that a profile may state, in seconds.
    pub const MAX_COMMAND_TIMEOUT: f64 = 60.0;

    /// Returns the profile with no delay, motor lag, noise or loss.
    pub fn ideal() -> Self {
        Self {
            command: CommandProfile::default(),
            motor: MotorProfile::default(),
            handling: HandlingProfile::default(),
            camera: CameraProfile::default(),
            robot: RobotValues::default(),
            obstacle: ObstacleValues::default(),
            ball: BallValues::default(),
            site: None,
            uncertainty: BTreeMap::new(),
            robots: Vec::new(),
            low_battery: None,
            rig_seed: None,
            simulated: false,
            logs: Vec::new(),
        }
    }

    /// Returns the profile of a webcam and hobby robots, with about 110 ms from a command to the
    /// pose that shows it.
    pub fn typical() -> Result<Self> {
        Self::from_document(Document::parse("the default profile", DEFAULTS)?)
    }

    /// Reads a profile's file. Values that it leaves out are [`typical`](Self::typical).
    pub fn load(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        // An empty file from a failed copy would otherwise pass for a measured profile.
        if document.values().is_empty() {
            let error = Error::input("the profile is empty").with_subject(path.display());
            return Err(error.hint("copy it again, or give `typical` in its place"));
        }
        Self::from_document(document)
    }

    /// Returns the built-in profile `ideal` or `typical`, or the preset for a kind of robot, such
    /// as `thymio`. Returns `None` for any other name.
    pub fn built_in(name: &str) -> Option<Result<Self>> {
        match name.to_lowercase().as_str() {
            "ideal" => Some(Ok(Self::ideal())),
            "typical" | "botfield" => Some(Self::typical()),
            name => {
                let (_, text) = PRESETS.iter().find(|(preset, _)| *preset == name)?;
                Some(Document::parse(name, text).and_then(Self::from_document))
            }
        }
    }

    /// Returns the built-in profile of this name, or else loads the file of this name.
    pub fn built_in_or_load(name: &Path) -> Result<Self> {
        Self::built_in(&name.to_string_lossy()).unwrap_or_else(|| {
            Self::load(name).map_err(|error| match name.extension() {
                None if !name.exists() => {
                    let presets = PRESETS.map(|(preset, _)| preset).join(", ");
                    error.hint(format!("the built-in profiles are: ideal, typical, {presets}"))
                }
                _ => error,
            })
        })
    }

    /// Decodes and checks a profile. Values that it leaves out are [`typical`](Self::typical).
    ///
    /// But if it was measured or describes a motor, it has no flaw of the typical robots that it
    /// doesn't state. Its other values were chosen or fitted without them.
    pub fn from_document(mut document: Document) -> Result<Self> {
        if ["motor", "uncertainty", "robots"].into_iter().any(|key| document.has(key)) {
            document =
                document.with_defaults(Document::parse("the default profile", PLAIN_ROBOTS)?);
        }
        let document = document.with_defaults(Document::parse("the default profile", DEFAULTS)?);
        let profile: Self = document.decode()?;
        profile.check().map_err(|invalid| document.error_for(invalid))?;
        Ok(profile)
    }

    /// Returns the values that override those in a game's settings.
    pub fn physical(&self) -> Physical {
        Physical {
            robot: self.robot,
            obstacle: self.obstacle,
            ball: self.ball,
            ..self.site.as_ref().map(SiteProfile::physical).unwrap_or_default()
        }
    }

    /// Removes the values that this profile has measured from `site`. Those come from the site
    /// file, in which an organiser describes the arena's hardware.
    ///
    /// The measured ones must win, since the robots are corrected to match the profile, and
    /// students have the profile but not the site file.
    pub fn without_measured_values(&self, mut site: Physical) -> Physical {
        let robot = &mut site.robot;
        for (quantity, stated) in [
            (Quantity::Wheelbase, &mut robot.wheelbase),
            (Quantity::TopSpeed, &mut robot.top_speed),
            (Quantity::Traction, &mut robot.traction),
            (Quantity::RollingResistance, &mut site.ball.rolling_resistance),
            (Quantity::Restitution, &mut site.ball.restitution),
        ] {
            stated.take_if(|_| self.estimate(quantity).is_some());
        }
        site
    }

    /// Returns whether poses are exact and commands act at once, so that no estimator is needed.
    pub fn is_exact_and_instant(&self) -> bool {
        self.camera == CameraProfile::default()
            && self.command.delay + self.command.jitter + self.motor.lag == 0.0
    }

    /// Returns the time from a command to the first pose that can show it, in seconds.
    pub fn delay(&self) -> f64 {
        self.command.delay + self.camera.delay
    }

    /// Returns the time for which a robot obeys its last command, in seconds.
    pub fn command_timeout(&self) -> f64 {
        self.command.timeout.unwrap_or(DEFAULT_COMMAND_TIMEOUT)
    }

    /// Sets the total delay. It is split between the link and the camera in their current
    /// proportion, or evenly if both are zero.
    pub fn set_delay(&mut self, seconds: f64) {
        let camera_fraction =
            if self.delay() > 0.0 { self.camera.delay / self.delay() } else { 0.5 };
        self.set(Quantity::CameraDelay, seconds * camera_fraction);
        self.set(Quantity::CommandDelay, seconds - self.camera.delay);
    }

    /// Returns the profile adjusted for a simulation in steps of `tick` seconds.
    ///
    /// A step gives a wheel its new speed at once, which is about half a tick too early. So that
    /// much is added to the command's delay.
    pub fn discretised(&self, tick: f64) -> Self {
        let mut discretised = self.clone();
        discretised.command.delay += self.motor.lag - self.motor.discretised_lag(tick);
        discretised
    }

    /// Returns the equations of motion of `body` with these motors, or `None` unless it has two
    /// wheels.
    pub fn dynamics_of(&self, body: &Body) -> Option<DriveDynamics> {
        Some(DriveDynamics::new(body, body.wheels()?, self.motor, self.handling))
    }

    /// Returns the longest [`extra_rolling_time`](DriveDynamics::extra_rolling_time) of any robot
    /// that may play in `setup`.
    pub fn extra_rolling_time(&self, setup: &Setup) -> f64 {
        let nominal = setup.bodies.iter().find_map(|body| self.dynamics_of(body));
        let measured = self.robots.iter().filter_map(|robot| robot.dynamics(nominal.as_ref()?));
        let coasting = measured.chain(nominal).filter(|robot| robot.motors[0].coasting > 0.0);
        coasting.map(|robot| robot.extra_rolling_time()).fold(0.0, f64::max)
    }

    /// Returns the measurements of the robot with this name, in any letter case.
    pub fn measured_robot(&self, name: &str) -> Option<&MeasuredRobot> {
        self.robots.iter().find(|robot| robot.name.eq_ignore_ascii_case(name))
    }

    /// Checks that every value is in range, and that no robot is listed twice.
    pub fn check(&self) -> Result<(), Invalid> {
        for quantity in Quantity::ALL {
            let is_one_picture_per_tick =
                quantity == Quantity::CameraRate && self.camera.rate == 0.0;
            if let Some(value) = self.get(quantity).filter(|_| !is_one_picture_per_tick) {
                require_within(quantity.key(), value, quantity.range(), quantity.unit())?;
            }
        }
        for (quantity, deviation) in &self.uncertainty {
            let key = format!("uncertainty.{}", quantity.key());
            let max = *quantity.range().end();
            require_within(&key, *deviation, 0.0..=max, quantity.unit())?;
        }
        let timeouts = 0.0..=Self::MAX_COMMAND_TIMEOUT;
        require_within("command.timeout", self.command_timeout(), timeouts, "seconds")?;
        require_within("low_battery", self.low_battery.unwrap_or(0.0), 0.0..=100.0, "volts")?;
        self.site.iter().try_for_each(SiteProfile::check)?;
        measured_robot::check(&self.robots)
    }
}

impl CameraProfile {
    /// The least standard deviation of a ball's position along each axis, in metres. An outline is
    /// measured less exactly than a marker, above all where a robot hides a part of it.
    pub const MIN_BALL_NOISE: f64 = 0.0008;

    /// Returns the standard deviation of a ball's position along each axis, in metres. It is zero
    /// only if poses have no noise at all.
    pub fn ball_noise(self) -> f64 {
        if self.position_noise > 0.0 { self.position_noise.max(Self::MIN_BALL_NOISE) } else { 0.0 }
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
    fn a_profile_that_describes_its_robots_has_only_the_flaws_that_it_states() {
        let released = include_str!("../../../../tests/formats/1/profile.yaml");
        for text in [released, "motor: { lag: 0.2 }", "uncertainty: { camera.loss: 0.01 }"] {
            let profile = parse(text).unwrap();
            assert_eq!(profile.motor, MotorProfile::with_lag(profile.motor.lag), "{text}");
            assert_eq!(profile.handling, HandlingProfile::default());
        }
        let typical = Profile::typical().unwrap();
        assert_eq!(parse("camera: { delay: 0.2 }").unwrap().motor, typical.motor);
        assert_eq!(parse(&typical.to_yaml().unwrap()), Ok(typical));
    }

    #[test]
    fn only_a_value_with_an_uncertainty_counts_as_measured_and_overrides_the_site_file() {
        let profile = parse(
            "robot: { top_speed: 0.3, wheelbase: 0.1 }\nuncertainty: { robot.top_speed: 0.01 }",
        );
        let mut site = Physical::default();
        site.robot.top_speed = Some(0.6);
        site.robot.wheelbase = Some(0.2);
        let robot = profile.unwrap().without_measured_values(site).robot;
        assert_eq!((robot.top_speed, robot.wheelbase), (None, Some(0.2)));
    }

    #[test]
    fn a_profile_reads_back_as_it_was_written() {
        let measured = "command: { delay: 0.0412, timeout: 0.5 }\nrobot: { top_speed: 0.437, radius: 0.1 }\nrig: 7\nsimulated: true\nlogs: ['1e10', '007']\n\
            uncertainty: { Command.Delay: 0.002, camera.loss: 0.01 }\nrobots:\n\
            - { name: \"no: \\u201c#1\\u201d\", volts: 7.9, left: { gain: [0.5, 0.01], friction: [0.05, 0.01] }, right: {}, model: { motor.curve: [0.9, 0.02] } }";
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
