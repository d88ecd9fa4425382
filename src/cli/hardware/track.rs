//! `botfield track`

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use botfield_arena::site::Site;
use botfield_control::{Estimator, PoseMeasurement, Profile};
use botfield_core::{Pose, Result};
use botfield_vision::{
    Feed, FeedEvent, Frame, Located, OpenCamera, Searching, SiteCameras, TrackedFrame, moved_camera,
};
use serde::Serialize;
use tracing::info;

use crate::cli::output::Output;

/// Recorded frames that are this many seconds apart were taken together.
const TOGETHER: f64 = 0.005;
/// How long the first live frame of a line waits for those of the other cameras.
const ROUND: Duration = Duration::from_millis(30);

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The site file. Run `calibrate field` on it first
    #[arg(long, value_name = "FILE")]
    site: PathBuf,
}

#[derive(Serialize)]
struct Line {
    frame: u64,
    time: f64,
    bodies: Vec<Body>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    moved_cameras: Vec<String>,
}

#[derive(Serialize)]
struct Body {
    marker: u32,
    #[serde(flatten)]
    pose: Pose,
    seen: bool,
    confidence: f64,
}

pub(super) fn run(arguments: Arguments, output: Output) -> Result<()> {
    let site = Site::load(&arguments.site)?;
    let cameras = SiteCameras::of(&site, &arguments.site);
    let mut next_looks: Box<dyn FnMut() -> Result<Looks>> =
        if site.cameras.iter().any(|camera| camera.source.is_live()) {
            Box::new(live(&site, cameras.feeds()?.0))
        } else {
            Box::new(recorded(&site, cameras.open_all(Searching::InStep)?))
        };
    let ids: Vec<u32> = site.markers().map(|marker| marker.id).collect();
    let (mut estimator, mut warned) =
        (Estimator::for_undriven(ids.len(), &Profile::typical()?), BTreeSet::new());
    let mut moved = BTreeSet::new();
    for frame in 0.. {
        let mut looks = next_looks()?;
        looks.sort_by(|a, b| a.1.frame.time.total_cmp(&b.1.frame.time));
        let Some(time) = looks.last().map(|(_, look)| look.frame.time) else { break };
        let mut newest: Vec<Option<(Located, f64)>> = vec![None; ids.len()];
        for (camera, look) in &looks {
            if !look.has_moved {
                moved.remove(camera);
            } else if moved.insert(*camera) {
                info!("frame {frame}: {}", site.cameras[*camera].blame(moved_camera()));
            }
            for (id, judged) in &look.markers {
                match (judged, ids.iter().position(|known| known == id)) {
                    (Ok(located), Some(body)) => newest[body] = Some((*located, look.frame.time)),
                    (Err(doubt), _) if warned.insert((*id, doubt.explanation())) => {
                        info!("frame {frame}: marker {id} {}", doubt.explanation());
                    }
                    _ => {}
                }
            }
        }
        let bodies = ids.iter().zip(newest).enumerate().filter_map(|(body, (&marker, seen))| {
            seen.iter().for_each(|&(Located { pose, .. }, time)| {
                estimator.observe(PoseMeasurement { body, pose, time })
            });
            let pose = match seen {
                Some((located, taken)) if taken == time => located.pose,
                _ => estimator.pose_at(body, time)?,
            };
            let confidence =
                seen.map_or(0.0, |(located, _)| (located.confidence * 100.0).round() / 100.0);
            Some(Body { marker, pose, seen: seen.is_some(), confidence })
        });
        let moved_cameras = moved.iter().map(|camera| site.cameras[*camera].name.clone()).collect();
        if !output.print(&Line { frame, time, bodies: bodies.collect(), moved_cameras })? {
            break;
        }
    }
    moved.first().map_or(Ok(()), |camera| Err(site.cameras[*camera].blame(moved_camera())))
}

/// What some cameras saw next, by their index. There are none at the end.
type Looks = Vec<(usize, TrackedFrame)>;

/// Reads recordings in step, by their capture times.
fn recorded(site: &Site, mut cameras: Vec<OpenCamera>) -> impl FnMut() -> Result<Looks> {
    let mut upcoming: Vec<Option<Frame>> = vec![None; cameras.len()];
    move || {
        for (index, slot) in upcoming.iter_mut().enumerate().filter(|(_, slot)| slot.is_none()) {
            *slot = cameras[index]
                .source
                .next_frame()
                .map_err(|error| site.cameras[index].blame(error))?;
        }
        let earliest =
            upcoming.iter().flatten().map(|frame| frame.time).fold(f64::INFINITY, f64::min);
        let due = upcoming.iter_mut().enumerate().filter_map(|(index, slot)| {
            let look = cameras[index]
                .tracker
                .look(slot.take_if(|frame| frame.time <= earliest + TOGETHER)?)
                .inspect(|look| cameras[index].sizes.observe(look));
            Some(look.map(|look| (index, look)).map_err(|error| site.cameras[index].blame(error)))
        });
        due.collect()
    }
}

/// Takes a frame of each camera that has one. One that fails may be plugged in again.
fn live(site: &Site, mut feeds: Vec<Box<dyn Feed>>) -> impl FnMut() -> Result<Looks> {
    let mut is_troubled = vec![false; feeds.len()];
    move || {
        let (mut looks, mut first_came) = (BTreeMap::new(), None);
        while first_came
            .is_none_or(|came: Instant| came.elapsed() < ROUND && looks.len() < feeds.len())
        {
            std::thread::sleep(Duration::from_millis(1));
            for (index, feed) in feeds.iter_mut().enumerate() {
                match feed.poll() {
                    Some(FeedEvent::Look(look)) => {
                        (is_troubled[index], first_came) =
                            (false, first_came.or(Some(Instant::now())));
                        looks.insert(index, look);
                    }
                    Some(FeedEvent::Trouble(error))
                        if !std::mem::replace(&mut is_troubled[index], true) =>
                    {
                        info!("waiting: {}", site.cameras[index].blame(error));
                    }
                    _ => {}
                }
            }
        }
        Ok(looks.into_iter().collect())
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "frame {} at {:.3} s{}",
            self.frame,
            self.time,
            if self.bodies.is_empty() { ": no marker" } else { "" }
        )?;
        self.bodies.iter().try_for_each(|Body { marker, pose, seen, .. }| {
            let (degrees, doubt) =
                (pose.angle.to_degrees(), if *seen { "" } else { "  predicted" });
            write!(
                f,
                "\n  marker {marker:3}  x {:7.4}  y {:7.4}  {degrees:6.1}°{doubt}",
                pose.x, pose.y
            )
        })
    }
}
