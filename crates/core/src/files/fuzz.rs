//! A small mutation fuzzer for the tests of parsers: it damages a valid sample in seeded ways.

#![allow(clippy::unwrap_used, reason = "only tests run this code")]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::{Random, Result};

/// The number of damaged copies, unless `BOTFIELD_FUZZ_CASES` is set, as `./dev fuzz` does.
const DEFAULT_CASES: u64 = 150;
/// Edge-case numbers that replace a number in the sample.
const NUMBERS: &str = "0 -1 1 2 0.0 -0.0 1e-300 1e-9 0.001 255 65536 1e9 -1e9 4294967295 2147483648 \
                       18446744073709551615 1e308 -1e308 1e999 .nan .inf null";
/// Pieces of syntax that are inserted into the sample.
const TOKENS: [&str; 24] = [
    "[", "]", "{", "}", "\"", "'", ",", ":", ": ", "- ", "#", "\n", "\t", "\\", "\0", "é",
    "\u{feff}", "&a ", "*a", "<<: ", "<a>", "=", "[]", "{}",
];
/// The longest run of bytes that a mutation deletes or repeats.
const MAX_RUN_BYTES: usize = 24;
/// The number of equally likely choices of mutation. Half of them replace a number.
const MUTATION_CHOICES: usize = 14;
/// The most mutations in one damaged copy.
const MAX_MUTATIONS: u64 = 3;
/// The number of bytes before the first change that a failure shows.
const CONTEXT_BYTES: usize = 100;

fn random_below(random: &mut Random, count: usize) -> usize {
    (random.bits() % count.max(1) as u64) as usize
}

/// Applies one random mutation.
fn damage(bytes: &mut Vec<u8>, random: &mut Random) {
    let at = random_below(random, bytes.len());
    let end = (at + 1 + random_below(random, MAX_RUN_BYTES)).min(bytes.len());
    let span_around = |bytes: &[u8], at: usize, is_part: fn(&u8) -> bool| {
        at - bytes[..at].iter().rev().take_while(|byte| is_part(byte)).count()
            ..at + bytes[at..].iter().take_while(|byte| is_part(byte)).count()
    };
    let line = span_around(bytes, at, |byte| *byte != b'\n');
    // In order, these change a byte, delete a run, repeat a run, insert a token, delete a line,
    // repeat a line, and cut off the rest.
    let (range, replacement) = match random_below(random, MUTATION_CHOICES) {
        0 => (at..(at + 1).min(end), vec![random.bits() as u8]),
        1 => (at..end, vec![]),
        2 => (at..at, bytes[at..end].to_vec()),
        3 => (at..at, TOKENS[random_below(random, TOKENS.len())].into()),
        4 => (line, vec![]),
        5 => (line.start..line.start, [&bytes[line], b"\n"].concat()),
        6 => (at..bytes.len(), vec![]),
        // Replacing a number keeps the syntax valid, so it tests the most code.
        _ => {
            let digit = bytes[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            let numbers: Vec<_> = NUMBERS.split(' ').collect();
            let number = span_around(bytes, at + digit, |byte| b"0123456789.-".contains(byte));
            (number, numbers[random_below(random, numbers.len())].into())
        }
    };
    bytes.splice(range, replacement);
}

/// Fuzzes a parser with damaged copies of `sample`.
///
/// `accepts` must accept the sample itself, refuse at least one copy, and never panic.
#[track_caller]
pub fn bytes(sample: &[u8], mut accepts: impl FnMut(&[u8]) -> bool) {
    assert!(accepts(sample), "the sample is refused");
    let cases = std::env::var("BOTFIELD_FUZZ_CASES").map_or(DEFAULT_CASES, |n| n.parse().unwrap());
    let mut refused = 0;
    for case in 0..cases {
        let mut bytes = sample.to_vec();
        let mut random = Random::new(case, "fuzz");
        (0..=case % MAX_MUTATIONS).for_each(|_| damage(&mut bytes, &mut random));
        let Ok(is_accepted) = catch_unwind(AssertUnwindSafe(|| accepts(&bytes))) else {
            let same = bytes.iter().zip(sample).take_while(|(a, b)| a == b).count();
            let shown = String::from_utf8_lossy(&bytes[same.saturating_sub(CONTEXT_BYTES)..]);
            panic!("case {case} panics. From just before its first change:\n{shown:.1500}");
        };
        refused += u64::from(!is_accepted);
    }
    assert!(refused > 0, "no damage is noticed");
}

/// Fuzzes `load` with damaged copies of the stored sample file `name`, in a copy of its folder.
/// Every error must blame the input.
#[track_caller]
pub fn file<T>(name: &str, load: impl Fn(&Path) -> Result<T>) {
    let folder = tempfile::tempdir().unwrap();
    for entry in std::fs::read_dir(crate::samples::FORMATS).unwrap().flatten() {
        if entry.path().is_file() {
            std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
    }
    let path = folder.path().join(name);
    bytes(&std::fs::read(&path).unwrap(), |bytes| {
        std::fs::write(&path, bytes).unwrap();
        load(&path).inspect_err(|error| assert!(error.is_bad_input(), "{error}")).is_ok()
    });
}
