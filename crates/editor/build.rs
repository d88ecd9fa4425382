//! Builds CodeMirror's bundle into the program, if `./dev editor` has made it.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=bundle");
    let bundle = match std::fs::read("bundle/codemirror.js") {
        // An empty module tells the page to use a plain text area.
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let folder = std::env::var_os("OUT_DIR").map(PathBuf::from).ok_or(ErrorKind::NotFound)?;
    std::fs::write(folder.join("codemirror.js"), bundle)
}
