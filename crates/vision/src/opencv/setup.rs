//! OpenCV's process-wide settings.

use std::sync::Once;

use opencv::core;

/// Silences OpenCV's log and turns off its thread pool. Only the first call does anything.
pub(super) fn configure() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // Our own messages name the fix, and OpenCV's thread pool would starve the game loop.
        let _ = core::set_log_level(core::LogLevel::LOG_LEVEL_SILENT);
        let _ = core::set_num_threads(1);
    });
}
