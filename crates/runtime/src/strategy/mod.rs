//! Finds, builds, sandboxes and talks to strategies.
//!
//! A [`StrategySpec`] is what a user's name or file resolves to. It makes an [`Entrant`] for each
//! match, which is what a [`MatchRunner`](crate::MatchRunner) takes.

mod build;
mod client_session;
mod confine;
mod connection;
mod diagnostic;
mod entrant;
mod helper_processes;
mod keyboard;
mod listener;
mod log;
mod named_game;
mod os;
mod overrun;
mod package;
mod protocol_strategy;
mod referee_process;
mod resource_meter;
mod source_patterns;
mod sources;
mod spec;
mod tuned;
mod wire;

pub use build::{Language, PackageBuilder, Program, python_interpreter, python_sdk_folder};
pub use confine::{Sandbox, UNCONFINED};
pub use diagnostic::{Diagnostic, Severity};
pub use entrant::{Entrant, IdleStrategy};
pub use helper_processes::{botfield_command, ray_bridge_command};
pub use keyboard::KeyState;
pub use listener::{RemoteClient, StrategyListener, new_token};
pub use log::{printable, quote_for_shell};
pub use named_game::{NamedGame, is_variant_of};
pub use os::lower_priority;
pub use package::Package;
pub use referee_process::RefereeProcess;
pub use sources::{Sources, source_paths};
pub use spec::{StrategyIdentity, StrategySource, StrategySpec};
#[cfg(any(test, feature = "testing"))]
pub use wire::decode_action;
