//! `botfield robots list`, and the links as `doctor` sees them.

use std::fmt;
use std::path::{Path, PathBuf};

use botfield_arena::site::{LinkAddress, Site};
use botfield_core::{Clock, Error, Findings, Result, Severity, WallClock};
use botfield_drivers::firmware::{
    FirmwareDriver, Fleet, KeyFile, LinkState, Ports, broadcast, usb_ports,
};
use botfield_firmware_core::UDP_PORT;
use serde::Serialize;
use tracing::info;

use super::entry::Entry;
use super::wait_for_wifi;
use crate::cli::output::Output;

/// Seconds of commands that a link is judged by.
const TRIAL: f64 = 2.0;
/// Beyond these a robot steers worse than in the simulator.
const MAX_ROUND_TRIP_MS: f64 = 60.0;
const MAX_LOSS: f64 = 0.05;
const MIN_SIGNAL_DBM: i8 = -75;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// List this site's robots. Without it, every USB serial port and every network is asked
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
}

#[derive(Serialize)]
struct Listing {
    robots: Vec<Entry>,
}

pub(super) fn run(Arguments { site }: Arguments, output: Output) -> Result<()> {
    let robots = match site {
        Some(site_file) => of_site(&Site::load(&site_file)?, &site_file)?,
        None => anywhere()?,
    };
    let (count, troubled) =
        (robots.len(), robots.iter().filter(|robot| robot.has_trouble()).count());
    output.print(&Listing { robots })?;
    match (count, troubled) {
        (0, _) => Err(Error::failure("no robot was found")
            .hint("plug one in, or give the site's robots a `link`")
            .hint("a firewall on this computer hides robots on WiFi, unless it lets their answers from UDP port 4210 in")),
        (_, 0) => Ok(()),
        _ => Err(Error::failure(format!("there is trouble with {troubled} of {count} robots"))),
    }
}

fn of_site(site: &Site, site_file: &Path) -> Result<Vec<Entry>> {
    let fleet = Fleet::open(site, KeyFile::beside(site_file).load()?, &mut Ports::opener()?);
    Ok(try_out(fleet, |robot, now| Entry::judged_by(site, robot, now)))
}

fn anywhere() -> Result<Vec<Entry>> {
    info!("Asking every USB serial port and every network…");
    let mut open_port = Ports::opener()?;
    let connect = |port| {
        FirmwareDriver::open("", &LinkAddress::Serial(port), LinkState::default(), &mut open_port)
    };
    let mut entries = try_out(Fleet(usb_ports().into_iter().map(connect).collect()), Entry::of);
    entries.extend(
        broadcast(UDP_PORT).iter().map(|(address, identity)| Entry::heard_at(*address, identity)),
    );
    Ok(entries)
}

fn try_out(mut fleet: Fleet, entry: impl Fn(&FirmwareDriver, f64) -> Entry) -> Vec<Entry> {
    let mut clock = WallClock::start();
    fleet.wake(&mut clock);
    wait_for_wifi(&mut fleet, &mut clock);
    fleet.rest(&mut clock, TRIAL, |fleet, _| {
        fleet.0.iter().all(|robot| robot.link.identity().is_none())
    });
    fleet.0.iter().map(|robot| entry(robot, clock.now())).collect()
}

#[cfg(feature = "vision")]
pub(in crate::cli) fn judge_links(
    site: &Site,
    site_file: &Path,
    findings: &mut Findings,
) -> Result<()> {
    for Entry { name, health, trouble, .. } in of_site(site, site_file)? {
        let Some(health) = health.filter(|_| trouble.is_none()) else {
            findings.add(Severity::Failed, trouble.unwrap_or_default());
            continue;
        };
        let is_good = health.round_trip_ms <= MAX_ROUND_TRIP_MS
            && health.loss <= MAX_LOSS
            && health.restarts == 0
            && health.signal_dbm.is_none_or(|dbm| dbm >= MIN_SIGNAL_DBM);
        let text = format!("robot \"{name}\": {health}");
        findings.grade(is_good, &text, &format!("{text}\nbring the router or the radio nearer, pick a free channel, and keep others off it"));
    }
    Ok(())
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.robots.is_empty() {
            return f.write_str("No robots.");
        }
        f.write_str(&self.robots.iter().map(Entry::to_string).collect::<Vec<_>>().join("\n"))
    }
}
