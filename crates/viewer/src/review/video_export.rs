//! Paints the frames of an exported video: the scene from above, or over the camera's pictures if
//! the replay has them.
//!
//! A scene is the game's drawing of one tick, and a seat is one player's place in the match.

use std::collections::VecDeque;
use std::io;

use botfield_core::paint::Pixmap;
use botfield_core::{Report, Scene, paint};
use botfield_runtime::replay::{RecordedFrame, ReplayHeader};
use image::ImageFormat;

use super::video_encoder::VideoEncoder;

/// How long the result is shown at the end, in seconds.
const RESULT_SECONDS: f64 = 2.0;
/// For how many ticks a scene waits for its camera's picture before it is dropped.
const MAX_WAITING_TICKS: usize = 500;

/// A video that is being written.
pub(super) struct VideoExport {
    encoder: VideoEncoder,
    /// The scenes that wait for their camera's pictures, which come a few ticks later in a replay.
    waiting: VecDeque<WaitingScene>,
    /// The camera's newest picture, which scenes are painted over.
    backdrop: Option<image::GrayImage>,
}

#[derive(Clone)]
struct WaitingScene {
    tick: u64,
    /// The game time, in seconds.
    seconds: f64,
    scene: Scene,
}

impl VideoExport {
    pub fn new(encoder: VideoEncoder) -> Self {
        Self { encoder, waiting: VecDeque::new(), backdrop: None }
    }

    /// Returns whether the video still lacks a frame at or before this game time.
    pub fn needs_frame_at(&self, seconds: f64) -> bool {
        self.encoder.needs_frame_at(seconds)
    }

    /// Keeps a tick's scene until its camera's picture arrives.
    pub fn queue_scene(&mut self, tick: u64, seconds: f64, scene: Scene) {
        self.waiting.drain(..self.waiting.len().saturating_sub(MAX_WAITING_TICKS));
        self.waiting.push_back(WaitingScene { tick, seconds, scene });
    }

    /// Paints the waiting scene of the picture's tick over the picture, if a frame is due.
    pub fn add_picture(&mut self, picture: RecordedFrame, header: &ReplayHeader) -> io::Result<()> {
        while self.waiting.len() > 1
            && self.waiting.front().is_some_and(|waiting| waiting.tick < picture.tick)
        {
            self.waiting.pop_front();
        }
        let Some(WaitingScene { seconds, scene, .. }) =
            self.waiting.front().cloned().filter(|waiting| self.needs_frame_at(waiting.seconds))
        else {
            return Ok(());
        };
        let decoded = image::load_from_memory_with_format(&picture.jpeg, ImageFormat::Jpeg)
            .map_err(io::Error::other)?;
        let longer_side = self.encoder.resolution() as u32;
        self.backdrop = Some(
            if decoded.width() > longer_side {
                decoded.thumbnail(longer_side, longer_side)
            } else {
                decoded
            }
            .into_luma8(),
        );
        self.write_scene(header, &scene, None, seconds)
    }

    /// Paints a scene, and repeats it up to the game time `until`, in seconds. If `report` is given,
    /// the result is its caption.
    pub fn write_scene(
        &mut self,
        header: &ReplayHeader,
        scene: &Scene,
        report: Option<&Report>,
        until: f64,
    ) -> io::Result<()> {
        let caption = report.map(Report::headline).unwrap_or_default();
        // The header's mesh says where the field lies in the camera's picture.
        let picture: Option<Pixmap> = match self.backdrop.as_ref().zip(header.video.as_ref()) {
            Some((backdrop, (_, mesh))) => {
                paint::render_over_camera(backdrop, mesh, scene, &caption)
            }
            None => paint::render_from_above(scene, &caption, self.encoder.resolution()),
        };
        self.encoder
            .write_until(&picture.ok_or(io::Error::other("the picture can't be made"))?, until)
    }

    /// Shows the result and completes the file. `last_scene` is used if no scene is waiting.
    pub fn finish(
        mut self,
        header: &ReplayHeader,
        report: &Report,
        last_scene: impl FnOnce() -> Scene,
    ) -> io::Result<()> {
        let scene = self.waiting.pop_back().map_or_else(last_scene, |waiting| waiting.scene);
        self.write_scene(header, &scene, Some(report), report.seconds + RESULT_SECONDS)?;
        self.encoder.finish()
    }
}
