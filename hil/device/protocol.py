"""The serial protocol's codes and frames; firmware/link is the board's end of it."""

import zlib
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from cobs import cobs

VERSION = 1
BAUD = 921_600
END_OF_FRAME = b"\0"
_CRC_SIZE = 4


class Command(IntEnum):
    HELLO = 0x01
    STATUS = 0x02
    DISARM = 0x03
    GET_CALIBRATION = 0x04
    HIL_BEGIN = 0x05
    HIL_ARM = 0x06
    HIL_STEP = 0x07
    # These act on the power stage, so their first value is the session's key.
    ARM = 0x08
    ARM_DUTY = 0x09
    ARM_VOLTAGE = 0x0A
    SET_VOLTAGE_LIMIT = 0x0B
    SET_CALIBRATION = 0x0C
    CHANGE_SET_POINT = 0x0D
    # These read what a board keeps.
    GET_SET_POINT = 0x0E
    GET_COUNTERS = 0x0F
    GET_EVENT = 0x10
    # The capture.
    START_CAPTURE = 0x11
    GET_CAPTURE = 0x12
    READ_CAPTURE = 0x13


class Reply(IntEnum):
    """The top bit sets these apart from commands, so neither end acts on its own echo."""

    DONE = 0x80
    DAMAGED = 0x81
    NO_SESSION = 0x82
    OUT_OF_ORDER = 0x83
    BAD_REQUEST = 0x84
    WRONG_KEY = 0x85
    WRONG_MODE = 0x86
    OUT_OF_RANGE = 0x87
    FLASH_FAILED = 0x88
    NOT_READY = 0x89


class ResetCause(IntEnum):
    UNKNOWN = 0
    POWER = 1
    PIN = 2
    WATCHDOG = 3
    SOFTWARE = 4


class Message(NamedTuple):
    code: int
    sequence: int
    values: list[int]


def encode(code: int, sequence: int, values: Iterable[int] = ()) -> bytes:
    """Return a message's frame. Values wrap to 32 bits, as differences of int32 must."""
    body = bytearray((code, sequence))
    for value in values:
        zigzag = ((value << 1) ^ -((value >> 31) & 1)) & 0xFFFFFFFF
        while zigzag >= 0x80:
            body.append(zigzag & 0x7F | 0x80)
            zigzag >>= 7
        body.append(zigzag)
    body += zlib.crc32(body).to_bytes(_CRC_SIZE, "little")
    return bytes(cobs.encode(body)) + END_OF_FRAME


def decode(frame: bytes) -> Message | None:
    """Return the message in a frame, given without its closing zero, or None if it is damaged."""
    try:
        data = cobs.decode(frame)
    except cobs.DecodeError:
        return None
    body, crc = data[:-_CRC_SIZE], data[-_CRC_SIZE:]
    if len(body) < 2 or zlib.crc32(body) != int.from_bytes(crc, "little"):
        return None
    values = []
    zigzag = shift = 0
    for byte in body[2:]:
        zigzag |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            values.append((zigzag >> 1) ^ -(zigzag & 1))
            zigzag = shift = 0
    return None if shift else Message(body[0], body[1], values)
