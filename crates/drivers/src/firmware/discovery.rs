//! Finds robots whose address isn't known.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use botfield_firmware_core::{Decoder, Frame, Identity, Message};
use if_addrs::{IfAddr, Interface};

const GREETINGS: u32 = 3;
const LISTENING: Duration = Duration::from_millis(200);

/// Who answers a greeting to all on each network that this computer is on.
pub fn broadcast(port: u16) -> BTreeMap<SocketAddr, Identity> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let networks: BTreeSet<Ipv4Addr> = interfaces.iter().filter_map(broadcast_address).collect();
    let mut found = BTreeMap::new();
    let Ok(socket) = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)) else { return found };
    let _ = socket.set_broadcast(true).and(socket.set_read_timeout(Some(LISTENING / 4)));
    for _ in 0..GREETINGS {
        // A network that is down has no robots.
        networks.iter().for_each(|all| {
            _ = socket.send_to(Frame::new(&Message::Hello, None).bytes(), (*all, port))
        });
        let (began, mut block) = (Instant::now(), [0; 256]);
        while began.elapsed() < LISTENING {
            if let Ok((length, robot)) = socket.recv_from(&mut block) {
                found.extend(
                    identity_in(&mut Decoder::default(), &block[..length])
                        .map(|identity| (robot, identity)),
                );
            }
        }
    }
    found
}

/// It is computed from the mask, since an address that was added without `brd` reports itself.
fn broadcast_address(interface: &Interface) -> Option<Ipv4Addr> {
    let IfAddr::V4(address) = &interface.addr else { return None };
    let has_neighbours = !interface.is_loopback() && !interface.is_p2p() && address.prefixlen < 31;
    has_neighbours.then(|| address.ip | !address.netmask)
}

pub(super) fn identity_in(decoder: &mut Decoder, bytes: &[u8]) -> Option<Identity> {
    bytes.iter().find_map(|byte| match decoder.push(*byte, None)? {
        Message::Identity(identity) => Some(identity),
        _ => None,
    })
}

/// The serial ports that are on USB.
pub fn usb_ports() -> Vec<PathBuf> {
    let ports = tokio_serial::available_ports().unwrap_or_default().into_iter();
    let is_usb = |port: &tokio_serial::SerialPortInfo| {
        matches!(port.port_type, tokio_serial::SerialPortType::UsbPort(_))
            || ["ttyACM", "ttyUSB"].iter().any(|kind| port.port_name.contains(kind))
    };
    ports.filter(is_usb).map(|port| port.port_name.into()).collect()
}
