//! Collects what a strategy prints, within size limits.

use std::collections::VecDeque;

use super::confine::READY_MARKER;

/// The prefix of the lines that botfield itself adds to a log.
pub(crate) const ADVICE_PREFIX: &str = "botfield: ";

/// A longer line is split.
const MAX_LINE_BYTES: usize = 1000;
/// The log's size limit, which allows a line in each tick of a long match.
const MAX_BYTES: usize = 1 << 20;
/// A shorter line counts as this many bytes, which limits the number of lines too.
const MIN_COUNTED_LINE_BYTES: usize = 20;
/// This much of the end is kept even when the log is full, since a traceback would be there.
const TAIL_BYTES: usize = 4000;

#[derive(Debug, Default)]
pub(super) struct StrategyLog {
    /// The whole lines that haven't been taken yet.
    unread: String,
    /// The unfinished last line.
    line: Vec<u8>,
    /// The bytes counted toward [`MAX_BYTES`] so far.
    counted_bytes: usize,
    /// The last [`TAIL_BYTES`] that were printed.
    tail: VecDeque<u8>,
    advice_given: Vec<&'static str>,
    is_closed: bool,
    /// For a sandboxed strategy, true until the sandbox prints [`READY_MARKER`] to say that it is
    /// set up. Any earlier output comes from the sandbox, and not from the strategy.
    pub awaits_sandbox: bool,
}

impl StrategyLog {
    pub fn add(&mut self, mut bytes: &[u8]) {
        if self.awaits_sandbox
            && let Some(mark) = bytes.iter().position(|byte| *byte == READY_MARKER)
        {
            self.awaits_sandbox = false;
            bytes = &bytes[mark + 1..];
        }
        self.tail.extend(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        if self.is_full() {
            return;
        }
        for byte in bytes {
            self.line.push(*byte);
            if *byte == b'\n' || self.line.len() >= MAX_LINE_BYTES {
                self.end_line();
            }
        }
    }

    /// Adds a line of botfield's advice to the strategy's author, unless the same advice was given
    /// before.
    pub fn advise(&mut self, advice: &'static str) {
        if !self.advice_given.contains(&advice) {
            self.advice_given.push(advice);
            self.unread += &format!("{ADVICE_PREFIX}{advice}\n");
        }
    }

    /// Ends the log, and returns its last lines.
    pub fn close(&mut self) -> String {
        self.end_line();
        let text = String::from_utf8_lossy(self.tail.make_contiguous()).into_owned();
        let is_first_line_cut = self.tail.len() == TAIL_BYTES && text.contains('\n');
        let lines = text.lines().skip(usize::from(is_first_line_cut));
        let tail: String = lines.map(|line| printable(line) + "\n").collect();
        if self.is_full() && !std::mem::replace(&mut self.is_closed, true) {
            self.unread += &tail;
        }
        tail
    }

    /// Returns the whole lines that were added since the last call.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.unread)
    }

    fn is_full(&self) -> bool {
        self.counted_bytes >= MAX_BYTES
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() && !self.is_full() {
            self.unread += &(printable(String::from_utf8_lossy(&self.line).trim_end()) + "\n");
            self.counted_bytes += self.line.len().max(MIN_COUNTED_LINE_BYTES);
            if self.is_full() {
                self.advise("the log is full at 1 MiB, so from here on only its end is kept");
            }
        }
        self.line.clear();
    }
}

/// Returns the text with each control character but tab replaced, since a terminal would obey them.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\t', "\u{fffd}")
}

/// Quotes a word unless it is plain, so that a suggested command can be pasted.
pub fn quote_for_shell(word: &str) -> String {
    let is_plain = |letter: char| {
        letter.is_alphanumeric() || "._-:".contains(letter) || std::path::is_separator(letter)
    };
    if word.chars().all(is_plain) {
        word.into()
    } else if cfg!(unix) && word.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        // Windows has no one way to quote these in all of its shells.
        format!("\"{}\"", word.replace(['"', '$', '`'], "_"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_lines_are_taken_and_escape_codes_are_defused() {
        let mut log = StrategyLog::default();
        log.add(b"\x1b[2Jfirst\r\nsec");
        assert_eq!(log.take(), "\u{fffd}[2Jfirst\n");
        log.add(b"ond");
        assert!(log.close().ends_with("first\nsecond\n"));
        assert_eq!(log.take(), "second\n");
    }

    #[test]
    fn a_flood_is_cut_in_the_middle() {
        let mut log = StrategyLog::default();
        (0..100_000).for_each(|line| log.add(format!("{line:99}\n").as_bytes()));
        assert!(log.close().ends_with(" 99999\n"));
        let text = log.take();
        assert!(text.len() < MAX_BYTES + 2 * TAIL_BYTES && text.contains("the log is full"));
        assert!(text.contains(" 0\n") && text.ends_with(" 99999\n"));
    }
}
