//! A running hash of a match's state, which shows whether two matches went the same way.

use std::fmt;

/// 2^64 divided by the golden ratio. It is odd, so multiplying by it is invertible.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
/// The rotation that brings a product's well-mixed high bits down for the next step.
const ROTATION_BITS: u32 = 29;

/// A hash of every tick's state. It is displayed as 16 hexadecimal digits.
///
/// It detects accidental differences, and is not cryptographic. Each number is mixed in with one
/// multiplication, since a general-purpose hash would slow the simulator by a tenth. The mixing is
/// invertible, so adding equal numbers to unequal digests never makes them equal.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Digest(u64);

impl Digest {
    /// Mixes in an integer.
    pub fn add(&mut self, value: i64) {
        // The value is inverted, so that adding a zero changes even an empty digest.
        self.0 = (self.0 ^ !value as u64).wrapping_mul(MULTIPLIER).rotate_left(ROTATION_BITS);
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
