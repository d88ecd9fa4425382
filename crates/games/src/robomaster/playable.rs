//! Lets programs and people play RoboMaster: converts views and actions to and from the binary
//! messages of `docs/reference/protocol.md`, and turns keys into actions.
//!
//! A seat is one strategy's slot in a match, and its briefing is what it is told at the start. The
//! `Dto` types are the fixed-size records of the messages. A unit is one robot. Teams score in the
//! central zone, and refill bullets and health in their own reload zones.

mod messages;

use std::path::Path;

use botfield_core::messages::WallDto;
use botfield_core::record::FixedLayout;
use botfield_core::{
    Briefing, CheckScenario, Keys, Learnable, ObservationEncoder, ObservationKind, PROTOCOL,
    Playable, Result, RobustnessMatch, ShotStatistics, Vec2, Wall, sanitise_orders,
};

use self::messages::{
    RobotDto, Start, StartHeader, State, StateHeader, UnitControlDto, robot_class,
};
use super::label_grid::{CENTRE_ZONE, ZONE_NAMES, reload_zone};
use super::local_planner::rotation_for;
use super::roster::{TEAM_SIZE, UNITS};
use super::{Action, RoboMaster, RobotClass, Settings, UnitAction, UnitView, View, loading};

/// What the start message tells a strategy about the loaded map. All values are in metres.
#[derive(Default)]
struct Landmarks {
    /// The radius of the circle around a robot.
    radius: f64,
    /// The middle of the central zone.
    centre: Vec2,
    /// The middle of the team's reload zone.
    reload: Vec2,
}

impl Landmarks {
    fn of(briefing: &Briefing<'_, RoboMaster>) -> Self {
        briefing.rules.field.as_ref().map_or_else(Self::default, |field| Self {
            radius: field.nav_grid.robot_radius,
            centre: field.to_zones[CENTRE_ZONE].goal,
            reload: field.to_zones[reload_zone(briefing.team)].goal,
        })
    }
}

impl Playable for RoboMaster {
    /// The name that the game shares with its variants.
    const FAMILY: &'static str = "robomaster";
    /// The settings that name files.
    const FILE_KEYS: &'static [&'static str] = &["map", "robot"];
    const CONTROL_BYTES: usize = UnitControlDto::BYTES;
    const KEYS: &'static str = "W, A, S, D or the arrows give the way to go, and two together a diagonal. Space attacks. If you are stuck, back away.";

    /// The extra matches in which `botfield check` tries a strategy. The second has a small empty
    /// map, whose `cells` are run-length text with a letter where each robot starts.
    const CHECK_SCENARIOS: &'static [CheckScenario] = &[
        CheckScenario { description: "one robot alone", seats: 6, settings: "time: 10" },
        CheckScenario {
            description: "while its robots die and are reborn",
            seats: 2,
            settings: "time: 20\nmap: { real_width: 4, real_height: 3, cells: 10*40./10.I19.i9./7*40./10.H19.h9./7*40./10.S19.s9./3*40. }\n\
             range_scale: 1\ninfantry_hp: 10\nhero_hp: 10\nsentry_hp: 10\ninfantry_reborn_time: 1",
        },
    ];

    /// The match that measures how a strategy copes with an arena's delays and noise. Health is so
    /// high that no robot dies.
    const ROBUSTNESS_MATCH: RobustnessMatch = RobustnessMatch {
        opponent: "scripted",
        settings: "time: 20\ninfantry_hp: 1000000\nhero_hp: 1000000\nsentry_hp: 1000000",
    };

    fn load_files(
        settings: &mut Settings,
        folder: Option<&Path>,
        map: Option<&Path>,
    ) -> Result<()> {
        loading::load(settings, folder, map)
    }

    fn unit_name(&self, body: usize) -> Option<String> {
        Some(super::unit_name(body))
    }

    fn zones(&self) -> Vec<(String, Vec<Wall>)> {
        ZONE_NAMES.map(String::from).into_iter().zip(self.field.zones.clone()).collect()
    }

    /// Returns the names of the robots and zones that the map omits, and so were placed
    /// automatically.
    fn default_placed_names(&self) -> Vec<String> {
        let names = (0..UNITS).map(super::unit_name).chain(ZONE_NAMES.map(String::from));
        names
            .zip(self.field.is_auto_placed)
            .filter_map(|(name, is_auto_placed)| is_auto_placed.then_some(name))
            .collect()
    }

    fn shot_statistics(&self, team: usize) -> ShotStatistics {
        self.units[TEAM_SIZE * team..][..TEAM_SIZE].iter().map(|unit| unit.shooting).sum()
    }

    fn landmarks(briefing: &Briefing<'_, Self>) -> serde_json::Value {
        let Landmarks { radius, centre, reload } = Landmarks::of(briefing);
        serde_json::json!({ "radius": radius, "centre": centre.to_array(), "reload": reload.to_array() })
    }

    fn observation_encoder(
        &self,
        kind: ObservationKind,
    ) -> Option<Box<dyn ObservationEncoder<Self>>> {
        Some(self.encoder(kind))
    }

    fn write_start(briefing: &Briefing<'_, Self>, bytes: &mut Vec<u8>) {
        let settings = briefing.rules;
        let size = settings.map.size();
        let Landmarks { radius, centre, reload } = Landmarks::of(briefing);
        let header = StartHeader {
            protocol: PROTOCOL,
            seat: briefing.seat as i32,
            team: briefing.team as i32,
            seed: briefing.seed,
            total_walls: briefing.walls.len() as i32,
            victory_reward: settings.victory_reward.ceil() as i32,
            tick_seconds: settings.tick,
            duration: settings.time,
            width: size.width,
            height: size.height,
            max_speed: settings.max_speed,
            max_turn_rate: settings.max_turn_rate,
            vision: settings.robot_vision,
            radius,
            centre_x: centre.x,
            centre_y: centre.y,
            reload_x: reload.x,
            reload_y: reload.y,
        };
        Start { header, walls: briefing.walls.iter().map(WallDto::from) }.append_to(bytes);
    }

    fn write_state(view: &View, tick: u64, finished: bool, bytes: &mut Vec<u8>) {
        let [red_score, blue_score] = view.scores.map(|score| score as i32);
        let state = State {
            header: StateHeader {
                total_units: view.units.len() as i32,
                tick: tick as i32,
                is_finished: finished.into(),
                reward: view.reward as i32,
                red_score,
                blue_score,
                time: view.time,
                time_left: view.time_left,
            },
            units: view.units.iter().map(robot_record),
            headings: view.units.iter().map(|unit| unit.heading),
        };
        state.append_to(bytes);
    }

    fn read_controls(records: &[u8], action: &mut Action) {
        let controls = records.chunks_exact(Self::CONTROL_BYTES).map(UnitControlDto::read);
        action.units.clear();
        action.units.extend(controls.map(|control| UnitAction {
            // A negative id becomes a huge one, which matches no robot.
            id: control.unit_id as u32 as usize,
            velocity: control.velocity,
            rotation: control.rotation,
            attack: control.attack,
        }));
    }

    /// Clamps the commands, and drops those for any but `units`. Returns advice for the strategy's
    /// author if the action looks like a mistake.
    fn sanitise(action: &mut Action, units: &[usize]) -> Option<&'static str> {
        sanitise_orders(&mut action.units, units, |unit| {
            (unit.id, [&mut unit.velocity, &mut unit.rotation])
        })
    }

    /// Drives the seat's first live robot in the direction that the keys give.
    fn apply_keys(keys: Keys, view: &View, units: &[usize], action: &mut Action) {
        action.units.clear();
        let Some(me) = units.iter().filter_map(|id| view.unit(*id)).find(|unit| unit.is_alive)
        else {
            return;
        };
        let axis = |plus: bool, minus: bool| f64::from(plus) - f64::from(minus);
        let direction = Vec2::new(axis(keys.right, keys.left), axis(keys.up, keys.down));
        let turn = me.pose.turn_toward(me.pose.position() + direction);
        let motion = match direction {
            Vec2::ZERO => [0.0; 2],
            // The cubed cosine slows the robot until it faces the right way, and reverses it while
            // that way is behind. Reversing frees a robot that can't turn because it faces a wall.
            _ => [libm::cos(turn).powi(3), rotation_for(turn)],
        };
        action.units.push(UnitAction::new(me.id, motion, keys.trigger));
    }
}

/// Only the seat that commands a robot gets its gauges: its health, bullets and timers. Others get
/// zeros.
fn robot_record(unit: &UnitView) -> RobotDto {
    let gauges = unit.gauges.unwrap_or_default();
    RobotDto {
        x: unit.pose.x,
        y: unit.pose.y,
        angle: unit.pose.angle,
        cooldown: gauges.cooldown,
        rebirth: gauges.rebirth,
        id: unit.id as i32,
        team: unit.team as i32,
        class: match unit.kind {
            RobotClass::Infantry => robot_class::INFANTRY,
            RobotClass::Hero => robot_class::HERO,
            RobotClass::Sentry => robot_class::SENTRY,
        },
        health: gauges.health,
        max_health: gauges.max_health,
        bullets: gauges.bullets,
        max_bullets: gauges.max_bullets,
        is_mine: unit.gauges.is_some(),
        is_alive: unit.is_alive,
        in_centre: unit.in_centre,
        in_reload: unit.in_reload,
    }
}
