//! Gives each seat of a match its player: a strategy, a person at a keyboard, or a remote client.
//!
//! A seat is one player's place in a match. The *lineup* holds the game and what the user named for
//! each seat, and an *entrant* is a named player that is ready to play.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use botfield_core::{Error, Playable, Result};
use botfield_runtime::Lineup;
use botfield_runtime::strategy::{
    Entrant, KeyState, RemoteClient, StrategyListener, StrategySource, new_token,
};
use tracing::info;

use crate::live::KeyboardSeat;

/// Returns a new random secret, for a URL or a client that controls something.
pub fn generate_token() -> Result<String> {
    new_token().map_err(|error| Error::failure(format!("no token can be made: {error}")))
}

/// Returns a token and a key state for each seat that a person plays.
pub(super) fn keyboards<G>(lineup: &Lineup<G>) -> Result<Vec<KeyboardSeat>> {
    let keyboard_specs = lineup
        .specs
        .iter()
        .enumerate()
        .filter(|(_, spec)| matches!(spec.kind, StrategySource::Keyboard));
    keyboard_specs
        .map(|(seat, _)| {
            Ok(KeyboardSeat { seat, token: generate_token()?, keys: KeyState::default() })
        })
        .collect()
}

/// Returns a token for the spectators' view if one is needed. In a game with fog of war, it keeps
/// keyboard players and remote clients from seeing the whole field.
pub(super) fn spectator_token<G: Playable>(lineup: &Lineup<G>) -> Result<Option<String>> {
    (lineup.game.has_fog() && lineup.has_keyboard_or_remote()).then(generate_token).transpose()
}

/// Returns each seat's entrant. It waits at `address` until all remote clients have connected, and
/// fails if `stop` is set before that.
pub(super) fn entrants<G: Playable>(
    lineup: &Lineup<G>,
    keyboards: &[KeyboardSeat],
    address: Option<SocketAddr>,
    stop: &AtomicBool,
) -> Result<Vec<Entrant<G>>> {
    let remote = lineup
        .specs
        .iter()
        .enumerate()
        .filter(|(_, spec)| matches!(spec.kind, StrategySource::Remote));
    let mut clients =
        wait_for_remote_clients(&remote.map(|(seat, _)| seat).collect::<Vec<_>>(), address, stop)?
            .into_iter();
    let mut keyboards = keyboards.iter();
    let entrants = lineup.specs.iter().map(|spec| match spec.kind {
        StrategySource::Keyboard if let Some(KeyboardSeat { keys, .. }) = keyboards.next() => {
            Ok(Entrant::keyboard(keys.clone()))
        }
        StrategySource::Remote if let Some(client) = clients.next() => {
            Ok(Entrant::remote(lineup.game_name, client))
        }
        _ => spec.entrant(lineup.game_name),
    });
    entrants.collect()
}

/// Prints the command that joins each of `seats`, and returns their clients in the seats' order.
fn wait_for_remote_clients(
    seats: &[usize],
    address: Option<SocketAddr>,
    stop: &AtomicBool,
) -> Result<Vec<RemoteClient>> {
    if seats.is_empty() {
        return Ok(Vec::new());
    }
    let wanted = address.unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
    let opened =
        StrategyListener::open(wanted).and_then(|listener| Ok((listener.address()?, listener)));
    let (address, mut listener) = opened.map_err(|error| {
        Error::input(format!("can't listen on {wanted}: {}", error.kind()))
            .hint("give one of this computer's addresses, and a free port or 0")
    })?;
    let shown = if address.ip().is_unspecified() {
        format!("THIS-COMPUTER:{}", address.port())
    } else {
        address.to_string()
    };
    let mut waiting: Vec<(usize, String)> =
        seats.iter().map(|seat| Ok((*seat, generate_token()?))).collect::<Result<_>>()?;
    for (seat, token) in &waiting {
        info!("Seat {seat} waits for: botfield join STRATEGY --address {shown} --token {token}");
    }
    let mut clients = std::collections::BTreeMap::new();
    while !waiting.is_empty() {
        if stop.load(Ordering::Relaxed) {
            return Err(Error::failure("interrupted before every remote seat was taken"));
        }
        match listener.admit(&waiting.iter().map(|(_, token)| token.clone()).collect::<Vec<_>>()) {
            Some((index, client)) => {
                info!("Seat {} is taken.", waiting[index].0);
                clients.insert(waiting.remove(index).0, client);
            }
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    }
    Ok(clients.into_values().collect())
}
