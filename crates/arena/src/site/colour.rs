//! The colour by which the cameras know a ball.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// The colours that have names, as a camera typically shows a ball of each under white light.
const NAMED: [(&str, [u8; 3]); 7] = [
    ("red", [210, 35, 35]),
    ("orange", [240, 115, 25]),
    ("yellow", [225, 215, 40]),
    ("green", [50, 190, 70]),
    ("blue", [30, 100, 220]),
    ("purple", [130, 50, 200]),
    ("pink", [240, 70, 160]),
];

/// The least saturation, from 0 to 1, at which a colour can be told from a tinted grey.
const MIN_SATURATION: f64 = 0.25;
/// The least difference between the strongest and the weakest channel, in levels out of 255.
const MIN_CHROMA: u8 = 20;

/// A ball's colour: a name, which stands for a range of hues, or a value that was measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct BallColour {
    rgb: [u8; 3],
    #[serde(skip)]
    name: Option<&'static str>,
}

impl BallColour {
    /// The colour of the usual golf ball.
    pub const ORANGE: Self = Self { rgb: NAMED[1].1, name: Some(NAMED[1].0) };

    /// Returns every colour that has a name.
    pub fn named() -> impl Iterator<Item = Self> {
        NAMED.into_iter().map(|(name, rgb)| Self { rgb, name: Some(name) })
    }

    /// Returns the colour that a camera measured as red, green and blue, or `None` if it is too
    /// near white, grey or black to track.
    pub fn measured(rgb: [u8; 3]) -> Option<Self> {
        let [red, green, blue] = rgb;
        let strongest = red.max(green).max(blue);
        let chroma = strongest - red.min(green).min(blue);
        (chroma >= MIN_CHROMA && f64::from(chroma) >= MIN_SATURATION * f64::from(strongest))
            .then_some(Self { rgb, name: None })
    }

    /// Returns the red, green and blue levels.
    pub fn rgb(self) -> [u8; 3] {
        self.rgb
    }

    /// Whether the colour was measured, and so is known more exactly than by a name.
    pub fn is_measured(self) -> bool {
        self.name.is_none()
    }

    /// Returns the colour as a site file writes it. YAML takes a bare `#` for a comment.
    pub fn to_yaml(self) -> String {
        if self.is_measured() { format!("\"{self}\"") } else { self.to_string() }
    }
}

impl fmt::Display for BallColour {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.rgb;
        match self.name {
            Some(name) => formatter.write_str(name),
            None => write!(formatter, "#{red:02x}{green:02x}{blue:02x}"),
        }
    }
}

impl FromStr for BallColour {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        if let Some(colour) = Self::named().find(|colour| colour.name == Some(&lower)) {
            return Ok(colour);
        }
        let too_grey = || {
            format!(
                "the cameras can't tell a ball that is `{text}` from markers and the floor\n\
                 use a ball of a strong colour, such as orange"
            )
        };
        if ["white", "grey", "gray", "black"].contains(&lower.as_str()) {
            return Err(too_grey());
        }
        let digits = lower.strip_prefix('#').unwrap_or(&lower);
        let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let Some(value) = u32::from_str_radix(digits, 16).ok().filter(|_| is_hex) else {
            return Err(format!(
                "there is no colour `{text}`\nuse one of {}, or a value such as \"#f07319\", in \
                 quotes, which `botfield doctor` measures",
                NAMED.map(|(name, _)| name).join(", ")
            ));
        };
        let [_, rgb @ ..] = value.to_be_bytes();
        Self::measured(rgb).ok_or_else(too_grey)
    }
}

impl TryFrom<String> for BallColour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
