//! The settings of what lies on the duel's floor besides bodies: the zone and the inner walls.
//! Values are in metres, seconds and radians.

use botfield_core::{Edge, Invalid, Pose, Shape, Vec2, Wall, direction, require_within};
use serde::{Deserialize, Serialize};

use super::Settings;

/// The most inner walls that a field may have.
const MAX_WALLS: usize = 32;

/// The settings of the zone, a disc that drains the enemies of the team that holds it.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Zone")]
pub(super) struct ZoneSettings {
    /// The seconds for which the zone stays in one place. At 0 there is no zone.
    pub period: f64,
    pub radius: f64,
    /// The health that each enemy of the holder loses in a second. More makes driving matter more
    /// than shooting.
    pub drain: f64,
    /// The centres that the zone visits in turn. If there are none, they are random.
    pub places: Vec<Place>,
}

/// A point on the field.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    /// The distance from the field's left edge, in metres.
    pub x: f64,
    /// The distance from the field's bottom edge, in metres.
    pub y: f64,
}

impl Place {
    pub(super) fn at(position: Vec2) -> Self {
        Self { x: position.x, y: position.y }
    }

    pub(super) fn position(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
}

/// A fixed box inside the field, with its length along its angle.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Wall")]
pub(super) struct InnerWall {
    pub x: f64,
    pub y: f64,
    #[serde(default)]
    pub angle: f64,
    pub length: f64,
    pub width: f64,
    /// Whether the wall is only tape or light, so that the safety stage must keep robots out.
    #[serde(default)]
    pub projected: bool,
}

impl InnerWall {
    /// Returns the wall, grown by `margin` metres on every side.
    pub fn grown_by(self, margin: f64) -> Wall {
        let [length, width] = [self.length, self.width].map(|side| side + 2.0 * margin);
        let wall =
            Wall::new(Shape::Rectangle { length, width }, Pose::new(self.x, self.y, self.angle));
        Wall { is_projected: self.projected, ..wall }
    }

    /// Returns the corners of the wall, grown by `margin` metres on every side.
    pub fn corners(self, margin: f64) -> [Vec2; 4] {
        let half = Vec2::new(self.length, self.width) / 2.0 + margin;
        let mirrored = Vec2::new(half.x, -half.y);
        let along = direction(self.angle);
        [half, mirrored, -half, -mirrored]
            .map(|corner| Vec2::new(self.x, self.y) + along.rotate(corner))
    }

    /// Returns the metres from `point` to the wall, or 0 inside it.
    pub fn distance_to(self, point: Vec2) -> f64 {
        let Wall { shape, pose, .. } = self.grown_by(0.0);
        shape.offset_from(pose, point).length()
    }
}

impl Settings {
    pub(super) fn has_zone(&self) -> bool {
        self.zone.period > 0.0
    }

    /// Returns whether a disc touches no inner wall.
    pub(super) fn is_clear_of_walls(&self, centre: Vec2, radius: f64) -> bool {
        self.walls.iter().all(|wall| wall.distance_to(centre) >= radius)
    }

    /// Checks the zone and the inner walls.
    pub(super) fn check_terrain(&self) -> Result<(), Invalid> {
        if self.walls.len() > MAX_WALLS {
            let cause = format!("{} walls are listed", self.walls.len());
            return Err(Invalid::new("walls", cause, format!("list at most {MAX_WALLS}")));
        }
        for (index, wall) in self.walls.iter().enumerate() {
            let key = format!("walls.{index}");
            self.require_on_field(&key, Vec2::new(wall.x, wall.y))?;
            require_within(&format!("{key}.angle"), wall.angle, -7.0..=7.0, "radians")?;
            require_within(&format!("{key}.length"), wall.length, 0.005..=50.0, "metres")?;
            require_within(&format!("{key}.width"), wall.width, 0.005..=50.0, "metres")?;
        }
        if self.zone.period == 0.0 {
            return Ok(());
        }
        require_within("zone.period", self.zone.period, 1.0..=86_400.0, "seconds")?;
        require_within("zone.radius", self.zone.radius, 0.005..=10.0, "metres")?;
        require_within("zone.drain", self.zone.drain, 0.0..=1e6, "health a second")?;
        for (index, place) in self.zone.places.iter().enumerate() {
            self.require_on_field(&format!("zone.places.{index}"), place.position())?;
        }
        Ok(())
    }

    fn require_on_field(&self, key: &str, point: Vec2) -> Result<(), Invalid> {
        if Edge::all_clear(self.size(), point, 0.0) {
            return Ok(());
        }
        let Vec2 { x: width, y: height, .. } = self.extent();
        Err(Invalid::new(
            key,
            format!("({}, {}) is off the field of {width} × {height} m", point.x, point.y),
            "give its centre in metres from the lower left corner",
        ))
    }
}
