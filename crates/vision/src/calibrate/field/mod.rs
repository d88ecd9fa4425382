//! `calibrate field`: where each camera is, from the anchors on the floor.

mod adjustment;
mod coverage;
mod marker_sizes;
mod misread_lens;
mod picture;
mod remarks;
mod saved;
mod stations;
mod suspects;
#[cfg(test)]
mod tests;

use adjustment::Adjustment;
use botfield_arena::least_squares::Solution;
use botfield_arena::site::{Anchor, Site};
use botfield_core::statistics::rms;
use botfield_core::{Error, Result, Vec2};
pub(crate) use marker_sizes::SizeMonitor;
pub(super) use marker_sizes::misfitting_markers;
pub use picture::illustrate;
pub(crate) use saved::check_calibration;

use super::MarkerSurvey;
use crate::{CalibratedCamera, Lens, SeenAnchor, View};

/// That each camera must see.
pub(super) const MIN_ANCHORS: usize = 4;
/// The deviation of a measurement that is anywhere within ±3 mm, in metres.
const TAPE: f64 = 0.00175;
/// That of anchors which agree as well as a print's do.
const FINEST_TAPE: f64 = 0.0002;
/// The deviation of a point on a marker, in pixels, mostly from a floor and a print that aren't flat.
const POINT_NOISE: f64 = 0.25;
const FINEST_POINT_NOISE: f64 = 0.04;
/// The most metres that a tape's errors may grow to, anywhere on the floor.
const MAX_FLOOR_ERROR: f64 = 0.015;
/// How far an anchor's apparent size, or a camera's height, may be from the stated one.
const MAX_SCALE_ERROR: f64 = 0.1;
/// The share of the field that may lie beyond a lens model. Markers there give no pose.
const MAX_BEYOND_LENS: f64 = 0.03;

/// What one camera saw, and its lens file's lens.
pub struct CameraObservations {
    pub lens: Option<Lens>,
    pub survey: MarkerSurvey,
}

pub struct CalibratedField {
    pub cameras: Vec<CalibratedCamera>,
    pub warnings: Vec<String>,
}

/// Places all of a site's cameras, or says why it can't vouch for the result.
pub fn calibrate_field(site: &Site, sights: &[CameraObservations]) -> Result<CalibratedField> {
    let (anchors, stations) = stations::stations(site, sights)?;
    let by_tape = Adjustment::by_tape(&anchors, &stations);
    misread_lens::check(site, by_tape)?;
    let fit =
        suspects::sound_fit(by_tape).map_err(|unsound| suspects::explain(by_tape, unsound))?;
    check_scale(site, by_tape, &fit)?;
    check_coverage(site, by_tape, &fit)?;

    // Measurements and pictures are each believed as far as they agree.
    let held_out = |adjustment, fit: &Solution| {
        (0..anchors.len())
            .map(|anchor| Ok(suspects::hold_out(adjustment, fit, anchor)?.miss))
            .collect::<Result<Vec<_>>>()
    };
    let (mut adjustment, mut fit) = (by_tape, fit);
    for _ in 0..3 {
        let misfit = rms((0..stations.len()).map(|camera| adjustment.misfit(&fit.values, camera)));
        adjustment.point_noise = (2.0 * misfit).clamp(FINEST_POINT_NOISE, POINT_NOISE);
        fit = adjustment.refit(&fit.values);
    }
    adjustment.tape = (rms(held_out(adjustment, &fit)?) / 2.0).max(FINEST_TAPE);
    let fit = suspects::converged(adjustment.refit(&fit.values))?;
    let (misses, views) = (held_out(adjustment, &fit)?, views(adjustment, &fit));
    let calibrated = |(index, station): (usize, &adjustment::Station)| {
        let millimetres = |metres: f64| (metres * 1e6).round() / 1000.0;
        let (position, turn) = adjustment.placement(&fit.values, index);
        let seen = station.sightings.iter().map(|(anchor, warp)| SeenAnchor {
            id: anchors[*anchor].id,
            error_mm: millimetres(misses[*anchor]),
            corners: warp.corners().map(|corner| corner.rounded()),
        });
        let worst = coverage::worst_error(
            adjustment,
            &fit,
            (&views, index),
            &coverage::places(site),
            tallest(site),
        );
        CalibratedCamera {
            name: site.cameras[index].name.clone(),
            error_mm: millimetres(rms(station.sightings.iter().map(|(anchor, _)| misses[*anchor]))),
            worst_place_mm: millimetres(worst),
            anchors: seen.collect(),
            position: position.to_array(),
            turn: turn.to_array(),
            lens_is_estimated: station.lens_is_free,
            lens: views[index].camera.lens,
        }
    };
    let cameras: Vec<CalibratedCamera> = stations.iter().enumerate().map(calibrated).collect();
    let mut warnings = check_calibration(site, &cameras)?;
    warnings.extend(remarks::remarks(site, sights, &cameras));
    Ok(CalibratedField { cameras, warnings })
}

fn views(adjustment: Adjustment<'_>, fit: &Solution) -> Vec<View> {
    (0..adjustment.stations.len())
        .map(|camera| View::new(adjustment.camera(&fit.values, camera)))
        .collect()
}

fn tallest(site: &Site) -> f64 {
    site.markers().map(|marker| marker.height).fold(0.0, f64::max)
}

/// Anchors agree with each other in any unit, and from above they fit any focal length.
fn check_scale(site: &Site, adjustment: Adjustment<'_>, fit: &Solution) -> Result<()> {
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
        let seen = adjustment.placement(&fit.values, index).0.z;
        if let Some(height) =
            camera.height.filter(|height| (seen / height - 1.0).abs() > MAX_SCALE_ERROR)
        {
            let cause = format!(
                "it seems to be {seen:.2} m above the floor, and the site file says {height}"
            );
            return Err(camera.blame(
                Error::input(cause)
                    .hint("measure that again, and check that the lens file is this camera's"),
            ));
        }
        if seen <= tallest(site) {
            let cause =
                format!("it is {seen:.2} m above the floor, which is no higher than a marker");
            return Err(
                camera.blame(Error::input(cause).hint("check the markers' heights, in metres"))
            );
        }
    }
    Ok(())
}

/// Returns a warning of what no camera sees.
fn check_coverage(
    site: &Site,
    adjustment: Adjustment<'_>,
    fit: &Solution,
) -> Result<Option<String>> {
    let (views, places) = (views(adjustment, fit), coverage::places(site));
    let is_unseen =
        |place: &Vec2| views.iter().all(|view| view.margin(*place, tallest(site)).is_none());
    let unseen: Vec<Vec2> = places.iter().copied().filter(is_unseen).collect();
    for (index, camera) in site.cameras.iter().enumerate() {
        let beyond: Vec<Vec2> = unseen
            .iter()
            .copied()
            .filter(|place| views[index].is_beyond_lens(*place, tallest(site)))
            .collect();
        if let Some(part) =
            coverage::describe(&beyond).filter(|_| coverage::share(&beyond) > MAX_BEYOND_LENS)
        {
            return Err(camera.blame(
                Error::input(format!("its lens model doesn't hold for {part}"))
                    .hint(stations::WIDER_LENS),
            ));
        }
        let worst = coverage::worst_error(adjustment, fit, (&views, index), &places, 0.0);
        if worst > MAX_FLOOR_ERROR {
            let cause = format!(
                "its anchors leave part of the field uncertain by {:.0} mm",
                (worst * 1000.0).min(999.0)
            );
            return Err(camera.blame(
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
