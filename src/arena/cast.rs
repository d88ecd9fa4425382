//! Which of the site's robots and obstacles plays which body.

use crate::site::{Robot, Site};
use crate::world::{Error, Result, Setup};

#[derive(Debug, Clone)]
pub(super) struct Role {
    /// What messages call it.
    pub name: String,
    pub marker: u32,
    /// A robot's index among those of the site that have a link. An obstacle has none.
    pub robot: Option<usize>,
}

/// A role for each of the site's robots that has a link.
pub(super) fn drivable(site: &Site) -> impl Iterator<Item = Role> {
    let role = |(index, Robot { name, marker, .. }): (usize, &Robot)| Role {
        name: format!("robot \"{name}\""),
        marker: marker.id,
        robot: Some(index),
    };
    site.robots.iter().filter(|robot| robot.link.is_some()).enumerate().map(role)
}

/// Robots and obstacles are taken in the site file's order. Robots that are left over are spares.
pub(super) fn cast(site: &Site, setup: &Setup) -> Result<Vec<Role>> {
    if setup.bodies.iter().any(|body| body.is_driven() && body.wheels().is_none()) {
        return Err(Error::input(
            "this match's robots have no wheels, so no real ones can play it",
        )
        .hint("play it with `sim`, or give them `wheels` in the settings"));
    }
    let (mut robots, mut obstacles) = (site.robots.iter(), site.obstacles.iter());
    let mut drivable = drivable(site);
    let too_few = |list: &str, listed: usize, driven: bool| {
        let needed = setup.bodies.iter().filter(|body| body.is_driven() == driven).count();
        Error::input(format!("the match needs {needed} {list}, and the site lists {listed}"))
            .hint(format!("add them under `{list}:` in the site file, or play with fewer"))
    };
    let roles = setup.bodies.iter().map(|body| {
        if !body.is_driven() {
            let obstacle = obstacles
                .next()
                .ok_or_else(|| too_few("obstacles", site.obstacles.len(), false))?;
            return Ok(Role {
                name: "an obstacle".into(),
                marker: obstacle.marker.id,
                robot: None,
            });
        }
        let robot = robots.next().ok_or_else(|| too_few("robots", site.robots.len(), true))?;
        drivable.next().filter(|_| robot.link.is_some()).ok_or_else(|| {
            let fix =
                "add `link: udp://HOST:PORT` or `link: serial:/dev/ttyACM0` to it in the site file";
            Error::input(format!("robot \"{}\" has no link, so it can't be driven", robot.name))
                .hint(fix)
        })
    });
    roles.collect()
}
