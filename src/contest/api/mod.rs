//! The server's routes. Every request passes one gate: its rate, then its token, then its size.

mod limits;
mod organiser;
mod public;
mod team;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{ConnectInfo, Path, RawPathParams, Request};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, get, on};
pub(super) use limits::Limits;
use limits::Payer;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Contest;
use super::store::{Db, Record};
use crate::view::{REPLAY_HTML, file, page};
use crate::world::Error;

pub(crate) const MAX_UPLOAD_KIB: usize = 256;
const UPLOAD_TIME: Duration = Duration::from_secs(30);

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
type Answer = Result<Reply, Refusal>;

fn all_routes() -> impl Iterator<Item = (Access, String, Route)> {
    let groups = [
        (Access::Anyone, "/api", public::ROUTES),
        (Access::Team, "/api/team", team::ROUTES),
        (Access::Organiser, "/api/organiser", organiser::ROUTES),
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
    body: Bytes,
}

enum Reply {
    Json(Value),
    File(Vec<u8>),
}

struct Refusal(StatusCode, Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(
            if error.is_bad_input() {
                StatusCode::BAD_REQUEST
            } else {
                StatusCode::SERVICE_UNAVAILABLE
            },
            error,
        )
    }
}

impl Refusal {
    fn missing(what: &str) -> Self {
        Self(
            StatusCode::NOT_FOUND,
            Error::input(format!("there is no such {what}")).hint("check its number"),
        )
    }

    fn too_many(cause: &str) -> Self {
        Self(
            StatusCode::TOO_MANY_REQUESTS,
            Error::input(cause).hint("wait a little, and try again"),
        )
    }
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
        record.ok_or_else(|| Refusal::missing("match"))
    }

    fn replay(&self) -> Answer {
        Ok(Reply::File(self.contest.replay_file(&self.record()?, self.team)?))
    }

    fn watch(&self) -> Answer {
        reply(
            json!({ "url": format!("/watch/{}/", self.contest.show_replay(&self.record()?, self.team)?) }),
        )
    }
}

fn reply(value: Value) -> Answer {
    Ok(Reply::Json(value))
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
            respond(gate(contest, access, route, peer, part, request).await)
        };
        router.route(&path, on(method, handle))
    });
    let contest = contest.clone();
    let watch = async move |ConnectInfo(peer): ConnectInfo<SocketAddr>,
                            Path((ticket, path)): Path<(String, String)>| {
        if !contest.limits.allow(Payer::Computer(peer.ip())) {
            return respond(Err(Refusal::too_many("this computer asks too often")));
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
    api.route("/", page(include_str!("../../../resources/web/contest/team.html")))
        .route("/organiser", page(include_str!("../../../resources/web/contest/organiser.html")))
        // A called match has its pages on another port.
        .route(
            "/hall",
            file(
                "text/html",
                "; frame-src http:",
                include_str!("../../../resources/web/contest/hall.html"),
            ),
        )
        .route("/watch/{ticket}/", page(REPLAY_HTML))
        .route("/watch/{ticket}/{*path}", get(watch))
}

async fn off_the_runtime<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|_| Err(Error::failure("the request failed unexpectedly").into()))
}

async fn gate(
    contest: Arc<Contest>,
    access: Access,
    (verb, _, handler): Route,
    peer: SocketAddr,
    part: String,
    request: Request,
) -> Answer {
    if !contest.limits.allow(Payer::Computer(peer.ip())) {
        return Err(Refusal::too_many("this computer asks too often"));
    }
    let given = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let (token, shared) = (
        given.and_then(|value| value.strip_prefix("Bearer")).unwrap_or_default().trim().to_owned(),
        contest.clone(),
    );
    let team = if access == Access::Anyone {
        None
    } else {
        off_the_runtime(move || identify(&shared, access, &token)).await?
    };
    let payer = team.map(if verb == Verb::Get { Payer::Reader } else { Payer::Team });
    if payer.is_some_and(|payer| !contest.limits.allow(payer)) {
        return Err(Refusal::too_many("your team asks too often"));
    }
    let body = tokio::time::timeout(
        UPLOAD_TIME,
        axum::body::to_bytes(request.into_body(), MAX_UPLOAD_KIB << 10),
    )
    .await;
    let body = match body {
        Ok(Ok(body)) => body,
        Ok(Err(_)) => {
            return Err(Refusal(
                StatusCode::PAYLOAD_TOO_LARGE,
                Error::input(format!("it is over the limit of {MAX_UPLOAD_KIB} KiB"))
                    .hint("is it the right file?"),
            ));
        }
        Err(_) => {
            return Err(Refusal(
                StatusCode::REQUEST_TIMEOUT,
                Error::input("it didn't arrive in time").hint("try again"),
            ));
        }
    };
    off_the_runtime(move || {
        let answer =
            handler(&Call { contest: &contest, db: contest.store.db()?, team, part, body });
        match &answer {
            Err(Refusal(StatusCode::SERVICE_UNAVAILABLE, error)) => contest.report_trouble(error),
            // What was saved stays acknowledged, whatever comes of these.
            Ok(_) if verb == Verb::Post && access == Access::Organiser => _ = contest.read_boards(),
            Ok(_) if verb == Verb::Post => {
                _ = contest.queue_prompt_jobs();
                contest.work.tell_clerk();
            }
            _ => {}
        }
        answer
    })
    .await
}

/// The token's team, or none for the organiser.
fn identify(contest: &Contest, access: Access, token: &str) -> Result<Option<i64>, Refusal> {
    let (whose, fix) = match access {
        Access::Organiser => ("the organiser's", "`botfield contest token FOLDER` makes a new one"),
        _ => ("a team's", "it is on your card, and the organiser can make a new one"),
    };
    if token.is_empty() {
        return Err(Refusal(
            StatusCode::UNAUTHORIZED,
            Error::input(format!("this needs {whose} token")).hint(fix),
        ));
    }
    let db = contest.store.db()?;
    let known = if access == Access::Organiser {
        db.is_organiser(token)?.then_some(None)
    } else {
        db.team_with(token)?.map(Some)
    };
    known.ok_or_else(|| {
        Refusal(StatusCode::FORBIDDEN, Error::input(format!("this is not {whose} token")).hint(fix))
    })
}

fn respond(answer: Answer) -> Response {
    let (status, kind, bytes) = match answer {
        Ok(Reply::Json(value)) => {
            (StatusCode::OK, "application/json", value.to_string().into_bytes())
        }
        Ok(Reply::File(bytes)) => (StatusCode::OK, "application/octet-stream", bytes),
        Err(Refusal(status, error)) => (
            status,
            "application/json",
            json!({ "error": error.to_string() }).to_string().into_bytes(),
        ),
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (status, headers, bytes).into_response()
}
