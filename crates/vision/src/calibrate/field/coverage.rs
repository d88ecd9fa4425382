//! Samples the field on a grid, to judge how well the cameras cover it.

use botfield_arena::least_squares::Solution;
use botfield_arena::site::Site;
use botfield_core::Vec2;

use crate::FieldOfView;
use crate::calibrate::field::bundle_adjustment::BundleAdjustment;

/// The number of grid cells along each side of the field.
const GRID_SIDE: u32 = 16;

/// Returns the centres of the grid's cells. A marker's centre can't reach the field's very edge.
pub(super) fn grid_points(site: &Site) -> Vec<Vec2> {
    let size = Vec2::new(site.field.width, site.field.height);
    let place = |index: u32| {
        (Vec2::new((index % GRID_SIDE).into(), (index / GRID_SIDE).into()) + 0.5)
            / f64::from(GRID_SIDE)
            * size
    };
    (0..GRID_SIDE * GRID_SIDE).map(place).collect()
}

/// Returns the largest position uncertainty at `height`, in metres, among the places that this
/// camera sees better than any other.
pub(super) fn worst_error(
    adjustment: BundleAdjustment<'_>,
    fit: &Solution,
    (views, camera): (&[FieldOfView], usize),
    places: &[Vec2],
    height: f64,
) -> f64 {
    let mut uncertainty = fit.uncertainty(adjustment.camera_indices(camera));
    // The camera that sees a place best has the widest margin from it to the edge of its view.
    let is_seen_best = |place: &&Vec2| {
        let margin = views[camera].margin(**place, height);
        margin.is_some() && views.iter().all(|view| view.margin(**place, height) <= margin)
    };
    // Propagate the camera's parameter covariance to the position that its pixel maps back to.
    let error_at = |place: &Vec2| {
        let pixel = views[camera].camera.pixel_of(*place, height);
        uncertainty.rms_error_of(|values| {
            adjustment
                .camera(values, camera)
                .back_project(pixel, height)
                .unwrap_or(Vec2::NAN)
                .to_array()
                .into()
        })
    };
    places.iter().filter(is_seen_best).map(error_at).fold(0.0, f64::max)
}

/// Describes some of the grid's places, such as "12% of the field, as at x: 1.90, y: 0.50".
pub(super) fn describe(places: &[Vec2]) -> Option<String> {
    let mean = places.iter().sum::<Vec2>() / places.len() as f64;
    let typical = places.iter().min_by(|a, b| a.distance(mean).total_cmp(&b.distance(mean)))?;
    Some(format!(
        "{:.0}% of the field, as at x: {:.2}, y: {:.2}",
        (fraction_of_field(places) * 100.0).ceil(),
        typical.x,
        typical.y
    ))
}

/// Returns the fraction of the field that these places of the grid stand for.
pub(super) fn fraction_of_field(places: &[Vec2]) -> f64 {
    places.len() as f64 / f64::from(GRID_SIDE * GRID_SIDE)
}
