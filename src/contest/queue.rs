//! A fair queue: the next job is that of the teams that have had the least time. It does no I/O.
//!
//! Time that a team leaves unused is not saved up, and a team has one job running at most.

use std::collections::HashMap;

/// A job is charged to both. One that has a single team names it twice.
pub(super) type Teams = [i64; 2];

pub(super) struct Queue<J> {
    /// Of those that are equally due, the first goes first.
    pub waiting: Vec<(J, Teams)>,
    running: Vec<Teams>,
    /// Seconds that each team has had, where idling counts as keeping up with `floor`.
    clocks: HashMap<i64, f64>,
    floor: f64,
}

impl<J> Default for Queue<J> {
    fn default() -> Self {
        Self { waiting: Vec::new(), running: Vec::new(), clocks: HashMap::new(), floor: 0.0 }
    }
}

impl<J> Queue<J> {
    pub fn running(&self) -> usize {
        self.running.len()
    }

    fn clock(&self, team: i64) -> f64 {
        self.clocks.get(&team).map_or(self.floor, |clock| clock.max(self.floor))
    }

    pub fn take(&mut self) -> Option<(J, Teams)> {
        let is_free =
            |teams: &Teams| !self.running.iter().flatten().any(|team| teams.contains(team));
        let free = self.waiting.iter().enumerate().filter(|(_, (_, teams))| is_free(teams));
        let starts = free.map(|(index, (_, [a, b]))| (self.clock(*a).max(self.clock(*b)), index));
        let (start, index) = starts.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let (job, teams) = self.waiting.remove(index);
        self.floor = start;
        self.running.push(teams);
        Some((job, teams))
    }

    pub fn finish(&mut self, teams: Teams, seconds: f64) {
        self.running.retain(|running| *running != teams);
        let clocks = teams.map(|team| (team, self.clock(team) + seconds));
        self.clocks.extend(clocks);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Jobs are their seconds. Returns the team of each, in the order in which one worker takes them.
    fn order(queue: &mut Queue<f64>, count: usize) -> Vec<i64> {
        let next = |_| {
            let (seconds, teams) = queue.take().unwrap();
            queue.finish(teams, seconds);
            teams[0]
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
    fn a_team_never_holds_two_workers() {
        let mut queue =
            Queue { waiting: vec![(0, [1, 2]), (1, [3, 1]), (2, [3, 4])], ..Queue::default() };
        let taken = [(); 3].map(|()| queue.take().map(|(job, _)| job));
        assert_eq!(taken, [Some(0), Some(2), None]);
    }
}
