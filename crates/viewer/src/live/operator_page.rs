//! The operator's page of an arena: the state of its cameras and robots, and its controls. Both
//! need the operator's token. The operator is the person who runs the arena's matches.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::post;
use botfield_arena::site::BallColour;
use botfield_core::paint::Mesh;
use botfield_core::{
    CameraOverrides, CameraState, Game, MatchSnapshot, OperatorControls, SharedCameraOverrides,
    TeamNames,
};
use serde_json::json;

use super::match_summary::MatchSummary;
use super::pause_log::PauseLog;
use crate::places::{plan_of_places, team_of_body};
use crate::projector::ProjectorPage;
use crate::web::{Broadcaster, PageUpdate, behind_operator_token, html_page, not_found};

/// The time between two updates, in seconds.
const UPDATE_PERIOD: f64 = 0.1;
/// A site is the file that describes an arena, and the virtual rig is the simulated hardware.
const NO_PROJECTOR_MESSAGE: &str = "This arena has no projector. `botfield calibrate projector` adds one to a \
    site. The virtual rig has one in `duel-projected`, and with `arena --projector`.";
const TOO_GREY_MESSAGE: &str = "That is too near white, grey or black for a ball's colour.";
/// The operator always gets the cameras' pictures.
const WITH_PICTURES: bool = true;

/// The parts of an arena that the pages show and control.
#[derive(Clone)]
pub struct OperatorConsole {
    /// The secret that a request must have in its path to see or control the arena.
    pub token: String,
    /// The switches that the page's buttons press.
    pub operator_controls: OperatorControls,
    /// Each camera's latest picture and statistics, which the arena keeps up to date.
    pub cameras: Rc<RefCell<Vec<CameraState>>>,
    /// Each camera's settings, which the operator may change during a match.
    pub camera_overrides: Vec<SharedCameraOverrides>,
    /// Where the field lies in the first camera's picture, for drawing the game over it.
    pub mesh: Arc<Mesh>,
    /// The projector's page and the projector's delay in seconds, if the arena has one.
    pub projector: Option<(ProjectorPage, f64)>,
}

/// Publishes the arena's state to the operator, and takes the operator's commands.
pub(super) struct OperatorPage {
    pub console: OperatorConsole,
    pub broadcaster: Broadcaster,
    pub pauses: PauseLog,
    /// The time of the last update, in seconds on the arena's clock.
    published_at: f64,
    /// The time of the last step, in seconds.
    last_step_at: f64,
    /// The longest time between two steps since the last update, in seconds.
    longest_step: f64,
}

impl OperatorPage {
    pub fn new(console: OperatorConsole) -> Self {
        Self {
            console,
            broadcaster: Broadcaster::default(),
            pauses: PauseLog::default(),
            published_at: f64::NEG_INFINITY,
            last_step_at: f64::INFINITY,
            longest_step: 0.0,
        }
    }

    /// Returns the routes of the page, its updates and its commands, and of the projector's HTML.
    pub fn routes(&self) -> Router {
        let OperatorConsole { token, operator_controls, camera_overrides, projector, .. } =
            self.console.clone();
        let handle_command = async move |Path((_, command)): Path<(String, String)>| {
            match command.as_str() {
                "stop" => operator_controls.emergency.press(),
                "resume" => operator_controls.emergency.release(),
                // While `pause` is pressed there is no play, though robots may drive to their
                // starts.
                "pause" => operator_controls.pause.press(),
                "start" => operator_controls.pause.release(),
                "restart" => operator_controls.restart.press(),
                // This lets a page test its token without changing anything.
                "check" => {}
                _ => return StatusCode::NOT_FOUND,
            }
            StatusCode::NO_CONTENT
        };
        let set_camera_overrides = async move |Path((_, camera)): Path<(String, usize)>,
                                               body: Bytes| {
            let current_overrides = camera_overrides
                .get(camera)
                .ok_or((StatusCode::NOT_FOUND, "there is no such camera".into()))?;
            let overrides: CameraOverrides = serde_json::from_slice(&body)
                .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
            // The empty text is the prefix for the settings' names in an error.
            overrides.check("").map_err(|invalid| {
                (StatusCode::BAD_REQUEST, botfield_core::Error::from(invalid).to_string())
            })?;
            if overrides.picked_ball.is_some_and(|ball| BallColour::measured(ball.rgb).is_none()) {
                return Err((StatusCode::BAD_REQUEST, TOO_GREY_MESSAGE.into()));
            }
            // Settings that the request leaves out keep their values.
            current_overrides.set(overrides.or(current_overrides.get()));
            Ok::<_, (StatusCode, String)>(StatusCode::NO_CONTENT)
        };
        let routes = Router::new()
            .route("/live", self.broadcaster.websocket_route(WITH_PICTURES))
            .route("/cameras/{camera}", post(set_camera_overrides))
            .route("/{order}", post(handle_command));
        let routes = behind_operator_token(&token, routes)
            .route("/operator", html_page(include_str!("../../../../resources/web/operator.html")));
        match projector {
            Some(_) => routes.merge(ProjectorPage::html_route()),
            None => routes.route("/projector", not_found(NO_PROJECTOR_MESSAGE)),
        }
    }

    /// Records the time of a step, and returns whether an update is due. Call it at every step.
    pub fn is_due(&mut self, now: f64) -> bool {
        self.longest_step = self.longest_step.max(now - self.last_step_at);
        self.last_step_at = now;
        now - self.published_at >= UPDATE_PERIOD
    }

    /// Sends an update to the page. `is_last` says that the match is over.
    pub fn publish<G: Game>(
        &mut self,
        summary: MatchSummary,
        snapshot: &MatchSnapshot<'_, G>,
        team_names: &TeamNames,
        is_last: bool,
    ) {
        let sensed = snapshot.sensed;
        let robot_teams: Vec<_> =
            sensed.robots.iter().map(|robot| team_of_body(snapshot.game, robot.body)).collect();
        let OperatorConsole { operator_controls, cameras, projector, .. } = &self.console;
        let cameras = cameras.borrow();
        let mut update = PageUpdate::new(json!({
            "match": summary,
            "status": sensed.status,
            "places": plan_of_places(snapshot, team_names),
            "notices": sensed.notices,
            "pauses": self.pauses,
            "cameras": *cameras,
            "robots": sensed.robots,
            "robot_teams": robot_teams,
            "is_stopped": operator_controls.emergency.is_pressed(),
            "is_held": operator_controls.pause.is_pressed(),
            "longest_tick": std::mem::take(&mut self.longest_step),
            "projector": projector.as_ref().map(|(page, delay)| json!({ "delay": delay, "is_shown": page.is_shown() })),
        }));
        update.pictures = cameras
            .iter()
            .map(|camera| {
                let (picture, _captured_at) = camera.picture.clone().unwrap_or_default();
                picture
            })
            .collect();
        update.chromas = cameras.iter().map(|camera| camera.chroma.clone()).collect();
        update.is_last = is_last;
        self.published_at = sensed.time;
        self.broadcaster.publish(update);
    }
}
