//! Which units learn, and which built-in strategies play the rest.

use botfield_core::{BuiltIn, Learnable, Playable, Result};

use super::options::{BatchOptions, one_of};

pub(super) struct Casting<G> {
    /// Each with its seat.
    pub learners: Vec<(usize, usize)>,
    /// By seat, for the units that no learner has.
    pub built_ins: Vec<Option<BuiltIn<G>>>,
}

impl<G: Playable + Learnable> Casting<G> {
    pub fn new(options: &BatchOptions, game: &G, is_swapped: bool) -> Result<Self> {
        let seats = game.seats();
        let all = seats
            .iter()
            .enumerate()
            .flat_map(|(index, seat)| (0..seat.units.len()).map(move |place| (index, place)));
        let names: Vec<String> =
            all.clone().map(|(seat, place)| game.agent_name(seats[seat].units[place])).collect();
        let chosen: Vec<_> = match (&options.agent, &options.opponent) {
            (Some(name), _) if name.is_empty() => vec![(0, 0)],
            (Some(name), _) => {
                vec![one_of("agent", name, names.iter().map(String::as_str).zip(all))?]
            }
            (None, Some(_)) => all.filter(|(seat, _)| *seat == 0).collect(),
            (None, None) => all.collect(),
        };
        let moved = chosen
            .into_iter()
            .map(|(seat, place)| ((seat + usize::from(is_swapped)) % seats.len(), place));
        let learners: Vec<_> =
            moved.map(|(seat, place)| (seats[seat].units[place], seat)).collect();
        let built_in = |name: &str| {
            one_of(
                "built-in strategy",
                name,
                G::built_ins().iter().map(|built_in| (built_in.0, *built_in)),
            )
        };
        let built_ins = seats.iter().enumerate().map(|(index, seat)| {
            match learners.iter().filter(|(_, seat)| *seat == index).count() {
                0 => built_in(options.opponent.as_deref().unwrap_or("random")).map(Some),
                some if some < seat.units.len() => built_in(&options.teammates).map(Some),
                _ => Ok(None),
            }
        });
        Ok(Self { built_ins: built_ins.collect::<Result<_>>()?, learners })
    }
}
