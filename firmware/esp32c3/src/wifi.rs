//! Keeps the robot on its WiFi network, and passes UDP datagrams to it and its replies back.

use core::cell::{Cell, RefCell};

use botfield_firmware_core::{Firmware, JoinFailure, Network, RadioState, UDP_PORT};
use embassy_futures::join::join3;
use embassy_futures::{poll_once, yield_now};
use embassy_net::udp::{PacketMetadata, UdpSocket};
use embassy_net::{Config, DhcpConfig, Stack, StackResources};
use embassy_time::{Duration, Timer, with_timeout};
use esp_hal::rng::Rng;
use esp_radio::wifi::sta::StationConfig;
use esp_radio::wifi::{
    self, AuthenticationMethodConfig, ConnectionError, DisconnectReason, PowerSaveMode,
    WifiController, WifiError,
};

use crate::monitored_interface::MonitoredInterface;
use crate::now_ms;

const JOIN_TIMEOUT: Duration = Duration::from_secs(10);
/// The transmit power, in quarters of a dBm. The default of 20 is too weak for a hall, and some
/// boards fail to join above 65.
const TX_POWER: i8 = 60;

/// Sets the radio's network, turns its power saving off, and sets its transmit power.
pub fn configure(radio: &mut WifiController<'_>, Network { ssid, password }: &Network) {
    let authentication = match password.bytes().try_into() {
        Ok(secret) if !password.bytes().is_empty() => {
            AuthenticationMethodConfig::Wpa2Personal(secret)
        }
        _ => AuthenticationMethodConfig::Open,
    };
    let station = StationConfig::default().with_ssid(ssid.bytes().try_into().unwrap_or_default());
    // If the radio rejects these settings it never joins, and they can be corrected over USB.
    let _ = radio.set_config(&wifi::Config::Station(station.with_authentication(authentication)));
    // Sleeping between beacons would delay commands by hundreds of milliseconds.
    let _ = radio.set_power_saving(PowerSaveMode::None);
    let _ = radio.set_max_tx_power(TX_POWER);
}

/// Runs the network stack, the connection and the UDP socket for ever.
pub async fn serve(radio: WifiController<'_>, robot: &RefCell<Firmware>) -> ! {
    let (mut dhcp, mut resources) = (DhcpConfig::default(), StackResources::<2>::new());
    let name = robot.borrow().settings().name;
    dhcp.hostname = core::str::from_utf8(name.bytes())
        .ok()
        .filter(|name| !name.is_empty())
        .and_then(|name| name.try_into().ok());
    let had_free_slot = Cell::new(true);
    let (stack, mut runner) = embassy_net::new(
        MonitoredInterface::station(&had_free_slot),
        Config::dhcpv4(dhcp),
        &mut resources,
        Rng::new().random().into(),
    );
    join3(runner.run(), stay_joined(radio, stack, &had_free_slot, robot), serve_udp(stack, robot))
        .await
        .0
}

/// Reports the radio's state to the robot, and rejoins when the link drops or the network changes.
async fn stay_joined(
    mut radio: WifiController<'_>,
    stack: Stack<'_>,
    had_free_slot: &Cell<bool>,
    robot: &RefCell<Firmware>,
) {
    let (mut network, mut failure) = (robot.borrow().settings().network, None);
    loop {
        let state = if radio.is_connected() {
            let address = stack.config_v4().map(|config| config.address.address());
            RadioState::Associated { address, can_send: had_free_slot.take() }
        } else {
            RadioState::Disconnected(failure.take())
        };
        robot.borrow_mut().observe_radio(&network, state, now_ms());
        robot.borrow_mut().sensors.signal_dbm = radio.rssi().map_or(0, |dbm| dbm as i8);

        let wanted = robot.borrow().settings().network;
        if wanted != network {
            let _ = with_timeout(JOIN_TIMEOUT, radio.disconnect_async()).await;
            network = wanted;
            configure(&mut radio, &network);
        }
        if !radio.is_connected() && !network.ssid.bytes().is_empty() {
            failure = join(&mut radio).await.err();
        }
        Timer::after_millis(250).await;
    }
}

/// Makes one attempt to join the configured network.
async fn join(radio: &mut WifiController<'_>) -> Result<(), JoinFailure> {
    let Ok(outcome) = with_timeout(JOIN_TIMEOUT, radio.connect_async()).await else {
        // The radio takes no new attempt until this one is cancelled.
        let _ = with_timeout(JOIN_TIMEOUT, radio.disconnect_async()).await;
        return Err(JoinFailure::Refused);
    };
    outcome.map(drop).map_err(|error| match error {
        ConnectionError::Failed(info) => join_failure_of(info.reason),
        ConnectionError::WifiError(WifiError::InvalidSsid) => JoinFailure::NotFound,
        ConnectionError::WifiError(WifiError::InvalidPassword) => JoinFailure::Password,
        _ => JoinFailure::Refused,
    })
}

fn join_failure_of(reason: DisconnectReason) -> JoinFailure {
    use DisconnectReason::*;
    match reason {
        NoAccessPointFound | NoAccessPointFoundInRssiThreshold => JoinFailure::NotFound,
        FourWayHandshakeTimeout | HandshakeTimeout | MicFailure | AuthenticationFailed => {
            JoinFailure::Password
        }
        NoAccessPointFoundWithCompatibleSecurity
        | NoAccessPointFoundInAuthmodeThreshold
        | GroupCipherInvalid
        | PairwiseCipherInvalid
        | AkmpInvalid
        | UnsupportedRsnIeVersion
        | InvalidRsnIeCapabilities
        | _802_1xAuthenticationFailed
        | CipherSuiteRejected
        | BadCipherOrAkm => JoinFailure::Security,
        _ => JoinFailure::Refused,
    }
}

/// Passes each datagram to the robot, and sends its reply to the sender.
async fn serve_udp(stack: Stack<'_>, robot: &RefCell<Firmware>) {
    let ([mut rx_metadata, mut tx_metadata], [mut rx_buffer, mut tx_buffer]) =
        ([[PacketMetadata::EMPTY; 16]; 2], [[0; 1024]; 2]);
    let mut socket =
        UdpSocket::new(stack, &mut rx_metadata, &mut rx_buffer, &mut tx_metadata, &mut tx_buffer);
    socket.bind(UDP_PORT).expect("the port is free");
    let mut datagram = [0; 128];
    loop {
        if let Ok((length, sender)) = socket.recv_from(&mut datagram).await {
            let reply = robot.borrow_mut().receive_datagram(&datagram[..length], now_ms());
            let sent = reply.map(|frame| poll_once(socket.send_to(frame.bytes(), sender.endpoint)));
            // A reply to an address that is gone never leaves, and the queue fills up behind it.
            // Reopening the socket empties the queue.
            if sent.is_some_and(|sent| sent.is_pending()) {
                socket.close();
                socket.bind(UDP_PORT).expect("the port is free");
            }
        }
        // Yielding keeps a flood of datagrams from starving the control loop.
        yield_now().await;
    }
}
