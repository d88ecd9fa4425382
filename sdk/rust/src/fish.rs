//! What a fish strategy sees. Write a `Player` that is [`Default`] and a [`Strategy`].
//! Poses have the settings' noise, and motions have none.

use crate::runner::{Fields, Plays, Reply, Tick};
use crate::{Located, Pose, Wall};

/// The highest gear.
pub const TOP_GEAR: i32 = 14;
/// The turn gear that goes straight on. Lower ones turn left.
pub const STRAIGHT: i32 = 7;

/// A player.
pub trait Strategy: Default {
    /// Called once a tick.
    fn play(&mut self, world: &mut World);
}

/// Gives a kind of body the fields that all have, and those of its pose too: `ball.x`.
macro_rules! moving {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Default)]
        #[non_exhaustive]
        pub struct $name {
            /// Of its centre.
            pub pose: Pose,
            /// Metres a second along x.
            pub vx: f64,
            /// Metres a second along y.
            pub vy: f64,
            /// Radians a second, counter-clockwise.
            pub spin: f64,
            /// Unique in the pool.
            pub id: i32,
            $($(#[$about])* pub $field: $kind,)*
        }

        impl $name {
            fn read_motion(fields: &mut Fields<'_>) -> Self {
                let (pose, [vx, vy, spin]) = (fields.pose(), fields.reals());
                Self { pose, vx, vy, spin, ..Self::default() }
            }
        }

        extends!($name, pose: Pose);
    };
}

moving! {
    /// A fish.
    Fish {
        /// From 0.
        team: i32,
        /// Whether you command it.
        is_mine: bool,
        /// The speed gear that it is in.
        speed: i32,
        /// The turn gear that it is in.
        turn: i32,
        /// Seconds for which it can't swim: after a foul, or during the other team's turn.
        waiting: f64,
    }
}

moving! {
    /// A ball.
    Ball {
        /// Metres.
        radius: f64,
        /// Points, where a mission counts them.
        worth: i32,
    }
}

moving! {
    /// A moving obstacle.
    Bar {
        /// Metres along its angle.
        length: f64,
        /// Metres across.
        width: f64,
        /// Seconds until it turns back.
        reverses_in: f64,
    }
}

/// A rectangle along the axes.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Area {
    /// Of its centre.
    pub x: f64,
    /// Of its centre.
    pub y: f64,
    /// Along x.
    pub width: f64,
    /// Along y.
    pub height: f64,
}

located!(Area, &Area);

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
    /// For your own random numbers, so that a match repeats.
    pub seed: u32,
    /// Such as `fish-polo`.
    pub mission: String,
    /// Seconds from one tick to the next.
    pub tick: f64,
    /// Seconds of both halves, or of a turn.
    pub duration: f64,
    /// The most by which a position is off.
    pub position_noise: f64,
    /// The most by which a heading is off.
    pub angle_noise: f64,
    /// Metres a second, by gear.
    pub speeds: [f64; 15],
    /// Radians a second to the left, by gear.
    pub turn_rates: [f64; 15],
    /// Everything fixed.
    pub walls: Vec<Wall>,
}

/// One tick.
#[derive(Debug, Clone, Default)]
pub struct World {
    /// Counts from 0.
    pub tick: i32,
    /// Seconds played.
    pub time: f64,
    /// Seconds left of this half or this turn.
    pub time_left: f64,
    /// The pool along x.
    pub width: f64,
    /// The pool along y.
    pub height: f64,
    /// Yours.
    pub team: i32,
    /// By team.
    pub scores: [i32; 2],
    /// Where you should bring balls now. It changes at half time.
    pub target: Area,
    /// Where the other team should.
    pub rivals_target: Area,
    /// What holds for the whole match.
    pub rules: Rules,
    /// Yours, and the others that are in the pool.
    pub fish: Vec<Fish>,
    /// At least one.
    pub balls: Vec<Ball>,
    /// The obstacles that move.
    pub moving: Vec<Bar>,
    /// What the mission publishes. A flag is 0 or 1.
    pub values: Vec<(String, f64)>,
    reply: Reply,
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

    /// The other team's.
    pub fn enemies(&self) -> Vec<Fish> {
        self.fish.iter().copied().filter(|fish| !fish.is_mine).collect()
    }

    /// What the mission publishes under this name.
    pub fn value(&self, name: &str) -> Option<f64> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, value)| *value)
    }

    /// The turn gear that is nearest to `rate`, in radians a second to the left.
    pub fn turn_gear(&self, rate: f64) -> i32 {
        let off = |gear: &i32| (self.rules.turn_rates[*gear as usize] - rate).abs();
        (0..=TOP_GEAR).min_by(|a, b| off(a).total_cmp(&off(b))).unwrap_or(STRAIGHT)
    }

    /// Chooses the gears, each from 0 to 14. A fish that isn't told to swim stops.
    #[track_caller]
    pub fn swim(&mut self, fish: Fish, speed: i32, turn: i32) {
        self.reply.control(fish.id).motors = [speed.into(), turn.into()];
    }

    sketching!();
}

impl<S: Strategy> Plays<World> for S {
    fn answer(&mut self, world: &mut World) {
        self.play(world);
    }
}

fn name(fields: &mut Fields<'_>) -> String {
    String::from_utf8_lossy(&fields.bytes::<40>()).trim_end_matches('\0').into()
}

impl Tick for World {
    const GAME: &'static str = "fish";

    fn read_start(&mut self, mut fields: Fields<'_>) {
        let [_protocol, _seat, team, seed, walls, _padding] = fields.integers();
        let [tick, duration, position_noise, angle_noise] = fields.reals();
        let (speeds, turn_rates, mission) = (fields.reals(), fields.reals(), name(&mut fields));
        let (seed, mut walls) = (seed as u32, fields.walls(walls));
        walls.iter_mut().for_each(|wall| wall.is_round = fields.integers() != [0]);
        self.team = team;
        self.rules = Rules {
            seed,
            mission,
            tick,
            duration,
            position_noise,
            angle_noise,
            speeds,
            turn_rates,
            walls,
        };
    }

    fn read_state(&mut self, mut fields: Fields<'_>) -> Option<i32> {
        let [fish, balls, bars, values, tick, finished, first, second] = fields.integers();
        (self.tick, self.scores) = (tick, [first, second]);
        [self.time, self.time_left, self.width, self.height] = fields.reals();
        [self.target, self.rivals_target] = [(); 2]
            .map(|()| fields.reals())
            .map(|[x, y, width, height]| Area { x, y, width, height });
        let read_fish = |_| {
            let (moving, [waiting], [id, team, speed, turn]) =
                (Fish::read_motion(&mut fields), fields.reals(), fields.integers());
            Fish { id, team, is_mine: team == self.team, speed, turn, waiting, ..moving }
        };
        self.fish = (0..fish).map(read_fish).collect();
        let read_ball = |_| {
            let (moving, [radius], [id, worth]) =
                (Ball::read_motion(&mut fields), fields.reals(), fields.integers());
            Ball { id, radius, worth, ..moving }
        };
        self.balls = (0..balls).map(read_ball).collect();
        let read_bar = |_| {
            let (moving, [length, width, reverses_in], [id, _padding]) =
                (Bar::read_motion(&mut fields), fields.reals(), fields.integers());
            Bar { id, length, width, reverses_in, ..moving }
        };
        self.moving = (0..bars).map(read_bar).collect();
        let read_value = |_| {
            let [value] = fields.reals();
            (name(&mut fields), value)
        };
        self.values = (0..values).map(read_value).collect();
        self.reply.begin(self.mine().iter().map(|fish| fish.id));
        self.mine().into_iter().for_each(|fish| self.swim(fish, 0, STRAIGHT));
        (finished == 0).then_some(tick)
    }

    fn reply(&self) -> &Reply {
        &self.reply
    }
}
