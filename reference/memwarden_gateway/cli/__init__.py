"""The `memwarden` command. Commands import what they need when run, so that `--help` is quick."""

import atexit
import gc
from typing import Annotated

import typer

from .commands import LazyGroup

# Imports make many objects and almost no garbage.
_ALLOCATIONS_PER_COLLECTION = 100_000

app = typer.Typer(cls=LazyGroup, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from memwarden import __version__

        print(f"memwarden {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Govern what AI agents remember."""


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    # The interpreter's last collections would walk all that was imported, for half a second.
    atexit.register(gc.freeze)
    app(prog_name="memwarden")
