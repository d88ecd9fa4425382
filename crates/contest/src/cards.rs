//! The cards that give each team of a contest its token (its password), as a web page to print and
//! cut up.

use botfield_core::paint::escape_markup;
use qrcode::QrCode;
use qrcode::render::svg;

use super::Settings;

/// Returns an HTML page with a card for each team in `teams`, which holds names and tokens.
pub fn cards(Settings { name: contest, url, .. }: &Settings, teams: &[(String, String)]) -> String {
    let card = |(name, token): &(String, String)| {
        let code = QrCode::new(format!("{url}#{token}"))
            .map(|code| code.render::<svg::Color<'_>>().build())
            .unwrap_or_default();
        // The XML declaration before the `<svg>` element has no place in HTML.
        let code = code.find("<svg").map_or("", |start| &code[start..]);
        // A browser supplies the scheme, so a student needn't type it.
        let address = url.strip_prefix("http://").unwrap_or(url);
        let [contest, name, url, address] =
            [contest.as_str(), name, url, address].map(escape_markup);
        format!(
            "<section><header><b>botfield</b><span>{contest}</span></header><h2>{name}</h2>{code}\
             <div><p><b>A browser is all you need.</b> Scan the code, or type this as one address:</p>\
             <p class=\"address\"><span>{address}</span><span>#{token}</span></p>\
             <p>It signs your team in, so keep it to yourselves.</p></div>\
             <footer>If you prefer a terminal: \
             <code>botfield contest join --server {url} --token <span>{token}</span></code></footer></section>\n"
        )
    };
    include_str!("../../../resources/web/contest/cards.html")
        .replace("<!-- cards -->", &teams.iter().map(card).collect::<String>())
}
