//! Rasterises figures through any projection from the field to a picture.

use tiny_skia::{FillRule, LineCap, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

use super::text;
use crate::{Colour, Figure, Mark, Vec2};

/// Below this radius in pixels, every fourth point of a disc's outline is accurate to a tenth of a
/// pixel.
const SMALL_DISC_RADIUS: f32 = 5.0;
/// A small disc is drawn through only every so many points of its outline.
const SMALL_DISC_POINT_STEP: usize = 4;

/// Draws through a function that maps metres on the field to pixels from the picture's top left.
pub(super) struct Painter<F>(pub F);

impl<F: Fn(Vec2) -> Vec2> Painter<F> {
    fn project(&self, point: Vec2) -> Vec2 {
        (self.0)(point)
    }

    /// Draws marks, which are figures with a colour, in their order.
    pub fn paint<'a>(&self, picture: &mut Pixmap, marks: impl IntoIterator<Item = &'a Mark>) {
        marks.into_iter().for_each(|mark| self.draw(picture, &mark.figure, mark.colour));
    }

    fn path_through(&self, points: impl IntoIterator<Item = Vec2>) -> Option<Path> {
        let mut path = PathBuilder::new();
        for [x, y] in
            points.into_iter().map(|point| self.project(point).to_array().map(|value| value as f32))
        {
            if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        path.finish()
    }

    /// Returns a figure's path in pixels, and its stroke unless it is filled.
    pub fn outline(&self, figure: &Figure) -> (Option<Path>, Option<Stroke>) {
        let pixels = |at: [f64; 2], metres: f64| {
            self.project(at.into()).distance(self.project(Vec2::from(at) + Vec2::X * metres)) as f32
        };
        let stroke_at = |at, width, line_cap| {
            Some(Stroke { width: pixels(at, width), line_cap, ..Stroke::default() })
        };
        let stroke = match *figure {
            Figure::Disc { centre, radius } if pixels(centre, radius) < SMALL_DISC_RADIUS => {
                return (
                    self.path_through(figure.points().into_iter().step_by(SMALL_DISC_POINT_STEP)),
                    None,
                );
            }
            Figure::Disc { .. } | Figure::Polygon { .. } => None,
            Figure::Arc { centre, width, .. } => stroke_at(centre, width, LineCap::Butt),
            Figure::Line { from, width, .. } => stroke_at(from, width, LineCap::Round),
            // A plate is the background of a text, and stays level in the picture as text does.
            Figure::Plate { centre, length, width } => {
                let middle = self.project(centre.into());
                let half = pixels(centre, length) / 2.0;
                let mut path = PathBuilder::new();
                path.move_to(middle.x as f32 - half, middle.y as f32);
                path.line_to(middle.x as f32 + half, middle.y as f32);
                return (path.finish(), stroke_at(centre, width, LineCap::Round));
            }
            Figure::Text { centre, height, ref text } => {
                let middle = self.project(centre.into());
                return (
                    text::outline(text, (middle.x as f32, middle.y as f32), pixels(centre, height)),
                    None,
                );
            }
        };
        (self.path_through(figure.points()), stroke)
    }

    pub fn draw(
        &self,
        picture: &mut Pixmap,
        figure: &Figure,
        Colour([red, green, blue, opacity]): Colour,
    ) {
        let mut paint = Paint::default();
        paint.set_color_rgba8(red, green, blue, opacity);
        match self.outline(figure) {
            (Some(path), Some(stroke)) => {
                picture.stroke_path(&path, &paint, &stroke, Transform::identity(), None)
            }
            (Some(path), None) => {
                picture.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None)
            }
            (None, _) => {}
        }
    }
}
