//! The configuration that all the episodes of a batch share.

use botfield_control::Profile;
use botfield_core::{
    Error, GameDefinition, Learnable, Match, ObservationEncoder, ObservationKind, Playable, Result,
};
use botfield_sim::Simulator;

use super::layout::BatchLayout;
use super::options::{BatchOptions, find_named};
use super::seat_assignment::SeatAssignment;

/// A batch's options, checked and resolved for one game.
pub(super) struct BatchConfig<G: Playable + Learnable> {
    pub layout: BatchLayout,
    /// Whether a match that ends is reset automatically.
    pub restarts: bool,
    /// The variants, of which each episode draws one at random.
    pub variants: Vec<ProfileVariant<G>>,
    /// The largest random error in each of a profile's values, as a fraction of the value.
    pub vary: f64,
    /// The usual assignment, followed by the one with sides swapped if the sides alternate.
    pub assignments: Vec<SeatAssignment<G>>,
    /// The number of ticks for which an action is held.
    pub repeat: u32,
    /// The index and the weight of each term of the reward.
    reward_terms: Vec<(usize, f64)>,
}

/// A profile, with the game settings and the observation encoder that follow from its values.
pub(super) struct ProfileVariant<G: Playable + Learnable> {
    pub profile: Profile,
    pub settings: G::Settings,
    pub encoder: Box<dyn ObservationEncoder<G>>,
}

impl<G: Playable + Learnable> BatchConfig<G> {
    pub fn new(options: &BatchOptions, definition: &GameDefinition<G>) -> Result<Self> {
        options.check()?;
        let observation_kind =
            ObservationKind::named(&options.observation).map_err(Error::input)?;
        let mut games = options.games(definition)?;
        let mut variants = Vec::new();
        let mut tick = 0.0;
        for (profile, game) in &mut games {
            let setup = game.reset(0)?;
            let mut profile = profile.clone();
            profile.take_values_of(&setup);
            variants.push(ProfileVariant {
                profile,
                settings: game.settings().clone(),
                encoder: game.encoder(observation_kind),
            });
            tick = setup.tick;
        }
        let game = &games[0].1;
        let (numbers, side) = variants[0].encoder.shape();
        let sides = [false, true].into_iter().take(1 + usize::from(options.swap_sides));
        let assignments: Vec<_> = sides
            .map(|is_swapped| SeatAssignment::new(options, game, is_swapped))
            .collect::<Result<_>>()?;
        let term = |name: &str| {
            find_named(
                "term of the reward",
                name,
                G::REWARDS.iter().map(|(name, _)| *name).zip(0..),
            )
        };
        Ok(Self {
            layout: BatchLayout {
                count: options.count,
                agents: assignments[0]
                    .learners
                    .iter()
                    .map(|learner| game.agent_name(learner.unit))
                    .collect(),
                actions: G::ACTIONS,
                shaping: G::REWARDS.into(),
                step: tick * f64::from(options.repeat),
                family: G::FAMILY,
                numbers,
                side,
            },
            reward_terms: match &options.rewards {
                Some(weights) => weights
                    .iter()
                    .map(|(name, weight)| Ok((term(name)?, *weight)))
                    .collect::<Result<_>>()?,
                None => G::REWARDS.iter().map(|(_, weight)| *weight).enumerate().collect(),
            },
            restarts: options.restarts,
            vary: options.vary,
            repeat: options.repeat,
            variants,
            assignments,
        })
    }

    /// Returns the weighted sum of a unit's reward terms since the match began.
    pub fn cumulative_reward(&self, r#match: &Match<G, Simulator>, unit: usize) -> f64 {
        self.reward_terms
            .iter()
            .map(|(term, weight)| {
                weight * r#match.game().reward_total(*term, unit, r#match.sensed())
            })
            .sum()
    }
}
