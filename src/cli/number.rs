//! A number as people type it on the command line.

pub(super) fn number(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('°')
        .replace(',', ".")
        .parse()
        .map_err(|_| "write a number, without a unit")
}
