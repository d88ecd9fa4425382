//! A parsed YAML settings file, kept with its text so that any error can name a line.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_yaml::{Mapping, Value};

use super::lenient::{Lenient, normalise_key};
use super::{text, yaml_limits, yaml_line};
use crate::{Error, Invalid, Result};

/// The newest `version:` that this build reads, for every kind of YAML file.
const VERSION: u32 = 1;

/// The keys and values of a settings file.
///
/// Keys are normalised to lower case with underscores, and values are read leniently, so that
/// `Friendly-Fire: Yes` and `size: 0,5` both load.
#[derive(Debug, Clone)]
pub struct Document {
    /// What errors call the file.
    name: String,
    text: String,
    entries: Mapping,
    /// The folder from which its relative paths start, or `None` if it wasn't read from a file.
    pub folder: Option<PathBuf>,
}

impl Document {
    /// Reads and parses a YAML file.
    pub fn read(path: &Path) -> Result<Self> {
        let parsed = Self::parse(&path.display().to_string(), &text::read(path)?)?;
        Ok(Self { folder: Some(super::folder_of(path).into()), ..parsed })
    }

    /// Parses `text` as YAML. Errors call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let lines: Vec<String> = text::normalise_typography(text)
            .lines()
            .map(without_fence)
            .map(text::quote_decimal_commas)
            .collect();
        let document = Self {
            name: name.into(),
            text: lines.join("\n"),
            entries: Mapping::new(),
            folder: None,
        };
        let value = document.parse_text()?;
        let mut document = document.with_values(value)?;
        document.take_version().map_err(|invalid| document.error_for(invalid))?;
        Ok(document)
    }

    fn with_values(mut self, value: Value) -> Result<Self> {
        self.entries =
            match with_normalised_keys(value, "").map_err(|invalid| self.error_for(invalid))? {
                Value::Null => Mapping::new(),
                Value::Mapping(entries) => entries,
                _ => {
                    let fix = "write one `key: value` to a line, with a space after the colon";
                    return Err(Error::input("it holds no settings")
                        .with_subject(&self.name)
                        .hint(fix));
                }
            };
        Ok(self)
    }

    /// Fills in every key that this document lacks from `defaults`, at every depth.
    pub fn with_defaults(mut self, defaults: Self) -> Self {
        fill_in_defaults(&mut self.entries, defaults.entries);
        self
    }

    /// Returns whether the document has this key at its top level.
    pub fn has(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    /// Returns the top-level keys and their values, without `version`.
    pub fn values(&self) -> &Mapping {
        &self.entries
    }

    /// Deserialises the document. An error names the line and the key at fault.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(Lenient(&Value::Mapping(self.entries.clone())))
            .map_err(|error| self.error_for(error.0))
    }

    /// Turns an invalid setting into an error that names this file and the setting's line.
    pub fn error_for(&self, Invalid { key, cause, fix }: Invalid) -> Error {
        let error = Error::input(cause).hint(fix);
        let error = if key.is_empty() { error } else { error.with_subject(display_key(&key)) };
        error.with_subject(self.location(yaml_line::line_of(&self.text, &key)))
    }

    fn location(&self, line: Option<usize>) -> String {
        line.map_or_else(|| self.name.clone(), |line| format!("{}:{line}", self.name))
    }

    fn parse_text(&self) -> Result<Value> {
        yaml_limits::check(&self.text).map_err(|error| error.with_subject(&self.name))?;
        let mut value: Value =
            serde_yaml::from_str(&self.text).map_err(|error| self.syntax_error(&error))?;
        value.apply_merge().map_err(|error| self.syntax_error(&error))?;
        Ok(value)
    }

    fn syntax_error(&self, error: &serde_yaml::Error) -> Error {
        let message = error.to_string();
        let line = error.location().map(|location| location.line());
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
        Error::input(message).with_subject(self.location(line)).hint(fix)
    }

    /// Removes the `version` key, and checks that this build can read that version.
    fn take_version(&mut self) -> Result<(), Invalid> {
        let Some(value) = self.entries.shift_remove("version") else { return Ok(()) };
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

/// Methods for files that other programs write.
impl Document {
    /// Parses another program's YAML, JSON, XML or INI.
    ///
    /// Only numbers and known words are taken from such a file, so bytes that aren't UTF-8 are no
    /// error.
    pub fn parse_foreign(name: &str, bytes: &[u8]) -> Result<Self> {
        let (decoded, _had_errors) = text::decode(name, bytes)?;
        let text = text::normalise_typography(&decoded);
        if let Some(value) = super::other_formats::parse(name, &text)? {
            return Ok(Self { text, ..Self::from_values(name, value)? });
        }
        let yaml = super::other_formats::as_plain_yaml(&text);
        text::check_size(name, yaml.len(), text::MAX_MIB)?;
        Self::parse(name, &yaml)
    }

    /// Creates a document from values that are already parsed. Its errors name no line.
    pub fn from_values(name: &str, values: Value) -> Result<Self> {
        let name = name.into();
        let text = String::new();
        Self { name, text, entries: Mapping::new(), folder: None }.with_values(values)
    }

    /// Flattens a list, a list of rows, or a matrix with a `data` key into its numbers.
    pub fn numbers(value: &Value) -> Result<Vec<f64>, Invalid> {
        match value.get("data").unwrap_or(value) {
            Value::Sequence(items) => {
                Ok(items.iter().map(Self::numbers).collect::<Result<Vec<_>, _>>()?.concat())
            }
            number => Ok(vec![f64::deserialize(Lenient(number)).map_err(|error| error.0)?]),
        }
    }
}

/// Blanks a Markdown code fence, which often comes along when text is copied from a manual.
fn without_fence(line: &str) -> &str {
    if line.starts_with("```") { "" } else { line }
}

/// Formats `robots.1.name` as `robots[1].name`.
fn display_key(key: &str) -> String {
    let parts = key.split('.').map(|part| match part.parse::<usize>() {
        Ok(index) => format!("[{index}]"),
        Err(_) => format!(".{part}"),
    });
    parts.collect::<String>().trim_start_matches('.').to_owned()
}

/// Normalises every key and drops every YAML tag, such as `!!opencv-matrix`. Fails if two keys
/// become the same.
fn with_normalised_keys(value: Value, path: &str) -> Result<Value, Invalid> {
    match value {
        Value::Tagged(tagged) => with_normalised_keys(tagged.value, path),
        Value::Sequence(items) => {
            let normalised = |(index, item)| with_normalised_keys(item, &format!("{path}{index}."));
            items
                .into_iter()
                .enumerate()
                .map(normalised)
                .collect::<Result<_, _>>()
                .map(Value::Sequence)
        }
        Value::Mapping(entries) => {
            let mut normalised = Mapping::new();
            for (key, value) in entries {
                let key = normalise_key(&String::deserialize(Lenient(&key)).unwrap_or_default());
                let value = with_normalised_keys(value, &format!("{path}{key}."))?;
                if normalised.insert(key.as_str().into(), value).is_some() {
                    return Err(Invalid::new(
                        format!("{path}{key}"),
                        "it is given twice",
                        "keep one",
                    ));
                }
            }
            Ok(Value::Mapping(normalised))
        }
        scalar => Ok(scalar),
    }
}

fn fill_in_defaults(entries: &mut Mapping, defaults: Mapping) {
    for (key, default) in defaults {
        match (entries.get_mut(&key), default) {
            (Some(Value::Mapping(inner)), Value::Mapping(defaults)) => {
                fill_in_defaults(inner, defaults)
            }
            // A group whose lines are all commented out parses as null.
            (Some(empty @ Value::Null), group @ Value::Mapping(_)) => *empty = group,
            (Some(_), _) => {}
            (None, default) => drop(entries.insert(key, default)),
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

    fn error_message(text: &str) -> String {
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
            let message = error_message(&CLEAN.replace(right, wrong));
            assert!(message.starts_with(expected), "{message}");
        }
        assert!(
            error_message(&CLEAN.replace("    size", "\tsize")).contains("YAML allows no tabs")
        );
    }

    #[test]
    fn oversized_and_binary_files_are_refused() {
        assert!(load(&vec![b'#'; (1 << 20) + 1]).unwrap_err().to_string().contains("1 MiB"));
        assert!(
            load(b"\x89PNG\r\n\x1a\n\0\0").unwrap_err().to_string().contains("not a text file")
        );
        assert!(error_message(&"[".repeat(100_000)).contains("nest deeper"));
    }

    #[test]
    fn missing_keys_come_from_the_defaults() {
        let defaults = Document::parse("defaults", CLEAN).unwrap();
        let sample: Sample =
            Document::parse("s", "NAME: 7").unwrap().with_defaults(defaults).decode().unwrap();
        assert_eq!((sample.name.as_str(), sample.spots.len()), ("7", 2));
    }
}
