//! Fills the general view's world from the binary messages, whose records' names end in `Dto`.

use std::collections::BTreeMap;

use super::messages::{
    BodyDto, NameDto, RobotDto, Start, State, UnitControlDto, ValueDto, ZoneDto,
};
use super::{Robot, Rules, World, Zone};
use crate::record::RecordReader;
use crate::reply::UnitControl;
use crate::runner::GameWorld;
use crate::{Body, Pose, Wall};

impl GameWorld for World {
    const GAME: &'static str = "general";

    fn read_start(&mut self, reader: &mut RecordReader<'_>) {
        let start = Start::read(reader);
        let walls = start.walls.zip(start.is_projected).map(|(wall, is_projected)| Wall {
            is_projected: is_projected != 0,
            ..Wall::from_record(wall)
        });
        self.team = start.header.team;
        self.zone_names = start.zones.map(lasting_name).collect();
        self.rules = Rules {
            seed: start.header.seed,
            game: start.header.game.text().into_owned(),
            actions: start.actions.map(lasting_name).collect(),
            settings: values_from(start.settings),
            walls: walls.collect(),
        };
    }

    fn read_state(&mut self, reader: &mut RecordReader<'_>) -> Option<i32> {
        let state = State::read(reader);
        let header = state.header;
        self.tick = header.tick;
        self.time = header.time;
        self.time_left = header.time_left;
        self.width = header.width;
        self.height = header.height;
        self.scores = state.scores.collect();
        self.robots = state.robots.map(robot_from).collect();
        self.obstacles = state.obstacles.map(body_from).collect();
        self.balls = state.balls.map(body_from).collect();
        self.zones = state.zones.map(|zone| zone_from(zone, &self.zone_names)).collect();
        self.values = values_from(state.values);

        let at_rest = |robot: &Robot| UnitControlDto { unit_id: robot.id, ..Default::default() };
        self.reply.begin(self.robots.iter().filter(|robot| robot.team == self.team).map(at_rest));
        (header.is_finished == 0).then_some(header.tick)
    }

    fn write_reply(&self, bytes: &mut Vec<u8>, name: &str, tick: i32) {
        self.reply.append_to(bytes, name, tick);
    }
}

impl UnitControl for UnitControlDto {
    fn unit_id(&self) -> i32 {
        self.unit_id
    }
}

/// Returns a name that lasts as long as the program, so that a zone is `Copy` as robots are.
fn lasting_name(record: NameDto) -> &'static str {
    record.name.text().into_owned().leak()
}

fn values_from(records: impl Iterator<Item = ValueDto>) -> BTreeMap<String, f64> {
    records.map(|named| (named.name.text().into_owned(), named.value)).collect()
}

fn body_from(record: BodyDto) -> Body {
    let BodyDto { x, y, angle, radius, vx, vy, spin, raw_age, id, .. } = record;
    let raw = Pose { x: record.raw_x, y: record.raw_y, angle: record.raw_angle };
    Body { pose: Pose { x, y, angle }, id, radius, vx, vy, spin, raw, raw_age }
}

fn robot_from(RobotDto { body, heading, limit, team, .. }: RobotDto) -> Robot {
    Robot { body: body_from(body), heading, team, limit }
}

fn zone_from(record: ZoneDto, names: &[&'static str]) -> Zone {
    let ZoneDto { x, y, width, height, team, .. } = record;
    let name = record.name.text();
    Zone {
        name: names.iter().copied().find(|known| *known == name).unwrap_or_default(),
        team: (team >= 0).then_some(team),
        x,
        y,
        is_round: record.is_round != 0,
        width,
        height,
        radius: width / 2.0,
    }
}
