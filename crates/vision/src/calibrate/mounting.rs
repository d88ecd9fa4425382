//! How high a camera must hang over a field, and how large the markers must then be.
//!
//! A cell is one square of a marker's black and white grid.

use std::fmt;

use botfield_arena::site::Resolution;
use botfield_core::Size;
use serde::Serialize;

/// The marker side in metres above which few robots have room for it.
const LARGE_MARKER: f64 = 0.12;
/// The factor by which the view exceeds the field, to allow for a mount that is a little askew.
const VIEW_MARGIN: f64 = 1.1;
/// A cell size in pixels that leaves room for blur, and for the lower resolution at a wide lens's
/// edge.
pub(super) const GOOD_CELL_PIXELS: f64 = 7.0;
/// A camera's height is rounded up to a multiple of 5 cm.
const HEIGHT_STEPS_PER_METRE: f64 = 20.0;
/// A marker's side is rounded up to a multiple of 5 mm.
const MARKER_STEPS_PER_METRE: f64 = 200.0;

/// The recommended camera height and marker size for a field.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Mounting {
    /// The height of the lens above the floor, in metres.
    pub height: f64,
    /// The side of a marker's black square, in metres.
    pub(crate) marker_size: f64,
    /// The size of a pixel on the floor, in millimetres.
    #[serde(rename = "mm_a_pixel")]
    pub(crate) mm_per_pixel: f64,
}

impl Mounting {
    /// Plans a camera's mounting. `diagonal_view` is its diagonal field of view in radians. Markers
    /// have `cells` to a side, and are `marker_height` metres above the floor.
    pub fn recommend(
        field: Size,
        Resolution(width, height): Resolution,
        diagonal_view: f64,
        cells: usize,
        marker_height: f64,
    ) -> Self {
        let long = f64::from(width.max(height));
        let short = f64::from(width.min(height));
        let focal = long.hypot(short) / 2.0 / (diagonal_view / 2.0).tan();
        let metres_per_pixel = (field.width.max(field.height) / long)
            .max(field.width.min(field.height) / short)
            * VIEW_MARGIN;
        let height = round_up(metres_per_pixel * focal + marker_height, HEIGHT_STEPS_PER_METRE);
        Self {
            height,
            marker_size: round_up_marker_size(GOOD_CELL_PIXELS * cells as f64 * height / focal),
            mm_per_pixel: (height / focal * 1e5).round() / 100.0,
        }
    }
}

/// Rounds a marker's side, in metres, up to a multiple of 5 mm.
pub(super) fn round_up_marker_size(metres: f64) -> f64 {
    round_up(metres, MARKER_STEPS_PER_METRE)
}

/// Rounds a length up to a multiple of 1/`steps_per_metre` metres.
fn round_up(metres: f64, steps_per_metre: f64) -> f64 {
    (metres * steps_per_metre - 1e-9).ceil() / steps_per_metre
}

impl fmt::Display for Mounting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { height, marker_size, mm_per_pixel } = self;
        writeln!(
            f,
            "Hang the lens {height:.2} m above the field's middle, with the picture's long side along the field's."
        )?;
        write!(
            f,
            "A pixel is then {mm_per_pixel} mm, so make markers of {marker_size} m or more."
        )?;
        if *marker_size > LARGE_MARKER {
            write!(
                f,
                "\nFor smaller ones, take a higher resolution, or give each of two cameras half the field and 0.3 m more."
            )?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_right_angle_of_view_sees_twice_its_distance_along_the_diagonal() {
        // With its 10% margin, a field of 4 × 3 m has a diagonal of 5.5 m.
        let field = Size { width: 3.0, height: 4.0 };
        let diagonal_view = std::f64::consts::FRAC_PI_2;
        let cells = 6;
        let marker_height = 0.1;
        let plan =
            Mounting::recommend(field, Resolution(1600, 1200), diagonal_view, cells, marker_height);
        assert_eq!(plan, Mounting { height: 2.85, marker_size: 0.12, mm_per_pixel: 2.85 });
    }
}
