//! An HTTP server that runs on a thread of its own, and refuses requests from other websites.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::serve::ListenerExt;
use botfield_core::{Error, Result};
use tokio::net::{TcpListener, TcpSocket};
use tokio::runtime::Runtime;

use super::limited_listener::LimitedListener;
use super::static_files::{STATIC_FILES, media_type};

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8390);
/// The size of each connection's send buffer. It is kept small, since a larger one would queue
/// stale updates for a slow viewer.
const SEND_BUFFER_BYTES: u32 = 256 << 10;
/// How many new connections may wait to be accepted.
const LISTEN_BACKLOG: u32 = 1024;

/// The limit is high because a whole audience may share one IP address behind a router.
const MAX_CONNECTIONS_PER_ADDRESS: usize = 1000;
/// A connection that carries nothing for this long is closed. This is longer than any client waits
/// for an answer, and longer than a browser lets a hidden page sleep.
const IDLE_TIMEOUT: Duration = Duration::from_secs(150);

/// A running HTTP server. Dropping it stops the server.
pub struct WebServer {
    address: SocketAddr,
    _runtime: Runtime,
}

impl WebServer {
    /// Serves `routes`, and the pages' scripts and style sheets, at `address`.
    ///
    /// Without an address it listens on loopback: on port 8390 if that is free, or else on any
    /// port.
    pub fn start(address: Option<SocketAddr>, routes: Router) -> Result<Self> {
        let failed = |error| Error::failure(format!("the page can't be served: {error}"));
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(failed)?;
        raise_open_file_limit();
        let bind = |address| runtime.block_on(async { listen(address) });
        let listener = match address {
            None => bind(DEFAULT_ADDRESS)
                .or_else(|_| bind(SocketAddr::new(DEFAULT_ADDRESS.ip(), 0)))
                .map_err(failed)?,
            Some(address) => bind(address).map_err(|error| {
                let fix = match error.kind() {
                    ErrorKind::AddrNotAvailable => "give one of this computer's own addresses",
                    _ => "give another port, or port 0 for any free one",
                };
                Error::input(format!("can't listen on {address}: {}", error.kind())).hint(fix)
            })?,
        };
        let address = listener.local_addr().map_err(failed)?;
        let routes = STATIC_FILES.iter().fold(routes, |routes, (path, contents)| {
            routes.route(path, static_bytes(media_type(path).into(), "", contents))
        });
        let routes = routes.layer(middleware::from_fn_with_state(address, require_same_origin));
        let listener = LimitedListener::new(listener, MAX_CONNECTIONS_PER_ADDRESS, IDLE_TIMEOUT)
            .tap_io(|connection| _ = connection.stream.set_nodelay(true));
        let service = routes.into_make_service_with_connect_info::<SocketAddr>();
        runtime.spawn(axum::serve(listener, service).into_future());
        Ok(Self { address, _runtime: runtime })
    }

    /// Returns whether only this computer can reach the server.
    pub(crate) fn is_loopback(&self) -> bool {
        self.address.ip().is_loopback()
    }

    pub(crate) fn port(&self) -> u16 {
        self.address.port()
    }

    /// Returns the URL at which a browser on this computer finds the server. It ends with a slash.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(DEFAULT_ADDRESS.ip());
        }
        format!("http://{address}/")
    }
}

/// Raises the limit on open files. The usual 1,024 or 256 is too few for a large audience.
fn raise_open_file_limit() {
    #[cfg(unix)]
    {
        use nix::sys::resource::Resource::RLIMIT_NOFILE;
        use nix::sys::resource::{getrlimit, setrlimit};
        const WANTED_OPEN_FILES: nix::libc::rlim_t = 10_240;
        _ = getrlimit(RLIMIT_NOFILE).and_then(|(soft, hard)| {
            setrlimit(RLIMIT_NOFILE, soft.max(hard.min(WANTED_OPEN_FILES)), hard)
        });
    }
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // This lets a restarted server take its port at once. It is off on Windows, where it would let
    // two servers share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    socket.bind(address)?;
    socket.listen(LISTEN_BACKLOG)
}

/// Returns a handler that answers GET requests with this HTML.
pub fn html_page(html: &'static str) -> MethodRouter {
    static_file("text/html", "", html)
}

/// Returns a handler that answers 404 with a reason, for a page that this match doesn't have.
pub(crate) fn not_found(reason: &'static str) -> MethodRouter {
    get((StatusCode::NOT_FOUND, reason))
}

/// Returns a handler that answers GET requests with `text`.
///
/// `extra_policy` is appended to the Content-Security-Policy header.
pub fn static_file(media_type: &str, extra_policy: &str, text: &'static str) -> MethodRouter {
    static_bytes(format!("{media_type}; charset=utf-8"), extra_policy, text.as_bytes())
}

fn static_bytes(content_type: String, extra_policy: &str, contents: &'static [u8]) -> MethodRouter {
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (
            header::CONTENT_SECURITY_POLICY,
            format!("default-src 'self'; img-src data:{extra_policy}"),
        ),
        (header::CACHE_CONTROL, "no-cache".into()),
        // A browser would otherwise keep up to six idle connections open, which count against the
        // limit for its address.
        (header::CONNECTION, "close".into()),
    ];
    get((headers, contents))
}

/// Answers 403 to any request that fails [`is_same_origin`].
async fn require_same_origin(
    State(address): State<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let [origin, host] = [header::ORIGIN, header::HOST].map(|name| request.headers().get(name));
    let [origin, host] =
        [origin, host].map(|value| value.map(|value| value.to_str().unwrap_or_default()));
    if !is_same_origin(origin, host.unwrap_or_default(), address) {
        return (StatusCode::FORBIDDEN, "only botfield's own page may ask for this")
            .into_response();
    }
    next.run(request).await
}

/// Returns whether a request's Origin and Host headers are those of one of our own pages.
///
/// This keeps another site that is open in the browser from watching or controlling a match, even
/// if that site points its own name at loopback (DNS rebinding).
fn is_same_origin(origin: Option<&str>, host: &str, address: SocketAddr) -> bool {
    let name = host.rsplit_once(':').map_or(host, |(name, _)| name).trim_matches(['[', ']']);
    let is_local = name == "localhost" || name.parse::<IpAddr>().is_ok();
    origin.is_none_or(|origin| origin.split_once("://").is_some_and(|(_, from)| from == host))
        && (is_local || !address.ip().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_pages_own_origin_may_watch() {
        let allowed = |origin, host| is_same_origin(origin, host, DEFAULT_ADDRESS);
        assert!(allowed(Some("http://127.0.0.1:8390"), "127.0.0.1:8390"));
        assert!(allowed(None, "localhost:8390"));
        assert!(!allowed(Some("http://other.example"), "127.0.0.1:8390"));
        assert!(!allowed(Some("http://other.example:8390"), "other.example:8390"));
    }

    #[test]
    fn a_busy_default_port_falls_back_to_a_free_one_but_a_busy_chosen_port_is_an_error() {
        let start = |address| WebServer::start(address, Router::new());
        let first = start(None).unwrap();
        let second = start(None).unwrap();
        assert_ne!(first.url(), second.url());
        let message = start(Some(first.address)).err().unwrap().to_string();
        assert!(message.contains("address in use\n  give another port"), "{message}");
    }
}
