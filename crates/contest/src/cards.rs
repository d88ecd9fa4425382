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
        let [contest, name, url] = [contest, name, url].map(|text| escape_markup(text));
        format!(
            "<section>{code}<div><p>{contest}</p><h2>{name}</h2><p>{url}</p><p class=\"token\">{token}</p></div>\
             <code>botfield contest join --server {url} --token {token}</code></section>\n"
        )
    };
    include_str!("../../../resources/web/contest/cards.html")
        .replace("<!-- cards -->", &teams.iter().map(card).collect::<String>())
}
