//! Extracts the luma of a decoded video frame, as a greyscale picture.

use ffmpeg_next::color::Range;
use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame;
use ffmpeg_next::software::scaling::{Context, Flags};
use image::GrayImage;

/// Returns a frame's luma, or `None` if FFmpeg can't convert its format.
pub(super) fn extract(frame: &frame::Video) -> Option<GrayImage> {
    match frame.format() {
        Pixel::GRAY8 | Pixel::YUVJ420P | Pixel::YUVJ422P | Pixel::YUVJ444P => first_plane(frame),
        Pixel::YUV420P | Pixel::YUV422P | Pixel::YUV444P | Pixel::NV12 => {
            let mut picture = first_plane(frame)?;
            if frame.color_range() != Range::JPEG {
                picture.iter_mut().for_each(|level| *level = to_full_range(*level));
            }
            Some(picture)
        }
        format => {
            let width = frame.width();
            let height = frame.height();
            let mut grey = frame::Video::empty();
            let converter =
                Context::get(format, width, height, Pixel::GRAY8, width, height, Flags::POINT);
            converter.ok()?.run(frame, &mut grey).ok()?;
            first_plane(&grey)
        }
    }
}

/// Expands video's limited range, with black at 16 and white at 235, to 0 to 255.
fn to_full_range(level: u8) -> u8 {
    // The range spans 219 levels. Adding half of that rounds to the nearest.
    ((u16::from(level.clamp(16, 235) - 16) * 255 + 109) / 219) as u8
}

/// Copies a frame's first plane, without the padding of its rows.
fn first_plane(frame: &frame::Video) -> Option<GrayImage> {
    let width = frame.width() as usize;
    // A frame that is stored from the bottom up has a negative stride, which reads as a huge one.
    let stride = Some(frame.stride(0)).filter(|stride| (width.max(1)..1 << 24).contains(stride))?;
    let rows: Vec<&[u8]> = frame.data(0).chunks_exact(stride).map(|row| &row[..width]).collect();
    GrayImage::from_raw(frame.width(), frame.height(), rows.concat())
}
