//! Starts a session: launches the program, accepts its connection, and sends the start message.

use std::io;
use std::time::Instant;

use botfield_core::{Fault, Limits, Verdict};

use super::ClientSession;
use super::faults::host_fault;
use crate::strategy::connection::Encoding;
use crate::strategy::named_game::{GENERAL_FAMILY, is_variant_of};
use crate::strategy::os::{self, Process};
use crate::strategy::resource_meter::ResourceMeter;
use crate::strategy::{Program, RemoteClient, StrategyListener, new_token};

/// What is needed to accept a launched program's connection.
pub(super) struct PendingConnection {
    pub listener: StrategyListener,
    token: String,
    /// The start message in each encoding, indexed by [`Encoding`].
    start_messages: [Vec<u8>; 2],
}

impl ClientSession {
    /// Launches the program, or sends the start message to a client that is already connected.
    /// `start` returns that message in the given encoding.
    pub fn start(
        &mut self,
        limits: Limits,
        start: &dyn Fn(Encoding) -> Vec<u8>,
    ) -> Result<(), Fault> {
        let Some(program) = self.program.clone() else {
            self.meter = Some(ResourceMeter::new(limits));
            self.message = start(self.encoding());
            return self.send_start();
        };
        // All games with a referee share their messages, so only the name tells them apart.
        let is_other =
            |game: &&str| self.family == GENERAL_FAMILY && !is_variant_of(self.game, game);
        if let Some(other) = program.game.as_deref().filter(is_other) {
            return Err(self.refuse_game(other));
        }
        self.meter = (!program.is_debugged).then(|| ResourceMeter::new(limits));
        self.polled_at = Instant::now();
        let start_messages = [Encoding::Json, Encoding::Binary].map(start);
        self.launch(&program, limits.memory, start_messages).map_err(|error| {
            if os::is_not_runnable(&error) {
                let advice = "Is it built for this system, or a script that begins with #! and has Unix line ends?";
                return Fault::new(Verdict::NoStart, format!("it can't be run: {error}. {advice}"));
            }
            host_fault(&error)
        })
    }

    fn launch(
        &mut self,
        program: &Program,
        memory: f64,
        start_messages: [Vec<u8>; 2],
    ) -> io::Result<()> {
        let token = new_token()?;
        let (command, listener) = program.command_and_listener(&token, memory)?;
        // The log clears this flag when the sandbox prints that it is set up.
        self.log.awaits_sandbox = program.sandbox().is_some();
        self.log.lines = program.lines.clone();
        self.process = Some(Process::launch(command, program.is_debugged)?);
        self.pending = Some(PendingConnection { listener, token, start_messages });
        Ok(())
    }

    /// Accepts the launched program's connection, if it has arrived, and sends the start message.
    pub(super) fn accept_connection(&mut self) -> Result<(), Fault> {
        let Some(PendingConnection { listener, token, start_messages }) = &mut self.pending else {
            return Ok(());
        };
        let Some((_, RemoteClient { connection, game, .. })) =
            listener.admit(std::slice::from_ref(token))
        else {
            return listener.take_failure().map_or(Ok(()), |error| Err(host_fault(&error)));
        };
        self.message = std::mem::take(&mut start_messages[connection.encoding as usize]);
        self.pending = None;
        self.connection = Some(connection);
        self.written_for = game;
        self.send_start()
    }

    /// Sends the start message, unless the client is written for another game and would misread it.
    fn send_start(&mut self) -> Result<(), Fault> {
        let Some(other) = self.written_for.take().filter(|game| game != self.family) else {
            return self.send();
        };
        let named = self.program.as_ref().and_then(|program| program.game.clone());
        Err(self.refuse_game(&named.filter(|_| other == GENERAL_FAMILY).unwrap_or(other)))
    }

    /// Ends a strategy that is written for the game or the family called `other`.
    fn refuse_game(&mut self, other: &str) -> Fault {
        let other = match other {
            GENERAL_FAMILY => "a game in a Python file".into(),
            name => format!("`{name:.40}`"),
        };
        let detail = format!(
            "it is written for {other}, and this match is `{}`: see --game, which `botfield new` has too",
            self.game
        );
        self.fail(Verdict::NoStart, detail)
    }
}
