//! The page that a projector shows.

use axum::Router;
use botfield_core::Mark;
use botfield_core::paint::{ProjectorFrame, ProjectorOutput};
use serde::Serialize;

use super::server::page;
use super::update::Update;
use super::viewers::Viewers;

#[derive(Clone, Default)]
pub struct ProjectorPage(pub(super) Viewers);

#[derive(Serialize)]
struct Shown {
    marks: Vec<Mark>,
}

impl ProjectorPage {
    pub fn routes(&self) -> Router {
        Self::page().merge(self.feed())
    }

    pub(super) fn page() -> Router {
        Router::new()
            .route("/projector", page(include_str!("../../../resources/web/projector.html")))
    }

    pub(super) fn feed(&self) -> Router {
        Router::new().route("/projector/live", self.0.feed(true))
    }

    /// The page connects only while it fills its screen.
    pub fn is_shown(&self) -> bool {
        self.0.count() > 0
    }

    pub fn screen(&self) -> ProjectorOutput {
        let viewers = self.0.clone();
        Box::new(move |ProjectorFrame { marks, mesh }| {
            let mut update = Update::new(Shown { marks });
            update.mesh = Some(mesh);
            viewers.publish(update);
        })
    }
}
