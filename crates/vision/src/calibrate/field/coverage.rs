//! Whether the cameras can vouch for the whole field.

use botfield_arena::least_squares::Solution;
use botfield_arena::site::Site;
use botfield_core::Vec2;

use crate::View;
use crate::calibrate::field::adjustment::Adjustment;

const STEPS: u32 = 16;

/// The centres of a grid's cells over the field. A marker's centre can't reach the very edge.
pub(super) fn places(site: &Site) -> Vec<Vec2> {
    let size = Vec2::new(site.field.width, site.field.height);
    let place = |index: u32| {
        (Vec2::new((index % STEPS).into(), (index / STEPS).into()) + 0.5) / f64::from(STEPS) * size
    };
    (0..STEPS * STEPS).map(place).collect()
}

/// The likely error in metres at `height`, at the worst place for which a camera has the best view.
pub(super) fn worst_error(
    adjustment: Adjustment<'_>,
    fit: &Solution,
    (views, camera): (&[View], usize),
    places: &[Vec2],
    height: f64,
) -> f64 {
    let mut uncertainty = fit.uncertainty(adjustment.camera_at(camera));
    let is_its_own = |place: &&Vec2| {
        let margin = views[camera].margin(**place, height);
        margin.is_some() && views.iter().all(|view| view.margin(**place, height) <= margin)
    };
    let error_at = |place: &Vec2| {
        let pixel = views[camera].camera.pixel_of(*place, height);
        uncertainty.of(|values| {
            adjustment
                .camera(values, camera)
                .place_of(pixel, height)
                .unwrap_or(Vec2::NAN)
                .to_array()
                .into()
        })
    };
    places.iter().filter(is_its_own).map(error_at).fold(0.0, f64::max)
}

/// Says where some of the field's `places` lie, such as "12% of the field, around (1.90, 0.50)".
pub(super) fn describe(places: &[Vec2]) -> Option<String> {
    let mean = places.iter().sum::<Vec2>() / places.len() as f64;
    let typical = places.iter().min_by(|a, b| a.distance(mean).total_cmp(&b.distance(mean)))?;
    Some(format!(
        "{:.0}% of the field, as at x: {:.2}, y: {:.2}",
        (share(places) * 100.0).ceil(),
        typical.x,
        typical.y
    ))
}

pub(super) fn share(places: &[Vec2]) -> f64 {
    places.len() as f64 / f64::from(STEPS * STEPS)
}
