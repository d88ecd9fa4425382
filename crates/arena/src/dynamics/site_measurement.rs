//! Measures a site's robots by driving them.

use std::sync::atomic::AtomicBool;

use botfield_control::Profile;
use botfield_core::{Body, Error, OperatorControls, Physical, Result, Setup, Shape};

use super::{DynamicsMeasurement, Tour};
use crate::site::{Robot, Site};
use crate::{Arena, Hardware, StatusLog};

pub struct DrivePlan<'a> {
    /// None means all that have a link.
    pub robots: &'a [String],
    pub seed: u64,
    pub wait_limit: f64,
    pub stop: &'a AtomicBool,
    /// Is given the arena's controls before any robot moves, for the emergency stop.
    pub attend: &'a dyn Fn(OperatorControls),
    /// Makes a setup with the measured values and a seed. Its first driven and its first passive body
    /// give all that the site and the profile leave open.
    pub template: fn(&[Physical], u64) -> Result<Setup>,
}

/// Also returns the most seconds that a robot drove.
pub fn measure_site(
    mut site: Site,
    hardware: Hardware,
    mut earlier: Profile,
    plan: &DrivePlan<'_>,
) -> Result<(DynamicsMeasurement, Profile, f64)> {
    let count = bring_to_the_front(&mut site, plan.robots)?;
    // Students have the profile, and not the site file.
    earlier.robot.radius = site.chassis.radius.or(earlier.robot.radius);
    earlier.robot.mass = site.chassis.mass.or(earlier.robot.mass);
    earlier.low_battery = Some(site.low_battery);
    let setup = setup(&site, &earlier, count, plan)?;
    let mut untrimmed = earlier.clone();
    untrimmed.robots.clear();
    let mut arena = Arena::new(site, untrimmed, hardware);
    (arena.has_loose_obstacles, arena.is_being_measured) = (true, true);
    (plan.attend)(arena.operator_controls.clone());
    let mut status_log = StatusLog::default();
    let tour = Tour {
        environment: &mut arena,
        setup,
        wait_limit: plan.wait_limit,
        stop: plan.stop,
        watch: &mut |sensed| status_log.announce(sensed, "Driving."),
    };
    let (recorder, seconds) = tour.drive(&earlier)?;
    let measurement = DynamicsMeasurement::of_recording(&recorder)?;
    let profile = measurement.profile(&earlier, true)?;
    Ok((measurement, profile, seconds))
}

/// The arena casts robots in the site's order. Returns how many are to be measured.
fn bring_to_the_front(site: &mut Site, names: &[String]) -> Result<usize> {
    let named = names.iter().map(|name| site.robot(name).cloned()).collect::<Result<Vec<_>>>()?;
    site.require_a_link()?;
    let is_chosen =
        |robot: &Robot| if names.is_empty() { robot.link.is_some() } else { named.contains(robot) };
    site.robots.sort_by_key(|robot| !is_chosen(robot));
    Ok(site.robots.iter().filter(|robot| is_chosen(robot)).count())
}

/// The site's field and bodies, with the template's values for all that it leaves open.
fn setup(site: &Site, earlier: &Profile, robots: usize, plan: &DrivePlan<'_>) -> Result<Setup> {
    // The starts aren't used, so they needn't fit on the field.
    let roomy =
        Physical { obstacle_radii: None, size: None, ..earlier.unmeasured(site.physical()) };
    let mut setup = (plan.template)(&[earlier.physical(), roomy], plan.seed)?;
    let first = |is_driven| setup.bodies.iter().copied().find(|body| body.is_driven() == is_driven);
    let (robot, obstacle) = first(true)
        .zip(first(false))
        .ok_or_else(|| Error::failure("the template lacks a robot or an obstacle"))?;
    let obstacles = site
        .obstacles
        .iter()
        .map(|listed| Body { shape: Shape::Circle { radius: listed.radius }, ..obstacle });
    setup.bodies = std::iter::repeat_n(robot, robots).chain(obstacles).collect();
    setup.size = site.size();
    setup.walls = setup.size.walls(&setup.open_edges);
    Ok(setup)
}
