//! Collects what a strategy prints, within size limits.

use std::collections::VecDeque;
use std::sync::Arc;

use super::build::LineTable;
use super::confine::READY_MARKER;

/// The prefix of the lines that botfield itself adds to a log.
pub(super) const ADVICE_PREFIX: &str = "botfield: ";
/// The byte with which an SDK begins a line of advice. Such a line is kept even in a full log.
pub(super) const ADVICE_MARKER: u8 = 0x1f;
/// The most lines of an SDK's advice that are kept in a full log.
const MAX_SDK_ADVICE: usize = 50;
/// The most of the strategy's calls that an error names besides its own line.
const MAX_CALLERS: usize = 3;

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
    /// The SDK's unfinished line of advice, if one has begun.
    advice_line: Option<Vec<u8>>,
    /// The lines of advice that the SDK has given.
    sdk_advice: Vec<String>,
    /// Where the addresses in an SDK's advice are in the source.
    pub lines: Arc<LineTable>,
    /// The text for an error that has none, which is how an SDK says where it has passed a limit.
    pub overrun: String,
    /// The place of the last error that the SDK has reported.
    pub error_place: Option<String>,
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
        while !bytes.is_empty() {
            let end = if self.advice_line.is_some() { b'\n' } else { ADVICE_MARKER };
            let length = bytes.iter().position(|byte| *byte == end);
            let part = &bytes[..length.unwrap_or(bytes.len())];
            match &mut self.advice_line {
                Some(line) => line.extend(part.iter().take(MAX_LINE_BYTES - line.len())),
                None => self.add_printed(part),
            }
            let Some(length) = length else { return };
            bytes = &bytes[length + 1..];
            match self.advice_line.take() {
                Some(line) => self.add_sdk_advice(String::from_utf8_lossy(&line).trim_end()),
                None => self.advice_line = Some(Vec::new()),
            }
        }
    }

    /// Adds a line of the form `PLACE: SEVERITY: TEXT`. A place of `@` and addresses is looked up.
    fn add_sdk_advice(&mut self, line: &str) {
        // The strategy may have left a line unfinished, as `input("speed? ")` does.
        if self.tail.back().is_some_and(|last| *last != b'\n') {
            self.add_printed(b"\n");
        }
        let is_advice = self.sdk_advice.len() < MAX_SDK_ADVICE;
        let Some((place, message)) = line.split_once(": ").filter(|_| is_advice) else {
            if !line.is_empty() {
                self.add_printed(format!("{line}\n").as_bytes());
            }
            return;
        };
        let mut places = self.look_up(place).into_iter();
        let place = places.next().unwrap_or_else(|| "botfield".into());
        let mut line = format!("{place}: {message}");
        if message == "error:" {
            line += &format!(" {}", self.overrun);
        }
        let callers: Vec<String> = places.take(MAX_CALLERS).collect();
        if message.starts_with("error:") {
            self.error_place = Some(place);
            if !callers.is_empty() {
                line += &format!(" (called from {})", callers.join(", "));
            }
        }
        line.push('\n');
        if self.is_full() {
            self.unread += &(printable(line.trim_end()) + "\n");
        }
        self.add_printed(line.as_bytes());
        self.sdk_advice.push(line);
    }

    /// Returns the distinct places in the source that `place` stands for, the innermost first.
    fn look_up(&self, place: &str) -> Vec<String> {
        let is_offsets = |text: &&str| text.chars().all(|it| it.is_ascii_hexdigit() || it == ',');
        let Some(offsets) = place.strip_prefix('@').filter(is_offsets) else {
            return vec![place.into()];
        };
        let offsets = offsets.split(',').filter_map(|offset| u64::from_str_radix(offset, 16).ok());
        let mut places = Vec::new();
        for place in offsets.flat_map(|offset| self.lines.places(offset)) {
            if !places.contains(&place) && places.len() <= MAX_CALLERS {
                places.push(place);
            }
        }
        if places.is_empty() { Vec::from_iter(self.lines.files.first().cloned()) } else { places }
    }

    fn add_printed(&mut self, bytes: &[u8]) {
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

    /// Adds a line of botfield's advice to the strategy's author, unless it or the SDK has given
    /// the same before.
    pub fn advise(&mut self, advice: &'static str) {
        if !self.advice_given.contains(&advice) {
            self.advice_given.push(advice);
            if !self.sdk_advice.iter().any(|line| line.contains(advice)) {
                self.unread += &format!("{ADVICE_PREFIX}{advice}\n");
            }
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
    fn advice_gets_a_line_of_its_own_even_in_pieces_and_in_a_full_log() {
        let mut log = StrategyLog::default();
        b"speed? \x1fa.py:1: warning: odd\n".chunks(3).for_each(|piece| log.add(piece));
        assert_eq!(log.take(), "speed?\na.py:1: warning: odd\n");
        log.add(&vec![b'x'; 2 * MAX_BYTES]);
        log.add(b"\x1fa.py:2: warning: late\n");
        assert!(log.take().ends_with("\na.py:2: warning: late\n"));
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
