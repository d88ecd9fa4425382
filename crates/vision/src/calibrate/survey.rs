//! Collects a camera's detections of a site's markers over several frames.
//!
//! The site is the arena's setup, as its site file describes it. Its markers are those of robots
//! and obstacles, and its anchors, which are fixed to the floor for calibration. A print is one
//! physical copy of a marker. A `warp` is the homography from a marker's unit square to the
//! picture.

use std::collections::BTreeMap;

use botfield_arena::site::Site;
use botfield_core::statistics::median;
use botfield_core::{Error, Result, Vec2};

use crate::{
    Detection, Frame, FrameSource, Homography, Pixel, Reversal, SearchMode, TemplateTracker,
};

/// How many frames are read. Their median removes the noise, and a robot that drives by.
const FRAMES: usize = 30;

/// One camera's detections of a site's markers over several frames.
pub struct MarkerSurvey {
    /// The last frame that was read.
    pub(crate) last_frame: Frame,
    /// How many frames were read.
    pub(super) frames: usize,
    /// The detections by marker id, then by frame in which it was seen, then by print.
    pub(super) markers: BTreeMap<u32, Vec<Vec<Detection>>>,
    /// One of the site's markers that is mirrored or inverted, if any is.
    pub(super) reversed: Option<(u32, Reversal)>,
}

impl MarkerSurvey {
    /// Reads frames from `source` and detects the markers. `each_frame` is called with every frame.
    pub fn capture(
        site: &Site,
        source: &mut dyn FrameSource,
        mut each_frame: impl FnMut(&Frame),
    ) -> Result<Self> {
        let ids: Vec<u32> = site
            .anchors
            .iter()
            .map(|anchor| anchor.id)
            .chain(site.markers().map(|marker| marker.id))
            .collect();
        // Read all frames first, so that a slow search makes no live camera skip any.
        let frames = std::iter::from_fn(|| source.next_frame().transpose()).take(FRAMES);
        let frames: Vec<Frame> = frames.collect::<Result<_>>()?;
        let smallest_side = None;
        let mut tracker =
            TemplateTracker::new(site.dictionary, ids.clone(), smallest_side, SearchMode::Inline)?;
        let mut markers = BTreeMap::<_, Vec<_>>::new();
        for frame in &frames {
            each_frame(frame);
            let hints = [];
            for prints in tracker.track(frame, &hints, &ids)?.chunk_by(|a, b| a.id == b.id) {
                markers.entry(prints[0].id).or_default().push(prints.to_vec());
            }
        }
        let last_frame =
            frames.last().cloned().ok_or_else(|| Error::input("it gives no picture"))?;
        let reversed = tracker.reversed().next();
        Ok(Self { last_frame, frames: frames.len(), markers, reversed })
    }

    /// Returns advice on anchors that were not detected.
    pub(super) fn missing_anchor_advice(&self, site: &Site) -> String {
        match self.reversed {
            Some((id, reversal)) => format!("marker {id} {}", reversal.explanation()),
            None => format!(
                "check that they are in view, uncovered, sharp, and printed from dictionary {}",
                site.dictionary
            ),
        }
    }

    /// Returns the marker's detection in each frame that showed it.
    pub(super) fn observations(&self, id: u32) -> impl Iterator<Item = &Detection> + Clone {
        self.markers.get(&id).into_iter().flatten().map(|prints| &prints[0])
    }

    /// Returns the homography of a marker's median corners, if it was in at least a sixth of the
    /// frames.
    pub(super) fn median_warp(&self, id: u32) -> Option<Homography> {
        let corners = self.observations(id).map(|found| found.warp.corners());
        let corner = |index: usize| {
            Pixel(Vec2::from(
                [0, 1].map(|axis| median(corners.clone().map(|corners| corners[index].0[axis]))),
            ))
        };
        (corners.clone().count() * 6 >= self.frames)
            .then(|| Homography::onto(std::array::from_fn(corner)))
    }

    /// Whether a third of the frames or more show the marker twice.
    pub(super) fn is_duplicated(&self, id: u32) -> bool {
        let doubles = self.markers.get(&id).into_iter().flatten().filter(|prints| prints.len() > 1);
        doubles.count() * 3 >= self.frames
    }
}
