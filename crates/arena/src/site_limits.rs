//! Holds every match to the site's field, open edges and speed cap, even if its game ignores them.
//! It also tells the safety stage how soon the robots stop by themselves.
//!
//! The site describes the physical installation, and a setup is the field and bodies that a game
//! asks for. An open edge is a side of the field with no wall.

use botfield_core::{CRAWL_SPEED, Error, Result, RobotDriver, Setup};

use crate::site::Site;

/// How much larger than the site's field a game's may be, in metres. This allows for rounding.
const SIZE_TOLERANCE: f64 = 0.001;

/// Adds the site's speed cap and open edges to `setup`. Fails if its field is larger than the
/// site's, since robots would then be sent into walls or off the table.
pub(super) fn apply_site_limits(site: &Site, setup: &mut Setup) -> Result<()> {
    let (wanted, real) = (setup.size, site.size());
    if wanted.width > real.width + SIZE_TOLERANCE || wanted.height > real.height + SIZE_TOLERANCE {
        let cause = format!(
            "the game's field is {} × {} m, and the site's is only {} × {} m",
            wanted.width, wanted.height, real.width, real.height
        );
        let fix = "make the game's field smaller, or let `Game::adapt` take the site's size";
        return Err(Error::input(cause).hint(fix));
    }
    site.physical().limit(setup);
    Ok(())
}

/// Lengthens the setup's command timeout to that of the robot that stops latest. All robots share
/// it, so that no team has an edge. Fails if one that may never stop could drive off the field.
pub(super) fn apply_command_timeouts(
    site: &Site,
    drivers: &[Box<dyn RobotDriver>],
    setup: &mut Setup,
) -> Result<()> {
    let timeouts = drivers.iter().map(|driver| site.command_timeout(driver.as_ref()));
    setup.command_timeout = timeouts.fold(setup.command_timeout, f64::max);
    match robot_that_never_stops(site, drivers) {
        Some((cause, fix)) if !setup.open_edges.is_empty() => {
            let error =
                Error::input(format!("{cause}, so it can't be on a field with an open edge"));
            Err(error.hint(fix).hint("or put walls all round, and remove `open_edges`"))
        }
        _ => Ok(()),
    }
}

/// Returns the notice that the robots are held to a crawl, if they are.
pub(super) fn crawl_notice(site: &Site, drivers: &[Box<dyn RobotDriver>]) -> Option<String> {
    let (cause, fix) = robot_that_never_stops(site, drivers)?;
    Some(format!("{cause}, so all robots are held to {CRAWL_SPEED} m/s: {fix}"))
}

/// Returns the cause and the fix, if a robot may drive on after its link has failed.
fn robot_that_never_stops(
    site: &Site,
    drivers: &[Box<dyn RobotDriver>],
) -> Option<(String, &'static str)> {
    let driver =
        drivers.iter().find(|driver| site.command_timeout(driver.as_ref()).is_infinite())?;
    let name = driver.name();
    Some(if site.stop_times.never_stopped(name) {
        let fix = "give it a command timeout, and run `botfield robots check` again";
        (format!("robot \"{name}\" never stops by itself"), fix)
    } else {
        let fix = "`botfield robots check` measures whether it does";
        (format!("robot \"{name}\" isn't known to stop by itself"), fix)
    })
}
