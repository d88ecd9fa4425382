//! Encodes what one RoboMaster robot sees as a learner's observation: a vector, or an image with a
//! short vector. `docs/reference/learning.md` lists the values in order.
//!
//! A unit is one robot, and its class is infantry, hero or sentry. Teams score in the central zone,
//! and refill bullets and health in their own reload zones.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::Arc;

use botfield_core::{ObservationEncoder, ObservationKind, Vec2, fast_direction};

use super::RoboMaster;
use super::battlefield::Battlefield;
use super::image_observation::ImageRenderer;
use super::label_grid::{CENTRE_ZONE, reload_zone};
use super::roster::{RobotClass, TEAM_SIZE, UNITS};
use super::settings::Settings;
use super::view::{UnitView, View, is_in_sight};
use crate::observation_helpers::{ahead_and_left, clamp_observation};

/// The number of values for the robot's own state. Only these accompany an image.
const OBSERVER_VALUES: usize = 14;
/// The number of values for the robot's position on the map and relative to the zones.
const LOCATION_VALUES: usize = 8;
/// The number of directions in which the distance to a wall is given.
const RAYS: usize = 8;
/// The number of values for each other robot: whether it is seen, its position and its heading.
const VALUES_PER_OTHER: usize = 5;
/// The length of a vector observation.
const VECTOR_LENGTH: usize =
    OBSERVER_VALUES + LOCATION_VALUES + RAYS + VALUES_PER_OTHER * (UNITS - 1);

/// The factors that scale one class's values to between 0 and 1. Each is one over the maximum.
struct Normalisers {
    health: f64,
    bullets: f64,
    cooldown: f64,
    respawn_time: f64,
    match_time: f64,
    score: f64,
}

/// Turns a strategy's view into the observation of one of its robots.
pub(super) struct RoboMasterEncoder {
    field: Arc<Battlefield>,
    settings: Settings,
    /// The normalisers of each class.
    normalisers: [Normalisers; 3],
    /// One over the map's width and height, which scales the robot's position.
    position_scale: Vec2,
    /// One over the map's longer side, which scales offsets to zones.
    zone_offset_scale: f64,
    /// One over the distance to a corner of the field of view, which scales offsets to robots.
    robot_offset_scale: f64,
    /// The renderer of image observations, or `None` for vector observations.
    renderer: Option<ImageRenderer>,
    /// Each navigation node's distances to the walls, in 255ths of the vision range. It is empty
    /// for image observations.
    rays: Vec<[u8; RAYS]>,
}

impl RoboMasterEncoder {
    pub fn new(game: &RoboMaster, kind: ObservationKind) -> Self {
        let settings = &game.settings;
        let field = game.field.clone();
        let (renderer, rays) = match kind {
            ObservationKind::Picture(side) => {
                (Some(ImageRenderer::new(settings, field.clone(), side)), Vec::new())
            }
            ObservationKind::Vector => (None, field.nav_grid.wall_distances(settings.robot_vision)),
        };
        let normalisers = RobotClass::ALL.map(|kind| {
            let class = settings.class(kind);
            let one_over_seconds = |ticks: f64| (ticks * settings.tick).recip();
            Normalisers {
                health: f64::from(class.health).recip(),
                bullets: f64::from(class.bullets.max(1)).recip(),
                cooldown: one_over_seconds(class.cooldown_ticks),
                respawn_time: one_over_seconds(class.respawn_ticks.into()),
                match_time: one_over_seconds(game.last_tick.into()),
                score: settings.victory_reward.recip(),
            }
        });
        let extent = Vec2::new(field.size.width, field.size.height);
        Self {
            field,
            settings: settings.clone(),
            normalisers,
            position_scale: extent.recip(),
            zone_offset_scale: extent.max_element().recip(),
            robot_offset_scale: FRAC_1_SQRT_2 / game.sight_range(),
            renderer,
            rays,
        }
    }

    #[inline]
    fn observer_state(
        &self,
        view: &View,
        observer: &UnitView,
        heading: Vec2,
    ) -> [f32; OBSERVER_VALUES] {
        let status = observer.gauges.unwrap_or_default();
        let scales = &self.normalisers[observer.kind as usize];
        let normalised = |scale: f64, value: f64| ((value * scale) as f32).clamp(0.0, 1.0);
        [
            normalised(scales.health, status.health.into()),
            normalised(scales.bullets, status.bullets.into()),
            normalised(scales.cooldown, status.cooldown),
            normalised(scales.respawn_time, status.rebirth),
            observer.is_alive.into(),
            heading.x as f32,
            heading.y as f32,
            (observer.kind == RobotClass::Infantry).into(),
            (observer.kind == RobotClass::Hero).into(),
            (observer.kind == RobotClass::Sentry).into(),
            // This is 1 for red and -1 for blue.
            [1.0, -1.0][observer.team],
            normalised(scales.match_time, view.time_left),
            normalised(scales.score, view.scores[observer.team] as f64),
            normalised(scales.score, view.scores[1 - observer.team] as f64),
        ]
    }
}

impl ObservationEncoder<RoboMaster> for RoboMasterEncoder {
    /// Returns the number of values, and the image's side in pixels, which is 0 without an image.
    fn shape(&self) -> (usize, usize) {
        self.renderer
            .as_ref()
            .map_or((VECTOR_LENGTH, 0), |renderer| (OBSERVER_VALUES, renderer.side))
    }

    fn observe(&self, view: &View, id: usize, numbers: &mut [f32], picture: &mut [u8]) {
        let Some(observer) = view.unit(id) else { return };
        let field = &self.field;
        let position = observer.pose.position();
        let range = self.settings.robot_vision + field.nav_grid.robot_radius;
        // This is read long before it is used, so that the wait for a cache miss overlaps other
        // work.
        let wall_distances =
            self.rays.get(field.nav_grid.node(position)).copied().unwrap_or_default();
        let heading = fast_direction(observer.pose.angle);
        let (observer_values, rest) = numbers.split_at_mut(OBSERVER_VALUES);
        observer_values.copy_from_slice(&self.observer_state(view, observer, heading));
        // A dead robot sees nothing. The view also lists the strategy's dead robots, but only those
        // with wheels are still on the field.
        let is_visible = |unit: &&UnitView| {
            observer.is_alive && (unit.is_alive || self.settings.wheels.is_some())
        };
        let seen = view
            .units
            .iter()
            .filter(is_visible)
            .filter(|unit| is_in_sight(position, unit.pose.position(), range));
        if let Some(renderer) = &self.renderer {
            return renderer.render(position, seen, picture);
        }
        let relative = |vector: Vec2| ahead_and_left(heading, vector).map(clamp_observation);

        let toward =
            |zone: usize| relative((field.to_zones[zone].goal - position) * self.zone_offset_scale);
        let on_the_map =
            (position * self.position_scale * 2.0 - 1.0).to_array().map(clamp_observation);
        let (location, rest) = rest.split_at_mut(LOCATION_VALUES);
        location.copy_from_slice(
            [
                on_the_map,
                [observer.in_centre.into(), observer.in_reload.into()],
                toward(CENTRE_ZONE),
                toward(reload_zone(observer.team)),
            ]
            .as_flattened(),
        );
        let (rays, others) = rest.split_at_mut(RAYS);
        others[..VALUES_PER_OTHER * (UNITS - 1)].fill(0.0);
        for other in seen.filter(|other| other.id != id && other.is_alive) {
            // The two teammates come first, and then the enemy's infantry, hero and sentry.
            let slot = if other.team == observer.team {
                other.id % TEAM_SIZE - usize::from(other.id > id)
            } else {
                TEAM_SIZE - 1 + other.id % TEAM_SIZE
            };
            let [ahead, left] =
                relative((other.pose.position() - position) * self.robot_offset_scale);
            let [cos, sin] = relative(fast_direction(other.pose.angle));
            others[VALUES_PER_OTHER * slot..][..VALUES_PER_OTHER]
                .copy_from_slice(&[1.0, ahead, left, cos, sin]);
        }
        rays.copy_from_slice(&wall_distances.map(|ray| f32::from(ray) * (1.0 / 255.0)));
    }
}
