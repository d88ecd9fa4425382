//! A camera's video in a replay, as a JPEG for each frame.

use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};

use base64::prelude::{BASE64_STANDARD, Engine};
use botfield_core::paint::jpeg;
use botfield_core::{CameraState, DetectedQuad};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Frames that may wait to be encoded. A live match drops any more, and is never held up.
const BACKLOG: usize = 16;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Picture {
    /// The ticks that had been played when its poses came.
    pub tick: u64,
    /// When it was taken.
    pub time: f64,
    pub camera: String,
    pub outlines: Vec<DetectedQuad>,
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
pub struct VideoEncoder {
    frames: SyncSender<(u64, CameraState)>,
    pictures: Receiver<Picture>,
    is_live: bool,
    /// When each camera's last frame was taken.
    taken: Vec<f64>,
}

impl VideoEncoder {
    pub fn new(is_live: bool) -> Self {
        let ((frames, inbox), (outbox, pictures)) =
            (sync_channel::<(u64, CameraState)>(BACKLOG), channel());
        std::thread::spawn(move || {
            let mut pictures = inbox.into_iter().filter_map(
                |(tick, CameraState { name, picture, outlines, .. })| {
                    picture.map(|(picture, time)| Picture {
                        tick,
                        time,
                        camera: name,
                        outlines,
                        jpeg: jpeg(&picture),
                    })
                },
            );
            pictures.try_for_each(|picture| outbox.send(picture).ok())
        });
        Self { frames, pictures, is_live, taken: Vec::new() }
    }

    /// Takes the frames that are new, and returns those that are done.
    pub fn shoot(&mut self, tick: u64, cameras: &[CameraState]) -> impl Iterator<Item = Picture> {
        for camera in CameraState::with_new_pictures(cameras, &mut self.taken) {
            if self.is_live {
                _ = self.frames.try_send((tick, camera))
            } else {
                _ = self.frames.send((tick, camera))
            }
        }
        self.pictures.try_iter()
    }

    pub fn rest(self) -> impl Iterator<Item = Picture> {
        drop(self.frames);
        self.pictures.into_iter()
    }
}
