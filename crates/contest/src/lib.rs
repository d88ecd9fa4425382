//! The contest server, in one process and one folder. Teams submit strategies, which are ranked on
//! a ladder by simulated matches. They can challenge each other, and the best play the finals.
//! `docs/organiser/contest.md` describes it.

mod api;
mod cards;
mod client;
mod downloads;
mod export;
mod fair_queue;
mod finals;
mod ladder;
mod match_event;
mod mutex;
mod priority;
mod rate_limiter;
mod redaction;
mod rules;
mod scratch;
mod serve;
mod server;
mod settings;
mod simulated_match;
mod site;
mod smoke_test;
mod snapshot;
mod store;
mod team_colours;
mod team_list;
mod team_names;
mod token;

pub use api::MAX_UPLOAD_KIB;
pub use cards::cards;
pub use client::Client;
pub use downloads::DOWNLOADS;
pub use export::Export;
pub use match_event::{CALLED_COLOURS, CALLED_GAME, MatchEvent};
pub use rules::Rules;
pub use serve::{ServeOptions, serve};
pub use settings::{Settings, Time};
pub use site::ContestSite;
pub use store::{RecordedMatch, RecordedMatches, Store};
pub use team_list::read_teams;
pub use team_names::{is_same_name, validate_team_names};
