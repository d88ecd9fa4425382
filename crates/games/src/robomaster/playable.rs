//! RoboMaster's binary records, which `docs/reference/protocol.md` lists, and its keys.

use std::path::Path;

use botfield_core::{
    Briefing, Keys, Learnable, ObservationEncoder, ObservationKind, PROTOCOL, Playable, Record,
    Result, ShotStatistics, Vec2, Wall, put_integers, put_reals, put_walls, tidy_orders,
};

use super::grid::ZONE_NAMES;
use super::navigator::rotation_for;
use super::{Action, RoboMaster, Settings, UnitAction, View, loading};

/// A robot's reach, and the middles of the central zone and of the team's reload zone.
fn landmarks(briefing: &Briefing<'_, RoboMaster>) -> (f64, [Vec2; 2]) {
    let field = briefing.rules.field.as_ref();
    field
        .map(|field| {
            (field.ways.reach, [0, 1 + briefing.team].map(|zone| field.to_zones[zone].goal))
        })
        .unwrap_or_default()
}

impl Playable for RoboMaster {
    const FAMILY: &'static str = "robomaster";
    const FILE_KEYS: &'static [&'static str] = &["map", "robot"];
    const CONTROL_BYTES: usize = 24;
    const KEYS: &'static str = "W, A, S, D or the arrows give the way to go, and two together a diagonal. Space attacks. If you are stuck, back away.";

    const TRIALS: &'static [(&'static str, usize, &'static str)] = &[
        ("one robot alone", 6, "time: 10"),
        (
            "while its robots die and are reborn",
            2,
            "time: 20\nmap: { real_width: 4, real_height: 3, cells: 10*40./10.I19.i9./7*40./10.H19.h9./7*40./10.S19.s9./3*40. }\n\
             range_scale: 1\ninfantry_hp: 10\nhero_hp: 10\nsentry_hp: 10\ninfantry_reborn_time: 1",
        ),
    ];

    const SPARRING: (&'static str, &'static str) =
        ("scripted", "time: 20\ninfantry_hp: 1000000\nhero_hp: 1000000\nsentry_hp: 1000000");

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

    fn invented_places(&self) -> Vec<String> {
        let names = (0..6).map(super::unit_name).chain(ZONE_NAMES.map(String::from));
        names.zip(self.field.is_invented).filter_map(|(name, is)| is.then_some(name)).collect()
    }

    fn shooting(&self, team: usize) -> ShotStatistics {
        self.units[3 * team..][..3].iter().map(|unit| unit.shooting).sum()
    }

    fn landmarks(briefing: &Briefing<'_, Self>) -> serde_json::Value {
        let (radius, [centre, reload]) = landmarks(briefing);
        serde_json::json!({ "radius": radius, "centre": centre.to_array(), "reload": reload.to_array() })
    }

    fn observation_encoder(
        &self,
        kind: ObservationKind,
    ) -> Option<Box<dyn ObservationEncoder<Self>>> {
        Some(self.senses(kind))
    }

    fn write_start(briefing: &Briefing<'_, Self>, bytes: &mut Vec<u8>) {
        let (rules, (radius, [centre, reload]), size) =
            (briefing.rules, landmarks(briefing), briefing.rules.map.size());
        put_integers(
            bytes,
            [PROTOCOL, briefing.seat as i32, briefing.team as i32, briefing.seed as i32],
        );
        put_integers(bytes, [briefing.walls.len() as i32, rules.victory_reward.ceil() as i32]);
        put_reals(
            bytes,
            [rules.tick, rules.time, size.width, size.height, rules.max_speed, rules.max_turn_rate],
        );
        put_reals(bytes, [rules.robot_vision, radius, centre.x, centre.y, reload.x, reload.y]);
        put_walls(bytes, briefing.walls);
    }

    fn write_state(view: &View, tick: u64, finished: bool, bytes: &mut Vec<u8>) {
        let [red, blue] = view.scores.map(|score| score as i32);
        put_integers(
            bytes,
            [view.units.len() as i32, tick as i32, finished.into(), view.reward as i32, red, blue],
        );
        put_reals(bytes, [view.time, view.time_left]);
        for unit in &view.units {
            let gauges = unit.gauges.unwrap_or_default();
            put_reals(
                bytes,
                [unit.pose.x, unit.pose.y, unit.pose.angle, gauges.cooldown, gauges.rebirth],
            );
            put_integers(bytes, [unit.id as i32, unit.team as i32, unit.kind as i32]);
            put_integers(
                bytes,
                [gauges.health, gauges.max_health, gauges.bullets, gauges.max_bullets],
            );
            bytes.extend(
                [unit.gauges.is_some(), unit.is_alive, unit.in_centre, unit.in_reload]
                    .map(u8::from),
            );
        }
        view.units.iter().for_each(|unit| put_reals(bytes, [unit.heading]));
    }

    fn read_controls(records: &[u8], action: &mut Action) {
        action.units.clear();
        action.units.extend(records.chunks_exact(Self::CONTROL_BYTES).map(Record).map(
            |mut record| {
                let (motion, [attack, _, _, _]) = ([record.real(), record.real()], record.bytes());
                UnitAction::new(record.integer() as u32 as usize, motion, attack != 0)
            },
        ));
    }

    fn tidy(action: &mut Action, units: &[usize]) -> Option<&'static str> {
        tidy_orders(&mut action.units, units, |unit| {
            (unit.id, [&mut unit.velocity, &mut unit.rotation])
        })
    }

    /// Of a whole team a person drives the first robot that lives.
    fn steer(keys: Keys, view: &View, units: &[usize], action: &mut Action) {
        action.units.clear();
        let Some(me) = units.iter().filter_map(|id| view.unit(*id)).find(|unit| unit.is_alive)
        else {
            return;
        };
        let axis = |plus: bool, minus: bool| f64::from(plus) - f64::from(minus);
        let way = Vec2::new(axis(keys.right, keys.left), axis(keys.up, keys.down));
        let turn = me.pose.turn_toward(me.pose.position() + way);
        let motion = match way {
            Vec2::ZERO => [0.0; 2],
            // A robot whose nose is at a wall can't turn, so it backs away while it does.
            _ => [libm::cos(turn).powi(3), rotation_for(turn)],
        };
        action.units.push(UnitAction::new(me.id, motion, keys.trigger));
    }
}
