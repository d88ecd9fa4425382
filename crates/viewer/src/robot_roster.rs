//! Tells the terminal which of an arena's robots plays for whom, since a site file may call its
//! robots anything.

use botfield_core::{Game, MatchSnapshot, Observer, TeamNames, unit_caption};
use botfield_runtime::strategy::printable;
use tracing::info;

/// Prints a line for each robot at the start, and for each spare that comes on.
#[derive(Default)]
pub(crate) struct RobotRoster {
    team_names: TeamNames,
    /// The body and the name of each robot that has been announced.
    announced: Vec<(usize, String)>,
}

impl<G: Game> Observer<G> for RobotRoster {
    fn named(&mut self, names: &TeamNames) {
        self.team_names = names.clone();
    }

    fn stepped(&mut self, snapshot: &MatchSnapshot<'_, G>) {
        for robot in &snapshot.sensed.robots {
            if self.announced.iter().any(|(body, name)| *body == robot.body && *name == robot.name)
            {
                continue;
            }
            self.announced.retain(|(body, _)| *body != robot.body);
            self.announced.push((robot.body, robot.name.clone()));
            if let Some(unit) = unit_caption(snapshot.game.seats(), robot.body) {
                let team = self.team_names.fill_in(&unit);
                info!("Robot \"{}\" plays for {}.", robot.name, printable(&team));
            }
        }
    }
}
