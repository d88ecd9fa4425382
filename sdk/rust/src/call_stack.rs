//! Reports the addresses of the running calls, which botfield turns into the strategy's file and
//! line. Only Linux gives any.

pub use system::{here, report_signals};

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod system {
    pub fn here() -> String {
        String::new()
    }

    pub fn report_signals(_marker: String) {}
}

// The SDK has no dependencies, so it declares the few parts of the C library that it needs.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[allow(unsafe_code)]
mod system {
    use std::ffi::{c_int, c_void};
    use std::io::{Cursor, Write};
    use std::sync::atomic::Ordering;
    use std::sync::OnceLock;

    use crate::runner::IS_IN_STRATEGY;

    const MAX_CALLS: usize = 32;
    const MAX_LINE_BYTES: usize = 1000;
    const HANDLER_STACK_BYTES: usize = 1 << 16;
    const SIGSEGV: c_int = 11;
    /// botfield sends this signal when a limit is passed, and completes the empty message.
    const SIGURG: c_int = 23;
    /// `SA_ONSTACK` and `SA_RESETHAND`.
    const HANDLER_FLAGS: u32 = 0x0800_0000 | 0x8000_0000;
    const CONTINUE_UNWINDING: c_int = 0;
    const STOP_UNWINDING: c_int = 5;
    const STANDARD_ERROR: c_int = 2;

    static MARKER: OnceLock<String> = OnceLock::new();

    #[repr(C)]
    struct SignalAction {
        handler: extern "C" fn(c_int),
        mask: [u64; 16],
        flags: u32,
        restorer: usize,
    }

    #[repr(C)]
    struct SignalStack {
        start: *mut u8,
        flags: c_int,
        size: usize,
    }

    /// The running calls, the innermost first, as offsets from the start of the program.
    #[derive(Default)]
    struct CallStack {
        offsets: [usize; MAX_CALLS],
        count: usize,
    }

    type Visitor = extern "C" fn(*mut c_void, *mut c_void) -> c_int;

    extern "C" {
        static __ehdr_start: u8;
        fn _Unwind_Backtrace(visit: Visitor, data: *mut c_void) -> c_int;
        fn _Unwind_GetIPInfo(context: *mut c_void, is_interrupted: *mut c_int) -> usize;
        fn sigaction(signal: c_int, action: *const SignalAction, old: *mut c_void) -> c_int;
        fn sigaltstack(stack: *const SignalStack, old: *mut c_void) -> c_int;
        fn atexit(handler: extern "C" fn()) -> c_int;
        fn write(file: c_int, bytes: *const c_void, length: usize) -> isize;
        fn _exit(status: c_int) -> !;
    }

    extern "C" fn add_call(context: *mut c_void, data: *mut c_void) -> c_int {
        let mut is_interrupted = 0;
        // SAFETY: the unwinder passes its own context, and the `CallStack` of `write_calls`.
        let (stack, address, start) = unsafe {
            let address = _Unwind_GetIPInfo(context, &mut is_interrupted);
            (&mut *data.cast::<CallStack>(), address, &__ehdr_start as *const u8 as usize)
        };
        // A return address is just after its call, and may be on the next line.
        stack.offsets[stack.count] = address.wrapping_sub(start + usize::from(is_interrupted == 0));
        stack.count += 1;
        if stack.count < MAX_CALLS {
            CONTINUE_UNWINDING
        } else {
            STOP_UNWINDING
        }
    }

    fn write_calls(to: &mut impl Write) {
        let mut stack = CallStack::default();
        // SAFETY: `add_call` gets `stack`, which outlives the call.
        unsafe { _Unwind_Backtrace(add_call, (&mut stack as *mut CallStack).cast()) };
        for offset in &stack.offsets[..stack.count] {
            let _ = write!(to, "{offset:x},");
        }
    }

    /// Returns the running calls as botfield reads them.
    pub fn here() -> String {
        let mut bytes = Vec::new();
        write_calls(&mut bytes);
        String::from_utf8_lossy(&bytes).into()
    }

    /// Adds an error to the log. It neither allocates nor locks, as a signal handler must not.
    fn report(text: &str) {
        if !IS_IN_STRATEGY.load(Ordering::Relaxed) {
            return;
        }
        let mut line = Cursor::new([0; MAX_LINE_BYTES]);
        let _ = write!(line, "{}@", MARKER.get().map_or("", String::as_str));
        write_calls(&mut line);
        let _ = writeln!(line, ": error: {text}");
        // SAFETY: the cursor's position is within its array.
        unsafe { write(STANDARD_ERROR, line.get_ref().as_ptr().cast(), line.position() as usize) };
    }

    extern "C" fn on_signal(signal: c_int) {
        if signal == SIGURG {
            report("");
            // SAFETY: this only ends the process.
            unsafe { _exit(1) }
        }
        // The handler has been reset, so the same fault ends the program after this returns.
        report(
            "the stack overflowed: a function calls itself without end, or a local array is too \
             large. botfield calls play() again in every tick, so just return, and keep large \
             arrays in a Vec",
        );
    }

    extern "C" fn on_exit() {
        report("exit() ends the strategy, which loses the match. To end this tick, write `return`");
    }

    /// Makes a passed limit, a stack overflow and `exit` report their line.
    pub fn report_signals(marker: String) {
        MARKER.get_or_init(|| marker);
        // The unwinder may allocate on its first use, which a signal handler must not.
        here();
        // The handler has a stack of its own, since the usual one may have overflowed.
        let start = vec![0; HANDLER_STACK_BYTES].leak().as_mut_ptr();
        let stack = SignalStack { start, flags: 0, size: HANDLER_STACK_BYTES };
        let action =
            SignalAction { handler: on_signal, mask: [0; 16], flags: HANDLER_FLAGS, restorer: 0 };
        // SAFETY: both structures have the C library's layout, and the stack is never freed.
        unsafe {
            sigaltstack(&stack, std::ptr::null_mut());
            sigaction(SIGSEGV, &action, std::ptr::null_mut());
            sigaction(SIGURG, &action, std::ptr::null_mut());
            atexit(on_exit);
        }
    }
}
