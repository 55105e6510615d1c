"""The distributions work away from the checkout."""

import subprocess
import sys
import zipfile

import httpx

from .support.installing import new_environment
from .support.published import ROOT


def wheel_of(project, folder, *flags):
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, *flags, project]
    subprocess.run(command, check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def test_the_wheel_runs_the_gateway_and_the_sdk_alone_talks_to_it(tmp_path, start_process):
    # By default the wheel is built from the source archive, which checks that too.
    wheel = wheel_of(ROOT, tmp_path / "whole")
    names, source = set(zipfile.ZipFile(wheel).namelist()), ROOT / "reference"
    assert "memwarden_gateway/contract/schemas/write.request.schema.json" in names
    for folder in ("static", "templates"):
        files = (source / "memwarden_gateway" / "console" / folder).iterdir()
        assert {file.relative_to(source).as_posix() for file in files} <= names
    gateway = start_process(command=[new_environment(tmp_path / "server", wheel) / "memwarden"])
    assert "Sign in to Memwarden" in httpx.get(f"{gateway.url}/console/sign-in", trust_env=False).text

    sdk = wheel_of(ROOT / "sdk" / "python", tmp_path / "sdk", "--wheel")
    python = new_environment(tmp_path / "client", sdk) / "python"
    done = subprocess.run([python, ROOT / "examples" / "quickstart.py", gateway.url], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["Ana lives in Oslo", "Bo's agent finds 0", "After forgetting: 0"], done.stderr
    assert subprocess.run([python, "-c", "import fastapi"], capture_output=True).returncode == 1
