//! Finds a lens file whose numbers are right, but mean something else than they were read as.
//!
//! Such a lens can fit the anchors well enough to pass, and still misplace what lies between them.

use botfield_arena::site::Site;
use botfield_core::{Error, Result};

use super::adjustment::Adjustment;
use super::suspects::sound_fit;
use crate::{Lens, LensModel};

/// Another reading is believed only if it leaves this share of the cost, and saves five standard
/// deviations more. The errors of a tape don't add up to that by chance.
const MAX_COST_SHARE: f64 = 0.25;
const MIN_COST_SAVED: f64 = 25.0;

#[derive(Clone, Copy)]
enum Reading {
    OtherModel,
    UpsideDown,
}

impl Reading {
    /// None if the numbers can't be read so.
    fn of(self, lens: Lens) -> Option<Lens> {
        let other =
            if lens.model == LensModel::Fisheye { LensModel::Pinhole } else { LensModel::Fisheye };
        let has_four_coefficients = lens.distortion[4..].iter().all(|rest| *rest == 0.0);
        match self {
            Self::OtherModel => has_four_coefficients.then_some(Lens { model: other, ..lens }),
            Self::UpsideDown => Some(lens.upside_down()),
        }
    }

    /// `right` is the lens as it should have been read.
    fn refusal(self, right: LensModel) -> Error {
        match (self, right) {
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

/// Refuses the first camera whose lens file fits the anchors far better when it is read another way.
pub(super) fn check(site: &Site, adjustment: Adjustment<'_>) -> Result<()> {
    let cost = |adjustment: Adjustment<'_>| adjustment.fit().map_or(f64::INFINITY, |fit| fit.cost);
    let as_read = cost(adjustment);
    let convincing = MAX_COST_SHARE * (as_read - MIN_COST_SAVED);
    if convincing <= 0.0 {
        return Ok(());
    }
    // A site's cameras are often all misread alike, so each keeps its best reading for the next.
    let (mut stations, mut least, mut misread) =
        (adjustment.stations.to_vec(), as_read, Vec::new());
    for (index, station) in adjustment.stations.iter().enumerate() {
        for reading in [Reading::OtherModel, Reading::UpsideDown] {
            let Some(lens) = reading.of(station.lens).filter(|_| !station.lens_is_free) else {
                continue;
            };
            let mut trial = stations.clone();
            trial[index].lens = lens;
            let trial_cost = cost(Adjustment { stations: &trial, ..adjustment });
            if trial_cost < least - MIN_COST_SAVED {
                (stations, least) = (trial, trial_cost);
                misread.retain(|(camera, _)| *camera != index);
                misread.push((index, reading));
            }
        }
    }
    let is_proven =
        least < convincing && sound_fit(Adjustment { stations: &stations, ..adjustment }).is_ok();
    misread.first().filter(|_| is_proven).map_or(Ok(()), |&(index, reading)| {
        let error = reading.refusal(stations[index].lens.model);
        Err(site.cameras[index]
            .blame(error.hint("or else check that the lens file is this camera's")))
    })
}
