"""A copy of a board's calibration on disk, for as long as a flash may have erased it."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from mpptgen._support.files import read_json, write_json
from mpptgen.hil.device import Calibration, Device
from mpptgen.hil.device.ports import usb_serial_number
from mpptgen.project import Project

FORMAT_VERSION = 1


def backup_path(project: Project, port: str) -> Path:
    """One for each ST-Link, so that no other board inherits it."""
    owner = quote(usb_serial_number(port), safe="") or project.config.board.name
    return project.build_dir / f"calibration-{owner}.json"


def back_up(device: Device, path: Path) -> None:
    """Add the board's corrections to any that an interrupted flash has left there."""
    ids, uncorrected = device.sensor_ids(), device.uncorrected()
    corrections = {
        sensor: {"id": ids[sensor], **calibration._asdict()}
        for sensor, calibration in device.calibration().items()
        if calibration != uncorrected[sensor]
    }
    if corrections:
        write_json(path, {"format_version": FORMAT_VERSION, "sensors": _saved(path) | corrections})


def restore(device: Device, path: Path) -> None:
    """Like the firmware, drop the correction of a sensor whose pin or scale has changed."""
    ids = device.sensor_ids()
    device.store_calibration(
        {
            sensor: Calibration(saved["gain"], saved["offset"])
            for sensor, saved in _saved(path).items()
            if saved["id"] == ids[sensor]
        }
    )
    path.unlink(missing_ok=True)


def _saved(path: Path) -> dict[str, Any]:
    return read_json(path, FORMAT_VERSION)["sensors"] if path.exists() else {}
