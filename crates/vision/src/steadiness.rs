//! Notices a camera that was bumped, by the anchors' places in its picture.

use botfield_core::{Error, Vec2};

use super::{CalibratedCamera, Detection, Warp};

/// How far an anchor may seem to move, in metres or in pixels, whichever is more. Less would pause
/// a match for a mount that sways, and more lets poses be that wrong.
const TOLERANCE: (f64, f64) = (0.003, 1.5);

pub fn moved_camera() -> Error {
    Error::input("it has moved since it was calibrated")
        .hint("put it back and uncover its anchors, or run `botfield calibrate field` again")
}

pub(crate) struct Steadiness {
    anchors: Vec<Anchor>,
}

struct Anchor {
    id: u32,
    warp: Warp,
    metres_a_pixel: f64,
    /// When it was last seen.
    was_astray: bool,
}

impl Steadiness {
    pub fn new(camera: &CalibratedCamera) -> Self {
        let anchors = camera.anchors.iter().filter_map(|anchor| {
            let (id, warp) = (anchor.id, anchor.warp());
            let (_, size) = camera.model().fit_square(warp, 0.0)?;
            Some(Anchor {
                id,
                warp,
                metres_a_pixel: size / warp.extent().min_element(),
                was_astray: false,
            })
        });
        Self { anchors: anchors.collect() }
    }

    /// At the anchor that the camera sees worst.
    pub(super) fn metres_a_pixel(&self) -> f64 {
        self.anchors.iter().map(|anchor| anchor.metres_a_pixel).fold(0.0, f64::max)
    }

    pub(super) fn hints(&self) -> Vec<(u32, Warp)> {
        self.anchors.iter().map(|anchor| (anchor.id, anchor.warp)).collect()
    }

    /// The anchors in sight vote, so one that is covered or kicked away changes nothing. One that was
    /// astray keeps its vote until it is seen back in place.
    pub fn has_moved(&mut self, found: &[Detection]) -> bool {
        let (mut astray, mut in_place) = (0, 0);
        for Anchor { id, warp, metres_a_pixel, was_astray } in &mut self.anchors {
            let shift = |found: &Detection| {
                found.warp.pixel(Vec2::ZERO).0.distance(warp.pixel(Vec2::ZERO).0)
            };
            if let Some(pixels) =
                found.iter().filter(|found| found.id == *id).map(shift).reduce(f64::min)
            {
                *was_astray = pixels > (TOLERANCE.0 / *metres_a_pixel).max(TOLERANCE.1);
                in_place += usize::from(!*was_astray);
            }
            astray += usize::from(*was_astray);
        }
        astray > in_place || (astray == in_place && astray >= 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pixel;
    use crate::warp::SQUARE;

    #[test]
    fn a_bump_moves_most_anchors_and_a_robot_or_a_kick_only_some() {
        let warp = |id: u32, shift: f64| {
            Warp::onto(
                SQUARE.map(|corner| Pixel(corner * 60.0 + 200.0 * f64::from(id) + Vec2::X * shift)),
            )
        };
        let anchors = (0..4).map(|id| Anchor {
            id,
            warp: warp(id, 0.0),
            metres_a_pixel: 0.001,
            was_astray: false,
        });
        let mut steadiness = Steadiness { anchors: anchors.collect() };
        let mut has_moved = |shifts: &[f64]| {
            let found =
                shifts.iter().zip(0..).map(|(shift, id)| Detection::sample(id, warp(id, *shift)));
            steadiness.has_moved(&found.collect::<Vec<_>>())
        };
        assert!(!has_moved(&[2.5; 4]) && !has_moved(&[0.0]) && !has_moved(&[]));
        assert!(!has_moved(&[0.0, 0.0, 0.0, 40.0]) && !has_moved(&[0.0]), "one was kicked");
        assert!(has_moved(&[0.0, 0.0, 8.0, 8.0]), "it was twisted about one end");
        assert!(has_moved(&[]) && has_moved(&[0.0, 0.0]), "covering the anchors mends nothing");
        assert!(!has_moved(&[0.0; 4]), "it was put back");
    }
}
