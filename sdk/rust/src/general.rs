//! The Rust SDK for any game that is one Python file, such as football and sumo. Write a type
//! called `Player` that implements [`Default`] and [`Strategy`].
//!
//! What the referee hides from your team is left out of the lists, so [`World::enemy`],
//! [`World::ball`] and [`World::zone`] give `None` when there is nothing to see.

mod decode;
mod helpers;
mod messages;

use std::collections::BTreeMap;

use self::messages::UnitControlDto;
use crate::reply::Reply;
use crate::runner::Plays;
pub use crate::Body;
use crate::{Located, Wall};

/// What your `Player` implements to play such a game.
pub trait Strategy: Default {
    /// Reads the world and commands your robots. botfield calls this once a tick.
    fn play(&mut self, world: &mut World);
}

/// A robot. It has the fields of its body too: `robot.x`, `robot.spin`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Robot {
    /// The robot's pose and motion.
    pub body: Body,
    /// Where it points as the referee judges it, in radians. During a turn this lags behind
    /// `angle`, which is where the robot would end up facing if its motors were told to stop.
    pub heading: f64,
    /// The robot's team.
    pub team: i32,
    /// The largest motor command that it obeys, from 0 to 1. At 0 it is disabled.
    pub limit: f64,
}

/// A named disc, or a rectangle along the axes.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Zone {
    /// The zone's name, which several zones may share.
    pub name: &'static str,
    /// The team that it belongs to now, if any.
    pub team: Option<i32>,
    /// The x of its centre, in metres.
    pub x: f64,
    /// The y of its centre, in metres.
    pub y: f64,
    /// Whether it is a disc.
    pub is_round: bool,
    /// The size along x, in metres.
    pub width: f64,
    /// The size along y, in metres.
    pub height: f64,
    /// Half the width, in metres.
    pub radius: f64,
}

impl Zone {
    /// Whether a point, or a body's centre, is in the zone.
    pub fn contains(&self, other: impl Located) -> bool {
        if self.is_round {
            return self.distance_to(other) <= self.radius;
        }
        let (x, y) = other.place();
        (x - self.x).abs() <= self.width / 2.0 && (y - self.y).abs() <= self.height / 2.0
    }
}

impl_deref_and_located!(Robot, body: Body);
impl_located!(Zone, &Zone);

/// What holds for the whole match.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Rules {
    /// A seed for your own random numbers, so that a match repeats.
    pub seed: u32,
    /// The game's name.
    pub game: String,
    /// The names of what a robot can [`perform`](World::perform) besides driving.
    pub actions: Vec<&'static str>,
    /// The settings that are numbers or flags, by name.
    pub settings: BTreeMap<String, f64>,
    /// The fixed boxes.
    pub walls: Vec<Wall>,
}

/// One tick of a game that is one Python file.
#[derive(Debug, Clone, Default)]
pub struct World {
    /// The tick's number, from 0.
    pub tick: i32,
    /// The time played, in seconds.
    pub time: f64,
    /// The time left, in seconds.
    pub time_left: f64,
    /// The field's size along x, in metres.
    pub width: f64,
    /// The field's size along y, in metres.
    pub height: f64,
    /// Your team.
    pub team: i32,
    /// Each team's score. Yours is `scores[team as usize]`.
    pub scores: Vec<i32>,
    /// What holds for the whole match.
    pub rules: Rules,
    /// Every team's robots that you see. A robot's place in this list is not its id.
    pub robots: Vec<Robot>,
    /// The balls that you see.
    pub balls: Vec<Body>,
    /// The obstacles that you see, which can be pushed.
    pub obstacles: Vec<Body>,
    /// The zones that you see.
    pub zones: Vec<Zone>,
    /// What the referee has published for you so far. A flag is 0 or 1.
    pub values: BTreeMap<String, f64>,
    /// The names of the game's zones, hidden ones too.
    zone_names: Vec<&'static str>,
    reply: Reply<UnitControlDto>,
    steerings: crate::navigation::steering::Steerings,
}

impl World {
    /// Your robots, which are never hidden from you.
    pub fn mine(&self) -> Vec<Robot> {
        self.robots.iter().copied().filter(|robot| robot.team == self.team).collect()
    }

    /// Your first robot.
    pub fn me(&self) -> Robot {
        self.robots.iter().copied().find(|robot| robot.team == self.team).unwrap_or_default()
    }

    /// Your robots other than [`me`](Self::me).
    pub fn teammates(&self) -> Vec<Robot> {
        self.mine().into_iter().skip(1).collect()
    }

    /// The other teams' robots that you see.
    pub fn enemies(&self) -> Vec<Robot> {
        self.robots.iter().copied().filter(|robot| robot.team != self.team).collect()
    }

    /// The enemy nearest to [`me`](Self::me), if you see any.
    pub fn enemy(&self) -> Option<Robot> {
        nearest(&self.enemies(), self.me())
    }

    /// The ball nearest to [`me`](Self::me), if you see any.
    pub fn ball(&self) -> Option<Body> {
        nearest(&self.balls, self.me())
    }

    /// The first zone that you see of this name, and of this team if one is given. Panics if the
    /// game has no zone of this name.
    #[track_caller]
    pub fn zone(&self, name: &str, team: Option<i32>) -> Option<Zone> {
        if !self.zone_names.contains(&name) {
            unknown("zone", name, &self.zone_names);
        }
        let is_wanted = |zone: &Zone| zone.name == name && (team.is_none() || zone.team == team);
        self.zones.iter().copied().find(is_wanted)
    }

    /// A published number, if the referee has published it for you.
    pub fn value(&self, name: &str) -> Option<f64> {
        self.values.get(name).copied()
    }

    /// A number or a flag of the settings in force, such as `duration` or `robot.radius`. Panics if
    /// there is none of this name.
    #[track_caller]
    pub fn setting(&self, name: &str) -> f64 {
        let settings = &self.rules.settings;
        match settings.get(name) {
            Some(value) => *value,
            None => unknown("setting", name, &Vec::from_iter(settings.keys().map(String::as_str))),
        }
    }

    /// Sets the two motors, each from -1 to 1. A robot that isn't told to drive in a tick stops.
    #[track_caller]
    pub fn drive(&mut self, robot: Robot, left: f64, right: f64) {
        crate::advice::check_motor_scale([left, right]);
        let left = self.reply.clamp_command(left);
        let right = self.reply.clamp_command(right);
        let control = self.reply.control(robot.id);
        control.left_control = left;
        control.right_control = right;
    }

    /// Sets one of the game's [`actions`](Rules::actions) for this tick, from -1 to 1. One that
    /// isn't set is 0. Panics if there is none of this name.
    #[track_caller]
    pub fn perform(&mut self, robot: Robot, action: &str, value: f64) {
        let Some(index) = self.rules.actions.iter().position(|name| *name == action) else {
            unknown("action", action, &self.rules.actions)
        };
        let value = self.reply.clamp_command(value);
        self.reply.control(robot.id).actions[index] = value;
    }

    drawing_methods!();
}

impl<S: Strategy> Plays<World> for S {
    fn answer(&mut self, world: &mut World) {
        self.play(world);
    }
}

fn nearest<T: Located>(things: &[T], to: Robot) -> Option<T> {
    things.iter().copied().min_by(|a, b| to.distance_to(*a).total_cmp(&to.distance_to(*b)))
}

/// Ends the strategy because `name` is not among `known`.
#[track_caller]
fn unknown(kind: &str, name: &str, known: &[&str]) -> ! {
    let firsts = (0..known.len()).filter(|index| !known[..*index].contains(&known[*index]));
    let listed = Vec::from_iter(firsts.map(|index| known[index])).join(", ");
    let listed = if listed.is_empty() { "none" } else { &listed };
    panic!("this game has no {kind} called `{name}`. Its {kind}s: {listed}")
}
