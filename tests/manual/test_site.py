"""The manual builds as a site, whose links all lead somewhere and which loads nothing from another host."""

import re
import subprocess
import sys

from ..support.published import ROOT
from ..support.servers import clean_environment


def test_the_site_builds_whole(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=ROOT, env=clean_environment(), capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    assert "client.bind" in re.sub("<[^>]*>", "", (tmp_path / "source/examples/quickstart.py/index.html").read_text())
    for page in tmp_path.rglob("index.html"):
        for address in re.findall(r'<(?:script|link|img)\b[^>]*\b(?:src|href)="([^"]*)"', page.read_text()):
            assert (page.parent / address).exists(), f"{page} loads {address}"
