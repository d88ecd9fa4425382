//! Connects to the robot that the user named, and waits for robots to join their WiFi network.
//!
//! The site file describes the installation, and gives each robot's name and address.

use std::path::PathBuf;

use botfield_arena::site::{LinkAddress, Site};
use botfield_core::{Error, Result, WallClock};
use botfield_drivers::firmware::{FirmwareDriver, Fleet, KeyFile, LinkState, Ports};
use tracing::info;

/// The robot's index in a fleet that [`RobotSelection::connect`] returned.
pub(super) const ONLY_ROBOT: usize = 0;

/// Returns the robot of such a fleet.
pub(super) fn only_robot(Fleet(robots): &Fleet) -> &FirmwareDriver {
    &robots[ONLY_ROBOT]
}

/// Waits for any robots that are still joining their network, and tells the user so.
pub(super) fn wait_for_wifi(fleet: &mut Fleet, clock: &mut WallClock) {
    if fleet.is_joining() {
        info!("Waiting for WiFi to be joined…");
        fleet.wait_for_wifi(clock);
    }
}

/// The arguments that choose one of a site's robots.
#[derive(clap::Args)]
pub(super) struct RobotSelection {
    /// The robot's name in the site file
    #[arg(value_name = "ROBOT")]
    pub name: String,
    /// The site file
    #[arg(long, value_name = "FILE")]
    pub site: PathBuf,
    /// Reach it at this serial port, and not over its link
    #[arg(long, value_name = "PORT")]
    pub port: Option<PathBuf>,
}

impl RobotSelection {
    /// Connects to the robot, and returns a fleet of it alone once it accepts commands. With
    /// `accepts_any_name`, the robot at that address may have another name stored.
    pub(super) fn connect(
        &self,
        site: &Site,
        accepts_any_name: bool,
        clock: &mut WallClock,
    ) -> Result<Fleet> {
        let robot = site.robot(&self.name)?;
        let unlinked = || {
            Error::input(format!("robot \"{}\" has no link", robot.name))
                .hint("give it one in the site file, or name a --port")
        };
        let address = self
            .port
            .as_ref()
            .map(|port| {
                port.to_str()
                    .and_then(|text| text.strip_prefix("serial:"))
                    .map_or(port.clone(), PathBuf::from)
            })
            .map(LinkAddress::Serial)
            .or(robot.link.clone())
            .ok_or_else(unlinked)?;
        let name = Some(robot.name.as_str()).filter(|_| !accepts_any_name);
        let signing_key = KeyFile::beside(&self.site).load()?;
        let link = LinkState::new(name, address.is_networked(), signing_key);
        let mut fleet =
            Fleet(vec![FirmwareDriver::open(&robot.name, &address, link, &mut Ports::opener()?)]);
        fleet.require_connected(clock).map(|()| fleet)
    }
}
