//! The contest's HTTP router: the JSON API, and the web pages.

mod editor;
mod middleware;
mod organiser;
mod public;
mod repeat;
mod request;
mod response;
mod roster;
mod route;
mod submit;
mod team;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, Path, RawPathParams, Request};
use axum::http::StatusCode;
use axum::routing::{MethodFilter, get, on};
use botfield_core::Error;
use botfield_editor::{editor_routes, page_with_editor};
use botfield_viewer::{REPLAY_HTML, html_page, static_file};
pub use middleware::MAX_UPLOAD_KIB;
use middleware::{check_rate_limit, run_blocking};
use response::{ApiError, into_response};
use route::{Access, Route};

use crate::rate_limiter::Requester;
use crate::server::Contest;

/// Lists every API route, with who may use it and its full path.
fn all_routes() -> impl Iterator<Item = (Access, String, Route)> {
    let groups = [
        (Access::Anyone, "/api", public::ROUTES),
        (Access::Team, "/api/team", team::ROUTES),
        (Access::Team, "/api/team", editor::ROUTES),
        (Access::Organiser, "/api/organiser", organiser::ROUTES),
        (Access::Organiser, "/api/organiser/teams", roster::ROUTES),
    ];
    groups.into_iter().flat_map(|(access, prefix, routes)| {
        routes.iter().map(move |route| (access, format!("{prefix}{}", route.path), *route))
    })
}

/// Builds the router for the API and the pages.
pub(super) fn router(contest: &Arc<Contest>) -> Router {
    let api = all_routes().fold(Router::new(), |router, (access, path, route)| {
        let contest = contest.clone();
        let method = if route.kind.is_post() { MethodFilter::POST } else { MethodFilter::GET };
        let handle = async move |ConnectInfo(peer): ConnectInfo<SocketAddr>,
                                 params: RawPathParams,
                                 request: Request| {
            let path_param = params
                .iter()
                .next()
                .map(|(_, path_param)| path_param.to_owned())
                .unwrap_or_default();
            into_response(
                middleware::handle(contest, access, route, peer, path_param, request).await,
            )
        };
        router.route(&path, on(method, handle))
    });
    let contest = contest.clone();
    let serve_replay_data =
        async move |ConnectInfo(peer): ConnectInfo<SocketAddr>,
                    Path((ticket, path)): Path<(String, String)>| {
            if let Err(refusal) = check_rate_limit(&contest, Requester::Computer(peer.ip())) {
                return into_response(Err(refusal));
            }
            let expired = Error::input("this replay's page has expired")
                .hint("open it again from the list of matches");
            let read_data = move || {
                contest
                    .replay_pages
                    .page(&ticket)
                    .and_then(|site| site.response(&path))
                    .or_else(|| contest.runs.replay_data(&ticket, &path))
                    .ok_or(ApiError::new(StatusCode::NOT_FOUND, expired))
            };
            run_blocking(read_data).await.unwrap_or_else(|refusal| into_response(Err(refusal)))
        };
    // A replay's page is under a ticket: a random secret in its URL, in place of a team's token.
    api.merge(editor_routes())
        .route("/", page_with_editor(include_str!("../../../../resources/web/contest/team.html")))
        .route(
            "/organiser",
            html_page(include_str!("../../../../resources/web/contest/organiser.html")),
        )
        // The page for the room's big screen. It embeds the live match, which another port serves,
        // so its Content-Security-Policy must allow frames.
        .route(
            "/hall",
            static_file(
                "text/html",
                "; frame-src http:",
                include_str!("../../../../resources/web/contest/hall.html"),
            ),
        )
        .route("/runs/{ticket}/", html_page(REPLAY_HTML))
        .route("/runs/{ticket}/{*path}", get(serve_replay_data.clone()))
        .route("/watch/{ticket}/", html_page(REPLAY_HTML))
        .route("/watch/{ticket}/{*path}", get(serve_replay_data))
}
