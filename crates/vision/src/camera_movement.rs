//! Detects that a camera has moved since calibration, from the anchors' positions in its picture.
//!
//! Anchors are markers fixed to the floor at measured positions. A `warp` is the homography from a
//! marker's unit square to the picture.

use botfield_core::{Error, Vec2};

use super::{CalibratedCamera, Detection, Homography};

/// How far an anchor may appear to shift, in metres. Less would pause a match for a mount that
/// sways, and more lets poses be that wrong.
const MAX_SHIFT_METRES: f64 = 0.003;
/// A shift of up to this many pixels is always allowed, however many metres that is.
const MAX_SHIFT_PIXELS: f64 = 1.5;
/// A tied vote means that the camera has moved, if at least this many anchors are displaced.
const MIN_DISPLACED_IN_A_TIE: usize = 2;

/// Returns the error for a camera that has moved since it was calibrated.
pub fn camera_moved_error() -> Error {
    Error::input("it has moved since it was calibrated")
        .hint("put it back and uncover its anchors, or run `botfield calibrate field` again")
}

/// Compares the anchors that a camera detects with where it saw them during calibration.
pub(crate) struct MovementDetector {
    anchors: Vec<ReferenceAnchor>,
}

struct ReferenceAnchor {
    id: u32,
    warp: Homography,
    metres_per_pixel: f64,
    /// Whether the anchor was displaced when it was last seen.
    was_displaced: bool,
}

impl MovementDetector {
    pub fn new(camera: &CalibratedCamera) -> Self {
        let anchors = camera.anchors.iter().filter_map(|anchor| {
            let id = anchor.id;
            let warp = anchor.homography();
            let floor_height = 0.0;
            let (_, size) = camera.model().fit_square(warp, floor_height)?;
            Some(ReferenceAnchor {
                id,
                warp,
                metres_per_pixel: size / warp.extent().min_element(),
                was_displaced: false,
            })
        });
        Self { anchors: anchors.collect() }
    }

    /// Returns the coarsest image scale among the anchors.
    pub(super) fn metres_per_pixel(&self) -> f64 {
        self.anchors.iter().map(|anchor| anchor.metres_per_pixel).fold(0.0, f64::max)
    }

    /// Returns each anchor's id and its expected place in the picture.
    pub(super) fn hints(&self) -> Vec<(u32, Homography)> {
        self.anchors.iter().map(|anchor| (anchor.id, anchor.warp)).collect()
    }

    /// Whether the camera has moved. The visible anchors vote, so one that is covered or kicked
    /// away changes nothing. A displaced anchor keeps its vote until it is seen back in place.
    pub fn has_moved(&mut self, found: &[Detection]) -> bool {
        let mut displaced = 0;
        let mut in_place = 0;
        for ReferenceAnchor { id, warp, metres_per_pixel, was_displaced } in &mut self.anchors {
            let shift = |found: &Detection| {
                found.warp.pixel(Vec2::ZERO).0.distance(warp.pixel(Vec2::ZERO).0)
            };
            if let Some(pixels) =
                found.iter().filter(|found| found.id == *id).map(shift).reduce(f64::min)
            {
                *was_displaced =
                    pixels > (MAX_SHIFT_METRES / *metres_per_pixel).max(MAX_SHIFT_PIXELS);
                in_place += usize::from(!*was_displaced);
            }
            displaced += usize::from(*was_displaced);
        }
        displaced > in_place || (displaced == in_place && displaced >= MIN_DISPLACED_IN_A_TIE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pixel;
    use crate::homography::UNIT_SQUARE;

    #[test]
    fn a_camera_has_moved_if_most_anchors_shift_but_not_if_one_is_kicked_or_covered() {
        let warp = |id: u32, shift: f64| {
            Homography::onto(
                UNIT_SQUARE
                    .map(|corner| Pixel(corner * 60.0 + 200.0 * f64::from(id) + Vec2::X * shift)),
            )
        };
        let anchors = (0..4).map(|id| ReferenceAnchor {
            id,
            warp: warp(id, 0.0),
            metres_per_pixel: 0.001,
            was_displaced: false,
        });
        let mut movement_detector = MovementDetector { anchors: anchors.collect() };
        // Anchor i is seen shifted by `shifts[i]` pixels of 1 mm each. Those not listed are
        // covered.
        let mut has_moved = |shifts: &[f64]| {
            let found =
                shifts.iter().zip(0..).map(|(shift, id)| Detection::sample(id, warp(id, *shift)));
            movement_detector.has_moved(&found.collect::<Vec<_>>())
        };
        assert!(!has_moved(&[2.5; 4]) && !has_moved(&[0.0]) && !has_moved(&[]));
        assert!(!has_moved(&[0.0, 0.0, 0.0, 40.0]) && !has_moved(&[0.0]), "one was kicked");
        assert!(has_moved(&[0.0, 0.0, 8.0, 8.0]), "it was twisted about one end");
        assert!(has_moved(&[]) && has_moved(&[0.0, 0.0]), "covering the anchors mends nothing");
        assert!(!has_moved(&[0.0; 4]), "it was put back");
    }
}
