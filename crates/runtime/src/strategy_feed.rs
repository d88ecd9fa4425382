//! Shows a strategy the views of a recorded match. Its answers change nothing, so it meets the
//! recorded situations however it has been edited.

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_core::{Fault, Game, IEnvironment, Match, Strategy};

use super::game_loop::GLANCE;
use crate::replay::Notes;

pub struct StrategyFeed<G: Game> {
    strategy: Box<dyn Strategy<G>>,
    pub seat: usize,
    has_begun: bool,
    /// Set once its seat has forfeited, since the seat was shown nothing after that.
    pub is_out: bool,
    pub ticks: u64,
    /// The ticks at which it answered otherwise than the recording.
    pub differences: Vec<u64>,
    pub fault: Option<Fault>,
}

impl<G: Game> StrategyFeed<G> {
    pub fn new(strategy: Box<dyn Strategy<G>>, seat: usize) -> Self {
        Self {
            strategy,
            seat,
            has_begun: false,
            is_out: false,
            ticks: 0,
            differences: Vec::new(),
            fault: None,
        }
    }

    /// Shows it the match as it stands, and gives what it prints and draws to `noted`.
    pub fn feed<E: IEnvironment>(
        &mut self,
        r#match: &Match<G, E>,
        recorded: &[G::Action],
        stop: &AtomicBool,
        noted: &mut dyn FnMut(Notes),
    ) {
        let (tick, mut action) = (r#match.ticks(), G::Action::default());
        let mut is_shown = false;
        while self.fault.is_none() && !self.is_out && !stop.load(Ordering::Relaxed) {
            let answered = self.ask(r#match, &mut is_shown, &mut action);
            self.pass_on_notes(tick, noted);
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

    pub fn finish<E: IEnvironment>(&mut self, end: &Match<G, E>, noted: &mut dyn FnMut(Notes)) {
        if self.fault.is_none() {
            self.strategy.finish(end.ticks(), end.view(self.seat));
            self.pass_on_notes(end.ticks(), noted);
        }
    }

    /// Goes as far as it can without waiting long, and says whether the answer is there.
    fn ask<E: IEnvironment>(
        &mut self,
        r#match: &Match<G, E>,
        is_shown: &mut bool,
        action: &mut G::Action,
    ) -> Result<bool, Fault> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.strategy.start(&r#match.briefing(self.seat))?;
        }
        if !self.strategy.has_started(GLANCE)? {
            return Ok(false);
        }
        if !std::mem::replace(is_shown, true) {
            self.strategy.show(r#match.ticks(), r#match.view(self.seat))?;
        }
        self.strategy.decide(r#match.view(self.seat), action, GLANCE)
    }

    fn pass_on_notes(&mut self, tick: u64, noted: &mut dyn FnMut(Notes)) {
        if let Some(notebook) = self.strategy.take_notes() {
            noted(Notes { seat: self.seat, tick, notebook });
        }
    }
}
