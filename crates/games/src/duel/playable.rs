//! Lets programs and people play the duel: converts views and actions to and from the binary
//! messages of `docs/reference/protocol.md`, and turns keys into actions.
//!
//! A seat is one strategy's slot in a match, and its briefing is what it is told at the start. The
//! `Dto` types are the fixed-size records of the messages. A unit is one robot.

mod messages;

use botfield_core::files::Document;
use botfield_core::messages::WallDto;
use botfield_core::record::FixedLayout;
use botfield_core::{
    Briefing, CheckScenario, Finding, Keys, Learnable, ObservationEncoder, ObservationKind,
    PROTOCOL, Playable, RobustnessMatch, ShotStatistics, sanitise_orders,
};

use self::messages::{
    ClockDto, EffectsDto, ItemsHeader, MotionDto, ObstacleDto, PickupDto, ShotDto, Start,
    StartHeader, State, StateHeader, UnitControlDto, UnitDto, ZoneDto, pickup_kind,
};
use super::{
    Action, BodyView, Duel, PickupKind, PickupView, ShotView, UnitAction, UnitView, View, ZoneView,
};

impl Playable for Duel {
    /// The name that the game shares with its variants.
    const FAMILY: &'static str = "duel";
    const CONTROL_BYTES: usize = UnitControlDto::BYTES;
    const KEYS: &'static str =
        "Arrows or W, A, S, D drive. Hold Space to charge, and let go to fire.";

    /// The extra matches in which `botfield check` tries a strategy.
    const CHECK_SCENARIOS: &'static [CheckScenario] = &[
        CheckScenario {
            description: "with no obstacles and no walls",
            seats: 2,
            settings: "duration: 3\nobstacles: { count: 0 }\nfield: { open_edges: [left, right, top, bottom] }",
        },
        CheckScenario {
            description: "with two units against two other teams",
            seats: 3,
            settings: "duration: 6\nunits_per_team: 2\nrobot: { health: 5 }",
        },
    ];

    const IDLE_REVIEW: Option<fn(&Self, &[(View, Action)]) -> Finding> =
        Some(super::review::review);

    /// The match that measures how a strategy copes with an arena's delays and noise. Health is so
    /// high that no robot dies.
    const ROBUSTNESS_MATCH: RobustnessMatch = RobustnessMatch {
        opponent: "random",
        settings: "duration: 20\nteams: 2\nrobot: { health: 1000000 }",
    };

    fn defaults_for(config: &Document) -> Option<&'static str> {
        super::classic::is_whole_classic_file(config).then_some(super::CLASSIC_RULES)
    }

    fn scaled_defaults(defaults: &Self::Settings, actual: &Self::Settings) -> Option<String> {
        super::scaling::scaled_defaults(defaults, actual)
    }

    fn shot_statistics(&self, team: usize) -> ShotStatistics {
        self.units.iter().filter(|unit| unit.team == team).map(|unit| unit.shooting).sum()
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
            health: rules.robot.health,
            reload_ticks: rules.ticks(rules.gun.reload) as i32,
            full_charge_ticks: rules.ticks(rules.gun.full_charge) as i32,
            tick_seconds: rules.tick,
            duration: rules.duration,
            wheelbase: rules.robot.wheelbase,
            top_speed: rules.robot.top_speed,
            damage: rules.gun.damage,
        };
        let walls = briefing.walls.iter().map(WallDto::from);
        let start = Start {
            header,
            walls,
            shot_speed: rules.gun.shot_speed,
            charge_exponent: rules.gun.charge_exponent,
            rim_damage: rules.gun.rim_damage,
            zone_period: rules.zone.period,
            zone_drain: rules.zone.drain,
            side_damage: rules.gun.side_damage,
        };
        start.append_to(bytes);
    }

    fn write_state(view: &View, tick: u64, finished: bool, bytes: &mut Vec<u8>) {
        let state = State {
            header: StateHeader {
                total_units: view.units.len() as i32,
                total_obstacles: view.obstacles.len() as i32,
                tick: tick as i32,
                width: view.size.width,
                height: view.size.height,
                current_team: view.team as i32,
                total_teams: view.teams as i32,
                is_finished: finished.into(),
            },
            units: view.units.iter().map(unit_record),
            obstacles: view.obstacles.iter().map(obstacle_record),
            clock: ClockDto { time: view.time, time_left: view.time_left },
            unit_motions: view.units.iter().map(|unit| motion_record(&unit.body)),
            obstacle_motions: view.obstacles.iter().map(motion_record),
            effects: view.units.iter().map(effects_record),
            items: ItemsHeader {
                total_shots: view.shots.len() as i32,
                total_pickups: view.pickups.len() as i32,
            },
            shots: view.shots.iter().map(shot_record),
            pickups: view.pickups.iter().map(pickup_record),
            headings: view.units.iter().map(|unit| unit.heading),
            zone: zone_record(&view.zone),
        };
        state.append_to(bytes);
    }

    fn read_controls(records: &[u8], action: &mut Action) {
        let controls = records.chunks_exact(Self::CONTROL_BYTES).map(UnitControlDto::read);
        action.units.clear();
        action.units.extend(controls.map(|control| UnitAction {
            // A negative id becomes a huge one, which matches no unit.
            id: control.unit_id as u32 as usize,
            left: control.left_control,
            right: control.right_control,
            start_charging: control.is_start_charging,
            fire: control.fire,
        }));
    }

    /// Clamps the motor commands, and drops commands for any but `units`. Returns advice for the
    /// strategy's author if the action looks like a mistake.
    fn sanitise(action: &mut Action, units: &[usize]) -> Option<&'static str> {
        sanitise_orders(&mut action.units, units, |unit| {
            (unit.id, [&mut unit.left, &mut unit.right])
        })
    }

    fn apply_keys(keys: Keys, _: &View, units: &[usize], action: &mut Action) {
        action.units.clear();
        action.units.extend(units.iter().map(|id| UnitAction {
            start_charging: keys.trigger,
            fire: !keys.trigger,
            ..UnitAction::drive(*id, keys.motors())
        }));
    }
}

fn unit_record(unit: &UnitView) -> UnitDto {
    let BodyView { id, pose, radius, .. } = unit.body;
    UnitDto {
        x: pose.x,
        y: pose.y,
        angle: pose.angle,
        radius,
        charge: unit.charge,
        hp: unit.health,
        team_id: unit.team as i32,
        id: id as i32,
    }
}

fn obstacle_record(&BodyView { id, pose, radius, .. }: &BodyView) -> ObstacleDto {
    ObstacleDto { x: pose.x, y: pose.y, angle: pose.angle, radius, id: id as i32 }
}

/// `raw` is the pose that a camera last measured, and `raw_age` its age in seconds.
fn motion_record(&BodyView { vx, vy, spin, raw, raw_age, .. }: &BodyView) -> MotionDto {
    MotionDto { vx, vy, spin, raw_x: raw.x, raw_y: raw.y, raw_angle: raw.angle, raw_age }
}

fn effects_record(&UnitView { shield, fast_reload, .. }: &UnitView) -> EffectsDto {
    EffectsDto { shield, fast_reload }
}

fn shot_record(&ShotView { x, y, vx, vy, team, damage }: &ShotView) -> ShotDto {
    ShotDto { x, y, vx, vy, team_id: team as i32, damage }
}

fn pickup_record(&PickupView { kind, x, y, radius, time_left }: &PickupView) -> PickupDto {
    let kind = match kind {
        PickupKind::Health => pickup_kind::HEALTH,
        PickupKind::Reload => pickup_kind::RELOAD,
        PickupKind::Shield => pickup_kind::SHIELD,
    };
    PickupDto { x, y, radius, time_left, kind }
}

fn zone_record(&ZoneView { x, y, radius, holder, time_left, next }: &ZoneView) -> ZoneDto {
    let holder = holder.map_or(-1, |team| team as i32);
    ZoneDto { x, y, radius, time_left, next_x: next.x, next_y: next.y, holder }
}
