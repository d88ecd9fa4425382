//! Robot fish: teams push balls through a pool, under the rules of a mission.

mod draw;
mod layout;
mod learnable;
mod mission;
mod missions;
mod periods;
mod playable;
mod portrait;
mod room;
mod settings;
mod strategies;
#[cfg(test)]
mod tests;
mod view;

use botfield_core::{
    ArenaSupport, BuiltIn, Colour, Digest, Error, Game, GameDefinition, Gears, Invalid,
    JointAngles, Limits, Orders, Outcome, Physical, Placement, Pose, Result, Scene, Seat, Sensed,
    SettingsSources, Setup,
};
pub use layout::Area;
use layout::{Format, Layout, bench};
use mission::{Mission, Play};
use periods::Periods;
pub use settings::Settings;
pub use view::{Action, BallView, BarView, FishView, Motion, UnitAction, Values, View};

/// The names of the missions.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    missions::ALL.iter().map(|entry| entry.name)
}

pub(super) fn definition(name: &str) -> Option<GameDefinition<Fish>> {
    let entry = missions::named(name)?;
    Some(GameDefinition {
        profile: "ideal",
        floor: ArenaSupport::Never,
        teams: if entry.format == Format::Turns { 1 } else { 2 },
        name_key: Some("mission"),
        changes: entry.settings,
        ..GameDefinition::new(entry.name, include_str!("../../../../resources/games/fish.yaml"))
    })
}

/// A fish, as the rules know it.
#[derive(Debug, Clone, Copy)]
struct Athlete {
    /// None while it is out of the pool.
    side: Option<usize>,
    gears: [u8; 2],
    /// Ticks.
    waiting: u32,
    tail: JointAngles,
}

const AT_REST: [u8; 2] = [0, Gears::STRAIGHT];

/// A fish mission's rules, and the state of one match.
pub struct Fish {
    settings: Settings,
    layout: Layout,
    mission: Box<dyn Mission>,
    setup: Setup,
    seats: Vec<Seat>,
    /// A fish's index is its body's.
    athletes: Vec<Athlete>,
    periods: Periods,
    tick: u32,
    /// When the moving obstacles last began.
    kicked_off_at: u32,
    has_forfeited: [bool; 2],
}

impl Fish {
    /// A match of the mission called `name`, such as `fish-polo`, with the default settings.
    pub fn standard(name: &str) -> Result<Self> {
        let definition = definition(name).ok_or_else(|| {
            let missions = names().collect::<Vec<_>>().join(", ");
            Error::input(format!("there is no mission called `{name}`"))
                .hint(format!("the missions are: {missions}"))
        })?;
        definition.create(definition.teams, SettingsSources::default())
    }

    fn team_of(&self, fish: usize) -> usize {
        fish / self.layout.fish.len()
    }

    fn target_of(&self, team: usize) -> Area {
        self.layout.area_for(self.periods.side_of(team).unwrap_or(0), self.layout.target)
    }

    /// Readies every fish for a kick-off.
    fn line_up(&mut self) {
        for id in 0..self.athletes.len() {
            let side = self.periods.side_of(self.team_of(id));
            self.athletes[id] = Athlete { side, gears: AT_REST, waiting: 0, ..self.athletes[id] };
        }
        self.kicked_off_at = self.tick;
    }

    fn start_of(&self, body: usize) -> Pose {
        match self.athletes.get(body) {
            None => self.setup.bodies[body].start,
            Some(Athlete { side: None, .. }) => bench(body),
            Some(Athlete { side: Some(side), .. }) => {
                self.layout.start(*side, body % self.layout.fish.len())
            }
        }
    }

    fn seconds(&self, ticks: u32) -> f64 {
        f64::from(ticks) * self.settings.tick
    }

    fn write_values(&self, values: &mut Values) {
        values.0.clear();
        values.add("Period", self.periods.number as u32 + 1);
        self.mission.publish(values);
    }
}

impl Game for Fish {
    type Settings = Settings;
    type View = View;
    type Action = Action;

    fn adapt(_: &mut Settings, _: &Physical) {}

    fn set_duration(settings: &mut Settings, seconds: f64) {
        (settings.duration, settings.sudden_death) = (seconds, 0.0);
    }

    fn new(settings: Settings, seats: usize) -> Result<Self, Invalid> {
        settings.check()?;
        let (layout, mission) = missions::create(&settings)?;
        let (least, takes) = if layout.format == Format::Turns { (1, "1 or 2") } else { (2, "2") };
        if !(least..=2).contains(&seats) {
            let cause = format!("`{}` takes {takes} strategies, and got {seats}", settings.mission);
            return Err(Invalid::new(
                "",
                cause,
                "name one for each team: it commands all of that team's fish",
            ));
        }
        let (count, athlete) = (
            layout.fish.len(),
            Athlete { side: None, gears: AT_REST, waiting: 0, tail: JointAngles::default() },
        );
        let mut game = Self {
            setup: layout.setup(&settings, seats)?,
            seats: (0..seats)
                .map(|team| Seat { team, units: (team * count..(team + 1) * count).collect() })
                .collect(),
            athletes: vec![athlete; seats * count],
            periods: Periods::new(layout.format, seats, &settings),
            tick: 0,
            kicked_off_at: 0,
            has_forfeited: [false; 2],
            settings,
            layout,
            mission,
        };
        game.line_up();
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
        (self.setup.seed, self.tick, self.has_forfeited) = (seed, 0, [false; 2]);
        self.mission.begin();
        self.line_up();
        self.athletes.iter_mut().for_each(|athlete| athlete.tail = JointAngles::default());
        Ok(self.setup.clone())
    }

    fn view(&self, team: usize, sensed: &Sensed, view: &mut View) {
        self.write_view(team, sensed, view);
    }

    fn act(&mut self, actions: &[Action], _: &Sensed, orders: &mut Orders) {
        for (seat, action) in self.seats.iter().zip(actions) {
            for id in seat.units.iter().copied() {
                let athlete = &mut self.athletes[id];
                let may_swim = athlete.side.is_some() && athlete.waiting == 0;
                let named = action.units.iter().rfind(|named| named.id == id && may_swim);
                athlete.gears = named.map_or(AT_REST, |named| named.gears());
                orders.commands[id].controls = Gears::controls(athlete.gears);
            }
        }
        let bars = &mut orders.commands[self.athletes.len() + self.layout.balls.len()..];
        bars.iter_mut().for_each(|command| command.controls = [1.0, 0.0]);
    }

    fn judge(&mut self, sensed: &Sensed, orders: &mut Orders) {
        self.tick += 1;
        for (id, athlete) in self.athletes.iter_mut().enumerate() {
            athlete.tail = sensed.joints.get(id).copied().unwrap_or_default();
            athlete.waiting = athlete.waiting.saturating_sub(1);
        }
        let mut play = Play {
            layout: &self.layout,
            settings: &self.settings,
            points: &mut self.periods.points,
            kicks_off: false,
            is_finished: false,
            setup: &self.setup,
            sensed,
            athletes: &mut self.athletes,
            placements: &mut orders.placements,
        };
        self.mission.judge(&mut play);
        let Play { kicks_off, is_finished, .. } = play;
        let is_new_period = self.periods.tick(is_finished);
        if is_new_period {
            self.mission.begin();
        }
        if (kicks_off || is_new_period) && self.periods.outcome.is_none() {
            self.line_up();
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
        self.seconds(self.periods.ticks_to_go())
    }

    fn score(&self, team: usize) -> i64 {
        self.periods.score(team)
    }

    fn colour(&self, team: usize) -> Colour {
        draw::TEAMS[team]
    }

    fn hash(&self, digest: &mut Digest) {
        digest.add(self.periods.score(0) << 32 | self.periods.score(1));
        for athlete in &self.athletes {
            digest.add(athlete.waiting.into());
            digest.add_real(athlete.tail[2]);
        }
    }

    fn publish(&self, value: &mut dyn FnMut(&str, f64)) {
        let mut values = Values::default();
        self.write_values(&mut values);
        values.0.into_iter().for_each(|(name, number)| value(name, number));
    }

    fn draw(&self, poses: &[Pose], scene: &mut Scene) {
        draw::pool(self, poses, scene);
    }
}
