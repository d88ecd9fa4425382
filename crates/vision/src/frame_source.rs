//! Timestamped camera frames, the trait for their sources, and real-time playback of recordings.

use std::sync::Arc;

use botfield_core::{Chroma, Clock, Result, WallClock};
use image::GrayImage;

/// One picture from a camera, with its capture time.
#[derive(Debug, Clone)]
pub struct Frame {
    /// The pixels' brightness, shared so that a frame is cheap to clone.
    pub picture: Arc<GrayImage>,
    /// Their colour, if that was asked for and the source has any.
    pub chroma: Option<Arc<Chroma>>,
    /// The picture as a JPEG that a browser can show, if the source sent one and colour was asked for.
    pub jpeg: Option<Arc<[u8]>>,
    /// The capture time, in seconds.
    pub time: f64,
}

impl Frame {
    /// Creates a frame that has no colour, captured at `time` seconds.
    pub fn grey(picture: impl Into<Arc<GrayImage>>, time: f64) -> Self {
        Self { picture: picture.into(), chroma: None, jpeg: None, time }
    }
}

/// A camera, a stream, a video, a picture, or a simulated camera.
pub trait FrameSource: Send {
    /// Waits for the next frame. Returns `None` at the end of a recording. A live source that fails
    /// may work again at a later call.
    fn next_frame(&mut self) -> Result<Option<Frame>>;
}

/// Makes a recording stand in for a camera: a video plays at its own speed, and a picture stays.
pub(crate) struct RealTimePlayback {
    recording: Box<dyn FrameSource>,
    clock: WallClock,
    /// The clock's time when the first frame was read, in seconds.
    started_at: Option<f64>,
    /// The first frame, until a second is read. If none follows, the recording is a still picture,
    /// and this frame is repeated.
    still: Option<Frame>,
}

impl RealTimePlayback {
    /// The seconds between repeats of a still picture.
    const STILL_PERIOD: f64 = 1.0 / 30.0;
    /// Frames that are more seconds late than this are dropped, as a camera's would be.
    const MAX_LATENESS: f64 = 0.1;

    pub fn new(recording: Box<dyn FrameSource>, clock: WallClock) -> Self {
        Self { recording, clock, started_at: None, still: None }
    }
}

impl FrameSource for RealTimePlayback {
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        let now = self.clock.now();
        let frame = loop {
            let Some(frame) = self.recording.next_frame()? else {
                break self
                    .still
                    .clone()
                    .map(|still| Frame { time: now + Self::STILL_PERIOD, ..still });
            };
            self.still = self.started_at.is_none().then(|| frame.clone());
            let time = *self.started_at.get_or_insert(now) + frame.time;
            if time > now - Self::MAX_LATENESS {
                break Some(Frame { time, ..frame });
            }
        };
        Ok(frame.inspect(|frame| self.clock.wait_until(frame.time)))
    }
}
