//! Games whose rules are a referee: one Python file. `docs/reference/referee.md` describes it.
//!
//! This file holds the state of a match and its [`Game`] implementation. The referee runs in a
//! process of its own, is told the poses after each tick, and answers with a ruling. A seat is one
//! strategy's slot in the match, which here is a whole team.

mod action;
mod declaration;
mod definition;
mod draw;
mod events;
#[cfg(test)]
mod late_referee_test;
mod layout;
mod learnable;
mod observation;
mod playable;
mod referee;
mod ruling;
mod settings;
mod state;
mod strategies;
mod view;

use std::time::Duration;

pub use action::{Action, MAX_EXTRA_ACTIONS, UnitAction};
use botfield_core::{
    Actuation, BuiltIn, Colour, Digest, Error, Event, Game, Invalid, Limits, Orders, Outcome,
    Physical, Pose, Result, Scene, Seat, Sensed, Setup, Stats, Status,
};
pub use declaration::{Declaration, Description, Roster};
pub(crate) use definition::intern;
pub use definition::{definition, recorded, stock, stock_names};
use referee::{Referee, Request};
use ruling::{Drawing, Ruling};
pub use settings::Settings;
use state::State;
pub use view::{RobotView, ValueView, View, ZoneView};

/// A game that a referee in Python judges, and the state of one match.
pub struct Refereed {
    settings: Settings,
    seats: Vec<Seat>,
    referee: Referee,
    setup: Setup,
    /// What the referee drew at the start, for the whole match.
    markings: Vec<Drawing>,
    state: State,
    last_ruling: Ruling,
    /// The number of ticks played so far.
    tick: u32,
    /// Each robot's command in this tick, after the referee's limit.
    commands: Vec<UnitAction>,
    /// Whether each team's strategy has failed.
    forfeited: Vec<bool>,
    /// Whether the referee has been asked about a tick, and has yet to answer.
    awaits_ruling: bool,
    outcome: Option<Outcome>,
    error: Option<Error>,
}

impl Refereed {
    fn roster(&self) -> &Roster {
        &self.settings.declaration.roster
    }

    /// Returns the largest motor command that a robot obeys.
    fn limit_of(&self, robot: usize) -> f64 {
        if self.forfeited[self.roster().robots[robot]] {
            0.0
        } else {
            self.state.robots[robot].limit
        }
    }

    fn follow(&mut self, ruling: Ruling) {
        self.state.apply(&ruling);
        self.state.note_effects(&ruling, self.tick, self.settings.tick);
        if let Some(end) = &ruling.end {
            let winner = end.winner.filter(|team| !self.forfeited[*team]);
            self.outcome = Some(Outcome::new(winner, definition::intern(&end.reason)));
        }
        self.last_ruling = ruling;
    }
}

impl Game for Refereed {
    type Settings = Settings;
    type View = View;
    type Action = Action;

    const HAS_REFEREE: bool = true;

    fn adapt(settings: &mut Settings, physical: &Physical) {
        settings.adapt(physical);
    }

    fn set_duration(settings: &mut Settings, seconds: f64) {
        settings.duration = seconds;
    }

    fn new(mut settings: Settings, seats: usize) -> Result<Self, Invalid> {
        settings.settle(seats)?;
        settings.declaration.description.check()?;
        let teams = &settings.declaration.roster.robots;
        if teams.iter().any(|team| *team >= seats) || (0..seats).any(|team| !teams.contains(&team))
        {
            let fix = "call `self.add_robot` in `setup`, for each team in `self.teams`";
            return Err(Invalid::new("", "a team has no robot", fix));
        }
        let robots_of = |team| (0..teams.len()).filter(|robot| teams[*robot] == team).collect();
        Ok(Self {
            seats: (0..seats).map(|team| Seat::new(team, robots_of(team))).collect(),
            referee: Referee::default(),
            setup: Setup::default(),
            markings: Vec::new(),
            state: State::new(&settings, seats),
            last_ruling: Ruling::default(),
            tick: 0,
            commands: Vec::new(),
            forfeited: vec![false; seats],
            awaits_ruling: false,
            outcome: None,
            error: None,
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
        let ruling = self.referee.set_up(&self.settings, seed)?;
        let layout = ruling.layout.clone().unwrap_or_default();
        self.setup = layout::build_setup(&self.settings, &layout, seed);
        self.markings = layout.drawings;
        self.state = State::new(&self.settings, self.seats.len());
        self.tick = 0;
        self.forfeited.fill(false);
        self.outcome = None;
        self.error = None;
        self.follow(ruling);
        Ok(self.setup.clone())
    }

    fn view(&self, seat: usize, sensed: &Sensed, view: &mut View) {
        self.write_view(seat, sensed, view);
    }

    fn act(&mut self, actions: &[Action], _: &Sensed, orders: &mut Orders) {
        self.commands.clear();
        for id in 0..self.roster().robots.len() {
            // Commands that were chosen before a placement were meant for other poses.
            let limit = if orders.placements.is_empty() { self.limit_of(id) } else { 0.0 };
            let requested =
                actions[self.roster().robots[id]].units.iter().rfind(|unit| unit.id == id);
            let mut command = requested
                .copied()
                .filter(|_| limit > 0.0)
                .unwrap_or(UnitAction::drive(id, [0.0; 2]));
            // Both motors are scaled alike, so a limited robot keeps its path.
            let strongest = command.left.abs().max(command.right.abs());
            if strongest > limit {
                command.left *= limit / strongest;
                command.right *= limit / strongest;
            }
            orders.commands[id] =
                Actuation::new([command.left, command.right], self.state.robots[id].leds);
            self.commands.push(command);
        }
    }

    fn judge(&mut self, sensed: &Sensed, _: &mut Orders) {
        self.last_ruling = Ruling::default();
        // An arena that has yet to make a placement still shows the old poses, which would score
        // the same goal twice.
        self.awaits_ruling = sensed.status == Status::Ready;
        if self.awaits_ruling {
            self.error =
                self.referee.ask(&Request::tick(sensed, &self.commands, &self.forfeited)).err();
        }
    }

    fn await_ruling(&mut self, timeout: Duration, orders: &mut Orders) -> bool {
        if !self.awaits_ruling || self.error.is_some() {
            return true;
        }
        match self.referee.poll(&self.settings, timeout) {
            Ok(None) => return false,
            Ok(Some(ruling)) => {
                self.follow(ruling);
                self.tick += 1;
                if self.outcome().is_none() {
                    orders.placements.extend(&self.last_ruling.placements);
                }
            }
            Err(error) => self.error = Some(error),
        }
        true
    }

    fn take_error(&mut self) -> Option<Error> {
        let time = f64::from(self.tick) * self.settings.tick;
        let error = self.error.take()?;
        Some(
            error
                .hint(format!("this spoiled the match after {time:.2} s, and no team is to blame")),
        )
    }

    fn ruling(&self) -> Option<serde_json::Value> {
        let ruling = Some(&self.last_ruling).filter(|ruling| **ruling != Ruling::default());
        serde_json::to_value(ruling?).ok()
    }

    fn set_next_ruling(&mut self, ruling: serde_json::Value) {
        self.referee.recorded = Some(ruling);
    }

    fn has_fog(&self) -> bool {
        self.settings.declaration.description.has_fog
    }

    fn forfeit(&mut self, seat: usize) {
        self.forfeited[seat] = true;
    }

    fn outcome(&self) -> Option<Outcome> {
        let mut playing = (0..self.seats.len()).filter(|team| !self.forfeited[*team]);
        let winner = playing.next();
        if playing.next().is_none() {
            return Some(Outcome::new(winner, "forfeit"));
        }
        let is_time_up = self.tick >= self.settings.last_tick();
        self.outcome.or(is_time_up.then_some(Outcome::new(None, "time")))
    }

    fn seconds_left(&self) -> f64 {
        f64::from(self.settings.last_tick().saturating_sub(self.tick)) * self.settings.tick
    }

    fn score(&self, team: usize) -> i64 {
        self.state.scores[team]
    }

    fn stats(&self, team: usize) -> Stats {
        self.state.stats[team].clone()
    }

    fn colour(&self, team: usize) -> Colour {
        botfield_core::team_colour(team)
    }

    fn hash(&self, digest: &mut Digest) {
        self.state.hash(digest);
    }

    fn publish(&self, value: &mut dyn FnMut(&str, f64)) {
        let public = self.state.values.iter().filter(|published| published.only_for.is_none());
        public.for_each(|published| value(&published.name, published.value));
    }

    fn draw(&self, poses: &[Pose], scene: &mut Scene) {
        draw::Picture { game: self, poses, viewer: None }.draw(scene);
    }

    fn draw_for(&self, seat: usize, poses: &[Pose], scene: &mut Scene) {
        draw::Picture { game: self, poses, viewer: Some(seat) }.draw(scene);
    }

    fn events(&self, seat: Option<usize>, poses: &[Pose]) -> Vec<Event> {
        draw::Picture { game: self, poses, viewer: seat }.events()
    }
}
