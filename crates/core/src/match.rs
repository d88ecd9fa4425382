//! A match: a game and an environment, stepped together.
//!
//! A seat is one strategy's slot in a match. A body's `pose` is predicted across the camera's and
//! the link's delays, and its `raw` pose is the last measurement. A smoothed pose is a better
//! estimate of a past pose, from later measurements.

use std::time::Duration;

use crate::leads::LargestLeads;
use crate::{
    Actuation, BodyState, Briefing, Digest, Error, Fault, Game, IEnvironment, JointAngles, Orders,
    Outcome, Placement, Pose, Random, Report, Result, Scene, Sensed, Setup, Status, TeamReport,
    Verdict, limit_commands,
};

/// How long real robots keep their last command while a referee is late with its ruling.
const REFEREE_PATIENCE: Duration = Duration::from_millis(100);
/// A strategy is given one of this many seeds in a game whose referee hides things. With more, it
/// could work out the match's seed from its own, and so whatever chance has hidden.
const SEEDS_UNDER_FOG: u32 = 256;

/// One game being played in one environment. The caller supplies the actions, tick by tick.
pub struct Match<G: Game, E> {
    game: G,
    environment: E,
    setup: Setup,
    sensed: Sensed,
    /// A copy of `sensed` with measured poses in place of predicted ones. The game gets this
    /// instead if its setup asks for raw poses.
    raw_sensed: Option<Sensed>,
    orders: Orders,
    views: Vec<G::View>,
    digest: Digest,
    ticks: u64,
    largest_leads: LargestLeads,
}

impl<G: Game, E: IEnvironment> Match<G, E> {
    /// Creates the match that `seed` gives, ready for its first tick.
    pub fn new(game: G, environment: E, seed: u64) -> Result<Self> {
        let mut this = Self {
            views: game.seats().iter().map(|_| G::View::default()).collect(),
            game,
            environment,
            setup: Setup::default(),
            sensed: Sensed::default(),
            raw_sensed: None,
            orders: Orders::default(),
            digest: Digest::default(),
            ticks: 0,
            largest_leads: LargestLeads::default(),
        };
        this.reset(seed)?;
        Ok(this)
    }

    /// Starts again, with the match that `seed` gives.
    pub fn reset(&mut self, seed: u64) -> Result<()> {
        self.setup = self.game.reset(seed)?;
        self.environment.restrict(&mut self.setup)?;
        self.environment.initialize(&self.setup)?;
        self.orders = Orders {
            commands: vec![Actuation::default(); self.setup.bodies.len()],
            placements: Vec::with_capacity(self.setup.bodies.len()),
            wants_smoothed: false,
        };
        self.sensed.smoothed.reserve(Sensed::SMOOTHED_CAPACITY * self.setup.bodies.len());
        self.digest = Digest::default();
        self.ticks = 0;
        self.largest_leads = LargestLeads::new(&self.game);
        self.raw_sensed = self.setup.uses_raw_poses.then(Sensed::default);
        self.wait()
    }

    /// Returns what a seat may know now. Panics if there is no such seat.
    pub fn view(&self, seat: usize) -> &G::View {
        &self.views[seat]
    }

    /// Returns what a seat's strategy is told before its first move. Panics if there is no such
    /// seat.
    pub fn briefing(&self, seat: usize) -> Briefing<'_, G> {
        let mut seeds = Random::new(self.setup.seed, "strategies");
        // Seat n gets draw number n of the stream.
        let mut seed = (0..=seat).fold(0, |_, _| seeds.bits() as u32);
        if G::HAS_REFEREE && self.game.has_fog() {
            let first_draw = Random::new(self.setup.seed, "strategies").bits() as u32;
            seed = first_draw % SEEDS_UNDER_FOG + seat as u32 * SEEDS_UNDER_FOG;
        }
        Briefing {
            seat,
            team: self.game.seats()[seat].team,
            units: &self.game.seats()[seat].units,
            seed,
            rules: self.game.settings(),
            walls: &self.setup.walls,
            seats: self.views.len(),
            limits: self.game.limits(),
        }
    }

    /// Plays one tick with one action for each seat. If the environment isn't ready, or the match
    /// is over, it [waits](Self::wait) instead.
    pub fn step(&mut self, actions: &[G::Action]) -> Result<()> {
        if actions.len() != self.views.len() {
            let cause = format!("{} actions for {} seats", actions.len(), self.views.len());
            return Err(Error::input(cause).hint("give one action for each seat"));
        }
        if self.sensed.status != Status::Ready || self.game.outcome().is_some() {
            return self.wait();
        }
        self.orders.commands.fill(Actuation::default());
        self.game.act(actions, self.raw_sensed.as_ref().unwrap_or(&self.sensed), &mut self.orders);
        limit_commands(&self.setup, &self.sensed.bodies, &mut self.orders.commands);
        if std::mem::take(&mut self.orders.wants_smoothed) {
            self.environment.request_smoothed();
        }
        self.step_environment()?;
        // Smoothed poses that arrived during a pause are taken only here, so that the game and the
        // replay get every one of them.
        self.environment.take_smoothed(&mut self.sensed.smoothed);
        self.game.judge(self.raw_sensed.as_ref().unwrap_or(&self.sensed), &mut self.orders);
        while !self.game.await_ruling(REFEREE_PATIENCE, &mut self.orders) {
            if self.environment.is_real_time() {
                // Some robots have no timeout of their own. The tick keeps the poses it was judged by.
                let stops = vec![Actuation::default(); self.setup.bodies.len()];
                self.environment.step(&stops, &mut self.sensed.clone())?;
            }
        }
        if let Some(error) = self.game.take_error() {
            return Err(error);
        }
        self.ticks += 1;
        self.largest_leads.update(&self.game, self.ticks);
        self.game.hash(&mut self.digest);
        for body in &self.sensed.bodies {
            [body.pose.x, body.pose.y, body.pose.angle]
                .into_iter()
                .for_each(|v| self.digest.add_real(v));
        }
        self.refresh_views();
        Ok(())
    }

    /// Lets a tick pass with every robot stopped and the game's clock frozen.
    pub fn wait(&mut self) -> Result<()> {
        self.orders.commands.iter_mut().for_each(|command| command.controls = [0.0; 2]);
        self.step_environment()?;
        self.refresh_views();
        Ok(())
    }

    /// Takes a seat whose strategy failed out of the match.
    pub fn forfeit(&mut self, seat: usize) {
        self.game.forfeit(seat);
        self.refresh_views();
    }

    /// Gives the next [`step`](Self::step) a recorded [ruling](Game::ruling) to follow.
    pub fn set_next_ruling(&mut self, ruling: serde_json::Value) {
        self.game.set_next_ruling(ruling);
    }

    /// Returns how the match ended, or `None` while it goes on.
    pub fn outcome(&self) -> Option<Outcome> {
        self.game.outcome()
    }

    /// Returns the game, with its current state.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// Returns the environment.
    pub fn environment(&self) -> &E {
        &self.environment
    }

    /// Returns the environment in which the match is played.
    pub fn environment_mut(&mut self) -> &mut E {
        &mut self.environment
    }

    /// Returns the match's field and bodies.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Returns what the environment last reported.
    pub fn sensed(&self) -> &Sensed {
        &self.sensed
    }

    /// Returns the number of ticks played. Ticks spent waiting don't count.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Returns the hash of every tick played.
    pub fn digest(&self) -> &Digest {
        &self.digest
    }

    /// Draws the match with each body at the pose that the rules judge.
    pub fn scene(&self) -> Scene {
        let bodies = &self.raw_sensed.as_ref().unwrap_or(&self.sensed).bodies;
        Scene::of(&self.game, bodies.iter().map(BodyState::pose_without_lead))
    }

    /// Draws the match with each body at its last measured pose.
    pub fn scene_as_seen(&self) -> Scene {
        Scene::of(&self.game, self.sensed.bodies.iter().map(|body| body.raw))
    }

    /// Returns the pose from which a body starts the next step: its pending placement if the game
    /// has ordered one, or else its current pose. Returns `None` if there is no such body.
    pub fn next_pose(&self, body: usize) -> Option<Pose> {
        let pending = self.orders.placements.iter().rfind(|pending| pending.body == body);
        pending.map(|pending| pending.pose).or(self.sensed.bodies.get(body).map(|state| state.pose))
    }

    /// Returns the placements that the game has ordered, which take effect in the next step.
    pub fn pending_placements(&self) -> &[Placement] {
        &self.orders.placements
    }

    /// Moves a body between two ticks of a simulation. The caller must check that the new pose is
    /// free.
    pub fn move_body(&mut self, placement @ Placement { body, pose }: Placement) {
        self.environment.place(&[placement]);
        self.orders.placements.retain(|pending| pending.body != body);
        for sensed in self.raw_sensed.iter_mut().chain([&mut self.sensed]) {
            sensed.bodies[body] = BodyState::at_rest(pose);
            sensed
                .joints
                .get_mut(body)
                .into_iter()
                .for_each(|joints| *joints = JointAngles::default());
        }
        self.refresh_views();
    }

    /// Returns the commands that were last sent to the bodies, as [`limit_commands`] left them.
    pub fn commands(&self) -> &[Actuation] {
        &self.orders.commands
    }

    /// Returns the result so far. `names` and `faults` have one entry for each seat.
    pub fn report(&self, names: &[String], faults: &[Option<Fault>]) -> Report {
        let seats = self.game.seats();
        let team_count = seats.iter().map(|seat| seat.team + 1).max().unwrap_or(0);
        let teams = (0..team_count).map(|team| {
            let members = || (0..seats.len()).filter(move |seat| seats[*seat].team == team);
            let fault = members().find_map(|seat| faults[seat].as_ref());
            TeamReport {
                name: members().map(|seat| names[seat].as_str()).collect::<Vec<_>>().join(" + "),
                score: self.game.score(team),
                verdict: fault.map_or(Verdict::Ok, |fault| fault.verdict),
                stats: self.game.stats(team),
                largest_lead: self.largest_leads.of(&self.game, team),
                cpu_ms: None,
                detail: fault.map(|fault| fault.detail.clone()),
                tick: fault.map(|fault| fault.tick),
                log: fault.map(|fault| fault.log.clone()),
            }
        });
        let outcome =
            self.outcome().unwrap_or(Outcome { winner: None, reason: Report::INTERRUPTED });
        Report {
            winner: outcome.winner,
            reason: outcome.reason.into(),
            ticks: self.ticks,
            // Rounding to microseconds hides floating-point error in the printed time.
            seconds: (self.ticks as f64 * self.setup.tick * 1e6).round() / 1e6,
            digest: self.digest.to_string(),
            teams: teams.collect(),
        }
    }

    fn step_environment(&mut self) -> Result<()> {
        if !self.orders.placements.is_empty() {
            self.environment.place(&self.orders.placements);
            self.orders.placements.clear();
        }
        self.sensed.smoothed.clear();
        self.environment.step(&self.orders.commands, &mut self.sensed)?;
        let reported = self.sensed.bodies.len();
        let bodies = self.setup.bodies.len();
        if reported != bodies {
            return Err(Error::failure(format!(
                "a step reports {reported} bodies, and the match has {bodies}"
            )));
        }
        if let Some(Sensed { status, time, bodies, contacts, .. }) = &mut self.raw_sensed {
            status.clone_from(&self.sensed.status);
            *time = self.sensed.time;
            contacts.clone_from(&self.sensed.contacts);
            bodies.clone_from(&self.sensed.bodies);
            // `lead` is the predicted part of a heading, and a measured pose has none.
            bodies.iter_mut().for_each(|body| (body.pose, body.lead) = (body.raw, 0.0));
        }
        Ok(())
    }

    fn refresh_views(&mut self) {
        for (seat, view) in self.views.iter_mut().enumerate() {
            self.game.view(seat, self.raw_sensed.as_ref().unwrap_or(&self.sensed), view);
        }
    }
}
