//! What the `robots` commands print about one robot.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};

use botfield_arena::site::{LinkAddress, Site};
use botfield_drivers::firmware::{FirmwareDriver, LinkHealth};
use botfield_firmware_core::{Board, Identity, JoinFailure, WifiStatus};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Entry {
    pub name: String,
    link: String,
    #[serde(flatten)]
    about: Option<About>,
    #[serde(flatten)]
    pub health: Option<LinkHealth>,
    pub trouble: Option<String>,
}

#[derive(Serialize)]
struct About {
    board: &'static str,
    firmware: String,
    swapped: bool,
    reversed: [bool; 2],
    trim: i8,
    ramp: f64,
    #[serde(flatten)]
    wifi: Option<Wifi>,
}

#[derive(Serialize)]
struct Wifi {
    #[serde(skip)]
    status: WifiStatus,
    #[serde(rename = "wifi")]
    word: &'static str,
    address: Option<Ipv4Addr>,
}

impl Wifi {
    fn of(status: WifiStatus) -> Self {
        let word = match status {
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
        Self { status, word, address }
    }
}

/// What to do about a robot that can't join its network.
fn wifi_complaint(robot: &FirmwareDriver) -> Option<String> {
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

pub(super) fn name_of(identity: &Identity) -> String {
    String::from_utf8_lossy(identity.name.bytes()).replace(char::is_control, "?")
}

impl Entry {
    pub fn of(robot: &FirmwareDriver, now: f64) -> Self {
        let identity = robot.link.identity();
        let name = identity
            .filter(|_| robot.name.is_empty())
            .map_or(robot.name.clone(), |identity| name_of(&identity));
        let (link, about) = (robot.address.to_string(), identity.as_ref().map(About::of));
        let trouble = robot.complaint(now).or_else(|| wifi_complaint(robot));
        Self { name, link, about, health: robot.link.health(now), trouble }
    }

    /// A battery that is too low for the site is a trouble too. WiFi is none for a robot that the
    /// site reaches by cable.
    pub fn judged_by(site: &Site, robot: &FirmwareDriver, now: f64) -> Self {
        let trouble = robot.complaint(now).or(robot.battery_complaint(site.low_battery, now));
        let needs_wifi = site
            .robot(&robot.name)
            .is_ok_and(|listed| listed.link.as_ref().is_some_and(LinkAddress::is_on_air));
        let trouble = trouble.or_else(|| wifi_complaint(robot).filter(|_| needs_wifi));
        Self { trouble, ..Self::of(robot, now) }
    }

    pub fn has_trouble(&self) -> bool {
        self.trouble.is_some() || self.health.is_some_and(|health| health.restarts > 0)
    }

    /// Of a robot that only answered a broadcast.
    pub fn heard_at(address: SocketAddr, identity: &Identity) -> Self {
        let (name, link) = (name_of(identity), format!("udp://{address}"));
        Self { name, link, about: Some(About::of(identity)), health: None, trouble: None }
    }
}

impl About {
    fn of(identity: &Identity) -> Self {
        let Identity { board, firmware: [major, minor, patch], motors, wifi, .. } = *identity;
        let board = match board {
            Board::Uno => "uno",
            Board::Esp32C3 => "esp32c3",
            Board::Virtual => "virtual",
            Board::Other => "other",
        };
        let (firmware, ramp) =
            (format!("{major}.{minor}.{patch}"), f64::from(motors.ramp_ms) / 1000.0);
        Self {
            board,
            firmware,
            swapped: motors.swapped,
            reversed: motors.reversed,
            trim: motors.trim,
            ramp,
            wifi: wifi.map(Wifi::of),
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} at {}",
            if self.name.is_empty() { "(no name)" } else { &self.name },
            self.link
        )?;
        if let Some(About { board, firmware, swapped, reversed, trim, ramp, wifi }) = &self.about {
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
        self.trouble
            .iter()
            .try_for_each(|trouble| write!(f, "\n  {}", trouble.trim_start_matches("robot \"\" ")))
    }
}
