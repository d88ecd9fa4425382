//! One match of a batch: learners' actions go in, and observations and rewards come out.

use std::time::Duration;

use super::{Frames, Layout, Options};
use crate::games::Listing;
use crate::motion::Profile;
use crate::play::Match;
use crate::sim::Simulator;
use crate::world::{
    BuiltIn, Error, Fault, Playable, Random, Result, Scene, Senses, Sight, Strategy,
};

/// What the matches of a batch share.
pub(super) struct School<G: Playable> {
    pub layout: Layout,
    /// Whether a match that ends is followed by the next.
    pub restarts: bool,
    grounds: Vec<Ground<G>>,
    vary: f64,
    /// The usual casting, and the one with sides swapped, if they take turns.
    castings: Vec<Casting<G>>,
    repeat: u32,
    /// The terms that count, with their weights.
    terms: Vec<(usize, f64)>,
}

struct Ground<G: Playable> {
    profile: Profile,
    settings: G::Settings,
    senses: Box<dyn Senses<G>>,
}

struct Casting<G> {
    /// Each with its seat.
    learners: Vec<(usize, usize)>,
    /// By seat, for the units that no learner has.
    built_ins: Vec<Option<BuiltIn<G>>>,
}

pub(super) struct Episode<G: Playable> {
    pub seed: u64,
    /// How many came before it in its place.
    pub number: usize,
    r#match: Match<G, Simulator>,
    ground: usize,
    casting: usize,
    strategies: Vec<Option<Box<dyn Strategy<G>>>>,
    actions: Vec<G::Action>,
    /// By learner: its weighted terms, so far.
    totals: Vec<f64>,
}

fn one_of<'a, T>(
    what: &str,
    name: &str,
    all: impl Iterator<Item = (&'a str, T)> + Clone,
) -> Result<T> {
    let found =
        all.clone().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, item)| item);
    found.ok_or_else(|| {
        let names: Vec<&str> = all.map(|(name, _)| name).collect();
        Error::input(format!("there is no {what} called `{name}`"))
            .hint(format!("use one of: {}", names.join(", ")))
    })
}

fn failed(fault: Fault) -> Error {
    Error::failure(fault.detail)
}

impl<G: Playable> Casting<G> {
    fn new(options: &Options, game: &G, is_swapped: bool) -> Result<Self> {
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

impl<G: Playable> School<G> {
    pub fn new(options: &Options, listing: &Listing<G>) -> Result<Self> {
        options.check()?;
        let (sight, mut games) =
            (Sight::named(&options.observation).map_err(Error::input)?, options.games(listing)?);
        let (mut grounds, mut tick) = (Vec::new(), 0.0);
        for (profile, game) in &mut games {
            let (setup, mut profile) = (game.reset(0)?, profile.clone());
            profile.take_values_of(&setup);
            grounds.push(Ground {
                profile,
                settings: game.settings().clone(),
                senses: game.senses(sight),
            });
            tick = setup.tick;
        }
        let (game, (numbers, side)) = (&games[0].1, grounds[0].senses.shape());
        let sides = [false, true].into_iter().take(1 + usize::from(options.swap_sides));
        let castings: Vec<_> = sides
            .map(|is_swapped| Casting::new(options, game, is_swapped))
            .collect::<Result<_>>()?;
        let term = |name: &str| {
            one_of("term of the reward", name, G::REWARDS.iter().map(|(name, _)| *name).zip(0..))
        };
        Ok(Self {
            layout: Layout {
                count: options.count,
                agents: castings[0]
                    .learners
                    .iter()
                    .map(|(unit, _)| game.agent_name(*unit))
                    .collect(),
                actions: G::ACTIONS,
                shaping: G::REWARDS.into(),
                step: tick * f64::from(options.repeat),
                family: G::FAMILY,
                numbers,
                side,
            },
            terms: match &options.rewards {
                Some(weights) => weights
                    .iter()
                    .map(|(name, weight)| Ok((term(name)?, *weight)))
                    .collect::<Result<_>>()?,
                None => G::REWARDS.iter().map(|(_, weight)| *weight).enumerate().collect(),
            },
            restarts: options.restarts,
            vary: options.vary,
            repeat: options.repeat,
            grounds,
            castings,
        })
    }

    pub fn begin(&self, seed: u64, number: usize) -> Result<Episode<G>> {
        let mut random = Random::new(seed, "profiles");
        // From match to match the seed grows by the count, and the sides change whatever that is.
        let (ground, casting) = (
            (random.bits() % self.grounds.len() as u64) as usize,
            (seed as usize).wrapping_add(number * (1 + self.layout.count)) % self.castings.len(),
        );
        let (Ground { profile, settings, .. }, built_ins) =
            (&self.grounds[ground], &self.castings[casting].built_ins);
        let simulator = match self.vary {
            0.0 => Simulator::new(profile.clone()),
            most => Simulator::mistaken(
                profile.off_by(|value, _| value * random.between(-most, most)),
                profile.clone(),
            ),
        };
        let r#match = Match::new(G::new(settings.clone(), built_ins.len())?, simulator, seed)?;
        let mut strategies: Vec<_> =
            built_ins.iter().map(|built_in| built_in.map(|(_, create)| create())).collect();
        for (seat, strategy) in strategies.iter_mut().enumerate() {
            strategy
                .iter_mut()
                .try_for_each(|strategy| strategy.start(&r#match.briefing(seat)))
                .map_err(failed)?;
        }
        let totals = self.castings[casting]
            .learners
            .iter()
            .map(|(unit, _)| self.total(&r#match, *unit))
            .collect();
        Ok(Episode {
            seed,
            number,
            r#match,
            ground,
            casting,
            strategies,
            actions: vec![G::Action::default(); built_ins.len()],
            totals,
        })
    }

    fn total(&self, r#match: &Match<G, Simulator>, unit: usize) -> f64 {
        self.terms
            .iter()
            .map(|(term, weight)| weight * r#match.game().tally(*term, unit, r#match.sensed()))
            .sum()
    }
}

impl<G: Playable> Episode<G> {
    pub fn step(
        &mut self,
        school: &School<G>,
        values: &[f32],
        frames: &mut Frames<'_>,
    ) -> Result<()> {
        let (learners, mut outcome) = (&school.castings[self.casting].learners, None);
        for _ in 0..school.repeat {
            for (seat, (strategy, action)) in
                self.strategies.iter_mut().zip(&mut self.actions).enumerate()
            {
                match strategy {
                    Some(strategy) => {
                        _ = strategy
                            .decide(self.r#match.view(seat), action, Duration::ZERO)
                            .map_err(failed)?
                    }
                    None => G::clear(action),
                }
            }
            for ((unit, seat), values) in learners.iter().zip(values.chunks_exact(G::ACTIONS)) {
                G::command(*unit, values, &mut self.actions[*seat]);
            }
            self.r#match.step(&self.actions)?;
            outcome = self.r#match.outcome();
            if outcome.is_some() {
                break;
            }
        }
        frames.dones[0] = outcome.is_some();
        for (index, (unit, seat)) in learners.iter().enumerate() {
            let (total, team) =
                (school.total(&self.r#match, *unit), self.r#match.game().seats()[*seat].team);
            frames.rewards[index] =
                (total - std::mem::replace(&mut self.totals[index], total)) as f32;
            frames.outcomes[index] = outcome
                .and_then(|outcome| outcome.winner)
                .map_or(0, |winner| if winner == team { 1 } else { -1 });
        }
        Ok(())
    }

    pub fn observe(&self, school: &School<G>, frames: &mut Frames<'_>) {
        let (senses, Layout { numbers, side, .. }) =
            (&school.grounds[self.ground].senses, &school.layout);
        for (index, (unit, seat)) in school.castings[self.casting].learners.iter().enumerate() {
            let picture = &mut frames.pictures[index * 3 * side * side..][..3 * side * side];
            senses.observe(
                self.r#match.view(*seat),
                *unit,
                &mut frames.numbers[index * numbers..][..*numbers],
                picture,
            );
        }
    }

    pub fn scene(&self) -> Scene {
        self.r#match.scene()
    }
}
