//! Decodes and tracks a recording as `track` does, one stage at a time.

use std::path::Path;
use std::sync::Arc;

use botfield_arena::site::{CameraSettings, Site, USUAL_MAINS};
use botfield_core::{Result, WallClock};
use botfield_vision::{
    Calibration, Frame, LiveOptions, OrientationTag, Searching, Tracker, open_source,
};
use image::GrayImage;

/// Decodes each frame of a site's first camera, as `track` does.
pub fn decode(site_file: &Path, mut take: impl FnMut(Arc<GrayImage>)) -> Result<()> {
    let live = LiveOptions {
        clock: WallClock::start(),
        latency: 0.0,
        settings: Box::new(|| CameraSettings::under_lamps(USUAL_MAINS)),
        refused: Box::new(|_| {}),
    };
    let mut source =
        open_source(&Site::load(site_file)?.cameras[0].source, OrientationTag::Ignored, live)?;
    while let Some(frame) = source.next_frame()? {
        take(frame.picture);
    }
    Ok(())
}

/// A new tracker for that camera. It takes a picture and its time, and counts the poses it finds.
pub fn tracker(
    site_file: &Path,
) -> Result<impl FnMut(Arc<GrayImage>, f64) -> Result<usize> + use<>> {
    let site = Site::load(site_file)?;
    let mut tracker =
        Tracker::for_each(&site, &Calibration::load(&site, site_file)?, Searching::InStep)?
            .remove(0);
    Ok(move |picture, time| {
        Ok(tracker
            .look(Frame { picture, time })?
            .markers
            .iter()
            .filter(|(_, pose)| pose.is_ok())
            .count())
    })
}
