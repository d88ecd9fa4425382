//! What the scenes of all games share.

use std::f64::consts::{FRAC_PI_2, TAU};

use botfield_core::{Colour, Figure, Layer, Scene, Size, Vec2};

pub(super) const DARK: Colour = Colour::rgb(0x0b0e14);
pub(super) const LIGHT: Colour = Colour::rgb(0xffffff);

pub(super) fn disc(centre: Vec2, radius: f64) -> Figure {
    Figure::Disc { centre: centre.to_array(), radius }
}

pub(super) fn writing(centre: Vec2, height: f64, text: impl Into<String>) -> Figure {
    Figure::Text { centre: centre.to_array(), height, text: text.into() }
}

/// A share of a ring, clockwise from its top.
pub(super) fn gauge(centre: Vec2, radius: f64, share: f64, width: f64) -> Figure {
    let sweep = TAU * share;
    Figure::Arc { centre: centre.to_array(), radius, from: FRAC_PI_2 - sweep, sweep, width }
}

/// At the top of the field.
pub(super) fn scoreboard(text: String, scene: &mut Scene) {
    let Size { width, height } = scene.size;
    scene.label(Layer::Caption, LIGHT, Vec2::new(width / 2.0, height * 0.955), height * 0.04, text);
}
