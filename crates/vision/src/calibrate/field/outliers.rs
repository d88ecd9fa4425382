//! Validates a bundle adjustment by leave-one-out checks, and finds the mismeasured anchors.
//!
//! Anchors are markers fixed to the floor at measured positions. The fit may move each one from its
//! measured position, by its offset. To hold an anchor out is to refit without its measurement, and
//! its offset is then its held-out error.

use botfield_arena::least_squares::{Solution, unconverged_message};
use botfield_arena::site::Anchor;
use botfield_core::statistics::rms;
use botfield_core::{Error, Vec2};

use super::bundle_adjustment::BundleAdjustment;
use crate::calibrate::comma_separated;

/// The largest held-out error in metres, on top of twice the uncertainty of the held-out position.
/// Tape measurements that are good to ±3 mm stay within that, and a mistake of 2 cm doesn't.
const MAX_HELD_OUT_ERROR: f64 = 0.0105;
/// The largest RMS offset of the anchors, in metres. A measurement that is 3 mm off in both x and y
/// is 4.3 mm off in all, and this leaves a little to spare.
const MAX_OFFSET: f64 = 0.0055;
/// The largest RMS reprojection error of a camera, in pixels.
const MAX_REPROJECTION_ERROR: f64 = 1.0;
/// The most anchors that are blamed for one failed fit.
const MAX_OUTLIERS: usize = 3;

const AXES_HINT: &str =
    "x runs to the right and y up, from the field's lower left corner seen from above";
const LENS_HINT: &str = "check that the lens file is this camera's, and that the anchors lie flat";
/// Another anchor may be the outlier if holding it out costs less than this much more. That is the
/// cost of one residual of two standard deviations.
const RIVAL_COST_MARGIN: f64 = 4.0;
/// The fewest anchors with measured positions that must remain for each camera.
const MIN_TRUSTED_ANCHORS: usize = 3;
/// With more anchors than this, one wrong anchor can't pull the fit of all of them far off.
const MANY_ANCHORS: usize = 16;

/// The result of refitting without one anchor's measured position.
#[derive(Debug, Clone, Copy)]
pub(super) struct HeldOut {
    /// The distance from the anchor's measured position to its fitted one, in metres.
    pub error: f64,
    /// The largest `error` that noise can explain, in metres.
    allowed: f64,
}

/// Why a fit can't be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FitFailure {
    Unconverged,
    AnchorsDisagree,
}

impl From<FitFailure> for Error {
    fn from(failure: FitFailure) -> Self {
        let cause = match failure {
            FitFailure::Unconverged => unconverged_message("the cameras to the anchors"),
            FitFailure::AnchorsDisagree => {
                "the anchors don't lie where the site file puts them, and no one of them is at fault".into()
            }
        };
        Error::input(cause)
            .hint("check each id against its x and y, in metres")
            .hint(AXES_HINT)
            .hint(LENS_HINT)
    }
}

pub(super) fn require_converged(fit: Solution) -> Result<Solution, FitFailure> {
    if fit.has_converged { Ok(fit) } else { Err(FitFailure::Unconverged) }
}

/// Refits without one anchor's measured position, and returns that anchor's error.
pub(super) fn hold_out(
    adjustment: BundleAdjustment<'_>,
    fit: &Solution,
    anchor: usize,
) -> Result<HeldOut, FitFailure> {
    let held_out_anchors = [adjustment.held_out_anchors, &[anchor]].concat();
    let refit = require_converged(
        BundleAdjustment { held_out_anchors: &held_out_anchors, ..adjustment }.refit(&fit.values),
    )?;
    let position_sigma = refit
        .uncertainty(adjustment.offset_indices(anchor))
        .rms_error_of(|values| adjustment.offset(values, anchor).to_array().into());
    Ok(HeldOut {
        error: adjustment.offset(&refit.values, anchor).length(),
        allowed: MAX_HELD_OUT_ERROR + 2.0 * position_sigma,
    })
}

/// Returns the fit, if it has converged and the other anchors confirm each one that it relies on.
pub(super) fn validated_fit(adjustment: BundleAdjustment<'_>) -> Result<Solution, FitFailure> {
    let fit = require_converged(adjustment.fit().ok_or(FitFailure::AnchorsDisagree)?)?;
    let require = |holds: bool| if holds { Ok(()) } else { Err(FitFailure::AnchorsDisagree) };
    let offsets =
        trusted_anchors(adjustment).map(|anchor| adjustment.offset(&fit.values, anchor).length());
    require(rms(offsets) <= MAX_OFFSET)?;
    for camera in 0..adjustment.observers.len() {
        require(adjustment.reprojection_error(&fit.values, camera) <= MAX_REPROJECTION_ERROR)?;
    }
    for anchor in trusted_anchors(adjustment) {
        let HeldOut { error, allowed } = hold_out(adjustment, &fit, anchor)?;
        require(error <= allowed)?;
    }
    Ok(fit)
}

/// Returns the indices of the anchors that are not held out.
fn trusted_anchors(adjustment: BundleAdjustment<'_>) -> impl Iterator<Item = usize> {
    (0..adjustment.anchors.len())
        .filter(move |anchor| !adjustment.held_out_anchors.contains(anchor))
}

/// Returns an error that names the mistake behind a failed fit, if one can be found.
pub(super) fn explain(adjustment: BundleAdjustment<'_>, failure: FitFailure) -> Error {
    let flipped: Vec<Anchor> =
        adjustment.anchors.iter().map(|anchor| Anchor { y: -anchor.y, ..*anchor }).collect();
    if validated_fit(BundleAdjustment { anchors: &flipped, ..adjustment }).is_ok() {
        return Error::input("the anchors' places are a mirror image of what is seen")
            .hint("y may be measured from the wrong side, or x and y swapped")
            .hint(AXES_HINT);
    }
    let mut held_out_anchors = Vec::new();
    while held_out_anchors.len() < MAX_OUTLIERS {
        let ranked =
            rank_outliers(BundleAdjustment { held_out_anchors: &held_out_anchors, ..adjustment });
        let Some((outlier, lowest_cost)) = ranked.first() else { break };
        held_out_anchors.push(*outlier);
        let rest = BundleAdjustment { held_out_anchors: &held_out_anchors, ..adjustment };
        if let Ok(fit) = validated_fit(rest) {
            let is_in_place =
                |anchor: &usize| rest.offset(&fit.values, *anchor).length() < MAX_HELD_OUT_ERROR;
            // The first fit only ran out of iterations, so no anchor is to blame.
            if failure == FitFailure::Unconverged && held_out_anchors.iter().all(is_in_place) {
                break;
            }
            let rivals =
                ranked[1..].iter().filter(|(_, cost)| *cost < lowest_cost + RIVAL_COST_MARGIN);
            return blame_anchors(
                rest,
                &fit,
                rivals.map(|(anchor, _)| adjustment.anchors[*anchor].id).collect(),
            );
        }
    }
    failure.into()
}

/// Returns each anchor that can be held out, with the cost of the fit without it, lowest first.
fn rank_outliers(adjustment: BundleAdjustment<'_>) -> Vec<(usize, f64)> {
    let full_fit = adjustment.fit();
    let cost_without = |anchor: usize| {
        let held_out_anchors = [adjustment.held_out_anchors, &[anchor]].concat();
        let rest = BundleAdjustment { held_out_anchors: &held_out_anchors, ..adjustment };
        let has_enough_anchors = rest.observers.iter().all(|observer| {
            observer
                .observations
                .iter()
                .filter(|(anchor, _)| !held_out_anchors.contains(anchor))
                .count()
                >= MIN_TRUSTED_ANCHORS
        });
        // Fitting from scratch for each of many anchors is slow, so refine the full fit instead.
        let fit = match &full_fit {
            Some(full_fit) if rest.anchors.len() > MANY_ANCHORS => {
                has_enough_anchors.then(|| rest.refit(&full_fit.values))
            }
            _ => has_enough_anchors.then(|| rest.fit()).flatten(),
        };
        Some((anchor, fit?.cost))
    };
    let mut ranked: Vec<_> = trusted_anchors(adjustment).filter_map(cost_without).collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    ranked
}

/// Returns the error that names the held-out anchors. `rivals` are ids that fit nearly as well.
fn blame_anchors(adjustment: BundleAdjustment<'_>, fit: &Solution, rivals: Vec<u32>) -> Error {
    let lines = adjustment.held_out_anchors.iter().map(|anchor| {
        let Anchor { id, x, y, .. } = adjustment.anchors[*anchor];
        let offset = adjustment.offset(&fit.values, *anchor);
        let seen = Vec2::new(x, y) + offset;
        let error = offset.length() * 1000.0;
        format!("anchor {id} is seen at x: {:.3}, y: {:.3}, which is {error:.0} mm from the site file's x: {x}, y: {y}", seen.x, seen.y)
    });
    let error = Error::input(lines.collect::<Vec<_>>().join("\n  "));
    let error = match rivals[..] {
        [] => error.hint("measure to the centre again, and check the id"),
        _ => error.hint(format!(
            "measure to the centre again; the fault could also be in anchor {}",
            comma_separated(rivals)
        )),
    };
    error.hint(format!("if the measurement is right, {LENS_HINT}"))
}
