//! OpenCV's process-wide settings.

use std::sync::Once;

use opencv::core;

/// Silences OpenCV's log and turns off its thread pool. Only the first call does anything.
pub(super) fn configure() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // botfield reports failures itself, with advice, so OpenCV's log would only add noise.
        let _ = core::set_log_level(core::LogLevel::LOG_LEVEL_SILENT);
        // OpenCV's thread pool would take the cores that the game loop needs.
        let _ = core::set_num_threads(1);
    });
}
