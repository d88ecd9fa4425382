//! The Rust SDK for RoboMaster 3v3, in which two teams of three robots shoot at each other and
//! contest a central zone. Write a type called `Player` that implements [`Default`] and
//! [`Strategy`].
//!
//! A unit is a robot. The types whose names end in `Dto` are the records of the binary protocol.

mod helpers;
mod messages;

use self::messages::{robot_class, RobotDto, Start, State, UnitControlDto};
use crate::record::RecordReader;
use crate::reply::{Reply, UnitControl};
use crate::runner::{GameWorld, Plays};
use crate::{Located, Pose, Wall};

/// What your `Player` implements to play this game.
pub trait Strategy: Default {
    /// Reads the world and commands your units. botfield calls this once a tick.
    fn play(&mut self, world: &mut World);
}

/// A robot's class.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Kind {
    /// A robot with a light gun.
    #[default]
    Infantry,
    /// A robot with a slow, heavy gun.
    Hero,
    /// A robot with a fast gun and much health.
    Sentry,
}

/// A robot. It has the fields of its pose too: `robot.x`. Its health, bullets, `cooldown` and
/// `rebirth` are known only if it is yours, and are 0 otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Robot {
    /// The robot's position and direction.
    pub pose: Pose,
    /// Where its gun points, in radians. If the robots drive on wheels, this lags
    /// behind `angle` during a turn, since `angle` is where the robot would end up facing if it
    /// were told to stop.
    pub heading: f64,
    /// Red's infantry, hero and sentry are 0 to 2, and blue's 3 to 5.
    pub id: i32,
    /// The robot's team: 0 for red and 1 for blue.
    pub team: i32,
    /// The robot's class.
    pub kind: Kind,
    /// Whether you command it.
    pub is_mine: bool,
    /// Whether it can drive and attack.
    pub is_alive: bool,
    /// Whether it is in the central zone.
    pub in_centre: bool,
    /// Whether it is in its own team's reload zone, where it gets more bullets.
    pub in_reload: bool,
    /// The robot's health, which is 0 when it is dead.
    pub health: i32,
    /// The full health of the robot's class.
    pub max_health: i32,
    /// The number of bullets left.
    pub bullets: i32,
    /// The most bullets that the robot's class carries.
    pub max_bullets: i32,
    /// The time until the robot can attack again, in seconds.
    pub cooldown: f64,
    /// The time until the dead robot returns to play, in seconds.
    pub rebirth: f64,
}

/// What holds for the whole match.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Rules {
    /// A seed for your own random numbers, so that a match repeats.
    pub seed: u32,
    /// The score that wins.
    pub victory_reward: i32,
    /// The time from one tick to the next, in seconds.
    pub tick: f64,
    /// The longest that the match lasts, in seconds.
    pub duration: f64,
    /// A robot's speed at command 1, in metres a second.
    pub max_speed: f64,
    /// A robot's turn rate at command 1, in radians a second.
    pub max_turn_rate: f64,
    /// Half the side of the square that a robot sees, in metres.
    pub vision: f64,
    /// The radius of the circle around a robot, in metres.
    pub radius: f64,
    /// The middle of the central zone.
    pub centre: (f64, f64),
    /// The middle of your reload zone.
    pub reload: (f64, f64),
    /// The fixed boxes, which all lie along the axes.
    pub walls: Vec<Wall>,
}

/// One tick, as far as your robots see it.
#[derive(Debug, Clone, Default)]
pub struct World {
    /// The tick's number, from 0.
    pub tick: i32,
    /// The time played, in seconds.
    pub time: f64,
    /// The time left, in seconds.
    pub time_left: f64,
    /// Your team: 0 for red and 1 for blue.
    pub team: i32,
    /// The map's size along x, in metres.
    pub width: f64,
    /// The map's size along y, in metres.
    pub height: f64,
    /// Red's score, and then blue's.
    pub scores: [i32; 2],
    /// What your team scored in the last tick.
    pub reward: i32,
    /// What holds for the whole match.
    pub rules: Rules,
    /// Your robots, dead ones too, and all that they see.
    pub units: Vec<Robot>,
    reply: Reply<UnitControlDto>,
    steerings: crate::navigation::steering::Steerings,
}

impl World {
    /// The live robots that you command.
    pub fn mine(&self) -> Vec<Robot> {
        self.units.iter().copied().filter(|unit| unit.is_mine && unit.is_alive).collect()
    }

    /// Your first live robot, or else your first.
    pub fn me(&self) -> Robot {
        let my_units = self.units.iter().copied().filter(|unit| unit.is_mine);
        my_units.min_by_key(|unit| !unit.is_alive).unwrap_or_default()
    }

    /// The live enemies that your robots see.
    pub fn enemies(&self) -> Vec<Robot> {
        self.units.iter().copied().filter(|unit| unit.team != self.team && unit.is_alive).collect()
    }

    /// Whether the straight line between two places keeps `margin` from every wall.
    pub fn is_clear(&self, from: impl Located, to: impl Located, margin: f64) -> bool {
        let ((x, y), (to_x, to_y)) = (from.place(), to.place());
        let (path_x, path_y) = (to_x - x, to_y - y);
        // This is the separating axis test, of the segment against each wall grown by the margin.
        !self.rules.walls.iter().any(|wall| {
            let (half_x, half_y) = (wall.length / 2.0 + margin, wall.width / 2.0 + margin);
            let (offset_x, offset_y) = (x + path_x / 2.0 - wall.x, y + path_y / 2.0 - wall.y);
            offset_x.abs() < half_x + path_x.abs() / 2.0
                && offset_y.abs() < half_y + path_y.abs() / 2.0
                && (path_x * offset_y - path_y * offset_x).abs()
                    <= half_x * path_y.abs() + half_y * path_x.abs()
        })
    }

    /// Goes forward and turns left, each from -1 to 1. A robot that isn't told to drive stops.
    #[track_caller]
    pub fn drive(&mut self, robot: Robot, velocity: f64, rotation: f64) {
        crate::advice::check_motor_scale([velocity, rotation]);
        let velocity = self.reply.clamp_command(velocity);
        let rotation = self.reply.clamp_command(rotation);
        let control = self.reply.control(robot.id);
        control.velocity = velocity;
        control.rotation = rotation;
    }

    /// Fires at the enemy in line of sight that is most nearly ahead, if there is one.
    #[track_caller]
    pub fn attack(&mut self, robot: Robot) {
        self.reply.control(robot.id).attack = true;
    }

    drawing_methods!();
}

impl_deref_and_located!(Robot, pose: Pose);

impl<S: Strategy> Plays<World> for S {
    fn answer(&mut self, world: &mut World) {
        self.play(world);
    }
}

impl GameWorld for World {
    const GAME: &'static str = "robomaster";

    fn read_start(&mut self, reader: &mut RecordReader<'_>) {
        let start = Start::read(reader);
        let header = start.header;
        self.team = header.team;
        self.width = header.width;
        self.height = header.height;
        self.rules = Rules {
            seed: header.seed,
            victory_reward: header.victory_reward,
            tick: header.tick_seconds,
            duration: header.duration,
            max_speed: header.max_speed,
            max_turn_rate: header.max_turn_rate,
            vision: header.vision,
            radius: header.radius,
            centre: (header.centre_x, header.centre_y),
            reload: (header.reload_x, header.reload_y),
            walls: start.walls.map(Wall::from_record).collect(),
        };
    }

    fn read_state(&mut self, reader: &mut RecordReader<'_>) -> Option<i32> {
        let state = State::read(reader);
        let header = state.header;
        self.tick = header.tick;
        self.reward = header.reward;
        self.scores = [header.red_score, header.blue_score];
        self.time = header.time;
        self.time_left = header.time_left;
        let units = state.units.zip(state.headings);
        self.units = units.map(|(record, heading)| robot_from(record, heading)).collect();

        let my_units = self.units.iter().filter(|unit| unit.is_mine);
        self.reply
            .begin(my_units.map(|unit| UnitControlDto { unit_id: unit.id, ..Default::default() }));
        (header.is_finished == 0).then_some(header.tick)
    }

    fn write_reply(&self, bytes: &mut Vec<u8>, name: &str, tick: i32) {
        self.reply.append_to(bytes, name, tick);
    }
}

impl UnitControl for UnitControlDto {
    fn unit_id(&self) -> i32 {
        self.unit_id
    }
}

fn robot_from(record: RobotDto, heading: f64) -> Robot {
    Robot {
        pose: Pose { x: record.x, y: record.y, angle: record.angle },
        heading,
        id: record.id,
        team: record.team,
        kind: match record.class {
            robot_class::INFANTRY => Kind::Infantry,
            robot_class::HERO => Kind::Hero,
            robot_class::SENTRY => Kind::Sentry,
            _ => Kind::default(),
        },
        is_mine: record.is_mine,
        is_alive: record.is_alive,
        in_centre: record.in_centre,
        in_reload: record.in_reload,
        health: record.health,
        max_health: record.max_health,
        bullets: record.bullets,
        max_bullets: record.max_bullets,
        cooldown: record.cooldown,
        rebirth: record.rebirth,
    }
}
