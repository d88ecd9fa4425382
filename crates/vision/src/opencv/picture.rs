//! Picture files, of any depth and with or without transparency.

use std::io::Read;
use std::path::Path;

use botfield_core::files::unreadable;
use botfield_core::{Error, Result};
use image::metadata::Orientation;
use image::{GrayImage, ImageDecoder, ImageReader};
use opencv::core::{self, Mat};
use opencv::prelude::*;
use opencv::{imgcodecs, imgproc};

use super::quiet::quietly;
use super::{failure, grey_image, jpeg};

/// Far more than any photo takes.
const MAX_JPEG_BYTES: u64 = 1 << 28;

/// Its brightness, as the sensor saw it. None if it is damaged. `start` is the file's first bytes.
pub(super) fn read(path: &Path, start: &[u8]) -> Result<Option<GrayImage>> {
    if start.starts_with(&jpeg::START_OF_IMAGE) {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_JPEG_BYTES).read_to_end(&mut bytes))
            .map_err(|error| unreadable(path, &error))?;
        return Ok(jpeg::decode(&bytes));
    }
    let stored = quietly(|| imgcodecs::imread(path, imgcodecs::IMREAD_UNCHANGED));
    stored.ok().filter(|stored| !stored.empty()).map(|stored| brightness(&stored)).transpose()
}

/// How its tag says that it is to be shown.
pub(super) fn orientation(path: &Path) -> Orientation {
    let tag = || ImageReader::open(path)?.with_guessed_format()?.into_decoder()?.orientation();
    tag().unwrap_or(Orientation::NoTransforms)
}

/// Refuses a file that begins as a HEIC or an AVIF photo does. These share MP4's container, and
/// FFmpeg would give one tile of such a photo as if it were all.
pub(super) fn refuse_heif(start: &[u8]) -> Result<()> {
    let format = match start.get(4..12).and_then(|start| start.strip_prefix(b"ftyp")) {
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

fn brightness(stored: &Mat) -> Result<GrayImage> {
    let mut grey = Mat::default();
    let has_alpha = stored.channels() % 2 == 0;
    match stored.channels() {
        1 | 2 => core::extract_channel(stored, &mut grey, 0).map_err(failure)?,
        _ => imgproc::cvt_color_def(stored, &mut grey, imgproc::COLOR_BGR2GRAY).map_err(failure)?,
    }
    let mut picture = to_eight_bits(&grey)?;
    if has_alpha {
        let mut alpha = Mat::default();
        core::extract_channel(stored, &mut alpha, stored.channels() - 1).map_err(failure)?;
        lay_on_white(&mut picture, &to_eight_bits(&alpha)?);
    }
    Ok(picture)
}

/// Cameras save 10 or 12 bits in the low end of 16, so the brightest pixel tells how many there are.
fn to_eight_bits(channel: &Mat) -> Result<GrayImage> {
    let mut brightest = 0.0;
    core::min_max_loc(channel, None, Some(&mut brightest), None, None, &core::no_array())
        .map_err(failure)?;
    let white = match channel.depth() {
        core::CV_32F | core::CV_64F => brightest.max(1.0),
        _ => ((brightest.max(255.0) as u64 + 1).next_power_of_two() - 1) as f64,
    };
    let mut scaled = Mat::default();
    channel.convert_to(&mut scaled, core::CV_8U, 255.0 / white, 0.0).map_err(failure)?;
    grey_image(&scaled)
}

/// What is transparent would be paper in a print.
fn lay_on_white(picture: &mut GrayImage, alpha: &GrayImage) {
    // Some programs write a fourth channel of zeros that means nothing.
    if alpha.iter().all(|opacity| *opacity == 0) {
        return;
    }
    for (level, opacity) in picture.iter_mut().zip(alpha.iter()) {
        *level = 255 - (u16::from(255 - *level) * u16::from(*opacity) / 255) as u8;
    }
}
