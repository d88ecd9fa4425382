//! Lets programs and people play the fish: converts views and actions to and from the binary
//! messages of `docs/reference/protocol.md`, and turns keys into actions.
//!
//! A seat is one strategy's slot in a match, and its briefing is what it is told at the start. The
//! `Dto` types are the fixed-size records of the messages. A unit is one fish, a bar is a moving
//! obstacle, and a target is the area that a team should bring balls to. The mission is the set of
//! rules being played. A gear is one of 15 levels of speed or of turn, as on real robot fish.

mod messages;

use botfield_core::messages::WallDto;
use botfield_core::record::{FixedLayout, FixedText};
use botfield_core::{
    Briefing, CheckScenario, Gears, Keys, Learnable, ObservationEncoder, ObservationKind, PROTOCOL,
    Playable, Shape, Wall, keep_own_orders, team_letter,
};

use self::messages::{
    AreaDto, BallDto, BarDto, FishDto, KinematicsDto, Start, StartHeader, State, StateHeader,
    UnitControlDto, ValueDto,
};
use super::{Action, Area, BallView, BarView, Fish, FishView, Motion, UnitAction, View};

/// The speed gear of the key that swims slowly.
const KEYBOARD_SLOW_GEAR: u8 = 3;

impl Playable for Fish {
    /// The name that all missions share.
    const FAMILY: &'static str = "fish";
    const CONTROL_BYTES: usize = UnitControlDto::BYTES;
    const KEYS: &'static str = "You steer your first fish. W swims fast and S slowly, and A and D turn. The arrows do the same.";

    /// The extra matches in which `botfield check` tries a strategy.
    const CHECK_SCENARIOS: &'static [CheckScenario] = &[CheckScenario {
        description: "beside a round obstacle and a moving one",
        seats: 2,
        settings: "duration: 10\nsudden_death: 5\n\
            obstacles: [{ x: 1.2, y: 1.9, radius: 0.05 }]\n\
            moving: [{ x: 1.8, y: 0.1, length: 0.1, width: 0.05, vy: 0.05, reverse_every: 20 }]",
    }];

    /// Returns the named target of each team that is in the pool.
    fn zones(&self) -> Vec<(String, Vec<Wall>)> {
        let zone = |team| {
            (format!("the target of {}", team_letter(team)), vec![self.target_of(team).to_wall()])
        };
        (0..2).filter(|team| self.periods.side_of(*team).is_some()).map(zone).collect()
    }

    fn observation_encoder(
        &self,
        kind: ObservationKind,
    ) -> Option<Box<dyn ObservationEncoder<Self>>> {
        Some(self.encoder(kind))
    }

    fn write_start(briefing: &Briefing<'_, Self>, bytes: &mut Vec<u8>) {
        let rules = briefing.rules;
        let header = StartHeader {
            protocol: PROTOCOL,
            seat: briefing.seat as i32,
            team: briefing.team as i32,
            seed: briefing.seed,
            total_walls: briefing.walls.len() as i32,
            tick_seconds: rules.tick,
            duration: rules.duration,
            position_noise: rules.noise.position,
            angle_noise: rules.noise.angle,
            speeds: std::array::from_fn(|gear| rules.gears.speed[gear]),
            turn_rates: std::array::from_fn(|gear| rules.gears.turn_rate[gear]),
            mission: FixedText::new(&rules.mission),
        };
        let is_round = |wall: &Wall| i32::from(matches!(wall.shape, Shape::Circle { .. }));
        let start = Start {
            header,
            walls: briefing.walls.iter().map(WallDto::from),
            is_round: briefing.walls.iter().map(is_round),
        };
        start.append_to(bytes);
    }

    fn write_state(view: &View, tick: u64, finished: bool, bytes: &mut Vec<u8>) {
        let value_record = |&(name, value)| ValueDto { value, name: FixedText::new(name) };
        let state = State {
            header: StateHeader {
                total_fish: view.fish.len() as i32,
                total_balls: view.balls.len() as i32,
                total_bars: view.moving.len() as i32,
                total_values: view.values.entries.len() as i32,
                tick: tick as i32,
                is_finished: finished.into(),
                scores: view.scores.map(|score| score as i32),
                time: view.time,
                time_left: view.time_left,
                width: view.width,
                height: view.height,
                target: area_record(view.target),
                rivals_target: area_record(view.rivals_target),
            },
            fish: view.fish.iter().map(fish_record),
            balls: view.balls.iter().map(ball_record),
            bars: view.moving.iter().map(bar_record),
            values: view.values.entries.iter().map(value_record),
        };
        state.append_to(bytes);
    }

    fn read_controls(records: &[u8], action: &mut Action) {
        let controls = records.chunks_exact(Self::CONTROL_BYTES).map(UnitControlDto::read);
        action.units.clear();
        action.units.extend(controls.map(|control| UnitAction {
            // A negative id becomes a huge one, which matches no fish.
            id: control.unit_id as u32 as usize,
            speed: control.speed,
            turn: control.turn,
        }));
    }

    /// Rounds the gears, and drops commands for any but `units`. Returns advice for the strategy's
    /// author if the action looks like a mistake.
    fn sanitise(action: &mut Action, units: &[usize]) -> Option<&'static str> {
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

    fn apply_keys(keys: Keys, _: &View, units: &[usize], action: &mut Action) {
        // Turn gear 0 is hard left, `STRAIGHT` is in the middle, and twice that is hard right.
        let turn = Gears::STRAIGHT + Gears::STRAIGHT * u8::from(keys.right)
            - Gears::STRAIGHT * u8::from(keys.left);
        // A fish can't turn without moving, so a turning key alone selects the lowest speed.
        let speed = if keys.up {
            Gears::TOP
        } else if keys.down {
            KEYBOARD_SLOW_GEAR
        } else {
            u8::from(turn != Gears::STRAIGHT)
        };
        action.units.clear();
        action.units.push(UnitAction::new(units[0], [speed, turn]));
    }
}

fn area_record(Area { x, y, width, height }: Area) -> AreaDto {
    AreaDto { x, y, width, height }
}

fn kinematics_record(Motion { pose, vx, vy, spin, .. }: Motion) -> KinematicsDto {
    KinematicsDto { x: pose.x, y: pose.y, angle: pose.angle, vx, vy, spin }
}

fn fish_record(fish: &FishView) -> FishDto {
    FishDto {
        motion: kinematics_record(fish.motion),
        waiting: fish.waiting,
        id: fish.motion.id as i32,
        team: fish.team as i32,
        speed: fish.speed.into(),
        turn: fish.turn.into(),
    }
}

fn ball_record(&BallView { motion, radius, worth }: &BallView) -> BallDto {
    BallDto { motion: kinematics_record(motion), radius, id: motion.id as i32, worth: worth.into() }
}

fn bar_record(&BarView { motion, length, width, reverses_in }: &BarView) -> BarDto {
    BarDto { motion: kinematics_record(motion), length, width, reverses_in, id: motion.id as i32 }
}
