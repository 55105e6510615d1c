"""Processes under the operating system's caps, and what they use."""

import re
import sys
from pathlib import Path

MIB = 2**20
OPEN_FILES = 400
# The limits of the fixture `narrow`.
BODY_BYTES, REQUESTS = 150_000, 8
_CAPPING = """
import os, resource, sys
for cap in sys.argv[1].split():
    name, most = cap.split("=")
    resource.setrlimit(getattr(resource, "RLIMIT_" + name), (int(most), int(most)))
os.execv(sys.executable, [sys.executable, "-m", "memwarden_gateway", *sys.argv[2:]])
"""


def capped(memory_mib=512, cpu_seconds=30):
    """The command `memwarden`. Past the first cap an allocation fails, and past the second the process is killed."""
    return sys.executable, "-c", _CAPPING, f"DATA={memory_mib * MIB} CPU={cpu_seconds} NOFILE={OPEN_FILES}"


def resident_mib(process):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
