//! Warns during tracking if a marker's size or height isn't what the site file says. That file
//! describes the arena's setup.

use botfield_arena::site::Site;
use tracing::warn;

use crate::calibrate::SizeMonitor;
use crate::{CalibratedCamera, Feed, FeedEvent, TrackedFrame};

/// Logs warnings about marker sizes for one camera. When dropped, it also checks the markers that
/// were seen in only a few frames.
pub struct SizeWarnings {
    camera: String,
    monitor: SizeMonitor,
}

impl SizeWarnings {
    pub(crate) fn new(site: &Site, camera: &CalibratedCamera) -> Self {
        Self { camera: camera.name.clone(), monitor: SizeMonitor::new(site, camera) }
    }

    /// Measures the markers in a frame, and warns of any that now prove to have the wrong size.
    pub fn observe(&mut self, tracked: &TrackedFrame) {
        let messages = self.monitor.observe(tracked);
        self.warn(&messages);
    }

    /// Wraps `feed` so that each of its frames is observed.
    pub(crate) fn watching(self, feed: impl Feed + 'static) -> Box<dyn Feed> {
        Box::new(WatchedFeed { feed, sizes: self })
    }

    fn warn(&self, messages: &[String]) {
        for message in messages {
            let message = message.replace('\n', "\n  ");
            warn!("camera \"{}\": {message}", self.camera);
        }
    }
}

impl Drop for SizeWarnings {
    fn drop(&mut self) {
        let messages = self.monitor.finish();
        self.warn(&messages);
    }
}

struct WatchedFeed<F> {
    feed: F,
    sizes: SizeWarnings,
}

impl<F: Feed> Feed for WatchedFeed<F> {
    fn poll(&mut self) -> Option<FeedEvent> {
        let event = self.feed.poll();
        if let Some(FeedEvent::Frame(tracked)) = &event {
            self.sizes.observe(tracked);
        }
        event
    }
}
