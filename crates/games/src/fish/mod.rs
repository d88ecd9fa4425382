//! The robot fish game: teams push balls through a pool, under one of several sets of rules, which
//! are called missions. [`Fish`] runs what all missions share, and `missions/` holds the rules of
//! each. `docs/reference/fish.md` describes the game for players.
//!
//! A seat is one strategy's slot, which here is a whole team, and its units are its fish. A side is
//! a team's end of the pool: 0 is the left and 1 the right. A period is a half, one team's turn, or
//! sudden death. A gear is one of 15 levels of speed or of turn, as on real robot fish.

mod action;
mod area;
mod draw;
mod draw_fish;
mod fish_state;
mod layout;
mod learnable;
mod mission;
mod missions;
mod observation;
mod overlap_check;
mod palette;
mod periods;
mod physics_setup;
mod playable;
mod referee;
mod settings;
mod strategies;
#[cfg(test)]
mod tests;
mod view;
mod view_writer;

use action::STOP_GEARS;
pub use action::{Action, UnitAction};
pub use area::Area;
use botfield_core::{
    ArenaSupport, BuiltIn, Colour, Digest, Error, Event, EventKind, Game, GameDefinition, Gears,
    Invalid, JointAngles, Limits, Orders, Outcome, Physical, Placement, Pose, Result, Scene, Seat,
    Sensed, SettingsSources, Setup,
};
use fish_state::FishState;
use layout::{PoolLayout, parking_pose};
use mission::Mission;
use periods::{MatchFormat, Periods};
use referee::Referee;
pub use settings::Settings;
pub use view::{BallView, BarView, FishView, Motion, Values, View};

/// The controls that keep a moving obstacle on its scripted path back and forth.
const FOLLOW_SCRIPT: [f64; 2] = [1.0, 0.0];

/// Returns the names of the missions.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    missions::ALL.iter().map(|mission| mission.name)
}

/// Returns the definition of the mission called `name`, if there is one.
pub(super) fn definition(name: &str) -> Option<GameDefinition<Fish>> {
    let mission = missions::find(name)?;
    Some(GameDefinition {
        // By default the simulator adds no camera delays or motor errors.
        profile: "ideal",
        arena_support: ArenaSupport::Unsupported,
        teams: if mission.format == MatchFormat::Turns { 1 } else { 2 },
        // The setting `mission` holds the game's name.
        name_key: Some("mission"),
        // These settings override the defaults that all missions share.
        changes: mission.settings,
        ..GameDefinition::new(mission.name, include_str!("../../../../resources/games/fish.yaml"))
    })
}

/// A fish mission's rules, and the state of one match.
pub struct Fish {
    settings: Settings,
    layout: PoolLayout,
    mission: Box<dyn Mission>,
    setup: Setup,
    seats: Vec<Seat>,
    /// The state of every fish, team by team. A fish has the same index here as its body.
    fish: Vec<FishState>,
    periods: Periods,
    /// The number of ticks played.
    tick: u32,
    /// The tick of the last kick-off, when the moving obstacles restarted their schedule.
    kick_off_tick: u32,
    /// Whether each team has forfeited.
    has_forfeited: [bool; 2],
}

impl Fish {
    /// Creates a match of the mission called `name`, such as `fish-polo`, with the default
    /// settings.
    pub fn standard(name: &str) -> Result<Self> {
        let definition = definition(name).ok_or_else(|| {
            let missions = names().collect::<Vec<_>>().join(", ");
            Error::input(format!("there is no mission called `{name}`"))
                .hint(format!("the missions are: {missions}"))
        })?;
        definition.create(definition.teams, SettingsSources::default())
    }

    fn team_count(&self) -> usize {
        self.seats.len()
    }

    fn team_of(&self, fish: usize) -> usize {
        fish / self.layout.fish.len()
    }

    /// Returns the area that a team should bring balls to now.
    fn target_of(&self, team: usize) -> Area {
        self.layout.area_for(self.periods.side_of(team).unwrap_or(0), self.layout.target)
    }

    /// Gives every fish its side, stops it and ends its penalty. The caller moves the bodies.
    fn prepare_kick_off(&mut self) {
        for id in 0..self.fish.len() {
            let side = self.periods.side_of(self.team_of(id));
            self.fish[id] =
                FishState { side, gears: STOP_GEARS, penalty_ticks: 0, ..self.fish[id] };
        }
        self.kick_off_tick = self.tick;
    }

    /// Returns the pose that a body starts the current period in.
    fn start_of(&self, body: usize) -> Pose {
        match self.fish.get(body) {
            None => self.setup.bodies[body].start,
            Some(FishState { side: None, .. }) => parking_pose(body),
            Some(FishState { side: Some(side), .. }) => {
                self.layout.fish_start(*side, body % self.layout.fish.len())
            }
        }
    }

    fn seconds(&self, ticks: u32) -> f64 {
        f64::from(ticks) * self.settings.tick
    }

    /// Overwrites `values` with the named numbers that strategies and the viewer get.
    fn write_values(&self, values: &mut Values) {
        values.entries.clear();
        values.add("Period", self.periods.current as u32 + 1);
        self.mission.publish(values);
    }
}

impl Game for Fish {
    type Settings = Settings;
    type View = View;
    type Action = Action;

    /// The fish exist only in the simulator, so there is no real arena to adapt to.
    fn adapt(_: &mut Settings, _: &Physical) {}

    fn set_duration(settings: &mut Settings, seconds: f64) {
        settings.duration = seconds;
        settings.sudden_death = 0.0;
    }

    fn new(settings: Settings, seats: usize) -> Result<Self, Invalid> {
        settings.check()?;
        let (layout, mission) = missions::create(&settings)?;
        let (min_seats, expected) =
            if layout.format == MatchFormat::Turns { (1, "1 or 2") } else { (2, "2") };
        if !(min_seats..=2).contains(&seats) {
            let cause =
                format!("`{}` takes {expected} strategies, and got {seats}", settings.mission);
            let fix = "name one for each team: it commands all of that team's fish";
            return Err(Invalid::new("", cause, fix));
        }
        let setup = physics_setup::build(&layout, &settings, seats);
        overlap_check::check_starts(&layout, &setup, &settings, seats)?;
        let team_size = layout.fish.len();
        let seat =
            |team| Seat { team, units: (team * team_size..(team + 1) * team_size).collect() };
        let mut game = Self {
            setup,
            seats: (0..seats).map(seat).collect(),
            fish: vec![FishState::default(); seats * team_size],
            periods: Periods::new(layout.format, seats, &settings),
            tick: 0,
            kick_off_tick: 0,
            has_forfeited: [false; 2],
            settings,
            layout,
            mission,
        };
        game.prepare_kick_off();
        Ok(game)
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
        self.periods = Periods::new(self.layout.format, self.seats.len(), &self.settings);
        self.setup.seed = seed;
        self.tick = 0;
        self.has_forfeited = [false; 2];
        self.mission.begin_period();
        self.prepare_kick_off();
        self.fish.iter_mut().for_each(|fish| fish.tail = JointAngles::default());
        Ok(self.setup.clone())
    }

    fn view(&self, team: usize, sensed: &Sensed, view: &mut View) {
        self.write_view(team, sensed, view);
    }

    fn act(&mut self, actions: &[Action], _: &Sensed, orders: &mut Orders) {
        for (seat, action) in self.seats.iter().zip(actions) {
            for id in seat.units.iter().copied() {
                let fish = &mut self.fish[id];
                let may_swim = fish.side.is_some() && fish.penalty_ticks == 0;
                let command = action.units.iter().rfind(|command| command.id == id && may_swim);
                fish.gears = command.map_or(STOP_GEARS, |command| command.gears());
                orders.commands[id].controls = Gears::controls(fish.gears);
            }
        }
        let obstacle_commands = &mut orders.commands[self.fish.len() + self.layout.balls.len()..];
        obstacle_commands.iter_mut().for_each(|command| command.controls = FOLLOW_SCRIPT);
    }

    fn judge(&mut self, sensed: &Sensed, orders: &mut Orders) {
        self.tick += 1;
        for (id, fish) in self.fish.iter_mut().enumerate() {
            fish.tail = sensed.joints.get(id).copied().unwrap_or_default();
            fish.penalty_ticks = fish.penalty_ticks.saturating_sub(1);
        }
        let mut referee = Referee {
            layout: &self.layout,
            settings: &self.settings,
            points: &mut self.periods.points,
            needs_kick_off: false,
            is_turn_finished: false,
            setup: &self.setup,
            sensed,
            fish: &mut self.fish,
            placements: &mut orders.placements,
        };
        self.mission.judge(&mut referee);
        let Referee { needs_kick_off, is_turn_finished, .. } = referee;
        let is_new_period = self.periods.advance(is_turn_finished);
        if is_new_period {
            self.mission.begin_period();
        }
        if (needs_kick_off || is_new_period) && self.periods.outcome.is_none() {
            self.prepare_kick_off();
            orders.placements.clear();
            let bodies = 0..self.setup.bodies.len();
            orders
                .placements
                .extend(bodies.map(|body| Placement { body, pose: self.start_of(body) }));
        }
    }

    fn forfeit(&mut self, seat: usize) {
        self.has_forfeited[seat] = true;
    }

    fn outcome(&self) -> Option<Outcome> {
        if self.has_forfeited == [false; 2] {
            return self.periods.outcome;
        }
        Some(Outcome {
            winner: (0..self.seats.len()).find(|team| !self.has_forfeited[*team]),
            reason: "forfeit",
        })
    }

    fn seconds_left(&self) -> f64 {
        self.seconds(self.periods.ticks_left_in_match())
    }

    fn score(&self, team: usize) -> i64 {
        self.periods.score(team)
    }

    fn colour(&self, team: usize) -> Colour {
        botfield_core::team_colour(team)
    }

    fn hash(&self, digest: &mut Digest) {
        digest.add(self.periods.score(0) << 32 | self.periods.score(1));
        for fish in &self.fish {
            digest.add(fish.penalty_ticks.into());
            let [.., last_joint_angle] = fish.tail;
            digest.add_real(last_joint_angle);
        }
    }

    fn publish(&self, value: &mut dyn FnMut(&str, f64)) {
        let mut values = Values::default();
        self.write_values(&mut values);
        values.entries.into_iter().for_each(|(name, number)| value(name, number));
    }

    fn draw(&self, poses: &[Pose], scene: &mut Scene) {
        draw::draw_match(self, poses, scene);
    }

    fn events(&self, _: Option<usize>, _: &[Pose]) -> Vec<Event> {
        let scored = |team| {
            // A team that waits for its turn has no target.
            let has_target = self.periods.side_of(team).is_some();
            let at = if has_target { self.target_of(team).centre() } else { self.layout.centre() };
            Event::new(EventKind::Goal, team, self.score(team), team, at)
        };
        (0..self.team_count()).map(scored).collect()
    }
}
