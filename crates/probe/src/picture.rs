//! Draws a course, and what the probe found on it.

use botfield_core::{Colour, Edge, Figure, Layer, Pose, Result, Scene, Setup, Shape, Vec2, paint};

use super::course::Course;
use super::message::Location;
use super::report::MapReport;
use super::results::Results;

const FLOOR: Colour = Colour::rgb(0x1b2230);
const WALL: Colour = Colour::rgb(0x8391ab);
const ZONE: Colour = Colour::rgb(0x6ff0b4);
pub(super) const REACHED: Colour = Colour::rgb(0x3d7fc4);
pub(super) const CONTACT: Colour = Colour::rgb(0xf0e442);
const SUSPICIOUS: Colour = Colour::rgb(0xd58cff);
pub(super) const HOLE: Colour = Colour::rgb(0xff5347);
const LIGHT: Colour = Colour::rgb(0xffffff);

pub(super) fn floor_and_walls(Setup { size, walls, .. }: &Setup, scene: &mut Scene) {
    scene.size = *size;
    let floor = Shape::Rectangle { length: size.width, width: size.height };
    scene.add(
        Layer::Physical,
        FLOOR,
        Figure::solid(floor, Pose::new(size.width / 2.0, size.height / 2.0, 0.0)),
    );
    for wall in walls {
        // A fence may be thick enough to cover the caption.
        let edge =
            Edge::ALL.into_iter().find(|edge| edge.clearance(*size, wall.pose.position()) < 0.0);
        let wall = edge.map_or(*wall, |edge| edge.wall(*size));
        scene.add(Layer::Physical, WALL, Figure::solid(wall.shape, wall.pose));
    }
}

/// As a PNG file.
pub(super) fn paint(
    course: &Course,
    (results, falls): (&Results, &[Vec2]),
    report: &MapReport,
    grain: f64,
) -> Result<Vec<u8>> {
    let (mut scene, size) = (Scene::default(), course.setup.size);
    floor_and_walls(&course.setup, &mut scene);
    for part in course.zones.iter().flat_map(|(_, boxes)| boxes) {
        scene.add(Layer::Overlay, ZONE.faded(0.15), Figure::solid(part.shape, part.pose));
    }
    let mut dot = |Location { x, y, .. }, colour, grains: f64| {
        scene.add(Layer::Overlay, colour, Figure::Disc { centre: [x, y], radius: grain * grains });
    };
    results.reach_data.iter().for_each(|place| dot(place.location, REACHED, 0.2));
    results.touch_data.iter().for_each(|place| dot(place.location, CONTACT, 0.25));
    results.lack_col_data.iter().for_each(|place| dot(place.location, SUSPICIOUS, 0.4));
    falls.iter().for_each(|place| dot((*place).into(), HOLE, 0.4));

    let (extent, reach) = (Vec2::new(size.width, size.height), course.reach());
    let text = extent.max_element() / 60.0;
    let mut taken: Vec<(Vec2, Vec2)> = Vec::new();
    let mut ring = |place: Vec2, colour, label: String, height: f64| {
        let radius = reach.max(text);
        scene.add(Layer::Overlay, colour, Figure::ring(place, radius, text / 5.0));
        let room = Vec2::new(0.33 * label.chars().count() as f64, 0.6) * height;
        let inward = Vec2::Y * 1.0_f64.copysign(size.height / 2.0 - place.y);
        let rows =
            (0..8).map(|row| place + inward * (radius + height * (0.8 + 1.2 * f64::from(row))));
        let mut rows = rows.map(|beside| beside.min(extent - room).max(room));
        let is_free = |beside: &Vec2| {
            taken.iter().all(|(other, half)| {
                ((*other - *beside).abs() - *half - room).max_element() > -1e-6
            })
        };
        if let Some(beside) = rows.clone().find(is_free).or(rows.next()) {
            taken.push((beside, room));
            scene.label(Layer::Overlay, colour, beside, height, label);
        }
    };
    for (hole, number) in report.holes.iter().zip(1..) {
        ring(Vec2::new(hole.x, hole.y), HOLE, format!("{number}"), 2.0 * text);
    }
    for place in &report.unreachable {
        ring(Vec2::new(place.x, place.y), LIGHT, format!("out of reach: {}", place.name), text);
    }
    paint::png(
        &scene,
        &format!(
            "{}. Blue: reached, yellow: contacts, violet: suspicious, red: holes",
            report.headline()
        ),
    )
}
