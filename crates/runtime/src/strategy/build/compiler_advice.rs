//! Adds what to write instead to the errors of a C++ or Rust compiler, where botfield knows more
//! than the compiler says.

use super::Language;
use crate::strategy::source_patterns::{captures, matches};
use crate::strategy::{Diagnostic, Severity, Sources};

/// Only the first errors get advice, since later ones often follow from them.
const MAX_ADVISED_ERRORS: usize = 5;
/// The words that people guess, by the name that they may stand for, all in lower case.
const GUESSES: [(&str, &str); 9] = [
    ("health", "hp life lives hitpoints energy"),
    ("fire", "shoot shot attack"),
    ("startcharging", "charging chargegun startcharge reload"),
    ("x", "pos position location"),
    ("angle", "rotation direction dir theta yaw orientation"),
    ("distanceto", "distance dist"),
    ("enemy", "opponent rival target"),
    ("me", "robot myrobot player self"),
    ("drive", "move go forward stop turn rotate setspeed setmotors"),
];
const COMMANDS: [&str; 8] =
    ["drive", "driveto", "turnto", "startcharging", "fire", "attack", "swim", "perform"];

/// A pattern in an error, a pattern that finds the line to mend if the error's own is botfield's,
/// and the advice.
type Rule = (&'static str, &'static str, &'static str);

const CPP_RULES: [Rule; 15] = [
    (
        r"(redefinition|conflicting declaration) of .*\bmain\b|overloaded .*main|return type cannot be overloaded",
        r"\bmain\s*\(",
        "botfield supplies main(), so remove yours, and put its code in Player's Move",
    ),
    (
        r"Botfield(End|Check)|expected .\}. at end of input|^expected '\}'",
        "",
        "a brace in your file isn't closed. Each `{` needs its `}`, and a class ends with `};`",
    ),
    (r"Move.*private", r"\bMove\s*\(", "write `public:` above Move"),
    (
        r"Player.*no member named .Move\b|no member named .Move. in .*Player",
        r"\w+\s*\(\s*(\w+::)*IWorld",
        "botfield calls `void Move(IWorld* world)` in the class Player. Spell it just so, with a capital M",
    ),
    (
        r"Player::Move\(|cannot convert .BotfieldPlays|cannot bind to .*BotfieldPlays",
        r"\bMove\s*\(",
        "write `void Move(IWorld* world)`, with one pointer as its parameter",
    ),
    (
        r"^.Client. (does not name|has not been)|undeclared identifier .Client.|.Player. in namespace|Client::Strategy. has not",
        r"^\s*(class|struct)\s|\bMove\s*\(",
        "botfield needs `namespace Client::Strategy { class Player { public: void Move(IWorld* world) { ... } }; }`",
    ),
    (
        r".(IWorld|Unit|GameWorld). (has not been declared|does not name a type)|unknown type name .(IWorld|Unit).",
        "",
        "begin the file with `#include \"Common/IWorld.h\"` and `using namespace GameWorld::Strategy;`",
    ),
    (
        r"^.(me|enemy). was not declared|undeclared identifier .(me|enemy).$",
        "",
        "get it from the world first, as in `const auto& me = world->Me();`",
    ),
    (
        r"^.world. (was not declared|does not name)|undeclared identifier .world.",
        "",
        "only Move is given the world. Use it there, or pass it on as `IWorld* world`",
    ),
    (
        r"extended character|stray .\\|non-ASCII|unexpected character|character <U\+",
        "",
        "the line has a curly quote or another character from a word processor. Type it again",
    ),
    (
        r"assignment of member .*read-only|const-qualified type 'const .*(Unit|Robot|Fish)|returns a const value",
        "",
        "the world can only be read. Act by a command, such as `world->Drive(me, 0.5, 0.5)`",
    ),
    (
        r"cannot be used as a function|called object type",
        "",
        "that is a value: write it without parentheses",
    ),
    (
        r"invalid use of (non-static )?member function|member function must be called|cannot resolve address of overloaded",
        "",
        "that is a function: call it with parentheses, as in `world->Me()` or `world->Fire(me)`",
    ),
    (
        r"vector<.*no member named|no member named .* in .std::vector",
        "",
        "that is a list. Take one of it with `[0]`, or loop over it with `for`",
    ),
    (
        r"No such file or directory|file not found",
        "",
        "a strategy can include the standard library and Common/. To include your own files, put them in a folder with this one, and play or submit the folder",
    ),
];
const RUST_RULES: [Rule; 7] = [
    (
        r"`main` is defined multiple",
        r"\bfn main\b",
        "botfield supplies main(), so remove yours, and put its code in Player's play()",
    ),
    (
        r"cannot find type `Player`",
        r"\bstruct\s",
        "call your type `Player`: `#[derive(Default)] pub struct Player {}`",
    ),
    (
        r"Player: (Default|std::default)",
        r"\bstruct Player",
        "write `#[derive(Default)]` above `struct Player`",
    ),
    (
        r"Player: (\w+::)*(Plays|Strategy)",
        r"\bimpl\b|\bstruct Player",
        "write `impl Strategy for Player { fn play(&mut self, world: &mut World) { ... } }`",
    ),
    (
        r"not a member of trait|missing: `play`|method `play` has",
        "",
        "the method must be `fn play(&mut self, world: &mut World)`",
    ),
    (
        r"cannot assign to data in dereference",
        "",
        "the world can only be read. Act by a command, such as `world.drive(me, 0.5, 0.5)`",
    ),
    (
        r"file not found for module",
        "",
        "to use your own files, put them in a folder with this one, and play or submit the folder",
    ),
];

/// Cuts a C++ compiler's output at the second error in botfield's own lines. Those come last, and
/// one missing class or brace makes a dozen of them.
pub(super) fn cut_repeated_errors(log: &mut String) {
    let mut start = 0;
    let mut own_errors = log.split_inclusive('\n').filter_map(|line| {
        start += line.len();
        let is_own = matches(r"^(botfield (needs|supplies)|a brace in) .*: error: ", line);
        is_own.then_some(start - line.len())
    });
    if let Some(second) = own_errors.nth(1) {
        log.truncate(second);
    }
}

/// Returns a line of help for each error in `log` that botfield has advice on.
pub(super) fn find(sources: &Sources, log: &str) -> String {
    let names = sources.shown_names();
    let rules: &[Rule] = if sources.language == Language::Cpp { &CPP_RULES } else { &RUST_RULES };
    let mut lines: Vec<String> = Vec::new();
    let errors = Diagnostic::find_in_files(log, &names).into_iter();
    for mut error in errors.filter(|it| it.severity == Severity::Error).take(MAX_ADVISED_ERRORS) {
        let file = names.iter().zip(sources.files()).find(|(name, _)| **name == error.file);
        let text = file.map_or("", |(_, (_, text))| text);
        let heading = error.message.lines().next().unwrap_or_default();
        let is_own_line = |line: &u32| (1..=text.lines().count()).contains(&(*line as usize));
        error.line = error.line.filter(is_own_line);
        let advice = match rules.iter().find(|(pattern, ..)| matches(pattern, heading)) {
            Some((_, place, advice)) => {
                let found = text.lines().position(|line| !place.is_empty() && matches(place, line));
                error.line = error.line.or(found.map(|index| index as u32 + 1));
                // A missing brace is noticed at the end of the file.
                let last_line = advice.starts_with("a brace").then(|| text.lines().count() as u32);
                error.line = error.line.or(last_line.filter(|_| lines.is_empty()));
                Some(advice.to_string())
            }
            None => {
                let line = error.line.and_then(|line| text.lines().nth(line as usize - 1));
                line.and_then(|line| advise_on_member(sources, heading, line))
            }
        };
        // Errors in botfield's own lines follow from any earlier one.
        let is_consequence = error.line.is_none() && !lines.is_empty();
        if let Some(advice) = advice
            .filter(|advice| !is_consequence && !lines.iter().any(|line| line.contains(advice)))
        {
            lines.push(format!("{}: help: {advice}\n", error.place()));
        }
    }
    lines.concat()
}

/// Returns a name in lower case, without underscores or a leading `get`.
fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase().trim_start_matches("get").into()
}

/// Returns the name and, for a method, the parameters of each member in the SDK of the strategy's
/// game.
fn sdk_members(sources: &Sources) -> Vec<[&'static str; 2]> {
    let games = [("RoboMaster", "robomaster"), ("Fish", "fish"), ("General", "general")];
    let is_used = |(header, module): &(&str, &str)| {
        let imports = [format!("Common/{header}.h"), format!("botfield_strategy::{module}")];
        sources.files().any(|(_, text)| imports.iter().any(|import| text.contains(import)))
    };
    let (header, module) = games.into_iter().find(is_used).unwrap_or(("IWorld", "duel"));
    let endings =
        [format!("/{header}.h"), format!("/{module}.rs"), "/IWorld.h".into(), "/lib.rs".into()];
    let files = endings.iter().filter_map(|ending| {
        sources.language.editor_files().iter().find(|(path, _)| path.ends_with(ending))
    });
    let pattern = match sources.language {
        Language::Cpp => {
            r"(?m)(?:^    (?:virtual )?(?:const )?[\w:<>]+[&*]? |= 0, )([A-Z]\w*)(\([^)]*\))?"
        }
        _ => r"(?m)^    (?:pub fn |fn |pub )(\w+)(\([^)]*\))?",
    };
    files.flat_map(|(_, text)| captures(pattern, text)).collect()
}

/// Advises on a member of the SDK that is guessed, or is called with the wrong arguments.
fn advise_on_member(sources: &Sources, message: &str, line: &str) -> Option<String> {
    let members = sdk_members(sources);
    let member = |name: &str| members.iter().find(|[known, _]| plain(known) == name);
    let is_cpp = sources.language == Language::Cpp;
    let usage = |[name, parameters]: &[&str; 2]| {
        let pattern = if is_cpp { r"(\w+)(?: = \w+)?[,)]" } else { r"(\w+):\s" };
        let mut names: Vec<&str> =
            captures(pattern, parameters).into_iter().map(|[it]| it).collect();
        if let Some(unit) = names.first_mut().filter(|_| COMMANDS.contains(&plain(name).as_str())) {
            *unit = "me";
            return format!("world{}{name}({})", if is_cpp { "->" } else { "." }, names.join(", "));
        }
        if parameters.is_empty() {
            name.to_string()
        } else {
            format!("{name}({})", names.join(", "))
        }
    };
    let unknown = r"no (?:member named|field|method named) .(\w+)|^.(\w+). was not declared|undeclared identifier .(\w+)|cannot find function .(\w+)";
    if let Some(names) = captures::<4>(unknown, message).first() {
        let name = plain(&names.concat());
        let guessed = GUESSES.iter().find(|(_, guesses)| guesses.split(' ').any(|it| it == name));
        let found = member(&name).or_else(|| member(guessed?.0))?;
        // An undeclared variable is seldom a member, and the compiler knows a missing import.
        let is_command = COMMANDS.contains(&plain(found[0]).as_str());
        let is_new = !names[0].is_empty() && found[0] != names[0];
        return (is_command || is_new).then(|| format!("write `{}`", usage(found)));
    }
    if !matches(
        r"no matching (member )?function|too (few|many) arguments|this method takes",
        message,
    ) {
        return None;
    }
    let calls = captures(r"(?:\.|->)(\w+)\(", line);
    let called = calls.iter().filter_map(|[name]| member(&plain(name)));
    let mut called: Vec<_> = called.filter(|it| !usage(it).ends_with("()")).collect();
    if called.len() > 1 {
        called.retain(|[name, _]| message.contains(name));
    }
    let found = called.first()?;
    let point = match (found[1].contains("Point") || found[1].contains("Located"), is_cpp) {
        (false, _) => "",
        (true, true) => {
            ". A place is one argument: a robot, or a pair in braces, such as `{1.0, 0.5}`"
        }
        (true, false) => {
            ". A place is one argument: a robot, or a pair in its own parentheses, such as `(1.0, 0.5)`"
        }
    };
    Some(format!("write `{}`{point}", usage(found)))
}
