//! A fair queue: the next job is that of the teams that have had the least time. It does no I/O.
//!
//! Time that a team leaves unused is not saved up.

use std::collections::HashMap;

/// A job is charged to both. One that has a single team names it twice.
pub(super) type Teams = [i64; 2];

pub(super) struct Queue<J> {
    /// Of those that are equally due, the first goes first.
    pub waiting: Vec<(J, Teams)>,
    running: Vec<(J, Teams)>,
    /// Seconds that each team has had, where idling counts as keeping up with `floor`.
    clocks: HashMap<i64, f64>,
    floor: f64,
}

impl<J> Default for Queue<J> {
    fn default() -> Self {
        Self { waiting: Vec::new(), running: Vec::new(), clocks: HashMap::new(), floor: 0.0 }
    }
}

impl<J: Clone + PartialEq> Queue<J> {
    pub fn running(&self) -> usize {
        self.running.len()
    }

    fn clock(&self, team: i64) -> f64 {
        self.clocks.get(&team).map_or(self.floor, |clock| clock.max(self.floor))
    }

    /// With `may_double`, a team that has a job running gets another if no one else has any.
    pub fn take(&mut self, may_double: bool) -> Option<(J, Teams)> {
        let is_busy = |teams: &Teams| {
            self.running.iter().flat_map(|(_, teams)| teams).any(|team| teams.contains(team))
        };
        let fresh = self.waiting.iter().enumerate().filter(|(_, job)| !self.running.contains(job));
        let starts = fresh.map(|(index, (_, teams))| {
            (is_busy(teams), self.clock(teams[0]).max(self.clock(teams[1])), index)
        });
        let allowed = starts.filter(|(is_busy, ..)| may_double || !is_busy);
        let (_, start, index) = allowed.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        let taken = self.waiting.remove(index);
        self.floor = start;
        self.running.push(taken.clone());
        Some(taken)
    }

    pub fn finish(&mut self, taken: &(J, Teams), seconds: f64) {
        self.running.retain(|running| running != taken);
        let clocks = taken.1.map(|team| (team, self.clock(team) + seconds));
        self.clocks.extend(clocks);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Jobs are their seconds. Returns the team of each, in the order in which one worker takes them.
    fn order(queue: &mut Queue<f64>, count: usize) -> Vec<i64> {
        let next = |_| {
            let taken = queue.take(false).unwrap();
            queue.finish(&taken, taken.0);
            taken.1[0]
        };
        (0..count).map(next).collect()
    }

    #[test]
    fn a_team_with_many_slow_jobs_gets_its_share_of_the_time_and_no_more() {
        let mut queue = Queue {
            waiting: [[(3.0, [1; 2]); 9], [(1.0, [2; 2]); 9]].concat(),
            ..Queue::default()
        };
        assert_eq!(order(&mut queue, 9), [1, 2, 2, 2, 1, 2, 2, 2, 1]);
    }

    #[test]
    fn a_newcomer_goes_next_and_has_saved_nothing_up() {
        let mut queue = Queue { waiting: vec![(1.0, [1; 2]); 50], ..Queue::default() };
        order(&mut queue, 20);
        queue.waiting.extend([(1.0, [2; 2]); 3]);
        assert_eq!(order(&mut queue, 5), [2, 1, 2, 1, 2]);
    }

    #[test]
    fn a_team_gets_a_second_worker_only_where_that_is_allowed_and_no_one_else_waits() {
        let mut queue =
            Queue { waiting: vec![(0, [1, 2]), (1, [3, 1]), (2, [3, 4])], ..Queue::default() };
        queue.waiting.push((0, [1, 2]));
        let taken = [true, true, false, true, true]
            .map(|may_double| queue.take(may_double).map(|(job, _)| job));
        assert_eq!(taken, [Some(0), Some(2), None, Some(1), None]);
    }
}
