//! Checks tokens, and restricts routes to requests that have the operator's token in their path.
//!
//! The operator is the person who may control a match, and the token is a random secret.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};

/// Compares every byte of two tokens, so that the time taken doesn't reveal how much was right.
pub fn tokens_match(given: &str, token: &str) -> bool {
    let difference =
        given.bytes().zip(token.bytes()).fold(0, |differing_bits, (a, b)| differing_bits | (a ^ b));
    difference == 0 && given.len() == token.len()
}

/// Nests `routes` under `/operator/TOKEN`, and answers 403 if the token is wrong.
pub(crate) fn behind_operator_token(token: &str, routes: Router) -> Router {
    async fn guard(State(token): State<String>, request: Request, next: Next) -> Response {
        // The path `/operator/TOKEN/...` splits into "", "operator" and then the token.
        let given = request.uri().path().split('/').nth(2).unwrap_or_default();
        if tokens_match(given, &token) {
            next.run(request).await
        } else {
            (StatusCode::FORBIDDEN, "the token is wrong").into_response()
        }
    }
    Router::new()
        .nest("/operator/{token}", routes)
        .route_layer(middleware::from_fn_with_state(token.to_owned(), guard))
}
