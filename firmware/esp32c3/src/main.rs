//! A robot on an ESP32-C3. `docs/organiser/building.md` has its wiring, which suits a Seeed XIAO ESP32C3.

#![no_std]
#![no_main]
#![deny(unsafe_code)]

mod interface;
mod pins;
mod wifi;

extern crate alloc;

use alloc::format;
use core::cell::RefCell;

use botfield_firmware_core::{Board, Outputs, Robot, Settings, battery_millivolts};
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

/// The last sector of 4 MiB, which flashing a new image leaves alone.
const SETTINGS_ADDRESS: u32 = 0x3f_f000;
/// Milliseconds. With the motors stopped it allows for erasing a sector and for joining a network.
const WATCHDOG: [u64; 2] = [50, 3000];

fn now_ms() -> u32 {
    Instant::now().as_millis() as u32
}

#[esp_rtos::main]
async fn main(_spawner: Spawner) -> ! {
    let chip = esp_hal::init(esp_hal::Config::default().with_cpu_clock(CpuClock::max()));
    let mut ledc = Ledc::new(chip.LEDC);
    let timer = pins::pwm_timer(&mut ledc);
    let motors = [chip.GPIO4.into(), chip.GPIO5.into(), chip.GPIO7.into(), chip.GPIO10.into()];
    let mut pins = Pins::new(
        &ledc,
        &timer,
        motors,
        [chip.GPIO21.into(), chip.GPIO6.into(), chip.GPIO20.into()],
    );
    let mut converter = AdcConfig::new();
    let mut battery =
        converter.enable_pin_with_cal::<_, AdcCalCurve<ADC1<'_>>>(chip.GPIO3, Attenuation::_11dB);
    let mut converter = Adc::new(chip.ADC1, converter);

    esp_alloc::heap_allocator!(size: 100 * 1024);
    esp_rtos::start(TimerGroup::new(chip.TIMG0).timer0, chip.FROM_CPU_INTR0);
    let (mut flash, mut stored) = (FlashStorage::new(chip.FLASH), [0; Settings::STORED]);
    flash.read(SETTINGS_ADDRESS, &mut stored).expect("the flash has 4 MiB");
    let settings = Settings::from_stored(&stored);
    let mut radio = WifiController::new(chip.WIFI, Default::default()).expect("the radio starts");
    // The generator is truly random only while the radio is on.
    wifi::configure(&mut radio, &settings.network);
    let robot = RefCell::new(Robot::new(Board::Esp32C3, Rng::new().random(), settings));

    let (mut usb, mut watchdog) =
        (UsbSerialJtag::new(chip.USB_DEVICE), TimerGroup::new(chip.TIMG1).wdt);
    let drive = async {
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
            let patience = WATCHDOG[usize::from(outputs.left == 0 && outputs.right == 0)];
            watchdog.set_timeout(MwdtStage::Stage0, esp_hal::time::Duration::from_millis(patience));
            watchdog.feed();
            if let Some(stored) = unsaved {
                flash.write(SETTINGS_ADDRESS, &stored).expect("the flash can be written");
            }
            if let Ok(pin_mv) = converter.read_oneshot(&mut battery) {
                robot.sensors.battery_mv = battery_millivolts(pin_mv);
            }
            if let Some(frame) = reply {
                send(&mut usb, frame.bytes());
            } else if let Some(status) = robot.take_notice(now_ms()) {
                send(&mut usb, format!("{status}\r\n").as_bytes());
            }
            // Only a restart gives the radio's driver its lost send slots back.
            if robot.needs_restart(now_ms()) {
                esp_hal::system::software_reset();
            }
        }
    };
    join(drive, wifi::serve(radio, &robot)).await.1
}

/// A host that doesn't read must not hold up the loop, so what doesn't fit is dropped.
fn send(usb: &mut UsbSerialJtag<'_, esp_hal::Blocking>, bytes: &[u8]) {
    let _ = bytes.iter().try_for_each(|byte| usb.write_byte_nb(*byte));
    let _ = usb.flush_tx_nb();
}

/// A reset lets go of the pins, and the driver's own resistors then turn the motors off.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    esp_hal::system::software_reset()
}
