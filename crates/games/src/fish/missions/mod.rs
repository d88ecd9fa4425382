//! The list of the fish game's missions. A mission is one set of rules, such as water polo, and
//! each has a file here. `docs/contributor/fish-missions.md` tells how to add one.

mod grab;
mod holes;
mod polo;
// `ring` is that guide's example, which only the tests compile.
#[cfg(test)]
mod ring;

use botfield_core::Invalid;

use super::layout::PoolLayout;
use super::mission::{Mission, MissionDefinition};
use super::settings::Settings;

pub(super) const ALL: &[MissionDefinition] = &[
    polo::DEFINITION,
    grab::DEFINITION,
    holes::DEFINITION,
    #[cfg(test)]
    ring::DEFINITION,
];

/// Returns the mission called `name`, if there is one.
pub(super) fn find(name: &str) -> Option<&'static MissionDefinition> {
    ALL.iter().find(|definition| definition.name == name)
}

/// Creates the mission that the settings name, and its pool with the user's overrides applied.
pub(super) fn create(settings: &Settings) -> Result<(PoolLayout, Box<dyn Mission>), Invalid> {
    let definition = find(&settings.mission).ok_or_else(|| {
        Invalid::new("mission", "there is no such mission", "a newer botfield may have it")
    })?;
    let (layout, mission) = (definition.create)(settings)?;
    Ok((PoolLayout { format: definition.format, ..layout.with_overrides(settings)? }, mission))
}
