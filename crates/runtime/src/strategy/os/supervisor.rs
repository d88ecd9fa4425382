//! The process supervisor: a fork of botfield that is the parent of a strategy or a compiler. When
//! botfield dies, even by SIGKILL, the supervisor kills its child. On Linux it also adopts orphans,
//! so no descendant escapes by moving to another process group or session.
//!
//! This code runs between `fork` and `exec` in a copy of a threaded process, where only
//! async-signal-safe calls are sound: no allocation, no locks, no panics.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::libc::{self, c_int, pid_t};

/// How often the supervisor checks for the child's exit, in case SIGCHLD came just before its
/// `poll`.
const POLL_INTERVAL_MS: c_int = 20;
/// The supervisor moves its control socket to this descriptor, and closes all the others.
const CONTROL_DESCRIPTOR: c_int = 0;
/// Where the system can't close a whole range of descriptors, those below this are closed in turn.
const MAX_DESCRIPTORS: c_int = 4096;

/// Makes `command` spawn a supervisor, whose child runs the program. The supervisor writes the
/// program's wait status to `control_socket`, and kills all its descendants when that closes.
pub(super) fn supervise(command: &mut Command, control_socket: RawFd, shares_terminal: bool) {
    // SAFETY: the closure makes only async-signal-safe system calls, on valid local data.
    unsafe {
        command.pre_exec(move || {
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => {
                    prepare_child(shares_terminal);
                    Ok(())
                }
                child => run_supervisor(child, control_socket),
            }
        });
    }
}

/// Lets only the program of `command` inherit `file`, as descriptor `number` or else under the
/// number that it has now.
#[cfg(target_os = "linux")]
pub(in crate::strategy) fn pass_descriptor(
    command: &mut Command,
    file: std::os::fd::OwnedFd,
    number: Option<RawFd>,
) {
    // SAFETY: both calls are async-signal-safe, and the closure keeps the descriptor open.
    unsafe {
        command.pre_exec(move || {
            let file = std::os::fd::AsRawFd::as_raw_fd(&file);
            let done = match number {
                Some(number) => libc::dup2(file, number),
                // This clears the close-on-exec flag.
                None => libc::fcntl(file, libc::F_SETFD, 0),
            };
            if done < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
        });
    }
}

/// Sets up the child before `exec`. On Linux it dies with the supervisor, and a debugger may attach
/// to it if it shares the terminal.
unsafe fn prepare_child(shares_terminal: bool) {
    // SAFETY: plain system calls on local data.
    unsafe {
        #[cfg(target_os = "linux")]
        {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            if shares_terminal {
                libc::prctl(libc::PR_SET_PTRACER, libc::PR_SET_PTRACER_ANY);
            }
        }
        if !shares_terminal {
            // A process group of its own shields it from Ctrl-C, which would look like a crash.
            libc::setpgid(0, 0);
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        }
    }
}

/// A signal handler that does nothing but interrupt `poll`.
extern "C" fn wake(_: c_int) {}

/// Waits until the child exits or the socket closes, and then kills every descendant and exits.
unsafe fn run_supervisor(child: pid_t, control_socket: RawFd) -> ! {
    // SAFETY: plain system calls on local data. The descriptors that are closed are this copy's.
    unsafe {
        libc::setpgid(0, 0);
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGPIPE] {
            libc::signal(signal, libc::SIG_IGN);
        }
        libc::signal(libc::SIGCHLD, wake as *const () as libc::sighandler_t);
        libc::dup2(control_socket, CONTROL_DESCRIPTOR);
        // Under another process name, the supervisor survives `killall -9 botfield`, and can clean
        // up. The manual tells users that this name is the supervisor's.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_NAME, c"warden".as_ptr());
        close_all_but_control_descriptor();
        let mut status = 0;
        loop {
            let ended = libc::waitpid(-1, &mut status, libc::WNOHANG);
            if ended == child {
                libc::write(CONTROL_DESCRIPTOR, (&raw const status).cast(), size_of::<c_int>());
                break;
            }
            let mut closed =
                libc::pollfd { fd: CONTROL_DESCRIPTOR, events: libc::POLLIN, revents: 0 };
            if libc::poll(&mut closed, 1, if ended > 0 { 0 } else { POLL_INTERVAL_MS }) > 0 {
                // A byte asks for a signal to the child's group. Otherwise the socket has closed.
                let mut byte = 0u8;
                if libc::read(CONTROL_DESCRIPTOR, (&raw mut byte).cast(), 1) == 1 {
                    libc::kill(-child, libc::SIGURG);
                    continue;
                }
                libc::kill(child, libc::SIGKILL);
                break;
            }
        }
        // A negative id names the child's whole process group.
        libc::kill(-child, libc::SIGKILL);
        // Each process that dies leaves its children to the supervisor, so this repeats.
        while kill_children() && libc::waitpid(-1, &mut status, 0) > 0 {}
        libc::_exit(0)
    }
}

unsafe fn close_all_but_control_descriptor() {
    // SAFETY: closing a descriptor that isn't open only fails.
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, 1, libc::c_uint::MAX, 0) == 0 {
            return;
        }
        for descriptor in 1..MAX_DESCRIPTORS {
            libc::close(descriptor);
        }
    }
}

/// Kills each child and its process group. Returns false where the system can't list children.
unsafe fn kill_children() -> bool {
    let mut list = [0u8; 4096];
    // SAFETY: `read` writes at most `list.len()` bytes into `list`.
    unsafe {
        let file = libc::open(c"/proc/thread-self/children".as_ptr(), libc::O_RDONLY);
        let length = libc::read(file, list.as_mut_ptr().cast(), list.len());
        libc::close(file);
        // Every id is followed by a space, so one that was cut off is never taken for another.
        let mut child: pid_t = 0;
        for byte in list.iter().take(length.max(0) as usize) {
            if byte.is_ascii_digit() {
                child = child.wrapping_mul(10).wrapping_add(pid_t::from(byte.wrapping_sub(b'0')));
            } else if child > 0 {
                libc::kill(-child, libc::SIGKILL);
                libc::kill(std::mem::take(&mut child), libc::SIGKILL);
            }
        }
        length >= 0
    }
}
