//! The system calls that confined code is refused, as a seccomp program.

use nix::libc::{self, c_long};

const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
/// From here on are x32's numbers, which would get round the list.
const FOREIGN_CALLS: u32 = 0x4000_0000;

/// Offsets in the kernel's description of a call.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const FIRST_ARGUMENT: u32 = 16;
const FOURTH_ARGUMENT: u32 = 40;

const REFUSED: &[c_long] = &[
    libc::SYS_socket,
    libc::SYS_connect,
    libc::SYS_io_uring_setup,
    // Memory that no limit counts.
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    // A new session gets a share of the cores of its own, whatever its priority.
    libc::SYS_setsid,
    libc::SYS_setpriority,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setattr,
    libc::SYS_ioprio_set,
    // Large parts of the kernel that no strategy needs.
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_syslog,
    libc::SYS_inotify_init1,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_inotify_init,
];
const FORKS: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    libc::SYS_fork,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_vfork,
];

#[derive(Default)]
struct Filter(Vec<u8>);

impl Filter {
    fn add(&mut self, code: u32, skips: [u8; 2], value: u32) {
        self.0.extend((code as u16).to_ne_bytes());
        self.0.extend(skips);
        self.0.extend(value.to_ne_bytes());
    }

    fn load(&mut self, offset: u32) {
        self.add(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, [0; 2], offset);
    }

    /// Skips as many instructions as `skips` says for a test that holds, and for one that doesn't.
    fn test(&mut self, test: u32, value: u32, skips: [u8; 2]) {
        self.add(libc::BPF_JMP | test, skips, value);
    }

    fn answer(&mut self, answer: u32) {
        self.add(libc::BPF_RET, [0; 2], answer);
    }
}

pub(super) fn program(is_compiler: bool) -> Vec<u8> {
    let [refuse, unknown] =
        [libc::EPERM, libc::ENOSYS].map(|error| libc::SECCOMP_RET_ERRNO | error as u32);
    let mut filter = Filter::default();
    filter.load(ARCH);
    filter.test(libc::BPF_JEQ, ARCHITECTURE, [1, 0]);
    filter.answer(libc::SECCOMP_RET_KILL_PROCESS);
    filter.load(NUMBER);
    filter.test(libc::BPF_JGE, FOREIGN_CALLS, [0, 1]);
    filter.answer(unknown);
    // Its flags are out of a filter's sight, and the C library then falls back on `clone`.
    filter.test(libc::BPF_JEQ, libc::SYS_clone3 as u32, [0, 1]);
    filter.answer(unknown);
    for call in REFUSED.iter().chain(FORKS.iter().filter(|_| !is_compiler)) {
        filter.test(libc::BPF_JEQ, *call as u32, [0, 1]);
        filter.answer(refuse);
    }
    if !is_compiler {
        // Shared pages outlive their mapping, and no limit counts them then.
        filter.test(libc::BPF_JEQ, libc::SYS_mmap as u32, [0, 3]);
        filter.load(FOURTH_ARGUMENT);
        filter.test(libc::BPF_JSET, libc::MAP_SHARED as u32, [0, 5]);
        filter.answer(refuse);
        filter.test(libc::BPF_JEQ, libc::SYS_clone as u32, [0, 3]);
        filter.load(FIRST_ARGUMENT);
        filter.test(libc::BPF_JSET, libc::CLONE_THREAD as u32, [1, 0]);
        filter.answer(refuse);
    }
    filter.answer(libc::SECCOMP_RET_ALLOW);
    filter.0
}
