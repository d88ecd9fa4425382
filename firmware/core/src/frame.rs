//! Puts messages into signed and checksummed frames, and finds them again in a byte stream.
//!
//! A frame is a zero byte, the COBS encoding of a payload and its CRC-16, and a zero byte. The
//! first zero ends any noise that came before, so noise between frames loses no frame.
//!
//! Only the two messages that find a robot are public, and never signed: a Hello asks who is there,
//! and an Identity answers.

use crate::Key;
use crate::bytes::{CHECKSUM, Reader, Writer};
use crate::message::{MAX_PAYLOAD, Message};

const SIGNATURE_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 2;
/// The zero bytes at the two ends of a frame.
const DELIMITER_BYTES: usize = 2;
/// The most bytes of payload, signature and checksum that a frame holds.
const MAX_UNENCODED: usize = MAX_PAYLOAD + SIGNATURE_BYTES + CHECKSUM_BYTES;
const MAX_ENCODED: usize = cobs::max_encoding_length(MAX_UNENCODED);

/// One message, encoded for sending.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LinkFrame {
    bytes: [u8; MAX_ENCODED + DELIMITER_BYTES],
    length: usize,
}

impl LinkFrame {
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
        let mut bytes = [0; MAX_ENCODED + DELIMITER_BYTES];
        let encoded = cobs::encode(writer.put(&checksum.to_le_bytes()).written(), &mut bytes[1..]);
        Self { bytes, length: encoded + DELIMITER_BYTES }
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
