//! How high a camera must hang over a field, and how large the markers must then be.

use std::fmt;

use botfield_arena::site::Resolution;
use botfield_core::Size;
use serde::Serialize;

/// A larger marker fits on few robots.
const LARGE_MARKER: f64 = 0.12;
/// The share by which the view is larger than the field, for a mount that is a little askew.
const SPARE: f64 = 1.1;
/// Pixels to a marker's cell that leave room for blur, and for the smaller picture at a wide lens's edge.
pub(super) const GOOD_CELL: f64 = 7.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Mounting {
    /// Metres from the floor to the lens.
    pub height: f64,
    /// Metres along a marker's black square.
    pub marker_size: f64,
    /// On the floor.
    pub mm_a_pixel: f64,
}

impl Mounting {
    /// `diagonal_view` is in radians. Markers have `cells` to a side, and ride at `marker_height`.
    pub fn plan(
        field: Size,
        Resolution(width, height): Resolution,
        diagonal_view: f64,
        cells: usize,
        marker_height: f64,
    ) -> Self {
        let (long, short) = (f64::from(width.max(height)), f64::from(width.min(height)));
        let focal = long.hypot(short) / 2.0 / (diagonal_view / 2.0).tan();
        let metres_a_pixel = (field.width.max(field.height) / long)
            .max(field.width.min(field.height) / short)
            * SPARE;
        let height = round_up(metres_a_pixel * focal + marker_height, 20.0);
        Self {
            height,
            marker_size: round_up(GOOD_CELL * cells as f64 * height / focal, 200.0),
            mm_a_pixel: (height / focal * 1e5).round() / 100.0,
        }
    }
}

/// To the next of `steps` in a metre.
pub(super) fn round_up(metres: f64, steps: f64) -> f64 {
    (metres * steps - 1e-9).ceil() / steps
}

impl fmt::Display for Mounting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { height, marker_size, mm_a_pixel } = self;
        writeln!(
            f,
            "Hang the lens {height:.2} m above the field's middle, with the picture's long side along the field's."
        )?;
        write!(f, "A pixel is then {mm_a_pixel} mm, so make markers of {marker_size} m or more.")?;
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
        // 4 × 3 m and its tenth to spare have a diagonal of 5.5 m.
        let field = Size { width: 3.0, height: 4.0 };
        let plan =
            Mounting::plan(field, Resolution(1600, 1200), std::f64::consts::FRAC_PI_2, 6, 0.1);
        assert_eq!(plan, Mounting { height: 2.85, marker_size: 0.12, mm_a_pixel: 2.85 });
    }
}
