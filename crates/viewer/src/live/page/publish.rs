//! Makes the updates of the live pages from one step of a match.

use botfield_core::{Event, Game, Layer, MatchSnapshot, Pose, Report, Scene, Status, TeamNames};
use serde::Serialize;

use super::{LivePage, RestrictedView};
use crate::live::match_summary::MatchSummary;
use crate::live::simulator_console::SimulatorReadings;
use crate::places::{draw_inner_walls, draw_places, placement_caption};
use crate::scoreboard::seat_titles;
use crate::web::PageUpdate;

/// The page is updated after this many seconds, even if the camera has no new picture.
const MAX_UPDATE_INTERVAL: f64 = 0.2;

/// When a camera's picture was captured and published, in seconds on the arena's clock.
#[derive(Clone, Copy)]
pub(super) struct PublishedPicture {
    captured_at: f64,
    published_at: f64,
}

/// The JSON of one update.
#[derive(Serialize)]
struct LiveState {
    #[serde(flatten)]
    summary: MatchSummary,
    /// The drawn field, or `None` for a viewer who may not see it.
    scene: Option<Scene>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<Event>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "workbench")]
    simulator_console: Option<SimulatorReadings>,
}

impl LivePage {
    /// Sends the match's state to every kind of viewer. `report` is given once the match is over.
    pub(super) fn publish<G: Game>(
        &mut self,
        snapshot: &MatchSnapshot<'_, G>,
        report: Option<&Report>,
        is_paused: bool,
    ) {
        if self.seat_titles.is_empty() {
            self.seat_titles = seat_titles(snapshot.game, &self.seat_names);
            self.team_names = TeamNames::new(snapshot.game.seats(), &self.seat_names)
                .with_colours(&self.team_colours);
        }
        let sensed = snapshot.sensed;
        let result = report.map(Report::headline);
        let is_offered =
            self.simulator_console.as_ref().is_some_and(|it| it.can_play_again.is_pressed());
        // Viewers stay connected for as long as the match can be played again.
        let is_last = report.is_some_and(|it| !is_offered || it.reason == Report::INTERRUPTED);
        let console = self.operator.as_ref().map(|operator| &operator.console);
        let camera = console.and_then(|console| {
            let cameras = console.cameras.borrow();
            let camera = cameras.first()?;
            Some((camera.picture.clone(), camera.chroma.clone(), camera.jpeg.clone()))
        });
        let (picture, chroma, jpeg) = camera.unwrap_or_default();
        // The mesh says where the field lies in the camera's picture.
        let mesh = console.map(|console| console.mesh.clone());
        let mut summary = || MatchSummary {
            mode: self.mode,
            is_ready: sensed.status == Status::Ready,
            countdown: sensed.countdown,
            placement: placement_caption(snapshot),
            tick: snapshot.ticks,
            tick_length: snapshot.setup.tick,
            standing: self.scoreboard.standing(
                snapshot.game,
                &self.team_names,
                snapshot.ticks as f64 * snapshot.setup.tick,
            ),
            result: result.clone(),
            winner: report.and_then(|report| report.winner),
        };
        if let Some(operator) = &mut self.operator {
            operator.pauses.record(sensed, snapshot.ticks as f64 * snapshot.setup.tick);
            if operator.is_due(sensed.time) || is_last {
                operator.publish(summary(), snapshot, &self.team_names, is_last);
            }
        }
        for RestrictedView { seat, broadcaster } in &self.restricted_views {
            let poses: Vec<Pose> =
                sensed.bodies.iter().map(|body| body.pose_without_lead()).collect();
            let scene = seat.map(|seat| {
                let mut scene = Scene::default();
                snapshot.game.draw_for(seat, &poses, &mut scene);
                self.team_names.write_into(&mut scene);
                scene
            });
            let events =
                seat.map(|seat| snapshot.game.events(Some(seat), &poses)).unwrap_or_default();
            let mut update = PageUpdate::new(LiveState {
                summary: summary(),
                scene,
                events,
                simulator_console: (self.simulator_console.as_ref())
                    .filter(|_| seat.is_some() && report.is_some())
                    .map(|console| console.read_without_field(self.server.is_loopback())),
            });
            update.is_last = is_last;
            broadcaster.publish(update);
        }
        let is_already_shown = |PublishedPicture { captured_at, published_at }| {
            picture.as_ref().is_some_and(|(_, time)| *time == captured_at)
                && sensed.time - published_at < MAX_UPDATE_INTERVAL
        };
        if !is_last && self.last_picture.is_some_and(is_already_shown) {
            return;
        }
        self.last_picture = picture
            .as_ref()
            .map(|(_, time)| PublishedPicture { captured_at: *time, published_at: sensed.time });
        // Over a picture, bodies are drawn where the camera measured them (`raw`). Otherwise they
        // are drawn at their predicted poses.
        let poses: Vec<Pose> = sensed
            .bodies
            .iter()
            .map(|body| if picture.is_some() { body.raw } else { body.pose_without_lead() })
            .collect();
        let mut scene = Scene::default();
        snapshot.game.draw(&poses, &mut scene);
        // The page shows the scores and the clock itself, so the game's captions are dropped.
        scene.marks.retain(|mark| mark.layer != Layer::Caption);
        if picture.is_some() && snapshot.sensed.status != Status::Ready {
            draw_inner_walls(snapshot.setup, &mut scene);
        }
        draw_places(snapshot, &mut scene);
        self.team_names.write_into(&mut scene);
        if !is_paused {
            self.shown_drawings = std::mem::take(&mut self.pending_drawings);
        }
        self.shown_drawings.iter().for_each(|note| note.draw(&mut scene));
        let simulator_console = self.simulator_console.as_ref().map(|simulator_console| {
            simulator_console.read(
                snapshot,
                &self.team_names,
                self.server.is_loopback(),
                &self.plot_values,
            )
        });
        let mut update = PageUpdate::new(LiveState {
            summary: summary(),
            scene: Some(scene),
            events: snapshot.game.events(None, &poses),
            simulator_console,
        });
        update.pictures = Vec::from_iter(picture.map(|(picture, _)| picture));
        update.chromas = vec![chroma];
        update.jpeg = jpeg;
        update.mesh = mesh;
        update.is_last = is_last;
        self.spectators.publish(update);
    }
}
