//! The laser duel: round robots shoot at each other among obstacles that can be pushed. Each has a
//! fixed gun that must be charged, and they race for a zone that drains the holder's enemies.
//!
//! This file holds the state of a match and its [`Game`] implementation. `docs/reference/duel.md`
//! gives the rules.
//!
//! A unit is one robot, and a seat is one strategy's slot in the match, which here is a whole team.
//! A pickup is a power-up on the floor. Where poses are predictions, shots are judged a few ticks
//! late, on smoothed poses: those that later camera frames have confirmed.

mod action;
mod calibration_setups;
mod classic;
mod cover;
mod draw;
mod draw_standing;
mod events;
mod gun;
mod layout;
mod learnable;
mod observation;
mod outcome;
mod pickups;
mod playable;
mod review;
mod scaling;
mod settings;
mod shots;
mod strategies;
mod terrain;
#[cfg(test)]
mod tests;
mod unit;
mod view;
mod zone;

use std::collections::VecDeque;

pub use action::{Action, UnitAction};
use botfield_core::{
    BuiltIn, COVER_SECONDS, Colour, Digest, Event, Game, GameDefinition, Invalid, Limits, Orders,
    Outcome, Physical, Playable, Pose, Random, Result, Scene, Seat, Sensed, SettingsSources, Setup,
    Stats, unit_caption,
};
pub use calibration_setups::{calibration_setup, large_field_setup};
use gun::GunTiming;
use pickups::Pickup;
pub use pickups::PickupKind;
pub use settings::Settings;
use shots::FlyingShot;
pub use terrain::Place;
use unit::Unit;
pub use view::{BodyView, PickupView, ShotView, UnitView, View, ZoneView};
use zone::Zone;

/// The game `duel`, with its default settings.
pub const DEFINITION: GameDefinition<Duel> =
    GameDefinition::new("duel", include_str!("../../../../resources/games/duel.yaml"));
/// The game `duel-projected`, which adds flying shots and pickups for a projector to show.
pub const PROJECTED: GameDefinition<Duel> = DEFINITION
    .projected("duel-projected", include_str!("../../../../resources/games/duel-projected.yaml"));
/// The first release's rules, as the text of a settings file for `duel` or `duel-projected`.
pub const CLASSIC_RULES: &str = include_str!("../../../../resources/games/duel-classic.yaml");
/// The game `duel` under the first release's rules. Whatever only borrows the duel's robots and
/// obstacles uses this, and so doesn't change when the game is tuned.
pub const CLASSIC: GameDefinition<Duel> = GameDefinition { changes: CLASSIC_RULES, ..DEFINITION };

/// Memory is reserved for this many flying shots for each unit.
const RESERVED_SHOTS_PER_UNIT: usize = 4;

/// The duel's rules, and the state of one match.
#[derive(Debug, Clone)]
pub struct Duel {
    settings: Settings,
    seats: Vec<Seat>,
    gun_timing: GunTiming,
    /// The tick at which time is up.
    last_tick: u32,
    setup: Setup,
    /// The number of ticks played so far.
    tick: u32,
    /// Every team's units. A unit has the same index as its body in `setup`.
    units: Vec<Unit>,
    flying_shots: Vec<FlyingShot>,
    /// The ticks in which shots flew and whose smoothed poses have not arrived, oldest first.
    unjudged_ticks: VecDeque<u32>,
    pickups: Vec<Pickup>,
    /// The random source for the kinds and positions of new pickups.
    pickup_random: Random,
    zone: Zone,
    /// Whether the latest units to die did so because their strategy failed.
    last_death_was_forfeit: bool,
}

impl Duel {
    /// Creates a duel between two teams, with the default settings.
    pub fn standard() -> Result<Self> {
        DEFINITION.create(2, SettingsSources::default())
    }

    /// Creates a two-team duel with flying shots and pickups, as in `duel-projected`.
    pub fn projected() -> Result<Self> {
        PROJECTED.create(2, SettingsSources::default())
    }

    /// Returns the shooter and the firing tick of each shot that waits to be judged.
    pub fn unjudged_shots(&self) -> Vec<(usize, u32)> {
        self.flying_shots.iter().map(|shot| (shot.shooter, shot.fired_tick)).collect()
    }

    /// Returns the seconds until `tick`, or 0 once it has come.
    fn seconds_until(&self, tick: u32) -> f64 {
        f64::from(tick.saturating_sub(self.tick)) * self.settings.tick
    }
}

impl Game for Duel {
    type Settings = Settings;
    type View = View;
    type Action = Action;

    /// Applies the values that were measured in a real arena.
    fn adapt(settings: &mut Settings, physical: &Physical) {
        settings.adapt(physical);
    }

    fn set_duration(settings: &mut Settings, seconds: f64) {
        settings.duration = seconds;
    }

    fn new(mut settings: Settings, seats: usize) -> Result<Self, Invalid> {
        settings.set_teams(seats)?;
        settings.check()?;
        let per_team = settings.units_per_team as usize;
        let seat = |team| Seat { team, units: (team * per_team..(team + 1) * per_team).collect() };
        Ok(Self {
            seats: (0..seats).map(seat).collect(),
            gun_timing: GunTiming {
                reload: settings.ticks(settings.gun.reload),
                full_charge: settings.ticks(settings.gun.full_charge),
            },
            last_tick: settings.ticks(settings.duration),
            // Seed 0 only checks that the bodies fit. `reset` builds the match's real layout.
            setup: layout::build_setup(&settings, 0)?,
            tick: 0,
            units: Vec::new(),
            flying_shots: Vec::new(),
            unjudged_ticks: VecDeque::new(),
            pickups: Vec::new(),
            pickup_random: Random::default(),
            zone: Zone::default(),
            last_death_was_forfeit: false,
            settings,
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
        self.setup = layout::build_setup(&self.settings, seed)?;
        let teams = self.seats.iter().flat_map(|seat| seat.units.iter().map(|_| seat.team));
        self.units = teams.map(|team| Unit::new(team, self.settings.robot.health)).collect();
        self.tick = 0;
        self.last_death_was_forfeit = false;
        // Memory is reserved now, so that a tick allocates nothing.
        self.flying_shots = Vec::with_capacity(RESERVED_SHOTS_PER_UNIT * self.units.len());
        self.unjudged_ticks = VecDeque::with_capacity(Sensed::SMOOTHED_CAPACITY);
        self.pickups = Vec::with_capacity(self.max_pickups());
        self.pickup_random = Random::new(seed, "pickups");
        self.zone = Zone::new(&self.settings, seed);
        Ok(self.setup.clone())
    }

    fn view(&self, seat: usize, sensed: &Sensed, view: &mut View) {
        self.write_view(seat, sensed, view);
    }

    fn act(&mut self, actions: &[Action], sensed: &Sensed, orders: &mut Orders) {
        for id in 0..self.units.len() {
            let unit = &mut self.units[id];
            if !unit.is_alive() {
                continue;
            }
            let requested = actions[unit.team].units.iter().rfind(|action| action.id == id);
            let action = requested.copied().unwrap_or_default();
            orders.commands[id].controls = [action.left, action.right];
            let mut timing = self.gun_timing;
            if unit.fast_reload_until > self.tick {
                timing.reload =
                    self.settings.ticks(self.settings.gun.reload * self.settings.pickups.reload);
            }
            if let Some(power) = unit.gun.advance(&action, timing) {
                self.fire(id, power, sensed);
            }
        }
        // Shots move after all units have acted, so that one that dies in this tick still fires.
        let needs_smoothed_poses = !self.flying_shots.is_empty() && self.move_shots(sensed);
        orders.wants_smoothed = needs_smoothed_poses;
        for (unit, command) in self.units.iter().zip(&mut orders.commands) {
            command.leds = unit.leds(self.tick, self.settings.tick, self.gun_timing);
            if !unit.is_alive() {
                command.controls = [0.0; 2];
            }
        }
    }

    fn judge(&mut self, sensed: &Sensed, _: &mut Orders) {
        if !sensed.smoothed.is_empty() {
            self.judge_smoothed(sensed);
        }
        self.tick += 1;
        self.update_pickups(sensed);
        // A shot that has just ended the match must not be answered by the zone.
        if self.has_rival_teams() {
            self.count_cover(sensed);
            self.update_zone(sensed);
        }
    }

    fn seconds_left(&self) -> f64 {
        self.seconds_until(self.last_tick)
    }

    fn forfeit(&mut self, seat: usize) {
        for unit in self.units.iter_mut().filter(|unit| unit.team == seat && unit.is_alive()) {
            unit.take_damage(unit.health.into(), self.tick);
            self.last_death_was_forfeit = true;
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        self.decide_outcome()
    }

    fn score(&self, team: usize) -> i64 {
        self.units.iter().filter(|unit| unit.team == team).map(|unit| i64::from(unit.health)).sum()
    }

    fn stats(&self, team: usize) -> Stats {
        let mut stats = Stats::from(self.shot_statistics(team));
        stats.insert(COVER_SECONDS.into(), self.cover_seconds(team));
        stats
    }

    fn colour(&self, team: usize) -> Colour {
        botfield_core::team_colour(team)
    }

    fn hash(&self, digest: &mut Digest) {
        for unit in &self.units {
            digest.add(i64::from(unit.health) << 32 | i64::from(unit.gun.signed_charge() as u32));
            // A unit that has taken no pickup has no effects to hash.
            if unit.pickups_taken > 0 {
                digest.add(i64::from(unit.shield_until) << 32 | i64::from(unit.fast_reload_until));
            }
        }
        // Rules that are turned off add nothing, so that a replay from before them keeps its digest.
        if self.settings.has_zone() || self.settings.gun.exact_damage {
            self.units.iter().for_each(|unit| digest.add_real(unit.damage_carried));
            digest.add(self.zone.holder.map_or(-1, |team| team as i64));
        }
        let positions = self
            .flying_shots
            .iter()
            .map(|shot| shot.position)
            .chain(self.pickups.iter().map(|pickup| pickup.position));
        positions.flat_map(|position| position.to_array()).for_each(|value| digest.add_real(value));
    }

    /// Reports named values, for the viewer to plot.
    fn publish(&self, value: &mut dyn FnMut(&str, f64)) {
        for (id, unit) in self.units.iter().enumerate() {
            let name = unit_caption(&self.seats, id).unwrap_or_default();
            value(&format!("{name} health"), unit.health.into());
            value(&format!("{name} charge"), unit.gun.signed_charge().into());
        }
    }

    fn draw(&self, poses: &[Pose], scene: &mut Scene) {
        draw::draw(self, poses, 0.0, scene);
    }

    fn draw_ahead(&self, poses: &[Pose], seconds: f64, scene: &mut Scene) {
        draw::draw(self, poses, seconds, scene);
    }

    fn events(&self, _: Option<usize>, poses: &[Pose]) -> Vec<Event> {
        events::events(self, poses)
    }
}
