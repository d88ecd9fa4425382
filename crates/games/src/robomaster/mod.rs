//! RoboMaster 3v3: an infantry, a hero and a sentry on each side fight for the centre of a map.
//!
//! This file holds the state of a match and the rules of each tick, which
//! `docs/reference/robomaster.md` describes. A unit is one robot, and its id is the index of its
//! body in the physics.
//!
//! A seat is one strategy's slot, which commands a team or a single robot. Teams score in the
//! central zone, and refill bullets and health in their own reload zones. A spawn is where a robot
//! starts and respawns. A dead robot without wheels is parked off the map while it waits.

mod auto_placement;
mod battlefield;
mod battlefield_builder;
mod combat;
mod cost_field;
mod draw;
mod events;
mod image_observation;
mod label_grid;
mod learnable;
mod line_of_sight;
mod loading;
mod local_planner;
mod nav_grid;
mod observation;
mod occupancy_grid;
mod palette;
mod playable;
mod ros_map;
mod roster;
mod settings;
mod setup;
mod strategies;
#[cfg(test)]
mod tests;
mod unit;
mod view;

use std::sync::Arc;

use botfield_core::{
    ArenaSupport, BuiltIn, Colour, Digest, Event, Game, GameDefinition, Invalid, Limits, Orders,
    Outcome, Physical, Playable, Pose, Random, Result, Scene, Seat, Sensed, SettingsSources, Setup,
    Stats, team_label,
};

use self::battlefield::Battlefield;
use self::label_grid::{CENTRE_LABEL, reload_label};
use self::local_planner::LocalPlanner;
pub use self::roster::RobotClass;
use self::roster::{TEAM_SIZE, UNITS, team_of, unit_name};
pub use self::settings::Settings;
use self::settings::TeamName;
use self::unit::{LifeState, NO_ZONE, UnitState};
pub use self::view::{Action, UnitAction, UnitStatus, UnitView, View};

/// The game `robomaster`, whose robots are kinematic boxes on a large map.
pub const DEFINITION: GameDefinition<RoboMaster> = GameDefinition {
    // By default the simulator adds no camera delays or motor errors.
    profile: "ideal",
    // On real robots, the game is played as this variant.
    arena_support: ArenaSupport::AsVariant("robomaster-table"),
    ..GameDefinition::new("robomaster", include_str!("../../../../resources/games/robomaster.yaml"))
};
/// The game `robomaster-table`, whose six wheeled robots drive among projected walls.
pub const TABLE: GameDefinition<RoboMaster> = DEFINITION.projected(
    "robomaster-table",
    include_str!("../../../../resources/games/robomaster-table.yaml"),
);

/// Added before rounding down, so that 20 ticks of 0.05 s don't fall short of a second.
const ROUNDING_SLACK: f64 = 1e-9;

/// RoboMaster's rules, and the state of one match.
#[derive(Debug, Clone)]
pub struct RoboMaster {
    settings: Settings,
    field: Arc<Battlefield>,
    seats: Vec<Seat>,
    /// The tick at which time is up.
    last_tick: u32,
    /// How many ticks a robot must stay in its reload zone to be refilled.
    reload_ticks: u32,
    tick: u32,
    /// The robots, by id.
    units: [UnitState; UNITS],
    /// The planners that drive dead robots to their spawns, by id. Empty without wheels.
    spawn_planners: Vec<LocalPlanner>,
    /// Where the line of sight from each red robot to each blue one was last blocked, as a fraction
    /// of the line. This cache only saves time.
    blocked_hints: [[f32; 3]; 3],
    /// How many enemies each team has killed.
    kills: [u32; 2],
    /// For how many ticks each team has been alone in the central zone.
    ticks_held: [u32; 2],
    scores: [i64; 2],
    /// The scores before the last tick, from which that tick's reward is computed.
    previous_scores: [i64; 2],
    random: Random,
}

impl RoboMaster {
    /// Creates a match of two teams on the built-in map, with the default settings.
    pub fn standard() -> Result<Self> {
        DEFINITION.create(2, SettingsSources::default())
    }

    fn seconds_until(&self, tick: u32) -> f64 {
        f64::from(tick.saturating_sub(self.tick)) * self.settings.tick
    }

    /// Converts `[velocity, rotation]` to a body's controls: the left and right wheel commands if
    /// it has wheels, and otherwise the same two values.
    fn controls(&self, motion: [f64; 2]) -> [f64; 2] {
        let Some(wheels) = self.settings.wheels.as_ref().map(|wheels| wheels.drive()) else {
            return motion;
        };
        let [velocity, rotation] = motion.map(|value| value.clamp(-1.0, 1.0));
        let forward_speed = velocity * self.settings.max_speed;
        let turn_speed = rotation * self.settings.max_turn_rate * wheels.wheelbase / 2.0;
        // If one wheel would exceed its top speed, both are slowed, which keeps the curvature.
        [forward_speed - turn_speed, forward_speed + turn_speed]
            .map(|speed| speed / wheels.top_speed.max(forward_speed.abs() + turn_speed.abs()))
    }

    /// Returns the pose that views report. A robot that is off the field is reported at its spawn.
    fn shown_pose(&self, id: usize, pose: Pose) -> Pose {
        if self.units[id].is_parked { self.field.spawns[id] } else { pose }
    }

    /// Returns how far another robot's centre may be along each axis, in metres, for part of it to
    /// be in view.
    fn sight_range(&self) -> f64 {
        self.settings.robot_vision + self.field.nav_grid.robot_radius
    }

    fn has_forfeited(&self, team: usize) -> bool {
        self.units[TEAM_SIZE * team..][..TEAM_SIZE]
            .iter()
            .all(|unit| unit.life == LifeState::Forfeited)
    }
}

/// Divides the six robots among 2, 4 or 6 seats. With 4, one seat commands all of `whole_team`.
fn assign_seats(seats: usize, whole_team: TeamName) -> Result<Vec<Seat>, Invalid> {
    let has_one_seat = match seats {
        2 => [true; 2],
        4 => [whole_team == TeamName::Red, whole_team == TeamName::Blue],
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
        let units = [0, 1, 2].map(|index| TEAM_SIZE * team + index);
        units
            .chunks(if has_one_seat[team] { TEAM_SIZE } else { 1 })
            .map(|units| Seat { team, units: units.into() })
            .collect::<Vec<_>>()
    };
    Ok([of_team(0), of_team(1)].concat())
}

impl Game for RoboMaster {
    type Settings = Settings;
    type View = View;
    type Action = Action;

    /// The game has fog of war: a seat sees only what its robots see.
    const HAS_FOG: bool = true;

    /// Applies the values that were measured in a real arena.
    fn adapt(settings: &mut Settings, physical: &Physical) {
        settings.adapt(physical);
    }

    fn set_duration(settings: &mut Settings, seconds: f64) {
        settings.time = seconds;
    }

    fn new(mut settings: Settings, seats: usize) -> Result<Self, Invalid> {
        let seats = assign_seats(seats, settings.whole_team)?;
        // A battlefield is slow to build, so one that the settings already hold is reused.
        let field = match settings.field.clone() {
            Some(field) => field,
            None => Arc::new(settings.check().and_then(|()| Battlefield::new(&settings))?),
        };
        settings.field = Some(field.clone());
        Ok(Self {
            last_tick: settings.ticks(settings.time),
            reload_ticks: settings.ticks(settings.bullet_load_time),
            tick: 0,
            units: std::array::from_fn(|id| UnitState::new(settings.class(RobotClass::of(id)))),
            spawn_planners: Vec::new(),
            blocked_hints: Default::default(),
            kills: [0; 2],
            ticks_held: [0; 2],
            scores: [0; 2],
            previous_scores: [0; 2],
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
        let field = &self.field;
        self.units = std::array::from_fn(|id| UnitState {
            zone_label: field.occupancy.at(field.spawns[id].position()),
            ..UnitState::new(self.units[id].class)
        });
        self.kills = [0; 2];
        self.ticks_held = [0; 2];
        self.scores = [0; 2];
        self.previous_scores = [0; 2];
        self.spawn_planners = vec![LocalPlanner::default(); field.to_spawns.len()];
        self.tick = 0;
        self.random = Random::new(seed, "attacks");
        Ok(field.setup(&self.settings, seed))
    }

    fn view(&self, seat: usize, sensed: &Sensed, view: &mut View) {
        self.write_view(seat, sensed, view);
    }

    fn act(&mut self, actions: &[Action], sensed: &Sensed, orders: &mut Orders) {
        let mut unit_actions = [UnitAction::default(); UNITS];
        for (seat, action) in self.seats.iter().zip(actions) {
            let commanded = seat.units[0]..seat.units[0] + seat.units.len();
            action
                .units
                .iter()
                .filter(|entry| commanded.contains(&entry.id))
                .for_each(|entry| unit_actions[entry.id] = *entry);
        }
        for (id, UnitAction { velocity, rotation, attack, .. }) in
            unit_actions.into_iter().enumerate()
        {
            orders.commands[id].controls = self.controls([velocity, rotation]);
            if attack && self.units[id].is_alive() {
                self.attack(id, sensed);
            }
        }
        self.update_dead_units(sensed, orders);
        for (id, unit) in self.units.iter().enumerate() {
            orders.commands[id].leds = unit.leds(team_of(id));
        }
    }

    fn judge(&mut self, sensed: &Sensed, _: &mut Orders) {
        self.tick += 1;
        let mut is_in_centre = [false; 2];
        for (id, unit) in self.units.iter_mut().enumerate() {
            if unit.life == LifeState::Respawning {
                unit.life = LifeState::Alive;
                unit.refill();
            }
            let zone = self.field.zone_at(sensed.bodies[id].pose.position());
            unit.zone_label = zone.filter(|_| unit.is_alive()).unwrap_or(NO_ZONE);
            unit.ticks_in_reload = if unit.zone_label == reload_label(team_of(id)) {
                unit.ticks_in_reload + 1
            } else {
                0
            };
            if unit.ticks_in_reload >= self.reload_ticks {
                unit.refill();
            }
            unit.ticks_in_centre += u32::from(unit.zone_label == CENTRE_LABEL);
            is_in_centre[team_of(id)] |= unit.zone_label == CENTRE_LABEL;
        }
        self.previous_scores = self.scores;
        for team in 0..2 {
            self.ticks_held[team] += u32::from(is_in_centre[team] && !is_in_centre[1 - team]);
            let seconds =
                (f64::from(self.ticks_held[team]) * self.settings.tick + ROUNDING_SLACK) as u32;
            let centre_points = f64::from(seconds) * self.settings.reward_center_occupy;
            self.scores[team] = (centre_points
                + f64::from(self.kills[team]) * self.settings.reward_kill
                + ROUNDING_SLACK) as i64;
        }
    }

    fn seconds_left(&self) -> f64 {
        self.seconds_until(self.last_tick)
    }

    fn forfeit(&mut self, seat: usize) {
        for id in &self.seats[seat].units {
            self.units[*id].life = LifeState::Forfeited;
            self.units[*id].health = 0;
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        let [red, blue] = self.scores;
        let is_out = [0, 1].map(|team| self.has_forfeited(team));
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

    fn stats(&self, team: usize) -> Stats {
        self.shot_statistics(team).into()
    }

    fn colour(&self, team: usize) -> Colour {
        botfield_core::team_colour(team)
    }

    fn hash(&self, digest: &mut Digest) {
        for unit in &self.units {
            digest.add(i64::from(unit.health) << 32 | i64::from(unit.bullets));
        }
        digest.add(i64::from(self.ticks_held[0]) << 32 | i64::from(self.ticks_held[1]));
    }

    /// Reports named values, for the viewer to plot.
    fn publish(&self, value: &mut dyn FnMut(&str, f64)) {
        for (id, unit) in self.units.iter().enumerate() {
            let name = format!("{} {}", team_label(team_of(id)), RobotClass::of(id).name());
            value(&format!("{name} health"), unit.health.into());
            value(&format!("{name} bullets"), unit.bullets.into());
        }
    }

    fn draw(&self, poses: &[Pose], scene: &mut Scene) {
        draw::draw_whole_field(self, poses, scene);
    }

    fn draw_for(&self, seat: usize, poses: &[Pose], scene: &mut Scene) {
        draw::draw_robot_view(self, &self.seats[seat].units, poses, scene);
    }

    fn events(&self, seat: Option<usize>, poses: &[Pose]) -> Vec<Event> {
        events::events(self, seat, poses)
    }
}
