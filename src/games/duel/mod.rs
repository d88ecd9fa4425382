//! The laser duel: round robots with a fixed gun that must be charged, among obstacles that can be
//! pushed.

mod draw;
mod gun;
mod layout;
mod playable;
mod settings;
mod strategies;
#[cfg(test)]
mod tests;
mod unit;
mod view;

use gun::Timing;
pub use settings::Settings;
use unit::{Shot, Unit};
pub use view::{Action, BodyView, UnitAction, UnitView, View};

use super::{Choices, Listing};
use crate::physics::distance_along_ray;
use crate::world::{
    BuiltIn, Colour, Digest, Game, Invalid, Limits, Orders, Outcome, Physical, Pose, Result, Scene,
    Seat, Sensed, Setup,
};

pub(crate) const LISTING: Listing<Duel> =
    Listing::new("duel", include_str!("../../../resources/games/duel.yaml"));

/// The duel's rules, and the state of one match.
#[derive(Debug, Clone)]
pub struct Duel {
    settings: Settings,
    seats: Vec<Seat>,
    timing: Timing,
    last_tick: u32,
    setup: Setup,
    tick: u32,
    /// A unit's index is its body's.
    units: Vec<Unit>,
    /// Whether the last units to fall did so because their strategy failed.
    last_fall_was_forfeit: bool,
}

impl Duel {
    /// A duel between two teams, with the default settings.
    pub fn standard() -> Result<Self> {
        LISTING.create(2, Choices::default())
    }

    /// Follows a beam to the first thing in its way.
    fn trace(&self, shooter: usize, power: f64, sensed: &Sensed) -> Shot {
        let pose = sensed.bodies[shooter].pose;
        let (origin, direction) = (pose.position(), pose.heading());
        let bodies = self.setup.bodies.iter().zip(&sensed.bodies).enumerate();
        let bodies = bodies
            .filter(|(index, _)| *index != shooter)
            .map(|(index, (body, state))| (Some(index), body.shape, state.pose));
        let walls = self.setup.walls.iter().map(|wall| (None, wall.shape, wall.pose));
        let hits = bodies.chain(walls).filter_map(|(body, shape, pose)| {
            Some((distance_along_ray(origin, direction, shape, pose)?, body))
        });
        let out_of_sight = self.setup.size.width + self.setup.size.height;
        let (length, target) =
            hits.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((out_of_sight, None));
        let end = origin + direction * length;
        let end = target.map_or(end, |body| end - sensed.bodies[body].pose.position());
        Shot { tick: self.tick, power, target, end }
    }

    fn deal_damage(&mut self, shooter: usize) {
        let Unit { team, last_shot: Some(shot), .. } = self.units[shooter] else { return };
        if shot.tick == self.tick
            && let Some(victim) = shot.target.and_then(|body| self.units.get_mut(body))
            && victim.is_alive()
            && (victim.team != team || self.settings.gun.friendly_fire)
        {
            let damage = (self.settings.gun.damage * shot.power).round();
            victim.hurt(damage as i32, self.tick);
            self.last_fall_was_forfeit &= victim.is_alive();
            self.units[shooter].shooting.hits += 1;
            self.units[shooter].shooting.damage += damage as u64;
        }
    }
}

impl Game for Duel {
    type Settings = Settings;
    type View = View;
    type Action = Action;

    fn adapt(settings: &mut Settings, physical: &Physical) {
        settings.adapt(physical);
    }

    fn set_duration(settings: &mut Settings, seconds: f64) {
        settings.duration = seconds;
    }

    fn new(mut settings: Settings, seats: usize) -> Result<Self, Invalid> {
        settings.seat(seats)?;
        settings.check()?;
        let per_team = settings.units_per_team as usize;
        let seat = |team| Seat { team, units: (team * per_team..(team + 1) * per_team).collect() };
        Ok(Self {
            seats: (0..seats).map(seat).collect(),
            timing: Timing {
                reload: settings.ticks(settings.gun.reload),
                full_charge: settings.ticks(settings.gun.full_charge),
            },
            last_tick: settings.ticks(settings.duration),
            setup: layout::lay_out(&settings, 0)?,
            tick: 0,
            units: Vec::new(),
            last_fall_was_forfeit: false,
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
        self.setup = layout::lay_out(&self.settings, seed)?;
        let teams = self.seats.iter().flat_map(|seat| seat.units.iter().map(|_| seat.team));
        self.units = teams.map(|team| Unit::new(team, self.settings.robot.health)).collect();
        (self.tick, self.last_fall_was_forfeit) = (0, false);
        Ok(self.setup.clone())
    }

    fn view(&self, seat: usize, sensed: &Sensed, view: &mut View) {
        let body =
            |id: usize| BodyView::new(id, self.setup.bodies[id].shape.reach(), &sensed.bodies[id]);
        (view.team, view.teams, view.size) =
            (self.seats[seat].team, self.seats.len(), self.setup.size);
        view.time = f64::from(self.tick) * self.settings.tick;
        view.time_left = f64::from(self.last_tick - self.tick) * self.settings.tick;
        view.units.clear();
        view.units.extend(self.units.iter().enumerate().map(|(id, unit)| UnitView {
            body: body(id),
            team: unit.team,
            health: unit.health,
            charge: unit.gun.charge(),
        }));
        view.obstacles.clear();
        view.obstacles.extend((self.units.len()..self.setup.bodies.len()).map(body));
    }

    fn act(&mut self, actions: &[Action], sensed: &Sensed, orders: &mut Orders) {
        let mut anyone_fired = false;
        for id in 0..self.units.len() {
            let unit = &mut self.units[id];
            if !unit.is_alive() {
                continue;
            }
            let named = actions[unit.team].units.iter().rfind(|action| action.id == id);
            let action = named.copied().unwrap_or_default();
            orders.commands[id].controls = [action.left, action.right];
            if let Some(power) = unit.gun.advance(&action, self.timing) {
                self.units[id].last_shot = Some(self.trace(id, power, sensed));
                self.units[id].shooting.shots += 1;
                anyone_fired = true;
            }
        }
        // Only now, so that a unit that dies in this tick has still fired in it.
        if anyone_fired {
            (0..self.units.len()).for_each(|id| self.deal_damage(id));
        }
        for (unit, command) in self.units.iter().zip(&mut orders.commands) {
            command.leds = unit.leds(self.tick, self.settings.tick, self.timing);
            if !unit.is_alive() {
                command.controls = [0.0; 2];
            }
        }
    }

    fn judge(&mut self, _: &Sensed, _: &mut Orders) {
        self.tick += 1;
    }

    fn forfeit(&mut self, seat: usize) {
        for unit in self.units.iter_mut().filter(|unit| unit.team == seat && unit.is_alive()) {
            unit.hurt(unit.health, self.tick);
            self.last_fall_was_forfeit = true;
        }
    }

    fn outcome(&self) -> Option<Outcome> {
        let mut living = self.units.iter().filter(|unit| unit.is_alive()).map(|unit| unit.team);
        let first = living.next();
        if living.all(|team| Some(team) == first) {
            let reason = if self.last_fall_was_forfeit { "forfeit" } else { "kill" };
            return Some(Outcome { winner: first, reason });
        }
        if self.tick < self.last_tick {
            return None;
        }
        let teams = 0..self.seats.len();
        let best = teams.clone().map(|team| self.score(team)).max();
        let mut leaders = teams.filter(|team| Some(self.score(*team)) == best);
        let winner = leaders.next().filter(|_| leaders.next().is_none());
        Some(Outcome { winner, reason: "time" })
    }

    fn score(&self, team: usize) -> i64 {
        self.units.iter().filter(|unit| unit.team == team).map(|unit| i64::from(unit.health)).sum()
    }

    fn colour(&self, team: usize) -> Colour {
        draw::team_colour(team)
    }

    fn hash(&self, digest: &mut Digest) {
        for unit in &self.units {
            digest.add(i64::from(unit.health) << 32 | i64::from(unit.gun.charge() as u32));
        }
    }

    fn draw(&self, poses: &[Pose], scene: &mut Scene) {
        draw::draw(self, poses, scene);
    }
}
