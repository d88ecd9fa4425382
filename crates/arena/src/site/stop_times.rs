//! How soon each robot stopped by itself when `botfield robots check` went silent on it. The
//! figures are saved beside the site file, which describes one physical installation.

use std::path::{Path, PathBuf};

use botfield_control::Profile;
use botfield_core::files::{Document, write_generated};
use botfield_core::{Error, Result, RobotDriver, require_within};
use serde::{Deserialize, Serialize};

use super::{LinkAddress, Robot, Site};

const HEADER: &str = "\
# The seconds for which each robot obeyed its last command, or null if it never stopped.
# `botfield robots check` measures them.
version: 1
";

/// The measured command timeouts of a site's robots.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StopTimes {
    robots: Vec<StopTime>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StopTime {
    name: String,
    /// The link that the robot had then.
    link: String,
    /// The timeout in seconds, or `None` if the robot never stopped.
    timeout: Option<f64>,
}

/// Returns a robot's link as text that doesn't depend on the working folder. A Python driver's
/// text changes with its code, which may have moved on from pretend robots to real ones.
fn link_text(robot: &Robot) -> String {
    match &robot.link {
        Some(LinkAddress::Python(driver)) => format!("python:{}", driver.fingerprint),
        Some(LinkAddress::Serial(_)) => "serial".into(),
        Some(LinkAddress::Thymio(_)) => "thymio".into(),
        link => link.iter().map(LinkAddress::to_string).collect(),
    }
}

impl StopTimes {
    /// Returns where the figures for `site_file` are saved: `site.stops.yaml` for `site.yaml`.
    pub fn file_beside(site_file: &Path) -> PathBuf {
        site_file.with_extension("stops.yaml")
    }

    /// Reads the figures beside `site_file`. There are none if it has no such file.
    pub fn load(site_file: &Path) -> Result<Self> {
        let file = Self::file_beside(site_file);
        if !file.exists() {
            return Ok(Self::default());
        }
        let read = Document::read(&file).and_then(|document| {
            let times: Self = document.decode()?;
            for (index, robot) in times.robots.iter().enumerate() {
                let key = format!("robots.{index}.timeout");
                let allowed = 0.0..=Profile::MAX_COMMAND_TIMEOUT;
                require_within(&key, robot.timeout.unwrap_or(0.0), allowed, "seconds")
                    .map_err(|invalid| document.error_for(invalid))?;
            }
            Ok(times)
        });
        read.map_err(|error| error.hint("or delete that file, and run `botfield robots check`"))
    }

    /// Saves the figures beside `site_file`. Returns a notice if a file was moved out of the way.
    pub fn save(&self, site_file: &Path) -> Result<Option<String>> {
        let text =
            serde_yaml::to_string(self).map_err(|error| Error::failure(error.to_string()))?;
        let backup =
            write_generated(&Self::file_beside(site_file), (HEADER.to_owned() + &text).as_bytes())?;
        Ok(backup.map(|backup| backup.to_string()))
    }

    /// Notes that `robot` stopped `timeout` seconds after its last command, or never for infinity.
    pub fn set(&mut self, robot: &Robot, timeout: f64) {
        self.robots.retain(|known| !known.name.eq_ignore_ascii_case(&robot.name));
        let timeout = Some(timeout).filter(|seconds| seconds.is_finite());
        self.robots.push(StopTime { name: robot.name.clone(), link: link_text(robot), timeout });
    }

    fn find(&self, name: &str) -> Option<&StopTime> {
        self.robots.iter().find(|known| known.name.eq_ignore_ascii_case(name))
    }

    /// Whether the named robot was seen to drive on without commands.
    pub fn never_stopped(&self, name: &str) -> bool {
        self.find(name).is_some_and(|known| known.timeout.is_none())
    }
}

impl Site {
    /// Returns `profile` with all that this site and its robots' `drivers` change about a match.
    pub fn applied_to(&self, profile: Profile, drivers: &[Box<dyn RobotDriver>]) -> Profile {
        let timeouts = drivers.iter().map(|driver| self.command_timeout(driver.as_ref()));
        profile.at_site(&self.physical()).with_command_timeout(timeouts.fold(0.0, f64::max))
    }

    /// Returns the seconds for which a robot may obey its last command, or infinity if nothing shows
    /// that it ever stops.
    ///
    /// Of the driver's figure and the measured one, the longer counts. If the driver has none, the
    /// measurement counts only while the link is the same, since the name may have passed to
    /// another robot.
    pub fn command_timeout(&self, driver: &dyn RobotDriver) -> f64 {
        self.command_timeout_of(driver.name(), driver.spec().command_timeout)
    }

    /// Returns the [`command_timeout`](Self::command_timeout) of the named robot, whose driver
    /// states `stated` seconds.
    pub fn command_timeout_of(&self, name: &str, stated: f64) -> f64 {
        let stated = if stated >= 0.0 { stated } else { f64::INFINITY };
        let Some(known) = self.stop_times.find(name) else { return stated };
        let measured = known.timeout.unwrap_or(f64::INFINITY);
        let has_same_link =
            self.robot(&known.name).is_ok_and(|robot| link_text(robot) == known.link);
        if stated.is_infinite() && has_same_link { measured } else { stated.max(measured) }
    }
}
