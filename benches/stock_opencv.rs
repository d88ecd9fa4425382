//! OpenCV's own ArUco detector, as a baseline for botfield's tracker. It runs either on the whole
//! picture or in a small window around each marker's predicted position.

use image::GrayImage;
use opencv::core::{Mat, Point2f, Rect, ToInputArray, Vector};
use opencv::prelude::*;

/// OpenCV's constant for the dictionary `4x4_50`.
const DICT_4X4_50: i32 = 0;

/// A marker's id, and its centre in pixels.
type Marker = (i32, [f32; 2]);

/// Tunes the detector for a small window that one marker nearly fills.
macro_rules! tune_for_windows {
    ($parameters:ident) => {
        $parameters.set_adaptive_thresh_win_size_min(13);
        $parameters.set_adaptive_thresh_win_size_max(13);
        $parameters.set_min_marker_perimeter_rate(0.5);
        $parameters.set_min_marker_distance_rate(0.05);
    };
}

/// OpenCV's marker detector. Its API changed in OpenCV 4.7, so there are two definitions.
#[cfg(opencv_before_4_7)]
pub struct OpenCvDetector(
    opencv::core::Ptr<opencv::aruco::Dictionary>,
    opencv::core::Ptr<opencv::aruco::DetectorParameters>,
);

#[cfg(opencv_before_4_7)]
impl OpenCvDetector {
    fn new(dictionary: i32, is_for_windows: bool) -> Self {
        let mut parameters = opencv::aruco::DetectorParameters::create().unwrap();
        if is_for_windows {
            tune_for_windows!(parameters);
        }
        Self(opencv::aruco::get_predefined_dictionary_i32(dictionary).unwrap(), parameters)
    }

    /// Draws a marker that is `cells` cells wide, at one pixel per cell.
    pub fn draw_marker(&self, id: i32, cells: i32) -> Mat {
        let mut marker = Mat::default();
        opencv::aruco::draw_marker(&self.0, id, cells, &mut marker, 1).unwrap();
        marker
    }

    fn run(&self, picture: &impl ToInputArray, corners: &mut Vector<Mat>, ids: &mut Vector<i32>) {
        opencv::aruco::detect_markers(
            picture,
            &self.0,
            corners,
            ids,
            &self.1,
            &mut opencv::core::no_array(),
        )
        .unwrap();
    }
}

/// OpenCV's marker detector. Its API changed in OpenCV 4.7, so there are two definitions.
#[cfg(not(opencv_before_4_7))]
pub struct OpenCvDetector(opencv::objdetect::ArucoDetector);

#[cfg(not(opencv_before_4_7))]
impl OpenCvDetector {
    fn new(dictionary: i32, is_for_windows: bool) -> Self {
        use opencv::objdetect::{self, ArucoDetector, DetectorParameters, RefineParameters};
        let mut parameters = DetectorParameters::default().unwrap();
        if is_for_windows {
            tune_for_windows!(parameters);
        }
        let dictionary = objdetect::get_predefined_dictionary_i32(dictionary).unwrap();
        Self(
            ArucoDetector::new(&dictionary, &parameters, RefineParameters::new_def().unwrap())
                .unwrap(),
        )
    }

    /// Draws a marker that is `cells` cells wide, at one pixel per cell.
    pub fn draw_marker(&self, id: i32, cells: i32) -> Mat {
        let dictionary = self.0.get_dictionary().unwrap();
        let mut marker = Mat::default();
        opencv::objdetect::generate_image_marker(&dictionary, id, cells, &mut marker, 1).unwrap();
        marker
    }

    fn run(&self, picture: &impl ToInputArray, corners: &mut Vector<Mat>, ids: &mut Vector<i32>) {
        self.0.detect_markers_def(picture, corners, ids).unwrap();
    }
}

impl OpenCvDetector {
    /// Creates a detector for `4x4_50` with OpenCV's default parameters.
    pub fn stock() -> Self {
        Self::stock_for(DICT_4X4_50)
    }

    /// Creates a detector with OpenCV's default parameters. `dictionary` is one of OpenCV's `DICT_`
    /// constants.
    pub fn stock_for(dictionary: i32) -> Self {
        Self::new(dictionary, false)
    }

    /// Detects the markers in the whole picture.
    pub fn markers(&self, picture: &GrayImage) -> Vec<Marker> {
        self.detect_in_window(
            picture,
            Rect::new(0, 0, picture.width() as i32, picture.height() as i32),
        )
    }

    fn detect_in_window(&self, picture: &GrayImage, window: Rect) -> Vec<Marker> {
        let whole = Mat::new_rows_cols_with_data(
            picture.height() as i32,
            picture.width() as i32,
            picture.as_raw(),
        )
        .unwrap();
        let window = window & Rect::new(0, 0, whole.cols(), whole.rows());
        let mut corners = Vector::new();
        let mut ids = Vector::new();
        self.run(&whole.roi(window).unwrap(), &mut corners, &mut ids);
        let centre = |corners: Mat| {
            let corners: &[Point2f] = corners.data_typed().unwrap();
            let centre = (corners[0] + corners[2]) / 2.0;
            [centre.x + window.x as f32, centre.y + window.y as f32]
        };
        ids.into_iter().zip(corners.into_iter().map(centre)).collect()
    }
}

/// Follows markers by searching a window around each predicted position. It is OpenCV at its
/// fastest: one threshold, no corner refinement, and no full search after the start.
pub struct WindowTracker {
    detector: OpenCvDetector,
    /// Each marker, with the pixels that it moved since the frame before.
    tracks: Vec<(Marker, [f32; 2])>,
}

impl WindowTracker {
    /// The window's side in pixels. It just holds the test video's largest marker at any angle,
    /// with its margin.
    const SIDE: i32 = 112;

    /// Finds the markers and their velocities in two consecutive frames.
    pub fn new(first: &GrayImage, second: &GrayImage) -> Self {
        let before = OpenCvDetector::stock().markers(first);
        let track = |(id, [x, y]): Marker| {
            let (_, [old_x, old_y]) = before.iter().find(|(other, _)| *other == id).unwrap();
            ((id, [x, y]), [x - old_x, y - old_y])
        };
        Self {
            detector: OpenCvDetector::new(DICT_4X4_50, true),
            tracks: OpenCvDetector::stock().markers(second).into_iter().map(track).collect(),
        }
    }

    /// Updates each track from the next frame, and returns how many markers were found.
    pub fn follow(&mut self, picture: &GrayImage) -> usize {
        let mut count = 0;
        for ((id, centre), step) in &mut self.tracks {
            let expected = [0, 1].map(|axis| centre[axis] + step[axis]);
            let [left, top] = expected.map(|middle| middle as i32 - Self::SIDE / 2);
            let seen = self
                .detector
                .detect_in_window(picture, Rect::new(left, top, Self::SIDE, Self::SIDE));
            let found = seen.into_iter().find(|(other, _)| other == id).map(|(_, centre)| centre);
            count += usize::from(found.is_some());
            let now = found.unwrap_or(expected);
            (*step, *centre) = ([0, 1].map(|axis| now[axis] - centre[axis]), now);
        }
        count
    }
}
