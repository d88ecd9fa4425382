//! Keeps the warnings of libjpeg and libpng off the terminal.
//!
//! They go to C's `stderr`, and OpenCV offers no way to stop them. Many webcams pad their frames,
//! and each frame would then print a line. With glibc, that stream is replaced by one that drops
//! what a decoding thread writes, and passes everything else on.

use std::cell::Cell;

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `decode`, and drops whatever C code on this thread writes to `stderr` meanwhile.
pub(super) fn with_stderr_muted<T>(decode: impl FnOnce() -> T) -> T {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::filter_stderr();
    IS_DECODING.set(true);
    let decoded = decode();
    IS_DECODING.set(false);
    decoded
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "C's standard error stream has no safe interface")]
mod glibc {
    use std::ffi::{c_char, c_void};
    use std::ptr::null_mut;
    use std::sync::Once;

    use nix::libc::{self, FILE};

    /// glibc's `cookie_io_functions_t`. A stream that is only written needs no other function.
    #[repr(C)]
    struct Functions {
        read: *mut c_void,
        write: unsafe extern "C" fn(*mut c_void, *const c_char, usize) -> isize,
        seek: *mut c_void,
        close: *mut c_void,
    }

    unsafe extern "C" {
        static mut stderr: *mut FILE;
        fn fopencookie(cookie: *mut c_void, mode: *const c_char, functions: Functions)
        -> *mut FILE;
    }

    unsafe extern "C" fn write(_: *mut c_void, bytes: *const c_char, length: usize) -> isize {
        if super::IS_DECODING.get() {
            return length as isize;
        }
        // SAFETY: glibc hands over `length` readable bytes. It wants 0 for an error.
        unsafe { libc::write(libc::STDERR_FILENO, bytes.cast(), length) }.max(0)
    }

    pub fn filter_stderr() {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            let functions =
                Functions { read: null_mut(), write, seek: null_mut(), close: null_mut() };
            // SAFETY: glibc's manual lets a program assign to `stderr`. Neither the old stream nor
            // the new one is ever closed, so a thread that is writing may hold either.
            unsafe {
                let stream = fopencookie(null_mut(), c"w".as_ptr(), functions);
                if !stream.is_null() {
                    libc::setvbuf(stream, null_mut(), libc::_IONBF, 0);
                    stderr = stream;
                }
            }
        });
    }
}
