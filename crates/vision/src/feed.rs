//! A camera and its tracker, as the arena polls them.

use std::time::Duration;

use botfield_core::{Error, Result};

use super::latest::Latest;
use super::{Frame, FrameSource, TrackedFrame, Tracker};

pub enum FeedEvent {
    Look(TrackedFrame),
    Trouble(Error),
    /// A recording is over.
    Ended,
}

pub trait Feed {
    /// The newest thing that happened since the last call. It never waits.
    fn poll(&mut self) -> Option<FeedEvent>;
}

fn news(tracker: &mut Tracker, frame: Result<Option<Frame>>) -> FeedEvent {
    match frame.and_then(|frame| frame.map(|frame| tracker.look(frame)).transpose()) {
        Ok(Some(look)) => FeedEvent::Look(look),
        Ok(None) => FeedEvent::Ended,
        Err(error) => FeedEvent::Trouble(error),
    }
}

/// Tracks on a thread of its own, so that a slow frame never delays a tick.
pub struct ThreadedFeed(Latest<FeedEvent>);

impl ThreadedFeed {
    pub fn new(mut source: Box<dyn FrameSource>, mut tracker: Tracker) -> Self {
        Self(Latest::spawn(move || {
            let frame = source.next_frame();
            // A recording that is over or damaged says so at once, every time.
            if !matches!(frame, Ok(Some(_))) {
                std::thread::sleep(Duration::from_millis(20));
            }
            news(&mut tracker, frame)
        }))
    }
}

impl Feed for ThreadedFeed {
    fn poll(&mut self) -> Option<FeedEvent> {
        self.0.take(Duration::ZERO)
    }
}

/// Tracks within the poll, so that a run on a stepped clock repeats exactly.
pub struct InlineFeed {
    pub frame_if_due: Box<dyn FnMut() -> Option<Frame>>,
    pub tracker: Tracker,
}

impl Feed for InlineFeed {
    fn poll(&mut self) -> Option<FeedEvent> {
        (self.frame_if_due)().map(|frame| news(&mut self.tracker, Ok(Some(frame))))
    }
}
