//! Whether play can begin or go on, and if not, what is missing. It does no I/O.
//!
//! A line's wording holds no changing numbers, so that it is reported only when it is news.

use botfield_core::{Body, DriverStatus, Edge, Pose, RobotDriver, Setup, SourceHealth};

use crate::LatestPoses;
use crate::roles::{Role, drivable};
use crate::site::Site;

/// Metres from its start within which an obstacle must be put.
const OBSTACLE_TOLERANCE: f64 = 0.06;

/// A reading under this share of the lowest allowed is more likely no battery than a flat one.
const NO_BATTERY: f64 = 0.75;

/// What to do about a robot that obeys, but has under `low` volts.
pub fn battery_complaint(name: &str, status: &DriverStatus, low: f64) -> Option<String> {
    let volts = status.volts.filter(|volts| *volts < low && status.fault.is_none())?;
    let fix = if volts < NO_BATTERY * low {
        "change or switch on its battery (`low_battery: 0` is for robots that don't measure theirs)"
    } else {
        "change its battery"
    };
    Some(format!("robot \"{name}\" has under {low} V: {fix}"))
}

/// The arena at one moment.
pub(super) struct ReadinessCheck<'a> {
    pub site: &'a Site,
    pub setup: &'a Setup,
    pub roles: &'a [Role],
    pub drivers: &'a [Box<dyn RobotDriver>],
    pub poses: &'a LatestPoses,
    pub health: SourceHealth,
    pub has_begun: bool,
    pub now: f64,
}

impl ReadinessCheck<'_> {
    /// What keeps robots from moving.
    pub fn faults(&self) -> Vec<String> {
        let mut lines = self.health.faults.clone();
        // With no camera at all, a line for each marker would only bury the cause.
        let can_see = !self.health.is_blind;
        let mut is_searching = false;
        for role in self.roles {
            lines.extend(self.link_complaint(role));
            lines.extend(self.battery_complaint(role).filter(|_| !self.has_begun));
            if can_see && (role.robot.is_some() || !self.has_begun) {
                match self.on_the_field(role) {
                    Ok(_) => {}
                    Err(_) if self.health.is_recovering => is_searching = true,
                    Err(line) => lines.push(line),
                }
            }
        }
        lines.extend(is_searching.then(|| "the markers are being found again".into()));
        // Nothing brakes for a spare.
        let idle = self.spares().filter(|spare| self.on_the_field(spare).is_ok());
        lines.extend(
            idle.map(|spare| format!("{} isn't playing: take it off the field", spare.name)),
        );
        lines
    }

    /// What the operator should know, although play goes on.
    pub fn notices(&self) -> Vec<String> {
        let mut lines = self.health.notices.clone();
        for role in self.roles.iter().filter(|_| self.has_begun) {
            lines.extend(self.battery_complaint(role));
            if role.robot.is_none()
                && self.poses.find(role.marker, self.now).is_err()
                && self.health.faults.is_empty()
            {
                lines.push(format!("marker {}, on an obstacle, is lost from view: the obstacle keeps its last place", role.marker));
            }
        }
        lines
    }

    /// A line for each obstacle's start that has none of its size on it.
    pub fn misplaced_obstacles(&self) -> Vec<String> {
        let obstacles =
            || self.setup.bodies.iter().zip(self.roles).filter(|(body, _)| !body.is_driven());
        let empty = obstacles().filter(|(wanted, _)| {
            !obstacles().any(|(body, role)| {
                let is_there = |pose: Pose| {
                    pose.position().distance(wanted.start.position()) <= OBSTACLE_TOLERANCE
                };
                body.shape == wanted.shape && self.on_the_field(role).is_ok_and(is_there)
            })
        });
        let line = |(body, _): (&Body, _)| {
            let (Pose { x, y, .. }, radius) = (body.start, body.shape.reach());
            format!("put an obstacle of radius {radius} at ({x:.2}, {y:.2}), as the page shows")
        };
        empty.map(line).collect()
    }

    /// A body whose robot is off the field, and a spare that is on it and fit to play.
    pub fn stand_in(&self) -> Option<(usize, Role)> {
        let is_absent = |role: &Role| role.robot.is_some() && self.on_the_field(role).is_err();
        let is_fit = |spare: &Role| {
            self.on_the_field(spare).is_ok()
                && self.link_complaint(spare).or(self.battery_complaint(spare)).is_none()
        };
        self.roles.iter().position(is_absent).zip(self.spares().find(is_fit))
    }

    fn spares(&self) -> impl Iterator<Item = Role> {
        drivable(self.site, self.drivers)
            .filter(|spare| self.roles.iter().all(|role| role.robot != spare.robot))
    }

    fn link_complaint(&self, role: &Role) -> Option<String> {
        self.drivers[role.robot?].status(self.now).fault
    }

    fn battery_complaint(&self, role: &Role) -> Option<String> {
        let driver = &self.drivers[role.robot?];
        let line =
            battery_complaint(driver.name(), &driver.status(self.now), self.site.low_battery)?;
        let can_swap = !self.has_begun && self.spares().next().is_some();
        Some(if can_swap { line + ", or swap the robot for a spare" } else { line })
    }

    fn on_the_field(&self, Role { name, marker, .. }: &Role) -> Result<Pose, String> {
        let is_inside = |pose: &Pose| Edge::all_clear(self.setup.size, pose.position(), 0.0);
        let outside =
            "is outside the field: put it back, or check the field's size in the site file";
        let pose = self
            .poses
            .find(*marker, self.now)
            .and_then(|pose| Some(pose).filter(is_inside).ok_or(outside));
        pose.map_err(|cause| format!("marker {marker}, on {name}, {cause}"))
    }
}
