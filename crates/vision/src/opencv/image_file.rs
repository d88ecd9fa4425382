//! Reads image files of any bit depth, with or without transparency, as 8-bit pictures.

use std::io::Read;
use std::path::Path;

use botfield_core::files::unreadable;
use botfield_core::{Chroma, Error};
use image::metadata::Orientation;
use image::{GrayImage, ImageDecoder, ImageReader};
use opencv::core::{self, Mat};
use opencv::prelude::*;
use opencv::{imgcodecs, imgproc};

use super::error::Result;
use super::jpeg;
use super::mat::{self, grey_image};
use super::stderr_filter::with_stderr_muted;
use crate::{ColourMode, Picture};

/// A limit on a JPEG file's size, far above any real photo's.
const MAX_JPEG_BYTES: u64 = 1 << 28;

/// Reads an image file, ignoring its orientation tag. Returns `None` if it is damaged.
pub(super) fn read(path: &Path, first_bytes: &[u8], mode: ColourMode) -> Result<Option<Picture>> {
    if first_bytes.starts_with(&jpeg::START_OF_IMAGE) {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_JPEG_BYTES).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, &error))?;
        return Ok(jpeg::decode(&bytes, mode));
    }
    let stored = with_stderr_muted(|| imgcodecs::imread(path, imgcodecs::IMREAD_UNCHANGED));
    let Some(stored) = stored.ok().filter(|stored| !stored.empty()) else { return Ok(None) };
    let has_chroma = mode != ColourMode::Grey && stored.channels() >= 3;
    let chroma = has_chroma.then(|| to_chroma(&stored)).transpose()?;
    Ok(Some(Picture::new(to_greyscale(&stored)?, chroma)))
}

/// Returns the orientation that the file's tag asks a viewer to apply.
pub(super) fn orientation(path: &Path) -> Orientation {
    let tag = || ImageReader::open(path)?.with_guessed_format()?.into_decoder()?.orientation();
    tag().unwrap_or(Orientation::NoTransforms)
}

/// Refuses a file that begins as a HEIC or an AVIF photo does. These share MP4's container, and
/// FFmpeg would give one tile of such a photo as if it were all.
pub(super) fn refuse_heif(first_bytes: &[u8]) -> botfield_core::Result<()> {
    let format =
        match first_bytes.get(4..12).and_then(|first_bytes| first_bytes.strip_prefix(b"ftyp")) {
            Some(b"heic" | b"heix" | b"heim" | b"heis" | b"hevc" | b"hevx" | b"mif1" | b"msf1") => {
                "a HEIC"
            }
            Some(b"avif" | b"avis") => "an AVIF",
            _ => return Ok(()),
        };
    Err(Error::input(format!("this is {format} photo, which botfield can't read"))
        .hint("convert it to JPEG, as with `heif-convert PHOTO.heic PHOTO.jpg`")
        .hint("an iPhone takes JPEGs with Settings > Camera > Formats > Most Compatible"))
}

fn to_greyscale(stored: &Mat) -> Result<GrayImage> {
    let mut grey = Mat::default();
    // Grey with alpha has two channels, and colour with alpha has four.
    let has_alpha = stored.channels() % 2 == 0;
    match stored.channels() {
        1 | 2 => core::extract_channel(stored, &mut grey, 0)?,
        _ => imgproc::cvt_color_def(stored, &mut grey, imgproc::COLOR_BGR2GRAY)?,
    }
    let mut picture = to_eight_bits(&grey)?;
    if has_alpha {
        let mut alpha = Mat::default();
        core::extract_channel(stored, &mut alpha, stored.channels() - 1)?;
        composite_on_white(&mut picture, &to_eight_bits(&alpha)?);
    }
    Ok(picture)
}

fn to_chroma(stored: &Mat) -> Result<Chroma> {
    let mut without_alpha = Mat::default();
    imgproc::cvt_color_def(stored, &mut without_alpha, imgproc::COLOR_BGRA2BGR)?;
    mat::chroma(&scaled_to_eight_bits(&without_alpha)?)
}

fn to_eight_bits(channel: &Mat) -> Result<GrayImage> {
    grey_image(&scaled_to_eight_bits(channel)?)
}

/// Scales a matrix to 8 bits. Cameras save 10 or 12 bits in the low end of 16, so the bit depth is
/// inferred from the brightest pixel.
fn scaled_to_eight_bits(pixels: &Mat) -> Result<Mat> {
    let mut brightest = 0.0;
    let levels = pixels.reshape_def(1)?;
    core::min_max_loc(&levels, None, Some(&mut brightest), None, None, &core::no_array())?;
    let white = match pixels.depth() {
        core::CV_32F | core::CV_64F => brightest.max(1.0),
        _ => ((brightest.max(255.0) as u64 + 1).next_power_of_two() - 1) as f64,
    };
    let mut scaled = Mat::default();
    pixels.convert_to(&mut scaled, core::CV_8U, 255.0 / white, 0.0)?;
    Ok(scaled)
}

/// Composites a picture onto white, since whatever is transparent would be paper in a print.
fn composite_on_white(picture: &mut GrayImage, alpha: &GrayImage) {
    // Some programs write a fourth channel of zeros that means nothing.
    if alpha.iter().all(|opacity| *opacity == 0) {
        return;
    }
    for (level, opacity) in picture.iter_mut().zip(alpha.iter()) {
        *level = 255 - (u16::from(255 - *level) * u16::from(*opacity) / 255) as u8;
    }
}
