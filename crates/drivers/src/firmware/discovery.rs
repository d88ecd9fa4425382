//! Discovers robots by UDP broadcast, and lists the USB serial ports that may have one.
//!
//! A hello is the message that asks a robot for its identity: its name, board and settings.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use botfield_firmware_core::{Decoder, Identity, Message};
use if_addrs::{IfAddr, Interface};

use super::hello_frame;

/// The number of times that the hello is broadcast.
const HELLO_COUNT: u32 = 3;
/// How long to listen for replies after each broadcast.
const REPLY_TIMEOUT: Duration = Duration::from_millis(200);

/// Broadcasts a hello to `port` on each of this computer's IPv4 networks, and returns the address
/// and identity of every robot that replies. It blocks for about 0.6 s.
pub fn broadcast(port: u16) -> BTreeMap<SocketAddr, Identity> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let networks: BTreeSet<Ipv4Addr> = interfaces.iter().filter_map(broadcast_address).collect();
    let mut found = BTreeMap::new();
    let Ok(socket) = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)) else { return found };
    // Reads time out early, so that the loop below ends close to `REPLY_TIMEOUT`.
    let _ = socket.set_broadcast(true).and(socket.set_read_timeout(Some(REPLY_TIMEOUT / 4)));
    let hello = hello_frame();
    for _ in 0..HELLO_COUNT {
        // A failed send is ignored, since a network that is down has no robots.
        networks.iter().for_each(|network| _ = socket.send_to(hello.bytes(), (*network, port)));
        let began = Instant::now();
        let mut buffer = [0; 256];
        while began.elapsed() < REPLY_TIMEOUT {
            if let Ok((length, robot)) = socket.recv_from(&mut buffer) {
                found.extend(
                    decode_identity(&mut Decoder::default(), &buffer[..length])
                        .map(|identity| (robot, identity)),
                );
            }
        }
    }
    found
}

/// Computes the broadcast address from the netmask. The one that Linux reports is wrong if the
/// address was added by `ip address add` without its `brd` option.
fn broadcast_address(interface: &Interface) -> Option<Ipv4Addr> {
    let IfAddr::V4(address) = &interface.addr else { return None };
    // A /31 or /32 network has no broadcast address.
    let has_neighbours = !interface.is_loopback() && !interface.is_p2p() && address.prefixlen < 31;
    has_neighbours.then(|| address.ip | !address.netmask)
}

/// Feeds `bytes` to the decoder, and returns the first identity message in them.
pub(super) fn decode_identity(decoder: &mut Decoder, bytes: &[u8]) -> Option<Identity> {
    let signing_key = None;
    bytes.iter().find_map(|byte| match decoder.push(*byte, signing_key)? {
        Message::Identity(identity) => Some(identity),
        _ => None,
    })
}

/// Returns the serial ports that are on USB.
pub fn usb_ports() -> Vec<PathBuf> {
    let ports = tokio_serial::available_ports().unwrap_or_default().into_iter();
    let is_usb = |port: &tokio_serial::SerialPortInfo| {
        matches!(port.port_type, tokio_serial::SerialPortType::UsbPort(_))
            || ["ttyACM", "ttyUSB"].iter().any(|kind| port.port_name.contains(kind))
    };
    ports.filter(is_usb).map(|port| port.port_name.into()).collect()
}
