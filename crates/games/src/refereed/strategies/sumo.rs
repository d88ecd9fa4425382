//! How `scripted` plays sumo. It takes the centre, pushes when it is the stronger, and stands across
//! the push when it is the weaker.

use botfield_core::Vec2;

use super::driver::Driver;
use crate::refereed::ZoneView;

/// Two robots are in a clinch within this many radii of each other.
const CLINCH_DISTANCE: f64 = 2.5;
/// Beyond this fraction of the ring's radius a robot is in danger.
const DANGER_FRACTION: f64 = 0.8;
/// A rival that is this many radians or more from facing the robot is open to attack.
const OPEN_ANGLE: f64 = 1.0;

/// Returns the motor commands for one robot in `ring`.
pub(super) fn play(driver: &Driver<'_>, ring: &ZoneView) -> [f64; 2] {
    let centre = Vec2::new(ring.x, ring.y);
    let Some(rival) = driver.nearest_rival() else { return driver.enter(centre) };
    let to_centre = centre - driver.position;
    let to_rival = rival.body.position() - driver.position;
    let rival_from_centre = rival.body.position().distance(centre);
    let is_clinch = to_rival.length() < CLINCH_DISTANCE * driver.radius;
    let is_in_danger = to_centre.length() > DANGER_FRACTION * ring.width / 2.0;
    let is_outside_rival = to_centre.length() > rival_from_centre;
    let is_open = rival.body.pose.turn_toward(driver.position).abs() > OPEN_ANGLE;
    let is_weaker = driver.me.limit < rival.limit;
    let is_stronger = driver.me.limit > rival.limit;
    let is_braced = driver.me.body.pose.turn_toward(rival.body.position()).abs() > OPEN_ANGLE;
    if is_clinch && !is_open && !is_stronger && (is_weaker || is_braced) {
        // Wheels don't slide sideways, so a robot that stands across a push can't be moved. It
        // waits like that until the rival has tired.
        let heading = driver.me.body.pose.heading();
        driver.steer(to_rival.perp() * to_rival.perp_dot(heading).signum(), 0.0)
    } else if is_in_danger && is_outside_rival && !is_clinch {
        driver.steer(to_centre, 1.0)
    } else if is_clinch || is_open && !is_outside_rival || rival_from_centre < driver.radius {
        driver.steer(to_rival, 1.0)
    } else if to_centre.length() > driver.radius / 2.0 {
        driver.steer(to_centre, 1.0)
    } else {
        driver.steer(to_rival, 0.0)
    }
}
