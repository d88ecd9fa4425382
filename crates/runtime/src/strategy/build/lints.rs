//! Finds likely mistakes in C++ and Rust that compile without a word. The Python SDK has its own.

use super::Language;
use crate::strategy::Sources;
use crate::strategy::source_patterns::{captures, code_only, matches};

/// No angle of the world is beyond π, so a number from here on is in degrees, unless it is 2π.
const MIN_DEGREES: f64 = 4.0;
const FULL_TURN: std::ops::Range<f64> = 6.2..6.3;
/// No stock field is nearly this large, in metres.
const MIN_PIXELS: f64 = 30.0;
/// The most lines of a file that are looked at, and the longest line, in bytes.
const MAX_LINES: usize = 5000;
const MAX_LINE_BYTES: usize = 300;

/// A value and a number that it is compared with, added to or reduced by.
const COMPARISON: &str = r"((?:\w+(?:\(\))?(?:\.|->))*\w+(?:\((?:[^()]|\(\))*\))?)\)?(?:\.abs\(\))?\s*([<>]=?|==|[-+])\s*-?(\d+\.?\d*)\s*(?:[);{&|?,=]|$)";
const ANGLE: &str = r"^(?:(?:std::)?f?abs\()?(?:me|enemy|\w+(?:\.|->)(?:[Mm]e|[Ee]nemy)\(\))\.(?:[Aa]ngle|[Hh]eading|(?:AngleTo|AimError|angle_to|aim_error)\((?:[^()]|\([^()]*\))*\))\)?(?:\.abs\(\))?$";
const LENGTH: &str = r"^(?:me|enemy|\w+(?:\.|->)(?:[Mm]e|[Ee]nemy)\(\))\.(?:[XYxy]|(?:DistanceTo|distance_to)\((?:[^()]|\([^()]*\))*\))$";
/// A statement that is one command to move `me`.
const MOTION: &str = r"^\s*\w+(?:\.|->)(Drive|DriveTo|TurnTo|Swim|drive|drive_to|turn_to|swim)\((?:me|\w+(?:\.|->)[Mm]e\(\)),[^;]*;\s*$";
const ONE_TICK: &str = "A command takes effect only after your function returns, so only the last \
    counts. To do one thing after another, choose by the world's time with `if`";

/// Returns a line of advice for each likely mistake.
pub(super) fn find(sources: &Sources) -> String {
    let mut found = String::new();
    for (path, text) in sources.files().filter(|_| sources.language != Language::Python) {
        let code = code_only(text);
        let short = |line| if str::len(line) > MAX_LINE_BYTES { "" } else { line };
        let lines: Vec<&str> = code.lines().take(MAX_LINES).map(short).collect();
        let file = File::new(sources.language, &code, &lines);
        let mut given = Vec::new();
        for index in 0..lines.len() {
            if let Some(advice) = file.advise(index).filter(|advice| !given.contains(advice)) {
                found += &format!(
                    "{}:{}: warning: {advice}\n",
                    sources.shown(path).display(),
                    index + 1
                );
                given.push(advice);
            }
        }
    }
    found
}

struct File<'a> {
    is_cpp: bool,
    lines: &'a [&'a str],
    /// Each assignment's variable, operator and value.
    assignments: Vec<[&'a str; 3]>,
    has_threads: bool,
    /// Whether `abs` without `std::` takes only whole numbers.
    has_integer_abs: bool,
}

impl<'a> File<'a> {
    fn new(language: Language, code: &str, lines: &'a [&'a str]) -> Self {
        let assignment = r"\b(\w+)(?:\s*:\s*\w+)?\s*([-+*/]?=)\s*([^=;][^;]*);";
        let has = |words: &[&str]| words.iter().any(|word| code.contains(word));
        Self {
            is_cpp: language == Language::Cpp,
            lines,
            assignments: lines.iter().flat_map(|line| captures(assignment, line)).collect(),
            has_threads: has(&["std::thread ", "std::thread(", "spawn("]),
            has_integer_abs: !has(&["namespace std", "using std::abs", "<math.h>", "<stdlib.h>"]),
        }
    }

    /// Returns whether `value` fits the pattern, or is a variable that is only ever set to such.
    fn is(&self, pattern: &'static str, value: &str) -> bool {
        let inner = captures(r"^(?:std::)?f?abs\((\w+)\)$", value).first().map_or(value, |[it]| it);
        let inner = inner.trim_end_matches(".abs()");
        let mut set = self.assignments.iter().filter(|[name, ..]| *name == inner).peekable();
        matches(pattern, value)
            || (set.peek().is_some()
                && set.all(|[_, operator, to]| *operator == "=" && matches(pattern, to)))
    }

    fn advise(&self, index: usize) -> Option<String> {
        let line = self.lines[index];
        if matches(r"\bcin\s*>>|getline\((std::)?cin|\b(scanf|getchar)\(|\bstdin\(\)", line) {
            return Some("nobody can type to a strategy, so this reads nothing. Put the value in the code. To drive by hand, run `botfield sim keyboard idle`".into());
        } else if !self.has_threads && matches(r"\b(sleep_for|u?sleep|Sleep)\(", line) {
            return Some("sleeping stops your program, and the robot doesn't move meanwhile. Remove it. To do one thing after another, choose by the world's time with `if`".into());
        }
        let truncation = || self.is_cpp.then(|| self.truncation(line)).flatten();
        self.wrong_unit(line)
            .or_else(|| self.lost_command(index))
            .or_else(truncation)
            .or_else(|| self.lost_count(index))
    }

    fn wrong_unit(&self, line: &str) -> Option<String> {
        captures(COMPARISON, line).into_iter().find_map(|[value, operator, number]| {
            let size: f64 = number.parse().ok()?;
            if self.is(ANGLE, value) && size >= MIN_DEGREES && !FULL_TURN.contains(&size) {
                let fix = if self.is_cpp { format!("{size} * Pi / 180") } else { format!("{size}_f64.to_radians()") };
                Some(format!("angles are in radians, from -3.14 to 3.14, and {size} looks like degrees. Write `{fix}`"))
            } else if self.is(ANGLE, value) && operator == "==" {
                Some("a measured angle is almost never exactly equal to a number. Test whether it is within 0.05 instead".into())
            } else if size >= MIN_PIXELS && operator.starts_with(['<', '>']) && self.is(LENGTH, value) {
                Some(format!("positions and distances are in metres, and {size} looks like centimetres or pixels. The world has the field's width and height"))
            } else {
                None
            }
        })
    }

    /// Advises on a command that a later one of the same tick always replaces.
    fn lost_command(&self, index: usize) -> Option<String> {
        let [command] = *captures(MOTION, self.lines[index]).first()?;
        let is_code = |(_, line): &(usize, &&str)| !matches!(line.trim(), "" | "{");
        let mut earlier = self.lines[..index].iter().enumerate().rev().filter(is_code);
        let (earlier_index, previous) = earlier.next()?;
        if matches(
            r"^\s*for\s*(\(\s*int \w+ = 0; \w+ <=? \d+;.*\)|\w+ in \d+\.\.=?\d+)\s*\{?\s*$",
            previous,
        ) {
            return Some(format!("the loop round this takes no game time. {ONE_TICK}"));
        }
        // After `if` or `else` with no braces, the earlier command isn't always given.
        let is_in_block = self.lines[..earlier_index].iter().rfind(|line| !line.trim().is_empty());
        let is_in_block =
            is_in_block.is_some_and(|line| line.trim_end().ends_with([';', '{', '}']));
        (is_in_block && matches(MOTION, previous)).then(|| {
            format!("this {command} replaces the command on line {}. {ONE_TICK}", earlier_index + 1)
        })
    }

    /// Advises on C++ that silently drops a number's fraction.
    fn truncation(&self, line: &str) -> Option<String> {
        let is_measured = |value: &str| self.is(ANGLE, value) || self.is(LENGTH, value);
        let absolutes = captures(r"(?:^|[^\w:.])abs\(((?:[^()]|\((?:[^()]|\(\))*\))*)\)", line);
        let has_fraction = |value: &str| value.split(" - ").any(is_measured);
        if self.has_integer_abs && absolutes.iter().any(|[value]| has_fraction(value)) {
            return Some(
                "with g++, plain abs() drops the fraction, so abs(0.9) is 0. Write std::abs".into(),
            );
        } else if captures(r"\bint\s+\w+\s*=\s*([^;]*);", line)
            .iter()
            .any(|[value]| is_measured(value))
        {
            return Some("an `int` drops the fraction, so 0.9 becomes 0. Write `double`".into());
        }
        let [top, bottom] = *captures(r"Drive\(.*,\s*-?(\d+)\s*/\s*(\d+)\s*[,)]", line).first()?;
        Some(format!("dividing whole numbers drops the fraction. Write {top}.0 / {bottom}"))
    }

    /// Advises on a counter that is made anew, and then stepped once.
    fn lost_count(&self, index: usize) -> Option<String> {
        let [name] = *captures(r"^\s*(?:int|let mut) (\w+) = 0;", self.lines[index]).first()?;
        let step = r"^\s*(?:\+\+(\w+)|(\w+)\+\+|(\w+) \+= 1);";
        let is_stepped = captures::<3>(step, self.lines.get(index + 1)?).first()?.contains(&name);
        let kind = if self.is_cpp { "member" } else { "field" };
        is_stepped.then(|| {
            format!("`{name}` starts again in every tick. To keep it, make it a {kind} of Player")
        })
    }
}
