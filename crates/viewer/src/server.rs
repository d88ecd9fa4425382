//! Serves a page on a thread of its own, to that page's own origin alone.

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

use super::admission::Admission;

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8390);
/// Bytes that may wait for one connection. More lets a slow viewer fall further behind.
const SEND_BUFFER: u32 = 256 << 10;

/// A whole hall may share one.
const CONNECTIONS_OF_ONE_ADDRESS: usize = 1000;
/// A connection that carries nothing for this long is closed. It is longer than any client waits
/// for an answer, and than a browser lets a hidden page sleep.
const LONGEST_SILENCE: Duration = Duration::from_secs(150);

macro_rules! files {
    ($($name:literal),*) => { &[$((concat!("/", $name), include_str!(concat!("../../../resources/web/", $name)))),*] };
}
const FILES: &[(&str, &str)] = files![
    "style.css",
    "live.css",
    "operator.css",
    "projector.css",
    "replay.css",
    "between.js",
    "cameras.js",
    "corners.js",
    "feed.js",
    "keyboard.js",
    "live.js",
    "operator.js",
    "page.js",
    "painter.js",
    "plots.js",
    "projection.js",
    "projector.js",
    "replay.js",
    "workbench.js",
    "contest/contest.css",
    "contest/hall.css",
    "contest/api.js",
    "contest/bracket.js",
    "contest/dom.js",
    "contest/hall.js",
    "contest/matches.js",
    "contest/organiser.js",
    "contest/running.js",
    "contest/standings.js",
    "contest/sending.js",
    "contest/team.js",
    "contest/teams.js"
];

pub struct WebServer {
    address: SocketAddr,
    _runtime: Runtime,
}

impl WebServer {
    /// Serves `routes`, with the scripts and styles, on `address`, or else on loopback, on the usual port if that
    /// is free.
    pub fn start(address: Option<SocketAddr>, routes: Router) -> Result<Self> {
        let failed = |error| Error::failure(format!("the page can't be served: {error}"));
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(failed)?;
        allow_many_connections();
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
        let routes = FILES.iter().fold(routes, |routes, (path, text)| {
            routes.route(
                path,
                file(if path.ends_with(".css") { "text/css" } else { "text/javascript" }, "", text),
            )
        });
        let routes = routes.layer(middleware::from_fn_with_state(address, refuse_other_sites));
        let listener = Admission::new(listener, CONNECTIONS_OF_ONE_ADDRESS, LONGEST_SILENCE)
            .tap_io(|admitted| _ = admitted.stream.set_nodelay(true));
        let service = routes.into_make_service_with_connect_info::<SocketAddr>();
        runtime.spawn(axum::serve(listener, service).into_future());
        Ok(Self { address, _runtime: runtime })
    }

    /// Whether only this computer can reach it.
    pub(super) fn is_private(&self) -> bool {
        self.address.ip().is_loopback()
    }

    pub(super) fn port(&self) -> u16 {
        self.address.port()
    }

    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(DEFAULT_ADDRESS.ip());
        }
        format!("http://{address}/")
    }
}

/// The usual limit on open files is 1,024 or 256, and a hall has more connections than that.
fn allow_many_connections() {
    #[cfg(unix)]
    {
        use nix::sys::resource::Resource::RLIMIT_NOFILE;
        use nix::sys::resource::{getrlimit, setrlimit};
        _ = getrlimit(RLIMIT_NOFILE)
            .and_then(|(soft, hard)| setrlimit(RLIMIT_NOFILE, soft.max(hard.min(10_240)), hard));
    }
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this would let two servers share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.set_send_buffer_size(SEND_BUFFER)?;
    socket.bind(address)?;
    socket.listen(1024)
}

pub fn page(html: &'static str) -> MethodRouter {
    file("text/html", "", html)
}

/// In place of a page that other matches have.
pub(super) fn absent(why: &'static str) -> MethodRouter {
    get((StatusCode::NOT_FOUND, why))
}

/// `also_allowed` is added to its content security policy.
pub fn file(kind: &str, also_allowed: &str, text: &'static str) -> MethodRouter {
    let headers = [
        (header::CONTENT_TYPE, format!("{kind}; charset=utf-8")),
        (
            header::CONTENT_SECURITY_POLICY,
            format!("default-src 'self'; img-src data:{also_allowed}"),
        ),
        (header::CACHE_CONTROL, "no-cache".into()),
        // A browser would otherwise keep six idle connections.
        (header::CONNECTION, "close".into()),
    ];
    get((headers, text))
}

async fn refuse_other_sites(
    State(address): State<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let [origin, host] = [header::ORIGIN, header::HOST].map(|name| request.headers().get(name));
    let [origin, host] =
        [origin, host].map(|value| value.map(|value| value.to_str().unwrap_or_default()));
    if !is_own_page(origin, host.unwrap_or_default(), address) {
        return (StatusCode::FORBIDDEN, "only botfield's own page may ask for this")
            .into_response();
    }
    next.run(request).await
}

/// Keeps any other site that is open in the browser from watching or steering, also when that site
/// points its own name at loopback.
fn is_own_page(origin: Option<&str>, host: &str, address: SocketAddr) -> bool {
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
        let allowed = |origin, host| is_own_page(origin, host, DEFAULT_ADDRESS);
        assert!(allowed(Some("http://127.0.0.1:8390"), "127.0.0.1:8390"));
        assert!(allowed(None, "localhost:8390"));
        assert!(!allowed(Some("http://other.example"), "127.0.0.1:8390"));
        assert!(!allowed(Some("http://other.example:8390"), "other.example:8390"));
    }

    #[test]
    fn a_taken_default_port_gives_way_to_a_free_one_and_a_chosen_one_is_refused() {
        let start = |address| WebServer::start(address, Router::new());
        let (first, second) = (start(None).unwrap(), start(None).unwrap());
        assert_ne!(first.url(), second.url());
        let message = start(Some(first.address)).err().unwrap().to_string();
        assert!(message.contains("address in use\n  give another port"), "{message}");
    }
}
