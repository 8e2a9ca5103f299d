"""The UART bootloader in every STM32's ROM, from the host's side.

Follows AN3155, "USART protocol used in the STM32 bootloader".
"""

from enum import IntEnum
from functools import reduce
from operator import xor

import serial

from mpptgen.hil.device.ports import LinkError, unplugged

BAUD = 115_200  # the highest that the bootloader is specified to detect
SYNC, ACK, NACK = b"\x7f", b"\x79", b"\x1f"
BLOCK_BYTES = 256
POLL_S = 0.1  # the port's read timeout

_REPLY_POLLS = 20
_ERASE_POLLS = 150


class Opcode(IntEnum):
    GET = 0x00
    GET_VERSION = 0x01
    GET_ID = 0x02
    READ = 0x11
    GO = 0x21
    WRITE = 0x31
    ERASE = 0x44  # "Extended Erase", with two bytes a page


class Refused(LinkError):
    """The bootloader answered with a NACK."""


def checksum(data: bytes) -> int:
    """The XOR of the bytes; a lone byte is followed by its complement instead."""
    return reduce(xor, data, 0xFF if len(data) == 1 else 0)


class Bootloader:
    def __init__(self, port: serial.Serial) -> None:
        self._port = port

    def synchronise(self) -> bool:
        """Bring the bootloader to the start of a command. False if there is none on the port."""
        for _ in range(2):
            for _ in range(2):  # one that has seen a sync before takes two for a bad command
                self._write(SYNC)
                if self._read_some(1) in (ACK, NACK):
                    return True
            # An earlier attempt may have broken off inside a block: fill that up, to a NACK.
            self._write(SYNC * (BLOCK_BYTES + 2))
            self._read_some(2 * BLOCK_BYTES)
        return False

    def chip_id(self) -> int:
        self._command(Opcode.GET_ID)
        chip_id = self._read(self._read(1)[0] + 1)
        self._expect_ack("name the chip")
        return int.from_bytes(chip_id)

    def read(self, address: int, size: int) -> bytes:
        self._command(Opcode.READ, address)
        self._send(bytes([size - 1]), f"read at {address:#010x}")
        return self._read(size)

    def write(self, address: int, block: bytes) -> None:
        self._command(Opcode.WRITE, address)
        self._send(bytes([len(block) - 1]) + block, f"write at {address:#010x}")

    def erase(self, pages: range) -> None:
        self._command(Opcode.ERASE)
        numbers = b"".join(number.to_bytes(2) for number in (len(pages) - 1, *pages))
        self._send(numbers, "erase the flash", _ERASE_POLLS)

    def go(self, address: int) -> None:
        self._command(Opcode.GO, address)

    def _command(self, opcode: Opcode, address: int | None = None) -> None:
        self._send(bytes([opcode]), f"take the command {opcode.name}")
        if address is not None:
            self._send(address.to_bytes(4), f"take the address {address:#010x}")

    def _send(self, data: bytes, action: str, polls: int = _REPLY_POLLS) -> None:
        self._write(data + bytes([checksum(data)]))
        self._expect_ack(action, polls)

    def _expect_ack(self, action: str, polls: int = _REPLY_POLLS) -> None:
        answer = self._read(1, polls)
        if answer == NACK:
            raise Refused(f"The bootloader refused to {action}. Check the cable, and flash again.")
        if answer != ACK:
            raise LinkError("The bootloader's reply is garbled. Check the cable, and flash again.")

    def _read(self, size: int, polls: int = _REPLY_POLLS) -> bytes:
        data = b""
        for _ in range(polls):
            data += self._read_some(size - len(data))
            if len(data) == size:
                return data
        raise LinkError("The bootloader has stopped answering. Check the cable, and flash again.")

    def _read_some(self, size: int) -> bytes:
        try:
            return self._port.read(size)
        except OSError as error:
            raise unplugged(self._port, error) from error

    def _write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except OSError as error:
            raise unplugged(self._port, error) from error
