//! The cards that give each team of a contest its token (its password), as a web page to print and
//! cut up.

use botfield_core::paint::escape_markup;
use qrcode::QrCode;
use qrcode::render::svg;

use super::Settings;
use super::team_colours::own_colour;

/// Returns an HTML page with a card for each team in `teams`, which has ids, names and tokens.
pub fn cards<'a>(
    Settings { name: contest, url, .. }: &Settings,
    teams: impl IntoIterator<Item = (i64, &'a (String, String))>,
) -> String {
    let card = |(id, (name, token)): (i64, &(String, String))| {
        let [red, green, blue, _] = own_colour(id).0;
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
            "<section><header><b>botfield</b><span>{contest}</span></header>\
             <h2 style=\"--team: rgb({red} {green} {blue})\">{name}</h2>{code}\
             <div><p><b>A browser is all you need.</b> Scan the code, or type this as one address:</p>\
             <p class=\"address\"><span>{address}</span><span>#{token}</span></p>\
             <p>It signs your team in, so keep it to yourselves.</p></div>\
             <footer>If you prefer a terminal: \
             <code>botfield contest join --server {url} --token <span>{token}</span></code></footer></section>\n"
        )
    };
    include_str!("../../../resources/web/contest/cards.html")
        .replace("<!-- cards -->", &teams.into_iter().map(card).collect::<String>())
}
