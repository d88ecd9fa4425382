//! Two strategies that a test steps by hand, so that it can act between ticks.

use std::time::Duration;

use botfield_core::{Briefing, Fault, Game, IEnvironment, Match, Pose, Strategy};
use botfield_games::duel::{Action, Duel, UnitAction, View};

/// The ticks for which a [`FlickShooter`] charges its gun before it spins.
const CHARGE_TICKS: i32 = 30;
/// The motor power with which it turns, for each radian of aiming error.
const AIMING_GAIN: f64 = 2.0;

pub struct ManualPlayers([Box<dyn Strategy<Duel>>; 2]);

impl ManualPlayers {
    /// Starts the strategies. A name is that of a built-in strategy, or else `flick` or `sweep` for
    /// the two kinds of [`FlickShooter`].
    pub fn new(names: [&str; 2], duel: &Match<Duel, impl IEnvironment>) -> Self {
        let mut strategies = names.map(|name| match name {
            "flick" | "sweep" => Box::new(FlickShooter { fires_by_heading: name == "sweep" }),
            _ => Duel::built_ins()
                .iter()
                .find(|(built_in, _)| *built_in == name)
                .map(|(_, create)| create())
                .unwrap(),
        });
        for (team, strategy) in strategies.iter_mut().enumerate() {
            strategy.start(&duel.briefing(team)).unwrap();
        }
        Self(strategies)
    }

    pub fn step(&mut self, duel: &mut Match<Duel, impl IEnvironment>) {
        let mut actions = [Action::default(), Action::default()];
        for (team, (strategy, action)) in self.0.iter_mut().zip(&mut actions).enumerate() {
            strategy.decide(duel.view(team), action, Duration::ZERO).unwrap();
        }
        duel.step(&actions).unwrap();
    }
}

/// Aims past the enemy while it charges, and then spins toward it at full power and fires in
/// passing. Such shots are the hardest for the referee to judge.
struct FlickShooter {
    /// Whether it times the shot by the gun's `heading`. If not, it uses its pose's angle, which is
    /// predicted further ahead and so fires earlier.
    fires_by_heading: bool,
}

impl Strategy<Duel> for FlickShooter {
    fn start(&mut self, _: &Briefing<'_, Duel>) -> Result<(), Fault> {
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        let me = view.units[view.team];
        let enemy = view.units[1 - view.team].body.pose.position();
        let predicted_error = me.body.pose.turn_toward(enemy);
        let gun_error = Pose { angle: me.heading, ..me.body.pose }.turn_toward(enemy);
        // The offset cycles from 0.3 to 1.1 radians in five steps of 2 s, so that the spins differ.
        let aim_offset = 0.3 + 0.2 * (view.time / 2.0 % 5.0).floor();
        let is_charged = me.charge > CHARGE_TICKS;
        let turn = if is_charged {
            1.0
        } else {
            (AIMING_GAIN * (predicted_error - aim_offset)).clamp(-1.0, 1.0)
        };
        let firing_error = if self.fires_by_heading { gun_error } else { predicted_error };
        let fire =
            is_charged && firing_error * me.body.pose.position().distance(enemy) < me.body.radius;
        let drive = UnitAction::drive(me.body.id, [-turn, turn]);
        action.units = vec![UnitAction { start_charging: true, fire, ..drive }];
        Ok(true)
    }
}
