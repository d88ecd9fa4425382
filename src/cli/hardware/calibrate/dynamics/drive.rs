//! Measures a site's robots by driving them.

use std::sync::atomic::AtomicBool;

use crate::arena::{Arena, Hardware};
use crate::calibrate::{Measurement, Tour};
use crate::cli::hardware::announcer::Announcer;
use crate::cli::hardware::wiring;
use crate::cli::output::note;
use crate::cli::terminal;
use crate::games::Choices;
use crate::games::duel::LISTING;
use crate::motion::Profile;
use crate::rig::Rig;
use crate::site::{Robot, Site};
use crate::world::{Body, Game, Physical, Result, Setup, Shape};

pub(in crate::cli::hardware) struct Plan<'a> {
    /// None means all that have a link.
    pub robots: &'a [String],
    pub seed: u64,
    pub wait_limit: f64,
    pub stop: &'a AtomicBool,
    /// Whether people stand by, who need the emergency stop.
    pub is_attended: bool,
}

/// Laid out as the manual asks an organiser to.
pub(in crate::cli::hardware) fn virtual_rig(seed: u64) -> Result<Rig> {
    let layout = "obstacles: { count: 2 }\nstarts:\n  units: [{ x: 0.25, y: 0.25 }, { x: 1.75, y: 0.75 }]\n  \
        obstacles: [{ x: 0.7, y: 0.6 }, { x: 1.3, y: 0.4 }]";
    Rig::new(&LISTING.with_settings(2, layout)?.reset(seed)?, seed)
}

/// Also returns the most seconds that a robot drove.
pub(in crate::cli::hardware) fn measure(
    mut site: Site,
    hardware: Hardware,
    mut earlier: Profile,
    plan: &Plan<'_>,
) -> Result<(Measurement, Profile, f64)> {
    let count = bring_to_the_front(&mut site, plan.robots)?;
    // Students have the profile, and not the site file.
    earlier.robot.radius = site.chassis.radius.or(earlier.robot.radius);
    earlier.robot.mass = site.chassis.mass.or(earlier.robot.mass);
    earlier.low_battery = Some(site.low_battery);
    let setup = setup(&site, &earlier, count, plan.seed)?;
    let mut untrimmed = earlier.clone();
    untrimmed.robots.clear();
    let mut arena = Arena::new(site, untrimmed, hardware);
    (arena.has_loose_obstacles, arena.is_being_measured) = (true, true);
    if plan.is_attended {
        terminal::listen(false, "Ctrl-C", terminal::operator(arena.desk.clone()));
    }
    let mut announcer = Announcer::default();
    let tour = Tour {
        environment: &mut arena,
        setup,
        wait_limit: plan.wait_limit,
        stop: plan.stop,
        watch: &mut |sensed| announcer.announce(sensed, "Driving."),
        tell: &|line| note(line),
    };
    let (recorder, seconds) = tour.drive(&earlier)?;
    let measurement = Measurement::of_recording(&recorder)?;
    let profile = measurement.profile(&earlier, true)?;
    Ok((measurement, profile, seconds))
}

/// The arena casts robots in the site's order. Returns how many are to be measured.
fn bring_to_the_front(site: &mut Site, names: &[String]) -> Result<usize> {
    let named = names.iter().map(|name| site.robot(name).cloned()).collect::<Result<Vec<_>>>()?;
    wiring::require_a_link(site)?;
    let is_chosen =
        |robot: &Robot| if names.is_empty() { robot.link.is_some() } else { named.contains(robot) };
    site.robots.sort_by_key(|robot| !is_chosen(robot));
    Ok(site.robots.iter().filter(|robot| is_chosen(robot)).count())
}

/// The site's field and bodies, with the duel's values for all that it leaves open.
fn setup(site: &Site, earlier: &Profile, robots: usize, seed: u64) -> Result<Setup> {
    // The starts aren't used, so they needn't fit on the field.
    let roomy =
        Physical { obstacle_radii: None, size: None, ..earlier.unmeasured(site.physical()) };
    let forced = "field: { width: 50, height: 50 }";
    let choices = Choices { forced, measured: &[earlier.physical(), roomy], ..Choices::default() };
    let mut setup = LISTING.create(2, choices)?.reset(seed)?;
    let (robot, obstacle) = (setup.bodies[0], setup.bodies[2]);
    let obstacles = site
        .obstacles
        .iter()
        .map(|listed| Body { shape: Shape::Circle { radius: listed.radius }, ..obstacle });
    setup.bodies = std::iter::repeat_n(robot, robots).chain(obstacles).collect();
    setup.size = site.size();
    setup.walls = setup.size.walls(&setup.open_edges);
    Ok(setup)
}
