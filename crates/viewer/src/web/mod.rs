//! The HTTP and WebSocket layer that every page is served through.

mod broadcaster;
mod limited_listener;
mod operator_token;
mod page_update;
mod server;
mod static_files;

pub(crate) use broadcaster::{Broadcaster, with_small_buffers};
pub(crate) use operator_token::behind_operator_token;
pub use operator_token::tokens_match;
pub(crate) use page_update::PageUpdate;
pub(crate) use server::not_found;
pub use server::{WebServer, html_page, static_file};
