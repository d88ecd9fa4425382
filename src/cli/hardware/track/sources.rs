//! `botfield track` on a site where some poses come from ROS 2 or a Python driver. These have no
//! frames, so the poses that arrive in one period are printed together.

use std::path::Path;
use std::sync::atomic::Ordering;

use botfield_arena::LatestPoses;
use botfield_arena::site::Site;
use botfield_core::{LoopRate, Result};
use tracing::info;

use super::{FramePoses, PosePrinter, PrintedBall, PrintedPose};
use crate::cli::interrupt;
use crate::equipment::Equipment;

/// The seconds between two polls.
const PERIOD: f64 = 0.02;
/// The seconds that sources get to start before anything is said to be missing.
const START_TIME: f64 = 2.0;
/// The seconds by which a pose may be late.
const POSE_DELAY: f64 = 0.1;

pub(super) fn track(site: Site, site_file: &Path, printer: &mut PosePrinter) -> Result<()> {
    let Equipment { site, mut clock, poses, .. } = Equipment::tracking_of(site, site_file)?;
    let mut latest = LatestPoses::new(Box::new(poses), POSE_DELAY);
    let interrupted = interrupt::install_handler()?;
    let began = clock.now();
    let mut rate = LoopRate::new(PERIOD, began);
    let mut announced = Vec::new();
    let mut ball_poses = vec![None; site.balls.len()];
    let mut frame = 0;
    while !interrupted.load(Ordering::Relaxed) {
        rate.wait(clock.as_mut());
        let now = clock.now();
        let no_effort = 0.0;
        let new = latest.poll(no_effort, now);
        let health = latest.source().health(now);
        let missing = site.bodies().filter_map(|body| {
            let cause = latest.find(body.marker.id, now).err()?;
            Some(format!(
                "{} {cause}",
                site.pose_subject(body.marker.id, &format!("\"{}\"", body.name))
            ))
        });
        let lines: Vec<_> =
            health.faults.into_iter().chain(health.notices).chain(missing).collect();
        if now - began > START_TIME {
            lines
                .iter()
                .filter(|line| !announced.contains(*line))
                .for_each(|line| info!("waiting: {line}"));
            announced = lines;
        }
        if health.ended.is_some() {
            break;
        }
        let Some(time) = new.last().map(|tracked| tracked.time) else { continue };
        let bodies = site.bodies().filter(|body| !body.is_ball).filter_map(|body| {
            let marker = body.marker.id;
            let pose = latest.find(marker, now).ok()?;
            let seen = new.iter().any(|tracked| tracked.id == marker);
            Some(PrintedPose { marker, name: body.name, pose, seen, confidence: seen.into() })
        });
        let balls = site.balls.iter().zip(&mut ball_poses).map(|(ball, pose)| {
            let newest = new.iter().rfind(|tracked| tracked.id == ball.id);
            *pose = newest.map(|tracked| tracked.pose).or(*pose);
            PrintedBall::new(ball.id, *pose, newest.is_some())
        });
        let balls = balls.collect();
        let poses =
            FramePoses { frame, time, balls, bodies: bodies.collect(), moved_cameras: Vec::new() };
        if !printer.print(&poses, now)? {
            break;
        }
        frame += 1;
    }
    Ok(())
}
