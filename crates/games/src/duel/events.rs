//! Tells the pages of a duel's shots, hits, kills and pickups, from the state that the rules keep.

use botfield_core::{Event, EventKind, Pose};

use super::Duel;

/// Returns each unit's latest event of each kind, at that unit.
pub(super) fn events(duel: &Duel, poses: &[Pose]) -> Vec<Event> {
    let of_each_unit = duel.units.iter().zip(poses).enumerate().flat_map(|(id, (unit, pose))| {
        [
            (EventKind::Shot, unit.shooting.shots as i64),
            (EventKind::Hit, unit.last_hit_tick.map_or(0, |tick| i64::from(tick) + 1)),
            (EventKind::Kill, (!unit.is_alive()).into()),
            (EventKind::Pickup, unit.pickups_taken.into()),
        ]
        .map(|(kind, serial)| Event::new(kind, id, serial, unit.team, pose.position()))
    });
    of_each_unit.filter(|event| event.serial > 0).collect()
}
