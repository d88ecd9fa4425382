//! What the matches of a batch share.

use botfield_control::Profile;
use botfield_core::{
    Error, GameDefinition, Learnable, Match, ObservationEncoder, ObservationKind, Playable, Result,
};
use botfield_sim::Simulator;

use super::BatchLayout;
use super::casting::Casting;
use super::options::{BatchOptions, one_of};

pub(super) struct School<G: Playable + Learnable> {
    pub layout: BatchLayout,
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
pub(super) struct Ground<G: Playable + Learnable> {
    pub profile: Profile,
    pub settings: G::Settings,
    pub senses: Box<dyn ObservationEncoder<G>>,
}

impl<G: Playable + Learnable> School<G> {
    pub fn new(options: &BatchOptions, definition: &GameDefinition<G>) -> Result<Self> {
        options.check()?;
        let (sight, mut games) = (
            ObservationKind::named(&options.observation).map_err(Error::input)?,
            options.games(definition)?,
        );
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
            layout: BatchLayout {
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
