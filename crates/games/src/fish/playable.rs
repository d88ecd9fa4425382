//! The fish's binary records, which `docs/reference/protocol.md` lists, and their keys.

use botfield_core::{
    Briefing, Gears, Keys, Learnable, ObservationEncoder, ObservationKind, PROTOCOL, Playable,
    Record, Shape, Wall, keep_own_orders, put_integers, put_reals, put_walls, team_letter,
};

use super::{AT_REST, Action, Area, Fish, Motion, UnitAction, View};

fn put_name(bytes: &mut Vec<u8>, name: &str) {
    const ROOM: usize = 40;
    let kept = &name.as_bytes()[..name.floor_char_boundary(ROOM - 1)];
    bytes.extend(kept.iter().copied().chain([0; ROOM]).take(ROOM));
}

fn put_motion(bytes: &mut Vec<u8>, Motion { pose, vx, vy, spin, .. }: Motion) {
    put_reals(bytes, [pose.x, pose.y, pose.angle, vx, vy, spin]);
}

impl Playable for Fish {
    const FAMILY: &'static str = "fish";
    const CONTROL_BYTES: usize = 24;
    const KEYS: &'static str = "You steer your first fish. W swims fast and S slowly, and A and D turn. The arrows do the same.";

    const TRIALS: &'static [(&'static str, usize, &'static str)] = &[(
        "beside a round obstacle and a moving one",
        2,
        "duration: 10\nsudden_death: 5\n\
            obstacles: [{ x: 1.2, y: 1.9, radius: 0.05 }]\n\
            moving: [{ x: 1.8, y: 0.1, length: 0.1, width: 0.05, vy: 0.05, reverse_every: 20 }]",
    )];

    fn zones(&self) -> Vec<(String, Vec<Wall>)> {
        let zone = |team| {
            (format!("the target of {}", team_letter(team)), vec![self.target_of(team).wall()])
        };
        (0..2).filter(|team| self.periods.side_of(*team).is_some()).map(zone).collect()
    }

    fn observation_encoder(
        &self,
        kind: ObservationKind,
    ) -> Option<Box<dyn ObservationEncoder<Self>>> {
        Some(self.senses(kind))
    }

    fn write_start(briefing: &Briefing<'_, Self>, bytes: &mut Vec<u8>) {
        let Briefing { seat, team, seed, rules, walls, .. } = *briefing;
        put_integers(
            bytes,
            [PROTOCOL, seat as i32, team as i32, seed as i32, walls.len() as i32, 0],
        );
        put_reals(bytes, [rules.tick, rules.duration, rules.noise.position, rules.noise.angle]);
        rules
            .gears
            .speed
            .iter()
            .chain(&rules.gears.turn_rate)
            .for_each(|value| put_reals(bytes, [*value]));
        put_name(bytes, &rules.mission);
        put_walls(bytes, walls);
        walls.iter().for_each(|wall| {
            put_integers(bytes, [matches!(wall.shape, Shape::Circle { .. }).into()])
        });
    }

    fn write_state(view: &View, tick: u64, finished: bool, bytes: &mut Vec<u8>) {
        let counts = [view.fish.len(), view.balls.len(), view.moving.len(), view.values.0.len()];
        put_integers(bytes, counts.map(|count| count as i32));
        put_integers(
            bytes,
            [tick as i32, finished.into(), view.scores[0] as i32, view.scores[1] as i32],
        );
        put_reals(bytes, [view.time, view.time_left, view.width, view.height]);
        for Area { x, y, width, height } in [view.target, view.rivals_target] {
            put_reals(bytes, [x, y, width, height]);
        }
        for fish in &view.fish {
            put_motion(bytes, fish.motion);
            put_reals(bytes, [fish.waiting]);
            put_integers(
                bytes,
                [fish.motion.id as i32, fish.team as i32, fish.speed.into(), fish.turn.into()],
            );
        }
        for ball in &view.balls {
            put_motion(bytes, ball.motion);
            put_reals(bytes, [ball.radius]);
            put_integers(bytes, [ball.motion.id as i32, ball.worth.into()]);
        }
        for bar in &view.moving {
            put_motion(bytes, bar.motion);
            put_reals(bytes, [bar.length, bar.width, bar.reverses_in]);
            put_integers(bytes, [bar.motion.id as i32, 0]);
        }
        for (name, value) in &view.values.0 {
            put_reals(bytes, [*value]);
            put_name(bytes, name);
        }
    }

    fn read_controls(records: &[u8], action: &mut Action) {
        action.units.clear();
        action.units.extend(records.chunks_exact(Self::CONTROL_BYTES).map(Record).map(
            |mut record| {
                let (speed, turn, _padding) = (record.real(), record.real(), record.integer());
                UnitAction { id: record.integer() as u32 as usize, speed, turn }
            },
        ));
    }

    fn tidy(action: &mut Action, units: &[usize]) -> Option<&'static str> {
        let mut advice = keep_own_orders(&mut action.units, units, |order| order.id);
        for order in &mut action.units {
            let nearest = UnitAction::new(order.id, order.gears());
            if std::mem::replace(order, nearest) != nearest {
                advice = Some(
                    "a gear is out of range or no whole number, so the nearest is used: give whole numbers from 0 to 14",
                );
            }
        }
        advice
    }

    fn steer(keys: Keys, _: &View, units: &[usize], action: &mut Action) {
        let turn = AT_REST[1] + Gears::STRAIGHT * u8::from(keys.right)
            - Gears::STRAIGHT * u8::from(keys.left);
        // It can't turn without moving.
        let speed = if keys.up {
            Gears::TOP
        } else if keys.down {
            3
        } else {
            u8::from(turn != Gears::STRAIGHT)
        };
        action.units.clear();
        action.units.push(UnitAction::new(units[0], [speed, turn]));
    }
}
