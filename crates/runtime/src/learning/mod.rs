//! Many matches at once, as arrays. It serves the Python package.

mod casting;
mod episode;
mod frames;
mod options;
mod school;

use botfield_core::paint::from_above;
use botfield_core::{Error, GameDefinition, Learnable, Playable, Result};
use episode::Episode;
pub use frames::BatchBuffers;
pub use options::{BatchOptions, profile_text};
use rayon::{ThreadPool, ThreadPoolBuilder};
use school::School;
use serde::Serialize;

/// The sizes of a batch's arrays.
#[derive(Debug, Clone, Serialize)]
pub struct BatchLayout {
    pub count: usize,
    /// The learners of one match.
    pub agents: Vec<String>,
    pub actions: usize,
    pub numbers: usize,
    /// Of a picture, or 0.
    pub side: usize,
    /// The terms of a reward, with the weights that training gives them.
    pub shaping: Vec<(&'static str, f64)>,
    /// Seconds of a match that a step takes.
    pub step: f64,
    pub family: &'static str,
}

pub trait Batch: Send {
    fn layout(&self) -> &BatchLayout;

    /// The first match has `seed`, and each one after it the next.
    fn reset(&mut self, seed: u64, frames: BatchBuffers<'_>) -> Result<()>;

    fn step(&mut self, actions: &[f32], frames: BatchBuffers<'_>) -> Result<()>;

    /// The whole field of one match: its width, its height and its RGB.
    fn render(&self, index: usize) -> Result<(usize, usize, Vec<u8>)>;
}

struct Matches<G: Playable + Learnable> {
    school: School<G>,
    episodes: Vec<Episode<G>>,
    /// None for one thread.
    pool: Option<ThreadPool>,
}

impl BatchOptions {
    /// Opens a batch of this game.
    pub fn open<G: Playable + Learnable>(
        &self,
        definition: GameDefinition<G>,
    ) -> Result<Box<dyn Batch>> {
        let school = School::new(self, &definition)?;
        let threads = self.threads.unwrap_or_else(crate::cores).min(self.count);
        let pool = (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build());
        let pool = pool
            .transpose()
            .map_err(|error| Error::failure(format!("no thread can be started: {error}")))?;
        let episodes = (0..self.count).map(|index| Episode::begin(&school, index as u64, 0));
        Ok(Box::new(Matches { episodes: episodes.collect::<Result<_>>()?, school, pool }))
    }
}

type Work<'a, G> =
    dyn Fn(&School<G>, usize, &mut Episode<G>, BatchBuffers<'_>) -> Result<()> + Sync + 'a;

impl<G: Playable + Learnable> Matches<G> {
    fn for_each(&mut self, frames: BatchBuffers<'_>, work: &Work<'_, G>) -> Result<()> {
        let Self { school, episodes, pool } = self;
        frames.check(&school.layout)?;
        // A task should take some tens of microseconds, or handing it over costs more than it saves.
        let grain = if school.layout.side > 0 { 2 } else { 32 };
        match pool.as_ref().filter(|_| episodes.len() > grain) {
            Some(pool) => pool.install(|| share_out(school, (0, episodes), frames, work, grain)),
            None => share_out(school, (0, episodes), frames, work, usize::MAX),
        }
    }
}

fn share_out<G: Playable + Learnable>(
    school: &School<G>,
    (first, episodes): (usize, &mut [Episode<G>]),
    mut frames: BatchBuffers<'_>,
    work: &Work<'_, G>,
    grain: usize,
) -> Result<()> {
    if episodes.len() > grain {
        let (left, right) = episodes.split_at_mut(episodes.len() / 2);
        let (middle, head) = (first + left.len(), frames.take(left.len(), &school.layout));
        let done = rayon::join(
            || share_out(school, (first, left), head, work, grain),
            || share_out(school, (middle, right), frames, work, grain),
        );
        return done.0.and(done.1);
    }
    episodes.iter_mut().zip(first..).try_for_each(|(episode, index)| {
        work(school, index, episode, frames.take(1, &school.layout))
    })
}

impl<G: Playable + Learnable> Batch for Matches<G> {
    fn layout(&self) -> &BatchLayout {
        &self.school.layout
    }

    fn reset(&mut self, seed: u64, frames: BatchBuffers<'_>) -> Result<()> {
        self.for_each(frames, &|school, index, episode, mut frames| {
            *episode = Episode::begin(school, seed.wrapping_add(index as u64), 0)?;
            episode.observe(school, &mut frames);
            Ok(())
        })
    }

    fn step(&mut self, actions: &[f32], frames: BatchBuffers<'_>) -> Result<()> {
        let BatchLayout { count, ref agents, actions: each, .. } = self.school.layout;
        let length = agents.len() * each;
        if actions.len() != count * length {
            return Err(Error::input(format!(
                "the actions must have the shape ({count}, {}, {each})",
                agents.len()
            )));
        }
        self.for_each(frames, &|school, index, episode, mut frames| {
            episode.step(school, &actions[index * length..][..length], &mut frames)?;
            if frames.dones[0] && school.restarts {
                *episode = Episode::begin(
                    school,
                    episode.seed.wrapping_add(count as u64),
                    episode.number + 1,
                )?;
            }
            episode.observe(school, &mut frames);
            Ok(())
        })
    }

    fn render(&self, index: usize) -> Result<(usize, usize, Vec<u8>)> {
        let episode = self
            .episodes
            .get(index)
            .ok_or_else(|| Error::input(format!("there is no match {index}")))?;
        let picture = from_above(&episode.scene(), "", 800.0)
            .ok_or_else(|| Error::failure("the field can't be drawn"))?;
        let rgb = picture.data().chunks_exact(4).flat_map(|pixel| &pixel[..3]);
        Ok((picture.width() as usize, picture.height() as usize, rgb.copied().collect()))
    }
}
