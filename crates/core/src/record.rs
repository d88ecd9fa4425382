//! Reads and writes the little-endian records that the strategy protocol's messages are made of.
//!
//! The Rust SDK has a copy of this file, so it must need only the standard library of Rust 1.75.

use std::borrow::Cow;
use std::marker::PhantomData;

/// A number, an array, a text or a record that always takes the same number of bytes.
pub trait FixedLayout: Sized {
    /// The size in bytes, with any padding.
    const BYTES: usize;

    /// Decodes a value from the start of `bytes`. A field that doesn't fit in them is zero.
    fn read(bytes: &[u8]) -> Self;

    /// Encodes this value into `bytes`, which has exactly its size. Padding is left as it is.
    fn write(&self, bytes: &mut [u8]);

    /// Encodes this value at `offset` in `bytes`.
    #[inline(always)]
    fn write_at(&self, bytes: &mut [u8], offset: usize) {
        self.write(&mut bytes[offset..][..Self::BYTES]);
    }

    /// Adds this value to the end of `bytes`, with zeros as padding.
    #[inline(always)]
    fn append_to(&self, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.resize(start + Self::BYTES, 0);
        self.write_at(bytes, start);
    }
}

/// Decodes the value at `offset` in `bytes`. A field past their end is zero.
#[inline]
pub fn read_at<T: FixedLayout>(bytes: &[u8], offset: usize) -> T {
    T::read(bytes.get(offset..).unwrap_or_default())
}

/// Adds `records` to the end of `bytes`. `count` is their number as the message declares it.
#[inline(always)]
pub fn append_list<T: FixedLayout>(
    bytes: &mut Vec<u8>,
    records: impl Iterator<Item = T>,
    count: i32,
) {
    let start = bytes.len();
    for record in records {
        record.append_to(bytes);
    }
    debug_assert_eq!(bytes.len() - start, count as usize * T::BYTES, "a list's count is wrong");
}

/// Returns the first `N` bytes, or zeros if there are fewer.
#[inline]
fn first_bytes<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.get(..N).and_then(|first| first.try_into().ok()).unwrap_or([0; N])
}

macro_rules! impl_for_numbers {
    ($($number:ty),*) => {$(
        impl FixedLayout for $number {
            const BYTES: usize = std::mem::size_of::<Self>();

            #[inline]
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(first_bytes(bytes))
            }

            #[inline]
            fn write(&self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}

impl_for_numbers!(u8, i32, u32, f32, f64);

impl FixedLayout for bool {
    const BYTES: usize = 1;

    #[inline]
    fn read(bytes: &[u8]) -> Self {
        u8::read(bytes) != 0
    }

    #[inline]
    fn write(&self, bytes: &mut [u8]) {
        u8::from(*self).write(bytes);
    }
}

impl<T: FixedLayout, const N: usize> FixedLayout for [T; N] {
    const BYTES: usize = N * T::BYTES;

    fn read(bytes: &[u8]) -> Self {
        std::array::from_fn(|index| read_at(bytes, index * T::BYTES))
    }

    fn write(&self, bytes: &mut [u8]) {
        for (index, element) in self.iter().enumerate() {
            element.write_at(bytes, index * T::BYTES);
        }
    }
}

/// Zero-terminated UTF-8 text in a field of `N` bytes.
#[derive(Debug, Clone, Copy)]
pub struct FixedText<const N: usize>([u8; N]);

impl<const N: usize> FixedText<N> {
    /// Keeps as much of `text` as fits before the closing zero, and never part of a character.
    pub fn new(text: &str) -> Self {
        let most = text.len().min(N - 1);
        let length = (0..=most).rfind(|length| text.is_char_boundary(*length)).unwrap_or(0);
        let mut bytes = [0; N];
        bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
        Self(bytes)
    }

    /// Returns the text before the first zero, with U+FFFD in place of invalid UTF-8.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.0.split(|byte| *byte == 0).next().unwrap_or_default())
    }
}

impl<const N: usize> Default for FixedText<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

impl<const N: usize> FixedLayout for FixedText<N> {
    const BYTES: usize = N;

    fn read(bytes: &[u8]) -> Self {
        Self(first_bytes(bytes))
    }

    fn write(&self, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self.0);
    }
}

/// Reads the parts of a message in order. Whatever lies past the payload's end is zero.
#[derive(Debug)]
pub struct RecordReader<'a> {
    payload: &'a [u8],
    position: usize,
}

impl<'a> RecordReader<'a> {
    /// Begins at the first byte of `payload`.
    pub fn new(payload: &'a [u8]) -> Self {
        Self { payload, position: 0 }
    }

    /// Returns the size of all that has been read. It exceeds the size of a truncated payload.
    pub fn position(&self) -> usize {
        self.position
    }

    /// Reads the next value.
    pub fn read<T: FixedLayout>(&mut self) -> T {
        T::read(self.take(1, T::BYTES))
    }

    /// Returns an iterator over the next `count` records, and moves past them.
    pub fn list<T: FixedLayout>(&mut self, count: i32) -> RecordList<'a, T> {
        let bytes = self.take(count, T::BYTES);
        RecordList { bytes, remaining: count.max(0) as usize, record: PhantomData }
    }

    /// Returns the bytes of the next `count` records, as far as the payload has them.
    #[inline]
    pub fn take(&mut self, count: i32, record_bytes: usize) -> &'a [u8] {
        // A negative count becomes a huge one, which no payload can satisfy.
        let size = (count as u32 as usize).saturating_mul(record_bytes);
        let rest = self.payload.get(self.position..).unwrap_or_default();
        self.position = self.position.saturating_add(size);
        &rest[..size.min(rest.len())]
    }
}

/// An iterator that decodes the records of one list in a message.
#[derive(Debug)]
pub struct RecordList<'a, T> {
    bytes: &'a [u8],
    remaining: usize,
    record: PhantomData<T>,
}

impl<T: FixedLayout> Iterator for RecordList<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.remaining = self.remaining.checked_sub(1)?;
        let record = T::read(self.bytes);
        self.bytes = self.bytes.get(T::BYTES..).unwrap_or_default();
        Some(record)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}
