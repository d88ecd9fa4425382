//! Gives a robot arbitrary packets, raw or with a good checksum, over its cable or over the air.

#![no_main]

use botfield_firmware_core::{
    BoardKind, Decoder, FULL_POWER, Firmware, Key, LinkFrame, Outputs, RobotSettings,
};

const CHECKSUM: crc::Crc<u16> = crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740);

libfuzzer_sys::fuzz_target!(|packets: Vec<(u8, bool, &[u8])>| {
    let settings = RobotSettings { key: Some(Key([7; 16])), ..RobotSettings::default() };
    let [mut on_cable, mut on_air] = [(); 2].map(|()| Firmware::new(BoardKind::Other, 0, settings));
    let (mut decoder, mut now_ms) = (Decoder::default(), u32::MAX - 100);
    for (elapsed, is_framed, bytes) in packets {
        let contents = [bytes, &CHECKSUM.checksum(bytes).to_le_bytes()].concat();
        let packet = if is_framed {
            [&[0], &cobs::encode_vec(&contents)[..], &[0]].concat()
        } else {
            bytes.to_vec()
        };
        now_ms = now_ms.wrapping_add(elapsed.into());

        on_air.receive_datagram(&packet, now_ms);
        assert_eq!((on_air.outputs(now_ms), on_air.settings()), (Outputs::default(), &settings));

        for byte in packet {
            on_cable.receive(byte, now_ms);
            if let Some(message) = decoder.push(byte, None) {
                let again = LinkFrame::new(&message, None);
                assert_eq!(
                    again.bytes().iter().find_map(|byte| decoder.push(*byte, None)),
                    Some(message)
                );
            }
        }
        let Outputs { left, right, .. } = on_cable.outputs(now_ms);
        assert!(left.abs() <= FULL_POWER && right.abs() <= FULL_POWER);
        assert_eq!(
            &RobotSettings::from_stored(&on_cable.settings().to_stored()),
            on_cable.settings()
        );
    }
    assert_eq!(on_cable.outputs(now_ms.wrapping_add(250)), Outputs::default());
});
