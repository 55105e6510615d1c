"""Installs our distributions apart from the checkout, without fetching or unpacking their dependencies again."""

import subprocess
import sys
from importlib.metadata import Distribution, distribution

from packaging.requirements import Requirement


def new_environment(path, wheel):
    """It holds the wheel and only what that says it needs, which is linked from this environment."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", path], check=True)
    pip = [sys.executable, "-m", "pip", "--python", path / "bin" / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-index", "--no-deps", wheel], check=True)
    (site,) = path.glob("lib/*/site-packages")
    (installed,) = Distribution.discover(path=[str(site)])
    for needed in map(distribution, {name for name, _ in _needs(installed, "", set())}):
        for name in {file.parts[0] for file in needed.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(needed.locate_file(name))
    return path / "bin"


def _needs(package, extra, found):
    for requirement in map(Requirement, package.requires or ()):
        if requirement.marker is None or requirement.marker.evaluate({"extra": extra}):
            needed = distribution(requirement.name)
            assert requirement.specifier.contains(needed.version, prereleases=True), requirement
            for wanted in {(needed.name, each) for each in ("", *requirement.extras)} - found:
                found.add(wanted)
                _needs(needed, wanted[1], found)
    return found
