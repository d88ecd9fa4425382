//! Intrinsic calibration from views of a board, for `botfield calibrate lens`.

mod corners;
#[cfg(test)]
mod cross_check;
mod fit;
#[cfg(test)]
mod tests;
mod views;

use botfield_arena::least_squares::{Solution, unconverged_message};
use botfield_core::statistics::{median, rms};
use botfield_core::{Error, Result, Vec2};
use fit::{CORNER_NOISE, IntrinsicsProblem};
use views::BoardView;
pub use views::CalibrationViews;

use crate::{Lens, LensModel};

const MIN_VIEWS: usize = 3;
/// The fisheye model is chosen if its error is below this fraction of the pinhole model's.
const FISHEYE_ERROR_RATIO: f64 = 0.8;
/// A point is an outlier if its error is over this many times the median, and over a pixel. For a
/// whole view, half this factor applies.
const OUTLIER_FACTOR: f64 = 5.0;
/// The largest RMS reprojection error, as a fraction of the picture's width: 2.5 pixels at 1080p.
const MAX_ERROR: f64 = 0.0013;
/// The largest relative standard deviation of the focal length.
const MAX_FOCAL_UNCERTAINTY: f64 = 0.02;

/// The result of intrinsic calibration.
pub struct FittedLens {
    /// The fitted intrinsics.
    pub lens: Lens,
    /// The RMS reprojection error, in pixels.
    pub rms_px: f64,
    /// How many views were used.
    pub views: usize,
    /// A message for each view that wasn't used, saying why.
    pub left_out: Vec<String>,
}

/// Fits intrinsics to the views, leaving out outliers. With no `model`, both models are tried.
pub fn fit_lens(collection: &CalibrationViews, model: Option<LensModel>) -> Result<FittedLens> {
    let size = collection.size()?;
    let mut board_views = collection.usual_views().cloned().collect::<Vec<_>>();
    if board_views.len() < MIN_VIEWS {
        let cause = format!(
            "the board is seen in {} different places, and a lens needs {MIN_VIEWS}",
            board_views.len()
        );
        return Err(Error::input(cause)
            .hint("take 15 or so: tilted each way, and out to every corner of the picture"));
    }
    let refusal = |cause: String| {
        Error::input(cause).hint("the board must be flat and sharp, as --board describes it, and seen by one camera with a fixed focus")
    };
    let fit_as = |model, board_views: &[BoardView]| {
        IntrinsicsProblem { model, size, board_views }
            .fit()
            .ok_or_else(|| refusal("no lens fits the pictures".into()))
    };
    let (model, mut fit) = match model {
        Some(model) => (model, fit_as(model, &board_views)?),
        None => match (
            fit_as(LensModel::Pinhole, &board_views),
            fit_as(LensModel::Fisheye, &board_views),
        ) {
            (Ok(pinhole), Ok(fisheye))
                if fisheye.cost.sqrt() < FISHEYE_ERROR_RATIO * pinhole.cost.sqrt() =>
            {
                (LensModel::Fisheye, fisheye)
            }
            (Err(_), Ok(fisheye)) => (LensModel::Fisheye, fisheye),
            (pinhole, _) => (LensModel::Pinhole, pinhole?),
        },
    };
    let reprojection_errors = |board_views: &[BoardView], fit: &Solution| {
        let of_view = |board_view| {
            IntrinsicsProblem { model, size, board_views }
                .reprojection_errors(&fit.values, board_view)
                .map(Vec2::length)
                .collect()
        };
        (0..board_views.len()).map(of_view).collect::<Vec<Vec<f64>>>()
    };
    let of_other_sizes = collection.board_views.iter().filter(|board_view| board_view.size != size);
    let mut left_out =
        Vec::from_iter(of_other_sizes.map(|BoardView { name, size: (width, height), .. }| {
            format!("{name} is {width}×{height}, while most are {}×{}", size.0, size.1)
        }));
    // Drop outlying views, the worst first.
    while board_views.len() > MIN_VIEWS {
        let errors: Vec<f64> =
            reprojection_errors(&board_views, &fit).into_iter().map(median).collect();
        let worst = (0..errors.len()).max_by(|a, b| errors[*a].total_cmp(&errors[*b])).unwrap_or(0);
        if errors[worst] <= (OUTLIER_FACTOR / 2.0 * median(errors.clone())).max(1.0) {
            break;
        }
        left_out.push(format!("{} doesn't fit the others", board_views.remove(worst).name));
        fit = fit_as(model, &board_views)?;
    }
    // Drop outlying points.
    let errors = reprojection_errors(&board_views, &fit);
    let limit = (OUTLIER_FACTOR * median(errors.concat())).max(1.0);
    for (board_view, mut errors) in
        board_views.iter_mut().zip(errors.into_iter().map(Vec::into_iter))
    {
        board_view.points.retain(|_| errors.next() <= Some(limit));
    }
    let problem = IntrinsicsProblem { model, size, board_views: &board_views };
    let fit = problem.refit(fit.values);
    let rms_px = rms(reprojection_errors(&board_views, &fit).concat());
    if rms_px > (MAX_ERROR * f64::from(size.0)).max(1.0) {
        return Err(refusal(format!(
            "the best lens misses the board's points by {rms_px:.1} pixels RMS"
        )));
    }
    // The first parameter is the focal length's logarithm, so its deviation is a relative one. It
    // is scaled up if the corners are noisier than the fit assumed.
    let log_focal = 0;
    let uncertainty = fit.uncertainty([log_focal]).rms_error_of(|values| vec![values[log_focal]])
        * (rms_px / CORNER_NOISE).max(1.0);
    if uncertainty > MAX_FOCAL_UNCERTAINTY {
        let cause = format!(
            "the pictures leave the focal length uncertain by {:.0}%",
            (uncertainty * 100.0).min(100.0)
        );
        return Err(Error::input(cause)
            .hint("add some with the board near, and tilted by about 30° in several directions"));
    }
    if !fit.has_converged {
        return Err(Error::input(unconverged_message("the lens")).hint(
            "add views with the board near, tilted each way, and out to the picture's corners",
        ));
    }
    let lens = problem.lens(&fit.values);
    let radii = board_views
        .iter()
        .flat_map(|board_view| &board_view.points)
        .map(|(_, pixel)| pixel.0.distance(lens.centre()));
    let lens = Lens { covered_radius: Some(radii.fold(0.0, f64::max).round()), ..lens };
    Ok(FittedLens { lens, rms_px, views: board_views.len(), left_out })
}
