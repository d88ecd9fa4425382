//! Sends each step of a running match to the Rerun visualiser, for the `--rerun` flag.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use botfield_core::files::{back_up_unless_generated, check_writable, mark_generated};
use botfield_core::{
    CameraState, Game, MatchSnapshot, Observer, Result, Scene, TeamNames, scores_by_body,
};
use botfield_runtime::replay::require_not_a_replay;
use tracing::info;

use crate::rerun_logger::RerunLogger;

/// Observes a match, and logs it to a Rerun viewer or an `.rrd` file.
pub(super) struct RerunObserver {
    rerun_logger: RerunLogger,
    /// The output file, if running the match again would reproduce it, so that it needs no backup.
    repeatable_file: Option<PathBuf>,
    cameras: Rc<RefCell<Vec<CameraState>>>,
    team_names: TeamNames,
}

impl RerunObserver {
    /// Opens `target`, which is a file if it ends in `.rrd`, and otherwise a viewer's address.
    ///
    /// With `is_live`, data is dropped if Rerun falls behind, so that the match never waits.
    /// `is_repeatable` says that the same command would play the same match again.
    pub fn open(
        target: &str,
        is_live: bool,
        is_repeatable: bool,
        cameras: Rc<RefCell<Vec<CameraState>>>,
    ) -> Result<Self> {
        let file = target.to_lowercase().ends_with(".rrd").then(|| PathBuf::from(target));
        let rerun_logger = match &file {
            Some(file) => {
                require_not_a_replay(file).and_then(|()| check_writable(file))?;
                // In a build without Rerun, `to_file` fails below, so an existing file is left
                // alone.
                if cfg!(feature = "rerun") {
                    back_up_unless_generated(file)?.iter().for_each(|backup| info!("{backup}"));
                }
                RerunLogger::to_file(file, is_live)?
            }
            None => RerunLogger::to_viewer(target, is_live)?,
        };
        Ok(Self {
            rerun_logger,
            repeatable_file: file.filter(|_| is_repeatable),
            cameras,
            team_names: TeamNames::default(),
        })
    }

    /// Waits until everything is written, and returns any error from writing it.
    pub fn finish(self) -> Result<()> {
        self.rerun_logger
            .finish()
            .map(|()| self.repeatable_file.iter().for_each(|file| mark_generated(file)))
    }
}

impl<G: Game> Observer<G> for RerunObserver {
    fn named(&mut self, names: &TeamNames) {
        self.team_names = names.clone();
    }

    fn stepped(&mut self, MatchSnapshot { game, sensed, commands, .. }: &MatchSnapshot<'_, G>) {
        let mut scene = Scene::of(*game, sensed.bodies.iter().map(|body| body.pose_without_lead()));
        self.team_names.write_into(&mut scene);
        self.rerun_logger.log_step(
            scene,
            sensed,
            commands,
            scores_by_body(*game, commands.len()),
            &self.cameras.borrow(),
        );
    }
}
