//! An axis-aligned rectangle in the fish game's pool, such as a goal or a penalty area.

use botfield_core::{Vec2, Wall};
use serde::Serialize;

/// How far a disc may stick out of an area and still count as inside, in metres. A ball that is
/// pressed against a wall sinks into it slightly.
const CONTAINMENT_TOLERANCE: f64 = 0.0006;

/// An axis-aligned rectangle.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct Area {
    /// The x of its centre, in metres.
    pub x: f64,
    /// The y of its centre, in metres.
    pub y: f64,
    /// Its extent along x, in metres.
    pub width: f64,
    /// Its extent along y, in metres.
    pub height: f64,
}

impl Area {
    pub(super) fn new(centre: Vec2, extent: Vec2) -> Self {
        Self { x: centre.x, y: centre.y, width: extent.x, height: extent.y }
    }

    pub(super) fn centre(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    pub(super) fn extent(self) -> Vec2 {
        Vec2::new(self.width, self.height)
    }

    /// Returns a wall that fills the area.
    pub(super) fn to_wall(self) -> Wall {
        Wall::boxed(self.centre(), self.extent())
    }

    /// Returns whether the whole of a disc lies in the area.
    pub(super) fn contains_disc(self, centre: Vec2, radius: f64) -> bool {
        let overhang = (centre - self.centre()).abs() + radius - self.extent() / 2.0;
        overhang.max_element() <= CONTAINMENT_TOLERANCE
    }

    pub(super) fn contains_point(self, point: Vec2) -> bool {
        self.contains_disc(point, 0.0)
    }
}
