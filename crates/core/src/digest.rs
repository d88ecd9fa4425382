//! A running hash of a match's state, which shows whether two matches went the same way.

use std::fmt;

/// A hash of every tick's state. It is displayed as 16 hexadecimal digits.
///
/// It detects accidental differences, and is not cryptographic. Each number is mixed in with one
/// multiplication, since a streaming hash would cost a tenth of a tick. That step is invertible, so
/// adding equal numbers to unequal digests never makes them equal.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Digest(u64);

impl Digest {
    /// Mixes in an integer.
    pub fn add(&mut self, value: i64) {
        self.0 = (self.0 ^ !value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    }

    /// Mixes in every bit of a floating-point number.
    pub fn add_real(&mut self, value: f64) {
        self.add(value.to_bits() as i64);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
