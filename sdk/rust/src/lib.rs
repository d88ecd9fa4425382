//! What a botfield strategy sees in every game. Write a `Player` that is [`Default`] and a
//! `Strategy` of [`duel`], [`robomaster`] or [`fish`]. The duel's names are also here.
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

/// Makes types with an `x` and a `y` [`Located`].
macro_rules! located {
    ($($kind:ty),*) => {$(
        impl Located for $kind {
            fn place(self) -> (f64, f64) {
                (self.x, self.y)
            }
        }
    )*};
}

/// Gives a located type the fields of one of its parts.
macro_rules! extends {
    ($kind:ty, $part:ident: $base:ty) => {
        impl std::ops::Deref for $kind {
            type Target = $base;

            fn deref(&self) -> &$base {
                &self.$part
            }
        }
        located!($kind, &$kind);
    };
}

pub mod duel;
pub mod fish;
pub mod robomaster;
mod runner;

use std::f64::consts::TAU;

pub use duel::{Body, Pickup, PickupKind, Rules, Shot, Strategy, Unit, World};
pub use runner::{run, Plays};

/// A green for drawings. Any `0xRRGGBB` works.
pub const DEFAULT_COLOUR: u32 = 0x7cfc9a;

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

/// A fixed box. It has the fields of its pose too: `wall.x`.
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

impl Located for (f64, f64) {
    fn place(self) -> (f64, f64) {
        self
    }
}

located!(Pose, &Pose);
extends!(Wall, pose: Pose);
