//! The parameters and results of OpenCV's ArUco marker detector. OpenCV changed its interface in
//! 4.7, and the adapters for both versions share these.

use opencv::core::{Mat, Vector};

/// Which of the detector's parameter sets to use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ParameterSet {
    Tuned,
    Defaults,
}

/// Sets a detector's parameters. The tuned set names every one that matters, since the defaults
/// differ between OpenCV's versions. This is a macro because the parameters' type differs too.
macro_rules! set_parameters {
    ($parameters:ident, $threshold:ident, $parameter_set:ident) => {
        $parameters.set_adaptive_thresh_constant($threshold);
        if $parameter_set == ParameterSet::Tuned {
            // Threshold with one window size, which costs a third of OpenCV's usual three. A wider
            // window would lose a marker whose white margin is thin.
            $parameters.set_adaptive_thresh_win_size_min(13);
            $parameters.set_adaptive_thresh_win_size_max(13);
            $parameters.set_adaptive_thresh_win_size_step(10);
            $parameters.set_min_marker_perimeter_rate(0.03);
            $parameters.set_max_marker_perimeter_rate(4.0);
            $parameters.set_polygonal_approx_accuracy_rate(0.04);
            $parameters.set_min_corner_distance_rate(0.05);
            $parameters.set_min_distance_to_border(3);
            // OpenCV merges outlines closer than this, and keeps the outer. With a thin white
            // margin that would be the paper's edge, so this is set very low.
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

/// The output of OpenCV's `detectMarkers`.
#[derive(Default)]
pub(super) struct RawDetections {
    pub ids: Vector<i32>,
    /// The corners of each marker in `ids`.
    pub quads: Vector<Mat>,
    /// The corners of the quads that OpenCV couldn't decode.
    pub rejected: Vector<Mat>,
}
