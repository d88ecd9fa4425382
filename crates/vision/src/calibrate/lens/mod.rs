//! `calibrate lens`: a lens from photos of a board.

mod album;
mod corners;
#[cfg(test)]
mod cross_check;
mod fit;
#[cfg(test)]
mod tests;

pub use album::CalibrationViews;
use album::Photo;
use botfield_arena::least_squares::{Solution, unconverged};
use botfield_core::statistics::{median, rms};
use botfield_core::{Error, Result, Vec2};
use fit::{CORNER_NOISE, Fitting};

use crate::{Lens, LensModel};

const MIN_VIEWS: usize = 3;
/// A fisheye's model is chosen if it leaves at most this share of a pinhole's error.
const FISHEYE_MERIT: f64 = 0.8;
/// A point or a photo is left out if it misses by this many times the typical one's error, and by
/// over a pixel.
const STRAY: f64 = 5.0;
/// RMS, in parts of the picture's width: 2.5 pixels at 1080p.
const MAX_ERROR: f64 = 0.0013;
const MAX_FOCAL_UNCERTAINTY: f64 = 0.02;

pub struct FittedLens {
    pub lens: Lens,
    pub rms_px: f64,
    pub views: usize,
    /// Each view that wasn't used, and why.
    pub left_out: Vec<String>,
}

/// With no `model`, both are tried.
pub fn fit_lens(album: &CalibrationViews, model: Option<LensModel>) -> Result<FittedLens> {
    let (size, mut photos) = (album.size()?, album.usual_photos().cloned().collect::<Vec<_>>());
    if photos.len() < MIN_VIEWS {
        let cause = format!(
            "the board is seen in {} different places, and a lens needs {MIN_VIEWS}",
            photos.len()
        );
        return Err(Error::input(cause)
            .hint("take 15 or so: tilted each way, and out to every corner of the picture"));
    }
    let misfit = |cause: String| {
        Error::input(cause).hint("the board must be flat and sharp, as --board describes it, and seen by one camera with a fixed focus")
    };
    let fit_as = |model, photos: &[Photo]| {
        Fitting { model, size, photos }
            .fit()
            .ok_or_else(|| misfit("no lens fits the pictures".into()))
    };
    let (model, mut fit) = match model {
        Some(model) => (model, fit_as(model, &photos)?),
        None => match (fit_as(LensModel::Pinhole, &photos), fit_as(LensModel::Fisheye, &photos)) {
            (Ok(pinhole), Ok(fisheye))
                if fisheye.cost.sqrt() < FISHEYE_MERIT * pinhole.cost.sqrt() =>
            {
                (LensModel::Fisheye, fisheye)
            }
            (Err(_), Ok(fisheye)) => (LensModel::Fisheye, fisheye),
            (pinhole, _) => (LensModel::Pinhole, pinhole?),
        },
    };
    let misses = |photos: &[Photo], fit: &Solution| {
        let of_photo = |photo| {
            Fitting { model, size, photos }.misses(&fit.values, photo).map(Vec2::length).collect()
        };
        (0..photos.len()).map(of_photo).collect::<Vec<Vec<f64>>>()
    };
    let odd = album.photos.iter().filter(|photo| photo.size != size);
    let mut left_out = Vec::from_iter(odd.map(|Photo { name, size: (width, height), .. }| {
        format!("{name} is {width}×{height}, while most are {}×{}", size.0, size.1)
    }));
    while photos.len() > MIN_VIEWS {
        let errors: Vec<f64> = misses(&photos, &fit).into_iter().map(median).collect();
        let worst = (0..errors.len()).max_by(|a, b| errors[*a].total_cmp(&errors[*b])).unwrap_or(0);
        if errors[worst] <= (STRAY / 2.0 * median(errors.clone())).max(1.0) {
            break;
        }
        left_out.push(format!("{} doesn't fit the others", photos.remove(worst).name));
        fit = fit_as(model, &photos)?;
    }
    let errors = misses(&photos, &fit);
    let limit = (STRAY * median(errors.concat())).max(1.0);
    for (photo, mut errors) in photos.iter_mut().zip(errors.into_iter().map(Vec::into_iter)) {
        photo.points.retain(|_| errors.next() <= Some(limit));
    }
    let fitting = Fitting { model, size, photos: &photos };
    let fit = fitting.refit(fit.values);
    let rms_px = rms(misses(&photos, &fit).concat());
    if rms_px > (MAX_ERROR * f64::from(size.0)).max(1.0) {
        return Err(misfit(format!(
            "the best lens misses the board's points by {rms_px:.1} pixels RMS"
        )));
    }
    let uncertainty =
        fit.uncertainty([0]).of(|values| vec![values[0]]) * (rms_px / CORNER_NOISE).max(1.0);
    if uncertainty > MAX_FOCAL_UNCERTAINTY {
        let cause = format!(
            "the pictures leave the focal length uncertain by {:.0}%",
            (uncertainty * 100.0).min(100.0)
        );
        return Err(Error::input(cause)
            .hint("add some with the board near, and tilted by about 30° in several directions"));
    }
    if !fit.has_converged {
        return Err(Error::input(unconverged("the lens")).hint(
            "add views with the board near, tilted each way, and out to the picture's corners",
        ));
    }
    let lens = fitting.lens(&fit.values);
    let radii = photos
        .iter()
        .flat_map(|photo| &photo.points)
        .map(|(_, pixel)| pixel.0.distance(lens.centre()));
    let lens = Lens { covered_radius: Some(radii.fold(0.0, f64::max).round()), ..lens };
    Ok(FittedLens { lens, rms_px, views: photos.len(), left_out })
}
