//! Builds the data for a replay's web page: an index with the log and the plots, and every tick in
//! compressed blocks.
//!
//! A seat is one player's place in the match. A strategy's *notes* are what it printed, drew and
//! plotted. A *ghost* is a simulated body that gets a real one's commands, to compare the two.

use std::collections::VecDeque;

use botfield_core::{
    Error, Event, EventKind, Game, IEnvironment, Mark, Match, Note, Report, Result, Scene, Size,
};
use botfield_runtime::ReplayObserver;
use botfield_runtime::replay::{Notes, Playback, ReplayHeader};
use serde::Serialize;
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};
use xxhash_rust::xxh64::Xxh64;

use crate::event_tracker::EventTracker;
use crate::replay_site::ReplaySite;
use crate::scoreboard::{Scoreboard, seat_titles};

/// How many ticks the page fetches at a time.
const BLOCK_TICKS: usize = 100;
/// How many of the newest ticks stay uncompressed, so that drawings can still be added from a
/// strategy that answers some ticks late. Under the usual time limits, a strategy forfeits long
/// before it is this late.
const UNCOMPRESSED_TICKS: usize = 500;
/// The longest match that the page shows, which is an hour and a half of a duel. There is a limit
/// because the page holds every point of every plot.
const MAX_TICKS: u64 = 270_000;
/// How many of the strategies' plots a page shows. Any more are ignored.
pub(crate) const MAX_PLOTS: usize = 32;
/// How many events are marked on the timeline. Any more are left out.
const MAX_HIGHLIGHTS: usize = 2000;
/// The fastest of zstd's ordinary levels.
const COMPRESSION_LEVEL: i32 = 1;

/// Observes a replay as it is played again, and builds a [`ReplaySite`] from it.
pub struct ReplayPageBuilder {
    header: ReplayHeader,
    scoreboard: Scoreboard,
    /// The finished blocks. Each is a JSON array, compressed because a tick takes several
    /// kilobytes.
    blocks: Vec<Vec<u8>>,
    /// The ticks that aren't in a block yet.
    frames: VecDeque<TickFrame>,
    /// Each seat's drawings for the next tick.
    pending_drawings: Vec<Vec<Note>>,
    /// The next tick as it was before a seat forfeited in it.
    before_forfeit: Option<TickFrame>,
    /// The seat and the name of a strategy that `--feed` runs on what that seat saw. Its notes
    /// replace the recorded ones.
    pub(crate) fed_strategy: Option<(usize, String)>,
    /// The tick, the seat and the text of each line that a strategy printed.
    log: Vec<(u64, usize, String)>,
    plots: Vec<Plot>,
    /// The tick and the description of each divergence between a body and its simulated ghost.
    divergences: Vec<(u64, String)>,
    event_tracker: EventTracker,
    /// The tick and the team of each event on the timeline, and whether it is more than a hit.
    highlights: Vec<(u64, Option<usize>, bool)>,
}

/// What the page shows for one tick.
#[derive(Serialize)]
struct TickFrame {
    /// The scoreboard, as JSON.
    standing: Option<Box<RawValue>>,
    scene: Scene,
    events: Vec<Event>,
    seats: Vec<SeatFrame>,
}

/// What one seat's strategy saw, answered and drew in a tick.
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

/// One value over time.
#[derive(Serialize)]
struct Plot {
    /// The seat that plotted it, or `None` for a plot that is shown with every seat.
    seat: Option<usize>,
    name: String,
    /// Each point is a tick and a value.
    points: Vec<(u64, f64)>,
}

impl ReplayPageBuilder {
    /// Starts an empty page for the replay that has this header.
    pub fn new(header: ReplayHeader) -> Self {
        Self {
            pending_drawings: vec![Vec::new(); header.seats.len()],
            scoreboard: Scoreboard::default(),
            header,
            blocks: Vec::new(),
            frames: VecDeque::new(),
            before_forfeit: None,
            fed_strategy: None,
            log: Vec::new(),
            plots: Vec::new(),
            divergences: Vec::new(),
            event_tracker: EventTracker::default(),
            highlights: Vec::new(),
        }
    }

    /// Adds what a strategy printed, plotted and drew.
    pub(crate) fn add_notes(&mut self, Notes { seat, tick, notebook }: Notes) {
        if seat >= self.pending_drawings.len() {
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
            None => self.pending_drawings[seat].extend(drawings),
        }
    }

    /// Adds the comparison with the simulated ghosts. `distances` has each tick's largest distance
    /// between a body and its ghost, in metres.
    pub(crate) fn add_ghosts(
        &mut self,
        distances: &[(u64, f64)],
        divergences: impl Iterator<Item = (u64, String)>,
    ) {
        let points =
            distances.iter().map(|(tick, metres)| (*tick, (metres * 1000.0).round())).collect();
        self.plots.push(Plot { seat: None, name: "Millimetres from the ghosts".into(), points });
        self.divergences = divergences.collect();
    }

    /// Adds the match's current state, and the seats' actions for it. Returns false once the match
    /// has reached [`MAX_TICKS`].
    pub(crate) fn add_tick<G: Game, E: IEnvironment>(
        &mut self,
        r#match: &Match<G, E>,
        scene: Scene,
        actions: &[G::Action],
    ) -> bool {
        let mut frame =
            self.before_forfeit.take().unwrap_or_else(|| self.capture_frame(r#match, scene));
        for (index, (seat, notes)) in
            frame.seats.iter_mut().zip(&mut self.pending_drawings).enumerate()
        {
            seat.action = to_raw_value(&actions.get(index)).ok();
            seat.draw(notes.drain(..), frame.scene.size);
        }
        for Event { kind, team, .. } in self.event_tracker.take_new(&frame.events) {
            let is_major = matches!(kind, EventKind::Kill | EventKind::Goal | EventKind::Round);
            if (is_major || kind == EventKind::Hit) && self.highlights.len() < MAX_HIGHLIGHTS {
                self.highlights.push((r#match.ticks(), team, is_major));
            }
        }
        self.frames.push_back(frame);
        if self.frames.len() == BLOCK_TICKS + UNCOMPRESSED_TICKS {
            self.compress_block();
        }
        r#match.ticks() < MAX_TICKS
    }

    /// Keeps the current state for the next tick. A forfeit removes robots at once, but the page
    /// should show the tick as the strategies saw it.
    pub(crate) fn capture_before_forfeit<G: Game, E: IEnvironment>(
        &mut self,
        r#match: &Match<G, E>,
        scene: Scene,
    ) {
        if self.before_forfeit.is_none() {
            self.before_forfeit = Some(self.capture_frame(r#match, scene));
        }
    }

    fn capture_frame<G: Game, E: IEnvironment>(
        &mut self,
        r#match: &Match<G, E>,
        mut scene: Scene,
    ) -> TickFrame {
        let seat = |seat| SeatFrame {
            view: to_raw_value(r#match.view(seat)).ok(),
            action: None,
            drawings: Vec::new(),
        };
        let seconds = r#match.ticks() as f64 * r#match.setup().tick;
        let game = r#match.game();
        let names = self.header.team_names(game);
        names.write_into(&mut scene);
        let poses = r#match.sensed().bodies.iter().map(|body| body.pose_without_lead());
        TickFrame {
            standing: to_raw_value(&self.scoreboard.standing(game, &names, seconds)).ok(),
            scene,
            events: game.events(None, &poses.collect::<Vec<_>>()),
            seats: (0..self.pending_drawings.len()).map(seat).collect(),
        }
    }

    /// Moves the oldest uncompressed ticks into a new block.
    fn compress_block(&mut self) {
        let block: Vec<TickFrame> =
            self.frames.drain(..BLOCK_TICKS.min(self.frames.len())).collect();
        let json = serde_json::to_vec(&block).unwrap_or_default();
        self.blocks.push(zstd::encode_all(&json[..], COMPRESSION_LEVEL).unwrap_or_default());
    }

    /// Adds the end of the match, and returns all the data for the page. It fails if the match is
    /// too long.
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
            self.compress_block();
        }
        let Self { header, blocks, log, plots, divergences, fed_strategy, highlights, .. } = self;
        let failures = report.teams.iter().zip(report.team_names()).filter_map(|(team, name)| {
            Some(format!("{name}: {}, {}", team.verdict, team.detail.as_ref()?))
        });
        let mut index = json!({
            "mode": header.mode,
            "seats": header.seats,
            "titles": seat_titles(end.game(), &header.seats),
            "sides": Vec::from_iter(end.game().seats().iter().map(|seat| seat.team)),
            "winner": report.winner,
            "ticks": end.ticks(),
            "tick": end.setup().tick,
            "block": BLOCK_TICKS,
            "result": report.headline(),
            "failures": failures.collect::<Vec<_>>(),
            "highlights": highlights,
            "log": log,
            "plots": plots,
            "partings": divergences,
            "fed": fed_strategy.map(|(seat, name)| json!({ "seat": seat, "name": name })),
        });
        let mut hash = Xxh64::new(0);
        blocks.iter().chain([&index.to_string().into_bytes()]).for_each(|bytes| hash.update(bytes));
        let id = format!("{:016x}", hash.digest());
        index["id"] = id.clone().into();
        Ok(ReplaySite { id, index: index.to_string(), blocks })
    }
}

impl<G: Game> ReplayObserver<G, Playback> for ReplayPageBuilder {
    fn before_tick(&mut self, r#match: &Match<G, Playback>, actions: &[G::Action]) -> bool {
        self.add_tick(r#match, r#match.scene(), actions)
    }

    fn before_forfeit(&mut self, r#match: &Match<G, Playback>, _: usize) {
        self.capture_before_forfeit(r#match, r#match.scene());
    }

    fn noted(&mut self, notes: Notes) {
        self.add_notes(notes);
    }
}
