//! Draws a map, and what the collision probe found by ramming its walls: where the robot went, what
//! it touched, and the holes through which it escaped.

use botfield_core::{Colour, Edge, Figure, Layer, Pose, Result, Scene, Setup, Shape, Vec2, paint};

use super::message::Location;
use super::result_file::ResultFile;
use super::world::ProbeWorld;

const FLOOR: Colour = Colour::rgb(0x1b2230);
const WALL: Colour = Colour::rgb(0x8391ab);
const ZONE: Colour = Colour::rgb(0x6ff0b4);
pub(super) const REACHED: Colour = Colour::rgb(0x3d7fc4);
pub(super) const CONTACT: Colour = Colour::rgb(0xf0e442);
const SUSPICIOUS: Colour = Colour::rgb(0xd58cff);
pub(super) const HOLE: Colour = Colour::rgb(0xff5347);
const UNREACHABLE: Colour = Colour::rgb(0xffffff);
/// The height of a label, as the number of them that would span the map's longer side.
const TEXT_LINES_PER_MAP: f64 = 60.0;
/// Half the width of a character, in text heights.
const HALF_CHAR_WIDTH: f64 = 0.33;
/// The distance between rows of labels, in text heights.
const ROW_PITCH: f64 = 1.2;
/// The distance from a ring to the middle of the first row, in text heights.
const FIRST_ROW_OFFSET: f64 = 0.8;
const MAX_LABEL_ROWS: i32 = 8;

/// What is drawn over the map.
pub(super) struct Findings<'a> {
    /// The start of the caption.
    pub headline: String,
    pub results: &'a ResultFile,
    /// Every position at which a body got through.
    pub escapes: Vec<Vec2>,
    /// The holes, in the order in which they are numbered.
    pub holes: Vec<Vec2>,
    /// The name and position of each spawn or zone that is out of reach.
    pub unreachable: Vec<(&'a str, Vec2)>,
}

pub(super) fn draw_floor_and_walls(Setup { size, walls, .. }: &Setup, scene: &mut Scene) {
    scene.size = *size;
    let floor = Shape::Rectangle { length: size.width, width: size.height };
    scene.add(
        Layer::Physical,
        FLOOR,
        Figure::solid(floor, Pose::new(size.width / 2.0, size.height / 2.0, 0.0)),
    );
    for wall in walls {
        // A wall that the game adds outside the field's edge may be thick enough to cover the
        // caption, so a thin one is drawn in its place.
        let edge =
            Edge::ALL.into_iter().find(|edge| edge.clearance(*size, wall.pose.position()) < 0.0);
        let wall = edge.map_or(*wall, |edge| edge.wall(*size));
        scene.add(Layer::Physical, WALL, Figure::solid(wall.shape, wall.pose));
    }
}

/// Returns the picture as a PNG file. The results' points lie on a grid whose spacing is
/// `grid_spacing` metres.
pub(super) fn paint(
    world: &ProbeWorld,
    findings: &Findings<'_>,
    grid_spacing: f64,
) -> Result<Vec<u8>> {
    let Findings { headline, results, escapes, holes, unreachable } = findings;
    let mut scene = Scene::default();
    let size = world.setup.size;
    draw_floor_and_walls(&world.setup, &mut scene);
    for part in world.zones.iter().flat_map(|(_, parts)| parts) {
        scene.add(Layer::Overlay, ZONE.faded(0.15), Figure::solid(part.shape, part.pose));
    }
    let mut draw_dot = |Location { x, y, .. }, colour, radius_in_cells: f64| {
        scene.add(
            Layer::Overlay,
            colour,
            Figure::Disc { centre: [x, y], radius: grid_spacing * radius_in_cells },
        );
    };
    results.reached_points.iter().for_each(|point| draw_dot(point.location, REACHED, 0.2));
    results.touched_points.iter().for_each(|point| draw_dot(point.location, CONTACT, 0.25));
    // A point is suspicious if a ray from it leaves the map, or if the robot is in a wall there.
    results.suspicious_points.iter().for_each(|point| draw_dot(point.location, SUSPICIOUS, 0.4));
    escapes.iter().for_each(|position| draw_dot((*position).into(), HOLE, 0.4));

    let extent = Vec2::new(size.width, size.height);
    let robot_radius = world.robot_radius();
    let text_height = extent.max_element() / TEXT_LINES_PER_MAP;
    // The centre and the half size of each label so far.
    let mut label_boxes: Vec<(Vec2, Vec2)> = Vec::new();
    // Circles a position, and puts its label in the nearest row that no other label covers.
    let mut draw_labelled_ring = |position: Vec2, colour, label: String, height: f64| {
        let radius = robot_radius.max(text_height);
        scene.add(Layer::Overlay, colour, Figure::ring(position, radius, text_height / 5.0));
        let half_size =
            Vec2::new(HALF_CHAR_WIDTH * label.chars().count() as f64, ROW_PITCH / 2.0) * height;
        let inward = Vec2::Y * 1.0_f64.copysign(size.height / 2.0 - position.y);
        let rows = (0..MAX_LABEL_ROWS).map(|row| {
            position + inward * (radius + height * (FIRST_ROW_OFFSET + ROW_PITCH * f64::from(row)))
        });
        let mut rows = rows.map(|label_centre| label_centre.min(extent - half_size).max(half_size));
        let is_free = |label_centre: &Vec2| {
            label_boxes.iter().all(|(other, half)| {
                ((*other - *label_centre).abs() - *half - half_size).max_element() > -1e-6
            })
        };
        if let Some(label_centre) = rows.clone().find(is_free).or(rows.next()) {
            label_boxes.push((label_centre, half_size));
            scene.label(Layer::Overlay, colour, label_centre, height, label);
        }
    };
    for (hole, number) in holes.iter().zip(1..) {
        draw_labelled_ring(*hole, HOLE, format!("{number}"), 2.0 * text_height);
    }
    for (name, position) in unreachable {
        draw_labelled_ring(*position, UNREACHABLE, format!("out of reach: {name}"), text_height);
    }
    paint::render_png(
        &scene,
        &format!("{headline}. Blue: reached, yellow: contacts, violet: suspicious, red: holes"),
    )
}
