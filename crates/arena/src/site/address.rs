//! Parses the addresses of cameras and robots in a site file, which describes one physical
//! installation. A link is the connection to one robot.

use std::fmt;
use std::path::{Path, PathBuf};

use botfield_firmware_core::UDP_PORT;
use serde::Deserialize;

/// Converts a path that may have been written on Windows.
pub(super) fn portable_path(text: &str) -> PathBuf {
    text.replace('\\', "/").into()
}

/// Where a camera's frames come from.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub enum CameraSource {
    /// A camera by its number, on any system.
    Numbered(u8),
    /// A camera under `/dev`.
    Device(PathBuf),
    /// The URL of a network stream.
    Stream(String),
    /// A video or image file.
    File(PathBuf),
}

impl CameraSource {
    /// Whether the frames show the present, and not a recording.
    pub fn is_live(&self) -> bool {
        !matches!(self, Self::File(_))
    }

    /// Whether this is a camera that is attached to this computer.
    pub fn is_device(&self) -> bool {
        matches!(self, Self::Numbered(_) | Self::Device(_))
    }

    /// Returns the source that `text` names or, for a folder, its images in order of name.
    ///
    /// A HEIC photo without a converted copy is included, so that opening it tells the user to
    /// convert it.
    pub fn expand(text: &str) -> Vec<Self> {
        const READABLE: [&str; 8] = ["png", "jpg", "jpeg", "bmp", "tif", "tiff", "pgm", "webp"];
        let Ok(folder) = std::fs::read_dir(text) else { return vec![text.to_owned().into()] };
        let files: Vec<PathBuf> = folder.filter_map(|entry| Some(entry.ok()?.path())).collect();
        let ending_in = |endings: &'static [&str]| {
            files.iter().filter(move |path| {
                let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
                let is_hidden =
                    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
                !is_hidden && endings.contains(&ending.as_str())
            })
        };
        let unconverted = ending_in(&["heic", "heif"])
            .filter(|photo| ending_in(&READABLE).all(|copy| copy.file_stem() != photo.file_stem()));
        let mut paths: Vec<PathBuf> = ending_in(&READABLE).chain(unconverted).cloned().collect();
        paths.sort();
        paths.into_iter().map(Self::File).collect()
    }

    pub(super) fn resolve_relative_to(&mut self, folder: &Path) {
        if let Self::File(path) = self {
            *path = folder.join(portable_path(&path.to_string_lossy()));
        }
    }
}

impl From<String> for CameraSource {
    fn from(text: String) -> Self {
        match text.parse() {
            Ok(number) => Self::Numbered(number),
            // /dev/shm holds ordinary files.
            Err(_) if text.starts_with("/dev/") && !text.starts_with("/dev/shm/") => {
                Self::Device(text.into())
            }
            Err(_) if text.contains("://") => Self::Stream(text),
            Err(_) => Self::File(text.into()),
        }
    }
}

impl fmt::Display for CameraSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbered(number) => write!(f, "camera number {number}"),
            Self::Device(path) | Self::File(path) => path.display().fmt(f),
            // A URL may hold a password, and messages are shown in browsers and saved in replays.
            Self::Stream(url) => {
                let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
                let rest = rest.rsplit('@').next().unwrap_or(rest);
                write!(f, "{scheme}://{}", rest.split('?').next().unwrap_or(rest))
            }
        }
    }
}

/// Where a robot receives its commands.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum LinkAddress {
    /// A UDP address.
    Udp {
        /// The host name or IP address.
        host: String,
        /// The UDP port.
        port: u16,
    },
    /// The path or name of a serial port.
    Serial(PathBuf),
}

impl LinkAddress {
    /// Whether the link is over a network, where others can reach the robot too.
    pub fn is_networked(&self) -> bool {
        matches!(self, Self::Udp { .. })
    }

    /// Resolves a relative port path. On Windows a bare name, such as `COM3`, stays as it is.
    pub(super) fn resolve_relative_to(&mut self, folder: &Path) {
        if let (Self::Serial(path), false) = (self, cfg!(windows)) {
            *path = folder.join(&path);
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once(':')?;
        let rest = rest.trim().trim_start_matches("//").trim_end_matches('/');
        match scheme.to_lowercase().as_str() {
            "serial" if !rest.is_empty() => Some(Self::Serial(rest.into())),
            "udp" => {
                let (host, port) = match rest.rsplit_once(':').filter(|_| !rest.ends_with(']')) {
                    Some((host, port)) => (host, port.parse().ok().filter(|port| *port != 0)?),
                    None => (rest, UDP_PORT),
                };
                let host = host.trim_matches(['[', ']']).to_lowercase();
                let is_host_character = |c: char| c.is_alphanumeric() || ".-_:%".contains(c);
                (!host.is_empty() && host.chars().all(is_host_character))
                    .then_some(Self::Udp { host, port })
            }
            _ => None,
        }
    }
}

impl TryFrom<String> for LinkAddress {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| {
            format!(
                "`{text}` is not a link\nwrite udp://HOST:PORT, serial:/dev/ttyACM0 or serial:COM3"
            )
        })
    }
}

impl fmt::Display for LinkAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Udp { host, port } if host.contains(':') => write!(f, "udp://[{host}]:{port}"),
            Self::Udp { host, port } => write!(f, "udp://{host}:{port}"),
            Self::Serial(path) => write!(f, "serial:{}", path.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_read_as_people_write_them() {
        let cases = [
            ("UDP://Red.local", "udp://red.local:4210"),
            ("udp://[::1]:9/", "udp://[::1]:9"),
            ("serial:///dev/ttyUSB0", "serial:/dev/ttyUSB0"),
            ("serial:COM3", "serial:COM3"),
        ];
        for (typed, meant) in cases {
            assert_eq!(LinkAddress::parse(typed).unwrap().to_string(), meant);
        }
        for typed in [
            "/dev/ttyUSB0",
            "tcp://red:1",
            "udp://red:99999",
            "udp://",
            "udp:/red",
            "udp://my robot",
            "serial:",
        ] {
            assert_eq!(LinkAddress::parse(typed), None, "{typed}");
        }
    }

    #[test]
    fn a_streams_password_is_never_shown() {
        let source = CameraSource::from("rtsp://admin:secret@127.0.0.1/top?key=secret".to_owned());
        assert_eq!(source.to_string(), "rtsp://127.0.0.1/top");
    }
}
