//! Feeds: a frame source joined to its tracker, which the arena polls without blocking.

use std::time::Duration;

use botfield_core::{Error, Result};

use super::latest_value::LatestValue;
use super::{Frame, FrameSource, PoseTracker, TrackedFrame};

/// The pause after a source has given no frame.
const IDLE_PAUSE: Duration = Duration::from_millis(20);

/// What a [`Feed`] reports.
pub enum FeedEvent {
    /// A new frame was tracked.
    Frame(TrackedFrame),
    /// Capture or tracking failed. The feed may recover.
    Failed(Error),
    /// The recording has no more frames.
    Ended,
}

/// A non-blocking source of tracked frames from one camera.
pub trait Feed {
    /// Returns the newest event since the last call, if any. Never blocks.
    fn poll(&mut self) -> Option<FeedEvent>;
}

fn track_to_event(tracker: &mut PoseTracker, frame: Result<Option<Frame>>) -> FeedEvent {
    match frame.and_then(|frame| frame.map(|frame| tracker.track(frame)).transpose()) {
        Ok(Some(tracked)) => FeedEvent::Frame(tracked),
        Ok(None) => FeedEvent::Ended,
        Err(error) => FeedEvent::Failed(error),
    }
}

/// Tracks on a thread of its own, so that a slow frame never delays a tick of the game loop.
pub struct ThreadedFeed(LatestValue<FeedEvent>);

impl ThreadedFeed {
    /// Starts a thread that reads frames from `source` and tracks them.
    pub fn new(mut source: Box<dyn FrameSource>, mut tracker: PoseTracker) -> Self {
        Self(LatestValue::spawn(move || {
            let frame = source.next_frame();
            // A recording that is over or damaged returns at once, so this would otherwise spin.
            if !matches!(frame, Ok(Some(_))) {
                std::thread::sleep(IDLE_PAUSE);
            }
            track_to_event(&mut tracker, frame)
        }))
    }
}

impl Feed for ThreadedFeed {
    fn poll(&mut self) -> Option<FeedEvent> {
        self.0.take(Duration::ZERO)
    }
}

/// Tracks within the poll, so that a run on a simulated clock repeats exactly.
pub struct InlineFeed {
    /// Returns the next frame, or `None` if none is due yet.
    pub frame_if_due: Box<dyn FnMut() -> Option<Frame>>,
    /// Tracks each frame.
    pub tracker: PoseTracker,
}

impl Feed for InlineFeed {
    fn poll(&mut self) -> Option<FeedEvent> {
        (self.frame_if_due)().map(|frame| track_to_event(&mut self.tracker, Ok(Some(frame))))
    }
}
