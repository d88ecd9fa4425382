//! `botfield contest join`, and how a team's commands reach the server and keep its rules.
//!
//! A team's printed card gives the server's address and its token. A profile holds the delays and
//! noise that the server simulates.

use botfield_contest::Client;
use botfield_core::{Error, Result};
use botfield_runtime::strategy::printable;
use serde_json::json;
use tracing::{info, warn};

use super::consent;
use super::message::ResultMessage;
use crate::cli::joined_contest::JoinedContest;

/// The flags that say which server to reach, and as which team.
#[derive(clap::Args)]
pub(in crate::cli) struct ServerAccess {
    /// The address on your card [default: that of the contest that you joined]
    #[arg(long, value_name = "URL")]
    pub server: Option<String>,
    /// The token on your card
    #[arg(long)]
    pub token: Option<String>,
}

impl ServerAccess {
    /// Makes a client from the flags, and takes what is missing from the joined contest. The saved
    /// token is only ever sent to the saved server.
    fn client(&self, joined: Option<&JoinedContest>) -> Result<Client> {
        let unknown = || {
            Error::input("no contest is named").hint(
                "run the `botfield contest join` line on your card, or give --server and --token",
            )
        };
        let server =
            self.server.as_ref().or(joined.map(|joined| &joined.url)).ok_or_else(unknown)?;
        let mut client = Client::new(server, self.token.as_deref())?;
        if let Some(joined) =
            joined.filter(|joined| joined.url == client.url && client.token.is_empty())
        {
            client.token.clone_from(&joined.token);
        }
        Ok(client)
    }

    /// Makes a client, and updates the joined contest's saved rules if the server's have changed,
    /// so that local matches play as the server's do. A new referee is saved, but not accepted.
    pub(super) fn connect(&self) -> Result<Client> {
        let joined = JoinedContest::load()?;
        let client = self.client(joined.as_ref())?;
        let JoinedContest { rules, .. } = fetch_rules(&client)?;
        if let Some(joined) =
            joined.filter(|joined| joined.url == client.url && joined.rules != rules)
        {
            let joined = JoinedContest { rules, ..joined };
            joined.save()?;
            info!(
                "The contest's rules or profile have changed, and are now this computer's defaults too.",
            );
            joined.check_consent().unwrap_or_else(|error| warn!("{error}"));
        }
        Ok(client)
    }
}

/// Downloads the contest's name and rules, and warns if the server runs another version.
fn fetch_rules(client: &Client) -> Result<JoinedContest> {
    let fetched = JoinedContest::from_json(&client.bytes("rules", None)?).map_err(|error| {
        Error::failure(format!("the contest's rules can't be read: {}", printable(&error)))
            .hint("check the address and its port, or install the contest's version of botfield")
    })?;
    let server_version = printable(&fetched.version);
    let local_version = env!("CARGO_PKG_VERSION");
    if server_version != local_version {
        warn!(
            "the server has botfield {server_version} and you have {local_version}, so matches may go otherwise there"
        );
    }
    // Only these three come from the server, which must not be able to give the student's consent.
    let JoinedContest { name, version, rules, .. } = fetched;
    Ok(JoinedContest {
        name: printable(&name),
        version,
        rules,
        url: client.url.clone(),
        token: client.token.clone(),
        accepted: None,
    })
}

/// Saves the contest's address, rules and token as this computer's defaults.
pub(super) fn join(access: ServerAccess, accepts_referee: bool) -> Result<ResultMessage> {
    let earlier = JoinedContest::load().unwrap_or(None);
    let client = access.client(earlier.as_ref())?;
    let mut joined = fetch_rules(&client)?;
    let team = (!client.token.is_empty())
        .then(|| client.json("team", None))
        .transpose()?
        .unwrap_or_default();
    let earlier_consent = earlier.and_then(|earlier| earlier.accepted);
    joined.accepted = consent::obtain(&joined, earlier_consent, accepts_referee)?;
    joined.save()?;
    let as_team = team["name"].as_str().map(|name| format!(" as {name}")).unwrap_or_default();
    let text = format!(
        "Joined \"{}\"{as_team}. `sim`, `league` and `arena` now play `{}` by its rules and profile.",
        joined.name, joined.rules.game
    );
    Ok(ResultMessage::new(
        json!({ "name": joined.name, "team": team["name"], "version": joined.version, "rules": joined.rules }),
        text,
    ))
}
