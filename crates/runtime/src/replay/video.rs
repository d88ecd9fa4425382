//! Camera video in a replay, stored as one JPEG for each frame.

use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};

use base64::prelude::{BASE64_STANDARD, Engine};
use botfield_core::paint::encode_jpeg;
use botfield_core::{CameraState, DetectedQuad};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The most frames that may wait to be encoded. A live match drops any more, so it is never
/// delayed.
const MAX_QUEUED_FRAMES: usize = 16;

/// One camera frame in a replay.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RecordedFrame {
    /// The number of ticks that had been played when the frame's poses arrived.
    pub tick: u64,
    /// The capture time, in seconds on the environment's clock.
    pub time: f64,
    /// The camera's name.
    pub camera: String,
    /// The outlines of the markers that were detected in the frame.
    pub outlines: Vec<DetectedQuad>,
    /// The image, as a JPEG file.
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub jpeg: Vec<u8>,
}

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

/// Encodes the cameras' frames on a thread of its own.
pub(crate) struct VideoEncoder {
    /// The frames to encode, each with its tick.
    to_encode: SyncSender<(u64, CameraState)>,
    /// The frames that have been encoded.
    encoded: Receiver<RecordedFrame>,
    /// Whether the match runs in real time, and so drops frames instead of waiting for the encoder.
    is_live: bool,
    /// The capture time of each camera's latest frame, in seconds.
    capture_times: Vec<f64>,
}

impl VideoEncoder {
    pub fn new(is_live: bool) -> Self {
        let (to_encode, inbox) = sync_channel::<(u64, CameraState)>(MAX_QUEUED_FRAMES);
        let (outbox, encoded) = channel();
        std::thread::spawn(move || {
            let mut frames = inbox.into_iter().filter_map(
                |(tick, CameraState { name, picture, outlines, .. })| {
                    picture.map(|(picture, time)| RecordedFrame {
                        tick,
                        time,
                        camera: name,
                        outlines,
                        jpeg: encode_jpeg(&picture),
                    })
                },
            );
            frames.try_for_each(|frame| outbox.send(frame).ok())
        });
        Self { to_encode, encoded, is_live, capture_times: Vec::new() }
    }

    /// Queues the cameras' new frames, and returns the frames that have been encoded so far.
    pub fn encode(
        &mut self,
        tick: u64,
        cameras: &[CameraState],
    ) -> impl Iterator<Item = RecordedFrame> {
        for camera in CameraState::with_new_pictures(cameras, &mut self.capture_times) {
            if self.is_live {
                _ = self.to_encode.try_send((tick, camera))
            } else {
                _ = self.to_encode.send((tick, camera))
            }
        }
        self.encoded.try_iter()
    }

    /// Returns the remaining frames, waiting for each to be encoded.
    pub fn finish(self) -> impl Iterator<Item = RecordedFrame> {
        drop(self.to_encode);
        self.encoded.into_iter()
    }
}
