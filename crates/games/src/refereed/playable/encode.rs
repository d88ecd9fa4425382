//! Converts the general view and its actions to and from the binary messages of
//! `docs/reference/protocol.md`. The `Dto` types are the fixed-size records of those messages.

use botfield_core::messages::WallDto;
use botfield_core::record::{FixedLayout, FixedText};
use botfield_core::{Briefing, PROTOCOL};

use super::messages::{
    BodyDto, NameDto, RobotDto, Start, StartHeader, State, StateHeader, UnitControlDto, ValueDto,
    ZoneDto,
};
use super::numeric_settings;
use crate::duel::BodyView;
use crate::refereed::{Action, Refereed, RobotView, UnitAction, View, ZoneView};

/// The team of a zone that belongs to none.
const NO_TEAM: i32 = -1;

pub(super) fn write_start(briefing: &Briefing<'_, Refereed>, bytes: &mut Vec<u8>) {
    let declaration = briefing.rules.declaration();
    let actions = &declaration.description.actions;
    let zones = &declaration.roster.zones;
    let settings = numeric_settings(briefing.rules);
    let name_record = |name: &String| NameDto { name: FixedText::new(name) };
    let start = Start {
        header: StartHeader {
            protocol: PROTOCOL,
            seat: briefing.seat as i32,
            team: briefing.team as i32,
            seed: briefing.seed,
            total_walls: briefing.walls.len() as i32,
            total_actions: actions.len() as i32,
            total_zones: zones.len() as i32,
            total_settings: settings.len() as i32,
            game: FixedText::new(&declaration.description.name),
        },
        walls: briefing.walls.iter().map(WallDto::from),
        is_projected: briefing.walls.iter().map(|wall| i32::from(wall.is_projected)),
        actions: actions.iter().map(name_record),
        zones: zones.iter().map(name_record),
        settings: settings.iter().map(|(name, value)| value_record(name, *value)),
    };
    start.append_to(bytes);
}

pub(super) fn write_state(view: &View, tick: u64, finished: bool, bytes: &mut Vec<u8>) {
    let state = State {
        header: StateHeader {
            total_teams: view.scores.len() as i32,
            total_robots: view.robots.len() as i32,
            total_obstacles: view.obstacles.len() as i32,
            total_balls: view.balls.len() as i32,
            total_zones: view.zones.len() as i32,
            total_values: view.values.len() as i32,
            tick: tick as i32,
            is_finished: finished.into(),
            time: view.time,
            time_left: view.time_left,
            width: view.size.width,
            height: view.size.height,
        },
        robots: view.robots.iter().map(robot_record),
        obstacles: view.obstacles.iter().map(body_record),
        balls: view.balls.iter().map(body_record),
        zones: view.zones.iter().map(zone_record),
        values: view.values.iter().map(|it| value_record(&it.name, it.value)),
        scores: view.scores.iter().map(|score| *score as i32),
    };
    state.append_to(bytes);
}

pub(super) fn read_controls(records: &[u8], action: &mut Action) {
    let controls = records.chunks_exact(UnitControlDto::BYTES).map(UnitControlDto::read);
    action.units.clear();
    action.units.extend(controls.map(|control| UnitAction {
        // A negative id becomes a huge one, which matches no robot.
        id: control.unit_id as u32 as usize,
        left: control.left_control,
        right: control.right_control,
        actions: control.actions,
    }));
}

fn value_record(name: &str, value: f64) -> ValueDto {
    ValueDto { value, name: FixedText::new(name) }
}

fn body_record(&BodyView { id, pose, radius, vx, vy, spin, raw, raw_age }: &BodyView) -> BodyDto {
    BodyDto {
        x: pose.x,
        y: pose.y,
        angle: pose.angle,
        radius,
        vx,
        vy,
        spin,
        raw_x: raw.x,
        raw_y: raw.y,
        raw_angle: raw.angle,
        raw_age,
        id: id as i32,
    }
}

fn robot_record(&RobotView { body, heading, team, limit }: &RobotView) -> RobotDto {
    RobotDto { body: body_record(&body), heading, limit, team: team as i32 }
}

fn zone_record(zone: &ZoneView) -> ZoneDto {
    ZoneDto {
        x: zone.x,
        y: zone.y,
        width: zone.width,
        height: zone.height,
        team: zone.team.map_or(NO_TEAM, |team| team as i32),
        is_round: zone.is_round.into(),
        name: FixedText::new(&zone.name),
    }
}
