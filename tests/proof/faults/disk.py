"""A small file system that can really be filled: a tmpfs, in a mount namespace that only the test's processes share."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ...support.servers import ProcessGateway

MIB = 2**20
_MOUNT_AND_WAIT = 'mount -t tmpfs -o size=32m none "$0" && echo mounted && exec cat'


class Disk:
    def __init__(self, path):
        """A gateway finds it at `path`, and this process at `seen(path)`."""
        self.path, self._gateways = path, []
        path.mkdir()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        said = "unshare and nsenter are not installed"
        if shutil.which("unshare") and shutil.which("nsenter"):
            self._holder = subprocess.Popen(["unshare", "-Urm", "sh", "-c", _MOUNT_AND_WAIT, path], **pipes)
            said = self._holder.stdout.readline().strip()
        if said != "mounted":
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Cannot mount a tmpfs: {said}")
        self._inside = ("nsenter", "-U", "-m", "--preserve-credentials", "-t", str(self._holder.pid))
        self.memwarden = (*self._inside, sys.executable, "-m", "memwarden_gateway")

    def seen(self, path):
        return Path(f"/proc/{self._holder.pid}/root{path}")

    @property
    def free(self):
        return shutil.disk_usage(self.seen(self.path)).free

    def start(self, data_dir, *flags):
        self._gateways.append(gateway := _Gateway(self, data_dir, *flags))
        return gateway

    def fill(self, leaving=0):
        with self.seen(self.path / "ballast").open("ab", buffering=0) as ballast:
            try:
                while (excess := self.free - leaving) > 0:
                    ballast.write(bytes(min(excess, MIB)))
            except OSError as error:
                assert error.errno == errno.ENOSPC

    def make_room(self):
        self.seen(self.path / "ballast").unlink()

    def close(self):
        for gateway in self._gateways:
            gateway.stop()
        self._holder.communicate()


class _Gateway(ProcessGateway):
    def __init__(self, disk, data_dir, *flags):
        super().__init__(data_dir, *flags, command=disk.memwarden)
        self._disk = disk

    @property
    def admin_key(self):
        return (self._disk.seen(self.data_dir) / "admin.key").read_text()

    def files_holding(self, text):
        search = ["grep", "-rlaF", "--", text, self._disk.seen(self.data_dir)]
        return subprocess.run(search, capture_output=True, text=True).stdout.split()

    @property
    def readiness(self):
        return self.http.get("/readyz").status_code
