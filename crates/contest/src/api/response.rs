//! What an API handler returns, and how that becomes an HTTP response.

use axum::body::Bytes;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use botfield_core::Error;
use serde_json::{Value, json};

pub(super) type ApiResult = Result<ResponseBody, ApiError>;

pub(super) enum ResponseBody {
    Json(Value),
    File(Bytes),
}

/// An error, with the HTTP status that it is sent with.
pub(super) struct ApiError {
    pub status: StatusCode,
    pub error: Error,
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        Self::new(
            if error.is_bad_input() {
                StatusCode::BAD_REQUEST
            } else {
                StatusCode::SERVICE_UNAVAILABLE
            },
            error,
        )
    }
}

impl ApiError {
    pub fn new(status: StatusCode, error: Error) -> Self {
        Self { status, error }
    }

    /// Returns a 404 for an id that names nothing. `what` is the kind of thing, such as "team".
    pub fn not_found(what: &str) -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            Error::input(format!("there is no such {what}")).hint("check its number"),
        )
    }

    pub fn too_many_requests(cause: &str) -> Self {
        Self::new(
            StatusCode::TOO_MANY_REQUESTS,
            Error::input(cause).hint("wait a little, and try again"),
        )
    }
}

pub(super) fn json_response(value: Value) -> ApiResult {
    Ok(ResponseBody::Json(value))
}

pub(super) fn into_response(result: ApiResult) -> Response {
    let (status, content_type, bytes) = match result {
        Ok(ResponseBody::Json(value)) => {
            (StatusCode::OK, "application/json", value.to_string().into())
        }
        Ok(ResponseBody::File(bytes)) => (StatusCode::OK, "application/octet-stream", bytes),
        Err(ApiError { status, error }) => {
            (status, "application/json", json!({ "error": error.to_string() }).to_string().into())
        }
    };
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (status, headers, bytes).into_response()
}
