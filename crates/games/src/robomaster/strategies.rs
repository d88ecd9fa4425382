//! RoboMaster's built-in strategies. Each is a tactic for one robot, which a squad gives to all of its own.

use std::time::Duration;

use botfield_core::{Briefing, BuiltIn, Fault, Random, Strategy, Vec2};

use super::field::Field;
use super::grid::ZONES;
use super::navigator::{Navigator, rotation_for};
use super::{Action, RoboMaster, Settings, UnitAction, UnitView, View};

pub(super) const ALL: &[BuiltIn<RoboMaster>] =
    &[("idle", squad::<Idle>), ("random", squad::<Wanderer>), ("scripted", squad::<Soldier>)];

struct Situation<'a> {
    rules: &'a Settings,
    field: &'a Field,
    view: &'a View,
    me: &'a UnitView,
}

trait Tactic: Default + Send + 'static {
    /// Does before the match what would be too slow for a tick.
    fn prepare(_: &Field) {}

    /// The velocity and the rotation, and whether to attack.
    fn play(&mut self, now: &Situation<'_>, random: &mut Random) -> ([f64; 2], bool);
}

#[derive(Default)]
struct Squad<T> {
    members: Vec<(usize, T)>,
    rules: Option<Settings>,
    random: Random,
}

fn squad<T: Tactic>() -> Box<dyn Strategy<RoboMaster>> {
    Box::new(Squad::<T>::default())
}

impl<T: Tactic> Strategy<RoboMaster> for Squad<T> {
    fn start(&mut self, briefing: &Briefing<'_, RoboMaster>) -> Result<(), Fault> {
        briefing.rules.field.iter().for_each(|field| T::prepare(field));
        self.members = briefing.units.iter().map(|id| (*id, T::default())).collect();
        (self.rules, self.random) =
            (Some(briefing.rules.clone()), Random::new(briefing.seed.into(), "tactic"));
        Ok(())
    }

    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        action.units.clear();
        let Some(rules @ Settings { field: Some(field), .. }) = &self.rules else {
            return Ok(true);
        };
        action.units.reserve(self.members.len());
        for (id, tactic) in &mut self.members {
            if let Some(me) = view.unit(*id).filter(|me| me.is_alive) {
                let (motion, attack) =
                    tactic.play(&Situation { rules, field, view, me }, &mut self.random);
                action.units.push(UnitAction::new(*id, motion, attack));
            }
        }
        Ok(true)
    }
}

#[derive(Default)]
struct Idle;

impl Tactic for Idle {
    fn play(&mut self, _: &Situation<'_>, _: &mut Random) -> ([f64; 2], bool) {
        Default::default()
    }
}

/// Draws a new action about twice a second.
#[derive(Default)]
struct Wanderer {
    action: ([f64; 2], bool),
    until: f64,
}

impl Tactic for Wanderer {
    fn play(&mut self, now: &Situation<'_>, random: &mut Random) -> ([f64; 2], bool) {
        if now.view.time >= self.until {
            self.until = now.view.time + random.between(0.2, 0.8);
            self.action =
                ([random.between(-1.0, 1.0), random.between(-1.0, 1.0)], random.chance(0.5));
        }
        self.action
    }
}

/// Takes the centre, fires when it is likely to hit, and goes to reload when it is empty or badly hurt.
#[derive(Default)]
struct Soldier {
    navigator: Navigator,
}

impl Tactic for Soldier {
    fn prepare(field: &Field) {
        field.work_out(&field.to_zones);
    }

    fn play(
        &mut self,
        &Situation { rules, field, view, me }: &Situation<'_>,
        random: &mut Random,
    ) -> ([f64; 2], bool) {
        const HURT: f64 = 0.3;
        const WORTH_A_BULLET: f64 = 0.5;
        let (place, gauges, home) =
            (me.pose.position(), me.gauges.unwrap_or_default(), 1 + me.team);
        let is_hurt = f64::from(gauges.health) < HURT * f64::from(gauges.max_health);
        let is_empty = gauges.bullets == 0 && gauges.max_bullets > 0;
        let is_retreating = (is_hurt || is_empty) && !field.zones[home].is_empty();
        let others = view.units.iter().filter(|other| other.id != me.id);
        let enemies = others
            .clone()
            .filter(|other| other.team != me.team && other.is_alive)
            .map(|enemy| enemy.pose.position());
        let in_range = enemies.filter(|enemy| {
            rules.accuracy(enemy.distance(place)) >= WORTH_A_BULLET && field.is_clear(place, *enemy)
        });
        let target = in_range.min_by(|a, b| a.distance(place).total_cmp(&b.distance(place)));

        let zone = if is_retreating { home } else { 0 };
        let (flow, reach) = (&field.to_zones[zone], field.ways.reach);
        let is_inside = |offset: &Vec2| field.plan.at(place + *offset * 0.3 * reach) == ZONES[zone];
        // It goes on toward the middle while it can, to leave room for those behind it.
        let left = place.distance(flow.goal);
        let bars_the_way = |other: &UnitView| {
            other.pose.position().distance(place) < 3.0 * reach
                && other.pose.position().distance(flow.goal) < left
        };
        let is_deep_enough = left < 1.3 * reach || others.clone().any(bars_the_way);
        let has_arrived = (is_deep_enough
            && [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].iter().all(is_inside))
            || left < 0.3 * reach;
        let motion = if has_arrived {
            [0.0, target.map_or(0.0, |target| rotation_for(me.pose.turn_toward(target)))]
        } else {
            self.navigator.steer(
                (rules, field),
                me.pose,
                flow,
                others.map(|other| other.pose.position()),
                random,
            )
        };
        (motion, target.is_some())
    }
}
