//! Draws the detected anchors and the calibrated grid over a camera's picture.
//!
//! Anchors are markers fixed to the floor at measured positions. A survey holds one camera's marker
//! detections over several frames. A `warp` is the homography from a marker's unit square to the
//! picture.

use botfield_arena::site::Site;
use botfield_core::paint::render_png_over;
use botfield_core::{Colour, Figure, Layer, Result, Scene, Vec2};

use crate::calibrate::MarkerSurvey;
use crate::{CalibratedCamera, FieldOfView, Pixel};

const GRID_COLOUR: Colour = Colour::rgb(0x35c4ff);
const ANCHOR_COLOUR: Colour = Colour::rgb(0xffd23f);
const LABEL_BACKGROUND: Colour = Colour::rgb(0x000000);
/// The width of the field's edge. Like the sizes below, it is in thousandths of the picture's
/// width.
const EDGE_WIDTH: f64 = 2.0;
/// The width of the other grid lines.
const GRID_WIDTH: f64 = 0.6;
/// The width of an anchor's outline.
const OUTLINE_WIDTH: f64 = 1.5;
/// The height of a label's text.
const TEXT_HEIGHT: f64 = 14.0;
/// Half of the width of one of its characters.
const HALF_CHARACTER_WIDTH: f64 = 4.0;
/// The height of a label's background.
const LABEL_HEIGHT: f64 = 20.0;
/// The distance from an anchor's outermost corner to its label's centre.
const LABEL_GAP: f64 = 12.0;

/// Returns a PNG file of the survey's last frame with each anchor outlined. With a calibration, it
/// also shows the anchors' errors and the field's grid.
pub fn draw_overlay(
    site: &Site,
    survey: &MarkerSurvey,
    camera: Option<&CalibratedCamera>,
) -> Result<Vec<u8>> {
    let picture = &survey.last_frame.picture;
    let mut scene = Scene::default();
    let unit = f64::from(picture.width()) / 1000.0;
    // A scene's y runs up from the picture's corner, and a pixel's down from the first one's
    // centre.
    let point = |Pixel(pixel): Pixel| [pixel.x + 0.5, f64::from(picture.height()) - pixel.y - 0.5];
    let line = |from, to, width: f64| Figure::Line {
        from: point(from),
        to: point(to),
        width: width * unit,
    };
    if let Some(view) = camera.map(|camera| FieldOfView::new(camera.model())) {
        for (from, to, is_edge) in grid(Vec2::new(site.field.width, site.field.height)) {
            let pixel = |place| view.visible_floor_pixel(place);
            if let Some((from, to)) = pixel(from).zip(pixel(to)) {
                scene.add(
                    Layer::Overlay,
                    GRID_COLOUR,
                    line(from, to, if is_edge { EDGE_WIDTH } else { GRID_WIDTH }),
                );
            }
        }
    }
    for (id, warp) in
        site.anchors.iter().filter_map(|anchor| Some((anchor.id, survey.median_warp(anchor.id)?)))
    {
        let corners = warp.corners();
        (0..4).for_each(|side| {
            scene.add(
                Layer::Overlay,
                ANCHOR_COLOUR,
                line(corners[side], corners[(side + 1) % 4], OUTLINE_WIDTH),
            )
        });
        let calibrated =
            camera.and_then(|camera| camera.anchors.iter().find(|anchor| anchor.id == id));
        let text =
            calibrated.map_or(id.to_string(), |anchor| format!("{id}: {:.1} mm", anchor.error_mm));
        // The label goes toward the picture's middle, where there is always room. A turned anchor's
        // corner reaches up to 0.75 of its side from its centre.
        let [x, y] = point(warp.pixel(Vec2::ZERO));
        let y = y
            + (warp.extent().max_element() * 0.75 + LABEL_GAP * unit)
                .copysign(f64::from(picture.height()) / 2.0 - y);
        let half_width = text.len() as f64 * HALF_CHARACTER_WIDTH * unit;
        let background = Figure::Line {
            from: [x - half_width, y],
            to: [x + half_width, y],
            width: LABEL_HEIGHT * unit,
        };
        scene.add(Layer::Overlay, LABEL_BACKGROUND.faded(0.75), background);
        scene.add(
            Layer::Overlay,
            ANCHOR_COLOUR,
            Figure::Text { centre: [x, y], height: TEXT_HEIGHT * unit, text },
        );
    }
    render_png_over(picture, &scene)
}

/// Returns the ends of the segments of a 10 × 10 grid, and whether each is on the field's edge.
/// Each line has 50 segments, so that it can curve with the lens's distortion.
fn grid(size: Vec2) -> impl Iterator<Item = (Vec2, Vec2, bool)> {
    let pieces = (0..=10).flat_map(|line| (0..50).map(move |step| (line, step)));
    pieces.flat_map(move |(line, step)| {
        let ends =
            [step, step + 1].map(|step| Vec2::new(f64::from(line) / 10.0, f64::from(step) / 50.0));
        [ends, ends.map(|end| Vec2::new(end.y, end.x))]
            .map(|[from, to]| (from * size, to * size, line % 10 == 0))
    })
}
