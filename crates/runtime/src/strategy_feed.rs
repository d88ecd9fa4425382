//! Runs a strategy on the views of a recorded match. Its actions are compared with the recorded
//! ones but never applied, so an edited strategy still meets exactly the recorded situations.
//!
//! A seat is one strategy's slot in a match, and its view is what that strategy may see at a tick.
//! Notes are what a strategy prints, draws and plots.

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_core::{Fault, Game, IEnvironment, Match, Strategy};

use super::game_loop::POLL_INTERVAL;
use crate::replay::Notes;

/// Feeds one seat's recorded views to a strategy, and lists where it acts differently.
pub struct StrategyFeed<G: Game> {
    strategy: Box<dyn Strategy<G>>,
    /// The seat whose views the strategy gets.
    pub seat: usize,
    /// Whether the strategy has been told to start.
    has_begun: bool,
    /// Whether the seat has forfeited in the recording, after which it gets no views.
    pub has_forfeited: bool,
    /// The number of ticks that the strategy has answered.
    pub ticks: u64,
    /// The ticks at which the strategy's action differed from the recorded one.
    pub differences: Vec<u64>,
    /// How the strategy failed, if it did.
    pub fault: Option<Fault>,
}

impl<G: Game> StrategyFeed<G> {
    /// Prepares to feed the views of `seat` to `strategy`, which is started at the first view.
    pub fn new(strategy: Box<dyn Strategy<G>>, seat: usize) -> Self {
        Self {
            strategy,
            seat,
            has_begun: false,
            has_forfeited: false,
            ticks: 0,
            differences: Vec::new(),
            fault: None,
        }
    }

    /// Shows the strategy the current tick, waits for its action, and compares that with the seat's
    /// action in `recorded`. What the strategy prints and draws goes to `on_notes`.
    pub fn feed<E: IEnvironment>(
        &mut self,
        r#match: &Match<G, E>,
        recorded: &[G::Action],
        stop: &AtomicBool,
        on_notes: &mut dyn FnMut(Notes),
    ) {
        let tick = r#match.ticks();
        let mut action = G::Action::default();
        let mut is_shown = false;
        while self.fault.is_none() && !self.has_forfeited && !stop.load(Ordering::Relaxed) {
            let answered = self.poll_action(r#match, &mut is_shown, &mut action);
            self.forward_notes(tick, on_notes);
            self.fault = answered.clone().err().map(|fault| Fault { tick, ..fault });
            if answered == Ok(true) {
                self.ticks += 1;
                if serde_json::to_value(&action).ok()
                    != serde_json::to_value(recorded.get(self.seat)).ok()
                {
                    self.differences.push(tick);
                }
                return;
            }
        }
    }

    /// Tells the strategy that the match is over, and gives its last output to `on_notes`.
    pub fn finish<E: IEnvironment>(&mut self, end: &Match<G, E>, on_notes: &mut dyn FnMut(Notes)) {
        if self.fault.is_none() {
            self.strategy.finish(end.ticks(), end.view(self.seat));
            self.forward_notes(end.ticks(), on_notes);
        }
    }

    /// Starts the strategy and shows it the view, unless that is done, and waits briefly. Returns
    /// whether `action` now holds its reply.
    fn poll_action<E: IEnvironment>(
        &mut self,
        r#match: &Match<G, E>,
        is_shown: &mut bool,
        action: &mut G::Action,
    ) -> Result<bool, Fault> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.strategy.start(&r#match.briefing(self.seat))?;
        }
        if !self.strategy.has_started(POLL_INTERVAL)? {
            return Ok(false);
        }
        if !std::mem::replace(is_shown, true) {
            self.strategy.show(r#match.ticks(), r#match.view(self.seat))?;
        }
        self.strategy.decide(r#match.view(self.seat), action, POLL_INTERVAL)
    }

    fn forward_notes(&mut self, tick: u64, on_notes: &mut dyn FnMut(Notes)) {
        if let Some(notebook) = self.strategy.take_notes() {
            on_notes(Notes { seat: self.seat, tick, notebook });
        }
    }
}
