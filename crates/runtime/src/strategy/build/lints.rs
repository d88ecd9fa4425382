//! Finds likely mistakes in C++ and Rust that compile without a word. The Python SDK has its own.

use super::Language;
use crate::strategy::Sources;
use crate::strategy::source_patterns::{captures, code_only, matches};

/// No angle of the world is beyond π, so a number from here on is in degrees.
const MIN_DEGREES: f64 = 4.0;
/// Below this, a number with a fraction may be a multiple of π, such as 4.71 or 6.28.
const MAX_RADIANS: f64 = 13.0;
/// No stock field is nearly this large, in metres.
const MIN_PIXELS: f64 = 30.0;
/// The most lines of a file that are looked at, and the longest line, in bytes.
const MAX_LINES: usize = 5000;
const MAX_LINE_BYTES: usize = 300;

/// A value and a number that it is compared with, added to or reduced by.
const COMPARISON: &str = r"((?:\w+(?:\(\))?(?:\.|->))*\w+(?:\((?:[^()]|\(\))*\))?)\)?(?:\.abs\(\))?\s*([<>]=?|==|[-+])\s*-?(\d+\.?\d*)\s*(?:[);{&|?,=]|$)";
/// What may stand before such a value without changing its unit, as `57.3 *` or `Degrees(` would.
const BEFORE_VALUE: &str = r"(?:^|[=?{;&|]|\b(?:if|while|return))[\s(!]*(?:std::)?(?:f?abs\()?$";
const ANGLE: &str = r"^(?:(?:std::)?f?abs\()?(?:me|enemy|\w+(?:\.|->)(?:[Mm]e|[Ee]nemy)\(\))\.(?:[Aa]ngle|[Hh]eading|(?:AngleTo|AimError|angle_to|aim_error)\((?:[^()]|\([^()]*\))*\))\)?(?:\.abs\(\))?$";
const LENGTH: &str = r"^(?:me|enemy|\w+(?:\.|->)(?:[Mm]e|[Ee]nemy)\(\))\.(?:[XYxy]|(?:DistanceTo|distance_to)\((?:[^()]|\([^()]*\))*\))$";
/// A statement that is one command to move `me`.
const MOTION: &str = r"^\s*(\w+)(?:\.|->)(Drive|DriveTo|TurnTo|Swim|drive|drive_to|turn_to|swim)\((?:me|\w+(?:\.|->)[Mm]e\(\)),[^;]*;\s*$";
const ONE_TICK: &str = "A command takes effect only after your function returns, so only the last \
    counts. To do one thing after another, choose by the world's time with `if`";

/// Returns a line of advice for each likely mistake.
pub(super) fn find(sources: &Sources) -> String {
    let mut found = String::new();
    let files = sources.files().filter(|_| sources.language != Language::Python);
    let files: Vec<_> = files.map(|(path, text)| (path, code_only(text))).collect();
    // A header may hold what makes another file right.
    let has =
        |words: &[&str]| words.iter().any(|word| files.iter().any(|(_, code)| code.contains(word)));
    let may_sleep = has(&[
        "std::thread ",
        "thread(",
        "jthread",
        "async(",
        "spawn(",
        "fn sleep(",
        "void Sleep(",
        "void sleep(",
    ]);
    let has_integer_abs =
        !has(&["namespace std", "using std::abs", "<math.h>", "<stdlib.h>", "double abs("]);
    // A file with its own `main` is a tool, and no part of the strategy.
    for (path, code) in files.iter().filter(|(_, code)| !matches(r"\b(int|fn)\s+main\s*\(", code)) {
        let short = |line| if str::len(line) > MAX_LINE_BYTES { "..." } else { line };
        let lines: Vec<&str> = code.lines().take(MAX_LINES).map(short).collect();
        let file = File { may_sleep, has_integer_abs, ..File::new(sources.language, &lines) };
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

#[derive(Default)]
struct File<'a> {
    is_cpp: bool,
    lines: &'a [&'a str],
    /// Each assignment's variable, operator and value.
    assignments: Vec<[&'a str; 3]>,
    /// The parameters that hold a number, which may be in any unit.
    parameters: Vec<&'a str>,
    /// The variables that hold the world.
    worlds: Vec<&'a str>,
    /// Whether the strategy has threads, or a `sleep` of its own.
    may_sleep: bool,
    /// Whether `abs` without `std::` takes only whole numbers.
    has_integer_abs: bool,
}

impl<'a> File<'a> {
    fn new(language: Language, lines: &'a [&'a str]) -> Self {
        let assignment = r"\b(\w+)(?:\s*:\s*\w+)?\s*([-+*/]?=)\s*([^=;][^;]*);";
        let names = |pattern| {
            lines.iter().flat_map(|line| captures::<2>(pattern, line)).flatten().collect()
        };
        Self {
            is_cpp: language == Language::Cpp,
            lines,
            assignments: lines.iter().flat_map(|line| captures(assignment, line)).collect(),
            parameters: names(
                r"\b(?:double|float|int)[\s&]+(\w+)\s*[,)]|\b(\w+)\s*:\s*[fi]\d\d\s*[,)]",
            ),
            worlds: names(r"World\s*[*&]\s*(?:const\s+)?(\w+)|(\w+)\s*:\s*&mut\s+(?:\w+::)*World"),
            ..Self::default()
        }
    }

    /// Returns whether `value` fits the pattern, or is a variable that is only ever set to such.
    fn is(&self, pattern: &'static str, value: &str) -> bool {
        let inner = captures(r"^(?:std::)?f?abs\((\w+)\)$", value).first().map_or(value, |[it]| it);
        let inner = inner.trim_end_matches(".abs()");
        let mut set = self.assignments.iter().filter(|[name, ..]| *name == inner).peekable();
        matches(pattern, value)
            || (set.peek().is_some()
                && !self.parameters.contains(&inner)
                && set.all(|[_, operator, to]| *operator == "=" && matches(pattern, to)))
    }

    fn advise(&self, index: usize) -> Option<String> {
        let line = self.lines[index];
        if matches(r"\bcin\s*>>|getline\((std::)?cin|\b(scanf|getchar)\(|\bstdin\(\)", line) {
            return Some("nobody can type to a strategy, so this reads nothing. Put the value in the code. To drive by hand, run `botfield sim keyboard idle`".into());
        } else if !self.may_sleep && matches(r"\b(sleep_for|u?sleep|Sleep)\(", line) {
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
            let before = &line[..value.as_ptr().addr() - line.as_ptr().addr()];
            let is_degrees = size >= MIN_DEGREES && (size.fract() == 0.0 || size > MAX_RADIANS);
            let is_divisor = || self.lines.iter().any(|line| line.contains('/') && line.split('/').skip(1).any(|rest| rest.contains(value)));
            if !matches(BEFORE_VALUE, before) {
                None
            } else if self.is(ANGLE, value) && is_degrees {
                let fix = if self.is_cpp { format!("{size} * Pi / 180") } else { format!("{size}_f64.to_radians()") };
                Some(format!("angles are in radians, from -3.14 to 3.14, and {size} looks like degrees. Write `{fix}`"))
            } else if self.is(ANGLE, value) && operator == "==" && !is_divisor() {
                Some("a measured angle is almost never exactly equal to a number. Test whether it is within 0.05 instead".into())
            } else if size >= MIN_PIXELS && operator.starts_with(['<', '>']) && self.is(LENGTH, value) {
                Some(format!("positions and distances are in metres, and {size} looks like centimetres or pixels. The world has the field's width and height"))
            } else {
                None
            }
        })
    }

    /// Returns the command by which a line moves `me`, if that is all it does.
    fn motion(&self, line: &'a str) -> Option<&'a str> {
        let [receiver, command] = *captures(MOTION, line).first()?;
        self.worlds.contains(&receiver).then_some(command)
    }

    /// Returns whether the rest of the block round a line may end its loop.
    fn may_leave_block(&self, index: usize) -> bool {
        let mut depth = 1;
        let mut rest = self.lines[index..].iter().take_while(|line| {
            let is_inside = depth > 0;
            depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
            is_inside
        });
        rest.any(|line| matches(r"\b(break|return|goto|co_yield|co_await|await)\b", line))
    }

    /// Advises on a command that a later one of the same tick always replaces.
    fn lost_command(&self, index: usize) -> Option<String> {
        let command = self.motion(self.lines[index])?;
        let is_code = |line: &&&str| !matches!(line.trim(), "" | "{");
        let mut earlier = self.lines[..index].iter().rev().filter(is_code);
        let previous = earlier.next()?;
        if matches(
            r"^\s*for\s*(\(\s*int \w+ = 0; \w+ <=? \d+;.*\)|\w+ in \d+\.\.=?\d+)\s*\{?\s*$",
            previous,
        ) {
            let advice = format!("the loop round this takes no game time. {ONE_TICK}");
            return (!self.may_leave_block(index)).then_some(advice);
        }
        // After `if` or `else` with no braces, this command isn't always given.
        let replaced =
            previous.trim_end().ends_with([';', '}']).then(|| self.earlier_motion(index))??;
        Some(format!("this {command} replaces the command on line {}. {ONE_TICK}", replaced + 1))
    }

    /// Returns the index of the last line that moves `me` in the block before line `index`, if
    /// nothing between the two may leave the block.
    fn earlier_motion(&self, index: usize) -> Option<usize> {
        let mut depth = 0;
        let mut is_inside = |letter| {
            depth += i32::from(letter == '}') - i32::from(letter == '{');
            depth >= 0
        };
        let block: Vec<usize> = (0..index)
            .rev()
            .take_while(|&at| self.lines[at].chars().rev().all(&mut is_inside))
            .collect();
        // A loop may go over other robots, and a closure may never run.
        let is_unclear = |&at: &usize| {
            matches(
                r"\b(for|while|loop)\b|\[[&=]?\w*\]\s*[({]|=\s*(move\s*)?\||^\s*#",
                self.lines[at],
            )
        };
        let stays = |at: &&usize| {
            !matches(
                r"\b(return|break|continue|goto|throw|case|default|await|co_\w+)\b|\bme\s*=|\?;|^\.\.\.$",
                self.lines[**at],
            )
        };
        let moves = |at: &&usize| {
            let commands = captures(
                r"(?:^|\)|else)(\s*\w+(?:\.|->)\w+\((?:me|\w+(?:\.|->)[Mm]e\(\)),[^;]*;\s*)$",
                self.lines[**at],
            );
            commands.iter().any(|[command]| self.motion(command).is_some())
        };
        let found = *block.iter().take_while(stays).find(moves)?;
        (!block.iter().any(is_unclear)).then_some(found)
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
            .any(|[value]| is_measured(value) || matches(r"^-?\d*\.\d*[1-9]\d*f?$", value))
        {
            return Some("an `int` drops the fraction, so 0.9 becomes 0. Write `double`".into());
        }
        let [top, bottom] = *captures(r"Drive\(.*,\s*-?(\d+)\s*/\s*(\d+)\s*[,)]", line).first()?;
        let remainder = top.parse::<u64>().ok()?.checked_rem(bottom.parse().ok()?)?;
        (remainder > 0)
            .then(|| format!("dividing whole numbers drops the fraction. Write {top}.0 / {bottom}"))
    }

    /// Advises on a counter that is made anew, and then stepped once.
    fn lost_count(&self, index: usize) -> Option<String> {
        let [name] = *captures(r"^\s*(?:int|let mut) (\w+) = 0;", self.lines[index]).first()?;
        let step = r"^\s*(?:\+\+(\w+)|(\w+)\+\+|(\w+) \+= 1);";
        let is_stepped = captures::<3>(step, self.lines.get(index + 1)?).first()?.contains(&name);
        let kind = if self.is_cpp { "member" } else { "field" };
        let steps = self
            .lines
            .iter()
            .flat_map(|line| captures::<3>(r"\+\+(\w+)|(\w+)\+\+|(\w+) \+=", line));
        (is_stepped && steps.filter(|names| names.contains(&name)).count() == 1).then(|| {
            format!("`{name}` starts again in every tick. To keep it, make it a {kind} of Player")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warnings(body: &str) -> String {
        let text = format!("void Move(IWorld* world) {{\n{body}\n}}");
        find(&Sources::from_text(Language::Cpp, "a.cpp", &text).unwrap())
    }

    #[test]
    fn a_mistake_is_accused_and_the_sound_code_that_looks_like_it_is_not() {
        let driving_loop = "for (int i = 0; i < 9; i++) {\nworld->Drive(me, i, 1);\n}";
        let aimed = "double e = me.Angle;\nif (e == 0) return;";
        for (mistake, part, sound) in [
            (driving_loop, "1);", "1);\nif (Clear(i)) break;"),
            ("world->Drive(me, 1, 1);\nworld->Drive(me, 0, 1);", "world->", "model."),
            ("if (a) world->Drive(me, 1, 1);\nworld->Drive(me, 0, 0);", "\n", "\nelse\n"),
            ("if (a) {\nworld->Drive(me, 1, 1);\n}\nworld->Drive(me, 0, 0);", "}", "return;\n}"),
            ("if (a) {\nworld->Drive(me, 1, 1);\n}\nworld->Drive(me, 0, 0);", "}", "} else {"),
            ("int speed = 0.25;", "int", "double"),
            ("if (me.Angle > 90) {}", "me.", "180 / Pi * me."),
            ("if (me.X > 90) {}", "me.", "100 * me."),
            ("a = me.Angle + 5;", "5", "4.71"),
            ("if (std::abs(me.AngleTo(world->Enemy())) > 9) {}", "std::abs", "Degrees"),
            ("double e = me.Angle;\n}\nbool Far() {\nreturn e > 90;", "Far(", "Far(double e"),
            (aimed, "return;", "return;\nradius = 1 / e;"),
            ("Sleep(1);", "Sleep(1);", "Sleep(1);\n}\nvoid Sleep(int ticks) {"),
            ("std::cin >> a;", "std", "}\nint main() {\nstd"),
            ("world->Drive(me, 1 / 2, 1);", "1 / 2", "2 / 2"),
            ("int n = 0;\nn++;", "n++;", "n++;\nif (a) n++;"),
        ] {
            assert_ne!(warnings(mistake), "", "{mistake}");
            assert_eq!(warnings(&mistake.replacen(part, sound, 1)), "", "{sound}");
        }
    }
}
