//! Turns text into outlines, from an embedded font so that pictures look the same everywhere, and
//! escapes text for markup.

use ab_glyph::{Font, FontRef, OutlineCurve};
use tiny_skia::{Path, PathBuilder, Transform};

/// Half the height of digits and capitals, as a fraction of the font's size.
const HALF_CAPITAL_HEIGHT: f32 = 0.365;

/// Returns the outline of one line of text, centred on `centre`. All values are in pixels.
pub(super) fn outline(text: &str, centre: (f32, f32), size: f32) -> Option<Path> {
    let font = FontRef::try_from_slice(dejavu::sans::bold()).ok()?;
    let mut path = PathBuilder::new();
    let mut pen_x = 0.0;
    for glyph in text.chars().map(|character| font.glyph_id(character)) {
        let mut last_end = None;
        for curve in font.outline(glyph).map(|outline| outline.curves).unwrap_or_default() {
            let (OutlineCurve::Line(start, end)
            | OutlineCurve::Quad(start, _, end)
            | OutlineCurve::Cubic(start, _, _, end)) = curve;
            if last_end.replace(end) != Some(start) {
                path.move_to(pen_x + start.x, start.y);
            }
            match curve {
                OutlineCurve::Line(..) => path.line_to(pen_x + end.x, end.y),
                OutlineCurve::Quad(_, a, _) => path.quad_to(pen_x + a.x, a.y, pen_x + end.x, end.y),
                OutlineCurve::Cubic(_, a, b, _) => {
                    path.cubic_to(pen_x + a.x, a.y, pen_x + b.x, b.y, pen_x + end.x, end.y)
                }
            }
        }
        pen_x += font.h_advance_unscaled(glyph);
    }
    let scale = size / font.units_per_em()?;
    let (centre_x, centre_y) = centre;
    let baseline = centre_y + size * HALF_CAPITAL_HEIGHT;
    // A font's y points up and a picture's points down, so the outline is flipped.
    path.finish()?.transform(Transform::from_row(
        scale,
        0.0,
        0.0,
        -scale,
        centre_x - pen_x * scale / 2.0,
        baseline,
    ))
}

/// Escapes text for use between two tags of HTML or SVG.
pub fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
