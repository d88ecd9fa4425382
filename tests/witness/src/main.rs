//! Prints how well botfield's simulator agrees with the witness, and fails if a target is missed.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use botfield_core::files::make_folder;
use botfield_core::{Error, Result};
use botfield_witness::{
    Calibration, DynamicsReport, Floor, Target, Tournament, TournamentReport, create_log_target,
    dynamics_targets, target_folder,
};
use clap::{Args, Parser, Subcommand};
use rayon::prelude::*;

/// The duels in each arena in which ghosts are counted.
const GHOST_DUELS: usize = 10;

/// Measures botfield's simulator against arenas on MuJoCo. Odd arenas have drivers that brake, and
/// even ones drivers that coast. Never tune on arenas 111 to 115.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How many things to run at once [default: one for each core]
    #[arg(long, global = true)]
    jobs: Option<usize>,
}

#[derive(Subcommand)]
enum Command {
    /// Calibrate arenas, and compare each fit with the true values and motion
    Dynamics {
        /// The arenas' seeds
        #[arg(required = true, value_delimiter = ',')]
        arenas: Vec<u64>,
        /// The duels in each arena in which ghosts are counted
        #[arg(long, default_value_t = GHOST_DUELS)]
        duels: usize,
        /// Calibrate with a ball on the field
        #[arg(long)]
        ball: bool,
        /// Leave the profiles, the drives as CSV and the duels' replays here
        #[arg(long, value_name = "FOLDER")]
        keep: Option<PathBuf>,
    },
    /// Play every pair of eight strategies on the witness and in three simulators
    Tournament(TournamentSize),
    /// Do both, and fit the log of a robot that slows in turns
    Benchmark(TournamentSize),
}

#[derive(Args)]
struct TournamentSize {
    /// The arenas' seeds. The default ones are held out from all tuning
    #[arg(long, value_delimiter = ',', default_value = "111,112,113,114,115")]
    arenas: Vec<u64>,
    /// The matches of each pair in each arena
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    matches: u16,
}

fn calibrate(arenas: &[u64], floor: Floor, keep: Option<&Path>) -> Result<Vec<Calibration>> {
    arenas.par_iter().map(|arena| Calibration::measure(*arena, floor, keep)).collect()
}

fn dynamics(arenas: &[Calibration], duels: usize, keep: Option<&Path>) -> Result<Vec<Target>> {
    let reports = arenas.par_iter().map(|arena| DynamicsReport::measure(arena, duels, keep));
    let reports = reports.collect::<Result<Vec<_>>>()?;
    reports.iter().for_each(|report| println!("{report}"));
    Ok(dynamics_targets(&reports))
}

fn tournament(arenas: &[Calibration], matches: u16) -> Result<Vec<Target>> {
    let kept = target_folder().join("witness-results");
    let report = TournamentReport::play(&Tournament::new(arenas, matches.into()), &kept)?;
    println!("{report}");
    Ok(report.targets())
}

fn run(Arguments { command, jobs }: Arguments) -> Result<Vec<Target>> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(jobs.unwrap_or_default());
    threads.build_global().map_err(|error| Error::failure(error.to_string()))?;
    match command {
        Command::Dynamics { arenas, duels, ball, keep } => {
            let keep = keep.as_deref();
            keep.map_or(Ok(()), make_folder)?;
            let floor = if ball { Floor::WithBall } else { Floor::Walled };
            dynamics(&calibrate(&arenas, floor, keep)?, duels, keep)
        }
        Command::Tournament(TournamentSize { arenas, matches }) => {
            tournament(&calibrate(&arenas, Floor::Walled, None)?, matches)
        }
        Command::Benchmark(TournamentSize { arenas, matches }) => {
            let arenas = calibrate(&arenas, Floor::Walled, None)?;
            let mut targets = dynamics(&arenas, GHOST_DUELS, None)?;
            targets.push(create_log_target(arenas[0].arena)?);
            targets.extend(tournament(&arenas, matches)?);
            Ok(targets)
        }
    }
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(targets) => {
            targets.iter().for_each(|target| println!("{target}"));
            ExitCode::from(u8::from(targets.iter().any(|target| !target.is_met)))
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
