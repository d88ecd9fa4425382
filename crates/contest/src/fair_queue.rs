//! A fair queue for the contest server's jobs: the next job belongs to the teams that have used the
//! least worker time. It does no I/O.
//!
//! A team's *virtual time* is the worker time that it has used, raised to that of the last job to
//! start. So a team can't save up time that it leaves unused.

use std::collections::HashMap;

/// The two teams that a job's time is charged to. A job with one team names it twice.
pub(super) type TeamPair = [i64; 2];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct QueuedJob<J> {
    pub job: J,
    pub teams: TeamPair,
}

pub(super) struct FairQueue<J> {
    /// The jobs that wait. Of those with equal priority, the earliest runs first.
    pub waiting: Vec<QueuedJob<J>>,
    running: Vec<QueuedJob<J>>,
    /// The seconds of worker time that each team has used.
    virtual_times: HashMap<i64, f64>,
    /// The virtual time at which the last job started. An idle team is moved up to it.
    last_start: f64,
}

impl<J> Default for FairQueue<J> {
    fn default() -> Self {
        Self {
            waiting: Vec::new(),
            running: Vec::new(),
            virtual_times: HashMap::new(),
            last_start: 0.0,
        }
    }
}

impl<J: Clone + PartialEq> FairQueue<J> {
    /// Returns the number of running jobs.
    pub fn running_count(&self) -> usize {
        self.running.len()
    }

    fn virtual_time(&self, team: i64) -> f64 {
        self.virtual_times
            .get(&team)
            .map_or(self.last_start, |virtual_time| virtual_time.max(self.last_start))
    }

    /// Starts the next job. With `allow_concurrent`, a team that has a job running gets another if
    /// no other team is waiting.
    pub fn take(&mut self, allow_concurrent: bool) -> Option<QueuedJob<J>> {
        let is_busy = |teams: &TeamPair| {
            self.running.iter().flat_map(|running| &running.teams).any(|team| teams.contains(team))
        };
        let candidates =
            self.waiting.iter().enumerate().filter(|(_, job)| !self.running.contains(job));
        // Teams with no job running come first, and then the lowest virtual time.
        let starts = candidates.map(|(index, QueuedJob { teams, .. })| {
            (is_busy(teams), self.virtual_time(teams[0]).max(self.virtual_time(teams[1])), index)
        });
        let allowed = starts.filter(|(is_busy, ..)| allow_concurrent || !is_busy);
        let (_, start, index) =
            allowed.min_by(|(a_is_busy, a_start, _), (b_is_busy, b_start, _)| {
                a_is_busy.cmp(b_is_busy).then(a_start.total_cmp(b_start))
            })?;
        let queued = self.waiting.remove(index);
        self.last_start = start;
        self.running.push(queued.clone());
        Some(queued)
    }

    /// Ends a job, and charges its teams for the `seconds` that it took.
    pub fn finish(&mut self, queued: &QueuedJob<J>, seconds: f64) {
        self.running.retain(|running| running != queued);
        let virtual_times = queued.teams.map(|team| (team, self.virtual_time(team) + seconds));
        self.virtual_times.extend(virtual_times);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job<J>(job: J, teams: TeamPair) -> QueuedJob<J> {
        QueuedJob { job, teams }
    }

    /// Runs `count` jobs on one worker, and returns the team of each. A job is its duration in
    /// seconds.
    fn run_jobs(queue: &mut FairQueue<f64>, count: usize) -> Vec<i64> {
        let next = |_| {
            let allow_concurrent = false;
            let queued = queue.take(allow_concurrent).unwrap();
            queue.finish(&queued, queued.job);
            queued.teams[0]
        };
        (0..count).map(next).collect()
    }

    #[test]
    fn a_team_with_many_slow_jobs_gets_its_share_of_the_time_and_no_more() {
        let mut queue = FairQueue {
            waiting: [[job(3.0, [1; 2]); 9], [job(1.0, [2; 2]); 9]].concat(),
            ..FairQueue::default()
        };
        assert_eq!(run_jobs(&mut queue, 9), [1, 2, 2, 2, 1, 2, 2, 2, 1]);
    }

    #[test]
    fn a_newcomer_goes_next_and_has_saved_nothing_up() {
        let mut queue = FairQueue { waiting: vec![job(1.0, [1; 2]); 50], ..FairQueue::default() };
        run_jobs(&mut queue, 20);
        queue.waiting.extend([job(1.0, [2; 2]); 3]);
        assert_eq!(run_jobs(&mut queue, 5), [2, 1, 2, 1, 2]);
    }

    #[test]
    fn a_team_gets_a_second_worker_only_where_that_is_allowed_and_no_one_else_waits() {
        let mut queue = FairQueue {
            waiting: vec![job(0, [1, 2]), job(1, [3, 1]), job(2, [3, 4])],
            ..FairQueue::default()
        };
        // This repeats the first job, so it must not start while that one runs.
        queue.waiting.push(job(0, [1, 2]));
        let queued = [true, true, false, true, true]
            .map(|allow_concurrent| queue.take(allow_concurrent).map(|queued| queued.job));
        assert_eq!(queued, [Some(0), Some(2), None, Some(1), None]);
    }
}
