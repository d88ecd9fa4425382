//! Wraps the radio's network interface, to detect when it can no longer send.
//!
//! esp-radio has three send slots, and doesn't free the one that is in use when the link drops.
//! With all three lost it stays on the network, but neither sends nor receives.

use core::cell::Cell;
use core::task::Context;

use embassy_net::driver::{Capabilities, Driver, HardwareAddress, LinkState};
use esp_radio::wifi::Interface;

/// A WiFi interface that records whether it has had a free send slot.
pub struct MonitoredInterface<'a> {
    interface: Interface,
    /// This is set whenever a slot is seen to be free. Whoever reads it clears it.
    had_free_slot: &'a Cell<bool>,
}

impl<'a> MonitoredInterface<'a> {
    pub fn station(had_free_slot: &'a Cell<bool>) -> Self {
        Self { interface: Interface::station(), had_free_slot }
    }
}

impl Driver for MonitoredInterface<'_> {
    type RxToken<'a>
        = <Interface as Driver>::RxToken<'a>
    where
        Self: 'a;
    type TxToken<'a>
        = <Interface as Driver>::TxToken<'a>
    where
        Self: 'a;

    fn receive(&mut self, cx: &mut Context<'_>) -> Option<(Self::RxToken<'_>, Self::TxToken<'_>)> {
        // The stack calls this at every poll. A token that is dropped unused takes no slot.
        if Driver::transmit(&mut self.interface, cx).is_some() {
            self.had_free_slot.set(true);
        }
        Driver::receive(&mut self.interface, cx)
    }

    fn transmit(&mut self, cx: &mut Context<'_>) -> Option<Self::TxToken<'_>> {
        Driver::transmit(&mut self.interface, cx)
    }

    fn link_state(&mut self, cx: &mut Context<'_>) -> LinkState {
        Driver::link_state(&mut self.interface, cx)
    }

    fn capabilities(&self) -> Capabilities {
        Driver::capabilities(&self.interface)
    }

    fn hardware_address(&self) -> HardwareAddress {
        Driver::hardware_address(&self.interface)
    }
}
