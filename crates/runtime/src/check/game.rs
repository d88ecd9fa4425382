//! Checks a game: that its referee plays to the end, repeats, and favours no seat.
//!
//! A seat is one strategy's slot in a match. If every seat has the same strategy, a fair game lets
//! each win equally often.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use botfield_control::Profile;
use botfield_core::{
    Error, Findings, GameDefinition, Physical, Playable, RefereeFile, Report, Result,
    SettingsSources, Severity, Size, Verdict,
};
use rayon::prelude::*;

use super::{SEED, TWO_SEATS};
use crate::strategy::StrategySpec;
use crate::{MatchRunner, ProgressCallback, cores};

/// The built-in strategies that play themselves, and the most matches that each plays.
const PLAYERS: [(&str, usize); 3] = [("idle", 20), ("random", 40), ("scripted", 100)];
/// The most matches that the user's own strategy plays.
const OWN_MATCHES: usize = 100;
/// The evidence is weighed after each of these numbers of matches, so that a clear case ends early.
const BATCH_ENDS: [usize; 4] = [10, 20, 40, 100];
/// A seat is favoured once the wins are this much likelier under some bias than under none. A fair
/// game reaches that with a chance of at most 1 in as many (Ville's inequality).
const DECISIVE_BAYES_FACTOR: f64 = 300.0;
/// With fewer decided matches than this, even a large bias could go unseen.
const MIN_DECIDED: u32 = 30;
/// Another field than the usual one, to find a referee that has its size written in.
const OTHER_FIELD: Size = Size { width: 1.6, height: 1.2 };

const REPEAT_ADVICE: &str = "one seed gives different matches, so a league can't be repeated. The likely causes:\n\
    a clock, or chance that doesn't come from `random`: use `self.time`, and don't call `random.seed()`\n\
    a set of objects of your own, whose order changes from run to run: use a list";
const BIAS_ADVICE: &str = "give the teams mirrored starts with `self.mirror`, or let chance choose who begins\n\
    look for a loop that stops at the first team or robot that fits, when two fit in one tick";

/// A game that is ready to be checked.
pub struct GameCheck<'a, G: Playable> {
    /// The game.
    pub definition: &'a GameDefinition<G>,
    /// A file of settings to check it with.
    pub config: Option<&'a Path>,
    /// The length of a match in seconds, if not the game's own.
    pub duration: Option<f64>,
    /// A strategy of the user's that knows the rules, to play besides the built-in ones.
    pub strategy: Option<&'a Path>,
    /// Interrupts the check when it becomes true.
    pub stop: &'a AtomicBool,
}

impl<G: Playable> GameCheck<'_, G> {
    /// Plays the matches. The referee's failure is reported as a finding, not as an error.
    pub fn run(&self, progress: ProgressCallback<'_>) -> Result<Findings> {
        let mut findings = Findings::default();
        match self.find(&mut findings, progress) {
            Err(error) if error.is_in_referee() => {
                findings.add(Severity::Failed, error.lines().join("\n"))
            }
            other => other?,
        }
        Ok(findings)
    }

    fn find(&self, findings: &mut Findings, progress: ProgressCallback<'_>) -> Result<()> {
        let built_ins = PLAYERS.into_iter().map(|(name, matches)| (Path::new(name), matches));
        let players = built_ins.chain(self.strategy.map(|path| (path, OWN_MATCHES)));
        let players: Vec<(StrategySpec<G>, usize)> = players
            .map(|(named, matches)| Ok((StrategySpec::find_without_debugging(named)?, matches)))
            .collect::<Result<_>>()?;
        let settings = self.settings(self.definition, Physical::default())?;

        // The second run has its objects at other addresses, which reveals a dependence on them.
        let shuffled = self
            .definition
            .referee
            .map(|file| RefereeFile { shuffles_memory: true, ..file.clone() });
        let referee = shuffled.map(|file| &*Box::leak(Box::new(file)));
        let again =
            self.settings(&GameDefinition { referee, ..*self.definition }, Physical::default())?;
        let mut unrepeated = Vec::new();
        for (index, (spec, _)) in players.iter().enumerate() {
            let play = |settings| self.play(settings, spec, &[SEED], &|| {});
            if play(&settings)? != play(&again)? {
                unrepeated.push(index);
            }
        }
        findings.add(Severity::Ok, "it plays to the end");
        match unrepeated.first() {
            None => findings.add(Severity::Ok, "one seed gives one match"),
            Some(index) if *index < PLAYERS.len() => findings.add(Severity::Failed, REPEAT_ADVICE),
            Some(_) => {
                let caveat =
                    "this shows only with your strategy, so it may be the cause: check it too";
                findings.add(Severity::Failed, format!("{REPEAT_ADVICE}\n{caveat}"));
            }
        }
        self.try_other_field(&players[PLAYERS.len() - 1].0, findings)?;
        self.try_seats(&settings, &players, findings, progress)
    }

    fn try_other_field(&self, spec: &StrategySpec<G>, findings: &mut Findings) -> Result<()> {
        let Size { width, height } = OTHER_FIELD;
        let site = Physical { size: Some(OTHER_FIELD), ..Physical::default() };
        match self
            .settings(self.definition, site)
            .and_then(|other| self.play(&other, spec, &[SEED], &|| {}))
        {
            Ok(_) => findings.add(Severity::Ok, "it plays on a field of another size"),
            Err(error) if error.is_in_referee() => {
                let cause = error.lines().join("\n");
                findings.add(
                    Severity::Warning,
                    format!("on a field of {width} by {height} m: {cause}"),
                );
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Lets each player meet itself, and looks for a seat that wins too often.
    fn try_seats(
        &self,
        settings: &G::Settings,
        players: &[(StrategySpec<G>, usize)],
        findings: &mut Findings,
        progress: ProgressCallback<'_>,
    ) -> Result<()> {
        let total = players.iter().map(|(_, matches)| matches).sum();
        let done = AtomicUsize::new(0);
        let mut all_wins = vec![0; self.seats()];
        for (spec, matches) in players {
            let mut wins = vec![0; self.seats()];
            let done_after = done.load(Ordering::Relaxed) + matches;
            let mut first = 0;
            for end in BATCH_ENDS.into_iter().filter(|end| end <= matches) {
                let seeds: Vec<u64> = (first..end).map(|index| SEED + index as u64).collect();
                first = end;
                // Each core starts one referee for its share of the batch.
                let shares = seeds.par_chunks(seeds.len().div_ceil(cores()));
                let on_played = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
                let shares: Vec<_> =
                    shares.map(|seeds| self.play(settings, spec, seeds, &on_played)).collect();
                for reports in shares {
                    reports?
                        .iter()
                        .filter_map(|report| report.winner)
                        .for_each(|team| wins[team] += 1);
                }
                if bayes_factor(&wins) >= DECISIVE_BAYES_FACTOR {
                    let evidence = format!(
                        "it favours a seat: when `{}` plays itself, the seats win {}",
                        spec.name,
                        listed(&wins)
                    );
                    findings.add(Severity::Failed, format!("{evidence}\n{BIAS_ADVICE}"));
                    return Ok(());
                }
                // A player that has only drawn so far will tell nothing.
                if wins.iter().all(|count| *count == 0) {
                    break;
                }
            }
            done.store(done_after, Ordering::Relaxed);
            all_wins.iter_mut().zip(wins).for_each(|(all, won)| *all += won);
        }
        let counted = format!("between equal strategies the seats win {}", listed(&all_wins));
        let fix = match self.strategy {
            Some(_) => "play longer matches, or add a tie-break",
            None => "add --with and a strategy that knows the rules",
        };
        findings.pass_or_warn(
            all_wins.iter().sum::<u32>() >= MIN_DECIDED,
            &format!("no seat is clearly favoured: {counted}"),
            &format!("too few matches are decided to tell whether it is fair: {counted}\n{fix}"),
        );
        Ok(())
    }

    fn seats(&self) -> usize {
        self.definition.teams.max(TWO_SEATS)
    }

    fn settings(&self, definition: &GameDefinition<G>, site: Physical) -> Result<G::Settings> {
        let sources = SettingsSources {
            config: self.config,
            duration: self.duration,
            measured: &[site],
            ..SettingsSources::default()
        };
        Ok(definition.create(self.seats(), sources)?.settings().clone())
    }

    /// Plays a match for each seed, with the same strategy in every seat.
    fn play(
        &self,
        settings: &G::Settings,
        spec: &StrategySpec<G>,
        seeds: &[u64],
        on_played: &dyn Fn(),
    ) -> Result<Vec<Report>> {
        let name = self.definition.name;
        let game = G::new(settings.clone(), self.seats())?;
        let profile = Profile::built_in_or_load(self.definition.profile.as_ref())?;
        let mut runner = MatchRunner::simulated(name, game, profile, SEED)?.stop_on(self.stop);
        let play = |seed: &u64| {
            let entrants = (0..self.seats()).map(|_| spec.entrant(name)).collect::<Result<_>>()?;
            let report = runner.reset(*seed).and_then(|()| runner.run(entrants, &mut [])).map_err(
                |error| error.hint(format!("`{}` played itself, with --seed {seed}", spec.name)),
            )?;
            if report.reason == Report::INTERRUPTED {
                return Err(Error::failure("the check was interrupted"));
            } else if let Some(team) = report.teams.iter().find(|team| team.verdict != Verdict::Ok)
            {
                let cause = format!("`{}` fails, with the verdict `{}`", team.name, team.verdict);
                return Err(
                    Error::input(cause).hint("give `botfield check` that strategy, to learn why")
                );
            }
            on_played();
            Ok(report)
        };
        seeds.iter().map(play).collect()
    }
}

/// Returns how much likelier these counts of wins are under a uniform prior on the seats' chances
/// than under equal chances.
fn bayes_factor(wins: &[u32]) -> f64 {
    let seats = wins.len() as f64;
    // Laplace's rule of succession predicts each win from those before it, in any order.
    let earlier_wins_of_seat = wins.iter().flat_map(|count| 0..*count);
    let ratios = earlier_wins_of_seat
        .zip(0..)
        .map(|(own, all)| f64::from(own + 1) / (f64::from(all) + seats) * seats);
    ratios.product()
}

fn listed(wins: &[u32]) -> String {
    wins.iter().map(u32::to_string).collect::<Vec<_>>().join(" to ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_evidence_for_a_bias_matches_its_closed_form() {
        // With two seats it is 2^n a! b! / (n + 1)!, and with three 3^n 2 a! b! c! / (n + 2)!.
        assert!((bayes_factor(&[12, 0]) - 4096.0 / 13.0).abs() < 1e-9);
        assert!((bayes_factor(&[2, 3]) - 32.0 * 12.0 / 720.0).abs() < 1e-9);
        assert!((bayes_factor(&[0, 4, 0]) - 81.0 * 48.0 / 720.0).abs() < 1e-9);
        assert!(bayes_factor(&[50, 50]) < 1.0);
    }
}
