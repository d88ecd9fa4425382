//! RoboMaster's numbers. `resources/games/robomaster.yaml` explains each.

use std::collections::BTreeMap;
use std::sync::Arc;

use botfield_core::{
    Collision, DifferentialDrive, Edge, Invalid, Limits, Physical, RobotValues, Size, closest,
    require_within,
};
use serde::{Deserialize, Serialize};

use super::field::Field;
use super::{Kind, unit_name};

/// The settings of a RoboMaster match, with its map. They have the keys of its settings file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub(super) map: Bitmap,
    pub(super) robot: Bitmap,
    pub(super) resolution: f64,
    pub(super) tick: f64,
    pub(super) time: f64,
    pub(super) victory_reward: f64,
    pub(super) reward_center_occupy: f64,
    pub(super) reward_kill: f64,
    pub(super) robot_vision: f64,
    pub(super) bullet_load_time: f64,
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
    attack_accuracy_1m: f64,
    attack_accuracy_2m: f64,
    attack_accuracy_3m: f64,
    attack_accuracy_5m: f64,
    attack_accuracy_8m: f64,
    attack_accuracy_20m: f64,
    range_scale: f64,
    pub(super) max_speed: f64,
    pub(super) max_turn_rate: f64,
    pub(super) collision: Collision,
    pub(super) wheels: Option<Wheels>,
    pub(super) whole_team: Side,
    pub(super) auto_spawns: bool,
    pub(super) spawns: BTreeMap<String, Spawn>,
    pub(super) zones: Zones,
    pub(super) limits: Limits,
    /// What the map and the rest give, once a game was made. Copies share it, since it is slow to make.
    #[serde(skip)]
    pub(super) field: Option<Arc<Field>>,
}

/// A file's name until it is read, and then its content.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bitmap {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub real_width: Option<f64>,
    pub real_height: Option<f64>,
    /// As [`Grid::to_text`](super::grid::Grid::to_text) writes them.
    pub cells: Option<String>,
}

/// Round robots with two wheels, as on a floor.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wheels {
    pub radius: f64,
    wheelbase: f64,
    top_speed: f64,
    pub speed_cap: f64,
    pub bump_speed: f64,
    pub mass: f64,
    traction: f64,
    pub open_edges: Vec<Edge>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Side {
    Red,
    Blue,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Spawn {
    pub x: f64,
    pub y: f64,
    /// Without one it faces the central zone.
    pub angle: Option<f64>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Zones {
    #[serde(alias = "center")]
    centre: Option<Area>,
    red_reload: Option<Area>,
    blue_reload: Option<Area>,
}

/// A box around a point.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// One kind of robot, with its times in ticks.
#[derive(Debug, Clone, Copy)]
pub(super) struct Class {
    pub health: i32,
    pub damage: i32,
    pub bullets: i32,
    pub cooldown: f64,
    pub rebirth: u32,
}

impl Bitmap {
    pub fn size(&self) -> Size {
        Size { width: self.real_width.unwrap_or(0.0), height: self.real_height.unwrap_or(0.0) }
    }
}

impl Wheels {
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

    pub fn all(self) -> [Option<Area>; 3] {
        [self.centre, self.red_reload, self.blue_reload]
    }
}

impl Settings {
    pub(super) fn ticks(&self, seconds: f64) -> u32 {
        ((seconds / self.tick).round() as u32).max(1)
    }

    /// Health, damage and bullets, and then the reborn time and the attack frequency.
    fn row(&self, kind: Kind) -> ([i32; 3], [f64; 2]) {
        match kind {
            Kind::Infantry => (
                [self.infantry_hp, self.infantry_attack, self.infantry_bullet_max],
                [self.infantry_reborn_time, self.infantry_attack_frequency],
            ),
            Kind::Hero => (
                [self.hero_hp, self.hero_attack, self.hero_bullet_max],
                [self.hero_reborn_time, self.hero_attack_frequency],
            ),
            Kind::Sentry => (
                [self.sentry_hp, self.sentry_attack, self.sentry_bullet_max],
                [self.sentry_reborn_time, self.sentry_attack_frequency],
            ),
        }
    }

    pub(super) fn class(&self, kind: Kind) -> Class {
        let ([health, damage, bullets], [reborn_time, frequency]) = self.row(kind);
        Class {
            health,
            damage,
            bullets,
            cooldown: 1.0 / frequency / self.tick,
            rebirth: self.ticks(reborn_time),
        }
    }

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

    /// The chance of a hit from this many metres.
    pub(super) fn accuracy(&self, distance: f64) -> f64 {
        let (table, distance) = (self.accuracies(), (distance / self.range_scale).clamp(1.0, 20.0));
        let next = table.partition_point(|(metres, _)| *metres < distance).max(1);
        let ((near, better), (far, worse)) = (table[next - 1], table[next]);
        better + (worse - better) * (distance - near) / (far - near)
    }

    /// Robots without wheels are on no floor, so nothing that was measured on one concerns them.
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
        let (old, Some(new)) = (self.map.size(), physical.size) else { return };
        let (wider, higher) = (new.width / old.width, new.height / old.height);
        (self.map.real_width, self.map.real_height) = (Some(new.width), Some(new.height));
        for spawn in self.spawns.values_mut() {
            (spawn.x, spawn.y) = (spawn.x * wider, spawn.y * higher);
        }
        let Zones { centre, red_reload, blue_reload } = &mut self.zones;
        for Area { x, y, width, height } in [centre, red_reload, blue_reload].into_iter().flatten()
        {
            (*x, *y, *width, *height) = (*x * wider, *y * higher, *width * wider, *height * higher);
        }
    }

    pub(super) fn check(&self) -> Result<(), Invalid> {
        const SECONDS: &str = "seconds";
        let (map, robot) = (self.map.size(), self.robot.size());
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
        for kind in Kind::ALL {
            let ([health, damage, bullets], [reborn_time, frequency]) = self.row(kind);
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
        self.check_places(map)?;
        self.wheels.iter().try_for_each(Wheels::check)?;
        self.limits.check()
    }

    fn check_places(&self, map: Size) -> Result<(), Invalid> {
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
        let names: [String; 6] = std::array::from_fn(unit_name);
        for (name, spawn) in &self.spawns {
            let key = format!("spawns.{name}");
            if !names.contains(name) {
                let fix = closest(name, &names.each_ref().map(String::as_str)).map_or_else(
                    || format!("use one of: {}", names.join(", ")),
                    |name| format!("did you mean `{name}`?"),
                );
                return Err(Invalid::new(key, "there is no such robot", fix));
            }
            on_the_map(&key, spawn.x, spawn.y)?;
            require_within(
                &format!("{key}.angle"),
                spawn.angle.unwrap_or(0.0),
                -7.0..=7.0,
                "radians",
            )?;
        }
        for (key, area) in Zones::KEYS.iter().zip(self.zones.all()) {
            let (key, Some(Area { x, y, width, height })) = (format!("zones.{key}"), area) else {
                continue;
            };
            on_the_map(&key, x, y)?;
            Size { width, height }.check(&key)?;
        }
        Ok(())
    }
}
