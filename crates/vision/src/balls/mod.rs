//! Tracks plain coloured balls, which have no markers.
//!
//! Every frame is searched whole, so a ball is found at once wherever it is put. `seeds` scans for
//! its colour, `shape_fit` fits its outline there, and `association` decides which outlines are the
//! site's balls. The site is the arena's setup, as its site file describes it.

mod association;
mod blobs;
mod colour_model;
mod detector;
mod edges;
mod seeds;
mod shape_fit;
mod surroundings;
#[cfg(test)]
mod test_scene;
#[cfg(test)]
mod tests;
mod track;
mod tracker;

pub(crate) use blobs::SCALE_RANGE;
pub(crate) use colour_model::ColourModel;
pub use detector::{BallDetector, SeenBall};
pub(crate) use surroundings::outline_of;
pub use tracker::TrackedBalls;
pub(crate) use tracker::{BallTracker, SharedAssociations};
