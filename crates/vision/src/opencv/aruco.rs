//! ArUco as OpenCV has it from 4.7 on.

use opencv::Result;
use opencv::core::{Mat, ToInputArray};
use opencv::objdetect::{self, ArucoDetector, DetectorParameters, Dictionary, RefineParameters};
use opencv::prelude::*;

use super::outliner::{Parameters, Search, set_parameters};

pub(super) struct Aruco {
    dictionary: Dictionary,
    detector: ArucoDetector,
}

impl Aruco {
    pub fn new(dictionary: i32, threshold: f64, choice: Parameters) -> Result<Self> {
        let mut parameters = DetectorParameters::default()?;
        set_parameters!(parameters, threshold, choice);
        let dictionary = objdetect::get_predefined_dictionary_i32(dictionary)?;
        let detector = ArucoDetector::new(&dictionary, &parameters, RefineParameters::new_def()?)?;
        Ok(Self { dictionary, detector })
    }

    pub fn search(&self, picture: &impl ToInputArray) -> Result<Search> {
        let mut found = Search::default();
        self.detector.detect_markers(
            picture,
            &mut found.outlines,
            &mut found.ids,
            &mut found.rejected,
        )?;
        Ok(found)
    }

    /// The cells along a marker's side, its black border included.
    pub fn cells(&self) -> i32 {
        self.dictionary.marker_size() + 2
    }

    pub fn draw(&self, id: i32, picture: &mut Mat) -> Result<()> {
        objdetect::generate_image_marker(&self.dictionary, id, self.cells(), picture, 1)
    }
}
