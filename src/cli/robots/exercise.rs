//! `botfield robots blink` and `botfield robots drive`

use std::sync::atomic::Ordering;

use botfield_arena::site::Site;
use botfield_core::{Actuation, Clock, Error, Result, WallClock, require_within};
use tracing::info;

use super::Which;
use super::entry::Entry;
use crate::cli::interrupt;
use crate::cli::number::number;
use crate::cli::output::Output;

#[derive(clap::Args)]
pub(in crate::cli) struct Blink {
    #[command(flatten)]
    which: Which,
}

#[derive(clap::Args)]
pub(in crate::cli) struct Drive {
    #[command(flatten)]
    which: Which,
    /// From 0 to 1
    #[arg(long, default_value = "0.4", value_parser = number)]
    power: f64,
    /// How long each step lasts
    #[arg(long, value_name = "S", default_value = "1", value_parser = number)]
    seconds: f64,
}

/// What is announced, what is commanded, and for how many seconds.
type Step = (&'static str, Actuation, f64);

pub(super) fn blink(Blink { which }: Blink, output: Output) -> Result<()> {
    let lit = |leds| Actuation { controls: [0.0; 2], leds };
    let singly = (0..8).map(|bit| {
        (
            if bit == 0 { "Each LED in turn, and then all three times." } else { "" },
            lit(1 << bit),
            0.15,
        )
    });
    perform(
        &which,
        singly.chain([0, 255].repeat(3).into_iter().map(|leds| ("", lit(leds), 0.25))),
        output,
    )
}

pub(super) fn drive(Drive { which, power, seconds }: Drive, output: Output) -> Result<()> {
    require_within("--power", power, 0.0..=1.0, "")?;
    require_within("--seconds", seconds, 0.05..=10.0, "seconds")?;
    let moves = [
        ("The left wheel, forward.", [power, 0.0]),
        ("The left wheel, backward.", [-power, 0.0]),
        ("The right wheel, forward.", [0.0, power]),
        ("The right wheel, backward.", [0.0, -power]),
    ];
    let steps = moves.map(|(what, controls)| {
        [
            (what, Actuation { controls, leds: 0 }, seconds),
            ("", Actuation::default(), seconds / 2.0),
        ]
    });
    perform(&which, steps.into_iter().flatten(), output)
}

fn perform(which: &Which, steps: impl Iterator<Item = Step>, output: Output) -> Result<()> {
    let (site, mut clock) = (Site::load(&which.site)?, WallClock::start());
    let (mut fleet, interrupted) = (which.reach(&site, false, &mut clock)?, interrupt::catch()?);
    for (what, command, seconds) in steps.take_while(|_| !interrupted.load(Ordering::Relaxed)) {
        if !what.is_empty() {
            info!("{what}");
        }
        let end = clock.now() + seconds;
        while clock.now() < end && !interrupted.load(Ordering::Relaxed) {
            fleet.beat(&mut clock, |_| command);
        }
    }
    fleet.stop(&mut clock);
    if interrupted.load(Ordering::Relaxed) {
        return Err(Error::failure("it was interrupted, and the robot is stopped"));
    }
    fleet.require(&mut clock)?;
    output.print(&Entry::judged_by(&site, &fleet.0[0], clock.now())).map(drop)
}
