//! Fills a match's seats, those of people and of remote clients included.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use botfield_core::{Error, Playable, Result};
use botfield_runtime::Lineup;
use botfield_runtime::strategy::{
    Entrant, KeyState, RemoteClient, StrategyListener, StrategySource, new_token,
};
use tracing::info;

use crate::Keyboard;

/// A new secret, for the address of a page that controls something.
pub fn token() -> Result<String> {
    new_token().map_err(|error| Error::failure(format!("no token can be made: {error}")))
}

/// The token and the keys of each seat that a person plays.
pub(super) fn keyboards<G>(lineup: &Lineup<G>) -> Result<Vec<Keyboard>> {
    let played = lineup
        .specs
        .iter()
        .enumerate()
        .filter(|(_, spec)| matches!(spec.kind, StrategySource::Keyboard));
    played
        .map(|(seat, _)| Ok(Keyboard { seat, token: token()?, keys: KeyState::default() }))
        .collect()
}

/// In a game with fog, what keeps a player who can reach the pages from the spectators' view.
pub(super) fn spectators_token<G: Playable>(lineup: &Lineup<G>) -> Result<Option<String>> {
    (G::HAS_FOG && lineup.has_outsider()).then(token).transpose()
}

/// Waits for remote clients at `address`, until all have come or `stop` is set.
pub(super) fn fill<G: Playable>(
    lineup: &Lineup<G>,
    keyboards: &[Keyboard],
    address: Option<SocketAddr>,
    stop: &AtomicBool,
) -> Result<Vec<Entrant<G>>> {
    let remote = lineup
        .specs
        .iter()
        .enumerate()
        .filter(|(_, spec)| matches!(spec.kind, StrategySource::Remote));
    let mut guests =
        await_guests(&remote.map(|(seat, _)| seat).collect::<Vec<_>>(), address, stop)?.into_iter();
    let mut keyboards = keyboards.iter();
    let entrants = lineup.specs.iter().map(|spec| match spec.kind {
        StrategySource::Keyboard if let Some(Keyboard { keys, .. }) = keyboards.next() => {
            Ok(Entrant::keyboard(keys.clone()))
        }
        StrategySource::Remote if let Some(guest) = guests.next() => {
            Ok(Entrant::remote(lineup.game_name, guest))
        }
        _ => spec.entrant(lineup.game_name),
    });
    entrants.collect()
}

fn await_guests(
    seats: &[usize],
    address: Option<SocketAddr>,
    stop: &AtomicBool,
) -> Result<Vec<RemoteClient>> {
    if seats.is_empty() {
        return Ok(Vec::new());
    }
    let wanted = address.unwrap_or((Ipv4Addr::LOCALHOST, 0).into());
    let opened = StrategyListener::open(wanted).and_then(|door| Ok((door.address()?, door)));
    let (address, mut door) = opened.map_err(|error| {
        Error::input(format!("can't listen on {wanted}: {}", error.kind()))
            .hint("give one of this computer's addresses, and a free port or 0")
    })?;
    let shown = if address.ip().is_unspecified() {
        format!("THIS-COMPUTER:{}", address.port())
    } else {
        address.to_string()
    };
    let mut waiting: Vec<(usize, String)> =
        seats.iter().map(|seat| Ok((*seat, token()?))).collect::<Result<_>>()?;
    for (seat, token) in &waiting {
        info!("Seat {seat} waits for: botfield join STRATEGY --address {shown} --token {token}");
    }
    let mut guests = std::collections::BTreeMap::new();
    while !waiting.is_empty() {
        if stop.load(Ordering::Relaxed) {
            return Err(Error::failure("interrupted before every remote seat was taken"));
        }
        match door.admit(&waiting.iter().map(|(_, token)| token.clone()).collect::<Vec<_>>()) {
            Some((index, guest)) => {
                info!("Seat {} is taken.", waiting[index].0);
                guests.insert(waiting.remove(index).0, guest);
            }
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    }
    Ok(guests.into_values().collect())
}
