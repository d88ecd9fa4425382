//! `botfield calibrate profile`: copies a site's field, obstacles and limits into a profile, and
//! moves no robot.
//!
//! A site is a real installation, and a profile holds all that the simulator knows of it.

use std::fmt;
use std::path::PathBuf;

use botfield_arena::site::Site;
use botfield_control::{Origin, Profile, SiteProfile};
use botfield_core::Result;
use botfield_core::files::write_with_backup;
use serde::Serialize;
use tracing::info;

use super::dynamics::existing_profile;
use crate::cli::output::Output;
use crate::site_profile::command_timeout;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The site file
    #[arg(long, value_name = "FILE")]
    site: PathBuf,
    /// The profile to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The profile whose delays, noise and motors are kept [default: the one at --out, or else the site's preset, or typical]
    #[arg(long, value_name = "FILE|NAME")]
    profile: Option<PathBuf>,
}

#[derive(Serialize)]
struct UpdatedProfile {
    /// The path of the profile.
    file: String,
    /// What was taken from the site, in words, or `None` if the profile had it all.
    changed: Option<String>,
    /// The field and its limits, as the profile now has them.
    site: Option<SiteProfile>,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let Arguments { site: site_file, out, profile } = arguments;
    let site = Site::load(&site_file)?;
    let existing = existing_profile(&out)?;
    let earlier = match (profile, &existing) {
        (Some(name), _) => Profile::built_in_or_load(&name)?,
        (None, Some(existing)) => existing.clone(),
        (None, None) => Profile::built_in_or_load(site.preset().unwrap_or("typical").as_ref())?,
    };
    let updated = (earlier.clone().with_origin(Origin::RealRobots)?)
        .at_site(&site.physical())
        .with_command_timeout(command_timeout(&site, &site_file)?);
    // Writing it again would lose the comments that the user has added.
    if existing.as_ref() != Some(&updated) {
        write_with_backup(&out, updated.to_yaml()?.as_bytes())?
            .iter()
            .for_each(|backup_notice| info!("{backup_notice}"));
    }
    let changed = earlier.site_differences(&updated);
    output
        .print(&UpdatedProfile { file: out.display().to_string(), changed, site: updated.site })
        .map(drop)
}

impl fmt::Display for UpdatedProfile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.changed {
            Some(changed) => writeln!(f, "The profile now has the site's {changed}.")?,
            None => writeln!(f, "The profile agrees with the site already.")?,
        }
        if let Some(site) = &self.site {
            writeln!(f, "Students will practise on {site}.")?;
            if site.crawl {
                writeln!(
                    f,
                    "A robot isn't known to stop by itself. To lift the crawl, run `botfield robots check`, and then this again."
                )?;
            }
        }
        write!(f, "Play with: --profile {}", self.file)
    }
}
