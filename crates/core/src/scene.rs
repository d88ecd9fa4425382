//! A picture of a match as a list of plain shapes in field coordinates.
//!
//! A game draws a scene, and every renderer takes one, so no renderer knows any game.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::{Pose, Shape, Size, Vec2, direction};

/// The number of straight segments that stand for a circle or an arc.
const ARC_SEGMENTS: usize = 64;
/// The number of segments that a line is split into, so that a lens's distortion can bend it.
const LINE_SEGMENTS: u32 = 8;
/// The width of a typical character, as a fraction of the font size.
const CHARACTER_WIDTH: f64 = 0.64;
/// The number of characters of a label that fit on its plate's two round ends.
const CHARACTERS_ON_PLATE_ENDS: f64 = 0.6;
/// The thickness of a label's plate, as a multiple of the font size.
const PLATE_THICKNESS: f64 = 1.3;
const PLATE_COLOUR: Colour = Colour::rgb(0x0b0e14);
const PLATE_OPACITY: f64 = 0.7;

/// Everything to draw in one picture of a match.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
pub struct Scene {
    /// The size of the field.
    pub size: Size,
    /// The shapes, from back to front.
    pub marks: Vec<Mark>,
}

/// One shape in one colour.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Mark {
    /// The layer, which decides the pictures that show the mark.
    pub layer: Layer,
    /// The colour of the fill or the stroke.
    pub colour: Colour,
    /// The geometry.
    #[serde(flatten)]
    pub figure: Figure,
}

/// What a mark stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    /// The floor, walls and bodies. They are left out over a camera's picture, which shows the real
    /// ones.
    Physical,
    /// What exists only in the rules, such as shots, health and pickups.
    Overlay,
    /// Text such as the clock. It is left out where a web page shows it beside the field.
    Caption,
}

/// A colour as red, green, blue and opacity, each from 0 to 255.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    /// Creates an opaque colour from `0xRRGGBB`.
    pub const fn rgb(value: u32) -> Self {
        let [_, red, green, blue] = value.to_be_bytes();
        Self([red, green, blue, 255])
    }

    /// Returns the colour with this opacity, from 0 to 1.
    #[must_use]
    pub fn faded(self, opacity: f64) -> Self {
        let [red, green, blue, _] = self.0;
        Self([red, green, blue, (opacity * 255.0) as u8])
    }
}

/// The geometry of a mark. Lengths are in metres, and points are `[x, y]`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Figure {
    /// A filled circle.
    Disc {
        /// The centre.
        centre: [f64; 2],
        /// The radius.
        radius: f64,
    },
    /// Part of a ring.
    Arc {
        /// The ring's centre.
        centre: [f64; 2],
        /// The radius to the middle of the stroke.
        radius: f64,
        /// The angle at which the arc starts, in radians from +x.
        from: f64,
        /// The angle that the arc covers, in radians counter-clockwise.
        sweep: f64,
        /// The stroke's width.
        width: f64,
    },
    /// A straight stroke with round ends.
    Line {
        /// The start point.
        from: [f64; 2],
        /// The end point.
        to: [f64; 2],
        /// The stroke's width.
        width: f64,
    },
    /// A filled polygon.
    Polygon {
        /// The corners, in order.
        points: Vec<[f64; 2]>,
    },
    /// One upright line of text.
    Text {
        /// The point on which the text is centred.
        centre: [f64; 2],
        /// The font size.
        height: f64,
        /// The text.
        text: String,
    },
    /// A background for text: a stroke with round ends that stays level however the field is
    /// turned.
    Plate {
        /// The middle of the stroke.
        centre: [f64; 2],
        /// The stroke's length, without its round ends.
        length: f64,
        /// The stroke's width.
        width: f64,
    },
}

/// Returns the letter that stands for a team whose name isn't known: `A` for team 0, and so on.
pub fn team_letter(team: usize) -> char {
    char::from(b'A' + (team % 26) as u8)
}

/// Formats a time as minutes and seconds, such as `1:05`, rounded up.
pub fn clock_text(seconds: f64) -> String {
    // The tiny subtraction keeps rounding error from adding a whole second.
    let whole = (seconds - 1e-9).ceil() as u32;
    format!("{}:{:02}", whole / 60, whole % 60)
}

impl Figure {
    /// Creates a straight stroke.
    pub fn line(from: Vec2, to: Vec2, width: f64) -> Self {
        Self::Line { from: from.to_array(), to: to.to_array(), width }
    }

    /// Creates the outline of a whole circle.
    pub fn ring(centre: Vec2, radius: f64, width: f64) -> Self {
        Self::Arc { centre: centre.to_array(), radius, from: 0.0, sweep: TAU, width }
    }

    /// Returns points along the figure's outline or stroke, for drawing it through a lens's
    /// distortion. A polygon gives only its corners, and text and plates only their centre.
    pub fn points(&self) -> Vec<Vec2> {
        let arc = |centre: [f64; 2], radius: f64, from: f64, sweep: f64| {
            let turn = direction(sweep / ARC_SEGMENTS as f64);
            let radii = std::iter::successors(Some(direction(from) * radius), |radial| {
                Some(turn.rotate(*radial))
            });
            radii.take(ARC_SEGMENTS + 1).map(|radial| Vec2::from(centre) + radial).collect()
        };
        match *self {
            Self::Disc { centre, radius } => arc(centre, radius, 0.0, TAU),
            Self::Arc { centre, radius, from, sweep, .. } => arc(centre, radius, from, sweep),
            Self::Line { from, to, .. } => (0..=LINE_SEGMENTS)
                .map(|step| {
                    Vec2::from(from).lerp(to.into(), f64::from(step) / f64::from(LINE_SEGMENTS))
                })
                .collect(),
            Self::Polygon { ref points } => {
                points.iter().chain(points.first()).map(|point| Vec2::from(*point)).collect()
            }
            Self::Text { centre, .. } | Self::Plate { centre, .. } => vec![centre.into()],
        }
    }

    /// Creates the filled shape of a wall or a body.
    pub fn solid(shape: Shape, pose: Pose) -> Self {
        match shape {
            Shape::Circle { radius } => Self::Disc { centre: [pose.x, pose.y], radius },
            Shape::Rectangle { length, width } => {
                let corner = |(x, y): (f64, f64)| {
                    let local = Vec2::new(x * length, y * width) / 2.0;
                    (pose.position() + pose.heading().rotate(local)).to_array()
                };
                let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)];
                Self::Polygon { points: corners.map(corner).to_vec() }
            }
        }
    }
}

/// Returns the length of the plate behind a text of this font size, without its round ends.
pub(crate) fn plate_length(height: f64, text: &str) -> f64 {
    height * CHARACTER_WIDTH * (text.chars().count() as f64 - CHARACTERS_ON_PLATE_ENDS)
}

impl Scene {
    /// Draws text on a dark plate, which keeps it legible over a camera's picture.
    pub fn label(&mut self, layer: Layer, colour: Colour, centre: Vec2, height: f64, text: String) {
        let length = plate_length(height, &text);
        self.add(
            layer,
            PLATE_COLOUR.faded(PLATE_OPACITY),
            Figure::Plate { centre: centre.to_array(), length, width: height * PLATE_THICKNESS },
        );
        self.add(layer, colour, Figure::Text { centre: centre.to_array(), height, text });
    }

    /// Draws a figure in front of everything drawn so far.
    pub fn add(&mut self, layer: Layer, colour: Colour, figure: Figure) {
        self.marks.push(Mark { layer, colour, figure });
    }
}
