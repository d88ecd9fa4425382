//! Writes scenes as the pages of a PDF file, at true size.
//!
//! A scene is a list of coloured shapes, which are called marks, in metres.

use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref};
use tiny_skia::{PathSegment, Point};

use super::Painter;
use crate::{Colour, Scene, Vec2};

/// A PDF's unit is the point, of which there are 72 to an inch.
const POINTS_PER_METRE: f64 = 72.0 / 0.0254;

/// Returns a PDF file with one page for each scene. Opacity is ignored.
pub fn render_pdf(pages: &[Scene]) -> Vec<u8> {
    let mut file = Pdf::new();
    // Object 1 is the catalog, and 2 the page tree. Each page then takes two: itself and its
    // content.
    let page_tree = Ref::new(2);
    let page_id = |index: usize| Ref::new(3 + 2 * index as i32);
    file.catalog(Ref::new(1))
        .pages(page_tree)
        .viewer_preferences()
        .pair(Name(b"PrintScaling"), Name(b"None"));
    file.pages(page_tree).kids((0..pages.len()).map(page_id)).count(pages.len() as i32);
    for (index, scene) in pages.iter().enumerate() {
        let size = Vec2::new(scene.size.width, scene.size.height) * POINTS_PER_METRE;
        let mut page = file.page(page_id(index));
        let content = page_id(index).next();
        page.media_box(Rect::new(0.0, 0.0, size.x as f32, size.y as f32))
            .parent(page_tree)
            .contents(content);
        page.resources();
        page.finish();
        file.stream(content, &page_content(scene, size.y).finish());
    }
    file.finish()
}

fn page_content(scene: &Scene, height: f64) -> Content {
    let painter = Painter(|point: Vec2| {
        Vec2::new(point.x * POINTS_PER_METRE, height - point.y * POINTS_PER_METRE)
    });
    let mut content = Content::new();
    // A painter's y points down and a page's points up, so the page is flipped.
    content.transform([1.0, 0.0, 0.0, -1.0, 0.0, height as f32]);
    for mark in &scene.marks {
        let (Some(path), stroke) = painter.outline(&mark.figure) else { continue };
        let Colour([red, green, blue, _]) = mark.colour;
        let [red, green, blue] = [red, green, blue].map(|level| f32::from(level) / 255.0);
        match &stroke {
            Some(stroke) => content.set_stroke_rgb(red, green, blue).set_line_width(stroke.width),
            // Printers use only black ink for a grey level, and would mix inks for the same RGB
            // colour.
            None if red == green && green == blue => content.set_fill_gray(red),
            None => content.set_fill_rgb(red, green, blue),
        };
        let mut pen = Point::zero();
        for segment in path.segments() {
            // PDF has no quadratic curves. The equal cubic has its control points two thirds of the
            // way from each end to the quadratic's.
            let cubic_control = |from: Point, to: Point| {
                (from.x + (to.x - from.x) * 2.0 / 3.0, from.y + (to.y - from.y) * 2.0 / 3.0)
            };
            match segment {
                PathSegment::MoveTo(to) => content.move_to(to.x, to.y),
                PathSegment::LineTo(to) => content.line_to(to.x, to.y),
                PathSegment::QuadTo(control, to) => {
                    let (a, b) = (cubic_control(pen, control), cubic_control(to, control));
                    content.cubic_to(a.0, a.1, b.0, b.1, to.x, to.y)
                }
                PathSegment::CubicTo(a, b, to) => content.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y),
                PathSegment::Close => content.close_path(),
            };
            if let PathSegment::MoveTo(to)
            | PathSegment::LineTo(to)
            | PathSegment::QuadTo(_, to)
            | PathSegment::CubicTo(_, _, to) = segment
            {
                pen = to;
            }
        }
        if stroke.is_some() {
            content.stroke()
        } else {
            content.fill_nonzero()
        };
    }
    content
}
