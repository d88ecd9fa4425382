//! Opens the cameras of a site (a real installation), or builds the rig (the virtual hardware).

use std::path::Path;

use botfield_arena::site::Site;
use botfield_core::{Game, Result, WallClock};
use botfield_games::duel::CLASSIC;
use botfield_rig::Rig;
use botfield_rig::devices::{ConnectedSite, Devices};
use botfield_vision::SiteCameras;

/// Opens a site's cameras. A live frame without a driver's timestamp is taken to be `latency`
/// seconds old when it arrives.
pub(super) fn open_cameras(site: Site, site_file: &Path, latency: f64) -> Result<ConnectedSite> {
    let clock = WallClock::start();
    let (feeds, cameras) = SiteCameras { site: &site, site_file, clock, latency }.feeds()?;
    let signing_key = None;
    let devices = Devices::in_real_time(clock, signing_key, feeds)?;
    Ok(ConnectedSite { site, devices, cameras, robots: None })
}

/// Builds the virtual rig for `seed`, laid out for a classic duel of two.
pub(super) fn standard_rig(seed: u64) -> Result<Rig> {
    Rig::new(&CLASSIC.with_settings(2, "")?.reset(seed)?, seed)
}
