//! Runs the two stages of `botfield track`, decoding and tracking, separately, so that the
//! `tracking` benchmark can time each.

use std::path::Path;

use botfield_arena::site::{CameraSettings, DEFAULT_MAINS, Site};
use botfield_core::{Result, WallClock};
use botfield_vision::{
    ColourMode, FieldCalibration, Frame, LiveOptions, OrientationTag, PoseTracker, SearchMode,
    open_source,
};

/// Decodes the recording of a site's first camera, and passes each frame to `on_frame`.
pub fn decode(site_file: &Path, mut on_frame: impl FnMut(Frame)) -> Result<()> {
    let live = LiveOptions {
        clock: WallClock::start(),
        latency: 0.0,
        settings: Box::new(|| CameraSettings::for_mains_frequency(DEFAULT_MAINS)),
        refused: Box::new(|_| {}),
    };
    let site = Site::load(site_file)?;
    let mode = ColourMode::for_site(&site);
    let mut source = open_source(&site.cameras[0].source, OrientationTag::Ignored, mode, live)?;
    while let Some(frame) = source.next_frame()? {
        on_frame(frame);
    }
    Ok(())
}

/// Creates a tracker for a site's first camera. The returned closure takes a frame, and returns
/// how many poses it found.
pub fn tracker(site_file: &Path) -> Result<impl FnMut(Frame) -> Result<usize> + use<>> {
    let site = Site::load(site_file)?;
    let mut tracker = PoseTracker::for_each_camera(
        &site,
        &FieldCalibration::load(&site, site_file)?,
        SearchMode::Inline,
    )?
    .remove(0);
    Ok(move |frame| Ok(tracker.track(frame)?.poses().filter(|(_, pose)| pose.is_ok()).count()))
}
