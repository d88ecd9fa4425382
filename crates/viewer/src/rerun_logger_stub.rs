//! Replaces `rerun_logger.rs` in a build without the `rerun` feature. Creating a logger fails with
//! a hint on how to get the feature.

use std::path::Path;

use botfield_core::{Actuation, CameraState, Error, Result, Scene, Sensed};
use botfield_runtime::replay::Picture;

/// This has no variants, so the methods that take `self` can never be called.
pub(crate) enum RerunLogger {}

impl RerunLogger {
    pub fn to_file(_: &Path, _: bool) -> Result<Self> {
        Err(Error::failure("this botfield was built without the `rerun` feature")
            .hint("in botfield's folder: cargo install --locked --path . --features rerun (or vision,rerun)"))
    }

    pub fn to_viewer(address: &str, is_live: bool) -> Result<Self> {
        Self::to_file(address.as_ref(), is_live)
    }

    pub fn log_step(
        &mut self,
        _: Scene,
        _: &Sensed,
        _: &[Actuation],
        _: Vec<Option<i64>>,
        _: &[CameraState],
    ) {
    }

    pub fn log_picture(&mut self, _: Picture) {}

    pub fn finish(self) -> Result<()> {
        match self {}
    }
}
