//! Tests of the arena against the ground truth of the rig (the virtual hardware), which runs on a
//! simulated clock.

mod balls;
mod dynamics;
mod faults;
mod faulty_camera;
mod filmed_ball;
mod floor;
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

/// Creates an arena on these devices. `site` describes the installation, and `profile` is the
/// arena's model of its delays and motors.
fn arena_on(site: Site, profile: Profile, devices: Devices) -> Arena {
    let hardware = devices.open(&site);
    Arena::new(site, profile, hardware)
}
