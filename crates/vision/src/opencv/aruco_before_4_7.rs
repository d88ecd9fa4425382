//! OpenCV's ArUco detector, through the interface of version 4.6 and earlier.
//!
//! A cell is one square of a marker's black and white grid.

use opencv::Result;
use opencv::aruco::{self, DetectorParameters, Dictionary};
use opencv::core::{Mat, Ptr, ToInputArray};
use opencv::prelude::*;

use super::aruco_parameters::{ParameterSet, RawDetections, set_parameters};

/// A detector for one dictionary. `aruco.rs` has the same interface.
pub(super) struct Aruco {
    dictionary: Ptr<Dictionary>,
    parameters: Ptr<DetectorParameters>,
}

impl Aruco {
    /// Creates a detector. `dictionary` is OpenCV's constant for it, and `threshold` is the
    /// constant of the adaptive threshold, in grey levels.
    pub fn new(dictionary: i32, threshold: f64, parameter_set: ParameterSet) -> Result<Self> {
        let mut parameters = DetectorParameters::create()?;
        set_parameters!(parameters, threshold, parameter_set);
        Ok(Self { dictionary: aruco::get_predefined_dictionary_i32(dictionary)?, parameters })
    }

    pub fn search(&self, picture: &impl ToInputArray) -> Result<RawDetections> {
        let mut found = RawDetections::default();
        aruco::detect_markers(
            picture,
            &self.dictionary,
            &mut found.quads,
            &mut found.ids,
            &self.parameters,
            &mut found.rejected,
        )?;
        Ok(found)
    }

    /// Returns the number of cells along a marker's side, including its black border.
    pub fn cells(&self) -> i32 {
        self.dictionary.marker_size() + 2
    }

    /// Draws marker `id` into `picture`, with one pixel for each cell.
    pub fn draw(&self, id: i32, picture: &mut Mat) -> Result<()> {
        let border_cells = 1;
        aruco::draw_marker(&self.dictionary, id, self.cells(), picture, border_cells)
    }
}
