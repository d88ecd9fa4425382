//! What a handler returns, and how that goes over HTTP.

use axum::body::Bytes;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use botfield_core::Error;
use serde_json::{Value, json};

pub(super) type Answer = Result<Reply, Refusal>;

pub(super) enum Reply {
    Json(Value),
    File(Bytes),
}

pub(super) struct Refusal(pub StatusCode, pub Error);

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
    pub fn missing(what: &str) -> Self {
        Self(
            StatusCode::NOT_FOUND,
            Error::input(format!("there is no such {what}")).hint("check its number"),
        )
    }

    pub fn too_many(cause: &str) -> Self {
        Self(
            StatusCode::TOO_MANY_REQUESTS,
            Error::input(cause).hint("wait a little, and try again"),
        )
    }
}

pub(super) fn reply(value: Value) -> Answer {
    Ok(Reply::Json(value))
}

pub(super) fn respond(answer: Answer) -> Response {
    let (status, kind, bytes) = match answer {
        Ok(Reply::Json(value)) => (StatusCode::OK, "application/json", value.to_string().into()),
        Ok(Reply::File(bytes)) => (StatusCode::OK, "application/octet-stream", bytes),
        Err(Refusal(status, error)) => {
            (status, "application/json", json!({ "error": error.to_string() }).to_string().into())
        }
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (status, headers, bytes).into_response()
}
