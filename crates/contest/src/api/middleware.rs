//! The checks that every API request passes before its handler: the rate limit, then the token,
//! then the size of its body.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use botfield_core::Error;

use super::request::ApiRequest;
use super::response::{ApiError, ApiResult};
use super::route::{Access, Route, RouteKind};
use super::submit::{FOLDER_PATH, MAX_FOLDER_UPLOAD_KIB};
use crate::rate_limiter::Requester;
use crate::server::Contest;

/// The size limit of a request's body, and so of a submission, in KiB.
pub const MAX_UPLOAD_KIB: usize = 256;
const MAX_IDEMPOTENCY_KEY_CHARS: usize = 100;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(30);

/// Counts a request against the rate limit of `requester`, and fails if that is exceeded.
pub(super) fn check_rate_limit(contest: &Contest, requester: Requester) -> Result<(), ApiError> {
    match requester {
        _ if contest.rate_limiter.allow(requester) => Ok(()),
        Requester::Computer(_) => Err(ApiError::too_many_requests("this computer asks too often")),
        Requester::TeamRead(_) | Requester::TeamAutosave(_) | Requester::TeamWrite(_) => {
            Err(ApiError::too_many_requests("your team asks too often"))
        }
    }
}

/// Runs `work` on Tokio's pool of threads for blocking calls.
pub(super) async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|_| Err(Error::failure("the request failed unexpectedly").into()))
}

/// Checks a request and runs its route's handler. After a successful POST it updates the job
/// queues.
pub(super) async fn handle(
    contest: Arc<Contest>,
    access: Access,
    Route { kind, handler, path, .. }: Route,
    peer: SocketAddr,
    path_param: String,
    request: Request,
) -> ApiResult {
    check_rate_limit(&contest, Requester::Computer(peer.ip()))?;
    let authorization =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let token = authorization
        .and_then(|value| value.strip_prefix("Bearer"))
        .unwrap_or_default()
        .trim()
        .to_owned();
    let contest_for_thread = contest.clone();
    let team = if access == Access::Anyone {
        None
    } else {
        run_blocking(move || authenticate(&contest_for_thread, access, &token)).await?
    };
    let requester = team.map(match kind {
        RouteKind::Get => Requester::TeamRead,
        RouteKind::Autosave => Requester::TeamAutosave,
        RouteKind::CostlyGet | RouteKind::Post => Requester::TeamWrite,
    });
    requester.map_or(Ok(()), |requester| check_rate_limit(&contest, requester))?;
    // A client repeats this key when it retries a request. An overlong one is cut short.
    let key = request.headers().get("idempotency-key").and_then(|value| value.to_str().ok());
    let idempotency_key = key.map(|key| format!("{key:.MAX_IDEMPOTENCY_KEY_CHARS$}"));
    let max_kib = if path == FOLDER_PATH { MAX_FOLDER_UPLOAD_KIB } else { MAX_UPLOAD_KIB };
    let body = tokio::time::timeout(
        UPLOAD_TIMEOUT,
        axum::body::to_bytes(request.into_body(), max_kib * 1024),
    )
    .await;
    let body = match body {
        Ok(Ok(body)) => body,
        Ok(Err(_)) => {
            return Err(ApiError::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                Error::input(format!("it is over the limit of {max_kib} KiB"))
                    .hint("is it the right file?"),
            ));
        }
        Err(_) => {
            return Err(ApiError::new(
                StatusCode::REQUEST_TIMEOUT,
                Error::input("it didn't arrive in time").hint("try again"),
            ));
        }
    };
    run_blocking(move || {
        let result = handler(&ApiRequest {
            contest: &contest,
            db: contest.store.db()?,
            team,
            path_param,
            idempotency_key,
            body,
        });
        match &result {
            Err(ApiError { status: StatusCode::SERVICE_UNAVAILABLE, error }) => {
                contest.report_error(error)
            }
            // A POST may change the standings or add jobs, so the cached standings and the queues
            // are updated. The change is saved already, so an error here must not fail the request.
            Ok(_) if kind == RouteKind::Post && access == Access::Organiser => {
                _ = contest.refresh_snapshot()
            }
            Ok(_) if kind == RouteKind::Post => {
                _ = contest.queue_interactive_jobs();
                contest.queues.wake_scheduler();
            }
            _ => {}
        }
        result
    })
    .await
}

/// Checks a token, and returns its team's id, or `None` for the organiser's.
fn authenticate(contest: &Contest, access: Access, token: &str) -> Result<Option<i64>, ApiError> {
    let (whose, fix) = match access {
        Access::Organiser => ("the organiser's", "`botfield contest token FOLDER` makes a new one"),
        _ => ("a team's", "it is on your card, and the organiser can make a new one"),
    };
    if token.is_empty() {
        return Err(ApiError::new(
            StatusCode::UNAUTHORIZED,
            Error::input(format!("this needs {whose} token")).hint(fix),
        ));
    }
    let db = contest.store.db()?;
    let authenticated = if access == Access::Organiser {
        db.is_organiser(token)?.then_some(None)
    } else {
        db.team_with_token(token)?.map(Some)
    };
    authenticated.ok_or_else(|| {
        ApiError::new(
            StatusCode::FORBIDDEN,
            Error::input(format!("this is not {whose} token")).hint(fix),
        )
    })
}
