//! What a botfield strategy sees. Write a `Player` that is [`Default`] and a [`Strategy`].
//! The names here are the duel's, and [`robomaster`] and [`fish`] have those games'.
//!
//! Units are metres, seconds and radians. The origin is the field's lower left corner, x runs to
//! the right and y up, and angles are counter-clockwise from +x.

/// The methods that every game's world has.
macro_rules! sketching {
    () => {
        /// Drawings last one tick, and only you see them.
        pub fn draw_line(&mut self, from: impl Located, to: impl Located, colour: u32) {
            let ((x, y), (to_x, to_y)) = (from.place(), to.place());
            self.reply.note(1, colour, [x, y, to_x, to_y], "");
        }

        /// Draws the outline of a circle.
        pub fn draw_circle(&mut self, centre: impl Located, radius: f64, colour: u32) {
            self.reply.note(2, colour, [centre.place().0, centre.place().1, radius, 0.0], "");
        }

        /// Writes on the field.
        pub fn draw_text(&mut self, at: impl Located, text: &str, colour: u32) {
            self.reply.note(3, colour, [at.place().0, at.place().1, 0.0, 0.0], text);
        }

        /// Adds a point to the curve called `name` on the replay's page.
        pub fn plot(&mut self, name: &str, value: f64) {
            self.reply.note(4, 0, [value, 0.0, 0.0, 0.0], name);
        }
    };
}

mod duel;
pub mod fish;
pub mod robomaster;
mod runner;

use std::f64::consts::TAU;
use std::ops::Deref;

pub use runner::{run, Plays};

/// A colour for drawings. Any `0xRRGGBB` works.
pub const GREEN: u32 = 0x7cfc9a;

/// A player.
pub trait Strategy: Default {
    /// Called once a tick.
    fn play(&mut self, world: &mut World);
}

/// Anything with a place: a body, a pose, or a pair `(x, y)`.
pub trait Located: Copy {
    /// Its x and y.
    fn place(self) -> (f64, f64);

    /// The distance between the two centres.
    fn distance_to(self, other: impl Located) -> f64 {
        let ((x, y), (to_x, to_y)) = (self.place(), other.place());
        (to_x - x).hypot(to_y - y)
    }
}

/// A place and a heading.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Pose {
    /// Metres to the right.
    pub x: f64,
    /// Metres up.
    pub y: f64,
    /// Radians, counter-clockwise.
    pub angle: f64,
}

impl Pose {
    /// How far to turn to face `other`, from -π to π. Positive is to the left.
    pub fn angle_to(&self, other: impl Located) -> f64 {
        let (x, y) = other.place();
        let turn = (y - self.y).atan2(x - self.x) - self.angle;
        turn - TAU * (turn / TAU).round()
    }
}

/// Something round. It has the fields of its pose too: `body.x`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Body {
    /// Where it is predicted to be when this tick's commands take effect.
    pub pose: Pose,
    /// Unique among units and obstacles.
    pub id: i32,
    /// Metres.
    pub radius: f64,
    /// Metres a second along x.
    pub vx: f64,
    /// Metres a second along y.
    pub vy: f64,
    /// Radians a second, counter-clockwise.
    pub spin: f64,
    /// Where a camera last saw it.
    pub raw: Pose,
    /// Seconds since that picture was taken.
    pub raw_age: f64,
}

/// A robot. It has the fields of its body too: `unit.x`, `unit.spin`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Unit {
    /// Its place and motion.
    pub body: Body,
    /// Its team.
    pub team: i32,
    /// It is dead at 0.
    pub health: i32,
    /// Minus the ticks of reload left, 0 when idle, or the ticks charged so far.
    pub charge: i32,
    /// Seconds left of its shield.
    pub shield: f64,
    /// Seconds left of its faster reload.
    pub fast_reload: f64,
}

/// A shot in flight. It has the fields of its pose too: `shot.x`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// It flies along its angle.
    pub pose: Pose,
    /// Metres a second along x.
    pub vx: f64,
    /// Metres a second along y.
    pub vy: f64,
    /// The team that fired it.
    pub team: i32,
    /// What a hit takes.
    pub damage: i32,
}

/// A disc on the floor that goes to the first robot to touch it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Pickup {
    /// Metres to the right.
    pub x: f64,
    /// Metres up.
    pub y: f64,
    /// Metres.
    pub radius: f64,
    /// Seconds until it is gone.
    pub time_left: f64,
    /// What it gives.
    pub kind: PickupKind,
}

/// What a pickup gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PickupKind {
    /// A kind from a newer botfield.
    Other,
    /// Health, up to the full.
    Health,
    /// A faster reload, for a while.
    Reload,
    /// A shield that stops one shot, for a while.
    Shield,
}

/// A fixed box.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// Its centre.
    pub pose: Pose,
    /// Metres along its angle.
    pub length: f64,
    /// Metres across.
    pub width: f64,
    /// Only in a pool: it is a disc, whose diameter is its length.
    pub is_round: bool,
}

/// What holds for the whole match.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Rules {
    /// For your own random numbers, so that a match repeats.
    pub seed: u32,
    /// A unit's health at the start.
    pub health: i32,
    /// The ticks that a gun reloads for.
    pub reload: i32,
    /// The `charge` at which a gun fires by itself.
    pub full_charge: i32,
    /// At full charge.
    pub damage: f64,
    /// Seconds from one tick to the next.
    pub tick: f64,
    /// Seconds until time is up.
    pub duration: f64,
    /// Metres between the wheels.
    pub wheelbase: f64,
    /// Metres a second at motor command 1.
    pub top_speed: f64,
    /// Everything fixed.
    pub walls: Vec<Wall>,
    /// Metres a second. At 0 the gun is a beam that hits at once.
    pub shot_speed: f64,
}

/// One tick of a duel.
#[derive(Debug, Clone, Default)]
pub struct World {
    /// Counts from 0.
    pub tick: i32,
    /// Seconds played.
    pub time: f64,
    /// Seconds until time is up.
    pub time_left: f64,
    /// Your team.
    pub team: i32,
    /// The field along x.
    pub width: f64,
    /// The field along y.
    pub height: f64,
    /// What holds for the whole match.
    pub rules: Rules,
    /// Every team's units, dead ones too.
    pub units: Vec<Unit>,
    /// The round bodies that can be pushed.
    pub obstacles: Vec<Body>,
    /// Those in flight, in `duel-projected`.
    pub shots: Vec<Shot>,
    /// Those that lie on the floor.
    pub pickups: Vec<Pickup>,
    reply: runner::Reply,
}

impl World {
    /// Your live units.
    pub fn mine(&self) -> Vec<Unit> {
        self.units
            .iter()
            .copied()
            .filter(|unit| unit.team == self.team && unit.health > 0)
            .collect()
    }

    /// The other teams' live units.
    pub fn enemies(&self) -> Vec<Unit> {
        self.units
            .iter()
            .copied()
            .filter(|unit| unit.team != self.team && unit.health > 0)
            .collect()
    }

    /// Your first live unit.
    pub fn me(&self) -> Unit {
        let own = self.units.iter().filter(|unit| unit.team == self.team);
        own.min_by_key(|unit| unit.health <= 0).copied().unwrap_or_default()
    }

    /// The live enemy nearest to [`me`](Self::me).
    pub fn enemy(&self) -> Unit {
        let me = self.me();
        self.enemies()
            .into_iter()
            .min_by(|a, b| me.distance_to(*a).total_cmp(&me.distance_to(*b)))
            .unwrap_or_default()
    }

    /// Sets the two motors, each from -1 to 1. A unit that isn't told to drive in a tick stops.
    #[track_caller]
    pub fn drive(&mut self, unit: Unit, left: f64, right: f64) {
        self.reply.drive(unit.id, [left, right]);
    }

    /// Starts charging, if the gun is idle.
    #[track_caller]
    pub fn start_charging(&mut self, unit: Unit) {
        self.reply.control(unit.id).flags[0] = true;
    }

    /// Fires straight ahead, if the gun is charging. Damage grows with the charge.
    #[track_caller]
    pub fn fire(&mut self, unit: Unit) {
        self.reply.control(unit.id).flags[1] = true;
    }

    sketching!();
}

impl Deref for Body {
    type Target = Pose;

    fn deref(&self) -> &Pose {
        &self.pose
    }
}

impl Deref for Shot {
    type Target = Pose;

    fn deref(&self) -> &Pose {
        &self.pose
    }
}

impl Deref for Unit {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl Located for (f64, f64) {
    fn place(self) -> (f64, f64) {
        self
    }
}

macro_rules! located {
    ($($kind:ty),*) => {$(
        impl Located for $kind {
            fn place(self) -> (f64, f64) {
                (self.x, self.y)
            }
        }
    )*};
}
located!(Pose, Body, Unit, Shot, Pickup, &Pose, &Body, &Unit, &Shot, &Pickup);
located!(robomaster::Robot, &robomaster::Robot);
located!(fish::Fish, fish::Ball, fish::Bar, fish::Area, &fish::Fish, &fish::Ball, &fish::Bar);
