//! The duel's binary records, which `docs/reference/protocol.md` lists, and its keys.

use botfield_core::{
    Briefing, Keys, Learnable, ObservationEncoder, ObservationKind, PROTOCOL, Playable, Record,
    ShotStatistics, put_integers, put_reals, put_walls, tidy_orders,
};

use super::{Action, BodyView, Duel, UnitAction, View};

const PADDING: i32 = 0;

fn put_place(bytes: &mut Vec<u8>, body: &BodyView) {
    put_reals(bytes, [body.pose.x, body.pose.y, body.pose.angle, body.radius]);
}

impl Playable for Duel {
    const FAMILY: &'static str = "duel";
    const CONTROL_BYTES: usize = 24;
    const KEYS: &'static str =
        "Arrows or W, A, S, D drive. Hold Space to charge, and let go to fire.";

    const TRIALS: &'static [(&'static str, usize, &'static str)] = &[
        (
            "with no obstacles and no walls",
            2,
            "duration: 3\nobstacles: { count: 0 }\nfield: { open_edges: [left, right, top, bottom] }",
        ),
        (
            "with two units against two other teams",
            3,
            "duration: 6\nunits_per_team: 2\nrobot: { health: 30 }",
        ),
    ];

    const SPARRING: (&'static str, &'static str) =
        ("random", "duration: 20\nteams: 2\nrobot: { health: 1000000 }");

    fn shooting(&self, team: usize) -> ShotStatistics {
        self.units.iter().filter(|unit| unit.team == team).map(|unit| unit.shooting).sum()
    }

    fn observation_encoder(
        &self,
        kind: ObservationKind,
    ) -> Option<Box<dyn ObservationEncoder<Self>>> {
        Some(self.senses(kind))
    }

    fn write_start(briefing: &Briefing<'_, Self>, bytes: &mut Vec<u8>) {
        let (rules, walls) = (briefing.rules, briefing.walls);
        let [reload, full_charge] =
            [rules.gun.reload, rules.gun.full_charge].map(|time| rules.ticks(time) as i32);
        put_integers(
            bytes,
            [PROTOCOL, briefing.seat as i32, briefing.team as i32, briefing.seed as i32],
        );
        put_integers(bytes, [walls.len() as i32, rules.robot.health, reload, full_charge]);
        put_reals(
            bytes,
            [
                rules.tick,
                rules.duration,
                rules.robot.wheelbase,
                rules.robot.top_speed,
                rules.gun.damage,
            ],
        );
        put_walls(bytes, walls);
        put_reals(bytes, [rules.gun.shot_speed]);
    }

    fn write_state(view: &View, tick: u64, finished: bool, bytes: &mut Vec<u8>) {
        put_integers(
            bytes,
            [view.units.len() as i32, view.obstacles.len() as i32, tick as i32, PADDING],
        );
        put_reals(bytes, [view.size.width, view.size.height]);
        put_integers(bytes, [view.team as i32, view.teams as i32, finished.into(), PADDING]);
        for unit in &view.units {
            put_place(bytes, &unit.body);
            put_integers(bytes, [unit.charge, unit.health, unit.team as i32, unit.body.id as i32]);
        }
        for obstacle in &view.obstacles {
            put_place(bytes, obstacle);
            put_integers(bytes, [obstacle.id as i32, PADDING]);
        }
        put_reals(bytes, [view.time, view.time_left]);
        for body in view.units.iter().map(|unit| &unit.body).chain(&view.obstacles) {
            put_reals(
                bytes,
                [body.vx, body.vy, body.spin, body.raw.x, body.raw.y, body.raw.angle, body.raw_age],
            );
        }
        view.units.iter().for_each(|unit| put_reals(bytes, [unit.shield, unit.fast_reload]));
        put_integers(bytes, [view.shots.len() as i32, view.pickups.len() as i32]);
        for shot in &view.shots {
            put_reals(bytes, [shot.x, shot.y, shot.vx, shot.vy]);
            put_integers(bytes, [shot.team as i32, shot.damage]);
        }
        for pickup in &view.pickups {
            put_reals(bytes, [pickup.x, pickup.y, pickup.radius, pickup.time_left]);
            put_integers(bytes, [pickup.kind as i32, PADDING]);
        }
        view.units.iter().for_each(|unit| put_reals(bytes, [unit.heading]));
    }

    fn read_controls(records: &[u8], action: &mut Action) {
        action.units.clear();
        action.units.extend(records.chunks_exact(Self::CONTROL_BYTES).map(Record).map(
            |mut record| {
                let (left, right, [start_charging, fire, _, _]) =
                    (record.real(), record.real(), record.bytes());
                UnitAction {
                    id: record.integer() as u32 as usize,
                    left,
                    right,
                    start_charging: start_charging != 0,
                    fire: fire != 0,
                }
            },
        ));
    }

    fn tidy(action: &mut Action, units: &[usize]) -> Option<&'static str> {
        tidy_orders(&mut action.units, units, |unit| (unit.id, [&mut unit.left, &mut unit.right]))
    }

    fn steer(keys: Keys, _: &View, units: &[usize], action: &mut Action) {
        let axis = |plus: bool, minus: bool| f64::from(plus) - f64::from(minus);
        // Full power would spin the robot faster than anyone can aim.
        let (forward, turn) = (axis(keys.up, keys.down) * 0.75, axis(keys.left, keys.right) * 0.25);
        action.units.clear();
        action.units.extend(units.iter().map(|id| UnitAction {
            start_charging: keys.trigger,
            fire: !keys.trigger,
            ..UnitAction::drive(*id, [forward - turn, forward + turn])
        }));
    }
}
