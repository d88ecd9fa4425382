//! The secret keys that sign messages, so that a robot on WiFi obeys only its own site. A site is
//! one physical installation, and has one key from which its robots' keys are derived.

use core::hash::Hasher;

use siphasher::sip::SipHasher24;
use siphasher::sip128::Hasher128;

use crate::Name;

/// The secret key with which a host and a robot sign their messages over WiFi.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(pub [u8; 16]);

impl Key {
    pub(crate) fn signature(&self, payload: &[u8]) -> u64 {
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
