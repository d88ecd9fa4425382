//! Sends the newest update of a match's web page to every connected browser over a WebSocket. A
//! slow viewer skips updates, and never delays the match.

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

use super::page_update::PageUpdate;

const MAX_VIEWERS: usize = 500;
/// How many viewers get the cameras' pictures, at about 3 MB/s each. The others get only the drawn
/// field. Viewers on this computer have one such allowance, and all remote viewers share another.
const MAX_VIDEO_VIEWERS: usize = 8;
/// The most that a viewer on another computer gets with the pictures, in bytes a second. A camera
/// that sends large JPEGs would otherwise fill the network.
const MAX_REMOTE_VIDEO_RATE: f64 = 3e6;
/// The updates a second that are shared among the viewers without pictures. More is smoother for a
/// large audience, but fills its network.
const SHARED_UPDATE_RATE: f64 = 2000.0;
/// A viewer that accepts no data for this long is dropped. Its page reconnects by itself.
const SEND_TIMEOUT: Duration = Duration::from_secs(10);
/// After this long with no update an empty text is sent, so that a page knows it is connected.
const HEARTBEAT_PERIOD: Duration = Duration::from_secs(1);
/// How many updates a page may have been sent without acknowledging them. More keeps the rate up on
/// a slow network, but lets a slow page fall further behind.
const MAX_UPDATES_IN_FLIGHT: u8 = 2;
/// The size limit of a message from a page.
const MAX_INCOMING_BYTES: usize = 1024;

/// One stream of updates, and the viewers who are connected to it. Clones share both.
#[derive(Clone)]
pub(crate) struct Broadcaster {
    newest: watch::Sender<Option<Arc<PageUpdate>>>,
    /// Permits to receive the cameras' pictures, for viewers on other computers.
    remote_video_permits: Arc<Semaphore>,
    /// Permits for viewers on this computer, so that the audience can't take the video from it.
    local_video_permits: Arc<Semaphore>,
}

impl Default for Broadcaster {
    fn default() -> Self {
        Self {
            newest: watch::Sender::default(),
            remote_video_permits: Arc::new(Semaphore::new(MAX_VIDEO_VIEWERS)),
            local_video_permits: Arc::new(Semaphore::new(MAX_VIDEO_VIEWERS)),
        }
    }
}

/// Shrinks a WebSocket's buffers to save memory, since pages send only small messages.
pub(crate) fn with_small_buffers(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade
        .max_message_size(MAX_INCOMING_BYTES)
        .max_frame_size(MAX_INCOMING_BYTES)
        .read_buffer_size(MAX_INCOMING_BYTES)
        .write_buffer_size(0)
}

impl Broadcaster {
    /// Returns the handler at which a viewer connects.
    pub fn websocket_route(&self, wants_pictures: bool) -> MethodRouter {
        let broadcaster = self.clone();
        get(async move |ConnectInfo(peer): ConnectInfo<SocketAddr>, upgrade: WebSocketUpgrade| {
            let video_permits = if peer.ip().is_loopback() {
                broadcaster.local_video_permits.clone()
            } else {
                broadcaster.remote_video_permits.clone()
            };
            broadcaster.accept(upgrade, wants_pictures.then_some(video_permits))
        })
    }

    fn accept(self, upgrade: WebSocketUpgrade, video_permits: Option<Arc<Semaphore>>) -> Response {
        if self.count() >= MAX_VIEWERS {
            return (StatusCode::SERVICE_UNAVAILABLE, "too many are watching").into_response();
        }
        with_small_buffers(upgrade)
            .on_upgrade(async move |socket| _ = self.stream(socket, video_permits).await)
    }

    /// Returns the number of connected viewers.
    pub fn count(&self) -> usize {
        self.newest.receiver_count()
    }

    /// Replaces the newest update. This doesn't wait for any viewer.
    pub fn publish(&self, update: PageUpdate) {
        self.newest.send_replace(Some(Arc::new(update)));
    }

    /// Blocks until the number of viewers meets a condition, or until `limit` has passed.
    pub fn wait_for_count(&self, limit: Duration, is_met: impl Fn(usize) -> bool) {
        let began = Instant::now();
        while !is_met(self.count()) && began.elapsed() < limit {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn has_ended(&self) -> bool {
        self.newest.borrow().as_ref().is_some_and(|update| update.is_last)
    }

    /// If the match is over, gives the viewers up to 2 s to get the last update and disconnect.
    pub fn wait_for_disconnects(&self) {
        if self.has_ended() {
            self.wait_for_count(Duration::from_secs(2), |count| count == 0);
        }
    }

    /// Sends updates to one viewer until the match ends or the connection fails.
    ///
    /// `video_permits` is `None` if the viewer doesn't want pictures.
    async fn stream(
        self,
        mut socket: WebSocket,
        video_permits: Option<Arc<Semaphore>>,
    ) -> Option<()> {
        let mut updates = self.newest.subscribe();
        let is_remote = video_permits
            .as_ref()
            .is_some_and(|permits| Arc::ptr_eq(permits, &self.remote_video_permits));
        let mut sent_mesh = None;
        let mut video_permit = None;
        // Flow control: this is how many more updates may be sent. A page sends a message when it
        // connects, and another for each update that it is done with. Before its first message,
        // only the socket's buffer holds updates back.
        let mut credit: Option<u8> = None;
        loop {
            let newest = updates.borrow_and_update().clone();
            if let Some(update) = newest {
                video_permit = video_permit.or_else(|| video_permits.as_ref()?.try_acquire().ok());
                // The mesh maps the field into a picture, so it is needed to draw over a camera's.
                // The projector's page needs one too: it asks for pictures, but its updates have
                // none.
                let needs_mesh = video_permit.is_some()
                    || (video_permits.is_some() && update.pictures.is_empty());
                let is_new =
                    |mesh: &_| sent_mesh.as_ref().is_none_or(|sent| !Arc::ptr_eq(sent, mesh));
                let mesh = update.mesh.clone().filter(|mesh| needs_mesh && is_new(mesh));
                let mesh_message = mesh
                    .as_ref()
                    .and_then(|mesh| serde_json::to_string(mesh).ok())
                    .map(Message::text);
                sent_mesh = mesh.or(sent_mesh);
                let bytes = update.bytes(video_permit.is_some()).await;
                let is_last = update.is_last;
                let is_limited = update.jpeg.is_some() && video_permit.is_some() && is_remote;
                let pause = Duration::from_secs_f64(bytes.len() as f64 / MAX_REMOTE_VIDEO_RATE);
                // The unencoded pictures are freed now, since sending may stall for a long time.
                drop(update);
                for message in mesh_message
                    .into_iter()
                    .chain([Message::Binary(bytes)])
                    .chain(is_last.then_some(Message::Close(None)))
                {
                    timeout(SEND_TIMEOUT, socket.send(message)).await.ok()?.ok()?;
                }
                if is_last {
                    // Closing with a page's message unread would reset the connection, and Windows
                    // would then drop the result.
                    while credit.is_some()
                        && timeout(HEARTBEAT_PERIOD, socket.recv()).await.ok()??.is_ok()
                    {
                    }
                    return None;
                }
                credit = credit.map(|credit| credit.saturating_sub(1));
                if is_limited {
                    sleep(pause).await;
                }
            }
            if video_permit.is_none() {
                sleep(Duration::from_secs_f64(self.count() as f64 / SHARED_UPDATE_RATE)).await;
            }
            let mut has_update = false;
            let mut heartbeat = std::pin::pin!(sleep(HEARTBEAT_PERIOD));
            while !has_update || (credit == Some(0) && !self.has_ended()) {
                tokio::select! {
                    biased;
                    message = socket.recv() => if let Message::Text(_) = message?.ok()? {
                        credit = Some(credit.map_or(MAX_UPDATES_IN_FLIGHT, |credit| MAX_UPDATES_IN_FLIGHT.min(credit + 1)));
                    },
                    changed = updates.changed() => has_update = changed.map(|()| true).ok()?,
                    () = &mut heartbeat => {
                        timeout(SEND_TIMEOUT, socket.send(Message::text(""))).await.ok()?.ok()?;
                        heartbeat.set(sleep(HEARTBEAT_PERIOD));
                    }
                }
            }
        }
    }
}
