//! Builds a [`Battlefield`], the static world of a RoboMaster match, from the settings. It checks
//! that a match can be played there.
//!
//! Each pixel of the map has a label: free, solid, a zone, or the spawn (starting position) of a
//! unit (robot). Teams score in the central zone, and refill bullets and health in their own reload
//! zones.

use std::sync::OnceLock;

use botfield_core::{Invalid, Pose, Shape, Size, Vec2, Wall, bearing_of};
use botfield_sim::physics::shapes_overlap;

use super::auto_placement;
use super::battlefield::Battlefield;
use super::cost_field::CostField;
use super::label_grid::{
    ARMOUR, CENTRE_ZONE, FREE, LabelGrid, MARK, MAX_PIXELS, SOLID, SPAWNS, ZONE_NAMES, ZONES,
    reload_zone,
};
use super::line_of_sight::LineOfSight;
use super::nav_grid::NavGrid;
use super::occupancy_grid::OccupancyGrid;
use super::roster::{TEAM_SIZE, UNITS, team_of, unit_name};
use super::settings::{Bitmap, Settings};

/// The margin that a real robot needs on each side to get through a gap, in metres.
const GAP_MARGIN: f64 = 0.015;

/// Decodes a bitmap's cells, which may hold only `labels`. `key` names the setting in an error.
fn decode_cells(bitmap: &Bitmap, key: &str, labels: &[u8]) -> Result<LabelGrid, Invalid> {
    let grid = bitmap.cells.as_deref().and_then(|text| LabelGrid::from_text(text, labels));
    grid.ok_or_else(|| {
        Invalid::new(format!("{key}.cells"), "these are no rows of pixels", "give a `path` instead")
    })
}

/// Removes the spawn pixels from the map, and returns each robot's spawn position if it has one. A
/// pixel takes the label of a zone beside it, so that it leaves no hole in that zone.
fn take_spawns(grid: &mut LabelGrid, size: Size) -> [Option<Vec2>; UNITS] {
    SPAWNS.map(|label| {
        let pixels: Vec<_> = grid.find(label).collect();
        for &[column, row] in &pixels {
            let beside = [column.saturating_sub(1), (column + 1).min(grid.width - 1)]
                .map(|next| grid.at([next, row]));
            let zone = beside.into_iter().find(|cell| ZONES.contains(cell));
            grid.cells[row * grid.width + column] = zone.unwrap_or(FREE);
        }
        let fraction = |index: usize, count: usize| (index as f64 + 0.5) / count as f64;
        let [column, row] = *pixels.first()?;
        Some(Vec2::new(
            fraction(column, grid.width) * size.width,
            (1.0 - fraction(row, grid.height)) * size.height,
        ))
    })
}

/// Returns the lower left and upper right corners of a box that contains all of `boxes`.
fn bounding_box(boxes: &[Wall]) -> [Vec2; 2] {
    boxes.iter().fold(
        [Vec2::INFINITY, Vec2::NEG_INFINITY],
        |[low, high], Wall { pose, shape, .. }| {
            [
                low.min(pose.position() - shape.bounding_radius()),
                high.max(pose.position() + shape.bounding_radius()),
            ]
        },
    )
}

impl Battlefield {
    /// Builds the battlefield. It fails if the map is too large or complex, or doesn't fit the
    /// robots.
    pub fn new(settings: &Settings) -> Result<Self, Invalid> {
        let size = settings.map.size();
        let resolution = settings.resolution;
        let [width, height] =
            [size.width, size.height].map(|metres| (metres * resolution).round() as usize);
        if width * height > MAX_PIXELS {
            let cause = format!(
                "the map would have {width} × {height} pixels, and the limit is {MAX_PIXELS} in all"
            );
            return Err(Invalid::new("resolution", cause, "lower it"));
        }
        let mut source_grid =
            decode_cells(&settings.map, "map", &[&[FREE, SOLID][..], &ZONES, &SPAWNS].concat())?;
        let has_only_obstacles = source_grid.cells.iter().all(|cell| [FREE, SOLID].contains(cell));
        let mut positions = take_spawns(&mut source_grid, size);
        let given_spawns: [_; UNITS] =
            std::array::from_fn(|unit| settings.spawns.get(&unit_name(unit)));
        for (position, given) in positions.iter_mut().zip(given_spawns) {
            *position = given.map(|spawn| Vec2::new(spawn.x, spawn.y)).or(*position);
        }
        let mut occupancy = OccupancyGrid { grid: source_grid.scaled(width, height), resolution };
        for (label, area) in ZONES.into_iter().zip(settings.zones.all()) {
            area.into_iter().for_each(|area| occupancy.set_zone(label, area));
        }
        let mut walls = occupancy.boxes(SOLID, "the map's obstacles")?;
        // Wheeled robots play on a real table, where the map's walls are only projected.
        walls.iter_mut().for_each(|wall| wall.is_projected = settings.wheels.is_some());

        let mut sprite_size = Vec2::new(settings.robot.size().width, settings.robot.size().height);
        let shape = match &settings.wheels {
            Some(wheels) => Shape::Circle { radius: wheels.radius },
            None => Shape::Rectangle { length: sprite_size.x, width: sprite_size.y },
        };
        // The sprite is scaled so that its corners lie on the robot's bounding circle.
        sprite_size *= shape.bounding_radius() / (sprite_size.length() / 2.0);
        let nav_grid = NavGrid::new(size, &walls, shape);
        // The flags are for the six spawns, and then the three zones. Zones are added only to a map
        // that has nothing but obstacles.
        let is_auto_placed = std::array::from_fn(|index| match positions.get(index) {
            Some(position) => position.is_none(),
            None => has_only_obstacles && settings.zones.all()[index - positions.len()].is_none(),
        });
        let positions = auto_placement::place_missing(
            &mut occupancy,
            &nav_grid,
            positions,
            has_only_obstacles,
        )?;
        // If the central zone is missing, paths lead midway between the teams instead. If a reload
        // zone is, they lead to the spawn of that team's first robot.
        let fallbacks =
            [positions[0].midpoint(positions[TEAM_SIZE]), positions[0], positions[TEAM_SIZE]];
        let to_zones = [0, 1, 2].map(|zone| {
            CostField::to_zone(
                &nav_grid,
                |point| occupancy.at(point) == ZONES[zone],
                fallbacks[zone],
            )
        });
        // A spawn at which the robot would touch a wall moves to the nearest free position.
        let spawns: [Pose; UNITS] = std::array::from_fn(|unit| {
            let facing = |position: Vec2| {
                let angle = given_spawns[unit].and_then(|spawn| spawn.angle);
                Pose::at(
                    position,
                    angle.unwrap_or_else(|| bearing_of(to_zones[CENTRE_ZONE].goal - position)),
                )
            };
            let wanted = facing(positions[unit]);
            let open_edges = [];
            let outer = size.walls(&open_edges);
            let is_cramped = walls
                .iter()
                .chain(&outer)
                .any(|wall| shapes_overlap((shape, wanted), (wall.shape, wall.pose)));
            let is_movable = is_cramped && occupancy.at(positions[unit]) != SOLID;
            is_movable
                .then(|| nav_grid.nearest_free_position(positions[unit]))
                .flatten()
                .map_or(wanted, facing)
        });
        // Only wheeled robots need paths to their spawns, since they drive back when they die.
        let wheeled_spawns = spawns.iter().filter(|_| settings.wheels.is_some());
        let boxes = |zone: usize| {
            occupancy.boxes(ZONES[zone], &format!("the map's pixels of {}", ZONE_NAMES[zone]))
        };
        let zones = [boxes(0)?, boxes(1)?, boxes(2)?];
        let field = Self {
            to_spawns: wheeled_spawns
                .map(|spawn| CostField::to_point(&nav_grid, spawn.position()))
                .collect(),
            centre_distances: OnceLock::new(),
            line_of_sight: LineOfSight::new(&occupancy.grid),
            zone_bounds: zones.each_ref().map(|boxes| bounding_box(boxes)),
            zones,
            sprite: decode_cells(&settings.robot, "robot", &[FREE, SOLID, ARMOUR, MARK])?,
            size,
            occupancy,
            nav_grid,
            walls,
            to_zones,
            spawns,
            is_auto_placed,
            shape,
            sprite_size,
        };
        field.precompute(&field.to_spawns);
        field.check_spawns()?;
        settings.wheels.iter().try_for_each(|wheels| field.check_gaps(wheels.radius))?;
        Ok(field)
    }

    /// Checks that no spawn lies in an obstacle, and that no two robots overlap at their spawns.
    fn check_spawns(&self) -> Result<(), Invalid> {
        for (unit, spawn) in self.spawns.iter().enumerate() {
            let other = (0..unit).find(|other| {
                shapes_overlap((self.shape, *spawn), (self.shape, self.spawns[*other]))
            });
            let problem = match other {
                Some(other) => format!("too near to that of {} for both robots", unit_name(other)),
                None if self.occupancy.at(spawn.position()) == SOLID => "in an obstacle".into(),
                None => continue,
            };
            let cause = format!(
                "the spawn of {}, at ({:.2}, {:.2}), is {problem}",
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

    /// Checks that each robot can get from its spawn to the central zone and to its reload zone.
    fn check_gaps(&self, radius: f64) -> Result<(), Invalid> {
        for (unit, spawn) in self.spawns.iter().enumerate() {
            for (zone, name) in
                [(CENTRE_ZONE, "the central zone"), (reload_zone(team_of(unit)), "its reload zone")]
            {
                let is_there = |point| self.occupancy.at(point) == ZONES[zone];
                let Some((position, clearance)) =
                    self.nav_grid.find_bottleneck(spawn.position(), is_there)
                else {
                    continue;
                };
                if clearance < radius + GAP_MARGIN {
                    let cause = format!(
                        "the map's gaps are too narrow for these robots: the way of {} to {name} is about {:.3} m wide at ({:.2}, {:.2}), and they need {:.3} m",
                        unit_name(unit),
                        2.0 * clearance,
                        position.x,
                        position.y,
                        2.0 * (radius + GAP_MARGIN),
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
}
