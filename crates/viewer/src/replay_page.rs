//! The replay's page: an index with the log and the plots, and every tick in blocks.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use botfield_core::{Error, Game, IEnvironment, Mark, Match, Note, Report, Result, Scene, Size};
use botfield_runtime::ReplayObserver;
use botfield_runtime::replay::{Notes, Playback, ReplayHeader};
use serde::Serialize;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};
use xxhash_rust::xxh64::Xxh64;

use super::WebServer;
use super::scoreboard::Scoreboard;
use super::server::page;

pub const REPLAY_HTML: &str = include_str!("../../../resources/web/replay.html");
const BLOCK_TICKS: usize = 100;
/// The ticks that stay open for a late strategy's drawings. Under the usual limits it is out long before.
const OPEN_TICKS: usize = 500;
/// An hour and a half of a duel. The page holds every point of every plot.
const MAX_TICKS: u64 = 270_000;
pub(super) const MAX_PLOTS: usize = 32;

pub struct ReplayPage {
    header: ReplayHeader,
    scoreboard: Scoreboard,
    /// JSON arrays, compressed, since a tick takes several kilobytes.
    blocks: Vec<Vec<u8>>,
    /// The ticks after those.
    frames: VecDeque<Frame>,
    /// Each seat's, for the next tick.
    drawings: Vec<Vec<Note>>,
    /// The next tick as it was before a seat forfeited in it.
    before_forfeit: Option<Frame>,
    /// The seat whose log and drawings are those of a strategy that was fed, and that one's name.
    pub fed: Option<(usize, String)>,
    log: Vec<(u64, usize, String)>,
    plots: Vec<Plot>,
    partings: Vec<(u64, String)>,
}

/// One tick.
#[derive(Serialize)]
struct Frame {
    standing: Option<Box<RawValue>>,
    scene: Scene,
    seats: Vec<SeatFrame>,
}

#[derive(Serialize)]
struct SeatFrame {
    view: Option<Box<RawValue>>,
    action: Option<Box<RawValue>>,
    drawings: Vec<Mark>,
}

impl SeatFrame {
    fn draw(&mut self, notes: impl Iterator<Item = Note>, size: Size) {
        let mut drawn = Scene { size, marks: std::mem::take(&mut self.drawings) };
        notes.for_each(|note| note.draw(&mut drawn));
        self.drawings = drawn.marks;
    }
}

#[derive(Serialize)]
struct Plot {
    /// None for one that is shown with every seat.
    seat: Option<usize>,
    name: String,
    points: Vec<(u64, f64)>,
}

impl ReplayPage {
    pub fn new(header: ReplayHeader) -> Self {
        Self {
            drawings: vec![Vec::new(); header.seats.len()],
            scoreboard: Scoreboard::new(&header.seats),
            header,
            blocks: Vec::new(),
            frames: VecDeque::new(),
            before_forfeit: None,
            fed: None,
            log: Vec::new(),
            plots: Vec::new(),
            partings: Vec::new(),
        }
    }

    pub fn add_notes(&mut self, Notes { seat, tick, notebook }: Notes) {
        if seat >= self.drawings.len() {
            return;
        }
        let mut drawings = Vec::new();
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
        // A late strategy's notes come after the tick that they belong to.
        let Some(index) = (tick as usize).checked_sub(self.blocks.len() * BLOCK_TICKS) else {
            return;
        };
        match self.frames.get_mut(index) {
            Some(frame) => frame.seats[seat].draw(drawings.into_iter(), frame.scene.size),
            None => self.drawings[seat].extend(drawings),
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
        let mut frame = self.before_forfeit.take().unwrap_or_else(|| self.frame(r#match, scene));
        for (index, (seat, notes)) in frame.seats.iter_mut().zip(&mut self.drawings).enumerate() {
            seat.action = to_raw_value(&actions.get(index)).ok();
            seat.draw(notes.drain(..), frame.scene.size);
        }
        self.frames.push_back(frame);
        if self.frames.len() == BLOCK_TICKS + OPEN_TICKS {
            self.close_block();
        }
        r#match.ticks() < MAX_TICKS
    }

    /// A forfeit takes robots out at once. The page shows that tick as the strategies saw it.
    pub fn note_forfeit<G: Game, E: IEnvironment>(&mut self, r#match: &Match<G, E>, scene: Scene) {
        if self.before_forfeit.is_none() {
            self.before_forfeit = Some(self.frame(r#match, scene));
        }
    }

    fn frame<G: Game, E: IEnvironment>(&mut self, r#match: &Match<G, E>, scene: Scene) -> Frame {
        let seat = |seat| SeatFrame {
            view: to_raw_value(r#match.view(seat)).ok(),
            action: None,
            drawings: Vec::new(),
        };
        let standing = to_raw_value(&self.scoreboard.standing(r#match.game())).ok();
        Frame { standing, scene, seats: (0..self.drawings.len()).map(seat).collect() }
    }

    fn close_block(&mut self) {
        let block: Vec<Frame> = self.frames.drain(..BLOCK_TICKS.min(self.frames.len())).collect();
        let json = serde_json::to_vec(&block).unwrap_or_default();
        self.blocks.push(zstd::encode_all(&json[..], 1).unwrap_or_default());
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
        while !self.frames.is_empty() {
            self.close_block();
        }
        let Self { header, blocks, log, plots, partings, fed, .. } = self;
        let failures = report.teams.iter().filter_map(|team| {
            Some(format!("{}: {}, {}", team.name, team.verdict, team.detail.as_ref()?))
        });
        let mut index = json!({
            "mode": header.mode, "seats": header.seats, "ticks": end.ticks(), "tick": end.setup().tick, "block": BLOCK_TICKS,
            "result": report.headline(), "failures": failures.collect::<Vec<_>>(), "log": log, "plots": plots, "partings": partings,
            "fed": fed.map(|(seat, name)| json!({ "seat": seat, "name": name })),
        });
        let mut hash = Xxh64::new(0);
        blocks.iter().chain([&index.to_string().into_bytes()]).for_each(|bytes| hash.update(bytes));
        let id = format!("{:016x}", hash.digest());
        index["id"] = id.clone().into();
        Ok(ReplaySite { id, index: index.to_string(), blocks })
    }
}

/// What the page fetches.
pub struct ReplaySite {
    /// It is in each block's path, so that an open page never gets those of a later replay on the same port.
    id: String,
    index: String,
    blocks: Vec<Vec<u8>>,
}

impl ReplaySite {
    /// `path` is relative to the page.
    pub fn file(&self, path: &str) -> Option<Response> {
        let json = match path {
            "replay" => self.index.clone().into_bytes(),
            "id" => json!(self.id).to_string().into_bytes(),
            _ => {
                let block: usize =
                    path.strip_prefix(&format!("blocks/{}/", self.id))?.parse().ok()?;
                zstd::decode_all(&self.blocks.get(block)?[..]).ok()?
            }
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
    pub fn serve(self, address: Option<SocketAddr>) -> Result<WebServer> {
        let site = Arc::new(self);
        let file =
            async move |Path(path): Path<String>| site.file(&path).ok_or(StatusCode::NOT_FOUND);
        WebServer::start(
            address,
            Router::new().route("/", page(REPLAY_HTML)).route("/{*path}", get(file)),
        )
    }
}

impl<G: Game> ReplayObserver<G, Playback> for ReplayPage {
    fn before_tick(&mut self, r#match: &Match<G, Playback>, actions: &[G::Action]) -> bool {
        self.add_tick(r#match, r#match.scene(), actions)
    }

    fn before_forfeit(&mut self, r#match: &Match<G, Playback>, _: usize) {
        self.note_forfeit(r#match, r#match.scene());
    }

    fn noted(&mut self, notes: Notes) {
        self.add_notes(notes);
    }
}
