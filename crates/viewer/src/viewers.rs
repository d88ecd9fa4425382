//! Sends each viewer the newest update. A slow viewer skips updates, and costs the match nothing.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::ws::{Message, WebSocket};
use axum::extract::{ConnectInfo, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};

use super::update::Update;

const MAX_VIEWERS: usize = 500;
/// The viewers that get a camera's pictures, at about 3 MB/s each. The others get the drawn field.
/// This computer has as many again, so that the hall can't take them from its own screen.
const PICTURE_VIEWERS: usize = 8;
/// Updates a second that those others share. More is smoother in a full hall, and fills its network.
const SHARED_RATE: f64 = 2000.0;
/// A viewer that takes nothing for this long is dropped. Its page connects again by itself.
const STALLED: Duration = Duration::from_secs(10);
/// After this long with nothing new an empty text is sent, by which a page knows that it is connected.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// The updates that a page may have been sent and not have shown. More keeps the rate up on a slow
/// network, and lets a slow page fall further behind.
const WINDOW: u8 = 2;

#[derive(Clone)]
pub(super) struct Viewers {
    newest: watch::Sender<Option<Arc<Update>>>,
    /// For other computers, and for this one.
    picture_seats: [Arc<Semaphore>; 2],
}

impl Default for Viewers {
    fn default() -> Self {
        Self {
            newest: watch::Sender::default(),
            picture_seats: [(); 2].map(|()| Arc::new(Semaphore::new(PICTURE_VIEWERS))),
        }
    }
}

/// Pages send only small messages, and each connection keeps its buffers.
pub(super) fn small(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade.max_message_size(1024).max_frame_size(1024).read_buffer_size(1024).write_buffer_size(0)
}

impl Viewers {
    pub fn feed(&self, wants_pictures: bool) -> MethodRouter {
        let viewers = self.clone();
        get(async move |ConnectInfo(peer): ConnectInfo<SocketAddr>, upgrade: WebSocketUpgrade| {
            let seats = viewers.picture_seats[usize::from(peer.ip().is_loopback())].clone();
            viewers.accept(upgrade, wants_pictures.then_some(seats))
        })
    }

    fn accept(self, upgrade: WebSocketUpgrade, seats: Option<Arc<Semaphore>>) -> Response {
        if self.count() >= MAX_VIEWERS {
            return (StatusCode::SERVICE_UNAVAILABLE, "too many are watching").into_response();
        }
        small(upgrade).on_upgrade(async move |socket| _ = self.stream(socket, seats).await)
    }

    pub fn count(&self) -> usize {
        self.newest.receiver_count()
    }

    pub fn publish(&self, update: Update) {
        self.newest.send_replace(Some(Arc::new(update)));
    }

    pub fn wait_for(&self, patience: Duration, count: impl Fn(usize) -> bool) {
        let began = Instant::now();
        while !count(self.count()) && began.elapsed() < patience {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn has_ended(&self) -> bool {
        self.newest.borrow().as_ref().is_some_and(|update| update.is_last)
    }

    /// Gives them the time to get the last update, upon which they leave.
    pub fn see_out(&self) {
        if self.has_ended() {
            self.wait_for(Duration::from_secs(2), |count| count == 0);
        }
    }

    async fn stream(self, mut socket: WebSocket, seats: Option<Arc<Semaphore>>) -> Option<()> {
        let (mut updates, mut sent_mesh, mut seat) = (self.newest.subscribe(), None, None);
        // A page sends a message when it connects, and then for each update that it is done with.
        // Until then nothing but the socket's buffer holds updates back.
        let mut credit: Option<u8> = None;
        loop {
            let newest = updates.borrow_and_update().clone();
            if let Some(update) = newest {
                seat = seat.or_else(|| seats.as_ref()?.try_acquire().ok());
                let needs_mesh = seat.is_some() || (seats.is_some() && update.pictures.is_empty());
                let is_new =
                    |mesh: &_| sent_mesh.as_ref().is_none_or(|sent| !Arc::ptr_eq(sent, mesh));
                let mesh = update.mesh.clone().filter(|mesh| needs_mesh && is_new(mesh));
                let text = mesh
                    .as_ref()
                    .and_then(|mesh| serde_json::to_string(mesh).ok())
                    .map(Message::text);
                sent_mesh = mesh.or(sent_mesh);
                let (bytes, is_last) = (update.bytes(seat.is_some()).await, update.is_last);
                // A viewer that stalls must not keep the raw pictures.
                drop(update);
                for message in text
                    .into_iter()
                    .chain([Message::Binary(bytes)])
                    .chain(is_last.then_some(Message::Close(None)))
                {
                    timeout(STALLED, socket.send(message)).await.ok()?.ok()?;
                }
                if is_last {
                    // Closing with a page's message unread would reset the connection, and Windows
                    // would then drop the result.
                    while credit.is_some() && timeout(HEARTBEAT, socket.recv()).await.ok()??.is_ok()
                    {
                    }
                    return None;
                }
                credit = credit.map(|credit| credit.saturating_sub(1));
            }
            if seat.is_none() {
                sleep(Duration::from_secs_f64(self.count() as f64 / SHARED_RATE)).await;
            }
            let (mut has_news, mut heartbeat) = (false, std::pin::pin!(sleep(HEARTBEAT)));
            while !has_news || (credit == Some(0) && !self.has_ended()) {
                tokio::select! {
                    biased;
                    message = socket.recv() => if let Message::Text(_) = message?.ok()? {
                        credit = Some(credit.map_or(WINDOW, |credit| WINDOW.min(credit + 1)));
                    },
                    changed = updates.changed() => has_news = changed.map(|()| true).ok()?,
                    () = &mut heartbeat => {
                        timeout(STALLED, socket.send(Message::text(""))).await.ok()?.ok()?;
                        heartbeat.set(sleep(HEARTBEAT));
                    }
                }
            }
        }
    }
}
