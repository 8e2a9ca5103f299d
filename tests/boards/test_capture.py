import numpy as np
import pytest

from mpptgen.control import Fault
from mpptgen.hil import take_capture


def test_the_chip_captures_its_own_trip_with_the_duties_that_were_on_the_gate(make_bench):
    bench = make_bench("nucleo-g071rb")
    bench.run(500)
    bench.start_switching()
    gate = bench.run(60)
    bench.machine.drive(bench.wiring.pins["break"], high=False)
    bench.run(70)
    capture = take_capture(bench.device)
    assert capture.fault == Fault.BREAK_INPUT and len(capture.time_s) == 510
    before = capture.duty[capture.time_s < 0][-len(gate) :]
    assert np.ptp(before) > 0.01
    assert before == pytest.approx(gate, abs=1 / bench.wiring.pwm_counts)
    assert not capture.duty[capture.time_s >= 0].any()


def test_the_capture_takes_only_ram_that_is_spare(built, board_name):
    image = built(board_name)[1]
    assert image.capture_bytes == 8192
    assert image.ram_bytes + image.capture_bytes < image.board.ram_bytes
