//! A strategy's debugging output: printed text, drawings on the field, and plotted values.
//!
//! Each drawing or plotted value is a [`Note`], and a [`Notebook`] collects them with the text.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::{Colour, Figure, Layer, Scene};

/// A drawing with a coordinate or a radius this large, in metres, is dropped.
const MAX_COORDINATE: f64 = 1e4;
/// The width of a stroke, as a fraction of the field's longer side.
const STROKE_WIDTH_FRACTION: f64 = 0.002;
/// The height of text, in stroke widths.
const TEXT_HEIGHT_IN_STROKES: f64 = 8.0;

/// What a strategy has printed, drawn and plotted since it was last asked.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Notebook {
    /// The printed text, in whole lines with no control characters.
    pub log: String,
    /// The drawings and plotted values of one tick.
    pub notes: Vec<Note>,
}

/// A drawing on the field that lasts one tick, or a value to plot. Lengths are in metres, and
/// points are `[x, y]` on the field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Note {
    /// A straight line.
    Line {
        /// The start point.
        from: [f64; 2],
        /// The end point.
        to: [f64; 2],
        /// The colour, as `0xRRGGBB`.
        colour: u32,
    },
    /// The outline of a circle.
    Circle {
        /// The centre.
        centre: [f64; 2],
        /// The radius.
        radius: f64,
        /// The colour, as `0xRRGGBB`.
        colour: u32,
    },
    /// A line of text.
    Text {
        /// The point on which the text is centred.
        at: [f64; 2],
        /// The text.
        text: String,
        /// The colour, as `0xRRGGBB`.
        colour: u32,
    },
    /// One point of a curve over time.
    Plot {
        /// The curve's name.
        name: String,
        /// The curve's value in this tick.
        value: f64,
    },
}

impl Note {
    /// The most notes that a strategy may make in one move, which is its answer to one tick.
    pub const MAX_PER_MOVE: usize = 256;
    /// The longest text or curve name, in bytes. With a closing zero, it fills the protocol's field
    /// of 48.
    pub(crate) const MAX_TEXT_BYTES: usize = 47;

    /// Truncates the note's text, and returns whether its numbers are fit to be drawn.
    pub fn sanitise(&mut self) -> bool {
        if let Self::Text { text, .. } | Self::Plot { name: text, .. } = self {
            text.truncate(text.floor_char_boundary(Self::MAX_TEXT_BYTES));
        }
        let are_in_range =
            |numbers: &[f64]| numbers.iter().all(|number| number.abs() < MAX_COORDINATE);
        match self {
            Self::Line { from, to, .. } => are_in_range(from) && are_in_range(to),
            Self::Circle { centre, radius, .. } => are_in_range(centre) && are_in_range(&[*radius]),
            Self::Text { at, .. } => are_in_range(at),
            Self::Plot { value, .. } => value.is_finite(),
        }
    }

    /// Adds the note to the scene's overlay. A plotted value adds nothing.
    pub fn draw(&self, scene: &mut Scene) {
        let width = scene.size.width.max(scene.size.height) * STROKE_WIDTH_FRACTION;
        let (colour, figure) = match self.clone() {
            Self::Line { from, to, colour } => (colour, Figure::Line { from, to, width }),
            Self::Circle { centre, radius, colour } => {
                (colour, Figure::Arc { centre, radius, from: 0.0, sweep: TAU, width })
            }
            Self::Text { at, text, colour } => {
                (colour, Figure::Text { centre: at, height: width * TEXT_HEIGHT_IN_STROKES, text })
            }
            Self::Plot { .. } => return,
        };
        scene.add(Layer::Overlay, Colour::rgb(colour), figure);
    }
}
