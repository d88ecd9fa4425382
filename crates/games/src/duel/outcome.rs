//! Decides when a duel is over, and who has won. A unit is one robot.

use botfield_core::{Game, Outcome};

use super::Duel;

/// Damage is compared in steps of this much health, so that floating-point error favours no seat.
const DAMAGE_RESOLUTION: f64 = 1e-6;

impl Duel {
    fn living_teams(&self) -> impl Iterator<Item = usize> {
        self.units.iter().filter(|unit| unit.is_alive()).map(|unit| unit.team)
    }

    /// Returns whether more than one team is alive.
    pub(super) fn has_rival_teams(&self) -> bool {
        let mut teams = self.living_teams();
        let first = teams.next();
        teams.any(|team| Some(team) != first)
    }

    /// Returns how the match ended, or `None` while it goes on.
    pub(super) fn decide_outcome(&self) -> Option<Outcome> {
        if self.has_rival_teams() {
            let is_time_up = self.tick >= self.last_tick;
            return is_time_up
                .then(|| Outcome::new(self.best_team(|team| self.score(team)), "time"));
        }
        let first_living = self.living_teams().next();
        if self.last_death_was_forfeit {
            return Some(Outcome::new(first_living, "forfeit"));
        }
        // If no team is left, only those that died last can win.
        let death_tick = |team: usize| {
            let units = self.units.iter().filter(|unit| unit.team == team);
            units.filter_map(|unit| unit.last_hit_tick).max().map_or(0, i64::from)
        };
        Some(Outcome::new(first_living.or_else(|| self.best_team(death_tick)), "kill"))
    }

    /// Returns the team with the highest `merit`, or of several the one whose shots dealt the most
    /// damage, if the rules break ties. Returns `None` if that leaves more than one.
    fn best_team(&self, merit: impl Fn(usize) -> i64) -> Option<usize> {
        let damage = |team: usize| {
            let units = self.units.iter().filter(|unit| unit.team == team);
            (units.map(|unit| unit.damage_to_enemies).sum::<f64>() / DAMAGE_RESOLUTION).round()
                as i64
        };
        let rank = |team: usize| (merit(team), self.settings.tie_break.then(|| damage(team)));
        let teams = 0..self.seats.len();
        let best = teams.clone().map(rank).max();
        let mut leaders = teams.filter(|team| Some(rank(*team)) == best);
        leaders.next().filter(|_| leaders.next().is_none())
    }
}
