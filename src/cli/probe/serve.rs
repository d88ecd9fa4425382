//! `botfield probe serve` and `run`: hand out a map's targets to clients, and print the reports.
//!
//! A target is a point on a wall, which a client rams with a simulated robot to find holes. A
//! collision file holds the plan of one map's targets.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use botfield_core::files::make_folder;
use botfield_core::{Error, Result};
use botfield_probe::{MapReport, ProbePlan, ProbeServer, Resume, ServerOptions, run_client};
use botfield_runtime::cores;
use serde::Serialize;
use tracing::info;

use super::plan;
use crate::cli::interrupt;
use crate::cli::output::{Output, progress_bar};

/// How long a local client keeps trying to reach the server.
const LOCAL_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The names of the maps [default: all that have a collision file]
    #[arg(value_name = "MAP", value_parser = plan::parse_map_name)]
    maps: Vec<String>,
    /// The folder with the collision files
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// The folder for progress and results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    server: ServerArguments,
}

#[derive(clap::Args)]
pub(in crate::cli) struct RunArguments {
    #[command(flatten)]
    plan: plan::Arguments,
    /// How many clients to run here [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=1000))]
    clients: Option<u16>,
    #[command(flatten)]
    server: ServerArguments,
}

#[derive(clap::Args)]
struct ServerArguments {
    /// Wait for clients here. Anyone who reaches it can join [default: a free port on 127.0.0.1]
    #[arg(long, value_name = "ADDRESS:PORT")]
    listen: Option<SocketAddr>,
    /// The most clients at once
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u16).range(1..=1000))]
    max_clients: u16,
    /// Hand a target out again when its client has said nothing for this many seconds
    #[arg(long, value_name = "S", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    silence: u16,
    /// Begin again, and don't go on from the saved progress
    #[arg(long)]
    reset: bool,
    /// Exit with 1 if there is a hole
    #[arg(long)]
    fail_on_holes: bool,
}

#[derive(Serialize)]
struct Listening {
    address: SocketAddr,
}

impl fmt::Display for Listening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Clients join at {}", self.address)
    }
}

/// Serves collision files that were planned earlier, to clients that connect from elsewhere.
pub(super) fn run(arguments: &Arguments, output: Output) -> Result<()> {
    let planned_maps = ProbePlan::names_in(&arguments.data)?;
    let unknown = arguments.maps.iter().find(|name| !planned_maps.contains(name));
    if planned_maps.is_empty() || unknown.is_some() {
        let for_map = unknown.map_or_else(String::new, |name| format!(" for `{name}`"));
        let error = Error::input(format!("there is no collision file{for_map}"))
            .with_subject(arguments.data.display());
        return Err(error.hint(match planned_maps.is_empty() {
            true => "make one with `botfield probe plan`".into(),
            false => format!("its maps are: {}", planned_maps.join(", ")),
        }));
    }
    let chosen = planned_maps
        .into_iter()
        .filter(|name| arguments.maps.is_empty() || arguments.maps.contains(name));
    let plans = chosen
        .map(|name| Ok((name.clone(), ProbePlan::load(&ProbePlan::file(&arguments.data, &name))?)))
        .collect::<Result<_>>()?;
    make_folder(&arguments.out)?;
    arguments.server.serve(plans, &arguments.out, None, output)
}

/// Runs `botfield probe run`, which plans one map and serves it to clients in this process.
pub(super) fn plan_and_serve(arguments: &RunArguments, output: Output) -> Result<()> {
    if arguments.clients == Some(0) && arguments.server.listen.is_none() {
        return Err(Error::input("with --clients 0 no one would do the work")
            .hint("give --listen, for clients from elsewhere"));
    }
    let (summary, plan) = arguments.plan.write_plan()?;
    let clients = arguments.clients.map_or_else(cores, usize::from);
    arguments.server.serve(vec![(summary.map, plan)], &arguments.plan.out, Some(clients), output)
}

/// Returns the address at which local clients reach a server that may listen on every interface.
fn local_address(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    address.to_string()
}

impl ServerArguments {
    /// Serves the named plans until all are done. `local_clients` is how many client threads to
    /// start, or `None` for `probe serve`, which starts none.
    fn serve(
        &self,
        plans: Vec<(String, ProbePlan)>,
        out: &Path,
        local_clients: Option<usize>,
        output: Output,
    ) -> Result<()> {
        let stop = interrupt::install_handler()?;
        let bar = progress_bar(0, "targets");
        let log_bar = bar.clone();
        let options = ServerOptions {
            listen: self.listen.unwrap_or((Ipv4Addr::LOCALHOST, 0).into()),
            max_clients: usize::from(self.max_clients).max(local_clients.unwrap_or(0)),
            client_timeout: Duration::from_secs(self.silence.into()),
            resume: match local_clients {
                _ if self.reset => Resume::Never,
                Some(_) => Resume::IfUnfinished,
                None => Resume::Always,
            },
            on_client_dropped: Arc::new(move |text| log_bar.suspend(|| info!("{text}"))),
        };
        let server = ProbeServer::start(plans, out, options)?;
        let listening = Listening { address: server.address };
        let (done, total) = server.progress();
        match local_clients {
            None => _ = output.print(&listening)?,
            Some(_) => self.listen.iter().for_each(|_| info!("{listening}")),
        }
        if done > 0 {
            info!("{done} of {total} targets were done before. --reset begins again.");
        }
        bar.set_length(total as u64);
        let (error_sender, client_errors) = std::sync::mpsc::channel();
        for _ in 0..local_clients.unwrap_or(0).min(total - done) {
            let address = local_address(server.address);
            let error_sender = error_sender.clone();
            let work = move || {
                run_client(&address, LOCAL_CONNECT_TIMEOUT)
                    .map_err(|error| error_sender.send(error))
            };
            std::thread::Builder::new().spawn(work).map_err(|error| {
                Error::failure(format!("a client can't be started: {error}"))
                    .hint("give fewer --clients")
            })?;
        }
        let reports = server.finish(|| {
            let (done, _) = server.progress();
            bar.set_position(done as u64);
            if stop.load(Ordering::Relaxed) {
                return Err(Error::failure("interrupted")
                    .hint("run the same command again to go on from here"));
            }
            client_errors.try_recv().map_or(Ok(()), Err)
        });
        bar.finish_and_clear();
        let reports = reports?;
        reports.iter().try_for_each(|report| output.print(report).map(drop))?;
        match reports.iter().map(MapReport::hole_count).sum::<usize>() {
            1.. if self.fail_on_holes => Err(Error::failure("the probe found a hole")
                .hint("`botfield replay FILE --watch` shows it")),
            _ => Ok(()),
        }
    }
}
