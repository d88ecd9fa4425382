//! Finds the errors and warnings in a compiler's output and in a strategy's log.
//!
//! botfield's own advice has the form that C++ compilers use: `mine.py:3: warning: what is wrong`.

use std::fmt;

use serde::Serialize;

use super::log::ADVICE_PREFIX;

/// The most diagnostics that one log yields.
const MAX_DIAGNOSTICS: usize = 100;
/// The most notes that are added to one message. The first are the useful ones.
const MAX_NOTES: usize = 6;
/// The words by which the line that botfield adds to a Rust source is known when an error quotes it.
const ADDED_LINE: &str = "botfield adds this line";

/// How serious a [`Diagnostic`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The strategy doesn't compile, or has stopped.
    Error,
    /// The strategy runs, but probably not as its author means it to.
    Warning,
}

/// An error or a warning about a strategy's source.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// The strategy's file.
    pub file: String,
    /// The line, from 1, or `None` if the message is about the whole file.
    pub line: Option<u32>,
    /// The column, from 1, if it is known.
    pub column: Option<u32>,
    /// Whether it is an error or a warning.
    pub severity: Severity,
    /// What is wrong, and on any further lines the compiler's notes and botfield's advice.
    pub message: String,
}

impl Diagnostic {
    /// Returns each error and warning in `log` once, in order. `log` may hold the output of g++,
    /// clang++ and rustc, and what the strategy in `file` has printed.
    pub fn find_in(log: &str, file: &str) -> Vec<Self> {
        Self::find_in_files(log, &[file.into()])
    }

    /// Does as [`find_in`](Self::find_in) for a strategy of several files. What has no place in any
    /// of them is given to the first.
    pub fn find_in_files(log: &str, files: &[String]) -> Vec<Self> {
        let mut parser = Parser { files, found: Vec::new(), takes_notes: false, origin: None };
        let lines: Vec<&str> = log.lines().collect();
        let mut next = 0;
        while next < lines.len() && parser.found.len() < MAX_DIAGNOSTICS {
            let rest = &lines[next..];
            next += parser.read_rustc(rest).or_else(|| parser.read_traceback(rest)).unwrap_or_else(
                || {
                    parser.read_line(rest[0]);
                    1
                },
            );
        }
        // A failed strategy's last lines are in its log and again in its report.
        let mut distinct: Vec<Self> = Vec::new();
        for found in parser.found {
            if !distinct.iter().any(|earlier| earlier.heading() == found.heading()) {
                distinct.push(found);
            }
        }
        distinct
    }

    /// Returns the file, with the line after a colon if there is one.
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }

    fn heading(&self) -> (&str, Option<u32>, Option<&str>) {
        (&self.file, self.line, self.message.lines().next())
    }

    fn add_note(&mut self, note: &str) {
        if !note.is_empty() && !self.message.lines().any(|line| line == note) {
            self.message = format!("{}\n{note}", self.message);
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        write!(f, "{}: {severity}: {}", self.place(), self.message)
    }
}

/// A place in one of the strategy's files.
#[derive(Clone, Copy, Default)]
struct Location {
    /// The file's index.
    file: usize,
    line: Option<u32>,
    column: Option<u32>,
}

struct Parser<'a> {
    files: &'a [String],
    found: Vec<Diagnostic>,
    /// Whether a compiler's note would belong to the last diagnostic.
    takes_notes: bool,
    /// The strategy's line that g++ has named as the cause of an error in a library's header.
    origin: Option<Location>,
}

/// Splits `path:line:column`, whose numbers may be absent.
fn split_place(place: &str) -> (&str, Option<u32>, Option<u32>) {
    fn split_number(text: &str) -> Option<(&str, u32)> {
        text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
    }
    match split_number(place) {
        None => (place, None, None),
        Some((rest, last)) => match split_number(rest) {
            None => (rest, Some(last), None),
            Some((path, line)) => (path, Some(line), Some(last)),
        },
    }
}

impl Parser<'_> {
    fn locate(&self, place: &str) -> Option<Location> {
        let (path, line, column) = split_place(place.trim());
        let is_in_folder = |file: &String| {
            path.strip_suffix(file.as_str()).is_some_and(|folder| folder.ends_with(['/', '\\']))
        };
        let file = self.files.iter().position(|file| file == path);
        let file = file.or_else(|| self.files.iter().position(is_in_folder))?;
        Some(Location { file, line, column })
    }

    fn add(&mut self, location: Option<Location>, severity: Severity, message: &str) {
        let Location { file, line, column } = location.unwrap_or_default();
        let file = self.files.get(file).cloned().unwrap_or_default();
        self.found.push(Diagnostic { file, line, column, severity, message: message.into() });
    }

    /// Reads a line of g++, of clang++, of the linker or of botfield.
    fn read_line(&mut self, line: &str) {
        const KINDS: [&str; 7] =
            ["error", "fatal error", "warning", "SyntaxWarning", "note", "help", "undefined"];
        let split = |kind: &'static str| {
            let end = if kind == "undefined" { " reference to " } else { ": " };
            line.split_once(&format!(": {kind}{end}")).map(|(place, text)| (place, kind, text))
        };
        let first = KINDS.into_iter().filter_map(split).min_by_key(|(place, ..)| place.len());
        let Some((place, kind, text)) = first else {
            if let Some(advice) = line.strip_prefix(ADVICE_PREFIX) {
                self.add(None, Severity::Warning, advice);
            } else if let Some((place, _)) = line.split_once(":   required from ") {
                self.origin = self.origin.or(self.locate(place));
            }
            return;
        };
        let location = self.locate(place);
        match kind {
            "note" => self.add_compiler_note(location, text),
            "help" => self.add_help(location, text),
            "undefined" => self.add(location, Severity::Error, &format!("nothing defines {text}")),
            _ => {
                let severity =
                    if kind.ends_with("error") { Severity::Error } else { Severity::Warning };
                let (path, line, _) = split_place(place);
                let origin = self.origin.take();
                // What a strategy prints by itself, such as "aim: error: 0.3", names no line.
                self.takes_notes = location.is_some() || line.is_some() || path == "botfield";
                if self.takes_notes {
                    self.add(location.or(origin), severity, text);
                }
            }
        }
    }

    fn add_compiler_note(&mut self, location: Option<Location>, text: &str) {
        let Some(last) = self.found.last_mut().filter(|_| self.takes_notes) else { return };
        // clang++ names the strategy's line after an error in a library's header.
        if let Some(Location { file, line, column }) = location.filter(|_| last.line.is_none()) {
            last.file.clone_from(&self.files[file]);
            last.line = line;
            last.column = column;
        }
        if last.message.lines().count() <= MAX_NOTES {
            last.add_note(text.trim());
        }
    }

    /// Adds botfield's advice on a compiler's message to that message.
    fn add_help(&mut self, location: Option<Location>, text: &str) {
        let Some(Location { file, line, .. }) = location else { return };
        let file = &self.files[file];
        // An error in botfield's own lines has none, and the advice knows the one to mend.
        let is_meant = |it: &&mut Diagnostic| {
            it.severity == Severity::Error
                && it.file == *file
                && it.line.is_none_or(|own| Some(own) == line)
        };
        match self.found.iter_mut().filter(is_meant).min_by_key(|it| it.line.is_none()) {
            Some(diagnostic) => {
                diagnostic.line = line;
                diagnostic.add_note(text);
            }
            None => self.add(location, Severity::Error, text),
        }
    }

    /// Reads one of rustc's messages, if `lines` begin with one. Returns its number of lines.
    fn read_rustc(&mut self, lines: &[&str]) -> Option<usize> {
        let (kind, heading) = lines[0].split_once(": ")?;
        let severity = match kind.split('[').next()? {
            "error" => Severity::Error,
            "warning" => Severity::Warning,
            _ => return None,
        };
        let place = lines.get(1)?.trim_start().strip_prefix("--> ")?;
        let block: Vec<&str> = lines.iter().copied().take_while(|line| !line.is_empty()).collect();
        let is_added = block.iter().any(|line| line.contains(ADDED_LINE));
        self.add(self.locate(place).filter(|_| !is_added), severity, heading);
        self.takes_notes = false;
        let last = self.found.last_mut()?;
        let mut is_suggestion = false;
        let notes = block[2..].iter().filter_map(|line| {
            let text = line.trim_start().trim_start_matches("= ");
            if text.starts_with("help: ") || text.starts_with("note: ") {
                is_suggestion = text.starts_with("help: ");
                return Some(text).filter(|text| !text.contains("#[warn("));
            }
            let code = text.trim_start_matches(|digit: char| digit.is_ascii_digit());
            if code.len() < text.len() {
                let code = code.strip_prefix(" + ").or(code.strip_prefix(" | "));
                return code.filter(|_| is_suggestion).map(str::trim);
            }
            // A label follows the marks under the code.
            text.strip_prefix('|')
                .map(|label| label.trim_start_matches([' ', '|', '^', '-', '+', '~', '_']))
        });
        notes.filter(|note| !note.is_empty()).take(MAX_NOTES).for_each(|note| last.add_note(note));
        Some(block.len())
    }

    /// Reads Python's frames and the exception after them, if `lines` begin with a frame. Returns
    /// their number of lines.
    fn read_traceback(&mut self, lines: &[&str]) -> Option<usize> {
        lines[0].strip_prefix("  File \"")?;
        let length = lines.iter().take_while(|line| line.starts_with("  ")).count();
        let innermost = lines[..length].iter().rev().find_map(|line| {
            let (path, rest) = line.strip_prefix("  File \"")?.split_once("\", line ")?;
            self.locate(&format!("{path}:{}", rest.split(',').next()?))
        });
        // botfield's runner ends a traceback with a line in the usual form.
        let is_exception = |line: &&&str| !line.contains(": error: ");
        if let Some(exception) =
            lines.get(length).filter(is_exception).filter(|_| innermost.is_some())
        {
            self.add(innermost, Severity::Error, exception);
        }
        Some(length)
    }
}

#[cfg(test)]
#[path = "diagnostic_tests.rs"]
mod tests;
