//! The strategies that the tournament ranks.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Result, Strategy};
use botfield_games::duel::{Action, Duel, View};
use botfield_runtime::strategy::{Entrant, StrategySpec};

/// Before a built-in strategy's name, this makes it steer by the camera's late poses.
const RAW_PREFIX: &str = "raw-";

/// They were chosen on the simulators alone, to be well spread in strength. `naive` and the raw
/// ones work only without delay.
pub const STRATEGIES: [&str; 8] =
    ["naive", "raw-dodger", "raw-veteran", "hunter", "dodger", "ambusher", "scavenger", "veteran"];

/// Returns the named strategies, one for each seat.
pub fn entrants(names: [&str; 2]) -> Result<Vec<Entrant<Duel>>> {
    let debug = false;
    let built_in = |name: &str| StrategySpec::find(name.as_ref(), debug)?.entrant("duel");
    let entrant = |name: &str| match name.strip_prefix(RAW_PREFIX) {
        None => built_in(name),
        Some(inner) => {
            let strategy = Box::new(OnRawPoses(built_in(inner)?.strategy, View::default()));
            Ok(Entrant { name: name.into(), strategy })
        }
    };
    names.into_iter().map(entrant).collect()
}

/// Shows a strategy the robots' raw poses as if they were the predicted ones.
struct OnRawPoses(Box<dyn Strategy<Duel>>, View);

impl Strategy<Duel> for OnRawPoses {
    fn start(&mut self, briefing: &Briefing<'_, Duel>) -> Result<(), Fault> {
        self.0.start(briefing)
    }

    fn decide(
        &mut self,
        view: &View,
        action: &mut Action,
        timeout: Duration,
    ) -> Result<bool, Fault> {
        let Self(strategy, shown) = self;
        shown.clone_from(view);
        for unit in &mut shown.units {
            (unit.body.pose, unit.heading) = (unit.body.raw, unit.body.raw.angle);
        }
        strategy.decide(shown, action, timeout)
    }
}
