//! RoboMaster's settings, and the checks on their ranges. `resources/games/robomaster.yaml` holds
//! the defaults. Values are in metres, seconds and radians.
//!
//! Each team has one robot of each class: infantry, hero and sentry. Teams score in the central
//! zone, and refill bullets and health in their own reload zones. A spawn is where a robot starts
//! and respawns.

use std::collections::BTreeMap;
use std::sync::Arc;

use botfield_core::{
    Collision, DifferentialDrive, Edge, Invalid, Limits, Physical, RobotValues, Size,
    closest_choice, require_within,
};
use serde::{Deserialize, Serialize};

use super::battlefield::Battlefield;
use super::occupancy_grid::ZoneRectangle;
use super::roster::{RobotClass, UNITS, unit_name};

/// The largest size of a spawn's heading, in radians. It is a little over a full turn.
const MAX_ANGLE: f64 = 7.0;

/// The settings of a RoboMaster match, including its map. The fields are the settings file's keys.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub(super) map: Bitmap,
    /// The bitmap of a robot, whose front is to the right.
    pub(super) robot: Bitmap,
    /// The resolution of the map and of image observations, in pixels a metre.
    pub(super) resolution: f64,
    /// The length of a tick, in seconds.
    pub(super) tick: f64,
    /// The longest that a match lasts, in seconds.
    pub(super) time: f64,
    /// The score that wins the match.
    pub(super) victory_reward: f64,
    /// The points for each second that a team is alone in the central zone.
    pub(super) reward_center_occupy: f64,
    /// The points for a kill.
    pub(super) reward_kill: f64,
    /// Half the side of the square that a robot sees, in metres.
    pub(super) robot_vision: f64,
    /// How long a robot must stay in its reload zone to be refilled, in seconds.
    pub(super) bullet_load_time: f64,
    // Each class has the same five keys, which `ClassSettings` gathers.
    infantry_hp: i32,
    infantry_reborn_time: f64,
    infantry_attack: i32,
    infantry_attack_frequency: f64,
    infantry_bullet_max: i32,
    hero_hp: i32,
    hero_reborn_time: f64,
    hero_attack: i32,
    hero_attack_frequency: f64,
    hero_bullet_max: i32,
    sentry_hp: i32,
    sentry_reborn_time: f64,
    sentry_attack: i32,
    sentry_attack_frequency: f64,
    sentry_bullet_max: i32,
    // These are the chances of a hit at six distances.
    attack_accuracy_1m: f64,
    attack_accuracy_2m: f64,
    attack_accuracy_3m: f64,
    attack_accuracy_5m: f64,
    attack_accuracy_8m: f64,
    attack_accuracy_20m: f64,
    /// The factor by which those distances are multiplied, to suit a smaller field.
    range_scale: f64,
    /// The speed at command 1, in metres a second.
    pub(super) max_speed: f64,
    /// The turn rate at command 1, in radians a second.
    pub(super) max_turn_rate: f64,
    /// How robots without wheels are tested for collisions.
    pub(super) collision: Collision,
    /// The drive of wheeled robots, or `None` for kinematic boxes.
    pub(super) wheels: Option<WheelSettings>,
    /// With four strategies, one commands this whole team, and the others get one robot each.
    pub(super) whole_team: TeamName,
    /// Whether spawns that a bitmap lacks are placed automatically, instead of being an error.
    pub(super) auto_spawns: bool,
    /// Spawns that replace those of the map, by the robot's name.
    pub(super) spawns: BTreeMap<String, Spawn>,
    /// Zones that replace those of the map.
    pub(super) zones: Zones,
    /// The time and memory that a strategy's process may use.
    pub(super) limits: Limits,
    /// The map's walls, zones and search structures, once a game has built them. Clones share them,
    /// because they are slow to build.
    #[serde(skip)]
    pub(super) field: Option<Arc<Battlefield>>,
}

/// A map or a robot's image. It has a `path` until the file is loaded, and `cells` afterwards.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bitmap {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The width that the image stands for, in metres.
    pub real_width: Option<f64>,
    /// The height that the image stands for, in metres.
    pub real_height: Option<f64>,
    /// The pixels, as [`LabelGrid::to_text`](super::label_grid::LabelGrid::to_text) writes them.
    pub cells: Option<String>,
}

/// The parameters of round, differential-drive robots, such as the real ones.
#[derive(Debug, Clone, Serialize, Deserialize)]
// `expecting` gives the name by which error messages call this section.
#[serde(deny_unknown_fields, expecting = "struct Wheels")]
pub(super) struct WheelSettings {
    /// The body's radius, in metres.
    pub radius: f64,
    /// The distance between the wheels, in metres.
    wheelbase: f64,
    /// A wheel's speed at full command, in metres a second.
    top_speed: f64,
    /// The speed limit, in metres a second. Motor commands that would exceed it are scaled down.
    pub speed_cap: f64,
    /// The highest speed at which robots may run into things, in metres a second.
    pub bump_speed: f64,
    /// The mass, in kilograms.
    pub mass: f64,
    /// The coefficient of friction between the wheels and the floor.
    traction: f64,
    /// The edges of the field that have no wall.
    pub open_edges: Vec<Edge>,
}

/// A team, as the settings name it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum TeamName {
    Red,
    Blue,
}

/// Where a robot starts and respawns, in metres from the map's lower left corner.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spawn {
    pub x: f64,
    pub y: f64,
    /// The heading, in radians. If it is `None`, the robot faces the central zone.
    pub angle: Option<f64>,
}

/// The zones that the settings give. One that is `None` is left to the map.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Zones {
    #[serde(alias = "center")]
    centre: Option<ZoneRectangle>,
    red_reload: Option<ZoneRectangle>,
    blue_reload: Option<ZoneRectangle>,
}

/// The abilities of one class of robot, with its times converted to ticks.
#[derive(Debug, Clone, Copy)]
pub(super) struct ClassStats {
    pub health: i32,
    /// The health that one hit takes.
    pub damage: i32,
    pub bullets: i32,
    /// The time between shots, in ticks. It need not be whole.
    pub cooldown_ticks: f64,
    /// The time from death to respawn, in ticks.
    pub respawn_ticks: u32,
}

/// The settings of one class, as the settings file gives them.
struct ClassSettings {
    health: i32,
    damage: i32,
    bullets: i32,
    /// The time from death to respawn, in seconds.
    reborn_time: f64,
    /// The rate of fire, in shots a second.
    frequency: f64,
}

impl Bitmap {
    pub fn size(&self) -> Size {
        Size { width: self.real_width.unwrap_or(0.0), height: self.real_height.unwrap_or(0.0) }
    }
}

impl WheelSettings {
    pub fn drive(&self) -> DifferentialDrive {
        let Self { wheelbase, top_speed, traction, .. } = *self;
        DifferentialDrive { wheelbase, top_speed, traction }
    }

    fn check(&self) -> Result<(), Invalid> {
        let [radius, wheelbase, top_speed, mass, traction] =
            [self.radius, self.wheelbase, self.top_speed, self.mass, self.traction].map(Some);
        RobotValues { radius, wheelbase, top_speed, mass, traction }.check("wheels")?;
        require_within("wheels.speed_cap", self.speed_cap, 0.01..=10.0, "metres a second")?;
        require_within("wheels.bump_speed", self.bump_speed, 0.01..=10.0, "metres a second")
    }
}

impl Zones {
    pub const KEYS: [&str; 3] = ["centre", "red_reload", "blue_reload"];

    pub fn all(self) -> [Option<ZoneRectangle>; 3] {
        [self.centre, self.red_reload, self.blue_reload]
    }
}

impl Settings {
    /// Converts seconds to the nearest whole number of ticks, but at least one.
    pub(super) fn ticks(&self, seconds: f64) -> u32 {
        ((seconds / self.tick).round() as u32).max(1)
    }

    fn class_settings(&self, kind: RobotClass) -> ClassSettings {
        match kind {
            RobotClass::Infantry => ClassSettings {
                health: self.infantry_hp,
                damage: self.infantry_attack,
                bullets: self.infantry_bullet_max,
                reborn_time: self.infantry_reborn_time,
                frequency: self.infantry_attack_frequency,
            },
            RobotClass::Hero => ClassSettings {
                health: self.hero_hp,
                damage: self.hero_attack,
                bullets: self.hero_bullet_max,
                reborn_time: self.hero_reborn_time,
                frequency: self.hero_attack_frequency,
            },
            RobotClass::Sentry => ClassSettings {
                health: self.sentry_hp,
                damage: self.sentry_attack,
                bullets: self.sentry_bullet_max,
                reborn_time: self.sentry_reborn_time,
                frequency: self.sentry_attack_frequency,
            },
        }
    }

    pub(super) fn class(&self, kind: RobotClass) -> ClassStats {
        let ClassSettings { health, damage, bullets, reborn_time, frequency } =
            self.class_settings(kind);
        ClassStats {
            health,
            damage,
            bullets,
            cooldown_ticks: 1.0 / frequency / self.tick,
            respawn_ticks: self.ticks(reborn_time),
        }
    }

    /// Returns pairs of a distance in metres and the chance of a hit at that distance.
    fn accuracies(&self) -> [(f64, f64); 6] {
        [
            (1.0, self.attack_accuracy_1m),
            (2.0, self.attack_accuracy_2m),
            (3.0, self.attack_accuracy_3m),
            (5.0, self.attack_accuracy_5m),
            (8.0, self.attack_accuracy_8m),
            (20.0, self.attack_accuracy_20m),
        ]
    }

    /// Returns the chance of a hit from `distance` metres, by linear interpolation.
    pub(super) fn accuracy(&self, distance: f64) -> f64 {
        let table @ [(nearest, _), .., (farthest, _)] = self.accuracies();
        let distance = (distance / self.range_scale).clamp(nearest, farthest);
        let next = table.partition_point(|(metres, _)| *metres < distance).max(1);
        let (near, near_chance) = table[next - 1];
        let (far, far_chance) = table[next];
        near_chance + (far_chance - near_chance) * (distance - near) / (far - near)
    }

    /// Applies what was measured on real robots, and stretches the map to the real field. Robots
    /// without wheels are only ever simulated, so their settings stay as they are.
    pub(super) fn adapt(&mut self, physical: &Physical) {
        let Some(wheels) = &mut self.wheels else { return };
        self.field = None;
        let measured = physical.robot;
        for (value, measured) in [
            (&mut wheels.radius, measured.radius),
            (&mut wheels.wheelbase, measured.wheelbase),
            (&mut wheels.top_speed, measured.top_speed),
            (&mut wheels.mass, measured.mass),
            (&mut wheels.traction, measured.traction),
        ] {
            *value = measured.unwrap_or(*value);
        }
        wheels.speed_cap = wheels.speed_cap.min(physical.speed_cap.unwrap_or(f64::INFINITY));
        physical.open_edges.iter().for_each(|edges| wheels.open_edges.clone_from(edges));
        let Some(new) = physical.size else { return };
        let old = self.map.size();
        let x_scale = new.width / old.width;
        let y_scale = new.height / old.height;
        self.map.real_width = Some(new.width);
        self.map.real_height = Some(new.height);
        for spawn in self.spawns.values_mut() {
            spawn.x *= x_scale;
            spawn.y *= y_scale;
        }
        let Zones { centre, red_reload, blue_reload } = &mut self.zones;
        for zone in [centre, red_reload, blue_reload].into_iter().flatten() {
            zone.x *= x_scale;
            zone.y *= y_scale;
            zone.width *= x_scale;
            zone.height *= y_scale;
        }
    }

    /// Checks that every value is within its range.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        const SECONDS: &str = "seconds";
        let map = self.map.size();
        let robot = self.robot.size();
        for (key, value, range, unit) in [
            ("map.real_width", map.width, 0.5..=50.0, "metres"),
            ("map.real_height", map.height, 0.5..=50.0, "metres"),
            ("robot.real_width", robot.width, 0.02..=4.0, "metres"),
            ("robot.real_height", robot.height, 0.02..=4.0, "metres"),
            ("resolution", self.resolution, 10.0..=1000.0, "pixels a metre"),
            ("tick", self.tick, 0.005..=0.1, SECONDS),
            ("time", self.time, 0.001..=86_400.0, SECONDS),
            ("victory_reward", self.victory_reward, 1.0..=1e9, ""),
            ("reward_center_occupy", self.reward_center_occupy, 0.0..=1e4, ""),
            ("reward_kill", self.reward_kill, 0.0..=1e4, ""),
            ("robot_vision", self.robot_vision, 0.1..=50.0, "metres"),
            ("bullet_load_time", self.bullet_load_time, 0.0..=86_400.0, SECONDS),
            ("range_scale", self.range_scale, 0.01..=100.0, ""),
            ("max_speed", self.max_speed, 0.01..=20.0, "metres a second"),
            ("max_turn_rate", self.max_turn_rate, 0.01..=20.0, "radians a second"),
        ] {
            require_within(key, value, range, unit)?;
        }
        for kind in RobotClass::ALL {
            let ClassSettings { health, damage, bullets, reborn_time, frequency } =
                self.class_settings(kind);
            let key = |end: &str| format!("{}_{end}", kind.name());
            require_within(&key("hp"), health, 1.0..=1e6, "")?;
            require_within(&key("attack"), damage, 0.0..=1e6, "")?;
            require_within(&key("bullet_max"), bullets, 0.0..=1e6, "")?;
            require_within(&key("reborn_time"), reborn_time, 0.0..=1e6, SECONDS)?;
            require_within(&key("attack_frequency"), frequency, 0.001..=1000.0, "shots a second")?;
        }
        for (metres, chance) in self.accuracies() {
            require_within(&format!("attack_accuracy_{metres}m"), chance, 0.0..=1.0, "parts of 1")?;
        }
        self.check_spawns_and_zones(map)?;
        self.wheels.iter().try_for_each(WheelSettings::check)?;
        self.limits.check()
    }

    /// Checks that each spawn names a robot, and that spawns and zones lie on the map.
    fn check_spawns_and_zones(&self, map: Size) -> Result<(), Invalid> {
        let on_the_map = |key: &str, x: f64, y: f64| {
            require_within(
                &format!("{key}.x"),
                x,
                0.0..=map.width,
                "metres from the map's left edge",
            )?;
            require_within(
                &format!("{key}.y"),
                y,
                0.0..=map.height,
                "metres from the map's lower edge",
            )
        };
        let names: [String; UNITS] = std::array::from_fn(unit_name);
        for (name, spawn) in &self.spawns {
            let key = format!("spawns.{name}");
            if !names.contains(name) {
                let fix = closest_choice(name, &names.each_ref().map(String::as_str)).map_or_else(
                    || format!("use one of: {}", names.join(", ")),
                    |name| format!("did you mean `{name}`?"),
                );
                return Err(Invalid::new(key, "there is no such robot", fix));
            }
            on_the_map(&key, spawn.x, spawn.y)?;
            require_within(
                &format!("{key}.angle"),
                spawn.angle.unwrap_or(0.0),
                -MAX_ANGLE..=MAX_ANGLE,
                "radians",
            )?;
        }
        for (key, area) in Zones::KEYS.iter().zip(self.zones.all()) {
            let Some(ZoneRectangle { x, y, width, height }) = area else { continue };
            let key = format!("zones.{key}");
            on_the_map(&key, x, y)?;
            Size { width, height }.check(&key)?;
        }
        Ok(())
    }
}
