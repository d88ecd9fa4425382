//! Follows a match, and publishes it to the spectators' page and the operator's.

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use botfield_core::{
    Colour, Figure, Game, Layer, MatchSnapshot, Note, Notebook, Observer, Placement, Pose, Report,
    Result, Scene, Status,
};
use botfield_runtime::replay::{EnvironmentKind, ReplayHeader};
use serde::Serialize;

use super::operator::OperatorPage;
use super::replay_page::MAX_PLOTS;
use super::scoreboard::{Scoreboard, Standing};
use super::server::{absent, page};
use super::simulator_console::{Readings, SimulatorConsole};
use super::update::Update;
use super::viewers::Viewers;
use super::{Keyboard, KeyboardControls, OperatorConsole, WebServer, controls};

/// Seconds after which the page is updated although the camera has no new picture.
const LONGEST_SILENCE: f64 = 0.2;

pub(crate) struct LivePage {
    viewers: Viewers,
    /// Those from whom fog hides something: the players by their seats, and with none whoever lacks
    /// the spectators' token.
    players: Vec<(Option<usize>, Viewers)>,
    spectators_token: Option<String>,
    operator: Option<OperatorPage>,
    simulator_console: Option<SimulatorConsole>,
    seat_names: Vec<String>,
    server: WebServer,
    mode: EnvironmentKind,
    scoreboard: Scoreboard,
    /// When the picture that is shown was taken, and when it was published.
    shown: Option<(f64, f64)>,
    drawings: Vec<Note>,
    /// Those of the last tick, which stay through a pause.
    drawn: Vec<Note>,
    /// The newest value of each of the strategies' curves.
    plotted: Vec<(String, f64)>,
    /// They are for their author, and anyone may be watching an arena or a shared address.
    pub shows_drawings: bool,
}

/// The match in words and numbers. What holds it up is for the operator alone.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Headlines {
    mode: EnvironmentKind,
    is_ready: bool,
    countdown: Option<u32>,
    tick: u64,
    /// Seconds.
    tick_length: f64,
    #[serde(flatten)]
    standing: Standing,
    result: Option<String>,
}

#[derive(Serialize)]
struct State {
    #[serde(flatten)]
    headlines: Headlines,
    /// None for a viewer who may not see it.
    scene: Option<Scene>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "workbench")]
    simulator_console: Option<Readings>,
}

impl LivePage {
    pub fn serve(
        address: Option<SocketAddr>,
        header: &ReplayHeader,
        console: Option<OperatorConsole>,
        simulator_console: Option<SimulatorConsole>,
        controls: KeyboardControls,
    ) -> Result<Self> {
        let (viewers, operator) = (Viewers::default(), console.map(OperatorPage::new));
        let (mut players, mut routes) = (Vec::new(), Router::new());
        for Keyboard { seat, token, .. } in &controls.keyboards {
            let own = if controls.has_fog { Viewers::default() } else { viewers.clone() };
            routes = routes.nest(&format!("/seat/{token}"), feeds(&own));
            players.extend(controls.has_fog.then_some((Some(*seat), own)));
        }
        let projector = operator.as_ref().and_then(|operator| operator.console.projector.as_ref());
        let whole_field =
            feeds(&viewers).merge(projector.map(|(page, _)| page.feed()).unwrap_or_default());
        let spectators_token = controls.spectators_token.clone();
        routes = match &spectators_token {
            Some(token) => {
                let others = Viewers::default();
                players.push((None, others.clone()));
                routes.nest(&format!("/spectator/{token}"), whole_field).merge(feeds(&others))
            }
            None => routes.merge(whole_field),
        };
        let routes = routes
            .route("/", page(include_str!("../../../resources/web/index.html")))
            .merge(controls::routes(controls))
            .merge(simulator_console.as_ref().map(SimulatorConsole::routes).unwrap_or_default())
            .merge(operator.as_ref().map_or_else(no_arena, OperatorPage::routes));
        let server = WebServer::start(address, routes)?;
        Ok(Self {
            shows_drawings: header.mode == EnvironmentKind::Sim && server.is_private(),
            server,
            viewers,
            players,
            spectators_token,
            operator,
            simulator_console,
            seat_names: header.seats.clone(),
            mode: header.mode,
            scoreboard: Scoreboard::new(&header.seats),
            shown: None,
            drawings: Vec::new(),
            drawn: Vec::new(),
            plotted: Vec::new(),
        })
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn port(&self) -> u16 {
        self.server.port()
    }

    /// The address at which the page `path` shows the whole field.
    pub fn spectators_url(&self, path: &str) -> String {
        let query = self.spectators_token.as_ref().map(|token| format!("?spectator={token}"));
        format!("{}{path}{}", self.url(), query.unwrap_or_default())
    }

    /// Where the simulator is operated, if that isn't open to every viewer.
    pub fn workbench_url(&self) -> Option<String> {
        let simulator_console =
            self.simulator_console.as_ref().filter(|_| !self.server.is_private())?;
        let mark = if self.spectators_token.is_some() { '&' } else { '?' };
        Some(format!("{}{mark}operator={}", self.spectators_url(""), simulator_console.token))
    }

    /// Gives a browser that was just opened the time to connect.
    pub fn await_viewer(&self, patience: Duration) {
        self.players
            .first()
            .filter(|(seat, _)| seat.is_some())
            .map_or(&self.viewers, |(_, own)| own)
            .wait_for(patience, |count| count > 0);
    }

    fn publish<G: Game>(
        &mut self,
        moment: &MatchSnapshot<'_, G>,
        result: Option<String>,
        is_paused: bool,
    ) {
        let (sensed, is_last) = (moment.sensed, result.is_some());
        let console = self.operator.as_ref().map(|operator| &operator.console);
        let picture = console.and_then(|console| console.cameras.borrow().first()?.picture.clone());
        let mesh = console.map(|console| console.mesh.clone());
        let mut headlines = || Headlines {
            mode: self.mode,
            is_ready: sensed.status == Status::Ready,
            countdown: sensed.countdown,
            tick: moment.ticks,
            tick_length: moment.setup.tick,
            standing: self.scoreboard.standing(moment.game),
            result: result.clone(),
        };
        if let Some(operator) = &mut self.operator {
            operator.pauses.note(sensed, moment.ticks as f64 * moment.setup.tick);
            if operator.is_due(sensed.time) || is_last {
                operator.publish(headlines(), sensed, is_last);
            }
        }
        for (seat, viewers) in &self.players {
            let scene = seat.map(|seat| {
                let poses = sensed.bodies.iter().map(|body| body.actual_pose());
                let mut scene = Scene::default();
                moment.game.draw_for(seat, &poses.collect::<Vec<_>>(), &mut scene);
                scene
            });
            let mut update =
                Update::new(State { headlines: headlines(), scene, simulator_console: None });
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
            .map(|body| if picture.is_some() { body.raw } else { body.actual_pose() })
            .collect();
        let mut scene = Scene::default();
        moment.game.draw(&poses, &mut scene);
        scene.marks.retain(|mark| mark.layer != Layer::Caption);
        draw_starting_places(moment, &mut scene);
        if !is_paused {
            self.drawn = std::mem::take(&mut self.drawings);
        }
        self.drawn.iter().for_each(|note| note.draw(&mut scene));
        let simulator_console = self.simulator_console.as_ref().map(|simulator_console| {
            simulator_console.read(moment, self.server.is_private(), &self.plotted)
        });
        let mut update =
            Update::new(State { headlines: headlines(), scene: Some(scene), simulator_console });
        (update.pictures, update.mesh, update.is_last) =
            (Vec::from_iter(picture.map(|(picture, _)| picture)), mesh, is_last);
        self.viewers.publish(update);
    }
}

fn no_arena() -> Router {
    let refusal = absent("This match is in the simulator. Only a match on an arena has this page.");
    Router::new().route("/operator", refusal.clone()).route("/projector", refusal)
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
    fn stepped(&mut self, moment: &MatchSnapshot<'_, G>) {
        if moment.ticks == 0 {
            self.plotted.clear();
        }
        self.publish(moment, None, false);
    }

    fn paused(&mut self, moment: &MatchSnapshot<'_, G>, _: Option<Placement>) {
        self.publish(moment, None, true);
    }

    fn noted(&mut self, seat: usize, _: u64, notebook: &Notebook) {
        for note in notebook.notes.iter().filter(|_| self.shows_drawings) {
            let Note::Plot { name, value } = note else {
                self.drawings.push(note.clone());
                continue;
            };
            let name = format!("{} (seat {seat}): {name}", self.seat_names[seat]);
            match self.plotted.iter().position(|(known, _)| *known == name) {
                Some(index) => self.plotted[index].1 = *value,
                None if self.plotted.len() < MAX_PLOTS => self.plotted.push((name, *value)),
                None => {}
            }
        }
    }

    fn ended(&mut self, moment: &MatchSnapshot<'_, G>, report: &Report) {
        let consoles = self.operator.iter().map(|operator| &operator.console.operator_controls);
        let mut desks = consoles.chain(
            self.simulator_console
                .iter()
                .map(|simulator_console| &simulator_console.operator_controls),
        );
        if report.reason != Report::INTERRUPTED
            || !desks.any(|operator_controls| operator_controls.restart.is_pressed())
        {
            self.publish(moment, Some(report.headline()), false);
        }
    }
}

/// Until play begins.
pub(super) fn draw_starting_places<G: Game>(moment: &MatchSnapshot<'_, G>, scene: &mut Scene) {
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
