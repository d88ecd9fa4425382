//! Writes and reads little-endian fields and short texts in byte buffers, without allocating.

use crc::{CRC_16_IBM_3740, Crc, NoTable};

/// The CRC-16 of frames and stored settings. A lookup table would take a quarter of an Uno's RAM.
pub(crate) const CHECKSUM: Crc<u16, NoTable> = Crc::<u16, NoTable>::new(&CRC_16_IBM_3740);
/// The size of the stored settings. It leaves room for the longest name, SSID and password.
pub(crate) const STORED_SETTINGS_BYTES: usize = 150;

/// A robot's name.
pub type Name = Text<24>;

/// Appends fields to a buffer.
pub(crate) struct Writer<'a> {
    buffer: &'a mut [u8],
    /// The number of bytes written so far.
    pub length: usize,
}

impl<'a> Writer<'a> {
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, length: 0 }
    }

    /// Appends `bytes`, and drops those that don't fit. Every buffer is sized for its largest
    /// contents.
    pub fn put(&mut self, bytes: &[u8]) -> &mut Self {
        for (slot, byte) in self.buffer.iter_mut().skip(self.length).zip(bytes) {
            *slot = *byte;
            self.length += 1;
        }
        self
    }

    /// Appends a text's length, and then its bytes.
    pub fn text<const N: usize>(&mut self, text: &Text<N>) -> &mut Self {
        self.put(&[text.length]).put(text.bytes())
    }

    pub fn written(&self) -> &[u8] {
        self.buffer.get(..self.length).unwrap_or_default()
    }
}

/// Takes fields from the front of a slice. Each method returns `None` if too few bytes are left.
pub(crate) struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*taken)
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.take().map(|[byte]| byte)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.take().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.take().map(u32::from_le_bytes)
    }

    pub fn text<const N: usize>(&mut self) -> Option<Text<N>> {
        let length = self.byte()?;
        let (taken, rest) = self.0.split_at_checked(length.into())?;
        self.0 = rest;
        Text::new(taken)
    }
}

/// A string of up to `N` bytes. It is meant to be UTF-8, but that isn't checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Text<const N: usize> {
    bytes: [u8; N],
    length: u8,
}

impl<const N: usize> Text<N> {
    /// Copies `bytes` into a text. Returns `None` if they don't fit.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let mut text = Self { bytes: [0; N], length: u8::try_from(bytes.len()).ok()? };
        text.bytes.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(text)
    }

    /// Returns the text's bytes.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.length.into()).unwrap_or_default()
    }
}

impl<const N: usize> Default for Text<N> {
    fn default() -> Self {
        Self { bytes: [0; N], length: 0 }
    }
}
