"""The robot's side of the wire format on a serial link, as docs/reference/wire.md gives it."""

from __future__ import annotations

import binascii
import struct

COMMAND, REPORT, HELLO, IDENTITY, CHANGE = range(1, 6)
OBEYED, REPEATED, STALE = range(3)
COMMAND_FIELDS = struct.Struct("<BHIIhhB")
REPORT_FIELDS = struct.Struct("<BHIIBHbHH")
STAMP_FIELDS = struct.Struct("<II")
MOTOR_FIELDS = struct.Struct("<BbH")
OLDEST_STAMP_MS, NEWEST_STAMP_MS = 200, -30
LIFETIME, LIFETIME_FROM_STAMP = 0.25, 0.3


def _checksum(payload: bytes) -> bytes:
    return binascii.crc_hqx(payload, 0xFFFF).to_bytes(2, "little")


def encode(payload: bytes) -> bytes:
    """A frame. No payload is long enough to need COBS's blocks of 254 bytes."""
    blocks = (payload + _checksum(payload)).split(b"\0")
    return b"\0" + b"".join([bytes([len(block) + 1]) + block for block in blocks]) + b"\0"


def decode(stuffed: bytes) -> bytes | None:
    """The payload of what lies between two zero bytes, or None if it is damaged."""
    blocks, at = [], 0
    while at < len(stuffed):
        blocks.append(stuffed[at + 1 : at + stuffed[at]])
        at += stuffed[at]
    data = b"\0".join(blocks)
    whole = at == len(stuffed) and len(data) > 2 and _checksum(data[:-2]) == data[-2:]
    return data[:-2] if whole else None


class Board:
    """A robot's firmware: it answers frames, and turns commands into the driver's powers."""

    def __init__(self, name: str, boot: int, uptime: float) -> None:
        self.name = name.encode()
        self.powers = [0.0, 0.0]
        self._boot, self._uptime = boot, uptime
        self._flags, self._trim, self._ramp_ms = 0, 0, 40
        self._targets = [0.0, 0.0]
        self._sequence = self._obeyed = self._dropped = self._changes = 0
        self._obeyed_at = self._expires = -1.0
        self._unfinished = b""

    def receive(self, data: bytes, now: float, volts: float) -> bytes:
        """Takes bytes from the link, and returns those of the answers."""
        *frames, self._unfinished = (self._unfinished + data).split(b"\0")
        return b"".join([self._answer(decode(frame), now, volts) for frame in frames if frame])

    def step(self, now: float, seconds: float) -> list[float]:
        """The driver's two powers for the next moment, after expiry and the ramp."""
        targets = self._targets if now < self._expires else [0.0, 0.0]
        if targets != self.powers:
            rise = 1000 * seconds / self._ramp_ms if self._ramp_ms else 1.0
            self.powers = [
                min(target, max(power, 0.0) + rise)
                if target > 0
                else max(target, min(power, 0.0) - rise)
                for power, target in zip(self.powers, targets)
            ]
        return self.powers

    def clock_ms(self, now: float) -> int:
        return int((now + self._uptime) * 1000) % 2**32

    def _age(self, boot: int, stamp_ms: int, now: float) -> float | None:
        """A stamp's age, or None if it must be refused."""
        age_ms = (self.clock_ms(now) - stamp_ms + 2**31) % 2**32 - 2**31
        fresh = boot == self._boot and NEWEST_STAMP_MS <= age_ms <= OLDEST_STAMP_MS
        return age_ms / 1000 if fresh else None

    def _answer(self, payload: bytes | None, now: float, volts: float) -> bytes:
        if payload and payload[0] == COMMAND and len(payload) >= COMMAND_FIELDS.size:
            return encode(self._obey(payload, now, volts))
        if payload and payload[0] == CHANGE and len(payload) > 2 + STAMP_FIELDS.size:
            self._change(payload, now)
        elif not payload or payload[0] != HELLO:
            self._dropped += 1
            return b""
        # Protocol 1, firmware 1.0.0, a board of the kind "other", and no key.
        head = struct.pack("<6BHB", IDENTITY, 1, 1, 0, 0, 0, 0, self._changes % 256)
        motors = MOTOR_FIELDS.pack(self._flags, self._trim, self._ramp_ms)
        return encode(head + motors + bytes([len(self.name)]) + self.name)

    def _obey(self, payload: bytes, now: float, volts: float) -> bytes:
        _, sequence, boot, stamp_ms, left, right, _ = COMMAND_FIELDS.unpack_from(payload)
        age = self._age(boot, stamp_ms, now)
        in_order = 1 <= (sequence - self._sequence) % 2**16 < 2**15
        if age is None:
            status = STALE
        elif not in_order and now - self._obeyed_at < LIFETIME:
            status = REPEATED
        else:
            status = OBEYED
            self._sequence, self._obeyed_at = sequence, now
            self._obeyed += 1
            self._expires = now + min(LIFETIME, LIFETIME_FROM_STAMP - age)
            self._targets = self._wired(left / 1000, right / 1000)
        stamp = self._boot, self.clock_ms(now)
        counts = self._obeyed % 2**16, self._dropped % 2**16
        return REPORT_FIELDS.pack(REPORT, sequence, *stamp, status, round(volts * 1000), 0, *counts)

    def _wired(self, left: float, right: float) -> list[float]:
        left = max(-1.0, min(1.0, left)) * (1 - max(self._trim, 0) / 100)
        right = max(-1.0, min(1.0, right)) * (1 + min(self._trim, 0) / 100)
        powers = [-left if self._flags & 2 else left, -right if self._flags & 4 else right]
        return powers[::-1] if self._flags & 1 else powers

    def _change(self, payload: bytes, now: float) -> None:
        boot, stamp_ms = STAMP_FIELDS.unpack_from(payload, 1)
        setting, value = payload[1 + STAMP_FIELDS.size], payload[2 + STAMP_FIELDS.size :]
        if self._age(boot, stamp_ms, now) is None:
            return
        if setting == 1:
            self.name = value[1 : 1 + value[0]]
        elif setting == 2 and len(value) >= MOTOR_FIELDS.size:
            self._flags, self._trim, self._ramp_ms = MOTOR_FIELDS.unpack_from(value)
        else:
            return
        self._changes += 1
