"""`memwarden subject`, `hold` and `receipt`."""

import typer


def register(root: typer.Typer) -> None:
    pass
