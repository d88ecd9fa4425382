//! One match of a batch: learners' actions go in, and observations and rewards come out.
//!
//! A batch is many matches that are stepped together for reinforcement learning. A learner is a
//! unit, a robot or a fish, that the policy in training controls. A seat is one strategy's slot in
//! a match. A profile holds an arena's delays, noise and motor response.

use std::time::Duration;

use botfield_core::paint::render_from_above;
use botfield_core::{
    Error, Fault, IEnvironment, Learnable, Match, Playable, Random, Result, Strategy,
};
use botfield_sim::Simulator;

use super::batch_config::{BatchConfig, ProfileVariant};
use super::buffers::{BYTES_PER_PIXEL, BatchBuffers};
use super::layout::BatchLayout;
use super::seat_assignment::{Learner, SeatAssignment};

/// The length of a rendered field's longer side, in pixels.
const RENDER_PIXELS: f64 = 800.0;

/// The width and height in pixels, and the RGB bytes.
pub type Picture = (usize, usize, Vec<u8>);

/// One match of a batch.
pub(super) struct Episode<G: Playable + Learnable, E = Simulator> {
    pub seed: u64,
    /// How many episodes came before this one at its index in the batch.
    pub number: usize,
    pub r#match: Match<G, E>,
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

/// Draws the profile that `seed` gives. Returns its index among the variants, and its simulator.
fn draw_simulator<G: Playable + Learnable>(
    config: &BatchConfig<G>,
    seed: u64,
) -> (usize, Simulator) {
    let mut random = Random::new(seed, "profiles");
    let variant = (random.bits() % config.variants.len() as u64) as usize;
    let ProfileVariant { profile, .. } = &config.variants[variant];
    // With `vary`, the simulated values differ at random from those that the estimator assumes.
    let simulator = match config.vary {
        0.0 => Simulator::new(profile.clone()),
        max_error => Simulator::with_model_mismatch(
            profile.perturbed(|value, _| value * random.between(-max_error, max_error)),
            profile.clone(),
        ),
    };
    (variant, simulator)
}

impl<G: Playable + Learnable> Episode<G> {
    pub fn begin(config: &BatchConfig<G>, seed: u64, number: usize) -> Result<Self> {
        let (variant, simulator) = draw_simulator(config, seed);
        let game = G::new(config.variants[variant].settings.clone(), config.seats())?;
        let mut episode = Self::new(Match::new(game, simulator, seed)?, variant);
        episode.seat_players(config, seed, number)?;
        Ok(episode)
    }

    /// Becomes the episode that [`begin`](Self::begin) gives. The game is kept if its settings stay
    /// the same, since a new one may have to start a referee's process.
    pub fn restart(&mut self, config: &BatchConfig<G>, seed: u64, number: usize) -> Result<()> {
        let (variant, simulator) = draw_simulator(config, seed);
        if variant != self.variant {
            *self = Self::begin(config, seed, number)?;
            return Ok(());
        }
        *self.r#match.environment_mut() = simulator;
        self.r#match.reset(seed)?;
        self.actions.fill(G::Action::default());
        self.seat_players(config, seed, number)
    }

    /// Applies the learners' action `values` for one step, and writes the rewards and outcomes.
    pub fn step(
        &mut self,
        config: &BatchConfig<G>,
        values: &[f32],
        buffers: &mut BatchBuffers<'_>,
    ) -> Result<()> {
        for _ in 0..config.repeat {
            self.tick(config, values)?;
            if self.r#match.outcome().is_some() {
                break;
            }
        }
        self.write_rewards(config, buffers);
        Ok(())
    }
}

impl<G: Playable + Learnable, E: IEnvironment> Episode<G, E> {
    /// Wraps a match whose seats have no players yet.
    pub fn new(r#match: Match<G, E>, variant: usize) -> Self {
        Self {
            seed: 0,
            number: 0,
            actions: vec![G::Action::default(); r#match.game().seats().len()],
            r#match,
            variant,
            assignment: 0,
            strategies: Vec::new(),
            cumulative_rewards: Vec::new(),
        }
    }

    /// Starts the built-in strategies and the rewards, for a match that is about to begin.
    pub fn seat_players(
        &mut self,
        config: &BatchConfig<G>,
        seed: u64,
        number: usize,
    ) -> Result<()> {
        let assignment = config.assignment(seed, number);
        let SeatAssignment { built_ins, learners } = &config.assignments[assignment];
        self.seed = seed;
        self.number = number;
        self.assignment = assignment;
        self.strategies =
            built_ins.iter().map(|built_in| built_in.map(|(_, create)| create())).collect();
        for (seat, strategy) in self.strategies.iter_mut().enumerate() {
            strategy
                .iter_mut()
                .try_for_each(|strategy| strategy.start(&self.r#match.briefing(seat)))
                .map_err(fault_to_error)?;
        }
        let reward = |learner: &Learner| config.cumulative_reward(&self.r#match, learner.unit);
        self.cumulative_rewards = learners.iter().map(reward).collect();
        Ok(())
    }

    /// Plays one tick with the learners' action `values`.
    #[inline]
    pub fn tick(&mut self, config: &BatchConfig<G>, values: &[f32]) -> Result<()> {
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
        let learners = &config.assignments[self.assignment].learners;
        for (Learner { unit, seat }, values) in
            learners.iter().zip(values.chunks_exact(config.layout.actions))
        {
            G::command(*unit, values, &mut self.actions[*seat]);
        }
        self.r#match.step(&self.actions)
    }

    /// Writes the rewards since the last call, and the outcomes.
    pub fn write_rewards(&mut self, config: &BatchConfig<G>, buffers: &mut BatchBuffers<'_>) {
        let learners = &config.assignments[self.assignment].learners;
        let outcome = self.r#match.outcome();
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

    /// Draws the whole field. Returns the width and height in pixels, and the RGB bytes.
    pub fn render(&self) -> Result<Picture> {
        let caption = "";
        let picture = render_from_above(&self.r#match.scene(), caption, RENDER_PIXELS)
            .ok_or_else(|| Error::failure("the field can't be drawn"))?;
        // The picture is RGBA, and the alpha is dropped.
        let rgb = picture.data().chunks_exact(4).flat_map(|pixel| &pixel[..3]);
        Ok((picture.width() as usize, picture.height() as usize, rgb.copied().collect()))
    }
}
