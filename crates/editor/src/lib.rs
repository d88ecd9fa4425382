//! The editor in the browser, in which a student writes a strategy and runs it.
//!
//! A *draft* is a source file that is being edited, and a *run* is one simulated match of it. A
//! contest's server keeps its teams' drafts and plays their runs, and [`LocalEditor`] does so for a
//! file on this computer. Both serve the same page, from `resources/web/editor`.

mod history;
mod local;
mod page;
mod run_output;
mod runs;
mod starter;

pub use history::{Draft, Label, MAX_HISTORY_BYTES, MAX_VERSIONS, Save, Version, revision_of};
pub use local::{LocalEditor, LocalGame};
pub use page::{DraftListing, EditorState, Rival, editor_routes, page_with_editor, sdk_sources};
pub use run_output::{DraftSeat, RunOutput};
pub use runs::{Run, RunRequest, Runs};
pub use starter::Starter;
