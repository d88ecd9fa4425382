//! Extracts the luma of a decoded video frame, and its chroma if that is asked for.

use botfield_core::Chroma;
use ffmpeg_next::color::Range;
use ffmpeg_next::format::Pixel;
use ffmpeg_next::frame;
use ffmpeg_next::software::scaling::{Context, Flags};
use image::GrayImage;

use crate::{ColourMode, Picture};

/// Returns a frame's picture, or `None` if FFmpeg can't convert its format.
pub(super) fn extract(frame: &frame::Video, mode: ColourMode) -> Option<Picture> {
    let has_chroma = mode != ColourMode::Grey && frame.format() != Pixel::GRAY8;
    let chroma = has_chroma.then(|| chroma(frame));
    // Only balls need colour, so a frame for spectators is still tracked without it.
    if mode == ColourMode::Colour && matches!(chroma, Some(None)) {
        return None;
    }
    Some(Picture::new(luma(frame)?, chroma.flatten()))
}

fn luma(frame: &frame::Video) -> Option<GrayImage> {
    match frame.format() {
        Pixel::GRAY8 | Pixel::YUVJ420P | Pixel::YUVJ422P | Pixel::YUVJ444P => plane(frame, 0),
        Pixel::YUV420P | Pixel::YUV422P | Pixel::YUV444P | Pixel::NV12 => {
            let mut picture = plane(frame, 0)?;
            if frame.color_range() != Range::JPEG {
                picture.iter_mut().for_each(|level| *level = to_full_range(*level));
            }
            Some(picture)
        }
        _ => plane(&converted(frame, Pixel::GRAY8, Flags::POINT)?, 0),
    }
}

fn chroma(frame: &frame::Video) -> Option<Chroma> {
    let planes = |frame| Some(Chroma { blue: plane(frame, 1)?, red: plane(frame, 2)? });
    match frame.format() {
        Pixel::YUVJ420P => planes(frame),
        Pixel::YUV420P => {
            let mut chroma = planes(frame)?;
            if frame.color_range() != Range::JPEG {
                for plane in [&mut chroma.blue, &mut chroma.red] {
                    plane.iter_mut().for_each(|level| *level = chroma_to_full_range(*level));
                }
            }
            Some(chroma)
        }
        _ => planes(&converted(frame, Pixel::YUVJ420P, Flags::AREA)?),
    }
}

fn converted(frame: &frame::Video, format: Pixel, flags: Flags) -> Option<frame::Video> {
    let width = frame.width();
    let height = frame.height();
    let mut converted = frame::Video::empty();
    let converter = Context::get(frame.format(), width, height, format, width, height, flags);
    converter.ok()?.run(frame, &mut converted).ok()?;
    Some(converted)
}

/// Expands video's limited range, with black at 16 and white at 235, to 0 to 255.
fn to_full_range(level: u8) -> u8 {
    // The range spans 219 levels. Adding half of that rounds to the nearest.
    ((u16::from(level.clamp(16, 235) - 16) * 255 + 109) / 219) as u8
}

/// Expands the limited range of video's chroma, which spans the 224 levels from 16 to 240.
fn chroma_to_full_range(level: u8) -> u8 {
    ((u16::from(level.clamp(16, 240) - 16) * 255 + 112) / 224) as u8
}

/// Copies one of a frame's planes, without the padding of its rows.
fn plane(frame: &frame::Video, index: usize) -> Option<GrayImage> {
    let width = frame.plane_width(index) as usize;
    // A frame that is stored from the bottom up has a negative stride, which reads as a huge one.
    let stride =
        Some(frame.stride(index)).filter(|stride| (width.max(1)..1 << 24).contains(stride))?;
    let rows: Vec<&[u8]> =
        frame.data(index).chunks_exact(stride).map(|row| &row[..width]).collect();
    GrayImage::from_raw(width as u32, frame.plane_height(index), rows.concat())
}
