//! `botfield robots check`: turns each robot under the camera, to check its marker and its wiring.
//!
//! The robots belong to a site (a real installation), or to the rig (the virtual hardware).

use std::path::PathBuf;

use botfield_arena::site::Site;
use botfield_core::{Error, Result};
use botfield_rig::devices::{ConnectedSite, unpaced};
use tracing::info;

use crate::cli::devices::{open_site, standard_rig};
use crate::cli::interrupt;
use crate::cli::output::Output;

/// The seconds of delay to assume for a frame that has no timestamp from its driver.
const CAMERA_LATENCY: f64 = 0.0;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true).args(["site", "virtual"]))]
pub(in crate::cli) struct Arguments {
    /// The site file. Run `calibrate field` on it first
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Try it on the virtual rig, with robots that are wired wrongly
    #[arg(long)]
    r#virtual: bool,
    /// The seed for the virtual robots' faults
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "site")]
    seed: u64,
    /// Store in each robot how its motors are wired, so that it compensates
    #[arg(long)]
    mend: bool,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let ConnectedSite { site, devices, .. } = match &arguments.site {
        Some(site_file) => open_site(Site::load(site_file)?, site_file, CAMERA_LATENCY)?,
        None => {
            let rig = standard_rig(arguments.seed)?;
            rig.miswire(arguments.seed);
            // The rig runs on a simulated clock, as fast as it can.
            unpaced(rig)?
        }
    };
    site.require_a_link()?;
    info!("Each robot will turn a little on the spot. Ctrl-C stops it.");
    let findings =
        devices.into_wiring_check(&site, interrupt::install_handler()?).run(arguments.mend)?;
    output.print(&findings)?;
    if findings.has_failed() {
        Err(Error::failure("a robot isn't ready for a match"))
    } else {
        Ok(())
    }
}
