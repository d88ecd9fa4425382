//! One match of a batch: learners' actions go in, and observations and rewards come out.
//!
//! A batch is many matches that are stepped together for reinforcement learning. A learner is a
//! unit, a robot or a fish, that the policy in training controls. A seat is one strategy's slot in
//! a match. A profile holds an arena's delays, noise and motor response.

use std::time::Duration;

use botfield_core::{Error, Fault, Learnable, Match, Playable, Random, Result, Scene, Strategy};
use botfield_sim::Simulator;

use super::batch_config::{BatchConfig, ProfileVariant};
use super::buffers::{BYTES_PER_PIXEL, BatchBuffers};
use super::layout::BatchLayout;
use super::seat_assignment::Learner;

/// One match of a batch.
pub(super) struct Episode<G: Playable + Learnable> {
    pub seed: u64,
    /// How many episodes came before this one at its index in the batch.
    pub number: usize,
    r#match: Match<G, Simulator>,
    /// Which profile is simulated, as an index into [`BatchConfig::variants`].
    variant: usize,
    /// Which side the learners play, as an index into [`BatchConfig::assignments`].
    assignment: usize,
    /// Each seat's built-in strategy, or `None` if learners control all its units.
    strategies: Vec<Option<Box<dyn Strategy<G>>>>,
    actions: Vec<G::Action>,
    /// Each learner's cumulative reward so far.
    cumulative_rewards: Vec<f64>,
}

fn fault_to_error(fault: Fault) -> Error {
    Error::failure(fault.detail)
}

impl<G: Playable + Learnable> Episode<G> {
    pub fn begin(config: &BatchConfig<G>, seed: u64, number: usize) -> Result<Self> {
        let mut random = Random::new(seed, "profiles");
        let variant = (random.bits() % config.variants.len() as u64) as usize;
        // With two assignments, this sum's parity picks the side. From one episode to the next, the
        // seed grows by `count`, the batch's size, and the other term by `1 + count`. That is an
        // odd amount in all, so the sides alternate.
        let assignment = (seed as usize).wrapping_add(number * (1 + config.layout.count))
            % config.assignments.len();
        let ProfileVariant { profile, settings, .. } = &config.variants[variant];
        let built_ins = &config.assignments[assignment].built_ins;
        // With `vary`, the simulated values differ at random from those that the estimator assumes.
        let simulator = match config.vary {
            0.0 => Simulator::new(profile.clone()),
            max_error => Simulator::with_model_mismatch(
                profile.perturbed(|value, _| value * random.between(-max_error, max_error)),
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
                .map_err(fault_to_error)?;
        }
        let cumulative_rewards = config.assignments[assignment]
            .learners
            .iter()
            .map(|learner| config.cumulative_reward(&r#match, learner.unit))
            .collect();
        Ok(Self {
            seed,
            number,
            r#match,
            variant,
            assignment,
            strategies,
            actions: vec![G::Action::default(); built_ins.len()],
            cumulative_rewards,
        })
    }

    /// Applies the learners' action `values` for one step, and writes the rewards and outcomes.
    pub fn step(
        &mut self,
        config: &BatchConfig<G>,
        values: &[f32],
        buffers: &mut BatchBuffers<'_>,
    ) -> Result<()> {
        let learners = &config.assignments[self.assignment].learners;
        let mut outcome = None;
        for _ in 0..config.repeat {
            for (seat, (strategy, action)) in
                self.strategies.iter_mut().zip(&mut self.actions).enumerate()
            {
                match strategy {
                    Some(strategy) => {
                        _ = strategy
                            .decide(self.r#match.view(seat), action, Duration::ZERO)
                            .map_err(fault_to_error)?
                    }
                    None => G::clear(action),
                }
            }
            // `G::ACTIONS` is the number of values in one learner's action.
            for (Learner { unit, seat }, values) in
                learners.iter().zip(values.chunks_exact(G::ACTIONS))
            {
                G::command(*unit, values, &mut self.actions[*seat]);
            }
            self.r#match.step(&self.actions)?;
            outcome = self.r#match.outcome();
            if outcome.is_some() {
                break;
            }
        }
        // `buffers` holds only this match's part of the arrays.
        buffers.dones[0] = outcome.is_some();
        for (index, Learner { unit, seat }) in learners.iter().enumerate() {
            let total = config.cumulative_reward(&self.r#match, *unit);
            let team = self.r#match.game().seats()[*seat].team;
            buffers.rewards[index] =
                (total - std::mem::replace(&mut self.cumulative_rewards[index], total)) as f32;
            buffers.outcomes[index] = outcome
                .and_then(|outcome| outcome.winner)
                .map_or(0, |winner| if winner == team { 1 } else { -1 });
        }
        Ok(())
    }

    /// Writes each learner's observation.
    pub fn observe(&self, config: &BatchConfig<G>, buffers: &mut BatchBuffers<'_>) {
        let encoder = &config.variants[self.variant].encoder;
        let BatchLayout { numbers: vector_length, side: image_side, .. } = config.layout;
        let image_bytes = BYTES_PER_PIXEL * image_side * image_side;
        for (index, Learner { unit, seat }) in
            config.assignments[self.assignment].learners.iter().enumerate()
        {
            let picture = &mut buffers.pictures[index * image_bytes..][..image_bytes];
            encoder.observe(
                self.r#match.view(*seat),
                *unit,
                &mut buffers.numbers[index * vector_length..][..vector_length],
                picture,
            );
        }
    }

    pub fn scene(&self) -> Scene {
        self.r#match.scene()
    }
}
