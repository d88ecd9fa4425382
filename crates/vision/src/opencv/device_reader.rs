//! Retrieves a camera device's frames undecoded, so that only the luma is ever decoded, and only
//! for the frames that are used.

use image::GrayImage;
use opencv::core::Mat;
use opencv::imgproc;
use opencv::prelude::*;
use opencv::videoio::{self, VideoCapture};

use super::error::Result;
use super::mat::grey_image;
use crate::video::RawFrame;

#[derive(Clone, Copy, PartialEq)]
enum FrameEncoding {
    Jpeg,
    Yuyv,
    /// Anything else, which OpenCV decodes.
    Decoded,
}

pub(super) struct DeviceReader {
    pub capture: VideoCapture,
    /// The frames' width and height in pixels, as the capture reports them.
    size: (u32, u32),
    encoding: FrameEncoding,
    buffer: Mat,
}

impl DeviceReader {
    pub fn new(mut capture: VideoCapture) -> Result<Self> {
        let side = |property| capture.get(property).map(|pixels| pixels as u32);
        let size = (side(videoio::CAP_PROP_FRAME_WIDTH)?, side(videoio::CAP_PROP_FRAME_HEIGHT)?);
        let code = (capture.get(videoio::CAP_PROP_FOURCC)? as i64 as u32).to_le_bytes();
        let sent = match (capture.get_backend_name()?.as_str(), &code.to_ascii_uppercase()[..]) {
            ("V4L2", b"MJPG" | b"JPEG") => FrameEncoding::Jpeg,
            ("V4L2", b"YUYV") => FrameEncoding::Yuyv,
            _ => FrameEncoding::Decoded,
        };
        // Turning OpenCV's conversion off makes it hand over the bytes as the device sent them.
        let is_raw =
            sent != FrameEncoding::Decoded && capture.set(videoio::CAP_PROP_CONVERT_RGB, 0.0)?;
        let encoding = if is_raw { sent } else { FrameEncoding::Decoded };
        Ok(Self { capture, size, encoding, buffer: Mat::default() })
    }

    /// Returns the frame that was grabbed last.
    pub fn retrieve(&mut self) -> Result<RawFrame> {
        let channel = 0;
        if !self.capture.retrieve(&mut self.buffer, channel)? || self.buffer.empty() {
            return Ok(RawFrame::Damaged);
        }
        Ok(match self.encoding {
            FrameEncoding::Jpeg => RawFrame::Jpeg(self.buffer.data_bytes()?.to_vec()),
            FrameEncoding::Yuyv => {
                luma(self.buffer.data_bytes()?, self.size).map_or(RawFrame::Damaged, RawFrame::Grey)
            }
            FrameEncoding::Decoded if self.buffer.channels() == 1 => {
                RawFrame::Grey(grey_image(&self.buffer)?)
            }
            FrameEncoding::Decoded => {
                let mut grey = Mat::default();
                imgproc::cvt_color_def(&self.buffer, &mut grey, imgproc::COLOR_BGR2GRAY)?;
                RawFrame::Grey(grey_image(&grey)?)
            }
        })
    }
}

/// Extracts the luma, which is every other byte of YUYV. Rows may be padded.
fn luma(bytes: &[u8], (width, height): (u32, u32)) -> Option<GrayImage> {
    let row_bytes = 2 * width as usize;
    let stride = bytes.len().checked_div(height as usize)?;
    let mut pixels = Vec::with_capacity(bytes.len() / 2);
    for line in bytes.chunks_exact(stride.max(row_bytes).max(1)).take(height as usize) {
        pixels.extend(line[..row_bytes].chunks_exact(2).map(|pair| pair[0]));
    }
    GrayImage::from_raw(width, height, pixels)
}
