//! Where a projector hangs over the field, and the sizes of the markers that it must not light.
//!
//! Markers are the printed tags that cameras track. The *site* is the description of an arena's
//! hardware, and its *anchors* are markers fixed on the floor for calibration.

use std::sync::Arc;

use botfield_arena::site::{Marker, Site};
use botfield_core::Vec2;
use botfield_core::paint::Mesh;

/// The distance from a marker's centre to a corner of its white margin, as a multiple of the
/// marker's side length.
const MARKER_RADIUS_PER_SIDE: f64 = 0.95;

/// A disc that covers a marker and its white margin, and is projected in black.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct MarkerMask {
    /// The disc's radius, in metres.
    pub radius: f64,
    /// The marker's height above the floor, in metres.
    pub height: f64,
}

/// A calibrated projector over a site.
pub struct ProjectorGeometry {
    /// A grid of points that maps the field into the projector's picture.
    pub(super) mesh: Arc<Mesh>,
    /// The time from sending a frame until its light reaches the floor, in seconds.
    pub delay: f64,
    /// The point of the field that is under the lens, in metres.
    pub(super) lens_position: Vec2,
    /// The height of the lens above the floor, in metres.
    pub(super) lens_height: f64,
    /// A mask that is large enough for any robot's marker, since a spare may replace a robot.
    pub(super) robot_mask: MarkerMask,
    /// A mask that is large enough for any obstacle's marker.
    pub(super) obstacle_mask: MarkerMask,
    /// The position and the mask of each anchor marker.
    pub(super) anchor_masks: Vec<(Vec2, MarkerMask)>,
}

impl ProjectorGeometry {
    /// Describes a projector whose picture holds the field at `mesh`, and is `delay` seconds late.
    ///
    /// If the site doesn't say where it hangs, `fallback_position` gives x, y and height in metres.
    pub fn new(site: &Site, mesh: Mesh, delay: f64, fallback_position: [f64; 3]) -> Self {
        // A mask is centred on the body, so it grows by the marker's offset from that centre.
        let mask_covering = |markers: &mut dyn Iterator<Item = Marker>| {
            markers.fold(MarkerMask::default(), |mask, marker| MarkerMask {
                radius: mask
                    .radius
                    .max(marker.size * MARKER_RADIUS_PER_SIDE + marker.offset.position().length()),
                height: mask.height.max(marker.height),
            })
        };
        let [x, y, height] =
            site.projector.map_or(fallback_position, |lens| [lens.x, lens.y, lens.height]);
        let anchors = site.anchors.iter().map(|anchor| {
            (
                Vec2::new(anchor.x, anchor.y),
                MarkerMask { radius: anchor.size * MARKER_RADIUS_PER_SIDE, height: 0.0 },
            )
        });
        Self {
            mesh: Arc::new(mesh),
            delay,
            lens_position: Vec2::new(x, y),
            lens_height: height,
            robot_mask: mask_covering(&mut site.robots.iter().map(|robot| robot.marker)),
            obstacle_mask: mask_covering(
                &mut site.obstacles.iter().map(|obstacle| obstacle.marker),
            ),
            anchor_masks: anchors.collect(),
        }
    }
}
