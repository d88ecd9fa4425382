//! `botfield robots`

#[cfg(feature = "vision")]
mod check;
mod configure;
mod entry;
mod exercise;
mod flash;
mod list;

use std::path::PathBuf;

use botfield_arena::site::{LinkAddress, Site};
use botfield_core::{Error, Result, WallClock};
use botfield_drivers::firmware::{FirmwareDriver, Fleet, KeyFile, LinkState, Ports};
#[cfg(feature = "vision")]
pub(super) use list::judge_links;
use tracing::info;

use crate::cli::output::Output;

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Show each robot's firmware, battery, round trip and loss
    List(list::Arguments),
    /// Write the firmware to a board on USB
    Flash(flash::Arguments),
    /// Give a robot its name, its network and key, or its motors' settings
    Configure(configure::Arguments),
    /// Flash a robot's LEDs, to tell which it is
    Blink(exercise::Blink),
    /// Turn each wheel forward and back. Lift the wheels off the floor first
    Drive(exercise::Drive),
    /// Find by the camera which marker is on which robot, and any fault in its wiring
    #[cfg(feature = "vision")]
    Check(check::Arguments),
    /// Find by the camera which marker is on which robot (needs the `vision` feature)
    #[cfg(not(feature = "vision"))]
    Check(super::hardware::Anything),
}

pub(super) fn run(command: Command, output: Output) -> Result<()> {
    match command {
        Command::List(arguments) => list::run(arguments, output),
        Command::Flash(arguments) => flash::run(arguments, output),
        Command::Configure(arguments) => configure::run(arguments, output),
        Command::Blink(arguments) => exercise::blink(arguments, output),
        Command::Drive(arguments) => exercise::drive(arguments, output),
        #[cfg(feature = "vision")]
        Command::Check(arguments) => check::run(arguments, output),
        #[cfg(not(feature = "vision"))]
        Command::Check(_) => Err(super::hardware::missing_feature()),
    }
}

fn wait_for_wifi(fleet: &mut Fleet, clock: &mut WallClock) {
    if fleet.is_joining() {
        info!("Waiting for WiFi to be joined…");
        fleet.wait_for_wifi(clock);
    }
}

/// One of a site's robots.
#[derive(clap::Args)]
struct Which {
    /// Its name in the site file
    #[arg(value_name = "ROBOT")]
    name: String,
    /// The site file
    #[arg(long, value_name = "FILE")]
    site: PathBuf,
    /// Reach it at this serial port, and not over its link
    #[arg(long, value_name = "PORT")]
    port: Option<PathBuf>,
}

impl Which {
    /// A fleet of this robot alone, once it obeys. With `may_be_misnamed`, whichever is there does.
    fn reach(&self, site: &Site, may_be_misnamed: bool, clock: &mut WallClock) -> Result<Fleet> {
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
        let name = Some(robot.name.as_str()).filter(|_| !may_be_misnamed);
        let link = LinkState::new(name, address.is_on_air(), KeyFile::beside(&self.site).load()?);
        let mut fleet =
            Fleet(vec![FirmwareDriver::open(&robot.name, &address, link, &mut Ports::opener()?)]);
        fleet.require(clock).map(|()| fleet)
    }
}
