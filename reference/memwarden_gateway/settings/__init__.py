"""Every setting, declared once. The flags of `serve`, the variables and the file's keys all come from `Settings`."""

from .access import is_loopback
from .loading import SETTINGS_FILE, SettingsError, flag_of, load_settings, read_user_file, variable_of
from .model import Settings

__all__ = [
    "SETTINGS_FILE",
    "Settings",
    "SettingsError",
    "flag_of",
    "is_loopback",
    "load_settings",
    "read_user_file",
    "variable_of",
]
