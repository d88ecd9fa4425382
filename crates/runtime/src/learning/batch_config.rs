//! The configuration that all the episodes of a batch share.
//!
//! A batch is many matches that are stepped together for reinforcement learning, and an episode is
//! one of them. A profile holds an arena's delays, noise and motor response. A unit is a robot or a
//! fish, and a learner is a unit that the policy in training controls.

use botfield_control::Profile;
use botfield_core::{
    Error, GameDefinition, IEnvironment, Learnable, Match, ObservationEncoder, ObservationKind,
    Physical, Playable, Result,
};

use super::layout::BatchLayout;
use super::options::{BatchOptions, find_named};
use super::seat_assignment::SeatAssignment;

/// The most matches in a batch of a game that has a referee, each of which takes a process.
const MAX_REFEREES: usize = 256;

/// A batch's options, checked and resolved for one game.
pub(super) struct BatchConfig<G: Playable + Learnable> {
    pub layout: BatchLayout,
    /// Whether a match that ends is reset automatically.
    pub restarts: bool,
    /// The variants, of which each episode draws one at random.
    pub variants: Vec<ProfileVariant<G>>,
    /// The largest random error in each of a profile's values, as a fraction of the value.
    pub vary: f64,
    /// Who controls each unit. If the sides alternate, a second assignment has them swapped.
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
    /// `site` holds the physical values of the site that is played on, and is empty otherwise.
    pub fn new(
        options: &BatchOptions,
        definition: &GameDefinition<G>,
        site: &Physical,
    ) -> Result<Self> {
        options.check()?;
        if G::HAS_REFEREE && options.count > MAX_REFEREES {
            let cause =
                format!("each match of this game is a process, so {} are too many", options.count);
            return Err(Error::input(cause).hint(format!("give a count of up to {MAX_REFEREES}")));
        }
        let observation_kind =
            ObservationKind::named(&options.observation).map_err(Error::input)?;
        let mut games = options.games(definition, site)?;
        let mut variants = Vec::new();
        let mut tick_seconds = 0.0;
        for (profile, game) in &mut games {
            let any_seed = 0;
            let setup = game.reset(any_seed)?;
            let mut profile = profile.clone();
            // This copies in the wheels and the floor friction, so that they too can be varied.
            profile.copy_physical_values_from(&setup);
            variants.push(ProfileVariant {
                profile,
                settings: game.settings().clone(),
                encoder: game.encoder(observation_kind),
            });
            tick_seconds = setup.tick;
        }
        let (_, game) = &games[0];
        let (vector_length, image_side) = variants[0].encoder.shape();
        if variants.iter().any(|variant| variant.encoder.shape() != (vector_length, image_side)) {
            let error = Error::input("the profiles' sites give observations of different shapes");
            return Err(error.hint("give profiles whose sites have as many obstacles"));
        }
        // An agent can change sides only if the other side has a unit for it.
        let are_equal =
            game.seats().windows(2).all(|pair| pair[0].units.len() == pair[1].units.len());
        let swap_choices: &[bool] =
            if options.swap_sides && are_equal { &[false, true] } else { &[false] };
        let assignments: Vec<_> = swap_choices
            .iter()
            .map(|&is_swapped| SeatAssignment::new(options, game, is_swapped))
            .collect::<Result<_>>()?;
        let term_index = |name: &str| {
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
                actions: game.action_length(),
                shaping: G::REWARDS.into(),
                step: tick_seconds * f64::from(options.repeat),
                family: G::FAMILY,
                numbers: vector_length,
                side: image_side,
            },
            reward_terms: match &options.rewards {
                Some(weights) => weights
                    .iter()
                    .map(|(name, weight)| Ok((term_index(name)?, *weight)))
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

    /// Returns the number of seats in each match.
    pub fn seats(&self) -> usize {
        self.assignments[0].built_ins.len()
    }

    /// Returns which of the [`assignments`](Self::assignments) an episode plays. `number` is how
    /// many came before it at its index in the batch.
    pub fn assignment(&self, seed: u64, number: usize) -> usize {
        // With two assignments, this sum's parity picks the side. From one episode to the next, the
        // seed grows by `count`, the batch's size, and the other term by `1 + count`. That is an
        // odd amount in all, so the sides alternate.
        (seed as usize).wrapping_add(number * (1 + self.layout.count)) % self.assignments.len()
    }

    /// Returns the weighted sum of a unit's reward terms since the match began.
    pub fn cumulative_reward(&self, r#match: &Match<G, impl IEnvironment>, unit: usize) -> f64 {
        self.reward_terms
            .iter()
            .map(|(term, weight)| {
                weight * r#match.game().reward_total(*term, unit, r#match.sensed())
            })
            .sum()
    }
}
