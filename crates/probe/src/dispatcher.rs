//! What all of a server's connections share: which targets are open, taken and done.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use botfield_core::{Error, Vec2};

use super::plan::Plan;
use super::progress::{Check, Progress};
use super::targets::Target;

pub(super) struct Board {
    /// By map, with its name.
    pub plans: Vec<(String, Plan)>,
    state: Mutex<State>,
    /// A target was given back, a map is done, or a client has left.
    changed: Condvar,
}

pub(super) struct State {
    pub maps: Vec<Map>,
    pub connections: usize,
    pub agents: i64,
    /// What ends the server.
    pub failure: Option<Error>,
}

pub(super) struct Map {
    pub progress: Progress,
    open: Vec<Target>,
    taken: usize,
    clients: usize,
}

impl Map {
    pub fn is_done(&self) -> bool {
        self.open.is_empty() && self.taken == 0
    }
}

impl Board {
    pub fn new(plans: Vec<(String, Plan)>, progress: Vec<Progress>) -> Self {
        let maps = plans.iter().zip(progress).map(|((_, plan), progress)| {
            let open = plan
                .targets
                .iter()
                .filter(|target| !progress.checks.contains_key(&target.id))
                .copied()
                .collect();
            Map { progress, open, taken: 0, clients: 0 }
        });
        let state = State { maps: maps.collect(), connections: 0, agents: 0, failure: None };
        Self { plans, state: Mutex::new(state), changed: Condvar::new() }
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Until `holds`, but no longer than `most`.
    pub fn wait(&self, most: Duration, holds: impl Fn(&State) -> bool) {
        drop(self.changed.wait_timeout_while(self.lock(), most, |state| !holds(state)));
    }

    /// Returns false if that would make more than `most`.
    pub fn connect(&self, most: usize) -> bool {
        let mut state = self.lock();
        let has_room = state.connections < most;
        state.connections += usize::from(has_room);
        has_room
    }

    pub fn disconnect(&self) {
        self.lock().connections -= 1;
        self.changed.notify_all();
    }

    /// None when all maps are done.
    pub fn new_agent(&self) -> Option<i64> {
        let mut state = self.lock();
        state.agents += 1;
        Some(state.agents - 1).filter(|_| !state.maps.iter().all(Map::is_done))
    }

    /// The unfinished map that has the most work for each of its clients, or else any.
    pub fn join(&self) -> usize {
        let maps = &mut self.lock().maps;
        let need = |index: &usize| {
            (!maps[*index].is_done(), maps[*index].open.len() * 1000 / (maps[*index].clients + 1))
        };
        let index = (0..maps.len()).rev().max_by_key(need).unwrap_or(0);
        maps[index].clients += 1;
        index
    }

    pub fn leave(&self, map: usize) {
        self.lock().maps[map].clients -= 1;
    }

    /// The open target that is nearest. While others hold the last ones it waits, since they may be given back.
    pub fn take(&self, map: usize, near: Vec2) -> Option<Target> {
        let is_held_up =
            |state: &mut State| state.maps[map].open.is_empty() && state.maps[map].taken > 0;
        let mut state = self
            .changed
            .wait_while(self.lock(), is_held_up)
            .unwrap_or_else(PoisonError::into_inner);
        let Map { open, taken, .. } = &mut state.maps[map];
        let distances = open.iter().map(|target| target.point().distance_squared(near)).enumerate();
        let (nearest, _) = distances.min_by(|a, b| a.1.total_cmp(&b.1))?;
        *taken += 1;
        Some(open.swap_remove(nearest))
    }

    pub fn give_back(&self, map: usize, target: Target) {
        let map = &mut self.lock().maps[map];
        map.open.push(target);
        map.taken -= 1;
        self.changed.notify_all();
    }

    pub fn finish(&self, map: usize, check: Check) {
        let mut state = self.lock();
        match state.maps[map].progress.add(check) {
            Ok(()) => state.maps[map].taken -= 1,
            Err(error) => state.failure = Some(error),
        }
        if state.maps[map].is_done() || state.failure.is_some() {
            self.changed.notify_all();
        }
    }
}
