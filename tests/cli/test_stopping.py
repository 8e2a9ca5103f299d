"""A command can be followed in a log, and stopped at any moment without a traceback."""

import subprocess
import sys

import pytest

COMMAND = """
import os, signal, sys, time
from mpptgen._support import progress
from mpptgen.cli import main

def stop():
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(0.1)

def wrapped():
    try:
        stop()
    except KeyboardInterrupt as error:
        raise SystemError("as numba does") from error

def dropped():
    type("Doomed", (), {"__del__": lambda self: stop()})()
    for _ in range(300):
        time.sleep(0.1)

def twice():
    try:
        stop()
    finally:
        stop()
        print("cleared up")

def slow():
    with progress.progress("Tuning", 4) as advance, progress.progress("Nested"):
        advance(1)
        time.sleep(0.5)

def unlabelled():
    time.sleep(0.3)

monitor = unlabelled
progress.FIRST_LINE_S = 0.05 if sys.argv[1] in ("slow", "unlabelled", "monitor") else 60
main.run_command = lambda args: globals()[args[0]]()
main.main()
"""


def run(name):
    return subprocess.run([sys.executable, "-c", COMMAND, name], capture_output=True, text=True)


@pytest.mark.parametrize("how", ["stop", "wrapped", "dropped", "twice"])
def test_sigterm_ends_a_command_quietly_wherever_it_lands(how):
    done = run(how)
    assert (done.returncode, done.stderr) == (130, "")
    assert done.stdout == "cleared up\n" * (how == "twice")


def test_a_slow_step_reports_into_a_pipe():
    done = run("slow")
    assert "Tuning: 25 % after" in done.stderr
    assert "Nested" not in done.stderr
    assert done.stdout == ""


def test_work_outside_any_step_reports_too_but_waiting_for_a_board_does_not():
    assert "Still at work after" in run("unlabelled").stderr
    assert run("monitor").stderr == ""
