//! Warns while a site is tracked if a marker's size or height isn't what the site file says.

use botfield_arena::site::Site;
use tracing::warn;

use crate::calibrate::SizeMonitor;
use crate::{CalibratedCamera, Feed, FeedEvent, TrackedFrame};

/// For one camera. When it is dropped, it judges the markers that a short recording only glimpsed.
pub struct SizeWarnings {
    camera: String,
    monitor: SizeMonitor,
}

impl SizeWarnings {
    pub fn new(site: &Site, camera: &CalibratedCamera) -> Self {
        Self { camera: camera.name.clone(), monitor: SizeMonitor::new(site, camera) }
    }

    pub fn observe(&mut self, look: &TrackedFrame) {
        let misfits = self.monitor.observe(look);
        self.warn(&misfits);
    }

    /// The same feed, with each of its frames observed.
    pub fn watching(self, feed: impl Feed + 'static) -> Box<dyn Feed> {
        Box::new(WatchedFeed { feed, sizes: self })
    }

    fn warn(&self, misfits: &[String]) {
        for misfit in misfits {
            let misfit = misfit.replace('\n', "\n  ");
            warn!("camera \"{}\": {misfit}", self.camera);
        }
    }
}

impl Drop for SizeWarnings {
    fn drop(&mut self) {
        let misfits = self.monitor.finish();
        self.warn(&misfits);
    }
}

struct WatchedFeed<F> {
    feed: F,
    sizes: SizeWarnings,
}

impl<F: Feed> Feed for WatchedFeed<F> {
    fn poll(&mut self) -> Option<FeedEvent> {
        let news = self.feed.poll();
        if let Some(FeedEvent::Look(look)) = &news {
            self.sizes.observe(look);
        }
        news
    }
}
