//! Finds the quadrilaterals in a picture that may be markers, with OpenCV's ArUco detector.
//!
//! These are called quads. A `warp` is the homography from a marker's unit square to the picture.

use botfield_arena::site::{DEFAULT_THRESHOLD, Dictionary};
use botfield_core::{Error, Vec2};
use image::GrayImage;
use opencv::core::{CV_VERSION_MAJOR, CV_VERSION_MINOR, Mat, Point2f, Size};
use opencv::imgproc;
use opencv::prelude::*;

use super::aruco::Aruco;
use super::aruco_parameters::{ParameterSet, RawDetections};
use super::error::{AdapterError, Result};
use super::mat::{as_mat, grey_image};
use super::setup::configure;
use crate::Pixel;
use crate::homography::Homography;
use crate::marker_pattern::{Codebook, Pattern};

/// A picture isn't searched if its shorter side would have fewer pixels than this.
const MIN_SIDE: u32 = 8;

/// One way to search a picture. Each finds some markers that the others miss.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchPass {
    /// Tuned parameters at half resolution. This costs a quarter of `Full`, and copes better with
    /// blur.
    Half,
    /// Tuned parameters at full resolution, which small markers and thin margins need.
    Full,
    /// OpenCV's default parameters, so that no marker that they find is missed. This costs the
    /// most.
    Defaults,
}

/// A quadrilateral that may be a marker.
pub(crate) struct CandidateQuad {
    /// The marker's id, if OpenCV could decode it. Otherwise the quad's rotation is arbitrary.
    pub id: Option<u32>,
    pub warp: Homography,
}

/// OpenCV's ArUco detector, set up for each kind of [`SearchPass`].
pub(crate) struct QuadDetector {
    tuned: Aruco,
    defaults: Aruco,
    dictionary: Dictionary,
    /// The constant of the adaptive threshold, in grey levels.
    threshold: f64,
    shrunk: Mat,
}

impl QuadDetector {
    pub fn new(dictionary: Dictionary) -> Result<Self> {
        configure();
        Self::with_threshold(dictionary, DEFAULT_THRESHOLD)
    }

    fn with_threshold(dictionary: Dictionary, threshold: f64) -> Result<Self> {
        Ok(Self {
            tuned: new_aruco(dictionary, threshold, ParameterSet::Tuned)?,
            defaults: new_aruco(dictionary, threshold, ParameterSet::Defaults)?,
            dictionary,
            threshold,
            shrunk: Mat::default(),
        })
    }

    pub fn set_threshold(&mut self, threshold: f64) -> Result<()> {
        if self.threshold != threshold {
            *self = Self::with_threshold(self.dictionary, threshold)?;
        }
        Ok(())
    }

    /// Returns the quads in a picture, starting with those that OpenCV could decode.
    pub fn quads(&mut self, picture: &GrayImage, pass: SearchPass) -> Result<Vec<CandidateQuad>> {
        let shrink = if pass == SearchPass::Half { 2 } else { 1 };
        if picture.width().min(picture.height()) < MIN_SIDE * shrink {
            return Ok(Vec::new());
        }
        let picture = as_mat(picture)?;
        let scale = f64::from(shrink);
        let RawDetections { ids, quads, rejected } = match pass {
            SearchPass::Full => self.tuned.search(&picture)?,
            SearchPass::Defaults => self.defaults.search(&picture)?,
            SearchPass::Half => {
                let resize_factor = 1.0 / scale;
                let size = Size::default();
                imgproc::resize(
                    &picture,
                    &mut self.shrunk,
                    size,
                    resize_factor,
                    resize_factor,
                    imgproc::INTER_AREA,
                )?;
                self.tuned.search(&self.shrunk)?
            }
        };
        let quad = |id, corners: Mat| {
            let mut corners: [Point2f; 4] = corners.data_typed().ok()?.try_into().ok()?;
            // OpenCV has some dictionaries' markers rotated by 180° from their published pictures.
            if self.dictionary.is_upside_down_in_opencv {
                corners.rotate_left(2);
            }
            let enlarged =
                |p: Point2f| Pixel((Vec2::new(p.x.into(), p.y.into()) + 0.5) * scale - 0.5);
            Some(CandidateQuad { id, warp: Homography::onto(corners.map(enlarged)) })
        };
        let decoded =
            ids.iter().zip(quads).filter_map(|(id, corners)| quad(Some(id as u32), corners));
        Ok(decoded.chain(rejected.into_iter().filter_map(|corners| quad(None, corners))).collect())
    }
}

fn new_aruco(dictionary: Dictionary, threshold: f64, parameters: ParameterSet) -> Result<Aruco> {
    // Asked for a dictionary that it lacks, OpenCV silently gives another.
    if let Some((major, minor)) = dictionary.first_opencv()
        && (CV_VERSION_MAJOR, CV_VERSION_MINOR) < (major, minor)
    {
        return Err(Error::input(format!(
            "dictionary {dictionary} needs OpenCV {major}.{minor} or newer, and this botfield was built with {CV_VERSION_MAJOR}.{CV_VERSION_MINOR}"
        ))
        .hint("build it with a newer OpenCV, such as conda-forge's, or print markers of another dictionary").into());
    }
    Ok(Aruco::new(dictionary.opencv_constant(), threshold, parameters)?)
}

/// Returns the patterns of all of a dictionary's markers, as OpenCV draws them.
pub fn codebook(dictionary: Dictionary) -> botfield_core::Result<Codebook> {
    let aruco = new_aruco(dictionary, DEFAULT_THRESHOLD, ParameterSet::Defaults)?;
    let pattern = |id: u32| {
        let mut drawing = Mat::default();
        aruco.draw(id as i32, &mut drawing)?;
        let mut drawing = grey_image(&drawing)?;
        if dictionary.is_upside_down_in_opencv {
            image::imageops::rotate180_in_place(&mut drawing);
        }
        Ok(Pattern::new(drawing.width() as usize, |x, y| {
            let image::Luma([level]) = *drawing.get_pixel(x as u32, y as u32);
            level > 0
        }))
    };
    let patterns = (0..dictionary.marker_count()).map(pattern);
    Ok(Codebook(patterns.collect::<Result<_, AdapterError>>()?))
}
