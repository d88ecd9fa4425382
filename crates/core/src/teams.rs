//! The one name and the one colour that a team has in every picture, page and sentence.
//!
//! A game doesn't know who plays it. It writes a [`team_label`], and whoever shows the text puts
//! the team's name in its place with [`TeamNames`]. In the same way it draws in a side's
//! [`team_colour`], which a contest's team replaces with its own.

use crate::scene::plate_length;
use crate::{Colour, Figure, Scene, Seat, distinct_names, team_letter};

/// The colour of each side. The first two are Okabe and Ito's. The others differ in lightness too,
/// so that colour-blind people can tell all four apart.
pub const TEAM_COLOURS: [Colour; 4] =
    [Colour::rgb(0xe69f00), Colour::rgb(0x56b4e9), Colour::rgb(0xf0649b), Colour::rgb(0xb8f5c8)];
/// The most characters of a name that are written on the field.
pub const MAX_FIELD_NAME_CHARS: usize = 14;
/// A name that is cut keeps this many of its last characters, where similar names tend to differ.
const KEPT_END_CHARS: usize = 4;
const LABEL_PREFIX: &str = "Team ";

/// Returns the colour in which a game draws a team.
pub fn team_colour(team: usize) -> Colour {
    TEAM_COLOURS[team % TEAM_COLOURS.len()]
}

/// Returns the words that stand for a team's name in a scene's text: `Team A` for team 0, and so on.
pub fn team_label(team: usize) -> String {
    format!("{LABEL_PREFIX}{}", team_letter(team))
}

/// Returns a unit's [`team_label`], followed by its number in the team if that has several units.
/// Returns `None` if no seat commands the body.
pub fn unit_caption(seats: &[Seat], body: usize) -> Option<String> {
    let team = seats.iter().find(|seat| seat.units.contains(&body))?.team;
    let units = || seats.iter().filter(|seat| seat.team == team).flat_map(|seat| &seat.units);
    Some(match units().count() {
        1 => team_label(team),
        _ => format!("{} #{}", team_label(team), units().filter(|unit| **unit < body).count()),
    })
}

/// The name of each team in a match, and its own colour if it has one. No two names are alike.
#[derive(Debug, Clone, Default)]
pub struct TeamNames {
    names: Vec<String>,
    colours: Vec<Colour>,
}

impl TeamNames {
    /// Names each team after its seats' strategies, which are joined by ` + `.
    pub fn new(seats: &[Seat], seat_names: &[String]) -> Self {
        let teams = seats.iter().map(|seat| seat.team + 1).max().unwrap_or(0);
        let joined = (0..teams).map(|team| {
            let members = seats.iter().zip(seat_names).filter(|(seat, _)| seat.team == team);
            members.map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(" + ")
        });
        let names = distinct_names(joined.collect::<Vec<_>>().iter().map(String::as_str));
        Self { names, colours: Vec::new() }
    }

    /// Gives the teams colours of their own. One that gets none keeps its side's.
    #[must_use]
    pub fn with_colours(self, colours: &[Colour]) -> Self {
        Self { colours: colours.to_vec(), ..self }
    }

    /// Returns what is shown for a colour that a game has drawn. A side's colour becomes its team's
    /// own, with the same opacity, and any other stays.
    pub fn shown_colour(&self, drawn: Colour) -> Colour {
        let mut sides = TEAM_COLOURS.iter().zip(&self.colours);
        let own = sides.find(|(side, _)| side.0[..3] == drawn.0[..3]);
        own.map_or(drawn, |(_, &Colour([red, green, blue, _]))| {
            Colour([red, green, blue, drawn.0[3]])
        })
    }

    /// Returns the names, by team.
    pub fn all(&self) -> &[String] {
        &self.names
    }

    /// Returns `text` with each [`team_label`] replaced by that team's whole name.
    pub fn fill_in(&self, text: &str) -> String {
        self.replace_labels(text, str::to_owned)
    }

    /// Puts the names into a scene's texts, cut to [`MAX_FIELD_NAME_CHARS`]. A label's plate is
    /// fitted to its new text, and both are moved if they would leave the field.
    /// Each mark gets its [`shown_colour`](Self::shown_colour), so call this once for a scene.
    pub fn write_into(&self, scene: &mut Scene) {
        for index in 0..scene.marks.len() {
            let (before, rest) = scene.marks.split_at_mut(index);
            rest[0].colour = self.shown_colour(rest[0].colour);
            let Figure::Text { centre, height, text } = &mut rest[0].figure else { continue };
            if !text.contains(LABEL_PREFIX) {
                continue;
            }
            *text = self.replace_labels(text, shortened);
            if let Some(Figure::Plate { centre: plate_centre, length, width }) =
                before.last_mut().map(|mark| &mut mark.figure)
            {
                let fit = (scene.size.width / (plate_length(*height, text) + *width)).min(1.0);
                *height *= fit;
                *width *= fit;
                *length = plate_length(*height, text);
                let reach = (*length + *width) / 2.0;
                centre[0] = centre[0].max(reach).min(scene.size.width - reach);
                *plate_centre = *centre;
            }
        }
    }

    fn replace_labels(&self, text: &str, spell: impl Fn(&str) -> String) -> String {
        let mut parts = text.split(LABEL_PREFIX);
        let mut replaced = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let named = self.names.iter().enumerate().find_map(|(team, name)| {
                let rest = part.strip_prefix(team_letter(team))?;
                (!rest.starts_with(char::is_alphanumeric)).then(|| spell(name) + rest)
            });
            replaced += &named.unwrap_or_else(|| format!("{LABEL_PREFIX}{part}"));
        }
        replaced
    }
}

/// Replaces the middle of a long name with an ellipsis.
fn shortened(name: &str) -> String {
    let characters: Vec<char> = name.chars().collect();
    if characters.len() <= MAX_FIELD_NAME_CHARS {
        return name.to_owned();
    }
    let start = &characters[..MAX_FIELD_NAME_CHARS - KEPT_END_CHARS - 1];
    start.iter().chain(&['…']).chain(&characters[characters.len() - KEPT_END_CHARS..]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Layer, Size, Vec2};

    fn named(names: [&str; 2]) -> TeamNames {
        TeamNames::new(&[Seat::new(0, vec![0]), Seat::new(1, vec![1])], &names.map(String::from))
    }

    #[test]
    fn only_whole_labels_are_replaced_and_a_name_is_never_taken_for_one() {
        assert_eq!(
            named(["Team B", "owls"]).fill_in("Team A beats Team B! Team Ant, Team C"),
            "Team B beats owls! Team Ant, Team C"
        );
    }

    #[test]
    fn a_long_name_keeps_its_end_and_stays_on_the_field() {
        let mut scene = Scene { size: Size { width: 2.0, height: 1.0 }, marks: Vec::new() };
        scene.label(Layer::Overlay, team_colour(1), Vec2::new(1.95, 0.5), 0.05, team_label(1));
        named(["the quick brown fox"; 2]).write_into(&mut scene);
        let Figure::Text { text, centre, .. } = &scene.marks[1].figure else { panic!() };
        let Figure::Plate { length, width, .. } = scene.marks[0].figure else { panic!() };
        assert_eq!(text, "the quick… (2)");
        assert!(length > 0.4 && (centre[0] + (length + width) / 2.0 - 2.0).abs() < 1e-9);
    }

    #[test]
    fn teams_that_wear_each_others_side_colours_are_recoloured_once() {
        let [first, second, third, _] = TEAM_COLOURS;
        let mut scene = Scene::default();
        for colour in [first.faded(0.5), second, third] {
            scene.add(Layer::Overlay, colour, Figure::line(Vec2::ZERO, Vec2::X, 0.1));
        }
        named(["a", "b"]).with_colours(&[second, first]).write_into(&mut scene);
        let shown = Vec::from_iter(scene.marks.iter().map(|mark| mark.colour));
        assert_eq!(shown, [second.faded(0.5), first, third]);
    }

    #[test]
    fn the_pages_and_the_referees_have_the_same_palette() {
        let tokens = include_str!("../../../resources/web/tokens.css");
        let referee = include_str!("../../../sdk/python/botfield/referee/drawing.py");
        let hex = TEAM_COLOURS
            .map(|Colour([red, green, blue, _])| u32::from_be_bytes([0, red, green, blue]));
        for (team, colour) in hex.iter().enumerate().take(2) {
            assert!(tokens.contains(&format!("--team-{team}: #{colour:06x};")));
        }
        assert!(referee.contains(&hex.map(|colour| format!("0x{colour:06X}")).join(", ")));
    }
}
