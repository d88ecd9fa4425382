//! Keeps a profile in step with its site, the physical installation.
//!
//! Students have only the profile. An arena plays by the site file, so the two must agree.

#[cfg(test)]
mod tests;

use std::path::Path;

use botfield_arena::site::Site;
use botfield_control::{Origin, Profile};
use botfield_core::{Result, WallClock};
use botfield_runtime::strategy::quote_for_shell;
use tracing::warn;

use crate::equipment::connector;

/// Returns the longest that any of a site's robots obeys its last command, in seconds.
pub(crate) fn command_timeout(site: &Site, site_file: &Path) -> Result<f64> {
    connector(site, site_file, WallClock::start()).longest_command_timeout()
}

/// Returns the advice that brings the profile in `profile_file` up to date with a site file.
pub(crate) fn refresh_hint(site_file: Option<&Path>, profile_file: Option<&Path>) -> String {
    let [site, profile] = [site_file, profile_file]
        .map(|file| quote_for_shell(&file.unwrap_or("FILE".as_ref()).to_string_lossy()));
    format!(
        "update it without driving, and hand it out again: botfield calibrate profile --site {site} --out {profile}"
    )
}

/// Warns, with `fix`, if students who have the profile `given` practise otherwise than the site
/// plays. `current` is that profile at the site.
pub(crate) fn warn_if_stale(given: &Profile, current: &Profile, fix: &str) {
    // A preset or a virtual rig's profile never claimed to describe this site.
    let describes_a_site = given.site.is_some() || given.origin() == Some(Origin::RealRobots);
    if let Some(differences) = given.site_differences(current).filter(|_| describes_a_site) {
        warn!(
            "the profile differs from the site in: {differences}\n  the arena plays by the site, and the simulator by the profile\n  {fix}"
        );
    }
}
