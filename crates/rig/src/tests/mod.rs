//! The arena on the unpaced rig.

mod bare;
mod camera;
mod dynamics;
mod faults;
mod filmed;
mod hits;
mod players;
mod projected;
mod self_check;
mod staging;

use botfield_arena::Arena;
use botfield_arena::site::Site;
use botfield_control::Profile;

use crate::devices::Devices;

fn arena_on(site: Site, profile: Profile, devices: Devices) -> Arena {
    let hardware = devices.open(&site);
    Arena::new(site, profile, hardware)
}
