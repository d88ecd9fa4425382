//! What the `robots` commands print about one robot.

use std::fmt;
use std::net::SocketAddr;

use botfield_firmware_core::{Board, Identity};
use serde::Serialize;

use crate::link::{Connection, Health};
use crate::site::Site;

#[derive(Serialize)]
pub(super) struct Entry {
    pub name: String,
    link: String,
    #[serde(flatten)]
    about: Option<About>,
    #[serde(flatten)]
    pub health: Option<Health>,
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
}

pub(super) fn name_of(identity: &Identity) -> String {
    String::from_utf8_lossy(identity.name.bytes()).replace(char::is_control, "?")
}

impl Entry {
    pub fn of(robot: &Connection, now: f64) -> Self {
        let identity = robot.link.identity();
        let name = identity
            .filter(|_| robot.name.is_empty())
            .map_or(robot.name.clone(), |identity| name_of(&identity));
        let (link, about) = (robot.address.to_string(), identity.as_ref().map(About::of));
        Self { name, link, about, health: robot.link.health(now), trouble: robot.complaint(now) }
    }

    /// A battery that is too low for the site is a trouble too.
    pub fn judged_by(site: &Site, robot: &Connection, now: f64) -> Self {
        let trouble = robot.complaint(now).or(robot.battery_complaint(site.low_battery, now));
        Self { trouble, ..Self::of(robot, now) }
    }

    /// Of a robot that only answered a broadcast.
    pub fn heard_at(address: SocketAddr, identity: &Identity) -> Self {
        let (name, link) = (name_of(identity), format!("udp://{address}"));
        Self { name, link, about: Some(About::of(identity)), health: None, trouble: None }
    }
}

impl About {
    fn of(&Identity { board, firmware: [major, minor, patch], motors, .. }: &Identity) -> Self {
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
        }
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { round_trip_ms, slowest_ms, loss, battery, signal_dbm, restarts, .. } = self;
        write!(
            f,
            "{battery:.1} V, round trip {round_trip_ms:.0} ms (at most {slowest_ms:.0}), {:.0}% lost",
            loss * 100.0
        )?;
        signal_dbm.iter().try_for_each(|dbm| write!(f, ", {dbm} dBm"))?;
        if *restarts > 0 {
            f.write_str("\n  it restarted meanwhile: check its battery and its wires, or lengthen its --ramp")?;
        }
        Ok(())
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
        if let Some(About { board, firmware, swapped, reversed, trim, ramp }) = &self.about {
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
        }
        self.health.iter().try_for_each(|health| write!(f, "\n  {health}"))?;
        self.trouble
            .iter()
            .try_for_each(|trouble| write!(f, "\n  {}", trouble.trim_start_matches("robot \"\" ")))
    }
}
