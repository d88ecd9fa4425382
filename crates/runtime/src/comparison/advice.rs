//! Says what to measure again, from what the matches show.
//!
//! A difference is named only if it is both large enough to matter and well beyond its uncertainty.

use botfield_control::{Estimate, Origin};
use serde::Serialize;

use super::Agreement;
use super::commands::Commands;
use super::floor_match::{Evidence, FloorMatch, NamedProfile};
use super::paths::{BodyErrors, PathAgreement};
use super::response::{Response, ResponseSums};
use super::results::ResultAgreement;
use super::statistics::{PairedValues, ValuePair};

/// The standard errors by which a difference must exceed zero. Many are tested, on few samples.
const MIN_STANDARD_ERRORS: f64 = 3.5;
/// The least difference in delay that matters, in seconds.
const MIN_DELAY: f64 = 0.02;
/// The least difference in speed that matters, as a fraction.
const MIN_SPEED: f64 = 0.05;
/// The least difference in the rate of turn that matters, as a fraction.
const MIN_TURN: f64 = 0.08;
/// The least veer that matters, in radians a metre. It is a robot's 15 mm in a second.
const MIN_VEER: f64 = 0.15;
/// The least difference in how obstacles slide or a ball rolls that matters, as a fraction.
const MIN_SLIDE: f64 = 0.2;
/// The least share by which ticks are too long that matters.
const MIN_LATENESS: f64 = 0.03;
/// If more than this share of a robot's squared errors has no steady cause, the advice says so.
const MAX_UNEXPLAINED: f64 = 0.3;

/// What a piece of advice is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum AdviceKind {
    /// The profile wasn't measured on an arena.
    Unmeasured,
    /// The computer played its ticks too slowly.
    SlowComputer,
    /// Every robot responds later or sooner than the profile says.
    Delay,
    /// One robot differs from the profile.
    Robot,
    /// Obstacles slide otherwise.
    Obstacles,
    /// The ball rolls or bounces otherwise.
    Ball,
    /// Ghosts part often, for no cause that was found.
    Paths,
    /// The results differ, although the paths don't.
    Results,
    /// Robots drove too little to be judged.
    TooLittleDriving,
    /// Nothing needs measuring.
    Nothing,
}

/// One finding, and what to do about it.
#[derive(Debug, Clone, Serialize)]
pub struct Advice {
    /// What it is about.
    pub kind: AdviceKind,
    /// The robot's name, if it is about one.
    pub robot: Option<String>,
    /// The finding, in whole sentences.
    pub text: String,
    /// The command to run, if there is one.
    pub command: Option<String>,
}

impl Advice {
    fn new(kind: AdviceKind, text: impl Into<String>, command: Option<String>) -> Self {
        Self { kind, robot: None, text: text.into(), command }
    }
}

/// Returns the advice for matches that were played with one profile, with the weightiest first.
pub(super) fn advise(
    matches: &[&FloorMatch],
    results: &ResultAgreement,
    named: Option<&NamedProfile>,
) -> Vec<Advice> {
    let Some(last) = matches.last() else { return Vec::new() };
    let is_measured = last.profile.origin().is_some_and(|origin| origin != Origin::Simulator);
    let commands = Commands::new(last, named, is_measured);
    let paths = PathAgreement::pooled(matches.iter().map(|it| &it.paths));
    let evidence: Vec<&Evidence> = matches.iter().map(|it| &it.evidence).collect();
    let mut advice = Vec::new();
    if !is_measured {
        let name = named.map(|named| format!(" {}", named.name)).unwrap_or_default();
        let text = format!(
            "The profile{name} wasn't measured on this arena, so the simulator can only guess at \
             its robots. Play and practise with a measured one."
        );
        advice.push(Advice::new(AdviceKind::Unmeasured, text, Some(commands.measure_all())));
    }
    advice.extend(slow_computer(&evidence, paths.seconds));

    let robots: Vec<RobotEvidence<'_>> =
        paths.robots().map(|it| RobotEvidence::new(it, &evidence)).collect();
    let common_delay = common_delay(&robots);
    advice.extend(common_delay.map(|delay| {
        let text = format!(
            "Every robot {}. The cause may be a camera's settings, the network, the computer's load or the motors.",
            describe_delay(delay)
        );
        Advice::new(AdviceKind::Delay, text, Some(commands.measure_all()))
    }));
    for robot in &robots {
        let name = &robot.errors.name;
        let is_missing = is_measured
            && !last.profile.robots.is_empty()
            && last.profile.measured_robot(name).is_none();
        // The arena's notices are about the match's own profile.
        let is_own_profile = last.profile == last.header.profile;
        let findings = robot.findings(common_delay.is_some(), is_missing, is_own_profile);
        if !findings.is_empty() {
            let text = format!("Robot \"{name}\" {}.", findings.join(", and "));
            let command = Some(commands.measure_robot(name));
            advice.push(Advice {
                robot: Some(name.clone()),
                ..Advice::new(AdviceKind::Robot, text, command)
            });
        }
    }
    advice.extend(sliding_and_rolling(&evidence, &commands));

    // Measuring everything covers each robot.
    if advice.iter().any(|it| it.robot.is_none() && it.command.is_some()) {
        advice
            .iter_mut()
            .filter_map(|it| it.command.as_mut())
            .for_each(|it| *it = commands.measure_all());
    }

    if advice.is_empty() && paths.verdict == Agreement::Disagree {
        let text = "Ghosts part often with nothing in the way, and no single cause stands out.";
        advice.push(Advice::new(AdviceKind::Paths, text, Some(commands.measure_all())));
    }
    if advice.is_empty() && results.verdict == Agreement::Disagree {
        let text = "The results differ, and the paths show no cause. A strategy may hang on errors \
                    too small to measure, or answer too late on the floor.";
        advice.push(Advice::new(AdviceKind::Results, text, Some(commands.check_strategy())));
    }
    let unjudged: Vec<String> = robots
        .iter()
        .filter(|it| it.response.is_none())
        .map(|it| format!("\"{}\"", it.errors.name))
        .collect();
    let is_any_judged = unjudged.len() < robots.len();
    if advice.is_empty() && is_any_judged {
        let text = if unjudged.is_empty() { "Nothing" } else { "Nothing so far" };
        advice.push(Advice::new(
            AdviceKind::Nothing,
            format!("{text}: the robots drive as the profile says."),
            None,
        ));
    }
    if !unjudged.is_empty() {
        let text = format!(
            "Too little free driving to judge robot {}. Each needs about ten seconds of it.",
            unjudged.join(" or ")
        );
        advice.push(Advice::new(AdviceKind::TooLittleDriving, text, None));
    }
    advice
}

/// Returns a difference if it is larger than `least`, and than its uncertainty explains.
fn notable(difference: Estimate, least: f64) -> Option<f64> {
    let Estimate { value, deviation } = difference;
    (value.abs() > least.max(MIN_STANDARD_ERRORS * deviation)).then_some(value)
}

fn slow_computer(evidence: &[&Evidence], game_seconds: f64) -> Option<Advice> {
    let extra_seconds = evidence.iter().map(|it| it.clock_seconds).sum::<f64>() - game_seconds;
    (extra_seconds > MIN_LATENESS * game_seconds.max(1.0)).then(|| {
        let text = format!(
            "The arena's ticks took {:.0}% too long, so robots got further in each than the \
             simulator's. Close other programs and play again, before you measure anything.",
            100.0 * extra_seconds / game_seconds
        );
        Advice::new(AdviceKind::SlowComputer, text, None)
    })
}

/// What all matches show of one robot.
struct RobotEvidence<'a> {
    errors: &'a BodyErrors,
    response: Option<Response>,
    notice: Option<&'a String>,
}

impl<'a> RobotEvidence<'a> {
    fn new(errors: &'a BodyErrors, evidence: &[&'a Evidence]) -> Self {
        let sums: Vec<&ResponseSums> =
            evidence.iter().filter_map(|it| it.responses.get(&errors.name)).collect();
        let notice = evidence.iter().rev().find_map(|it| it.notices.get(&errors.name));
        Self { errors, response: ResponseSums::fit(&sums), notice }
    }

    /// Returns each way in which the robot differs, as a phrase that follows its name.
    fn findings(
        &self,
        is_delay_common: bool,
        is_missing: bool,
        is_own_profile: bool,
    ) -> Vec<String> {
        let mut findings = Vec::new();
        findings.extend(is_missing.then(|| "isn't in the profile".into()));
        if let Some(Response { extra_delay, extra_speed, extra_turn, veer, .. }) = self.response {
            let too = |share: f64| {
                format!(
                    "{:.0}% too {}",
                    share.abs() * 100.0,
                    if share < 0.0 { "slowly" } else { "fast" }
                )
            };
            findings
                .extend(notable(extra_speed, MIN_SPEED).map(|it| format!("drives {}", too(it))));
            findings.extend(notable(extra_turn, MIN_TURN).map(|it| format!("turns {}", too(it))));
            findings.extend(notable(veer, MIN_VEER).map(|veer| {
                let side = if veer > 0.0 { "left" } else { "right" };
                format!("veers to the {side} by {:.0}° a metre", veer.abs().to_degrees())
            }));
            findings.extend(
                notable(extra_delay, MIN_DELAY).filter(|_| !is_delay_common).map(describe_delay),
            );
        }
        let has_cause = is_delay_common || !findings.is_empty();
        let notice = self.notice.filter(|_| is_own_profile && !has_cause);
        findings.extend(notice.map(|notice| format!("{notice}, as the arena noticed during play")));
        let is_explained =
            has_cause && self.response.is_some_and(|it| it.unexplained < MAX_UNEXPLAINED);
        findings.extend(self.errors.excessive_error_mm().filter(|_| !is_explained).map(|error| {
            format!(
                "is mispredicted by {error:.0} mm, more than any steady error of speed, turn or \
                 delay explains. Check its battery, wheels and link first"
            )
        }));
        findings
    }
}

/// Returns the mean extra delay in seconds, if every robot that was judged shows about the same.
fn common_delay(robots: &[RobotEvidence<'_>]) -> Option<f64> {
    let delays: Vec<Estimate> =
        robots.iter().filter_map(|it| Some(it.response?.extra_delay)).collect();
    let weight = |delay: &Estimate| delay.deviation.max(MIN_DELAY / 10.0).powi(-2);
    let total_weight: f64 = delays.iter().map(weight).sum();
    let mean = delays.iter().map(|it| it.value * weight(it)).sum::<f64>() / total_weight;
    let stands_out = |delay: &Estimate| {
        notable(Estimate { value: delay.value - mean, ..*delay }, MIN_DELAY / 2.0).is_some()
    };
    let is_common = delays.len() > 1 && !delays.iter().any(stands_out);
    notable(Estimate::new(mean, total_weight.sqrt().recip()), MIN_DELAY).filter(|_| is_common)
}

fn describe_delay(delay: f64) -> String {
    let later = if delay > 0.0 { "later" } else { "sooner" };
    format!("responds {:.0} ms {later} than the profile says", delay.abs() * 1000.0)
}

fn sliding_and_rolling(evidence: &[&Evidence], commands: &Commands) -> Vec<Advice> {
    let differing = |values: fn(&Evidence) -> &PairedValues| {
        let pooled = PairedValues::pooled(evidence.iter().map(|it| values(it)));
        notable(pooled.relative_difference()?, MIN_SLIDE).and(pooled.means())
    };
    let pushes = differing(|it| &it.pushes).map(|ValuePair { measured, simulated }| {
        let [measured, simulated] = [measured, simulated].map(|metres| metres * 1000.0);
        let text = format!(
            "A pushed obstacle moves {measured:.0} mm in a second on the floor, and {simulated:.0} \
             mm in the simulator. Weigh one, and put one or two in the open to be pushed."
        );
        (AdviceKind::Obstacles, text)
    });
    let rolls = differing(|it| &it.ball.deceleration).map(|ValuePair { measured, simulated }| {
        let text = format!(
            "The ball slows by {measured:.2} m/s² on the floor, and by {simulated:.2} in the simulator."
        );
        (AdviceKind::Ball, text)
    });
    let bounces = differing(|it| &it.ball.restitution).map(|ValuePair { measured, simulated }| {
        let [measured, simulated] = [measured, simulated].map(|share| share * 100.0);
        let text = format!(
            "The ball leaves a wall with {measured:.0}% of its speed on the floor, and with \
             {simulated:.0}% in the simulator."
        );
        (AdviceKind::Ball, text)
    });
    let findings = [pushes, rolls, bounces].into_iter().flatten();
    findings.map(|(kind, text)| Advice::new(kind, text, Some(commands.measure_all()))).collect()
}
