//! The live page: observes a match, and publishes each step to spectators, keyboard players and the
//! operator.
//!
//! A seat is one player's place in the match, and the operator is the person who runs an arena. A
//! strategy's *notes* are the drawings and plotted values that it makes for debugging.

mod publish;

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use botfield_core::{
    Colour, Game, MatchSnapshot, Note, Notebook, Observer, Placement, Report, Result, TeamNames,
};
use botfield_runtime::replay::{EnvironmentKind, ReplayHeader};
use publish::PublishedPicture;

use super::keyboard::{self, KeyboardControls, KeyboardSeat};
use super::operator_page::{OperatorConsole, OperatorPage};
use super::simulator_console::SimulatorConsole;
use crate::replay_page::MAX_PLOTS;
use crate::scoreboard::Scoreboard;
use crate::web::{Broadcaster, WebServer, html_page, not_found};

/// Serves all the pages of a running match, and keeps them up to date.
pub struct LivePage {
    /// The updates that show the whole field.
    spectators: Broadcaster,
    /// The updates that show less. There are none unless the game has fog of war.
    restricted_views: Vec<RestrictedView>,
    /// The token that is needed to see the whole field, if there is one.
    spectator_token: Option<String>,
    /// The operator's page, which only a match on an arena has.
    operator: Option<OperatorPage>,
    /// The controls for pausing, restarting and dragging bodies, in a simulated match.
    simulator_console: Option<SimulatorConsole>,
    seat_names: Vec<String>,
    team_colours: Vec<Colour>,
    /// What people call each seat. It is worked out at the first step, which brings the game.
    seat_titles: Vec<String>,
    team_names: TeamNames,
    server: WebServer,
    mode: EnvironmentKind,
    scoreboard: Scoreboard,
    /// The camera picture that spectators were last sent.
    last_picture: Option<PublishedPicture>,
    /// What the strategies have drawn since the last step was published.
    pending_drawings: Vec<Note>,
    /// What the strategies drew for the last published step. It stays on show during a pause.
    shown_drawings: Vec<Note>,
    /// The label and the newest value of each of the strategies' plots.
    plot_values: Vec<(String, f64)>,
    /// Whether the strategies' drawings and plots are shown. They are meant for their author, so
    /// this is off on an arena or a shared address, where anyone may be watching.
    pub(crate) shows_drawings: bool,
}

/// The updates for viewers who may not see the whole field, in a game with fog of war.
struct RestrictedView {
    /// The keyboard player's seat, or `None` for viewers with no token, who get only the scores.
    seat: Option<usize>,
    broadcaster: Broadcaster,
}

impl LivePage {
    /// Starts serving the pages at `address`, or at the default address.
    pub(crate) fn serve(
        address: Option<SocketAddr>,
        header: &ReplayHeader,
        console: Option<OperatorConsole>,
        simulator_console: Option<SimulatorConsole>,
        controls: KeyboardControls,
    ) -> Result<Self> {
        let spectators = Broadcaster::default();
        let operator = console.map(OperatorPage::new);
        let mut restricted_views = Vec::new();
        let mut routes = Router::new();
        for KeyboardSeat { seat, token, .. } in &controls.keyboards {
            let seat_view =
                if controls.has_fog { Broadcaster::default() } else { spectators.clone() };
            routes = routes.nest(&format!("/seat/{token}"), websocket_routes(&seat_view));
            restricted_views.extend(
                controls
                    .has_fog
                    .then_some(RestrictedView { seat: Some(*seat), broadcaster: seat_view }),
            );
        }
        let projector = operator.as_ref().and_then(|operator| operator.console.projector.as_ref());
        let whole_field = websocket_routes(&spectators)
            .merge(projector.map(|(page, _)| page.websocket_route()).unwrap_or_default());
        let spectator_token = controls.spectator_token.clone();
        routes = match &spectator_token {
            Some(token) => {
                let scores_only = Broadcaster::default();
                restricted_views
                    .push(RestrictedView { seat: None, broadcaster: scores_only.clone() });
                routes
                    .nest(&format!("/spectator/{token}"), whole_field)
                    .merge(websocket_routes(&scores_only))
            }
            None => routes.merge(whole_field),
        };
        let routes = routes
            .route("/", html_page(include_str!("../../../../resources/web/index.html")))
            .merge(keyboard::routes(controls))
            .merge(simulator_console.as_ref().map(SimulatorConsole::routes).unwrap_or_default())
            .merge(operator.as_ref().map_or_else(arena_only_routes, OperatorPage::routes));
        if let Some(console) = &simulator_console {
            let restricted = restricted_views.iter().map(|view| view.broadcaster.clone());
            console.views.get_or_init(|| restricted.chain([spectators.clone()]).collect());
        }
        let server = WebServer::start(address, routes)?;
        Ok(Self {
            shows_drawings: header.mode == EnvironmentKind::Sim && server.is_loopback(),
            server,
            spectators,
            restricted_views,
            spectator_token,
            operator,
            simulator_console,
            seat_names: header.seats.clone(),
            team_colours: header.colours.clone(),
            seat_titles: Vec::new(),
            team_names: TeamNames::default(),
            mode: header.mode,
            scoreboard: Scoreboard::default(),
            last_picture: None,
            pending_drawings: Vec::new(),
            shown_drawings: Vec::new(),
            plot_values: Vec::new(),
        })
    }

    /// Returns the address of the page for spectators.
    pub fn url(&self) -> String {
        self.server.url()
    }

    pub(crate) fn port(&self) -> u16 {
        self.server.port()
    }

    /// Returns the URL of the page at `path`, with the spectators' token if one is needed.
    pub(crate) fn spectator_url(&self, path: &str) -> String {
        let query = self.spectator_token.as_ref().map(|token| format!("?spectator={token}"));
        format!("{}{path}{}", self.url(), query.unwrap_or_default())
    }

    /// Returns the URL that holds the token for the simulator's controls. It is `None` if there are
    /// no such controls, or on loopback, where every viewer gets them.
    pub(crate) fn simulator_console_url(&self) -> Option<String> {
        let simulator_console =
            self.simulator_console.as_ref().filter(|_| !self.server.is_loopback())?;
        let separator = if self.spectator_token.is_some() { '&' } else { '?' };
        Some(format!("{}{separator}operator={}", self.spectator_url(""), simulator_console.token))
    }

    /// Waits up to `limit` for a browser to connect: the first keyboard player's if they have a
    /// view of their own, or else any spectator's.
    pub(crate) fn wait_for_viewer(&self, limit: Duration) {
        self.restricted_views
            .first()
            .filter(|view| view.seat.is_some())
            .map_or(&self.spectators, |view| &view.broadcaster)
            .wait_for_count(limit, |count| count > 0);
    }

    /// Waits for `limit`, but only while a spectator is connected and `stop` isn't set.
    pub(crate) fn wait_while_watched(&self, limit: Duration, stop: &AtomicBool) {
        self.spectators.wait_for_count(limit, |count| count == 0 || stop.load(Ordering::Relaxed));
    }
}

/// Returns routes that explain why a simulated match has no operator's or projector's page.
fn arena_only_routes() -> Router {
    let explanation =
        not_found("This match is in the simulator. Only a match on an arena has this page.");
    Router::new().route("/operator", explanation.clone()).route("/projector", explanation)
}

/// Returns the routes at which a viewer gets updates, with and without the camera's pictures.
fn websocket_routes(broadcaster: &Broadcaster) -> Router {
    const WITH_PICTURES: bool = true;
    const WITHOUT_PICTURES: bool = false;
    Router::new()
        .route("/live", broadcaster.websocket_route(WITH_PICTURES))
        .route("/live/drawn", broadcaster.websocket_route(WITHOUT_PICTURES))
}

impl Drop for LivePage {
    fn drop(&mut self) {
        self.spectators.wait_for_disconnects();
        self.restricted_views.iter().for_each(|view| view.broadcaster.wait_for_disconnects());
        self.operator.iter().for_each(|operator| operator.broadcaster.wait_for_disconnects());
    }
}

impl<G: Game> Observer<G> for LivePage {
    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, G>) {
        if snapshot.ticks == 0 {
            self.plot_values.clear();
        }
        let is_paused = false;
        self.publish(snapshot, None, is_paused);
    }

    fn paused(&mut self, snapshot: &MatchSnapshot<'_, G>, _: Option<Placement>) {
        let is_paused = true;
        self.publish(snapshot, None, is_paused);
    }

    fn noted(&mut self, seat: usize, _: u64, notebook: &Notebook) {
        for note in notebook.notes.iter().filter(|_| self.shows_drawings) {
            let Note::Plot { name, value } = note else {
                self.pending_drawings.push(note.clone());
                continue;
            };
            let name =
                format!("{}: {name}", self.seat_titles.get(seat).unwrap_or(&self.seat_names[seat]));
            match self.plot_values.iter().position(|(known, _)| *known == name) {
                Some(index) => self.plot_values[index].1 = *value,
                None if self.plot_values.len() < MAX_PLOTS => self.plot_values.push((name, *value)),
                None => {}
            }
        }
    }

    fn ended(&mut self, snapshot: &MatchSnapshot<'_, G>, report: &Report) {
        let arena_controls =
            self.operator.iter().map(|operator| &operator.console.operator_controls);
        let mut all_controls = arena_controls.chain(
            self.simulator_console
                .iter()
                .map(|simulator_console| &simulator_console.operator_controls),
        );
        // A match that is about to restart shows no result, so that its viewers stay connected.
        if report.reason != Report::INTERRUPTED
            || !all_controls.any(|operator_controls| operator_controls.restart.is_pressed())
        {
            let is_paused = false;
            self.publish(snapshot, Some(report), is_paused);
        }
    }
}
