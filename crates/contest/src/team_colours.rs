//! The one colour that a team has for a whole contest, and who changes when two are too alike.

use botfield_core::Colour;

/// The teams' colours, in the order of their ids. Each is bright enough for a projector, and for
/// text on the pages. The first ones differ most, since most contests are small.
const PALETTE: [Colour; 12] = [
    Colour::rgb(0xe69f00), // Orange
    Colour::rgb(0x56b4e9), // Sky blue
    Colour::rgb(0x00ffa5), // Mint
    Colour::rgb(0xff69b4), // Pink
    Colour::rgb(0xffff00), // Yellow
    Colour::rgb(0xffb4ff), // Orchid
    Colour::rgb(0x1eb487), // Jade
    Colour::rgb(0x9696ff), // Violet
    Colour::rgb(0xa5e100), // Lime
    Colour::rgb(0xe18778), // Salmon
    Colour::rgb(0x00e1d2), // Turquoise
    Colour::rgb(0xf0d278), // Sand
];
const BUILT_IN_COLOUR: Colour = Colour::rgb(0xa6a6a6);
/// What a side wears when its own colour is too like its rival's. It is unlike all the others.
const CHANGE_COLOUR: Colour = Colour::rgb(0xffffff);

type Matrix = [[f64; 3]; 3];

/// How each kind of vision maps linear RGB, and the least distance in Oklab at which it tells two
/// sides apart. Larger distances make teams change more often. The matrices are Machado's (2009).
const VISIONS: [(Matrix, f64); 3] = [
    // Normal vision
    ([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], 0.12),
    // Protanopia
    ([[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]], 0.06),
    // Deuteranopia
    ([[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]], 0.06),
];
const CONES_FROM_RGB: Matrix =
    [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]];
const OKLAB_FROM_CONES: Matrix =
    [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]];

/// Returns the colour of the team with this id. Ids begin at 1.
pub(crate) fn own_colour(team: i64) -> Colour {
    PALETTE[(team - 1).rem_euclid(PALETTE.len() as i64) as usize]
}

/// Returns the colours that two sides wear against each other. A side is a team's id, or `None`
/// for a built-in strategy.
///
/// If their own are too alike, a built-in strategy changes, or else the team with the higher id.
/// So the order matters only for a team against itself, where the second side changes.
pub(crate) fn match_colours(teams: [Option<i64>; 2]) -> [Colour; 2] {
    let mut colours = teams.map(|team| team.map_or(BUILT_IN_COLOUR, own_colour));
    if are_alike(colours) {
        let [first, second] = teams.map(|team| team.unwrap_or(i64::MAX));
        colours[usize::from(second >= first)] = CHANGE_COLOUR;
    }
    colours
}

fn are_alike(colours: [Colour; 2]) -> bool {
    VISIONS.iter().any(|(vision, min_distance)| {
        let [first, second] = colours.map(|colour| {
            let seen = multiply(vision, linear_rgb(colour)).map(|level| level.clamp(0.0, 1.0));
            multiply(&OKLAB_FROM_CONES, multiply(&CONES_FROM_RGB, seen).map(f64::cbrt))
        });
        first.iter().zip(second).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt() < *min_distance
    })
}

/// Undoes sRGB's transfer function.
fn linear_rgb(Colour([red, green, blue, _]): Colour) -> [f64; 3] {
    [red, green, blue].map(|level| match f64::from(level) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        level => ((level + 0.055) / 1.055).powf(2.4),
    })
}

fn multiply(matrix: &Matrix, vector: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_colour_passes_aa_on_the_pages_surfaces_and_under_their_ink() {
        let tokens = include_str!("../../../resources/web/tokens.css");
        let luminance = |colour| {
            let [red, green, blue] = linear_rgb(colour);
            0.2126 * red + 0.7152 * green + 0.0722 * blue
        };
        for name in ["sunken", "page", "panel", "raised", "hover", "ink"] {
            let (_, value) = tokens.split_once(&format!("--{name}: #")).unwrap();
            let dark = Colour::rgb(u32::from_str_radix(&value[..6], 16).unwrap());
            for colour in PALETTE.into_iter().chain([BUILT_IN_COLOUR, CHANGE_COLOUR]) {
                let contrast = (luminance(colour) + 0.05) / (luminance(dark) + 0.05);
                assert!(contrast >= 4.5, "{colour:?} has {contrast} on {name}");
            }
        }
    }

    #[test]
    fn colours_that_colour_blind_people_confuse_are_alike() {
        let alike = |pair: [u32; 2]| are_alike(pair.map(Colour::rgb));
        assert!(alike([0xff7f0e, 0x2ca02c]), "Matplotlib's orange and green, in protanopia");
        assert!(!alike([0xe69f00, 0x56b4e9]), "Okabe and Ito's orange and sky blue");
    }

    #[test]
    fn any_two_sides_are_told_apart_and_wear_the_same_in_either_seat() {
        let sides = || (1..=30).map(Some).chain([None]);
        for (first, second) in sides().flat_map(|a| sides().map(move |b| (a, b))) {
            let worn = match_colours([first, second]);
            assert!(!are_alike(worn), "{first:?} and {second:?}");
            if first != second {
                assert_eq!(match_colours([second, first]), [worn[1], worn[0]]);
            }
        }
    }

    #[test]
    fn a_team_changes_only_for_an_earlier_team_that_is_too_like_it() {
        for team in 1..=12 {
            let own = own_colour(team);
            assert!((1..team).all(|earlier| own_colour(earlier) != own));
            assert_eq!(match_colours([Some(team + 12), Some(team)]), [CHANGE_COLOUR, own]);
            assert_eq!(match_colours([Some(team); 2]), [own, CHANGE_COLOUR]);
            assert_eq!(match_colours([None, Some(team)])[1], own);
        }
        assert_eq!(match_colours([Some(1), None])[1], BUILT_IN_COLOUR);
        // The first six never change for each other.
        for pair in (1..=6).flat_map(|a| (1..a).map(move |b| [a, b])) {
            assert_eq!(match_colours(pair.map(Some)), pair.map(own_colour));
        }
    }
}
