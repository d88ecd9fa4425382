//! The replay's page: an index with the log and the plots, and every tick in blocks.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde::Serialize;
use serde_json::json;

use super::Server;
use super::scoreboard::Scoreboard;
use super::server::page;
use crate::play::Match;
use crate::replay::{Header, Notes};
use crate::world::{Error, Game, IEnvironment, Note, Report, Result, Scene};

pub(crate) const REPLAY_HTML: &str = include_str!("../../resources/web/replay.html");
const BLOCK_TICKS: usize = 100;
/// An hour and a half of a duel. The page holds every point of every plot.
const MAX_TICKS: u64 = 270_000;
pub(super) const MAX_PLOTS: usize = 32;

pub(crate) struct ReplayPage {
    header: Header,
    scoreboard: Scoreboard,
    /// JSON arrays, compressed, since a tick takes several kilobytes.
    blocks: Vec<Vec<u8>>,
    block: Vec<String>,
    /// Each seat's, for the next tick.
    drawings: Vec<Vec<Note>>,
    log: Vec<(u64, usize, String)>,
    plots: Vec<Plot>,
    partings: Vec<(u64, String)>,
}

#[derive(Serialize)]
struct Plot {
    /// None for one that is shown with every seat.
    seat: Option<usize>,
    name: String,
    points: Vec<(u64, f64)>,
}

impl ReplayPage {
    pub fn new(header: Header) -> Self {
        Self {
            drawings: vec![Vec::new(); header.seats.len()],
            scoreboard: Scoreboard::new(&header.seats),
            header,
            blocks: Vec::new(),
            block: Vec::new(),
            log: Vec::new(),
            plots: Vec::new(),
            partings: Vec::new(),
        }
    }

    pub fn add_notes(&mut self, Notes { seat, tick, notebook }: Notes) {
        let Some(drawings) = self.drawings.get_mut(seat) else { return };
        self.log.extend(notebook.log.lines().map(|line| (tick, seat, line.to_owned())));
        for note in notebook.notes {
            let Note::Plot { name, value } = note else {
                drawings.push(note);
                continue;
            };
            let known =
                self.plots.iter().position(|plot| plot.seat == Some(seat) && plot.name == name);
            match known {
                Some(index) => self.plots[index].points.push((tick, value)),
                None if self.plots.len() < MAX_PLOTS => {
                    self.plots.push(Plot { seat: Some(seat), name, points: vec![(tick, value)] })
                }
                None => {}
            }
        }
    }

    /// Takes the metres from the ghosts by tick, and where they part.
    pub fn add_ghosts(
        &mut self,
        gaps: &[(u64, f64)],
        partings: impl Iterator<Item = (u64, String)>,
    ) {
        let points = gaps.iter().map(|(tick, metres)| (*tick, (metres * 1000.0).round())).collect();
        self.plots.push(Plot { seat: None, name: "Millimetres from the ghosts".into(), points });
        self.partings = partings.collect();
    }

    /// Adds the match as it stands, with the actions that answer it. Returns false when full.
    pub fn add_tick<G: Game, E: IEnvironment>(
        &mut self,
        r#match: &Match<G, E>,
        scene: Scene,
        actions: &[G::Action],
    ) -> bool {
        let seats = self.drawings.iter_mut().enumerate().map(|(seat, notes)| {
            let mut drawn = Scene { size: scene.size, marks: Vec::new() };
            notes.drain(..).for_each(|note| note.draw(&mut drawn));
            json!({ "view": r#match.view(seat), "action": actions.get(seat), "drawings": drawn.marks })
        });
        let seats: Vec<_> = seats.collect();
        self.block.push(json!({ "standing": self.scoreboard.standing(r#match.game()), "scene": scene, "seats": seats }).to_string());
        if self.block.len() == BLOCK_TICKS {
            self.close_block();
        }
        r#match.ticks() < MAX_TICKS
    }

    fn close_block(&mut self) {
        let json = format!("[{}]", std::mem::take(&mut self.block).join(","));
        self.blocks.push(zstd::encode_all(json.as_bytes(), 1).unwrap_or_default());
    }

    /// Adds the end of the match.
    pub fn finish<G: Game, E: IEnvironment>(
        mut self,
        end: &Match<G, E>,
        scene: Scene,
        report: &Report,
    ) -> Result<ReplaySite> {
        if !self.add_tick(end, scene, &[]) {
            let error =
                Error::input(format!("the page shows a match of fewer than {MAX_TICKS} ticks"));
            return Err(error.hint("draw moments of this one with --export and --at"));
        }
        self.close_block();
        let Self { header, blocks, log, plots, partings, .. } = self;
        let failures = report.teams.iter().filter_map(|team| {
            Some(format!("{}: {}, {}", team.name, team.verdict, team.detail.as_ref()?))
        });
        let index = json!({
            "mode": header.mode, "seats": header.seats, "ticks": end.ticks(), "tick": end.setup().tick, "block": BLOCK_TICKS,
            "result": report.headline(), "failures": failures.collect::<Vec<_>>(), "log": log, "plots": plots, "partings": partings,
        });
        Ok(ReplaySite { index: index.to_string(), blocks })
    }
}

/// What the page fetches.
pub(crate) struct ReplaySite {
    index: String,
    blocks: Vec<Vec<u8>>,
}

impl ReplaySite {
    /// `path` is relative to the page.
    pub fn file(&self, path: &str) -> Option<Response> {
        let json = match path.strip_prefix("blocks/") {
            Some(block) => {
                zstd::decode_all(&self.blocks.get(block.parse::<usize>().ok()?)?[..]).ok()?
            }
            None => (path == "replay").then(|| self.index.clone().into_bytes())?,
        };
        Some(
            (
                [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")],
                json,
            )
                .into_response(),
        )
    }

    /// Serves the page for as long as the server is kept.
    pub fn serve(self, address: Option<SocketAddr>) -> Result<Server> {
        let site = Arc::new(self);
        let file =
            async move |Path(path): Path<String>| site.file(&path).ok_or(StatusCode::NOT_FOUND);
        Server::start(
            address,
            Router::new().route("/", page(REPLAY_HTML)).route("/{*path}", get(file)),
        )
    }
}
