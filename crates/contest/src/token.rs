//! Tokens that can be typed from a card, and that are stored only as hashes.

use botfield_core::{Error, Result};
use sha2::{Digest, Sha256};

/// Crockford's, which has no two letters that look alike.
const LETTERS: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// 80 random bits, so that a plain hash is enough.
pub(super) fn new() -> Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret)
        .map_err(|error| Error::failure(format!("no token can be made: {error}")))?;
    let group = |bytes: &[u8]| {
        bytes.iter().map(|byte| char::from(LETTERS[usize::from(byte % 32)])).collect()
    };
    Ok(secret.chunks(4).map(group).collect::<Vec<String>>().join("-"))
}

/// The same however the token was typed.
pub(super) fn hash(typed: &str) -> Vec<u8> {
    let letters = typed.bytes().filter(u8::is_ascii_alphanumeric).map(|letter| {
        match letter.to_ascii_uppercase() {
            b'O' => b'0',
            b'I' | b'L' => b'1',
            other => other,
        }
    });
    Sha256::digest(letters.collect::<Vec<_>>()).to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_dashes_and_look_alikes_do_not_matter() {
        assert_eq!(hash("10AB-1CDE"), hash(" loab Icde\n"));
        assert_ne!(hash("10AB-1CDE"), hash("10AB-1CDF"));
    }
}
