//! Draws the detected anchors and the calibrated grid over a camera's picture.

use botfield_arena::site::Site;
use botfield_core::paint::png_over;
use botfield_core::{Colour, Figure, Layer, Result, Scene, Vec2};

use crate::calibrate::MarkerSurvey;
use crate::{CalibratedCamera, FieldOfView, Pixel};

const GRID: Colour = Colour::rgb(0x35c4ff);
const ANCHOR: Colour = Colour::rgb(0xffd23f);
const SHADE: Colour = Colour::rgb(0x000000);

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
    // A scene's y is up.
    let point = |Pixel(pixel): Pixel| [pixel.x + 0.5, f64::from(picture.height()) - pixel.y - 0.5];
    let line = |from, to, width: f64| Figure::Line {
        from: point(from),
        to: point(to),
        width: width * unit,
    };
    if let Some(view) = camera.map(|camera| FieldOfView::new(camera.model())) {
        for (from, to, is_edge) in grid(Vec2::new(site.field.width, site.field.height)) {
            let pixel = |place| view.margin(place, 0.0).map(|_| view.camera.pixel_of(place, 0.0));
            if let Some((from, to)) = pixel(from).zip(pixel(to)) {
                scene.add(Layer::Overlay, GRID, line(from, to, if is_edge { 2.0 } else { 0.6 }));
            }
        }
    }
    for (id, warp) in
        site.anchors.iter().filter_map(|anchor| Some((anchor.id, survey.place_of(anchor.id)?)))
    {
        let corners = warp.corners();
        (0..4).for_each(|side| {
            scene.add(Layer::Overlay, ANCHOR, line(corners[side], corners[(side + 1) % 4], 1.5))
        });
        let error = camera.and_then(|camera| camera.anchors.iter().find(|anchor| anchor.id == id));
        let text =
            error.map_or(id.to_string(), |anchor| format!("{id}: {:.1} mm", anchor.error_mm));
        // The label goes toward the picture's middle, where there is always room.
        let [x, y] = point(warp.pixel(Vec2::ZERO));
        let y = y
            + (warp.extent().max_element() * 0.75 + 12.0 * unit)
                .copysign(f64::from(picture.height()) / 2.0 - y);
        let half = text.len() as f64 * 4.0 * unit;
        let plate = Figure::Line { from: [x - half, y], to: [x + half, y], width: 20.0 * unit };
        scene.add(Layer::Overlay, SHADE.faded(0.75), plate);
        scene.add(
            Layer::Overlay,
            ANCHOR,
            Figure::Text { centre: [x, y], height: 14.0 * unit, text },
        );
    }
    png_over(picture, &scene)
}

/// Returns the ends of short segments of a 10 × 10 grid, and whether each is on the field's edge.
fn grid(size: Vec2) -> impl Iterator<Item = (Vec2, Vec2, bool)> {
    let pieces = (0..=10).flat_map(|line| (0..50).map(move |step| (line, step)));
    pieces.flat_map(move |(line, step)| {
        let ends =
            [step, step + 1].map(|step| Vec2::new(f64::from(line) / 10.0, f64::from(step) / 50.0));
        [ends, ends.map(|end| Vec2::new(end.y, end.x))]
            .map(|[from, to]| (from * size, to * size, line % 10 == 0))
    })
}
