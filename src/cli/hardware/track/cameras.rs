//! `botfield track` on a site whose cameras track everything. Recordings are read frame by frame.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use botfield_arena::site::Site;
use botfield_control::{Estimator, PoseMeasurement, Profile};
use botfield_core::{Clock, Result};
use botfield_vision::{
    Feed, FeedEvent, Frame, MarkerPose, OpenCamera, SearchMode, SiteCameras, TrackedFrame,
    camera_moved_error,
};
use tracing::info;

use super::{FramePoses, PosePrinter, PrintedBall, PrintedPose};

/// Recorded frames that are at most this many seconds apart count as simultaneous.
const SYNC_TOLERANCE: f64 = 0.005;
/// How long a live frame waits for the other cameras' frames before it is printed without them.
const SYNC_TIMEOUT: Duration = Duration::from_millis(30);

pub(super) fn track(site: &Site, site_file: &Path, printer: &mut PosePrinter) -> Result<()> {
    let cameras = SiteCameras::of(site, site_file);
    let is_live = site.cameras.iter().any(|camera| camera.source.is_live());
    let mut next_frames: Box<dyn FnMut() -> Result<FrameSet>> = if is_live {
        let (feeds, _) = cameras.feeds()?;
        Box::new(live_frames(site, feeds))
    } else {
        Box::new(recorded_frames(site, cameras.open_all(SearchMode::Inline)?))
    };
    let ids: Vec<u32> = site.markers().map(|marker| marker.id).collect();
    let names: Vec<String> = site.bodies().map(|body| body.name).collect();
    // The estimator predicts the poses of hidden markers. No commands are known here, so it treats
    // every body as undriven.
    let mut estimator = Estimator::for_undriven(ids.len(), &Profile::typical()?);
    let mut reported_rejections = BTreeSet::new();
    let mut moved_camera_indices = BTreeSet::new();
    let mut ball_poses = vec![None; site.balls.len()];
    for frame in 0.. {
        let mut frames = next_frames()?;
        frames.sort_by(|(_, a), (_, b)| a.frame.time.total_cmp(&b.frame.time));
        let Some(time) = frames.last().map(|(_, tracked)| tracked.frame.time) else { break };
        // This holds each body's newest detection and its capture time.
        let mut newest: Vec<Option<(MarkerPose, f64)>> = vec![None; ids.len()];
        for (camera, tracked) in &frames {
            if !tracked.has_moved {
                moved_camera_indices.remove(camera);
            } else if moved_camera_indices.insert(*camera) {
                info!(
                    "frame {frame}: {}",
                    site.cameras[*camera].name_in_error(camera_moved_error())
                );
            }
            for (id, detection) in tracked.poses() {
                match (detection, ids.iter().position(|known| known == id)) {
                    (Ok(measured), Some(body)) => {
                        newest[body] = Some((*measured, tracked.frame.time))
                    }
                    (Err(reason), _) if reported_rejections.insert((*id, reason.explanation())) => {
                        let subject = match site.ball_number(*id) {
                            0 => format!("marker {id}"),
                            number => format!("ball {number}"),
                        };
                        info!("frame {frame}: {subject} {}", reason.explanation());
                    }
                    _ => {}
                }
            }
        }
        let bodies = ids.iter().zip(newest).enumerate().filter_map(|(body, (&marker, seen))| {
            seen.iter().for_each(|&(MarkerPose { pose, .. }, time)| {
                estimator.observe(PoseMeasurement { body, pose, time })
            });
            let pose = match seen {
                Some((measured, capture_time)) if capture_time == time => measured.pose,
                _ => estimator.pose_at(body, time)?,
            };
            let confidence =
                seen.map_or(0.0, |(measured, _)| (measured.confidence * 100.0).round() / 100.0);
            Some(PrintedPose {
                marker,
                name: names[body].clone(),
                pose,
                seen: seen.is_some(),
                confidence,
            })
        });
        let balls = site.balls.iter().zip(&mut ball_poses).map(|(ball, pose)| {
            let results = frames.iter().flat_map(|(_, tracked)| &tracked.balls.poses);
            let newest = results
                .filter(|(id, _)| *id == ball.id)
                .filter_map(|(_, seen)| seen.ok())
                .next_back();
            *pose = newest.map(|seen| seen.pose).or(*pose);
            PrintedBall::new(ball.id, *pose, newest.is_some())
        });
        let balls = balls.collect();
        let moved_cameras =
            moved_camera_indices.iter().map(|camera| site.cameras[*camera].name.clone()).collect();
        let now = if is_live { cameras.clock.now() } else { time };
        if !printer.print(
            &FramePoses { frame, time, bodies: bodies.collect(), balls, moved_cameras },
            now,
        )? {
            break;
        }
    }
    moved_camera_indices
        .first()
        .map_or(Ok(()), |camera| Err(site.cameras[*camera].name_in_error(camera_moved_error())))
}

/// Frames that were captured together, each with its camera's index. It is empty once all
/// recordings have ended.
type FrameSet = Vec<(usize, TrackedFrame)>;

/// Returns a function that reads the recordings' next frames, in order of capture time.
fn recorded_frames(site: &Site, mut cameras: Vec<OpenCamera>) -> impl FnMut() -> Result<FrameSet> {
    let mut upcoming: Vec<Option<Frame>> = vec![None; cameras.len()];
    move || {
        for (index, slot) in upcoming.iter_mut().enumerate().filter(|(_, slot)| slot.is_none()) {
            *slot = cameras[index]
                .source
                .next_frame()
                .map_err(|error| site.cameras[index].name_in_error(error))?;
        }
        let earliest =
            upcoming.iter().flatten().map(|frame| frame.time).fold(f64::INFINITY, f64::min);
        let due = upcoming.iter_mut().enumerate().filter_map(|(index, slot)| {
            let tracked = cameras[index]
                .tracker
                .track(slot.take_if(|frame| frame.time <= earliest + SYNC_TOLERANCE)?)
                // This warns of markers whose apparent size disagrees with the site file.
                .inspect(|tracked| cameras[index].sizes.observe(tracked));
            Some(
                tracked
                    .map(|tracked| (index, tracked))
                    .map_err(|error| site.cameras[index].name_in_error(error)),
            )
        });
        due.collect()
    }
}

/// Returns a function that waits for the next frame of each live camera. A camera that fails is
/// reported once and polled on, because it may be plugged in again.
fn live_frames(site: &Site, mut feeds: Vec<Box<dyn Feed>>) -> impl FnMut() -> Result<FrameSet> {
    let mut has_failed = vec![false; feeds.len()];
    move || {
        let mut frames = BTreeMap::new();
        let mut first_arrival = None;
        while first_arrival.is_none_or(|arrival: Instant| {
            arrival.elapsed() < SYNC_TIMEOUT && frames.len() < feeds.len()
        }) {
            std::thread::sleep(Duration::from_millis(1));
            for (index, feed) in feeds.iter_mut().enumerate() {
                match feed.poll() {
                    Some(FeedEvent::Frame(tracked)) => {
                        has_failed[index] = false;
                        first_arrival = first_arrival.or(Some(Instant::now()));
                        frames.insert(index, tracked);
                    }
                    Some(FeedEvent::Failed(error))
                        if !std::mem::replace(&mut has_failed[index], true) =>
                    {
                        info!("waiting: {}", site.cameras[index].name_in_error(error));
                    }
                    _ => {}
                }
            }
        }
        Ok(frames.into_iter().collect())
    }
}
