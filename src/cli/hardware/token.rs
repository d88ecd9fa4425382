//! The operator's token. It stays the same from match to match, so that their page does too.

use std::io::Write;

use botfield_core::Result;
use botfield_core::files::{Cache, folder_of, unwritable};
use botfield_viewer::session::token;

pub(super) fn operators_token() -> Result<String> {
    let path = Cache::open()?.lasting("operator-token");
    let kept = std::fs::read_to_string(&path).ok();
    if let Some(token) = kept
        .filter(|token| token.len() >= 16 && token.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    {
        return Ok(token);
    }
    let token = token()?;
    // A temporary file is for its owner's eyes alone.
    let written = tempfile::NamedTempFile::new_in(folder_of(&path)).and_then(|mut draft| {
        draft.write_all(token.as_bytes())?;
        Ok(draft.persist(&path)?)
    });
    written.map(|_| token).map_err(|error| unwritable(&path, &error))
}
