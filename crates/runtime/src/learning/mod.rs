//! Batches of matches for reinforcement learning, with actions, observations and rewards
//! in flat arrays. The Python package's environments are built on these.

mod arena_batch;
mod arena_episodes;
mod batch_config;
mod buffers;
mod episode;
mod layout;
mod options;
mod seat_assignment;

pub use arena_batch::FIRST_SEED;
pub use arena_episodes::LearningArena;
use batch_config::BatchConfig;
use botfield_core::{Error, GameDefinition, Learnable, Physical, Playable, Result};
pub use buffers::BatchBuffers;
use episode::Episode;
pub use episode::Picture;
pub use layout::BatchLayout;
pub use options::{BatchOptions, StandaloneOptions};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The most episodes that a thread takes at once, if observations are vectors. That should be some
/// tens of microseconds of work, or handing it over costs more than it saves.
const VECTOR_CHUNK_SIZE: usize = 32;
/// The same limit if observations are images, or a referee is asked. Either takes much longer.
const SLOW_CHUNK_SIZE: usize = 2;
/// The number of the first episode at each index of a batch. Each restart counts up from it.
const FIRST_EPISODE: usize = 0;

/// Many matches of one game that are stepped together: a vectorised environment.
pub trait Batch: Send {
    /// Returns the shapes of the arrays.
    fn layout(&self) -> &BatchLayout;

    /// Restarts every match, and writes the first observations. Match `i` gets `seed + i`.
    fn reset(&mut self, seed: u64, buffers: BatchBuffers<'_>) -> Result<()>;

    /// Steps every match, and fills `buffers`. `actions` is ordered by match, and then by agent.
    fn step(&mut self, actions: &[f32], buffers: BatchBuffers<'_>) -> Result<()>;

    /// Draws the whole field of one match. Returns the width and height in pixels, and the RGB
    /// bytes.
    fn render(&self, index: usize) -> Result<Picture>;

    /// Stops any real robots, and lets go of their links and cameras.
    fn close(&mut self) {}
}

struct EpisodeBatch<G: Playable + Learnable> {
    config: BatchConfig<G>,
    episodes: Vec<Episode<G>>,
    /// `None` if the batch runs on the caller's thread alone.
    pool: Option<ThreadPool>,
    /// Whether an error has left a match unfinished, so that only a reset can follow.
    is_spoiled: bool,
}

impl BatchOptions {
    /// Opens a batch of this game in the simulator.
    pub fn open<G: Playable + Learnable>(
        &self,
        definition: GameDefinition<G>,
    ) -> Result<Box<dyn Batch>> {
        let config = BatchConfig::new(self, &definition, &Physical::default())?;
        let threads = self.threads.unwrap_or_else(crate::cores).min(self.count);
        let pool = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build());
        let pool = pool
            .transpose()
            .map_err(|error| Error::failure(format!("no thread can be started: {error}")))?;
        let episodes =
            (0..self.count).map(|index| Episode::begin(&config, index as u64, FIRST_EPISODE));
        let episodes = episodes.collect::<Result<_>>()?;
        Ok(Box::new(EpisodeBatch { episodes, config, pool, is_spoiled: false }))
    }
}

/// What to do with one episode, given its index in the batch and its part of the buffers.
type EpisodeTask<'a, G> =
    dyn Fn(&BatchConfig<G>, usize, &mut Episode<G>, BatchBuffers<'_>) -> Result<()> + Sync + 'a;

impl<G: Playable + Learnable> EpisodeBatch<G> {
    fn for_each(&mut self, buffers: BatchBuffers<'_>, task: &EpisodeTask<'_, G>) -> Result<()> {
        let Self { config, episodes, pool, is_spoiled } = self;
        buffers.check(&config.layout)?;
        let is_slow = config.layout.side > 0 || G::HAS_REFEREE;
        let chunk_size = if is_slow { SLOW_CHUNK_SIZE } else { VECTOR_CHUNK_SIZE };
        let result = match pool.as_ref().filter(|_| episodes.len() > chunk_size) {
            Some(pool) => {
                pool.install(|| run_in_parallel(config, 0, episodes, buffers, task, chunk_size))
            }
            None => run_in_parallel(config, 0, episodes, buffers, task, usize::MAX),
        };
        *is_spoiled = result.is_err();
        result
    }
}

/// Runs `task` on each episode, halving the slice between threads until at most `chunk_size`
/// remain. `first` is the first episode's index in the batch.
fn run_in_parallel<G: Playable + Learnable>(
    config: &BatchConfig<G>,
    first: usize,
    episodes: &mut [Episode<G>],
    mut buffers: BatchBuffers<'_>,
    task: &EpisodeTask<'_, G>,
    chunk_size: usize,
) -> Result<()> {
    if episodes.len() > chunk_size {
        let (left, right) = episodes.split_at_mut(episodes.len() / 2);
        let middle = first + left.len();
        let head = buffers.take(left.len(), &config.layout);
        let (left_result, right_result) = rayon::join(
            || run_in_parallel(config, first, left, head, task, chunk_size),
            || run_in_parallel(config, middle, right, buffers, task, chunk_size),
        );
        return left_result.and(right_result);
    }
    episodes.iter_mut().zip(first..).try_for_each(|(episode, index)| {
        task(config, index, episode, buffers.take(1, &config.layout))
    })
}

impl<G: Playable + Learnable> Batch for EpisodeBatch<G> {
    fn layout(&self) -> &BatchLayout {
        &self.config.layout
    }

    fn reset(&mut self, seed: u64, buffers: BatchBuffers<'_>) -> Result<()> {
        self.for_each(buffers, &|config, index, episode, mut buffers| {
            episode.restart(config, seed.wrapping_add(index as u64), FIRST_EPISODE)?;
            episode.observe(config, &mut buffers);
            Ok(())
        })
    }

    fn step(&mut self, actions: &[f32], buffers: BatchBuffers<'_>) -> Result<()> {
        if self.is_spoiled {
            return Err(Error::failure("an error has spoiled a match").hint("call reset()"));
        }
        let count = self.config.layout.count;
        let length = self.config.layout.check_actions(actions)?;
        self.for_each(buffers, &|config, index, episode, mut buffers| {
            episode.step(config, &actions[index * length..][..length], &mut buffers)?;
            // These buffers hold only this match's part of the arrays.
            if buffers.dones[0] && config.restarts {
                episode.restart(
                    config,
                    episode.seed.wrapping_add(count as u64),
                    episode.number + 1,
                )?;
            }
            episode.observe(config, &mut buffers);
            Ok(())
        })
    }

    fn render(&self, index: usize) -> Result<Picture> {
        let episode = self
            .episodes
            .get(index)
            .ok_or_else(|| Error::input(format!("there is no match {index}")))?;
        episode.render()
    }
}
