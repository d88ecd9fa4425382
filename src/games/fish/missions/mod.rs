//! One file for each mission. `docs/extending.md` tells how to add one.

mod grab;
mod holes;
mod polo;
#[cfg(test)]
mod ring;

use super::mission::Entry;

pub(super) const ALL: &[Entry] = &[
    polo::ENTRY,
    grab::ENTRY,
    holes::ENTRY,
    #[cfg(test)]
    ring::ENTRY,
];
