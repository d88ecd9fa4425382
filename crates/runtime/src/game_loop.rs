//! The loop that plays a match of any game in any environment.
//!
//! A seat is one strategy's slot in a match, and its view is what that strategy may see. The
//! environment is the simulator or an arena. Observers, such as the replay's recorder, are told of
//! every step. A body is anything that moves, and an operator may drag one during a pause.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use botfield_core::{
    Clock, Error, Fault, Game, IEnvironment, LoopRate, Match, MatchSnapshot, Observer,
    OperatorControls, Report, Result, Status, Strategy, WallClock,
};

use crate::operator_hold::hold;
use crate::strategy::Entrant;

/// How long the loop waits for one strategy before it checks the others and the stop flag.
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(3);
/// How long a late strategy's last action is repeated before its robots stop, in seconds.
pub const ACTION_LIFETIME: f64 = 0.25;
/// How many times the final stop command is sent, since a packet may be lost.
const STOP_COMMAND_REPEATS: usize = 3;
/// How often a paused match checks whether the operator has dragged a body.
pub const PAUSED_POLL_INTERVAL: Duration = Duration::from_millis(15);

/// How game time relates to real time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pacing {
    /// The match runs as fast as possible. Game time stands still while a strategy computes.
    Unpaced,
    /// The match is the same as an unpaced one, but slowed to real time for people to watch.
    Watched,
    /// The environment sets the pace, as real robots do. The loop waits half a tick for the
    /// strategies. A late strategy's last action is repeated for 0.25 s, and then its robots stop.
    Live,
}

/// What a step of the environment did to the match.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StepKind {
    /// A tick was played with the strategies' actions.
    Played,
    /// Game time stood still.
    Waited,
}

/// The loop's settings, which [`MatchRunner`](crate::MatchRunner)'s methods set.
pub(crate) struct LoopOptions<'a> {
    pub pacing: Pacing,
    /// How long the environment may take to become ready for the first time, in seconds.
    pub wait_limit: f64,
    /// Ends the match when set.
    pub stop: &'a AtomicBool,
    /// The controls of a simulated match, whose pause freezes time. An arena handles its operator's
    /// controls itself.
    pub operator_controls: Option<OperatorControls>,
}

impl LoopOptions<'_> {
    /// Whether the match is to end early, because it is interrupted or restarted.
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
            || self.operator_controls.as_ref().is_some_and(|controls| controls.restart.is_pressed())
    }
}

/// Plays a match to its end. However it ends, the robots are stopped and the strategies ended.
pub(crate) fn play<G: Game, E: IEnvironment>(
    r#match: &mut Match<G, E>,
    entrants: Vec<Entrant<G>>,
    options: &LoopOptions<'_>,
    observers: &mut [&mut dyn Observer<G>],
) -> Result<Report> {
    let seats = r#match.game().seats().len();
    if entrants.len() != seats {
        let cause = format!("{} strategies for {seats} seats", entrants.len());
        return Err(Error::input(cause).hint("give one strategy for each seat"));
    }
    let (names, players): (Vec<_>, _) = entrants.into_iter().map(SeatPlayer::new).unzip();
    let actions = vec![G::Action::default(); names.len()];
    let faults = vec![None; names.len()];
    let mut game_loop = GameLoop { r#match, players, actions, faults, options, observers };
    let finished = catch_unwind(AssertUnwindSafe(|| {
        let played = game_loop.run_to_end();
        let GameLoop { r#match, players, faults, observers, .. } = &mut game_loop;
        let mut report = r#match.report(&names, faults);
        for (seat, player) in r#match.game().seats().iter().zip(players) {
            let slowest = &mut report.teams[seat.team].cpu_ms;
            *slowest = slowest.iter().copied().chain(player.cpu_ms()).reduce(f64::max);
        }
        observers
            .iter_mut()
            .for_each(|observer| observer.ended(&snapshot_of(r#match, None), &report));
        (played, report)
    }));
    let GameLoop { r#match, players, observers, .. } = game_loop;
    let stopped = stop_robots(r#match);
    // A panic goes on only now that the robots have been stopped.
    let (played, report) = finished.unwrap_or_else(|panic| resume_unwind(panic));
    for (seat, player) in players.into_iter().enumerate() {
        if let Some(mut strategy) = player.strategy {
            let usage = strategy.finish(r#match.ticks(), r#match.view(seat));
            let tick = player.pending_tick.unwrap_or(r#match.ticks());
            forward_output(strategy.as_mut(), seat, tick, observers);
            if let Some(usage) = usage {
                observers.iter_mut().for_each(|observer| observer.measured(seat, usage));
            }
        }
    }
    played.and(stopped).map(|()| report)
}

/// Stops the robots for good, at the end of a match.
pub fn stop_robots<G: Game, E: IEnvironment>(r#match: &mut Match<G, E>) -> Result<()> {
    r#match.environment_mut().halt();
    (0..STOP_COMMAND_REPEATS).try_for_each(|_| r#match.wait())
}

/// Gives the observers whatever the strategy has printed, drawn and plotted since the last call.
fn forward_output<G: Game>(
    strategy: &mut dyn Strategy<G>,
    seat: usize,
    tick: u64,
    observers: &mut [&mut dyn Observer<G>],
) {
    if let Some(notebook) = strategy.take_notes() {
        observers.iter_mut().for_each(|observer| observer.noted(seat, tick, &notebook));
    }
}

/// Returns what observers are shown of a match. `actions` is `None` if it has only waited.
pub fn snapshot_of<'a, G: Game, E: IEnvironment>(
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

/// One seat's strategy, and how far it has got with its replies.
struct SeatPlayer<G> {
    /// `None` once the strategy has failed.
    strategy: Option<Box<dyn Strategy<G>>>,
    /// When the strategy last answered, in seconds on the environment's clock.
    answered_at: Option<f64>,
    /// The tick that the strategy is still working on. It is shown no later tick until it answers.
    pending_tick: Option<u64>,
    /// The average CPU time of a move in seconds, kept from a strategy that has failed.
    last_average_move: Option<f64>,
}

/// What a call to one seat's strategy may read and change.
struct PlayerCall<'a, G: Game> {
    seat: usize,
    strategy: &'a mut dyn Strategy<G>,
    action: &'a mut G::Action,
    answered_at: &'a mut Option<f64>,
    pending_tick: &'a mut Option<u64>,
}

impl<G: Game> SeatPlayer<G> {
    fn new(Entrant { name, strategy }: Entrant<G>) -> (String, Self) {
        let strategy = Some(strategy);
        (name, Self { strategy, answered_at: None, pending_tick: None, last_average_move: None })
    }

    /// Drops a strategy that has failed.
    fn dismiss(&mut self) {
        self.last_average_move = self.strategy.take().and_then(|strategy| strategy.average_move());
    }

    /// Returns the average CPU time of a move in milliseconds, rounded to microseconds.
    fn cpu_ms(&self) -> Option<f64> {
        let playing = self.strategy.as_ref().and_then(|strategy| strategy.average_move());
        playing.or(self.last_average_move).map(|seconds| (seconds * 1e6).round() / 1e3)
    }
}

/// The state of the loop during one match. Each `Vec` is indexed by seat.
struct GameLoop<'a, 'o, G: Game, E> {
    r#match: &'a mut Match<G, E>,
    players: Vec<SeatPlayer<G>>,
    actions: Vec<G::Action>,
    faults: Vec<Option<Fault>>,
    options: &'a LoopOptions<'a>,
    observers: &'a mut [&'o mut dyn Observer<G>],
}

impl<G: Game, E: IEnvironment> GameLoop<'_, '_, G, E> {
    fn run_to_end(&mut self) -> Result<()> {
        self.notify_observers(StepKind::Waited);
        self.await_environment()?;
        if self.should_continue() {
            self.start_strategies()?;
        }
        let mut clock = WallClock::start();
        let mut loop_rate = LoopRate::new(self.r#match.setup().tick, clock.now());
        let mut is_starting = true;
        while self.should_continue() {
            if self.r#match.sensed().status != Status::Ready {
                self.wait()?;
                continue;
            }
            if let Some(controls) = &self.options.operator_controls
                && (std::mem::take(&mut is_starting) || controls.pause.is_pressed())
            {
                hold(self.r#match, controls, self.options, self.observers);
                loop_rate = LoopRate::new(self.r#match.setup().tick, clock.now());
                continue;
            }
            self.gather_actions();
            if self.should_continue() {
                self.r#match.step(&self.actions)?;
                self.notify_observers(StepKind::Played);
            }
            if self.options.pacing == Pacing::Watched {
                loop_rate.wait(&mut clock);
            }
        }
        Ok(())
    }

    fn should_continue(&self) -> bool {
        !self.is_stopped()
            && !matches!(self.r#match.sensed().status, Status::CloseRequested(_))
            && self.r#match.outcome().is_none()
    }

    fn is_stopped(&self) -> bool {
        self.options.is_stopped()
    }

    fn await_environment(&mut self) -> Result<()> {
        let mut began = self.r#match.sensed().time;
        while let (Status::Waiting(missing), false) =
            (&self.r#match.sensed().status, self.is_stopped())
        {
            if self.r#match.sensed().time - began > self.options.wait_limit {
                return Err(Error::not_ready(self.options.wait_limit, missing));
            }
            let before = self.r#match.sensed().time;
            self.wait()?;
            // Slow robots may take long to reach their places, and give up by themselves if stuck.
            if self.r#match.sensed().is_driving() {
                began += self.r#match.sensed().time - before;
            }
        }
        Ok(())
    }

    fn start_strategies(&mut self) -> Result<()> {
        self.for_each_player(|r#match, player| {
            player.strategy.start(&r#match.briefing(player.seat))
        });
        let timeout =
            if self.options.pacing == Pacing::Live { Duration::ZERO } else { POLL_INTERVAL };
        // This waits until every strategy has started or failed, even if one failure has already
        // decided the match, so that the report is right about each.
        while !self.is_stopped() {
            let mut all_started = true;
            self.for_each_player(|_, player| {
                player.strategy.has_started(timeout).map(|has_started| all_started &= has_started)
            });
            if let Some(fault) = self.faults.iter().flatten().find(|fault| fault.is_host_error) {
                return Err(Error::failure(&fault.detail)
                    .hint("close other programs, or run fewer matches at once with --jobs"));
            } else if all_started {
                break;
            } else if timeout.is_zero() {
                self.wait()?;
            }
        }
        Ok(())
    }

    /// Shows each strategy its view, and collects the replies. A live match waits half a tick at
    /// most, and any other waits for every reply.
    fn gather_actions(&mut self) {
        self.for_each_player(|r#match, player| {
            player.pending_tick.get_or_insert(r#match.ticks());
            player.strategy.show(r#match.ticks(), r#match.view(player.seat))
        });
        let now = self.r#match.sensed().time;
        let half_a_tick = || Duration::from_secs_f64(self.r#match.setup().tick / 2.0);
        let deadline =
            (self.options.pacing == Pacing::Live).then(|| Instant::now() + half_a_tick());
        loop {
            let mut all_answered = true;
            self.for_each_player(
                |r#match, PlayerCall { seat, strategy, action, answered_at, pending_tick }| {
                    let timeout = deadline
                        .map_or(POLL_INTERVAL, |end| end.saturating_duration_since(Instant::now()));
                    if *answered_at == Some(now) {
                        // This strategy has answered, so only its time and memory limits are
                        // checked, which `has_started` does for a strategy that is running.
                        return strategy.has_started(Duration::ZERO).map(drop);
                    }
                    if strategy.decide(r#match.view(seat), action, timeout)? {
                        *answered_at = Some(now);
                        *pending_tick = None;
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

    /// Calls every strategy that is still in the match. A strategy that fails forfeits only after
    /// all have been called, so that every seat sees the same state.
    fn for_each_player(
        &mut self,
        mut call: impl FnMut(&Match<G, E>, PlayerCall<'_, G>) -> Result<(), Fault>,
    ) {
        let mut failed = Vec::new();
        for (seat, (player, action)) in self.players.iter_mut().zip(&mut self.actions).enumerate() {
            let SeatPlayer { strategy: Some(strategy), answered_at, pending_tick, .. } = player
            else {
                continue;
            };
            let tick = pending_tick.unwrap_or(self.r#match.ticks());
            if let Err(fault) = call(
                self.r#match,
                PlayerCall { seat, strategy: strategy.as_mut(), action, answered_at, pending_tick },
            ) {
                failed.push((seat, Fault { tick, ..fault }));
            }
            forward_output(strategy.as_mut(), seat, tick, self.observers);
        }
        for (seat, fault) in failed {
            self.players[seat].dismiss();
            self.actions[seat] = G::Action::default();
            self.r#match.forfeit(seat);
            self.observers.iter_mut().for_each(|observer| observer.forfeited(seat, &fault));
            self.faults[seat] = Some(fault);
        }
    }

    /// Steps the environment with game time frozen.
    fn wait(&mut self) -> Result<()> {
        self.r#match.wait()?;
        self.notify_observers(StepKind::Waited);
        Ok(())
    }

    fn notify_observers(&mut self, step: StepKind) {
        let was_played = step == StepKind::Played;
        let snapshot = snapshot_of(self.r#match, was_played.then_some(&self.actions[..]));
        self.observers.iter_mut().for_each(|observer| observer.stepped(&snapshot));
    }
}
