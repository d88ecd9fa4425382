//! Passes each event of a replay to the jobs of a review: feeding a strategy, simulating ghosts,
//! exporting, and building the page.
//!
//! A *review* plays a replay again. To *feed* a strategy is to run it on what one seat (one player)
//! saw. *Ghosts* are simulated bodies that get the recorded commands. *Notes* are what a strategy
//! printed, drew and plotted.

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_core::{Error, Fault, Game, Match, Result};
use botfield_runtime::replay::{Notes, Playback, RecordedFrame, ReplayHeader};
use botfield_runtime::strategy::{Entrant, printable};
use botfield_runtime::{GhostComparison, ReplayObserver, StrategyFeed};
use tracing::info;

use super::export::ReplayExporter;
use super::ghost_scene::scene_with_ghosts;
use super::options::ReviewOptions;
use crate::replay_page::ReplayPageBuilder;
use crate::strategy_log::show_log;

/// The jobs of one review. Each is `None` unless it was asked for.
pub(super) struct ReviewObservers<'a, G: Game> {
    page: Option<ReplayPageBuilder>,
    /// The name of the strategy that is fed a seat's views, and its feed.
    strategy_feed: Option<(String, StrategyFeed<G>)>,
    ghosts: Option<GhostComparison>,
    pub exporter: Option<ReplayExporter>,
    stop: &'a AtomicBool,
}

impl<'a, G: Game> ReviewObservers<'a, G> {
    pub fn new(
        review: &ReviewOptions<'a>,
        fed_strategy: Option<Entrant<G>>,
        header: &ReplayHeader,
    ) -> Result<Self> {
        let mut page = review.makes_page.then(|| ReplayPageBuilder::new(header.clone()));
        let strategy_feed = fed_strategy.map(|Entrant { name, strategy }| {
            let seat = seat_to_feed::<G>(review.seat, &name, &header.seats)?;
            info!("{name} is fed what seat {seat}, {}, saw.", printable(&header.seats[seat]));
            page.iter_mut().for_each(|page| page.fed_strategy = Some((seat, name.clone())));
            Ok::<_, Error>((name, StrategyFeed::new(strategy, seat)))
        });
        Ok(Self {
            strategy_feed: strategy_feed.transpose()?,
            page,
            ghosts: review.ghost_comparison(header)?,
            exporter: review.export.map_or(Ok(None), |path| ReplayExporter::open(path, header))?,
            stop: review.stop,
        })
    }

    /// Prints how the fed strategy's actions compared, and returns the page and the ghosts.
    pub fn finish(
        mut self,
        end: &Match<G, Playback>,
    ) -> Result<(Option<ReplayPageBuilder>, Option<GhostComparison>)> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Error::failure("interrupted"));
        }
        if let Some((name, strategy_feed)) = &mut self.strategy_feed {
            strategy_feed.finish(end, &mut |notes| forward_notes(name, &mut self.page, notes));
            let StrategyFeed { seat, ticks, differences, fault, .. } = strategy_feed;
            info!(
                "{}",
                match differences.first() {
                    None => format!("{name} answered {ticks} ticks as seat {seat} did."),
                    Some(first) => format!(
                        "{name} answered {} of {ticks} ticks differently from seat {seat}, first at tick {first}.",
                        differences.len()
                    ),
                }
            );
            if let Some(Fault { verdict, detail, tick, .. }) = fault {
                info!("At tick {tick} its verdict was `{verdict}`: {detail}");
            }
        }
        if let Some(ghosts) = &mut self.ghosts {
            ghosts.catch_up(end);
            let divergences = ghosts
                .report
                .divergences
                .iter()
                .map(|divergence| (divergence.tick, divergence.text.clone()));
            self.page
                .iter_mut()
                .for_each(|page| page.add_ghosts(&ghosts.position_errors, divergences.clone()));
        }
        Ok((self.page, self.ghosts))
    }
}

/// Returns the seat to feed: the chosen one, or the one with the strategy's name, or else the only
/// one that isn't built in. The last rule helps when a strategy's file was renamed after its match.
fn seat_to_feed<G: Game>(chosen: Option<usize>, name: &str, seats: &[String]) -> Result<usize> {
    let is_built_in = |seat: &usize| G::built_ins().iter().any(|(known, _)| *known == seats[*seat]);
    let custom_seats: Vec<usize> = (0..seats.len()).filter(|seat| !is_built_in(seat)).collect();
    let cause = match (chosen.or(seats.iter().position(|seat| seat == name)), &custom_seats[..]) {
        (Some(seat), _) if seat < seats.len() => return Ok(seat),
        (None, [only]) => return Ok(*only),
        (Some(seat), _) => format!("the match has no seat {seat}"),
        (None, _) => format!("no seat of the match is called `{name}`"),
    };
    let listed: Vec<String> = seats
        .iter()
        .enumerate()
        .map(|(seat, name)| format!("{seat} for {}", printable(name)))
        .collect();
    Err(Error::input(cause).hint(format!("give --seat {}", listed.join(", or "))))
}

/// Prints the fed strategy's log, and adds its notes to the page.
fn forward_notes(name: &str, page: &mut Option<ReplayPageBuilder>, notes: Notes) {
    show_log(name, &notes.notebook.log);
    if let Some(page) = page {
        page.add_notes(notes);
    }
}

impl<G: Game> ReplayObserver<G, Playback> for ReviewObservers<'_, G> {
    /// Returns whether the replay should go on.
    fn before_tick(&mut self, r#match: &Match<G, Playback>, actions: &[G::Action]) -> bool {
        if let Some((name, strategy_feed)) = &mut self.strategy_feed {
            strategy_feed.feed(r#match, actions, self.stop, &mut |notes| {
                forward_notes(name, &mut self.page, notes)
            });
        }
        self.ghosts.iter_mut().for_each(|ghosts| ghosts.catch_up(r#match));
        self.exporter
            .iter_mut()
            .for_each(|exporter| exporter.add_tick(r#match, self.ghosts.as_ref()));
        self.page.as_mut().is_none_or(|page| {
            page.add_tick(r#match, scene_with_ghosts(r#match, self.ghosts.as_ref()), actions)
        }) && !self.stop.load(Ordering::Relaxed)
    }

    /// Passes on what a strategy saw when it failed and so forfeited. It gave no action for that
    /// view, but that is the one to debug.
    fn before_forfeit(&mut self, r#match: &Match<G, Playback>, seat: usize) {
        if let Some(page) = &mut self.page {
            self.ghosts.iter_mut().for_each(|ghosts| ghosts.catch_up(r#match));
            page.capture_before_forfeit(r#match, scene_with_ghosts(r#match, self.ghosts.as_ref()));
        }
        if let Some((name, strategy_feed)) =
            self.strategy_feed.as_mut().filter(|(_, strategy_feed)| strategy_feed.seat == seat)
        {
            strategy_feed.feed(r#match, &[], self.stop, &mut |notes| {
                forward_notes(name, &mut self.page, notes)
            });
            strategy_feed.has_forfeited = true;
        }
    }

    fn on_frame(&mut self, picture: RecordedFrame) {
        if let Some(exporter) = &mut self.exporter {
            exporter.add_picture(picture);
        }
    }

    /// Adds recorded notes to the page, unless a fed strategy's notes replace them.
    fn noted(&mut self, notes: Notes) {
        let is_replaced = self
            .strategy_feed
            .as_ref()
            .is_some_and(|(_, strategy_feed)| strategy_feed.seat == notes.seat);
        if let (Some(page), false) = (&mut self.page, is_replaced) {
            page.add_notes(notes);
        }
    }
}
