//! Drivers for the Uno's ATmega328P at 16 MHz: its clock, serial port, watchdog, ADC and EEPROM.
//! The registers' names and addresses are those of the datasheet's register summary.

use core::arch::asm;
use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::SeqCst;

/// The memory address of an 8-bit hardware register.
#[derive(Clone, Copy)]
pub struct Register(usize);

pub const PINB: Register = Register(0x23);
pub const DDRB: Register = Register(0x24);
pub const PORTB: Register = Register(0x25);
pub const DDRD: Register = Register(0x2a);
pub const PORTD: Register = Register(0x2b);
pub const GPIOR0: Register = Register(0x3e);
const EECR: Register = Register(0x3f);
const EEDR: Register = Register(0x40);
const EEARL: Register = Register(0x41);
const EEARH: Register = Register(0x42);
const TCCR0A: Register = Register(0x44);
const TCCR0B: Register = Register(0x45);
const OCR0A: Register = Register(0x47);
const SMCR: Register = Register(0x53);
const MCUSR: Register = Register(0x54);
const SREG: Register = Register(0x5f);
const TIMSK0: Register = Register(0x6e);
pub const TIMSK2: Register = Register(0x70);
const ADCL: Register = Register(0x78);
const ADCH: Register = Register(0x79);
const ADCSRA: Register = Register(0x7a);
const ADMUX: Register = Register(0x7c);
pub const TCCR2A: Register = Register(0xb0);
pub const TCCR2B: Register = Register(0xb1);
pub const OCR2A: Register = Register(0xb3);
pub const OCR2B: Register = Register(0xb4);
const UCSR0A: Register = Register(0xc0);
const UCSR0B: Register = Register(0xc1);
const UCSR0C: Register = Register(0xc2);
const UBRR0L: Register = Register(0xc4);
const UBRR0H: Register = Register(0xc5);
const UDR0: Register = Register(0xc6);

const INTERRUPTS_ENABLED: u8 = 1 << 7;
const EEPROM_READ: u8 = 1 << 0;
const EEPROM_BUSY: u8 = 1 << 1;
const ADC_BUSY: u8 = 1 << 6;
const READY_TO_SEND: u8 = 1 << 5;

impl Register {
    pub fn get(self) -> u8 {
        // SAFETY: every `Register` holds the address of one of this chip's registers.
        unsafe { (self.0 as *const u8).read_volatile() }
    }

    pub fn set(self, value: u8) {
        // SAFETY: every `Register` holds the address of one of this chip's registers.
        unsafe { (self.0 as *mut u8).write_volatile(value) }
    }

    /// Sets or clears `bits`. Interrupts are held off meanwhile, because a handler's write to the
    /// same register would otherwise be undone.
    pub fn set_bits(self, bits: u8, on: bool) {
        let status = SREG.get();
        // SAFETY: it only delays interrupts.
        unsafe { asm!("cli") }
        self.set(if on { self.get() | bits } else { self.get() & !bits });
        if status & INTERRUPTS_ENABLED != 0 {
            // SAFETY: interrupts were enabled before.
            unsafe { asm!("sei") }
        }
    }
}

// Interrupts share only single bytes with the main loop, which this chip reads and writes whole.
static MILLISECONDS: [AtomicU8; 4] = [const { AtomicU8::new(0) }; 4];
static RX_BUFFER: [AtomicU8; 128] = [const { AtomicU8::new(0) }; 128];
static RX_WRITE_COUNT: AtomicU8 = AtomicU8::new(0);
static RX_READ_COUNT: AtomicU8 = AtomicU8::new(0);

/// Starts the watchdog, the millisecond clock and the serial port, and enables interrupts.
pub fn init() {
    MCUSR.set(0);
    // SAFETY: the datasheet's timed sequence, with interrupts still off. WDTCSR gets WDCE and WDE,
    // and then WDE with a timeout of 64 ms.
    unsafe { asm!("wdr", "sts 0x60, {0}", "sts 0x60, {1}", in(reg) 0x18u8, in(reg) 0x0au8) }
    // Timer 0 interrupts every 250 counts of 16 MHz / 64, which is every millisecond.
    TCCR0A.set(0b10);
    TCCR0B.set(0b011);
    OCR0A.set(249);
    TIMSK0.set(0b10);
    // The serial port runs at 115200 baud in double-speed mode, with 8 data bits. It interrupts for
    // each byte that arrives.
    UCSR0A.set(0b10);
    UBRR0H.set(0);
    UBRR0L.set(16);
    UCSR0C.set(0b110);
    UCSR0B.set(0b1001_1000);
    // Sleep in idle mode, in which the timers and the serial port run on.
    SMCR.set(1);
    // SAFETY: every interrupt that is enabled has its handler.
    unsafe { asm!("sei") }
}

/// Handles timer 0's interrupt, by adding one to the little-endian millisecond counter.
#[unsafe(no_mangle)]
extern "avr-interrupt" fn __vector_14() {
    for byte in &MILLISECONDS {
        let next = byte.load(SeqCst).wrapping_add(1);
        byte.store(next, SeqCst);
        if next != 0 {
            break;
        }
    }
}

/// Handles a byte that has arrived on the serial port. If the buffer is full the byte is lost, and
/// its frame then fails its checksum.
#[unsafe(no_mangle)]
extern "avr-interrupt" fn __vector_18() {
    let (byte, written) = (UDR0.get(), RX_WRITE_COUNT.load(SeqCst));
    if usize::from(written.wrapping_sub(RX_READ_COUNT.load(SeqCst))) < RX_BUFFER.len() {
        RX_BUFFER[usize::from(written) % RX_BUFFER.len()].store(byte, SeqCst);
        RX_WRITE_COUNT.store(written.wrapping_add(1), SeqCst);
    }
}

/// Returns the milliseconds since [`init`].
pub fn now_ms() -> u32 {
    loop {
        let bytes = MILLISECONDS.each_ref().map(|byte| byte.load(SeqCst));
        // If the low byte has changed, the timer interrupted the read, which is then repeated.
        if bytes[0] == MILLISECONDS[0].load(SeqCst) {
            return u32::from_le_bytes(bytes);
        }
    }
}

/// Returns the oldest received byte that has not been read.
pub fn serial_read() -> Option<u8> {
    let read =
        Some(RX_READ_COUNT.load(SeqCst)).filter(|read| *read != RX_WRITE_COUNT.load(SeqCst))?;
    let byte = RX_BUFFER[usize::from(read) % RX_BUFFER.len()].load(SeqCst);
    RX_READ_COUNT.store(read.wrapping_add(1), SeqCst);
    Some(byte)
}

/// Sends `bytes`, and blocks until the serial port has taken the last one.
pub fn serial_write(bytes: &[u8]) {
    for byte in bytes {
        while UCSR0A.get() & READY_TO_SEND == 0 {}
        UDR0.set(*byte);
    }
}

/// Sleeps until the next millisecond or serial byte. The motors' interrupts don't end the sleep.
pub fn sleep_until_event() {
    let tick = MILLISECONDS[0].load(SeqCst);
    while RX_READ_COUNT.load(SeqCst) == RX_WRITE_COUNT.load(SeqCst)
        && MILLISECONDS[0].load(SeqCst) == tick
    {
        // SAFETY: it changes no state.
        unsafe { asm!("sleep") }
    }
}

pub fn feed_watchdog() {
    // SAFETY: the instruction only resets the watchdog's timer.
    unsafe { asm!("wdr") }
}

/// If the ADC has finished a conversion, returns its millivolts and starts the next on `channel`.
pub fn read_adc_millivolts(channel: u8) -> Option<u16> {
    (ADCSRA.get() & ADC_BUSY == 0).then(|| {
        let steps = u16::from_le_bytes([ADCL.get(), ADCH.get()]);
        // The ADC's reference is the 5 V supply, and its clock is 16 MHz / 128.
        ADMUX.set(0b0100_0000 | channel);
        ADCSRA.set(0b1000_0111 | ADC_BUSY);
        (u32::from(steps) * 5000 / 1024) as u16
    })
}

fn read_eeprom_byte(address: usize) -> u8 {
    while EECR.get() & EEPROM_BUSY != 0 {}
    EEARH.set((address >> 8) as u8);
    EEARL.set(address as u8);
    EECR.set(EEPROM_READ);
    EEDR.get()
}

/// Returns the first `N` bytes of the EEPROM.
pub fn read_eeprom<const N: usize>() -> [u8; N] {
    core::array::from_fn(read_eeprom_byte)
}

/// Writes `bytes` to the start of the EEPROM. It blocks for 3.4 ms for each byte that differs.
pub fn write_eeprom(bytes: &[u8]) {
    for (_, byte) in
        bytes.iter().enumerate().filter(|(address, byte)| read_eeprom_byte(*address) != **byte)
    {
        feed_watchdog();
        EEDR.set(*byte);
        // SAFETY: the datasheet's timed sequence, EEMPE and then EEPE, which no interrupt may split.
        unsafe { asm!("cli", "sbi 0x1f, 2", "sbi 0x1f, 1", "sei") }
    }
    while EECR.get() & EEPROM_BUSY != 0 {}
}
