//! The controls on the web page that shows a simulated match live: pausing, restarting, dragging
//! bodies, and a table of values. The page's script for them is `simulator-controls.js`.

use axum::Router;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::post;
use botfield_core::{
    Drive, Game, MatchSnapshot, OperatorControls, Placement, Pose, TeamNames, Vec2, unit_caption,
    wrap_angle,
};
use serde::Serialize;

use crate::web::behind_operator_token;

/// The controls of a simulated match.
#[derive(Clone)]
pub struct SimulatorConsole {
    /// The secret that a request must have in its path to use the controls.
    pub token: String,
    /// The switches that the page's buttons press.
    pub operator_controls: OperatorControls,
}

/// The console's part of an update's JSON.
#[derive(Serialize)]
pub(super) struct SimulatorReadings {
    /// The token for the controls. It is sent only if no other computer can reach the page.
    token: Option<String>,
    is_paused: bool,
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
    /// Returns the route that takes the page's commands.
    pub(super) fn routes(&self) -> Router {
        let OperatorControls { pause, restart, dragged, .. } = self.operator_controls.clone();
        let handle_command = async move |Path((_, command)): Path<(String, String)>,
                                         payload: Bytes| {
            match command.as_str() {
                "pause" => pause.press(),
                "start" => pause.release(),
                "restart" => restart.press(),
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
        SimulatorReadings {
            token: is_loopback.then(|| self.token.clone()),
            is_paused: self.operator_controls.pause.is_pressed(),
            bodies: bodies.collect(),
            values,
        }
    }
}
