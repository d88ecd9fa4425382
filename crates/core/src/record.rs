//! The fields of the protocol's binary messages.

use super::{Shape, Wall};

/// Reads a binary record's fields in order. They are little-endian, and zero past its end.
pub struct Record<'a>(pub &'a [u8]);

impl Record<'_> {
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let (field, rest) = self.0.split_first_chunk().unwrap_or((&[0; N], &[]));
        let field = *field;
        self.0 = rest;
        field
    }

    pub fn integer(&mut self) -> i32 {
        i32::from_le_bytes(self.bytes())
    }

    pub fn real(&mut self) -> f64 {
        f64::from_le_bytes(self.bytes())
    }
}

pub fn put_integers<const N: usize>(bytes: &mut Vec<u8>, values: [i32; N]) {
    bytes.extend_from_slice(values.map(i32::to_le_bytes).as_flattened());
}

pub fn put_reals<const N: usize>(bytes: &mut Vec<u8>, values: [f64; N]) {
    bytes.extend_from_slice(values.map(f64::to_le_bytes).as_flattened());
}

pub fn put_walls(bytes: &mut Vec<u8>, walls: &[Wall]) {
    for wall in walls {
        let (length, width) = match wall.shape {
            Shape::Rectangle { length, width } => (length, width),
            Shape::Circle { radius } => (2.0 * radius, 2.0 * radius),
        };
        put_reals(bytes, [wall.pose.x, wall.pose.y, wall.pose.angle, length, width]);
    }
}
