//! The projector's page, with the field's four corners to drag.

use std::sync::mpsc::{Receiver, channel};

use axum::Router;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::routing::post;
use botfield_core::{Invalid, Size};
use serde_json::json;

use super::ProjectorPage;
use super::operator::guarded;
use super::update::Update;

type Corners = [[f64; 2]; 4];

pub struct CornersPage {
    pub routes: Router,
    /// Gets those that are saved and pass the check.
    pub saved: Receiver<Corners>,
}

impl CornersPage {
    pub fn new(
        token: &str,
        field: Size,
        corners: Corners,
        check: impl Fn(Corners) -> Result<(), Invalid> + Clone + Send + Sync + 'static,
    ) -> Self {
        let (page, (sender, saved)) = (ProjectorPage::default(), channel());
        page.0.publish(Update::new(json!({ "field": field, "corners": corners })));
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
            routes: guarded(token, Router::new().route("/corners", post(save)))
                .merge(page.routes()),
            saved,
        }
    }
}
