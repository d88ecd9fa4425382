//! Selects each camera's usable anchors, and refuses sets that can't determine its pose.
//!
//! Anchors are markers fixed to the floor at measured positions. A `warp` is the homography from a
//! marker's unit square to the picture. The site is the arena's setup, as its site file describes
//! it.

use botfield_arena::site::{Anchor, Site};
use botfield_core::{Error, Result, Vec2};

use super::bundle_adjustment::ObservingCamera;
use crate::calibrate::{MarkerSurvey, comma_separated};
use crate::{Homography, Lens};

/// The fewest anchors that each camera must see.
pub(in crate::calibrate) const MIN_ANCHORS: usize = 4;
/// The least ratio of the anchors' spread across their principal axis to their spread along it.
const MIN_SPREAD: f64 = 0.1;
/// With no lens file, the focal length in picture widths: a webcam's 67° angle of view.
const TYPICAL_FOCAL: f64 = 0.75;

pub(super) const WIDER_LENS_HINT: &str =
    "run `botfield calibrate lens` with the board out to the picture's edges and corners";
/// Anchors whose x or y differ by less than this lie along one edge of the field.
const SAME_EDGE_METRES: f64 = 0.05;

/// One camera's input to field calibration.
pub struct CameraObservations {
    /// The intrinsics from the camera's lens file. Without them, they are estimated too.
    pub lens: Option<Lens>,
    /// The markers that the camera detected.
    pub survey: MarkerSurvey,
}

/// Returns the anchors that any camera can use, and each camera's observations of them.
pub(super) fn select_anchors(
    site: &Site,
    observed: &[CameraObservations],
) -> Result<(Vec<Anchor>, Vec<ObservingCamera>)> {
    if site.anchors.len() < MIN_ANCHORS {
        let cause = format!(
            "the site lists {} anchors, and a camera needs {MIN_ANCHORS}",
            site.anchors.len()
        );
        return Err(Error::input(cause).hint("add anchors near the field's corners"));
    }
    let mut anchors = Vec::<Anchor>::new();
    let mut observers = Vec::new();
    for (camera, seen_by_camera) in site.cameras.iter().zip(observed) {
        let (lens, seen) =
            usable_anchors(site, seen_by_camera).map_err(|error| camera.name_in_error(error))?;
        let index_of = |(anchor, warp): (Anchor, Homography)| {
            if !anchors.contains(&anchor) {
                anchors.push(anchor);
            }
            (anchors.iter().take_while(|other| **other != anchor).count(), warp)
        };
        let observations = seen.into_iter().map(index_of).collect();
        observers.push(ObservingCamera {
            lens,
            lens_is_free: seen_by_camera.lens.is_none(),
            height: camera.height,
            observations,
        });
    }
    Ok((anchors, observers))
}

/// Returns a camera's lens, and the anchors that it sees within the lens model's valid range.
fn usable_anchors(
    site: &Site,
    CameraObservations { lens, survey }: &CameraObservations,
) -> Result<(Lens, Vec<(Anchor, Homography)>)> {
    let (width, height) = survey.last_frame.picture.dimensions();
    let k1 = 0.0;
    let guess = Lens::centred(width, height, TYPICAL_FOCAL * f64::from(width.max(height)), k1);
    let lens = lens.unwrap_or(guess).for_pictures_of((width, height))?;
    if let Some(Anchor { id, .. }) =
        site.anchors.iter().find(|anchor| survey.is_duplicated(anchor.id))
    {
        return Err(Error::input(format!("it sees anchor {id} twice"))
            .hint("take the duplicate marker away"));
    }
    let seen: Vec<(Anchor, Homography)> = site
        .anchors
        .iter()
        .filter_map(|anchor| Some((*anchor, survey.median_warp(anchor.id)?)))
        .collect();
    if seen.len() < MIN_ANCHORS {
        return Err(too_few_anchors_error(site, &seen).hint(survey.missing_anchor_advice(site)));
    }
    let max_slope = lens.max_angle().tan();
    let is_in_range = |warp: Homography| {
        lens.ray(warp.pixel(Vec2::ZERO))
            .is_some_and(|ray| ray.direction.truncate().length() < max_slope)
    };
    let (in_range, out_of_range): (Vec<_>, Vec<_>) =
        seen.into_iter().partition(|(_, warp)| is_in_range(*warp));
    // Another camera may cover the outer anchors. If none does, the coverage check reports it.
    if in_range.len() < MIN_ANCHORS || (site.cameras.len() == 1 && !out_of_range.is_empty()) {
        let ids = comma_separated(out_of_range.iter().map(|(anchor, _)| anchor.id));
        return Err(Error::input(format!(
            "its lens model doesn't hold as far out in the picture as anchor {ids}"
        ))
        .hint(WIDER_LENS_HINT));
    }
    if is_nearly_collinear(in_range.iter().map(|(_, warp)| warp.pixel(Vec2::ZERO).0).collect()) {
        return Err(Error::input("the anchors that it sees are nearly in one line")
            .hint("spread them toward the corners of its view"));
    }
    Ok((lens, in_range))
}

fn too_few_anchors_error(site: &Site, seen: &[(Anchor, Homography)]) -> Error {
    let missing: Vec<&Anchor> =
        site.anchors.iter().filter(|anchor| seen.iter().all(|(seen, _)| seen != *anchor)).collect();
    let mut error = Error::input(format!(
        "it sees {} of the {} anchors (missing: {}), and needs {MIN_ANCHORS}",
        seen.len(),
        site.anchors.len(),
        comma_separated(missing.iter().map(|anchor| anchor.id))
    ));
    let places: Vec<[f64; 2]> = missing.iter().map(|anchor| [anchor.x, anchor.y]).collect();
    for (axis, name) in ["x", "y"].into_iter().enumerate() {
        if places.len() > 1
            && places.iter().all(|place| (place[axis] - places[0][axis]).abs() < SAME_EDGE_METRES)
        {
            error = error.hint(format!(
                "the missing ones are all along {name} = {}: is that edge out of view?",
                places[0][axis]
            ));
        }
    }
    error
}

fn is_nearly_collinear(points: Vec<Vec2>) -> bool {
    let mean = |value: &dyn Fn(Vec2) -> Vec2| {
        points.iter().copied().map(value).sum::<Vec2>() / points.len() as f64
    };
    let centre = mean(&|point| point);
    // The variances along the two principal axes are `middle` ± `difference`.
    let middle = mean(&|point| (point - centre) * (point - centre)).element_sum() / 2.0;
    let difference = mean(&|point| (point - centre).rotate(point - centre)).length() / 2.0;
    (middle - difference).max(0.0).sqrt() <= MIN_SPREAD * (middle + difference).sqrt()
}
