//! `calibrate dynamics`: measures how robots answer their commands, and writes that into a profile.

mod camera;
mod drive_log;
mod fit;
mod fitting;
mod log;
mod merge;
mod model;
mod page;
mod pattern;
mod push;
mod recorder;
mod site_measurement;
mod statistics;
mod summary;
#[cfg(test)]
mod tests;
mod tour;
mod trial;

use std::collections::BTreeMap;
use std::path::Path;

use botfield_control::{Estimate, Quantity};
use botfield_core::{Digest, Error, Result, Vec2};
use fit::Fit;
use log::Log;
pub use page::{GENERATOR, page};
pub use recorder::Recorder;
pub use site_measurement::{DrivePlan, measure_site};
pub use summary::DynamicsSummary;
pub(crate) use tour::Tour;
use trial::Trial;

/// All that one drive, log or replay showed.
pub struct DynamicsMeasurement {
    robots: Vec<Studied>,
    /// Of the camera, the links and the obstacles.
    surroundings: BTreeMap<Quantity, Estimate>,
    /// For each push that the fit never saw: the obstacle as it was measured, and as it is predicted.
    pushes: Vec<[Vec<Vec2>; 2]>,
    /// Why each robot that is missing was left out, and why the pushes were.
    left_out: Vec<String>,
}

struct Studied {
    body: usize,
    log: Log,
    fit: Fit,
    trial: Trial,
}

impl Studied {
    fn title(&self) -> String {
        title(self.body, self.log.name.as_deref())
    }

    fn new(body: usize, log: Log) -> Result<Self> {
        let stretches = log.stretches();
        let mut windows = log.windows(&stretches.fitted);
        windows.retain(|window| log.is_driven(window));
        let fit = fit::fit(&log, &windows)?;
        Ok(Self { body, trial: Trial::new(&log, &fit.model, &stretches.held_out), fit, log })
    }
}

fn title(body: usize, name: Option<&str>) -> String {
    name.map_or_else(|| format!("robot {body}"), |name| format!("robot \"{name}\""))
}

impl DynamicsMeasurement {
    /// `robot` names the one that drove, if the arena should trim it. `columns` holds the user's
    /// headers, each after its column's name.
    pub fn of_drive_log(
        path: &Path,
        robot: Option<&str>,
        columns: &[(String, String)],
    ) -> Result<Self> {
        let log = Log { name: robot.map(Into::into), ..drive_log::read(path, columns)? };
        let studied = Studied::new(0, log).map_err(|error| error.about(path.display()))?;
        Ok(Self::of_robots(vec![studied], 0.0))
    }

    /// A robot whose driving says nothing is left out, unless all are such.
    pub fn of_recording(recorder: &Recorder) -> Result<Self> {
        let (mut robots, mut errors) = (Vec::new(), Vec::new());
        for (body, log) in recorder.logs() {
            let title = title(body, log.name.as_deref());
            match Studied::new(body, log) {
                Ok(studied) => robots.push(studied),
                Err(error) => errors.push(error.about(title)),
            }
        }
        if robots.is_empty() {
            return Err(errors
                .into_iter()
                .next()
                .unwrap_or_else(|| Error::input("it has no robot")));
        }
        let mut this = Self::of_robots(robots, recorder.setup.tick);
        this.left_out = errors.iter().map(|error| error.lines()[0].to_owned()).collect();
        this.surroundings.extend(recorder.timings());

        let pushes = this.robots.iter().flat_map(|robot| {
            push::find(&robot.log, &robot.fit.model, &recorder.setup, robot.body)
        });
        let mut whole = 0;
        let (held_out, fitted): (Vec<_>, Vec<_>) = pushes.partition(|push| {
            whole += usize::from(push.is_whole);
            push.is_whole && whole % 2 == 0
        });
        let friction = push::friction(&fitted).unwrap_or_else(|error| {
            this.left_out.push(error.about("the pushes").to_string());
            None
        });
        if let Some(friction) = friction {
            this.surroundings.insert(Quantity::FloorFriction, friction);
            this.pushes = held_out
                .iter()
                .map(|push| [push.measured.clone(), push.predicted(friction.value)])
                .collect();
        }
        Ok(this)
    }

    /// A hash of the commands and the places, which is the same however their file was saved.
    pub fn fingerprint(&self) -> String {
        let mut digest = Digest::default();
        for Studied { log, .. } in &self.robots {
            let places = log.samples.iter().flat_map(|sample| [sample.pose.x, sample.pose.y]);
            let powers = log.commands.iter().flat_map(|(_, powers)| *powers);
            places.chain(powers).for_each(|value| digest.add_real(value));
        }
        digest.to_string()
    }

    /// At most one pose was kept in each `tick`.
    fn of_robots(robots: Vec<Studied>, tick: f64) -> Self {
        let seen: Vec<_> = robots
            .iter()
            .flat_map(|robot| camera::measure(&robot.log, &robot.fit.model, tick))
            .collect();
        let surroundings = Quantity::ALL.into_iter().filter_map(|quantity| {
            let each = seen
                .iter()
                .filter(|(which, _)| *which == quantity)
                .map(|(_, estimate)| Some(*estimate));
            Some((quantity, statistics::average(each)?))
        });
        Self {
            surroundings: surroundings.collect(),
            robots,
            pushes: Vec::new(),
            left_out: Vec::new(),
        }
    }
}
