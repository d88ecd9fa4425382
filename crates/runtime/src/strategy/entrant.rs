//! [`Entrant`]: a named strategy that takes a seat, or player slot, in a match.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Game, Playable, Strategy};

use super::keyboard::{KeyState, KeyboardStrategy};
use super::listener::RemoteClient;
use super::protocol_strategy::ProtocolStrategy;

/// A strategy and its name, ready to take a seat in one match.
pub struct Entrant<G> {
    /// The name shown in reports and replays.
    pub name: String,
    /// The strategy that plays.
    pub strategy: Box<dyn Strategy<G>>,
}

impl<G: Game> Entrant<G> {
    /// Enters `strategy` under `name`.
    pub fn new(name: impl Into<String>, strategy: impl Strategy<G> + 'static) -> Self {
        Self { name: name.into(), strategy: Box::new(strategy) }
    }

    /// Enters a strategy called `idle`, which takes the default action, standing still, at every
    /// tick.
    pub fn idle() -> Self {
        Self::new("idle", IdleStrategy)
    }
}

impl<G: Playable> Entrant<G> {
    /// Enters a client that has connected, for the game called `game`. It plays under the name that
    /// it gave, or else as `remote`.
    pub fn remote(game: &'static str, client: RemoteClient) -> Self {
        Self {
            name: client.name.clone().unwrap_or_else(|| "remote".into()),
            strategy: Box::new(ProtocolStrategy::for_client(game, client)),
        }
    }

    /// Enters a person, who steers by the keys that are reported to `keys`.
    pub fn keyboard(keys: KeyState) -> Self {
        Self { name: "keyboard".into(), strategy: Box::new(KeyboardStrategy::new(keys)) }
    }
}

/// A strategy that does nothing. It can play every game, so there is always a rival to test
/// against.
pub struct IdleStrategy;

impl<G: Game> Strategy<G> for IdleStrategy {
    fn start(&mut self, _: &Briefing<'_, G>) -> Result<(), Fault> {
        Ok(())
    }

    /// Always returns true, which means that `action` holds the answer.
    fn decide(&mut self, _: &G::View, action: &mut G::Action, _: Duration) -> Result<bool, Fault> {
        *action = G::Action::default();
        Ok(true)
    }
}
