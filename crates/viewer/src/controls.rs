//! A seat's keys, for the page that has its token.

use std::sync::Arc;

use axum::Router;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Path, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::routing::get;
use botfield_runtime::strategy::KeyState;

use super::viewers::small;

#[derive(Clone)]
pub(crate) struct KeyboardControls {
    pub keyboards: Vec<Keyboard>,
    /// Whether a player gets a view of their own, and not the spectators'.
    pub has_fog: bool,
    /// With one, only an address that holds it shows the whole field.
    pub spectators_token: Option<String>,
    /// Tells a player which keys do what.
    pub keys_help: &'static str,
}

#[derive(Clone)]
pub(crate) struct Keyboard {
    pub seat: usize,
    pub token: String,
    pub keys: KeyState,
}

pub(super) fn routes(
    KeyboardControls { keyboards, keys_help: help, .. }: KeyboardControls,
) -> Router {
    let keyboards = Arc::new(keyboards);
    let accept = async move |Path(token): Path<String>, upgrade: WebSocketUpgrade| {
        let Keyboard { keys, .. } = keyboards
            .iter()
            .find(|keyboard| keyboard.token == token)
            .cloned()
            .ok_or(StatusCode::FORBIDDEN)?;
        Ok::<_, StatusCode>(
            small(upgrade).on_upgrade(async move |socket| _ = listen(socket, keys, help).await),
        )
    };
    Router::new().route("/keys/{token}", get(accept))
}

async fn listen(mut socket: WebSocket, keys: KeyState, help: &'static str) -> Option<()> {
    socket.send(Message::text(help)).await.ok()?;
    loop {
        if let Message::Text(text) = socket.recv().await?.ok()? {
            keys.set(serde_json::from_str(&text).ok()?);
        }
    }
}
