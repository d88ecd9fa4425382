//! OpenCV's own intrinsic calibration, which tests use as a reference for ours.

use opencv::core::{
    Mat, Point2f, Point3f, Size, TermCriteria, TermCriteria_COUNT, TermCriteria_EPS, Vector,
};
use opencv::prelude::*;

opencv::opencv_branch_5! { use opencv::calib; }
opencv::not_opencv_branch_5! { use opencv::calib3d as calib; }

use botfield_core::Vec2;

use super::setup::configure;
use crate::{Lens, Pixel};

/// The result of `calibrateCamera`, in pixels.
#[derive(Debug)]
pub(crate) struct OpenCvFit {
    pub focal: Vec2,
    pub centre: Vec2,
    pub rms_px: f64,
}

impl OpenCvFit {
    /// Fits a pinhole with five distortion coefficients to each view's correspondences. With a
    /// `fixed` lens it fits only the board's poses, and so measures that lens's reprojection error.
    pub fn of(
        views: &[&[(Vec2, Pixel)]],
        (width, height): (u32, u32),
        fixed: Option<Lens>,
    ) -> Self {
        configure();
        let mut places = Vector::<Vector<Point3f>>::new();
        let mut pixels = Vector::<Vector<Point2f>>::new();
        for view in views {
            places.push(
                view.iter().map(|(at, _)| Point3f::new(at.x as f32, at.y as f32, 0.0)).collect(),
            );
            pixels.push(
                view.iter().map(|(_, Pixel(at))| Point2f::new(at.x as f32, at.y as f32)).collect(),
            );
        }
        // Without a fixed lens OpenCV ignores these values, so any will do.
        let Lens { fx, fy, cx, cy, distortion, .. } =
            fixed.unwrap_or(Lens::centred(width, height, 1.0, 0.0));
        let mut matrix =
            Mat::from_slice_2d(&[[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]]).unwrap();
        let mut distortion = Mat::from_slice_2d(&[&distortion[..5]]).unwrap();
        // CALIB_FIX_TANGENT_DIST keeps p1 and p2 as they are given.
        let all_fixed = calib::CALIB_USE_INTRINSIC_GUESS
            | calib::CALIB_FIX_FOCAL_LENGTH
            | calib::CALIB_FIX_PRINCIPAL_POINT
            | calib::CALIB_FIX_TANGENT_DIST
            | calib::CALIB_FIX_K1
            | calib::CALIB_FIX_K2
            | calib::CALIB_FIX_K3;
        let rms_px = calib::calibrate_camera(
            &places,
            &pixels,
            Size::new(width as i32, height as i32),
            &mut matrix,
            &mut distortion,
            &mut Vector::<Mat>::new(),
            &mut Vector::<Mat>::new(),
            if fixed.is_some() { all_fixed } else { 0 },
            TermCriteria::new(TermCriteria_COUNT + TermCriteria_EPS, 30, f64::EPSILON).unwrap(),
        )
        .unwrap();
        let matrix = matrix.data_typed::<f64>().unwrap();
        Self {
            focal: Vec2::new(matrix[0], matrix[4]),
            centre: Vec2::new(matrix[2], matrix[5]),
            rms_px,
        }
    }
}
