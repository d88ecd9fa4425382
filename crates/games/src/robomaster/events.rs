//! Tells the pages of RoboMaster's shots, hits and kills.

use botfield_core::{Event, EventKind, Pose, Vec2};

use super::RoboMaster;
use super::draw::observer_of;
use super::roster::{UNITS, team_of};
use super::unit::LifeState;

/// A hit is reported for this many seconds, which is as long as its tracer shows where it landed.
const HIT_SECONDS: f64 = 0.2;

/// Returns every robot's events, or those of the robots that `seat` commands. A seat gets only what
/// happened within its square of view, in that square's coordinates.
pub(super) fn events(game: &RoboMaster, seat: Option<usize>, poses: &[Pose]) -> Vec<Event> {
    let commanded = seat.map(|seat| &game.seats[seat].units[..]);
    let vision = game.settings.robot_vision;
    let centre = commanded.map(|commanded| {
        let observer = observer_of(game, commanded);
        game.shown_pose(observer, poses[observer]).position()
    });
    let mut events = Vec::new();
    let mut add = |kind, id, serial: i64, team, at: Vec2| {
        if centre.is_none_or(|centre| (at - centre).abs().max_element() <= vision) {
            let origin = centre.map_or(Vec2::ZERO, |centre| centre - vision);
            events.push(Event::new(kind, id, serial, team, at - origin));
        }
    };
    for id in (0..UNITS).filter(|id| commanded.is_none_or(|commanded| commanded.contains(id))) {
        let unit = &game.units[id];
        let is_recent =
            |tick: u32| f64::from(game.tick - tick - 1) * game.settings.tick < HIT_SECONDS;
        if let Some(shot) = unit.last_shot.filter(|shot| is_recent(shot.tick)) {
            let serial = i64::from(shot.tick) + 1;
            if shot.is_hit {
                add(EventKind::Hit, id, serial, 1 - team_of(id), shot.target_position);
            } else {
                add(EventKind::Shot, id, serial, team_of(id), poses[id].position());
            }
        }
        if let LifeState::Dead { until } = unit.life {
            add(EventKind::Kill, id, until.into(), team_of(id), unit.killed_at);
        }
    }
    events
}
