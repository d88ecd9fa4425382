//! The map at the match's resolution, and all that follows from it.

use std::sync::OnceLock;

use botfield_core::{Invalid, Pose, Shape, Size, Vec2, Wall, bearing_of};
use botfield_sim::physics::overlap;

use super::grid::{ARMOUR, FREE, Grid, MARK, MAX_PIXELS, SOLID, SPAWNS, ZONE_NAMES, ZONES};
use super::plan::Plan;
use super::settings::{Bitmap, Settings};
use super::sight::SightMap;
use super::ways::{Flow, Ways};
use super::{placing, unit_name};

/// Metres that a real robot needs on each side to get through a gap.
const LEEWAY: f64 = 0.015;

#[derive(Debug)]
pub(super) struct Field {
    pub size: Size,
    pub plan: Plan,
    pub sight: SightMap,
    pub ways: Ways,
    /// Those of the map, without the outer ones.
    pub walls: Vec<Wall>,
    /// Boxes, by zone: the central one, and red's and blue's reload zones.
    pub zones: [Vec<Wall>; 3],
    zone_bounds: [[Vec2; 2]; 3],
    /// By zone. They lead to a spawn, or to the middle, where the map has no such zone.
    pub to_zones: [Flow; 3],
    /// Metres from each node. Only learners need them.
    pub to_centre: OnceLock<Vec<f64>>,
    pub spawns: [Pose; 6],
    /// By spawn and then by zone, whether neither the map nor the settings place it.
    pub is_invented: [bool; 9],
    /// By unit, for robots with wheels, which drive home.
    pub to_spawns: Vec<Flow>,
    pub shape: Shape,
    pub sprite: Grid,
    /// Metres.
    pub sprite_size: Vec2,
}

fn grid_of(bitmap: &Bitmap, key: &str, letters: &[u8]) -> Result<Grid, Invalid> {
    let grid = bitmap.cells.as_deref().and_then(|text| Grid::from_text(text, letters));
    grid.ok_or_else(|| {
        Invalid::new(format!("{key}.cells"), "these are no rows of pixels", "give a `path` instead")
    })
}

/// Takes the spawns out of the map, each leaving what lies beside it.
fn take_spawns(grid: &mut Grid, size: Size) -> [Option<Vec2>; 6] {
    SPAWNS.map(|letter| {
        let pixels: Vec<_> = grid.find(letter).collect();
        for &[column, row] in &pixels {
            let beside = [column.saturating_sub(1), (column + 1).min(grid.width - 1)]
                .map(|next| grid.at([next, row]));
            let zone = beside.into_iter().find(|cell| ZONES.contains(cell));
            grid.cells[row * grid.width + column] = zone.unwrap_or(FREE);
        }
        let share = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let [column, row] = *pixels.first()?;
        Some(Vec2::new(
            share(column, grid.width) * size.width,
            (1.0 - share(row, grid.height)) * size.height,
        ))
    })
}

/// The lower left and the upper right corner of a box that holds them all.
fn bounds(boxes: &[Wall]) -> [Vec2; 2] {
    boxes.iter().fold(
        [Vec2::INFINITY, Vec2::NEG_INFINITY],
        |[low, high], Wall { pose, shape, .. }| {
            [low.min(pose.position() - shape.reach()), high.max(pose.position() + shape.reach())]
        },
    )
}

impl Field {
    pub fn new(settings: &Settings) -> Result<Self, Invalid> {
        let (size, resolution) = (settings.map.size(), settings.resolution);
        let [width, height] =
            [size.width, size.height].map(|metres| (metres * resolution).round() as usize);
        if width * height > MAX_PIXELS {
            let cause = format!(
                "the map would have {width} × {height} pixels, and the limit is {MAX_PIXELS} in all"
            );
            return Err(Invalid::new("resolution", cause, "lower it"));
        }
        let mut drawn =
            grid_of(&settings.map, "map", &[&[FREE, SOLID][..], &ZONES, &SPAWNS].concat())?;
        let is_bare = drawn.cells.iter().all(|cell| [FREE, SOLID].contains(cell));
        let mut places = take_spawns(&mut drawn, size);
        let given: [_; 6] = std::array::from_fn(|unit| settings.spawns.get(&unit_name(unit)));
        for (place, given) in places.iter_mut().zip(given) {
            *place = given.map(|spawn| Vec2::new(spawn.x, spawn.y)).or(*place);
        }
        let mut plan = Plan { grid: drawn.scaled(width, height), resolution };
        for (letter, area) in ZONES.into_iter().zip(settings.zones.all()) {
            area.into_iter().for_each(|area| plan.set_zone(letter, area));
        }
        let mut walls = plan.boxes(SOLID, "the map's obstacles")?;
        walls.iter_mut().for_each(|wall| wall.is_projected = settings.wheels.is_some());

        let mut sprite_size = Vec2::new(settings.robot.size().width, settings.robot.size().height);
        let shape = match &settings.wheels {
            Some(wheels) => Shape::Circle { radius: wheels.radius },
            None => Shape::Rectangle { length: sprite_size.x, width: sprite_size.y },
        };
        sprite_size *= shape.reach() / (sprite_size.length() / 2.0);
        let ways = Ways::new(size, &walls, shape);
        let is_invented = std::array::from_fn(|index| match places.get(index) {
            Some(place) => place.is_none(),
            None => is_bare && settings.zones.all()[index - places.len()].is_none(),
        });
        let places = placing::complete(&mut plan, &ways, places, is_bare)?;
        let fallbacks = [places[0].midpoint(places[3]), places[0], places[3]];
        let to_zones = [0, 1, 2]
            .map(|zone| ways.to_zone(|point| plan.at(point) == ZONES[zone], fallbacks[zone]));
        let spawns: [Pose; 6] = std::array::from_fn(|unit| {
            let facing = |place: Vec2| {
                let angle = given[unit].and_then(|spawn| spawn.angle);
                Pose::at(place, angle.unwrap_or_else(|| bearing_of(to_zones[0].goal - place)))
            };
            let (wanted, outer) = (facing(places[unit]), size.walls(&[]));
            let is_cramped = walls
                .iter()
                .chain(&outer)
                .any(|wall| overlap((shape, wanted), (wall.shape, wall.pose)));
            let is_movable = is_cramped && plan.at(places[unit]) != SOLID;
            is_movable.then(|| ways.nearest_room(places[unit])).flatten().map_or(wanted, facing)
        });
        let homes = spawns.iter().filter(|_| settings.wheels.is_some());
        let boxes = |zone: usize| {
            plan.boxes(ZONES[zone], &format!("the map's pixels of {}", ZONE_NAMES[zone]))
        };
        let zones = [boxes(0)?, boxes(1)?, boxes(2)?];
        let field = Self {
            to_spawns: homes.map(|home| ways.to_zone(|_| false, home.position())).collect(),
            to_centre: OnceLock::new(),
            sight: SightMap::new(&plan.grid),
            zone_bounds: zones.each_ref().map(|boxes| bounds(boxes)),
            zones,
            sprite: grid_of(&settings.robot, "robot", &[FREE, SOLID, ARMOUR, MARK])?,
            size,
            plan,
            ways,
            walls,
            to_zones,
            spawns,
            is_invented,
            shape,
            sprite_size,
        };
        field.work_out(&field.to_spawns);
        field.check_spawns()?;
        settings.wheels.iter().try_for_each(|wheels| field.check_gaps(wheels.radius))?;
        Ok(field)
    }

    /// Before a match, so that none of its ticks has to.
    pub fn work_out(&self, flows: &[Flow]) {
        flows.iter().for_each(|flow| _ = flow.costs(&self.ways));
    }

    fn check_spawns(&self) -> Result<(), Invalid> {
        for (unit, spawn) in self.spawns.iter().enumerate() {
            let other = (0..unit)
                .find(|other| overlap((self.shape, *spawn), (self.shape, self.spawns[*other])));
            let trouble = match other {
                Some(other) => format!("too near to that of {} for both robots", unit_name(other)),
                None if self.plan.at(spawn.position()) == SOLID => "in an obstacle".into(),
                None => continue,
            };
            let cause = format!(
                "the spawn of {}, at ({:.2}, {:.2}), is {trouble}",
                unit_name(unit),
                spawn.x,
                spawn.y
            );
            return Err(Invalid::new(
                "",
                cause,
                "move it, on the map or under `spawns`, or make the map larger",
            ));
        }
        Ok(())
    }

    /// Each robot must get from its spawn to the central zone and to its reload zone.
    fn check_gaps(&self, radius: f64) -> Result<(), Invalid> {
        for (unit, spawn) in self.spawns.iter().enumerate() {
            for (zone, name) in [(0, "the central zone"), (1 + unit / 3, "its reload zone")] {
                let is_there = |point| self.plan.at(point) == ZONES[zone];
                let Some((place, clearance)) = self.ways.narrowest(spawn.position(), is_there)
                else {
                    continue;
                };
                if clearance < radius + LEEWAY {
                    let cause = format!(
                        "the map's gaps are too narrow for these robots: the way of {} to {name} is about {:.3} m wide at ({:.2}, {:.2}), and they need {:.3} m",
                        unit_name(unit),
                        2.0 * clearance,
                        place.x,
                        place.y,
                        2.0 * (radius + LEEWAY),
                    );
                    return Err(Invalid::new(
                        "",
                        cause,
                        "widen it there, or use a larger field or smaller robots",
                    ));
                }
            }
        }
        Ok(())
    }

    /// The letter of the zone at a point, if there is one. Most points are far from any, and need no look at the map.
    #[inline]
    pub fn zone_at(&self, point: Vec2) -> Option<u8> {
        let is_near =
            |[low, high]: &[Vec2; 2]| (point - *low).min(*high - point).min_element() >= 0.0;
        self.zone_bounds.iter().any(is_near).then(|| self.plan.at(point))
    }

    /// Whether a line of one pixel between the two crosses no obstacle.
    pub fn is_clear(&self, a: Vec2, b: Vec2) -> bool {
        self.sight.is_clear(self.plan.pixel(a), self.plan.pixel(b), &mut 0.0)
    }
}
