//! Puts messages into signed and checksummed frames, and finds them again in a byte stream.
//!
//! A frame is a zero byte, the COBS encoding of a payload and its CRC-16, and a zero byte. The
//! first zero ends any noise that came before, so noise between frames loses no frame.

use core::hash::Hasher;

use crc::{CRC_16_IBM_3740, Crc, NoTable};
use siphasher::sip::SipHasher24;
use siphasher::sip128::Hasher128;

use crate::Name;
use crate::bytes::{Reader, Writer};
use crate::message::{MAX_PAYLOAD, Message};

/// The CRC-16 of frames and stored settings. A lookup table would take a quarter of an Uno's RAM.
pub(crate) const CHECKSUM: Crc<u16, NoTable> = Crc::<u16, NoTable>::new(&CRC_16_IBM_3740);
const SIGNATURE_BYTES: usize = 8;
/// The most bytes of payload, signature and checksum that a frame holds.
const MAX_UNENCODED: usize = MAX_PAYLOAD + SIGNATURE_BYTES + 2;
const MAX_ENCODED: usize = cobs::max_encoding_length(MAX_UNENCODED);

/// The secret key with which a host and a robot sign their messages over WiFi.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(pub [u8; 16]);

impl Key {
    fn signature(&self, payload: &[u8]) -> u64 {
        SipHasher24::new_with_key(&self.0).hash(payload)
    }

    /// Derives a robot's key from this site key and the robot's name, so that no robot obeys
    /// commands that are meant for another.
    pub fn for_robot(&self, name: &Name) -> Self {
        let mut hasher = siphasher::sip128::SipHasher24::new_with_key(&self.0);
        name.bytes().iter().for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
        Self(hasher.finish128().as_bytes())
    }

    /// Returns a short hash that tells keys apart without revealing them. It is never 0, which
    /// stands for no key.
    pub fn fingerprint(&self) -> u16 {
        (self.signature(&[]) as u16).max(1)
    }
}

impl core::fmt::Debug for Key {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Key({:04x})", self.fingerprint())
    }
}

/// One message, encoded for sending.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Frame {
    bytes: [u8; MAX_ENCODED + 2],
    length: usize,
}

impl Frame {
    /// Encodes a message. With a key, every message but a Hello or an Identity is signed.
    pub fn new(message: &Message, key: Option<&Key>) -> Self {
        let mut unencoded = [0; MAX_UNENCODED];
        let mut writer = Writer::new(&mut unencoded);
        message.write(&mut writer);
        if let Some(key) = key.filter(|_| !message.is_public()) {
            let signature = key.signature(writer.written());
            writer.put(&signature.to_le_bytes());
        }
        let checksum = CHECKSUM.checksum(writer.written());
        let mut bytes = [0; MAX_ENCODED + 2];
        let encoded = cobs::encode(writer.put(&checksum.to_le_bytes()).written(), &mut bytes[1..]);
        Self { bytes, length: encoded + 2 }
    }

    /// Returns the bytes to send.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.length).unwrap_or_default()
    }
}

/// Finds the messages in a stream of bytes, and drops everything else.
#[derive(Debug, Clone)]
pub struct Decoder {
    encoded: [u8; MAX_ENCODED],
    /// The bytes received of the current frame. It counts past the buffer's end, so that an
    /// overlong frame is dropped whole.
    length: usize,
    dropped: u16,
}

impl Default for Decoder {
    fn default() -> Self {
        Self { encoded: [0; MAX_ENCODED], length: 0, dropped: 0 }
    }
}

impl Decoder {
    /// Takes the next byte, and returns the message that it completes. With a key, every message
    /// but a Hello or an Identity must be signed with it.
    pub fn push(&mut self, byte: u8, key: Option<&Key>) -> Option<Message> {
        if byte != 0 {
            if let Some(slot) = self.encoded.get_mut(self.length) {
                *slot = byte;
            }
            self.length = self.length.saturating_add(1);
            return None;
        }
        let length = Some(core::mem::take(&mut self.length)).filter(|length| *length > 0)?;
        let message = self.encoded.get_mut(..length).and_then(|encoded| decode_frame(encoded, key));
        self.dropped = self.dropped.wrapping_add(message.is_none().into());
        message
    }

    /// Returns the number of damaged, unknown or wrongly signed frames so far. It wraps around.
    pub fn dropped(&self) -> u16 {
        self.dropped
    }
}

/// Decodes the bytes between two zeros, and verifies their checksum and signature.
fn decode_frame(encoded: &mut [u8], key: Option<&Key>) -> Option<Message> {
    let length = cobs::decode_in_place(encoded).ok()?;
    let (contents, checksum) = encoded.get(..length)?.split_last_chunk()?;
    if CHECKSUM.checksum(contents) != u16::from_le_bytes(*checksum) {
        return None;
    }
    let message = Message::read(&mut Reader(contents))?;
    let Some(key) = key.filter(|_| !message.is_public()) else { return Some(message) };
    let (payload, signature) = contents.split_last_chunk()?;
    (key.signature(payload) == u64::from_le_bytes(*signature)).then_some(message)
}
