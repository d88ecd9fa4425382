//! What goes on while a replay is played again: feeding a strategy, driving ghosts, exporting, and filling the page.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Arguments, Export, Haunting};
use crate::cli::interrupt;
use crate::cli::output::{note, show_log};
use crate::play::{Feeding, Match, Student};
use crate::replay::{Header, Notes, Picture, Playback};
use crate::strategy::{Entrant, printable};
use crate::view::ReplayPage;
use crate::world::{Error, Fault, Game, Result, Scene};

pub(super) struct Study<G: Game> {
    page: Option<ReplayPage>,
    /// With the strategy's name.
    feeding: Option<(String, Feeding<G>)>,
    haunting: Option<Haunting>,
    pub export: Option<Export>,
    stop: &'static AtomicBool,
}

/// With the flag that Ctrl-C sets.
type Page = (ReplayPage, &'static AtomicBool);

pub(super) fn scene<G: Game>(r#match: &Match<G, Playback>, haunting: Option<&Haunting>) -> Scene {
    haunting.map_or_else(|| r#match.scene(), |haunting| haunting.scene(r#match))
}

impl<G: Game> Study<G> {
    pub fn new(arguments: &Arguments, fed: Option<Entrant<G>>, header: &Header) -> Result<Self> {
        let mut page = (arguments.watch || arguments.listen.is_some())
            .then(|| ReplayPage::new(header.clone()));
        let feeding = fed.map(|Entrant { name, strategy }| {
            let seat = seat_to_feed::<G>(arguments.seat, &name, &header.seats)?;
            note(format_args!(
                "{name} is fed what seat {seat}, {}, saw.",
                printable(&header.seats[seat])
            ));
            page.iter_mut().for_each(|page| page.fed = Some((seat, name.clone())));
            Ok::<_, Error>((name, Feeding::new(strategy, seat)))
        });
        Ok(Self {
            feeding: feeding.transpose()?,
            page,
            haunting: arguments.haunting(header)?,
            export: arguments
                .export
                .as_deref()
                .map_or(Ok(None), |path| Export::open(path, header))?,
            stop: interrupt::catch()?,
        })
    }

    /// Says how the feeding went.
    pub fn finish(mut self, end: &Match<G, Playback>) -> Result<(Option<Page>, Option<Haunting>)> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Error::failure("interrupted"));
        }
        if let Some((name, feeding)) = &mut self.feeding {
            feeding.finish(end, &mut |notes| pass_on(name, &mut self.page, notes));
            let Feeding { seat, ticks, differences, fault, .. } = feeding;
            note(match differences.first() {
                None => format!("{name} answered {ticks} ticks as seat {seat} did."),
                Some(first) => format!(
                    "{name} answered {} of {ticks} ticks differently from seat {seat}, first at tick {first}.",
                    differences.len()
                ),
            });
            if let Some(Fault { verdict, detail, tick, .. }) = fault {
                note(format_args!("At tick {tick} its verdict was `{verdict}`: {detail}"));
            }
        }
        if let Some(haunting) = &mut self.haunting {
            haunting.catch_up(end);
            let partings =
                haunting.report.partings.iter().map(|parted| (parted.tick, parted.text.clone()));
            self.page.iter_mut().for_each(|page| page.add_ghosts(&haunting.gaps, partings.clone()));
        }
        Ok((self.page.map(|page| (page, self.stop)), self.haunting))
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

impl<G: Game> Student<G, Playback> for Study<G> {
    fn before_tick(&mut self, r#match: &Match<G, Playback>, actions: &[G::Action]) -> bool {
        if let Some((name, feeding)) = &mut self.feeding {
            feeding.feed(r#match, actions, self.stop, &mut |notes| {
                pass_on(name, &mut self.page, notes)
            });
        }
        self.haunting.iter_mut().for_each(|haunting| haunting.catch_up(r#match));
        self.export.iter_mut().for_each(|export| export.add(r#match, self.haunting.as_ref()));
        self.page.as_mut().is_none_or(|page| {
            page.add_tick(r#match, scene(r#match, self.haunting.as_ref()), actions)
        }) && !self.stop.load(Ordering::Relaxed)
    }

    /// No tick follows the view on which a strategy failed, and that is the one to debug.
    fn before_forfeit(&mut self, r#match: &Match<G, Playback>, seat: usize) {
        if let Some(page) = &mut self.page {
            self.haunting.iter_mut().for_each(|haunting| haunting.catch_up(r#match));
            page.note_forfeit(r#match, scene(r#match, self.haunting.as_ref()));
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
