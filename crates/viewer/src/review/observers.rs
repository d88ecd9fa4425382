//! What goes on while a replay is played again: feeding a strategy, driving ghosts, exporting, and filling the page.

use std::sync::atomic::{AtomicBool, Ordering};

use botfield_core::{Error, Fault, Game, Match, Result, Scene};
use botfield_runtime::replay::{Notes, Picture, Playback, ReplayHeader};
use botfield_runtime::strategy::{Entrant, printable};
use botfield_runtime::{GhostComparison, ReplayObserver, StrategyFeed};
use tracing::info;

use super::Review;
use super::export::Export;
use crate::ReplayPage;
use crate::terminal::show_log;

pub(super) struct ReviewObservers<'a, G: Game> {
    page: Option<ReplayPage>,
    /// With the strategy's name.
    feeding: Option<(String, StrategyFeed<G>)>,
    ghosts: Option<GhostComparison>,
    pub export: Option<Export>,
    stop: &'a AtomicBool,
}

pub(super) fn scene<G: Game>(
    r#match: &Match<G, Playback>,
    ghosts: Option<&GhostComparison>,
) -> Scene {
    ghosts.map_or_else(|| r#match.scene(), |ghosts| ghosts.scene(r#match))
}

impl<'a, G: Game> ReviewObservers<'a, G> {
    pub fn new(
        review: &Review<'a>,
        fed: Option<Entrant<G>>,
        header: &ReplayHeader,
    ) -> Result<Self> {
        let mut page = review.makes_page.then(|| ReplayPage::new(header.clone()));
        let feeding = fed.map(|Entrant { name, strategy }| {
            let seat = seat_to_feed::<G>(review.seat, &name, &header.seats)?;
            info!("{name} is fed what seat {seat}, {}, saw.", printable(&header.seats[seat]));
            page.iter_mut().for_each(|page| page.fed = Some((seat, name.clone())));
            Ok::<_, Error>((name, StrategyFeed::new(strategy, seat)))
        });
        Ok(Self {
            feeding: feeding.transpose()?,
            page,
            ghosts: review.ghosts(header)?,
            export: review.export.map_or(Ok(None), |path| Export::open(path, header))?,
            stop: review.stop,
        })
    }

    /// Says how the feeding went.
    pub fn finish(
        mut self,
        end: &Match<G, Playback>,
    ) -> Result<(Option<ReplayPage>, Option<GhostComparison>)> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Error::failure("interrupted"));
        }
        if let Some((name, feeding)) = &mut self.feeding {
            feeding.finish(end, &mut |notes| pass_on(name, &mut self.page, notes));
            let StrategyFeed { seat, ticks, differences, fault, .. } = feeding;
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
            let partings =
                ghosts.report.partings.iter().map(|parted| (parted.tick, parted.text.clone()));
            self.page.iter_mut().for_each(|page| page.add_ghosts(&ghosts.gaps, partings.clone()));
        }
        Ok((self.page, self.ghosts))
    }
}

/// A file is often renamed between a match and its study, but a built-in strategy has no file.
fn seat_to_feed<G: Game>(chosen: Option<usize>, name: &str, seats: &[String]) -> Result<usize> {
    let is_built_in = |seat: &usize| G::built_ins().iter().any(|(known, _)| *known == seats[*seat]);
    let others: Vec<usize> = (0..seats.len()).filter(|seat| !is_built_in(seat)).collect();
    let cause = match (chosen.or(seats.iter().position(|seat| seat == name)), &others[..]) {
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

fn pass_on(name: &str, page: &mut Option<ReplayPage>, notes: Notes) {
    show_log(name, &notes.notebook.log);
    if let Some(page) = page {
        page.add_notes(notes);
    }
}

impl<G: Game> ReplayObserver<G, Playback> for ReviewObservers<'_, G> {
    fn before_tick(&mut self, r#match: &Match<G, Playback>, actions: &[G::Action]) -> bool {
        if let Some((name, feeding)) = &mut self.feeding {
            feeding.feed(r#match, actions, self.stop, &mut |notes| {
                pass_on(name, &mut self.page, notes)
            });
        }
        self.ghosts.iter_mut().for_each(|ghosts| ghosts.catch_up(r#match));
        self.export.iter_mut().for_each(|export| export.add(r#match, self.ghosts.as_ref()));
        self.page.as_mut().is_none_or(|page| {
            page.add_tick(r#match, scene(r#match, self.ghosts.as_ref()), actions)
        }) && !self.stop.load(Ordering::Relaxed)
    }

    /// No tick follows the view on which a strategy failed, and that is the one to debug.
    fn before_forfeit(&mut self, r#match: &Match<G, Playback>, seat: usize) {
        if let Some(page) = &mut self.page {
            self.ghosts.iter_mut().for_each(|ghosts| ghosts.catch_up(r#match));
            page.note_forfeit(r#match, scene(r#match, self.ghosts.as_ref()));
        }
        if let Some((name, feeding)) =
            self.feeding.as_mut().filter(|(_, feeding)| feeding.seat == seat)
        {
            feeding
                .feed(r#match, &[], self.stop, &mut |notes| pass_on(name, &mut self.page, notes));
            feeding.is_out = true;
        }
    }

    fn pictured(&mut self, picture: Picture) {
        if let Some(export) = &mut self.export {
            export.add_picture(picture);
        }
    }

    /// The notes of a strategy that is fed take the place of those that were recorded.
    fn noted(&mut self, notes: Notes) {
        let is_replaced =
            self.feeding.as_ref().is_some_and(|(_, feeding)| feeding.seat == notes.seat);
        if let (Some(page), false) = (&mut self.page, is_replaced) {
            page.add_notes(notes);
        }
    }
}
