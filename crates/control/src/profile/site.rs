//! What a profile knows of the site, the physical installation on which it was measured.
//!
//! Students have the profile and not the site file. So the profile carries everything by which the
//! site changes a match, and they practise on the field that they will play on.

use std::fmt::{self, Write};
use std::ops::RangeInclusive;

use botfield_core::{
    CRAWL_SPEED, DEFAULT_COMMAND_TIMEOUT, Edge, Invalid, Physical, RobotValues, Setup, Size,
    require_within,
};
use serde::{Deserialize, Serialize};

use super::Profile;

/// A site's field, obstacles and limits, which override the game's. Its chassis and its ball are
/// under the profile's `robot` and `ball`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SiteProfile {
    /// The field's extent along x, in metres.
    pub width: f64,
    /// The field's extent along y, in metres.
    pub height: f64,
    /// The edges that have no wall.
    #[serde(default)]
    pub open_edges: Vec<Edge>,
    /// The radius of each obstacle, in metres.
    #[serde(default)]
    pub obstacle_radii: Vec<f64>,
    /// The limit on the robots' speed, in metres a second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speed_cap: Option<f64>,
    /// Whether all robots are held to a crawl, because one isn't known to stop by itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub crawl: bool,
}

impl SiteProfile {
    /// The allowed radius of an obstacle, in metres.
    pub const OBSTACLE_RADIUS: RangeInclusive<f64> = 0.005..=2.0;

    /// Returns the values that override those in a game's settings.
    pub(super) fn physical(&self) -> Physical {
        Physical {
            size: Some(self.size()),
            open_edges: Some(self.open_edges.clone()),
            obstacle_radii: Some(self.obstacle_radii.clone()),
            speed_cap: self.speed_cap,
            ..Physical::default()
        }
    }

    fn size(&self) -> Size {
        Size { width: self.width, height: self.height }
    }

    /// Checks that every value is in the range that a site file allows.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        self.size().check("site")?;
        if let Some(cap) = self.speed_cap {
            require_within("site.speed_cap", cap, RobotValues::TOP_SPEED, "metres a second")?;
        }
        self.obstacle_radii.iter().enumerate().try_for_each(|(index, radius)| {
            let key = format!("site.obstacle_radii.{index}");
            require_within(&key, *radius, Self::OBSTACLE_RADIUS, "metres")
        })
    }

    /// Returns the section `site` of a profile's file.
    pub(super) fn to_yaml(&self) -> String {
        let Self { width, height, open_edges, obstacle_radii, speed_cap, crawl } = self;
        let mut text = format!(
            "\n# The field that matches are played on. It overrides the game's settings, as in the arena.\n\
             site:\n  width: {width}\n  height: {height}\n  open_edges: {}\n  obstacle_radii: {obstacle_radii:?}\n",
            serde_json::json!(open_edges)
        );
        speed_cap.iter().for_each(|cap| _ = writeln!(text, "  speed_cap: {cap}"));
        if *crawl {
            text += "  crawl: true  # a robot isn't known to stop by itself\n";
        }
        text
    }
}

impl fmt::Display for SiteProfile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, height, obstacle_radii, speed_cap, crawl, .. } = self;
        let count = obstacle_radii.len();
        let noun = if count == 1 { "obstacle" } else { "obstacles" };
        write!(f, "a field of {width} × {height} m with {count} {noun}")?;
        match (crawl, speed_cap) {
            (true, _) => write!(f, ", at a crawl of {CRAWL_SPEED} m/s"),
            (false, Some(cap)) => write!(f, ", at up to {cap} m/s"),
            (false, None) => Ok(()),
        }
    }
}

impl Profile {
    /// Returns the profile for matches on the site with these values. They replace the profile's
    /// own, except for those that it has measured.
    #[must_use]
    pub fn at_site(mut self, site: &Physical) -> Self {
        let Physical { size, open_edges, speed_cap, robot, obstacle_radii, ball, .. } =
            self.without_measured_values(site.clone());
        for (value, stated) in [
            (&mut self.robot.radius, robot.radius),
            (&mut self.robot.wheelbase, robot.wheelbase),
            (&mut self.robot.top_speed, robot.top_speed),
            (&mut self.robot.mass, robot.mass),
            (&mut self.robot.traction, robot.traction),
            (&mut self.ball.radius, ball.radius),
        ] {
            *value = stated.or(*value);
        }
        if let Some(Size { width, height }) = size {
            self.site = Some(SiteProfile {
                width,
                height,
                open_edges: open_edges.unwrap_or_default(),
                obstacle_radii: obstacle_radii.unwrap_or_default(),
                speed_cap,
                // Only the robots' links tell this, and not the site file.
                crawl: self.site.is_some_and(|earlier| earlier.crawl),
            });
        }
        self
    }

    /// Returns the profile for a site whose robots obey their last command for up to `seconds`,
    /// which is infinite if one may never stop. Like the arena, it never shortens the timeout.
    #[must_use]
    pub fn with_command_timeout(mut self, seconds: f64) -> Self {
        self.site.iter_mut().for_each(|site| site.crawl = seconds.is_infinite());
        if seconds.is_finite() && seconds > self.command_timeout().max(DEFAULT_COMMAND_TIMEOUT) {
            self.command.timeout = Some(seconds);
        }
        self
    }

    /// Names, in words, the values from a site that `other` has otherwise. Returns `None` if there
    /// are none.
    pub fn site_differences(&self, other: &Self) -> Option<String> {
        let (ours, theirs) = (self.physical(), other.physical());
        let timeout = |profile: &Self| {
            (profile.command_timeout(), profile.site.as_ref().is_some_and(|site| site.crawl))
        };
        let comparisons = [
            ("field size", ours.size == theirs.size),
            ("open edges", ours.open_edges == theirs.open_edges),
            ("obstacles", ours.obstacle_radii == theirs.obstacle_radii),
            ("speed cap", ours.speed_cap == theirs.speed_cap),
            ("chassis", ours.robot == theirs.robot),
            ("ball", ours.ball == theirs.ball),
            ("command timeout", timeout(self) == timeout(other)),
        ];
        let names: Vec<&str> =
            comparisons.iter().filter(|(_, is_same)| !is_same).map(|(name, _)| *name).collect();
        (!names.is_empty()).then(|| names.join(", "))
    }

    /// Holds a simulated match to the limits that the arena would impose, even if its game ignores
    /// them. A site means nothing to a game without wheeled robots.
    pub fn restrict(&self, setup: &mut Setup) {
        setup.command_timeout = self.command_timeout();
        let has_wheels = setup.bodies.iter().any(|body| body.wheels().is_some());
        if let Some(site) = self.site.as_ref().filter(|_| has_wheels) {
            site.physical().limit(setup);
            if site.crawl {
                setup.command_timeout = f64::INFINITY;
            }
        }
        setup.allow_for_rolling(self.extra_rolling_time(setup));
    }
}

#[cfg(test)]
mod tests {
    use botfield_core::samples::{assert_near, field, robot};

    use super::*;
    use crate::MotorProfile;

    #[test]
    fn robots_that_roll_on_brake_earlier_where_an_edge_is_open() {
        let mut profile = Profile::ideal();
        // From 0.5 m/s this rolls on for 0.25 m, where a braking motor would for 0.038 m.
        profile.motor =
            MotorProfile { lag: 0.1, friction: 0.1, coasting: 1.0, ..MotorProfile::default() };
        let timeout = |open_edges| {
            let mut setup = Setup { open_edges, ..field(&[robot(0.5, 0.5, 0.0)]) };
            profile.restrict(&mut setup);
            setup.command_timeout
        };
        assert_eq!(timeout(vec![]), DEFAULT_COMMAND_TIMEOUT);
        assert_near(timeout(vec![Edge::Top]), DEFAULT_COMMAND_TIMEOUT + (0.25 - 0.038) / 0.5, 0.01);
    }

    #[test]
    fn a_game_that_ignores_the_site_is_still_held_to_its_limits() {
        let profile = Profile::ideal().at_site(&Physical {
            size: Some(Size { width: 2.0, height: 1.0 }),
            open_edges: Some(vec![Edge::Top]),
            speed_cap: Some(0.1),
            ..Physical::default()
        });
        let mut setup = field(&[robot(0.5, 0.5, 0.0)]);
        profile.restrict(&mut setup);
        assert_eq!((setup.speed_cap, setup.open_edges), (0.1, vec![Edge::Top]));
    }
}
