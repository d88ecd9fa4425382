//! The editor's page, its scripts, and what the page is told of the game.

use axum::Router;
use axum::routing::MethodRouter;
use botfield_core::{Error, Result};
use botfield_runtime::strategy::Language;
use botfield_viewer::static_file;
use serde::Serialize;
use serde_json::{Value, json};

macro_rules! editor_files {
    ($($name:literal),* $(,)?) => {
        &[$((concat!("/editor/", $name), include_str!(concat!("../../../resources/web/editor/", $name)))),*]
    };
}
/// The URL path and the text of each of the editor's own scripts.
const SCRIPTS: &[(&str, &str)] = editor_files![
    "code-area.js",
    "completion.js",
    "draft.js",
    "editor.js",
    "history.js",
    "local.js",
    "reference.js",
    "run.js",
    "sdk-cpp.js",
    "sdk-parser.js",
    "sdk-python.js",
    "sdk-rust.js",
    "sdk-syntax.js",
    "text-area.js",
];
const STYLE: &str = include_str!("../../../resources/web/editor/editor.css");
const PANEL: &str = include_str!("../../../resources/web/editor/panel.html");
/// CodeMirror as one module, which is empty in a build without it.
const BUNDLE: &str = include_str!(concat!(env!("OUT_DIR"), "/codemirror.js"));
/// The comment in a page's HTML that the editor replaces.
const PANEL_MARKER: &str = "<!-- editor/panel.html -->";

/// Returns the routes of the editor's scripts and style sheet.
pub fn editor_routes() -> Router {
    let scripts = SCRIPTS.iter().chain(&[("/editor/codemirror.js", BUNDLE)]);
    let style = Router::new().route("/editor/editor.css", static_file("text/css", "", STYLE));
    scripts.fold(style, |routes, (path, text)| {
        routes.route(path, static_file("text/javascript", "", text))
    })
}

/// Returns a handler that serves `html` with the editor in it. Call it once for a server, since the
/// page is never freed.
pub fn page_with_editor(html: &str) -> MethodRouter {
    // CodeMirror adds its own style sheet to the page.
    let policy = "; style-src 'self' 'unsafe-inline'";
    static_file("text/html", policy, html.replace(PANEL_MARKER, PANEL).leak())
}

/// What the editor's page polls for.
#[derive(Serialize)]
pub struct EditorState {
    /// Names whose drafts these are, so that a browser never gives one's unsaved text to another.
    pub owner: String,
    /// The [family](botfield_core::Playable::FAMILY) of the game.
    pub family: &'static str,
    /// The drafts that can be opened, with the most recently saved first.
    pub drafts: Vec<DraftListing>,
    /// Whom a run can be against. It is empty in a game for one team.
    pub rivals: Vec<Rival>,
    /// The seed that the page offers first.
    pub seed: u64,
}

/// A draft in the page's list.
#[derive(Serialize)]
pub struct DraftListing {
    /// The file's name.
    pub file: String,
    /// The [revision](crate::revision_of) of its text, or empty if it has never been saved.
    pub revision: String,
}

/// A strategy that a draft can play against.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Rival {
    /// A team's name, a file's, or a built-in strategy's.
    pub rival: String,
    /// Whether it is a built-in strategy.
    pub is_sample: bool,
}

/// Returns the SDK's sources for the language of `file`, from which the page takes its completion
/// and reference.
pub fn sdk_sources(file: &str) -> Result<Value> {
    let language = Language::of(file.as_ref()).ok_or_else(|| {
        Error::input("there is no SDK for such a file").hint("name a .py, .cpp or .rs file")
    })?;
    let files = language.editor_files().iter();
    Ok(files.map(|(name, text)| json!({ "name": name, "text": text })).collect())
}
