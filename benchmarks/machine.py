"""Describes the hardware and versions behind a set of figures."""

import os
import platform
import re
import sqlite3
import subprocess
from pathlib import Path

from memwarden import __version__

from . import BenchmarkError

IN_MEMORY = ("tmpfs", "ramfs")


def describe(data_parent: Path) -> str:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    model = re.search(r"^model name\s*: (.+)", _read("/proc/cpuinfo"), re.MULTILINE)
    return (
        f"{cores} cores ({model[1] if model else platform.machine()}), {platform.system()} {platform.release()}, "
        f"data on {file_system(data_parent)}; Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
        f"Memwarden {__version__}"
    )


def file_system(folder: Path) -> str:
    kinds = {Path(point): kind for _, point, kind, *_ in map(str.split, _read("/proc/mounts").splitlines())}
    return next((kinds[point] for point in (folder, *folder.parents) if point in kinds), "an unknown file system")


def version_of_reference(program: Path) -> str:
    try:
        output = subprocess.run([program, "--version"], capture_output=True, text=True, timeout=60, check=True).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise BenchmarkError(f"Cannot run mgp-gateway, which `make bench` installs: {error}") from None
    version = re.search(r"\d+(\.\d+)+", output)
    return version[0] if version else "(version unknown)"


def _read(path: str) -> str:
    try:
        return Path(path).read_text()
    except OSError:
        return ""
