import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from memwarden_gateway.cli import app

from ..support.servers import clean_environment

COMMAND = [sys.executable, "-m", "memwarden_gateway"]


def at(gateway):
    """The options that reach a gateway as its admin."""
    return "--url", gateway.url, "--data-dir", gateway.data_dir


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in this process, which saves the start of a new one."""
    for name in [name for name in os.environ if name.startswith("MGP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MGP_DATA_DIR", str(tmp_path / "unused"))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **options: CliRunner().invoke(
        app, list(map(str, arguments)), catch_exceptions=False, **options
    )


@pytest.fixture
def run(tmp_path):
    """Runs a command in a process of its own, as it must where file locks or real streams matter."""

    def run(*arguments, **options):
        environment = clean_environment(MGP_DATA_DIR=str(tmp_path / "unused"), TERM="xterm")
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run([*COMMAND, *arguments], text=True, env=environment, cwd=tmp_path, timeout=120, **options)

    return run


@pytest.fixture
def gateway(start_gateway):
    return start_gateway()
