//! Two strategies that a test steps by itself, so that it can act between ticks.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Game, IEnvironment, Match, Pose, Strategy};
use botfield_games::duel::{Action, Duel, UnitAction, View};

pub struct Players([Box<dyn Strategy<Duel>>; 2]);

impl Players {
    /// A name is a built-in's, `flick` or `sweep`.
    pub fn new(names: [&str; 2], duel: &Match<Duel, impl IEnvironment>) -> Self {
        let mut strategies = names.map(|name| match name {
            "flick" | "sweep" => Box::new(Flicker { fires_by_heading: name == "sweep" }),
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

/// Looks past the enemy while it charges, and then spins toward it at full power. It fires as soon as
/// its `angle` is on the enemy, although it isn't there yet, or else as its `heading` passes it.
struct Flicker {
    fires_by_heading: bool,
}

impl Strategy<Duel> for Flicker {
    fn start(&mut self, _: &Briefing<'_, Duel>) -> Result<(), Fault> {
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        let (me, enemy) = (view.units[view.team], view.units[1 - view.team].body.pose.position());
        let error = me.body.pose.turn_toward(enemy);
        let aim = Pose { angle: me.heading, ..me.body.pose }.turn_toward(enemy);
        // How far it looks past varies, so that its flicks do.
        let aside = 0.3 + 0.2 * (view.time / 2.0 % 5.0).floor();
        let turn = if me.charge > 30 { 1.0 } else { (2.0 * (error - aside)).clamp(-1.0, 1.0) };
        let off = if self.fires_by_heading { aim } else { error };
        let fire = me.charge > 30 && off * me.body.pose.position().distance(enemy) < me.body.radius;
        let drive = UnitAction::drive(me.body.id, [-turn, turn]);
        action.units = vec![UnitAction { start_charging: true, fire, ..drive }];
        Ok(true)
    }
}
