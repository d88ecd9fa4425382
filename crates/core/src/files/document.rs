//! A YAML file, kept with its text so that any mistake can be given a line.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_yaml::{Mapping, Value};

use super::lenient::{Lenient, plain_key};
use super::{locate, text, yaml_limits};
use crate::{Error, Invalid, Result};

/// The newest `version:` that this build reads, for every kind of YAML file.
const VERSION: u32 = 1;

#[derive(Debug, Clone)]
pub struct Document {
    name: String,
    text: String,
    keys: Mapping,
    /// Where the files that it names are, if it is a file itself.
    pub folder: Option<PathBuf>,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let parsed = Self::parse(&path.display().to_string(), &text::read(path)?)?;
        Ok(Self { folder: Some(super::folder_of(path).into()), ..parsed })
    }

    /// Parses `text`. Errors call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let lines: Vec<String> =
            text::plain(text).lines().map(without_fence).map(text::quote_decimal_commas).collect();
        let document =
            Self { name: name.into(), text: lines.join("\n"), keys: Mapping::new(), folder: None };
        let value = document.parse_text()?;
        let mut document = document.holding(value)?;
        document.take_version().map_err(|invalid| document.blame(invalid))?;
        Ok(document)
    }

    fn holding(mut self, value: Value) -> Result<Self> {
        self.keys = match with_plain_keys(value, "").map_err(|invalid| self.blame(invalid))? {
            Value::Null => Mapping::new(),
            Value::Mapping(keys) => keys,
            _ => {
                let fix = "write one `key: value` to a line, with a space after the colon";
                return Err(Error::input("it holds no settings").about(&self.name).hint(fix));
            }
        };
        Ok(self)
    }

    /// Takes every key that this document lacks from `defaults`.
    pub fn over(mut self, defaults: Self) -> Self {
        fill_in(&mut self.keys, defaults.keys);
        self
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.contains_key(key)
    }

    pub fn values(&self) -> &Mapping {
        &self.keys
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(Lenient(&Value::Mapping(self.keys.clone())))
            .map_err(|mistake| self.blame(mistake.0))
    }

    /// An error that names this file, and the line of the setting at fault.
    pub fn blame(&self, Invalid { key, cause, fix }: Invalid) -> Error {
        let error = Error::input(cause).hint(fix);
        let error = if key.is_empty() { error } else { error.about(shown_key(&key)) };
        error.about(self.place(locate::line_of(&self.text, &key)))
    }

    fn place(&self, line: Option<usize>) -> String {
        line.map_or_else(|| self.name.clone(), |line| format!("{}:{line}", self.name))
    }

    fn parse_text(&self) -> Result<Value> {
        yaml_limits::check(&self.text).map_err(|error| error.about(&self.name))?;
        let mut value: Value =
            serde_yaml::from_str(&self.text).map_err(|error| self.syntax_error(&error))?;
        value.apply_merge().map_err(|error| self.syntax_error(&error))?;
        Ok(value)
    }

    fn syntax_error(&self, error: &serde_yaml::Error) -> Error {
        let (message, line) = (error.to_string(), error.location().map(|place| place.line()));
        let text = line.and_then(|line| self.text.lines().nth(line - 1)).unwrap_or_default();
        let fix = if text.contains('\t') {
            "indent with spaces: YAML allows no tabs"
        } else if text.contains('\\') {
            "write a Windows path in 'single quotes', or with forward slashes"
        } else if message.contains("duplicate") {
            "keep one of the two"
        } else {
            "check the indentation, that brackets and quotes close, and that a space follows each colon"
        };
        Error::input(message).about(self.place(line)).hint(fix)
    }

    fn take_version(&mut self) -> Result<(), Invalid> {
        let Some(value) = self.keys.shift_remove("version") else { return Ok(()) };
        match u32::deserialize(Lenient(&value)) {
            Ok(1..=VERSION) => Ok(()),
            Ok(version) if version > VERSION => Err(Invalid::new(
                "version",
                format!("the file has format version {version}, and this botfield reads {VERSION}"),
                "install a newer botfield",
            )),
            _ => Err(Invalid::new("version", "this is no format version", "write `version: 1`")),
        }
    }
}

/// For files whose keys are another program's choice.
impl Document {
    /// Also parses JSON, XML and INI. Only numbers and known words are taken from such a file, so
    /// the encoding of the rest doesn't matter.
    pub fn parse_foreign(name: &str, bytes: &[u8]) -> Result<Self> {
        let text = text::plain(&text::decode(name, bytes)?.0);
        if let Some(value) = super::foreign::parse(name, &text)? {
            return Ok(Self { text, ..Self::of_values(name, value)? });
        }
        let yaml = super::foreign::as_plain_yaml(&text);
        text::check_size(name, yaml.len(), text::MAX_MIB)?;
        Self::parse(name, &yaml)
    }

    /// For a file that has no lines.
    pub fn of_values(name: &str, values: Value) -> Result<Self> {
        let (name, text) = (name.into(), String::new());
        Self { name, text, keys: Mapping::new(), folder: None }.holding(values)
    }

    /// The numbers of a list, of a list of rows, or of a matrix that has them under `data`.
    pub fn numbers(value: &Value) -> Result<Vec<f64>, Invalid> {
        match value.get("data").unwrap_or(value) {
            Value::Sequence(items) => {
                Ok(items.iter().map(Self::numbers).collect::<Result<Vec<_>, _>>()?.concat())
            }
            number => Ok(vec![f64::deserialize(Lenient(number)).map_err(|mistake| mistake.0)?]),
        }
    }
}

/// Text that is copied from a manual often brings its Markdown fence along.
fn without_fence(line: &str) -> &str {
    if line.starts_with("```") { "" } else { line }
}

/// `robots.1.name` as `robots[1].name`.
fn shown_key(key: &str) -> String {
    let parts = key.split('.').map(|part| match part.parse::<usize>() {
        Ok(index) => format!("[{index}]"),
        Err(_) => format!(".{part}"),
    });
    parts.collect::<String>().trim_start_matches('.').to_owned()
}

fn with_plain_keys(value: Value, path: &str) -> Result<Value, Invalid> {
    match value {
        Value::Tagged(tagged) => with_plain_keys(tagged.value, path),
        Value::Sequence(items) => {
            let plain = |(index, item)| with_plain_keys(item, &format!("{path}{index}."));
            items.into_iter().enumerate().map(plain).collect::<Result<_, _>>().map(Value::Sequence)
        }
        Value::Mapping(entries) => {
            let mut plain = Mapping::new();
            for (key, value) in entries {
                let key = plain_key(&String::deserialize(Lenient(&key)).unwrap_or_default());
                let value = with_plain_keys(value, &format!("{path}{key}."))?;
                if plain.insert(key.as_str().into(), value).is_some() {
                    return Err(Invalid::new(
                        format!("{path}{key}"),
                        "it is given twice",
                        "keep one",
                    ));
                }
            }
            Ok(Value::Mapping(plain))
        }
        scalar => Ok(scalar),
    }
}

fn fill_in(keys: &mut Mapping, defaults: Mapping) {
    for (key, default) in defaults {
        match (keys.get_mut(&key), default) {
            (Some(Value::Mapping(inner)), Value::Mapping(defaults)) => fill_in(inner, defaults),
            // A heading whose lines are all commented out.
            (Some(empty @ Value::Null), group @ Value::Mapping(_)) => *empty = group,
            (Some(_), _) => {}
            (None, default) => drop(keys.insert(key, default)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Sample {
        name: String,
        friendly_fire: bool,
        spots: Vec<Spot>,
    }

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Spot {
        id: u32,
        size: f64,
    }

    const CLEAN: &str = "name: Zoé\nfriendly_fire: true\nspots:\n  - { id: 1, size: 0.5 }\n  - id: 2\n    size: -0.065\n";

    fn load(bytes: &[u8]) -> Result<Sample> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Document::read(file.path())?.decode()
    }

    fn complaint(text: &str) -> String {
        let sample =
            Document::parse("s.yaml", text).and_then(|document| document.decode::<Sample>());
        sample.unwrap_err().to_string()
    }

    #[test]
    fn files_load_as_people_save_them() {
        let spots = vec![Spot { id: 1, size: 0.5 }, Spot { id: 2, size: -0.065 }];
        let expected = Sample { name: "Zoé".into(), friendly_fire: true, spots };
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let variants: Vec<Vec<u8>> = vec![
            CLEAN.into(),
            format!("```yaml\n{CLEAN}```\n").into(),
            format!("\u{feff}{CLEAN}").into(),
            CLEAN.replace('\n', "\r\n").into(),
            CLEAN.replace('\n', "\r").into(),
            utf16(&format!("\u{feff}{CLEAN}"), u16::to_le_bytes),
            utf16(&format!("\u{feff}{CLEAN}"), u16::to_be_bytes),
            [b"# caf\xe9\n", CLEAN.as_bytes()].concat(),
            CLEAN.replace("0.", "0,").into(),
            CLEAN.replace("0.5", "'0.5'").replace("id: 1", "id: 1.0").into(),
            CLEAN.replace("friendly_fire: true", "Friendly-Fire: Yes").replace("id", "ID").into(),
            CLEAN.replace(": ", ":\u{a0}").replace("-0", "\u{2212}0").into(),
            CLEAN.replace("Zoé", "\u{201c}Zoé\u{201d}").into(),
        ];
        for (index, bytes) in variants.iter().enumerate() {
            assert_eq!(load(bytes).as_ref(), Ok(&expected), "variant {index}");
        }
    }

    #[test]
    fn a_value_in_another_encoding_is_refused_and_never_guessed() {
        use encoding_rs::{GBK, WINDOWS_1251, WINDOWS_1252};
        for (encoding, name) in [(WINDOWS_1252, "Zoé"), (WINDOWS_1251, "Зоя"), (GBK, "红队")]
        {
            let message = load(&encoding.encode(&CLEAN.replace("Zoé", name)).0).unwrap_err();
            let expected = ":1: this line is not UTF-8\n  save the file as UTF-8";
            assert!(message.to_string().ends_with(expected), "{message}");
        }
        let unmarked: Vec<u8> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert!(load(&unmarked).unwrap_err().to_string().contains("save it as UTF-8"));
    }

    #[test]
    fn a_comma_inside_quoted_text_is_left_alone() {
        let sample = load(CLEAN.replace("Zoé", "\"at: 1,5, ok\"").as_bytes()).unwrap();
        assert_eq!(sample.name, "at: 1,5, ok");
    }

    #[test]
    fn a_mistake_gets_its_line_cause_and_fix() {
        let cases = [
            (
                "size: -",
                "sise: -",
                "s.yaml:6: spots[1].sise: there is no such key\n  did you mean `size`?",
            ),
            ("0.5", "5 cm", "s.yaml:4: spots[0].size: expected a number, found `5 cm`"),
            ("0.5", ".nan", "s.yaml:4: spots[0].size: expected a number"),
            (
                "0.5",
                "1,500",
                "s.yaml:4: spots[0].size: `1,500` could be a fraction or thousands\n  write 1.500 or 1500",
            ),
            ("id: 2", "id: 2.5", "s.yaml:5: spots[1].id: expected a whole number"),
            (
                "id: 2",
                "id: -2",
                "s.yaml:5: spots[1].id: integer `-2` is out of range\n  give 0 or more",
            ),
            (", size: 0.5", "", "s.yaml:4: spots[0]: `size` is missing"),
            ("name: Zoé", "name: a\nNAME: b", "s.yaml:1: name: it is given twice"),
            ("name: Zoé", "version: 7", "s.yaml:1: version: the file has format version 7"),
        ];
        for (right, wrong, expected) in cases {
            let message = complaint(&CLEAN.replace(right, wrong));
            assert!(message.starts_with(expected), "{message}");
        }
        assert!(complaint(&CLEAN.replace("    size", "\tsize")).contains("YAML allows no tabs"));
    }

    #[test]
    fn oversized_and_binary_files_are_refused() {
        assert!(load(&vec![b'#'; (1 << 20) + 1]).unwrap_err().to_string().contains("1 MiB"));
        assert!(
            load(b"\x89PNG\r\n\x1a\n\0\0").unwrap_err().to_string().contains("not a text file")
        );
        assert!(complaint(&"[".repeat(100_000)).contains("nest deeper"));
    }

    #[test]
    fn missing_keys_come_from_the_defaults() {
        let defaults = Document::parse("defaults", CLEAN).unwrap();
        let sample: Sample =
            Document::parse("s", "NAME: 7").unwrap().over(defaults).decode().unwrap();
        assert_eq!((sample.name.as_str(), sample.spots.len()), ("7", 2));
    }
}
