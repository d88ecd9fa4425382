//! Checks whether play can begin or go on, and says what is missing. It does no I/O.
//!
//! The messages hold no changing numbers, so that a message changes only when the problem does.
//!
//! The site is the physical installation. A body is one of the match's robots, obstacles or balls,
//! and its role says which physical one plays it. A spare is a robot that plays no body. A fault stops
//! play, and a notice doesn't.

use botfield_core::{DriverStatus, Edge, Pose, RobotDriver, Setup, SourceHealth};

use crate::LatestPoses;
use crate::roles::{BodyRole, ball_role, drivable_robots, obstacle_role};
use crate::site::Site;

/// A reading under this share of the low-battery voltage more likely means no battery than a flat
/// one.
const NO_BATTERY_RATIO: f64 = 0.75;

/// Returns a warning and its fix if a robot that has no other fault reports under `low` volts.
pub fn battery_warning(name: &str, status: &DriverStatus, low: f64) -> Option<String> {
    let volts = status.volts.filter(|volts| *volts < low && status.fault.is_none())?;
    let fix = if volts < NO_BATTERY_RATIO * low {
        "change or switch on its battery (`low_battery: 0` is for robots that don't measure theirs)"
    } else {
        "change its battery"
    };
    Some(format!("robot \"{name}\" has under {low} V: {fix}"))
}

/// A view of the arena at one moment, from which its faults and notices are derived.
pub(super) struct ReadinessCheck<'a> {
    pub site: &'a Site,
    pub setup: &'a Setup,
    pub roles: &'a [BodyRole],
    pub drivers: &'a [Box<dyn RobotDriver>],
    pub poses: &'a LatestPoses,
    /// What the pose source, such as the cameras, reports about itself.
    pub health: SourceHealth,
    pub has_begun: bool,
    pub now: f64,
}

impl ReadinessCheck<'_> {
    /// Returns a line for each fault that keeps the robots from moving.
    pub fn faults(&self) -> Vec<String> {
        let mut lines = self.health.faults.clone();
        // With no camera at all, a line for each marker would only bury the cause.
        let can_see = !self.health.is_blind;
        let mut is_searching = false;
        for role in self.roles_without_balls() {
            let link_fault = self.link_fault(role);
            // A robot that reports its own poses loses them with its link, which is the cause.
            let can_see = can_see && (link_fault.is_none() || self.site.has_marker(role.marker));
            lines.extend(link_fault);
            lines.extend(self.battery_warning(role).filter(|_| !self.has_begun));
            if can_see && (role.driver.is_some() || !self.has_begun) {
                match self.pose_on_field(role) {
                    Ok(_) => {}
                    Err(_) if self.health.is_recovering => is_searching = true,
                    Err(line) => lines.push(line),
                }
            }
        }
        lines.extend(is_searching.then(|| "the markers are being found again".into()));
        // Collision avoidance knows only the match's bodies, so robots would run into any other.
        let robots = self.site.robots.iter().map(|robot| BodyRole {
            name: format!("robot \"{}\"", robot.name),
            marker: robot.marker.id,
            driver: None,
        });
        let obstacles =
            self.site.obstacles.iter().map(obstacle_role).map(|role| BodyRole {
                name: self.site.pose_subject(role.marker, &role.name),
                ..role
            });
        lines.extend(robots.chain(obstacles).filter_map(|role| self.request_removal(&role)));
        lines
    }

    /// Returns a line for each problem that doesn't stop play.
    pub fn notices(&self) -> Vec<String> {
        let mut lines = self.health.notices.clone();
        // A ball does no harm, and something else of its colour must not hold up a match.
        let balls = self.site.balls.iter().map(|ball| ball_role(self.site, ball));
        lines.extend(balls.filter_map(|role| self.request_removal(&role)));
        for role in self.roles_without_balls().filter(|_| self.has_begun) {
            lines.extend(self.battery_warning(role));
            if role.driver.is_none()
                && self.poses.find(role.marker, self.now).is_err()
                && self.health.faults.is_empty()
            {
                lines.push(format!(
                    "{} is lost from view: the obstacle keeps its last place",
                    self.site.pose_subject(role.marker, &role.name)
                ));
            }
        }
        lines
    }

    /// Returns a body whose robot is off the field, and a spare that is on it and fit to play.
    pub fn find_substitute(&self) -> Option<(usize, BodyRole)> {
        let is_absent =
            |role: &BodyRole| role.driver.is_some() && self.pose_on_field(role).is_err();
        let is_fit = |spare: &BodyRole| {
            self.pose_on_field(spare).is_ok()
                && self.link_fault(spare).or(self.battery_warning(spare)).is_none()
        };
        self.roles.iter().position(is_absent).zip(self.spares().find(is_fit))
    }

    /// A ball is often hidden, so it has rules of its own.
    fn roles_without_balls(&self) -> impl Iterator<Item = &BodyRole> {
        let roles = self.roles.iter().zip(&self.setup.bodies);
        roles.filter(|(_, body)| !body.is_ball()).map(|(role, _)| role)
    }

    /// Returns a line if one of the site's bodies is on the field, and plays no part in the match.
    fn request_removal(&self, listed: &BodyRole) -> Option<String> {
        let is_unused = self.roles.iter().all(|role| role.marker != listed.marker);
        (is_unused && self.pose_on_field(listed).is_ok())
            .then(|| format!("{} isn't playing: take it off the field", listed.name))
    }

    fn spares(&self) -> impl Iterator<Item = BodyRole> {
        drivable_robots(self.site, self.drivers)
            .filter(|spare| self.roles.iter().all(|role| role.driver != spare.driver))
    }

    fn link_fault(&self, role: &BodyRole) -> Option<String> {
        self.drivers[role.driver?].status(self.now).fault
    }

    fn battery_warning(&self, role: &BodyRole) -> Option<String> {
        let driver = &self.drivers[role.driver?];
        let line = battery_warning(
            driver.name(),
            &driver.status(self.now),
            self.site.low_battery_of(driver.name()),
        )?;
        let can_swap = !self.has_begun && self.spares().next().is_some();
        Some(if can_swap { line + ", or swap the robot for a spare" } else { line })
    }

    /// Returns the pose of a body that is in view and inside the field, or else a line on why not.
    fn pose_on_field(&self, BodyRole { name, marker, .. }: &BodyRole) -> Result<Pose, String> {
        let margin = 0.0;
        let is_inside = |pose: &Pose| Edge::all_clear(self.setup.size, pose.position(), margin);
        let outside =
            "is outside the field: put it back, or check the field's size in the site file";
        let pose = self
            .poses
            .find(*marker, self.now)
            .and_then(|pose| Some(pose).filter(is_inside).ok_or(outside));
        pose.map_err(|cause| format!("{} {cause}", self.site.pose_subject(*marker, name)))
    }
}
