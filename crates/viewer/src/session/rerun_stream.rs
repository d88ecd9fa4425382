//! `--rerun`

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use botfield_core::files::{check_writable, keep_unless_repeatable, mark_repeatable};
use botfield_core::{CameraState, Game, MatchSnapshot, Observer, Result, Scene, scores_by_body};
use botfield_runtime::replay::spare_a_replay;
use tracing::info;

use crate::RerunLogger;

pub(super) struct RerunStream {
    rerun_logger: RerunLogger,
    /// Its file, if the match can be played again.
    repeatable: Option<PathBuf>,
    cameras: Rc<RefCell<Vec<CameraState>>>,
}

impl RerunStream {
    pub fn open(
        target: &str,
        is_live: bool,
        is_repeatable: bool,
        cameras: Rc<RefCell<Vec<CameraState>>>,
    ) -> Result<Self> {
        let file = target.to_lowercase().ends_with(".rrd").then(|| PathBuf::from(target));
        let rerun_logger = match &file {
            Some(file) => {
                spare_a_replay(file).and_then(|()| check_writable(file))?;
                // A build without Rerun refuses the flag, and must then move nothing.
                if cfg!(feature = "rerun") {
                    keep_unless_repeatable(file)?.iter().for_each(|note| info!("{note}"));
                }
                RerunLogger::to_file(file, is_live)?
            }
            None => RerunLogger::to_viewer(target, is_live)?,
        };
        Ok(Self { rerun_logger, repeatable: file.filter(|_| is_repeatable), cameras })
    }

    pub fn finish(self) -> Result<()> {
        self.rerun_logger
            .finish()
            .map(|()| self.repeatable.iter().for_each(|file| mark_repeatable(file)))
    }
}

impl<G: Game> Observer<G> for RerunStream {
    fn stepped(&mut self, MatchSnapshot { game, sensed, commands, .. }: &MatchSnapshot<'_, G>) {
        self.rerun_logger.step(
            Scene::of(*game, sensed.bodies.iter().map(|body| body.actual_pose())),
            sensed,
            commands,
            scores_by_body(*game, commands.len()),
            &self.cameras.borrow(),
        );
    }
}
