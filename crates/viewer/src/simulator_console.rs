//! What the simulator's page has beyond the match: its controls, and values to watch.

use axum::Router;
use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::post;
use botfield_core::{
    Drive, Game, MatchSnapshot, OperatorControls, Placement, Pose, Vec2, unit_label, wrap_angle,
};
use serde::Serialize;

use super::operator::guarded;

#[derive(Clone)]
pub struct SimulatorConsole {
    pub token: String,
    pub operator_controls: OperatorControls,
}

#[derive(Serialize)]
pub(super) struct Readings {
    /// Only a page that no other computer can reach is given it.
    token: Option<String>,
    is_paused: bool,
    bodies: Vec<BodyReading>,
    values: Vec<(String, f64)>,
}

#[derive(Serialize)]
struct BodyReading {
    name: String,
    #[serde(flatten)]
    pose: Pose,
    speed: f64,
    spin: f64,
    /// Metres around its centre within which it can be grabbed. None if it can't.
    grip: Option<f64>,
}

impl SimulatorConsole {
    pub(super) fn routes(&self) -> Router {
        let OperatorControls { hold, restart, dragged, .. } = self.operator_controls.clone();
        let obey = async move |Path((_, order)): Path<(String, String)>, body: Bytes| {
            match order.as_str() {
                "pause" => hold.press(),
                "start" => hold.release(),
                "restart" => restart.press(),
                "drag" if !hold.is_pressed() => {
                    return Err((StatusCode::CONFLICT, "pause the match first".into()));
                }
                "drag" => {
                    let Placement { body, pose } = serde_json::from_slice(&body)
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
        guarded(&self.token, Router::new().route("/{order}", post(obey)))
    }

    /// `plotted` is what strategies have plotted.
    pub(super) fn read<G: Game>(
        &self,
        moment: &MatchSnapshot<'_, G>,
        is_private: bool,
        plotted: &[(String, f64)],
    ) -> Readings {
        let bodies = moment.setup.bodies.iter().zip(&moment.sensed.bodies).enumerate().map(
            |(index, (body, state))| {
                let kind = if body.drive == Drive::Afloat { "ball" } else { "obstacle" };
                BodyReading {
                    name: unit_label(moment.game.seats(), index)
                        .unwrap_or_else(|| format!("{kind} {index}")),
                    pose: state.pose,
                    speed: Vec2::from(state.velocity).length(),
                    spin: state.spin,
                    grip: moment.setup.can_drag(index, state.pose).then(|| body.shape.reach()),
                }
            },
        );
        let mut values = Vec::new();
        moment.game.publish(&mut |name, value| values.push((name.to_owned(), value)));
        values.extend_from_slice(plotted);
        Readings {
            token: is_private.then(|| self.token.clone()),
            is_paused: self.operator_controls.hold.is_pressed(),
            bodies: bodies.collect(),
            values,
        }
    }
}
