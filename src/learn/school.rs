//! What the matches of a batch share.

use super::Layout;
use super::casting::Casting;
use super::options::{Options, one_of};
use crate::games::Listing;
use crate::motion::Profile;
use crate::play::Match;
use crate::sim::Simulator;
use crate::world::{Error, Playable, Result, Senses, Sight};

pub(super) struct School<G: Playable> {
    pub layout: Layout,
    /// Whether a match that ends is followed by the next.
    pub restarts: bool,
    pub grounds: Vec<Ground<G>>,
    pub vary: f64,
    /// The usual casting, and the one with sides swapped, if they take turns.
    pub castings: Vec<Casting<G>>,
    pub repeat: u32,
    /// The terms that count, with their weights.
    terms: Vec<(usize, f64)>,
}

/// A profile, and the game that its measurements give.
pub(super) struct Ground<G: Playable> {
    pub profile: Profile,
    pub settings: G::Settings,
    pub senses: Box<dyn Senses<G>>,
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

    /// A unit's weighted terms, so far.
    pub fn total(&self, r#match: &Match<G, Simulator>, unit: usize) -> f64 {
        self.terms
            .iter()
            .map(|(term, weight)| weight * r#match.game().tally(*term, unit, r#match.sensed()))
            .sum()
    }
}
