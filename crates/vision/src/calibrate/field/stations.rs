//! Each camera's anchors, unless they plainly can't fix it.

use botfield_arena::site::{Anchor, Site};
use botfield_core::{Error, Result, Vec2};

use super::adjustment::Station;
use super::{CameraObservations, MIN_ANCHORS};
use crate::calibrate::listed;
use crate::{Lens, Warp};

/// Anchors must spread across their longest line by this share of their spread along it.
const MIN_SPREAD: f64 = 0.1;
/// With no lens file, the focal length in picture widths: a webcam's 67° angle of view.
const TYPICAL_FOCAL: f64 = 0.75;

pub(super) const WIDER_LENS: &str =
    "run `botfield calibrate lens` with the board out to the picture's edges and corners";

/// The anchors that any camera can use, and the cameras. An error comes with its camera.
pub(super) fn stations(
    site: &Site,
    sights: &[CameraObservations],
) -> Result<(Vec<Anchor>, Vec<Station>)> {
    if site.anchors.len() < MIN_ANCHORS {
        let cause = format!(
            "the site lists {} anchors, and a camera needs {MIN_ANCHORS}",
            site.anchors.len()
        );
        return Err(Error::input(cause).hint("add anchors near the field's corners"));
    }
    let (mut anchors, mut stations) = (Vec::<Anchor>::new(), Vec::new());
    for (camera, sight) in site.cameras.iter().zip(sights) {
        let (lens, seen) = usable(site, sight).map_err(|error| camera.blame(error))?;
        let index_of = |(anchor, warp): (Anchor, Warp)| {
            if !anchors.contains(&anchor) {
                anchors.push(anchor);
            }
            (anchors.iter().take_while(|other| **other != anchor).count(), warp)
        };
        let sightings = seen.into_iter().map(index_of).collect();
        stations.push(Station {
            lens,
            lens_is_free: sight.lens.is_none(),
            height: camera.height,
            sightings,
        });
    }
    Ok((anchors, stations))
}

fn usable(
    site: &Site,
    CameraObservations { lens, survey }: &CameraObservations,
) -> Result<(Lens, Vec<(Anchor, Warp)>)> {
    let (width, height) = survey.last_frame.picture.dimensions();
    let guess = Lens::centred(width, height, TYPICAL_FOCAL * f64::from(width.max(height)), 0.0);
    let lens = lens.unwrap_or(guess).for_pictures_of((width, height))?;
    if let Some(Anchor { id, .. }) = site.anchors.iter().find(|anchor| survey.is_doubled(anchor.id))
    {
        return Err(Error::input(format!("it sees anchor {id} twice"))
            .hint("take the duplicate marker away"));
    }
    let seen: Vec<(Anchor, Warp)> = site
        .anchors
        .iter()
        .filter_map(|anchor| Some((*anchor, survey.place_of(anchor.id)?)))
        .collect();
    if seen.len() < MIN_ANCHORS {
        return Err(too_few(site, &seen).hint(survey.advice(site)));
    }
    let reach = lens.reach().tan();
    let is_reached = |warp: Warp| {
        lens.ray(warp.pixel(Vec2::ZERO))
            .is_some_and(|ray| ray.direction.truncate().length() < reach)
    };
    let (within, beyond): (Vec<_>, Vec<_>) =
        seen.into_iter().partition(|(_, warp)| is_reached(*warp));
    // Another camera may do better out there. If none does, the field's coverage tells.
    if within.len() < MIN_ANCHORS || (site.cameras.len() == 1 && !beyond.is_empty()) {
        let ids = listed(beyond.iter().map(|(anchor, _)| anchor.id));
        return Err(Error::input(format!(
            "its lens model doesn't hold as far out in the picture as anchor {ids}"
        ))
        .hint(WIDER_LENS));
    }
    if is_a_line(within.iter().map(|(_, warp)| warp.pixel(Vec2::ZERO).0).collect()) {
        return Err(Error::input("the anchors that it sees are nearly in one line")
            .hint("spread them toward the corners of its view"));
    }
    Ok((lens, within))
}

fn too_few(site: &Site, seen: &[(Anchor, Warp)]) -> Error {
    let missing: Vec<&Anchor> =
        site.anchors.iter().filter(|anchor| seen.iter().all(|(seen, _)| seen != *anchor)).collect();
    let mut error = Error::input(format!(
        "it sees {} of the {} anchors (missing: {}), and needs {MIN_ANCHORS}",
        seen.len(),
        site.anchors.len(),
        listed(missing.iter().map(|anchor| anchor.id))
    ));
    let places: Vec<[f64; 2]> = missing.iter().map(|anchor| [anchor.x, anchor.y]).collect();
    for (axis, name) in ["x", "y"].into_iter().enumerate() {
        if places.len() > 1
            && places.iter().all(|place| (place[axis] - places[0][axis]).abs() < 0.05)
        {
            error = error.hint(format!(
                "the missing ones are all along {name} = {}: is that edge out of view?",
                places[0][axis]
            ));
        }
    }
    error
}

fn is_a_line(points: Vec<Vec2>) -> bool {
    let mean = |value: &dyn Fn(Vec2) -> Vec2| {
        points.iter().copied().map(value).sum::<Vec2>() / points.len() as f64
    };
    let centre = mean(&|point| point);
    // The variances along the two principal axes.
    let middle = mean(&|point| (point - centre) * (point - centre)).element_sum() / 2.0;
    let difference = mean(&|point| (point - centre).rotate(point - centre)).length() / 2.0;
    (middle - difference).max(0.0).sqrt() <= MIN_SPREAD * (middle + difference).sqrt()
}
