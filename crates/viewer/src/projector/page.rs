//! The web page that fills a projector's screen and paints the frames that it is sent.

use axum::Router;
use botfield_core::Mark;
use botfield_core::paint::{ProjectorFrame, ProjectorOutput};
use serde::Serialize;

use crate::web::{Broadcaster, PageUpdate, html_page};

/// The server's end of the projector's page. Clones share their viewers.
#[derive(Clone, Default)]
pub struct ProjectorPage {
    /// Sends each update to the browsers that show the page.
    pub(super) broadcaster: Broadcaster,
}

/// The JSON of one update.
#[derive(Serialize)]
struct ProjectorUpdate {
    /// The shapes and texts to paint, in the field's coordinates.
    marks: Vec<Mark>,
}

impl ProjectorPage {
    /// Returns the routes of both the page and its updates.
    pub fn routes(&self) -> Router {
        Self::html_route().merge(self.websocket_route())
    }

    /// Returns the route of the page alone.
    pub(crate) fn html_route() -> Router {
        Router::new().route(
            "/projector",
            html_page(include_str!("../../../../resources/web/projector.html")),
        )
    }

    /// Returns the route of the updates alone, so that the caller can require a token for it in a
    /// game that hides part of the field.
    pub(crate) fn websocket_route(&self) -> Router {
        // Only a viewer that asks for pictures is sent the mesh, which this page needs.
        let wants_pictures = true;
        Router::new().route("/projector/live", self.broadcaster.websocket_route(wants_pictures))
    }

    /// Returns whether a browser shows the page. It connects only while it fills its screen.
    pub fn is_shown(&self) -> bool {
        self.broadcaster.count() > 0
    }

    /// Returns a function that sends a frame to the page, with the mesh that maps the field into
    /// the projector's picture.
    pub fn output(&self) -> ProjectorOutput {
        let broadcaster = self.broadcaster.clone();
        Box::new(move |ProjectorFrame { marks, mesh }| {
            let mut update = PageUpdate::new(ProjectorUpdate { marks });
            update.mesh = Some(mesh);
            broadcaster.publish(update);
        })
    }
}
