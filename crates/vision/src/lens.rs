//! Camera intrinsics and lens distortion, in OpenCV's pinhole and fisheye models.

use botfield_core::{Error, Result, Vec2};
use parry2d_f64::math::Mat3;
use serde::{Deserialize, Serialize};

use super::coordinates::{CameraCoords, Pixel, Point, Vec3, ViewingRay};

/// The factor by which a model is trusted beyond the radius that its calibration covered.
const EXTRAPOLATION_FACTOR: f64 = 1.15;
/// The largest plausible offset of the principal point from the picture's middle, as fractions of
/// the width and the height.
const MAX_OFF_CENTRE: Vec2 = Vec2::new(0.05, 0.1);
/// The most iterations that undistorting a pixel may take.
const MAX_NEWTON_STEPS: usize = 30;
/// The least growth of a real lens's normalised image radius with the angle, per radian.
const MIN_SLOPE: f64 = 0.5;
/// The most by which that growth exceeds an ideal pinhole's, which is 1 / cos² of the angle.
const MAX_SLOPE_RATIO: f64 = 1.5;

/// One of OpenCV's distortion models.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum LensModel {
    /// Ordinary and wide lenses
    Pinhole,
    /// Lenses that see more than about 120°
    Fisheye,
}

/// A camera's intrinsics: its camera matrix and distortion coefficients.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lens {
    /// The picture's width in pixels, or 0 if the lens file doesn't say.
    pub width: u32,
    /// The picture's height in pixels, or 0 if the lens file doesn't say.
    pub height: u32,
    /// The focal length along x, in pixels.
    pub fx: f64,
    /// The focal length along y, in pixels.
    pub fy: f64,
    /// The principal point's x, in pixels.
    pub cx: f64,
    /// The principal point's y, in pixels.
    pub cy: f64,
    /// The model that `distortion` belongs to.
    pub model: LensModel,
    /// The distortion coefficients in OpenCV's order: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3,
    /// s4, τx, τy. A fisheye has only k1 to k4.
    pub distortion: [f64; 14],
    /// The distance in pixels from the principal point to the farthest calibration point, if known.
    pub covered_radius: Option<f64>,
}

impl Lens {
    /// Returns a pinhole lens with square pixels and its principal point in the picture's middle.
    pub fn centred(width: u32, height: u32, focal: f64, k1: f64) -> Self {
        let (cx, cy) = ((f64::from(width) - 1.0) / 2.0, (f64::from(height) - 1.0) / 2.0);
        let distortion = std::array::from_fn(|index| if index == 0 { k1 } else { 0.0 });
        let model = LensModel::Pinhole;
        Self {
            width,
            height,
            fx: focal,
            fy: focal,
            cx,
            cy,
            model,
            distortion,
            covered_radius: None,
        }
    }

    /// Returns the principal point, in pixels.
    pub fn centre(&self) -> Vec2 {
        Vec2::new(self.cx, self.cy)
    }

    /// Returns the picture's width and height in pixels, if they are known.
    pub fn size(&self) -> Option<(u32, u32)> {
        (self.width > 0).then_some((self.width, self.height))
    }

    /// Returns the distortion coefficients as the shortest list that OpenCV accepts for them.
    pub fn coefficients(&self) -> &[f64] {
        let lengths: &[usize] = if self.model == LensModel::Fisheye { &[4] } else { &[5, 8, 12] };
        let holds_all =
            |length: &&usize| self.distortion[**length..].iter().all(|rest| *rest == 0.0);
        &self.distortion[..*lengths.iter().find(holds_all).unwrap_or(&14)]
    }

    /// Returns the lens with its picture size filled in. Fails if it was made for another size.
    pub fn for_pictures_of(self, (width, height): (u32, u32)) -> Result<Self> {
        let off_centre = (self.centre() / Vec2::new(width.into(), height.into()) - 0.5).abs();
        let made_for = match self.size() {
            Some(size) if size != (width, height) => format!("{}×{}", size.0, size.1),
            None if off_centre.cmpgt(MAX_OFF_CENTRE).any() => {
                format!("about {:.0}×{:.0}, to judge by its centre", 2.0 * self.cx, 2.0 * self.cy)
            }
            _ => return Ok(Self { width, height, ..self }),
        };
        let cause =
            format!("its pictures are {width}×{height}, but its lens file is for {made_for}");
        let fix = if self.size() == Some((height, width)) {
            "one of them is on its side: orientation tags are ignored, so use pictures as the camera saved them, and run `botfield calibrate lens` on those"
        } else {
            "use a lens file that was made at the resolution that the camera gives"
        };
        Err(Error::input(cause).hint(fix))
    }

    /// Returns the intrinsics for the same pictures rotated by 180°.
    pub(crate) fn upside_down(mut self) -> Self {
        (self.cx, self.cy) =
            (f64::from(self.width) - 1.0 - self.cx, f64::from(self.height) - 1.0 - self.cy);
        if self.model == LensModel::Pinhole {
            // The tangential, thin prism and tilt coefficients change sign. The radial ones don't.
            [2, 3, 8, 9, 10, 11, 12, 13]
                .into_iter()
                .for_each(|index| self.distortion[index] *= -1.0);
        }
        self
    }

    /// Projects a point in camera coordinates into the picture.
    pub(crate) fn project(&self, point: Point<CameraCoords>) -> Pixel {
        let distorted = self.distort(point.0.truncate() / point.0.z);
        Pixel(distorted * Vec2::new(self.fx, self.fy) + self.centre())
    }

    /// Back-projects `pixel`, undistorting it by Newton's method. Returns `None` where the model is
    /// no longer monotonic, which happens beyond the area that its calibration covered.
    pub(crate) fn ray(&self, pixel: Pixel) -> Option<ViewingRay<CameraCoords>> {
        const STEP: f64 = 1e-6;
        let distorted = (pixel.0 - self.centre()) / Vec2::new(self.fx, self.fy);
        let mut guess = distorted;
        for _ in 0..MAX_NEWTON_STEPS {
            let here = self.distort(guess);
            let [along_x, along_y] =
                [Vec2::X, Vec2::Y].map(|axis| (self.distort(guess + axis * STEP) - here) / STEP);
            let residual = distorted - here;
            let determinant = along_x.perp_dot(along_y);
            if determinant <= 0.0 || along_x.x <= 0.0 {
                return None;
            }
            if residual.length_squared() < 1e-18 {
                return Some(ViewingRay {
                    origin: Point::new(Vec3::ZERO),
                    direction: guess.extend(1.0),
                });
            }
            guess +=
                Vec2::new(residual.perp_dot(along_y), along_x.perp_dot(residual)) / determinant;
        }
        None
    }

    /// Returns the largest angle from the optical axis at which the model is valid, in radians.
    /// Outside its calibration data a polynomial soon takes a slope that no real lens has, which
    /// gives the limit if the lens file states none.
    pub(crate) fn max_angle(&self) -> f64 {
        const STEP: f64 = 0.004;
        let radius = |angle: f64| {
            let along = Vec2::X * angle.tan();
            (self.distort(along) - self.distort(-along)).x / 2.0
        };
        let is_valid = |angle: &f64| {
            let slope = (radius(angle + STEP) - radius(*angle)) / STEP;
            let pixels = radius(*angle) * self.fx.min(self.fy);
            (MIN_SLOPE..MAX_SLOPE_RATIO / angle.cos().powi(2)).contains(&slope)
                && self
                    .covered_radius
                    .is_none_or(|covered| pixels <= covered * EXTRAPOLATION_FACTOR)
        };
        // Step outward from the axis, up to 1.5 radians.
        (0..375).map(|step| f64::from(step) * STEP).take_while(is_valid).last().unwrap_or(0.0)
    }

    /// Applies the distortion to a point in normalised image coordinates.
    fn distort(&self, point: Vec2) -> Vec2 {
        let Vec2 { x, y } = point;
        let r2 = point.length_squared();
        if self.model == LensModel::Fisheye {
            let angle = r2.sqrt().atan();
            let [k1, k2, k3, k4, ..] = self.distortion;
            let a2 = angle * angle;
            return point.normalize_or_zero()
                * angle
                * (1.0 + a2 * (k1 + a2 * (k2 + a2 * (k3 + a2 * k4))));
        }
        let [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tilt_x, tilt_y] = self.distortion;
        let radial =
            (1.0 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1.0 + r2 * (k4 + r2 * (k5 + r2 * k6)));
        let tangential = Vec2::new(
            2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x),
            p1 * (r2 + 2.0 * y * y) + 2.0 * p2 * x * y,
        );
        let distorted = point * radial + tangential + Vec2::new(s1 + s2 * r2, s3 + s4 * r2) * r2;
        if tilt_x == 0.0 && tilt_y == 0.0 {
            return distorted;
        }
        // OpenCV's model of a tilted sensor.
        let turn = Mat3::from_rotation_y(-tilt_y) * Mat3::from_rotation_x(-tilt_x);
        let turned = turn * distorted.extend(1.0);
        let axis = turn.z_axis;
        turned.truncate() * axis.z / turned.z - axis.truncate()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lens(model: LensModel, coefficients: &[f64]) -> Lens {
        let plain = Lens::centred(1920, 1080, 1000.0, 0.0);
        let distortion = std::array::from_fn(|i| coefficients.get(i).copied().unwrap_or(0.0));
        Lens { fy: 1100.0, cx: 950.0, cy: 530.0, model, distortion, ..plain }
    }

    const WIDE_ANGLE_COEFFICIENTS: [f64; 14] = [
        -0.3, 0.1, 0.002, -0.001, -0.05, 0.02, 0.01, 0.003, 0.004, -0.002, 0.003, 0.001, 0.02,
        -0.03,
    ];

    #[test]
    fn a_point_lands_where_opencv_projects_it_and_its_ray_leads_back() {
        // Each case has a lens, a ray's x over its z, and the pixel that OpenCV computes.
        let cases = [
            (
                lens(LensModel::Pinhole, &WIDE_ANGLE_COEFFICIENTS[..8]),
                0.5,
                [1398.722825, 234.366536],
            ),
            (lens(LensModel::Pinhole, &WIDE_ANGLE_COEFFICIENTS), 0.5, [1403.751823, 233.437106]),
            (
                lens(LensModel::Fisheye, &[-0.03, 0.01, 0.002, -0.001]),
                2.5,
                [1991.483675, -157.379225],
            ),
        ];
        for (lens, slope, expected) in cases {
            let direction = Vec3::new(slope, -0.6 * slope, 1.0);
            let pixel = lens.project(Point::new(direction * 2.0));
            assert!(pixel.0.distance(expected.into()) < 1e-5, "{pixel:?}");
            assert!(lens.ray(pixel).unwrap().direction.distance(direction) < 1e-7);
            let turned =
                lens.upside_down().project(Point::new(direction * Vec3::new(-1.0, -1.0, 1.0)));
            assert!((turned.0 + pixel.0).distance(Vec2::new(1919.0, 1079.0)) < 1e-9);
        }
    }

    #[test]
    fn a_model_reaches_as_far_as_its_photos_and_stops_before_it_folds_back() {
        let folding = lens(LensModel::Pinhole, &WIDE_ANGLE_COEFFICIENTS[..8]);
        assert_eq!(folding.ray(Pixel(Vec2::new(0.0, 0.0))), None);
        let edge = folding.project(Point::new(Vec3::new(folding.max_angle().tan(), 0.0, 1.0)));
        assert!(edge.0.x > 1600.0 && folding.ray(edge).is_some(), "{edge:?}");
        let plain = lens(LensModel::Pinhole, &[]);
        assert!(plain.max_angle() > 1.4);
        let max_angle = Lens { covered_radius: Some(400.0), ..plain }.max_angle();
        assert!((max_angle.tan() - 0.46).abs() < 0.01);
    }

    #[test]
    fn a_lens_of_unknown_size_suits_only_pictures_that_it_is_centred_on() {
        let lens = Lens { width: 0, height: 0, ..lens(LensModel::Pinhole, &[]) };
        assert_eq!(lens.for_pictures_of((1920, 1080)).unwrap().size(), Some((1920, 1080)));
        let refusal = lens.for_pictures_of((1600, 900)).unwrap_err().to_string();
        assert!(refusal.contains("its lens file is for about 1900×1060"), "{refusal}");
    }
}
