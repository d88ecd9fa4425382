//! Replaces the `optics` module in a build without the `vision` feature, which has no projector and
//! no virtual rig.

use std::path::Path;

use botfield_control::Profile;
use botfield_core::{GameDefinition, Observer, Playable, Result};
use botfield_viewer::ProjectorGeometry;

use super::{ArenaEquipment, Arguments};
use crate::equipment::{Equipment, missing_vision};

/// What the rig would measure.
pub(super) type Performance = String;

/// The rig's observer, of which there can be none.
pub(super) enum GroundTruthMonitor {}

impl GroundTruthMonitor {
    pub fn performance(&self) -> Option<Performance> {
        match *self {}
    }
}

/// The rig's hand, of which there can be none.
pub(super) type Hand = ();

pub(super) fn as_observers<G: Playable>(
    (monitor, _): &mut (GroundTruthMonitor, Hand),
) -> [&mut dyn Observer<G>; 2] {
    match *monitor {}
}

pub(super) fn site_projector(_: &Equipment, _: &Path) -> Result<Option<ProjectorGeometry>> {
    Ok(None)
}

pub(super) fn build_rig<G: Playable>(
    _: &Arguments,
    _: &GameDefinition<G>,
    _: &Profile,
) -> Result<ArenaEquipment> {
    Err(missing_vision())
}
