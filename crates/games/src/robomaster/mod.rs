//! RoboMaster 3v3: an infantry, a hero and a sentry on each side fight for the centre of a map.

mod combat;
mod draw;
mod field;
mod grid;
mod learnable;
mod loading;
mod navigator;
mod palette;
mod picture;
mod placing;
mod plan;
mod playable;
mod ros_map;
mod settings;
mod setup;
mod sight;
mod strategies;
#[cfg(test)]
mod tests;
mod unit;
mod view;
mod ways;

use std::sync::Arc;

use botfield_core::{
    ArenaSupport, BuiltIn, Colour, Digest, Game, GameDefinition, Invalid, Limits, Orders, Outcome,
    Physical, Pose, Random, Result, Scene, Seat, Sensed, SettingsSources, Setup,
};
use field::Field;
use grid::ZONES;
use navigator::Navigator;
pub use settings::Settings;
use settings::Side;
use unit::{Life, Unit};
pub use view::{Action, Gauges, Kind, UnitAction, UnitView, View};

pub const DEFINITION: GameDefinition<RoboMaster> = GameDefinition {
    profile: "ideal",
    floor: ArenaSupport::Plays("robomaster-table"),
    ..GameDefinition::new("robomaster", include_str!("../../../../resources/games/robomaster.yaml"))
};
pub const TABLE: GameDefinition<RoboMaster> = DEFINITION.projected(
    "robomaster-table",
    include_str!("../../../../resources/games/robomaster-table.yaml"),
);

const UNITS: usize = 6;

fn team_of(unit: usize) -> usize {
    unit / 3
}

fn unit_name(unit: usize) -> String {
    format!("{}_{}", ["red", "blue"][team_of(unit)], Kind::of(unit).name())
}

/// RoboMaster's rules, and the state of one match.
#[derive(Debug, Clone)]
pub struct RoboMaster {
    settings: Settings,
    field: Arc<Field>,
    seats: Vec<Seat>,
    last_tick: u32,
    load_ticks: u32,
    tick: u32,
    /// A unit's index is its body's.
    units: [Unit; UNITS],
    /// By unit, if they have wheels.
    homing: Vec<Navigator>,
    /// For the lines from each red robot to each blue one. They only save time.
    hunches: [[f32; 3]; 3],
    /// By team.
    kills: [u32; 2],
    ticks_held: [u32; 2],
    scores: [i64; 2],
    scores_before: [i64; 2],
    random: Random,
}

impl RoboMaster {
    /// A match of two teams on the stock map, with the default settings.
    pub fn standard() -> Result<Self> {
        DEFINITION.create(2, SettingsSources::default())
    }

    fn seconds_until(&self, tick: u32) -> f64 {
        f64::from(tick.saturating_sub(self.tick)) * self.settings.tick
    }

    /// What a body must be sent for a velocity and a rotation.
    fn controls(&self, motion: [f64; 2]) -> [f64; 2] {
        let Some(wheels) = self.settings.wheels.as_ref().map(|wheels| wheels.drive()) else {
            return motion;
        };
        let [velocity, rotation] = motion.map(|value| value.clamp(-1.0, 1.0));
        let ahead = velocity * self.settings.max_speed;
        let around = rotation * self.settings.max_turn_rate * wheels.wheelbase / 2.0;
        // Wheels that can't go as fast keep the curve.
        [ahead - around, ahead + around]
            .map(|speed| speed / wheels.top_speed.max(ahead.abs() + around.abs()))
    }

    /// Where a robot is for those who look.
    fn shown_pose(&self, id: usize, pose: Pose) -> Pose {
        if self.units[id].is_benched { self.field.spawns[id] } else { pose }
    }

    fn sight_range(&self) -> f64 {
        self.settings.robot_vision + self.field.ways.reach
    }

    fn has_forfeited(&self, team: usize) -> bool {
        self.units[3 * team..][..3].iter().all(|unit| unit.life == Life::Forfeited)
    }
}

fn deal(seats: usize, whole_team: Side) -> Result<Vec<Seat>, Invalid> {
    let is_whole = match seats {
        2 => [true; 2],
        4 => [whole_team == Side::Red, whole_team == Side::Blue],
        6 => [false; 2],
        _ => {
            let cause = format!("RoboMaster takes 2, 4 or 6 strategies, and got {seats}");
            return Err(Invalid::new(
                "",
                cause,
                "name one for each team, or one for each robot: red's infantry, hero and sentry, then blue's",
            ));
        }
    };
    let of_team = |team: usize| {
        let units = [0, 1, 2].map(|index| 3 * team + index);
        units
            .chunks(if is_whole[team] { 3 } else { 1 })
            .map(|units| Seat { team, units: units.into() })
            .collect::<Vec<_>>()
    };
    Ok([of_team(0), of_team(1)].concat())
}

impl Game for RoboMaster {
    type Settings = Settings;
    type View = View;
    type Action = Action;

    const HAS_FOG: bool = true;

    fn adapt(settings: &mut Settings, physical: &Physical) {
        settings.adapt(physical);
    }

    fn set_duration(settings: &mut Settings, seconds: f64) {
        settings.time = seconds;
    }

    fn new(mut settings: Settings, seats: usize) -> Result<Self, Invalid> {
        let seats = deal(seats, settings.whole_team)?;
        let field = match settings.field.clone() {
            Some(field) => field,
            None => Arc::new(settings.check().and_then(|()| Field::new(&settings))?),
        };
        settings.field = Some(field.clone());
        Ok(Self {
            last_tick: settings.ticks(settings.time),
            load_ticks: settings.ticks(settings.bullet_load_time),
            tick: 0,
            units: std::array::from_fn(|id| Unit::new(settings.class(Kind::of(id)))),
            homing: Vec::new(),
            hunches: Default::default(),
            kills: [0; 2],
            ticks_held: [0; 2],
            scores: [0; 2],
            scores_before: [0; 2],
            random: Random::default(),
            settings,
            field,
            seats,
        })
    }

    fn built_ins() -> &'static [BuiltIn<Self>] {
        strategies::ALL
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn limits(&self) -> Limits {
        self.settings.limits
    }

    fn seats(&self) -> &[Seat] {
        &self.seats
    }

    fn reset(&mut self, seed: u64) -> Result<Setup> {
        let (rules, field) = (&self.settings, &self.field);
        self.units = std::array::from_fn(|id| Unit {
            ground: field.plan.at(field.spawns[id].position()),
            ..Unit::new(self.units[id].class)
        });
        (self.kills, self.ticks_held, self.scores, self.scores_before) = Default::default();
        self.homing = vec![Navigator::default(); field.to_spawns.len()];
        (self.tick, self.random) = (0, Random::new(seed, "attacks"));
        Ok(field.setup(rules, seed))
    }

    fn view(&self, seat: usize, sensed: &Sensed, view: &mut View) {
        self.write_view(seat, sensed, view);
    }

    fn act(&mut self, actions: &[Action], sensed: &Sensed, orders: &mut Orders) {
        let mut moves = [UnitAction::default(); UNITS];
        for (seat, action) in self.seats.iter().zip(actions) {
            let own = seat.units[0]..seat.units[0] + seat.units.len();
            action
                .units
                .iter()
                .filter(|named| own.contains(&named.id))
                .for_each(|named| moves[named.id] = *named);
        }
        for (id, UnitAction { velocity, rotation, attack, .. }) in moves.into_iter().enumerate() {
            orders.commands[id].controls = self.controls([velocity, rotation]);
            if attack && self.units[id].is_alive() {
                self.attack(id, sensed);
            }
        }
        self.tend_the_dead(sensed, orders);
        for (id, unit) in self.units.iter().enumerate() {
            orders.commands[id].leds = unit.leds(team_of(id));
        }
    }

    fn judge(&mut self, sensed: &Sensed, _: &mut Orders) {
        self.tick += 1;
        let mut is_in_centre = [false; 2];
        for (id, unit) in self.units.iter_mut().enumerate() {
            if unit.life == Life::Returning {
                unit.life = Life::Alive;
                unit.refill();
            }
            let zone = self.field.zone_at(sensed.bodies[id].pose.position());
            unit.ground = zone.filter(|_| unit.is_alive()).unwrap_or(0);
            unit.loading = if unit.ground == ZONES[1 + team_of(id)] { unit.loading + 1 } else { 0 };
            if unit.loading >= self.load_ticks {
                unit.refill();
            }
            unit.ticks_in_centre += u32::from(unit.ground == ZONES[0]);
            is_in_centre[team_of(id)] |= unit.ground == ZONES[0];
        }
        self.scores_before = self.scores;
        for team in 0..2 {
            self.ticks_held[team] += u32::from(is_in_centre[team] && !is_in_centre[1 - team]);
            // The small term keeps 20 ticks of 0.05 s from falling short of a second.
            let seconds = (f64::from(self.ticks_held[team]) * self.settings.tick + 1e-9) as u32;
            let held = f64::from(seconds) * self.settings.reward_center_occupy;
            self.scores[team] =
                (held + f64::from(self.kills[team]) * self.settings.reward_kill + 1e-9) as i64;
        }
    }

    fn seconds_left(&self) -> f64 {
        self.seconds_until(self.last_tick)
    }

    fn forfeit(&mut self, seat: usize) {
        for id in &self.seats[seat].units {
            (self.units[*id].life, self.units[*id].health) = (Life::Forfeited, 0);
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        let ([red, blue], is_out) = (self.scores, [0, 1].map(|team| self.has_forfeited(team)));
        if is_out != [false; 2] {
            return Some(Outcome {
                winner: is_out.iter().position(|is_out| !is_out),
                reason: "forfeit",
            });
        }
        let is_won = red.max(blue) as f64 >= self.settings.victory_reward;
        let winner = (red != blue).then_some(usize::from(blue > red));
        (is_won || self.tick >= self.last_tick)
            .then_some(Outcome { winner, reason: if is_won { "score" } else { "time" } })
    }

    fn score(&self, team: usize) -> i64 {
        self.scores[team]
    }

    fn colour(&self, team: usize) -> Colour {
        draw::TEAMS[team]
    }

    fn hash(&self, digest: &mut Digest) {
        for unit in &self.units {
            digest.add(i64::from(unit.health) << 32 | i64::from(unit.bullets));
        }
        digest.add(i64::from(self.ticks_held[0]) << 32 | i64::from(self.ticks_held[1]));
    }

    fn publish(&self, value: &mut dyn FnMut(&str, f64)) {
        for (id, unit) in self.units.iter().enumerate() {
            value(&format!("{} health", unit_name(id)), unit.health.into());
            value(&format!("{} bullets", unit_name(id)), unit.bullets.into());
        }
    }

    fn draw(&self, poses: &[Pose], scene: &mut Scene) {
        draw::whole_field(self, poses, scene);
    }

    fn draw_for(&self, seat: usize, poses: &[Pose], scene: &mut Scene) {
        draw::one_view(self, &self.seats[seat].units, poses, scene);
    }
}
