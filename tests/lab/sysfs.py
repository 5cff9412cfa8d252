"""Made-up sysfs trees, for the product's SysfsRoot."""

import shutil
from pathlib import Path
from typing import Mapping

from . import counters
from .process import Lab

PORT_FILES = {
    "state": "4: ACTIVE",
    "phys_state": "5: LinkUp",
    "rate": "100 Gb/sec (4X EDR)",
    "link_layer": "InfiniBand",
    "lid": "0x1",
    "lid_mask_count": "0",
    "sm_lid": "0x1",
    "sm_sl": "0",
    "cap_mask": "0x2651e848",
    "pkeys/0": "0xffff",
}


def _in_fours(number: int) -> str:
    digits = f"{number:016x}"
    return ":".join(digits[start : start + 4] for start in range(0, 16, 4))


class SysfsTree:
    def __init__(self, lab: Lab) -> None:
        self.root = lab.folder("sysfs")
        self.devices = self.root / "class/infiniband"
        self.devices.mkdir(parents=True)

    def write(self, folder: Path, files: Mapping[str, object]) -> None:
        """Replaces each file at once, so that no reader sees half a value."""
        staged = self.root / "staged"
        for name, value in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            staged.write_text(f"{value}\n")
            staged.replace(folder / name)

    def port(self, device: str, port: int = 1) -> Path:
        return self.devices / device / "ports" / str(port)

    def add_port(self, device: str, port: int = 1, guid: int = 1, **files: object) -> None:
        """Adds an active InfiniBand port with no counters. Arguments replace its files."""
        gid = f"fe80:0000:0000:0000:{_in_fours(guid + port)}"
        self.write(
            self.devices / device,
            {
                "node_guid": _in_fours(guid),
                "sys_image_guid": _in_fours(guid),
                "node_type": "1: CA",
                "node_desc": device,
            },
        )
        self.write(self.port(device, port), {**PORT_FILES, "gids/0": gid, **files})

    def remove_device(self, device: str) -> None:
        shutil.rmtree((self.devices / device).rename(self.root / "removed"))

    def set_state(self, device: str, port: int = 1, *, up: bool) -> None:
        down = {"state": "1: DOWN", "phys_state": "2: Polling"}
        files = {name: PORT_FILES[name] for name in down} if up else down
        self.write(self.port(device, port), files)

    def set_counters(self, device: str, port: int = 1, **values: int) -> None:
        """Writes files in counters/, by the product's names and in true octets."""
        for name, value in values.items():
            counter = counters.BY_NAME[name]
            files = {counter.sysfs_file: value // counter.scale}
            self.write(self.port(device, port) / "counters", files)

    def map_umad(self, device: str, port: int = 1, number: int = 0) -> None:
        files = {"abi_version": 5, f"umad{number}/ibdev": device, f"umad{number}/port": port}
        self.write(self.root / "class/infiniband_mad", files)
