//! The duel's settings and their validation. `resources/games/duel.yaml` holds the defaults, and
//! explains each. Values are in metres, seconds, kilograms and radians.

use botfield_core::{
    DifferentialDrive, Edge, Invalid, Limits, ObstacleValues, Physical, Pose, RobotValues, Size,
    Vec2, require_within,
};
use serde::{Deserialize, Serialize};

use super::gun::GunSettings;
use super::terrain::{InnerWall, ZoneSettings};

const MAX_TEAMS: usize = 4;

/// The duel's settings, with the keys of its settings file.
///
/// A replay stores them whole. One that lacks a key was played before that rule existed, so each
/// `serde` default here turns its rule off.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub(super) field: FieldSettings,
    /// The length of a tick, in seconds.
    pub(super) tick: f64,
    pub(super) duration: f64,
    /// The number of teams. `None` makes a team of each strategy that is given.
    pub(super) teams: Option<u32>,
    /// The number of units (robots) in each team.
    pub(super) units_per_team: u32,
    /// Whether strategies and rules get predicted poses instead of the camera's late ones.
    pub(super) prediction: bool,
    /// Whether a level match goes to the team whose shots dealt the most damage.
    #[serde(default)]
    pub(super) tie_break: bool,
    pub(super) robot: RobotSettings,
    pub(super) gun: GunSettings,
    #[serde(default)]
    pub(super) zone: ZoneSettings,
    #[serde(default)]
    pub(super) walls: Vec<InnerWall>,
    pub(super) pickups: PickupSettings,
    pub(super) obstacles: ObstacleSettings,
    pub(super) starts: StartPoses,
    /// The time and memory that a strategy's process may use.
    pub(super) limits: Limits,
}

// `expecting` gives the name by which error messages call a section of the file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Field")]
pub(super) struct FieldSettings {
    pub width: f64,
    pub height: f64,
    /// The edges that have no wall.
    pub open_edges: Vec<Edge>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Robot")]
pub(super) struct RobotSettings {
    pub radius: f64,
    pub wheelbase: f64,
    /// The wheels' diameter, which only affects the drawing.
    pub wheel_diameter: f64,
    /// The speed at a motor command of 1.
    pub top_speed: f64,
    /// The speed limit. Motor commands that would exceed it are scaled down.
    pub speed_cap: f64,
    /// The highest speed at which a robot may run into anything. A lower one spares the robots, but
    /// makes their pushes weaker.
    pub bump_speed: f64,
    pub mass: f64,
    /// The friction coefficient of the tyres.
    pub traction: f64,
    pub health: i32,
    /// Extra space between a robot's rim and the rings that show its health and charge, to keep
    /// them out of its shadow under a projector.
    pub gauge_gap: f64,
}

/// The settings of pickups, which are power-ups that appear on the floor.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PickupSettings {
    /// The seconds from one pair of pickups to the next. At 0 there are no pickups.
    pub period: f64,
    /// The seconds until an uncollected pickup disappears.
    pub lifetime: f64,
    pub radius: f64,
    /// The health that a health pickup restores.
    pub health: i32,
    /// The factor by which a reload pickup multiplies the reload time.
    pub reload: f64,
    /// The seconds for which a shield or a faster reload lasts.
    pub effect: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Obstacles")]
pub(super) struct ObstacleSettings {
    pub count: u32,
    pub radius: f64,
    /// One radius for each obstacle. If it is empty, all have `radius`.
    pub radii: Vec<f64>,
    pub mass: f64,
    pub floor_friction: f64,
}

/// The starting poses, with the units team by team. If a list is empty, its poses are random.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Starts")]
pub(super) struct StartPoses {
    pub units: Vec<Pose>,
    pub obstacles: Vec<Pose>,
}

impl Settings {
    pub(super) fn size(&self) -> Size {
        Size { width: self.field.width, height: self.field.height }
    }

    /// Returns the field's corner that is opposite the origin.
    pub(super) fn extent(&self) -> Vec2 {
        Vec2::new(self.field.width, self.field.height)
    }

    pub(super) fn wheels(&self) -> DifferentialDrive {
        let RobotSettings { wheelbase, top_speed, traction, .. } = self.robot;
        DifferentialDrive { wheelbase, top_speed, traction }
    }

    /// Returns a robot's fastest rate of turn, in radians a second.
    pub(super) fn top_spin(&self) -> f64 {
        // The wheels run at full speed in opposite directions.
        let (_speed, spin) = self.wheels().motion([-1.0, 1.0]);
        spin
    }

    /// Converts seconds to the nearest whole number of ticks, and to at least one.
    pub(super) fn ticks(&self, seconds: f64) -> u32 {
        ((seconds / self.tick).round() as u32).max(1)
    }

    pub(super) fn unit_count(&self) -> usize {
        (self.teams.unwrap_or(0) * self.units_per_team) as usize
    }

    pub(super) fn obstacle_radius(&self, obstacle: usize) -> f64 {
        self.obstacles.radii.get(obstacle).copied().unwrap_or(self.obstacles.radius)
    }

    /// Replaces settings with the values that were measured in a real arena.
    pub(super) fn adapt(&mut self, physical: &Physical) {
        let Self { field, robot, obstacles, .. } = self;
        let replacements = [
            (&mut field.width, physical.size.map(|size| size.width)),
            (&mut field.height, physical.size.map(|size| size.height)),
            (&mut robot.radius, physical.robot.radius),
            (&mut robot.wheelbase, physical.robot.wheelbase),
            (&mut robot.top_speed, physical.robot.top_speed),
            (&mut robot.mass, physical.robot.mass),
            (&mut robot.traction, physical.robot.traction),
            (&mut obstacles.mass, physical.obstacle.mass),
            (&mut obstacles.floor_friction, physical.obstacle.floor_friction),
        ];
        for (value, measured) in replacements {
            *value = measured.unwrap_or(*value);
        }
        robot.speed_cap = robot.speed_cap.min(physical.speed_cap.unwrap_or(f64::INFINITY));
        if let Some(edges) = &physical.open_edges {
            field.open_edges.clone_from(edges);
        }
        if let Some(radii) = &physical.obstacle_radii {
            obstacles.count = radii.len() as u32;
            obstacles.radii.clone_from(radii);
        }
    }

    /// Sets the number of teams to `seats`, which is the number of strategies in the match. Fails
    /// if `teams` is set to another number.
    pub(super) fn set_teams(&mut self, seats: usize) -> Result<(), Invalid> {
        if !(2..=MAX_TEAMS).contains(&seats) {
            let cause = format!("a duel takes 2 to {MAX_TEAMS} strategies, and got {seats}");
            return Err(Invalid::new("", cause, "name one for each team; `idle` does nothing"));
        }
        match *self.teams.get_or_insert(seats as u32) {
            teams if teams as usize == seats => Ok(()),
            teams => Err(Invalid::new(
                "teams",
                format!("{teams} teams, but {seats} strategies were given"),
                "name one strategy for each team, or leave `teams` out",
            )),
        }
    }

    /// Checks that every setting is in its range, and that the lists have the right lengths.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let Self { robot, gun, pickups, obstacles, limits, .. } = self;
        self.size().check("field")?;
        require_within("tick", self.tick, 0.001..=0.1, "seconds")?;
        require_within("duration", self.duration, 0.001..=86_400.0, "seconds")?;
        require_within("units_per_team", self.units_per_team, 1.0..=4.0, "")?;
        let body = RobotValues {
            radius: Some(robot.radius),
            wheelbase: Some(robot.wheelbase),
            top_speed: Some(robot.top_speed),
            mass: Some(robot.mass),
            traction: Some(robot.traction),
        };
        body.check("robot")?;
        require_within("robot.wheel_diameter", robot.wheel_diameter, 0.001..=2.0, "metres")?;
        require_within("robot.bump_speed", robot.bump_speed, 0.01..=10.0, "metres a second")?;
        require_within("robot.speed_cap", robot.speed_cap, 0.01..=10.0, "metres a second")?;
        require_within("robot.health", robot.health, 1.0..=1e6, "")?;
        require_within("robot.gauge_gap", robot.gauge_gap, 0.0..=1.0, "metres")?;
        gun.check()?;
        self.check_terrain()?;
        if pickups.period != 0.0 {
            require_within("pickups.period", pickups.period, 1.0..=600.0, "seconds")?;
        }
        require_within("pickups.lifetime", pickups.lifetime, 0.1..=120.0, "seconds")?;
        require_within("pickups.radius", pickups.radius, 0.005..=2.0, "metres")?;
        require_within("pickups.health", pickups.health, 0.0..=1e6, "")?;
        require_within("pickups.reload", pickups.reload, 0.0..=1.0, "parts of 1")?;
        require_within("pickups.effect", pickups.effect, 0.0..=600.0, "seconds")?;
        limits.check()?;
        require_within("obstacles.count", obstacles.count, 0.0..=64.0, "")?;
        require_within("obstacles.radius", obstacles.radius, 0.005..=2.0, "metres")?;
        for (index, radius) in obstacles.radii.iter().enumerate() {
            require_within(&format!("obstacles.radii.{index}"), *radius, 0.005..=2.0, "metres")?;
        }
        ObstacleValues {
            mass: Some(obstacles.mass),
            floor_friction: Some(obstacles.floor_friction),
        }
        .check("obstacles")?;
        let count = obstacles.count as usize;
        require_one_each("obstacles.radii", obstacles.radii.len(), count, "obstacles")?;
        require_one_each("starts.obstacles", self.starts.obstacles.len(), count, "obstacles")?;
        require_one_each("starts.units", self.starts.units.len(), self.unit_count(), "units")
    }
}

/// Requires a list to be empty, or to have one entry for each of the `wanted` things.
fn require_one_each(key: &str, listed: usize, wanted: usize, things: &str) -> Result<(), Invalid> {
    if listed == 0 || listed == wanted {
        return Ok(());
    }
    let cause = format!("{listed} are listed, but the match has {wanted} {things}");
    Err(Invalid::new(key, cause, "list one for each, or none"))
}
