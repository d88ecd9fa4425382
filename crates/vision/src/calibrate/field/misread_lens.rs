//! Detects a lens file that was read with the wrong distortion model, or made upside down.
//!
//! Such a lens can fit the anchors well enough to pass, and still misplace what lies between them.
//!
//! Anchors are markers fixed to the floor at measured positions. A fit's cost is its sum of squared
//! residuals, in standard deviations.

use botfield_arena::site::Site;
use botfield_core::{Error, Result};

use super::bundle_adjustment::BundleAdjustment;
use super::outliers::validated_fit;
use crate::{Lens, LensModel};

/// Another interpretation is accepted only if it cuts the cost to this fraction.
const MAX_COST_RATIO: f64 = 0.25;
/// The cost that another interpretation must also save. It is that of one residual of five standard
/// deviations, which errors in measuring the anchors don't reach by chance.
const MIN_COST_SAVED: f64 = 25.0;

/// Another way to interpret a lens file's numbers.
#[derive(Clone, Copy)]
enum Interpretation {
    OtherModel,
    UpsideDown,
}

impl Interpretation {
    /// Returns the lens under this interpretation, if its numbers allow that.
    fn apply_to(self, lens: Lens) -> Option<Lens> {
        let other =
            if lens.model == LensModel::Fisheye { LensModel::Pinhole } else { LensModel::Fisheye };
        let has_four_coefficients = lens.distortion[4..].iter().all(|rest| *rest == 0.0);
        match self {
            Self::OtherModel => has_four_coefficients.then_some(Lens { model: other, ..lens }),
            Self::UpsideDown => Some(lens.upside_down()),
        }
    }

    /// Returns the error to report. `correct_model` is the one that the file should be read with.
    fn refusal(self, correct_model: LensModel) -> Error {
        match (self, correct_model) {
            (Self::OtherModel, LensModel::Fisheye) => {
                Error::input("its lens file fits the anchors as a fisheye's, and not as an ordinary lens's")
                    .hint("write `distortion_model: equidistant` in it")
            }
            (Self::OtherModel, LensModel::Pinhole) => {
                Error::input("its lens file fits the anchors as an ordinary lens's, and not as a fisheye's")
                    .hint("write `distortion_model: plumb_bob` in it")
            }
            (Self::UpsideDown, _) => Error::input("its lens file fits the anchors only upside down")
                .hint("orientation tags are ignored, so use pictures as the camera saved them, and run `botfield calibrate lens` on those"),
        }
    }
}

/// Refuses the first camera whose lens file fits the anchors far better when it is read another
/// way.
pub(super) fn check(site: &Site, adjustment: BundleAdjustment<'_>) -> Result<()> {
    let cost =
        |adjustment: BundleAdjustment<'_>| adjustment.fit().map_or(f64::INFINITY, |fit| fit.cost);
    let cost_as_read = cost(adjustment);
    let convincing_cost = MAX_COST_RATIO * (cost_as_read - MIN_COST_SAVED);
    if convincing_cost <= 0.0 {
        return Ok(());
    }
    // An arena's cameras are often all misread alike. So each camera keeps its best interpretation
    // while those of the next are tried.
    let mut observers = adjustment.observers.to_vec();
    let mut least_cost = cost_as_read;
    let mut misread = Vec::new();
    for (index, observer) in adjustment.observers.iter().enumerate() {
        for interpretation in [Interpretation::OtherModel, Interpretation::UpsideDown] {
            let Some(lens) =
                interpretation.apply_to(observer.lens).filter(|_| !observer.lens_is_free)
            else {
                continue;
            };
            let mut trial = observers.clone();
            trial[index].lens = lens;
            let trial_cost = cost(BundleAdjustment { observers: &trial, ..adjustment });
            if trial_cost < least_cost - MIN_COST_SAVED {
                observers = trial;
                least_cost = trial_cost;
                misread.retain(|(camera, _)| *camera != index);
                misread.push((index, interpretation));
            }
        }
    }
    let is_proven = least_cost < convincing_cost
        && validated_fit(BundleAdjustment { observers: &observers, ..adjustment }).is_ok();
    misread.first().filter(|_| is_proven).map_or(Ok(()), |&(index, interpretation)| {
        let error = interpretation.refusal(observers[index].lens.model);
        Err(site.cameras[index]
            .name_in_error(error.hint("or else check that the lens file is this camera's")))
    })
}
