//! `botfield robots check`

use std::path::PathBuf;

use crate::calibrate::WiringCheck;
use crate::cli::hardware::wiring::{self, Wired};
use crate::cli::interrupt;
use crate::cli::output::{Output, note};
use crate::site::Site;
use crate::world::{Error, Result};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true).args(["site", "virtual"]))]
pub(in crate::cli) struct Arguments {
    /// The site file. Run `calibrate field` on it first
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// Try it on the virtual rig, with robots that are wired wrongly
    #[arg(long)]
    r#virtual: bool,
    /// Draws the virtual robots' faults
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "site")]
    seed: u64,
    /// Store in each robot how its motors are wired, so that it makes up for that
    #[arg(long)]
    mend: bool,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let Wired { site, hardware, .. } = match &arguments.site {
        Some(site_file) => wiring::real(Site::load(site_file)?, site_file, 0.0)?,
        None => {
            let rig = wiring::standard_rig(arguments.seed)?;
            rig.miswire(arguments.seed);
            wiring::unpaced(rig)?
        }
    };
    wiring::require_a_link(&site)?;
    note("Each robot will turn a little on the spot. Ctrl-C stops it.");
    let findings = WiringCheck::new(&site, hardware, interrupt::catch()?).run(arguments.mend)?;
    output.print(&findings)?;
    if findings.has_failed() {
        Err(Error::failure("a robot isn't ready for a match"))
    } else {
        Ok(())
    }
}
