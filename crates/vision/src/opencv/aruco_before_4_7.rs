//! ArUco as OpenCV had it up to 4.6.

use opencv::Result;
use opencv::aruco::{self, DetectorParameters, Dictionary};
use opencv::core::{Mat, Ptr, ToInputArray};
use opencv::prelude::*;

use super::outliner::{Parameters, Search, set_parameters};

pub(super) struct Aruco {
    dictionary: Ptr<Dictionary>,
    parameters: Ptr<DetectorParameters>,
}

impl Aruco {
    pub fn new(dictionary: i32, threshold: f64, choice: Parameters) -> Result<Self> {
        let mut parameters = DetectorParameters::create()?;
        set_parameters!(parameters, threshold, choice);
        Ok(Self { dictionary: aruco::get_predefined_dictionary_i32(dictionary)?, parameters })
    }

    pub fn search(&self, picture: &impl ToInputArray) -> Result<Search> {
        let mut found = Search::default();
        aruco::detect_markers(
            picture,
            &self.dictionary,
            &mut found.outlines,
            &mut found.ids,
            &self.parameters,
            &mut found.rejected,
        )?;
        Ok(found)
    }

    /// The cells along a marker's side, its black border included.
    pub fn cells(&self) -> i32 {
        self.dictionary.marker_size() + 2
    }

    pub fn draw(&self, id: i32, picture: &mut Mat) -> Result<()> {
        aruco::draw_marker(&self.dictionary, id, self.cells(), picture, 1)
    }
}
