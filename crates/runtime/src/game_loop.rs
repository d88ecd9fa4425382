//! The one loop, for every game and every environment.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use botfield_core::{
    Clock, Error, Fault, Game, IEnvironment, LoopRate, Match, MatchSnapshot, Observer,
    OperatorControls, Report, Result, Status, Strategy, WallClock,
};
use botfield_sim::drag;

use crate::strategy::Entrant;

/// How long the loop waits on a strategy before it looks at the others, and for Ctrl-C.
pub(super) const GLANCE: Duration = Duration::from_millis(3);
/// Seconds for which a late strategy's last action stands, before its robots stop.
const ACTION_LIFETIME: f64 = 0.25;
/// The last command is repeated, since a packet may be lost.
const STOP_COMMANDS: usize = 3;
/// How often a paused match looks for a body that is dragged.
const PAUSED_GLANCE: Duration = Duration::from_millis(15);

/// How game time relates to the wall's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pacing {
    /// As fast as it goes. Time stands still while a strategy thinks.
    Unpaced,
    /// The same, slowed to real time for people to watch.
    Watched,
    /// The environment's steps take real time, so a late strategy isn't waited for.
    Live,
}

pub struct LoopOptions<'a> {
    pub pacing: Pacing,
    /// Seconds that the environment may take to become ready for the first time.
    pub wait_limit: f64,
    /// Ends the match when set.
    pub stop: &'a AtomicBool,
    /// The simulator's operator, for whom time itself stands still. An arena obeys its own.
    pub operator_controls: Option<OperatorControls>,
}

/// Plays a match to its end. However it ends, the robots are stopped and the strategies gone.
pub fn play<G: Game, E: IEnvironment>(
    r#match: &mut Match<G, E>,
    entrants: Vec<Entrant<G>>,
    plan: &LoopOptions<'_>,
    observers: &mut [&mut dyn Observer<G>],
) -> Result<Report> {
    let seats = r#match.game().seats().len();
    if entrants.len() != seats {
        let cause = format!("{} strategies for {seats} seats", entrants.len());
        return Err(Error::input(cause).hint("give one strategy for each seat"));
    }
    let (names, players): (Vec<_>, _) = entrants.into_iter().map(Player::new).unzip();
    let (actions, faults) = (vec![G::Action::default(); names.len()], vec![None; names.len()]);
    let mut run = Run { r#match, players, actions, faults, plan, observers };
    let played = run.until_the_end();
    let Run { r#match, players, faults, observers, .. } = run;
    let report = r#match.report(&names, &faults);
    observers.iter_mut().for_each(|observer| observer.ended(&moment(r#match, None), &report));
    r#match.environment_mut().halt();
    let stopped = (0..STOP_COMMANDS).try_for_each(|_| r#match.wait());
    for (seat, player) in players.into_iter().enumerate() {
        if let Some(mut strategy) = player.strategy {
            let usage = strategy.finish(r#match.ticks(), r#match.view(seat));
            let tick = player.unanswered.unwrap_or(r#match.ticks());
            pass_on_notes(strategy.as_mut(), seat, tick, observers);
            if let Some(usage) = usage {
                observers.iter_mut().for_each(|observer| observer.measured(seat, usage));
            }
        }
    }
    played.and(stopped).map(|()| report)
}

fn pass_on_notes<G: Game>(
    strategy: &mut dyn Strategy<G>,
    seat: usize,
    tick: u64,
    observers: &mut [&mut dyn Observer<G>],
) {
    if let Some(notebook) = strategy.take_notes() {
        observers.iter_mut().for_each(|observer| observer.noted(seat, tick, &notebook));
    }
}

fn moment<'a, G: Game, E: IEnvironment>(
    r#match: &'a Match<G, E>,
    actions: Option<&'a [G::Action]>,
) -> MatchSnapshot<'a, G> {
    MatchSnapshot {
        game: r#match.game(),
        setup: r#match.setup(),
        sensed: r#match.sensed(),
        commands: r#match.commands(),
        actions,
        ticks: r#match.ticks(),
        digest: r#match.digest(),
    }
}

struct Player<G> {
    /// None once it has failed.
    strategy: Option<Box<dyn Strategy<G>>>,
    /// When it last answered, on the environment's clock.
    answered_at: Option<f64>,
    /// The tick that it was shown and is still working on. A late strategy is shown no later one.
    unanswered: Option<u64>,
}

/// One player's part in a round of calls.
struct Turn<'a, G: Game> {
    seat: usize,
    strategy: &'a mut dyn Strategy<G>,
    action: &'a mut G::Action,
    answered_at: &'a mut Option<f64>,
    unanswered: &'a mut Option<u64>,
}

impl<G> Player<G> {
    fn new(Entrant { name, strategy }: Entrant<G>) -> (String, Self) {
        (name, Self { strategy: Some(strategy), answered_at: None, unanswered: None })
    }
}

struct Run<'a, 'o, G: Game, E> {
    r#match: &'a mut Match<G, E>,
    players: Vec<Player<G>>,
    actions: Vec<G::Action>,
    faults: Vec<Option<Fault>>,
    plan: &'a LoopOptions<'a>,
    observers: &'a mut [&'o mut dyn Observer<G>],
}

impl<G: Game, E: IEnvironment> Run<'_, '_, G, E> {
    fn until_the_end(&mut self) -> Result<()> {
        self.tell_observers(false);
        self.await_environment()?;
        if self.goes_on() {
            self.start_strategies()?;
        }
        let mut clock = WallClock::start();
        let mut loop_rate = LoopRate::new(self.r#match.setup().tick, clock.now());
        while self.goes_on() {
            if self.r#match.sensed().status != Status::Ready {
                self.wait()?;
                continue;
            }
            if let Some(operator_controls) = self
                .plan
                .operator_controls
                .as_ref()
                .filter(|operator_controls| operator_controls.hold.is_pressed())
            {
                self.pause(operator_controls);
                loop_rate = LoopRate::new(self.r#match.setup().tick, clock.now());
                continue;
            }
            self.gather_actions();
            if self.goes_on() {
                self.r#match.step(&self.actions)?;
                self.tell_observers(true);
            }
            if self.plan.pacing == Pacing::Watched {
                loop_rate.wait(&mut clock);
            }
        }
        Ok(())
    }

    fn goes_on(&self) -> bool {
        !self.is_stopped()
            && !matches!(self.r#match.sensed().status, Status::CloseRequested(_))
            && self.r#match.outcome().is_none()
    }

    fn is_stopped(&self) -> bool {
        self.plan.stop.load(Ordering::Relaxed)
            || self
                .plan
                .operator_controls
                .as_ref()
                .is_some_and(|operator_controls| operator_controls.restart.is_pressed())
    }

    fn pause(&mut self, operator_controls: &OperatorControls) {
        operator_controls.dragged.set(None);
        let mut news = Some(None);
        loop {
            if let Some(dragged) = news {
                let moment = moment(self.r#match, None);
                self.observers.iter_mut().for_each(|observer| observer.paused(&moment, dragged));
            }
            if !operator_controls.hold.is_pressed() || self.is_stopped() {
                return;
            }
            std::thread::sleep(PAUSED_GLANCE);
            news = operator_controls
                .dragged
                .set(None)
                .filter(|placement| drag(self.r#match, *placement))
                .map(Some);
        }
    }

    fn await_environment(&mut self) -> Result<()> {
        let began = self.r#match.sensed().time;
        while let (Status::Waiting(missing), false) =
            (&self.r#match.sensed().status, self.is_stopped())
        {
            if self.r#match.sensed().time - began > self.plan.wait_limit {
                return Err(Error::unready(self.plan.wait_limit, missing));
            }
            self.wait()?;
        }
        Ok(())
    }

    fn start_strategies(&mut self) -> Result<()> {
        self.for_each_player(|r#match, turn| turn.strategy.start(&r#match.briefing(turn.seat)));
        let patience = if self.plan.pacing == Pacing::Live { Duration::ZERO } else { GLANCE };
        // Every strategy gets its verdict, even when another's has already decided the match.
        while !self.is_stopped() {
            let mut all_started = true;
            self.for_each_player(|_, turn| {
                turn.strategy.has_started(patience).map(|has| all_started &= has)
            });
            if let Some(fault) = self.faults.iter().flatten().find(|fault| fault.is_hosts) {
                return Err(Error::failure(&fault.detail)
                    .hint("close other programs, or run fewer matches at once with --jobs"));
            } else if all_started {
                break;
            } else if patience.is_zero() {
                self.wait()?;
            }
        }
        Ok(())
    }

    fn gather_actions(&mut self) {
        self.for_each_player(|r#match, turn| {
            turn.unanswered.get_or_insert(r#match.ticks());
            turn.strategy.show(r#match.ticks(), r#match.view(turn.seat))
        });
        let now = self.r#match.sensed().time;
        let half_a_tick = || Duration::from_secs_f64(self.r#match.setup().tick / 2.0);
        let deadline = (self.plan.pacing == Pacing::Live).then(|| Instant::now() + half_a_tick());
        loop {
            let mut all_answered = true;
            self.for_each_player(
                |r#match, Turn { seat, strategy, action, answered_at, unanswered }| {
                    let patience = deadline
                        .map_or(GLANCE, |end| end.saturating_duration_since(Instant::now()));
                    if *answered_at == Some(now) {
                        return strategy.has_started(Duration::ZERO).map(drop);
                    }
                    if strategy.decide(r#match.view(seat), action, patience)? {
                        (*answered_at, *unanswered) = (Some(now), None);
                        return Ok(());
                    }
                    if answered_at.is_some_and(|time| now - time > ACTION_LIFETIME) {
                        *action = G::Action::default();
                    }
                    all_answered = false;
                    Ok(())
                },
            );
            if all_answered || deadline.is_some() || self.is_stopped() {
                return;
            }
        }
    }

    /// Calls every strategy that is still in the match. Those that fail are taken out only after
    /// that, so that all see the same match whatever their seat.
    fn for_each_player(
        &mut self,
        mut call: impl FnMut(&Match<G, E>, Turn<'_, G>) -> Result<(), Fault>,
    ) {
        let mut failed = Vec::new();
        for (seat, (player, action)) in self.players.iter_mut().zip(&mut self.actions).enumerate() {
            let Player { strategy: Some(strategy), answered_at, unanswered } = player else {
                continue;
            };
            let tick = unanswered.unwrap_or(self.r#match.ticks());
            if let Err(fault) = call(
                self.r#match,
                Turn { seat, strategy: strategy.as_mut(), action, answered_at, unanswered },
            ) {
                failed.push((seat, Fault { tick, ..fault }));
            }
            pass_on_notes(strategy.as_mut(), seat, tick, self.observers);
        }
        for (seat, fault) in failed {
            (self.players[seat].strategy, self.actions[seat]) = (None, G::Action::default());
            self.r#match.forfeit(seat);
            self.observers.iter_mut().for_each(|observer| observer.forfeited(seat, &fault));
            self.faults[seat] = Some(fault);
        }
    }

    fn wait(&mut self) -> Result<()> {
        self.r#match.wait()?;
        self.tell_observers(false);
        Ok(())
    }

    fn tell_observers(&mut self, was_played: bool) {
        let moment = moment(self.r#match, was_played.then_some(&self.actions[..]));
        self.observers.iter_mut().for_each(|observer| observer.stepped(&moment));
    }
}
