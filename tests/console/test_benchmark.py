import json
import subprocess
import sys

import pytest

from ..support.published import ROOT


@pytest.mark.soak
def test_the_benchmark_reaches_every_page_and_paints_both_views(tmp_path):
    output = tmp_path / "console.json"
    options = ["--memories", "500", "--rounds", "1", "--data-parent", tmp_path, "--json", output]
    subprocess.run([sys.executable, "-m", "benchmarks.console", *options], cwd=ROOT, check=True)
    figures = json.loads(output.read_text())
    assert figures["nodes"] == 2000
    assert all(0 < script <= thread for script, thread in figures["frames"].values())
