//! Asks a student whether a contest's referee, which is someone else's code, may run on their
//! computer.

use std::io::{IsTerminal, stderr, stdin};

use botfield_core::files::{Cache, make_folder, write_atomically};
use botfield_core::{Error, Result};
use botfield_games::check_referee_sandbox;
use botfield_runtime::strategy::printable;

use crate::cli::joined_contest::{AcceptedReferee, JoinedContest};

/// The copy of the referee that the student can read, in botfield's own folder. It is never run.
const READABLE_COPY: &str = "contest-referee.py";

/// Returns the student's consent to the referee of `contest`, or `None` if it needs none. It asks
/// unless `earlier` still covers it, or `is_accepted` says that a flag has given the answer.
pub(super) fn obtain(
    contest: &JoinedContest,
    earlier: Option<AcceptedReferee>,
    is_accepted: bool,
) -> Result<Option<AcceptedReferee>> {
    let game = contest.rules.stored_game();
    let Some(source) = game.custom_referee() else { return Ok(None) };
    let sandbox = check_referee_sandbox();
    let consent = AcceptedReferee { source: source.into(), is_confined: sandbox.is_ok() };
    if earlier.as_ref() == Some(&consent) {
        return Ok(earlier);
    }
    let copy = Cache::home().join(READABLE_COPY);
    make_folder(&Cache::home())?;
    write_atomically(&copy, source.as_bytes())?;
    eprintln!(
        "The game of \"{}\" is a Python program, its referee, which comes from {}.\n\
         If you join, `sim`, `league`, `check`, `new` and `arena` will run it on this computer.",
        contest.name, contest.url
    );
    match &sandbox {
        Ok(()) => eprintln!("It will be confined, with no network and none of your files."),
        Err(error) => eprintln!(
            "It CAN'T be confined here, so it can do all that you can, also to your files: {}",
            error.lines().join(": ")
        ),
    }
    eprintln!("You can read its {} lines in {}", source.lines().count(), copy.display());
    if !is_accepted {
        ask(source, consent.is_confined)?;
    }
    Ok(Some(consent))
}

/// Fails unless the person at the terminal says yes.
fn ask(source: &str, is_confined: bool) -> Result<()> {
    let refusal = Error::input("the contest wasn't joined, since its referee isn't accepted");
    if !stdin().is_terminal() || !stderr().is_terminal() {
        return Err(refusal.hint("run this in a terminal to be asked, or add --accept-referee"));
    }
    let manner = if is_confined { "confined" } else { "UNCONFINED" };
    loop {
        eprint!("Run it on this computer, {manner}? Type yes, no, or read: ");
        let answer = stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(()),
            // Control characters could hide a line from the reader.
            "r" | "read" => source.lines().for_each(|line| eprintln!("{}", printable(line))),
            _ => {
                return Err(refusal
                    .hint("you can still take part on its page, or with --server and --token"));
            }
        }
    }
}
