//! Fits a projector's mapping to the dots that landed on the floor.

use std::fmt;

use botfield_arena::least_squares::{Problem, Solution, unconverged_message};
use botfield_core::statistics::{median, rms};
use botfield_core::{Error, Result, Size, Vec2};
use nalgebra::{DMatrix, DVector};
use serde::Serialize;

use crate::ProjectorCalibration;

const MIN_DOTS: usize = 30;
/// The largest RMS reprojection error on the floor, in millimetres.
const MAX_ERROR_MM: f64 = 8.0;
/// A dot whose error is this many times the median fell on a robot or obstacle, or was misread.
const OUTLIER_FACTOR: f64 = 3.5;

const HOLD_STILL_HINT: &str =
    "hold the projector and the cameras still, clear the field, and run `calibrate field` again";
/// How often outliers are rejected and the fit repeated.
const ROUNDS: usize = 6;
/// How many of the first rounds fit only the corners, with no distortion.
const HOMOGRAPHY_ROUNDS: usize = 2;
/// A dot whose error is below this is never an outlier.
const ALWAYS_INLIER_METRES: f64 = 0.001;
/// The standard deviation of a dot's position, as a fraction of the picture.
const DOT_SIGMA: f64 = 3e-4;

/// A correspondence between the floor and the projector's picture.
#[derive(Clone, Copy)]
pub(super) struct Dot {
    /// The position on the field, in metres.
    pub floor: Vec2,
    /// The position in the picture, from (0, 0) to (1, 1).
    pub picture: Vec2,
}

/// The index of the radial distortion in the parameter vector. Before it come x and y of the
/// field's four corners in the picture, and after it the centre of distortion.
const RADIAL_DISTORTION: usize = 8;
const CENTRE_X: usize = 9;
const CENTRE_Y: usize = 10;

/// The result of projector calibration, as it is reported to the user.
#[derive(Debug, Serialize)]
pub struct FittedProjector {
    /// The calibration to save.
    #[serde(skip)]
    pub calibration: ProjectorCalibration,
    error_mm: Option<f64>,
    delay_s: f64,
    dots: usize,
    /// A warning for each corner of the field that the picture doesn't reach.
    pub warnings: Vec<String>,
    /// The file that the calibration was saved to, once it has been.
    pub file: Option<String>,
}

impl FittedProjector {
    /// Builds the report of a calibration that was fitted to this many `dots`.
    pub fn new(calibration: ProjectorCalibration, dots: usize) -> Self {
        let picture_from_field = calibration.picture_from_field();
        let Size { width, height } = calibration.field;
        // The picture reaches 0.5 from its middle. The extra 0.001 allows for rounding.
        let unlit = [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]].into_iter().filter(
            |corner| (picture_from_field((*corner).into()) - 0.5).abs().max_element() > 0.501,
        );
        let warnings = unlit.map(|[x, y]| format!("the picture doesn't reach the corner at ({x}, {y}): zoom out, or move the projector"));
        Self {
            error_mm: calibration.error_mm,
            delay_s: calibration.delay,
            calibration,
            dots,
            warnings: warnings.collect(),
            file: None,
        }
    }
}

/// Fits the homography and then the distortion too, rejecting outliers in each round.
pub(super) fn fit(field: Size, all_dots: &[Dot], delay: f64) -> Result<FittedProjector> {
    let model = |values: &[f64]| ProjectorCalibration {
        radial_distortion: values[RADIAL_DISTORTION],
        centre: [values[CENTRE_X], values[CENTRE_Y]],
        delay,
        ..ProjectorCalibration::from_corners(
            field,
            [0, 2, 4, 6].map(|index| [values[index], values[index + 1]]),
        )
    };
    // Start with no distortion, centred on the picture's middle.
    let mut values = [initial_corners(field, all_dots).as_flattened(), &[0.0, 0.5, 0.5]].concat();
    let mut dots = all_dots.to_vec();
    let mut has_converged = false;
    for round in 0..ROUNDS {
        let floor_errors = floor_errors(&model(&values), all_dots);
        let max_error =
            (OUTLIER_FACTOR * median(floor_errors.iter().copied())).max(ALWAYS_INLIER_METRES);
        dots = all_dots
            .iter()
            .zip(floor_errors)
            .filter(|(_, residual)| *residual < max_error)
            .map(|(dot, _)| *dot)
            .collect();
        if dots.len() < MIN_DOTS {
            return Err(Error::failure(format!(
                "only {} of the projector's dots were read on the field, and {MIN_DOTS} are needed",
                dots.len()
            ))
            .hint("let its picture just cover the field, focus it, and dim the room")
            .hint("--corners needs no camera"));
        }
        let mut problem = Problem::default();
        problem.add(
            0..if round < HOMOGRAPHY_ROUNDS { RADIAL_DISTORTION } else { CENTRE_Y + 1 },
            |values| {
                let picture_from_field = model(values).picture_from_field();
                dots.iter()
                    .flat_map(|Dot { floor, picture }| {
                        ((picture_from_field(*floor) - *picture) / DOT_SIGMA).to_array()
                    })
                    .collect()
            },
        );
        // Each prior is a mean and a standard deviation. That of y is wide, since most projectors
        // throw their picture above or below their lens's axis.
        problem.add_prior(RADIAL_DISTORTION, 0.0, 0.1);
        problem.add_prior(CENTRE_X, 0.5, 0.2);
        problem.add_prior(CENTRE_Y, 0.5, 0.6);
        Solution { values, has_converged, .. } = problem.minimise(values);
    }
    // Metres become millimetres, to two decimals.
    let error_mm = (rms(floor_errors(&model(&values), &dots)) * 1e5).round() / 100.0;
    let calibration = ProjectorCalibration { error_mm: Some(error_mm), ..model(&values) };
    if error_mm.is_nan() || error_mm > MAX_ERROR_MM || calibration.check().is_err() {
        return Err(Error::failure(format!(
            "the projector's dots fit no flat picture: they are {error_mm} mm off"
        ))
        .hint(HOLD_STILL_HINT));
    }
    if !has_converged {
        return Err(Error::failure(unconverged_message("the projector")).hint(HOLD_STILL_HINT));
    }
    Ok(FittedProjector::new(calibration, dots.len()))
}

/// Returns each dot's reprojection error on the floor, in metres.
fn floor_errors(calibration: &ProjectorCalibration, dots: &[Dot]) -> Vec<f64> {
    let picture_from_field = calibration.picture_from_field();
    let residual = |Dot { floor, picture }: &Dot| {
        let here = picture_from_field(*floor);
        // The mapping's Jacobian, by differences over 1 mm. Its inverse takes the residual from the
        // picture to the floor.
        let [x, y] =
            [Vec2::X, Vec2::Y].map(|axis| (picture_from_field(*floor + axis * 1e-3) - here) * 1e3);
        let residual = *picture - here;
        Vec2::new(residual.perp_dot(y), x.perp_dot(residual)).length() / x.perp_dot(y).abs()
    };
    dots.iter().map(residual).collect()
}

/// Returns initial corners, from the least-squares affine mapping.
fn initial_corners(field: Size, dots: &[Dot]) -> [[f64; 2]; 4] {
    let places = DMatrix::from_fn(dots.len(), 3, |row, column| dots[row].floor.extend(1.0)[column]);
    let inverse =
        (places.transpose() * &places).try_inverse().unwrap_or_else(|| DMatrix::zeros(3, 3));
    let weights = [0, 1].map(|axis| {
        &inverse
            * places.transpose()
            * DVector::from_fn(dots.len(), |row, _| dots[row].picture[axis])
    });
    let corners =
        [[0.0, field.height], [field.width, field.height], [field.width, 0.0], [0.0, 0.0]];
    corners.map(|[x, y]| weights.each_ref().map(|weight| weight[0] * x + weight[1] * y + weight[2]))
}

impl fmt::Display for FittedProjector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let delay = self.delay_s * 1000.0;
        match self.error_mm {
            Some(error) => write!(
                f,
                "{} dots fit to {error} mm RMS, and a picture takes {delay:.0} ms to reach the floor.",
                self.dots
            )?,
            None => write!(
                f,
                "The corners are set. The error isn't known, and the delay is taken to be {delay:.0} ms."
            )?,
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\nwarning: {warning}"))?;
        self.file.iter().try_for_each(|file| write!(f, "\nSaved as {file}"))
    }
}

#[cfg(test)]
mod tests {
    use botfield_arena::least_squares::with_iteration_limit;

    use super::*;

    #[test]
    fn a_fit_that_is_cut_short_is_refused_although_its_dots_are_near() {
        let field = Size { width: 2.0, height: 1.0 };
        let dot = |index: u32| {
            let floor = Vec2::new((index % 10).into(), (index / 10).into()) * 0.2 + 0.1;
            let picture =
                Vec2::new(0.1 + 0.4 * floor.x, 0.9 - 0.8 * floor.y) / (1.0 + 0.01 * floor.y);
            Dot { floor, picture }
        };
        let dots: Vec<Dot> = (0..50).map(dot).collect();
        let delay = 0.1;
        assert!(fit(field, &dots, delay).unwrap().error_mm < Some(0.05));
        let refusal = with_iteration_limit(0, || fit(field, &dots, delay)).unwrap_err().to_string();
        assert!(refusal.starts_with("the fit of the projector didn't converge"), "{refusal}");
    }
}
