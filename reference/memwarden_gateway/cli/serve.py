"""`memwarden serve`. Its flags are made from the settings model."""

import gc
import inspect
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from ..settings import Settings, SettingsError, flag_of, load_settings, variable_of
from ..settings.backends import FILE_ONLY
from .output import fail


def serve(config: Path | None = None, **flags: Any) -> None:
    """Run the gateway. Flags outrank MGP_* variables, which outrank memwarden.toml."""
    # Starting makes many objects and little garbage. The server sets its own threshold once it is ready.
    gc.set_threshold(1_000_000)
    try:
        settings = load_settings(flags, os.environ, config)
        from ..http import server

        server.serve(settings)
    except SettingsError as error:
        fail(str(error), 2)


def _options() -> Iterator[tuple[str, Any]]:
    yield "config", Annotated[Path | None, typer.Option(help="A settings file. Default: ./memwarden.toml, if there.")]
    for name, field in Settings.model_fields.items():
        if name in FILE_ONLY:
            continue
        choices = f" One of {', '.join(get_args(field.annotation))}." if get_origin(field.annotation) is Literal else ""
        default = "" if field.default_factory or field.default in (None, False) else f" Default: {field.default}."
        text = f"{field.description}{choices}{default} ({variable_of(name)})"
        # Values stay text here, so that flags, variables and the file are all judged by the model.
        if field.annotation is bool:
            yield name, Annotated[bool | None, typer.Option(flag_of(name), help=text, show_default=False)]
        else:
            yield name, Annotated[str | None, typer.Option(flag_of(name), help=text, metavar="")]


serve.__annotations__ = dict(_options())
serve.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in serve.__annotations__.items()
    ]
)
