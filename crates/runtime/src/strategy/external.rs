//! A strategy that plays by the protocol: a process that we launch, or a remote client.

use std::time::{Duration, Instant};

use botfield_core::{
    Briefing, Fault, Note, Notebook, ObservationEncoder, Playable, Strategy, Usage, Verdict,
};

use super::connection::Encoding;
use super::peer::Peer;
use super::wire::{self, Reply};
use super::{Program, RemoteClient};

pub(super) struct External<G: Playable> {
    peer: Peer,
    units: Vec<usize>,
    /// A game with the match's rules, until it has said what it observes.
    twin: Option<G>,
    senses: Option<Box<dyn ObservationEncoder<G>>>,
    unanswered: Option<u64>,
    reply: Reply<G::Action>,
}

impl<G: Playable> External<G> {
    pub fn launching(game: &'static str, program: Program) -> Self {
        Self::new(Peer::new(game, G::FAMILY, Some(program), None))
    }

    pub fn joined(game: &'static str, guest: RemoteClient) -> Self {
        Self::new(Peer::new(game, G::FAMILY, None, Some(guest)))
    }

    fn new(peer: Peer) -> Self {
        Self {
            peer,
            units: Vec::new(),
            twin: None,
            senses: None,
            unanswered: None,
            reply: Reply::default(),
        }
    }

    /// Leaves a state in `self.peer.message`, after the observations that go with it.
    fn write_state(&mut self, tick: u64, is_finished: bool, view: &G::View) {
        let encoding = self.peer.encoding();
        self.peer.message.clear();
        if let Some(senses) = self.senses.as_deref().filter(|_| !is_finished) {
            wire::write_observations(encoding, senses, view, &self.units, &mut self.peer.message);
        }
        wire::write_state::<G>(encoding, tick, is_finished, view, &mut self.peer.message);
    }
}

impl<G: Playable> Strategy<G> for External<G> {
    fn start(&mut self, briefing: &Briefing<'_, G>) -> Result<(), Fault> {
        let game = self.peer.game;
        let start = |encoding| wire::start(encoding, game, briefing);
        (self.units, self.twin) =
            (briefing.units.to_vec(), G::new(briefing.rules.clone(), briefing.seats).ok());
        self.peer.start(briefing.limits, &start)
    }

    fn has_started(&mut self, patience: Duration) -> Result<bool, Fault> {
        if self.peer.is_ready {
            self.peer.judge(Instant::now(), false)?;
        } else if self.peer.receive(patience)? {
            let sight = wire::read_ready(self.peer.encoding(), &self.peer.message)
                .map_err(|mistake| self.peer.fail(Verdict::Protocol, mistake))?;
            if G::CONTROL_BYTES == 0 && self.peer.encoding() == Encoding::Binary {
                return Err(self.peer.fail(Verdict::Protocol, "this game is played in JSON only"));
            }
            if let Some((game, sight)) = self.twin.take().zip(sight) {
                let refusal = "it asks for a learner's observations, and this game has none";
                let encoder = game.observation_encoder(sight);
                self.senses =
                    Some(encoder.ok_or_else(|| self.peer.fail(Verdict::Protocol, refusal))?);
            }
            self.peer.is_ready = true;
        }
        Ok(self.peer.is_ready)
    }

    fn show(&mut self, tick: u64, view: &G::View) -> Result<(), Fault> {
        // A late strategy skips ticks, so that it never works through a queue of stale ones.
        if self.unanswered.is_some() {
            return Ok(());
        }
        self.unanswered = Some(tick);
        self.peer.begin_move();
        self.write_state(tick, false, view);
        self.peer.send()
    }

    fn decide(
        &mut self,
        _: &G::View,
        action: &mut G::Action,
        patience: Duration,
    ) -> Result<bool, Fault> {
        let Some(tick) = self.unanswered else { return Ok(false) };
        if !self.peer.receive(patience)? {
            return Ok(false);
        }
        if let Err(mistake) =
            wire::read_reply::<G>(self.peer.encoding(), &self.peer.message, &mut self.reply)
        {
            return Err(self
                .peer
                .fail(Verdict::Protocol, format!("its reply is not valid: {mistake}")));
        }
        if self.reply.crashed {
            return Err(self
                .peer
                .fail(Verdict::Crashed, "it reported an error that it didn't catch"));
        }
        if self.reply.tick != tick {
            return Err(self.peer.fail(
                Verdict::Protocol,
                format!("it was shown tick {tick}, and answered tick {}", self.reply.tick),
            ));
        }
        G::tidy(&mut self.reply.action, &self.units)
            .into_iter()
            .for_each(|advice| self.peer.log.advise(advice));
        if self.reply.notes.len() > Note::MOST {
            self.peer.log.advise("only the first 256 drawings and plots of a move are kept");
            self.reply.notes.truncate(Note::MOST);
        }
        self.reply.notes.retain_mut(Note::tidy);
        std::mem::swap(action, &mut self.reply.action);
        self.unanswered = None;
        Ok(true)
    }

    fn finish(&mut self, tick: u64, view: &G::View) -> Option<Usage> {
        let _ = self.peer.judge(Instant::now(), true);
        self.write_state(tick, true, view);
        // One that is still thinking wouldn't read it.
        let is_listening =
            self.peer.send().is_ok() && self.peer.is_ready && self.unanswered.is_none();
        self.peer.dismiss(is_listening)
    }

    fn take_notes(&mut self) -> Option<Notebook> {
        let notebook =
            Notebook { log: self.peer.log.take(), notes: std::mem::take(&mut self.reply.notes) };
        let is_empty = notebook.log.is_empty() && notebook.notes.is_empty();
        (!is_empty && !self.peer.is_muted()).then_some(notebook)
    }
}
