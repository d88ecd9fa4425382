//! The settings of a game that has a referee: the standard ones, which
//! `resources/games/refereed.yaml` explains, and the game's own. Values are in metres, seconds,
//! kilograms and radians.

use botfield_core::files::{Document, decode_value};
use botfield_core::{
    BallValues, DifferentialDrive, Edge, Invalid, Limits, ObstacleValues, Physical, RefereeFile,
    RobotValues, Size, closest_choice, require_within,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::declaration::Declaration;
use super::definition::STANDARD_SETTINGS;

const MAX_TEAMS: usize = 4;

/// The settings of a game that has a referee, with the keys of its settings file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub(super) field: FieldSettings,
    /// The length of a tick, in seconds.
    pub(super) tick: f64,
    pub(super) duration: f64,
    /// The number of teams. `None` makes a team of each strategy that is given.
    pub(super) teams: Option<u32>,
    /// Whether strategies and the referee get predicted poses instead of the camera's late ones.
    pub(super) prediction: bool,
    pub(super) robot: RobotSettings,
    pub(super) ball: BallSettings,
    pub(super) obstacles: ObstacleSettings,
    /// The time and memory that a strategy's process may use.
    pub(super) limits: Limits,
    /// What the referee declared. botfield fills it in, whatever a settings file says.
    #[serde(default)]
    pub(super) declaration: Declaration,
    /// The game's own settings.
    #[serde(flatten)]
    pub(super) own: serde_json::Map<String, Value>,
    /// The code to run. It is never read from a file, so a replay can't run any.
    #[serde(skip)]
    pub(super) referee: Option<&'static RefereeFile>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FieldSettings {
    pub width: f64,
    pub height: f64,
    /// The edges that have no wall.
    pub open_edges: Vec<Edge>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RobotSettings {
    pub radius: f64,
    pub wheelbase: f64,
    pub top_speed: f64,
    pub speed_cap: f64,
    pub bump_speed: f64,
    pub mass: f64,
    pub traction: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BallSettings {
    pub radius: f64,
    pub mass: f64,
    pub rolling_resistance: f64,
    pub restitution: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ObstacleSettings {
    pub radius: f64,
    /// The radii of the real obstacles, which replace those that the referee gives.
    pub radii: Vec<f64>,
    pub mass: f64,
    pub floor_friction: f64,
}

impl Settings {
    /// Returns what the referee declared: the game's name, actions and bodies.
    pub fn declaration(&self) -> &Declaration {
        &self.declaration
    }

    pub(super) fn size(&self) -> Size {
        Size { width: self.field.width, height: self.field.height }
    }

    pub(super) fn wheels(&self) -> DifferentialDrive {
        DifferentialDrive::new(self.robot.wheelbase, self.robot.top_speed, self.robot.traction)
    }

    /// Returns the number of the tick at which time is up.
    pub(super) fn last_tick(&self) -> u32 {
        ((self.duration / self.tick).round() as u32).max(1)
    }

    /// Replaces settings with the values that were measured in a real arena.
    pub(super) fn adapt(&mut self, physical: &Physical) {
        let Self { field, robot, ball, obstacles, .. } = self;
        let Physical { size, robot: real_robot, ball: real_ball, obstacle: real_obstacle, .. } =
            physical;
        for (value, measured) in [
            (&mut field.width, size.map(|size| size.width)),
            (&mut field.height, size.map(|size| size.height)),
            (&mut robot.radius, real_robot.radius),
            (&mut robot.wheelbase, real_robot.wheelbase),
            (&mut robot.top_speed, real_robot.top_speed),
            (&mut robot.mass, real_robot.mass),
            (&mut robot.traction, real_robot.traction),
            (&mut ball.radius, real_ball.radius),
            (&mut ball.mass, real_ball.mass),
            (&mut ball.rolling_resistance, real_ball.rolling_resistance),
            (&mut ball.restitution, real_ball.restitution),
            (&mut obstacles.mass, real_obstacle.mass),
            (&mut obstacles.floor_friction, real_obstacle.floor_friction),
        ] {
            *value = measured.unwrap_or(*value);
        }
        robot.speed_cap =
            physical.speed_cap.map_or(robot.speed_cap, |cap| cap.min(robot.speed_cap));
        physical.open_edges.iter().for_each(|edges| field.open_edges.clone_from(edges));
        physical.obstacle_radii.iter().for_each(|radii| obstacles.radii.clone_from(radii));
    }

    /// Checks every setting for a match of `seats` strategies, and gives the game's own settings
    /// the types of their defaults.
    pub(super) fn settle(&mut self, seats: usize) -> Result<(), Invalid> {
        self.settle_own()?;
        self.check_standard()?;
        let teams = self.teams.map(|teams| teams as usize);
        if teams.is_some_and(|teams| teams != seats) || !(2..=MAX_TEAMS).contains(&seats) {
            let wanted = teams.map_or(format!("2 to {MAX_TEAMS}"), |teams| teams.to_string());
            let cause = format!("the game takes {wanted} strategies, and got {seats}");
            return Err(Invalid::new("", cause, "name one for each team; `idle` does nothing"));
        }
        self.teams = Some(seats as u32);
        Ok(())
    }

    fn settle_own(&mut self) -> Result<(), Invalid> {
        let defaults = &self.declaration.description.settings;
        for (key, value) in &mut self.own {
            let typed = serde_yaml::to_value(&*value).unwrap_or_default();
            *value = match defaults.get(key) {
                Some(Value::Bool(_)) => decode_value::<bool>(key, &typed)?.into(),
                Some(Value::Number(number)) if number.is_f64() => {
                    decode_value::<f64>(key, &typed)?.into()
                }
                Some(Value::Number(_)) => decode_value::<i64>(key, &typed)?.into(),
                Some(Value::String(_)) => decode_value::<String>(key, &typed)?.into(),
                Some(Value::Array(items))
                    if !items.is_empty() && items.iter().all(Value::is_i64) =>
                {
                    decode_value::<Vec<i64>>(key, &typed)?.into()
                }
                Some(_) => decode_value::<Vec<f64>>(key, &typed)?.into(),
                None => return Err(unknown_key(key, defaults.keys())),
            };
        }
        Ok(())
    }

    fn check_standard(&self) -> Result<(), Invalid> {
        let Self { robot, ball, obstacles, .. } = self;
        self.size().check("field")?;
        self.limits.check()?;
        require_within("tick", self.tick, 0.001..=0.1, "seconds")?;
        require_within("duration", self.duration, 0.001..=86_400.0, "seconds")?;
        require_within("teams", self.teams.unwrap_or(2), 2.0..=MAX_TEAMS as f64, "")?;
        for (key, speed) in
            [("robot.speed_cap", robot.speed_cap), ("robot.bump_speed", robot.bump_speed)]
        {
            require_within(key, speed, RobotValues::TOP_SPEED, "metres a second")?;
        }
        require_within("obstacles.radius", obstacles.radius, OBSTACLE_RADIUS, "metres")?;
        for (index, radius) in obstacles.radii.iter().enumerate() {
            require_within(
                &format!("obstacles.radii.{index}"),
                *radius,
                OBSTACLE_RADIUS,
                "metres",
            )?;
        }
        let [radius, wheelbase, top_speed, mass, traction] =
            [robot.radius, robot.wheelbase, robot.top_speed, robot.mass, robot.traction].map(Some);
        RobotValues { radius, wheelbase, top_speed, mass, traction }.check("robot")?;
        let [radius, mass, rolling_resistance, restitution] =
            [ball.radius, ball.mass, ball.rolling_resistance, ball.restitution].map(Some);
        BallValues { radius, mass, rolling_resistance, restitution }.check("ball")?;
        let [mass, floor_friction] = [obstacles.mass, obstacles.floor_friction].map(Some);
        ObstacleValues { mass, floor_friction }.check("obstacles")
    }
}

/// The allowed radius of an obstacle, in metres.
pub(super) const OBSTACLE_RADIUS: std::ops::RangeInclusive<f64> = 0.005..=2.0;

fn unknown_key<'a>(key: &str, own_keys: impl Iterator<Item = &'a String>) -> Invalid {
    let standard = Document::parse("", STANDARD_SETTINGS).ok();
    let standard =
        standard.iter().flat_map(|file| file.values().keys()).filter_map(|key| key.as_str());
    let own_keys: Vec<&str> = own_keys.map(String::as_str).collect();
    let mut keys: Vec<&str> = own_keys.iter().copied().chain(standard).collect();
    keys.sort_unstable();
    keys.dedup();
    let fix = closest_choice(key, &keys).map_or_else(
        || format!("use one of: {}", keys.join(", ")),
        |choice| format!("did you mean `{choice}`?"),
    );
    Invalid::new(key, "there is no such key", fix)
}
