//! Restricts routes to requests that have the operator's token in their path.

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};

/// Nests `routes` under `/operator/TOKEN`, and answers 403 if the token is wrong.
pub(crate) fn behind_operator_token(token: &str, routes: Router) -> Router {
    async fn guard(State(token): State<String>, request: Request, next: Next) -> Response {
        let given = request.uri().path().split('/').nth(2).unwrap_or_default();
        // Every byte is compared, so that the time taken doesn't reveal how much was right.
        let difference = given.bytes().zip(token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        if difference == 0 && given.len() == token.len() {
            next.run(request).await
        } else {
            (StatusCode::FORBIDDEN, "the token is wrong").into_response()
        }
    }
    Router::new()
        .nest("/operator/{token}", routes)
        .route_layer(middleware::from_fn_with_state(token.to_owned(), guard))
}
