//! Measures the dynamics of a site's robots by driving them in the arena.

use std::sync::atomic::AtomicBool;

use botfield_control::Profile;
use botfield_core::{Body, Error, OperatorControls, Physical, Result, Setup, Shape};

use super::experiment::Experiment;
use super::measurement::DynamicsMeasurement;
use crate::site::{Robot, Site};
use crate::{Arena, Hardware, StatusLog};

/// The options of [`measure_site`].
pub struct MeasurementOptions<'a> {
    /// The names of the robots to measure. If empty, every robot that has a link is measured.
    pub robots: &'a [String],
    /// Seeds the random manoeuvres.
    pub seed: u64,
    /// The seconds to wait for the arena to become ready.
    pub wait_limit: f64,
    /// Interrupts the experiment and stops the robots when set.
    pub stop: &'a AtomicBool,
    /// Receives the operator's controls before any robot moves, for the emergency stop.
    pub on_controls: &'a dyn Fn(OperatorControls),
    /// Makes a setup from measured values and a seed. Its first driven and first passive body
    /// supply the values that the site and the profile leave open.
    pub template: fn(&[Physical], u64) -> Result<Setup>,
}

/// Drives each chosen robot in turn, and identifies its dynamics.
///
/// Returns the measurement, `earlier` updated with it, and the longest time in seconds that any
/// robot drove.
pub fn measure_site(
    mut site: Site,
    hardware: Hardware,
    mut earlier: Profile,
    plan: &MeasurementOptions<'_>,
) -> Result<(DynamicsMeasurement, Profile, f64)> {
    let count = sort_chosen_robots_first(&mut site, plan.robots)?;
    // Students have the profile, and not the site file.
    earlier.robot.radius = site.chassis.radius.or(earlier.robot.radius);
    earlier.robot.mass = site.chassis.mass.or(earlier.robot.mass);
    earlier.low_battery = Some(site.low_battery);
    let setup = setup(&site, &earlier, count, plan)?;
    let mut untrimmed = earlier.clone();
    untrimmed.robots.clear();
    let mut arena = Arena::new(site, untrimmed, hardware);
    arena.has_loose_obstacles = true;
    arena.is_being_measured = true;
    (plan.on_controls)(arena.operator_controls.clone());
    let mut status_log = StatusLog::default();
    let experiment = Experiment {
        environment: &mut arena,
        setup,
        wait_limit: plan.wait_limit,
        stop: plan.stop,
        on_step: &mut |sensed| status_log.announce(sensed, "Driving."),
    };
    let (recorder, seconds) = experiment.run(&earlier)?;
    let measurement = DynamicsMeasurement::of_recording(&recorder)?;
    let profile = measurement.profile(&earlier, true)?;
    Ok((measurement, profile, seconds))
}

/// Moves the chosen robots to the front of the site's list, from which the arena assigns them to
/// bodies. Returns their number.
fn sort_chosen_robots_first(site: &mut Site, names: &[String]) -> Result<usize> {
    let named = names.iter().map(|name| site.robot(name).cloned()).collect::<Result<Vec<_>>>()?;
    site.require_a_link()?;
    let is_chosen =
        |robot: &Robot| if names.is_empty() { robot.link.is_some() } else { named.contains(robot) };
    site.robots.sort_by_key(|robot| !is_chosen(robot));
    Ok(site.robots.iter().filter(|robot| is_chosen(robot)).count())
}

/// Builds a setup of the site's field and bodies, with the template's values as defaults.
fn setup(
    site: &Site,
    earlier: &Profile,
    robots: usize,
    plan: &MeasurementOptions<'_>,
) -> Result<Setup> {
    // The starts aren't used, so they needn't fit on the field.
    let unconstrained = Physical {
        obstacle_radii: None,
        size: None,
        ..earlier.without_measured_values(site.physical())
    };
    let mut setup = (plan.template)(&[earlier.physical(), unconstrained], plan.seed)?;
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
