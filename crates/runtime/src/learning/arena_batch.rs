//! A [`Batch`] of one match on an arena. The arena has a thread of its own, which keeps its links
//! and cameras going while the learner is busy.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use botfield_control::Profile;
use botfield_core::{Error, GameDefinition, IEnvironment, Learnable, Physical, Playable, Result};

use super::arena_episodes::{ArenaEpisodes, LearningArena};
use super::batch_config::BatchConfig;
use super::buffers::OwnedBuffers;
use super::{Batch, BatchBuffers, BatchLayout, BatchOptions, Picture};

/// How often a waiting caller checks for an interruption.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The seed of the layout that the arena is opened with.
pub const FIRST_SEED: u64 = 1;

/// What the arena's thread is asked to do, and where its answer goes.
enum Request {
    Reset(u64, Sender<Result<OwnedBuffers>>),
    Step(Vec<f32>, Sender<Result<OwnedBuffers>>),
    Render(Sender<Result<Picture>>),
}

struct ArenaBatch {
    layout: BatchLayout,
    /// The way to the arena's thread, until the batch is closed.
    worker: Option<(Sender<Request>, JoinHandle<()>)>,
    /// Returns whether the caller has been interrupted, as by Ctrl-C.
    is_interrupted: fn() -> bool,
    /// Passes that on to the arena's thread.
    interrupted: Arc<AtomicBool>,
}

impl BatchOptions {
    /// Opens a batch of one match on the arena that `open` returns for a profile.
    ///
    /// `site` holds the site's physical values. A call that waits, as for robots to reach their
    /// starts, stops them and fails once `is_interrupted` returns `true`.
    pub fn open_on_arena<G: Playable + Learnable, E: IEnvironment>(
        &self,
        definition: &GameDefinition<G>,
        site: &Physical,
        open: impl FnOnce(&Profile) -> Result<LearningArena<E>> + Send + 'static,
        is_interrupted: fn() -> bool,
    ) -> Result<Box<dyn Batch>> {
        if self.count != 1 || self.vary != 0.0 || self.profiles.len() > 1 {
            let error = Error::input("an arena plays one match at a time, with one profile");
            return Err(error.hint("give a count of 1, at most one `profile`, and no `vary`"));
        }
        let config = BatchConfig::new(self, definition, site)?;
        let layout = config.layout.clone();
        let interrupted = Arc::new(AtomicBool::new(false));
        let (requests, inbox) = mpsc::channel();
        let (opened, outcome) = mpsc::channel();
        let flag = interrupted.clone();
        let thread = std::thread::spawn(move || {
            let start = || {
                let arena = open(&config.variants[0].profile)?;
                ArenaEpisodes::new(config, arena, FIRST_SEED, &flag)
            };
            match start() {
                Ok(episodes) => {
                    let _ = opened.send(Ok(()));
                    serve(episodes, &inbox);
                }
                Err(error) => _ = opened.send(Err(error)),
            }
        });
        let batch =
            ArenaBatch { layout, worker: Some((requests, thread)), is_interrupted, interrupted };
        batch.wait_for(&outcome)?;
        Ok(Box::new(batch))
    }
}

/// Answers requests until the batch is closed, and then stops the robots.
fn serve<G: Playable + Learnable, E: IEnvironment>(
    mut episodes: ArenaEpisodes<'_, G, E>,
    inbox: &Receiver<Request>,
) {
    loop {
        let patience = episodes.patience().map_or(Duration::MAX, Duration::from_secs_f64);
        // The caller waits for each answer, so sending one can't fail.
        match inbox.recv_timeout(patience) {
            Ok(Request::Reset(seed, answer)) => _ = answer.send(episodes.reset(seed)),
            Ok(Request::Step(values, answer)) => _ = answer.send(episodes.step(values)),
            Ok(Request::Render(answer)) => _ = answer.send(episodes.render()),
            Err(RecvTimeoutError::Timeout) => episodes.idle(),
            Err(RecvTimeoutError::Disconnected) => return episodes.stop(),
        }
    }
}

fn closed() -> Error {
    Error::failure("the environment is closed").hint("make a new one")
}

impl ArenaBatch {
    fn ask<T>(&self, request: impl FnOnce(Sender<Result<T>>) -> Request) -> Result<T> {
        let (requests, _) = self.worker.as_ref().ok_or_else(closed)?;
        let (answer, outcome) = mpsc::channel();
        self.interrupted.store(false, Ordering::Relaxed);
        requests.send(request(answer)).map_err(|_| closed())?;
        self.wait_for(&outcome)
    }

    fn wait_for<T>(&self, outcome: &Receiver<Result<T>>) -> Result<T> {
        loop {
            match outcome.recv_timeout(POLL_INTERVAL) {
                Ok(_) if self.interrupted.load(Ordering::Relaxed) => {
                    return Err(Error::failure("interrupted, and the robots are stopped"));
                }
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => return Err(closed()),
                Err(RecvTimeoutError::Timeout) => {
                    if !self.interrupted.load(Ordering::Relaxed) && (self.is_interrupted)() {
                        self.interrupted.store(true, Ordering::Relaxed);
                    }
                }
            }
        }
    }
}

impl Batch for ArenaBatch {
    fn layout(&self) -> &BatchLayout {
        &self.layout
    }

    fn reset(&mut self, seed: u64, buffers: BatchBuffers<'_>) -> Result<()> {
        buffers.check(&self.layout)?;
        self.ask(|answer| Request::Reset(seed, answer)).map(|filled| filled.copy_to(buffers))
    }

    fn step(&mut self, actions: &[f32], buffers: BatchBuffers<'_>) -> Result<()> {
        buffers.check(&self.layout)?;
        self.layout.check_actions(actions)?;
        self.ask(|answer| Request::Step(actions.into(), answer))
            .map(|filled| filled.copy_to(buffers))
    }

    fn render(&self, index: usize) -> Result<Picture> {
        if index != 0 {
            return Err(Error::input(format!("there is no match {index}")));
        }
        self.ask(Request::Render)
    }

    fn close(&mut self) {
        if let Some((requests, thread)) = self.worker.take() {
            drop(requests);
            let _ = thread.join();
        }
    }
}

impl Drop for ArenaBatch {
    fn drop(&mut self) {
        self.close();
    }
}
