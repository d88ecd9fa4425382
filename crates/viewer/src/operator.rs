//! The operator's page: all that the arena knows of itself, and its controls. Both need the token.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use botfield_core::paint::Mesh;
use botfield_core::{
    CameraOverrides, CameraState, OperatorControls, Sensed, SharedCameraOverrides,
};
use serde_json::json;

use super::ProjectorPage;
use super::live::Headlines;
use super::pause_log::PauseLog;
use super::server::{absent, page};
use super::update::Update;
use super::viewers::Viewers;

/// Seconds between two updates.
const PERIOD: f64 = 0.1;
const NO_PROJECTOR: &str = "This arena has no projector. `botfield calibrate projector` adds one to a \
    site. The virtual rig has one in `duel-projected`, and with `arena --projector`.";

/// What pages need of an arena.
#[derive(Clone)]
pub struct OperatorConsole {
    pub token: String,
    pub operator_controls: OperatorControls,
    pub cameras: Rc<RefCell<Vec<CameraState>>>,
    /// One for each camera.
    pub tunings: Vec<SharedCameraOverrides>,
    /// Where the overlay lies in the first camera's picture.
    pub mesh: Arc<Mesh>,
    /// With its delay.
    pub projector: Option<(ProjectorPage, f64)>,
}

pub(super) struct OperatorPage {
    pub console: OperatorConsole,
    pub viewers: Viewers,
    pub pauses: PauseLog,
    published_at: f64,
    /// The time of the last step, and the longest that one has taken since the last update.
    pace: (f64, f64),
}

/// Puts `routes` under `/operator/TOKEN`.
pub(super) fn guarded(token: &str, routes: Router) -> Router {
    async fn guard(State(token): State<String>, request: Request, next: Next) -> Response {
        let given = request.uri().path().split('/').nth(2).unwrap_or_default();
        // Its time says nothing of how much was right.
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

impl OperatorPage {
    pub fn new(console: OperatorConsole) -> Self {
        Self {
            console,
            viewers: Viewers::default(),
            pauses: PauseLog::default(),
            published_at: f64::NEG_INFINITY,
            pace: (f64::INFINITY, 0.0),
        }
    }

    pub fn routes(&self) -> Router {
        let OperatorConsole { token, operator_controls, tunings, projector, .. } =
            self.console.clone();
        let obey = async move |Path((_, order)): Path<(String, String)>| {
            match order.as_str() {
                "stop" => operator_controls.emergency.press(),
                "resume" => operator_controls.emergency.release(),
                "pause" => operator_controls.hold.press(),
                "start" => operator_controls.hold.release(),
                "restart" => operator_controls.restart.press(),
                "check" => {}
                _ => return StatusCode::NOT_FOUND,
            }
            StatusCode::NO_CONTENT
        };
        let tune = async move |Path((_, camera)): Path<(String, usize)>, body: Bytes| {
            let tuning = tunings
                .get(camera)
                .ok_or((StatusCode::NOT_FOUND, "there is no such camera".into()))?;
            let knobs: CameraOverrides = serde_json::from_slice(&body)
                .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
            knobs.check("").map_err(|invalid| {
                (StatusCode::BAD_REQUEST, botfield_core::Error::from(invalid).to_string())
            })?;
            tuning.set(knobs.or(tuning.get()));
            Ok::<_, (StatusCode, String)>(StatusCode::NO_CONTENT)
        };
        let routes = Router::new()
            .route("/live", self.viewers.feed(true))
            .route("/cameras/{camera}", post(tune))
            .route("/{order}", post(obey));
        let routes = guarded(&token, routes)
            .route("/operator", page(include_str!("../../../resources/web/operator.html")));
        match projector {
            Some(_) => routes.merge(ProjectorPage::page()),
            None => routes.route("/projector", absent(NO_PROJECTOR)),
        }
    }

    /// Called at every step. Returns whether an update is due.
    pub fn is_due(&mut self, now: f64) -> bool {
        self.pace = (now, self.pace.1.max(now - self.pace.0));
        now - self.published_at >= PERIOD
    }

    pub fn publish(&mut self, headlines: Headlines, sensed: &Sensed, is_last: bool) {
        let OperatorConsole { operator_controls, cameras, projector, .. } = &self.console;
        let cameras = cameras.borrow();
        let mut update = Update::new(json!({
            "match": headlines,
            "status": sensed.status,
            "notices": sensed.notices,
            "pauses": self.pauses,
            "cameras": *cameras,
            "robots": sensed.robots,
            "is_stopped": operator_controls.emergency.is_pressed(),
            "is_held": operator_controls.hold.is_pressed(),
            "longest_tick": std::mem::take(&mut self.pace.1),
            "projector": projector.as_ref().map(|(page, delay)| json!({ "delay": delay, "is_shown": page.is_shown() })),
        }));
        update.pictures =
            cameras.iter().map(|camera| camera.picture.clone().unwrap_or_default().0).collect();
        (update.is_last, self.published_at) = (is_last, sensed.time);
        self.viewers.publish(update);
    }
}
