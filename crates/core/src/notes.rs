//! What a strategy prints, draws and plots, for its own author.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::{Colour, Figure, Layer, Scene};

/// What a strategy's process has printed, drawn and plotted since it was last asked.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Notebook {
    /// Whole lines, with no control characters.
    pub log: String,
    /// The drawings and plotted values of one move.
    pub notes: Vec<Note>,
}

/// A drawing on the field that lasts one tick, or a value to plot. Colours are `0xRRGGBB`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Note {
    /// A straight line.
    Line { from: [f64; 2], to: [f64; 2], colour: u32 },
    /// The outline of a circle.
    Circle { centre: [f64; 2], radius: f64, colour: u32 },
    /// Text around a point.
    Text { at: [f64; 2], text: String, colour: u32 },
    /// One point of the curve called `name`.
    Plot { name: String, value: f64 },
}

impl Note {
    /// The most in one move.
    pub const MOST: usize = 256;
    pub(crate) const MAX_TEXT_BYTES: usize = 47;

    /// Cuts its text to length, and says whether its numbers can be drawn.
    pub fn tidy(&mut self) -> bool {
        if let Self::Text { text, .. } | Self::Plot { name: text, .. } = self {
            text.truncate(text.floor_char_boundary(Self::MAX_TEXT_BYTES));
        }
        let are_near = |numbers: &[f64]| numbers.iter().all(|number| number.abs() < 1e4);
        match self {
            Self::Line { from, to, .. } => are_near(from) && are_near(to),
            Self::Circle { centre, radius, .. } => are_near(centre) && are_near(&[*radius]),
            Self::Text { at, .. } => are_near(at),
            Self::Plot { value, .. } => value.is_finite(),
        }
    }

    pub fn draw(&self, scene: &mut Scene) {
        let width = scene.size.width.max(scene.size.height) * 0.002;
        let (colour, figure) = match self.clone() {
            Self::Line { from, to, colour } => (colour, Figure::Line { from, to, width }),
            Self::Circle { centre, radius, colour } => {
                (colour, Figure::Arc { centre, radius, from: 0.0, sweep: TAU, width })
            }
            Self::Text { at, text, colour } => {
                (colour, Figure::Text { centre: at, height: width * 8.0, text })
            }
            Self::Plot { .. } => return,
        };
        scene.add(Layer::Overlay, Colour::rgb(colour), figure);
    }
}
