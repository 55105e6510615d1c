"""The distributions work away from the checkout."""

import subprocess
import sys
import zipfile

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
    assert "memwarden_gateway/contract/schemas/write.request.schema.json" in zipfile.ZipFile(wheel).namelist()
    gateway = start_process(command=[new_environment(tmp_path / "server", wheel) / "memwarden"])

    sdk = wheel_of(ROOT / "sdk" / "python", tmp_path / "sdk", "--wheel")
    python = new_environment(tmp_path / "client", sdk) / "python"
    done = subprocess.run([python, ROOT / "examples" / "quickstart.py", gateway.url], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["Ana lives in Oslo", "Bo's agent finds 0", "After forgetting: 0"], done.stderr
    assert subprocess.run([python, "-c", "import fastapi"], capture_output=True).returncode == 1
