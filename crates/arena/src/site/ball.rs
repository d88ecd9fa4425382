//! The balls of a site file, which describes one physical installation. A ball has no marker: the
//! cameras know it by its colour, size and shape.

use botfield_core::{Invalid, require_within};
use serde::Deserialize;

use super::{BallColour, PoseAddress, Site};

const MAX_BALLS: usize = 16;
/// The first id that a ball may get. No dictionary has a marker with so high an id.
const FIRST_BALL_ID: u32 = 10_000;

/// A plain ball of one colour.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "struct Ball")]
pub struct Ball {
    /// The id under which the ball's poses are reported, with an angle of 0. The site assigns it.
    #[serde(skip)]
    pub id: u32,
    /// The radius, in metres.
    pub radius: f64,
    /// The colour that the cameras look for. It may be `None` only if the ball has a `pose`.
    #[serde(alias = "color")]
    pub colour: Option<BallColour>,
    /// Where the ball's poses come from, if not from the cameras.
    pub pose: Option<PoseAddress>,
}

impl Site {
    /// Adds a ball of `radius` metres, and returns the id under which its poses are reported.
    pub fn add_ball(&mut self, radius: f64, colour: BallColour) -> u32 {
        let id = self.free_ball_id();
        self.balls.push(Ball { id, radius, colour: Some(colour), pose: None });
        id
    }

    /// Returns the balls that the cameras track, each with its colour.
    pub fn filmed_balls(&self) -> impl Iterator<Item = (&Ball, BallColour)> {
        let filmed = self.balls.iter().filter(|ball| ball.pose.is_none());
        filmed.filter_map(|ball| Some((ball, ball.colour?)))
    }

    /// Returns the number in the site file, from 1, of the ball with this id, or 0 if there is none.
    pub fn ball_number(&self, id: u32) -> usize {
        self.balls.iter().position(|ball| ball.id == id).map_or(0, |index| index + 1)
    }

    /// Whether the cameras track the body with this id, by its marker or by its colour.
    pub fn is_filmed(&self, id: u32) -> bool {
        self.bodies().any(|body| body.marker.id == id && body.pose.is_none())
    }

    fn free_ball_id(&self) -> u32 {
        let is_free = |id: &u32| self.bodies().all(|body| body.marker.id != *id);
        (FIRST_BALL_ID..).find(is_free).unwrap_or(FIRST_BALL_ID)
    }

    /// Gives each ball an id, or fails if one is out of range or can't be tracked.
    pub(super) fn complete_balls(&mut self) -> Result<(), Invalid> {
        if self.balls.len() > MAX_BALLS {
            let cause = format!("{} are listed, and the limit is {MAX_BALLS}", self.balls.len());
            return Err(Invalid::new("balls", cause, "list only those that are on the field"));
        }
        for index in 0..self.balls.len() {
            self.balls[index].id = self.free_ball_id();
            let (ball, key) = (&self.balls[index], format!("balls.{index}"));
            require_within(&format!("{key}.radius"), ball.radius, 0.005..=0.5, "metres")?;
            if ball.pose.is_none() && self.cameras.is_empty() {
                return Err(super::bodies::untracked(key));
            }
            if ball.pose.is_none() && ball.colour.is_none() {
                let fix = "add one like this: { radius: 0.0213, colour: orange }, and put a \
                    measured one in quotes: \"#f07319\"";
                return Err(Invalid::new(key, "it has no `colour`, and no `pose`", fix));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(balls: &str) -> Result<Site, String> {
        Site::sample(&format!("balls:\n{balls}\n{}", Site::SAMPLE))
            .map_err(|error| error.to_string())
    }

    #[test]
    fn balls_are_the_last_bodies_and_have_no_markers() {
        let site = site(
            "- { radius: 0.02, colour: Orange }\n- { radius: 0.03, colour: '#20C040' }\n\
             - { radius: 0.1, pose: 'python:d.py' }",
        )
        .unwrap();
        let last: Vec<_> = site.bodies().skip(site.markers().count()).collect();
        let names: Vec<_> = last.iter().map(|body| (body.name.as_str(), body.marker.id)).collect();
        assert_eq!(names, [("ball_1", 10_000), ("ball_2", 10_001), ("ball_3", 10_002)]);
        let colours: Vec<_> = site.filmed_balls().map(|(_, colour)| colour.to_yaml()).collect();
        assert_eq!(colours, ["orange", "\"#20c040\""]);
        assert!(site.is_filmed(10_001) && !site.is_filmed(10_002) && !site.has_marker(10_001));
        let Some(PoseAddress::Python(driver)) = &site.balls[2].pose else { panic!() };
        assert_eq!(driver.file, std::path::Path::new("hall/d.py"));
    }

    #[test]
    fn each_mistake_is_named_with_its_line() {
        for (ball, expected) in [
            ("radius: 21.3, colour: orange", "balls[0].radius: 21.3 is out of range"),
            ("radius: 0.02", "balls[0]: it has no `colour`, and no `pose`"),
            ("radius: 0.02, colour: ornage", "no colour `ornage`\n  use one of red, orange,"),
            ("radius: 0.02, colour: '+12345'", "no colour `+12345`"),
            ("radius: 0.02, colour: white", "use a ball of a strong colour"),
            ("radius: 0.02, colour: '#c8c0b8'", "use a ball of a strong colour"),
        ] {
            let message = site(&format!("- {{ {ball} }}")).unwrap_err();
            assert!(message.starts_with("site.yaml:2:") && message.contains(expected), "{message}");
        }
    }
}
