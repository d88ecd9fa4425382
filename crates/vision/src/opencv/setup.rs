//! The process-wide settings that work with OpenCV needs.

use std::sync::Once;

use opencv::core;

/// Silences OpenCV's log, turns off its thread pool and lets frames reuse memory. Only the first
/// call does anything.
pub(super) fn configure() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // botfield reports failures itself, with advice, so OpenCV's log would only add noise.
        let _ = core::set_log_level(core::LogLevel::LOG_LEVEL_SILENT);
        // OpenCV's thread pool would take the cores that the game loop needs.
        let _ = core::set_num_threads(1);
        keep_freed_memory();
    });
}

/// Makes glibc keep up to 60 MiB of freed memory for reuse. Otherwise it may give each frame's
/// buffers back to the kernel, and fetching them again slows `track` by up to a third.
///
/// Freeing one large block raises glibc's thresholds, as `man mallopt` describes. The block is
/// never written, so it costs no memory.
fn keep_freed_memory() {
    const BLOCK_BYTES: usize = 30 << 20;
    drop(std::hint::black_box(Vec::<u8>::with_capacity(BLOCK_BYTES)));
}
