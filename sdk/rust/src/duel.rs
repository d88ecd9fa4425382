//! The Rust SDK for the duel, in which robots charge their guns and shoot at each other. Write a
//! type called `Player` that implements [`Default`] and [`Strategy`].
//!
//! A unit is a robot. The types whose names end in `Dto` are the records of the binary protocol.

mod helpers;
mod messages;

use self::messages::{
    pickup_kind, MotionDto, ObstacleDto, PickupDto, ShotDto, Start, State, UnitControlDto, UnitDto,
    ZoneDto,
};
use crate::advice::GunUse;
use crate::record::RecordReader;
use crate::reply::{Reply, UnitControl};
use crate::runner::{GameWorld, Plays};
use crate::{Located, Pose, Wall};

/// What your `Player` implements to play this game.
pub trait Strategy: Default {
    /// Reads the world and commands your units. botfield calls this once a tick.
    fn play(&mut self, world: &mut World);
}

/// A robot's or an obstacle's round body. It has the fields of its pose too: `body.x`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Body {
    /// Where it is predicted to be when this tick's commands take effect.
    pub pose: Pose,
    /// A number that is unique among units and obstacles.
    pub id: i32,
    /// The radius, in metres.
    pub radius: f64,
    /// The velocity along x, in metres a second.
    pub vx: f64,
    /// The velocity along y, in metres a second.
    pub vy: f64,
    /// The angular velocity, in radians a second counter-clockwise.
    pub spin: f64,
    /// Where a camera last saw it, with no filtering or prediction.
    pub raw: Pose,
    /// The age of the picture that `raw` comes from, in seconds.
    pub raw_age: f64,
}

/// A robot. It has the fields of its body too: `unit.x`, `unit.spin`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Unit {
    /// The robot's pose and motion.
    pub body: Body,
    /// The direction in which a shot would go, in radians. During a turn this lags behind `angle`,
    /// which is where the robot would end up facing if its motors were told to stop.
    pub heading: f64,
    /// The robot's team.
    pub team: i32,
    /// The robot's health, which is 0 when it is dead.
    pub health: i32,
    /// The gun's state: 0 when idle, the ticks charged so far when positive, and minus the ticks of
    /// reloading left when negative.
    pub charge: i32,
    /// The time left of the robot's shield, in seconds.
    pub shield: f64,
    /// The time left of the robot's faster reload, in seconds.
    pub fast_reload: f64,
}

impl Unit {
    /// How far `other` is from where the gun points, from -π to π. Positive is to the left.
    pub fn aim_error(&self, other: impl Located) -> f64 {
        Pose { angle: self.heading, ..self.pose }.angle_to(other)
    }
}

/// A shot in flight. It has the fields of its pose too: `shot.x`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// The shot's position, and the direction in which it flies.
    pub pose: Pose,
    /// The velocity along x, in metres a second.
    pub vx: f64,
    /// The velocity along y, in metres a second.
    pub vy: f64,
    /// The team that fired it.
    pub team: i32,
    /// The health that a hit takes.
    pub damage: i32,
}

/// A disc on the floor that goes to the first robot to touch it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Pickup {
    /// The distance from the field's left edge, in metres.
    pub x: f64,
    /// The distance from the field's lower edge, in metres.
    pub y: f64,
    /// The radius, in metres.
    pub radius: f64,
    /// The time until the pickup vanishes, in seconds.
    pub time_left: f64,
    /// What the pickup gives.
    pub kind: PickupKind,
}

/// What a pickup gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PickupKind {
    /// A kind from a newer botfield.
    Other,
    /// More health, up to the amount at the start.
    Health,
    /// A faster reload, for a while.
    Reload,
    /// A shield that stops one shot, for a while.
    Shield,
}

/// The disc that drains the enemies of the team that holds it. A robot is inside if its centre is.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Zone {
    /// The distance from the field's left edge, in metres.
    pub x: f64,
    /// The distance from the field's lower edge, in metres.
    pub y: f64,
    /// The radius in metres, or 0 if the rules have no zone.
    pub radius: f64,
    /// The team that holds it.
    pub holder: Option<i32>,
    /// The time until it moves, in seconds.
    pub time_left: f64,
    /// The x and y that it moves to.
    pub next: (f64, f64),
}

/// What holds for the whole match.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Rules {
    /// A seed for your own random numbers, so that a match repeats.
    pub seed: u32,
    /// A unit's health at the start.
    pub health: i32,
    /// The ticks that a gun reloads for.
    pub reload: i32,
    /// The `charge` at which a gun fires by itself.
    pub full_charge: i32,
    /// The health that a square hit at full charge takes.
    pub damage: f64,
    /// The time from one tick to the next, in seconds.
    pub tick: f64,
    /// The longest that the match lasts, in seconds.
    pub duration: f64,
    /// The distance between a robot's wheels, in metres.
    pub wheelbase: f64,
    /// A wheel's speed at motor command 1, in metres a second.
    pub top_speed: f64,
    /// The fixed boxes.
    pub walls: Vec<Wall>,
    /// A shot's speed, in metres a second. At 0 the gun is a beam that hits at once.
    pub shot_speed: f64,
    /// Damage grows with this power of the charge.
    pub charge_exponent: f64,
    /// The fraction of the damage that a hit on a robot's very rim does.
    pub rim_damage: f64,
    /// The fraction of the damage that a hit from the side or from behind does.
    pub side_damage: f64,
    /// The seconds for which the zone stays in one place, or 0 if there is none.
    pub zone_period: f64,
    /// The health a second that the enemies of the zone's holder lose.
    pub zone_drain: f64,
}

/// One tick of a duel.
#[derive(Debug, Clone, Default)]
pub struct World {
    /// The tick's number, from 0.
    pub tick: i32,
    /// The time played, in seconds.
    pub time: f64,
    /// The time left, in seconds.
    pub time_left: f64,
    /// Your team.
    pub team: i32,
    /// The field's size along x, in metres.
    pub width: f64,
    /// The field's size along y, in metres.
    pub height: f64,
    /// What holds for the whole match.
    pub rules: Rules,
    /// Every team's units, dead ones too.
    pub units: Vec<Unit>,
    /// The round bodies that can be pushed.
    pub obstacles: Vec<Body>,
    /// The shots in flight. Only the variant `duel-projected` has any.
    pub shots: Vec<Shot>,
    /// The pickups that lie on the floor.
    pub pickups: Vec<Pickup>,
    /// The zone.
    pub zone: Zone,
    reply: Reply<UnitControlDto>,
    gun_use: GunUse,
    steerings: crate::navigation::steering::Steerings,
}

impl World {
    /// Your live units.
    pub fn mine(&self) -> Vec<Unit> {
        self.units
            .iter()
            .copied()
            .filter(|unit| unit.team == self.team && unit.health > 0)
            .collect()
    }

    /// The other teams' live units.
    pub fn enemies(&self) -> Vec<Unit> {
        self.units
            .iter()
            .copied()
            .filter(|unit| unit.team != self.team && unit.health > 0)
            .collect()
    }

    /// Your first live unit, or your first unit if all are dead.
    pub fn me(&self) -> Unit {
        let my_units = self.units.iter().filter(|unit| unit.team == self.team);
        my_units.min_by_key(|unit| unit.health <= 0).copied().unwrap_or_default()
    }

    /// The live enemy nearest to [`me`](Self::me).
    pub fn enemy(&self) -> Unit {
        let me = self.me();
        self.enemies()
            .into_iter()
            .min_by(|a, b| me.distance_to(*a).total_cmp(&me.distance_to(*b)))
            .unwrap_or_default()
    }

    /// Sets the two motors, each from -1 to 1. A unit that isn't told to drive in a tick stops.
    #[track_caller]
    pub fn drive(&mut self, unit: Unit, left: f64, right: f64) {
        crate::advice::check_motor_scale([left, right]);
        let left = self.reply.clamp_command(left);
        let right = self.reply.clamp_command(right);
        let control = self.reply.control(unit.id);
        control.left_control = left;
        control.right_control = right;
    }

    /// Starts charging, if the gun is idle.
    #[track_caller]
    pub fn start_charging(&mut self, unit: Unit) {
        self.reply.control(unit.id).is_start_charging = true;
        self.gun_use.has_charged = true;
    }

    /// Fires straight ahead, if the gun is charging. Damage grows with the charge.
    #[track_caller]
    pub fn fire(&mut self, unit: Unit) {
        self.reply.control(unit.id).fire = true;
        self.gun_use.note_fire(unit.charge);
    }

    drawing_methods!();
}

// These let each type be used as its named field, and wherever a position is needed.
impl_deref_and_located!(Body, pose: Pose);
impl_deref_and_located!(Unit, body: Body);
impl_deref_and_located!(Shot, pose: Pose);
impl_located!(Pickup, &Pickup, Zone, &Zone);

impl<S: Strategy> Plays<World> for S {
    fn answer(&mut self, world: &mut World) {
        self.play(world);
    }
}

impl GameWorld for World {
    const GAME: &'static str = "duel";

    fn read_start(&mut self, reader: &mut RecordReader<'_>) {
        let start = Start::read(reader);
        let header = start.header;
        self.rules = Rules {
            seed: header.seed,
            health: header.health,
            reload: header.reload_ticks,
            full_charge: header.full_charge_ticks,
            damage: header.damage,
            tick: header.tick_seconds,
            duration: header.duration,
            wheelbase: header.wheelbase,
            top_speed: header.top_speed,
            walls: start.walls.map(Wall::from_record).collect(),
            shot_speed: start.shot_speed,
            charge_exponent: start.charge_exponent,
            rim_damage: start.rim_damage,
            side_damage: start.side_damage,
            zone_period: start.zone_period,
            zone_drain: start.zone_drain,
        };
    }

    fn read_state(&mut self, reader: &mut RecordReader<'_>) -> Option<i32> {
        let state = State::read(reader);
        let header = state.header;
        self.tick = header.tick;
        self.team = header.current_team;
        self.width = header.width;
        self.height = header.height;
        self.time = state.clock.time;
        self.time_left = state.clock.time_left;

        self.units = state.units.map(unit_from).collect();
        for (unit, motion) in self.units.iter_mut().zip(state.unit_motions) {
            set_motion(&mut unit.body, motion);
        }
        for (unit, effects) in self.units.iter_mut().zip(state.effects) {
            unit.shield = effects.shield;
            unit.fast_reload = effects.fast_reload;
        }
        for (unit, heading) in self.units.iter_mut().zip(state.headings) {
            unit.heading = heading;
        }
        self.obstacles = state.obstacles.map(obstacle_from).collect();
        for (obstacle, motion) in self.obstacles.iter_mut().zip(state.obstacle_motions) {
            set_motion(obstacle, motion);
        }
        self.shots = state.shots.map(shot_from).collect();
        self.pickups = state.pickups.map(pickup_from).collect();
        self.zone = zone_from(state.zone);

        let my_units = self.units.iter().filter(|unit| unit.team == self.team);
        self.reply
            .begin(my_units.map(|unit| UnitControlDto { unit_id: unit.id, ..Default::default() }));
        if header.is_finished != 0 {
            self.gun_use.review(self.rules.full_charge);
        }
        (header.is_finished == 0).then_some(header.tick)
    }

    fn write_reply(&self, bytes: &mut Vec<u8>, name: &str, tick: i32) {
        self.reply.append_to(bytes, name, tick);
    }
}

impl UnitControl for UnitControlDto {
    fn unit_id(&self) -> i32 {
        self.unit_id
    }
}

fn unit_from(record: UnitDto) -> Unit {
    let UnitDto { x, y, angle, radius, id, .. } = record;
    let body = Body { pose: Pose { x, y, angle }, id, radius, ..Body::default() };
    Unit { body, team: record.team_id, health: record.hp, charge: record.charge, ..Unit::default() }
}

fn obstacle_from(ObstacleDto { x, y, angle, radius, id, .. }: ObstacleDto) -> Body {
    Body { pose: Pose { x, y, angle }, id, radius, ..Body::default() }
}

fn set_motion(body: &mut Body, motion: MotionDto) {
    body.vx = motion.vx;
    body.vy = motion.vy;
    body.spin = motion.spin;
    body.raw = Pose { x: motion.raw_x, y: motion.raw_y, angle: motion.raw_angle };
    body.raw_age = motion.raw_age;
}

fn shot_from(ShotDto { x, y, vx, vy, team_id, damage, .. }: ShotDto) -> Shot {
    Shot { pose: Pose { x, y, angle: vy.atan2(vx) }, vx, vy, team: team_id, damage }
}

fn pickup_from(PickupDto { x, y, radius, time_left, kind, .. }: PickupDto) -> Pickup {
    let kind = match kind {
        pickup_kind::HEALTH => PickupKind::Health,
        pickup_kind::RELOAD => PickupKind::Reload,
        pickup_kind::SHIELD => PickupKind::Shield,
        _ => PickupKind::Other,
    };
    Pickup { x, y, radius, time_left, kind }
}

fn zone_from(ZoneDto { x, y, radius, time_left, next_x, next_y, holder, .. }: ZoneDto) -> Zone {
    let holder = (holder >= 0).then_some(holder);
    Zone { x, y, radius, holder, time_left, next: (next_x, next_y) }
}
