"""The distributions work away from the checkout."""

import subprocess
import sys
import zipfile

from .support.published import ROOT


def new_environment(path, requirement):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", path], check=True)
    install = [
        "--python",
        path / "bin" / "python",
        "install",
        "--quiet",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
    ]
    subprocess.run([sys.executable, "-m", "pip", *install, requirement], check=True, cwd=path)
    return path / "bin"


def test_the_wheel_runs_the_gateway_and_the_sdk_alone_talks_to_it(tmp_path, start_process):
    # By default this builds the wheel from the source archive, which checks that too.
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert "memwarden_gateway/contract/schemas/write.request.schema.json" in zipfile.ZipFile(wheel).namelist()
    gateway = start_process(command=[new_environment(tmp_path / "server", wheel) / "memwarden"])

    python = new_environment(tmp_path / "client", ROOT / "sdk" / "python") / "python"
    done = subprocess.run([python, ROOT / "examples" / "quickstart.py", gateway.url], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["Ana lives in Oslo", "Bo's agent finds 0", "After forgetting: 0"], done.stderr
    assert subprocess.run([python, "-c", "import fastapi"], capture_output=True).returncode == 1
