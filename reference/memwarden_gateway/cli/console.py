"""`memwarden console`."""

from ..admin_key import FILE_NAME, read_admin_key
from ..clock import system_clock
from ..governance.access.sign_in_links import make_link
from ..settings import SettingsError
from .connection import Connection, local_settings
from .options import DataDir, Url
from .output import fail


def console(url: Url = None, data_dir: DataDir = None) -> None:
    """Print a link that signs an admin in to the console. It works once, within 15 minutes."""
    folder = local_settings(data_dir).data_dir
    try:
        key = read_admin_key(folder)
    except SettingsError as error:
        fail(str(error), 2)
    except OSError as error:
        fail(f"cannot read {folder / FILE_NAME}: {error.strerror}", 2)
    if key is None:
        fail(f"there is no {FILE_NAME} in {folder}. Start `memwarden serve` first, or give its --data-dir.", 2)
    print(make_link(Connection(url=url, data_dir=data_dir).address(), key, system_clock()))
