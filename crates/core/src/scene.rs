//! A picture of a match as plain shapes in field coordinates. Painters know nothing else.

use std::f64::consts::TAU;

use serde::Serialize;

use super::{Game, Pose, Shape, Size, Vec2, direction};

/// Everything to draw, back to front.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
pub struct Scene {
    /// The field.
    pub size: Size,
    /// The shapes.
    pub marks: Vec<Mark>,
}

/// One shape in one colour.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Mark {
    /// Whether it exists on a real floor too.
    pub layer: Layer,
    /// Its colour.
    pub colour: Colour,
    /// Its geometry.
    #[serde(flatten)]
    pub figure: Figure,
}

/// What a mark stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    /// Floor, walls and bodies. Left out over a camera's picture, which shows the real ones.
    Physical,
    /// What exists only in the rules: shots, health, pickups.
    Overlay,
    /// The clock. Left out where a page shows it beside the field.
    Caption,
}

/// Red, green, blue and opacity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    /// An opaque colour from `0xRRGGBB`.
    pub const fn rgb(value: u32) -> Self {
        let [_, red, green, blue] = value.to_be_bytes();
        Self([red, green, blue, 255])
    }

    /// The same colour with an opacity from 0 to 1.
    #[must_use]
    pub fn faded(self, opacity: f64) -> Self {
        let [red, green, blue, _] = self.0;
        Self([red, green, blue, (opacity * 255.0) as u8])
    }
}

/// The geometry of a mark. Lengths are in metres, and points are `[x, y]`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Figure {
    /// A filled circle.
    Disc { centre: [f64; 2], radius: f64 },
    /// Part of a ring, counter-clockwise from the angle `from` through `sweep`.
    Arc { centre: [f64; 2], radius: f64, from: f64, sweep: f64, width: f64 },
    /// A straight stroke with round ends.
    Line { from: [f64; 2], to: [f64; 2], width: f64 },
    /// A filled outline.
    Polygon { points: Vec<[f64; 2]> },
    /// One upright line of text, in a font of size `height`.
    Text { centre: [f64; 2], height: f64, text: String },
    /// A stroke with round ends that, like the text on it, is level however the field is turned.
    Plate { centre: [f64; 2], length: f64, width: f64 },
}

/// What tells a team from the others without its colour.
pub fn team_letter(team: usize) -> char {
    char::from(b'A' + (team % 26) as u8)
}

/// Minutes and seconds, rounded up.
pub fn clock_text(seconds: f64) -> String {
    let whole = (seconds - 1e-9).ceil() as u32;
    format!("{}:{:02}", whole / 60, whole % 60)
}

impl Figure {
    pub fn line(from: Vec2, to: Vec2, width: f64) -> Self {
        Self::Line { from: from.to_array(), to: to.to_array(), width }
    }

    pub fn ring(centre: Vec2, radius: f64, width: f64) -> Self {
        Self::Arc { centre: centre.to_array(), radius, from: 0.0, sweep: TAU, width }
    }

    /// Along its outline or its stroke, and so many that a lens can bend it. Text and plates have only their centre.
    pub fn points(&self) -> Vec<Vec2> {
        let arc = |centre: [f64; 2], radius: f64, from: f64, sweep: f64| {
            let turn = direction(sweep / 64.0);
            let spokes = std::iter::successors(Some(direction(from) * radius), |spoke| {
                Some(turn.rotate(*spoke))
            });
            spokes.take(65).map(|spoke| Vec2::from(centre) + spoke).collect()
        };
        match *self {
            Self::Disc { centre, radius } => arc(centre, radius, 0.0, TAU),
            Self::Arc { centre, radius, from, sweep, .. } => arc(centre, radius, from, sweep),
            Self::Line { from, to, .. } => (0..=8)
                .map(|step| Vec2::from(from).lerp(to.into(), f64::from(step) / 8.0))
                .collect(),
            Self::Polygon { ref points } => {
                points.iter().chain(points.first()).map(|point| Vec2::from(*point)).collect()
            }
            Self::Text { centre, .. } | Self::Plate { centre, .. } => vec![centre.into()],
        }
    }

    /// The filled outline of a wall or a body.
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

impl Scene {
    /// What `game` draws with its bodies at `poses`.
    pub fn of(game: &impl Game, poses: impl Iterator<Item = Pose>) -> Self {
        let mut scene = Self::default();
        game.draw(&poses.collect::<Vec<_>>(), &mut scene);
        scene
    }

    /// Text on a dark plate, which keeps it legible over a camera's picture.
    pub fn label(&mut self, layer: Layer, colour: Colour, centre: Vec2, height: f64, text: String) {
        let length = height * 0.64 * (text.chars().count() as f64 - 0.6);
        self.add(
            layer,
            Colour::rgb(0x0b0e14).faded(0.7),
            Figure::Plate { centre: centre.to_array(), length, width: height * 1.3 },
        );
        self.add(layer, colour, Figure::Text { centre: centre.to_array(), height, text });
    }

    /// Draws a figure over all that is there.
    pub fn add(&mut self, layer: Layer, colour: Colour, figure: Figure) {
        self.marks.push(Mark { layer, colour, figure });
    }
}
