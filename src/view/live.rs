//! Follows a match, and publishes it to the spectators' page and the operator's.

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use serde::Serialize;

use super::operator::OperatorPage;
use super::scoreboard::{Scoreboard, Standing};
use super::server::page;
use super::update::Update;
use super::viewers::Viewers;
use super::{Console, Controls, Keyboard, Server, controls};
use crate::play::{Moment, Observer};
use crate::replay::{Header, Mode};
use crate::world::{
    Colour, Figure, Game, Layer, Note, Notebook, Pose, Report, Result, Scene, Status,
};

/// Seconds after which the page is updated although the camera has no new picture.
const LONGEST_SILENCE: f64 = 0.2;

pub(crate) struct LivePage {
    viewers: Viewers,
    /// By seat, for those who play a game with fog.
    players: Vec<(usize, Viewers)>,
    operator: Option<OperatorPage>,
    server: Server,
    mode: Mode,
    scoreboard: Scoreboard,
    /// When the picture that is shown was taken, and when it was published.
    shown: Option<(f64, f64)>,
    drawings: Vec<Note>,
    /// They are for their author, and anyone may be watching an arena or a shared address.
    pub shows_drawings: bool,
}

/// The match in words and numbers. What holds it up is for the operator alone.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Headlines {
    mode: Mode,
    is_ready: bool,
    countdown: Option<u32>,
    tick: u64,
    #[serde(flatten)]
    standing: Standing,
    result: Option<String>,
}

#[derive(Serialize)]
struct State {
    #[serde(flatten)]
    headlines: Headlines,
    scene: Scene,
}

impl LivePage {
    pub fn serve(
        address: Option<SocketAddr>,
        header: &Header,
        console: Option<Console>,
        controls: Controls,
    ) -> Result<Self> {
        let (viewers, operator) = (Viewers::default(), console.map(OperatorPage::new));
        let (mut players, mut routes) = (Vec::new(), Router::new());
        for Keyboard { seat, token, .. } in &controls.keyboards {
            let own = if controls.has_fog { Viewers::default() } else { viewers.clone() };
            routes = routes.nest(&format!("/seat/{token}"), feeds(&own));
            players.extend(controls.has_fog.then_some((*seat, own)));
        }
        let routes = routes
            .route("/", page(include_str!("../../resources/web/index.html")))
            .merge(feeds(&viewers))
            .merge(controls::routes(controls))
            .merge(operator.as_ref().map(OperatorPage::routes).unwrap_or_default());
        let server = Server::start(address, routes)?;
        Ok(Self {
            shows_drawings: header.mode == Mode::Sim && server.is_private(),
            server,
            viewers,
            players,
            operator,
            mode: header.mode,
            scoreboard: Scoreboard::new(&header.seats),
            shown: None,
            drawings: Vec::new(),
        })
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    /// Gives a browser that was just opened the time to connect.
    pub fn await_viewer(&self, patience: Duration) {
        self.players
            .first()
            .map_or(&self.viewers, |(_, own)| own)
            .wait_for(patience, |count| count > 0);
    }

    fn publish<G: Game>(&mut self, moment: &Moment<'_, G>, result: Option<String>) {
        let (sensed, is_last) = (moment.sensed, result.is_some());
        let console = self.operator.as_ref().map(|operator| &operator.console);
        let picture = console.and_then(|console| console.cameras.borrow().first()?.picture.clone());
        let mesh = console.map(|console| console.mesh.clone());
        let mut headlines = || Headlines {
            mode: self.mode,
            is_ready: sensed.status == Status::Ready,
            countdown: sensed.countdown,
            tick: moment.ticks,
            standing: self.scoreboard.standing(moment.game),
            result: result.clone(),
        };
        if let Some(operator) = &mut self.operator
            && (operator.is_due(sensed.time) || is_last)
        {
            operator.publish(headlines(), sensed, is_last);
        }
        for (seat, viewers) in &self.players {
            let (poses, mut scene) = (sensed.bodies.iter().map(|body| body.pose), Scene::default());
            moment.game.draw_for(*seat, &poses.collect::<Vec<_>>(), &mut scene);
            let mut update = Update::new(State { headlines: headlines(), scene });
            update.is_last = is_last;
            viewers.publish(update);
        }
        let is_old = |(taken, published): (f64, f64)| {
            picture.as_ref().is_some_and(|(_, time)| *time == taken)
                && sensed.time - published < LONGEST_SILENCE
        };
        if !is_last && self.shown.is_some_and(is_old) {
            return;
        }
        self.shown = picture.as_ref().map(|(_, taken)| (*taken, sensed.time));
        // Over a picture, bodies are drawn where that picture shows them, not where they will be.
        let poses: Vec<Pose> = sensed
            .bodies
            .iter()
            .map(|body| if picture.is_some() { body.raw } else { body.pose })
            .collect();
        let mut scene = Scene::default();
        moment.game.draw(&poses, &mut scene);
        scene.marks.retain(|mark| mark.layer != Layer::Caption);
        draw_starting_places(moment, &mut scene);
        self.drawings.drain(..).for_each(|note| note.draw(&mut scene));
        let mut update = Update::new(State { headlines: headlines(), scene });
        (update.pictures, update.mesh, update.is_last) =
            (Vec::from_iter(picture.map(|(picture, _)| picture)), mesh, is_last);
        self.viewers.publish(update);
    }
}

fn feeds(viewers: &Viewers) -> Router {
    Router::new().route("/live", viewers.feed(true)).route("/live/drawn", viewers.feed(false))
}

impl Drop for LivePage {
    fn drop(&mut self) {
        self.viewers.see_out();
        self.players.iter().for_each(|(_, viewers)| viewers.see_out());
        self.operator.iter().for_each(|operator| operator.viewers.see_out());
    }
}

impl<G: Game> Observer<G> for LivePage {
    fn stepped(&mut self, moment: &Moment<'_, G>) {
        self.publish(moment, None);
    }

    fn noted(&mut self, _: usize, _: u64, notebook: &Notebook) {
        if self.shows_drawings {
            self.drawings.extend_from_slice(&notebook.notes);
        }
    }

    fn ended(&mut self, moment: &Moment<'_, G>, report: &Report) {
        if !self
            .operator
            .as_ref()
            .is_some_and(|operator| operator.console.desk.restart.is_pressed())
        {
            self.publish(moment, Some(report.headline()));
        }
    }
}

/// Until play begins.
pub(super) fn draw_starting_places<G: Game>(moment: &Moment<'_, G>, scene: &mut Scene) {
    if moment.ticks > 0 || moment.sensed.status == Status::Ready {
        return;
    }
    for (index, body) in moment.setup.bodies.iter().enumerate() {
        let seat = moment.game.seats().iter().find(|seat| seat.units.contains(&index));
        let colour =
            seat.map_or(Colour::rgb(0xffffff), |seat| moment.game.colour(seat.team)).faded(0.8);
        let (centre, radius) = (body.start.position(), body.shape.reach());
        // A little wider than the body, so that it shows around one that stands on it.
        scene.add(Layer::Overlay, colour, Figure::ring(centre, radius + 0.02, 0.006));
        if body.is_driven() {
            scene.add(
                Layer::Overlay,
                colour,
                Figure::line(centre, centre + body.start.heading() * radius * 1.6, 0.007),
            );
        }
    }
}
