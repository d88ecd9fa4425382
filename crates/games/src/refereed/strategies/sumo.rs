//! How `scripted` plays sumo. It takes the centre, pushes when it is the stronger, and slips away
//! when it is the weaker.

use botfield_core::Vec2;

use super::driver::Driver;
use crate::refereed::ZoneView;

/// What one robot remembers from tick to tick.
#[derive(Default)]
pub(super) struct Sumo {}

impl Sumo {
    /// Returns the robot's motor commands.
    pub fn play(&mut self, driver: &Driver<'_>, ring: &ZoneView) -> [f64; 2] {
        let centre = Vec2::new(ring.x, ring.y);
        let Some(rival) = driver.nearest_rival() else { return driver.enter(centre) };
        let there = rival.body.position();
        if there.distance(driver.position) < 2.5 * driver.radius
            || there.distance(centre) < 2.0 * driver.radius
        {
            return driver.steer(there - driver.position, 1.0);
        }
        driver.take_post(centre, there)
    }
}
