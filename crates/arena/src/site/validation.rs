//! Validates a site file: the ranges of its values, and that names, links and marker ids are
//! unique.
//!
//! A site file describes one physical installation. An anchor is a marker at a known position,
//! which calibrates the cameras. A link is a robot's address.

use botfield_control::SiteProfile;
use botfield_core::{Invalid, require_within};

use super::{LinkAddress, Site};

const MAX_CAMERAS: usize = 16;
const MAX_ANCHORS: usize = 100;
/// How far outside the field an anchor may lie, in metres.
const MAX_ANCHOR_OUTSIDE: f64 = 2.0;
/// How far outside or above the field the projector may be, in metres.
const MAX_PROJECTOR_DISTANCE: f64 = 30.0;
/// How far the projector must be above the highest marker, in metres.
const MIN_PROJECTOR_HEADROOM: f64 = 0.25;
/// The robot's radius that limits its marker's offset if the site states none, in metres.
const FALLBACK_RADIUS: f64 = 0.5;

/// A marker of any kind, with what an error message needs to point at it.
struct ListedMarker {
    /// The marker's path in the site file.
    key: String,
    /// What messages call the thing that carries the marker.
    owner: String,
    id: u32,
    size: f64,
    height: f64,
    /// Whether the cameras look for it. If not, only its id counts.
    is_printed: bool,
}

impl Site {
    /// Returns the first mistake in the site, with the key that it is at.
    pub(super) fn check(&self, names_dictionary: bool) -> Result<(), Invalid> {
        self.size().check("field")?;
        self.chassis.check("chassis")?;
        if let Some(cap) = self.speed_cap {
            require_within("speed_cap", cap, 0.01..=10.0, "metres a second")?;
        }
        self.ros2.check()?;
        self.check_ros2_bodies()?;
        if !self.cameras.is_empty() && !names_dictionary {
            let fix = "name the family of its markers, as in `dictionary: 4x4_50`";
            return Err(Invalid::new("cameras", "a site with cameras needs a `dictionary`", fix));
        }
        if self.cameras.len() > MAX_CAMERAS || self.cameras.is_empty() && self.robots.is_empty() {
            let cause = format!(
                "a site has 1 to {MAX_CAMERAS} cameras, and {} are listed",
                self.cameras.len()
            );
            return Err(Invalid::new(
                "cameras",
                cause,
                "list each like this: - { name: top, source: /dev/video0 }",
            ));
        }
        if self.anchors.len() > MAX_ANCHORS {
            let cause =
                format!("{} are listed, and the limit is {MAX_ANCHORS}", self.anchors.len());
            return Err(Invalid::new("anchors", cause, "keep six to a dozen for each camera"));
        }
        if let Some(projector) = self.projector {
            let tallest = self.markers().map(|marker| marker.height).fold(0.0, f64::max);
            require_within(
                "projector.x",
                projector.x,
                -MAX_PROJECTOR_DISTANCE..=self.field.width + MAX_PROJECTOR_DISTANCE,
                "metres",
            )?;
            require_within(
                "projector.y",
                projector.y,
                -MAX_PROJECTOR_DISTANCE..=self.field.height + MAX_PROJECTOR_DISTANCE,
                "metres",
            )?;
            require_within(
                "projector.height",
                projector.height,
                tallest + MIN_PROJECTOR_HEADROOM..=MAX_PROJECTOR_DISTANCE,
                "metres",
            )?;
        }
        require_within("low_battery", self.low_battery.unwrap_or(0.0), 0.0..=60.0, "volts")?;
        if ![50, 60].contains(&self.mains) {
            return Err(Invalid::new(
                "mains",
                format!("no mains runs at {} Hz", self.mains),
                "write 50 or 60",
            ));
        }
        for (index, camera) in self.cameras.iter().enumerate() {
            camera.check(&format!("cameras.{index}"))?;
        }
        let names = self.cameras.iter().map(|camera| Some(camera.name.clone()));
        require_unique("cameras", "name", names)?;
        require_unique("robots", "name", self.robots.iter().map(|robot| Some(robot.name.clone())))?;
        // One Python file can drive many robots, which it tells apart by their names.
        let links = self.robots.iter().map(|robot| match robot.link.as_ref()? {
            LinkAddress::Python(_) => None,
            link => Some(link.to_string()),
        });
        require_unique("robots", "link", links)?;
        self.check_markers()
    }

    fn check_markers(&self) -> Result<(), Invalid> {
        let mut markers = Vec::new();
        for (index, anchor) in self.anchors.iter().enumerate() {
            let key = format!("anchors.{index}");
            // An anchor may lie beside the field, where no robot covers it.
            require_within(
                &format!("{key}.x"),
                anchor.x,
                -MAX_ANCHOR_OUTSIDE..=self.field.width + MAX_ANCHOR_OUTSIDE,
                "metres",
            )?;
            require_within(
                &format!("{key}.y"),
                anchor.y,
                -MAX_ANCHOR_OUTSIDE..=self.field.height + MAX_ANCHOR_OUTSIDE,
                "metres",
            )?;
            markers.push(ListedMarker {
                key,
                owner: "an anchor".to_owned(),
                id: anchor.id,
                size: anchor.size,
                height: 0.0,
                is_printed: true,
            });
        }
        for (index, robot) in self.robots.iter().enumerate() {
            let key = format!("robots.{index}.marker");
            let marker = robot.marker;
            let offset_key = if robot.offset.is_some() { &format!("robots.{index}") } else { &key };
            marker.offset.check(
                &format!("{offset_key}.offset"),
                self.chassis.radius.unwrap_or(FALLBACK_RADIUS),
            )?;
            markers.push(ListedMarker {
                key,
                owner: format!("robot \"{}\"", robot.name),
                id: marker.id,
                size: marker.size,
                height: marker.height,
                is_printed: robot.pose.is_none(),
            });
        }
        for (index, obstacle) in self.obstacles.iter().enumerate() {
            require_within(
                &format!("obstacles.{index}.radius"),
                obstacle.radius,
                SiteProfile::OBSTACLE_RADIUS,
                "metres",
            )?;
            let key = format!("obstacles.{index}.marker");
            let marker = obstacle.marker;
            marker.offset.check(&format!("{key}.offset"), obstacle.radius)?;
            markers.push(ListedMarker {
                key,
                owner: "an obstacle".to_owned(),
                id: marker.id,
                size: marker.size,
                height: marker.height,
                is_printed: obstacle.pose.is_none(),
            });
        }
        for (index, ListedMarker { key, id, size, height, is_printed, .. }) in
            markers.iter().enumerate()
        {
            if *is_printed {
                require_within(&format!("{key}.size"), *size, 0.005..=1.0, "metres")?;
            }
            require_within(&format!("{key}.height"), *height, 0.0..=2.0, "metres")?;
            let last = self.dictionary.marker_count() - 1;
            if *is_printed && *id > last {
                let cause = format!("dictionary {} has no marker {id}", self.dictionary);
                return Err(Invalid::new(
                    format!("{key}.id"),
                    cause,
                    format!("use an id up to {last}, or a larger dictionary"),
                ));
            }
            if let Some(ListedMarker { owner, .. }) =
                markers[..index].iter().find(|other| other.id == *id)
            {
                let cause = format!("duplicate marker id {id}: {owner} has it too");
                return Err(Invalid::new(
                    format!("{key}.id"),
                    cause,
                    "give every anchor, robot and obstacle a marker of its own",
                ));
            }
        }
        Ok(())
    }
}

/// Fails if two items of `list` have the same value for `key`.
fn require_unique(
    list: &str,
    key: &str,
    values: impl Iterator<Item = Option<String>>,
) -> Result<(), Invalid> {
    let mut seen = std::collections::BTreeSet::new();
    for (index, value) in values.enumerate() {
        if let Some(value) = value.filter(|value| !seen.insert(value.clone())) {
            let fix = format!("give each a {key} of its own");
            return Err(Invalid::new(
                format!("{list}.{index}.{key}"),
                format!("two {list} have the {key} `{value}`"),
                fix,
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use crate::site::{CameraSource, Site};

    #[test]
    fn paths_start_from_the_site_file() {
        // `sample` reads the text as if it were the file hall/site.yaml.
        let site = Site::sample(&Site::SAMPLE.replace("/dev/video0", r"films\top.avi")).unwrap();
        assert_eq!(site.cameras[0].source, CameraSource::File("hall/films/top.avi".into()));
        assert_eq!(site.cameras[0].lens_file, Some(PathBuf::from("hall/top.yaml")));
    }

    #[test]
    fn each_mistake_is_named_with_its_line() {
        let cases = [
            (
                "id: 21",
                "id: 10",
                "site.yaml:25: obstacles[1].marker.id: duplicate marker id 10: robot \"red\" has it too",
            ),
            (
                "id: 21",
                "id: 50",
                "site.yaml:25: obstacles[1].marker.id: dictionary 4x4_50 has no marker 50",
            ),
            (
                "x: 1.92, y: 0.93",
                "x: 192, y: 93",
                "site.yaml:13: anchors[5].x: 192 is out of range",
            ),
            (
                "id: 10, size: 0.07",
                "id: 10, size: 70",
                "site.yaml:18: robots[0].marker.size: 70 is out of range",
            ),
            (
                "id: 21,",
                "id: 21, offset: { x: 0.2 },",
                "site.yaml:25: obstacles[1].marker.offset.x: 0.2 is out of range",
            ),
            (
                "name: blue",
                "name: red",
                "site.yaml:19: robots[1].name: two robots have the name `red`",
            ),
            (
                "serial:/dev/ttyACM0",
                "udp://RED.local",
                "site.yaml:19: robots[1].link: two robots have the link",
            ),
            (
                "serial:/dev",
                "/dev",
                "site.yaml:19: robots[1].link: `/dev/ttyACM0` is not a link\n  write udp://",
            ),
            (
                "4x4_50",
                "4x4",
                "site.yaml:4: dictionary: there is no dictionary `4x4`\n  use one of: 4x4_50,",
            ),
        ];
        for (right, wrong, expected) in cases {
            let message =
                Site::sample(&Site::SAMPLE.replace(right, wrong)).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
