"""The key in the data directory that makes its holder an admin."""

import os
import secrets
import tempfile
from pathlib import Path

from .settings import SettingsError, read_user_file

FILE_NAME = "admin.key"


def read_admin_key(data_dir: Path) -> str | None:
    """Raises `SettingsError` for a file that holds what no header could carry."""
    if not (path := data_dir / FILE_NAME).exists():
        return None
    if not (key := read_user_file(path).strip()).isprintable():
        raise SettingsError(f"{path} must hold only the key, on one line, in UTF-8")
    return key or None


def ensure_admin_key(data_dir: Path) -> str:
    """Call with the start-up lock held."""
    if key := read_admin_key(data_dir):
        return key
    key = f"mwk_{secrets.token_urlsafe(32)}"
    # A temporary file is created with mode 0600, and the rename means that nobody reads half a key.
    with tempfile.NamedTemporaryFile("w", dir=data_dir, delete=False) as file:
        file.write(key)
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(data_dir / FILE_NAME)
    return key
