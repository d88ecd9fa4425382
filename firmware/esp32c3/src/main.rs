//! The firmware of a robot on an ESP32-C3. It sets up the hardware, and runs the control loop
//! beside the WiFi tasks. `docs/organiser/building.md` has the wiring, which suits a Seeed XIAO
//! ESP32C3.

#![no_std]
#![no_main]
#![deny(unsafe_code)]

mod monitored_interface;
mod pins;
mod wifi;

extern crate alloc;

use alloc::format;
use core::cell::RefCell;

use botfield_firmware_core::{BoardKind, Firmware, Outputs, RobotSettings, battery_millivolts};
use embassy_executor::Spawner;
use embassy_futures::join::join;
use embassy_time::{Duration, Instant, Ticker};
use esp_hal::analog::adc::{Adc, AdcCalCurve, AdcConfig, Attenuation};
use esp_hal::clock::CpuClock;
use esp_hal::ledc::Ledc;
use esp_hal::peripherals::ADC1;
use esp_hal::rng::Rng;
use esp_hal::timer::timg::{MwdtStage, TimerGroup};
use esp_hal::usb::usb_serial_jtag::UsbSerialJtag;
use esp_radio::wifi::WifiController;
use esp_storage::FlashStorage;
use pins::Pins;

esp_bootloader_esp_idf::esp_app_desc!();

/// The settings are in the last sector of the 4 MiB flash, which flashing a new image leaves alone.
const SETTINGS_ADDRESS: u32 = 0x3f_f000;
/// The watchdog's timeout while a motor runs, and while both are stopped. The longer one allows for
/// erasing a flash sector and for joining a network.
const WATCHDOG_TIMEOUTS_MS: [u64; 2] = [50, 3000];

fn now_ms() -> u32 {
    Instant::now().as_millis() as u32
}

#[esp_rtos::main]
async fn main(_spawner: Spawner) -> ! {
    let peripherals = esp_hal::init(esp_hal::Config::default().with_cpu_clock(CpuClock::max()));
    let mut ledc = Ledc::new(peripherals.LEDC);
    let timer = pins::pwm_timer(&mut ledc);
    let motors = [
        peripherals.GPIO4.into(),
        peripherals.GPIO5.into(),
        peripherals.GPIO7.into(),
        peripherals.GPIO10.into(),
    ];
    let mut pins = Pins::new(
        &ledc,
        &timer,
        motors,
        [peripherals.GPIO21.into(), peripherals.GPIO6.into(), peripherals.GPIO20.into()],
    );
    let mut adc_config = AdcConfig::new();
    let mut battery_pin = adc_config
        .enable_pin_with_cal::<_, AdcCalCurve<ADC1<'_>>>(peripherals.GPIO3, Attenuation::_11dB);
    let mut adc = Adc::new(peripherals.ADC1, adc_config);

    esp_alloc::heap_allocator!(size: 100 * 1024);
    esp_rtos::start(TimerGroup::new(peripherals.TIMG0).timer0, peripherals.FROM_CPU_INTR0);
    let (mut flash, mut stored) =
        (FlashStorage::new(peripherals.FLASH), [0; RobotSettings::STORED]);
    flash.read(SETTINGS_ADDRESS, &mut stored).expect("the flash has 4 MiB");
    let settings = RobotSettings::from_stored(&stored);
    let mut radio =
        WifiController::new(peripherals.WIFI, Default::default()).expect("the radio starts");
    // The boot number is drawn next, and `Rng` is truly random only while the radio is on.
    wifi::configure(&mut radio, &settings.network);
    let robot = RefCell::new(Firmware::new(BoardKind::Esp32C3, Rng::new().random(), settings));

    let (mut usb, mut watchdog) =
        (UsbSerialJtag::new(peripherals.USB_DEVICE), TimerGroup::new(peripherals.TIMG1).wdt);
    let control_loop = async {
        let mut ticker = Ticker::every(Duration::from_millis(1));
        watchdog.enable();
        loop {
            ticker.next().await;
            let mut robot = robot.borrow_mut();
            let reply = core::iter::from_fn(|| usb.read_byte().ok())
                .take(256)
                .find_map(|byte| robot.receive(byte, now_ms()));
            let (outputs, unsaved) = (robot.outputs(now_ms()), robot.take_unsaved());
            let outputs = if unsaved.is_some() { Outputs::default() } else { outputs };
            pins.set(outputs);
            let timeout_ms =
                WATCHDOG_TIMEOUTS_MS[usize::from(outputs.left == 0 && outputs.right == 0)];
            watchdog
                .set_timeout(MwdtStage::Stage0, esp_hal::time::Duration::from_millis(timeout_ms));
            watchdog.feed();
            if let Some(stored) = unsaved {
                flash.write(SETTINGS_ADDRESS, &stored).expect("the flash can be written");
            }
            if let Ok(pin_mv) = adc.read_oneshot(&mut battery_pin) {
                robot.sensors.battery_mv = battery_millivolts(pin_mv);
            }
            if let Some(frame) = reply {
                send_over_usb(&mut usb, frame.bytes());
            } else if let Some(status) = robot.take_notice(now_ms()) {
                send_over_usb(&mut usb, format!("{status}\r\n").as_bytes());
            }
            // Only a restart recovers the radio's lost send slots. See `monitored_interface`.
            if robot.needs_restart(now_ms()) {
                esp_hal::system::software_reset();
            }
        }
    };
    join(control_loop, wifi::serve(radio, &robot)).await.1
}

/// Sends what fits and drops the rest, so that a host that doesn't read can't block the loop.
fn send_over_usb(usb: &mut UsbSerialJtag<'_, esp_hal::Blocking>, bytes: &[u8]) {
    let _ = bytes.iter().try_for_each(|byte| usb.write_byte_nb(*byte));
    let _ = usb.flush_tx_nb();
}

/// Resets the chip. That releases the pins, and the motor driver's resistors turn the motors off.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    esp_hal::system::software_reset()
}
