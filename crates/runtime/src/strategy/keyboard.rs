//! The strategy by which a person plays from the keyboard. The match's web page reports the keys.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use botfield_core::{Briefing, Fault, Keys, Playable, Strategy};

/// How long a report of the keys is obeyed. The web page repeats its reports, so a longer silence
/// means that the page has closed, and the robot stops.
const KEYS_LIFETIME: Duration = Duration::from_millis(500);

/// The keys that a web page last reported, and when. Clones share one state.
#[derive(Debug, Clone, Default)]
pub struct KeyState(Arc<Mutex<Option<(Keys, Instant)>>>);

impl KeyState {
    /// Reports the keys that are held now. Repeat this often: a report expires after half a second.
    pub fn set(&self, keys: Keys) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some((keys, Instant::now()));
    }

    fn get(&self) -> Option<Keys> {
        let reported = *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        reported.filter(|(_, time)| time.elapsed() < KEYS_LIFETIME).map(|(keys, _)| keys)
    }
}

pub(super) struct KeyboardStrategy {
    keys: KeyState,
    /// The ids of the robots or fish that the person commands.
    units: Vec<usize>,
}

impl KeyboardStrategy {
    pub fn new(keys: KeyState) -> Self {
        Self { keys, units: Vec::new() }
    }
}

impl<G: Playable> Strategy<G> for KeyboardStrategy {
    fn start(&mut self, briefing: &Briefing<'_, G>) -> Result<(), Fault> {
        self.units = briefing.units.to_vec();
        Ok(())
    }

    /// Whether the web page is open and reporting keys, which the match waits for.
    fn has_started(&mut self, timeout: Duration) -> Result<bool, Fault> {
        if self.keys.get().is_none() {
            std::thread::sleep(timeout);
        }
        Ok(self.keys.get().is_some())
    }

    /// Always returns true, which means that `action` holds the answer.
    fn decide(
        &mut self,
        view: &G::View,
        action: &mut G::Action,
        _: Duration,
    ) -> Result<bool, Fault> {
        match self.keys.get() {
            Some(keys) => G::apply_keys(keys, view, &self.units, action),
            None => *action = G::Action::default(),
        }
        Ok(true)
    }
}
