//! Takes a device's frames as they were sent, so that only their brightness is ever decoded, and
//! only that of the frames that are used.

use botfield_core::Result;
use image::GrayImage;
use opencv::core::Mat;
use opencv::imgproc;
use opencv::prelude::*;
use opencv::videoio::{self, VideoCapture};

use super::{failure, grey_image};
use crate::video::Shot;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Jpeg,
    Yuyv,
    /// Anything else, which OpenCV decodes.
    Decoded,
}

pub(super) struct Reader {
    pub capture: VideoCapture,
    /// As the capture states it.
    size: (u32, u32),
    encoding: Encoding,
    buffer: Mat,
}

impl Reader {
    pub fn new(mut capture: VideoCapture) -> Result<Self> {
        let side = |property| capture.get(property).map(|pixels| pixels as u32);
        let size = (
            side(videoio::CAP_PROP_FRAME_WIDTH).map_err(failure)?,
            side(videoio::CAP_PROP_FRAME_HEIGHT).map_err(failure)?,
        );
        let code =
            (capture.get(videoio::CAP_PROP_FOURCC).map_err(failure)? as i64 as u32).to_le_bytes();
        let sent = match (
            capture.get_backend_name().map_err(failure)?.as_str(),
            &code.to_ascii_uppercase()[..],
        ) {
            ("V4L2", b"MJPG" | b"JPEG") => Encoding::Jpeg,
            ("V4L2", b"YUYV") => Encoding::Yuyv,
            _ => Encoding::Decoded,
        };
        let is_raw = sent != Encoding::Decoded
            && capture.set(videoio::CAP_PROP_CONVERT_RGB, 0.0).map_err(failure)?;
        let encoding = if is_raw { sent } else { Encoding::Decoded };
        Ok(Self { capture, size, encoding, buffer: Mat::default() })
    }

    /// The frame that was grabbed last.
    pub fn retrieve(&mut self) -> Result<Shot> {
        if !self.capture.retrieve(&mut self.buffer, 0).map_err(failure)? || self.buffer.empty() {
            return Ok(Shot::Damaged);
        }
        Ok(match self.encoding {
            Encoding::Jpeg => Shot::Jpeg(self.buffer.data_bytes().map_err(failure)?.to_vec()),
            Encoding::Yuyv => luma(self.buffer.data_bytes().map_err(failure)?, self.size)
                .map_or(Shot::Damaged, Shot::Grey),
            Encoding::Decoded if self.buffer.channels() == 1 => {
                Shot::Grey(grey_image(&self.buffer)?)
            }
            Encoding::Decoded => {
                let mut grey = Mat::default();
                imgproc::cvt_color_def(&self.buffer, &mut grey, imgproc::COLOR_BGR2GRAY)
                    .map_err(failure)?;
                Shot::Grey(grey_image(&grey)?)
            }
        })
    }
}

/// Every other byte of YUYV is a pixel's brightness. Rows may be padded.
fn luma(bytes: &[u8], (width, height): (u32, u32)) -> Option<GrayImage> {
    let (row, stride) = (2 * width as usize, bytes.len().checked_div(height as usize)?);
    let mut pixels = Vec::with_capacity(bytes.len() / 2);
    for line in bytes.chunks_exact(stride.max(row).max(1)).take(height as usize) {
        pixels.extend(line[..row].chunks_exact(2).map(|pair| pair[0]));
    }
    GrayImage::from_raw(width, height, pixels)
}
