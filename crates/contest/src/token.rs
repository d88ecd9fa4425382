//! A contest's access tokens, which are short enough to type from a printed card and are stored
//! only as hashes.

use botfield_core::{Error, Result};
use sha2::{Digest, Sha256};

/// Crockford's Base32 alphabet, in which no two characters look alike.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// Generates a token. Its 16 characters have 5 random bits each. Those 80 bits can't be guessed, so
/// it needs no salted or slow hash.
pub(super) fn new() -> Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret)
        .map_err(|error| Error::failure(format!("no token can be made: {error}")))?;
    let group = |bytes: &[u8]| {
        bytes.iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect()
    };
    Ok(secret.chunks(4).map(group).collect::<Vec<String>>().join("-"))
}

/// Hashes a token, ignoring case, punctuation and look-alike characters.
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
