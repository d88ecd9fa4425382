//! Tests of the arena on the unpaced rig, against the rig's ground truth.

mod dynamics;
mod faults;
mod faulty_camera;
mod harness;
mod hits;
mod placement;
mod players;
mod projected;
mod rendered;
mod self_check;

use botfield_arena::Arena;
use botfield_arena::site::Site;
use botfield_control::Profile;

use crate::devices::Devices;

/// Creates an arena on these devices.
fn arena_on(site: Site, profile: Profile, devices: Devices) -> Arena {
    let hardware = devices.open(&site);
    Arena::new(site, profile, hardware)
}
