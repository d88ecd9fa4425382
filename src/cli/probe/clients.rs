//! `botfield probe client` and `launch`: run one client of a probe server, or start many.
//!
//! The probe looks for holes in a map's walls. Its server hands out targets, which are points on
//! the walls, and each client rams them with a simulated robot.

use std::fmt;
use std::process::{Child, Stdio};
use std::sync::atomic::Ordering;
use std::time::Duration;

use botfield_core::{Error, Result};
use botfield_probe::run_client;
use botfield_runtime::cores;
use botfield_runtime::strategy::{botfield_command, ray_bridge_command};
use serde::Serialize;

use crate::cli::interrupt;
use crate::cli::output::Output;
use crate::cli::value_parsers::parse_address;
use crate::cli::value_parsers::parse_seconds;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// Where the server listens
    #[arg(long, value_name = "HOST:PORT", value_parser = parse_address)]
    server: String,
    /// For how many seconds to keep trying a server that isn't there
    #[arg(long, value_name = "S", default_value = "30", value_parser = parse_seconds, allow_negative_numbers = true)]
    patience: f64,
    /// For a launcher: end when standard input does
    #[arg(long, hide = true)]
    launched: bool,
}

#[derive(clap::Args)]
pub(in crate::cli) struct LaunchArguments {
    #[command(flatten)]
    client: Arguments,
    /// How many to start [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    clients: Option<u16>,
    /// Start them on this Ray cluster
    #[arg(long, value_name = "HOST:PORT")]
    ray: Option<String>,
}

#[derive(Serialize)]
struct Completion {
    /// How many targets this client checked, or `None` for a launcher.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(rename = "targets")]
    target_count: Option<usize>,
    done: bool,
}

impl fmt::Display for Completion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.target_count
            .iter()
            .try_for_each(|count| write!(f, "This client checked {count} targets. "))?;
        f.write_str("All maps are done, and the server has the reports.")
    }
}

/// Runs one client until the server has no more work.
pub(super) fn run(arguments: &Arguments, output: Output) -> Result<()> {
    if arguments.launched {
        std::thread::spawn(|| {
            let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
            std::process::exit(1);
        });
    }
    let target_count = run_client(&arguments.server, Duration::from_secs_f64(arguments.patience))?;
    output.print(&Completion { target_count: Some(target_count), done: true }).map(drop)
}

/// Starts client processes, and waits until one succeeds, all have failed, or the user interrupts.
pub(super) fn launch(
    LaunchArguments { client, clients, ray }: &LaunchArguments,
    output: Output,
) -> Result<()> {
    let stop = interrupt::install_handler()?;
    let patience = client.patience.to_string();
    let arguments =
        ["probe", "client", "--server", &client.server, "--patience", &patience, "--launched"];
    // On a Ray cluster, a single bridge process starts all the clients, and a count of 0 leaves
    // their number to it. Otherwise each client is another run of this program.
    let (mut command, count) = match ray {
        Some(cluster) => {
            (ray_bridge_command("launch", &[cluster, &clients.unwrap_or(0).to_string()])?, 1)
        }
        None => (botfield_command()?, clients.map_or_else(cores, usize::from)),
    };
    command.args(arguments);
    // The clients would all print the same errors, so only the first one's are shown. Each client
    // exits when its standard input closes, so none outlives the launcher.
    let start = |index: usize| {
        let errors = if index == 0 { Stdio::inherit() } else { Stdio::null() };
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(errors).spawn();
        spawned.map_err(|error| Error::failure(format!("client {index} can't be started: {error}")))
    };
    let mut children: Vec<Child> = (0..count).map(start).collect::<Result<_>>()?;
    let mut is_done = false;
    // A client succeeds only when the server says that all is done.
    while !is_done && !children.is_empty() && !stop.load(Ordering::Relaxed) {
        std::thread::sleep(Duration::from_millis(20));
        children.retain_mut(|child| {
            child.try_wait().ok().flatten().inspect(|status| is_done |= status.success()).is_none()
        });
    }
    children.iter_mut().for_each(|child| drop(child.stdin.take()));
    children.iter_mut().for_each(|child| drop(child.wait()));
    match is_done {
        true => output.print(&Completion { target_count: None, done: true }).map(drop),
        false => Err(Error::failure("the clients ended before the maps were done")),
    }
}
