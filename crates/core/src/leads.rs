//! Keeps each team's largest lead in a match, so that a league can point to a lead thrown away.

use super::Game;

/// The scores are compared once in this many ticks, which keeps a tick cheap.
const SAMPLE_TICKS: u64 = 10;

/// The most by which each team's score has been ahead of every other's.
#[derive(Debug, Clone, Default)]
pub(crate) struct LargestLeads(Vec<i64>);

impl LargestLeads {
    pub fn new(game: &impl Game) -> Self {
        Self(vec![0; game.seats().iter().map(|seat| seat.team + 1).max().unwrap_or(0)])
    }

    /// Takes note of the scores after the match's first `ticks` ticks.
    pub fn update(&mut self, game: &impl Game, ticks: u64) {
        if ticks.is_multiple_of(SAMPLE_TICKS) {
            for team in 0..self.0.len() {
                self.0[team] = self.of(game, team);
            }
        }
    }

    /// Returns a team's largest lead, which may be its present one.
    pub fn of(&self, game: &impl Game, team: usize) -> i64 {
        let rivals = (0..self.0.len()).filter(|rival| *rival != team);
        let best_rival = rivals.map(|rival| game.score(rival)).max();
        self.0[team].max(best_rival.map_or(0, |score| game.score(team).saturating_sub(score)))
    }
}
