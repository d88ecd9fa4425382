//! Holds a simulated match still: while the operator has paused it, and during the countdown that
//! lets a person at the keyboard get ready.

use std::time::{Duration, Instant};

use botfield_core::{Game, IEnvironment, Match, MatchSnapshot, Observer, OperatorControls, Sensed};
use botfield_sim::apply_operator_drag;

use crate::game_loop::{LoopOptions, PAUSED_POLL_INTERVAL, snapshot_of};

/// Blocks until play may go on, the match is stopped, or the operator pauses during the countdown.
pub(crate) fn hold<G: Game, E: IEnvironment>(
    r#match: &mut Match<G, E>,
    controls: &OperatorControls,
    options: &LoopOptions<'_>,
    observers: &mut [&mut dyn Observer<G>],
) {
    let mut notify = |snapshot: MatchSnapshot<'_, G>, dragged| {
        observers.iter_mut().for_each(|observer| observer.paused(&snapshot, dragged));
    };
    if controls.pause.is_pressed() {
        // This discards any drag from before the pause.
        controls.dragged.take();
        notify(snapshot_of(r#match, None), None);
        while controls.pause.is_pressed() && !options.is_stopped() {
            std::thread::sleep(PAUSED_POLL_INTERVAL);
            if let Some(dragged) = apply_operator_drag(r#match, controls) {
                notify(snapshot_of(r#match, None), dragged.ok());
            }
        }
        controls.refused_drag.take();
    }
    let is_counting = || !controls.pause.is_pressed() && !options.is_stopped();
    for seconds in (1..=controls.countdown_seconds.get()).rev().take_while(|_| is_counting()) {
        let sensed = Sensed { countdown: Some(seconds), ..r#match.sensed().clone() };
        notify(MatchSnapshot { sensed: &sensed, ..snapshot_of(r#match, None) }, None);
        let began = Instant::now();
        while began.elapsed() < Duration::from_secs(1) && is_counting() {
            std::thread::sleep(PAUSED_POLL_INTERVAL);
        }
    }
}
