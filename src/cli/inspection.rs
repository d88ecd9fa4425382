//! `--rerun`

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use super::output::note;
use crate::files::{check_writable, keep_unless_repeatable, mark_repeatable};
use crate::play::{Moment, Observer};
use crate::replay::spare_a_replay;
use crate::view::Inspector;
use crate::world::{CameraState, Game, Result, Scene, scores_by_body};

pub(super) struct Inspection {
    inspector: Inspector,
    /// Its file, if the match can be played again.
    repeatable: Option<PathBuf>,
    cameras: Rc<RefCell<Vec<CameraState>>>,
}

impl Inspection {
    pub fn open(
        target: &str,
        is_live: bool,
        is_repeatable: bool,
        cameras: Rc<RefCell<Vec<CameraState>>>,
    ) -> Result<Self> {
        let file = target.to_lowercase().ends_with(".rrd").then(|| PathBuf::from(target));
        let inspector = match &file {
            Some(file) => {
                spare_a_replay(file).and_then(|()| check_writable(file))?;
                // A build without Rerun refuses the flag, and must then move nothing.
                if cfg!(feature = "rerun") {
                    keep_unless_repeatable(file)?.iter().for_each(note);
                }
                Inspector::to_file(file, is_live)?
            }
            None => Inspector::to_viewer(target, is_live)?,
        };
        Ok(Self { inspector, repeatable: file.filter(|_| is_repeatable), cameras })
    }

    pub fn finish(self) -> Result<()> {
        self.inspector
            .finish()
            .map(|()| self.repeatable.iter().for_each(|file| mark_repeatable(file)))
    }
}

impl<G: Game> Observer<G> for Inspection {
    fn stepped(&mut self, Moment { game, sensed, commands, .. }: &Moment<'_, G>) {
        self.inspector.step(
            Scene::of(*game, sensed.bodies.iter().map(|body| body.actual_pose())),
            sensed,
            commands,
            scores_by_body(*game, commands.len()),
            &self.cameras.borrow(),
        );
    }
}
