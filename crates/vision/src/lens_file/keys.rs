//! The keys under which calibration tools store the parts of a lens.

// Each list holds the names that tools give to one value, without their underscores.
pub(super) const MATRIX: &[&str] = &[
    "cameramatrix",
    "k",
    "mtx",
    "intrinsicmatrix",
    "cameraintrinsics",
    "intrinsics",
    "intrinsic",
    "matrix",
    "cammatrix",
    "cameramat",
];
pub(super) const DISTORTION: &[&str] = &[
    "distortioncoefficients",
    "distortion",
    "d",
    "dist",
    "distcoeff",
    "distcoeffs",
    "distcoef",
    "distcoefs",
    "distcoefficients",
    "distortioncoeffs",
];
pub(super) const MODEL: &[&str] =
    &["distortionmodel", "modeltype", "lensmodel", "cameramodel", "model"];
pub(super) const WIDTH: &[&str] = &["imagewidth", "width"];
pub(super) const HEIGHT: &[&str] = &["imageheight", "height"];
pub(super) const SIZE: &[&str] =
    &["imagesize", "resolution", "cameraresolution", "imagersize", "dim"];
/// Groups whose `width` and `height` aren't the picture's: ROS's region of interest, and boards.
pub(super) const IGNORED_GROUPS: &[&str] =
    &["roi", "calobjectsize", "board", "boardsize", "pattern", "patternsize", "target"];

/// The advice for a file that holds no readable lens.
pub(super) const LENS_FORMAT_HINT: &str = "write a YAML file with `camera_matrix: [fx, 0, cx, 0, fy, cy, 0, 0, 1]` in pixels, \
    and `distortion: [k1, k2, p1, p2, k3]`";
