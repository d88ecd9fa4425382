//! Parsers for the values of flags that several commands share.

/// Parses a number, which may have a decimal comma or end in a degree sign.
pub(super) fn parse_number(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('°')
        .replace(',', ".")
        .parse()
        .map_err(|_| "write a number, without a unit")
}

/// Parses a duration in seconds, from a millisecond to a day. A decimal comma is accepted.
pub(super) fn parse_seconds(text: &str) -> Result<f64, String> {
    let seconds =
        text.replace(',', ".").parse().ok().filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds.ok_or_else(|| "give a number of seconds, from 0.001 to 86400".into())
}

/// Checks that the text has the form `HOST:PORT`. The host is not looked up.
pub(super) fn parse_address(text: &str) -> Result<String, String> {
    let has_port = text
        .rsplit_once(':')
        .is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    if has_port {
        Ok(text.into())
    } else {
        Err("give the address as it was printed, such as 192.168.1.20:4000".into())
    }
}
