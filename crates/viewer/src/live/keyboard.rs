//! Receives the keys that a person presses on the live page, over one WebSocket for each seat.
//!
//! A seat is one player's place in a match. The live page shows the match in a browser.

use std::sync::Arc;

use axum::Router;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Path, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::routing::get;
use botfield_runtime::strategy::KeyState;

use crate::web::{tokens_match, with_small_buffers};

/// The seats that people play from a keyboard, and what those people may see.
#[derive(Clone)]
pub(crate) struct KeyboardControls {
    /// One entry for each such seat, in the order of the seats.
    pub keyboards: Vec<KeyboardSeat>,
    /// Whether the game has fog of war, so that each player gets a view of their own.
    pub has_fog: bool,
    /// If this is set, only a URL that holds it shows the whole field.
    pub spectator_token: Option<String>,
    /// The text that tells a player which keys do what.
    pub keys_help: &'static str,
}

/// One seat that a person plays.
#[derive(Clone)]
pub(crate) struct KeyboardSeat {
    /// The seat's index in the match.
    pub seat: usize,
    /// The secret in the player's URL, which keeps others from steering.
    pub token: String,
    /// The keys that are held down. The seat's strategy reads them.
    pub keys: KeyState,
}

/// Returns the route at which a player's page connects with its token.
pub(super) fn routes(
    KeyboardControls { keyboards, keys_help: help, .. }: KeyboardControls,
) -> Router {
    let keyboards = Arc::new(keyboards);
    let accept = async move |Path(token): Path<String>, upgrade: WebSocketUpgrade| {
        let KeyboardSeat { keys, .. } = keyboards
            .iter()
            .find(|keyboard| tokens_match(&token, &keyboard.token))
            .cloned()
            .ok_or(StatusCode::FORBIDDEN)?;
        Ok::<_, StatusCode>(
            with_small_buffers(upgrade)
                .on_upgrade(async move |socket| _ = receive_keys(socket, keys, help).await),
        )
    };
    Router::new().route("/keys/{token}", get(accept))
}

/// Sends the help text, and then stores the keys from each message until one fails.
async fn receive_keys(mut socket: WebSocket, keys: KeyState, help: &'static str) -> Option<()> {
    socket.send(Message::text(help)).await.ok()?;
    loop {
        if let Message::Text(text) = socket.recv().await?.ok()? {
            keys.set(serde_json::from_str(&text).ok()?);
        }
    }
}
