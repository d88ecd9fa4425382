//! Reads a lens from the files that other tools write, and writes it as ROS `camera_info` YAML.

mod entries;
mod formats;
mod keys;
#[cfg(test)]
mod tests;

use std::path::Path;

use botfield_core::Result;
use botfield_core::files::{Backup, write_with_backup};
use entries::{LensEntries, ModelFallback};

use super::{Lens, LensModel};

impl Lens {
    /// Loads the lens file of an arena's camera. Four coefficients with no model are read as a
    /// pinhole's where that is plausible, because `calibrate field` then checks that against
    /// markers at known positions.
    pub fn load(path: &Path) -> Result<Self> {
        Self::read(path, None, ModelFallback::AssumePinhole)
    }

    /// Imports another tool's lens file. `model` is used if the file names none. No model is
    /// guessed, since the file that is saved from the result states it as a fact. `second` is the
    /// other half of a pair of `.npy` files.
    pub fn import(path: &Path, second: Option<&Path>, model: Option<LensModel>) -> Result<Self> {
        Self::read(
            path,
            second,
            model.map_or(ModelFallback::RefuseIfAmbiguous, ModelFallback::Given),
        )
    }

    fn read(path: &Path, second: Option<&Path>, fallback: ModelFallback) -> Result<Self> {
        let document = formats::open(path, second)?;
        LensEntries::of(document.values())
            .lens(fallback)
            .map_err(|invalid| document.error_for(invalid))
    }

    /// Writes the lens as ROS `camera_info` YAML, and returns the backup of any older file.
    pub fn save(&self, path: &Path) -> Result<Option<Backup>> {
        let Self { width, height, fx, fy, cx, cy, .. } = *self;
        let matrix = |name: &str, rows: usize, data: &[f64]| {
            // Without a point or with an exponent, YAML 1.1 readers would take a number for text.
            let numbers = data
                .iter()
                .map(|n| if n.fract() == 0.0 { format!("{n:.1}") } else { n.to_string() });
            let columns = data.len() / rows;
            let numbers = numbers.collect::<Vec<_>>().join(", ");
            format!("{name}:\n  rows: {rows}\n  cols: {columns}\n  data: [{numbers}]\n")
        };
        let model = match (self.model, self.coefficients().len()) {
            (LensModel::Fisheye, _) => "equidistant",
            (_, 5) => "plumb_bob",
            _ => "rational_polynomial",
        };
        let text = [
            format!(
                "version: 1\nimage_width: {width}\nimage_height: {height}\ncamera_name: camera\n"
            ),
            matrix("camera_matrix", 3, &[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0]),
            format!("distortion_model: {model}\n"),
            matrix("distortion_coefficients", 1, self.coefficients()),
            matrix("rectification_matrix", 3, &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]),
            matrix(
                "projection_matrix",
                3,
                &[fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0],
            ),
            self.covered_radius
                .map(|pixels| format!("covered_radius: {pixels}\n"))
                .unwrap_or_default(),
        ];
        write_with_backup(path, text.concat().as_bytes())
    }
}
