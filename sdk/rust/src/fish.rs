//! The Rust SDK for the robot fish games, in which fish push balls around a pool. Write a type
//! called `Player` that implements [`Default`] and [`Strategy`].
//!
//! A mission is one of these games, such as water polo. A fish is commanded by two gears, which are
//! whole-numbered levels of speed and of turning. Poses have noise, as [`Rules`] says, and
//! velocities have none. The types whose names end in `Dto` are the records of the binary protocol.

mod helpers;
mod messages;

use self::messages::{
    AreaDto, BallDto, BarDto, FishDto, KinematicsDto, Start, State, UnitControlDto,
};
use crate::record::RecordReader;
use crate::reply::{Reply, UnitControl};
use crate::runner::{GameWorld, Plays};
use crate::{Located, Pose, Wall};

/// The highest gear.
pub const TOP_GEAR: i32 = 14;
/// The turn gear that goes straight on. Lower ones turn left.
pub const STRAIGHT: i32 = 7;

/// What your `Player` implements to play this game.
pub trait Strategy: Default {
    /// Reads the world and commands your fish. botfield calls this once a tick.
    fn play(&mut self, world: &mut World);
}

/// Defines a kind of body with the fields that all bodies share, and with its pose's: `ball.x`.
macro_rules! moving_body {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Default)]
        #[non_exhaustive]
        pub struct $name {
            /// The position of its centre, and its heading.
            pub pose: Pose,
            /// The velocity along x, in metres a second.
            pub vx: f64,
            /// The velocity along y, in metres a second.
            pub vy: f64,
            /// The angular velocity, in radians a second counter-clockwise.
            pub spin: f64,
            /// A number that is unique in the pool.
            pub id: i32,
            $($(#[$about])* pub $field: $kind,)*
        }

        impl $name {
            /// Returns a body with this pose and velocity, and with zeros in its other fields.
            fn from_kinematics(record: KinematicsDto) -> Self {
                let KinematicsDto { x, y, angle, vx, vy, spin, .. } = record;
                Self { pose: Pose { x, y, angle }, vx, vy, spin, ..Self::default() }
            }
        }

        impl_deref_and_located!($name, pose: Pose);
    };
}

moving_body! {
    /// A fish.
    Fish {
        /// The fish's team, 0 or 1.
        team: i32,
        /// Whether you command it.
        is_mine: bool,
        /// The speed gear that it is in.
        speed: i32,
        /// The turn gear that it is in.
        turn: i32,
        /// Seconds for which it can't swim: after a foul, or while the other team plays, in a
        /// mission where the teams take turns.
        waiting: f64,
    }
}

moving_body! {
    /// A ball.
    Ball {
        /// The radius, in metres.
        radius: f64,
        /// The ball's points, where a mission counts them.
        worth: i32,
    }
}

moving_body! {
    /// A moving obstacle.
    Bar {
        /// The size along its angle, in metres.
        length: f64,
        /// The size across its angle, in metres.
        width: f64,
        /// The time until it turns back, in seconds.
        reverses_in: f64,
    }
}

/// A rectangle along the axes.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Area {
    /// The x of its centre, in metres.
    pub x: f64,
    /// The y of its centre, in metres.
    pub y: f64,
    /// The size along x, in metres.
    pub width: f64,
    /// The size along y, in metres.
    pub height: f64,
}

impl_located!(Area, &Area);

impl Area {
    /// Whether a point, or a body's centre, is in it.
    pub fn holds(&self, other: impl Located) -> bool {
        let (x, y) = other.place();
        (x - self.x).abs() <= self.width / 2.0 && (y - self.y).abs() <= self.height / 2.0
    }
}

/// What holds for the whole match.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Rules {
    /// A seed for your own random numbers, so that a match repeats.
    pub seed: u32,
    /// The mission's name, such as `fish-polo`.
    pub mission: String,
    /// The time from one tick to the next, in seconds.
    pub tick: f64,
    /// The length of both halves together, in seconds. Where the teams take turns to play, it is
    /// the length of one team's turn.
    pub duration: f64,
    /// The largest error of a position, in metres.
    pub position_noise: f64,
    /// The largest error of a heading, in radians.
    pub angle_noise: f64,
    /// Each speed gear's speed, in metres a second.
    pub speeds: [f64; 15],
    /// Each turn gear's turn rate, in radians a second to the left.
    pub turn_rates: [f64; 15],
    /// The fixed boxes and discs.
    pub walls: Vec<Wall>,
}

/// One tick of a fish mission.
#[derive(Debug, Clone, Default)]
pub struct World {
    /// The tick's number, from 0.
    pub tick: i32,
    /// The time played, in seconds.
    pub time: f64,
    /// The time left of this half, or of this team's turn to play, in seconds.
    pub time_left: f64,
    /// The pool's size along x, in metres.
    pub width: f64,
    /// The pool's size along y, in metres.
    pub height: f64,
    /// Your team.
    pub team: i32,
    /// Each team's score.
    pub scores: [i32; 2],
    /// Where you should bring balls now. It changes at half time.
    pub target: Area,
    /// Where the other team should bring balls.
    pub rivals_target: Area,
    /// What holds for the whole match.
    pub rules: Rules,
    /// Your fish, and the others that are in the pool.
    pub fish: Vec<Fish>,
    /// The balls, of which there is at least one.
    pub balls: Vec<Ball>,
    /// The obstacles that move.
    pub moving: Vec<Bar>,
    /// The named numbers by which the mission tells its own state. A flag is 0 or 1.
    pub values: Vec<(String, f64)>,
    reply: Reply<UnitControlDto>,
    followers: std::collections::BTreeMap<i32, crate::navigation::PathFollower>,
}

impl World {
    /// The fish that you command.
    pub fn mine(&self) -> Vec<Fish> {
        self.fish.iter().copied().filter(|fish| fish.is_mine).collect()
    }

    /// Your first fish.
    pub fn me(&self) -> Fish {
        self.fish.iter().copied().find(|fish| fish.is_mine).unwrap_or_default()
    }

    /// The other team's fish.
    pub fn enemies(&self) -> Vec<Fish> {
        self.fish.iter().copied().filter(|fish| !fish.is_mine).collect()
    }

    /// The number with this name among the mission's [`values`](Self::values).
    pub fn value(&self, name: &str) -> Option<f64> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, value)| *value)
    }

    /// The turn gear that is nearest to `rate`, in radians a second to the left.
    pub fn turn_gear(&self, rate: f64) -> i32 {
        let error = |gear: &i32| (self.rules.turn_rates[*gear as usize] - rate).abs();
        (0..=TOP_GEAR).min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(STRAIGHT)
    }

    /// Chooses the gears, each from 0 to 14. A fish that isn't told to swim stops.
    #[track_caller]
    pub fn swim(&mut self, fish: Fish, speed: i32, turn: i32) {
        if speed.min(turn) < 0 || speed.max(turn) > TOP_GEAR {
            crate::advice::warn(
                "a gear is out of range or no whole number, so the nearest is used: give whole \
                 numbers from 0 to 14",
            );
        }
        let control = self.reply.control(fish.id);
        control.speed = speed.into();
        control.turn = turn.into();
    }

    drawing_methods!();
}

impl<S: Strategy> Plays<World> for S {
    fn answer(&mut self, world: &mut World) {
        self.play(world);
    }
}

impl GameWorld for World {
    const GAME: &'static str = "fish";

    fn read_start(&mut self, reader: &mut RecordReader<'_>) {
        let start = Start::read(reader);
        let header = start.header;
        let walls = start.walls.zip(start.is_round);
        let walls = walls
            .map(|(wall, is_round)| Wall { is_round: is_round != 0, ..Wall::from_record(wall) });
        self.team = header.team;
        self.rules = Rules {
            seed: header.seed,
            mission: header.mission.text().into_owned(),
            tick: header.tick_seconds,
            duration: header.duration,
            position_noise: header.position_noise,
            angle_noise: header.angle_noise,
            speeds: header.speeds,
            turn_rates: header.turn_rates,
            walls: walls.collect(),
        };
    }

    fn read_state(&mut self, reader: &mut RecordReader<'_>) -> Option<i32> {
        let state = State::read(reader);
        let header = state.header;
        self.tick = header.tick;
        self.scores = header.scores;
        self.time = header.time;
        self.time_left = header.time_left;
        self.width = header.width;
        self.height = header.height;
        self.target = area_from(header.target);
        self.rivals_target = area_from(header.rivals_target);
        self.fish = state.fish.map(|fish| fish_from(fish, self.team)).collect();
        self.balls = state.balls.map(ball_from).collect();
        self.moving = state.bars.map(bar_from).collect();
        self.values = state.values.map(|named| (named.name.text().into(), named.value)).collect();

        let at_rest =
            |fish: &Fish| UnitControlDto { speed: 0.0, turn: STRAIGHT.into(), unit_id: fish.id };
        self.reply.begin(self.fish.iter().filter(|fish| fish.is_mine).map(at_rest));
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

fn area_from(AreaDto { x, y, width, height, .. }: AreaDto) -> Area {
    Area { x, y, width, height }
}

fn fish_from(record: FishDto, my_team: i32) -> Fish {
    let FishDto { motion, waiting, id, team, speed, turn, .. } = record;
    Fish {
        id,
        team,
        is_mine: team == my_team,
        speed,
        turn,
        waiting,
        ..Fish::from_kinematics(motion)
    }
}

fn ball_from(BallDto { motion, radius, id, worth, .. }: BallDto) -> Ball {
    Ball { id, radius, worth, ..Ball::from_kinematics(motion) }
}

fn bar_from(BarDto { motion, length, width, reverses_in, id, .. }: BarDto) -> Bar {
    Bar { id, length, width, reverses_in, ..Bar::from_kinematics(motion) }
}
