"""`memwarden history` and `recover`."""

import typer


def register(root: typer.Typer) -> None:
    pass
