//! `botfield markers`: writes a PDF of a site's markers and a calibration board, at true size.
//!
//! A site is one installation, whose site file lists its markers.

use std::fmt;
use std::path::PathBuf;

use botfield_arena::site::Site;
use botfield_core::files::write_generated;
use botfield_core::paint::render_pdf;
use botfield_core::{Error, Result, Size};
use botfield_vision::calibrate::{CalibrationBoard, Paper, board_sheet, marker_sheets};
use serde::Serialize;
use tracing::{info, warn};

use crate::cli::output::Output;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The site file. Without one, only the board is written
    #[arg(long, value_name = "FILE")]
    site: Option<PathBuf>,
    /// The PDF file to write
    #[arg(long, value_name = "FILE", default_value = "markers.pdf")]
    out: PathBuf,
    /// The paper in your printer
    #[arg(long, default_value = "a4", ignore_case = true)]
    paper: Paper,
    /// The board for `calibrate lens`, on the last page
    #[arg(long, default_value = CalibrationBoard::PRINTED)]
    board: CalibrationBoard,
}

#[derive(Serialize)]
struct PdfSummary {
    file: String,
    pages: usize,
    board: String,
}

pub(super) fn run(Arguments { site, out, paper, board }: Arguments, output: Output) -> Result<()> {
    if !out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("pdf")) {
        return Err(Error::input(format!("{} is no name for a PDF file", out.display()))
            .hint("end it in .pdf"));
    }
    let site = site.as_deref().map(Site::load).transpose()?;
    let mut pages = site.map_or(Ok(Vec::new()), |site| marker_sheets(&site, paper))?;
    pages.push(board_sheet(board, paper)?);
    for (page, number) in pages.iter().zip(1..) {
        let Size { width, height } = page.size;
        // A page has the paper's size unless its marker needs more, so a larger area reveals that.
        if width * height > paper.size().element_product() + 1e-9 {
            let [width_mm, height_mm] = [width, height].map(|metres| metres * 1000.0);
            warn!(
                "page {number} needs paper of {width_mm:.0} × {height_mm:.0} mm\n  print it on larger paper, and never shrunk to fit"
            );
        }
    }
    let document = render_pdf(&pages);
    write_generated(&out, &document)?.iter().for_each(|backup_notice| info!("{backup_notice}"));
    output
        .print(&PdfSummary {
            file: out.display().to_string(),
            pages: pages.len(),
            board: board.to_string(),
        })
        .map(drop)
}

impl fmt::Display for PdfSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote {}, whose page {} is the board {}", self.file, self.pages, self.board)?;
        write!(f, "Print it at 100% on matt paper, and check the ruler.")
    }
}
