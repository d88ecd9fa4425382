//! `botfield robots flash`: writes the firmware to a board, with avrdude, espflash or esptool.

use std::ffi::OsString;
use std::fmt;
use std::io::Read;
use std::path::PathBuf;
use std::process::Command;

use botfield_core::files::{folder_of, unreadable};
use botfield_core::{Error, Result};
use serde::Serialize;

use crate::cli::output::Output;

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The kind of board
    #[arg(ignore_case = true)]
    board: FlashTarget,
    /// Its serial port, such as /dev/ttyACM0
    #[arg(long, value_name = "PORT")]
    port: PathBuf,
    /// The image [default: the package's, or the one that `./dev firmware` built]
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FlashTarget {
    Uno,
    Esp32c3,
}

/// The image and the tools with which one kind of board is flashed.
struct FlashMethod {
    /// The file name of the built image.
    image_name: &'static str,
    /// The first byte of every valid image.
    magic_byte: u8,
    /// The programs that can write the image, in order of preference.
    tools: &'static [&'static str],
    /// How to install one of those programs.
    install_hint: &'static str,
}

impl FlashTarget {
    fn flash_method(self) -> FlashMethod {
        // Intel HEX begins with a colon, and Espressif's images with 0xE9.
        match self {
            Self::Uno => FlashMethod {
                image_name: "uno.hex",
                magic_byte: b':',
                tools: &["avrdude"],
                install_hint: "on Debian or Ubuntu: sudo apt install avrdude",
            },
            Self::Esp32c3 => FlashMethod {
                image_name: "esp32c3.bin",
                magic_byte: 0xe9,
                tools: &["espflash", "esptool"],
                install_hint: "run: pipx install esptool",
            },
        }
    }
}

#[derive(Serialize)]
struct Flashed {
    image: String,
    port: String,
    tool: &'static str,
}

pub(super) fn run(Arguments { board, port, image }: Arguments, output: Output) -> Result<()> {
    let FlashMethod { image_name, magic_byte, tools, install_hint } = board.flash_method();
    let image = image.map_or_else(|| find_built_image(image_name), Ok)?;
    let mut first_byte = [0];
    let absolute = std::fs::File::open(&image)
        .and_then(|mut file| file.read(&mut first_byte))
        .and_then(|_| std::path::absolute(&image));
    let image = absolute.map_err(|error| unreadable(&image, &error))?;
    if first_byte != [magic_byte] {
        return Err(Error::input("this is no image for that board")
            .with_subject(image.display())
            .hint(format!("use {image_name}")));
    }
    if cfg!(unix) && !port.exists() {
        return Err(Error::input("there is no such port")
            .with_subject(port.display())
            .hint("plug the board in; `botfield robots list` shows the ports"));
    }
    // An absolute path can't be taken for an option, or for avrdude's `net:HOST`.
    let port = if cfg!(unix) { std::path::absolute(&port).unwrap_or(port) } else { port };
    let missing =
        || Error::failure(format!("flashing needs {}", tools.join(" or "))).hint(install_hint);
    let (tool, program) = tools
        .iter()
        .find_map(|tool| Some((*tool, which::which(tool).ok()?)))
        .ok_or_else(missing)?;
    let mut command = Command::new(program);
    match tool {
        "avrdude" => {
            let write = [OsString::from("flash:w:"), image.clone().into(), ":i".into()]
                .into_iter()
                .collect::<OsString>();
            command
                .args(["-p", "atmega328p", "-c", "arduino", "-b", "115200", "-D", "-P"])
                .arg(&port)
                .arg("-U")
                .arg(write)
        }
        "espflash" => command
            .args(["write-bin", "--chip", "esp32c3", "--port"])
            .arg(&port)
            .arg("0x0")
            .arg(&image),
        _ => command
            .args(["--chip", "esp32c3", "--port"])
            .arg(&port)
            .args(["write_flash", "0x0"])
            .arg(&image),
    };
    if !command.stdout(std::io::stderr()).status().is_ok_and(|status| status.success()) {
        let fix = "check the port and the cable, and close any other program that uses it; on an ESP32-C3, hold BOOT while you plug it in";
        return Err(Error::failure(format!("{tool} couldn't write the image")).hint(fix));
    }
    output
        .print(&Flashed {
            image: image.display().to_string(),
            port: port.display().to_string(),
            tool,
        })
        .map(drop)
}

/// Looks for an image where `./dev firmware` builds it, and where the package installs it.
fn find_built_image(name: &str) -> Result<PathBuf> {
    let program = std::env::current_exe().unwrap_or_default();
    let beside = ["../firmware", "../share/botfield/firmware"]
        .map(|relative| folder_of(&program).join(relative));
    let folders = [PathBuf::from("target/firmware")].into_iter().chain(beside);
    folders.map(|folder| folder.join(name)).find(|path| path.exists()).ok_or_else(|| {
        Error::input(format!("{name} isn't built")).hint(
            "run `./dev firmware` in botfield's folder and this from there, or name an --image",
        )
    })
}

impl fmt::Display for Flashed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Wrote {} to {}.\nNext: botfield robots configure ROBOT --site FILE --port {1}",
            self.image, self.port
        )
    }
}
