//! Draws what the games of round, wheeled robots share: the floor, the robots and the obstacles.
//!
//! Unnamed factors are sizes in radii or opacities, which were chosen by eye.

use botfield_core::Layer::Physical;
use botfield_core::{Colour, Figure, Pose, Scene, Shape, Size, Vec2};

use crate::drawing::{DARK, disc};

const FLOOR: Colour = Colour::rgb(0x1b2230);
const GRID: Colour = Colour::rgb(0x263043);
pub(super) const WALL: Colour = Colour::rgb(0x56637a);
const OBSTACLE: Colour = Colour::rgb(0x8d97a8);

/// Draws a floor of the scene's size, with a grid.
pub(super) fn draw_floor(scene: &mut Scene) {
    // These describe the grid, in metres.
    const SPACING: f64 = 0.25;
    const LINE_WIDTH: f64 = 0.003;
    let Size { width, height } = scene.size;
    let points = vec![[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]];
    scene.add(Physical, FLOOR, Figure::Polygon { points });
    let steps = |end: f64| (1..).map(|i| f64::from(i) * SPACING).take_while(move |at| *at < end);
    for x in steps(width) {
        scene.add(
            Physical,
            GRID,
            Figure::line(Vec2::new(x, 0.0), Vec2::new(x, height), LINE_WIDTH),
        );
    }
    for y in steps(height) {
        scene.add(Physical, GRID, Figure::line(Vec2::new(0.0, y), Vec2::new(width, y), LINE_WIDTH));
    }
}

/// Draws a round obstacle.
pub(super) fn draw_obstacle(centre: Vec2, radius: f64, scene: &mut Scene) {
    scene.add(Physical, OBSTACLE, disc(centre, radius));
    scene.add(Physical, DARK.faded(0.2), disc(centre, radius * 0.72));
}

/// The sizes that a robot is drawn with, in metres.
#[derive(Debug, Clone, Copy)]
pub(super) struct RobotOutline {
    pub radius: f64,
    pub wheelbase: f64,
    pub wheel_diameter: f64,
}

impl RobotOutline {
    /// Draws the robot with its wheels, and a bar that points ahead.
    pub fn draw(self, pose: Pose, colour: Colour, scene: &mut Scene) {
        let Self { radius, wheelbase, wheel_diameter } = self;
        let centre = pose.position();
        let ahead = pose.heading();
        scene.add(Physical, colour, disc(centre, radius));
        for side in [-0.5, 0.5] {
            let wheel = Shape::Rectangle { length: wheel_diameter, width: radius * 0.2 };
            let hub = Pose::at(centre + ahead.perp() * wheelbase * side, pose.angle);
            scene.add(Physical, DARK.faded(0.75), Figure::solid(wheel, hub));
        }
        scene.add(Physical, DARK, disc(centre, radius * 0.36));
        let bar = Figure::line(centre, centre + ahead * radius * 0.88, radius * 0.22);
        scene.add(Physical, DARK, bar);
    }
}
