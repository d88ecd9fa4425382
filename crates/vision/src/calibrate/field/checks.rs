//! Checks a fitted calibration's scale, and its coverage of the field, against the site file.
//!
//! The site file describes the arena's setup. Anchors are markers fixed to the floor at measured
//! positions.

use botfield_arena::least_squares::Solution;
use botfield_arena::site::{Anchor, Site};
use botfield_core::{Error, Result, Vec2};

use super::bundle_adjustment::BundleAdjustment;
use super::{coverage, observations};
use crate::FieldOfView;

/// The largest position uncertainty on the floor, in metres, that may result from the errors in
/// measuring the anchors with a tape.
const MAX_FLOOR_ERROR: f64 = 0.015;
/// The largest relative error of an anchor's apparent size, or of a camera's height.
const MAX_SCALE_ERROR: f64 = 0.1;
/// The fraction of the field that may lie beyond a lens model's range. Markers there give no pose.
const MAX_BEYOND_LENS: f64 = 0.03;

/// Returns each camera's field of view under a fit.
pub(super) fn fields_of_view(adjustment: BundleAdjustment<'_>, fit: &Solution) -> Vec<FieldOfView> {
    (0..adjustment.observers.len())
        .map(|camera| FieldOfView::new(adjustment.camera(&fit.values, camera)))
        .collect()
}

/// Returns the height of the site's highest marker, in metres.
pub(super) fn highest_marker_height(site: &Site) -> f64 {
    site.markers().map(|marker| marker.height).fold(0.0, f64::max)
}

/// Checks the fitted anchor sizes and camera heights against the site file. The fit's residuals
/// can't show these errors: anchors agree in any unit, and from above they fit any focal length.
pub(super) fn check_scale(
    site: &Site,
    adjustment: BundleAdjustment<'_>,
    fit: &Solution,
) -> Result<()> {
    for (index, Anchor { id, size, .. }) in adjustment.anchors.iter().enumerate() {
        let seen = adjustment.size(&fit.values, index);
        if (seen / size - 1.0).abs() > MAX_SCALE_ERROR {
            let cause =
                format!("anchor {id} looks {seen:.3} m wide, and the site file says {size}");
            return Err(Error::input(cause)
                .hint("measure its black square, and check the anchors' x and y"));
        }
    }
    for (index, camera) in site.cameras.iter().enumerate() {
        let (position, _) = adjustment.extrinsics(&fit.values, index);
        let seen = position.z;
        if let Some(height) =
            camera.height.filter(|height| (seen / height - 1.0).abs() > MAX_SCALE_ERROR)
        {
            let cause = format!(
                "it seems to be {seen:.2} m above the floor, and the site file says {height}"
            );
            return Err(camera.name_in_error(
                Error::input(cause)
                    .hint("measure that again, and check that the lens file is this camera's"),
            ));
        }
        if seen <= highest_marker_height(site) {
            let cause =
                format!("it is {seen:.2} m above the floor, which is no higher than a marker");
            return Err(camera
                .name_in_error(Error::input(cause).hint("check the markers' heights, in metres")));
        }
    }
    Ok(())
}

/// Checks that the calibration is accurate across the field, and returns a warning if part of the
/// field is out of every camera's view.
pub(super) fn check_coverage(
    site: &Site,
    adjustment: BundleAdjustment<'_>,
    fit: &Solution,
) -> Result<Option<String>> {
    let fields_of_view = fields_of_view(adjustment, fit);
    let places = coverage::grid_points(site);
    let is_unseen = |place: &Vec2| {
        fields_of_view.iter().all(|view| !view.sees(*place, highest_marker_height(site)))
    };
    let unseen: Vec<Vec2> = places.iter().copied().filter(is_unseen).collect();
    for (index, camera) in site.cameras.iter().enumerate() {
        let beyond: Vec<Vec2> = unseen
            .iter()
            .copied()
            .filter(|place| {
                fields_of_view[index].is_beyond_lens_model(*place, highest_marker_height(site))
            })
            .collect();
        if let Some(part) = coverage::describe(&beyond)
            .filter(|_| coverage::fraction_of_field(&beyond) > MAX_BEYOND_LENS)
        {
            return Err(camera.name_in_error(
                Error::input(format!("its lens model doesn't hold for {part}"))
                    .hint(observations::WIDER_LENS_HINT),
            ));
        }
        let floor_height = 0.0;
        let worst =
            coverage::worst_error(adjustment, fit, (&fields_of_view, index), &places, floor_height);
        if worst > MAX_FLOOR_ERROR {
            // The figure is capped, since a degenerate fit gives a huge one.
            let cause = format!(
                "its anchors leave part of the field uncertain by {:.0} mm",
                (worst * 1000.0).min(999.0)
            );
            return Err(camera.name_in_error(
                Error::input(cause).hint("add anchors near the corners of the field that it sees"),
            ));
        }
    }
    let warning = |part| {
        format!(
            "no camera sees a marker on {part}\n  check the field's width and height, or raise or turn the camera"
        )
    };
    Ok(coverage::describe(&unseen).map(warning))
}
