//! Two strategies that a test steps by hand, so that it can act between ticks.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Game, IEnvironment, Match, Pose, Strategy};
use botfield_games::duel::{Action, Duel, UnitAction, View};

pub struct ManualPlayers([Box<dyn Strategy<Duel>>; 2]);

impl ManualPlayers {
    /// Starts the strategies. Each name is a built-in strategy's, `flick` or `sweep`.
    pub fn new(names: [&str; 2], duel: &Match<Duel, impl IEnvironment>) -> Self {
        let mut strategies = names.map(|name| match name {
            "flick" | "sweep" => Box::new(FlickShooter { fires_by_heading: name == "sweep" }),
            _ => Duel::built_ins().iter().find(|built_in| built_in.0 == name).unwrap().1(),
        });
        for (seat, strategy) in strategies.iter_mut().enumerate() {
            strategy.start(&duel.briefing(seat)).unwrap();
        }
        Self(strategies)
    }

    pub fn step(&mut self, duel: &mut Match<Duel, impl IEnvironment>) {
        let mut actions = [Action::default(), Action::default()];
        for (seat, (strategy, action)) in self.0.iter_mut().zip(&mut actions).enumerate() {
            strategy.decide(duel.view(seat), action, Duration::ZERO).unwrap();
        }
        duel.step(&actions).unwrap();
    }
}

/// Aims past the enemy while it charges, and then spins toward it at full power. It fires as soon
/// as its predicted `angle` is on the enemy, or with `fires_by_heading` as its `heading` passes it.
struct FlickShooter {
    fires_by_heading: bool,
}

impl Strategy<Duel> for FlickShooter {
    fn start(&mut self, _: &Briefing<'_, Duel>) -> Result<(), Fault> {
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        let me = view.units[view.team];
        let enemy = view.units[1 - view.team].body.pose.position();
        let error = me.body.pose.turn_toward(enemy);
        let aim = Pose { angle: me.heading, ..me.body.pose }.turn_toward(enemy);
        // The aiming offset varies over time, so that the flicks differ.
        let aside = 0.3 + 0.2 * (view.time / 2.0 % 5.0).floor();
        let turn = if me.charge > 30 { 1.0 } else { (2.0 * (error - aside)).clamp(-1.0, 1.0) };
        let off = if self.fires_by_heading { aim } else { error };
        let fire = me.charge > 30 && off * me.body.pose.position().distance(enemy) < me.body.radius;
        let drive = UnitAction::drive(me.body.id, [-turn, turn]);
        action.units = vec![UnitAction { start_charging: true, fire, ..drive }];
        Ok(true)
    }
}
