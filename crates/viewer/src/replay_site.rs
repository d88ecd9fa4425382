//! Serves a replay's web page, and the JSON files that the page fetches.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use botfield_core::Result;
use serde_json::json;

use crate::web::{WebServer, html_page};

/// The replay page's HTML, which is the same for every replay.
pub const REPLAY_HTML: &str = include_str!("../../../resources/web/replay.html");

/// The data that one replay's page fetches. [`ReplayPageBuilder`](crate::ReplayPageBuilder) builds
/// it.
pub struct ReplaySite {
    /// A hash of the contents. It is in each block's path, so that a page that is left open never
    /// gets the blocks of a later replay on the same port.
    pub(crate) id: String,
    /// The JSON that describes the whole match, with its log and plots.
    pub(crate) index: String,
    /// The match's ticks, in blocks that the page fetches one at a time. Each block is a JSON
    /// array, compressed with zstd.
    pub(crate) blocks: Vec<Vec<u8>>,
}

impl ReplaySite {
    /// Returns the response for `path`, which is relative to the page, or `None` if it is unknown.
    pub fn response(&self, path: &str) -> Option<Response> {
        let json = match path {
            "replay" => self.index.clone().into_bytes(),
            "id" => json!(self.id).to_string().into_bytes(),
            _ => {
                let block: usize =
                    path.strip_prefix(&format!("blocks/{}/", self.id))?.parse().ok()?;
                zstd::decode_all(&self.blocks.get(block)?[..]).ok()?
            }
        };
        Some(
            (
                [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")],
                json,
            )
                .into_response(),
        )
    }

    /// Serves the page at `address`, or at the default address, until the server is dropped.
    pub fn serve(self, address: Option<SocketAddr>) -> Result<WebServer> {
        let site = Arc::new(self);
        let file =
            async move |Path(path): Path<String>| site.response(&path).ok_or(StatusCode::NOT_FOUND);
        WebServer::start(
            address,
            Router::new().route("/", html_page(REPLAY_HTML)).route("/{*path}", get(file)),
        )
    }
}
