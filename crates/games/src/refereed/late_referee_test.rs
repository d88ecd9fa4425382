//! Real robots are stopped while a referee is late.

use botfield_core::{
    Actuation, BodyState, IEnvironment, Match, Placement, RefereeFile, Result, Sensed, Setup,
    Status,
};

use super::{Action, UnitAction, definition};

/// Stands for real robots, and lets the referee go on once it has been sent a stop.
struct Robots {
    signal: std::path::PathBuf,
    starts: Vec<BodyState>,
    commands: Vec<[f64; 2]>,
}

impl IEnvironment for Robots {
    fn initialize(&mut self, setup: &Setup) -> Result<()> {
        self.starts = setup.bodies.iter().map(|body| BodyState::at_rest(body.start)).collect();
        Ok(())
    }

    fn place(&mut self, _: &[Placement]) {}

    fn step(&mut self, commands: &[Actuation], sensed: &mut Sensed) -> Result<()> {
        self.commands.push(commands[0].controls);
        if self.commands.len() == 3 {
            std::fs::write(&self.signal, "").unwrap();
        }
        sensed.status = Status::Ready;
        sensed.bodies.clone_from(&self.starts);
        Ok(())
    }

    fn is_real_time(&self) -> bool {
        true
    }
}

#[test]
fn real_robots_are_sent_a_stop_while_a_ruling_is_late() {
    let folder = tempfile::tempdir().unwrap();
    let signal = folder.path().join("stopped");
    let source = format!(
        "import os, time
from botfield.referee import Referee
class Late(Referee):
    def setup(self):
        for team in self.teams:
            self.add_robot(team, *self.mirror(team, 0.5, 0.5))
    def tick(self):
        while not os.path.exists({signal:?}):
            time.sleep(0.01)
        self.scores[0] += 1
"
    );
    let game =
        definition(RefereeFile::new("late.py", source)).unwrap().with_settings(2, "").unwrap();
    let robots = Robots { signal, starts: Vec::new(), commands: Vec::new() };
    let mut played = Match::new(game, robots, 1).unwrap();
    let ahead = Action { units: vec![UnitAction::drive(0, [0.2; 2])] };
    played.step(&[ahead, Action::default()]).unwrap();
    assert_eq!(played.environment_mut().commands[..3], [[0.0; 2], [0.2; 2], [0.0; 2]]);
    assert_eq!(played.report(&[String::new(), String::new()], &[None, None]).teams[0].score, 1);
}
