//! The colours in which the viewer draws the fish game's pool. A `Colour([..])` lists red, green,
//! blue and opacity.

use botfield_core::{Colour, Vec2};

pub(super) const WATER: Colour = Colour::rgb(0x0f3f5e);
pub(super) const WALL: Colour = Colour::rgb(0x8391ab);
pub(super) const MOVING_OBSTACLE: Colour = Colour::rgb(0xc9d3e6);

/// The colour of the lines on the pool's floor.
pub(super) const MARKING: Colour = Colour([0xd8, 0xf0, 0xff, 70]);
/// The width of the lines on the pool's floor, in metres.
pub(super) const MARKING_WIDTH: f64 = 0.008;

pub(super) const SHADOW: Colour = Colour([0x03, 0x12, 0x22, 90]);
/// The offset from a body to its shadow, in metres.
pub(super) const SHADOW_OFFSET: Vec2 = Vec2::new(0.012, -0.016);

/// The colours of a ball's shaded side and its lit side.
pub(super) struct BallColours {
    pub shaded: Colour,
    pub lit: Colour,
}

pub(super) const PLAIN_BALL: BallColours =
    BallColours { shaded: Colour::rgb(0xa9b8c6), lit: Colour::rgb(0xf4f7fa) };
/// The colours of a ball that is worth more than one point.
pub(super) const BONUS_BALL: BallColours =
    BallColours { shaded: Colour::rgb(0xa34f86), lit: Colour::rgb(0xe58fc4) };
