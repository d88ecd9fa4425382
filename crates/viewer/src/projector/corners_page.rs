//! The web page for calibrating a projector by hand, by dragging four projected corners onto the
//! field's.

use std::sync::mpsc::{Receiver, channel};

use axum::Router;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::routing::post;
use botfield_core::{Invalid, Size};
use serde_json::json;

use super::page::ProjectorPage;
use crate::web::{PageUpdate, behind_operator_token};

/// The field's corners in the projector's picture, as fractions of its width and height.
type Corners = [[f64; 2]; 4];

/// The projector's page, set up for dragging corners.
pub struct CornersPage {
    /// The routes to give to a [`WebServer`](crate::WebServer).
    pub routes: Router,
    /// Receives the corners each time that the user saves them and they pass the check.
    pub saved: Receiver<Corners>,
}

impl CornersPage {
    /// Prepares a page that starts from `corners`. Saving needs `token`, and must pass `check`.
    pub fn new(
        token: &str,
        field: Size,
        corners: Corners,
        check: impl Fn(Corners) -> Result<(), Invalid> + Clone + Send + Sync + 'static,
    ) -> Self {
        let page = ProjectorPage::default();
        let (sender, saved) = channel();
        // Every browser that connects gets this update, with the field's size and the first
        // corners.
        page.broadcaster.publish(PageUpdate::new(json!({ "field": field, "corners": corners })));
        let save = async move |body: Bytes| {
            let corners = serde_json::from_slice(&body)
                .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
            check(corners).map_err(|invalid| {
                (StatusCode::BAD_REQUEST, format!("Not saved: {}", invalid.fix))
            })?;
            _ = sender.send(corners);
            Ok::<_, (StatusCode, String)>(StatusCode::NO_CONTENT)
        };
        Self {
            routes: behind_operator_token(token, Router::new().route("/corners", post(save)))
                .merge(page.routes()),
            saved,
        }
    }
}
