//! The one gate that every request passes: its rate, then its token, then its size.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use botfield_core::Error;

use super::{Access, Answer, Call, Payer, Refusal, Route, Verb};
use crate::Contest;

pub const MAX_UPLOAD_KIB: usize = 256;
const MAX_KEY_LETTERS: usize = 100;
const UPLOAD_TIME: Duration = Duration::from_secs(30);

pub(super) fn charge(contest: &Contest, payer: Payer) -> Result<(), Refusal> {
    match payer {
        _ if contest.limits.allow(payer) => Ok(()),
        Payer::Computer(_) => Err(Refusal::too_many("this computer asks too often")),
        Payer::Reader(_) | Payer::Team(_) => Err(Refusal::too_many("your team asks too often")),
    }
}

pub(super) async fn off_the_runtime<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|_| Err(Error::failure("the request failed unexpectedly").into()))
}

pub(super) async fn pass(
    contest: Arc<Contest>,
    access: Access,
    (verb, _, handler): Route,
    peer: SocketAddr,
    part: String,
    request: Request,
) -> Answer {
    charge(&contest, Payer::Computer(peer.ip()))?;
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
    payer.map_or(Ok(()), |payer| charge(&contest, payer))?;
    let key = request.headers().get("idempotency-key").and_then(|value| value.to_str().ok());
    let idempotency_key = key.map(|key| format!("{key:.MAX_KEY_LETTERS$}"));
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
        let answer = handler(&Call {
            contest: &contest,
            db: contest.store.db()?,
            team,
            part,
            idempotency_key,
            body,
        });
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
