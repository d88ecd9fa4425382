//! The SDK for writing a botfield strategy in Rust. This file holds what all games share.
//!
//! Write a type called `Player` that implements [`Default`] and the `Strategy` trait of one game:
//! [`duel`], [`robomaster`], [`fish`], or [`general`] for any game that is one Python file. The
//! duel's types are also exported from here.
//!
//! Units are metres, seconds and radians. The origin is the field's lower left corner, x runs to
//! the right and y up, and angles are counter-clockwise from +x.

/// Defines the drawing methods, which every game's `World` has. They add notes, which are drawings
/// and plotted values for debugging, to this tick's reply.
macro_rules! drawing_methods {
    () => {
        /// Draws a line. Drawings last one tick, and only you see them.
        pub fn draw_line(&mut self, from: impl Located, to: impl Located, colour: u32) {
            self.reply.notes.add_line(from.place(), to.place(), colour);
        }

        /// Draws the outline of a circle.
        pub fn draw_circle(&mut self, centre: impl Located, radius: f64, colour: u32) {
            self.reply.notes.add_circle(centre.place(), radius, colour);
        }

        /// Writes on the field.
        pub fn draw_text(&mut self, at: impl Located, text: &str, colour: u32) {
            self.reply.notes.add_text(at.place(), text, colour);
        }

        /// Adds a point to the curve called `name` on the web page that shows the replay.
        pub fn plot(&mut self, name: &str, value: f64) {
            self.reply.notes.add_plot(name, value);
        }
    };
}

/// Implements [`Located`] for types that have an `x` and a `y`.
macro_rules! impl_located {
    ($($kind:ty),*) => {$(
        impl Located for $kind {
            fn place(self) -> (f64, f64) {
                (self.x, self.y)
            }
        }
    )*};
}

/// Lets a type be used as one of its fields, so that `unit.x` means `unit.body.pose.x`. It also
/// implements [`Located`] for the type.
macro_rules! impl_deref_and_located {
    ($kind:ty, $part:ident: $base:ty) => {
        impl std::ops::Deref for $kind {
            type Target = $base;

            fn deref(&self) -> &$base {
                &self.$part
            }
        }
        impl_located!($kind, &$kind);
    };
}

mod advice;
mod call_stack;
pub mod duel;
pub mod fish;
pub mod general;
mod messages;
mod navigation;
mod parameters;
// This reads and writes binary records. It is a copy of a file in botfield itself, and the SDK
// needs only a part of it.
#[allow(dead_code)]
mod record;
mod reply;
pub mod robomaster;
mod runner;

use std::f64::consts::TAU;

pub use duel::{Body, Pickup, PickupKind, Rules, Shot, Strategy, Unit, World, Zone};
use messages::WallDto;
pub use parameters::{parameter, ParameterType};
pub use runner::{run, Plays};

/// A green for drawings. Any `0xRRGGBB` works.
pub const DEFAULT_COLOUR: u32 = 0x7cfc9a;

/// Anything with a position: a robot, an obstacle, a pose, or a pair `(x, y)`.
pub trait Located: Copy {
    /// Returns the x and the y, in metres.
    fn place(self) -> (f64, f64);

    /// Returns the distance between the two centres, in metres.
    fn distance_to(self, other: impl Located) -> f64 {
        let ((x, y), (to_x, to_y)) = (self.place(), other.place());
        (to_x - x).hypot(to_y - y)
    }
}

/// A position and a heading.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Pose {
    /// The distance from the field's left edge, in metres.
    pub x: f64,
    /// The distance from the field's lower edge, in metres.
    pub y: f64,
    /// The direction, in radians counter-clockwise from +x.
    pub angle: f64,
}

impl Pose {
    /// Returns how far to turn to face `other`, from -π to π. Positive is to the left.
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
    /// The position of its centre, and the direction of its length.
    pub pose: Pose,
    /// The size along its angle, in metres.
    pub length: f64,
    /// The size across its angle, in metres.
    pub width: f64,
    /// Whether it is a disc, whose diameter is its length. Only the fish's pool has discs.
    pub is_round: bool,
    /// Whether it is only light, which a ball rolls through. Only the general view tells this.
    pub is_projected: bool,
}

impl Wall {
    /// Returns the box that a start message's record describes.
    fn from_record(WallDto { x, y, angle, length, width }: WallDto) -> Self {
        Self { pose: Pose { x, y, angle }, length, width, is_round: false, is_projected: false }
    }
}

impl Located for (f64, f64) {
    fn place(self) -> (f64, f64) {
        self
    }
}

impl_located!(Pose, &Pose);
impl_deref_and_located!(Wall, pose: Pose);
