//! A hash of every tick's state.

use std::fmt;

/// Two matches with one digest went the same way. It shows as 16 hexadecimal digits.
///
/// It tells accidents apart, not forgeries. One multiplication mixes in each number, since a
/// streaming hash cost a tenth of a tick. That step can be undone, so no earlier difference is
/// ever lost.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Digest(u64);

impl Digest {
    /// Adds a whole number.
    pub fn add(&mut self, value: i64) {
        self.0 = (self.0 ^ !value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    }

    /// Adds every bit of a real number.
    pub fn add_real(&mut self, value: f64) {
        self.add(value.to_bits() as i64);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
