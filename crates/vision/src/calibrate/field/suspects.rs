//! Whether the anchors agree with each other, and if they don't, which measurement is wrong.

use botfield_arena::least_squares::{Solution, unconverged};
use botfield_arena::site::Anchor;
use botfield_core::statistics::rms;
use botfield_core::{Error, Vec2};

use super::adjustment::Adjustment;
use crate::calibrate::listed;

/// Metres by which an anchor may be seen off its measurement, on top of twice the uncertainty of
/// where the others put it. A tape's ±3 mm stay within that, and a slip of 2 cm doesn't.
const MAX_MISS: f64 = 0.0105;
/// RMS metres by which the fit may move the anchors. With ±3 mm it needs 4.3 mm at most.
const MAX_OFFSET: f64 = 0.0055;
/// RMS pixels by which the anchors' shapes may differ from squares on one floor.
const MAX_MISFIT: f64 = 1.0;
const MAX_SUSPECTS: usize = 3;

const AXES: &str =
    "x runs to the right and y up, from the field's lower left corner seen from above";
const OR_THE_LENS: &str =
    "check that the lens file is this camera's, and that the anchors lie flat";

/// Where an anchor is by the others' measurements alone.
#[derive(Debug, Clone, Copy)]
pub(super) struct HeldOut {
    /// Metres from its own.
    pub miss: f64,
    allowed: f64,
}

/// Why a fit can't be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unsound {
    Unconverged,
    AnchorsDisagree,
}

impl From<Unsound> for Error {
    fn from(unsound: Unsound) -> Self {
        let cause = match unsound {
            Unsound::Unconverged => unconverged("the cameras to the anchors"),
            Unsound::AnchorsDisagree => {
                "the anchors don't lie where the site file puts them, and no one of them is at fault".into()
            }
        };
        Error::input(cause)
            .hint("check each id against its x and y, in metres")
            .hint(AXES)
            .hint(OR_THE_LENS)
    }
}

pub(super) fn converged(fit: Solution) -> Result<Solution, Unsound> {
    if fit.has_converged { Ok(fit) } else { Err(Unsound::Unconverged) }
}

pub(super) fn hold_out(
    adjustment: Adjustment<'_>,
    fit: &Solution,
    anchor: usize,
) -> Result<HeldOut, Unsound> {
    let doubted = [adjustment.doubted, &[anchor]].concat();
    let refit = converged(Adjustment { doubted: &doubted, ..adjustment }.refit(&fit.values))?;
    let spread = refit
        .uncertainty(adjustment.offset_of(anchor))
        .of(|values| adjustment.offset(values, anchor).to_array().into());
    Ok(HeldOut {
        miss: adjustment.offset(&refit.values, anchor).length(),
        allowed: MAX_MISS + 2.0 * spread,
    })
}

/// The fit, if it has converged and every anchor that it relies on is borne out by the others.
pub(super) fn sound_fit(adjustment: Adjustment<'_>) -> Result<Solution, Unsound> {
    let fit = converged(adjustment.fit().ok_or(Unsound::AnchorsDisagree)?)?;
    let require = |holds: bool| if holds { Ok(()) } else { Err(Unsound::AnchorsDisagree) };
    let offsets = trusted(adjustment).map(|anchor| adjustment.offset(&fit.values, anchor).length());
    require(rms(offsets) <= MAX_OFFSET)?;
    for camera in 0..adjustment.stations.len() {
        require(adjustment.misfit(&fit.values, camera) <= MAX_MISFIT)?;
    }
    for anchor in trusted(adjustment) {
        let HeldOut { miss, allowed } = hold_out(adjustment, &fit, anchor)?;
        require(miss <= allowed)?;
    }
    Ok(fit)
}

fn trusted(adjustment: Adjustment<'_>) -> impl Iterator<Item = usize> {
    (0..adjustment.anchors.len()).filter(move |anchor| !adjustment.doubted.contains(anchor))
}

/// The mistake that makes the fit `unsound`, if one can be found.
pub(super) fn explain(adjustment: Adjustment<'_>, unsound: Unsound) -> Error {
    let flipped: Vec<Anchor> =
        adjustment.anchors.iter().map(|anchor| Anchor { y: -anchor.y, ..*anchor }).collect();
    if sound_fit(Adjustment { anchors: &flipped, ..adjustment }).is_ok() {
        return Error::input("the anchors' places are a mirror image of what is seen")
            .hint("y may be measured from the wrong side, or x and y swapped")
            .hint(AXES);
    }
    let mut doubted = Vec::new();
    while doubted.len() < MAX_SUSPECTS {
        let ranked = rank_suspects(Adjustment { doubted: &doubted, ..adjustment });
        let Some((suspect, best)) = ranked.first() else { break };
        doubted.push(*suspect);
        let rest = Adjustment { doubted: &doubted, ..adjustment };
        if let Ok(fit) = sound_fit(rest) {
            let is_in_place =
                |anchor: &usize| rest.offset(&fit.values, *anchor).length() < MAX_MISS;
            if unsound == Unsound::Unconverged && doubted.iter().all(is_in_place) {
                break;
            }
            let rivals = ranked[1..].iter().filter(|(_, cost)| *cost < best + 4.0);
            return name(
                rest,
                &fit,
                rivals.map(|(anchor, _)| adjustment.anchors[*anchor].id).collect(),
            );
        }
    }
    unsound.into()
}

/// Each anchor that can be spared, with the cost of the fit without it, lowest first.
fn rank_suspects(adjustment: Adjustment<'_>) -> Vec<(usize, f64)> {
    let start = adjustment.fit();
    let without = |anchor: usize| {
        let doubted = [adjustment.doubted, &[anchor]].concat();
        let rest = Adjustment { doubted: &doubted, ..adjustment };
        let are_enough = rest.stations.iter().all(|station| {
            station.sightings.iter().filter(|(anchor, _)| !doubted.contains(anchor)).count() >= 3
        });
        // One wrong anchor can't mislead many others, and starting afresh for each takes long.
        let fit = match &start {
            Some(start) if rest.anchors.len() > 16 => are_enough.then(|| rest.refit(&start.values)),
            _ => are_enough.then(|| rest.fit()).flatten(),
        };
        Some((anchor, fit?.cost))
    };
    let mut ranked: Vec<_> = trusted(adjustment).filter_map(without).collect();
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    ranked
}

fn name(adjustment: Adjustment<'_>, fit: &Solution, rivals: Vec<u32>) -> Error {
    let lines = adjustment.doubted.iter().map(|anchor| {
        let (Anchor { id, x, y, .. }, offset) = (adjustment.anchors[*anchor], adjustment.offset(&fit.values, *anchor));
        let (seen, miss) = (Vec2::new(x, y) + offset, offset.length() * 1000.0);
        format!("anchor {id} is seen at x: {:.3}, y: {:.3}, which is {miss:.0} mm from the site file's x: {x}, y: {y}", seen.x, seen.y)
    });
    let error = Error::input(lines.collect::<Vec<_>>().join("\n  "));
    let error = match rivals[..] {
        [] => error.hint("measure to the centre again, and check the id"),
        _ => error.hint(format!(
            "measure to the centre again; the fault could also be in anchor {}",
            listed(rivals)
        )),
    };
    error.hint(format!("if the measurement is right, {OR_THE_LENS}"))
}
