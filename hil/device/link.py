"""Requests that the board runs exactly once, over a line that may damage bytes."""

import random
import time
from collections.abc import Iterable

import serial

from mpptgen.hil.device.ports import LinkError, unplugged
from mpptgen.hil.device.protocol import (
    END_OF_FRAME,
    Command,
    Message,
    Reply,
    ResetCause,
    decode,
    encode,
)

RETRY_S = 0.025  # the port's read timeout; longer than the 16 ms that USB adapters may hold a byte
PATIENCE_S = 3.0
_ERASE_S = 4.0  # the board cannot answer while it erases a flash sector

_REFUSALS = {
    Reply.OUT_OF_ORDER: "it was out of order; is another program using the port?",
    Reply.BAD_REQUEST: "the firmware does not know it; an older one needs `mpptgen flash`",
    Reply.WRONG_KEY: "the session's key has changed; is another program using the port?",
    Reply.WRONG_MODE: "it is not allowed now (calibrate only while disarmed; no arming in HIL)",
    Reply.OUT_OF_RANGE: "a value is out of range",
    Reply.FLASH_FAILED: "writing to its flash failed",
    Reply.NOT_READY: "its clock, ADC or timer did not start",
}
_RESETS = {
    ResetCause.POWER: "its supply dropped",
    ResetCause.PIN: "its reset pin was pulled low",
    ResetCause.WATCHDOG: "its watchdog ran out",
    ResetCause.SOFTWARE: "its firmware asked for it",
}


class Link:
    """Stop and wait: repeat a request until its reply arrives. The board spots the repeats."""

    def __init__(self, port: serial.Serial, patience_s: float = PATIENCE_S) -> None:
        self.retries = 0
        self.bytes_sent = 0
        self.bytes_received = 0
        self._port = port
        self._patience_s = patience_s
        self._sequence = random.randrange(256)  # unlike a reply left over from an earlier session
        self._unanswered = b""  # the frame of a request under way
        self._unfinished = b""  # the start of a frame from the board

    def request(self, command: Command, values: Iterable[int] = ()) -> list[int]:
        """Run a command on the board and return the values of its reply."""
        patience_s = self._patience_s + (_ERASE_S if command is Command.SET_CALIBRATION else 0)
        try:
            if self._unanswered:  # Ctrl-C broke it off, and the board takes requests only in order
                self._exchange(END_OF_FRAME + self._unanswered, patience_s)
            sequence = (self._sequence + 1) & 0xFF
            self._sequence, self._unanswered = sequence, encode(command, sequence, values)
            reply = self._exchange(self._unanswered, patience_s)
        except OSError as error:
            raise unplugged(self._port, error) from error
        self._unanswered = b""
        if reply.code == Reply.DONE:
            return reply.values
        if reply.code == Reply.NO_SESSION:
            cause = _RESETS.get(ResetCause(reply.values[0]), "the cause is unknown")
            raise LinkError(f"The board has reset: {cause}.")
        raise LinkError(f"The board refused {command.name}: {_REFUSALS[Reply(reply.code)]}.")

    def _exchange(self, frame: bytes, patience_s: float) -> Message:
        deadline = time.monotonic() + patience_s
        received_before = self.bytes_received
        self._send(frame)
        while time.monotonic() < deadline:
            data = self._port.read(self._port.in_waiting or 1)
            self.bytes_received += len(data)
            *frames, self._unfinished = (self._unfinished + data).split(END_OF_FRAME)
            damaged = False
            for message in map(decode, filter(None, frames)):
                if message is None or message.code == Reply.DAMAGED:
                    damaged = True
                elif message.sequence == self._sequence and message.code >= Reply.DONE:
                    return message
            if not data:  # a closing zero was lost, one way or the other: start both ends afresh
                self._unfinished = b""
            if damaged or not data:
                self.retries += 1
                self._send(frame if damaged else END_OF_FRAME + frame)
        heard = "is silent" if self.bytes_received == received_before else "sends only noise"
        raise LinkError(
            f"The board on {self._port.name} {heard}: no reply in {patience_s:g} s. "
            "Check its power and cable, and that it runs mpptgen's firmware."
        )

    def _send(self, data: bytes) -> None:
        self.bytes_sent += len(data)
        self._port.write(data)
