//! Detects a truncated video file from its container's structure. FFmpeg only logs truncation.

use std::io::{self, Read, Seek, SeekFrom};

/// Whether a video file is as long as its container says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Completeness {
    Whole,
    CutShort,
    /// The container doesn't state its length, so only its last frame can show a cut.
    Unknown,
}

use Completeness::{CutShort, Unknown, Whole};

/// The size of a packet of an MPEG transport stream.
const TS_PACKET_BYTES: usize = 188;
/// The byte that each such packet begins with.
const TS_SYNC: u8 = 0x47;

pub(crate) fn completeness(file: &mut (impl Read + Seek)) -> io::Result<Completeness> {
    let length = file.seek(SeekFrom::End(0))?;
    // This is enough for any signature, and for the first bytes of three transport stream packets.
    let start: [u8; 400] = read_at(file, 0)?;
    let whole_if = |holds| if holds { Whole } else { CutShort };
    Ok(match start {
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => check_mp4(file, length)?,
        [b'R', b'I', b'F', b'F', ..] => check_avi(file, length)?,
        [0x1a, 0x45, 0xdf, 0xa3, ..] => check_matroska(file, length)?,
        [b'G', b'I', b'F', b'8', ..] => whole_if(has_gif_trailer(file, length)?),
        _ if start.iter().step_by(TS_PACKET_BYTES).all(|byte| *byte == TS_SYNC) => {
            if length.is_multiple_of(TS_PACKET_BYTES as u64) { Unknown } else { CutShort }
        }
        _ => Unknown,
    })
}

/// Reads `N` bytes at `offset`. Bytes past the end read as zeros.
fn read_at<const N: usize>(file: &mut (impl Read + Seek), offset: u64) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(offset))?;
    io::copy(&mut file.take(N as u64), &mut bytes.as_mut_slice())?;
    Ok(bytes)
}

/// Checks an MP4 or MOV file: a sequence of boxes, each of which begins with its size and type.
fn check_mp4(file: &mut (impl Read + Seek), length: u64) -> io::Result<Completeness> {
    let mut offset = 0;
    let mut has_index = false;
    let mut awaits_frames = true;
    while offset < length {
        let [a, b, c, d, kind @ ..] = read_at::<8>(file, offset)?;
        // A size of 0 means up to the file's end, and 1 that a 64-bit size follows.
        let size = match u32::from_be_bytes([a, b, c, d]) {
            0 => length - offset,
            1 => u64::from_be_bytes(read_at(file, offset + 8)?),
            size => size.into(),
        };
        offset = offset.saturating_add(size.max(8));
        // `moov` is the index, `moof` announces a fragment, and `mdat` holds the frames.
        match &kind {
            b"moov" | b"moof" | b"mdat" if offset > length => return Ok(CutShort),
            b"moov" => has_index = true,
            b"moof" => awaits_frames = true,
            b"mdat" => awaits_frames = false,
            // Phones append data of their own, which need not be a box.
            _ => {}
        }
    }
    Ok(if has_index && !awaits_frames { Whole } else { CutShort })
}

/// Checks an AVI file, which is one RIFF chunk, or one for each gigabyte.
fn check_avi(file: &mut (impl Read + Seek), length: u64) -> io::Result<Completeness> {
    let mut offset = 0;
    while let [b'R', b'I', b'F', b'F', size @ ..] = read_at::<8>(file, offset)? {
        let size = u32::from_le_bytes(size);
        // A recorder that wrote to a pipe, or was killed, never filled the size in.
        if size == 0 || size == u32::MAX {
            return Ok(Unknown);
        }
        if offset + 8 + u64::from(size) > length {
            return Ok(CutShort);
        }
        offset += 8 + u64::from(size).next_multiple_of(2);
    }
    Ok(Whole)
}

/// Checks a Matroska or WebM file: elements with an id and a size. A live recording leaves the
/// sizes of its segment and clusters open, and their children then follow as if they were siblings.
fn check_matroska(file: &mut (impl Read + Seek), length: u64) -> io::Result<Completeness> {
    const SEGMENT: [u8; 4] = [0x18, 0x53, 0x80, 0x67];
    let mut offset = 0;
    let mut segment_end = None;
    while offset < segment_end.unwrap_or(length) {
        // The zero bits that a number begins with tell its length.
        let id: [u8; 4] = read_at(file, offset)?;
        let id_length = id[0].leading_zeros() + 1;
        let size = u64::from_be_bytes(read_at(file, offset + u64::from(id_length))?);
        let size_length = size.leading_zeros() + 1;
        if id_length > 4 || size_length > 8 {
            return Ok(CutShort);
        }
        // A size with all of its value bits set means that the size was left open.
        let unknown_size = (1 << (7 * size_length)) - 1;
        let size = size >> (64 - 8 * size_length) & unknown_size;
        offset += u64::from(id_length + size_length);
        match size {
            _ if size == unknown_size => {}
            _ if offset + size > length => return Ok(CutShort),
            _ if id == SEGMENT => segment_end = Some(offset + size),
            _ => offset += size,
        }
    }
    Ok(if segment_end.is_some() { Whole } else { Unknown })
}

/// A GIF ends with an empty block and a semicolon. Some writers add a few bytes after that.
fn has_gif_trailer(file: &mut (impl Read + Seek), length: u64) -> io::Result<bool> {
    let end: [u8; 16] = read_at(file, length.saturating_sub(16))?;
    Ok(end.windows(2).any(|pair| pair == b"\0;"))
}
