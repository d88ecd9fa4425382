//! The colours and figures that all games use to draw their scenes. Lengths are in metres.

use std::f64::consts::{FRAC_PI_2, TAU};

use botfield_core::{Colour, Figure, Layer, Scene, Size, Vec2};

/// The near-black for text and details on a light background.
pub(super) const DARK: Colour = Colour::rgb(0x0b0e14);
/// The white for text and details on a dark background.
pub(super) const LIGHT: Colour = Colour::rgb(0xffffff);

/// Returns a filled circle.
pub(super) fn disc(centre: Vec2, radius: f64) -> Figure {
    Figure::Disc { centre: centre.to_array(), radius }
}

/// Returns a line of text whose letters are `height` tall.
pub(super) fn text_figure(centre: Vec2, height: f64, text: impl Into<String>) -> Figure {
    Figure::Text { centre: centre.to_array(), height, text: text.into() }
}

/// Returns an arc that shows a `fraction` from 0 to 1. It runs clockwise from the top of its
/// circle.
pub(super) fn ring_gauge(centre: Vec2, radius: f64, fraction: f64, width: f64) -> Figure {
    let sweep = TAU * fraction;
    Figure::Arc { centre: centre.to_array(), radius, from: FRAC_PI_2 - sweep, sweep, width }
}

/// Adds `text` as a caption at the top of the field.
pub(super) fn add_scoreboard(text: String, scene: &mut Scene) {
    let Size { width, height } = scene.size;
    let centre = Vec2::new(width / 2.0, height * 0.955);
    let letter_height = height * 0.04;
    scene.label(Layer::Caption, LIGHT, centre, letter_height, text);
}
