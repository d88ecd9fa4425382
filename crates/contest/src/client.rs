//! The HTTP client that the teams' commands use to call a contest server.

use std::time::Duration;

use botfield_core::{Error, Result};
use botfield_runtime::strategy::printable;
use serde_json::Value;
use ureq::Agent;

const MAX_RESPONSE_BYTES: u64 = 512 << 20;
const TOO_MANY_REQUESTS: u16 = 429;

/// A client for one contest server's API.
pub struct Client {
    /// The server's base URL, which ends in a slash.
    pub url: String,
    /// The token that is sent with each request. It is empty if none was given.
    pub token: String,
    agent: Agent,
}

impl Client {
    /// Creates a client from an address as it appears on a team's printed card, in a browser or in
    /// a QR code. Without `token`, the text after a `#` in the address is the token.
    pub fn new(server: &str, token: Option<&str>) -> Result<Self> {
        let (address, fragment) = server.trim().split_once('#').unwrap_or((server.trim(), ""));
        let (scheme, rest) = address.split_once("://").unwrap_or(("http", address));
        let url = format!("http://{}/", rest.split('/').next().unwrap_or_default());
        if !scheme.eq_ignore_ascii_case("http") || url.parse::<ureq::http::Uri>().is_err() {
            return Err(Error::input(format!("`{server}` is not a contest's address"))
                .hint("give it as on your card, such as http://192.168.1.20:8400"));
        }
        // A school's proxy doesn't know the classroom's network, and shouldn't get the token.
        let config =
            Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
        let config = config
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_global(Some(Duration::from_secs(120)));
        let token = token
            .unwrap_or(fragment)
            .chars()
            .filter(|letter| letter.is_ascii_alphanumeric() || *letter == '-')
            .collect();
        Ok(Self { url, token, agent: config.build().into() })
    }

    /// Requests `api/PATH`, and returns the response's body. It sends a POST if `body` is given,
    /// and otherwise a GET.
    pub fn bytes(&self, path: &str, body: Option<&[u8]>) -> Result<Vec<u8>> {
        let url = format!("{}api/{path}", self.url);
        let bearer = format!("Bearer {}", self.token);
        let unreachable = |error: ureq::Error| {
            Error::failure(format!("{} doesn't answer: {error}", self.url))
                .hint("check the address, and that you are on the contest's network")
        };
        let response = match body {
            Some(body) => self.agent.post(url).header("Authorization", bearer).send(body),
            None => self.agent.get(url).header("Authorization", bearer).call(),
        };
        let mut response = response.map_err(unreachable)?;
        let bytes = response
            .body_mut()
            .with_config()
            .limit(MAX_RESPONSE_BYTES)
            .read_to_vec()
            .map_err(unreachable)?;
        if response.status().is_success() {
            return Ok(bytes);
        }
        let error_body = serde_json::from_slice::<Value>(&bytes).unwrap_or_default();
        // `printable` replaces control characters, which a terminal would obey.
        let text: Vec<String> = error_body["error"]
            .as_str()
            .ok_or_else(|| self.not_a_contest_error())?
            .lines()
            .map(printable)
            .collect();
        let is_bad_input =
            response.status().is_client_error() && response.status() != TOO_MANY_REQUESTS;
        Err(if is_bad_input {
            Error::input(text.join("\n"))
        } else {
            Error::failure(text.join("\n"))
        })
    }

    /// Makes a request like [`Self::bytes`], and parses the response as JSON.
    pub fn json(&self, path: &str, body: Option<&[u8]>) -> Result<Value> {
        serde_json::from_slice(&self.bytes(path, body)?).map_err(|_| self.not_a_contest_error())
    }

    fn not_a_contest_error(&self) -> Error {
        Error::input(format!("{} is not a contest's server of this version", self.url))
            .hint("check the address and its port")
    }
}
