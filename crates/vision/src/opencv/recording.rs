//! Frame sources for video and image files. Frames are timed from the start, and none is dropped.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use botfield_core::files::unreadable;
use botfield_core::{Error, Result};
use image::GrayImage;
use image::metadata::Orientation;
use opencv::imgcodecs;

use super::decode::decode;
use super::error::AdapterError;
use super::image_file;
use crate::video::{Completeness, RawFrame, Video, VideoFrame, completeness};
use crate::{ColourMode, Frame, FrameSource, Picture};

/// The seconds that are put between two frames with the same timestamp.
const SHORTEST_PERIOD: f64 = 0.001;
/// Timestamps that go back by more seconds than this have restarted, as in files that were joined.
const LONGEST_STEP_BACK: f64 = 0.1;
/// How many of a file's first bytes are enough to tell its format.
const SIGNATURE_BYTES: u64 = 12;

/// Whether to apply the orientation tag, in which a phone records how it was held.
#[derive(Clone, Copy, PartialEq)]
pub enum OrientationTag {
    /// The picture is turned as a viewer shows it.
    Obeyed,
    /// The picture stays as its sensor took it. A lens is fixed to the sensor, and a phone that
    /// looks at the floor can't tell which way up it is.
    Ignored,
}

pub(super) fn open(
    path: &Path,
    tag: OrientationTag,
    mode: ColourMode,
) -> Result<Box<dyn FrameSource>> {
    let read_error = |error| unreadable(path, &error);
    let with_path = |error: Error| error.with_subject(path.display());
    let mut file = File::open(path).map_err(read_error)?;
    let mut first_bytes = Vec::new();
    file.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut first_bytes).map_err(read_error)?;
    // These formats look like an image to OpenCV, but hold many frames.
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !["mjpeg", "mjpg", "gif"].contains(&extension.as_str())
        && imgcodecs::have_image_reader(path).map_err(AdapterError::from)?
    {
        let damaged = Error::input("this picture is cut short or damaged")
            .hint("copy it again from where it was made");
        let picture =
            image_file::read(path, &first_bytes, mode)?.ok_or_else(|| with_path(damaged))?;
        return Ok(Box::new(StillImageSource(Some(match tag {
            OrientationTag::Obeyed => picture.oriented(image_file::orientation(path)),
            OrientationTag::Ignored => picture,
        }))));
    }
    image_file::refuse_heif(&first_bytes).map_err(with_path)?;
    let completeness = completeness(&mut file).map_err(read_error)?;
    Ok(Box::new(VideoFileSource::open(path, completeness, tag, mode).map_err(with_path)?))
}

struct StillImageSource(Option<Picture>);

impl FrameSource for StillImageSource {
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        Ok(self.0.take().map(|picture| picture.captured_at(0.0)))
    }
}

struct VideoFileSource {
    name: String,
    completeness: Completeness,
    video: Video,
    mode: ColourMode,
    /// A frame that was read ahead, to learn whether there is one.
    upcoming: Option<Decoded>,
    orientation: Orientation,
    timeline: Timeline,
    /// How many frames have been returned.
    frames: u64,
    /// The error that ended the video early. Every later call returns it again.
    fault: Option<Error>,
}

struct Decoded {
    /// The picture, or `None` if the frame is damaged.
    picture: Option<Picture>,
    /// Whether it is a damaged JPEG. FFmpeg passes JPEGs on undecoded, so it doesn't count these.
    is_damaged_jpeg: bool,
    timestamp: Option<f64>,
}

fn next_decoded(video: &mut Video, mode: ColourMode) -> Option<Decoded> {
    let VideoFrame { raw_frame, timestamp } = video.next_frame(mode)?;
    let is_jpeg = matches!(raw_frame, RawFrame::Jpeg(_));
    let picture = decode(raw_frame, mode);
    Some(Decoded { is_damaged_jpeg: is_jpeg && picture.is_none(), picture, timestamp })
}

impl VideoFileSource {
    fn open(
        path: &Path,
        completeness: Completeness,
        tag: OrientationTag,
        mode: ColourMode,
    ) -> Result<Self> {
        let undecodable = || match completeness {
            Completeness::CutShort => {
                Error::input("this video is cut short, and none of its frames can be read")
                    .hint("copy it again from where it was made")
                    .hint("an MP4 gets its index only when its recorder is stopped properly")
            }
            _ => Error::input("this is no picture or video that can be read")
                .hint("check that it is whole; PNG, JPEG, MP4 and AVI files work"),
        };
        let mut video = Video::from_file(path).ok_or_else(undecodable)?;
        let mut first = next_decoded(&mut video, mode).ok_or_else(undecodable)?;
        // In an interlaced video each JPEG is only half of a frame, so FFmpeg must decode and join
        // them.
        if first.picture.as_ref().is_some_and(|picture| picture.luma.dimensions() != video.size) {
            video = Video::from_file(path).ok_or_else(undecodable)?.decoding_jpegs();
            first = next_decoded(&mut video, mode).ok_or_else(undecodable)?;
        }
        let orientation = match (tag, video.quarter_turns) {
            (OrientationTag::Obeyed, 1) => Orientation::Rotate90,
            (OrientationTag::Obeyed, 2) => Orientation::Rotate180,
            (OrientationTag::Obeyed, 3) => Orientation::Rotate270,
            _ => Orientation::NoTransforms,
        };
        Ok(Self {
            name: path.display().to_string(),
            completeness,
            upcoming: Some(first),
            orientation,
            timeline: Timeline { period: video.period, origin: None, last: None },
            frames: 0,
            fault: None,
            video,
            mode,
        })
    }

    /// Whether the video, now at its end, is truncated. A file that is known to be whole may end
    /// with one damaged frame.
    fn is_cut_short(&self, ends_damaged: bool) -> bool {
        let lost = self.video.packets_lost + u32::from(ends_damaged);
        match self.completeness {
            Completeness::Whole => lost > 1,
            Completeness::Unknown => lost > 0,
            Completeness::CutShort => true,
        }
    }

    fn fail(&mut self) -> Error {
        let frames = self.frames;
        let seconds = self.timeline.last.unwrap_or(0.0);
        let cause = format!("this video is cut short, after {frames} frames and {seconds:.2} s");
        let error = Error::input(cause)
            .with_subject(&self.name)
            .hint("copy it again from where it was made")
            .hint("to use the part that is there: ffmpeg -i VIDEO -c copy mended.mkv");
        self.fault.insert(error).clone()
    }
}

impl FrameSource for VideoFileSource {
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let next = self.upcoming.take().or_else(|| next_decoded(&mut self.video, self.mode));
        let Some(Decoded { picture, is_damaged_jpeg, timestamp }) = next else {
            let ends_damaged = false;
            return if self.is_cut_short(ends_damaged) { Err(self.fail()) } else { Ok(None) };
        };
        if is_damaged_jpeg {
            self.upcoming = next_decoded(&mut self.video, self.mode);
            let ends_damaged = self.upcoming.is_none();
            if ends_damaged && self.is_cut_short(ends_damaged) {
                return Err(self.fail());
            }
        }
        // A damaged frame is blank, so that those after it keep their numbers.
        let (width, height) = self.video.size;
        let picture =
            picture.unwrap_or_else(|| Picture::grey(GrayImage::new(width.max(1), height.max(1))));
        self.frames += 1;
        let time = self.timeline.time_of(timestamp);
        Ok(Some(picture.oriented(self.orientation).captured_at(time)))
    }
}

/// Turns a file's timestamps into strictly increasing seconds since its first frame.
struct Timeline {
    /// The seconds between frames that have no timestamp.
    period: f64,
    /// The timestamp that stands for 0.
    origin: Option<f64>,
    /// The time of the previous frame.
    last: Option<f64>,
}

impl Timeline {
    fn time_of(&mut self, timestamp: Option<f64>) -> f64 {
        let expected = self.last.map_or(0.0, |last| last + self.period);
        let earliest = self.last.map_or(0.0, |last| last + SHORTEST_PERIOD.min(self.period / 2.0));
        let time = timestamp.map_or(expected, |stamp| {
            // If the timestamps have restarted, pick a new origin that puts this frame at
            // `expected`.
            let origin = self.origin.filter(|origin| stamp - origin > earliest - LONGEST_STEP_BACK);
            stamp - *self.origin.insert(origin.unwrap_or(stamp - expected))
        });
        *self.last.insert(time.max(earliest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_rises_from_zero_through_timestamps_that_are_missing_repeated_or_begun_anew() {
        let mut timeline = Timeline { period: 0.04, origin: None, last: None };
        let stamps = [Some(1.4), Some(1.5), Some(1.5), Some(1.6), None, Some(1.4), Some(1.45)];
        let milliseconds = stamps.map(|stamp| (timeline.time_of(stamp) * 1000.0).round() as u32);
        assert_eq!(milliseconds, [0, 100, 101, 200, 240, 280, 330]);
    }
}
