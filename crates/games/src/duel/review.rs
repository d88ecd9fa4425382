//! Says why a strategy never hits `idle`, for `botfield check`.

use std::f64::consts::FRAC_PI_2;

use botfield_core::{Finding, Playable, Pose, Severity};

use super::{Action, Duel, UnitAction, UnitView, View};

/// A shot with at most this fraction of the full charge does next to no damage.
const WEAK_CHARGE: f64 = 0.15;
/// A robot has stood still if it stays this near its first pose, in metres and in radians.
const STILL_DISTANCE: f64 = 0.05;
const STILL_ANGLE: f64 = 0.15;
/// By default a smaller motor command moves nothing.
const DEAD_BAND: f64 = 0.1;
/// A robot that turns faster than this at most of its shots is spinning, in radians a second.
const FAST_SPIN: f64 = 1.5;

/// One tick of the strategy's first robot.
struct Moment {
    me: UnitView,
    enemy: UnitView,
    order: UnitAction,
}

impl Moment {
    /// Returns the angle from the gun to the enemy, in radians either way.
    fn aim_error(&self) -> f64 {
        let gun = Pose { angle: self.me.heading, ..self.me.body.pose };
        gun.turn_toward(self.enemy.body.position()).abs()
    }

    fn is_aimed(&self) -> bool {
        let offset = self.enemy.body.position() - self.me.body.position();
        self.aim_error() < libm::atan2(self.enemy.body.radius, offset.length())
    }
}

/// Returns whether over half of the moments pass the test.
fn mostly(moments: &[&Moment], test: impl Fn(&Moment) -> bool) -> bool {
    2 * moments.iter().filter(|moment| test(moment)).count() > moments.len()
}

/// Judges the first seat's play against `idle`.
pub(super) fn review(duel: &Duel, ticks: &[(View, Action)]) -> Finding {
    if duel.shot_statistics(0).damage > 0 {
        return Finding { severity: Severity::Ok, text: "it hits `idle`".into() };
    }
    let moment = |(view, action): &(View, Action)| {
        let of_team = |is_own| view.units.iter().find(|unit| (unit.team == view.team) == is_own);
        let me = *of_team(true)?;
        let order = action.units.iter().find(|order| order.id == me.body.id);
        Some(Moment { me, enemy: *of_team(false)?, order: order.copied().unwrap_or_default() })
    };
    let moments: Vec<Moment> = ticks.iter().filter_map(moment).collect();
    let uses_gun = moments.iter().any(|moment| moment.order.start_charging || moment.order.fire);
    if !uses_gun && moments.last().is_some_and(|last| last.enemy.health < last.me.health) {
        let text = "it never charges or fires, but gets ahead of `idle` without its gun".into();
        return Finding { severity: Severity::Ok, text };
    }
    let full_charge = duel.settings.gun.full_charge / duel.settings.tick;
    let text = format!(
        "it never hits `idle` in the check's matches, because {}",
        cause(&moments, full_charge)
    );
    Finding { severity: Severity::Warning, text }
}

/// Returns the cause, and on a second line the fix. `full_charge` is in ticks.
fn cause(moments: &[Moment], full_charge: f64) -> String {
    let is_shot = |pair: &&[Moment]| pair[0].me.charge > 0 && pair[1].me.charge < 0;
    let shots: Vec<&Moment> = moments.windows(2).filter(is_shot).map(|pair| &pair[0]).collect();
    let commands = moments.iter().flat_map(|moment| [moment.order.left, moment.order.right]);
    let strongest = commands.fold(0.0, |most: f64, command| most.max(command.abs()));
    let is_still = moments.iter().all(|moment| {
        let first = &moments[0].me.body;
        (moment.me.body.position() - first.position()).length() < STILL_DISTANCE
            && libm::cos(moment.me.body.pose.angle - first.pose.angle) > libm::cos(STILL_ANGLE)
    });
    let calls_fire = moments.iter().any(|moment| moment.order.fire);
    let steer = "turn by the angle to the enemy, which is positive to the left: drive with -angle on the left motor, and angle on the right";
    if !moments.iter().any(|moment| moment.order.start_charging) {
        let cause = if calls_fire {
            "it never charges, and an empty gun can't fire"
        } else {
            "it never charges or fires"
        };
        format!(
            "{cause}\nstart charging the gun, and fire in a later tick, when it is aimed and nearly full"
        )
    } else if shots.is_empty() {
        "it starts charging too late to fire\ncharge from the first tick on".into()
    } else if mostly(&shots, |shot| f64::from(shot.me.charge) <= WEAK_CHARGE * full_charge) {
        format!(
            "it fires at once, with next to no charge\nthe charge counts ticks up to {full_charge:.0}: fire only when it is near that"
        )
    } else if mostly(&shots, Moment::is_aimed) {
        "an obstacle is in the way of its shots\ndrive round it until there is a line of sight"
            .into()
    } else if strongest == 0.0 {
        format!(
            "it doesn't move: both motors get 0 in every tick\nonly a tick's last command counts, and a whole number can't hold 0.5. To aim, {steer}"
        )
    } else if is_still && strongest <= DEAD_BAND {
        format!(
            "it doesn't move: its strongest motor command is {strongest:.2}\na motor needs over {DEAD_BAND} to turn at all, and 1 is full power"
        )
    } else if moments.iter().all(|moment| moment.order.left == moment.order.right) {
        format!("it never turns: both motors always get the same command\n{steer}")
    } else if mostly(&shots, |shot| shot.me.body.spin.abs() > FAST_SPIN) {
        "it is spinning when its gun goes off\nturn more gently the nearer the aim is, and stop when it is right".into()
    } else if shots.iter().all(|shot| shot.aim_error() > FRAC_PI_2) {
        format!(
            "it faces away from the enemy when its gun goes off\nif it steers already, swap the two motors' commands. Otherwise {steer}"
        )
    } else {
        let mut errors: Vec<f64> = shots.iter().map(|shot| shot.aim_error()).collect();
        errors.sort_by(f64::total_cmp);
        let when = if calls_fire {
            "it aims wrong"
        } else {
            "it never fires, so its gun goes off by itself when full"
        };
        format!(
            "{when}: a typical shot is {:.2} radians off\nturn until the aim error is under 0.05, and fire then. A motor needs over {DEAD_BAND} to make a small turn",
            errors[errors.len() / 2]
        )
    }
}
