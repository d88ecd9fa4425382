//! The seccomp filters, which deny system calls to the untrusted code in the sandbox.
//!
//! A `seccompiler` filter has a single action for all that it matches, so each errno has a filter
//! of its own. The kernel runs them all, and applies the strictest result. Every `seccompiler`
//! filter also kills a process that makes a system call of another architecture, such as i386.

use std::collections::BTreeMap;

use nix::libc::{self, c_int, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, sock_filter,
};

/// The bit that marks a system call of the x32 ABI, which shares x86-64's architecture id.
pub(super) const X32_SYSCALL_BIT: u32 = 0x4000_0000;

/// The index of the flags among the arguments of `mmap`.
const MMAP_FLAGS_ARGUMENT: u8 = 3;
/// The index of the flags among the arguments of `clone`.
const CLONE_FLAGS_ARGUMENT: u8 = 0;

/// The system calls that always fail with `EPERM`.
pub(super) const DENIED_CALLS: &[c_long] = &[
    // These reach the network.
    libc::SYS_socket,
    libc::SYS_connect,
    libc::SYS_io_uring_setup,
    // These allocate memory that no limit counts.
    libc::SYS_memfd_create,
    libc::SYS_memfd_secret,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    // These could raise the code's priority. A new session gets its own share of the cores.
    libc::SYS_setsid,
    libc::SYS_setpriority,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setattr,
    libc::SYS_ioprio_set,
    // These expose large parts of the kernel that no strategy needs.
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
/// The system calls that start a process, besides `clone`. ARM64 has none.
pub(super) const FORK_CALLS: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    libc::SYS_fork,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_vfork,
];

/// The system calls to deny, each with the rules under which it is denied. No rules means always.
type DenyList = BTreeMap<c_long, Vec<SeccompRule>>;

/// Returns the filters, as BPF programs for the `--add-seccomp-fd` flag of bubblewrap, which sets
/// up the sandbox.
///
/// `may_start_processes` is for compilers, and also allows shared memory mappings.
pub(super) fn filters(may_start_processes: bool) -> Result<[Vec<u8>; 3], BackendError> {
    let mut denied: DenyList = DENIED_CALLS.iter().map(|call| (*call, Vec::new())).collect();
    if !may_start_processes {
        denied.extend(FORK_CALLS.iter().map(|call| (*call, Vec::new())));
        let is_not_a_thread =
            flag_rule(CLONE_FLAGS_ARGUMENT, libc::CLONE_THREAD, FlagState::Clear)?;
        denied.insert(libc::SYS_clone, vec![is_not_a_thread]);
        // Shared pages outlive their mapping, and then no limit counts them.
        let is_shared = flag_rule(MMAP_FLAGS_ARGUMENT, libc::MAP_SHARED, FlagState::Set)?;
        denied.insert(libc::SYS_mmap, vec![is_shared]);
    }
    // A filter can't read the flags of `clone3`. On `ENOSYS`, the C library falls back on `clone`.
    let unimplemented = DenyList::from([(libc::SYS_clone3, Vec::new())]);
    let programs =
        [compile(denied, libc::EPERM)?, compile(unimplemented, libc::ENOSYS)?, deny_x32()];
    Ok(programs.map(|program| to_bytes(&program)))
}

enum FlagState {
    Set,
    Clear,
}

/// Returns a rule that matches when `flag` has this `state` in the argument with this index.
fn flag_rule(argument: u8, flag: c_int, state: FlagState) -> Result<SeccompRule, BackendError> {
    let mask = flag as u64;
    let expected = match state {
        FlagState::Set => mask,
        FlagState::Clear => 0,
    };
    let comparison = SeccompCmpOp::MaskedEq(mask);
    let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, expected)?;
    SeccompRule::new(vec![condition])
}

/// Compiles a filter that fails the `denied` calls with `errno`, and allows all others.
fn compile(
    denied: BTreeMap<impl Into<i64>, Vec<SeccompRule>>,
    errno: c_int,
) -> Result<BpfProgram, BackendError> {
    let rules = denied.into_iter().map(|(call, rules)| (call.into(), rules)).collect();
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(errno as u32),
        architecture,
    )?
    .try_into()
}

/// Returns a filter that fails every x32 system call with `ENOSYS`.
///
/// x32 has other numbers for the same calls, so it would bypass the other filters. This one is
/// written in BPF because `seccompiler` can't match a range of numbers.
fn deny_x32() -> BpfProgram {
    // In BPF, `k` is the operand, and `jt` and `jf` are the jumps if a test is true or false.
    let instruction = |code: u32, k: u32| sock_filter { code: code as u16, jt: 0, jf: 0, k };
    let number_offset = std::mem::offset_of!(libc::seccomp_data, nr) as u32;
    vec![
        instruction(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, number_offset),
        // For a lower number, `jf` skips the next instruction.
        sock_filter { jf: 1, ..instruction(libc::BPF_JMP | libc::BPF_JGE, X32_SYSCALL_BIT) },
        instruction(libc::BPF_RET, SeccompAction::Errno(libc::ENOSYS as u32).into()),
        instruction(libc::BPF_RET, SeccompAction::Allow.into()),
    ]
}

/// Lays a program out as the kernel's array of `struct sock_filter`.
fn to_bytes(program: &[sock_filter]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for sock_filter { code, jt, jf, k } in program {
        bytes.extend(code.to_ne_bytes());
        bytes.extend([jt, jf]);
        bytes.extend(k.to_ne_bytes());
    }
    bytes
}
