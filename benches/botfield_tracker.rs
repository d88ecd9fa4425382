//! Runs the two stages of `botfield track`, decoding and tracking, separately, so that the
//! `tracking` benchmark can time each.

use std::path::Path;
use std::sync::Arc;

use botfield_arena::site::{CameraSettings, DEFAULT_MAINS, Site};
use botfield_core::{Result, WallClock};
use botfield_vision::{
    FieldCalibration, Frame, LiveOptions, OrientationTag, PoseTracker, SearchMode, open_source,
};
use image::GrayImage;

/// Decodes the recording of a site's first camera, and passes each frame to `on_frame`.
pub fn decode(site_file: &Path, mut on_frame: impl FnMut(Arc<GrayImage>)) -> Result<()> {
    let live = LiveOptions {
        clock: WallClock::start(),
        latency: 0.0,
        settings: Box::new(|| CameraSettings::for_mains_frequency(DEFAULT_MAINS)),
        refused: Box::new(|_| {}),
    };
    let mut source =
        open_source(&Site::load(site_file)?.cameras[0].source, OrientationTag::Ignored, live)?;
    while let Some(frame) = source.next_frame()? {
        on_frame(frame.picture);
    }
    Ok(())
}

/// Creates a tracker for a site's first camera. The returned closure takes a frame and its time in
/// seconds, and returns how many poses it found.
pub fn tracker(
    site_file: &Path,
) -> Result<impl FnMut(Arc<GrayImage>, f64) -> Result<usize> + use<>> {
    let site = Site::load(site_file)?;
    let mut tracker = PoseTracker::for_each_camera(
        &site,
        &FieldCalibration::load(&site, site_file)?,
        SearchMode::Inline,
    )?
    .remove(0);
    Ok(move |picture, time| {
        Ok(tracker
            .track(Frame { picture, time })?
            .markers
            .iter()
            .filter(|(_, pose)| pose.is_ok())
            .count())
    })
}
