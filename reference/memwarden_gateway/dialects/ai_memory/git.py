"""What git knows of a project: its branches, and whether a file has changed."""

import re
import subprocess
from pathlib import Path

from memwarden.protocol import Json

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop", "dev")


def slug(branch: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", branch.replace("/", "__")).strip("-").lower()


def slugs_to_read(root: Path) -> list[str]:
    """The default branch's, then the current one's."""
    branches = _git(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    if branches is None:
        return ["no-git"]
    origin = (_git(root, "symbolic-ref", "-q", "refs/remotes/origin/HEAD") or "").removeprefix("refs/remotes/origin/")
    default = origin or next((name for name in _USUAL_DEFAULTS if name in branches.split()), "")
    current = (_git(root, "symbolic-ref", "-q", "HEAD") or "no-branch").removeprefix("refs/heads/")
    return list(dict.fromkeys(slug(name) for name in (default, current) if name))


def is_stale(root: Path, entry: Json) -> bool:
    if "file" not in entry:
        return False
    try:
        (root / entry["file"]).lstat()
    except OSError:
        return True
    commit = entry.get("meta", {}).get("commit")
    if not (isinstance(commit, str) and re.fullmatch(r"[0-9a-fA-F]{40}", commit)):
        return False
    return bool(_git(root, "--literal-pathspecs", "diff", "--name-only", commit, "--", entry["file"]))


def _git(root: Path, *arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        return None
    return None if done.returncode else done.stdout.decode(errors="replace").strip()
