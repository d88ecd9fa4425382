//! Retrieves a camera device's frames undecoded, so that only the frames that are used are ever
//! decoded, and their colour only if it is needed.

use botfield_core::Chroma;
use image::GrayImage;
use opencv::core::Mat;
use opencv::prelude::*;
use opencv::videoio::{self, VideoCapture};

use super::error::Result;
use super::mat;
use crate::video::RawFrame;
use crate::{ColourMode, Picture};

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
    pub fn retrieve(&mut self, mode: ColourMode) -> Result<RawFrame> {
        let channel = 0;
        if !self.capture.retrieve(&mut self.buffer, channel)? || self.buffer.empty() {
            return Ok(RawFrame::Damaged);
        }
        Ok(match self.encoding {
            FrameEncoding::Jpeg => RawFrame::Jpeg(self.buffer.data_bytes()?.to_vec()),
            FrameEncoding::Yuyv => from_yuyv(self.buffer.data_bytes()?, self.size, mode)
                .map_or(RawFrame::Damaged, RawFrame::Decoded),
            FrameEncoding::Decoded => RawFrame::Decoded(mat::picture(&self.buffer, mode)?),
        })
    }
}

/// Unpacks YUYV, in which two pixels take four bytes: a luma, the blue difference, a luma and the
/// red difference. Rows may be padded.
fn from_yuyv(bytes: &[u8], (width, height): (u32, u32), mode: ColourMode) -> Option<Picture> {
    let row_bytes = 2 * width as usize;
    let stride = bytes.len().checked_div(height as usize)?;
    let lines = bytes.chunks_exact(stride.max(row_bytes).max(1)).take(height as usize);
    let lines: Vec<&[u8]> = lines.map(|line| &line[..row_bytes]).collect();
    let mut luma = Vec::with_capacity(bytes.len() / 2);
    for line in &lines {
        luma.extend(line.chunks_exact(2).map(|pair| pair[0]));
    }
    // YUYV has chroma in every row, so each two rows are averaged.
    let plane = |byte: usize| {
        let mut levels = Vec::with_capacity(bytes.len() / 8);
        for rows in lines.chunks(2) {
            let samples = rows[0].chunks_exact(4).zip(rows[rows.len() - 1].chunks_exact(4));
            levels.extend(samples.map(|(upper, lower)| upper[byte].midpoint(lower[byte])));
        }
        GrayImage::from_raw(width.div_ceil(2), height.div_ceil(2), levels)
    };
    let chroma =
        (mode != ColourMode::Grey).then(|| Some(Chroma { blue: plane(1)?, red: plane(3)? }));
    Some(Picture::new(GrayImage::from_raw(width, height, luma)?, chroma.flatten()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padded_yuyv_gives_its_luma_and_its_chroma() {
        let rows = [[1, 100, 2, 200, 3, 10, 4, 20, 0, 0], [5, 110, 6, 220, 7, 30, 8, 60, 0, 0]];
        let picture = from_yuyv(rows.as_flattened(), (4, 2), ColourMode::Colour).unwrap();
        let Chroma { blue, red } = picture.chroma.unwrap();
        assert_eq!(*picture.luma, [1, 2, 3, 4, 5, 6, 7, 8]);
        assert_eq!((blue.into_raw(), red.into_raw()), (vec![105, 20], vec![210, 40]));
    }
}
