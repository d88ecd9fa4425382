//! Assigns the site's robots, obstacles and balls to the bodies of a match.
//!
//! A site is one physical installation, as its site file describes it. A body is a robot, obstacle
//! or ball as the game knows it, and its role says which physical one plays it.

use botfield_core::{Error, Result, RobotDriver, Setup};

use crate::site::{Ball, Obstacle, Robot, Site};

/// The physical robot, obstacle or ball that plays one body.
#[derive(Debug, Clone)]
pub(super) struct BodyRole {
    /// What messages call it. Obstacles or balls that look alike have the same name.
    pub name: String,
    /// The id under which its poses are reported.
    pub marker: u32,
    /// The index of the robot's driver, or `None` for an obstacle or a ball.
    pub driver: Option<usize>,
}

/// Returns the role of a robot, or `None` if it has no driver.
fn role_of(
    Robot { name, marker, .. }: &Robot,
    drivers: &[Box<dyn RobotDriver>],
) -> Option<BodyRole> {
    let index = drivers.iter().position(|driver| driver.name() == name)?;
    Some(BodyRole { name: format!("robot \"{name}\""), marker: marker.id, driver: Some(index) })
}

pub(super) fn obstacle_role(obstacle: &Obstacle) -> BodyRole {
    BodyRole { name: "an obstacle".into(), marker: obstacle.marker.id, driver: None }
}

pub(super) fn ball_role(site: &Site, ball: &Ball) -> BodyRole {
    let name = match ball.colour {
        _ if site.balls.len() == 1 => "the ball".into(),
        Some(colour) => format!("the {} ball", colour.to_yaml()),
        None => "a ball".into(),
    };
    BodyRole { name, marker: ball.id, driver: None }
}

fn too_few_balls(listed: usize, needed: usize) -> Error {
    let needed = if needed == 1 { "a ball".into() } else { format!("{needed} balls") };
    Error::input(format!("the match needs {needed}, and the site lists {listed}")).hint(
        "add each under `balls:` in the site file, like this: - { radius: 0.0213, colour: orange }",
    )
}

/// Returns a role for each of the site's robots that has a driver.
pub(super) fn drivable_robots(
    site: &Site,
    drivers: &[Box<dyn RobotDriver>],
) -> impl Iterator<Item = BodyRole> {
    site.robots.iter().filter_map(|robot| role_of(robot, drivers))
}

/// Refuses a driver that belongs to no robot of the site.
fn check_driver(driver: &dyn RobotDriver, site: &Site) -> Result<()> {
    let name = driver.name();
    if site.robots.iter().all(|robot| robot.name != name) {
        let error = Error::input(format!(
            "a driver is for robot \"{name}\", and the site has none of that name"
        ));
        return Err(error.hint("give the driver and the site's robot the same name"));
    }
    Ok(())
}

/// Returns a role for each body, in the site file's order. Robots that are left over are spares.
pub(super) fn assign(
    site: &Site,
    drivers: &[Box<dyn RobotDriver>],
    setup: &Setup,
) -> Result<Vec<BodyRole>> {
    drivers.iter().try_for_each(|driver| check_driver(driver.as_ref(), site))?;
    if setup.bodies.iter().any(|body| body.is_driven() && body.wheels().is_none()) {
        return Err(Error::input(
            "this match's robots have no wheels, so no real ones can play it",
        )
        .hint("play it with `sim`, or give them `wheels` in the settings"));
    }
    let mut robots = site.robots.iter();
    let mut obstacles = site.obstacles.iter();
    let robots_needed = setup.bodies.iter().filter(|body| body.is_driven()).count();
    let balls_needed = setup.bodies.iter().filter(|body| body.is_ball()).count();
    let obstacles_needed = setup.bodies.len() - robots_needed - balls_needed;
    let mut balls = site.balls.iter();
    let too_few = |list: &str, listed: usize, needed: usize| {
        Error::input(format!("the match needs {needed} {list}, and the site lists {listed}"))
            .hint(format!("add them under `{list}:` in the site file, or play with fewer"))
    };
    let roles = setup.bodies.iter().map(|body| {
        if body.is_ball() {
            let ball = balls.next().ok_or_else(|| too_few_balls(site.balls.len(), balls_needed))?;
            return Ok(ball_role(site, ball));
        } else if !body.is_driven() {
            let obstacle = obstacles
                .next()
                .ok_or_else(|| too_few("obstacles", site.obstacles.len(), obstacles_needed))?;
            return Ok(obstacle_role(obstacle));
        }
        let robot =
            robots.next().ok_or_else(|| too_few("robots", site.robots.len(), robots_needed))?;
        role_of(robot, drivers).ok_or_else(|| {
            let fix =
                "give it a `link` in the site file, such as udp://HOST:PORT or thymio:/dev/ttyACM0";
            Error::input(format!("robot \"{}\" has no link, so it can't be driven", robot.name))
                .hint(fix)
        })
    });
    roles.collect()
}
