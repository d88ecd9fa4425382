//! One file for each mission. `docs/contributor/fish-missions.md` tells how to add one.

mod grab;
mod holes;
mod polo;
#[cfg(test)]
mod ring;

use botfield_core::Invalid;

use super::Settings;
use super::layout::Layout;
use super::mission::{Entry, Mission};

pub(super) const ALL: &[Entry] = &[
    polo::ENTRY,
    grab::ENTRY,
    holes::ENTRY,
    #[cfg(test)]
    ring::ENTRY,
];

pub(super) fn named(name: &str) -> Option<&'static Entry> {
    ALL.iter().find(|entry| entry.name == name)
}

/// The mission that the settings name, and its pool with their changes.
pub(super) fn create(settings: &Settings) -> Result<(Layout, Box<dyn Mission>), Invalid> {
    let entry = named(&settings.mission).ok_or_else(|| {
        Invalid::new("mission", "there is no such mission", "a newer botfield may have it")
    })?;
    let (layout, mission) = (entry.create)(settings)?;
    Ok((Layout { format: entry.format, ..layout.changed_by(settings)? }, mission))
}
