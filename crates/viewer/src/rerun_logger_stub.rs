//! Replaces `rerun_logger.rs` in a build without the `rerun` feature, which logs matches to the
//! Rerun visualiser. Creating a logger fails with a hint on how to get the feature.

use std::path::Path;

use botfield_core::{Actuation, CameraState, Error, Result, Scene, Sensed};
use botfield_runtime::replay::RecordedFrame;

/// This has no variants, so the methods that take `self` can never be called.
pub(crate) enum RerunLogger {}

impl RerunLogger {
    pub fn to_file(_path: &Path, _is_live: bool) -> Result<Self> {
        Err(Error::failure("this botfield was built without the `rerun` feature")
            .hint("in botfield's folder: cargo install --locked --path . --features rerun (or vision,rerun)"))
    }

    pub fn to_viewer(address: &str, is_live: bool) -> Result<Self> {
        Self::to_file(address.as_ref(), is_live)
    }

    pub fn log_step(
        &mut self,
        _scene: Scene,
        _sensed: &Sensed,
        _commands: &[Actuation],
        _scores: Vec<Option<i64>>,
        _cameras: &[CameraState],
    ) {
    }

    pub fn log_picture(&mut self, _: RecordedFrame) {}

    pub fn finish(self) -> Result<()> {
        match self {}
    }
}
