//! Games whose rules are a referee in Python.

mod checking;
mod mistakes;
mod replays;
mod rulings;

use crate::support::TestFolder;

/// Returns a game in which each team has one robot, at x = 0.5 and 1.5, facing the other. `members`
/// are further lines of its class, and `setup` and `tick` are the ends of those methods, with `;`
/// between statements. The line of `tick` is [`TICK_LINE`].
fn game(members: &str, setup: &str, tick: &str) -> String {
    format!(
        "import os, random, time
from botfield.referee import Referee
class Trial(Referee):
    {members}
    def setup(self):
        self.a, self.b = (self.add_robot(t, *self.mirror(t, 0.5, 0.5)) for t in self.teams)
        {setup}
    def tick(self):
        {tick}
"
    )
}

const SETUP_LINE: &str = "game.py:7:";
const TICK_LINE: &str = "game.py:9:";

/// Returns a folder with that [`game`], and a strategy `ahead.py` that drives straight on.
fn folder_with(members: &str, setup: &str, tick: &str) -> TestFolder {
    let folder = TestFolder::new();
    folder.write("game.py", game(members, setup, tick));
    folder.write("ahead.py", "def move(world):\n    world.me.drive(1, 1)\n");
    folder
}
