//! The outlines in a picture that may be markers.

use botfield_arena::site::{Dictionary, USUAL_THRESHOLD};
use botfield_core::{Error, Result, Vec2};
use image::GrayImage;
use opencv::core::{CV_VERSION_MAJOR, CV_VERSION_MINOR, Mat, Point2f, Size, Vector};
use opencv::imgproc;
use opencv::prelude::*;

use super::aruco::Aruco;
use super::{as_mat, configure, failure, grey_image};
use crate::Pixel;
use crate::pattern::{Codebook, Pattern};
use crate::warp::Warp;

/// One way to search a picture. Each outlines some markers that the others miss.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    /// At half the size. It costs a quarter, and copes better with blur.
    Half,
    /// Needed for small markers and thin margins.
    Full,
    /// With OpenCV's defaults, so that no marker that they find is missed. It costs the most.
    Stock,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parameters {
    Tuned,
    Stock,
}

/// The tuned parameters are all that matter, since the defaults differ between versions. It is a
/// macro because so do the parameters' types.
macro_rules! set_parameters {
    ($parameters:ident, $threshold:ident, $choice:ident) => {
        $parameters.set_adaptive_thresh_constant($threshold);
        if $choice == Parameters::Tuned {
            // One threshold costs a third of the usual three. A wider one swallows thin margins.
            $parameters.set_adaptive_thresh_win_size_min(13);
            $parameters.set_adaptive_thresh_win_size_max(13);
            $parameters.set_adaptive_thresh_win_size_step(10);
            $parameters.set_min_marker_perimeter_rate(0.03);
            $parameters.set_max_marker_perimeter_rate(4.0);
            $parameters.set_polygonal_approx_accuracy_rate(0.04);
            $parameters.set_min_corner_distance_rate(0.05);
            $parameters.set_min_distance_to_border(3);
            // Of two close outlines OpenCV keeps the outer, which for a thin margin is the paper's.
            $parameters.set_min_marker_distance_rate(0.005);
            $parameters.set_perspective_remove_pixel_per_cell(8);
            $parameters.set_perspective_remove_ignored_margin_per_cell(0.25);
            $parameters.set_max_erroneous_bits_in_border_rate(0.35);
            $parameters.set_min_otsu_std_dev(5.0);
            $parameters.set_error_correction_rate(0.6);
        }
    };
}
pub(super) use set_parameters;

/// What OpenCV's search returns.
#[derive(Default)]
pub(super) struct Search {
    pub ids: Vector<i32>,
    pub outlines: Vector<Mat>,
    /// Outlines in which it could read no marker.
    pub rejected: Vector<Mat>,
}

pub(crate) struct Outline {
    /// If OpenCV could read it. Otherwise any of its corners may be the first.
    pub id: Option<u32>,
    pub warp: Warp,
}

pub(crate) struct Outliner {
    tuned: Aruco,
    stock: Aruco,
    dictionary: Dictionary,
    threshold: f64,
    shrunk: Mat,
}

impl Outliner {
    pub fn new(dictionary: Dictionary) -> Result<Self> {
        configure();
        Self::with_threshold(dictionary, USUAL_THRESHOLD)
    }

    fn with_threshold(dictionary: Dictionary, threshold: f64) -> Result<Self> {
        Ok(Self {
            tuned: aruco(dictionary, threshold, Parameters::Tuned)?,
            stock: aruco(dictionary, threshold, Parameters::Stock)?,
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

    /// Those that OpenCV could read come first.
    pub fn outlines(&mut self, picture: &GrayImage, pass: Pass) -> Result<Vec<Outline>> {
        let shrink = if pass == Pass::Half { 2 } else { 1 };
        if picture.width().min(picture.height()) < 8 * shrink {
            return Ok(Vec::new());
        }
        let (picture, scale) = (as_mat(picture)?, f64::from(shrink));
        let Search { ids, outlines, rejected } = match pass {
            Pass::Full => self.tuned.search(&picture).map_err(failure)?,
            Pass::Stock => self.stock.search(&picture).map_err(failure)?,
            Pass::Half => {
                let (share, size) = (1.0 / scale, Size::default());
                imgproc::resize(
                    &picture,
                    &mut self.shrunk,
                    size,
                    share,
                    share,
                    imgproc::INTER_AREA,
                )
                .map_err(failure)?;
                self.tuned.search(&self.shrunk).map_err(failure)?
            }
        };
        let outline = |id, corners: Mat| {
            let mut corners: [Point2f; 4] = corners.data_typed().ok()?.try_into().ok()?;
            if self.dictionary.is_upside_down_in_opencv {
                corners.rotate_left(2);
            }
            let enlarged =
                |p: Point2f| Pixel((Vec2::new(p.x.into(), p.y.into()) + 0.5) * scale - 0.5);
            Some(Outline { id, warp: Warp::onto(corners.map(enlarged)) })
        };
        let read =
            ids.iter().zip(outlines).filter_map(|(id, corners)| outline(Some(id as u32), corners));
        Ok(read.chain(rejected.into_iter().filter_map(|corners| outline(None, corners))).collect())
    }
}

fn aruco(dictionary: Dictionary, threshold: f64, parameters: Parameters) -> Result<Aruco> {
    // Asked for a dictionary that it lacks, OpenCV silently gives another.
    if let Some((major, minor)) = dictionary.first_opencv()
        && (CV_VERSION_MAJOR, CV_VERSION_MINOR) < (major, minor)
    {
        return Err(Error::input(format!(
            "dictionary {dictionary} needs OpenCV {major}.{minor} or newer, and this botfield was built with {CV_VERSION_MAJOR}.{CV_VERSION_MINOR}"
        ))
        .hint("build it with a newer OpenCV, such as conda-forge's, or print markers of another dictionary"));
    }
    Ok(Aruco::new(dictionary.opencv_constant(), threshold, parameters).map_err(failure)?)
}

pub fn codebook(dictionary: Dictionary) -> Result<Codebook> {
    let aruco = aruco(dictionary, USUAL_THRESHOLD, Parameters::Stock)?;
    let pattern = |id: u32| {
        let mut print = Mat::default();
        aruco.draw(id as i32, &mut print).map_err(failure)?;
        let mut print = grey_image(&print)?;
        if dictionary.is_upside_down_in_opencv {
            image::imageops::rotate180_in_place(&mut print);
        }
        Ok(Pattern::new(print.width() as usize, |x, y| {
            print.get_pixel(x as u32, y as u32).0[0] > 0
        }))
    };
    (0..dictionary.marker_count()).map(pattern).collect::<Result<_>>().map(Codebook)
}
