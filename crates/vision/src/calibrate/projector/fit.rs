//! Fits a projector's mapping to the dots that landed on the floor.

use std::fmt;

use botfield_arena::least_squares::{Problem, Solution, unconverged};
use botfield_core::statistics::{median, rms};
use botfield_core::{Error, Result, Size, Vec2};
use nalgebra::{DMatrix, DVector};
use serde::Serialize;

use crate::ProjectorCalibration;

const FEWEST_DOTS: usize = 30;
const WORST_MM: f64 = 8.0;
/// A dot that is this many times as far off as the usual one fell on a body, or was misread.
const OUTLIER: f64 = 3.5;

const STEADY: &str =
    "hold the projector and the cameras still, clear the field, and run `calibrate field` again";

/// On the floor, and in the projector's picture.
type Dot = (Vec2, Vec2);

#[derive(Debug, Serialize)]
pub struct FittedProjector {
    #[serde(skip)]
    pub calibration: ProjectorCalibration,
    error_mm: Option<f64>,
    delay_s: f64,
    dots: usize,
    pub warnings: Vec<String>,
    pub file: Option<String>,
}

impl FittedProjector {
    pub fn new(calibration: ProjectorCalibration, dots: usize) -> Self {
        let (picture_from_field, Size { width, height }) =
            (calibration.picture_from_field(), calibration.field);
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

pub(super) fn fit(field: Size, all: &[Dot], delay: f64) -> Result<FittedProjector> {
    let model = |values: &[f64]| ProjectorCalibration {
        bend: values[8],
        centre: [values[9], values[10]],
        delay,
        ..ProjectorCalibration::from_corners(
            field,
            [0, 2, 4, 6].map(|index| [values[index], values[index + 1]]),
        )
    };
    let (mut values, mut dots) =
        ([first_corners(field, all).as_flattened(), &[0.0, 0.5, 0.5]].concat(), all.to_vec());
    let mut has_converged = false;
    for round in 0..6 {
        let misses = misses(&model(&values), all);
        let most = (OUTLIER * median(misses.iter().copied())).max(0.001);
        dots =
            all.iter().zip(misses).filter(|(_, miss)| *miss < most).map(|(dot, _)| *dot).collect();
        if dots.len() < FEWEST_DOTS {
            return Err(Error::failure(format!("only {} of the projector's dots were read on the field, and {FEWEST_DOTS} are needed", dots.len()))
                .hint("let its picture just cover the field, focus it, and dim the room")
                .hint("--corners needs no camera"));
        }
        let mut problem = Problem::default();
        problem.add(0..if round < 2 { 8 } else { 11 }, |values| {
            let picture_from_field = model(values).picture_from_field();
            dots.iter()
                .flat_map(|(floor, picture)| {
                    ((picture_from_field(*floor) - *picture) / 3e-4).to_array()
                })
                .collect()
        });
        // Most projectors throw their picture to one side of their lens's axis.
        [(8, 0.0, 0.1), (9, 0.5, 0.2), (10, 0.5, 0.6)]
            .into_iter()
            .for_each(|(index, usual, spread)| problem.expect(index, usual, spread));
        Solution { values, has_converged, .. } = problem.minimise(values);
    }
    let error_mm = (rms(misses(&model(&values), &dots)) * 1e5).round() / 100.0;
    let calibration = ProjectorCalibration { error_mm: Some(error_mm), ..model(&values) };
    if error_mm.is_nan() || error_mm > WORST_MM || calibration.check().is_err() {
        return Err(Error::failure(format!(
            "the projector's dots fit no flat picture: they are {error_mm} mm off"
        ))
        .hint(STEADY));
    }
    if !has_converged {
        return Err(Error::failure(unconverged("the projector")).hint(STEADY));
    }
    Ok(FittedProjector::new(calibration, dots.len()))
}

/// Metres on the floor.
fn misses(calibration: &ProjectorCalibration, dots: &[Dot]) -> Vec<f64> {
    let picture_from_field = calibration.picture_from_field();
    let miss = |(floor, picture): &Dot| {
        let here = picture_from_field(*floor);
        let ([x, y], miss) = (
            [Vec2::X, Vec2::Y].map(|axis| (picture_from_field(*floor + axis * 1e-3) - here) * 1e3),
            *picture - here,
        );
        Vec2::new(miss.perp_dot(y), x.perp_dot(miss)).length() / x.perp_dot(y).abs()
    };
    dots.iter().map(miss).collect()
}

/// By the best mapping that keeps parallels.
fn first_corners(field: Size, dots: &[Dot]) -> [[f64; 2]; 4] {
    let places = DMatrix::from_fn(dots.len(), 3, |row, column| dots[row].0.extend(1.0)[column]);
    let inverse =
        (places.transpose() * &places).try_inverse().unwrap_or_else(|| DMatrix::zeros(3, 3));
    let weights = [0, 1].map(|axis| {
        &inverse * places.transpose() * DVector::from_fn(dots.len(), |row, _| dots[row].1[axis])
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
    use botfield_arena::least_squares::with_rounds;

    use super::*;

    #[test]
    fn a_fit_that_is_cut_short_is_refused_although_its_dots_are_near() {
        let field = Size { width: 2.0, height: 1.0 };
        let dot = |index: u32| {
            let floor = Vec2::new((index % 10).into(), (index / 10).into()) * 0.2 + 0.1;
            (floor, Vec2::new(0.1 + 0.4 * floor.x, 0.9 - 0.8 * floor.y) / (1.0 + 0.01 * floor.y))
        };
        let dots: Vec<Dot> = (0..50).map(dot).collect();
        assert!(fit(field, &dots, 0.1).unwrap().error_mm < Some(0.05));
        let refusal = with_rounds(0, || fit(field, &dots, 0.1)).unwrap_err().to_string();
        assert!(refusal.starts_with("the fit of the projector didn't converge"), "{refusal}");
    }
}
