//! What the `robots` commands print about one robot.
//!
//! A site is one installation, whose site file gives its robots' names and addresses.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};

use botfield_arena::site::{LinkAddress, Site};
use botfield_drivers::firmware::{FirmwareDriver, LinkHealth};
use botfield_firmware_core::{BoardKind, Identity, JoinFailure, WifiStatus};
use serde::Serialize;

/// One robot's identity, settings and link quality.
#[derive(Serialize)]
pub(super) struct RobotSummary {
    /// The robot's name in the site file, or else the one that it has stored.
    pub name: String,
    /// The serial port or network address at which it is reached.
    link: String,
    /// What the robot says about itself, or `None` if it hasn't answered.
    #[serde(flatten)]
    firmware_summary: Option<FirmwareSummary>,
    /// The link's statistics, if there are any yet.
    #[serde(flatten)]
    pub health: Option<LinkHealth>,
    /// What is wrong with the robot, or `None` if nothing is.
    #[serde(rename = "trouble")]
    pub problem: Option<String>,
}

/// The board, the firmware's version and the stored settings that a robot reports.
#[derive(Serialize)]
struct FirmwareSummary {
    board: &'static str,
    firmware: String,
    /// Whether the left motor is on the driver's channel B.
    swapped: bool,
    /// Whether the left motor, and the right, are wired backward.
    reversed: [bool; 2],
    /// The percent by which the left motor is slowed, or the right if it is negative.
    trim: i8,
    /// The seconds in which power may rise from nothing to full.
    ramp: f64,
    /// The state of the WiFi connection, or `None` if the robot reports none.
    #[serde(flatten)]
    wifi: Option<WifiSummary>,
}

#[derive(Serialize)]
struct WifiSummary {
    #[serde(skip)]
    status: WifiStatus,
    #[serde(rename = "wifi")]
    status_name: &'static str,
    address: Option<Ipv4Addr>,
}

impl WifiSummary {
    fn of(status: WifiStatus) -> Self {
        let status_name = match status {
            WifiStatus::Off => "off",
            WifiStatus::Joining => "joining",
            WifiStatus::Joined(_) => "joined",
            WifiStatus::Failed(JoinFailure::NotFound) => "not-found",
            WifiStatus::Failed(JoinFailure::Password) => "password",
            WifiStatus::Failed(JoinFailure::Security) => "security",
            WifiStatus::Failed(JoinFailure::Refused) => "refused",
            WifiStatus::Failed(JoinFailure::NoAddress) => "no-address",
        };
        let address = if let WifiStatus::Joined(address) = status { Some(address) } else { None };
        Self { status, status_name, address }
    }
}

/// Returns advice for a robot that isn't on its WiFi network, or `None` if it is or WiFi is off.
fn wifi_problem(robot: &FirmwareDriver) -> Option<String> {
    let fix = match robot.link.wifi()? {
        WifiStatus::Off | WifiStatus::Joined(_) => return None,
        WifiStatus::Joining | WifiStatus::Failed(JoinFailure::Refused) => {
            "check its antenna, bring the router nearer, and turn the router's MAC filter off"
        }
        WifiStatus::Failed(JoinFailure::NotFound) => {
            "switch the router's 2.4 GHz on, check the antenna, or correct the name with `botfield robots configure --network`"
        }
        WifiStatus::Failed(JoinFailure::Password) => {
            "give the password again with `botfield robots configure --network`"
        }
        WifiStatus::Failed(JoinFailure::Security) => {
            "set the router to WPA2 with a password, and give that with `botfield robots configure --network`"
        }
        WifiStatus::Failed(JoinFailure::NoAddress) => {
            "switch the router's DHCP server on, and check that it has addresses left"
        }
    };
    Some(format!("robot \"{}\" isn't on its WiFi network: {fix}", robot.name))
}

/// Returns the name that a robot has stored, made safe to print.
pub(super) fn name_of(identity: &Identity) -> String {
    String::from_utf8_lossy(identity.name.bytes()).replace(char::is_control, "?")
}

impl RobotSummary {
    /// Summarises a connected robot at the time `now`, in seconds.
    pub fn of(robot: &FirmwareDriver, now: f64) -> Self {
        let identity = robot.link.identity();
        let name = identity
            .filter(|_| robot.name.is_empty())
            .map_or(robot.name.clone(), |identity| name_of(&identity));
        let link = robot.address.to_string();
        let firmware_summary = identity.as_ref().map(FirmwareSummary::of);
        let problem = robot.fault(now).or_else(|| wifi_problem(robot));
        Self { name, link, firmware_summary, health: robot.link.health(now), problem }
    }

    /// Summarises a robot by a site's needs. A battery below the site's limit is a problem, and
    /// failing WiFi is one only if the site reaches the robot over the network.
    pub fn for_site(site: &Site, robot: &FirmwareDriver, now: f64) -> Self {
        let problem = robot.fault(now).or(robot.battery_warning(site.low_battery, now));
        let needs_wifi = site
            .robot(&robot.name)
            .is_ok_and(|listed| listed.link.as_ref().is_some_and(LinkAddress::is_networked));
        let problem = problem.or_else(|| wifi_problem(robot).filter(|_| needs_wifi));
        Self { problem, ..Self::of(robot, now) }
    }

    /// Whether something is wrong with the robot, or it has restarted.
    pub fn has_problem(&self) -> bool {
        self.problem.is_some() || self.health.is_some_and(|health| health.restarts > 0)
    }

    /// Summarises a robot that has only answered a discovery broadcast.
    pub fn from_broadcast(address: SocketAddr, identity: &Identity) -> Self {
        let name = name_of(identity);
        let link = format!("udp://{address}");
        Self {
            name,
            link,
            firmware_summary: Some(FirmwareSummary::of(identity)),
            health: None,
            problem: None,
        }
    }
}

impl FirmwareSummary {
    fn of(identity: &Identity) -> Self {
        let Identity { board, firmware: [major, minor, patch], motors, wifi, .. } = *identity;
        let board = match board {
            BoardKind::Uno => "uno",
            BoardKind::Esp32C3 => "esp32c3",
            BoardKind::Virtual => "virtual",
            BoardKind::Other => "other",
        };
        let firmware = format!("{major}.{minor}.{patch}");
        let ramp = f64::from(motors.ramp_ms) / 1000.0;
        Self {
            board,
            firmware,
            swapped: motors.swapped,
            reversed: motors.reversed,
            trim: motors.trim,
            ramp,
            wifi: wifi.map(WifiSummary::of),
        }
    }
}

impl fmt::Display for RobotSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} at {}",
            if self.name.is_empty() { "(no name)" } else { &self.name },
            self.link
        )?;
        if let Some(FirmwareSummary { board, firmware, swapped, reversed, trim, ramp, wifi }) =
            &self.firmware_summary
        {
            let flags = [
                (swapped, ", swapped"),
                (&reversed[0], ", left reversed"),
                (&reversed[1], ", right reversed"),
            ];
            let flags: String =
                flags.into_iter().filter(|(is_set, _)| **is_set).map(|(_, flag)| flag).collect();
            write!(
                f,
                "\n  {board}, firmware {firmware}; motors: trim {trim}%, ramp {ramp} s{flags}"
            )?;
            wifi.iter().try_for_each(|wifi| write!(f, "\n  {}", wifi.status))?;
        }
        self.health.iter().try_for_each(|health| write!(f, "\n  {health}"))?;
        // A robot that was found without a site file has no name to begin the sentence with.
        self.problem
            .iter()
            .try_for_each(|problem| write!(f, "\n  {}", problem.trim_start_matches("robot \"\" ")))
    }
}
