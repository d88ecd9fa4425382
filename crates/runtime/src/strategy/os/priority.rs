//! Lowers a thread's scheduling priority.

#![allow(unsafe_code)]

/// Lowers the priority of this thread, and of the threads and processes that it starts.
///
/// `nice` is added to the thread's nice value. With `None`, the thread runs only when a core is
/// otherwise idle. This does nothing except on Linux, since elsewhere it would slow the whole
/// process.
pub fn lower_priority(nice: Option<i32>) {
    #[cfg(target_os = "linux")]
    // SAFETY: plain system calls on local data.
    unsafe {
        use nix::libc;
        match nice {
            Some(nice) => libc::nice(nice),
            // The id 0 means this thread, and `SCHED_IDLE` requires a priority of zero.
            None => libc::sched_setscheduler(0, libc::SCHED_IDLE, &std::mem::zeroed()),
        };
    }
    // Other systems don't use the argument.
    let _ = nice;
}
