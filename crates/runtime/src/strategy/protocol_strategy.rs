//! A strategy outside this process that plays by the protocol: a launched program or a remote
//! client.
//!
//! The client is sent a start message, and says that it is ready. At each tick it is then sent a
//! state, and replies with its action and its notes, which are drawings and plotted values for
//! debugging. A client that runs a trained policy may also ask for observations: the vectors or
//! images that a learner sees in reinforcement learning.

use std::time::{Duration, Instant};

use botfield_core::{
    Briefing, Fault, Note, Notebook, ObservationEncoder, Playable, Strategy, Usage, Verdict,
};

use super::client_session::ClientSession;
use super::connection::Encoding;
use super::wire::{self, Reply};
use super::{Program, RemoteClient};

/// Translates between a game's views and actions and the protocol's messages.
pub(super) struct ProtocolStrategy<G: Playable> {
    session: ClientSession,
    /// The ids of the robots or fish that the client commands.
    units: Vec<usize>,
    /// A copy of the game, kept until the client says which observations it wants.
    game_copy: Option<G>,
    /// The encoder of a learner's observations, if the client asked for them.
    encoder: Option<Box<dyn ObservationEncoder<G>>>,
    /// The tick that the client has been shown and hasn't answered yet.
    pending_tick: Option<u64>,
    reply: Reply<G::Action>,
}

impl<G: Playable> ProtocolStrategy<G> {
    pub fn for_program(game: &'static str, program: Program) -> Self {
        Self::new(ClientSession::new(game, G::FAMILY, Some(program), None))
    }

    pub fn for_client(game: &'static str, client: RemoteClient) -> Self {
        Self::new(ClientSession::new(game, G::FAMILY, None, Some(client)))
    }

    fn new(session: ClientSession) -> Self {
        Self {
            session,
            units: Vec::new(),
            game_copy: None,
            encoder: None,
            pending_tick: None,
            reply: Reply::default(),
        }
    }

    /// Writes a state to `self.session.message`, after any observations that go with it.
    fn write_state(&mut self, tick: u64, is_finished: bool, view: &G::View) {
        let encoding = self.session.encoding();
        self.session.message.clear();
        if let Some(encoder) = self.encoder.as_deref().filter(|_| !is_finished) {
            wire::write_observations(
                encoding,
                encoder,
                view,
                &self.units,
                &mut self.session.message,
            );
        }
        wire::write_state::<G>(encoding, tick, is_finished, view, &mut self.session.message);
    }
}

impl<G: Playable> Strategy<G> for ProtocolStrategy<G> {
    fn start(&mut self, briefing: &Briefing<'_, G>) -> Result<(), Fault> {
        let game = self.session.game;
        let start = |encoding| wire::start_message(encoding, game, briefing);
        self.units = briefing.units.to_vec();
        self.game_copy = G::new(briefing.rules.clone(), briefing.seats).ok();
        self.session.start(briefing.limits, &start)
    }

    fn has_started(&mut self, timeout: Duration) -> Result<bool, Fault> {
        if self.session.is_ready {
            let must_measure = false;
            self.session.check_limits(Instant::now(), must_measure)?;
        } else if self.session.receive(timeout)? {
            let observation_kind = wire::read_ready(self.session.encoding(), &self.session.message)
                .map_err(|error| self.session.fail(Verdict::Protocol, error))?;
            if !wire::has_binary_messages::<G>() && self.session.encoding() == Encoding::Binary {
                return Err(self
                    .session
                    .fail(Verdict::Protocol, "this game is played in JSON only"));
            }
            if let Some((game, observation_kind)) = self.game_copy.take().zip(observation_kind) {
                let refusal = "it asks for a learner's observations, and this game has none";
                let encoder = game.observation_encoder(observation_kind);
                self.encoder =
                    Some(encoder.ok_or_else(|| self.session.fail(Verdict::Protocol, refusal))?);
            }
            self.session.is_ready = true;
        }
        Ok(self.session.is_ready)
    }

    fn show(&mut self, tick: u64, view: &G::View) -> Result<(), Fault> {
        // A late strategy skips ticks, so that it never works through a queue of stale ones.
        if self.pending_tick.is_some() {
            return Ok(());
        }
        self.pending_tick = Some(tick);
        self.session.begin_move();
        let is_finished = false;
        self.write_state(tick, is_finished, view);
        self.session.send()
    }

    fn decide(
        &mut self,
        _: &G::View,
        action: &mut G::Action,
        timeout: Duration,
    ) -> Result<bool, Fault> {
        let Some(tick) = self.pending_tick else { return Ok(false) };
        if !self.session.receive(timeout)? {
            return Ok(false);
        }
        if let Err(error) =
            wire::read_reply::<G>(self.session.encoding(), &self.session.message, &mut self.reply)
        {
            return Err(self
                .session
                .fail(Verdict::Protocol, format!("its reply is not valid: {error}")));
        }
        if self.reply.crashed {
            return Err(self
                .session
                .fail(Verdict::Crashed, "it reported an error that it didn't catch"));
        }
        if self.reply.tick != tick {
            return Err(self.session.fail(
                Verdict::Protocol,
                format!("it was shown tick {tick}, and answered tick {}", self.reply.tick),
            ));
        }
        // The game corrects invalid commands, and returns advice on each for the log.
        G::sanitise(&mut self.reply.action, &self.units)
            .into_iter()
            .for_each(|advice| self.session.log.advise(advice));
        if self.reply.notes.len() > Note::MAX_PER_MOVE {
            self.session.log.advise("only the first 256 drawings and plots of a move are kept");
            self.reply.notes.truncate(Note::MAX_PER_MOVE);
        }
        self.reply.notes.retain_mut(Note::sanitise);
        std::mem::swap(action, &mut self.reply.action);
        self.pending_tick = None;
        Ok(true)
    }

    fn average_move(&self) -> Option<f64> {
        self.session.average_move()
    }

    fn finish(&mut self, tick: u64, view: &G::View) -> Option<Usage> {
        // This takes a last sample of the resource use. The match is over, so no limit matters.
        let must_measure = true;
        let _ = self.session.check_limits(Instant::now(), must_measure);
        let is_finished = true;
        self.write_state(tick, is_finished, view);
        // A strategy that is still computing a move wouldn't read the last state.
        let is_listening =
            self.session.send().is_ok() && self.session.is_ready && self.pending_tick.is_none();
        self.session.shut_down(is_listening)
    }

    fn take_notes(&mut self) -> Option<Notebook> {
        let notebook =
            Notebook { log: self.session.log.take(), notes: std::mem::take(&mut self.reply.notes) };
        let is_empty = notebook.log.is_empty() && notebook.notes.is_empty();
        (!is_empty && !self.session.is_muted()).then_some(notebook)
    }
}
