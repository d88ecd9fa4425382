//! `botfield probe serve`, and `run`, which plans first and brings its own clients.

use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use botfield_core::files::make_folder;
use botfield_core::{Error, Result};
use botfield_probe::{MapReport, Plan, Resume, Server, Terms, run_client};
use botfield_runtime::cores;
use serde::Serialize;
use tracing::info;

use super::plan;
use crate::cli::interrupt;
use crate::cli::output::{Output, progress_bar};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The names of the maps [default: all that have a collision file]
    #[arg(value_name = "MAP", value_parser = plan::name)]
    maps: Vec<String>,
    /// The folder with the collision files
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// The folder for progress and results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    serving: Serving,
}

#[derive(clap::Args)]
pub(in crate::cli) struct RunArguments {
    #[command(flatten)]
    plan: plan::Arguments,
    /// How many clients to run here [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=1000))]
    clients: Option<u16>,
    #[command(flatten)]
    serving: Serving,
}

#[derive(clap::Args)]
struct Serving {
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

pub(super) fn run(arguments: &Arguments, output: Output) -> Result<()> {
    let planned = Plan::names_in(&arguments.data)?;
    let unknown = arguments.maps.iter().find(|name| !planned.contains(name));
    if planned.is_empty() || unknown.is_some() {
        let what = unknown.map_or_else(String::new, |name| format!(" for `{name}`"));
        let error = Error::input(format!("there is no collision file{what}"))
            .about(arguments.data.display());
        return Err(error.hint(match planned.is_empty() {
            true => "make one with `botfield probe plan`".into(),
            false => format!("its maps are: {}", planned.join(", ")),
        }));
    }
    let chosen = planned
        .into_iter()
        .filter(|name| arguments.maps.is_empty() || arguments.maps.contains(name));
    let plans = chosen
        .map(|name| Ok((name.clone(), Plan::load(&Plan::file(&arguments.data, &name))?)))
        .collect::<Result<_>>()?;
    make_folder(&arguments.out)?;
    arguments.serving.serve(plans, &arguments.out, None, output)
}

pub(super) fn run_all(arguments: &RunArguments, output: Output) -> Result<()> {
    if arguments.clients == Some(0) && arguments.serving.listen.is_none() {
        return Err(Error::input("with --clients 0 no one would do the work")
            .hint("give --listen, for clients from elsewhere"));
    }
    let (planned, plan) = arguments.plan.write()?;
    let clients = arguments.clients.map_or_else(cores, usize::from);
    arguments.serving.serve(vec![(planned.map, plan)], &arguments.plan.out, Some(clients), output)
}

/// Where this machine's own clients reach a server that may listen everywhere.
fn from_here(mut address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    address.to_string()
}

impl Serving {
    /// `own_clients` is None for a bare server.
    fn serve(
        &self,
        plans: Vec<(String, Plan)>,
        out: &Path,
        own_clients: Option<usize>,
        output: Output,
    ) -> Result<()> {
        let (stop, bar) = (interrupt::catch()?, progress_bar(0, "targets"));
        let shown = bar.clone();
        let terms = Terms {
            listen: self.listen.unwrap_or((Ipv4Addr::LOCALHOST, 0).into()),
            most_clients: usize::from(self.max_clients).max(own_clients.unwrap_or(0)),
            silence: Duration::from_secs(self.silence.into()),
            resume: match own_clients {
                _ if self.reset => Resume::Never,
                Some(_) => Resume::IfUnfinished,
                None => Resume::Always,
            },
            note: Arc::new(move |text| shown.suspend(|| info!("{text}"))),
        };
        let server = Server::start(plans, out, terms)?;
        let (listening, (done, all)) = (Listening { address: server.address }, server.progress());
        match own_clients {
            None => _ = output.print(&listening)?,
            Some(_) => self.listen.iter().for_each(|_| info!("{listening}")),
        }
        if done > 0 {
            info!("{done} of {all} targets were done before. --reset begins again.");
        }
        bar.set_length(all as u64);
        let (failed, failures) = std::sync::mpsc::channel();
        for _ in 0..own_clients.unwrap_or(0).min(all - done) {
            let (address, failed) = (from_here(server.address), failed.clone());
            let work = move || {
                run_client(&address, Duration::from_secs(10)).map_err(|error| failed.send(error))
            };
            std::thread::Builder::new().spawn(work).map_err(|error| {
                Error::failure(format!("a client can't be started: {error}"))
                    .hint("give fewer --clients")
            })?;
        }
        let reports = server.finish(|| {
            bar.set_position(server.progress().0 as u64);
            if stop.load(Ordering::Relaxed) {
                return Err(Error::failure("interrupted")
                    .hint("run the same command again to go on from here"));
            }
            failures.try_recv().map_or(Ok(()), Err)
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
