//! Decodes a JPEG, and detects one that is truncated or has lost data.
//!
//! libjpeg accepts a JPEG that lacks its end or a part of its middle. Everything after a gap is
//! then shifted, including any fiducial. Such a JPEG usually runs out of data, and libjpeg fills
//! its last blocks with mid grey, which is what this looks for. Restart markers also reveal a gap.
//! Without them, the rest sometimes decodes to enough blocks by chance, and the gap is missed.

use image::GrayImage;
use opencv::imgcodecs::{self, IMREAD_ANYCOLOR, IMREAD_GRAYSCALE, IMREAD_IGNORE_ORIENTATION};

use super::mat;
use super::stderr_filter::with_stderr_muted;
use crate::{ColourMode, Picture};

pub(super) const START_OF_IMAGE: [u8; 2] = [0xff, 0xd8];
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
const START_OF_SCAN: u8 = 0xda;
/// The first of the eight restart markers, which are used in rotation.
const RESTART: u8 = 0xd0;
const PROGRESSIVE: u8 = 0xc2;
/// The segments that hold EXIF and XMP, IPTC, and comments.
const METADATA: [u8; 3] = [0xe1, 0xed, 0xfe];

/// Decodes a JPEG, ignoring its orientation tag. Returns `None` if it is damaged.
pub(super) fn decode(bytes: &[u8], mode: ColourMode) -> Option<Picture> {
    let Scan { end, next_restart, is_ended } = Scan::find(bytes)?;
    // Drop a final 0xff, which would form a JPEG marker with whatever is appended below.
    let data = bytes[..end].strip_suffix(&[0xff]).unwrap_or(&bytes[..end]);
    // Some cameras leave the end marker out, and pad their frames with zeros.
    let picture = if is_ended {
        decode_unchecked(bytes, mode)?
    } else {
        decode_unchecked(&[data, &END_OF_IMAGE].concat(), mode)?
    };
    if !ends_in_mid_grey(&picture.luma) {
        return Some(picture);
    }
    // Either the data ran out, or the scene is that grey. To tell which, append arbitrary data: a
    // whole picture ignores it, and a truncated one changes.
    let filler = [0xaa; 1024];
    let restart = [0xff, next_restart];
    let rest = if is_ended { &bytes[end..] } else { &END_OF_IMAGE };
    let extended = [data, &filler, &restart, &filler, rest].concat();
    (decode_unchecked(&extended, mode)? == picture).then_some(picture)
}

/// Returns a camera's JPEG with an end marker and no padding or metadata. A browser would obey an
/// orientation tag that the tracker ignores, and a phone's tags may hold its position.
pub(super) fn for_browsers(bytes: &[u8]) -> Option<Vec<u8>> {
    let Scan { end, is_ended, .. } = Scan::find(bytes)?;
    let mut cleaned = Vec::with_capacity(bytes.len());
    cleaned.extend(START_OF_IMAGE);
    let mut offset = START_OF_IMAGE.len();
    loop {
        let (at, code) = next_marker(bytes, offset)?;
        if code == START_OF_SCAN {
            let later_scans = is_ended.then(|| memchr::memmem::find(&bytes[end..], &END_OF_IMAGE));
            cleaned.extend(bytes.get(at..end + later_scans.flatten().unwrap_or(0))?);
            cleaned.extend(END_OF_IMAGE);
            return Some(cleaned);
        }
        offset = at + 2 + usize::from(u16::from_be_bytes(*bytes.get(at + 2..)?.first_chunk()?));
        if !METADATA.contains(&code) {
            cleaned.extend(bytes.get(at..offset)?);
        }
    }
}

fn decode_unchecked(bytes: &[u8], mode: ColourMode) -> Option<Picture> {
    let channels = if mode == ColourMode::Colour { IMREAD_ANYCOLOR } else { IMREAD_GRAYSCALE };
    let flags = channels | IMREAD_IGNORE_ORIENTATION;
    let pixels = with_stderr_muted(|| imgcodecs::imdecode(&bytes, flags)).ok()?;
    mat::picture(&pixels, mode).ok().filter(|picture| !picture.luma.is_empty())
}

/// Whether the last block has the grey that libjpeg gives to blocks that it has no data for. A trip
/// through colour may change it by a level.
fn ends_in_mid_grey(picture: &GrayImage) -> bool {
    let last_block = |side: u32| (side - 1) / 8 * 8..side;
    last_block(picture.height())
        .all(|y| last_block(picture.width()).all(|x| picture[(x, y)][0].abs_diff(128) <= 1))
}

/// A JPEG's first scan, which is its only one unless it is progressive.
struct Scan {
    /// The offset after the scan's last byte of data.
    end: usize,
    /// The code of the restart marker that would come next.
    next_restart: u8,
    /// Whether an end-of-image marker follows the scan.
    is_ended: bool,
}

impl Scan {
    /// Finds the first scan. Returns `None` if the JPEG's markers show damage.
    fn find(bytes: &[u8]) -> Option<Self> {
        let mut offset = bytes.starts_with(&START_OF_IMAGE).then_some(2)?;
        let mut is_progressive = false;
        loop {
            let (at, code) = next_marker(bytes, offset)?;
            let length = u16::from_be_bytes(*bytes.get(at + 2..)?.first_chunk()?);
            offset = at + 2 + usize::from(length);
            is_progressive |= code == PROGRESSIVE;
            if code == START_OF_SCAN {
                break;
            }
        }
        let mut next_restart = RESTART;
        while let Some((at, code)) = next_marker(bytes, offset) {
            if !is_restart(code) {
                let is_ended = memchr::memmem::find(&bytes[at..], &END_OF_IMAGE).is_some();
                // A second start marker means that the next frame was joined to a truncated one.
                let is_whole = is_ended && [0xff, code] != START_OF_IMAGE;
                return is_whole.then_some(Self { end: at, next_restart, is_ended });
            }
            if code != next_restart {
                return None;
            }
            offset = at + 2;
            next_restart = RESTART + (code + 1) % 8;
        }
        let last = bytes.iter().rposition(|byte| *byte != 0)?;
        // The zero after a 0xff belongs to the data.
        let end = (last + 1 + usize::from(bytes[last] == 0xff)).min(bytes.len());
        (!is_progressive).then_some(Self { end, next_restart, is_ended: false })
    }
}

/// Whether `code` is one of the eight restart markers.
fn is_restart(code: u8) -> bool {
    code & !7 == RESTART
}

/// Returns the offset and the code of the next JPEG marker. A 0xff before a zero is data, and one
/// before another 0xff is padding.
fn next_marker(bytes: &[u8], from: usize) -> Option<(usize, u8)> {
    memchr::memchr_iter(0xff, bytes.get(from..)?).find_map(|index| {
        let code = *bytes.get(from + index + 1)?;
        (code != 0 && code != 0xff).then_some((from + index, code))
    })
}

#[cfg(test)]
mod tests {
    use jpeg_encoder::{ColorType, Encoder};

    use super::*;

    const MODES: [ColourMode; 2] = [ColourMode::Grey, ColourMode::Colour];

    /// Decodes in both modes, which must agree on whether the JPEG is damaged.
    fn decode(bytes: &[u8]) -> Option<Picture> {
        let [grey, colour] = MODES.map(|mode| super::decode(bytes, mode));
        assert_eq!(grey.is_some(), colour.is_some_and(|picture| picture.chroma.is_some()));
        grey
    }

    const BASELINE: bool = false;
    const PROGRESSIVE_SCANS: bool = true;
    const ENDS_GREY: bool = true;
    const ENDS_TEXTURED: bool = false;

    /// Encodes a textured scene, whose lower right corner is mid grey if `ends_grey` is set.
    fn encoded(restart_interval: u16, is_progressive: bool, ends_grey: bool) -> Vec<u8> {
        let level = |x: u32, y: u32| match ends_grey && x >= 128 && y >= 96 {
            true => 128,
            false => ((x * 37 + y * 11) % 200 + (x * y) % 50) as u8,
        };
        let scene = image::RgbImage::from_fn(160, 120, |x, y| [level(x, y); 3].into());
        let mut bytes = Vec::new();
        let mut encoder = Encoder::new(&mut bytes, 85);
        encoder.set_restart_interval(restart_interval);
        encoder.set_progressive(is_progressive);
        encoder.encode(&scene, 160, 120, ColorType::Rgb).unwrap();
        bytes
    }

    #[test]
    fn a_whole_jpeg_is_read_however_it_is_padded_or_ended() {
        for (interval, ends_grey) in [(0, false), (0, true), (4, false), (4, true)] {
            let bytes = encoded(interval, BASELINE, ends_grey);
            let expected = decode_unchecked(&bytes, ColourMode::Grey).unwrap();
            let data = &bytes[..bytes.len() - 2];
            assert_eq!(ends_in_mid_grey(&expected.luma), ends_grey);
            let mut padded_before_restarts = Vec::new();
            for (index, byte) in bytes.iter().enumerate() {
                if *byte == 0xff && is_restart(bytes[index + 1]) {
                    padded_before_restarts.extend([0; 5]);
                }
                padded_before_restarts.push(*byte);
            }
            let variants = [
                bytes.clone(),
                [&bytes[..], &[0; 99]].concat(),
                [data, &[0; 99], &END_OF_IMAGE].concat(),
                data.to_vec(),
                [data, &[0; 99]].concat(),
                padded_before_restarts,
            ];
            for (index, variant) in variants.iter().enumerate() {
                assert!(decode(variant) == Some(expected.clone()), "{interval} {index}");
            }
        }
        assert!(decode(&encoded(0, PROGRESSIVE_SCANS, ENDS_GREY)).is_some());
    }

    #[test]
    fn spectators_get_the_cameras_own_jpeg_without_its_tags_and_the_tracker_decodes_only_grey() {
        let exif = [0xff, 0xe1, 0, 8, b'E', b'x', b'i', b'f', 0, 0];
        for is_progressive in [BASELINE, PROGRESSIVE_SCANS] {
            let plain = encoded(0, is_progressive, ENDS_TEXTURED);
            let end = plain.len() - if is_progressive { 0 } else { END_OF_IMAGE.len() };
            let sent = [&plain[..2], &exif, &plain[2..end], &[0; 99]].concat();
            let frame = crate::video::RawFrame::Jpeg(sent);
            let picture = super::super::decode::decode(frame, ColourMode::Display).unwrap();
            assert!(picture.chroma.is_none());
            assert!(picture.jpeg.as_deref() == Some(&plain[..]));
        }
    }

    #[test]
    fn a_jpeg_that_lacks_its_end_or_a_packet_of_its_middle_is_refused() {
        for (interval, ends_grey) in [(0, false), (0, true), (4, false), (4, true)] {
            let bytes = encoded(interval, BASELINE, ends_grey);
            // Cut after the headers, and far enough from the end to leave a gap of 1024 bytes.
            let cuts = (700..bytes.len() - 1100).step_by(53);
            for cut in cuts.clone() {
                for rest in [&[][..], &END_OF_IMAGE, &[0; 9000], &bytes] {
                    assert!(decode(&[&bytes[..cut], rest].concat()).is_none(), "{interval} {cut}");
                }
            }
            let gapped = cuts.clone().map(|cut| [&bytes[..cut], &bytes[cut + 1024..]].concat());
            let missed = gapped.filter(|bytes| decode(bytes).is_some()).count();
            assert!(missed <= if interval == 0 { cuts.count() / 5 } else { 0 }, "{missed}");
        }
        let progressive = encoded(0, PROGRESSIVE_SCANS, ENDS_TEXTURED);
        assert!(
            (0..progressive.len()).step_by(29).all(|cut| decode(&progressive[..cut]).is_none())
        );
    }
}
