//! Decides whether a colour in a picture is a ball's. Hue and saturation decide, as in HSV, since
//! shading changes neither.

use botfield_arena::site::BallColour;
use botfield_core::{Chroma, Vec2};

/// How many degrees of hue a ball may be off a colour that was measured.
const MEASURED_HUE_TOLERANCE: f64 = 12.0;
/// How many degrees a ball may be off a named colour, at least. A name also covers every hue that
/// is nearer to it than to another name.
const NAMED_HUE_TOLERANCE: f64 = 18.0;
/// The fraction of a measured colour's saturation that a ball must have.
const MEASURED_SATURATION: f64 = 0.65;
/// The fraction of a named colour's saturation that a ball must have.
const NAMED_SATURATION: f64 = 0.55;
/// The level from which a channel may have been clipped.
const CLIPPED: f64 = 245.0;

/// How a colour agrees with a ball's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ColourMatch {
    Different,
    /// Too much light could have turned the ball's colour into this one, as orange into yellow.
    Overexposed,
    Same,
}

/// The colours that a ball may show.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ColourModel {
    /// The unit vector of the colour's blue and red differences.
    pub direction: Vec2,
    /// The hue, in degrees.
    hue: f64,
    /// The least and the greatest difference from `hue`, in degrees.
    tolerance: [f64; 2],
    min_saturation: f64,
}

impl ColourModel {
    pub fn new(colour: BallColour) -> Self {
        let rgb = colour.rgb().map(f64::from);
        let [_, blue, red] = Chroma::from_rgb(rgb);
        let hue = hue_of(rgb);
        let (tolerance, share) = if colour.is_measured() {
            ([-MEASURED_HUE_TOLERANCE, MEASURED_HUE_TOLERANCE], MEASURED_SATURATION)
        } else {
            let reach = |sign: f64| {
                let others = BallColour::named().filter(|other| *other != colour);
                let gaps = others.map(|other| sign * (hue_of(other.rgb().map(f64::from)) - hue));
                let gap = gaps.map(|gap| gap.rem_euclid(360.0)).fold(360.0, f64::min);
                sign * (gap / 2.0).max(NAMED_HUE_TOLERANCE)
            };
            ([reach(-1.0), reach(1.0)], NAMED_SATURATION)
        };
        let direction = Vec2::new(blue, red).normalize();
        Self { direction, hue, tolerance, min_saturation: share * saturation_of(rgb) }
    }

    /// Returns the degrees from this model's hue to that of `rgb`, from -180 to 180.
    pub fn hue_error(&self, rgb: [f64; 3]) -> f64 {
        hue_difference(hue_of(rgb), self.hue)
    }

    /// Whether a ball of `colour` would be taken for one of this model's.
    pub fn accepts(&self, colour: BallColour) -> bool {
        self.compare(colour.rgb().map(f64::from), 0.0) == ColourMatch::Same
    }

    /// Compares a colour with the ball's, allowing `slack` more degrees of hue than usual.
    pub fn compare(&self, rgb: [f64; 3], slack: f64) -> ColourMatch {
        if saturation_of(rgb) < self.min_saturation {
            return ColourMatch::Different;
        }
        let error = self.hue_error(rgb);
        let (low, high) = (self.tolerance[0] - slack, self.tolerance[1] + slack);
        if (low..=high).contains(&error) {
            return ColourMatch::Same;
        }
        // A clipped channel was really stronger, so the true hue lies toward that channel's own.
        let primaries = [0.0, 120.0, 240.0].into_iter().zip(rgb);
        let could_be = primaries.filter(|(_, level)| *level >= CLIPPED).any(|(primary, _)| {
            let end = error + hue_difference(primary, self.hue + error);
            error.min(end) <= self.tolerance[1] && error.max(end) >= self.tolerance[0]
        });
        if could_be { ColourMatch::Overexposed } else { ColourMatch::Different }
    }
}

fn hue_difference(to: f64, from: f64) -> f64 {
    (to - from + 180.0).rem_euclid(360.0) - 180.0
}

fn extremes([red, green, blue]: [f64; 3]) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

/// Returns the hue in degrees, with red at 0, green at 120 and blue at 240.
fn hue_of(rgb @ [red, green, blue]: [f64; 3]) -> f64 {
    let (least, most) = extremes(rgb);
    let (primary, toward_next) = if most == red {
        (0.0, green - blue)
    } else if most == green {
        (120.0, blue - red)
    } else {
        (240.0, red - green)
    };
    primary + 60.0 * toward_next / (most - least).max(1.0)
}

fn saturation_of(rgb: [f64; 3]) -> f64 {
    let (least, most) = extremes(rgb);
    (most - least) / most.max(1.0)
}

#[cfg(test)]
mod tests {
    use super::ColourMatch::{Different, Overexposed, Same};
    use super::*;

    #[test]
    fn shade_keeps_a_colour_and_too_much_light_may_turn_it() {
        let orange = ColourModel::new(BallColour::ORANGE);
        for (rgb, expected) in [
            ([80.0, 38.0, 8.0], Same),
            ([255.0, 230.0, 50.0], Overexposed),
            ([220.0, 205.0, 60.0], Different),
            ([255.0, 20.0, 40.0], Different),
            ([200.0, 165.0, 125.0], Different),
        ] {
            assert_eq!(orange.compare(rgb, 0.0), expected, "{rgb:?}");
        }
    }
}
