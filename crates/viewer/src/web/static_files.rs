//! The scripts, style sheets and fonts that every server has. They are built into the program.

macro_rules! embed_files {
    ($($name:literal,)*) => { &[$((concat!("/", $name), include_bytes!(concat!("../../../../resources/web/", $name)))),*] };
}

/// The URL path and the contents of each file, in alphabetical order.
pub(super) const STATIC_FILES: &[(&str, &[u8])] = embed_files![
    "cameras.js",
    "colour-picker.js",
    "contest/api.js",
    "contest/bracket.css",
    "contest/bracket.js",
    "contest/contest.css",
    "contest/dom.js",
    "contest/finals-controls.js",
    "contest/finals.js",
    "contest/fit-text.js",
    "contest/hall-finals.css",
    "contest/hall-finals.js",
    "contest/hall-match.js",
    "contest/hall-ranks.js",
    "contest/hall.css",
    "contest/hall.js",
    "contest/match-details.js",
    "contest/matches.js",
    "contest/organiser.css",
    "contest/organiser.js",
    "contest/referee-controls.js",
    "contest/request.js",
    "contest/standings.js",
    "contest/team-admin.js",
    "contest/team-editor.js",
    "contest/team.js",
    "contest/upload.js",
    "corner-calibration.js",
    "fonts/barlow-latin-ext.woff2",
    "fonts/barlow-latin.woff2",
    "interpolation.js",
    "keyboard.js",
    "live-updates.js",
    "live.css",
    "live.js",
    "operator.css",
    "operator.js",
    "page.js",
    "painter.js",
    "plots.js",
    "projection.js",
    "projector.css",
    "projector.js",
    "replay.css",
    "replay.js",
    "scoreboard.css",
    "simulator-controls.js",
    "sound.js",
    "style.css",
    "tokens.css",
];

/// Returns the value of the Content-Type header for one of the files.
pub(super) fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("woff2") => "font/woff2",
        _ => "text/javascript; charset=utf-8",
    }
}
