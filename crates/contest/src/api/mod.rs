//! The server's routes, and what their handlers are given.

mod answer;
mod gate;
mod limits;
mod organiser;
mod public;
mod roster;
mod team;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::sync::Arc;

use answer::{Answer, Refusal, Reply, reply, respond};
use axum::Router;
use axum::body::Bytes;
use axum::extract::{ConnectInfo, Path, RawPathParams, Request};
use axum::http::StatusCode;
use axum::routing::{MethodFilter, get, on};
use botfield_core::Error;
use botfield_viewer::{REPLAY_HTML, file, page};
pub use gate::MAX_UPLOAD_KIB;
use gate::{charge, off_the_runtime};
pub(super) use limits::Limits;
use limits::Payer;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Contest;
use super::finals::Finals;
use super::store::{Db, Kind, Record};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Access {
    Anyone,
    Team,
    Organiser,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Verb {
    Get,
    /// A GET that costs the server as much as a POST.
    Fetch,
    Post,
}

/// Its path has one `{part}` at most.
type Route = (Verb, &'static str, fn(&Call<'_>) -> Answer);

fn all_routes() -> impl Iterator<Item = (Access, String, Route)> {
    let groups = [
        (Access::Anyone, "/api", public::ROUTES),
        (Access::Team, "/api/team", team::ROUTES),
        (Access::Organiser, "/api/organiser", organiser::ROUTES),
        (Access::Organiser, "/api/organiser/teams", roster::ROUTES),
    ];
    groups.into_iter().flat_map(|(access, prefix, routes)| {
        routes.iter().map(move |route| (access, format!("{prefix}{}", route.1), *route))
    })
}

struct Call<'a> {
    contest: &'a Arc<Contest>,
    db: Db<'a>,
    /// Whose token it came with, if a team's.
    team: Option<i64>,
    part: String,
    /// The same in each attempt to send one thing.
    idempotency_key: Option<String>,
    body: Bytes,
}

impl Call<'_> {
    fn id(&self) -> i64 {
        self.part.parse().unwrap_or(0)
    }

    fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let body: &[u8] = if self.body.is_empty() { b"{}" } else { &self.body };
        serde_json::from_slice(body)
            .map_err(|error| Error::input(format!("the request is not valid: {error}")))
    }

    /// The match that the path names, if the caller may see it.
    fn record(&self) -> Result<Record, Refusal> {
        let record = self
            .db
            .record(self.id())?
            .filter(|record| self.team.is_none() || team::may_see(self, record));
        let record = record.ok_or_else(|| Refusal::missing("match"))?;
        let finals =
            if record.fixture.kind == Kind::Final { Finals::read(&self.db)? } else { None };
        Ok(record.under(finals.as_ref()))
    }

    /// Runs `work` in one transaction, which a refusal undoes too.
    fn change<T>(&self, work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
        let mut status = None;
        let done = self
            .db
            .atomically(|| work().map_err(|Refusal(code, error)| (status = Some(code), error).1));
        done.map_err(|error| match status {
            Some(status) => Refusal(status, error),
            None => error.into(),
        })
    }

    /// The finals were drawn from the ladder, so nothing that decides it can change under them.
    fn require_no_finals(&self, what: &str) -> Result<(), Error> {
        let refusal = Error::input(format!("{what} can't change during the finals"));
        if self.db.is_in_finals()? {
            Err(refusal.hint("call the finals off first"))
        } else {
            Ok(())
        }
    }

    fn replay(&self) -> Answer {
        Ok(Reply::File(self.contest.replay_file(&self.record()?, self.team)?.into()))
    }

    fn watch(&self) -> Answer {
        reply(
            json!({ "url": format!("/watch/{}/", self.contest.show_replay(&self.record()?, self.team)?) }),
        )
    }
}

pub(super) fn routes(contest: &Arc<Contest>) -> Router {
    let api = all_routes().fold(Router::new(), |router, (access, path, route)| {
        let (contest, method) = (
            contest.clone(),
            if route.0 == Verb::Post { MethodFilter::POST } else { MethodFilter::GET },
        );
        let handle = async move |ConnectInfo(peer): ConnectInfo<SocketAddr>,
                                 parts: RawPathParams,
                                 request: Request| {
            let part = parts.iter().next().map(|(_, part)| part.to_owned()).unwrap_or_default();
            respond(gate::pass(contest, access, route, peer, part, request).await)
        };
        router.route(&path, on(method, handle))
    });
    let contest = contest.clone();
    let watch = async move |ConnectInfo(peer): ConnectInfo<SocketAddr>,
                            Path((ticket, path)): Path<(String, String)>| {
        if let Err(refusal) = charge(&contest, Payer::Computer(peer.ip())) {
            return respond(Err(refusal));
        }
        let expired = Error::input("this replay's page has expired")
            .hint("open it again from the list of matches");
        let read = move || {
            contest
                .cinema
                .page(&ticket)
                .and_then(|site| site.file(&path))
                .ok_or(Refusal(StatusCode::NOT_FOUND, expired))
        };
        off_the_runtime(read).await.unwrap_or_else(|refusal| respond(Err(refusal)))
    };
    api.route("/", page(include_str!("../../../../resources/web/contest/team.html")))
        .route("/organiser", page(include_str!("../../../../resources/web/contest/organiser.html")))
        // A called match has its pages on another port.
        .route(
            "/hall",
            file(
                "text/html",
                "; frame-src http:",
                include_str!("../../../../resources/web/contest/hall.html"),
            ),
        )
        .route("/watch/{ticket}/", page(REPLAY_HTML))
        .route("/watch/{ticket}/{*path}", get(watch))
}
