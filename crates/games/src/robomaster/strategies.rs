//! RoboMaster's built-in strategies: `idle`, `random` and `scripted`.
//!
//! Each is a behaviour for one unit (robot), and a strategy runs a separate copy for each robot
//! that it commands. Teams score in the central zone, and refill bullets and health in their own
//! reload zones.

use std::time::Duration;

use botfield_core::{Briefing, BuiltIn, Fault, Random, Strategy, Vec2};

use super::battlefield::Battlefield;
use super::label_grid::{CENTRE_ZONE, ZONES, reload_zone};
use super::local_planner::{LocalPlanner, rotation_for};
use super::{Action, RoboMaster, Settings, UnitAction, UnitView, View};

/// The built-in strategies, by the names that the command line takes.
pub(super) const ALL: &[BuiltIn<RoboMaster>] = &[
    ("idle", per_robot::<IdleBehaviour>),
    ("random", per_robot::<RandomBehaviour>),
    ("scripted", per_robot::<ScriptedBehaviour>),
];

/// What one robot knows when it decides.
struct BehaviourInput<'a> {
    settings: &'a Settings,
    field: &'a Battlefield,
    view: &'a View,
    me: &'a UnitView,
}

/// The controller of a single robot.
trait Behaviour: Default + Send + 'static {
    /// Does, before the match, any work that would be too slow for a tick.
    fn prepare(_: &Battlefield) {}

    /// Returns `[velocity, rotation]` for this tick, and whether to attack.
    fn play(&mut self, input: &BehaviourInput<'_>, random: &mut Random) -> ([f64; 2], bool);
}

/// A strategy that runs one behaviour for each robot that it commands.
#[derive(Default)]
struct PerRobotStrategy<T> {
    /// Each robot's id, with its behaviour.
    robots: Vec<(usize, T)>,
    /// The match's settings, or `None` before it starts.
    settings: Option<Settings>,
    random: Random,
}

fn per_robot<T: Behaviour>() -> Box<dyn Strategy<RoboMaster>> {
    Box::new(PerRobotStrategy::<T>::default())
}

impl<T: Behaviour> Strategy<RoboMaster> for PerRobotStrategy<T> {
    fn start(&mut self, briefing: &Briefing<'_, RoboMaster>) -> Result<(), Fault> {
        briefing.rules.field.iter().for_each(|field| T::prepare(field));
        self.robots = briefing.units.iter().map(|id| (*id, T::default())).collect();
        self.settings = Some(briefing.rules.clone());
        // The label only selects a random stream, so changing it would change every match.
        self.random = Random::new(briefing.seed.into(), "tactic");
        Ok(())
    }

    /// Always returns `true`, which means that `action` is ready.
    fn decide(&mut self, view: &View, action: &mut Action, _: Duration) -> Result<bool, Fault> {
        action.units.clear();
        let Some(settings @ Settings { field: Some(field), .. }) = &self.settings else {
            return Ok(true);
        };
        action.units.reserve(self.robots.len());
        for (id, behaviour) in &mut self.robots {
            if let Some(me) = view.unit(*id).filter(|me| me.is_alive) {
                let (motion, attack) =
                    behaviour.play(&BehaviourInput { settings, field, view, me }, &mut self.random);
                action.units.push(UnitAction::new(*id, motion, attack));
            }
        }
        Ok(true)
    }
}

/// Stands still and never fires.
#[derive(Default)]
struct IdleBehaviour;

impl Behaviour for IdleBehaviour {
    fn play(&mut self, _: &BehaviourInput<'_>, _: &mut Random) -> ([f64; 2], bool) {
        Default::default()
    }
}

/// Picks a new random action about twice a second.
#[derive(Default)]
struct RandomBehaviour {
    action: ([f64; 2], bool),
    /// The match time at which the next action is picked, in seconds.
    until: f64,
}

impl Behaviour for RandomBehaviour {
    fn play(&mut self, input: &BehaviourInput<'_>, random: &mut Random) -> ([f64; 2], bool) {
        if input.view.time >= self.until {
            let hold_seconds = random.between(0.2, 0.8);
            self.until = input.view.time + hold_seconds;
            self.action =
                ([random.between(-1.0, 1.0), random.between(-1.0, 1.0)], random.chance(0.5));
        }
        self.action
    }
}

/// Takes the centre, fires when a hit is likely, and goes to reload when it is out of bullets or
/// badly hurt.
#[derive(Default)]
struct ScriptedBehaviour {
    planner: LocalPlanner,
}

impl Behaviour for ScriptedBehaviour {
    fn prepare(field: &Battlefield) {
        // This plans the paths to all zones.
        field.precompute(&field.to_zones);
    }

    fn play(
        &mut self,
        &BehaviourInput { settings, field, view, me }: &BehaviourInput<'_>,
        random: &mut Random,
    ) -> ([f64; 2], bool) {
        /// The robot retreats when its health falls below this fraction.
        const RETREAT_HEALTH: f64 = 0.3;
        /// The robot fires only if the chance of a hit is at least this.
        const MIN_HIT_CHANCE: f64 = 0.5;
        /// The robot has arrived only if it is this far inside the zone, or this near the goal,
        /// which is the zone's middle. It is in robot radii.
        const ARRIVAL_MARGIN: f64 = 0.3;
        /// The robot need not come nearer to the goal than this, in robot radii.
        const GOAL_RADIUS: f64 = 1.3;
        /// The robot stops early if another is within this many robot radii of it, and nearer to
        /// the goal.
        const BLOCKING_DISTANCE: f64 = 3.0;

        let position = me.pose.position();
        let status = me.gauges.unwrap_or_default();
        let team_reload_zone = reload_zone(me.team);
        let is_hurt = f64::from(status.health) < RETREAT_HEALTH * f64::from(status.max_health);
        let is_out_of_bullets = status.bullets == 0 && status.max_bullets > 0;
        let is_retreating =
            (is_hurt || is_out_of_bullets) && !field.zones[team_reload_zone].is_empty();
        let others = view.units.iter().filter(|other| other.id != me.id);
        let enemies = others
            .clone()
            .filter(|other| other.team != me.team && other.is_alive)
            .map(|enemy| enemy.pose.position());
        let in_range = enemies.filter(|enemy| {
            settings.accuracy(enemy.distance(position)) >= MIN_HIT_CHANCE
                && field.has_line_of_sight(position, *enemy)
        });
        let target = in_range.min_by(|a, b| a.distance(position).total_cmp(&b.distance(position)));

        let zone = if is_retreating { team_reload_zone } else { CENTRE_ZONE };
        let cost_field = &field.to_zones[zone];
        let robot_radius = field.nav_grid.robot_radius;
        let is_inside = |offset: &Vec2| {
            field.occupancy.at(position + *offset * ARRIVAL_MARGIN * robot_radius) == ZONES[zone]
        };
        // The robot drives on toward the zone's middle, to leave room for those behind it.
        let goal_distance = position.distance(cost_field.goal);
        let is_blocking = |other: &UnitView| {
            other.pose.position().distance(position) < BLOCKING_DISTANCE * robot_radius
                && other.pose.position().distance(cost_field.goal) < goal_distance
        };
        let is_deep_enough =
            goal_distance < GOAL_RADIUS * robot_radius || others.clone().any(is_blocking);
        let has_arrived = (is_deep_enough
            && [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].iter().all(is_inside))
            || goal_distance < ARRIVAL_MARGIN * robot_radius;
        let motion = if has_arrived {
            [0.0, target.map_or(0.0, |target| rotation_for(me.pose.turn_toward(target)))]
        } else {
            self.planner.steer(
                settings,
                field,
                me.pose,
                cost_field,
                others.map(|other| other.pose.position()),
                random,
            )
        };
        (motion, target.is_some())
    }
}
