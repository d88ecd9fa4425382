//! Assigns maps and targets to the clients of the collision probe's server, and tracks which
//! targets are open, taken and done.
//!
//! The probe looks for holes in a map's walls. A target is a point on a wall for a client to ram,
//! and a plan is a map with its targets.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use botfield_core::{Error, Vec2};

use super::plan::ProbePlan;
use super::progress::{ProgressLog, TargetCheck};
use super::targets::Target;

/// The state that all of a server's connections share. A map is identified by its index in `plans`.
pub(super) struct Dispatcher {
    pub plans: Vec<NamedPlan>,
    state: Mutex<DispatchState>,
    /// Notified when a target is given back, a map is done, a client leaves, or saving fails.
    changed: Condvar,
}

pub(super) struct NamedPlan {
    /// The map's name.
    pub name: String,
    pub plan: ProbePlan,
}

pub(super) struct DispatchState {
    pub maps: Vec<MapQueue>,
    pub connections: usize,
    pub next_client_id: i64,
    /// An error in saving progress, which ends the server.
    pub failure: Option<Error>,
}

/// The work that is left on one map.
pub(super) struct MapQueue {
    pub progress: ProgressLog,
    /// The targets that no client holds or has finished.
    open: Vec<Target>,
    /// The number of targets that clients hold.
    taken: usize,
    clients: usize,
}

impl MapQueue {
    pub fn is_done(&self) -> bool {
        self.open.is_empty() && self.taken == 0
    }
}

impl Dispatcher {
    pub fn new(plans: Vec<(String, ProbePlan)>, progress: Vec<ProgressLog>) -> Self {
        let maps = plans.iter().zip(progress).map(|((_, plan), progress)| {
            let open = plan
                .targets
                .iter()
                .filter(|target| !progress.checks.contains_key(&target.id))
                .copied()
                .collect();
            MapQueue { progress, open, taken: 0, clients: 0 }
        });
        let state = DispatchState {
            maps: maps.collect(),
            connections: 0,
            next_client_id: 0,
            failure: None,
        };
        let plans = plans.into_iter().map(|(name, plan)| NamedPlan { name, plan }).collect();
        Self { plans, state: Mutex::new(state), changed: Condvar::new() }
    }

    pub fn lock(&self) -> MutexGuard<'_, DispatchState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits until `condition` holds, for no longer than `limit`.
    pub fn wait(&self, limit: Duration, condition: impl Fn(&DispatchState) -> bool) {
        drop(self.changed.wait_timeout_while(self.lock(), limit, |state| !condition(state)));
    }

    /// Counts a new connection, unless there are `limit` already. Returns whether it did.
    pub fn connect(&self, limit: usize) -> bool {
        let mut state = self.lock();
        let is_below_limit = state.connections < limit;
        state.connections += usize::from(is_below_limit);
        is_below_limit
    }

    pub fn disconnect(&self) {
        self.lock().connections -= 1;
        self.changed.notify_all();
    }

    /// Returns a new client id, or `None` when all maps are done.
    pub fn new_client_id(&self) -> Option<i64> {
        let mut state = self.lock();
        state.next_client_id += 1;
        Some(state.next_client_id - 1).filter(|_| !state.maps.iter().all(MapQueue::is_done))
    }

    /// Assigns a client to the unfinished map with the most open targets per client, or to any map
    /// if all are done.
    pub fn join(&self) -> usize {
        let maps = &mut self.lock().maps;
        // The factor of 1000 keeps precision in the integer division, and the 1 is the new client.
        let need = |index: &usize| {
            (!maps[*index].is_done(), maps[*index].open.len() * 1000 / (maps[*index].clients + 1))
        };
        // `max_by_key` takes the last of equals, so reversing prefers the first map.
        let index = (0..maps.len()).rev().max_by_key(need).unwrap_or(0);
        maps[index].clients += 1;
        index
    }

    pub fn leave(&self, map: usize) {
        self.lock().maps[map].clients -= 1;
    }

    /// Takes the open target nearest to `near`, or returns `None` if the map is done. While other
    /// clients hold the last targets it waits, since they may be given back.
    pub fn take(&self, map: usize, near: Vec2) -> Option<Target> {
        let must_wait = |state: &mut DispatchState| {
            state.maps[map].open.is_empty() && state.maps[map].taken > 0
        };
        let mut state =
            self.changed.wait_while(self.lock(), must_wait).unwrap_or_else(PoisonError::into_inner);
        let MapQueue { open, taken, .. } = &mut state.maps[map];
        let distances = open.iter().map(|target| target.point().distance_squared(near)).enumerate();
        let (nearest, _) = distances.min_by(|(_, a), (_, b)| a.total_cmp(b))?;
        *taken += 1;
        Some(open.swap_remove(nearest))
    }

    pub fn give_back(&self, map: usize, target: Target) {
        let map = &mut self.lock().maps[map];
        map.open.push(target);
        map.taken -= 1;
        self.changed.notify_all();
    }

    /// Saves the check of a target that was taken.
    pub fn finish(&self, map: usize, check: TargetCheck) {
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
