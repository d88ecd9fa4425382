//! The settings that a robot keeps through a restart, and their format in EEPROM or flash.

use crate::bytes::{CHECKSUM, Reader, STORED_SETTINGS_BYTES, Writer};
use crate::{Key, MotorSettings, Name, Text};

const FORMAT_VERSION: u8 = 1;
const CHECKSUM_BYTES: usize = 2;
/// The byte that precedes a key. Without a key, a zero stands in its place.
const HAS_KEY: u8 = 1;

/// The credentials of a WiFi network.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Network {
    /// The network's name. If it is empty, the robot stays off WiFi.
    pub ssid: Text<32>,
    /// The WPA2 passphrase, which is empty for an open network.
    pub password: Text<63>,
}

impl Network {
    pub(crate) fn write(&self, writer: &mut Writer<'_>) {
        writer.text(&self.ssid).text(&self.password);
    }

    pub(crate) fn read(reader: &mut Reader<'_>) -> Option<Self> {
        Some(Self { ssid: reader.text()?, password: reader.text()? })
    }
}

/// A robot's settings, all of which the host can change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct RobotSettings {
    /// The name by which the host computer knows the robot.
    pub name: Name,
    /// The corrections for the robot's motors.
    pub motors: MotorSettings,
    /// The WiFi network that the robot joins.
    pub network: Network,
    /// The key that signs messages over WiFi. Without one, the robot obeys nothing over WiFi.
    pub key: Option<Key>,
}

impl RobotSettings {
    /// The number of bytes that a board must store.
    pub const STORED: usize = STORED_SETTINGS_BYTES;

    /// Encodes the settings, with a checksum, for a board's EEPROM or flash.
    pub fn to_stored(&self) -> [u8; Self::STORED] {
        let mut stored = [0; Self::STORED];
        let (checksum, contents) = stored.split_at_mut(CHECKSUM_BYTES);
        let mut writer = Writer::new(contents);
        self.motors.write(writer.put(&[FORMAT_VERSION]).text(&self.name));
        self.network.write(&mut writer);
        if let Some(key) = &self.key {
            writer.put(&[HAS_KEY]).put(&key.0);
        }
        checksum.copy_from_slice(&CHECKSUM.checksum(contents).to_le_bytes());
        stored
    }

    /// Decodes stored settings. Blank or damaged storage gives the defaults.
    pub fn from_stored(stored: &[u8; Self::STORED]) -> Self {
        let read = |mut reader: Reader<'_>| {
            // Once the checksum is read, `reader.0` holds the bytes that it covers.
            (reader.u16()? == CHECKSUM.checksum(reader.0) && reader.byte()? == FORMAT_VERSION)
                .then_some(())?;
            Some(Self {
                name: reader.text()?,
                motors: MotorSettings::read(&mut reader)?,
                network: Network::read(&mut reader)?,
                key: if reader.byte()? == HAS_KEY { Some(Key(reader.take()?)) } else { None },
            })
        };
        read(Reader(stored)).unwrap_or_default()
    }
}
