//! The controls on the web page that shows a simulated match live: pausing, restarting, dragging
//! bodies, and a table of values. The page's script for them is `simulator-controls.js`.

use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::post;
use botfield_core::{
    DragRefusal, Drive, Game, MatchSnapshot, OperatorControls, Placement, Pose, Result,
    SharedValue, Switch, TeamNames, Touched, Vec2, distinct_names, unit_caption, wrap_angle,
};
use serde::Serialize;

use super::failure_list::{Failure, FailureList};
use crate::session::generate_token;
use crate::web::{Broadcaster, behind_operator_token};

/// The controls of a simulated match.
#[derive(Clone)]
pub struct SimulatorConsole {
    /// The secret that a request must have in its path to use the controls.
    pub token: String,
    /// The switches that the page's buttons press.
    pub operator_controls: OperatorControls,
    /// Whether the command stays after a result, so that the match can be played again.
    pub(crate) can_play_again: Switch,
    /// Whether saving a strategy's file restarts the match.
    pub(crate) watches_files: Switch,
    /// Whether a page has restarted the match, which shows that a person is there. A save doesn't,
    /// since a program may write the file.
    pub(crate) was_restarted_by_hand: Switch,
    /// The updates of every page that shows the match, once they are served.
    pub(super) views: Arc<OnceLock<Vec<Broadcaster>>>,
    /// Whether the restart that has been asked for is to be on the next seed.
    pub(crate) wants_new_seed: SharedValue<bool>,
    /// The match's seed. A lab has none.
    seed: SharedValue<Option<u64>>,
    failures: FailureList,
}

/// The console's part of an update's JSON.
#[derive(Serialize, Default)]
pub(super) struct SimulatorReadings {
    /// The token for the controls. It is sent only if no other computer can reach the page.
    token: Option<String>,
    is_paused: bool,
    can_play_again: bool,
    watches_files: bool,
    /// The seed is text, since a number in JavaScript can't hold every one.
    seed: Option<String>,
    /// Why the last drag was refused, as a sentence.
    refusal: Option<String>,
    /// The strategies that have failed. Their logs are private, so they go only where the token does.
    failures: Vec<Arc<Failure>>,
    bodies: Vec<BodyReading>,
    /// Named values for debugging: the game's own, and those that the strategies plot.
    values: Vec<(String, f64)>,
}

/// One body's row in the console's table.
#[derive(Serialize)]
struct BodyReading {
    name: String,
    #[serde(flatten)]
    pose: Pose,
    /// Its speed, in metres a second.
    speed: f64,
    /// Its rate of turn, in radians a second counter-clockwise.
    spin: f64,
    /// How near its centre it can be grabbed, in metres, or `None` if it can't be dragged.
    #[serde(rename = "grip")]
    grab_radius: Option<f64>,
}

impl SimulatorConsole {
    /// Creates the controls that press these switches, with a new token.
    pub(crate) fn new(operator_controls: OperatorControls) -> Result<Self> {
        Ok(Self {
            token: generate_token()?,
            operator_controls,
            can_play_again: Switch::default(),
            watches_files: Switch::default(),
            was_restarted_by_hand: Switch::default(),
            views: Arc::default(),
            wants_new_seed: SharedValue::default(),
            seed: SharedValue::default(),
            failures: FailureList::default(),
        })
    }

    /// Notes a new match's seed, and returns the observer that collects its failures.
    pub(crate) fn begin_match(&self, seed: u64, seat_names: &[String]) -> FailureList {
        self.seed.set(Some(seed));
        self.failures.begin_match(&distinct_names(seat_names.iter().map(String::as_str)))
    }

    /// Returns whether any page shows the match.
    pub(crate) fn has_open_page(&self) -> bool {
        self.views.get().is_some_and(|views| views.iter().any(|view| view.count() > 0))
    }

    /// Returns the route that takes the page's commands.
    pub(super) fn routes(&self) -> Router {
        let OperatorControls { pause, restart, dragged, .. } = self.operator_controls.clone();
        let wants_new_seed = self.wants_new_seed.clone();
        let was_restarted_by_hand = self.was_restarted_by_hand.clone();
        let handle_command = async move |Path((_, command)): Path<(String, String)>,
                                         payload: Bytes| {
            match command.as_str() {
                "pause" => pause.press(),
                "start" => pause.release(),
                "restart" | "new-seed" => {
                    if command == "new-seed" {
                        wants_new_seed.set(true);
                    }
                    was_restarted_by_hand.press();
                    restart.press();
                }
                "drag" if !pause.is_pressed() => {
                    return Err((StatusCode::CONFLICT, "pause the match first".into()));
                }
                "drag" => {
                    let Placement { body, pose } = serde_json::from_slice(&payload)
                        .map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))?;
                    dragged.set(Some(Placement {
                        body,
                        pose: Pose { angle: wrap_angle(pose.angle), ..pose },
                    }));
                }
                _ => return Err((StatusCode::NOT_FOUND, "there is no such order".to_owned())),
            }
            Ok(StatusCode::NO_CONTENT)
        };
        behind_operator_token(&self.token, Router::new().route("/{order}", post(handle_command)))
    }

    /// Returns what the console shows for this step. `plot_values` come from the strategies.
    pub(super) fn read<G: Game>(
        &self,
        snapshot: &MatchSnapshot<'_, G>,
        team_names: &TeamNames,
        is_loopback: bool,
        plot_values: &[(String, f64)],
    ) -> SimulatorReadings {
        let bodies = snapshot.setup.bodies.iter().zip(&snapshot.sensed.bodies).enumerate().map(
            |(index, (body, state))| {
                // The only loose body that floats is the ball of the robot fish game.
                let is_ball = body.is_ball() || body.drive == Drive::Afloat;
                let kind = if is_ball { "ball" } else { "obstacle" };
                BodyReading {
                    name: unit_caption(snapshot.game.seats(), index).map_or_else(
                        || format!("{kind} {index}"),
                        |unit| team_names.fill_in(&unit),
                    ),
                    pose: state.pose,
                    speed: Vec2::from(state.velocity).length(),
                    spin: state.spin,
                    grab_radius: snapshot
                        .setup
                        .can_drag(index, state.pose)
                        .then(|| body.shape.bounding_radius()),
                }
            },
        );
        let mut values = Vec::new();
        snapshot.game.publish(&mut |name, value| values.push((team_names.fill_in(name), value)));
        values.extend_from_slice(plot_values);
        let bodies: Vec<BodyReading> = bodies.collect();
        let refused = self.operator_controls.refused_drag.get();
        let refusal = refused.map(|(body, refusal)| explain_refusal(&bodies, body, refusal));
        SimulatorReadings { refusal, bodies, values, ..self.read_without_field(is_loopback) }
    }

    /// Returns the readings that say nothing of the field. A player in fog gets these with the
    /// result, to play again.
    pub(super) fn read_without_field(&self, is_loopback: bool) -> SimulatorReadings {
        SimulatorReadings {
            token: is_loopback.then(|| self.token.clone()),
            is_paused: self.operator_controls.pause.is_pressed(),
            can_play_again: self.can_play_again.is_pressed(),
            watches_files: self.watches_files.is_pressed(),
            seed: self.seed.get().map(|seed| seed.to_string()),
            failures: if is_loopback { self.failures.get() } else { Vec::new() },
            ..SimulatorReadings::default()
        }
    }
}

fn explain_refusal(bodies: &[BodyReading], body: usize, refusal: DragRefusal) -> String {
    let name = |body: usize| bodies.get(body).map_or("That body", |body| &body.name);
    let cause = match refusal {
        DragRefusal::Immovable => return format!("{} is moved only by the game.", name(body)),
        DragRefusal::OffField => "that is off the field".into(),
        DragRefusal::Overlap(Touched::Wall(_)) => "a wall is in the way".into(),
        DragRefusal::Overlap(Touched::Body(other)) => format!("{} is in the way", name(other)),
    };
    format!("{} can't go there: {cause}.", name(body))
}
